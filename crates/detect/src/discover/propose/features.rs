//! Oriented corners, and which of them look alike.
//!
//! A descriptor is the picture on three rings round a corner, turned to the corner's main edge direction. The ground
//! is blanked, so that a corner of an outline looks the same on any part of a patterned cloth.

use std::f32::consts::TAU;

use fearless_simd::{Level, Simd, dispatch};
use fearless_simd_macros::simd;
use glam::{Vec2, Vec3A};
use rayon::prelude::*;

use crate::discover::ground::Cover;
use crate::discover::layer::{from_layer, luma, to_layer};
use crate::discover::picture::Picture;
use crate::edges::peak_offset;
use crate::grid::{Grid, point};

/// The radius in pixels and the number of samples of each ring.
const RINGS: [(f32, usize); 4] = [(2.5, 8), (5.0, 12), (8.0, 12), (12.0, 8)];
const SAMPLES: usize = 40;
const LENGTH: usize = 128;
/// One sample that differs counts for at most this much, since it may lie on another object.
const MOST_DIFFERENCE: u8 = 28;
/// Each feature is paired with this many of the most similar ones.
const PARTNERS: usize = 4;
/// In a regular pattern hundreds choose the same partner, and their votes would take quadratic time.
const MOST_PAIRS: usize = 16;
/// In a crowded picture it is compared with this many only, from the nearest rows, to keep the cost linear.
const NEIGHBOURS: usize = 1500;
const ANGLE_BINS: usize = 24;

pub struct Feature {
    pub at: Vec2,
    /// Clockwise on screen.
    pub angle_rad: f32,
    descriptor: [u8; LENGTH],
}

/// Two features that look alike.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Match {
    pub difference: u16,
    pub from: usize,
    pub to: usize,
}

pub fn features(picture: &Picture) -> Vec<Feature> {
    let rings: Vec<Vec2> = RINGS
        .iter()
        .flat_map(|&(radius, count)| (0..count).map(move |i| Vec2::from_angle(TAU * i as f32 / count as f32) * radius))
        .collect();
    corners(picture)
        .into_par_iter()
        .flat_map_iter(|at| {
            let rings = &rings;
            let feature =
                move |angle_rad| Feature { at, angle_rad, descriptor: describe(picture, rings, at, angle_rad) };
            directions(picture, at).into_iter().map(feature)
        })
        .collect()
}

/// The local maxima of the smaller eigenvalue of the edges' structure tensor (Shi and Tomasi).
fn corners(picture: &Picture) -> Vec<Vec2> {
    // Dividing by the magnitude lets a faint edge make a corner with a strong one.
    let square = |edge: Vec2| Vec3A::new(edge.x * edge.x, edge.x * edge.y, edge.y * edge.y) / (edge.length() + 2.0);
    let tensor = picture.full().edge.halved_by(|four| four.into_iter().map(square).sum::<Vec3A>() / 4.0).blurred();
    let response: Grid<f32> = tensor.map(|t| (t.x + t.z) / 2.0 - Vec2::new((t.x - t.z) / 2.0, t.y).length());
    let highest = response.filter3(|a, b, c| a.max(b).max(c));
    let mut corners = Vec::new();
    for (x, y, value) in response.pixels() {
        if value >= highest[(x, y)] && value > 0.3 * picture.edge_floor + 0.3 {
            let beside = |dx: i32, dy: i32| response.get(x as i32 + dx, y as i32 + dy).unwrap_or(0.0);
            let offset = |before, after| peak_offset(before, value, after);
            let peak =
                point(x, y) + Vec2::new(offset(beside(-1, 0), beside(1, 0)), offset(beside(0, -1), beside(0, 1)));
            corners.push(from_layer(peak, 1));
        }
    }
    corners.retain(|&at| picture.cover.nearest(at).is_some_and(|cover| cover != Cover::Ground));
    corners
}

/// The one or two commonest edge directions near a place.
fn directions(picture: &Picture, at: Vec2) -> Vec<f32> {
    let mut bins = [0.0f32; ANGLE_BINS];
    for offset in (-3..=3).flat_map(|y| (-3..=3).map(move |x| Vec2::new(x as f32, y as f32))) {
        let closeness = 1.0 - offset.length_squared() / 12.0;
        if let Some(edge) = picture.full().edge.nearest(at + offset * 1.5).filter(|_| closeness > 0.0) {
            let place = (edge.to_angle() / TAU + 1.0) * ANGLE_BINS as f32;
            let (bin, weight) = (place as usize, closeness * edge.length());
            bins[bin % ANGLE_BINS] += weight * (1.0 - (place - bin as f32));
            bins[(bin + 1) % ANGLE_BINS] += weight * (place - bin as f32);
        }
    }
    let around =
        |bins: &[f32; ANGLE_BINS], i: usize| (bins[(i + ANGLE_BINS - 1) % ANGLE_BINS], bins[(i + 1) % ANGLE_BINS]);
    let bins: [f32; ANGLE_BINS] = std::array::from_fn(|i| around(&bins, i).0 + around(&bins, i).1 + 2.0 * bins[i]);
    let mut peaks: Vec<usize> =
        (0..ANGLE_BINS).filter(|&i| bins[i] > around(&bins, i).0 && bins[i] >= around(&bins, i).1).collect();
    peaks.sort_by(|&a, &b| bins[b].total_cmp(&bins[a]));
    let angle = |&i: &usize| {
        let (before, after) = around(&bins, i);
        (i as f32 + peak_offset(before, bins[i], after)) * TAU / ANGLE_BINS as f32
    };
    peaks.iter().take(2).filter(|&&i| bins[i] > 0.7 * bins[peaks[0]]).map(angle).collect()
}

fn describe(picture: &Picture, rings: &[Vec2], at: Vec2, angle_rad: f32) -> [u8; LENGTH] {
    let turn = Vec2::from_angle(angle_rad);
    let samples: [Option<Vec3A>; SAMPLES] = std::array::from_fn(|i| {
        let place = at + turn.rotate(rings[i]);
        let layer = usize::from(i >= RINGS[0].1);
        let is_thing = picture.cover.nearest(place)? != Cover::Ground;
        is_thing.then(|| picture.layers[layer].colour.sample(to_layer(place, layer)))
    });
    let inner = || samples[..RINGS[0].1 + RINGS[1].1].iter().flatten().map(|&colour| luma(colour));
    let count = inner().count().max(1) as f32;
    let mean = inner().sum::<f32>() / count;
    let contrast = (inner().map(|value| (value - mean).powi(2)).sum::<f32>() / count).sqrt() + 8.0;
    let mut descriptor = [(mean / 3.0) as u8; LENGTH];
    for (i, sample) in samples.into_iter().enumerate() {
        let [light, red, blue] = sample.map_or([0.0, 128.0, 128.0], |c| {
            let hue = 70.0 / (luma(c) + 80.0);
            [
                128.0 + 24.0 * (luma(c) - mean) / contrast,
                128.0 + hue * (c.x - c.y),
                128.0 + hue * (c.z - (c.x + c.y) / 2.0),
            ]
        });
        (descriptor[i], descriptor[SAMPLES + i], descriptor[2 * SAMPLES + i]) = (light as u8, red as u8, blue as u8);
    }
    descriptor
}

/// Pairs each feature with those that look most like it, most alike first. Each pair appears once.
pub fn matches(features: &[Feature]) -> Vec<Match> {
    let level = Level::new();
    let mut matches: Vec<Match> = (0..features.len())
        .into_par_iter()
        .flat_map_iter(|from| dispatch!(level, simd => partners(simd, features, from)))
        .filter(|pair| pair.difference < u16::MAX)
        .map(|pair| Match { from: pair.from.min(pair.to), to: pair.from.max(pair.to), ..pair })
        .collect();
    matches.sort_unstable();
    matches.dedup();
    let mut uses = vec![0; features.len()];
    matches.retain(|pair| {
        let is_kept = uses[pair.from].max(uses[pair.to]) < MOST_PAIRS;
        uses[pair.from] += usize::from(is_kept);
        uses[pair.to] += usize::from(is_kept);
        is_kept
    });
    matches
}

#[simd]
fn partners<S: Simd>(_: S, features: &[Feature], from: usize) -> [Match; PARTNERS] {
    let own = &features[from];
    let mut best = [Match { difference: u16::MAX, from, to: from }; PARTNERS];
    let first = from.saturating_sub(NEIGHBOURS / 2).min(features.len().saturating_sub(NEIGHBOURS));
    for (to, other) in features.iter().enumerate().skip(first).take(NEIGHBOURS) {
        let gaps: [u8; LENGTH / 2] = std::array::from_fn(|i| {
            let gap = |i: usize| own.descriptor[i].abs_diff(other.descriptor[i]).min(MOST_DIFFERENCE);
            gap(i) + gap(i + LENGTH / 2)
        });
        let difference = gaps.iter().map(|&gap| u32::from(gap)).sum::<u32>() as u16;
        if difference < best[PARTNERS - 1].difference && own.at.distance_squared(other.at) > 64.0 {
            best[PARTNERS - 1] = Match { difference, from, to };
            best.sort_unstable();
        }
    }
    best
}
