//! The largest annotations that are read. Anything beyond is refused with a message.

/// Bytes in one annotation file.
pub const MAX_FILE_BYTES: u64 = 2 << 30;
/// Boxes in one image, on one side.
pub const MAX_BOXES_AN_IMAGE: usize = 100_000;
/// Depth of XML elements.
pub const MAX_NESTING: usize = 128;
/// Magnitude of a coordinate, in pixels.
pub const MAX_COORDINATE: f64 = 1e9;
/// Width or height of an image, in pixels.
pub const MAX_IMAGE_SIDE: u32 = 1_000_000;
