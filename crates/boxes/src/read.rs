//! From a file or a folder to a [`Dataset`].

use std::path::Path;

use rayon::prelude::*;
use rustc_hash::FxHashMap;
use unicode_normalization::UnicodeNormalization;

use crate::builder::Part;
use crate::folder::{NAMES_FILE, annotation_files};
use crate::formats::{self, Content, text};
use crate::shares::in_pixels;
use crate::syntax::Source;
use crate::{BoxFormat, Dataset, Error, Image, Names, Sizes, listed};

/// Which side a file is. It settles what the content cannot, such as whether `type 1 0 0 9 9` has a confidence.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Role {
    /// The right answers.
    Truth,
    /// What a detector found.
    Results,
    /// Not known, as in a conversion.
    Either,
}

/// The unit of a text folder's numbers, when it is not to be inferred. The confidence then comes second.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Coordinates {
    /// Pixels.
    Absolute,
    /// Centre and size as shares of the image, rounded to pixels and clipped as pascalvoc.py does.
    RelativeRounded,
}

/// What the files themselves do not say.
#[derive(Debug, Clone, Default)]
pub struct ReadOptions {
    /// The meaning of a text line's four numbers, on both sides.
    pub box_format: Option<BoxFormat>,
    /// Overrules `box_format` for the truth.
    pub truth_box_format: Option<BoxFormat>,
    /// Overrules `box_format` for the results.
    pub results_box_format: Option<BoxFormat>,
    /// `None` infers the unit from the numbers.
    pub coordinates: Option<Coordinates>,
    /// Names for the integer classes of text folders. `None` takes a folder's own `classes.txt`.
    pub names: Option<Names>,
    /// Needed by formats that give shares of the image's size.
    pub sizes: Sizes,
}

impl ReadOptions {
    pub(crate) fn box_format_of(&self, role: Role) -> Option<BoxFormat> {
        match role {
            Role::Truth => self.truth_box_format.or(self.box_format),
            Role::Results => self.results_box_format.or(self.box_format),
            Role::Either => self.box_format.or(self.truth_box_format).or(self.results_box_format),
        }
    }
}

/// Reads a file or a folder, in whichever format its content shows.
pub fn read(path: &Path, role: Role, options: &ReadOptions) -> Result<Dataset, Error> {
    in_pixels(read_as_written(path, role, options, path)?, options, None)
}

/// As [`read`], from the bytes of one file.
pub fn read_bytes(path: &Path, bytes: &[u8], role: Role, options: &ReadOptions) -> Result<Dataset, Error> {
    let content = Source::with_bytes(path, bytes, |source| formats::parse(source, role))?;
    let part = join(path, vec![content], role, options, || Ok(options.names.clone()))?;
    in_pixels(finish(part, path)?, options, None)
}

/// Reads the truth and the results at once. Each may take the sizes of its images from the other.
pub fn read_pair(truth: &Path, results: &Path, options: &ReadOptions) -> Result<(Dataset, Dataset), Error> {
    let side = |path, role| read_as_written(path, role, options, truth);
    let (results, truth) = rayon::join(|| side(results, Role::Results), || side(truth, Role::Truth));
    let (truth, results) = (truth?, results?);
    let truth = in_pixels(truth, options, Some(&results))?;
    let results = in_pixels(results, options, Some(&truth))?;
    Ok((truth, results))
}

/// `truth` is the folder whose class names serve where `path` has none.
fn read_as_written(path: &Path, role: Role, options: &ReadOptions, truth: &Path) -> Result<Dataset, Error> {
    let (is_folder, mut notes) = (path.is_dir(), Vec::new());
    let files = if is_folder { annotation_files(path, role, &mut notes)? } else { vec![path.into()] };
    let parse = |file| formats::read(file, role);
    // Collected in two steps, so that the error is the first file's whatever the threads do.
    let contents: Vec<_> = files.par_iter().map(|file| parse(file)).collect();
    let contents = contents.into_iter().collect::<Result<_, _>>()?;

    let names = || {
        let own = [path, truth].map(|folder| folder.join(NAMES_FILE)).into_iter().find(|file| file.is_file());
        match (&options.names, own) {
            (Some(given), Some(file)) if Names::read(&file).is_ok_and(|own| own != *given) => {
                notes.push(format!("--names differs from {}, and overrules it", file.display()));
                Ok(Some(given.clone()))
            }
            (None, Some(file)) => Names::read(&file).map(Some),
            (given, _) => Ok(given.clone()),
        }
    };
    let mut part = join(path, contents, role, options, names)?;
    part.dataset.notes.append(&mut notes);
    part.dataset.is_single_image &= !is_folder;
    let dataset = finish(part, path)?;
    if is_folder {
        dataset.images_by_key()?;
    }
    Ok(dataset)
}

/// Makes one part of files that all have one format.
fn join(
    path: &Path,
    contents: Vec<Content>,
    role: Role,
    options: &ReadOptions,
    names: impl FnOnce() -> Result<Option<Names>, Error>,
) -> Result<Part, Error> {
    let (mut parts, mut sheets) = (Vec::new(), Vec::new());
    for content in contents {
        match content {
            Content::Part(part) => parts.push(part),
            Content::Text(sheet) => sheets.push(sheet),
        }
    }
    if parts.is_empty() {
        return text::interpret(path, sheets, role, options, names);
    }
    // A file without boxes fits any format.
    let format = parts.iter().find(|part| part.dataset.boxes().next().is_some()).unwrap_or(&parts[0]).dataset.format;
    let mixed = |image: &Image, other| {
        Error::invalid(image.file.as_deref().unwrap_or(path), format!("this is {other}, but other files are {format}"))
    };
    let mut parts =
        parts.into_iter().map(|part| match part.dataset.images.iter().find(|image| !image.boxes.is_empty()) {
            Some(image) if part.dataset.format != format => Err(mixed(image, part.dataset.format.to_string())),
            _ => Ok(part),
        });
    let mut whole = parts.next().expect("there is a part")?;
    for part in parts {
        whole.append(part?);
    }
    whole.dataset.format = format;
    for sheet in sheets {
        if !sheet.is_empty() {
            return Err(mixed(&sheet.image, "plain text".into()));
        }
        whole.dataset.images.push(sheet.image);
    }
    Ok(whole)
}

fn finish(part: Part, path: &Path) -> Result<Dataset, Error> {
    let mut dataset = part.finish();
    dataset.source = path.into();
    dataset.images.iter().try_for_each(|image| dataset.check_count(image))?;
    dataset.notes.extend(look_alikes(&dataset));
    dataset.notes.iter_mut().for_each(|note| *note = format!("{}: {note}", path.display()));
    Ok(dataset)
}

/// Tells of two classes that are probably one, typed twice.
fn look_alikes(dataset: &Dataset) -> Option<String> {
    let mut seen = FxHashMap::default();
    dataset.classes.names().iter().find_map(|name| {
        let folded = name.trim_end_matches('.').nfkc().collect::<String>().to_lowercase();
        let pair = listed([seen.insert(folded, name)?, name]);
        Some(format!("the classes {pair} differ only in letter case, width or a period, and are kept apart"))
    })
}
