//! What a caller may say about a search.

use std::num::NonZeroUsize;
use std::ops::RangeInclusive;

use crate::Error;

/// Scales outside this range are refused: each doubling multiplies the work.
const SCALES: RangeInclusive<f64> = 0.1..=10.0;
/// Without a scale range, a copy's size may differ this much, as it does across a photograph.
const OWN_SIZE: [f32; 2] = [0.95, 1.05];

/// Which copies of a template to report. The default needs no tuning.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct FindOptions {
    /// The least confidence, from 0 to 1. By default it follows from the template.
    pub min_score: Option<f64>,
    /// Report only this many of the best copies.
    pub max_count: Option<NonZeroUsize>,
    /// The angles to try, in degrees counter-clockwise; `170.0..=190.0` passes through the half turn. By default, all.
    pub angle: Option<RangeInclusive<f64>>,
    /// The sizes to try, relative to the template, within 0.1 to 10. By default, its own within 5%.
    pub scale: Option<RangeInclusive<f64>>,
    /// The greatest share of a copy, from 0 to 1, that a better copy may overlap. By default copies may overlap
    /// freely as long as each has edges of its own.
    pub max_overlap: Option<f64>,
    /// Accept copies whose contrast is inverted.
    pub any_polarity: bool,
}

impl FindOptions {
    /// Checks that every value is in its range, as [`Template::new`](crate::Template::new) does.
    pub fn check(&self) -> Result<(), Error> {
        let require = |holds: bool, option, expected| holds.then_some(()).ok_or(Error::BadOption { option, expected });
        let is_share = |value: Option<f64>| value.is_none_or(|value| (0.0..=1.0).contains(&value));
        let is_within = |range: &Option<RangeInclusive<f64>>, limits: RangeInclusive<f64>| {
            range.as_ref().is_none_or(|r| !r.is_empty() && limits.contains(r.start()) && limits.contains(r.end()))
        };
        require(is_share(self.min_score), "least score", "from 0 to 1")?;
        require(is_share(self.max_overlap), "greatest overlap", "from 0 to 1")?;
        require(is_within(&self.angle, -720.0..=720.0), "angle range", "a rising range within -720 to 720 degrees")?;
        require(is_within(&self.scale, SCALES), "scale range", "a rising range within 0.1 to 10")
    }

    /// The least and the greatest scale.
    pub(super) fn scales(&self) -> [f32; 2] {
        self.scale.as_ref().map_or(OWN_SIZE, |range| [*range.start() as f32, *range.end() as f32])
    }

    /// The middle of the angle range, and how far it reaches to either side, in radians.
    pub(super) fn angles(&self) -> (f32, f32) {
        let (first, last) = self.angle.as_ref().map_or((-180.0, 180.0), |range| (*range.start(), *range.end()));
        (first.midpoint(last).to_radians() as f32, ((last - first) / 2.0).min(180.0).to_radians() as f32)
    }
}
