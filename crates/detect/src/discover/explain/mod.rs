//! The loop that proposes prototypes, searches for them and selects among their copies, until little is unexplained.

mod again;
mod agenda;
mod complete;
mod queue;
mod retire;

use std::collections::BTreeSet;

use glam::Vec2;
use rayon::prelude::*;

use super::candidate::Candidate;
use super::credibility::typical_area;
use super::instance::Instance;
use super::picture::Picture;
use super::propose::motions::Motion;
use super::propose::proposal::Proposal;
use super::propose::{features, motions};
use super::prototype::Prototype;
use super::select::Selection;
use super::stages::Stages;
use super::trial::{Trial, try_out};
use super::{Options, Variant, depth};
use crate::grid::Grid;
use crate::{Cancel, Error};

/// How many outlines are tried before the self-matches join them, and how many of both after that.
const TRIALS: [usize; 2] = [20, 8];
/// How many are tried where two kinds lie apart.
const TRIALS_APART: usize = 8;
/// The search ends after about this many candidates on a picture of the usual working size.
const MOST_CANDIDATES: usize = 2000;
/// A copy in a heap pays this much more, in plain cells for each pixel of a typical object. Small outlines that close
/// by chance are common there.
const TOLL: f32 = 0.015;
/// What an unlikely prototype costs, as a share of one copy's potential. A likely one costs half.
const FEE: f32 = 0.06;

struct Explanation<'a> {
    picture: &'a Picture,
    cancel: &'a Cancel,
    motions: Vec<Motion>,
    trials: Vec<Trial>,
    pool: Vec<Candidate>,
    /// Indices into the pool.
    chosen: Vec<usize>,
    /// For each cell, the area of the largest copy that explains it beyond doubt; infinite on the ground.
    claimed: Grid<f32>,
    /// Of the copies that look sure so far, in pixels.
    typical_area: f32,
    /// The prototypes whose copies have been asked what else they have in common.
    completed: BTreeSet<(usize, bool)>,
}

/// The copies that explain the picture best.
pub fn explain(
    picture: &Picture,
    outlines: &[Proposal],
    options: &Options,
    stages: &mut Stages,
) -> Result<Vec<Instance>, Error> {
    let motions = match options.variant {
        Variant::Outlines => Vec::new(),
        // Objects that lie apart show their whole outlines.
        Variant::Full if options.lie_apart() => Vec::new(),
        _ => {
            let features = features::features(picture);
            motions::motions(&features, &features::matches(&features))
        }
    };
    let mut explanation = Explanation {
        picture,
        cancel: &options.cancel,
        motions,
        trials: Vec::new(),
        pool: Vec::new(),
        chosen: Vec::new(),
        claimed: unclaimed(picture),
        typical_area: 0.0,
        completed: BTreeSet::new(),
    };
    stages.outlines("outlines", picture, outlines.iter().map(|proposal| &proposal.shape));
    let mut queue =
        explanation.try_all(outlines.to_vec(), if options.lie_apart() { TRIALS_APART } else { TRIALS[0] })?;
    let parts = explanation.self_matches();
    stages.outlines("self-matches", picture, parts.iter().map(|proposal| &proposal.shape));
    queue.extend(parts);
    explanation.try_all(queue, TRIALS[1])?;
    explanation.complete(true)?;
    // Where nothing overlaps, a copy that is still missing would lie in the open.
    if !options.lie_apart() || explanation.has_room_for_a_copy() {
        explanation.search_again()?;
    }
    stages.outlines("prototypes", picture, explanation.trials.iter().map(|trial| &trial.prototype.shape));
    // The fees depend on what is chosen, so they are worked out twice.
    explanation.chosen = explanation.select(&explanation.fees()).chosen();
    let mut selection = explanation.select(&explanation.fees());
    selection.improve(picture);
    let margins = selection.margins();
    stages.outlines("selection", picture, margins.iter().map(|&(index, _)| &explanation.pool[index].shape));
    Ok(depth::layered(picture, &explanation.pool, &margins))
}

fn unclaimed(picture: &Picture) -> Grid<f32> {
    picture.worth.map(|worth| if worth > 0.0 { 0.0 } else { f32::INFINITY })
}

impl Explanation<'_> {
    fn chosen(&self) -> impl Iterator<Item = &Candidate> {
        self.chosen.iter().map(|&index| &self.pool[index])
    }

    /// How many pictures of the usual working size this one is worth.
    fn size(&self) -> usize {
        self.picture.cover.data.len().div_ceil(super::frame::WORKING_PIXELS as usize * 101 / 100)
    }

    /// A number of searches that suits the usual size, for this picture. A larger one has more copies, but hardly more kinds.
    fn scaled(&self, searches: usize) -> usize {
        searches * (5 + self.size().isqrt()) / 6
    }

    /// Whether enough has been tried. A page of text would offer small prototypes and their copies without end.
    fn is_spent(&self) -> bool {
        self.trials.iter().map(|trial| trial.places).sum::<usize>()
            > MOST_CANDIDATES + MOST_CANDIDATES * self.size() / 2
    }

    /// For each prototype, what each copy pays towards it, as a share of its potential. Its chosen copies share one fee.
    fn fees(&self) -> Vec<f32> {
        let counts = depth::copy_counts(self.chosen());
        let fee = |(index, trial): (usize, &Trial)| {
            FEE * (1.0 - 0.5 * trial.chance) / *counts.get(&index).unwrap_or(&1) as f32
        };
        self.trials.iter().enumerate().map(fee).collect()
    }

    fn select(&self, fees: &[f32]) -> Selection<'_> {
        Selection::new(self.picture, &self.pool, TOLL * self.typical_area, fees)
    }

    /// Searches for the prototypes, and selects again among all the copies so far.
    fn try_batch(&mut self, prototypes: impl IndexedParallelIterator<Item = Prototype>) {
        let first = self.trials.len();
        let tried = prototypes.enumerate().map(|(index, mut prototype)| {
            let is_inside = |at: Vec2| prototype.interior.nearest(at - prototype.origin) == Some(true);
            let hints: Vec<_> = self.motions.iter().filter_map(|motion| motion.leaving(is_inside)).take(12).collect();
            prototype.hints.extend(hints);
            try_out(self.picture, prototype, first + index, &self.claimed)
        });
        for (trial, candidates) in tried.collect::<Vec<_>>() {
            self.trials.push(trial);
            self.pool.extend(candidates);
        }
        retire::review(self.picture, &self.trials, &mut self.pool);
        self.chosen = self.select(&[]).chosen();
        self.typical_area = typical_area(self.chosen().filter(|copy| copy.quality() > 0.6).map(|copy| copy.shape.area));
        self.claimed = self.claims(|copy| copy.chance > 0.65);
    }

    /// For each cell, the area of the largest sure copy that explains it; infinite on the ground.
    fn claims(&self, is_sure: impl Fn(&Candidate) -> bool) -> Grid<f32> {
        let mut claimed = unclaimed(self.picture);
        for copy in self.chosen().filter(|copy| is_sure(copy)) {
            let is_clear = copy.is_closed() && copy.agreement() > 0.8;
            for claim in copy.cells.iter().filter(|claim| is_clear || claim.fit > 0.6) {
                let area = &mut claimed.data[claim.cell as usize];
                *area = area.max(copy.shape.area);
            }
        }
        claimed
    }
}
