//! The pictures that a command runs on, and the names of the files made from each.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use alcon_boxes::{safe_file_name, write_atomically};
use alcon_images::{Encoding, Listing};
use anyhow::{Context, Result, bail};
use image::RgbImage;
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

use crate::guard::Guard;
use crate::status::Usage;
use crate::terminal;

/// Replaces folders by their pictures, and says what was left out that might have been wanted.
pub fn list(paths: &[PathBuf]) -> Result<Vec<PathBuf>> {
    Ok(with_note(alcon_images::list(paths)?))
}

/// As [`list`], but with the cut-outs that we saved.
pub fn list_templates(paths: &[PathBuf]) -> Result<Vec<PathBuf>> {
    Ok(with_note(alcon_images::list_templates(paths)?))
}

fn with_note(listing: Listing) -> Vec<PathBuf> {
    if let Some(first) = listing.doubtful.first() {
        let (first, count) = (first.display(), listing.doubtful.len());
        terminal::note(format_args!(
            "left out {count} mask, result or raw files that have no picture, such as {first}"
        ));
    }
    listing.pictures
}

/// A bar on standard error, if that is a terminal and there is more than one step.
pub fn progress_bar(steps: usize) -> ProgressBar {
    if steps < 2 {
        return ProgressBar::hidden();
    }
    let style = ProgressStyle::with_template("{wide_bar} {pos}/{len}, {eta} left").expect("the template is valid");
    ProgressBar::new(steps as u64).with_style(style).with_finish(ProgressFinish::AndClear)
}

/// A different file stem for each picture: its own or, where two share one, with its folder and extension added.
pub fn distinct_stems(pictures: &[PathBuf]) -> Vec<String> {
    let part = |part: Option<&std::ffi::OsStr>| part.unwrap_or_default().to_string_lossy().into_owned();
    let stem = |path: &PathBuf| safe_file_name(&part(path.file_stem()));
    // Some file systems ignore letter case.
    let mut namesakes: HashMap<String, Vec<&PathBuf>> = HashMap::new();
    pictures.iter().for_each(|path| namesakes.entry(stem(path).to_lowercase()).or_default().push(path));

    let mut taken = HashSet::new();
    let distinct = |path: &PathBuf| {
        let group = &namesakes[&stem(path).to_lowercase()];
        let folder = group.iter().any(|other| other.parent() != path.parent()).then(|| path.parent()?.file_name());
        let extension = group.iter().any(|other| other.extension() != path.extension()).then(|| path.extension());
        let parts = [folder.flatten(), path.file_stem(), extension.flatten()].into_iter().flatten();
        let wanted = safe_file_name(&parts.map(|name| part(Some(name))).collect::<Vec<_>>().join("_"));
        let mut candidates = std::iter::once(wanted.clone()).chain((2..).map(|number| format!("{wanted}_{number}")));
        candidates.find(|name| taken.insert(name.to_lowercase())).unwrap_or(wanted)
    };
    pictures.iter().map(distinct).collect()
}

/// Whether an output that may be a file or a folder is meant as a folder.
pub fn names_a_folder(path: &Path) -> bool {
    let ends_in_slash = path.to_string_lossy().ends_with(std::path::is_separator);
    path.is_dir() || ends_in_slash || (path.extension().is_none() && !path.exists())
}

/// Where a result picture goes, checked in advance.
pub struct PictureFile {
    path: PathBuf,
    encoding: Encoding,
}

impl PictureFile {
    pub fn new(path: PathBuf, guard: &mut Guard) -> Result<Self> {
        let Some(encoding) = Encoding::of(&path) else {
            bail!(Usage(format!("{} must end in .png, .jpg, .ppm, .bmp, .tif or .webp", path.display())));
        };
        guard.file(&path)?;
        Ok(Self { path, encoding })
    }

    /// One for each picture: `target` itself, or `STEM_result` in the folder that it names.
    pub fn for_each(pictures: &[PathBuf], target: &Path, guard: &mut Guard) -> Result<Vec<Self>> {
        if pictures.len() == 1 && !names_a_folder(target) {
            return Ok(vec![Self::new(target.into(), guard)?]);
        }
        if !target.is_dir() && Encoding::of(target).is_some() {
            bail!(Usage(format!("there are {} pictures, so --draw takes a folder", pictures.len())));
        }
        guard.folder(target)?;
        let file = |(picture, stem): (&PathBuf, String)| {
            let extension = if Encoding::of(picture) == Some(Encoding::JPEG) { "jpg" } else { "png" };
            Self::new(target.join(format!("{stem}_result.{extension}")), guard)
        };
        pictures.iter().zip(distinct_stems(pictures)).map(file).collect()
    }

    pub fn save(&self, picture: &RgbImage) -> Result<()> {
        let bytes = self.encoding.encode(picture).with_context(|| format!("cannot write {}", self.path.display()))?;
        Ok(write_atomically(&self.path, bytes)?)
    }
}
