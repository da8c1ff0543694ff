//! Which of two overlapping copies lies on top: the one that explains their common cells, and whose outline shows.

use rayon::prelude::*;

use super::candidate::{Candidate, Standing};
use super::grid::ramp;
use super::instance::Instance;
use super::nearby::Nearby;
use super::picture::Picture;

/// One point of outline says as much about the order as this many cells do.
const OUTLINE_WEIGHT: f32 = 6.0;

/// How much speaks for `upper` lying on `lower`, in cells; negative if more speaks for the reverse.
fn lead(upper: &Candidate, lower: &Candidate) -> f32 {
    let outline = |own: &Candidate, other: &Candidate| {
        own.rim.iter().filter(|claim| other.fit_at(claim.cell).is_some()).map(|claim| claim.fit - 0.5).sum::<f32>()
    };
    let cells: f32 = upper.shared(lower).map(|(a, b)| a.fit.max(upper.credit) - b.fit.max(lower.credit)).sum();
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

/// The visible part of each copy. A margin is what the copy alone explains, as a share of its potential.
pub fn layered(picture: &Picture, chosen: &[(Candidate, f32)]) -> Vec<Instance> {
    let copies: Vec<&Candidate> = chosen.iter().map(|(copy, _)| copy).collect();
    let instance = |((copy, margin), above): (&(Candidate, f32), Vec<usize>)| {
        let above = above.into_iter().map(|other| &copies[other].shape);
        let mut instance = Instance::new(picture, copy.shape.clone(), above, 0.3 + 0.7 * ramp(*margin, 0.0, 0.4))?;
        instance.openness = if copy.standing == Standing::Free { 0.0 } else { 0.3 + (1.0 - copy.merit) };
        (instance.visible_share > 0.25).then_some(instance)
    };
    chosen.par_iter().zip(above(picture, &copies)).filter_map(instance).collect()
}
