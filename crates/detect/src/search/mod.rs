//! Template search at any position and angle.
#![allow(dead_code)]

pub(crate) mod edges;
pub(crate) mod gradient;
mod options;
pub(crate) mod refine;
pub(crate) mod response;
pub(crate) mod sweep;

use alcon_boxes::Object;
use image::{GrayImage, RgbImage};

use crate::{Cancel, Error};
pub use options::FindOptions;

/// A prepared template, to be reused across pictures and threads.
#[derive(Debug, Clone)]
pub struct Template {}

impl Template {
    /// Prepares `image`. Where `coverage` is given, only its non-zero pixels belong to the template.
    pub fn new(_image: &RgbImage, _coverage: Option<&GrayImage>, options: &FindOptions) -> Result<Self, Error> {
        options.check().map(|()| Self {})
    }

    /// Finds every copy, best first.
    pub fn find(&self, image: &RgbImage, cancel: &Cancel) -> Result<Vec<Object>, Error> {
        find_all(std::slice::from_ref(self), image, cancel)
    }
}

/// Finds every copy of `template` in `image`, best first.
pub fn find(template: &RgbImage, image: &RgbImage, options: &FindOptions) -> Result<Vec<Object>, Error> {
    Template::new(template, None, options)?.find(image, &Cancel::default())
}

/// Finds the copies of several templates. A label is an index into `templates`.
pub fn find_all(_templates: &[Template], _image: &RgbImage, cancel: &Cancel) -> Result<Vec<Object>, Error> {
    cancel.check().map(|()| Vec::new())
}

/// Every instruction set that this CPU has.
#[cfg(test)]
fn simd_levels() -> Vec<fearless_simd::Level> {
    use fearless_simd::Level;
    let best = Level::new();
    #[cfg(target_arch = "x86_64")]
    let older = [best.as_sse4_2().map(Level::Sse4_2), best.as_avx2().map(Level::Avx2)];
    #[cfg(not(target_arch = "x86_64"))]
    let older = [None];
    older.into_iter().flatten().chain([Level::baseline(), best]).collect()
}
