//! How far a difference in score could be luck in the choice of pictures.
//!
//! The pictures are drawn again with replacement, both entries are scored on the same draw, and the
//! interval holds the middle 95% of the differences: the paired percentile bootstrap.

use alcon_boxes::{Dataset, Image};
use alcon_score::{Metric, Options, score};
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64;
use rayon::prelude::*;

use super::standing::mean;
use super::{Player, subset};

const DRAWS: u64 = 1000;
/// The share of the draws that lies beyond each end of the interval.
const TAIL: f64 = 0.025;

/// One entry's score less another's, on the pictures that both were run on.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Difference {
    /// In the metric's unit.
    pub value: f64,
    /// The ends of the 95% interval; `None` for one picture, which says nothing about chance.
    pub interval: Option<[f64; 2]>,
}

impl Difference {
    /// The interval does not hold 0.
    pub fn is_clear(&self) -> bool {
        self.interval.is_some_and(|[low, high]| low > 0.0 || high < 0.0)
    }
}

pub(super) fn difference(pair: [&Player; 2], truth: &Dataset, metric: Metric, scoring: &Options) -> Option<Difference> {
    let scoring = Options { pairings: false, ..scoring.clone() };
    let value = |player: &Player, drawn: &[usize]| {
        if metric.is_alcon() || metric == Metric::Signate {
            return mean(drawn.iter().filter_map(|&at| player.attempts[at].score));
        }
        // The other metrics pool the boxes of all pictures, so each draw is scored anew.
        let truth = renamed(subset(truth, drawn.iter().map(|&at| player.attempts[at].picture)));
        let results = renamed(subset(&player.results, drawn.iter().copied()));
        score(&truth, &results, &scoring).ok().map(|score| score.value)
    };
    let gap = |drawn: &[usize]| Some(value(pair[0], drawn)? - value(pair[1], drawn)?);
    estimate(pair[0].attempts.len().min(pair[1].attempts.len()), gap)
}

fn estimate(pictures: usize, gap: impl Fn(&[usize]) -> Option<f64> + Sync) -> Option<Difference> {
    let value = gap(&Vec::from_iter(0..pictures))?;
    let draw = |seed| {
        let mut random = Pcg64::seed_from_u64(seed);
        let mut drawn: Vec<usize> = (0..pictures).map(|_| random.random_range(0..pictures)).collect();
        drawn.sort_unstable();
        gap(&drawn)
    };
    let mut gaps: Vec<f64> = (0..if pictures > 1 { DRAWS } else { 0 }).into_par_iter().filter_map(draw).collect();
    gaps.sort_by(f64::total_cmp);
    let tail = (TAIL * gaps.len() as f64) as usize;
    Some(Difference { value, interval: gaps.get(tail).map(|&low| [low, gaps[gaps.len() - 1 - tail]]) })
}

/// A picture that is drawn twice must count as two. The names keep their order, which breaks ties of confidence.
fn renamed(mut dataset: Dataset) -> Dataset {
    for (index, image) in dataset.images.iter_mut().enumerate() {
        let (boxes, size) = (std::mem::take(&mut image.boxes), image.size);
        *image = Image { boxes, size, ..Image::new(format!("{} {index:09}", image.key())) };
    }
    dataset
}

#[cfg(test)]
mod tests {
    use super::*;

    fn of_means(gaps: &[f64]) -> Difference {
        estimate(gaps.len(), |drawn| mean(drawn.iter().map(|&at| gaps[at]))).unwrap()
    }

    #[test]
    fn the_interval_is_two_standard_errors_either_way() {
        // The mean is 1 and the standard error 10 / sqrt(400).
        let difference = of_means(&[-9.0, 11.0].repeat(200));
        let [low, high] = difference.interval.unwrap();
        assert_eq!(difference.value, 1.0);
        assert!((low - 0.02).abs() < 0.15 && (high - 1.98).abs() < 0.15, "{low} {high}");
    }

    #[test]
    fn one_lucky_picture_is_not_a_clear_difference() {
        assert!(!of_means(&[0.0, 0.0, 0.0, 0.0, 0.0, -60.0]).is_clear());
        assert!(of_means(&[-1.0, -2.0, -1.0, -3.0, -1.0, -2.0]).is_clear());
        assert_eq!(of_means(&[-60.0]).interval, None);
    }
}
