//! Tries one prototype: finds its copies, and lets them vouch for it.
//!
//! A prototype agrees with its own source by construction, which is no evidence. The source therefore fits only
//! where another copy shows the same, or as far as a closed outline makes it likely to be an object anyway.

use glam::{Affine2, FloatExt, Vec2};
use rayon::prelude::*;

use super::candidate::{Candidate, Standing};
use super::consensus::View;
use super::ground::Cover;
use super::judge::testimony::testimony;
use super::judge::{self, COPIES, PROTOTYPES};
use super::locate::{Search, likeness, locate};
use super::picture::{CELL_PX, Picture};
use super::prototype::{Prototype, Source};
use crate::grid::Grid;
use crate::numbers::ramp;

/// The fit that a wholly closed outline earns for whatever it encloses, before a judge is asked.
const OUTLINE_CREDIT: f32 = 0.43;
/// The same for a copy that its judge is sure of.
const JUDGED_CREDIT: f32 = 0.31;
/// Even an unlikely copy gains this share of what it explains, since its consensus may complete it.
const LEAST_MERIT: f32 = 0.4;
/// The most copies that are heard as witnesses.
const WITNESSES: usize = 8;

/// More places than this tell a judge nothing new, only that the picture is large.
const MOST_PLACES: usize = 120;

/// A prototype that has been searched for.
pub struct Trial {
    pub prototype: Prototype,
    /// The place that it was cut from.
    pub source: Candidate,
    /// How many places it could be in.
    pub places: usize,
    /// Its clearest other copies.
    pub witnesses: Vec<View>,
    /// Its other copies that lie in plain view, best first.
    pub clearest: Vec<Candidate>,
    /// The area that other copies, or a closed outline, confirm, in pixels.
    pub confirmed_area: f32,
    /// How likely it is to be one whole object.
    pub chance: f32,
    /// The quality of its best other copy.
    best: f32,
}

/// The trial of prototype number `index`, and those of its candidates that could pay their price. `claimed` holds,
/// for each cell, the area of the largest copy that explains it beyond doubt; nothing smaller is looked for there.
pub fn try_out(picture: &Picture, prototype: Prototype, index: usize, claimed: &Grid<f32>) -> (Trial, Vec<Candidate>) {
    let mut source = Candidate::measure(picture, &prototype, index, Affine2::IDENTITY);
    let rival_area = prototype.shape.area * if prototype.source == Source::Consensus { 1.2 } else { 0.95 };
    let poses = locate(picture, &prototype, &claimed.map(|area| area < rival_area), Search::First);
    let mut copies = copies_at(picture, &prototype, &source, poses);
    copies.sort_by(|a, b| b.quality().total_cmp(&a.quality()));

    let witnesses = witnesses(picture, &source, &copies);
    let trust = |copy: &Candidate| ramp(copy.quality(), 0.2, 0.45) * ramp(copy.on_ground, 0.2, 0.06);
    let trusted: Vec<_> = witnesses.iter().map(|&copy| (copy, trust(copy))).filter(|witness| witness.1 > 0.0).collect();
    source.limit_fits(|at| {
        let testimony =
            |&(copy, trust): &(&Candidate, f32)| Some(trust * copy.fit_near(copy.pose.transform_point2(at))?);
        trusted.iter().filter_map(testimony).fold(0.0, f32::max)
    });
    let best = witnesses.first().map_or(0.0, |copy| copy.quality());
    let is_clear =
        |copy: &&Candidate| copy.quality() > (0.6 * best).max(0.4) && copy.agreement() > 0.4 && copy.on_ground < 0.2;
    let clear: Vec<&Candidate> = witnesses.iter().copied().filter(is_clear).collect();
    let places = copies.iter().filter(|copy| pays(copy)).count();
    let measures = [&prototype.measures[..], &testimony(picture, &source, &clear, places.min(MOST_PLACES))].concat();
    let chance = picture.ask(&PROTOTYPES, &measures, || picture.pixels_in(&prototype.shape));
    source.appraise(picture, credit(&source, &prototype), 1.0);
    let standing = match clear
        .iter()
        .filter(|copy| copy.agreement() > 0.6)
        .map(|copy| copy.exposure)
        .fold(source.exposure, f32::max)
    {
        0.985.. => Standing::Free,
        0.12.. => Standing::Exposed,
        _ if prototype.source == Source::Island => Standing::Exposed,
        _ => Standing::Enclosed,
    };
    let confirmed_area = prototype.shape.area * if source.is_closed() { 1.0 } else { source.agreement() };
    let is_clearest = |copy: &&&Candidate| {
        copy.quality() > 0.7 && (copy.exposure > 0.12 || copy.quality() > 0.85 && standing > Standing::Enclosed)
    };
    let clearest = witnesses.iter().filter(is_clearest).map(|&copy| copy.clone()).collect();
    let witnesses = clear.iter().map(|copy| View { pose: copy.pose, tone: copy.tone }).collect();
    copies.push(source.clone());
    source.standing = standing;
    let trial = Trial { prototype, source, places: places + 1, witnesses, clearest, confirmed_area, chance, best };
    let copies = trial.judged(picture, copies);
    (trial, copies)
}

fn merit_of(chance: f32) -> f32 {
    LEAST_MERIT.lerp(1.0, chance.powf(0.45))
}

fn copies_at(picture: &Picture, prototype: &Prototype, source: &Candidate, poses: Vec<Affine2>) -> Vec<Candidate> {
    let measure = |pose: Affine2| {
        let mut copy = Candidate::measure(picture, prototype, source.prototype, pose);
        copy.appraise(picture, credit(&copy, prototype) * (0.45 + 0.6 * copy.hue), 1.0);
        (copy.quality() > 0.1 && copy.under(source).0 < 0.7).then_some(copy)
    };
    poses.into_par_iter().filter_map(measure).collect()
}

impl Trial {
    /// Weighs what each copy explains by how likely it is to lie on a whole object, and keeps those that could pay.
    fn judged(&self, picture: &Picture, mut copies: Vec<Candidate>) -> Vec<Candidate> {
        let shape = &self.prototype.shape;
        let shared = [
            self.chance,
            self.chance.sqrt(),
            self.best,
            (1.0 + self.places.min(MOST_PLACES) as f32).ln(),
            f32::from(shape.is_round()),
            shape.squareness().length(),
            self.source.agreement(),
        ];
        copies.par_iter_mut().for_each(|copy| {
            let measures = [&judge::copy::measures(picture, copy)[..], &shared].concat();
            copy.chance = picture.ask(&COPIES, &measures, || picture.pixels_in(&copy.shape));
            (copy.standing, copy.wholeness) = (self.source.standing, self.chance);
            copy.appraise(picture, JUDGED_CREDIT * copy.chance, merit_of(copy.chance));
        });
        copies.retain(pays);
        copies
    }

    /// The share of their worth that its likeliest copies gain from the cells that they fit.
    pub fn merit(&self) -> f32 {
        merit_of(self.chance)
    }

    /// Searches again, with less caution, where nothing of about the prototype's size is `claimed`.
    pub fn more_copies(&self, picture: &Picture, claimed: &Grid<f32>, search: Search) -> Vec<Candidate> {
        let wanted = claimed.map(|area| area < 0.7 * self.prototype.shape.area).opened(1);
        if ((wanted.area() * CELL_PX * CELL_PX) as f32) < 0.2 * self.prototype.shape.area {
            return Vec::new();
        }
        let poses = locate(picture, &self.prototype, &wanted, search);
        self.judged(picture, copies_at(picture, &self.prototype, &self.source, poses))
    }
}

fn pays(candidate: &Candidate) -> bool {
    candidate.gain + 0.8 * candidate.debts.iter().map(|debt| debt.1).sum::<f32>() > candidate.price()
}

fn credit(candidate: &Candidate, prototype: &Prototype) -> f32 {
    // A free-form outline closes by chance more easily than a circle or a rectangle does.
    let regularity =
        if matches!(prototype.source, Source::Figure | Source::Island | Source::Segment) { 1.0 } else { 0.75 };
    OUTLINE_CREDIT * regularity * ramp(candidate.closure, 0.62, 0.92) * candidate.unity
}

/// The best copies that are not one another. Of the poses of a symmetric part, it takes the one whose surroundings
/// are most like the source's.
fn witnesses<'a>(picture: &Picture, source: &Candidate, copies: &'a [Candidate]) -> Vec<&'a Candidate> {
    let full = picture.full();
    let beyond = source
        .shape
        .rim()
        .step_by(1 + source.rim.len() / 24)
        .flat_map(|rim| [4.0, 10.0].map(|steps| rim.at + rim.outward * steps));
    let beyond: Vec<Vec2> = beyond.filter(|&at| picture.cover.nearest(at) == Some(Cover::Thing)).collect();
    let context = |copy: &Candidate| {
        let like = |&at: &Vec2| {
            likeness(copy.tone.apply(full.colour.sample(at)), full.colour.sample(copy.pose.transform_point2(at)))
        };
        copy.quality() + 0.3 * beyond.iter().map(like).sum::<f32>() / (beyond.len() as f32 + 5.0)
    };
    let mut witnesses: Vec<&Candidate> = Vec::new();
    for copy in copies.iter().take(5 * WITNESSES) {
        match witnesses.iter().position(|other| copy.under(other).0 > 0.6) {
            Some(same)
                if copy.quality() > witnesses[same].quality() - 0.15 && context(copy) > context(witnesses[same]) =>
            {
                witnesses[same] = copy;
            }
            None if witnesses.len() < WITNESSES => witnesses.push(copy),
            _ => {}
        }
    }
    witnesses
}
