//! From pixels to the bytes of a file.

use std::io::{self, Cursor, Write};
use std::path::Path;

use fast_image_resize::images::{TypedImage, TypedImageRef};
use fast_image_resize::pixels::U8x3;
use fast_image_resize::{ResizeAlg, ResizeOptions, Resizer};
use image::codecs::png::{CompressionType, FilterType, PngEncoder};
use image::codecs::webp::WebPEncoder;
use image::{ImageEncoder, ImageFormat, RgbImage, RgbaImage};

/// Marks a picture as drawn by us, so that a later run over its folder does not count it.
pub(crate) const DRAWN: &[u8] = b"alcon result picture";
/// The same for a cut-out, which does count as a template.
pub(crate) const CUT_OUT: &[u8] = b"alcon cut-out";
/// Thin coloured lines stay clean at this quality.
const JPEG_QUALITY: u8 = 90;
/// In a larger picture the lines are thick, so colour at half the resolution will do, which halves the work.
const FULL_COLOUR_PIXELS: u64 = 3_000_000;
/// A preview has no lines drawn into it.
const PREVIEW_QUALITY: u8 = 72;

/// A file format for result pictures.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Encoding(ImageFormat);

impl Encoding {
    /// Lossless.
    pub const PNG: Self = Self(ImageFormat::Png);
    /// Small and quick for photographs.
    pub const JPEG: Self = Self(ImageFormat::Jpeg);

    /// The format that the extension names, if it is PNG, JPEG, PPM, BMP, TIFF or WebP.
    pub fn of(path: &Path) -> Option<Self> {
        let lacks_colour = crate::listing::has_extension(path, &["pgm", "pbm"]);
        ImageFormat::from_path(path).ok().filter(|format| format.writing_enabled() && !lacks_colour).map(Self)
    }

    /// Encodes a result picture. It gets a mark by which [`list`](crate::list) leaves it out.
    pub fn encode(self, image: &RgbImage) -> io::Result<Vec<u8>> {
        let mut bytes = Vec::new();
        match self.0 {
            ImageFormat::Png => {
                let mut encoder = PngEncoder::new_with_quality(&mut bytes, CompressionType::Fast, FilterType::Up);
                encoder.set_exif_metadata(exif_signature(DRAWN)).map_err(io::Error::other)?;
                image.write_with_encoder(encoder).map_err(io::Error::other)?;
            }
            ImageFormat::Jpeg => write_jpeg(image, JPEG_QUALITY, &mut bytes)?,
            ImageFormat::Pnm => {
                write!(bytes, "P6\n# {}\n{} {}\n255\n", DRAWN.escape_ascii(), image.width(), image.height())?;
                bytes.extend_from_slice(image);
            }
            ImageFormat::WebP => {
                let mut encoder = WebPEncoder::new_lossless(&mut bytes);
                encoder.set_exif_metadata(exif_signature(DRAWN)).map_err(io::Error::other)?;
                image.write_with_encoder(encoder).map_err(io::Error::other)?;
            }
            // BMP and TIFF say where their pixels lie, so what follows is never read.
            format => {
                image.write_to(&mut Cursor::new(&mut bytes), format).map_err(io::Error::other)?;
                bytes.extend_from_slice(DRAWN);
            }
        }
        Ok(bytes)
    }
}

/// Encodes a cut-out as PNG. [`list`](crate::list) leaves it out, and [`list_templates`](crate::list_templates) does not.
pub fn encode_cutout(image: &RgbaImage) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    let mut encoder = PngEncoder::new(&mut bytes);
    encoder.set_exif_metadata(exif_signature(CUT_OUT)).map_err(io::Error::other)?;
    image.write_with_encoder(encoder).map_err(io::Error::other)?;
    Ok(bytes)
}

/// Encodes a copy of at most `pixels` as JPEG, small enough to go into a web page.
pub fn encode_preview(image: &RgbImage, pixels: f64) -> io::Result<Vec<u8>> {
    let (width, height) = (f64::from(image.width()), f64::from(image.height()));
    let zoom = (pixels / (width * height)).sqrt().min(f64::from(u16::MAX) / width.max(height)).min(1.0);
    let mut small = RgbImage::new(((width * zoom) as u32).max(1), ((height * zoom) as u32).max(1));
    let from = TypedImageRef::<U8x3>::from_buffer(image.width(), image.height(), image).map_err(io::Error::other)?;
    let mut to = TypedImage::from_buffer(small.width(), small.height(), &mut small).map_err(io::Error::other)?;
    let by_area = ResizeOptions::new().resize_alg(ResizeAlg::Convolution(fast_image_resize::FilterType::Hamming));
    Resizer::new().resize_typed(&from, &mut to, &by_area).map_err(io::Error::other)?;
    let mut bytes = Vec::new();
    write_jpeg(&small, PREVIEW_QUALITY, &mut bytes).map(|()| bytes)
}

fn write_jpeg(image: &RgbImage, quality: u8, bytes: &mut Vec<u8>) -> io::Result<()> {
    let side = |side| u16::try_from(side).map_err(|_| io::Error::other("too large for JPEG; use PNG"));
    let (width, height) = (side(image.width())?, side(image.height())?);
    let mut encoder = jpeg_encoder::Encoder::new(bytes, quality);
    if u64::from(width) * u64::from(height) > FULL_COLOUR_PIXELS {
        encoder.set_sampling_factor(jpeg_encoder::SamplingFactor::F_2_2);
    }
    encoder.add_exif_metadata(&exif_signature(DRAWN)).map_err(io::Error::other)?;
    encoder.encode(image, width, height, jpeg_encoder::ColorType::Rgb).map_err(io::Error::other)
}

/// A little-endian EXIF block whose one tag, Software, holds the signature.
fn exif_signature(signature: &[u8]) -> Vec<u8> {
    let (header, one_tag, software_as_text) = (b"II*\0\x08\0\0\0", [1, 0], [0x31, 0x01, 2, 0]);
    let (length, offset, no_more_tags) = ((signature.len() as u32 + 1).to_le_bytes(), 26u32.to_le_bytes(), [0; 4]);
    [&header[..], &one_tag, &software_as_text, &length, &offset, &no_more_tags, signature, &[0]].concat()
}
