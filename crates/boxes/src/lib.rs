//! Boxes, labelled objects, annotation sets and their file formats.

mod object;

pub use object::{Object, PixelBox};
