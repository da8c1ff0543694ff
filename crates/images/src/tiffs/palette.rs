//! TIFF files with a palette.
//!
//! The `tiff` crate refuses them, but it reads the same file as grey. So a copy in memory is declared grey, and its
//! levels are looked up in the palette.

use std::io::{Read, Seek};

use image::{DynamicImage, RgbImage};
use tiff::decoder::Decoder;
use tiff::tags::{ByteOrder, PhotometricInterpretation, Tag};

use super::number;
use crate::Problem;

/// Up to 256 colours.
pub struct Palette {
    /// The bits of one pixel: 1, 2, 4 or 8.
    bits: usize,
    /// All reds, then all greens, then all blues.
    levels: Vec<u16>,
    directory_offset: usize,
}

impl Palette {
    pub fn of(decoder: &mut Decoder<impl Read + Seek>) -> Option<Self> {
        let has_palette = PhotometricInterpretation::from_u16(number(decoder, Tag::PhotometricInterpretation)?.into())
            == Some(PhotometricInterpretation::RGBPalette);
        let bits = usize::from(number(decoder, Tag::BitsPerSample).unwrap_or(1));
        if !has_palette || 8 % bits.max(1) != 0 || number(decoder, Tag::SamplesPerPixel).unwrap_or(1) != 1 {
            return None;
        }
        Some(Self {
            levels: decoder.get_tag_u16_vec(Tag::ColorMap).ok().filter(|levels| levels.len() == 3 << bits)?,
            directory_offset: decoder.ifd_pointer()?.0.try_into().ok()?,
            bits,
        })
    }

    /// `decoder` reads the file that was [declared grey](Self::declare_grey).
    pub fn decode(&self, mut decoder: Decoder<impl Read + Seek>, size: (u32, u32)) -> Result<DynamicImage, Problem> {
        let row_bytes = (size.0 as usize * self.bits).div_ceil(8);
        let mut rows = vec![0; row_bytes * size.1 as usize];
        decoder.read_image_bytes(&mut rows)?;

        // Some programs write levels up to 255, where the standard has 65535.
        let shift = if self.levels.iter().all(|&level| level < 256) { 0 } else { 8 };
        let image = RgbImage::from_fn(size.0, size.1, |x, y| {
            let bit = x as usize * self.bits;
            let index = usize::from(rows[y as usize * row_bytes + bit / 8] << (bit % 8) >> (8 - self.bits));
            [0, 1, 2].map(|channel| (self.levels[(channel << self.bits) + index] >> shift) as u8).into()
        });
        Ok(image.into())
    }

    /// An entry of the directory is a tag, a type, a count and a value. The last two have 8 bytes in BigTIFF, else 4.
    pub fn declare_grey(&self, file: &mut [u8]) -> Option<()> {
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
