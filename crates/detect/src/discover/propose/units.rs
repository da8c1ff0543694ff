//! The closed, convex outlines of a picture. They show which islands are clumps.

use super::proposal::Proposal;
use crate::discover::nearby::Nearby;
use crate::discover::picture::Picture;

pub struct Units {
    units: Vec<Proposal>,
    nearby: Nearby,
}

impl Units {
    pub fn new(picture: &Picture, proposals: &[Proposal]) -> Self {
        let units: Vec<Proposal> =
            proposals.iter().filter(|unit| unit.closure > 0.87 && unit.solidity > 0.955).cloned().collect();
        let nearby = Nearby::of(picture, units.iter().map(|unit| &unit.shape));
        Self { nearby, units }
    }

    /// Whether an outline with necks is filled by units of one size and shape, as touching sweets are.
    pub fn fill(&self, whole: &Proposal) -> bool {
        let around = || self.nearby.around(&whole.shape).into_iter().map(|index| &self.units[index]);
        let is_inside = |part: &&Proposal| {
            part.cells.len() * 10 < whole.cells.len() * 7 && part.shared(whole) * 10 > part.cells.len() * 8
        };
        let has_necks = whole.solidity < 0.955;
        let inside: Vec<&Proposal> =
            around().filter(|part| has_necks || part.shape.is_round()).filter(is_inside).collect();
        inside.iter().take(3).any(|first| is_clump(whole, first, &inside))
    }
}

fn is_clump(whole: &Proposal, first: &Proposal, inside: &[&Proposal]) -> bool {
    let mut parts: Vec<&Proposal> = Vec::new();
    for &part in inside {
        let is_like = part.shape.is_like_in_size(&first.shape, 0.16);
        if is_like && parts.iter().all(|other| part.shared(other) * 5 < part.cells.len()) {
            parts.push(part);
        }
    }
    parts.len() > 1 && parts.iter().map(|part| part.shared(whole)).sum::<usize>() * 100 > whole.cells.len() * 70
}
