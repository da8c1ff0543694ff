//! The edges that the ground cannot cross.
//!
//! An outline is sharp, long, and unlike the ground's own texture. The six numbers of a colour gradient
//! are whitened by their covariance over the calmer part of the picture, so that wood grain counts for
//! little and a faint change of hue across it for much. Differences over one and over three pixels then
//! tell a step from a ramp, such as a shadow's edge or a mottle.

use fearless_simd::{Level, Simd, dispatch};
use fearless_simd_macros::simd;
use glam::Vec3A;
use nalgebra::{Matrix6, Vector6};
use rayon::prelude::*;

use crate::discover::mask::{Mask, Touch};
use crate::grid::Grid;
use crate::numbers::{median, quantile, ramp};

/// Compression and rounding leave this much in a gradient even where the picture looks clean, in grey levels.
const NOISE_FLOOR: f32 = 0.3;
/// Noise varies over a picture, so it is measured in blocks of this many pixels a side.
const BLOCK_PX: usize = 16;
/// A barrier's pixels exceed the local median strength by the first factor, and some of them by the second.
const WEAK_AND_STRONG: (f32, f32) = (2.1, 3.4);
/// A barrier of fewer pixels is a speck of the ground.
const MIN_PIXELS: usize = 14;
/// A barrier is at least this sharp, as a share of the sharpness of the picture's strongest edges.
const MIN_SHARPNESS: f32 = 0.5;

/// Marks the sharp, long edges. Also returns the sharpness of the strongest ones: 1 for a step, 0 for a ramp.
pub fn find(colour: &Grid<Vec3A>) -> (Mask, f32) {
    let channels: Vec<Grid<f32>> = (0..3).into_par_iter().map(|c| colour.map(|pixel| pixel[c]).blurred()).collect();
    let precision = gradient_precision(&channels);
    let (mut strength, mut sharpness) = (colour.same_size(0.0), colour.same_size(0.0));
    let level = Level::new();
    let rows = strength.data.par_chunks_mut(colour.width).zip(sharpness.data.par_chunks_mut(colour.width));
    rows.enumerate().for_each_init(Vec::new, |scratch, (y, (strength, sharpness))| {
        dispatch!(level, simd => measure_row(simd, &channels, &precision, y, scratch, strength, sharpness));
    });

    // The strongest edges show how sharp this picture can be. An edge nearly as strong is no shadow.
    let samples = || strength.data.iter().zip(&sharpness.data).step_by(13);
    let strong = quantile(&mut samples().map(|(&strength, _)| strength).collect::<Vec<_>>(), 0.985);
    let sharpest = median(samples().filter(|&(&strength, _)| strength >= strong).map(|(_, &sharpness)| sharpness));
    let mut step = sharpness;
    step.data.par_chunks_mut(colour.width).zip(strength.data.par_chunks(colour.width)).for_each(
        |(steps, strengths)| {
            dispatch!(level, simd => keep_steps(simd, steps, strengths, strong, sharpest));
        },
    );
    let noise = local_noise(&strength, &step);
    step.data.par_chunks_mut(colour.width).enumerate().for_each(|(y, row)| {
        for (block, noise) in row.chunks_mut(BLOCK_PX).zip(noise.row(y / BLOCK_PX)) {
            block.iter_mut().for_each(|step| *step /= noise);
        }
    });
    let mut barrier = step.map(|step| step > WEAK_AND_STRONG.0);
    for edge in barrier.regions(true, Touch::Corners) {
        if edge.pixels().filter(|&at| step[at] > WEAK_AND_STRONG.1).take(MIN_PIXELS).count() < MIN_PIXELS {
            edge.paint(&mut barrier, false);
        }
    }
    (barrier, sharpest)
}

/// Turns the sharpnesses into the strengths of the edges that are sharp enough.
#[simd]
fn keep_steps<S: Simd>(_: S, sharpnesses: &mut [f32], strengths: &[f32], strong: f32, sharpest: f32) {
    for (sharpness, &strength) in sharpnesses.iter_mut().zip(strengths) {
        let needed = MIN_SHARPNESS * sharpest * (1.0 - 0.6 * ramp(strength, 0.25 * strong, 0.6 * strong));
        *sharpness = if *sharpness > needed { strength * (*sharpness / sharpest).clamp(0.5, 1.0) } else { 0.0 };
    }
}

/// The inverse covariance of the colour gradient, edges left out.
fn gradient_precision(channels: &[Grid<f32>]) -> [[f32; 6]; 6] {
    let (width, height) = (channels[0].width, channels[0].height);
    let spacing = ((width * height / 2500).isqrt()).max(1);
    let mut samples = Vec::new();
    for y in (1..height.saturating_sub(1)).step_by(spacing) {
        samples.extend((1..width.saturating_sub(1)).step_by(spacing).map(|x| {
            Vector6::from_fn(|i, _| match &channels[i % 3] {
                plane if i < 3 => plane[(x + 1, y)] - plane[(x - 1, y)],
                plane => plane[(x, y + 1)] - plane[(x, y - 1)],
            })
        }));
    }
    let mut precision = Matrix6::<f32>::identity();
    for _ in 0..3 {
        let distances: Vec<f32> = samples.iter().map(|sample| sample.dot(&(precision * sample))).collect();
        let limit = 4.0 * quantile(&mut distances.clone(), 0.4);
        let calm = samples.iter().zip(&distances).filter(|&(_, &distance)| distance <= limit);
        let (sum, count) = calm.fold((Matrix6::zeros(), 0.0f32), |(sum, n), (s, _)| (sum + s * s.transpose(), n + 1.0));
        let covariance = sum / count.max(1.0);
        // The ridge keeps a texture's slight irregularities from counting as outlines.
        let floor = NOISE_FLOOR * NOISE_FLOOR + 0.002 * covariance.trace();
        precision = (covariance + Matrix6::identity() * floor).cholesky().map_or(precision, |root| root.inverse());
    }
    precision.into()
}

/// Writes one row's whitened gradient to `strength`, and its sharpness: 1 for a step, 0 for a ramp.
#[simd]
fn measure_row<S: Simd>(
    _: S,
    channels: &[Grid<f32>],
    precision: &[[f32; 6]; 6],
    y: usize,
    scratch: &mut Vec<f32>,
    strength: &mut [f32],
    sharpness: &mut [f32],
) {
    let width = strength.len();
    scratch.clear();
    for reach in [1, 3] {
        for plane in channels {
            let (row, start) = (plane.row(y), scratch.len());
            scratch.resize(start + width, 0.0);
            let (ahead, out) = (row.get(2 * reach..).unwrap_or_default(), &mut scratch[start + reach.min(width)..]);
            for ((out, ahead), behind) in out.iter_mut().zip(ahead).zip(row) {
                *out = ahead - behind;
            }
        }
        for plane in channels {
            let (below, above) = (plane.row_near(y, reach as isize), plane.row_near(y, -(reach as isize)));
            scratch.extend(below.iter().zip(above).map(|(below, above)| below - above));
        }
    }
    let line = |index: usize| &scratch[index * width..][..width];
    let (near, sharpness) = ([line(0), line(1), line(2), line(3), line(4), line(5)], &mut sharpness[..width]);
    for (i, weights) in precision.iter().enumerate() {
        let (own, far) = (line(i), line(6 + i));
        for x in 0..width {
            let whitened = (0..6).fold(0.0, |sum, j| sum + weights[j] * near[j][x]);
            strength[x] += whitened * own[x];
            sharpness[x] += whitened * far[x];
        }
    }
    for (strength, sharpness) in strength.iter_mut().zip(sharpness) {
        let power = strength.max(1e-6);
        *sharpness = 1.0 - 0.5 * (*sharpness / power - 1.0).abs();
        *strength = power.sqrt();
    }
}

/// The ground's usual strength in each block. A block on an outline takes it from its calmest neighbour.
fn local_noise(strength: &Grid<f32>, step: &Grid<f32>) -> Grid<f32> {
    let (mut values, mut peaks) = (Vec::new(), Vec::new());
    let blocks = Grid::from_fn(strength.width.div_ceil(BLOCK_PX), strength.height.div_ceil(BLOCK_PX), |column, row| {
        values.clear();
        let mut highest = [0.0f32; BLOCK_PX];
        for y in (row * BLOCK_PX..strength.height).take(BLOCK_PX).step_by(3) {
            values.extend(strength.row(y)[column * BLOCK_PX..].iter().take(BLOCK_PX).step_by(3));
            highest.iter_mut().zip(&step.row(y)[column * BLOCK_PX..]).for_each(|(peak, &step)| *peak = peak.max(step));
        }
        peaks.push(highest.into_iter().fold(0.0, f32::max));
        quantile(&mut values, 0.5)
    });
    // Compression leaves most of a smooth ground flat and the rest in steps, which only the peaks show.
    let usual = quantile(&mut blocks.data.clone(), 0.3).max(0.6 * quantile(&mut peaks, 0.3)).max(1.6);
    let calmest = |blocks: &Grid<f32>| blocks.filter3(|a, b, c| a.min(b).min(c));
    calmest(&blocks).map(|noise| (1.15 * noise).clamp(usual, 2.0 * usual))
}
