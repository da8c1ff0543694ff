//! Pictures and masks from files and folders.
//!
//! A file is read by its content, whatever its name, and comes back upright with 8 bits a channel.
//!
//! ```
//! # let folder = tempfile::tempdir()?;
//! # let path = folder.path().join("tray.png");
//! # image::RgbImage::new(4, 3).save(&path)?;
//! for path in alcon_images::list(&[folder.path()])?.pictures {
//!     assert_eq!(alcon_images::load(&path)?.dimensions(), (4, 3));
//! }
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod decode;
mod depth;
mod encode;
mod error;
mod listing;
mod mask;
mod tiffs;
mod transparency;

use std::path::Path;

use image::{RgbImage, RgbaImage};

pub use decode::{MAX_FILE_BYTES, MAX_PIXELS, MAX_SIDE, dimensions};
pub use encode::{Encoding, encode_cutout, encode_preview};
pub use error::{Error, Problem};
pub use listing::{Listing, Masks, list, list_templates};
pub use mask::{Mask, load_mask, mask_from_pixels, mask_template};
pub use transparency::flatten;

/// Reads a picture to look for objects in. Transparent pixels become plain ground.
pub fn load(path: &Path) -> Result<RgbImage, Error> {
    let image = decode::decode(path)?;
    Ok(if image.color().has_alpha() { flatten(&image.into_rgba8()) } else { image.into_rgb8() })
}

/// Reads a picture with its alpha channel, which is opaque if the file has none.
pub fn load_rgba(path: &Path) -> Result<RgbaImage, Error> {
    Ok(decode::decode(path)?.into_rgba8())
}
