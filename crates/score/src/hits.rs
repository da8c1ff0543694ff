//! The ways to sum up a ranked list.
//!
//! Recall rises only at a hit, and precision peaks only there. So the ranks of the hits are all that
//! any average precision needs.

use crate::numbers::{mean, share};

/// Where the hits stand in a ranked list.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Hits {
    /// What recall divides by.
    pub truths: usize,
    /// Rising, counted from 1.
    pub ranks: Vec<u32>,
}

impl Hits {
    /// From the confidence of each detection and whether it is true, in the order of their ranks.
    pub fn of(ranked: &[(f64, bool)], truths: usize) -> Self {
        Self { truths, ranks: (1..).zip(ranked).filter_map(|(rank, detection)| detection.1.then_some(rank)).collect() }
    }

    pub fn recall(&self) -> f64 {
        share(self.ranks.len(), self.truths)
    }

    fn precisions(&self) -> impl Iterator<Item = f64> {
        self.ranks.iter().enumerate().map(|(earlier, &rank)| share(earlier + 1, rank as usize))
    }

    /// At each hit, the highest precision there or later.
    fn envelope(&self) -> Vec<f64> {
        let mut envelope: Vec<f64> = self.precisions().collect();
        for index in (1..envelope.len()).rev() {
            envelope[index - 1] = envelope[index - 1].max(envelope[index]);
        }
        envelope
    }

    fn per_truth(&self, terms: impl IntoIterator<Item = f64>) -> f64 {
        terms.into_iter().fold(0.0, |sum, term| sum + term) / self.truths.max(1) as f64
    }

    /// The area under the envelope.
    pub fn all_point_ap(&self) -> f64 {
        self.per_truth(self.envelope())
    }

    /// The sum of the precision at each hit, over the number of truths.
    pub fn unsmoothed_ap(&self) -> f64 {
        self.per_truth(self.precisions())
    }

    /// The mean of the envelope at recall `k * (1 / steps)` for k from 0 to `steps`.
    ///
    /// The original programs form that product, which at some k lies just above `k / steps`.
    pub fn sampled_ap(&self, steps: u32) -> f64 {
        let envelope = self.envelope();
        let mut hit = 0;
        let samples = (0..=steps).map(|k| {
            let recall = f64::from(k) * (1.0 / f64::from(steps));
            while hit < envelope.len() && share(hit + 1, self.truths) < recall {
                hit += 1;
            }
            envelope.get(hit).copied().unwrap_or(0.0)
        });
        mean(samples).unwrap_or(0.0)
    }

    /// The trapezoid area under the points of all ranks, with none added at recall 0.
    pub fn trapezoid_area(&self) -> f64 {
        let steps = self.ranks.iter().enumerate().filter(|&(_, &rank)| rank > 1);
        self.per_truth(
            steps.map(|(hits, &rank)| (share(hits, rank as usize - 1) + share(hits + 1, rank as usize)) / 2.0),
        )
    }
}
