//! Decides which proposals are worth a search.

use std::collections::VecDeque;

use glam::Vec2;
use rayon::prelude::*;

use super::Explanation;
use crate::Error;
use crate::discover::candidate::Standing;
use crate::discover::grid::ramp;
use crate::discover::nearby::Nearby;
use crate::discover::propose::motions;
use crate::discover::propose::proposal::{Proposal, order, rank};
use crate::discover::prototype::{Prototype, Source};
use crate::discover::shape::Shape;

/// Prototypes are tried this many at a time, whatever the number of threads, so that results do not depend on it.
const BATCH: usize = 4;
/// How many motions are grown into regions, on a picture of the usual working size.
const MOST_MOTIONS: usize = 24;
/// No outline in a heap is tried that is smaller than this share of a typical object.
const SMALLEST: f32 = 0.14;

impl Explanation<'_> {
    /// Tries up to `most` of the proposals, and returns those that it did not get to.
    pub fn try_all(&mut self, mut proposals: Vec<Proposal>, most: usize) -> Result<Vec<Proposal>, Error> {
        order(&mut proposals, self.units.typical_area.max(self.typical_area));
        let mut queue = VecDeque::from(proposals);
        for _ in 0..most * self.size().isqrt() / BATCH {
            self.cancel.check()?;
            if self.is_spent() {
                break;
            }
            let nearby = Nearby::of(self.picture, self.chosen().map(|copy| &copy.shape));
            let (mut batch, mut put_off) = (Vec::<Proposal>::new(), Vec::new());
            while batch.len() < BATCH
                && put_off.len() < 3 * BATCH
                && let Some(proposal) = queue.pop_front()
            {
                // What one of the batch is likely to explain can wait for its outcome.
                if self.is_news(&proposal, &nearby) {
                    if batch.iter().any(|other| proposal.resembles(other)) {
                        put_off.push(proposal)
                    } else {
                        batch.push(proposal)
                    }
                }
            }
            put_off.into_iter().rev().for_each(|proposal| queue.push_front(proposal));
            if batch.is_empty() {
                break;
            }
            let picture = self.picture;
            self.try_batch(
                batch.into_par_iter().map(|proposal| Prototype::cut(picture, proposal.shape, proposal.source)),
            );
            self.complete(false)?;
        }
        Ok(queue.into())
    }

    pub fn was_tried(&self, shape: &Shape) -> bool {
        let is_same = |tried: &Shape| {
            tried.centre.distance(shape.centre) < 0.08 * tried.radius && (tried.area / shape.area).ln().abs() < 0.1
        };
        self.trials.iter().any(|trial| is_same(&trial.prototype.shape))
    }

    /// Whether a proposal might explain something better than the chosen copies do.
    fn is_news(&self, proposal: &Proposal, chosen_nearby: &Nearby) -> bool {
        if proposal.shape.area < SMALLEST * self.typical_area * ramp(proposal.exposure, 0.7, 0.3) {
            return false;
        }
        let mut fits = vec![0.0f32; proposal.cells.len().div_ceil(3)];
        for copy in chosen_nearby.around(&proposal.shape).into_iter().map(|index| &self.pool[self.chosen[index]]) {
            let confirmed = self.trials[copy.prototype].confirmed_area;
            let is_same_size = (proposal.shape.area / copy.shape.area).ln().abs() < 0.15;
            if confirmed < 0.8 * proposal.shape.area && !is_same_size && copy.standing != Standing::Free {
                continue;
            }
            // A closed outline accounts for a proposal of its own size, and for small print, whatever they show.
            let is_print = || copy.agreement() > 0.5 && proposal.shape.area < 0.3 * copy.shape.area;
            let floor = if copy.is_closed() && (is_same_size || is_print()) { 0.9 } else { 0.0 };
            for (fit, &cell) in fits.iter_mut().zip(proposal.cells.iter().step_by(3)) {
                *fit = copy
                    .fit_at(cell)
                    .map_or(*fit, |own| (own * self.trials[copy.prototype].merit).max(floor).max(*fit));
            }
        }
        fits.iter().sum::<f32>() < 0.75 * fits.len() as f32
            && !self.was_tried(&proposal.shape)
            && !self.units.fill(proposal)
    }

    /// The regions that agree with their moved selves, where the picture is still in doubt.
    pub fn self_matches(&self) -> Vec<Proposal> {
        let picture = self.picture;
        let mut owners = picture.worth.same_size(false);
        for copy in self.chosen().filter(|copy| self.trials[copy.prototype].merit > 0.8) {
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
