//! Metrics for object detectors: ALCON, VOC, COCO and others.
//!
//! [`score_files`] goes from paths to figures, and [`score`] from data sets in memory.
//!
//! ```
//! use alcon_boxes::{Annotation, Dataset, Format, Image, Rect};
//!
//! let one_cat = |corners, confidence| {
//!     let mut dataset = Dataset::new(Format::Voc);
//!     let cat = Annotation::new(Rect::from_corners(corners), dataset.classes.index("cat"));
//!     dataset.images.push(Image { boxes: vec![Annotation { confidence, ..cat }], ..Image::new("a.jpg") });
//!     dataset
//! };
//! let truth = one_cat([10.0, 10.0, 50.0, 50.0], None);
//! let results = one_cat([12.0, 9.0, 52.0, 50.0], Some(0.9));
//! let score = alcon_score::score(&truth, &results, &Default::default())?;
//! assert_eq!((score.title().as_str(), score.value), ("voc at IoU 0.5", 1.0));
//! # Ok::<(), alcon_score::Error>(())
//! ```

mod assignment;
mod curve;
mod cut;
mod error;
mod hits;
mod job;
mod json;
mod lineup;
mod masks;
mod matching;
mod metrics;
mod numbers;
mod options;
mod outcome;
mod overlap;
mod ranking;
mod rule;

use std::path::Path;

use alcon_boxes::{Dataset, ReadOptions};

pub use curve::{Curve, Point};
pub use cut::Cut;
pub use error::Error;
pub use masks::{PixelState, pixel_bands};
pub use options::{ClassRule, Metric, Options};
pub use outcome::{ClassScore, ImageScore, KindScore, Score, ScoredBox, Verdict};

/// Reads two files or folders, in any formats, and scores the second against the first.
pub fn score_files(truth: &Path, results: &Path, reading: &ReadOptions, options: &Options) -> Result<Score, Error> {
    let (truth, results) = alcon_boxes::read_pair(truth, results, reading)?;
    score(&truth, &results, options)
}

/// Scores results against the truth.
///
/// Sides that do not line up are an error, never a score of 0. What lines up only in part is told in the notes.
pub fn score(truth: &Dataset, results: &Dataset, options: &Options) -> Result<Score, Error> {
    let results = results.measured_as(truth.format);
    let job = lineup::line_up(truth, &results, options)?;
    let mut score = metrics::measure(&job)?;
    score.notes.splice(0..0, job.notes);
    Ok(score)
}
