//! What the metrics that rank differ in: which truth a detection takes, and at which thresholds and sizes.
//!
//! COCO matches 40 times, at ten thresholds in four size bands. Each of those is a *lane*, one bit of a `u64`, so that
//! all are matched in one pass.

use alcon_boxes::Annotation;

use crate::job::Job;
use crate::overlap::{Measure, Shape};

/// A set of lanes. Lane `band * thresholds + threshold` is the bit of that number.
pub type Lanes = u64;

/// The least and the greatest area, both included.
pub type Band = (f64, f64);
pub const ALL_SIZES: Band = (f64::NEG_INFINITY, f64::INFINITY);

/// Which truth a detection takes.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Choice {
    /// The one that it overlaps most, used or not, with no second choice. Difficult and crowd truths are ignored.
    Voc,
    /// The best unused one, and the last on a tie. Crowds are ignored, never used up, and taken only as a last resort.
    Coco,
    /// The best unused one that it overlaps by strictly more than the threshold.
    Signate,
}

pub struct Rule<'a> {
    pub choice: Choice,
    /// Rising.
    pub thresholds: &'a [f64],
    pub bands: &'a [Band],
    /// The most detections that count in an image and class.
    pub cap: usize,
}

impl<'a> Rule<'a> {
    /// The job's own threshold and cap, for objects of any size.
    pub fn at_one_iou(job: &'a Job, choice: Choice) -> Self {
        let cap = job.options.max_detections.unwrap_or(usize::MAX);
        Self { choice, thresholds: job.iou.as_slice(), bands: &[ALL_SIZES], cap }
    }

    pub fn lanes(&self) -> usize {
        self.thresholds.len() * self.bands.len()
    }

    /// The lanes of the bands that do not hold this area.
    pub fn outside(&self, area: f64) -> Lanes {
        let count = self.thresholds.len();
        let bands = self.bands.iter().enumerate();
        bands.fold(0, |lanes, (band, &(least, most))| {
            lanes | (Lanes::from(area < least || area > most) * ((1 << count) - 1)) << (band * count)
        })
    }

    /// The lanes in which a truth need not be found.
    pub fn ignored(&self, truth: &Annotation) -> Lanes {
        let is_marked = match self.choice {
            Choice::Voc => truth.difficult || truth.crowd,
            Choice::Coco => truth.crowd,
            Choice::Signate => false,
        };
        if is_marked { Lanes::MAX } else { self.outside(truth.area.unwrap_or_else(|| truth.rect.area())) }
    }

    /// The lanes whose threshold an overlap meets.
    pub fn reached(&self, iou: f64) -> Lanes {
        let met = self.thresholds.iter().filter(|&&threshold| self.meets(iou, threshold)).count();
        (0..self.bands.len()).fold(0, |lanes, band| lanes | ((1 << met) - 1) << (band * self.thresholds.len()))
    }

    pub fn meets(&self, iou: f64, threshold: f64) -> bool {
        if self.choice == Choice::Signate { iou > threshold } else { iou >= threshold }
    }

    pub fn shape(&self, annotation: &Annotation) -> Shape {
        Shape::new(annotation.rect, if self.choice == Choice::Voc { Measure::PlusOne } else { Measure::Plain })
    }
}
