//! Stage 2: several independent sources of prototypes.

pub mod corners;
pub mod features;
mod figures;
pub mod motions;
pub mod proposal;
pub mod regions;
mod rings;
pub mod units;

use glam::Vec2;

use super::ground::Cover;
use super::picture::Picture;
use super::prototype::Source;
use super::shape::Shape;
use corners::Corners;
use proposal::{Proposal, rank};
use units::Units;

/// Nothing smaller is an object, in working pixels.
pub const MIN_AREA_PX: usize = 50;

/// What the edges of a picture suggest.
pub struct Outlines {
    pub proposals: Vec<Proposal>,
    pub units: Units,
    pub corners: Corners,
}

pub fn outlines(picture: &Picture, islands: Vec<Shape>) -> Outlines {
    let not_ground = picture.cover.map(|cover| cover != Cover::Ground);
    let (pieces, (figures, corners)) =
        rayon::join(|| regions::pieces(picture, &not_ground, regions::CUTS), || figures::figures(picture));
    let sources = [(islands, Source::Island), (figures, Source::Figure), (pieces, Source::Outline)];
    let shapes = sources.into_iter().flat_map(|(shapes, source)| shapes.into_iter().map(move |shape| (shape, source)));
    let mut proposals = rank(picture, shapes.collect());
    rings::pierce(picture, &mut proposals);
    Outlines { units: Units::new(picture, &proposals), proposals, corners }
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
