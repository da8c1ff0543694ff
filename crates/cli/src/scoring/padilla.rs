//! The `results.txt` of Padilla's pascalvoc.py, and its plots.

use std::fmt::Write;
use std::path::Path;

use alcon_boxes::write_atomically;
use alcon_score::{ClassScore, Point, Score};
use anyhow::Result;

use super::plots;
use crate::guard::Guard;

pub const RESULTS_FILE: &str = "results.txt";

pub fn percent(fraction: f64) -> String {
    format!("{:.2}%", 100.0 * fraction)
}

/// The classes that have truth, each with its AP.
pub fn scored_classes(score: &Score) -> impl Iterator<Item = (&ClassScore, f64)> {
    score.classes.iter().filter_map(|class| Some((class, class.value?)))
}

/// Saves `results.txt` and a plot a class. The guard has admitted the folder and `results.txt`.
pub fn save(score: &Score, folder: &Path, guard: &mut Guard) -> Result<()> {
    plots::save_curves(score, folder, guard)?;
    Ok(write_atomically(&folder.join(RESULTS_FILE), results_text(score))?)
}

fn results_text(score: &Score) -> String {
    let mut text =
        String::from("Object Detection Metrics\nalcon\n\n\nAverage Precision (AP), Precision and Recall per class:");
    for (class, ap) in scored_classes(score) {
        let list = |value: fn(Point) -> f64| {
            class.curve.points().map(|point| format!("'{:.2}'", value(point))).collect::<Vec<_>>().join(", ")
        };
        let (precision, recall) = (list(|point| point.precision), list(|point| point.recall));
        let _ = write!(
            text,
            "\n\nClass: {}\nAP: {}\nPrecision: [{precision}]\nRecall: [{recall}]",
            class.name,
            percent(ap)
        );
    }
    text + "\n\n\nmAP: " + &percent(score.value)
}
