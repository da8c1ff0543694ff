//! Prototypes with a hole: washers and nuts.

use glam::Vec2;

use super::proposal::Proposal;
use super::snap;
use crate::discover::grid::median;
use crate::discover::ground::Cover;
use crate::discover::mask::{Region, Touch};
use crate::discover::nearby::Nearby;
use crate::discover::picture::Picture;
use crate::discover::shape::Shape;

/// Opens a hole in each plain outline that has a round one at its centre: it is a washer or a nut, and what shows in
/// the middle is not its own. A print can look the same, so the whole stays too unless the ground shows through.
pub fn pierce(picture: &Picture, proposals: &mut Vec<Proposal>) {
    let rounds: Vec<Shape> = rounds_among(proposals).chain(holes(picture)).collect();
    let nearby = Nearby::of(picture, &rounds);
    let mut rings = Vec::new();
    proposals.retain(|whole| {
        let is_central = |hole: &&Shape| {
            hole.centre.distance(whole.shape.centre) < 1.5 + 0.05 * whole.shape.radius
                && (0.06..0.5).contains(&(hole.area / whole.shape.area))
        };
        let central = nearby.around(&whole.shape).into_iter().map(|index| &rounds[index]).find(is_central);
        let Some(hole) = central.filter(|_| whole.solidity > 0.95 && whole.shape.is_solid()) else { return true };
        let shows_ground = picture.cover.nearest(hole.centre) != Some(Cover::Thing);
        let Some(ring) = whole.shape.pierced(hole).and_then(|ring| Proposal::new(picture, ring, whole.source)) else {
            return true;
        };
        let colour_at = |&cell: &u32| picture.full().colour.sample(picture.cell_centre(cell as usize));
        let is_plain = median(ring.cells.iter().map(|cell| colour_at(cell).distance(ring.colour))) < 20.0;
        rings.extend((shows_ground || is_plain).then_some(ring));
        !shows_ground
    });
    proposals.extend(rings);
}

fn rounds_among(proposals: &[Proposal]) -> impl Iterator<Item = Shape> {
    proposals
        .iter()
        .filter(|proposal| proposal.closure > 0.85 && proposal.shape.is_round())
        .map(|proposal| proposal.shape.clone())
}

/// The round spaces that have the ground's colour.
fn holes(picture: &Picture) -> impl Iterator<Item = Shape> {
    let spaces = picture.cover.map(|cover| cover == Cover::Doubtful).regions(true, Touch::Sides);
    let outline = |space: Region| snap(picture, &Shape::trace(&space, Vec2::ZERO, 1.0)?.hull()?, (-1, 4));
    spaces.into_iter().filter(|space| (30..4000).contains(&space.area())).filter_map(outline).filter(Shape::is_round)
}
