//! TIFF files with a palette.
//!
//! The `tiff` crate refuses them, but it reads the same file as grey. So a copy in memory is declared grey, and its
//! levels are looked up in the palette.

use std::io::{Cursor, Read, Seek};

use image::RgbImage;
use image::metadata::Orientation;
use tiff::decoder::{Decoder, Limits};
use tiff::tags::{ByteOrder, PhotometricInterpretation, Tag};

use crate::Problem;

/// The header of a TIFF file with a palette of up to 256 colours.
pub(crate) struct PaletteTiff {
    pub size: (u32, u32),
    pub orientation: Orientation,
    /// The bits of one pixel: 1, 2, 4 or 8.
    bits: usize,
    /// All reds, then all greens, then all blues.
    palette: Vec<u16>,
    directory_offset: usize,
}

impl PaletteTiff {
    /// `None` for any other file.
    pub fn read_header(source: impl Read + Seek) -> Option<Self> {
        let mut decoder = Decoder::new(source).ok()?;
        let mut number = |tag| decoder.find_tag_unsigned::<u8>(tag).ok().flatten();
        let has_palette = PhotometricInterpretation::from_u16(number(Tag::PhotometricInterpretation)?.into())
            == Some(PhotometricInterpretation::RGBPalette);
        let bits = usize::from(number(Tag::BitsPerSample).unwrap_or(1));
        if !has_palette || 8 % bits.max(1) != 0 || number(Tag::SamplesPerPixel).unwrap_or(1) != 1 {
            return None;
        }
        Some(Self {
            orientation: number(Tag::Orientation).and_then(Orientation::from_exif).unwrap_or(Orientation::NoTransforms),
            size: decoder.dimensions().ok()?,
            palette: decoder.get_tag_u16_vec(Tag::ColorMap).ok().filter(|palette| palette.len() == 3 << bits)?,
            directory_offset: decoder.ifd_pointer()?.0.try_into().ok()?,
            bits,
        })
    }

    /// The pixels as they are stored, from the bytes of the whole file.
    pub fn decode(&self, mut file: Vec<u8>) -> Result<RgbImage, Problem> {
        self.declare_grey(&mut file).ok_or_else(|| Problem::corrupt("its colour type is not a single number"))?;
        let mut decoder = Decoder::new(Cursor::new(file))?.with_limits(Limits::unlimited());
        let row_bytes = (self.size.0 as usize * self.bits).div_ceil(8);
        let mut rows = vec![0; row_bytes * self.size.1 as usize];
        decoder.read_image_bytes(&mut rows)?;

        // Some programs write levels up to 255, where the standard has 65535.
        let shift = if self.palette.iter().all(|&level| level < 256) { 0 } else { 8 };
        Ok(RgbImage::from_fn(self.size.0, self.size.1, |x, y| {
            let bit = x as usize * self.bits;
            let index = usize::from(rows[y as usize * row_bytes + bit / 8] << (bit % 8) >> (8 - self.bits));
            [0, 1, 2].map(|channel| (self.palette[(channel << self.bits) + index] >> shift) as u8).into()
        }))
    }

    /// An entry of the directory is a tag, a type, a count and a value. The last two have 8 bytes in BigTIFF, else 4.
    fn declare_grey(&self, file: &mut [u8]) -> Option<()> {
        let order = if file.starts_with(b"II") { ByteOrder::LittleEndian } else { ByteOrder::BigEndian };
        let short =
            |number: u16| if order == ByteOrder::BigEndian { number.to_be_bytes() } else { number.to_le_bytes() };
        let (first_entry, field) = if file.get(2..4)? == short(43) { (8, 8) } else { (2, 4) };
        let mut entries = file.get_mut(self.directory_offset + first_entry..)?.chunks_exact_mut(4 + 2 * field);
        let entry = entries.find(|entry| entry.starts_with(&short(Tag::PhotometricInterpretation.to_u16())))?;
        let code = entry[4 + field..].iter_mut().find(|byte| **byte != 0)?;
        *code = PhotometricInterpretation::BlackIsZero.to_u16() as u8;
        Some(())
    }
}

impl From<tiff::TiffError> for Problem {
    fn from(error: tiff::TiffError) -> Self {
        match error {
            tiff::TiffError::IoError(error) => error.into(),
            tiff::TiffError::UnsupportedError(error) => Self::Unsupported(error.to_string()),
            other => Self::corrupt(other),
        }
    }
}
