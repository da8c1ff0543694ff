//! The short way for a picture whose objects all lie apart: each island is an object, and nothing needs a search.

use super::grid::median;
use super::group::Membership;
use super::instance::Instance;
use super::picture::Picture;
use super::propose::proposal::{Proposal, Units, rank};
use super::propose::regions;
use super::prototype::Source;

/// Whether the islands are worth comparing: each has another of about its size, or is a disc.
pub fn may_be_objects(islands: &[Instance]) -> bool {
    let mut areas: Vec<f32> = islands.iter().map(|island| island.shape.area).collect();
    areas.sort_by(f32::total_cmp);
    let has_mate = |area: f32| {
        areas.partition_point(|&other| other < 1.2 * area) - areas.partition_point(|&other| other < area / 1.2) > 1
    };
    islands.iter().all(|island| has_mate(island.shape.area) || island.shape.is_round())
}

/// Whether every island has a twin or is a disc, and none is a clump of touching objects.
pub fn are_objects(picture: &Picture, islands: &[Instance], members: &[Membership], may_touch: bool) -> bool {
    let usual = median(islands.iter().map(|island| island.shape.area));
    let is_single = |(island, member): (&Instance, &Membership)| {
        member.has_twin || island.shape.is_round() && island.shape.solidity() > 0.985 && island.shape.area < 4.0 * usual
    };
    let necked = || islands.iter().filter(|island| island.shape.solidity() < 0.96);
    let has_clump = || {
        let pieces = regions::pieces(picture, 2).into_iter().map(|shape| (shape, Source::Outline));
        let units = Units::new(picture, &rank(picture, pieces.collect()));
        necked()
            .filter_map(|island| Proposal::new(picture, island.shape.clone(), Source::Island))
            .any(|whole| units.fill(&whole))
    };
    islands.iter().zip(members).all(is_single) && !(may_touch && necked().next().is_some() && has_clump())
}
