//! Stage 3: several independent sources of prototypes.

pub mod features;
mod figures;
pub mod motions;
pub mod proposal;
pub mod regions;
pub mod units;

use glam::Vec2;
use rayon::prelude::*;

use super::picture::Picture;
use super::prototype::Source;
use super::shape::Shape;
use proposal::{Proposal, rank};

/// Nothing smaller is an object, in working pixels.
pub const MIN_AREA_PX: usize = 50;

/// What the outlines of a picture suggest.
pub fn outlines(picture: &Picture) -> Vec<Proposal> {
    let islands = || regions::islands(picture).map(|island| island.1).collect();
    let ((islands, segments), figures) =
        rayon::join(|| (islands(), regions::segments(picture)), || figures::figures(picture));
    let sources = [(islands, Source::Island), (segments, Source::Segment), (figures, Source::Figure)];
    let shapes = sources.into_iter().flat_map(|(shapes, source)| shapes.into_iter().map(move |shape| (shape, source)));
    rank(picture, shapes.collect())
}

/// How much an edge across `outward` at `at` speaks for an outline there, from 0 to 1.
pub fn edge_evidence(picture: &Picture, at: Vec2, outward: Vec2) -> f32 {
    let strength = picture.full().edge.sample(at).dot(outward).abs();
    strength / (strength + 3.0 * picture.edge_floor + 2.0)
}

/// Moves an outline onto the edges near it.
pub fn snap(picture: &Picture, shape: &Shape, reach_px: (i32, i32)) -> Option<Shape> {
    shape.snapped(reach_px, |at, outward| edge_evidence(picture, at, outward))
}
