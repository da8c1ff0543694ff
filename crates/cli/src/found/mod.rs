//! What `detect` and `find` share: their output options, and what becomes of each picture's objects.

mod listing;
mod tables;

use std::path::{Path, PathBuf};
use std::time::Duration;

use alcon_boxes::{Object, Record, write_atomically};
use alcon_report::draw_objects;
use alcon_runner::{Failure, Run};
use anyhow::Result;
use image::RgbImage;
use indicatif::ProgressBar;

use self::listing::{Listing, OutputFormat};
use self::tables::Counts;
pub use self::tables::Rows;
use crate::guard::Guard;
use crate::pictures::{self, PictureFile};
use crate::status::Status;
use crate::{terminal, values};

#[derive(clap::Args)]
pub struct OutputArgs {
    /// Give up on a picture after this long
    #[arg(long, value_name = "SECONDS", value_parser = values::seconds, default_value = values::TIME_LIMIT)]
    pub time_limit: Duration,
    /// Exit with status 3 if a picture has any other number of objects
    #[arg(long, value_name = "N")]
    expect: Option<usize>,
    /// How to list the objects [default: by the extension of -o, else table]
    #[arg(long, value_enum, ignore_case = true)]
    format: Option<OutputFormat>,
    /// Write the list here; alcon, voc and yolo take a folder for several pictures
    #[arg(short, long, value_name = "PATH")]
    output: Option<PathBuf>,
    /// Write the counts by picture and kind, with totals, as CSV
    #[arg(long, value_name = "FILE")]
    pub counts: Option<PathBuf>,
    /// Draw the numbered objects: a file for one picture, or a folder that gets STEM_result pictures
    #[arg(long, value_name = "PATH")]
    pub draw: Option<PathBuf>,
}

impl OutputArgs {
    /// Where each picture's drawing goes; empty without `--draw`.
    pub fn drawings(&self, pictures: &[PathBuf], guard: &mut Guard) -> Result<Vec<PictureFile>> {
        self.draw.as_ref().map_or(Ok(Vec::new()), |target| PictureFile::for_each(pictures, target, guard))
    }
}

/// How one picture fared.
pub struct Found {
    pub record: Record,
    pub status: Status,
    /// For standard error, which only the reporting thread writes to.
    pub note: Option<String>,
}

impl Found {
    pub fn new(path: &Path, (width, height): (u32, u32), run: Run<Vec<Object>>) -> Self {
        let image = path.to_string_lossy().into_owned();
        let (objects, error, status) = match run.result {
            Ok(objects) => (objects, None, Status::Done),
            Err(failure) => {
                let status = if matches!(failure, Failure::TimedOut(_)) { Status::TimedOut } else { Status::Failed };
                (Vec::new(), Some(format!("{image}: {failure}")), status)
            }
        };
        let (width, height, seconds) = (Some(width), Some(height), Some(run.seconds));
        let record = Record { image, width, height, seconds, objects, error, ..Record::default() };
        Self { record, status, note: None }
    }

    pub fn unreadable(path: &Path, error: alcon_images::Error) -> Self {
        let record =
            Record { image: path.to_string_lossy().into(), error: Some(error.to_string()), ..Record::default() };
        Self { record, status: Status::Failed, note: None }
    }

    /// A picture that failed is not drawn, since that would look like a count of 0.
    pub fn draw(&self, picture: RgbImage, names: &[String], file: Option<&PictureFile>) -> Result<()> {
        let file = file.filter(|_| self.record.error.is_none());
        file.map_or(Ok(()), |file| file.save(&draw_objects(picture, &self.record.objects, names)))
    }
}

/// Takes each picture's result in order, and writes the outputs that cover the whole run.
pub struct Results<'a> {
    args: &'a OutputArgs,
    listing: Listing,
    counts: Option<Counts>,
    names: Vec<String>,
    progress: ProgressBar,
    any_succeeded: bool,
    status: Status,
}

impl<'a> Results<'a> {
    /// Checks the outputs. `names` go by label, and may be empty.
    pub fn new(
        args: &'a OutputArgs,
        pictures: &[PathBuf],
        rows: Rows,
        names: Vec<String>,
        guard: &mut Guard,
    ) -> Result<Self> {
        let listing = Listing::new(args.format, args.output.as_deref(), pictures, rows, guard)?;
        let counts = args.counts.as_ref().map(|path| guard.file(path).map(|()| Counts::default())).transpose()?;
        let progress = pictures::progress_bar(pictures.len());
        Ok(Self { args, listing, counts, names, progress, any_succeeded: false, status: Status::Done })
    }

    pub fn add(&mut self, Found { record, mut status, note }: Found) -> Result<()> {
        let count = record.objects.len();
        let mut complaint = record.error.clone();
        if let Some(expected) = self.args.expect.filter(|&expected| record.error.is_none() && expected != count) {
            complaint = Some(format!("{}: expected {expected} objects, found {count}", record.image));
            status = Status::Unexpected;
        }
        self.status = self.status.worst(status);
        self.any_succeeded |= record.error.is_none();
        self.counts.iter_mut().for_each(|counts| counts.add(&record));
        self.progress.inc(1);
        self.progress.suspend(|| {
            note.into_iter().for_each(terminal::note);
            complaint.into_iter().for_each(terminal::error);
            self.listing.add(record, &self.names)
        })
    }

    /// A run in which every picture failed leaves earlier output files as they are.
    pub fn finish(self) -> Result<Status> {
        self.progress.finish_and_clear();
        if self.any_succeeded {
            if let Some((path, counts)) = self.args.counts.as_ref().zip(self.counts) {
                write_atomically(path, counts.csv(&self.names)?)?;
            }
            self.listing.finish(&self.names)?;
        }
        Ok(self.status)
    }
}
