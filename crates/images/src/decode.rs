//! From a file to upright pixels, within the limits.

use std::fs::File;
use std::io::{BufRead, BufReader, Cursor, Read, Seek};
use std::path::Path;

use image::metadata::Orientation;
use image::{DynamicImage, ImageDecoder, ImageFormat, ImageReader, Limits, RgbImage};
use zune_jpeg::JpegDecoder;
use zune_jpeg::errors::DecodeErrors;
use zune_jpeg::zune_core::bytestream::{ZByteReaderTrait, ZCursor};
use zune_jpeg::zune_core::colorspace::ColorSpace;
use zune_jpeg::zune_core::options::DecoderOptions;

use crate::listing::{CAMERA_RAW, has_extension};
use crate::tiffs::RareTiff;
use crate::{Error, Problem, depth};

/// The most pixels that a picture may have.
pub const MAX_PIXELS: u64 = 250_000_000;
/// The longest side that a picture may have, in pixels.
pub const MAX_SIDE: u32 = 100_000;
/// The longest picture file, in bytes. It holds [`MAX_PIXELS`] of uncompressed 16-bit RGBA.
pub const MAX_FILE_BYTES: u64 = 2 << 30;

/// What a decoder may allocate beside the picture, such as for a compressed colour profile.
const SCRATCH_BYTES: u64 = 256 << 20;

trait Source: BufRead + Seek {}
impl<T: BufRead + Seek> Source for T {}

/// A file whose header has been read and is within the limits.
struct Opened {
    pixels: Pending,
    size: (u32, u32),
    orientation: Orientation,
}

enum Pending {
    /// `image` paints the rest of a cut JPEG grey, so its decoder is called directly.
    Jpeg(Box<dyn Source>),
    RareTiff(RareTiff, Box<dyn Source>),
    Other(Box<dyn ImageDecoder>),
}

/// The width and height of the upright picture, read from the file's header alone.
pub fn dimensions(path: &Path) -> Result<(u32, u32), Error> {
    let Opened { size: (width, height), orientation, .. } = open(path).map_err(|problem| problem.at(path))?;
    let keeps_axes = matches!(
        orientation,
        Orientation::NoTransforms | Orientation::Rotate180 | Orientation::FlipHorizontal | Orientation::FlipVertical
    );
    Ok(if keeps_axes { (width, height) } else { (height, width) })
}

/// The upright picture, with 8 bits a channel.
pub(crate) fn decode(path: &Path) -> Result<DynamicImage, Error> {
    open(path).and_then(read_pixels).map_err(|problem| problem.at(path))
}

fn open(path: &Path) -> Result<Opened, Problem> {
    if has_extension(path, CAMERA_RAW) {
        // Most are TIFF files whose first picture is a thumbnail.
        return Err(Problem::Format("camera raw"));
    }
    let mut source = open_source(path)?;
    let opened = match format_of(source.fill_buf()?)? {
        ImageFormat::Jpeg => open_jpeg(source)?,
        ImageFormat::Tiff => open_tiff(source)?,
        format => open_other(source, format)?,
    };
    match opened.size {
        (0, _) | (_, 0) => Err(Problem::corrupt("it has no pixels")),
        size => check_size(size).map(|()| opened),
    }
}

fn open_source(path: &Path) -> Result<Box<dyn Source>, Problem> {
    let file = File::open(path)?;
    let metadata = file.metadata()?;
    if metadata.len() > MAX_FILE_BYTES {
        return Err(Problem::FileTooLarge(metadata.len()));
    }
    let mut reader = BufReader::with_capacity(1 << 16, file);
    if metadata.is_file() {
        return Ok(Box::new(reader));
    }
    // Decoders seek, which a pipe cannot.
    format_of(reader.fill_buf()?)?;
    let mut bytes = Vec::new();
    reader.take(MAX_FILE_BYTES).read_to_end(&mut bytes)?;
    Ok(Box::new(Cursor::new(bytes)))
}

pub(crate) fn format_of(head: &[u8]) -> Result<ImageFormat, Problem> {
    match (image::guess_format(head), head.get(4..12)) {
        (Ok(ImageFormat::Avif), _) => Err(Problem::Format("AVIF")),
        (Ok(ImageFormat::Gif), _) => Err(Problem::Format("GIF")),
        (_, Some(b"ftypheic" | b"ftypheix" | b"ftyphevc" | b"ftypmif1" | b"ftypmsf1")) => Err(Problem::Format("HEIC")),
        (Ok(format), _) if format.reading_enabled() => Ok(format),
        // BigTIFF, which the decoder reads although `image` does not know its signature.
        _ if head.starts_with(b"II+\0") || head.starts_with(b"MM\0+") => Ok(ImageFormat::Tiff),
        _ if head.is_empty() => Err(Problem::Truncated),
        _ => Err(Problem::NotAPicture),
    }
}

fn check_size((width, height): (u32, u32)) -> Result<(), Problem> {
    if u64::from(width) * u64::from(height) > MAX_PIXELS || width.max(height) > MAX_SIDE {
        return Err(Problem::TooManyPixels(width, height));
    }
    Ok(())
}

/// A decoder that has read the headers.
fn jpeg_decoder<T: ZByteReaderTrait>(source: T) -> Result<JpegDecoder<T>, Problem> {
    // Cameras bend the rules in headers, so only the scans are read strictly.
    let lenient = DecoderOptions::default().set_strict_mode(false).set_max_width(usize::MAX).set_max_height(usize::MAX);
    let mut decoder = JpegDecoder::new_with_options(source, lenient.jpeg_set_out_colorspace(ColorSpace::RGB));
    decoder.decode_headers()?;
    decoder.set_options(decoder.options().set_strict_mode(true));
    Ok(decoder)
}

fn open_jpeg(mut source: Box<dyn Source>) -> Result<Opened, Problem> {
    let decoder = jpeg_decoder(&mut source)?;
    let (width, height) = decoder.dimensions().ok_or(Problem::Truncated)?;
    let orientation = decoder.exif().and_then(|exif| Orientation::from_exif_chunk(exif));
    Ok(Opened {
        pixels: Pending::Jpeg(source),
        size: (width as u32, height as u32),
        orientation: orientation.unwrap_or(Orientation::NoTransforms),
    })
}

fn open_tiff(mut source: Box<dyn Source>) -> Result<Opened, Problem> {
    let header = RareTiff::read_header(&mut source)?;
    source.rewind()?;
    let Some(tiff) = header else { return open_other(source, ImageFormat::Tiff) };
    Ok(Opened { size: tiff.size, orientation: tiff.orientation, pixels: Pending::RareTiff(tiff, source) })
}

fn open_other(source: Box<dyn Source>, format: ImageFormat) -> Result<Opened, Problem> {
    let mut limits = Limits::no_limits();
    // The TIFF decoder counts the picture itself, and holds a second copy of it.
    limits.max_alloc = Some(if format == ImageFormat::Tiff { 2 * MAX_FILE_BYTES } else { SCRATCH_BYTES });
    let mut reader = ImageReader::with_format(source, format);
    reader.limits(limits);
    let mut decoder = reader.into_decoder()?;
    let (size, orientation) = (decoder.dimensions(), decoder.orientation()?);
    Ok(Opened { pixels: Pending::Other(Box::new(decoder)), size, orientation })
}

fn read_pixels(Opened { pixels, size: (width, height), orientation }: Opened) -> Result<DynamicImage, Problem> {
    let rgb_bytes = 3 * u64::from(width) * u64::from(height);
    let mut image = match pixels {
        Pending::Jpeg(source) => {
            // The decoder often steps back a few bytes, and each step would empty the buffer of a file.
            let mut decoder = jpeg_decoder(ZCursor::new(read_all(source)?))?;
            let coefficients = if decoder.buffers_all_coefficients() == Some(true) { 2 * rgb_bytes } else { 0 };
            check_memory(rgb_bytes + coefficients)?;
            RgbImage::from_raw(width, height, decoder.decode()?).ok_or(Problem::Truncated)?.into()
        }
        Pending::RareTiff(tiff, source) => {
            let file = read_all(source)?;
            check_memory(tiff.bytes_a_pixel() * u64::from(width) * u64::from(height))?;
            tiff.decode(file)?
        }
        Pending::Other(decoder) => {
            check_memory(2 * decoder.total_bytes().max(rgb_bytes))?;
            depth::to_eight_bits(DynamicImage::from_decoder(decoder)?)
        }
    };
    image.apply_orientation(orientation);
    Ok(image)
}

fn read_all(mut source: Box<dyn Source>) -> Result<Vec<u8>, Problem> {
    let mut bytes = Vec::new();
    source.rewind()?;
    source.read_to_end(&mut bytes)?;
    Ok(bytes)
}

/// A decoder that cannot allocate aborts the process, so large requests are tried first.
fn check_memory(bytes: u64) -> Result<(), Problem> {
    if bytes > SCRATCH_BYTES {
        let mut trial = Vec::<u8>::new();
        trial.try_reserve_exact(bytes.try_into().unwrap_or(usize::MAX)).map_err(|_| Problem::OutOfMemory)?;
        std::hint::black_box(&trial);
    }
    Ok(())
}

impl From<DecodeErrors> for Problem {
    fn from(error: DecodeErrors) -> Self {
        match error {
            DecodeErrors::Unsupported(_) => Self::Unsupported(error.to_string().trim().to_owned()),
            _ if error.is_recoverable_eof() => Self::Truncated,
            _ => Self::corrupt(error),
        }
    }
}
