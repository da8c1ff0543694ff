//! A NumPy array that a worker thread reads in place.

use alcon_images::{MAX_PIXELS, MAX_SIDE, Problem};
use image::{DynamicImage, ImageBuffer, Rgb};
use numpy::ndarray::{ArrayView3, ArrayViewMut3, Axis, Ix3, RawArrayView, Slice};
use numpy::{PyArray3, PyArrayMethods};
use pyo3::prelude::*;
use rayon::prelude::*;

use crate::errors::invalid;

/// One thread copies at least this many bytes at a time.
const PIECE_BYTES: usize = 1 << 16;

/// Rows, columns and channels. It keeps its array alive, so that work on it may outlive an interrupted call.
pub struct Array {
    samples: RawArrayView<u8, Ix3>,
    _owner: Py<PyArray3<u8>>,
}

// SAFETY: the samples are only read, and belong to `_owner`, which may go to any thread.
unsafe impl Send for Array {}

impl Array {
    pub fn new(array: Bound<PyArray3<u8>>) -> PyResult<Self> {
        let array = Self { samples: array.as_raw_array(), _owner: array.unbind() };
        let (width, height) = array.size();
        if width.max(height) > MAX_SIDE || u64::from(width) * u64::from(height) > MAX_PIXELS {
            return Err(invalid(Problem::TooManyPixels(width, height)));
        }
        Ok(array)
    }

    /// The picture without a copy, if the array is RGB and has no gaps.
    pub fn as_rgb(&self) -> Option<ImageBuffer<Rgb<u8>, &[u8]>> {
        let ((width, height), view) = (self.size(), self.view());
        ImageBuffer::from_raw(width, height, view.to_slice().filter(|_| view.dim().2 == 3)?)
    }

    pub fn to_image(&self) -> PyResult<DynamicImage> {
        let ((width, height), view) = (self.size(), self.view());
        let samples = gather(view);
        let image = match view.dim().2 {
            1 => ImageBuffer::from_raw(width, height, samples).map(DynamicImage::ImageLuma8),
            3 => ImageBuffer::from_raw(width, height, samples).map(DynamicImage::ImageRgb8),
            4 => ImageBuffer::from_raw(width, height, samples).map(DynamicImage::ImageRgba8),
            _ => None,
        };
        image.ok_or_else(|| invalid("a picture has 1, 3 or 4 channels"))
    }

    fn size(&self) -> (u32, u32) {
        let (rows, columns, _) = self.samples.dim();
        [columns, rows].map(|side| u32::try_from(side).unwrap_or(u32::MAX)).into()
    }

    fn view(&self) -> ArrayView3<'_, u8> {
        // SAFETY: NumPy neither frees nor resizes an array that has another reference. As with NumPy's own functions
        // that release the GIL, the caller must not write to it during the call. Not copying saves 9% of a small search.
        unsafe { self.samples.deref_into_view() }
    }
}

/// The samples of an array with any strides, row by row, on all threads.
fn gather(view: ArrayView3<u8>) -> Vec<u8> {
    let (_, columns, channels) = view.dim();
    let (mut packed, row_bytes) = (vec![0; view.len()], (columns * channels).max(1));
    let rows = PIECE_BYTES.div_ceil(row_bytes);
    packed.par_chunks_mut(rows * row_bytes).enumerate().for_each(|(index, piece)| {
        let from = view.slice_axis(Axis(0), Slice::from(index * rows..index * rows + piece.len() / row_bytes));
        if let Some(samples) = from.to_slice() {
            return piece.copy_from_slice(samples);
        }
        let mut to = ArrayViewMut3::from_shape(from.dim(), piece).expect("the piece holds whole rows");
        // A channel at a time, so that the inner loop runs along a row and not along a pixel.
        to.axis_iter_mut(Axis(2)).zip(from.axis_iter(Axis(2))).for_each(|(mut to, from)| to.assign(&from));
    });
    packed
}
