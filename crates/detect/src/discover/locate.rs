//! Stage 4: looks for a prototype at every position and angle, with the sweep of the template search.
//!
//! Edges alone are weak evidence in a heap, so half of the probes read how like the prototype's colours the picture is.

use std::f32::consts::TAU;

use glam::{Affine2, Mat2, Vec2, Vec3A};
use rayon::prelude::*;

use super::align::{align, decompose};
use super::ground::Cover;
use super::layer::{from_layer, to_layer};
use super::mask::Mask;
use super::picture::Picture;
use super::prototype::Prototype;
use super::shape::Shape;
use super::tone::colour_gap_squared;
use crate::edges::EdgePoint;
use crate::grid::{Grid, point};
use crate::numbers::{ramp, spread};
use crate::search::response::{FULL_RESPONSE, Response};
use crate::search::sweep::{Peak, Probe, Reads, Sweep, even_angles, sweep};

const COLOUR_PROBES: usize = 48;
const MOST_COLOURS: usize = 6;
/// No prototype is tried in more places than would be needed for this many copies.
const MOST_ROOM: f32 = 3000.0;
/// How many of the best angles are tried at one place.
const ANGLES_A_PLACE: usize = 3;
/// Perspective changes a copy's size by at most this factor, and stretches it by at most this share.
const MOST_GROWTH: f32 = 1.25;
const MOST_SHEAR: f32 = 0.12;

/// What a search looks for.
#[derive(Clone, Copy, PartialEq)]
pub enum Search {
    /// The prototype's edges and colours.
    First,
    /// The same with less caution, where little else is left.
    Again,
    /// Its outline alone. Cards, tiles and pages of different kinds share that.
    Outline,
}

impl Search {
    /// The least score in the sweep, which a half-hidden copy reaches, and the share of its edges that it must show.
    fn demands(self) -> (f32, f32) {
        match self {
            Self::First => (0.46, 0.33),
            Self::Again => (0.38, 0.16),
            Self::Outline => (0.36, 0.25),
        }
    }

    fn edges(self, prototype: &Prototype, layer: usize) -> &[EdgePoint] {
        let all = prototype.edges(layer);
        if self == Self::Outline { &all[..all.partition_point(|edge| !edge.signed)] } else { all }
    }
}

/// Poses at which the prototype may lie, most promising first. `wanted` says for each cell whether it still needs
/// explaining.
pub fn locate(picture: &Picture, prototype: &Prototype, wanted: &Mask, search: Search) -> Vec<Affine2> {
    let layer = prototype.sweep_layer();
    let (pitch, centre) = ((1 << layer) as f32, prototype.shape.centre);
    let (palette, mut probes) = colour_probes(prototype, if search == Search::Outline { 12 } else { COLOUR_PROBES });
    let edges = search.edges(prototype, layer);
    probes.extend(spread(edges, 80).map(|edge| Probe::from(&edge)));
    probes.iter_mut().for_each(|probe| probe.position = (probe.position - centre) / pitch);

    let orientations =
        if search == Search::Outline { picture.outline_orientations(layer) } else { picture.orientations(layer) };
    let colour = &picture.layers[layer].colour;
    let place = |x, y| from_layer(point(x, y), layer);
    let open = Grid::from_fn(colour.width, colour.height, |x, y| {
        picture.cell(place(x, y)).is_some_and(|cell| wanted.data[cell])
    });
    let runs = open.all(true).runs;
    let planes: Vec<Response> = palette
        .iter()
        .map(|&swatch| {
            let mut plane = Response::zeros(orientations.layout());
            for run in &runs {
                let responses = &mut plane.row_mut(run.y)[run.start..run.end];
                for (response, &seen) in responses.iter_mut().zip(&colour.row(run.y)[run.start..run.end]) {
                    *response = (likeness(swatch, seen) * f32::from(FULL_RESPONSE)) as u8;
                }
            }
            plane
        })
        .collect();
    let look = open.dilated((0.5 * prototype.shape.radius / pitch) as usize).map(u8::from);
    let peaks = sweep(&Sweep {
        orientations,
        fixed: &planes.iter().collect::<Vec<_>>(),
        probes: &probes,
        angles_rad: &if prototype.is_plain_disc() {
            vec![0.0]
        } else {
            even_angles(TAU, prototype.shape.radius / pitch, 1.4)
        },
        look: Some(&look.data),
        min_score: search.demands().0,
        max_peaks: usize::MAX,
    });

    let room = (wanted.area() as f32 * 4.0 / prototype.shape.area).min(MOST_ROOM);
    let starts = thin(&peaks, prototype.shape.area.sqrt() / pitch, 16 + (2.3 * room) as usize);
    let starts = starts.into_iter().map(|peak| {
        let turn = Mat2::from_angle(-peak.pose.angle_rad);
        (Affine2::from_mat2_translation(turn, from_layer(peak.pose.center, layer) - turn * centre), layer)
    });
    let starts: Vec<_> =
        prototype.hints.iter().filter(|_| search != Search::Outline).map(|&hint| (hint, 0)).chain(starts).collect();
    let is_source = |pose: Affine2| {
        pose_gap(&prototype.shape, pose, Affine2::IDENTITY) < 3.0
            || pose.transform_point2(centre).distance(centre) < 0.1 * prototype.shape.radius
    };
    let settled = starts
        .into_par_iter()
        .filter(|start| !is_source(start.0))
        .filter_map(|(start, layer)| settle(picture, prototype, wanted, start, layer, search));
    let mut poses: Vec<Affine2> = Vec::new();
    for pose in settled.collect::<Vec<_>>() {
        if !is_source(pose) && !poses.iter().rev().take(200).any(|&other| pose_gap(&prototype.shape, other, pose) < 2.0)
        {
            poses.push(pose);
        }
    }
    poses
}

/// The farthest that any point of the shape lies from itself under the two poses, roughly.
pub fn pose_gap(shape: &Shape, a: Affine2, b: Affine2) -> f32 {
    let centre = shape.centre;
    a.transform_point2(centre).distance(b.transform_point2(centre))
        + a.matrix2.x_axis.distance(b.matrix2.x_axis) * shape.radius
}

/// Aligns a rough pose, from layer `top` down, and gives up as soon as it looks wrong.
fn settle(
    picture: &Picture,
    prototype: &Prototype,
    wanted: &Mask,
    start: Affine2,
    top: usize,
    search: Search,
) -> Option<Affine2> {
    if !is_plausible(picture, prototype, wanted, start, top) {
        return None;
    }
    let min_matched = search.demands().1;
    let few = |layer: usize| spread(search.edges(prototype, layer), 48).collect::<Vec<_>>();
    let mut pose = align(picture, top, &few(top), start, 2).0;
    for layer in (0..=top.saturating_sub(1)).rev() {
        let (aligned, matched) = align(picture, layer, &few(layer), pose, 2);
        pose = aligned;
        if matched < min_matched {
            return None;
        }
    }
    let (pose, matched) = align(picture, 0, search.edges(prototype, 0), pose, 1);
    let (_, scale, shear) = decompose(pose.matrix2);
    (matched > 0.8 * min_matched && scale.max(1.0 / scale) < MOST_GROWTH && shear.length() < MOST_SHEAR).then_some(pose)
}

/// Whether little of the prototype lies on the ground, and enough of it on something of its colour that needs it.
fn is_plausible(picture: &Picture, prototype: &Prototype, wanted: &Mask, pose: Affine2, layer: usize) -> bool {
    let (mut lost, mut needed, mut count) = (0.0, 0.0, 0.0);
    for &(at, colour) in prototype.swatches.iter().step_by(2) {
        let at = pose.transform_point2(at);
        let like = picture.layers[layer.min(1)]
            .colour
            .nearest(to_layer(at, layer.min(1)))
            .map_or(0.0, |seen| likeness(colour, seen));
        lost += f32::from(picture.cover.nearest(at).is_none_or(|cover| cover != Cover::Thing && like < 0.7));
        needed += if picture.cell(at).is_some_and(|cell| wanted.data[cell]) { 0.15 + like } else { 0.0 };
        count += 1.0;
    }
    lost < 0.33 * count && needed > 0.14 * count
}

/// How alike two colours are before any change of light has been fitted, from 0 to 1.
#[inline]
pub fn likeness(expected: Vec3A, seen: Vec3A) -> f32 {
    let strictness = (250.0 + 0.004 * expected.length_squared()).recip();
    ramp(colour_gap_squared(expected, seen) * strictness, 5.0, 1.0)
}

/// The prototype's commonest colours, and probes that read them.
fn colour_probes(prototype: &Prototype, count: usize) -> (Vec<Vec3A>, Vec<Probe>) {
    let layer = prototype.sweep_layer();
    let mut left: Vec<(Vec2, Vec3A)> =
        spread(&prototype.swatches, count).map(|(at, _)| (at, prototype.colour(at, layer))).collect();
    let (mut palette, mut probes) = (Vec::new(), Vec::new());
    while palette.len() < MOST_COLOURS {
        let is_near = |a: Vec3A, b: Vec3A| likeness(a, b) > 0.85;
        let followers = |colour: Vec3A| left.iter().filter(move |other| is_near(colour, other.1));
        let Some(&(_, leader)) = left.iter().max_by_key(|swatch| followers(swatch.1).count()) else { break };
        let mean = followers(leader).map(|swatch| swatch.1).sum::<Vec3A>() / followers(leader).count() as f32;
        probes.extend(followers(leader).map(|swatch| Probe { position: swatch.0, reads: Reads::Fixed(palette.len()) }));
        palette.push(mean);
        left.retain(|swatch| !is_near(leader, swatch.1));
    }
    (palette, probes)
}

/// The best `count` peaks, but only a few at one place, and none that is a faint echo of a better one close by.
fn thin(peaks: &[Peak], size_px: f32, count: usize) -> Vec<Peak> {
    let reach = (0.25 * size_px).max(2.0);
    let mut buckets: std::collections::HashMap<(i32, i32), Vec<Peak>> = Default::default();
    let mut kept = Vec::new();
    for peak in peaks {
        let at = peak.pose.center;
        let bucket = (at / (2.0 * reach) - 0.5).floor().as_ivec2();
        let around = [(0, 0), (1, 0), (0, 1), (1, 1)].map(|(x, y)| buckets.get(&(bucket.x + x, bucket.y + y)));
        let rivals = around.into_iter().flatten().flatten().filter(|other| at.distance(other.pose.center) < reach);
        let (count_near, best) = rivals.fold((0, 0.0f32), |(count, best), other| (count + 1, best.max(other.score)));
        if count_near < ANGLES_A_PLACE && peak.score > 0.88 * best {
            let own = (at / (2.0 * reach)).floor().as_ivec2();
            buckets.entry(own.into()).or_default().push(*peak);
            kept.push(*peak);
            if kept.len() == count {
                break;
            }
        }
    }
    kept
}
