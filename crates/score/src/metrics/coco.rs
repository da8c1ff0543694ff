//! COCO's 12 numbers for boxes, as pycocotools computes them.

use std::ops::Range;

use alcon_boxes::counted;

use super::mean_of_classes;
use crate::job::Job;
use crate::numbers::{mean, share};
use crate::ranking::{RankedClass, Ranking, rank};
use crate::rule::{ALL_SIZES, Band, Choice, Rule};
use crate::{Error, Score};

const DEFAULT_CAP: usize = 100;
/// As NumPy's `linspace` gives them.
const THRESHOLDS: [f64; 10] = [0.5, 0.55, 0.6, 0.65, 0.7, 0.75, 0.8, 0.85, 0.8999999999999999, 0.95];
/// All, small, medium and large.
const BANDS: [Band; 4] = [ALL_SIZES, (0.0, 32.0 * 32.0), (32.0 * 32.0, 96.0 * 96.0), (96.0 * 96.0, f64::INFINITY)];

enum Quantity {
    Precision,
    Recall,
    /// With only this many detections an image and class.
    RecallOfFirst(u32),
}

/// Each number is the mean of a quantity over some lanes, of which each band has ten.
const FIGURES: [(&str, Quantity, Range<usize>); 12] = [
    ("AP", Quantity::Precision, 0..10),
    ("AP50", Quantity::Precision, 0..1),
    ("AP75", Quantity::Precision, 5..6),
    ("APs", Quantity::Precision, 10..20),
    ("APm", Quantity::Precision, 20..30),
    ("APl", Quantity::Precision, 30..40),
    ("AR1", Quantity::RecallOfFirst(1), 0..10),
    ("AR10", Quantity::RecallOfFirst(10), 0..10),
    ("AR100", Quantity::Recall, 0..10),
    ("ARs", Quantity::Recall, 10..20),
    ("ARm", Quantity::Recall, 20..30),
    ("ARl", Quantity::Recall, 30..40),
];

pub fn measure(job: &Job) -> Result<Score, Error> {
    let cap = job.options.max_detections.unwrap_or(DEFAULT_CAP);
    let rule = Rule { choice: Choice::Coco, thresholds: &THRESHOLDS, bands: &BANDS, cap };
    let Ranking { classes, images, cut } =
        rank(job, &rule, job.options.pairings, |class| (figures(&class), class.curve));

    let over_classes = |index: usize| mean(classes.iter().filter_map(|(figures, _)| figures[index])).unwrap_or(-1.0);
    let mut summary: Vec<_> =
        FIGURES.iter().enumerate().map(|(index, figure)| (figure.0.into(), over_classes(index))).collect();
    let classes = classes.into_iter().map(|(figures, curve)| (figures[0], curve)).collect();
    let mut score = mean_of_classes(job, Ranking { classes, images, cut }, Some(cap))?;
    // The same mean, added up in the same order, so that the two agree to the last bit.
    summary[0].1 = score.value;
    score.summary = summary;
    match job.images.iter().flat_map(|pair| pair.truths).filter(|truth| truth.difficult).count() {
        0 => {}
        count => score.notes.push(format!(
            "the coco metric knows no difficult mark, and wants {} found too",
            counted(count, "difficult box")
        )),
    }
    Ok(score)
}

/// `None` where the class has no truth in the band.
fn figures(class: &RankedClass) -> [Option<f64>; 12] {
    FIGURES.map(|(_, quantity, lanes)| {
        mean(lanes.filter(|&lane| class.lanes[lane].truths > 0).map(|lane| {
            let hits = &class.lanes[lane];
            match quantity {
                Quantity::Precision => hits.sampled_ap(100),
                Quantity::Recall => hits.recall(),
                Quantity::RecallOfFirst(kept) => {
                    let early = class.places.iter().filter(|&&(place, lanes)| place < kept && lanes >> lane & 1 == 1);
                    share(early.count(), hits.truths)
                }
            }
        }))
    })
}
