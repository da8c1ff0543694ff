//! Tables for people.

use std::fmt::{self, Display};

use unicode_width::UnicodeWidthStr;

use crate::terminal;

/// Text in aligned columns. Cells are made safe for the terminal, and a column of numbers is set flush right.
pub struct Table {
    /// The header comes first.
    rows: Vec<Vec<String>>,
}

impl Table {
    pub fn new(header: impl IntoIterator<Item = impl Display>) -> Self {
        let mut table = Self { rows: Vec::new() };
        table.row(header);
        table
    }

    /// The first row is the header.
    pub fn from_rows(rows: Vec<Vec<String>>) -> Self {
        Self { rows: rows.into_iter().map(|row| row.into_iter().map(terminal::safe).collect()).collect() }
    }

    /// Adds a row, which may be shorter than the header.
    pub fn row(&mut self, cells: impl IntoIterator<Item = impl Display>) {
        self.rows.push(cells.into_iter().map(terminal::safe).collect());
    }

    /// Writes the table to standard output.
    pub fn print(&self) -> anyhow::Result<()> {
        terminal::print(self.to_string())
    }

    fn column(&self, index: usize) -> impl Iterator<Item = &str> {
        self.rows.iter().filter_map(move |row| row.get(index)).map(String::as_str)
    }
}

/// Rows for a spreadsheet. Pass users' text through `spreadsheet_text` first.
pub fn csv(rows: &[Vec<String>]) -> anyhow::Result<Vec<u8>> {
    // Excel reads anything but ASCII as a local code page unless a byte order mark says otherwise.
    let mark = if rows.iter().flatten().all(|cell| cell.is_ascii()) { "" } else { "\u{feff}" };
    let mut writer = csv::Writer::from_writer(mark.as_bytes().to_vec());
    rows.iter().try_for_each(|row| writer.write_record(row))?;
    Ok(writer.into_inner()?)
}

fn is_numeric(cell: &str) -> bool {
    matches!(cell, "" | "-") || cell.trim_end_matches('%').parse::<f64>().is_ok()
}

impl Display for Table {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let layout: Vec<(usize, bool)> = (0..self.rows[0].len())
            .map(|i| (self.column(i).map(str::width).max().unwrap_or(0), self.column(i).skip(1).all(is_numeric)))
            .collect();
        for row in &self.rows {
            let cells = row.iter().zip(&layout).map(|(cell, &(width, flush_right))| {
                let gap = " ".repeat(width - cell.width());
                if flush_right { gap + cell } else { format!("{cell}{gap}") }
            });
            writeln!(out, "{}", cells.collect::<Vec<_>>().join("  ").trim_end())?;
        }
        Ok(())
    }
}
