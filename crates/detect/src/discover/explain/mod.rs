//! The loop that proposes prototypes, searches for them and selects among their copies, until little is unexplained.

mod complete;
mod queue;
mod retire;

use std::collections::BTreeSet;

use glam::Vec2;
use rayon::prelude::*;

use super::candidate::Candidate;
use super::credibility::typical_area;
use super::grid::Grid;
use super::instance::Instance;
use super::picture::Picture;
use super::propose::corners::Corners;
use super::propose::motions::Motion;
use super::propose::units::Units;
use super::propose::{Outlines, features, motions};
use super::prototype::Prototype;
use super::select::Selection;
use super::stages::Stages;
use super::trial::{Trial, try_out};
use super::{Options, Variant, depth};
use crate::{Cancel, Error};

/// How many outlines are tried before the self-matches join them, and how many of both after that.
const TRIALS: (usize, usize) = (16, 20);
/// The search ends after about this many candidates on a picture of the usual working size.
const MOST_CANDIDATES: usize = 2000;
/// A copy in a heap pays this much more, in plain cells for each pixel of a typical object. Small outlines that close
/// by chance are common there.
const TOLL: f32 = 0.03;

struct Explanation<'a> {
    picture: &'a Picture,
    cancel: &'a Cancel,
    motions: Vec<Motion>,
    corners: Corners,
    units: Units,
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
    outlines: Outlines,
    options: &Options,
    stages: &mut Stages,
) -> Result<Vec<Instance>, Error> {
    let Outlines { proposals: mut queue, units, corners } = outlines;
    let motions = match options.variant {
        Variant::Outlines => Vec::new(),
        _ => {
            let features = features::features(picture);
            motions::motions(&features, &features::matches(&features))
        }
    };
    let mut explanation = Explanation {
        picture,
        cancel: &options.cancel,
        motions,
        corners,
        units,
        trials: Vec::new(),
        pool: Vec::new(),
        chosen: Vec::new(),
        claimed: unclaimed(picture),
        typical_area: 0.0,
        completed: BTreeSet::new(),
    };
    if options.variant == Variant::Votes {
        queue.clear();
    } else {
        stages.outlines("outlines", picture, queue.iter().map(|proposal| &proposal.shape));
        queue = explanation.try_all(queue, TRIALS.0)?;
    }
    let parts = explanation.self_matches();
    stages.outlines("self-matches", picture, parts.iter().map(|proposal| &proposal.shape));
    queue.extend(parts);
    explanation.try_all(queue, TRIALS.1)?;
    for _ in 0..2 {
        explanation.complete(true)?;
    }
    explanation.search_again()?;
    stages.outlines("prototypes", picture, explanation.trials.iter().map(|trial| &trial.prototype.shape));
    let mut selection = Selection::new(picture, &explanation.pool, explanation.toll());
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

    /// Whether enough has been tried. A page of text would offer small prototypes and their copies without end.
    fn is_spent(&self) -> bool {
        self.trials.iter().map(|trial| trial.places).sum::<usize>()
            > MOST_CANDIDATES + MOST_CANDIDATES * self.size() / 2
    }

    fn toll(&self) -> f32 {
        TOLL * self.typical_area
    }

    /// Looks for the trusted prototypes once more, where little is explained. Faint copies stand out there now.
    fn search_again(&mut self) -> Result<(), Error> {
        self.cancel.check()?;
        if self.is_spent() {
            return Ok(());
        }
        let mut claimed = unclaimed(self.picture);
        for copy in self.chosen().filter(|copy| copy.quality() > 0.45) {
            for claim in copy.cells.iter().filter(|claim| claim.fit.max(2.0 * copy.credit) > 0.6) {
                claimed.data[claim.cell as usize] = claimed.data[claim.cell as usize].max(copy.shape.area);
            }
        }
        let trusted: BTreeSet<usize> =
            self.chosen().filter(|copy| copy.merit > 0.85 && copy.quality() > 0.6).map(|copy| copy.prototype).collect();
        let found: Vec<Candidate> =
            trusted.par_iter().flat_map_iter(|&index| self.trials[index].more_copies(self.picture, &claimed)).collect();
        self.pool.extend(found);
        Ok(())
    }

    /// Searches for the prototypes, and selects again among all the copies so far.
    fn try_batch(&mut self, prototypes: impl IndexedParallelIterator<Item = Prototype>) {
        let first = self.trials.len();
        let tried = prototypes.enumerate().map(|(index, mut prototype)| {
            let is_inside = |at: Vec2| prototype.interior.nearest(at - prototype.origin) == Some(true);
            let hints: Vec<_> = self.motions.iter().filter_map(|motion| motion.leaving(is_inside)).take(12).collect();
            prototype.hints.extend(hints);
            prototype.hints.extend(self.corners.placements(self.picture, &prototype.shape, &self.claimed));
            try_out(self.picture, prototype, first + index, &self.claimed)
        });
        for (trial, candidates) in tried.collect::<Vec<_>>() {
            self.trials.push(trial);
            self.pool.extend(candidates);
        }
        retire::review(self.picture, &self.trials, &mut self.pool);
        self.chosen = Selection::new(self.picture, &self.pool, self.toll()).chosen();
        self.typical_area = typical_area(self.chosen().filter(|copy| copy.quality() > 0.6).map(|copy| copy.shape.area));
        let mut claimed = unclaimed(self.picture);
        for copy in self.chosen().filter(|copy| copy.merit > 0.85 && copy.quality() > 0.5) {
            let is_sure = copy.is_closed() && copy.agreement() > 0.8;
            for claim in copy.cells.iter().filter(|claim| is_sure || claim.fit > 0.6) {
                let area = &mut claimed.data[claim.cell as usize];
                *area = area.max(copy.shape.area);
            }
        }
        self.claimed = claimed;
    }
}
