//! The overlap of the pixels that the two sides cover.
//!
//! AP walks the detected pixels row by row. At the k-th that is truth, p(k) is k over the detected pixels
//! so far and a(k) is the mean of p(1)..p(k). AP is the mean of all a(k).

use alcon_boxes::{Annotation, Rect};
use rayon::prelude::*;

use crate::job::{Fate, Job, Pair};
use crate::numbers::{mean, whole};
use crate::{Error, ImageScore, PixelState, Score, pixel_bands};

/// AP takes time for each pixel.
const MAX_PIXELS: u64 = 1_000_000_000;

/// Counts are floats, which are exact in this range, to spare the inner loop a conversion.
#[derive(Default)]
struct Tally {
    hits: f64,
    false_pixels: f64,
    missed: f64,
    sum_of_p: f64,
    sum_of_a: f64,
}

fn ratio(part: f64, whole: f64) -> f64 {
    if whole == 0.0 { 0.0 } else { part / whole }
}

pub fn measure(job: &Job) -> Result<Score, Error> {
    let sizes = job.images.iter().map(size).collect::<Result<Vec<_>, _>>()?;
    let tallies: Vec<Tally> = job.images.par_iter().zip(sizes).map(|(pair, size)| Tally::of(job, pair, size)).collect();

    let total = |count: fn(&Tally) -> f64| tallies.iter().map(count).sum::<f64>();
    let (hits, false_pixels, missed) =
        (total(|tally| tally.hits), total(|tally| tally.false_pixels), total(|tally| tally.missed));
    let with_truth = job.images.iter().zip(&tallies).filter(|(pair, _)| !pair.truths.is_empty());
    let ap = mean(with_truth.map(|(_, tally)| ratio(tally.sum_of_a, tally.hits))).unwrap_or_default();
    let iou = ratio(hits, hits + false_pixels + missed);
    let summary = [
        ("IoU", iou),
        ("precision", ratio(hits, hits + false_pixels)),
        ("recall", ratio(hits, hits + missed)),
        ("AP", ap),
        ("TP", hits),
        ("FP", false_pixels),
        ("FN", missed),
    ];
    let describe = |(pair, tally): (&Pair, &Tally)| ImageScore {
        value: Some(ratio(tally.hits, tally.hits + tally.false_pixels + tally.missed)),
        ..job.describe(pair, &vec![Fate::IGNORED; pair.results.len()], |_| false)
    };
    let images = job.images.iter().zip(&tallies).filter(|_| job.options.pairings).map(describe).collect();
    Ok(Score {
        summary: summary.map(|(name, value)| (name.into(), value)).into(),
        images,
        ..Score::new(job.metric, iou)
    })
}

fn size(pair: &Pair) -> Result<(u32, u32), Error> {
    let name = pair.name;
    match pair.size {
        _ if pair.truths.is_empty() && pair.results.is_empty() => Ok((0, 0)),
        Some((width, height)) if u64::from(width) * u64::from(height) > MAX_PIXELS => Err(Error::Limit(format!(
            "{name:?} is {width} x {height}; the pixel metric's limit is {MAX_PIXELS} pixels an image"
        ))),
        Some(size) => Ok(size),
        None => Err(Error::Mismatch(format!("the pixel metric needs the size of {name:?}: give --sizes or --images"))),
    }
}

impl Tally {
    fn of(job: &Job, pair: &Pair, size: (u32, u32)) -> Self {
        let cut = |is_scaled| {
            move |annotation: &Annotation| {
                Rect::from_corners(annotation.rect.corners().map(|corner| whole(corner, is_scaled)))
            }
        };
        let (truths, results) =
            (pair.truths.iter().map(cut(job.truth.is_scaled)), pair.results.iter().map(cut(job.results.is_scaled)));
        let mut tally = Self::default();
        pixel_bands(truths, results, size, |rows, runs| {
            for (columns, state) in rows.flat_map(|_| runs) {
                match state {
                    PixelState::Hit => tally.add_hits(columns.len()),
                    PixelState::False => tally.false_pixels += columns.len() as f64,
                    PixelState::Missed => tally.missed += columns.len() as f64,
                }
            }
        });
        tally
    }

    fn add_hits(&mut self, count: usize) {
        for _ in 0..count {
            self.hits += 1.0;
            let detected = self.hits + self.false_pixels;
            // One division serves both 1 / detected and 1 / hits.
            let inverse = 1.0 / (self.hits * detected);
            self.sum_of_p += self.hits * self.hits * inverse;
            self.sum_of_a += self.sum_of_p * (detected * inverse);
        }
    }
}
