//! A suggested outline, and which of many to try first.

use glam::{Vec2, Vec3A};
use rayon::prelude::*;

use crate::discover::grid::ramp;
use crate::discover::ground::Cover;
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
    pub colour: Vec3A,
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
        own.merit() * size * [0.85, 1.0, 1.2, 1.4][mates]
    };
    let mut promises = (0..proposals.len()).map(promise).collect::<Vec<_>>().into_iter();
    proposals.sort_by_cached_key(|_| std::cmp::Reverse(promises.next().map(f32::to_bits)));
}
