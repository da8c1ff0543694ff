//! Scores that weigh many measures at once. `fit/` fits their weights on generated scenes.
//!
//! A change to the measures, or to their order, needs new weights.

pub mod copy;
pub mod joint;
pub mod object;
pub mod survey;
pub mod testimony;

use std::sync::LazyLock;

use super::frame::Frame;
use super::mask::Region;
use crate::grid::point;
use crate::numbers::logistic;

/// The number of sums between the measures and the score.
const HIDDEN: usize = 48;

/// How likely a proposed outline is to be that of a whole object.
pub static PROPOSALS: LazyLock<Judge> = LazyLock::new(|| Judge::new("proposals", include_bytes!("proposals.bin")));
/// The same for a prototype, once its copies are known.
pub static PROTOTYPES: LazyLock<Judge> = LazyLock::new(|| Judge::new("prototypes", include_bytes!("prototypes.bin")));
/// How likely a copy is to lie on a whole object.
pub static COPIES: LazyLock<Judge> = LazyLock::new(|| Judge::new("copies", include_bytes!("copies.bin")));
/// How likely a piece is to belong to an object.
pub static JOINTS: LazyLock<Judge> = LazyLock::new(|| Judge::new("joints", include_bytes!("joints.bin")));
/// How likely two groups of objects are to be one kind.
pub static KINDS: LazyLock<Judge> = LazyLock::new(|| Judge::new("kinds", include_bytes!("kinds.bin")));
/// How likely the box of a found object is to be right.
pub static OBJECTS: LazyLock<Judge> = LazyLock::new(|| Judge::new("objects", include_bytes!("objects.bin")));

/// A perceptron with one hidden layer.
pub struct Judge {
    name: &'static str,
    /// The last bias, the last weights and the hidden biases; then the hidden weights of each measure.
    weights: Vec<f32>,
}

impl Judge {
    fn new(name: &'static str, bytes: &[u8]) -> Self {
        Self { name, weights: bytes.as_chunks().0.iter().map(|&bytes| f32::from_le_bytes(bytes)).collect() }
    }

    /// From 0 to 1.
    pub(super) fn score(&self, measures: &[f32]) -> f32 {
        let ([last, biases], rows) =
            self.weights[1..].as_chunks::<HIDDEN>().0.split_first_chunk().expect("a judge has weights");
        debug_assert_eq!(rows.len(), measures.len(), "the weights of the {} judge are out of date", self.name);
        let mut sums = *biases;
        for (row, measure) in rows.iter().zip(measures) {
            sums.iter_mut().zip(row).for_each(|(sum, weight)| *sum += weight * measure);
        }
        logistic(self.weights[0] + sums.iter().zip(last).map(|(sum, weight)| sum.max(0.0) * weight).sum::<f32>())
    }
}

/// What one of the judges was asked, for fitting its weights.
#[doc(hidden)]
pub struct Lesson {
    pub judge: &'static str,
    pub measures: Vec<f32>,
    /// Of the part that it was asked about: an even sample of its pixels, two corners of its box, and its area.
    pub places: Vec<[f32; 2]>,
    pub corners: [[f32; 2]; 2],
    pub area: f32,
    /// An even sample of the object or the group that the part may belong to, if that was the question.
    pub host: Vec<[f32; 2]>,
}

impl Lesson {
    pub(super) fn new(judge: &Judge, measures: &[f32], [part, host]: &[Region; 2]) -> Self {
        let [places, host] = [part, host]
            .map(|part| part.pixels().step_by((part.area() / 300) | 1).map(|(x, y)| point(x, y).into()).collect());
        let [x1, y1, x2, y2] = part.bounds();
        let corners = [point(x1, y1).into(), point(x2, y2).into()];
        Self { judge: judge.name, measures: measures.to_vec(), places, host, corners, area: part.area() as f32 }
    }

    /// The same in the caller's pixels.
    pub(super) fn in_source(mut self, frame: Frame) -> Self {
        let all = self.places.iter_mut().chain(&mut self.host).chain(&mut self.corners);
        all.for_each(|at| *at = frame.to_source((*at).into()).into());
        Self { area: self.area * frame.reduction().element_product(), ..self }
    }
}
