//! Boxes, labelled objects, annotation sets and their file formats.
//!
//! Every format is [`read`] into one model, the [`Dataset`], and an [`Export`] writes it in another.
//!
//! ```
//! use alcon_boxes::{Export, Format, Role};
//!
//! let folder = tempfile::tempdir()?;
//! let path = folder.path().join("desk_groundtruth.txt");
//! std::fs::write(&path, "1\n10 20 40 60 0\n")?;
//! let truth = alcon_boxes::read(&path, Role::Truth, &Default::default())?;
//! let export = Export::new(&truth, Format::Signate)?;
//! assert_eq!(export.text(), Some("desk\t10\t20\t30\t40\n"));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod atomic;
mod builder;
mod classes;
mod dataset;
mod error;
mod escape;
mod export;
mod folder;
mod format;
mod formats;
pub mod limits;
mod names;
mod object;
mod read;
mod record;
mod rect;
mod shares;
mod sizes;
mod syntax;
mod wording;

pub use atomic::{AtomicFile, write_atomically};
pub use classes::Classes;
pub use dataset::{Annotation, Dataset, Image, Pose, image_key};
pub use error::Error;
pub use escape::{safe_file_name, spreadsheet_text};
pub use export::Export;
pub use format::{BoxFormat, Format};
pub use names::{Names, natural_order};
pub use object::{Object, PixelBox};
pub use read::{Coordinates, ReadOptions, Role, read, read_bytes, read_pair};
pub use record::Record;
pub use rect::Rect;
pub use sizes::Sizes;
pub use wording::{counted, listed};
