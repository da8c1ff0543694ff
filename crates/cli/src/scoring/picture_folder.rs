//! The pictures that annotations speak of.

use std::collections::HashMap;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use alcon_boxes::{Error, Image, image_key};
use anyhow::{Result, bail};

/// Finds a picture by an image's name. The name is only looked up, never used as a path.
pub struct PictureFolder {
    folder: Option<PathBuf>,
    /// The user named the folder, and so hears of a picture in it that cannot be read.
    is_given: bool,
    by_key: OnceLock<HashMap<String, Vec<PathBuf>>>,
}

impl PictureFolder {
    pub fn given(folder: &Path) -> Result<Self> {
        folder.metadata().map_err(|cause| Error::Read { path: folder.into(), cause })?;
        let by_key = OnceLock::from(by_key(alcon_images::list(&[folder])?.pictures));
        Ok(Self { folder: Some(folder.into()), is_given: true, by_key })
    }

    /// The truth's own folder, which is listed only if a picture is asked for.
    pub fn beside(truth: &Path) -> Self {
        let folder = match truth.parent() {
            _ if truth.is_dir() => Some(truth.into()),
            Some(parent) if truth.to_string_lossy().ends_with("_groundtruth.txt") => Some(Path::new(".").join(parent)),
            _ => None,
        };
        Self { folder, is_given: false, by_key: OnceLock::new() }
    }

    pub fn find(&self, name: &str) -> Result<Option<&Path>> {
        let list = || self.folder.as_ref().and_then(|folder| alcon_images::list(&[folder]).ok()).unwrap_or_default();
        let namesakes =
            self.by_key.get_or_init(|| by_key(list().pictures)).get(image_key(name)).map_or(&[][..], Vec::as_slice);
        let is_exact = |path: &&PathBuf| path.file_name() == Path::new(name).file_name();
        match (namesakes, namesakes.iter().find(is_exact)) {
            (_, Some(exact)) => Ok(Some(exact)),
            ([first, second, ..], _) => bail!("{} and {} both stand for {name:?}", first.display(), second.display()),
            _ => Ok(namesakes.first().map(PathBuf::as_path)),
        }
    }

    /// From the picture's header.
    pub fn size_of(&self, image: &Image) -> Result<Option<(u32, u32)>, Error> {
        let read = || -> Result<_> {
            let path = self.find(&image.name)?.or(self.find(image.alias_key())?);
            Ok(path.map(alcon_images::dimensions).transpose()?)
        };
        match (read(), &self.folder) {
            (Err(error), Some(folder)) if self.is_given => {
                Err(Error::Read { path: folder.clone(), cause: io::Error::other(format!("{error:#}")) })
            }
            (size, _) => Ok(size.ok().flatten()),
        }
    }
}

fn by_key(pictures: Vec<PathBuf>) -> HashMap<String, Vec<PathBuf>> {
    let mut by_key = HashMap::<_, Vec<_>>::new();
    for path in pictures {
        by_key.entry(Image::new(path.to_string_lossy()).key().to_owned()).or_default().push(path);
    }
    by_key
}
