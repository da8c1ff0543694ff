//! Precision and recall down a ranked list, and the ways to sum them up.
//!
//! Recall rises only at a hit, and precision peaks only there. So the ranks of the hits are all that
//! any average precision needs.

use rayon::prelude::*;

use crate::matching::falling;

/// `part / whole`, where 0/0 is 0.
pub(crate) fn share(part: usize, whole: usize) -> f64 {
    if whole == 0 { 0.0 } else { part as f64 / whole as f64 }
}

/// The mean, added up in order; `None` of nothing.
pub(crate) fn mean(values: impl IntoIterator<Item = f64>) -> Option<f64> {
    let (sum, count) = values.into_iter().fold((0.0, 0), |(sum, count), value| (sum + value, count + 1));
    (count > 0).then(|| sum / count as f64)
}

/// Where the hits stand in a ranked list.
#[derive(Debug, Clone, Default, PartialEq)]
pub(crate) struct Hits {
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

/// The detections at or above a confidence.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Cut {
    /// The lowest confidence that is kept.
    pub confidence: f64,
    /// Hits over kept detections.
    pub precision: f64,
    /// Hits over truths.
    pub recall: f64,
    /// Their harmonic mean.
    pub f1: f64,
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

    fn kept(&self, confidence: f64) -> usize {
        self.confidences.partition_point(|&other| other >= confidence)
    }

    /// This class alone at a confidence.
    pub fn cut(&self, confidence: f64) -> Cut {
        Cut::at(&[self], confidence)
    }
}

impl Cut {
    fn new(confidence: f64, hits: usize, kept: usize, truths: usize) -> Self {
        let (precision, recall) = (share(hits, kept), share(hits, truths));
        Self { confidence, precision, recall, f1: share(2 * hits, kept + truths) }
    }

    pub(crate) fn at(curves: &[&Curve], confidence: f64) -> Self {
        let (mut hits, mut kept, mut truths) = (0, 0, 0);
        for curve in curves {
            let count = curve.kept(confidence);
            hits += curve.hits.ranks.partition_point(|&rank| rank as usize <= count);
            kept += count;
            truths += curve.truths();
        }
        Self::new(confidence, hits, kept, truths)
    }

    /// The cut with the highest F1, and the highest confidence among equals. It lies at a hit.
    pub(crate) fn best(curves: &[&Curve]) -> Option<Self> {
        let of_hits =
            |curve: &&Curve| curve.hits.ranks.iter().map(|&rank| curve.confidences[rank as usize - 1]).collect();
        let mut cuts: Vec<f64> = curves.iter().flat_map::<Vec<f64>, _>(of_hits).collect();
        cuts.sort_unstable_by(|a, b| b.total_cmp(a));

        // A cut that keeps so many detections that even all hits would not lift it to the middle one's F1 is out.
        let (all_hits, to_beat) = (cuts.len(), Self::at(curves, *cuts.get(cuts.len() / 2)?).f1);
        let truths = curves.iter().map(|curve| curve.truths()).sum();
        let kept_at = |cut: f64| curves.iter().map(|curve| curve.kept(cut)).sum::<usize>();
        cuts.truncate(cuts.partition_point(|&cut| share(2 * all_hits, kept_at(cut) + truths) >= to_beat));

        // How many detections each cut keeps that the one before it does not.
        let mut gained = vec![0; cuts.len()];
        for curve in curves {
            let mut first = 0;
            for &confidence in &curve.confidences[..curve.kept(*cuts.last()?)] {
                if cuts[first] > confidence {
                    first += cuts[first..].partition_point(|&cut| cut > confidence);
                }
                gained[first] += 1;
            }
        }

        let (mut kept, mut best) = (0, None::<Self>);
        for (index, &confidence) in cuts.iter().enumerate() {
            kept += gained[index];
            let cut = Self::new(confidence, index + 1, kept, truths);
            if best.is_none_or(|best| cut.f1 > best.f1) {
                best = Some(cut);
            }
        }
        best
    }
}
