//! Which of two overlapping copies lies on top: the one that explains their common cells, and whose outline shows.

use std::collections::BTreeMap;

use glam::Vec2;
use rayon::prelude::*;

use super::candidate::Candidate;
use super::ground::Cover;
use super::instance::{Alias, Instance, Support, Whole};
use super::nearby::Nearby;
use super::picture::Picture;
use super::shape::Shape;
use crate::grid::point;
use crate::numbers::{ramp, spread};

/// One point of outline says as much about the order as this many cells do.
const OUTLINE_WEIGHT: f32 = 9.0;
/// How many larger candidates an object remembers.
const WHOLES: usize = 2;

/// How much speaks for `upper` lying on `lower`, in cells; negative if more speaks for the reverse.
fn lead(upper: &Candidate, lower: &Candidate) -> f32 {
    let outline = |own: &Candidate, other: &Candidate| {
        own.rim.iter().filter(|claim| other.fit_at(claim.cell).is_some()).map(|claim| claim.fit - 0.5).sum::<f32>()
    };
    let cells: f32 = upper
        .cells
        .iter()
        .filter_map(|own| Some(own.fit.max(upper.credit) - lower.fit_at(own.cell)?.max(lower.credit)))
        .sum();
    cells + OUTLINE_WEIGHT * (outline(upper, lower) - outline(lower, upper))
}

/// For each copy, the indices of those that lie on it.
pub fn above(picture: &Picture, copies: &[&Candidate]) -> Vec<Vec<usize>> {
    let nearby = Nearby::of(picture, copies.iter().map(|copy| &copy.shape));
    let lying_on = |(own, copy): (usize, &&Candidate)| {
        // With no edge between two silhouettes there is no order, and neither hides the other.
        let is_above = |&other: &usize| other != own && copy.is_near(copies[other]) && lead(copies[other], copy) > 1.0;
        nearby.around(&copy.shape).into_iter().filter(is_above).collect()
    };
    copies.par_iter().enumerate().map(lying_on).collect()
}

/// For each prototype, the one of `others` that fits the visible part of an object best, if it fits much of it.
fn aliases<'a>(
    picture: &Picture,
    instance: &Instance,
    own: &Candidate,
    others: impl Iterator<Item = &'a Candidate>,
) -> Vec<Alias> {
    let shows = |cell: &u32| {
        instance.visible.nearest(picture.cell_centre(*cell as usize) - instance.corner.as_vec2()) == Some(true)
    };
    let cells: Vec<u32> = own.cells.iter().map(|claim| claim.cell).filter(shows).collect();
    let cells: Vec<u32> = spread(&cells, 48).collect();
    let alias = |other: &Candidate| {
        let fit = cells.iter().filter_map(|&cell| other.fit_at(cell)).sum::<f32>() / cells.len() as f32;
        Alias {
            prototype: other.prototype,
            pose: other.pose,
            fit: if other.is_source { fit.sqrt() } else { fit } * (0.9 + 0.1 * other.closure),
        }
    };
    let is_close = |other: &&Candidate| {
        other.shape.centre.distance(own.shape.centre) < 0.7 * own.shape.radius.max(other.shape.radius)
    };
    let mut aliases: Vec<Alias> = others.filter(is_close).map(alias).filter(|alias| alias.fit > 0.5).collect();
    aliases.sort_by(|a, b| a.prototype.cmp(&b.prototype).then(b.fit.total_cmp(&a.fit)));
    aliases.dedup_by_key(|alias| alias.prototype);
    aliases
}

/// The likeliest of `others` that fit over a copy and reach beyond it.
fn wholes<'a>(picture: &Picture, own: &Candidate, others: impl Iterator<Item = &'a Candidate>) -> Vec<Whole> {
    let holds = |other: &&Candidate| {
        let is_larger = other.shape.area > 1.1 * own.shape.area || other.shape.radius > 1.12 * own.shape.radius;
        is_larger && other.chance > 0.1 && matches!(own.under(other), (0.8.., 0.35..))
    };
    let mut holders: Vec<&Candidate> = others.filter(holds).collect();
    holders.sort_by(|a, b| b.chance.total_cmp(&a.chance));
    let whole = |other: &Candidate| {
        let is_rest = |x, y| {
            let at = point(x, y);
            other.fit_near(at).is_some_and(|fit| fit > 0.4)
                && picture.cover[(x, y)] != Cover::Ground
                && [Vec2::X, Vec2::Y, -Vec2::X, -Vec2::Y].iter().all(|step| own.fit_near(at + 2.0 * step).is_none())
        };
        let inside = picture.pixels_in(&other.shape);
        Whole { chance: other.chance, rest: inside.filtered(is_rest), inside }
    };
    holders.into_iter().take(WHOLES).map(whole).collect()
}

/// For each prototype, the number of the copies that are its own.
pub fn copy_counts<'a>(copies: impl Iterator<Item = &'a Candidate>) -> BTreeMap<usize, usize> {
    let mut counts = BTreeMap::new();
    copies.for_each(|copy| *counts.entry(copy.prototype).or_default() += 1);
    counts
}

/// The visible part of each copy. A margin is what the copy alone explains, as a share of its potential.
pub fn layered(picture: &Picture, pool: &[Candidate], chosen: &[(usize, f32)]) -> Vec<Instance> {
    let nearby = Nearby::of(picture, pool.iter().map(|copy| &copy.shape));
    let copies: Vec<&Candidate> = chosen.iter().map(|&(index, _)| &pool[index]).collect();
    let counts = copy_counts(copies.iter().copied());
    // A prototype may be of another kind, as a washer is on a nut, so each copy finds its own outline.
    let outline = |at, outward| {
        let cue = picture.cue_at(at);
        cue.outline * ramp(cue.downhill.dot(outward), -0.3, 0.3).max(ramp(cue.downhill.length(), 0.4, 0.1))
    };
    let own_shape = |copy: &&Candidate| copy.shape.snapped((-2, 3), outline).unwrap_or_else(|| copy.shape.clone());
    let shapes: Vec<Shape> = copies.par_iter().map(own_shape).collect();
    let instance = |(own, ((index, margin), above)): (usize, (&(usize, f32), Vec<usize>))| {
        let copy = &pool[*index];
        let above = above.into_iter().map(|other| &shapes[other]);
        let mut instance = Instance::new(picture, shapes[own].clone(), above)?;
        instance.support = Support {
            wholeness: copy.wholeness,
            chance: copy.chance,
            margin: *margin,
            quality: copy.quality(),
            agreement: copy.agreement(),
            is_source: copy.is_source,
            copies: counts[&copy.prototype],
            ..Support::default()
        };
        let others = || nearby.around(&copy.shape).into_iter().map(|other| &pool[other]);
        instance.aliases = aliases(picture, &instance, copy, others());
        instance.wholes = wholes(picture, copy, others());
        (instance.visible_share > 0.24).then_some(instance)
    };
    chosen.par_iter().zip(above(picture, &copies)).enumerate().filter_map(instance).collect()
}
