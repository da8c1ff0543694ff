//! Found objects as tables for people and for spreadsheets.

use std::collections::BTreeMap;

use alcon_boxes::{Object, Record, spreadsheet_text};
use alcon_report::DOUBTFUL_BELOW;
use anyhow::Result;

use crate::table::{self, Table};

/// What a row of the table is.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Rows {
    /// A kind in one picture.
    Kinds,
    /// An object, with its pose.
    Poses,
    /// A picture, with a column a kind.
    Pictures,
}

/// Starts the table of [`Rows::Kinds`] or [`Rows::Poses`].
pub fn start(rows: Rows) -> Table {
    match rows {
        Rows::Poses => Table::new(["image", "copy", "x", "y", "angle", "scale", "confidence", "box"]),
        _ => Table::new(["image", "kind", "count", "doubtful", "representative"]),
    }
}

/// Adds one picture to the table that [`start`] gave.
pub fn add(table: &mut Table, rows: Rows, record: &Record) {
    let corners = |object: &Object| <[u32; 4]>::from(object.bounds).map(|at| at.to_string()).join(" ");
    if record.error.is_some() {
        table.row([&record.image, "-", "-"]);
    } else if rows == Rows::Poses {
        for (number, object) in (1..).zip(&record.objects) {
            let numbers =
                [object.center[0], object.center[1], object.angle, object.scale.unwrap_or(1.0), object.confidence];
            let cells = [record.image.clone(), format!("{number}")].into_iter();
            table.row(cells.chain(numbers.map(|number| format!("{number:.2}"))).chain([corners(object)]));
        }
    } else if record.objects.is_empty() {
        table.row([&record.image, "-", "0"]);
    } else {
        for (label, copies) in by_label(&record.objects) {
            let doubtful = copies.iter().filter(|copy| copy.confidence < DOUBTFUL_BELOW).count();
            let representative =
                copies.iter().find(|copy| copy.representative).map_or("-".into(), |copy| corners(copy));
            let numbers = [label as usize, copies.len(), doubtful].map(|number| number.to_string());
            table.row([&record.image].into_iter().chain(&numbers).chain([&representative]));
        }
    }
}

fn by_label(objects: &[Object]) -> BTreeMap<u32, Vec<&Object>> {
    let mut kinds = BTreeMap::<_, Vec<_>>::new();
    objects.iter().for_each(|object| kinds.entry(object.label).or_default().push(object));
    kinds
}

/// Counts by picture and kind, for labels that mean the same in every picture.
#[derive(Default)]
pub struct Counts {
    /// A picture that failed has no counts, which is not the same as 0.
    pictures: Vec<(String, Option<BTreeMap<u32, usize>>)>,
}

impl Counts {
    pub fn add(&mut self, record: &Record) {
        let counts = || by_label(&record.objects).into_iter().map(|(label, copies)| (label, copies.len())).collect();
        self.pictures.push((record.image.clone(), record.error.is_none().then(counts)));
    }

    pub fn table(&self, names: &[String]) -> Table {
        Table::from_rows(self.rows(names, "-"))
    }

    pub fn csv(&self, names: &[String]) -> Result<Vec<u8>> {
        let mut rows = self.rows(names, "failed");
        rows.iter_mut().flatten().for_each(|cell| *cell = spreadsheet_text(cell).into_owned());
        table::csv(&rows)
    }

    /// The header, a row a picture and the totals.
    fn rows(&self, names: &[String], failed: &str) -> Vec<Vec<String>> {
        let mut totals: BTreeMap<u32, usize> = (0..names.len() as u32).map(|label| (label, 0)).collect();
        for (&label, count) in self.pictures.iter().filter_map(|(_, counts)| counts.as_ref()).flatten() {
            *totals.entry(label).or_default() += count;
        }
        let row = |title: &str, counts: Option<&BTreeMap<u32, usize>>| {
            let cells: Vec<String> = counts.map_or(vec![failed.into(); totals.len() + 1], |counts| {
                let each = totals.keys().map(|label| counts.get(label).copied().unwrap_or(0));
                each.chain([counts.values().sum()]).map(|count| count.to_string()).collect()
            });
            [vec![title.to_owned()], cells].concat()
        };
        let name = |&label: &u32| names.get(label as usize).cloned().unwrap_or_else(|| format!("kind {label}"));
        let header = ["image".into()].into_iter().chain(totals.keys().map(name)).chain(["total".into()]).collect();
        let body = self.pictures.iter().map(|(image, counts)| row(image, counts.as_ref()));
        [header].into_iter().chain(body).chain([row("total", Some(&totals))]).collect()
    }
}
