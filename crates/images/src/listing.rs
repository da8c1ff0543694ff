//! The pictures of a folder, and the masks beside them.

use std::collections::{HashMap, HashSet};
use std::fs::{self, File};
use std::io::{Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};

use image::ImageFormat;

use crate::encode::{CUT_OUT, DRAWN};
use crate::{Error, Problem, decode};

const READABLE: &[&str] =
    &["bmp", "jfif", "jpe", "jpeg", "jpg", "pam", "pbm", "pgm", "png", "pnm", "ppm", "tif", "tiff", "webp"];
/// These are listed so that they fail aloud: a total that leaves photographs out would be wrong.
const UNREADABLE: &[&str] = &["avif", "gif", "heic", "heif", "jxl"];
pub(crate) const CAMERA_RAW: &[&str] = &["arw", "cr2", "cr3", "dng", "nef", "orf", "pef", "raf", "rw2", "srw"];
/// Our mark lies within this of the start of a file, or of its end.
const END_BYTES: u8 = 128;
const COMPANIONS: [&str; 3] = ["_mask", "_result", "_groundtruth"];

/// The pictures that some paths stand for.
#[derive(Debug, Clone, Default)]
pub struct Listing {
    /// In the order given, and by name within a folder.
    pub pictures: Vec<PathBuf>,
    /// Left out although they may be photographs: camera raw files, and files named like a mask or
    /// a result, that have no picture beside them.
    pub doubtful: Vec<PathBuf>,
}

/// Replaces each folder by the pictures directly in it, and keeps other paths as they are.
///
/// A folder's hidden files, masks (`STEM_mask.*`), result pictures and cut-outs are left out. The last two are
/// known by their name (`STEM_result.*`), or by the mark that this crate's encoders give them.
pub fn list(paths: &[impl AsRef<Path>]) -> Result<Listing, Error> {
    list_without(paths, &[DRAWN, CUT_OUT])
}

/// As [`list`], but with the cut-outs.
pub fn list_templates(paths: &[impl AsRef<Path>]) -> Result<Listing, Error> {
    list_without(paths, &[DRAWN])
}

fn list_without(paths: &[impl AsRef<Path>], marks: &[&[u8]]) -> Result<Listing, Error> {
    let mut listing = Listing::default();
    for path in paths.iter().map(AsRef::as_ref) {
        if path.is_dir() {
            listing.add_folder(path, marks)?;
        } else {
            listing.pictures.push(path.to_owned());
        }
    }
    Ok(listing)
}

impl Listing {
    fn add_folder(&mut self, folder: &Path, marks: &[&[u8]]) -> Result<(), Error> {
        let mut files = visible_files(folder)?;
        files.retain(|path| is_picture(path, marks));
        let owner = |path: &Path| {
            let stem = stem(path);
            let owner = COMPANIONS.iter().find_map(|suffix| stem.strip_suffix(suffix)).map(str::to_owned);
            owner.or_else(|| has_extension(path, CAMERA_RAW).then_some(stem))
        };
        let (pictures, companions): (Vec<_>, Vec<_>) = files.into_iter().partition(|path| owner(path).is_none());
        if pictures.is_empty() {
            return Err(Problem::NoPictures.at(folder));
        }
        let stems: HashSet<_> = pictures.iter().map(|path| Some(stem(path))).collect();
        self.doubtful.extend(companions.into_iter().filter(|path| !stems.contains(&owner(path))));
        self.pictures.extend(pictures);
        Ok(())
    }
}

/// Finds `STEM_mask.*` beside pictures, reading each folder once.
#[derive(Debug, Clone, Default)]
pub struct Masks {
    by_folder_and_stem: HashMap<(PathBuf, String), Vec<PathBuf>>,
}

impl Masks {
    /// Looks through the folders of these pictures.
    pub fn beside(pictures: &[PathBuf]) -> Self {
        let mut masks = Self::default();
        for folder in pictures.iter().map(|picture| folder_of(picture)).collect::<HashSet<_>>() {
            // A folder that cannot be read is reported with its pictures.
            for path in visible_files(folder).unwrap_or_default() {
                if let Some(owner) = stem(&path).strip_suffix("_mask").filter(|_| is_picture(&path, &[DRAWN])) {
                    masks.by_folder_and_stem.entry((folder.to_owned(), owner.to_owned())).or_default().push(path);
                }
            }
        }
        masks
    }

    /// The mask of one of the pictures, if it has one.
    pub fn of(&self, picture: &Path) -> Result<Option<&Path>, Error> {
        match self.by_folder_and_stem.get(&(folder_of(picture).to_owned(), stem(picture))).map(Vec::as_slice) {
            Some([first, second, ..]) => Err(Problem::TwoMasks(first.clone(), second.clone()).at(picture)),
            Some([only]) => Ok(Some(only)),
            _ => Ok(None),
        }
    }

    /// Every mask that was found.
    pub fn paths(&self) -> impl Iterator<Item = &PathBuf> {
        self.by_folder_and_stem.values().flatten()
    }
}

fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

fn stem(path: &Path) -> String {
    path.file_stem().unwrap_or_default().to_string_lossy().to_lowercase()
}

pub(crate) fn has_extension(path: &Path, among: &[&str]) -> bool {
    path.extension().is_some_and(|extension| among.iter().any(|known| extension.eq_ignore_ascii_case(known)))
}

/// Sorted. A broken link stays in, to be reported; folders, pipes and devices do not.
fn visible_files(folder: &Path) -> Result<Vec<PathBuf>, Error> {
    let mut files = Vec::new();
    for entry in fs::read_dir(folder).map_err(|error| Problem::Io(error).at(folder))? {
        let entry = entry.map_err(|error| Problem::Io(error).at(folder))?;
        let is_file = |kind: fs::FileType| kind.is_file() || entry.path().metadata().ok().is_none_or(|to| to.is_file());
        if !entry.file_name().as_encoded_bytes().starts_with(b".") && entry.file_type().is_ok_and(is_file) {
            files.push(entry.path());
        }
    }
    files.sort();
    Ok(files)
}

/// Whether it is a picture that has none of the `marks`.
fn is_picture(path: &Path, marks: &[&[u8]]) -> bool {
    let mut ends = Vec::with_capacity(2 * END_BYTES as usize);
    // A file that cannot be read is judged by its name, and reported when it is loaded.
    let _ = File::open(path).and_then(|mut file| {
        (&file).take(END_BYTES.into()).read_to_end(&mut ends)?;
        file.seek(SeekFrom::End(-i64::from(END_BYTES)))?;
        file.take(END_BYTES.into()).read_to_end(&mut ends)
    });
    if marks.iter().any(|mark| ends.windows(mark.len()).any(|window| window == *mark)) {
        return false;
    }
    // Text may begin with "BM" or "P1", so under another extension only long signatures count.
    let has_signature = match decode::format_of(&ends) {
        Ok(format) => !matches!(format, ImageFormat::Bmp | ImageFormat::Pnm),
        Err(problem) => matches!(problem, Problem::Format(_)),
    };
    has_signature || [READABLE, UNREADABLE, CAMERA_RAW].iter().any(|known| has_extension(path, known))
}
