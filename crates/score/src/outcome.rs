//! What scoring returns.

use std::sync::Arc;

use alcon_boxes::Rect;

use crate::{Curve, Cut, Metric};

/// The figures of one metric on one pair of data sets.
#[derive(Debug, Clone, PartialEq)]
pub struct Score {
    /// The metric that was used.
    pub metric: Metric,
    /// The overlap that a hit needed; `None` if the metric has its own rule.
    pub iou: Option<f64>,
    /// The most detections that counted in an image and class; `None` if all did. COCO's `AR100` is at this number.
    pub max_detections: Option<usize>,
    /// A fraction, or from 0 to 100 for the ALCON metrics.
    pub value: f64,
    /// The metric's other numbers, by name, in the order in which they are usually printed.
    ///
    /// ALCON has `junk` and `count`, COCO its 12 numbers, and `pixel` has `IoU`, `precision`, `recall`, `AP`, `TP`, `FP`
    /// and `FN`.
    pub summary: Vec<(String, f64)>,
    /// Each class, by name in text order. Metrics that rank but ignore classes have one, `all`; the others none.
    pub classes: Vec<ClassScore>,
    /// All classes together at the confidence that gives the highest F1; `None` without ranks or hits.
    pub best_cut: Option<Cut>,
    /// All classes together at [`Options::confidence`](crate::Options::confidence).
    pub cut: Option<Cut>,
    /// Each scored image, under the ALCON metrics or if [`Options::pairings`](crate::Options::pairings) asks.
    pub images: Vec<ImageScore>,
    /// What the user should know before trusting the figures.
    pub notes: Vec<String>,
}

impl Score {
    pub(crate) fn new(metric: Metric, value: f64) -> Self {
        let (summary, classes, images, notes) = Default::default();
        Self {
            metric,
            iou: None,
            max_detections: None,
            value,
            summary,
            classes,
            best_cut: None,
            cut: None,
            images,
            notes,
        }
    }

    /// One number of the summary.
    pub fn figure(&self, name: &str) -> Option<f64> {
        self.summary.iter().find(|figure| figure.0 == name).map(|figure| figure.1)
    }

    /// The metric and its threshold, such as `voc at IoU 0.5`.
    pub fn title(&self) -> String {
        match (self.metric, self.iou) {
            (metric, Some(iou)) => format!("{metric} at IoU {iou}"),
            (Metric::Coco, None) => "coco at IoU 0.5 to 0.95".into(),
            (metric, None) => metric.to_string(),
        }
    }
}

/// One class over all images.
#[derive(Debug, Clone, PartialEq)]
pub struct ClassScore {
    /// As the truth has it.
    pub name: String,
    /// Its AP; `None` if it has no truth that counts, and so is left out of the mean.
    pub value: Option<f64>,
    /// Its ranked detections. COCO's are those at IoU 0.5, of all sizes.
    pub curve: Curve,
}

/// One image's boxes, and what became of each.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct ImageScore {
    /// As the truth has it, or else the results.
    pub name: String,
    /// Width and height, if either side knows them.
    pub size: Option<(u32, u32)>,
    /// The ALCON score, SIGNATE's AP, or the IoU for `pr-auc` and `pixel`; `None` for the other metrics.
    pub value: Option<f64>,
    /// In the order of the file.
    pub truths: Vec<ScoredBox>,
    /// In the order of the file.
    pub results: Vec<ScoredBox>,
    /// Each true kind; only the ALCON metrics have them.
    pub kinds: Vec<KindScore>,
    /// The number of kinds, and of copies of each, is right; only the ALCON metrics say.
    pub count_is_right: Option<bool>,
}

/// A true or a reported box after pairing.
#[derive(Debug, Clone, PartialEq)]
pub struct ScoredBox {
    /// As it was scored.
    pub rect: Rect,
    /// Its class or label, as its own side has it.
    pub class: Arc<str>,
    /// As in the file.
    pub confidence: Option<f64>,
    /// As in the file.
    pub representative: bool,
    /// What it counted as. For COCO this is at IoU 0.5.
    pub verdict: Verdict,
    /// The index of its partner among the other side's boxes.
    pub partner: Option<usize>,
    /// Its overlap with its partner; 0 without one.
    pub iou: f64,
}

/// What a box counted as.
#[derive(Debug, Clone, Copy, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Verdict {
    /// Paired, and counted as right.
    Right,
    /// Paired, but under a label that does not stand for the truth's kind (ALCON).
    WrongLabel,
    /// A missed truth or a false result.
    Unpaired,
    /// Neither right nor wrong: difficult, crowd, beyond the cap, or not compared box by box.
    Ignored,
}

/// One true kind of one image, under the ALCON metrics.
#[derive(Debug, Clone, PartialEq, serde::Serialize)]
pub struct KindScore {
    /// The truth's label.
    pub name: String,
    /// Its true objects.
    pub objects: usize,
    /// The best of the labels that stand for it.
    pub label: Option<String>,
    /// That label's boxes.
    pub boxes: usize,
    /// Those of them that are paired with objects of this kind.
    pub right: usize,
    /// `right / boxes`, or 0.
    pub precision: f64,
    /// `right / objects`.
    pub recall: f64,
    /// Their harmonic mean, from 0 to 1.
    pub f: f64,
}
