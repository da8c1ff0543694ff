//! Why a scene cannot be made.

use crate::{MAX_KINDS, MAX_OBJECTS, MAX_PIXELS, SIDES_PX};

/// Why a scene cannot be made.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The picture is too small or too large.
    #[error(
        "cannot draw a picture of {width}x{height}: each side must be from {} to {} pixels, and the whole at most {} megapixels",
        SIDES_PX.start(), SIDES_PX.end(), MAX_PIXELS / 1_000_000
    )]
    Size {
        /// The width asked for.
        width: u32,
        /// The height asked for.
        height: u32,
    },
    /// There is no artwork for so many kinds.
    #[error(
        "cannot draw {wanted} kinds from {available}: a family has {MAX_KINDS}, a pool its size, and a cut-out is one"
    )]
    TooManyKinds {
        /// The number asked for.
        wanted: usize,
        /// The number that the family, the pool or the cut-outs offer.
        available: usize,
    },
    /// There are more objects than a scene can hold.
    #[error("cannot draw {0} objects: the limit is {MAX_OBJECTS}")]
    TooManyObjects(usize),
    /// There are not enough objects for each kind to have one.
    #[error("cannot share {objects} objects among {kinds} kinds")]
    TooFewObjects {
        /// The number of objects asked for.
        objects: usize,
        /// The number of kinds asked for.
        kinds: usize,
    },
    /// The objects do not fit at the size asked for, or at any size at which they could be seen.
    #[error("{0} objects do not fit: ask for fewer or smaller ones, or for a larger picture")]
    Crowded(usize),
    /// The cut-out with this index has no opaque pixel.
    #[error("the cut-out is transparent all over")]
    EmptyCutout(usize),
}
