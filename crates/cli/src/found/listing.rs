//! The main output of `detect` and `find`, in each format.

use std::io::{self, Seek, Write};
use std::path::{Path, PathBuf};

use alcon_boxes::{AtomicFile, Dataset, Export, Format, Names, Record, write_atomically};
use anyhow::{Context, Result, bail};
use tempfile::SpooledTempFile;

use super::tables::{self, Counts, Rows};
use crate::guard::Guard;
use crate::status::Usage;
use crate::table::Table;
use crate::terminal;

/// Lines for a file wait in memory up to this size, and in a nameless file beyond it.
const SPOOL_BYTES: usize = 1 << 20;

#[derive(Debug, Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub enum OutputFormat {
    Table,
    Json,
    Alcon,
    Csv,
    Coco,
    Voc,
    Yolo,
}

impl OutputFormat {
    fn of(path: &Path) -> Option<Self> {
        match path.extension()?.to_ascii_lowercase().to_str()? {
            "json" | "jsonl" => Some(Self::Json),
            "csv" => Some(Self::Csv),
            "xml" => Some(Self::Voc),
            _ => None,
        }
    }

    fn export(self) -> Option<Format> {
        match self {
            Self::Table | Self::Json => None,
            Self::Alcon => Some(Format::AlconResults),
            Self::Csv => Some(Format::Csv),
            Self::Coco => Some(Format::Coco),
            Self::Voc => Some(Format::Voc),
            Self::Yolo => Some(Format::Yolo),
        }
    }
}

/// Gathers the pictures' records for standard output or for `-o`.
pub struct Listing {
    output: Option<PathBuf>,
    content: Content,
}

enum Content {
    Table(Table, Rows),
    Counts(Counts),
    /// Standard output gets each line at once, and a file all of them at the end.
    Lines(SpooledTempFile),
    Export(Format, Vec<Record>),
}

impl Listing {
    /// Checks every file that may be written.
    pub fn new(
        format: Option<OutputFormat>,
        output: Option<&Path>,
        pictures: &[PathBuf],
        rows: Rows,
        guard: &mut Guard,
    ) -> Result<Self> {
        let format = format.or_else(|| OutputFormat::of(output?)).unwrap_or(OutputFormat::Table);
        match (format.export().filter(|export| export.file_suffix().is_some()), output) {
            (Some(export), Some(output)) => admit_files(export, output, pictures, guard)?,
            (Some(export), None) if pictures.len() > 1 => {
                bail!(Usage(format!("{export} has a file for each picture; name a folder with -o")));
            }
            _ => output.into_iter().try_for_each(|output| guard.file(output))?,
        }
        let content = match (format.export(), format, rows) {
            (Some(export), ..) => Content::Export(export, Vec::new()),
            (_, OutputFormat::Json, _) => Content::Lines(tempfile::spooled_tempfile(SPOOL_BYTES)),
            (.., Rows::Pictures) => Content::Counts(Counts::default()),
            _ => Content::Table(tables::start(rows), rows),
        };
        Ok(Self { output: output.map(PathBuf::from), content })
    }

    pub fn add(&mut self, record: Record, names: &[String]) -> Result<()> {
        let record = Record { names: names.into(), ..record };
        match &mut self.content {
            Content::Table(table, rows) => tables::add(table, *rows, &record),
            Content::Counts(counts) => counts.add(&record),
            Content::Lines(_) if self.output.is_none() => terminal::print(record.to_json() + "\n")?,
            Content::Lines(lines) => {
                writeln!(lines, "{}", record.to_json()).context("cannot write a temporary file")?
            }
            Content::Export(_, records) => records.push(record),
        }
        Ok(())
    }

    pub fn finish(self, names: &[String]) -> Result<()> {
        let text = match (self.content, &self.output) {
            (Content::Table(table, _), _) => table.to_string(),
            (Content::Counts(counts), _) => counts.table(names).to_string(),
            (Content::Lines(_), None) => return Ok(()),
            (Content::Lines(mut lines), Some(path)) => {
                let mut file = AtomicFile::create(path)?;
                let copied = lines.rewind().and_then(|()| io::copy(&mut lines, &mut file));
                copied.with_context(|| format!("cannot write {}", path.display()))?;
                return Ok(file.commit()?);
            }
            (Content::Export(format, records), output) => {
                // Templates keep their numbers, even if one of them is found nowhere.
                let names = (!names.is_empty()).then(|| Names::from_iter(names));
                let export = Export::with_names(&Dataset::from_records(&records), format, names.as_ref())?;
                match output {
                    Some(path) => return Ok(export.write(path)?),
                    None => export.text().unwrap_or_default().into(),
                }
            }
        };
        self.output.map_or_else(|| terminal::print(&text), |path| Ok(write_atomically(&path, &text)?))
    }
}

/// The names of an export's files follow from the pictures' names alone.
fn admit_files(format: Format, output: &Path, pictures: &[PathBuf], guard: &mut Guard) -> Result<()> {
    let blank = |picture: &PathBuf| Record { image: picture.to_string_lossy().into(), ..Record::default() };
    let blanks: Vec<_> = pictures.iter().map(blank).collect();
    let mut dataset = Dataset::from_records(&blanks);
    dataset.source = output.into();
    for (path, _) in Export::new(&dataset, format)?.files(output)? {
        if path != output {
            guard.folder(output)?;
        }
        guard.file(&path)?;
    }
    Ok(())
}
