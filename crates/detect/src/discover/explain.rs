//! The loop that proposes prototypes, searches for them and selects among their copies, until little is unexplained.

use rayon::prelude::*;

use super::candidate::{Candidate, Standing};
use super::ground::Cover;
use super::mask::Mask;
use super::nearby::Nearby;
use super::picture::Picture;
use super::propose::proposal::{Proposal, rank};
use super::propose::{features, figures, motions, regions};
use super::prototype::{Prototype, Source};
use super::select::Selection;
use super::shape::Shape;
use super::stages::Stages;
use super::trial::{Trial, try_out};
use super::{Options, Variant};
use crate::search::edges::EdgePoint;
use crate::{Cancel, Error};

/// Prototypes are tried this many at a time, whatever the number of threads, so that results do not depend on it.
const BATCH: usize = 4;
/// The most prototypes from one source that are tried on a picture of the usual working size.
const MOST_TRIALS: usize = 40;
const MOST_MOTIONS: usize = 48;

pub struct Explanation<'a> {
    picture: &'a Picture,
    cancel: &'a Cancel,
    trials: Vec<Trial>,
    pool: Vec<Candidate>,
    /// Indices into the pool.
    chosen: Vec<usize>,
    /// The cells that no copy explains beyond doubt.
    wanted: Mask,
}

/// The copies that explain the picture best, each with what it alone explains as a share of its potential.
pub fn explain(
    picture: &Picture,
    islands: &[Shape],
    options: &Options,
    stages: &mut Stages,
) -> Result<Vec<(Candidate, f32)>, Error> {
    let wanted = picture.worth.map(|worth| worth > 0.0);
    let mut explanation = Explanation {
        picture,
        cancel: &options.cancel,
        trials: Vec::new(),
        pool: Vec::new(),
        chosen: Vec::new(),
        wanted,
    };
    let crests = picture
        .full()
        .crests(1.3 * picture.edge_floor, |x, y| picture.cover[(x, y)] != Cover::Ground || picture.is_near_thing(x, y));
    if options.variant != Variant::Votes {
        let (pieces, figures) = rayon::join(|| regions::pieces(picture), || figures::figures(picture, &crests));
        let sources = [(islands.to_vec(), Source::Island), (figures, Source::Figure), (pieces, Source::Outline)];
        let shapes =
            sources.into_iter().flat_map(|(shapes, source)| shapes.into_iter().map(move |shape| (shape, source)));
        let proposals = rank(picture, shapes.collect());
        stages.outlines("outlines", picture, proposals.iter().map(|proposal| &proposal.shape));
        explanation.try_all(proposals)?;
        stages.outlines("first", picture, explanation.chosen().map(|copy| &copy.shape));
    }
    if options.variant != Variant::Outlines {
        let proposals = explanation.self_matches(&crests)?;
        stages.outlines("self-matches", picture, proposals.iter().map(|proposal| &proposal.shape));
        explanation.try_all(proposals)?;
    }
    stages.outlines("prototypes", picture, explanation.trials.iter().map(|trial| &trial.prototype.shape));
    let mut selection = Selection::new(picture, &explanation.pool);
    selection.improve(picture);
    let margins = selection.margins();
    Ok(margins.into_iter().map(|(index, margin)| (explanation.pool[index].clone(), margin)).collect())
}

impl Explanation<'_> {
    fn chosen(&self) -> impl Iterator<Item = &Candidate> {
        self.chosen.iter().map(|&index| &self.pool[index])
    }

    /// How many pictures of the usual working size this one is worth.
    fn size(&self) -> usize {
        self.picture.cover.data.len().div_ceil(super::WORKING_PIXELS as usize + 2000)
    }

    fn try_all(&mut self, proposals: Vec<Proposal>) -> Result<(), Error> {
        let mut proposals = proposals.into_iter();
        for _ in 0..MOST_TRIALS * self.size().isqrt() / BATCH {
            self.cancel.check()?;
            let nearby = Nearby::of(self.picture, self.chosen().map(|copy| &copy.shape));
            let batch: Vec<_> =
                proposals.by_ref().filter(|proposal| self.is_news(proposal, &nearby)).take(BATCH).collect();
            if batch.is_empty() {
                break;
            }
            self.try_batch(
                batch.into_par_iter().map(|proposal| Prototype::cut(self.picture, proposal.shape, proposal.source)),
            );
        }
        Ok(())
    }

    fn try_batch(&mut self, prototypes: impl IndexedParallelIterator<Item = Prototype>) {
        let first = self.trials.len();
        let tried = prototypes
            .enumerate()
            .map(|(index, prototype)| try_out(self.picture, prototype, first + index, &self.wanted));
        for (trial, candidates) in tried.collect::<Vec<_>>() {
            self.trials.push(trial);
            self.pool.extend(candidates);
        }
        self.retire_parts();
        self.chosen = Selection::new(self.picture, &self.pool).chosen();
        let mut wanted = self.picture.worth.map(|worth| worth > 0.0);
        for copy in self.chosen().filter(|copy| copy.is_closed() && copy.agreement() > 0.85) {
            copy.cells.iter().for_each(|claim| wanted.data[claim.cell as usize] = false);
        }
        self.wanted = wanted;
    }

    /// Forgets the prototypes that turn out to be a part of a larger one, or a partly hidden copy of it.
    fn retire_parts(&mut self) {
        let nearby = Nearby::of(self.picture, self.pool.iter().map(|copy| &copy.shape));
        let is_part = |part: &Candidate| {
            let holds = |whole: &Candidate| {
                self.trials[whole.prototype].confirmed_area > 1.18 * part.shape.area && whole.quality() > 0.3 && {
                    let (share, fit) = part.under(whole);
                    share > 0.85 && fit > 0.7
                }
            };
            part.standing != Standing::Free
                && nearby.around(&part.shape).into_iter().any(|other| holds(&self.pool[other]))
        };
        let retired: Vec<bool> = self.trials.iter().map(|trial| is_part(&trial.source)).collect();
        self.pool.retain(|copy| !retired[copy.prototype]);
    }

    /// Whether a proposal might explain something better than the chosen copies do.
    fn is_news(&self, proposal: &Proposal, chosen_nearby: &Nearby) -> bool {
        let mut fits = vec![0.0f32; proposal.cells.len().div_ceil(3)];
        for copy in chosen_nearby.around(&proposal.shape).into_iter().map(|index| &self.pool[self.chosen[index]]) {
            let confirmed = self.trials[copy.prototype].confirmed_area;
            let is_same_size = (proposal.shape.area / copy.shape.area).ln().abs() < 0.15;
            if confirmed < 0.8 * proposal.shape.area && !is_same_size && copy.standing != Standing::Free {
                continue;
            }
            let floor = if copy.is_closed() && is_same_size {
                1.0
            } else if copy.is_closed() && copy.agreement() > 0.5 && proposal.shape.area < 0.3 * copy.shape.area {
                0.8
            } else {
                0.0
            };
            for (fit, &cell) in fits.iter_mut().zip(proposal.cells.iter().step_by(3)) {
                *fit = copy.fit_at(cell).map_or(*fit, |own| own.max(floor).max(*fit));
            }
        }
        let was_tried = |trial: &Trial| {
            let shape = &trial.prototype.shape;
            shape.centre.distance(proposal.shape.centre) < 0.08 * shape.radius
                && (shape.area / proposal.shape.area).ln().abs() < 0.1
        };
        fits.iter().sum::<f32>() < 0.75 * fits.len() as f32 && !self.trials.iter().any(was_tried)
    }

    /// The regions that agree with their moved selves, where the picture is still in doubt.
    fn self_matches(&self, crests: &[EdgePoint]) -> Result<Vec<Proposal>, Error> {
        let picture = self.picture;
        let mut open = self.wanted.clone();
        for copy in self.chosen().filter(|copy| {
            copy.closure > 0.85 && (copy.is_closed() || copy.agreement() > 0.8) && copy.standing > Standing::Enclosed
        }) {
            copy.cells.iter().for_each(|claim| open.data[claim.cell as usize] = false);
        }
        let open = open.opened(2).dilated(1);
        if open.area() == 0 {
            return Ok(Vec::new());
        }
        let features = features::features(picture, |at| picture.cell(at).is_some_and(|cell| open.data[cell]));
        let motions = motions::motions(&features, &features::matches(&features));
        self.cancel.check()?;
        let best = motions.par_iter().take(MOST_MOTIONS * self.size());
        let parts = best.filter_map(|motion| motions::common_part(picture, crests, motion));
        Ok(rank(picture, parts.map(|(shape, _)| (shape, Source::Motion)).collect()))
    }
}
