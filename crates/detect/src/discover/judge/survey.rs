//! What the picture says about one outline where it lies, without any other copy.

use std::f32::consts::PI;

use glam::{Vec2, Vec3A};

use crate::discover::frame::WORKING_PIXELS;
use crate::discover::ground::Cover;
use crate::discover::mask::Region;
use crate::discover::picture::{CELL_PX, Picture};
use crate::discover::prototype::Source;
use crate::discover::relief::Relief;
use crate::discover::shape::{RimPoint, Shape};
use crate::grid::point;
use crate::numbers::ramp;

/// The shares of an outline that show something.
#[derive(Clone, Copy, Default)]
pub struct Rim {
    /// Any outline, and its own.
    pub closure: f32,
    own: f32,
    /// Ground beyond it, and the picture's border.
    pub exposure: f32,
    cut: f32,
    /// The mean outline score, and where that is low.
    score: f32,
    faint: f32,
    /// Within a heap, where it lies on top and where beneath.
    upper: f32,
    lower: f32,
}

impl Rim {
    pub fn new(picture: &Picture, shape: &Shape) -> Self {
        let (mut rim, share) = (Self::default(), 1.0 / shape.rim().count() as f32);
        for RimPoint { at, outward } in shape.rim() {
            let cue = picture.cue_across(at, outward);
            let (support, is_own) = picture.outline_at(at, outward, cue);
            rim.closure += share * support;
            rim.own += share * support * is_own;
            rim.score += share * cue.outline;
            rim.faint += share * ramp(cue.outline, 0.4, 0.15);
            match picture.cover.nearest(at + outward * 3.0) {
                None => rim.cut += share,
                Some(Cover::Ground) => rim.exposure += share,
                Some(_) => {
                    rim.upper += share * cue.downhill.dot(outward).max(0.0);
                    rim.lower -= share * cue.downhill.dot(outward).min(0.0);
                }
            }
        }
        rim
    }
}

/// What lies within an outline.
pub struct Survey {
    pub solidity: f32,
    /// The mean colour.
    pub colour: Vec3A,
    /// The shares of the area that show the ground, and a thing.
    pub on_ground: f32,
    pub on_things: f32,
    /// As [`crossing`] gives it.
    pub crossing: Vec2,
    /// How far the colours lie from the mean.
    scatter: f32,
    /// An even sample of the pixels, by their indices.
    pixels: Vec<usize>,
}

/// The length of the faint and of the clear outlines that run through a shape, over the root of its area. `weight` says
/// how much a place counts.
pub fn crossing(picture: &Picture, shape: &Shape, weight: impl Fn(Vec2) -> f32) -> Vec2 {
    let (Some(inner), Some(Relief { cues, .. })) = (shape.grown(-3.0), &picture.relief) else { return Vec2::ZERO };
    let outline = |(x, y): (usize, usize)| {
        let at = (x * CELL_PX, y * CELL_PX);
        let score = cues[at].outline;
        if score < 0.15 {
            return Vec2::ZERO;
        }
        Vec2::new(ramp(score, 0.15, 0.45), ramp(score, 0.5, 0.85)) * weight(point(at.0, at.1))
    };
    // An outline is a cell wide.
    picture.cells_in(&inner).pixels().map(outline).sum::<Vec2>() * CELL_PX as f32 / shape.area.sqrt()
}

impl Survey {
    pub fn new(picture: &Picture, shape: &Shape, cells: &Region) -> Self {
        let pixel = |(x, y): (usize, usize)| (y * picture.cover.width + x) * CELL_PX;
        let pixels: Vec<usize> = cells.pixels().step_by((cells.area() / 200) | 1).map(pixel).collect();
        let (count, colours) = (pixels.len().max(1) as f32, || pixels.iter().map(|&at| picture.full().colour.data[at]));
        let showing = |cover| pixels.iter().filter(|&&at| picture.cover.data[at] == cover).count() as f32 / count;
        let colour = colours().sum::<Vec3A>() / count;
        Self {
            solidity: shape.solidity(),
            colour,
            crossing: crossing(picture, shape, |_| 1.0),
            on_ground: showing(Cover::Ground),
            on_things: showing(Cover::Thing),
            scatter: colours().map(|other| other.distance(colour)).sum::<f32>() / count,
            pixels,
        }
    }

    /// All of it, for a judge.
    pub fn measures(&self, picture: &Picture, shape: &Shape, rim: Rim, source: Source) -> Vec<f32> {
        let (&Self { solidity, on_ground, on_things, crossing, scatter, .. }, size) = (self, shape.area.sqrt());
        let length = shape.perimeter() / size;
        let mut measures = vec![
            (shape.area / picture.typical_segment()).ln(),
            (shape.area / picture.cover.data.len().min(WORKING_PIXELS as usize) as f32).ln(),
            (1.01 - solidity).ln(),
            shape.area / (PI * shape.radius * shape.radius),
            length.ln(),
            f32::from(shape.is_solid()),
            shape.squareness().length(),
            shape.notches().sqrt(),
            rim.closure,
            rim.own,
            rim.exposure,
            rim.cut.sqrt(),
            rim.score,
            (rim.faint * length).sqrt(),
            (rim.upper * length).sqrt(),
            (rim.lower * length).sqrt(),
            crossing.x.sqrt(),
            crossing.y.sqrt(),
            on_ground.sqrt(),
            on_things,
            (scatter + 3.0).ln(),
        ];
        let sources = [Source::Island, Source::Segment, Source::Figure, Source::Motion, Source::Consensus];
        measures.extend(sources.map(|other| f32::from(other == source)));
        if let Some(Relief { segments, .. }) = &picture.relief {
            let samples: Vec<_> = self.pixels.iter().map(|&at| (at, 1.0)).collect();
            for [_, _, largest, cut] in [2, 4, 6].map(|strength| segments.shares(strength, shape.area, &samples)) {
                measures.extend([largest, cut]);
            }
        }
        measures
    }
}
