//! The exhaustive stage: sums sparse probes over response planes, at every position and angle.
//!
//! The picture is cut into blocks, which overlap by the one pixel that the test for a local maximum needs. A block's
//! scores for all angles fit in the cache. Within it, a tile of 64 by 4 positions keeps its sums in registers, and
//! stops as soon as all of them lag far behind the cut.

use std::f32::consts::TAU;
use std::ops::Range;

use fearless_simd::{Level, dispatch, prelude::*, u8x64, u16x32};
use fearless_simd_macros::simd;
use glam::Vec2;
use rayon::prelude::*;

use super::response::{DIRECTIONS, FULL_RESPONSE, LANES, Layout, Orientations, Response, TILE_ROWS};
use crate::edges::EdgePoint;
use crate::geometry::Pose;
use crate::grid::point;

/// More probes would overflow the sums; a sweep uses an even sample of this many.
const MOST_PROBES: usize = 512;
/// This many responses add up within a byte.
const GROUP: usize = 16;
const BLOCK_ROWS: usize = 32;
/// A block's row of scores, with room for the neighbours of its first and last lane.
const SCORE_STRIDE: usize = LANES + 2;
const SCORES_PER_ANGLE: usize = (BLOCK_ROWS + 2) * SCORE_STRIDE;
/// How far the mean of the first group may lag behind the cut: two standard errors of a half-hidden copy.
const FIRST_GROUP_LAG: f32 = 0.22;

/// Which plane a probe reads.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Reads {
    /// The plane of this edge normal, turned with the pose.
    Edge { normal: Vec2, signed: bool },
    /// This one of [`Sweep::fixed`], at every angle.
    Fixed(usize),
}

/// One term of the score. Repeat a probe to give it more weight.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct Probe {
    /// In template coordinates, in pixels of the planes.
    pub position: Vec2,
    pub reads: Reads,
}

impl From<&EdgePoint> for Probe {
    fn from(point: &EdgePoint) -> Self {
        Self { position: point.position, reads: Reads::Edge { normal: point.normal, signed: point.signed } }
    }
}

/// A local maximum of the score over position and angle.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct Peak {
    /// Rigid, and in pixels of the planes.
    pub pose: Pose,
    /// The mean response of the probes, from 0 to 1.
    pub score: f32,
}

/// What to sum, and which maxima to return.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Sweep<'a> {
    pub orientations: &'a Orientations,
    /// The caller's own planes, with the layout of `orientations`.
    pub fixed: &'a [&'a Response],
    /// In any order.
    pub probes: &'a [Probe],
    /// In rising order. The last is a neighbour of the first, as in a whole turn or one period of a symmetry.
    pub angles_rad: &'a [f32],
    /// Row-major, `width * height` and unpadded: the template's centre is tried only where this is not zero.
    pub look: Option<&'a [u8]>,
    /// The least score, from 0 to 1. A higher cut is faster.
    pub min_score: f32,
    /// Only this many of the best are returned.
    pub max_peaks: usize,
}

/// Even steps over `period_rad` from zero, which move a point at `radius_px` by at most `step_px`.
pub(crate) fn even_angles(period_rad: f32, radius_px: f32, step_px: f32) -> Vec<f32> {
    let count = (period_rad * radius_px / step_px).ceil().max(1.0) as usize;
    (0..count).map(|index| index as f32 * period_rad / count as f32).collect()
}

/// The peaks, best first. It costs about one cycle for each probe, angle and 50 positions that are looked at.
pub(crate) fn sweep(job: &Sweep) -> Vec<Peak> {
    let Layout { width, height, .. } = job.orientations.layout();
    sweep_within(job, 0..width, 0..height)
}

/// As [`sweep`], for centres in part of the planes.
pub(super) fn sweep_within(job: &Sweep, columns: Range<usize>, rows: Range<usize>) -> Vec<Peak> {
    let layout = job.orientations.layout();
    assert!(job.fixed.iter().all(|plane| plane.layout == layout), "the planes of a sweep share one layout");
    if job.probes.is_empty() || job.angles_rad.is_empty() {
        return Vec::new();
    }
    let plan = Plan::new(job);
    let mut peaks: Vec<Peak> = blocks(layout, columns, rows)
        .par_iter()
        .map_init(
            || vec![0; SCORES_PER_ANGLE * job.angles_rad.len()],
            |scores, (x, y)| dispatch!(Level::new(), simd => sweep_block(simd, &plan, x, y, scores)),
        )
        .flatten_iter()
        .collect();
    peaks.sort_by(|a, b| b.score.total_cmp(&a.score));
    peaks.truncate(job.max_peaks);
    peaks
}

/// One side of a block.
#[derive(Clone)]
struct Span {
    scored: Range<usize>,
    /// Where the block may report peaks: `scored` without the overlap.
    owned: Range<usize>,
}

fn blocks(layout: Layout, columns: Range<usize>, rows: Range<usize>) -> Vec<(Span, Span)> {
    let (columns, rows) = (spans(columns, layout.width, LANES), spans(rows, layout.height, BLOCK_ROWS));
    rows.iter().flat_map(|y| columns.iter().map(|x| (x.clone(), y.clone()))).collect()
}

fn spans(wanted: Range<usize>, limit: usize, size: usize) -> Vec<Span> {
    let mut spans = Vec::new();
    let mut next = wanted.start;
    while next < wanted.end {
        let start = next.saturating_sub(1);
        let end = (start + size).min(wanted.end + 1).min(limit);
        let owned = next..(if end == limit { end } else { end - 1 }).min(wanted.end);
        next = owned.end;
        spans.push(Span { scored: start..end, owned });
    }
    spans
}

/// A sweep with its probes turned to every angle.
struct Plan<'a> {
    job: &'a Sweep<'a>,
    layout: Layout,
    probe_count: usize,
    /// For each angle and probe, the plane from where the probe reads it when the centre is at (0, 0).
    reads: Vec<&'a [u8]>,
    /// After each group, the sum that some position of a tile needs for the tile to go on.
    needed: Vec<u16>,
    /// `sum * gain / 256` is a score in a byte.
    gain: u16,
    /// The byte that stands for a score of 1.
    full_score: f32,
}

impl<'a> Plan<'a> {
    fn new(job: &'a Sweep<'a>) -> Self {
        let layout = job.orientations.layout();
        // Golden-ratio order makes every group a fair sample of the template, whatever order the caller chose.
        let mut order: Vec<usize> = (0..job.probes.len()).collect();
        order.sort_unstable_by_key(|&index| (index as u32).wrapping_mul(0x9E37_79B9));
        order.truncate(MOST_PROBES);
        let steps_per_rad = DIRECTIONS as f32 / TAU;
        let directions: Vec<f32> = order
            .iter()
            .map(|&index| match job.probes[index].reads {
                Reads::Edge { normal, .. } => normal.to_angle() * steps_per_rad,
                Reads::Fixed(_) => 0.0,
            })
            .collect();
        let mut reads = Vec::with_capacity(order.len() * job.angles_rad.len());
        for &angle_rad in job.angles_rad {
            let transform = Pose::rigid(Vec2::splat(layout.margin as f32 + 0.5), angle_rad).transform();
            let turn = angle_rad.rem_euclid(TAU) * steps_per_rad;
            reads.extend(order.iter().zip(&directions).map(|(&index, direction)| {
                let probe = &job.probes[index];
                let plane = match probe.reads {
                    Reads::Edge { signed, .. } => job.orientations.plane(direction - turn, signed),
                    Reads::Fixed(plane) => job.fixed[plane],
                };
                let [x, y] =
                    transform.apply(probe.position).to_array().map(|at| (at as u32 as usize).min(2 * layout.margin));
                &plane.values[y * layout.stride() + x..]
            }));
        }
        let (count, full) = (order.len() as f32, f32::from(FULL_RESPONSE));
        let needed = (1..=order.len().div_ceil(GROUP))
            .map(|groups| {
                let done = ((groups * GROUP) as f32).min(count);
                let lag = FIRST_GROUP_LAG * (GROUP as f32 / done * (1.0 - done / count)).sqrt();
                ((job.min_score - lag) * done * full) as u16
            })
            .collect();
        let gain = (f32::from(u16::MAX) / (count * full)) as u16;
        let full_score = (count * full * f32::from(gain) / 256.0).floor();
        Self { job, layout, probe_count: order.len(), reads, needed, gain, full_score }
    }

    /// Bit `lane` says whether to look at `(x.start + lane, y)`.
    fn lanes_to_look_at(&self, x: &Range<usize>, y: usize) -> u64 {
        let Some(look) = self.job.look else { return u64::MAX >> (LANES - x.len()) };
        let row = &look[y * self.layout.width..][x.clone()];
        row.iter().enumerate().fold(0, |bits, (lane, &value)| bits | u64::from(value != 0) << lane)
    }
}

#[simd]
fn sweep_block<S: Simd>(simd: S, plan: &Plan, x: &Span, y: &Span, scores: &mut [u8]) -> Vec<Peak> {
    let mut looked = [0; BLOCK_ROWS];
    for (bits, row) in looked.iter_mut().zip(y.scored.clone()) {
        *bits = plan.lanes_to_look_at(&x.scored, row);
    }
    if looked == [0; BLOCK_ROWS] {
        return Vec::new();
    }
    scores.fill(0);
    let cut = (plan.job.min_score * plan.full_score).ceil().max(1.0) as u8;
    let mut promising = Vec::new();
    for (tile, looked) in looked.as_chunks::<TILE_ROWS>().0.iter().enumerate() {
        if *looked == [0; TILE_ROWS] {
            continue;
        }
        let top = tile * TILE_ROWS;
        let start = (y.scored.start + top) * plan.layout.stride() + x.scored.start;
        for (angle, reads) in plan.reads.chunks_exact(plan.probe_count).enumerate() {
            let Some(rows) = score_tile(simd, plan, reads, start) else { continue };
            for (row, (values, &bits)) in rows.into_iter().zip(looked).enumerate() {
                let values = fearless_simd::mask8x64::from_bitmask(simd, bits).select(values, u8x64::splat(simd, 0));
                values.store_slice(&mut scores[score_index(angle, top + row)..][..LANES]);
                if values.simd_ge(cut).any_true() && y.owned.contains(&(y.scored.start + top + row)) {
                    promising.push((angle, top + row));
                }
            }
        }
    }
    let mut peaks = Vec::new();
    for (angle, row) in promising {
        let mut lanes = local_maxima(simd, scores, angle, row, cut);
        while lanes != 0 {
            let lane = lanes.trailing_zeros() as usize;
            lanes &= lanes - 1;
            if x.owned.contains(&(x.scored.start + lane)) {
                let center = point(x.scored.start + lane, y.scored.start + row);
                let score = f32::from(scores[score_index(angle, row) + lane]) / plan.full_score;
                peaks.push(Peak { pose: Pose::rigid(center, plan.job.angles_rad[angle]), score });
            }
        }
    }
    peaks
}

fn score_index(angle: usize, row: usize) -> usize {
    angle * SCORES_PER_ANGLE + (row + 1) * SCORE_STRIDE + 1
}

/// The scores of one tile at one angle, or `None` if it was given up.
#[inline(always)]
fn score_tile<S: Simd>(simd: S, plan: &Plan, reads: &[&[u8]], start: usize) -> Option<[u8x64<S>; TILE_ROWS]> {
    let stride = plan.layout.stride();
    let span = (TILE_ROWS - 1) * stride + LANES;
    // The even and the odd lanes have sums of their own, which takes no shuffle to widen or to narrow.
    let mut even = [u16x32::splat(simd, 0); TILE_ROWS];
    let mut odd = even;
    for (group, &needed) in reads.chunks(GROUP).zip(&plan.needed) {
        let mut sums = [u8x64::splat(simd, 0); TILE_ROWS];
        for plane in group {
            let window = &plane[start..][..span];
            for (row, sum) in sums.iter_mut().enumerate() {
                *sum += u8x64::from_slice(simd, &window[row * stride..][..LANES]);
            }
        }
        let mut best = u16x32::splat(simd, 0);
        for row in 0..TILE_ROWS {
            let pairs: u16x32<S> = sums[row].bitcast();
            even[row] += pairs & 0xFF;
            odd[row] += pairs >> 8;
            best = best.max(even[row].max(odd[row]));
        }
        if !best.simd_ge(needed).any_true() {
            return None;
        }
    }
    let mut scores = [u8x64::splat(simd, 0); TILE_ROWS];
    for row in 0..TILE_ROWS {
        scores[row] = (((even[row] * plan.gain) >> 8) | ((odd[row] * plan.gain) & 0xFF00)).bitcast();
    }
    Some(scores)
}

/// The lanes of a row that reach the cut and beat their 26 neighbours. Of equal neighbours the first one wins.
#[inline(always)]
fn local_maxima<S: Simd>(simd: S, scores: &[u8], angle: usize, row: usize, cut: u8) -> u64 {
    let angles = scores.len() / SCORES_PER_ANGLE;
    let here = score_index(angle, row);
    let (mut earlier, mut later) = (u8x64::splat(simd, cut - 1), u8x64::splat(simd, 0));
    for other_angle in [(angle + angles - 1) % angles, angle, (angle + 1) % angles] {
        let corner = score_index(other_angle, row) - SCORE_STRIDE - 1;
        for neighbour in 0..9 {
            let index = corner + neighbour / 3 * SCORE_STRIDE + neighbour % 3;
            let values = u8x64::from_slice(simd, &scores[index..index + LANES]);
            if index < here {
                earlier = earlier.max(values);
            } else {
                later = later.max(values);
            }
        }
    }
    let values = u8x64::from_slice(simd, &scores[here..here + LANES]);
    (values.simd_gt(earlier) & values.simd_ge(later)).to_bitmask()
}

#[cfg(test)]
mod tests;
