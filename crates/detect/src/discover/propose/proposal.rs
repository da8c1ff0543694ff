//! A suggested outline, and which of many to try first.

use glam::{Vec2, Vec3A};
use rayon::prelude::*;

use crate::discover::grid::ramp;
use crate::discover::ground::Cover;
use crate::discover::leftovers::typical_area;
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
        if closure < MIN_CLOSURE && matches!(source, Source::Outline | Source::Figure) {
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
    pub fn promise(&self) -> f32 {
        let convexity = match self.source {
            Source::Outline => 0.3 + 0.6 * ramp(self.solidity, 0.88, 0.98),
            _ => 1.0,
        };
        self.shape.area * convexity * (0.05 + ramp(self.closure, 0.65, 0.97).powi(2))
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

/// The distinct proposals, most promising first.
pub fn rank(picture: &Picture, shapes: Vec<(Shape, Source)>) -> Vec<Proposal> {
    let mut all: Vec<_> =
        shapes.into_par_iter().filter_map(|(shape, source)| Proposal::new(picture, shape, source)).collect();
    all.sort_by(|a, b| b.promise().total_cmp(&a.promise()));
    let (mut distinct, mut nearby) = (Vec::<Proposal>::new(), Nearby::new(picture));
    for proposal in all {
        if !nearby.around(&proposal.shape).into_iter().any(|other| proposal.repeats(&distinct[other])) {
            nearby.insert(distinct.len(), &proposal.shape);
            distinct.push(proposal);
        }
    }
    distinct
}

/// The closed, convex outlines of a picture, which may be the units that a larger outline is a clump of.
pub struct Units {
    units: Vec<Proposal>,
    nearby: Nearby,
}

impl Units {
    pub fn new(picture: &Picture, proposals: &[Proposal]) -> Self {
        let units: Vec<Proposal> =
            proposals.iter().filter(|unit| unit.closure > 0.87 && unit.solidity > 0.955).cloned().collect();
        Self { nearby: Nearby::of(picture, units.iter().map(|unit| &unit.shape)), units }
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

    /// The area of a typical unit, and the area that such units cover.
    pub fn gauge(&self) -> (f32, f32) {
        let is_outermost = |unit: &&Proposal| {
            let holds =
                |other: &Proposal| other.cells.len() > unit.cells.len() && 2 * unit.shared(other) > unit.cells.len();
            !self
                .nearby
                .around(&unit.shape)
                .into_iter()
                .any(|other| holds(&self.units[other]) && !self.fill(&self.units[other]))
        };
        let areas: Vec<f32> = self
            .units
            .iter()
            .filter(|unit| !self.fill(unit))
            .filter(is_outermost)
            .map(|unit| unit.shape.area)
            .collect();
        (typical_area(areas.iter().copied()), areas.iter().sum())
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
