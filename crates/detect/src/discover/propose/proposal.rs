//! A suggested outline, and which of many to try first.

use glam::{Vec2, Vec3A};
use rayon::prelude::*;

use super::snap;
use crate::discover::credibility::typical_area;
use crate::discover::grid::{median, ramp};
use crate::discover::ground::Cover;
use crate::discover::mask::{Region, Touch};
use crate::discover::nearby::Nearby;
use crate::discover::picture::{CELL_PX, Picture};
use crate::discover::prototype::Source;
use crate::discover::shape::Shape;

/// An outline that no other copy suggested needs this share of its length on edges.
const MIN_CLOSURE: f32 = 0.72;

#[derive(Clone)]
pub struct Proposal {
    pub shape: Shape,
    pub source: Source,
    /// The share of the outline that lies on an edge.
    pub closure: f32,
    /// The share of the outline that has ground outside it.
    pub exposure: f32,
    pub solidity: f32,
    /// The mean colour.
    colour: Vec3A,
    /// The cells inside, in rising order.
    pub cells: Vec<u32>,
}

impl Proposal {
    pub fn new(picture: &Picture, shape: Shape, source: Source) -> Option<Self> {
        let support = shape.rim().map(|rim| picture.outline_support(rim.at, rim.outward));
        let closure = support.sum::<f32>() / shape.rim().count() as f32;
        if closure < MIN_CLOSURE && matches!(source, Source::Outline | Source::Figure)
            || closure < 0.55 && source == Source::Motion
        {
            return None;
        }
        let worth = &picture.worth;
        let region = shape.pixels(Vec2::ZERO, CELL_PX as f32, (worth.width, worth.height));
        let shown =
            |cover| region.pixels().filter(|&(x, y)| picture.cover[(x * CELL_PX, y * CELL_PX)] == cover).count();
        let is_thing = 6 * shown(Cover::Ground) < region.area() && 20 * shown(Cover::Thing) > region.area();
        let cells = region.pixels().map(|(x, y)| (y * worth.width + x) as u32).collect();
        let colours = region.pixels().map(|(x, y)| picture.full().colour[(x * CELL_PX, y * CELL_PX)]);
        let colour = colours.sum::<Vec3A>() / region.area().max(1) as f32;
        let exposed =
            shape.rim().filter(|rim| picture.cover.nearest(rim.at + rim.outward * 3.0) == Some(Cover::Ground));
        let exposure = exposed.count() as f32 / shape.rim().count() as f32;
        is_thing.then(|| Self { exposure, colour, solidity: shape.solidity(), shape, source, closure, cells })
    }

    /// Large and clean outlines come first, so that the parts of an object need no search of their own.
    fn merit(&self) -> f32 {
        let regularity = match self.source {
            Source::Outline => 0.3 + 0.5 * ramp(self.solidity, 0.88, 0.98),
            _ => 1.0,
        };
        regularity * (0.05 + ramp(self.closure, 0.65, 0.97).powi(2))
    }

    pub fn shared(&self, other: &Self) -> usize {
        let is_near = self.shape.centre.distance(other.shape.centre) < self.shape.radius.max(other.shape.radius);
        if is_near {
            3 * self.cells.iter().step_by(3).filter(|cell| other.cells.binary_search(cell).is_ok()).count()
        } else {
            0
        }
    }

    /// Whether the two may well be the same object, or copies of one.
    pub fn resembles(&self, other: &Self) -> bool {
        let is_same_size = (self.shape.area / other.shape.area).ln().abs() < 0.15;
        is_same_size && self.colour.distance(other.colour) < 25.0 || 2 * self.shared(other) > self.cells.len()
    }

    fn repeats(&self, other: &Self) -> bool {
        let (own, others) = (self.cells.len(), other.cells.len());
        own.min(others) * 100 > own.max(others) * 88 && self.shared(other) * 100 > own.max(others) * 88
    }
}

/// The distinct proposals, large and clean ones first.
pub fn rank(picture: &Picture, shapes: Vec<(Shape, Source)>) -> Vec<Proposal> {
    let mut all: Vec<_> =
        shapes.into_par_iter().filter_map(|(shape, source)| Proposal::new(picture, shape, source)).collect();
    all.sort_by(|a, b| (b.merit() * b.shape.area).total_cmp(&(a.merit() * a.shape.area)));
    let (mut distinct, mut nearby) = (Vec::<Proposal>::new(), Nearby::new(picture));
    for proposal in all {
        if !nearby.around(&proposal.shape).into_iter().any(|other| proposal.repeats(&distinct[other])) {
            nearby.insert(distinct.len(), &proposal.shape);
            distinct.push(proposal);
        }
    }
    distinct
}

/// Opens a hole in each plain outline that has a round one at its centre: it is a washer or a nut, and what shows in
/// the middle is not its own. A print can look the same, so the whole stays too unless the ground shows through.
pub fn pierce(picture: &Picture, proposals: &mut Vec<Proposal>) {
    let rounds: Vec<Shape> = picture_rounds(proposals).chain(holes(picture)).collect();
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

fn picture_rounds(proposals: &[Proposal]) -> impl Iterator<Item = Shape> {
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

/// Puts the most promising first: clean outlines that recur, and large ones up to a few times `typical_area`. What is
/// larger still and has no like is probably a heap.
pub fn order(proposals: &mut [Proposal], typical_area: f32) {
    proposals.sort_by(|a, b| a.shape.area.total_cmp(&b.shape.area));
    let promise = |index: usize| {
        let own = &proposals[index];
        let is_mate = |other: &&Proposal| {
            let is_apart = other.shape.centre.distance(own.shape.centre) > 0.7 * own.shape.radius;
            let is_alike = (other.shape.radius / own.shape.radius - 1.0).abs() < 0.05
                && (other.shape.area / own.shape.area - 1.0).abs() < 0.07;
            is_apart && is_alike && other.closure > 0.85 && other.colour.distance(own.colour) < 25.0
        };
        let mates = proposals[index.saturating_sub(40)..].iter().take(80).filter(is_mate).take(3).count();
        let excess = (own.shape.area / (2.0 * typical_area.max(1.0))).max(1.0);
        let size = own.shape.area / if mates > 0 { excess.sqrt() } else { excess * excess };
        own.merit() * size * [0.5, 1.0, 1.2, 1.4][mates]
    };
    let mut promises = (0..proposals.len()).map(promise).collect::<Vec<_>>().into_iter();
    proposals.sort_by_cached_key(|_| std::cmp::Reverse(promises.next().map(f32::to_bits)));
}

/// The closed, convex outlines of a picture, which may be the units that a larger outline is a clump of.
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
