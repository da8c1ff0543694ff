//! Precision and recall at one confidence, and the confidence that is best.

use crate::Curve;
use crate::numbers::share;

/// The detections at or above a confidence.
#[derive(Debug, Clone, Copy, PartialEq, serde::Serialize)]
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
