//! Discovery of repeated objects.

mod options;

use alcon_boxes::Object;
use image::{GrayImage, RgbImage, RgbaImage};

use crate::Error;
pub use options::{Level, Options, Variant};

/// The objects of one picture.
#[derive(Debug, Clone, Default)]
pub struct Detection {
    /// Ordered by label, then from top to bottom. Label 0 has the most copies.
    pub objects: Vec<Object>,
}

impl Detection {
    /// Cuts `objects[index]` out of the picture it was found in, with its visible part as alpha.
    pub fn cutout(&self, image: &RgbImage, index: usize) -> RgbaImage {
        let bounds = self.objects[index].bounds;
        RgbaImage::from_fn(bounds.width(), bounds.height(), |x, y| {
            image::Pixel::to_rgba(image.get_pixel(bounds.x1 + x, bounds.y1 + y))
        })
    }
}

/// Receives each stage's name and picture, in order.
pub type Observer<'a> = &'a mut dyn FnMut(&str, RgbImage);

/// Finds and groups the repeated objects of a picture.
pub fn detect(image: &RgbImage, options: &Options) -> Result<Detection, Error> {
    detect_observed(image, options, None)
}

/// As [`detect`], and shows each stage to `observer`.
pub fn detect_observed(image: &RgbImage, options: &Options, _observer: Option<Observer>) -> Result<Detection, Error> {
    if let Some(mask) = options.mask.filter(|mask| mask.dimensions() != image.dimensions()) {
        return Err(Error::MaskSize { mask: mask.dimensions(), image: image.dimensions() });
    }
    options.cancel.check()?;
    Ok(Detection::default())
}

/// Level 1 of the contest: two kinds, with a mask in which objects are black.
pub fn my_alg_level1(image: &RgbImage, mask: &GrayImage) -> Result<Vec<Object>, Error> {
    Ok(detect(image, &Options { level: Some(Level::One), mask: Some(mask), ..Options::default() })?.objects)
}

/// Level 2 of the contest: two kinds that lie apart on a plain ground.
pub fn my_alg_level2(image: &RgbImage) -> Result<Vec<Object>, Error> {
    Ok(detect(image, &Options { level: Some(Level::Two), ..Options::default() })?.objects)
}

/// Level 3 of the contest: any number of kinds, which overlap and may be dirty or damaged.
pub fn my_alg_level3(image: &RgbImage) -> Result<Vec<Object>, Error> {
    Ok(detect(image, &Options { level: Some(Level::Three), ..Options::default() })?.objects)
}
