//! The TIFF files that `image` refuses, although the `tiff` crate under it gives their samples.

mod palette;
mod samples;

use std::io::{Cursor, Read, Seek, SeekFrom};

use image::DynamicImage;
use image::metadata::Orientation;
use tiff::TiffError;
use tiff::decoder::{Decoder, Limits};
use tiff::tags::Tag;

use self::palette::Palette;
use self::samples::Samples;
use crate::Problem;

/// The header of such a file.
pub(crate) struct RareTiff {
    pub size: (u32, u32),
    pub orientation: Orientation,
    colours: Colours,
}

enum Colours {
    Palette(Palette),
    Samples(Samples),
}

impl RareTiff {
    /// `None` for a TIFF file that is left to `image`.
    pub fn read_header(mut source: impl Read + Seek) -> Result<Option<Self>, Problem> {
        let length = source.seek(SeekFrom::End(0))?;
        source.rewind()?;
        let mut decoder = Decoder::new(source)?;
        // A cut strip of JPEG would be painted grey.
        if end_of_pixels(&mut decoder).is_some_and(|end| end > length) {
            return Err(Problem::Truncated);
        }
        let size = decoder.dimensions()?;
        let orientation = number(&mut decoder, Tag::Orientation).and_then(Orientation::from_exif);
        let orientation = orientation.unwrap_or(Orientation::NoTransforms);
        let colours = Palette::of(&mut decoder).map(Colours::Palette);
        let colours = colours.or_else(|| Samples::of(&mut decoder).map(Colours::Samples));
        Ok(colours.map(|colours| Self { size, orientation, colours }))
    }

    /// The pixels as they are stored, from the bytes of the whole file.
    pub fn decode(&self, mut file: Vec<u8>) -> Result<DynamicImage, Problem> {
        if let Colours::Palette(palette) = &self.colours {
            palette
                .declare_grey(&mut file)
                .ok_or_else(|| Problem::corrupt("its colour type is not a single number"))?;
        }
        let decoder = Decoder::new(Cursor::new(file))?.with_limits(Limits::unlimited());
        match &self.colours {
            Colours::Palette(palette) => palette.decode(decoder, self.size),
            Colours::Samples(samples) => samples.decode(decoder, self.size),
        }
    }

    /// The most that [`decode`](Self::decode) allocates for each pixel.
    pub fn bytes_a_pixel(&self) -> u64 {
        if matches!(self.colours, Colours::Samples(Samples::WideGrey)) { 12 } else { 8 }
    }
}

fn number(decoder: &mut Decoder<impl Read + Seek>, tag: Tag) -> Option<u8> {
    decoder.find_tag_unsigned_vec(tag).ok()??.first().copied()
}

fn end_of_pixels(decoder: &mut Decoder<impl Read + Seek>) -> Option<u64> {
    let tags = [[Tag::StripOffsets, Tag::StripByteCounts], [Tag::TileOffsets, Tag::TileByteCounts]];
    tags.into_iter().find_map(|tags| {
        let [starts, lengths] = tags.map(|tag| decoder.find_tag_unsigned_vec::<u64>(tag).ok().flatten());
        starts?.iter().zip(lengths?).map(|(start, length)| start.saturating_add(length)).max()
    })
}

impl From<TiffError> for Problem {
    fn from(error: TiffError) -> Self {
        match error {
            TiffError::IoError(error) => error.into(),
            TiffError::UnsupportedError(error) => Self::Unsupported(error.to_string()),
            other => Self::corrupt(other),
        }
    }
}
