//! A suggested outline, and which of many to try first.

use glam::Vec3A;
use rayon::prelude::*;

use crate::discover::judge::PROPOSALS;
use crate::discover::judge::survey::{Rim, Survey};
use crate::discover::nearby::Nearby;
use crate::discover::picture::Picture;
use crate::discover::prototype::Source;
use crate::discover::shape::Shape;
use crate::numbers::ramp;

#[derive(Clone)]
pub struct Proposal {
    pub shape: Shape,
    pub source: Source,
    /// The share of the outline that lies on an edge.
    pub closure: f32,
    /// The share of the outline that has ground outside it.
    pub exposure: f32,
    /// The length of the clear outlines that run through it, over the root of its area.
    crossing: f32,
    /// What the picture says of it, for a judge.
    pub measures: Vec<f32>,
    /// How likely it is to be a whole object.
    pub promise: f32,
    pub solidity: f32,
    /// The mean colour.
    pub colour: Vec3A,
    /// The cells inside, in rising order.
    pub cells: Vec<u32>,
}

impl Proposal {
    pub fn new(picture: &Picture, shape: Shape, source: Source) -> Option<Self> {
        let rim = Rim::new(picture, &shape);
        let least = match source {
            Source::Outline | Source::Figure => 0.65,
            Source::Motion | Source::Segment => 0.5,
            Source::Island | Source::Consensus => 0.0,
        };
        if rim.closure < least {
            return None;
        }
        let region = picture.cells_in(&shape);
        let survey = Survey::new(picture, &shape, &region);
        let Survey { solidity, colour, on_ground, on_things, crossing, .. } = survey;
        (on_ground < 0.17 && on_things > 0.05).then_some(())?;
        let cells = region.pixels().map(|(x, y)| (y * picture.worth.width + x) as u32).collect();
        let measures =
            if picture.relief.is_some() { survey.measures(picture, &shape, rim, source) } else { Vec::new() };
        let promise = match picture.relief {
            Some(_) => picture.ask(&PROPOSALS, &measures, || picture.pixels_in(&shape)),
            // Without the outline score, a clean and convex outline is the best sign.
            None => (0.3 + 0.5 * ramp(solidity, 0.88, 0.98)) * (0.05 + ramp(rim.closure, 0.65, 0.97).powi(2)),
        };
        let Rim { closure, exposure, .. } = rim;
        Some(Self {
            shape,
            source,
            closure,
            exposure,
            crossing: crossing.y,
            measures,
            promise,
            solidity,
            colour,
            cells,
        })
    }

    /// How much it is likely to explain. What has something lying on it makes a poor prototype.
    pub fn worth(&self) -> f32 {
        self.promise.powf(1.3) * self.shape.area.powf(0.55) / (1.0 + self.crossing)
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
        is_same_size && self.colour.distance(other.colour) < 45.0 || 2 * self.shared(other) > self.cells.len()
    }

    fn repeats(&self, other: &Self) -> bool {
        let (own, others) = (self.cells.len(), other.cells.len());
        let is_as_long = (self.shape.radius / other.shape.radius).ln().abs() < 0.1;
        is_as_long && own.min(others) * 100 > own.max(others) * 88 && self.shared(other) * 100 > own.max(others) * 88
    }
}

/// The distinct proposals, large and promising ones first.
pub fn rank(picture: &Picture, shapes: Vec<(Shape, Source)>) -> Vec<Proposal> {
    let mut all: Vec<_> =
        shapes.into_par_iter().filter_map(|(shape, source)| Proposal::new(picture, shape, source)).collect();
    all.sort_by(|a, b| (b.promise * b.shape.area).total_cmp(&(a.promise * a.shape.area)));
    let (mut distinct, mut nearby) = (Vec::<Proposal>::new(), Nearby::new(picture));
    for proposal in all {
        if !nearby.around(&proposal.shape).into_iter().any(|other| proposal.repeats(&distinct[other])) {
            nearby.insert(distinct.len(), &proposal.shape);
            distinct.push(proposal);
        }
    }
    distinct
}
