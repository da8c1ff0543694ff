//! Response planes: for each pixel, how well it suits one kind of probe.
//!
//! The planes of edge directions follow LINE-2D (Hinterstoisser et al., 2012), but come from the exact gradient rather
//! than from quantised bits, and fade in above the noise rather than switch on.

use std::f32::consts::TAU;

use fearless_simd::{Level, dispatch, f32x16, i32x16, prelude::*};
use fearless_simd_macros::simd;
use glam::Vec2;

use crate::grid::Grid;

/// The greatest response. Sixteen of them add up within a byte.
pub(crate) const FULL_RESPONSE: u8 = 15;
/// The number of signed edge directions.
pub(super) const DIRECTIONS: usize = 16;
/// The number of responses that kernels handle at once.
pub(super) const LANES: usize = 64;
/// The number of rows that the sweep sums at once.
pub(super) const TILE_ROWS: usize = 4;

/// A gradient within half a direction step of a plane's direction gives the full response.
const FULL_COSINE: f32 = 0.98;
/// A gradient 45° away gives none.
const NO_COSINE: f32 = 0.707;

/// The size that all planes of one sweep share.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct Layout {
    pub width: usize,
    pub height: usize,
    /// The zeros round the picture. It must be at least the distance of the farthest probe from the template's
    /// centre; a probe that lies farther out is pulled in.
    pub margin: usize,
}

impl Layout {
    /// One row's right margin is the next row's left margin.
    pub(super) fn stride(&self) -> usize {
        self.width + self.margin
    }

    pub(super) fn index(&self, x: usize, y: usize) -> usize {
        (y + self.margin) * self.stride() + x + self.margin
    }
}

/// A padded plane of responses from 0 to [`FULL_RESPONSE`].
#[derive(Debug, Clone)]
pub(crate) struct Response {
    pub(super) layout: Layout,
    pub(super) values: Vec<u8>,
}

impl Response {
    pub fn zeros(layout: Layout) -> Self {
        // The last tile of a sweep may hang over the right and the bottom.
        let end = layout.index(layout.width + layout.margin + LANES, layout.height + layout.margin + TILE_ROWS);
        Self { layout, values: vec![0; end] }
    }

    /// The `width` responses of row `y`, none of which may be set above [`FULL_RESPONSE`].
    pub fn row_mut(&mut self, y: usize) -> &mut [u8] {
        &mut self.values[self.layout.index(0, y)..][..self.layout.width]
    }
}

/// One response plane for each edge direction. Build it once a picture and share it among templates.
#[derive(Debug, Clone)]
pub(crate) struct Orientations {
    /// [`DIRECTIONS`] signed planes, then half as many polarity-free ones.
    planes: Vec<Response>,
}

impl Orientations {
    /// A gradient up to `floor` gives no response, and one of twice the floor gives the full one.
    pub fn new(gradients: &Grid<Vec2>, floor: f32, margin: usize) -> Self {
        let mut orientations = Self::zeros(Layout { width: gradients.width, height: gradients.height, margin }, true);
        for y in 0..gradients.height {
            let [gx, gy] = [0, 1].map(|axis| Vec::from_iter(gradients.row(y).iter().map(|gradient| gradient[axis])));
            orientations.set_row(y, &gx, &gy, floor);
        }
        orientations
    }

    /// Without `with_unsigned`, only signed probes may read these planes.
    pub(super) fn zeros(layout: Layout, with_unsigned: bool) -> Self {
        let count = DIRECTIONS + if with_unsigned { DIRECTIONS / 2 } else { 0 };
        Self { planes: (0..count).map(|_| Response::zeros(layout)).collect() }
    }

    pub(super) fn set_row(&mut self, y: usize, gx: &[f32], gy: &[f32], floor: f32) {
        dispatch!(Level::new(), simd => respond(simd, gx, gy, floor.max(1e-6), y, &mut self.planes));
    }

    /// What planes of the caller's own must share with these.
    pub fn layout(&self) -> Layout {
        self.planes[0].layout
    }

    /// The plane nearest to a direction, which is given as `atan2(y, x)` in units of one direction step.
    pub(super) fn plane(&self, steps: f32, signed: bool) -> &Response {
        let nearest = (steps + 0.5 + 4.0 * DIRECTIONS as f32) as usize % DIRECTIONS;
        &self.planes[if signed { nearest } else { DIRECTIONS + nearest % (DIRECTIONS / 2) }]
    }
}

fn direction(index: usize) -> (f32, f32) {
    static SINES_AND_COSINES: std::sync::LazyLock<[(f32, f32); DIRECTIONS]> =
        std::sync::LazyLock::new(|| std::array::from_fn(|index| (index as f32 * TAU / DIRECTIONS as f32).sin_cos()));
    SINES_AND_COSINES[index]
}

/// Writes row `y` of every plane.
#[simd]
fn respond<S: Simd>(simd: S, gx: &[f32], gy: &[f32], floor: f32, y: usize, planes: &mut [Response]) {
    let full = f32::from(FULL_RESPONSE);
    let slope = full / (FULL_COSINE - NO_COSINE);
    let layout = planes[0].layout;
    for (chunk, (gx, gy)) in gx.chunks(LANES).zip(gy.chunks(LANES)).enumerate() {
        // A short last chunk writes zeros past the row: into the margin, or into rows that are still to come.
        let mut padded = [[0.0; LANES]; 2];
        padded[0][..gx.len()].copy_from_slice(gx);
        padded[1][..gy.len()].copy_from_slice(gy);
        let zero = f32x16::splat(simd, 0.0);
        let (mut unit_x, mut unit_y, mut ceiling) = ([zero; 4], [zero; 4], [zero; 4]);
        for part in 0..4 {
            let x = f32x16::from_slice(simd, &padded[0][part * 16..][..16]);
            let y = f32x16::from_slice(simd, &padded[1][part * 16..][..16]);
            let magnitude = (x * x + y * y).sqrt().max(floor);
            let gain = f32x16::splat(simd, slope) / magnitude;
            (unit_x[part], unit_y[part]) = (x * gain, y * gain);
            ceiling[part] = (magnitude * (full / floor) - full).min(full) + 0.5;
        }
        let start = layout.index(chunk * LANES, y);
        for index in 0..DIRECTIONS / 2 {
            let (sin, cos) = direction(index);
            let mut signed = [i32x16::splat(simd, 0); 4];
            for part in 0..4 {
                let projection = unit_x[part] * cos + unit_y[part] * sin;
                let response = (projection.abs() - (slope * NO_COSINE - 0.5)).min(ceiling[part]).max(0.0);
                signed[part] = response.copysign(projection).to_int();
            }
            let signed = signed[0].relaxed_narrow(signed[1]).relaxed_narrow(signed[2].relaxed_narrow(signed[3]));
            let (with, against) = (signed.max(0), (-signed).max(0));
            for (plane, values) in [(0, with), (DIRECTIONS / 2, against), (DIRECTIONS, with | against)] {
                if let Some(plane) = planes.get_mut(plane + index) {
                    values.to_bytes().store_slice(&mut plane.values[start..start + LANES]);
                }
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use rand::{RngExt, SeedableRng};
    use rand_pcg::Pcg64;

    use super::*;
    use crate::search::simd_levels;

    #[test]
    fn every_instruction_set_gives_the_plain_responses() {
        let (floor, full) = (3.0, f32::from(FULL_RESPONSE));
        for (seed, level) in (0..8).flat_map(|seed| simd_levels().into_iter().map(move |level| (seed, level))) {
            let mut rng = Pcg64::seed_from_u64(seed);
            let layout = Layout { width: rng.random_range(1..200), height: 1, margin: 2 };
            let [gx, gy] = [(); 2].map(|()| (0..layout.width).map(|_| rng.random_range(-9.0..9.0)).collect::<Vec<_>>());
            let mut orientations = Orientations::zeros(layout, true);
            dispatch!(level, simd => respond(simd, &gx, &gy, floor, 0, &mut orientations.planes));
            for (index, signed) in (0..DIRECTIONS).flat_map(|index| [(index, true), (index, false)]) {
                let plane = orientations.plane(index as f32, signed);
                for x in 0..layout.width {
                    let cosine = (gy[x].atan2(gx[x]) - index as f32 * TAU / DIRECTIONS as f32).cos();
                    let fit = (if signed { cosine } else { cosine.abs() } - NO_COSINE) / (FULL_COSINE - NO_COSINE);
                    let expected = full * fit.min(gx[x].hypot(gy[x]) / floor - 1.0).clamp(0.0, 1.0);
                    assert!((f32::from(plane.values[layout.index(x, 0)]) - expected).abs() < 0.501, "{level:?}");
                }
            }
        }
    }
}
