//! A set of pixels that may be an object or a piece of one, and how it looks when laid on another copy.

use glam::{Affine2, Vec2, Vec3A};

use crate::discover::ground::Cover;
use crate::discover::locate::likeness;
use crate::discover::mask::Region;
use crate::discover::picture::Picture;
use crate::discover::shape::{RimPoint, Shape};
use crate::discover::tone::agreement;
use crate::grid::point;
use crate::numbers::spread;

const SAMPLES: usize = 32;
const RIM_POINTS: usize = 56;

/// Where a part comes from. The number is an object's index.
#[derive(Clone, Copy, PartialEq)]
pub enum Origin {
    /// Nothing explains it.
    Loose,
    /// It is all that shows of this object.
    Object(usize),
    /// It is the rest of a larger candidate that fits over this object.
    Rest(usize),
    /// Another copy of this object was given the like.
    Echo(usize),
}

pub struct Part {
    pub origin: Origin,
    pub region: Region,
    pub shape: Shape,
    /// Even samples of its pixels, with their colours, and of its outline.
    pub samples: Vec<(Vec2, Vec3A)>,
    pub rim: Vec<RimPoint>,
    /// Along its length, as the mean square of the offsets taken as complex numbers: 1 for a line and 0 for a disc.
    pub axis: Vec2,
}

/// What the picture shows where a motion takes a part. All are shares.
#[derive(Clone, Copy, Default)]
pub struct Echo {
    pub motion: Affine2,
    pub on_ground: f32,
    /// The same colours; the same colours and edges; an edge along the outline.
    pub colours: f32,
    pub print: f32,
    pub outline: f32,
}

impl Part {
    /// `None` for a mere crumb.
    pub fn new(picture: &Picture, region: Region, origin: Origin) -> Option<Self> {
        let step = (region.area() >= 4).then(|| (region.area() / SAMPLES) | 1)?;
        let samples: Vec<_> =
            region.pixels().step_by(step).map(|at| (point(at.0, at.1), picture.full().colour[at])).collect();
        let middle = samples.iter().map(|sample| sample.0).sum::<Vec2>() / samples.len() as f32;
        let shape = Shape::trace(&region, Vec2::ZERO, 1.0).or_else(|| Shape::circle(middle, 2.5))?;
        let squares = || samples.iter().map(|&(at, _)| (at - middle).rotate(at - middle));
        let axis = squares().sum::<Vec2>() / (squares().map(Vec2::length).sum::<f32>() + 1.0);
        let rim = spread(&shape.rim().collect::<Vec<_>>(), RIM_POINTS).collect();
        Some(Self { origin, region, shape, samples, rim, axis })
    }

    /// The mean over the samples.
    pub fn mean(&self, value: impl Fn(Vec2, Vec3A) -> f32) -> f32 {
        self.samples.iter().map(|&(at, colour)| value(at, colour)).sum::<f32>() / self.samples.len() as f32
    }

    /// The mean over the outline.
    pub fn rim_mean(&self, value: impl Fn(RimPoint) -> f32) -> f32 {
        self.rim.iter().copied().map(value).sum::<f32>() / self.rim.len() as f32
    }

    /// Lays the part down by a motion that is exact at `pivot`, and may be the more wrong the farther from it.
    pub fn echo(&self, picture: &Picture, motion: Affine2, pivot: Vec2) -> Echo {
        let full = picture.full();
        let arm = motion.matrix2 * (self.shape.centre - pivot);
        let play = 0.02 * arm + 0.6 * arm.normalize_or_zero();
        let shifted = |shift: Vec2| {
            let motion = Affine2::from_translation(shift) * motion;
            let like = |at, colour| {
                full.colour.nearest(motion.transform_point2(at)).map_or(0.0, |seen| likeness(colour, seen))
            };
            (self.mean(like), motion)
        };
        let shifts = [play.perp(), -play.perp(), 2.0 * play.perp(), -2.0 * play.perp(), play, -play];
        let better = |best: (f32, Affine2), next: (f32, Affine2)| if next.0 > best.0 + 0.02 { next } else { best };
        let (colours, motion) = shifts.into_iter().map(shifted).fold(shifted(Vec2::ZERO), better);
        let on_ground = |at: Vec2, _| {
            let there = motion.transform_point2(at);
            let is_clear = || !picture.is_near_thing((there.x + 0.5) as usize, (there.y + 0.5) as usize);
            f32::from(picture.cover.nearest(there) == Some(Cover::Ground) && is_clear())
        };
        let print = |at: Vec2, colour| {
            let (there, edge) =
                (motion.transform_point2(at), motion.matrix2 * full.edge.nearest(at).unwrap_or_default());
            agreement((colour, edge), (full.colour.sample(there), full.edge.sample(there)), picture.edge_floor)
        };
        let outline =
            |rim: RimPoint| picture.edge_support(motion.transform_point2(rim.at), motion.matrix2 * rim.outward);
        let mut echo = Echo { motion, on_ground: self.mean(on_ground), colours, ..Echo::default() };
        if colours > 0.15 {
            (echo.print, echo.outline) = (self.mean(print), self.rim_mean(outline));
        }
        echo
    }
}
