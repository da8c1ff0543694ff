//! Prototypes from regions: islands in the ground, segments, and convex pieces of whatever edges enclose.
//!
//! A region that is not convex is eroded until it falls into pieces that are, and each piece is grown back onto the
//! nearest edges. That cuts touching objects at their necks and closes gaps in an outline.

use glam::Vec2;
use rayon::prelude::*;

use super::{MIN_AREA_PX, snap};
use crate::discover::ground::Cover;
use crate::discover::mask::{Mask, Region, Touch};
use crate::discover::picture::Picture;
use crate::discover::relief::STRENGTHS;
use crate::discover::shape::{Shape, region_solidity};
use crate::grid::{Grid, point};

/// A piece that fills this much of its convex hull needs no more cutting.
const CONVEX: f32 = 0.9;

/// The number of masks that are cut into pieces. The first holds the things themselves.
pub const CUTS: usize = 6;

/// The regions that have only ground round them, and their outlines.
pub fn islands(picture: &Picture) -> impl ParallelIterator<Item = (Region, Shape)> {
    let mut things = picture.cover.map(|cover| cover == Cover::Thing);
    // A pale margin encloses the print that it surrounds; a hole or a gap between objects encloses nothing.
    for space in picture.cover.map(|cover| cover == Cover::Doubtful).regions(true, Touch::Sides) {
        if space.area() >= MIN_AREA_PX && is_margin(picture, &space) {
            space.paint(&mut things, true);
        }
    }
    things.fill_holes(|hole| hole.area() < 12);
    let regions = things.regions(true, Touch::Sides);
    let outline = move |region: Region| {
        snap(picture, &Shape::trace(&region, Vec2::ZERO, 1.0)?, (-2, 1)).map(|shape| (region, shape))
    };
    regions.into_par_iter().filter(|region| region.area() >= MIN_AREA_PX).filter_map(outline)
}

/// The segments of every strength. One that has something in a hole comes also with that hole filled.
pub fn segments(picture: &Picture) -> Vec<Shape> {
    let Some(relief) = &picture.relief else { return Vec::new() };
    let mut noted: Vec<usize> = Vec::new();
    let mut regions = Vec::new();
    for strength in 0..STRENGTHS.len() {
        let all = relief.segments.regions(strength);
        noted.resize(all.len(), 0);
        for (region, noted) in all.into_iter().zip(&mut noted) {
            if region.area() >= MIN_AREA_PX.max(*noted + *noted / 12) {
                *noted = region.area();
                regions.push(region);
            }
        }
    }
    let outlines = |region: &Region| {
        let (mut mask, origin) = isolate(region);
        mask.fill_holes(|hole| 30 * hole.area() < region.area() && is_print(picture, hole, origin));
        let open = mask.all(true);
        mask.fill_holes(|hole| is_print(picture, hole, origin));
        let filled = Some(mask.all(true)).filter(|filled| filled.area() > open.area());
        [Some(open), filled].into_iter().flatten().filter_map(move |region| Shape::trace(&region, origin, 1.0))
    };
    regions.par_iter().flat_map_iter(outlines).collect()
}

/// Whether a space wraps round something, as the margin of a page does.
fn is_margin(picture: &Picture, space: &Region) -> bool {
    let (mut mask, _) = isolate(space);
    mask = mask.closed(3);
    let before = mask.area();
    mask.fill_holes(|_| true);
    space.border_contact(&picture.cover) == 0 && mask.area() * 10 > before * 12
}

/// Convex pieces of the things, and of the patches that edges of several strengths enclose, `within` a mask.
pub fn pieces(picture: &Picture, within: &Mask, cuts: usize) -> Vec<Shape> {
    let things = picture.cover.zip(within, |cover, within| within & (cover == Cover::Thing));
    let masks = |index: usize| match index {
        0 => things.clone(),
        1 => things.zip(&picture.salience, |thing, salience| thing & (salience > 0.6)),
        _ => {
            let limit = picture.edge_floor * 1.6 * 2.2f32.powi(index as i32 - 2);
            within.zip(&picture.full().edge, |within, edge| within & (edge.length_squared() < limit * limit))
        }
    };
    (0..cuts)
        .into_par_iter()
        .flat_map_iter(|index| {
            let mut shapes = Vec::new();
            for region in masks(index).regions(true, Touch::Sides) {
                if region.area() >= MIN_AREA_PX / 2 {
                    let (mut mask, origin) = isolate(&region);
                    mask.fill_holes(|hole| is_print(picture, hole, origin));
                    let depth = mask.depth();
                    let mut cutter =
                        Cutter { picture, depth: &depth, origin, is_inset: index >= 2, shapes: &mut shapes };
                    cutter.cut(&mask.all(true), 0.0);
                }
            }
            shapes
        })
        .collect()
}

/// The region alone on a plane with a margin, and where that plane's pixel (0, 0) lies.
fn isolate(region: &Region) -> (Mask, Vec2) {
    const MARGIN: usize = 4;
    let [x1, y1, x2, y2] = region.bounds();
    let mut mask = Grid::filled(x2 - x1 + 1 + 2 * MARGIN, y2 - y1 + 1 + 2 * MARGIN, false);
    for run in &region.runs {
        mask.row_mut(run.y - y1 + MARGIN)[run.start - x1 + MARGIN..run.end - x1 + MARGIN].fill(true);
    }
    (mask, point(x1, y1) - MARGIN as f32)
}

/// Whether a hole shows something other than the ground.
fn is_print(picture: &Picture, hole: &Region, origin: Vec2) -> bool {
    let is_ground = |&(x, y): &(usize, usize)| picture.cover.nearest(origin + point(x, y)) != Some(Cover::Thing);
    hole.pixels().filter(is_ground).count() * 4 <= hole.area()
}

struct Cutter<'a> {
    picture: &'a Picture,
    depth: &'a Grid<f32>,
    origin: Vec2,
    /// Whether the mask stops short of the edges round it.
    is_inset: bool,
    shapes: &'a mut Vec<Shape>,
}

impl Cutter<'_> {
    /// Emits `piece`, which is what an erosion by `eroded_px` left, or else its parts.
    fn cut(&mut self, piece: &Region, eroded_px: f32) {
        let deepest = piece.pixels().map(|at| self.depth[at]).fold(0.0, f32::max);
        if deepest < 3.0 || deepest < 1.25 * eroded_px {
            return;
        }
        let solidity = region_solidity(piece);
        if solidity > CONVEX - 0.1 {
            let inset = if self.is_inset { 1.5 } else { 0.0 };
            let traced = Shape::trace(piece, self.origin, 1.0).and_then(|shape| shape.hull()?.grown(eroded_px + inset));
            let reach = (-2, 2 + (eroded_px / 4.0) as i32);
            let snapped = traced.and_then(|shape| snap(self.picture, &shape, reach));
            self.shapes.extend(snapped.filter(|shape| shape.area >= MIN_AREA_PX as f32));
        }
        if solidity > CONVEX + 0.04 {
            return;
        }
        // Erode until the piece breaks, or much of it is gone.
        let mut limit = eroded_px;
        while limit < 0.8 * deepest {
            limit += (0.25 * limit).max(1.0);
            let parts = piece.filtered(|x, y| self.depth[(x, y)] > limit).connected(Touch::Sides);
            if parts.iter().filter(|part| part.area() >= 4).count() > 1 || limit > 2.0 * eroded_px + 2.0 {
                return parts.iter().for_each(|part| self.cut(part, limit));
            }
        }
    }
}
