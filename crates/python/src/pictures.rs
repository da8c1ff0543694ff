//! Paths and NumPy arrays in, NumPy arrays out.

use std::path::{Path, PathBuf};

use alcon_images::{MAX_PIXELS, MAX_SIDE, Problem};
use image::{DynamicImage, ImageBuffer, Pixel, RgbImage, RgbaImage};
use numpy::ndarray::{Array3, ArrayView3, Axis};
use numpy::{IntoPyArray, PyArray3, PyReadonlyArray3};
use pyo3::prelude::*;
use pyo3::types::PyString;

use crate::errors::{invalid, unreadable};

/// Owns its pixels, so that work on it may outlive an interrupted call.
pub enum Picture {
    File(PathBuf),
    Pixels(DynamicImage),
}

impl FromPyObject<'_, '_> for Picture {
    type Error = PyErr;

    fn extract(given: Borrowed<PyAny>) -> PyResult<Self> {
        if given.is_instance_of::<PyString>() {
            return given.extract().map(Self::File);
        }
        let array: PyReadonlyArray3<u8> = given.extract()?;
        let view = array.as_array();
        given.py().detach(|| copy(view)).map(Self::Pixels)
    }
}

fn copy(view: ArrayView3<u8>) -> PyResult<DynamicImage> {
    let (rows, columns, channels) = view.dim();
    let [width, height] = [columns, rows].map(|side| u32::try_from(side).unwrap_or(u32::MAX));
    if width.max(height) > MAX_SIDE || u64::from(width) * u64::from(height) > MAX_PIXELS {
        return Err(invalid(Problem::TooManyPixels(width, height)));
    }
    let samples = view.as_slice().map(<[u8]>::to_vec).unwrap_or_else(|| {
        // A channel at a time, so that the inner loop runs along a row and not along a pixel.
        let mut packed = Array3::zeros(view.dim());
        packed.axis_iter_mut(Axis(2)).zip(view.axis_iter(Axis(2))).for_each(|(mut to, from)| to.assign(&from));
        packed.into_raw_vec_and_offset().0
    });
    let image = match channels {
        1 => ImageBuffer::from_raw(width, height, samples).map(DynamicImage::ImageLuma8),
        3 => ImageBuffer::from_raw(width, height, samples).map(DynamicImage::ImageRgb8),
        4 => ImageBuffer::from_raw(width, height, samples).map(DynamicImage::ImageRgba8),
        _ => None,
    };
    image.ok_or_else(|| invalid("a picture has 1, 3 or 4 channels"))
}

impl Picture {
    pub fn path(&self) -> Option<&Path> {
        if let Self::File(path) = self { Some(path) } else { None }
    }

    /// Transparent pixels become ground.
    pub fn into_rgb(self) -> PyResult<RgbImage> {
        match self {
            Self::File(path) => alcon_images::load(&path).map_err(unreadable),
            Self::Pixels(DynamicImage::ImageRgba8(pixels)) => Ok(alcon_images::flatten(&pixels)),
            Self::Pixels(pixels) => Ok(pixels.into_rgb8()),
        }
    }

    pub fn into_rgba(self) -> PyResult<RgbaImage> {
        match self {
            Self::File(path) => alcon_images::load_rgba(&path).map_err(unreadable),
            Self::Pixels(pixels) => Ok(pixels.into_rgba8()),
        }
    }
}

pub fn to_array<P: Pixel<Subpixel = u8>>(py: Python, image: ImageBuffer<P, Vec<u8>>) -> Bound<PyArray3<u8>> {
    let shape = (image.height() as usize, image.width() as usize, usize::from(P::CHANNEL_COUNT));
    Array3::from_shape_vec(shape, image.into_raw()).expect("an image has a sample for each place").into_pyarray(py)
}
