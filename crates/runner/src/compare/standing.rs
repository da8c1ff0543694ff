//! One entry's figures, by picture and overall.

use alcon_boxes::Dataset;
use alcon_score::{Options, Score, score};

use super::{Difference, Player, subset};
use crate::Failure;

/// One entry on one picture.
#[derive(Debug, Clone)]
pub struct Attempt {
    /// An index into the pictures of the [`Truth`](super::Truth).
    pub picture: usize,
    /// The metric on this picture alone; `None` if it has no true box to give one.
    pub score: Option<f64>,
    /// How many objects were reported.
    pub boxes: usize,
    /// How many of them pair with nothing by the contest's rule.
    pub junk: Option<usize>,
    /// The number of kinds, and of copies of each, is right.
    pub count_is_right: Option<bool>,
    /// The entry's own timing if it gives one, else the wall time of its process.
    pub seconds: f64,
    /// Why it scored 0.
    pub failure: Option<Failure>,
}

impl Attempt {
    /// The share of the reported objects that pair with nothing.
    pub fn junk_share(&self) -> Option<f64> {
        self.junk.map(|junk| junk as f64 / self.boxes.max(1) as f64)
    }

    /// It was still going at the time limit.
    pub fn timed_out(&self) -> bool {
        matches!(self.failure, Some(Failure::TimedOut(_)))
    }

    /// It gave no result for another reason than time.
    pub fn failed(&self) -> bool {
        self.failure.is_some() && !self.timed_out()
    }
}

/// One entry on all the pictures that it has been run on.
#[derive(Debug, Clone)]
pub struct Standing<'a> {
    /// The entry's name.
    pub name: &'a str,
    /// With each box's verdict.
    pub score: Score,
    /// Its score less the best entry's; `None` for the best itself.
    pub difference: Option<Difference>,
    /// In the order of the pictures.
    pub attempts: &'a [Attempt],
}

impl<'a> Standing<'a> {
    pub(super) fn of(player: &'a Player, truth: &Dataset, scoring: &Options) -> Result<Self, alcon_score::Error> {
        let truth = subset(truth, player.attempts.iter().map(|attempt| attempt.picture));
        let score = score(&truth, &player.results, scoring)?;
        Ok(Self { name: &player.entry.name, score, difference: None, attempts: &player.attempts })
    }

    /// The share of all reported objects that pair with nothing.
    pub fn junk_share(&self) -> Option<f64> {
        let known = self.attempts.iter().filter_map(|attempt| Some((attempt.junk?, attempt.boxes)));
        let (junk, boxes) = known.reduce(|a, b| (a.0 + b.0, a.1 + b.1))?;
        Some(junk as f64 / boxes.max(1) as f64)
    }

    /// The share of pictures whose counts are right.
    pub fn count_accuracy(&self) -> Option<f64> {
        mean(self.attempts.iter().filter_map(|attempt| attempt.count_is_right).map(f64::from))
    }

    /// The mean time a picture. Time-outs count in full; failures are left out, since crashing is quick.
    pub fn seconds(&self) -> Option<f64> {
        mean(self.attempts.iter().filter(|attempt| !attempt.failed()).map(|attempt| attempt.seconds))
    }

    /// The inverse of [`seconds`](Self::seconds).
    pub fn frames_per_second(&self) -> Option<f64> {
        self.seconds().filter(|&seconds| seconds > 0.0).map(f64::recip)
    }

    /// The number of pictures on which it was stopped at the time limit.
    pub fn timed_out(&self) -> usize {
        self.attempts.iter().filter(|attempt| attempt.timed_out()).count()
    }

    /// The number of pictures on which it failed in another way.
    pub fn failed(&self) -> usize {
        self.attempts.iter().filter(|attempt| attempt.failed()).count()
    }
}

pub(super) fn mean(values: impl Iterator<Item = f64>) -> Option<f64> {
    let (sum, count) = values.fold((0.0, 0.0), |(sum, count), value| (sum + value, count + 1.0));
    (count > 0.0).then(|| sum / count)
}
