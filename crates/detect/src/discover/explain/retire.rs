//! Settles the unit: forgets the prototypes that are only a part of an object, or a clump of several.

use rayon::prelude::*;

use crate::discover::candidate::{Candidate, Standing};
use crate::discover::nearby::Nearby;
use crate::discover::picture::Picture;
use crate::discover::trial::Trial;

struct Review<'a> {
    trials: &'a [Trial],
    pool: &'a [Candidate],
    nearby: Nearby,
}

/// Removes the candidates of parts and clumps from the pool, and updates the standing of the rest.
pub fn review(picture: &Picture, trials: &[Trial], pool: &mut Vec<Candidate>) {
    let review = Review { trials, pool, nearby: Nearby::of(picture, pool.iter().map(|copy| &copy.shape)) };
    let verdicts = |trial| (review.is_independent(trial), review.is_part(trial) || review.is_clump(trial));
    let (independent, retired): (Vec<bool>, Vec<bool>) = trials.par_iter().map(verdicts).unzip();
    pool.retain(|copy| !retired[copy.prototype]);
    for copy in pool {
        let own = trials[copy.prototype].source.standing;
        copy.standing = if independent[copy.prototype] { own.max(Standing::Independent) } else { own };
    }
}

impl Review<'_> {
    fn around(&self, own: &Candidate) -> impl Iterator<Item = &Candidate> {
        self.nearby.around(&own.shape).into_iter().map(|other| &self.pool[other])
    }

    /// Whether a larger prototype, and one no worse, fits over it.
    fn is_held(&self, part: &Candidate) -> bool {
        self.around(part).any(|whole| {
            let confirmed = self.trials[whole.prototype].confirmed_area / part.shape.area;
            let is_larger = confirmed > 1.18 || confirmed > 0.9 && whole.shape.radius > 1.2 * part.shape.radius;
            let (own, other) = (&self.trials[part.prototype], &self.trials[whole.prototype]);
            let is_no_worse = other.chance > own.chance;
            let fits_over = |(share, fit)| share > 0.85 && fit > 0.7;
            is_larger && is_no_worse && whole.quality() > 0.3 && whole.on_ground < 0.08 && fits_over(part.under(whole))
        })
    }

    /// Whether it is a part of a larger prototype, or a partly hidden copy of one.
    fn is_part(&self, trial: &Trial) -> bool {
        trial.source.standing != Standing::Free
            && trial.chance < 0.6
            && self.is_held(&trial.source)
            && trial.clearest.first().is_none_or(|copy| self.is_held(copy))
    }

    /// What mostly turns up on its own is no print, even where something larger happens to fit over it.
    fn is_independent(&self, trial: &Trial) -> bool {
        let alone = trial.clearest.iter().filter(|copy| !self.is_held(copy)).count();
        alone >= 3 && 5 * alone > 3 * trial.clearest.len()
    }

    /// Among many copies, two lie side by side in the same way more than once. That makes no kind of the pair.
    fn is_clump(&self, trial: &Trial) -> bool {
        let whole = &trial.source;
        let mut parts: Vec<&Candidate> = Vec::new();
        for part in self.around(whole).filter(|part| part.chance > trial.chance.clamp(0.6, 0.85)) {
            let is_inside = || part.shape.area < 0.7 * whole.shape.area && part.under(whole).0 > 0.8;
            if is_inside() && parts.iter().all(|other| part.under(other).0 < 0.3) {
                parts.push(part);
            }
        }
        parts.len() > 1 && parts.iter().map(|part| part.shape.area).sum::<f32>() > 0.7 * whole.shape.area
    }
}
