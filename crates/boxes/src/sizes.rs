//! Where the sizes of images come from when the annotations lack them.

use std::fmt;
use std::path::Path;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use crate::limits::MAX_IMAGE_SIDE;
use crate::syntax::table::{IMAGE_COLUMN, Table};
use crate::syntax::{Source, checked_name};
use crate::wording::quoted;
use crate::{Error, Image};

type Lookup = dyn Fn(&Image) -> Result<Option<(u32, u32)>, Error> + Send + Sync;

/// Sizes of images by name. A listed size overrules the annotations; the fallback only fills gaps.
#[derive(Clone, Default)]
pub struct Sizes {
    listed: FxHashMap<String, (u32, u32)>,
    fallback: Option<Arc<Lookup>>,
}

impl Sizes {
    /// Reads a CSV file `name,width,height`, with or without that header.
    pub fn read(path: &Path) -> Result<Self, Error> {
        Source::with_file(path, Self::parse)
    }

    /// As [`read`](Self::read), from the bytes of the file.
    pub fn from_bytes(path: &Path, bytes: &[u8]) -> Result<Self, Error> {
        Source::with_bytes(path, bytes, Self::parse)
    }

    fn parse(source: Source) -> Result<Self, Error> {
        const COLUMNS: [&[&str]; 3] = [IMAGE_COLUMN, &["width", "w", "imagewidth"], &["height", "h", "imageheight"]];
        let (table, [name, width, height]) = match Table::with_header(source, |header| header.all(COLUMNS)) {
            Some(found) => found,
            None => (Table::without_header(source), [0, 1, 2]),
        };
        let mut sizes = Self::default();
        table.for_each_row(|row| {
            let image = Image::new(checked_name(row.text(name), "image's name")?);
            let size = checked_size(Some(row.number(width, "width")?), Some(row.number(height, "height")?))?;
            let size = size.ok_or("the width or the height is 0")?;
            match sizes.listed.insert(image.key().into(), size) {
                Some(earlier) if earlier != size => Err(format!("a second size for {}", quoted(image.key()))),
                _ => Ok(()),
            }
        })?;
        Ok(sizes)
    }

    /// Lists the size of one image.
    pub fn insert(&mut self, image: &str, size: (u32, u32)) {
        self.listed.insert(Image::new(image).key().into(), size);
    }

    /// Asks `lookup` about each image whose size nothing else gives.
    pub fn or_else(self, lookup: impl Fn(&Image) -> Result<Option<(u32, u32)>, Error> + Send + Sync + 'static) -> Self {
        Self { fallback: Some(Arc::new(lookup)), ..self }
    }

    /// The size of an image, where `borrowed` is what the other side's annotations say.
    pub(crate) fn of(&self, image: &Image, borrowed: Option<(u32, u32)>) -> Result<Option<(u32, u32)>, Error> {
        let listed = [image.key(), image.alias_key()].into_iter().find_map(|key| self.listed.get(key).copied());
        match (listed.or(image.size).or(borrowed), &self.fallback) {
            (None, Some(lookup)) => lookup(image),
            (size, _) => Ok(size),
        }
    }
}

impl fmt::Debug for Sizes {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.debug_struct("Sizes").field("listed", &self.listed).finish_non_exhaustive()
    }
}

/// A size as a file gives it. Labelling tools write 0 for one that they do not know.
pub(crate) fn checked_size(width: Option<f64>, height: Option<f64>) -> Result<Option<(u32, u32)>, String> {
    match width.zip(height) {
        Some((width, height)) if width.max(height) > f64::from(MAX_IMAGE_SIDE) => {
            Err(format!("the image's size {width} x {height} is beyond the limit of {MAX_IMAGE_SIDE} a side"))
        }
        Some((width, height)) if width.min(height) >= 1.0 => Ok(Some((width as u32, height as u32))),
        _ => Ok(None),
    }
}
