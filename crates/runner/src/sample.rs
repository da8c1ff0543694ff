//! A picture and its mask, ready for a detector.

use std::path::Path;

use alcon_detect::Level;
use alcon_images::{Error, Masks, Problem};
use image::{GrayImage, RgbImage};

/// A decoded picture and its mask.
#[derive(Debug, Clone)]
pub struct Sample {
    /// Upright, with transparent pixels turned into ground.
    pub image: RgbImage,
    /// Objects are black.
    pub mask: Option<GrayImage>,
    /// What the user should know about how the mask was read.
    pub note: Option<String>,
}

impl Sample {
    /// The mask that goes with `picture`: the `given` one or, at level 1, the one `beside` it.
    pub fn mask_for<'a>(
        picture: &Path,
        level: Option<Level>,
        given: Option<&'a Path>,
        beside: &'a Masks,
    ) -> Result<Option<&'a Path>, Error> {
        if given.is_some() || level != Some(Level::One) {
            return Ok(given);
        }
        // A picture that is not there is the first thing to report.
        let problem = || picture.metadata().map_or_else(Problem::Io, |_| Problem::NoMask);
        beside.of(picture)?.map(Some).ok_or_else(|| Error { path: picture.into(), problem: problem() })
    }

    /// Reads both files.
    pub fn load(picture: &Path, mask: Option<&Path>) -> Result<Self, Error> {
        let image = alcon_images::load(picture)?;
        let Some(path) = mask else { return Ok(Self { image, mask: None, note: None }) };
        let mask = alcon_images::load_mask(path, image.dimensions())?;
        Ok(Self { image, mask: Some(mask.pixels), note: mask.note.map(|note| format!("{}: {note}", path.display())) })
    }
}
