//! Precision and recall down a ranked list.

use rayon::prelude::*;

use crate::Cut;
use crate::hits::Hits;
use crate::numbers::{falling, share};

/// The detections of one class that count, from the most confident down.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Curve {
    pub(crate) confidences: Vec<f64>,
    pub(crate) hits: Hits,
}

/// The state of a [`Curve`] after one detection.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Point {
    /// The detection's.
    pub confidence: f64,
    /// The detection is true.
    pub is_hit: bool,
    /// True detections so far.
    pub hits: usize,
    /// Not smoothed.
    pub precision: f64,
    /// 0 if there is no truth.
    pub recall: f64,
}

impl Curve {
    /// From the confidence of each detection and whether it is true, in the order that breaks ties.
    pub(crate) fn of(mut detections: Vec<(f64, bool)>, truths: usize) -> Self {
        detections.par_sort_by_key(|detection| falling(detection.0));
        Self {
            hits: Hits::of(&detections, truths),
            confidences: detections.iter().map(|detection| detection.0).collect(),
        }
    }

    /// The truths that recall divides by.
    pub fn truths(&self) -> usize {
        self.hits.truths
    }

    /// The number of points.
    pub fn detections(&self) -> usize {
        self.confidences.len()
    }

    /// A point for each detection.
    pub fn points(&self) -> impl Iterator<Item = Point> {
        let mut hits = 0;
        self.confidences.iter().zip(1..).map(move |(&confidence, rank)| {
            let is_hit = self.hits.ranks.get(hits) == Some(&rank);
            hits += usize::from(is_hit);
            Point {
                confidence,
                is_hit,
                hits,
                precision: share(hits, rank as usize),
                recall: share(hits, self.truths()),
            }
        })
    }

    pub(crate) fn kept(&self, confidence: f64) -> usize {
        self.confidences.partition_point(|&other| other >= confidence)
    }

    /// This class alone at a confidence.
    pub fn cut(&self, confidence: f64) -> Cut {
        Cut::at(&[self], confidence)
    }
}
