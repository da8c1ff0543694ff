//! The loop that proposes prototypes, searches for them and selects among their copies, until little is unexplained.

use std::collections::{BTreeMap, BTreeSet, VecDeque};

use glam::Vec2;
use rayon::prelude::*;

use super::candidate::{Candidate, Standing};
use super::consensus::{Consensus, MOST_VIEWS, View};
use super::credibility::typical_area;
use super::grid::{Grid, ramp};
use super::instance::Instance;
use super::nearby::Nearby;
use super::picture::Picture;
use super::propose::corners::Corners;
use super::propose::motions::Motion;
use super::propose::proposal::{Proposal, Units, order, rank};
use super::propose::{features, motions};
use super::prototype::{Prototype, Source};
use super::select::Selection;
use super::shape::Shape;
use super::stages::Stages;
use super::trial::{Trial, try_out};
use super::{Options, Variant, depth};
use crate::{Cancel, Error};

/// Prototypes are tried this many at a time, whatever the number of threads, so that results do not depend on it.
const BATCH: usize = 4;
/// The search ends after about this many candidates on a picture of the usual working size.
const MOST_CANDIDATES: usize = 2000;
const MOST_MOTIONS: usize = 24;
/// A copy in a heap pays this much more, in plain cells for each pixel of a typical object. Small outlines that close
/// by chance are common there.
const TOLL: f32 = 0.035;
/// No outline in a heap is tried that is smaller than this share of a typical object.
const SMALLEST: f32 = 0.14;

pub struct Explanation<'a> {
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
    mut queue: Vec<Proposal>,
    units: Units,
    corners: Corners,
    options: &Options,
    stages: &mut Stages,
) -> Result<Vec<Instance>, Error> {
    let claimed = unclaimed(picture);
    let mut explanation = Explanation {
        picture,
        cancel: &options.cancel,
        trials: Vec::new(),
        pool: Vec::new(),
        chosen: Vec::new(),
        claimed,
        typical_area: 0.0,
        completed: Default::default(),
        motions: Vec::new(),
        units,
        corners,
    };
    if options.variant != Variant::Outlines {
        let features =
            features::features(picture, |at| picture.cell(at).is_some_and(|cell| picture.worth.data[cell] > 0.0));
        explanation.motions = motions::motions(&features, &features::matches(&features));
    }
    if options.variant == Variant::Votes {
        queue.clear();
    } else {
        stages.outlines("outlines", picture, queue.iter().map(|proposal| &proposal.shape));
        queue = explanation.try_all(queue, 16.0 as usize)?;
    }
    let parts = explanation.self_matches();
    stages.outlines("self-matches", picture, parts.iter().map(|proposal| &proposal.shape));
    queue.extend(parts);
    explanation.try_all(queue, 20.0 as usize)?;
    stages.outlines("first", picture, explanation.chosen().map(|copy| &copy.shape));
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
        self.picture.cover.data.len().div_ceil(super::WORKING_PIXELS as usize + 2000)
    }

    /// Whether enough has been tried. A page of text would offer small prototypes and their copies without end.
    fn is_spent(&self) -> bool {
        self.trials.iter().map(|trial| trial.places).sum::<usize>()
            > MOST_CANDIDATES + MOST_CANDIDATES * self.size() / 2
    }

    fn toll(&self) -> f32 {
        TOLL * self.typical_area
    }

    /// Tries up to `most` of the proposals, and returns those that it did not get to.
    fn try_all(&mut self, mut proposals: Vec<Proposal>, most: usize) -> Result<Vec<Proposal>, Error> {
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

    /// Tries the consensus of each prototype's chosen copies, where it differs from the prototype. `with_spare` lets a
    /// single copy add what nothing else explains.
    fn complete(&mut self, with_spare: bool) -> Result<(), Error> {
        self.cancel.check()?;
        let picture = self.picture;
        let mut spare = picture.worth.map(|worth| worth > 0.5);
        let mut families: BTreeMap<usize, Vec<&Candidate>> = BTreeMap::new();
        for copy in self.chosen() {
            copy.cells.iter().for_each(|claim| spare.data[claim.cell as usize] = false);
            families.entry(copy.prototype).or_default();
        }
        families.retain(|&prototype, _| !self.completed.contains(&(prototype, with_spare)));
        let spare = spare.opened(1).grown_into(&spare, 8.0 as usize);
        let consensus = |&prototype: &usize| {
            let Trial { prototype, source, witnesses, merit, .. } = &self.trials[prototype];
            let mut views = vec![View { pose: source.pose, tone: source.tone }];
            let is_whole = source.standing == Standing::Free || with_spare && *merit > 0.95;
            (!is_whole && !witnesses.is_empty()).then_some(())?;
            views.extend(witnesses.iter().take(MOST_VIEWS - 1).map(|view| view.widened(picture, &prototype.shape)));
            let starts: Vec<Vec2> = prototype.swatches.iter().map(|swatch| swatch.0).collect();
            let consensus =
                Consensus::grow(picture, &views, &starts, Some(&prototype.shape), with_spare.then_some(&spare))?;
            let change = (consensus.shape.area / prototype.shape.area).ln().abs()
                + (consensus.shape.radius / prototype.shape.radius).ln().abs();
            let is_clump = || {
                Proposal::new(picture, consensus.shape.clone(), Source::Consensus)
                    .is_none_or(|whole| self.units.fill(&whole))
            };
            // A closed outline that its copies confirm is not given up for a bump that two of them share by chance.
            let least_change = if source.is_closed() && *merit > 0.95 { 0.2 } else { 0.15 };
            (change > least_change && !self.was_tried(&consensus.shape) && !is_clump()).then(|| {
                let mut whole = consensus.prototype(picture);
                whole
                    .hints
                    .extend(self.chosen().filter(|copy| copy.prototype == source.prototype).map(|copy| copy.pose));
                whole
            })
        };
        let asked: Vec<usize> = families.into_keys().collect();
        let prototypes: Vec<Prototype> = asked.par_iter().filter_map(consensus).collect();
        self.completed.extend(asked.into_iter().map(|prototype| (prototype, with_spare)));
        if !prototypes.is_empty() && !self.is_spent() {
            self.try_batch(prototypes.into_par_iter());
        }
        Ok(())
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

    fn was_tried(&self, shape: &Shape) -> bool {
        let is_same = |tried: &Shape| {
            tried.centre.distance(shape.centre) < 0.08 * tried.radius && (tried.area / shape.area).ln().abs() < 0.1
        };
        self.trials.iter().any(|trial| is_same(&trial.prototype.shape))
    }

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
        self.retire_parts();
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

    /// Forgets the prototypes that turn out to be a part of a larger one, or a partly hidden copy of it.
    fn retire_parts(&mut self) {
        let nearby = Nearby::of(self.picture, self.pool.iter().map(|copy| &copy.shape));
        let is_held = |part: &Candidate| {
            let holds = |whole: &Candidate| {
                let confirmed = self.trials[whole.prototype].confirmed_area / part.shape.area;
                let is_larger = confirmed > 1.18 || confirmed > 0.9 && whole.shape.radius > 1.2 * part.shape.radius;
                let is_better = self.trials[whole.prototype].merit > self.trials[part.prototype].merit - 0.1;
                is_larger && is_better && whole.quality() > 0.3 && whole.on_ground < 0.08 && {
                    let (share, fit) = part.under(whole);
                    share > 0.85 && fit > 0.7
                }
            };
            nearby.around(&part.shape).into_iter().any(|other| holds(&self.pool[other]))
        };
        let is_part = |trial: &Trial| {
            trial.source.standing != Standing::Free
                && is_held(&trial.source)
                && trial.clearest.first().is_none_or(is_held)
        };
        let retired: Vec<bool> = self.trials.iter().map(is_part).collect();
        // What mostly turns up on its own is no print, even where something larger happens to fit over it.
        let is_independent = |trial: &Trial| {
            trial.clearest.iter().filter(|copy| !is_held(copy)).count() as f32
                > (trial.clearest.len() as f32 * 0.6).max(2.5)
        };
        let independent: Vec<bool> = self.trials.iter().map(is_independent).collect();
        // Among many copies, two lie side by side in the same way more than once. That makes no kind of the pair.
        let is_clump = |trial: &Trial| {
            let whole = &trial.source;
            let mut parts: Vec<&Candidate> = Vec::new();
            for part in nearby.around(&whole.shape).into_iter().map(|other| &self.pool[other]) {
                let is_common = independent[part.prototype]
                    && self.trials[part.prototype].clearest.len() > trial.clearest.len() + 2;
                let is_inside =
                    || part.shape.area < 0.7 * whole.shape.area && part.quality() > 0.65 && part.under(whole).0 > 0.8;
                if is_common && is_inside() && parts.iter().all(|other| part.under(other).0 < 0.25) {
                    parts.push(part);
                }
            }
            parts.len() > 1 && parts.iter().map(|part| part.shape.area).sum::<f32>() > 0.7 * whole.shape.area
        };
        let retired: Vec<bool> =
            self.trials.iter().zip(retired).map(|(trial, is_part)| is_part || is_clump(trial)).collect();
        self.pool.retain(|copy| !retired[copy.prototype]);
        for copy in &mut self.pool {
            copy.standing = if independent[copy.prototype] { Standing::Independent } else { Standing::Enclosed }
                .max(self.trials[copy.prototype].source.standing);
        }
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
            let floor = if copy.is_closed() && is_same_size {
                1.0
            } else if copy.is_closed() && copy.agreement() > 0.5 && proposal.shape.area < 0.3 * copy.shape.area {
                0.8
            } else {
                0.0
            };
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
    fn self_matches(&self) -> Vec<Proposal> {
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
