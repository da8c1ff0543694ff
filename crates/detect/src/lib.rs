//! Finds repeated objects, or copies of a template, in a picture.

mod cancel;
mod catalogue;
mod discover;
mod edges;
mod error;
mod geometry;
mod grid;
mod numbers;
mod search;

pub use alcon_boxes::{Object, PixelBox};
pub use cancel::Cancel;
pub use catalogue::{Catalogue, Kind, Sighting};
pub use discover::{
    Detection, Lesson, Level, Observer, Options, Variant, detect, detect_observed, lessons, my_alg_level1,
    my_alg_level2, my_alg_level3,
};
pub use error::Error;
pub use search::{FindOptions, Template, find, find_all};
