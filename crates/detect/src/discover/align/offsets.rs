//! Finds the edges near sixteen points at once.
//!
//! No branch depends on a pixel, so the reads of all points wait for memory together.

use fearless_simd::{f32x16, i32x16, mask32x16, prelude::*};
use glam::Vec2;

use crate::grid::Grid;
use crate::search::sample::{BATCH, Points, dot};

/// An edge runs the right way if its part along the outline is below this share of its part across.
const MOST_SLANT: f32 = 0.62;

/// Where to look, in the pixels of a layer, and for what.
pub struct Seekers<S: Simd> {
    pub at: Points<S>,
    pub normal: Points<S>,
    pub is_signed: mask32x16<S>,
    /// A weaker edge does not count.
    pub floor: f32x16<S>,
}

impl<S: Simd> Seekers<S> {
    /// How far along each normal the best edge lies, a strong and near one that runs the right way, and whether there
    /// is one. Whole pixels choose the edge, and only the one chosen is interpolated.
    #[inline(always)]
    pub fn offsets(&self, simd: S, edges: &Grid<Vec2>, reach_px: usize) -> (f32x16<S>, mask32x16<S>) {
        let (reach, zero, one) = (reach_px as f32, f32x16::splat(simd, 0.0), f32x16::splat(simd, 1.0));
        let (mut best, mut offset, mut sign, mut is_found) = (zero, zero, one, mask32x16::splat(simd, true));
        for step in 0..=2 * reach_px {
            let step = step as f32 - reach;
            let (edge, is_inside) = nearest(simd, edges, self.moved(one * step));
            let (rise, slant) = (dot(edge, self.normal), edge[0] * self.normal[1] - edge[1] * self.normal[0]);
            let across = self.is_signed.select(rise, rise.abs());
            let merit = across / (1.0 + 2.0 * (step / (reach + 0.5)).powi(2));
            let is_best = merit.simd_gt(best) & across.simd_gt(self.floor) & (across * MOST_SLANT).simd_gt(slant.abs());
            best = is_best.select(merit, best);
            offset = is_best.select(one * step, offset);
            sign = is_best.select(one.copysign(rise), sign);
            is_found &= is_inside;
        }
        is_found &= best.simd_gt(0.0);

        let mut values = [zero; 3];
        for (value, step) in values.iter_mut().zip([-1.0, 0.0, 1.0]) {
            let (edge, is_inside) = sample(simd, edges, self.moved(offset + step));
            (*value, is_found) = (sign * dot(edge, self.normal), is_found & is_inside);
        }
        // The crest may lie one step uphill, and then the value beyond that is needed.
        let [before, here, after] = values;
        let (is_crest, peak) = (here.simd_ge(before.max(after)), before.max(after));
        let uphill = after.simd_gt(before).select(one, -one);
        let (edge, is_inside) = sample(simd, edges, self.moved(offset + uphill * 2.0));
        let beyond = sign * dot(edge, self.normal);
        is_found &= is_crest | is_inside & beyond.simd_le(peak) & (offset + uphill).abs().simd_le(reach);
        let rest = is_crest.select(peak_offset(before, here, after), uphill * (peak_offset(here, peak, beyond) + 1.0));
        (is_found.select(offset + rest, zero), is_found)
    }

    #[inline(always)]
    fn moved(&self, steps: f32x16<S>) -> Points<S> {
        [self.at[0] + self.normal[0] * steps, self.at[1] + self.normal[1] * steps]
    }
}

#[inline(always)]
fn peak_offset<S: Simd>(before: f32x16<S>, peak: f32x16<S>, after: f32x16<S>) -> f32x16<S> {
    ((after - before) * 0.5 / (peak * 2.0 - before - after).max(f32::MIN_POSITIVE)).max(-0.5).min(0.5)
}

/// The index of the pixel above and left of each place, and whether it lies within `size`. Outside it, the index is 0.
#[inline(always)]
fn corners<S: Simd>(simd: S, edges: &Grid<Vec2>, [x, y]: Points<S>, size: [usize; 2]) -> (i32x16<S>, mask32x16<S>) {
    let is_inside = x.simd_ge(0.0) & y.simd_ge(0.0) & x.simd_lt(size[0] as f32) & y.simd_lt(size[1] as f32);
    let (column, row): (i32x16<S>, i32x16<S>) = (x.to_int(), y.to_int());
    (is_inside.select(row * edges.width as i32 + column, i32x16::splat(simd, 0)), is_inside)
}

#[inline(always)]
fn gather<S: Simd>(simd: S, values: &[Vec2], indices: i32x16<S>) -> Points<S> {
    let mut pairs = [[0.0; 2]; BATCH];
    for (pair, &index) in pairs.iter_mut().zip(indices.as_slice()) {
        *pair = values[index as u32 as usize].to_array();
    }
    let (low, high) = pairs.as_flattened().split_at(BATCH);
    f32x16::from_slice(simd, low).deinterleave(f32x16::from_slice(simd, high)).into()
}

#[inline(always)]
fn nearest<S: Simd>(simd: S, edges: &Grid<Vec2>, [x, y]: Points<S>) -> (Points<S>, mask32x16<S>) {
    let (indices, is_inside) = corners(simd, edges, [x + 0.5, y + 0.5], [edges.width, edges.height]);
    (gather(simd, &edges.data, indices), is_inside)
}

/// Bilinear interpolation.
#[inline(always)]
fn sample<S: Simd>(simd: S, edges: &Grid<Vec2>, at: Points<S>) -> (Points<S>, mask32x16<S>) {
    let (indices, is_inside) = corners(simd, edges, at, [edges.width - 1, edges.height - 1]);
    let (right, down, mut sum) = (at[0].fract(), at[1].fract(), [f32x16::splat(simd, 0.0); 2]);
    for (row, share) in [(0, -down + 1.0), (edges.width, down)] {
        for (column, weight) in [(0, share * (-right + 1.0)), (1, share * right)] {
            // A layer of one row or column has no inside, and nothing beside its first pixel to read.
            let [x, y] = gather(simd, &edges.data[(row + column).min(edges.data.len() - 1)..], indices);
            sum = [sum[0] + x * weight, sum[1] + y * weight];
        }
    }
    (sum, is_inside)
}

#[cfg(test)]
mod tests {
    use fearless_simd::dispatch;
    use rand::{RngExt, SeedableRng};
    use rand_pcg::Pcg64;

    use super::*;
    use crate::edges::peak_offset;
    use crate::grid::point;
    use crate::search::sample::{Lanes, load, point_lanes};
    use crate::search::simd_levels;

    fn find_edge(edges: &Grid<Vec2>, at: Vec2, normal: Vec2, signed: bool, reach_px: usize, floor: f32) -> Option<f32> {
        let (reach, mut best, mut offset, mut sign) = (reach_px as f32, 0.0, 0.0, 1.0);
        for step in (0..=2 * reach_px).map(|step| step as f32 - reach) {
            let edge = edges.nearest(at + normal * step)?;
            let along = if signed { edge.dot(normal) } else { edge.dot(normal).abs() };
            let merit = along / (1.0 + 2.0 * (step / (reach + 0.5)).powi(2));
            if merit > best && along > floor && MOST_SLANT * along > edge.perp_dot(normal).abs() {
                (best, offset, sign) = (merit, step, edge.dot(normal).signum());
            }
        }
        (best > 0.0).then_some(())?;
        let value = |offset: f32| Some(sign * edges.sample_inside(at + normal * offset)?.dot(normal));
        let (before, here, after) = (value(offset - 1.0)?, value(offset)?, value(offset + 1.0)?);
        if here >= before.max(after) {
            return Some(offset + peak_offset(before, here, after));
        }
        let (uphill, peak) = if after > before { (1.0, after) } else { (-1.0, before) };
        let beyond =
            value(offset + 2.0 * uphill).filter(|&beyond| beyond <= peak && (offset + uphill).abs() <= reach)?;
        Some(offset + uphill * (1.0 + peak_offset(here, peak, beyond)))
    }

    #[test]
    fn every_instruction_set_finds_the_plain_offsets() {
        let (mut rng, mut count) = (Pcg64::seed_from_u64(7), 0);
        for level in simd_levels().repeat(60) {
            let (width, height, reach_px) = (rng.random_range(1..30), rng.random_range(1..30), rng.random_range(1..4));
            let is_signed: bool = rng.random();
            let mut random = || Vec2::from([(); 2].map(|()| rng.random_range(-1.0..1.0)));
            let edges = Grid::from_fn(width, height, |_, _| 9.0 * random());
            let at = [(); BATCH].map(|()| (0.5 + 0.6 * random()) * point(width, height));
            let normal = [(); BATCH].map(|()| random().normalize());
            let (offsets, found): (Lanes, u64) = dispatch!(level, simd => {
                let [at, normal] = [at, normal].map(|points| load(simd, &point_lanes(&points)));
                let (is_signed, floor) = (mask32x16::splat(simd, is_signed), f32x16::splat(simd, 2.0));
                let (offsets, found) = Seekers { at, normal, is_signed, floor }.offsets(simd, &edges, reach_px);
                (offsets.into(), found.to_bitmask())
            });
            for lane in 0..BATCH {
                let plain = find_edge(&edges, at[lane], normal[lane], is_signed, reach_px, 2.0);
                assert_eq!(found >> lane & 1 == 1, plain.is_some(), "{level:?}");
                assert!((offsets[lane] - plain.unwrap_or(0.0)).abs() < 0.01, "{level:?}");
                count += usize::from(plain.is_some());
            }
        }
        assert!(count > 100);
    }
}
