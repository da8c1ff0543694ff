//! From a [`Dataset`] to the files of a format.

mod losses;
mod numbering;

use std::path::{Path, PathBuf};

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use self::numbering::Numbering;
use crate::folder::NAMES_FILE;
use crate::formats::{alcon, coco, csv, signate, text, voc, yolo};
use crate::syntax::has_extension;
use crate::wording::quoted;
use crate::{Dataset, Error, Format, Image, Names, listed, safe_file_name, write_atomically};

/// A data set in another format, ready to be printed or saved.
///
/// The detector's labels become the classes `kind0`, `kind1` and so on where the format names its classes,
/// so that they are never taken for the numbered classes of a truth.
#[derive(Debug, Clone)]
pub struct Export {
    format: Format,
    /// The name and the text of each image's file; for a format of one file, that file with an empty name.
    files: Vec<(String, String)>,
    /// The text of YOLO's `classes.txt`.
    names: Option<String>,
    /// What the format cannot hold, or holds differently.
    pub notes: Vec<String>,
}

impl Export {
    /// Writes COCO, VOC, YOLO, text, CSV, SIGNATE or either ALCON format.
    pub fn new(dataset: &Dataset, format: Format) -> Result<Self, Error> {
        Self::with_names(dataset, format, None)
    }

    /// As [`new`](Self::new). A format that numbers its classes does so by `names`.
    pub fn with_names(dataset: &Dataset, format: Format, names: Option<&Names>) -> Result<Self, Error> {
        dataset.images.iter().try_for_each(|image| dataset.check(image))?;
        let dataset = &*dataset.measured_as(format);
        let kind = if dataset.has_arbitrary_labels { numbering::KIND } else { "" };
        let classes: Vec<String> = dataset.classes.names().iter().map(|name| format!("{kind}{name}")).collect();
        let ranked = dataset.boxes().all(|annotation| annotation.confidence.is_some());
        let mut export = Self { format, files: Vec::new(), names: None, notes: losses::list(dataset, format) };

        let each = |write: &(dyn Fn(&Image) -> String + Sync)| dataset.images.par_iter().map(write).collect::<Vec<_>>();
        let texts = match format {
            Format::Coco => vec![coco::write(dataset, &classes)],
            Format::Signate => vec![each(&|image| signate::write(image, ranked)).concat()],
            Format::Csv => {
                let writer = csv::Writer::new(dataset);
                vec![[writer.header()].into_iter().chain(each(&|image| writer.rows(image))).collect()]
            }
            Format::Voc => each(&|image| voc::write(image, &classes)),
            Format::Text(box_format) => {
                let classes: Vec<String> = classes.iter().map(|name| text::on_one_line(name)).collect();
                each(&|image| text::write(image, &classes, box_format, ranked))
            }
            Format::AlconTruth | Format::AlconResults => {
                let numbering = Numbering::new(dataset, &classes, names)?;
                export.notes.extend(numbering.note(&classes));
                each(&|image| alcon::write(image, &numbering.numbers, format))
            }
            Format::Yolo => {
                if let Some(image) = dataset.images.iter().find(|image| image.size.is_none() && !image.boxes.is_empty())
                {
                    let message = format!("YOLO needs the size of {}: give --sizes or --images", quoted(&image.name));
                    return Err(Error::invalid(&dataset.source, message));
                }
                let numbering = Numbering::new(dataset, &classes, names)?;
                export.names = numbering.names_file();
                each(&|image| yolo::write(image, &numbering.numbers, ranked).unwrap_or_default())
            }
            _ => return Err(Error::invalid(&dataset.source, format!("{format} is read but not written"))),
        };
        export.files = file_names(dataset, format)?.into_iter().zip(texts).collect();
        Ok(export)
    }

    /// The whole export, if it is one file: a format of one file, or one image.
    pub fn text(&self) -> Option<&str> {
        if let [(_, text)] = &self.files[..] { Some(text) } else { None }
    }

    /// Each file that [`write`](Self::write) would make, with its text.
    ///
    /// For a format that has a file an image, `output` is a folder. It is the file itself if there is one
    /// image and `output` has the format's extension.
    pub fn files(&self, output: &Path) -> Result<Vec<(PathBuf, &str)>, Error> {
        let extension = self.format.file_suffix().and_then(|suffix| suffix.rsplit('.').next());
        let is_device = output.exists() && !output.is_file();
        let is_file = |extension| !output.is_dir() && (is_device || has_extension(output, &[extension]));
        if extension.is_none_or(is_file) {
            let message = || format!("{} has a file for each image, so the output must be a folder", self.format);
            return Ok(vec![(output.into(), self.text().ok_or_else(|| Error::invalid(output, message()))?)]);
        }
        let names = self.names.iter().map(|names| (output.join(NAMES_FILE), names.as_str()));
        Ok(self.files.iter().map(|(name, text)| (output.join(name), text.as_str())).chain(names).collect())
    }

    /// Saves the [`files`](Self::files), each atomically, and creates the folders that lead to them.
    pub fn write(&self, output: &Path) -> Result<(), Error> {
        self.files(output)?.into_iter().try_for_each(|(path, text)| write_atomically(&path, text))
    }
}

/// Names that differ only in letter case are one file on Windows and macOS, so they are refused everywhere.
fn file_names(dataset: &Dataset, format: Format) -> Result<Vec<String>, Error> {
    let Some(suffix) = format.file_suffix() else { return Ok(vec![String::new()]) };
    let mut owners = FxHashMap::from_iter([(NAMES_FILE.to_string(), "the list of classes")]);
    let names = dataset.images.iter().map(|image| {
        let name = safe_file_name(image.key()) + suffix;
        match owners.insert(name.to_lowercase(), &image.name) {
            Some(other) => Err(format!("{} would both be written to {name:?}", listed([other, &image.name]))),
            None => Ok(name),
        }
    });
    names.collect::<Result<_, _>>().map_err(|message| Error::invalid(&dataset.source, message))
}
