//! Truth and results lined up image by image and class by class: all that a metric reads.

use std::path::PathBuf;
use std::sync::Arc;

use alcon_boxes::{Annotation, Classes, Dataset, Format};
use rustc_hash::FxHashMap;

use crate::assignment::MAX_STEPS;
use crate::{Error, ImageScore, Metric, Options, ScoredBox, Verdict};

pub struct Job<'a> {
    pub metric: Metric,
    /// `None` if the metric has its own rule.
    pub iou: Option<f64>,
    pub options: &'a Options,
    /// In the order that breaks ties.
    pub images: Vec<Pair<'a>>,
    /// The classes that are scored.
    pub classes: Classes,
    pub truth: Side,
    pub results: Side,
    pub notes: Vec<String>,
}

/// What a metric has to know of one side.
pub struct Side {
    pub source: PathBuf,
    /// Its pixels were computed from shares of the image's size.
    pub is_scaled: bool,
    pub marks_representatives: bool,
    /// Its own classes.
    pub names: Vec<Arc<str>>,
    /// What each is among the job's classes.
    pub scored_as: Vec<u32>,
}

impl Side {
    /// All of one class, until they are lined up.
    pub fn of(dataset: &Dataset) -> Self {
        let names: Vec<Arc<str>> = dataset.classes.names().iter().map(|name| name.as_str().into()).collect();
        Self {
            source: dataset.source.clone(),
            is_scaled: matches!(dataset.format, Format::Yolo | Format::OpenImages),
            marks_representatives: matches!(dataset.format, Format::AlconResults | Format::Detect)
                || dataset.boxes().any(|one| one.representative),
            scored_as: vec![0; names.len()],
            names,
        }
    }
}

/// Both sides of one image.
pub struct Pair<'a> {
    pub name: &'a str,
    pub size: Option<(u32, u32)>,
    pub truths: &'a [Annotation],
    pub results: &'a [Annotation],
    /// What each label stands for in this image, under `--match-labels`.
    pub labels: FxHashMap<u32, Standing>,
}

impl Pair<'_> {
    /// The error for an assignment that ran out of steps.
    pub fn too_entangled(&self) -> Error {
        Error::Limit(format!(
            "in {:?} too many boxes fit one another about equally: pairing them passed the limit of {MAX_STEPS} steps",
            self.name
        ))
    }
}

/// The class under which a result is ranked.
#[derive(Debug, Clone, Copy)]
pub struct Standing {
    pub class: u32,
    /// False for a label that won no class. Its boxes are all false.
    pub may_hit: bool,
}

/// What became of one result.
#[derive(Debug, Clone, Copy)]
pub struct Fate {
    pub verdict: Verdict,
    /// The truth's index, and the overlap with it.
    pub partner: Option<(usize, f64)>,
}

impl Fate {
    pub const IGNORED: Self = Self { verdict: Verdict::Ignored, partner: None };
    pub const UNPAIRED: Self = Self { verdict: Verdict::Unpaired, partner: None };
}

impl Job<'_> {
    pub fn class_of_truth(&self, truth: &Annotation) -> u32 {
        self.truth.scored_as[truth.class as usize]
    }

    #[inline]
    pub fn standing(&self, pair: &Pair, result: &Annotation) -> Standing {
        let by_name = Standing { class: self.results.scored_as[result.class as usize], may_hit: true };
        if pair.labels.is_empty() { by_name } else { pair.labels[&result.class] }
    }

    /// An image's boxes with their verdicts. `is_wanted` tells by its index whether a truth had to be found.
    pub fn describe(&self, pair: &Pair, fates: &[Fate], is_wanted: impl Fn(usize) -> bool) -> ImageScore {
        let scored = |side: &Side, annotation: &Annotation, fate: Fate| ScoredBox {
            rect: annotation.rect,
            class: side.names[annotation.class as usize].clone(),
            confidence: annotation.confidence,
            representative: annotation.representative,
            verdict: fate.verdict,
            partner: fate.partner.map(|(index, _)| index),
            iou: fate.partner.map_or(0.0, |(_, iou)| iou),
        };
        let mut truth_fates: Vec<Fate> =
            (0..pair.truths.len()).map(|index| if is_wanted(index) { Fate::UNPAIRED } else { Fate::IGNORED }).collect();
        for (index, fate) in fates.iter().enumerate() {
            if let Some((truth, iou)) = fate.partner {
                truth_fates[truth] = Fate { verdict: fate.verdict, partner: Some((index, iou)) };
            }
        }
        ImageScore {
            name: pair.name.into(),
            size: pair.size,
            truths: pair.truths.iter().zip(truth_fates).map(|(truth, fate)| scored(&self.truth, truth, fate)).collect(),
            results: pair
                .results
                .iter()
                .zip(fates)
                .map(|(result, &fate)| scored(&self.results, result, fate))
                .collect(),
            ..ImageScore::default()
        }
    }
}
