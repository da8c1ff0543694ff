//! Paths and NumPy arrays in, NumPy arrays out.

use std::path::{Path, PathBuf};

use image::{DynamicImage, ImageBuffer, Pixel, Rgb, RgbImage, RgbaImage};
use numpy::ndarray::Array3;
use numpy::{IntoPyArray, PyArray3};
use pyo3::prelude::*;
use pyo3::types::PyString;

use crate::array::Array;
use crate::errors::unreadable;

pub enum Picture {
    File(PathBuf),
    Pixels(Array),
}

impl FromPyObject<'_, '_> for Picture {
    type Error = PyErr;

    fn extract(given: Borrowed<PyAny>) -> PyResult<Self> {
        if given.is_instance_of::<PyString>() {
            return given.extract().map(Self::File);
        }
        Array::new(given.cast::<PyArray3<u8>>()?.to_owned()).map(Self::Pixels)
    }
}

impl Picture {
    pub fn path(&self) -> Option<&Path> {
        if let Self::File(path) = self { Some(path) } else { None }
    }

    /// Transparent pixels become ground.
    pub fn into_rgb(self) -> PyResult<RgbImage> {
        match self {
            Self::File(path) => alcon_images::load(&path).map_err(unreadable),
            Self::Pixels(array) => Ok(match array.to_image()? {
                DynamicImage::ImageRgba8(pixels) => alcon_images::flatten(&pixels),
                pixels => pixels.into_rgb8(),
            }),
        }
    }

    /// As [`Self::into_rgb`], but an RGB array without gaps is read in place.
    pub fn with_rgb<T>(self, read: impl FnOnce(&ImageBuffer<Rgb<u8>, &[u8]>) -> PyResult<T>) -> PyResult<T> {
        if let Self::Pixels(array) = &self
            && let Some(image) = array.as_rgb()
        {
            return read(&image);
        }
        let image = self.into_rgb()?;
        read(&ImageBuffer::from_raw(image.width(), image.height(), &*image).expect("an image holds all its pixels"))
    }

    pub fn into_rgba(self) -> PyResult<RgbaImage> {
        match self {
            Self::File(path) => alcon_images::load_rgba(&path).map_err(unreadable),
            Self::Pixels(array) => Ok(array.to_image()?.into_rgba8()),
        }
    }
}

pub fn to_array<P: Pixel<Subpixel = u8>>(py: Python, image: ImageBuffer<P, Vec<u8>>) -> Bound<PyArray3<u8>> {
    let shape = (image.height() as usize, image.width() as usize, usize::from(P::CHANNEL_COUNT));
    Array3::from_shape_vec(shape, image.into_raw()).expect("an image has a sample for each place").into_pyarray(py)
}
