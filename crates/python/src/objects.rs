//! Objects as tuples, in the order of the fields of `alcon.Object`.

use alcon_boxes::{Object, PixelBox};
use pyo3::PyResult;

use crate::errors::invalid;

pub type Row = (u32, bool, [u32; 4], f64, [f64; 2], f64, f64, Option<f64>);

pub fn to_row(object: Object) -> Row {
    let Object { label, representative, bounds, confidence, center, angle, visible, scale } = object;
    (label, representative, bounds.into(), confidence, center, angle, visible, scale)
}

pub fn from_row((label, representative, corners, confidence, center, angle, visible, scale): Row) -> PyResult<Object> {
    let bounds = PixelBox::from(corners);
    if bounds.x2 < bounds.x1 || bounds.y2 < bounds.y1 {
        return Err(invalid(format!("a box is [x1, y1, x2, y2], but {corners:?} ends before it begins")));
    }
    Ok(Object { label, representative, bounds, confidence, center, angle, visible, scale })
}
