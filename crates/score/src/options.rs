//! What to measure.

use std::fmt;
use std::str::FromStr;

use alcon_boxes::Format;

/// A way to score results against the truth.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Metric {
    /// The ALCON 2009 contest's published rule, from 0 to 100.
    Alcon,
    /// What the contest's evaluator computes, from 0 to 100.
    AlconKit,
    /// PASCAL VOC's mean AP over all points.
    Voc,
    /// PASCAL VOC 2007's mean AP over 11 points.
    Voc07,
    /// COCO's AP over ten thresholds, with its 11 other numbers.
    Coco,
    /// SIGNATE's mean over images of an unsmoothed AP.
    Signate,
    /// The area under the curve of each image's most confident detection.
    PrAuc,
    /// The IoU of the pixels that the two sides cover.
    Pixel,
}

impl Metric {
    /// Every metric.
    pub const ALL: [Self; 8] =
        [Self::Alcon, Self::AlconKit, Self::Voc, Self::Voc07, Self::Coco, Self::Signate, Self::PrAuc, Self::Pixel];

    /// The name that `--metric` takes.
    pub fn name(self) -> &'static str {
        match self {
            Self::Alcon => "alcon",
            Self::AlconKit => "alcon-kit",
            Self::Voc => "voc",
            Self::Voc07 => "voc07",
            Self::Coco => "coco",
            Self::Signate => "signate",
            Self::PrAuc => "pr-auc",
            Self::Pixel => "pixel",
        }
    }

    /// The metric that goes with a truth in this format.
    pub fn default_for(truth: Format) -> Self {
        match truth {
            Format::AlconTruth | Format::AlconResults => Self::Alcon,
            Format::Coco => Self::Coco,
            Format::Signate => Self::Signate,
            _ => Self::Voc,
        }
    }

    /// The IoU that a hit needs unless the user gives another; `None` if the metric has its own rule.
    pub(crate) fn default_iou(self) -> Option<f64> {
        match self {
            Self::Voc | Self::Voc07 | Self::PrAuc => Some(0.5),
            Self::Signate => Some(0.9),
            Self::Alcon | Self::AlconKit | Self::Coco | Self::Pixel => None,
        }
    }

    /// One of the contest's two, whose values run from 0 to 100 and not to 1.
    pub fn is_alcon(self) -> bool {
        matches!(self, Self::Alcon | Self::AlconKit)
    }

    /// How many decimals of its values people are shown.
    pub fn decimals(self) -> usize {
        if self.is_alcon() { 1 } else { 4 }
    }

    /// A result must name the class of its truth.
    pub fn compares_classes(self) -> bool {
        matches!(self, Self::Voc | Self::Voc07 | Self::Coco)
    }

    /// Results are ranked, so each needs a confidence.
    pub fn ranks(self) -> bool {
        !self.is_alcon() && self != Self::Pixel
    }
}

impl fmt::Display for Metric {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.pad(self.name())
    }
}

impl FromStr for Metric {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        let found = Self::ALL.into_iter().find(|metric| metric.name().eq_ignore_ascii_case(name));
        found.ok_or_else(|| format!("expected one of {}, found {name:?}", Self::ALL.map(Self::name).join(", ")))
    }
}

/// How the classes of the results relate to those of the truth.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum ClassRule {
    /// Equal names, or equal COCO ids, are one class. The detector's own labels are refused.
    #[default]
    ByName,
    /// All boxes are of one class.
    Ignore,
    /// In each image, labels are assigned to classes one to one so that the most boxes agree.
    MatchLabels,
}

/// How to score.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Options {
    /// `None` takes [`Metric::default_for`] the truth.
    pub metric: Option<Metric>,
    /// The overlap that a hit needs, above 0 and at most 1. `None` is 0.9 for SIGNATE, else 0.5.
    pub iou: Option<f64>,
    /// Matters only to a metric that [compares classes](Metric::compares_classes).
    pub classes: ClassRule,
    /// Keep only this many of the most confident detections an image and class. `None` is 100 for COCO, else all.
    pub max_detections: Option<usize>,
    /// Also report precision, recall and F1 of the detections with at least this confidence.
    pub confidence: Option<f64>,
    /// Fill in [`Score::images`](crate::Score::images) with every box and its partner. The ALCON metrics always do.
    pub pairings: bool,
}
