//! The short way for a picture whose objects all lie apart: each island is an object, and nothing needs a search.

use rayon::prelude::*;

use super::Options;
use super::credibility::drop_specks;
use super::ground::Cover;
use super::group::Membership;
use super::instance::Instance;
use super::picture::Picture;
use super::propose::proposal::{Proposal, rank};
use super::propose::regions;
use super::propose::units::Units;
use super::prototype::Source;
use crate::numbers::median;

/// A clean ground has at most this many pixels of strong edge for each island.
const STRAY_EDGE_PX: usize = 8;

/// The islands that are no specks, each as an object.
pub fn islands(picture: &Picture, options: &Options) -> Vec<Instance> {
    let instance = |(region, shape)| {
        let mut instance = Instance::new(picture, shape, [])?;
        if options.exact_mask().is_some() {
            instance.adopt(&region);
        }
        Some(instance)
    };
    let mut islands = regions::islands(picture).filter_map(instance).collect();
    drop_specks(picture, &mut islands);
    islands
}

/// No judge is asked about islands. One is as sure as it is like its kind.
pub fn weigh(islands: &mut [Instance], members: &[Membership]) {
    islands.iter_mut().zip(members).for_each(|(island, member)| island.evidence = 0.6 + 0.4 * member.likeness);
}

/// The convex pieces of some islands, from the first `cuts` of the masks that are cut.
fn pieces<'a>(picture: &Picture, islands: impl Iterator<Item = &'a Instance>, cuts: usize) -> Vec<Proposal> {
    let mut within = picture.cover.same_size(false);
    islands.for_each(|island| island.region().paint(&mut within, true));
    rank(picture, regions::pieces(picture, &within, cuts).into_iter().map(|shape| (shape, Source::Outline)).collect())
}

/// Whether the picture is sharp and its ground shows no strong edges. Those may be the legs or stems of the islands. With no
/// island, they are its pattern.
pub fn is_ground_clean(picture: &Picture, islands: usize) -> bool {
    let near_things = picture.cover.map(|cover| cover != Cover::Ground).dilated(3);
    let limit = (5.0 * picture.edge_floor).max(10.0);
    let stray =
        picture.full().edge.zip(&near_things, |edge, is_near| !is_near & (edge.length_squared() > limit * limit));
    islands == 0 || !picture.is_soft() && stray.area() <= STRAY_EDGE_PX * islands
}

/// The likely objects, if each island has another of about its size, is a disc, or is a few of that size that touch.
pub fn likely_objects(picture: &Picture, islands: Vec<Instance>) -> Option<Vec<Instance>> {
    let mut areas: Vec<f32> = islands.iter().map(|island| island.shape.area).collect();
    areas.sort_by(f32::total_cmp);
    let mates = |area: f32| {
        areas.partition_point(|&other| other < 1.2 * area) - areas.partition_point(|&other| other < area / 1.2)
    };
    let (mut objects, odd): (Vec<_>, Vec<_>) =
        islands.into_iter().partition(|island| mates(island.shape.area) > 1 || island.shape.is_round());
    let area = |islands: &[Instance]| islands.iter().map(|island| island.shape.area).sum::<f32>();
    if odd.is_empty() || area(&odd) > area(&objects) {
        return odd.is_empty().then_some(objects);
    }
    let mut parts: Vec<Proposal> = Vec::new();
    for piece in pieces(picture, odd.iter(), regions::CUTS).into_iter().filter(|piece| mates(piece.shape.area) > 1) {
        if parts.iter().all(|other| 20 * piece.shared(other) < piece.cells.len()) {
            parts.push(piece);
        }
    }
    let covered: f32 = parts.iter().map(|part| part.shape.area).sum();
    objects.extend(parts.into_iter().filter_map(|part| Instance::new(picture, part.shape, [])));
    let smallest = odd.iter().map(|island| island.shape.area).fold(f32::MAX, f32::min);
    (area(&odd) - covered < (0.1 * area(&odd)).min(0.2 * smallest)).then_some(objects)
}

/// Whether every island has a twin or is a disc, and none is a clump of touching objects.
pub fn are_objects(picture: &Picture, islands: &[Instance], members: &[Membership], may_touch: bool) -> bool {
    let usual = median(islands.iter().map(|island| island.shape.area));
    let is_disc = |island: &Instance| {
        island.shape.is_round() && island.shape.solidity() > 0.985 && island.shape.area < 4.0 * usual
    };
    let necked = || islands.iter().filter(|island| island.shape.solidity() < 0.96);
    let has_clump = || {
        let units = Units::new(picture, &pieces(picture, necked(), 2));
        necked()
            .filter_map(|island| Proposal::new(picture, island.shape.clone(), Source::Island))
            .any(|whole| units.fill(&whole))
    };
    islands.iter().zip(members).all(|(island, member)| member.has_twin || is_disc(island))
        && !(may_touch && necked().next().is_some() && has_clump())
}
