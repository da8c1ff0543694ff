//! Decides which proposals are worth a search.

use glam::Vec2;
use rayon::prelude::*;

use super::Explanation;
use crate::Error;
use crate::discover::candidate::{Candidate, Standing};
use crate::discover::nearby::Nearby;
use crate::discover::propose::motions;
use crate::discover::propose::proposal::{Proposal, rank};
use crate::discover::prototype::{Prototype, Source};
use crate::discover::shape::Shape;
use crate::numbers::ramp;

/// Prototypes are tried this many at a time, whatever the number of threads, so that results do not depend on it.
const BATCH: usize = 4;
/// How many motions are grown into regions, on a picture of the usual working size.
const MOST_MOTIONS: usize = 24;
/// No outline is tried that is less likely than this to be a whole object.
const LEAST_PROMISE: f32 = 0.17;
/// No outline in a heap is tried that is smaller than this share of a typical object.
const SMALLEST: f32 = 0.14;

/// Whether the copies that lie in place of a shape all have another outline, as a washer does on a nut.
fn is_misfitted<'a>(shape: &Shape, copies: impl Iterator<Item = &'a Candidate>) -> bool {
    let is_in_place = |copy: &&Candidate| {
        (shape.area / copy.shape.area).ln().abs() < 0.3 && copy.fit_near(shape.centre).is_some()
            || shape.centre.distance(copy.shape.centre) < 5.0
    };
    let strays = copies.filter(is_in_place).map(|copy| shape.strays_from(&copy.shape, 1.5));
    strays.reduce(f32::min).is_some_and(|least| least > 0.15)
}

impl Explanation<'_> {
    /// Tries up to `most` of the proposals, and returns those that it did not get to.
    pub fn try_all(&mut self, mut proposals: Vec<Proposal>, most: usize) -> Result<Vec<Proposal>, Error> {
        proposals.retain(|proposal| proposal.promise > LEAST_PROMISE);
        for _ in 0..self.scaled(most) / BATCH {
            self.cancel.check()?;
            if self.is_spent() {
                break;
            }
            proposals = self.prioritised(proposals);
            let nearby = Nearby::of(self.picture, self.chosen().map(|copy| &copy.shape));
            let (mut batch, mut put_off) = (Vec::<Proposal>::new(), Vec::new());
            while batch.len() < BATCH
                && put_off.len() < 3 * BATCH
                && let Some(proposal) = proposals.pop()
            {
                if !self.is_news(&proposal, &nearby) {
                    continue;
                }
                if batch.iter().any(|other| proposal.resembles(other)) {
                    // What one of the batch is likely to explain can wait for its outcome.
                    put_off.push(proposal);
                } else {
                    batch.push(proposal);
                }
            }
            proposals.extend(put_off);
            if batch.is_empty() {
                break;
            }
            let picture = self.picture;
            self.try_batch(batch.into_par_iter().map(|proposal| Prototype::cut(picture, proposal)));
            self.complete(false)?;
        }
        Ok(proposals)
    }

    fn chosen_near<'a>(&'a self, shape: &Shape, nearby: &Nearby) -> impl Iterator<Item = &'a Candidate> + use<'a> {
        nearby.around(shape).into_iter().map(|index| &self.pool[self.chosen[index]])
    }

    pub fn was_tried(&self, shape: &Shape) -> bool {
        let is_same = |tried: &Shape| {
            let differs = || tried.strays_from(shape, 2.5).max(shape.strays_from(tried, 2.5)) > 0.12;
            tried.centre.distance(shape.centre) < 0.15 * tried.radius
                && (tried.area / shape.area).ln().abs() < 0.15
                && !differs()
        };
        self.trials.iter().any(|trial| is_same(&trial.prototype.shape))
    }

    /// Whether a proposal might explain something better than the chosen copies do.
    fn is_news(&self, proposal: &Proposal, chosen_nearby: &Nearby) -> bool {
        if proposal.shape.area < SMALLEST * self.typical_area * ramp(proposal.exposure, 0.7, 0.3) {
            return false;
        }
        let around = || self.chosen_near(&proposal.shape, chosen_nearby);
        let mut fits = vec![0.0f32; proposal.cells.len().div_ceil(3)];
        for copy in around() {
            let confirmed = self.trials[copy.prototype].confirmed_area;
            let is_same_size = (proposal.shape.area / copy.shape.area).ln().abs() < 0.15;
            let is_in_place =
                is_same_size && proposal.shape.centre.distance(copy.shape.centre) < 0.08 * copy.shape.radius;
            let is_unit = copy.standing == Standing::Free || copy.chance > 0.9;
            if confirmed < 0.8 * proposal.shape.area && !is_same_size && !is_unit {
                continue;
            }
            // A closed outline accounts for a proposal of its own size, and for small print, whatever they show. So does
            // a likely copy in the same place, though half of it is hidden.
            let is_print = || copy.agreement() > 0.5 && proposal.shape.area < 0.3 * copy.shape.area;
            let floor = if copy.is_closed() && (is_same_size || is_print()) || is_in_place && copy.chance > 0.7 {
                0.9
            } else {
                0.0
            };
            for (fit, &cell) in fits.iter_mut().zip(proposal.cells.iter().step_by(3)) {
                *fit = copy
                    .fit_at(cell)
                    .map_or(*fit, |own| (own * self.trials[copy.prototype].merit()).max(floor).max(*fit));
            }
        }
        let is_unexplained = fits.iter().sum::<f32>() < 0.75 * fits.len() as f32;
        (is_unexplained || proposal.promise > 0.5 && is_misfitted(&proposal.shape, around()))
            && !self.was_tried(&proposal.shape)
    }

    /// The regions that agree with their moved selves, where the picture is still in doubt.
    pub fn self_matches(&self) -> Vec<Proposal> {
        let picture = self.picture;
        let mut owners = picture.worth.same_size(false);
        for copy in self.chosen().filter(|copy| self.trials[copy.prototype].merit() > 0.8) {
            copy.cells.iter().filter(|claim| claim.fit > 0.5).for_each(|claim| owners.data[claim.cell as usize] = true);
        }
        let is_open = |at: Vec2| picture.cell(at).is_some_and(|cell| !owners.data[cell]);
        let open: Vec<_> = self
            .motions
            .iter()
            .filter(|motion| motion.leaving(is_open).is_some())
            .take(MOST_MOTIONS * self.size())
            .collect();
        let parts = open.par_iter().filter_map(|motion| Some((motions::common_part(picture, motion)?, Source::Motion)));
        rank(picture, parts.collect())
    }
}
