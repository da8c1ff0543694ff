//! Stage 6: keeps the set of candidates that explains most at the least price.
//!
//! Each cell counts once, for the candidate that explains it best. A lazy greedy choice is followed by swaps.

use std::collections::BinaryHeap;

use glam::Vec4;
use rayon::prelude::*;

use super::candidate::{Candidate, Standing};
use super::nearby::Nearby;
use super::picture::Picture;
use crate::numbers::ramp;

/// No copy is hidden by more than this share, so two that share more are one object.
const MOST_OVERLAP: f32 = 0.7;

pub struct Selection<'a> {
    pool: &'a [Candidate],
    prices: Vec<f32>,
    is_chosen: Vec<bool>,
    chosen_nearby: Nearby,
    /// For each cell and rim cell, the best gain among the chosen.
    explained: Vec<f32>,
    /// For each cell, how many of the chosen cover it.
    covers: Vec<u16>,
}

/// Whether two candidates cannot both be objects.
fn conflict(a: &Candidate, b: &Candidate) -> bool {
    let (small, large) = if a.shape.area < b.shape.area { (a, b) } else { (b, a) };
    if small.shape.centre.distance(large.shape.centre) > large.shape.radius {
        return false;
    }
    let (share, fit) = small.under(large);
    let is_print = match small.standing {
        Standing::Enclosed => fit > 0.6 || share > 0.85 && large.is_closed(),
        Standing::Exposed => fit > 0.6 && large.merit > small.merit - 0.1,
        Standing::Independent | Standing::Free => false,
    };
    share > MOST_OVERLAP && (is_print || share * small.shape.area > 0.6 * large.shape.area && large.credit + fit > 0.25)
}

/// Keeps four sums, since one would wait for each addition.
#[inline]
fn sum_by<T>(items: &[T], value: impl Fn(&T) -> f32) -> f32 {
    let (fours, rest) = items.as_chunks();
    let sums: Vec4 = fours.iter().map(|[a, b, c, d]| Vec4::new(value(a), value(b), value(c), value(d))).sum();
    sums.element_sum() + rest.iter().map(value).sum::<f32>()
}

impl<'a> Selection<'a> {
    /// `toll` is a further price for a candidate that the ground does not surround. `fees` has one for each prototype, as a
    /// share of a copy's potential, or is empty.
    pub fn new(picture: &Picture, pool: &'a [Candidate], toll: f32, fees: &[f32]) -> Self {
        let mut selection = Self {
            pool,
            prices: pool
                .iter()
                .map(|copy| {
                    copy.price()
                        + copy.potential * fees.get(copy.prototype).unwrap_or(&0.0)
                        + toll.min(copy.potential * (0.3 + ramp(copy.exposure, 0.4, 0.1)))
                            * ramp(copy.exposure, 0.9, 0.3)
                })
                .collect(),
            is_chosen: vec![false; pool.len()],
            chosen_nearby: Nearby::new(picture),
            explained: vec![0.0; 2 * picture.worth.data.len()],
            covers: vec![0; picture.worth.data.len()],
        };
        selection.fill(0..pool.len());
        // What lies under the first choices pays only now that they are known.
        selection.fill(0..pool.len());
        selection.prune();
        selection
    }

    pub fn chosen(&self) -> Vec<usize> {
        (0..self.pool.len()).filter(|&index| self.is_chosen[index]).collect()
    }

    /// Tries the picture without each chosen candidate in turn, and keeps what does better.
    pub fn improve(&mut self, picture: &Picture) {
        let everyone = Nearby::of(picture, self.pool.iter().map(|candidate| &candidate.shape));
        for index in self.chosen() {
            let own = &self.pool[index];
            self.remove(index);
            let worth = self.margin(index);
            // Parts explain as much as their whole does, and more outline besides.
            let is_rival = |&other: &usize| {
                let rival = &self.pool[other];
                other != index
                    && own.is_near(rival)
                    && (rival.shape.area > 0.7 * own.shape.area || !conflict(own, rival))
            };
            let (added, gain) = self.fill(everyone.around(&own.shape).into_iter().filter(is_rival));
            if gain <= worth {
                added.into_iter().for_each(|other| self.remove(other));
                self.add(index);
            }
        }
        self.prune();
        self.fill(0..self.pool.len());
    }

    /// What each chosen candidate alone explains, less its price, as a share of its potential.
    pub fn margins(&mut self) -> Vec<(usize, f32)> {
        self.chosen()
            .into_iter()
            .map(|index| (index, self.margin_of_chosen(index) / self.pool[index].potential))
            .collect()
    }

    /// Adds the best of `offered` for as long as one pays. Returns those added and what they gained together.
    fn fill(&mut self, offered: impl Iterator<Item = usize>) -> (Vec<usize>, f32) {
        // Positive floats sort as their bits do.
        let entry = |margin: f32, index: usize| (margin > 0.0).then_some((margin.to_bits(), index));
        let fresh: Vec<usize> = offered.filter(|&index| !self.is_chosen[index]).collect();
        let mut queue: BinaryHeap<_> =
            fresh.into_par_iter().with_min_len(32).filter_map(|index| entry(self.margin(index), index)).collect();
        let (mut added, mut gain) = (Vec::new(), 0.0);
        while let Some((_, index)) = queue.pop() {
            let margin = self.margin(index);
            let Some(current) = entry(margin, index) else { continue };
            if queue.peek().is_some_and(|next| *next > current) {
                queue.push(current);
            } else if !self.neighbours(index).any(|other| conflict(&self.pool[index], &self.pool[other])) {
                self.add(index);
                added.push(index);
                gain += margin;
            }
        }
        (added, gain)
    }

    /// Drops the candidates that later ones have made needless, the least useful first.
    fn prune(&mut self) {
        let mut margins = self.margins();
        margins.sort_by(|a, b| a.1.total_cmp(&b.1));
        for (index, _) in margins.into_iter().take_while(|margin| margin.1 <= 0.0) {
            if self.margin_of_chosen(index) <= 0.0 {
                self.remove(index);
            }
        }
    }

    fn margin(&self, index: usize) -> f32 {
        let new = |&(slot, gain): &(u32, f32)| (gain - self.explained[slot as usize]).max(0.0);
        let waived = |&(cell, debt): &(u32, f32)| debt * f32::from(self.covers[cell as usize].min(1));
        let own = &self.pool[index];
        sum_by(&own.gains, new) + sum_by(&own.debts, waived) - self.prices[index]
    }

    fn margin_of_chosen(&mut self, index: usize) -> f32 {
        self.remove(index);
        let margin = self.margin(index);
        self.add(index);
        margin
    }

    fn neighbours(&self, index: usize) -> impl Iterator<Item = usize> + use<'a> {
        let (pool, own) = (self.pool, &self.pool[index]);
        self.chosen_nearby.around(&own.shape).into_iter().filter(move |&other| own.is_near(&pool[other]))
    }

    fn add(&mut self, index: usize) {
        self.is_chosen[index] = true;
        self.chosen_nearby.insert(index, &self.pool[index].shape);
        self.pool[index].cells.iter().for_each(|claim| self.covers[claim.cell as usize] += 1);
        self.claim(index);
    }

    fn remove(&mut self, index: usize) {
        self.is_chosen[index] = false;
        self.pool[index].cells.iter().for_each(|claim| self.covers[claim.cell as usize] -= 1);
        self.chosen_nearby.remove(index, &self.pool[index].shape);
        self.pool[index].gains.iter().for_each(|&(slot, _)| self.explained[slot as usize] = 0.0);
        self.neighbours(index).for_each(|other| self.claim(other));
    }

    fn claim(&mut self, index: usize) {
        for &(slot, gain) in &self.pool[index].gains {
            let best = &mut self.explained[slot as usize];
            *best = best.max(gain);
        }
    }
}
