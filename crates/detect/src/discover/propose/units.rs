//! The closed, convex outlines of a picture. They show how large its objects are, and which outlines are clumps.

use rayon::prelude::*;

use super::proposal::Proposal;
use crate::discover::credibility::typical_area;
use crate::discover::nearby::Nearby;
use crate::discover::picture::Picture;
use crate::discover::prototype::Source;

pub struct Units {
    units: Vec<Proposal>,
    nearby: Nearby,
    /// The area of a typical unit that lies in no other, and the area that such units cover, in pixels.
    pub typical_area: f32,
    pub covered_area: f32,
}

impl Units {
    pub fn new(picture: &Picture, proposals: &[Proposal]) -> Self {
        let units: Vec<Proposal> =
            proposals.iter().filter(|unit| unit.closure > 0.87 && unit.solidity > 0.955).cloned().collect();
        let nearby = Nearby::of(picture, units.iter().map(|unit| &unit.shape));
        let mut all = Self { nearby, units, typical_area: 0.0, covered_area: 0.0 };
        let is_single: Vec<bool> = all.units.par_iter().map(|unit| !all.fill(unit)).collect();
        let is_outermost = |&(index, unit): &(usize, &Proposal)| {
            let holds =
                |other: &Proposal| other.cells.len() > unit.cells.len() && 2 * unit.shared(other) > unit.cells.len();
            is_single[index]
                && !all.nearby.around(&unit.shape).into_iter().any(|other| is_single[other] && holds(&all.units[other]))
        };
        let areas: Vec<f32> =
            all.units.iter().enumerate().filter(is_outermost).map(|(_, unit)| unit.shape.area).collect();
        (all.typical_area, all.covered_area) = (typical_area(areas.iter().copied()), areas.iter().sum());
        all
    }

    /// Whether an outline with necks is filled by units of one size and shape, as touching sweets are.
    pub fn fill(&self, whole: &Proposal) -> bool {
        let around = || self.nearby.around(&whole.shape).into_iter().map(|index| &self.units[index]);
        let is_inside = |part: &&Proposal| {
            part.cells.len() * 10 < whole.cells.len() * 7 && part.shared(whole) * 10 > part.cells.len() * 8
        };
        // An outline that was grown from a hull has hardly any neck left, so discs count whatever it looks like.
        let has_necks = whole.solidity < if whole.source == Source::Outline { 0.978 } else { 0.955 };
        let inside: Vec<&Proposal> =
            around().filter(|part| has_necks || part.shape.is_round()).filter(is_inside).collect();
        inside.iter().take(3).any(|first| is_clump(whole, first, &inside))
    }
}

fn is_clump(whole: &Proposal, first: &Proposal, inside: &[&Proposal]) -> bool {
    let mut parts: Vec<&Proposal> = Vec::new();
    for &part in inside {
        let is_like = (part.shape.area / first.shape.area).ln().abs() < 0.3
            && (part.shape.radius / first.shape.radius).ln().abs() < 0.15;
        if is_like && parts.iter().all(|other| part.shared(other) * 5 < part.cells.len()) {
            parts.push(part);
        }
    }
    parts.len() > 1 && parts.iter().map(|part| part.shared(whole)).sum::<usize>() * 100 > whole.cells.len() * 70
}
