//! Tables as spreadsheets save them: any usual separator, a title above the header, empty rows.

use csv::{ReaderBuilder, StringRecord};

use super::{Source, flag, number, optional_number};
use crate::Error;
use crate::escape::{from_spreadsheet_text, spreadsheet_text};
use crate::wording::quoted;

/// What the column of image names may be called.
pub const IMAGE_COLUMN: &[&str] = &["image", "filename", "imageid", "imagename", "imagepath", "file", "path", "name"];
const SEPARATORS: [char; 4] = ['\t', ';', ',', '|'];
/// How far down the header is looked for.
const MAX_TITLE_LINES: usize = 30;
const MAX_HEADER_BYTES: usize = 1 << 16;

/// The names of the columns, in lower case and with only their letters and digits.
pub struct Header(Vec<String>);

impl Header {
    /// The column that has the earliest of these names.
    pub fn find(&self, names: &[&str]) -> Option<usize> {
        names.iter().find_map(|name| self.0.iter().position(|own| own == name))
    }

    /// A column for each list of names, if there is one for all.
    pub fn all<const N: usize>(&self, columns: [&[&str]; N]) -> Option<[usize; N]> {
        columns.iter().map(|names| self.find(names)).collect::<Option<Vec<_>>>()?.try_into().ok()
    }
}

pub struct Table<'a> {
    source: Source<'a>,
    body: &'a str,
    separator: char,
    /// The number of columns in the header.
    width: Option<usize>,
}

impl<'a> Table<'a> {
    /// The table below the first line in which `recognise` finds its columns.
    pub fn with_header<T>(source: Source<'a>, recognise: impl Fn(&Header) -> Option<T>) -> Option<(Self, T)> {
        let plain = |name: &str| name.chars().filter(char::is_ascii_alphanumeric).collect::<String>().to_lowercase();
        for line in source.lines().take(MAX_TITLE_LINES).filter(|line| line.len() < MAX_HEADER_BYTES) {
            // Trimming took the tab that follows an unnamed first column.
            let start = source.text[..source.offset(line)].trim_end_matches('\t').len();
            let end = source.offset(line) + line.len();
            for separator in SEPARATORS.into_iter().filter(|&separator| line.contains(separator)) {
                let names = reader(&source.text[start..end], separator).into_records().next()?.ok()?;
                let header = Header(names.iter().map(plain).collect());
                if let Some(columns) = recognise(&header) {
                    let width = Some(header.0.len());
                    return Some((Self { source, body: source.from(end), separator, width }, columns));
                }
            }
        }
        None
    }

    pub fn without_header(source: Source<'a>) -> Self {
        let first = source.lines().next().unwrap_or_default();
        let separator = SEPARATORS.into_iter().find(|&separator| first.contains(separator)).unwrap_or(' ');
        Self { source, body: source.text, separator, width: None }
    }

    /// Visits each row that is not empty, and adds the line to the visitor's error.
    pub fn for_each_row(&self, mut visit: impl FnMut(Row) -> Result<(), String>) -> Result<(), Error> {
        let (mut reader, mut cells) = (reader(self.body, self.separator), StringRecord::new());
        loop {
            let place = self.source.from(self.source.offset(self.body) + reader.position().byte() as usize);
            let has_row =
                reader.read_record(&mut cells).map_err(|error| self.source.fault(place, error.to_string()))?;
            if !has_row {
                return Ok(());
            }
            let Some(last) = (0..cells.len()).rfind(|&column| !cells[column].trim().is_empty()) else { continue };
            let row = Row { cells: &cells, filled: last + 1, place: place.trim_start() };
            let visited = match self.width {
                Some(width) if row.filled > width => Err(format!("expected {width} cells, found {}", row.filled)),
                _ => visit(row),
            };
            visited.map_err(|message| self.source.fault(row.place, message))?;
        }
    }
}

fn reader(text: &str, separator: char) -> csv::Reader<std::io::Cursor<Vec<u8>>> {
    let mut builder = ReaderBuilder::new();
    builder.has_headers(false).flexible(true).delimiter(separator as u8);
    builder.from_reader(std::io::Cursor::new(with_quotes_first(text, separator)))
}

/// A quote counts only at the very start of a cell, so `a, "b"` becomes `a," b"`. No byte changes its line.
fn with_quotes_first(text: &str, separator: char) -> Vec<u8> {
    let mut bytes = text.as_bytes().to_vec();
    let mut is_quoted = false;
    for quote in memchr::memchr_iter(b'"', text.as_bytes()) {
        let before = text[..quote].trim_end_matches(' ');
        if !is_quoted && before.ends_with(separator) {
            bytes.swap(before.len(), quote);
        }
        is_quoted = !is_quoted;
    }
    bytes
}

#[derive(Clone, Copy)]
pub struct Row<'a> {
    cells: &'a StringRecord,
    /// The number of cells up to the last that is not empty.
    pub filled: usize,
    /// Where the row starts in the source.
    pub place: &'a str,
}

impl<'a> Row<'a> {
    /// Empty if the table or the row has no such column.
    pub fn text(self, column: impl Into<Option<usize>>) -> &'a str {
        from_spreadsheet_text(column.into().and_then(|column| self.cells.get(column)).unwrap_or_default().trim())
    }

    /// The row has this cell, and it is empty.
    pub fn is_blank(self, column: usize) -> bool {
        self.cells.get(column).is_some_and(|cell| cell.trim().is_empty())
    }

    pub fn number(self, column: usize, field: &str) -> Result<f64, String> {
        number(self.text(column), field)
    }

    pub fn numbers(self, columns: [usize; 4], fields: [&str; 4]) -> Result<[f64; 4], String> {
        let at = |index: usize| self.number(columns[index], fields[index]);
        Ok([at(0)?, at(1)?, at(2)?, at(3)?])
    }

    pub fn optional_number(self, column: Option<usize>, field: &str) -> Result<Option<f64>, String> {
        optional_number(self.text(column), field)
    }

    pub fn flag(self, column: Option<usize>) -> bool {
        flag(self.text(column))
    }

    /// The row as a message shows it.
    pub fn shown(self) -> String {
        quoted(self.place.split(['\r', '\n']).next().unwrap_or_default())
    }
}

/// A user's text as one cell, which no spreadsheet runs.
pub fn cell(text: &str) -> String {
    let text = spreadsheet_text(text);
    let needs_quotes = text.contains(SEPARATORS) || text.contains(['"', '\r', '\n']);
    if needs_quotes { format!("\"{}\"", text.replace('"', "\"\"")) } else { text.into() }
}
