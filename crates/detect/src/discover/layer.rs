//! One resolution of a picture: its colours and their edges.

use fearless_simd::{Level, Simd, dispatch};
use fearless_simd_macros::simd;
use glam::{Vec2, Vec3A};
use rayon::prelude::*;

use crate::grid::Grid;

const LUMA: Vec3A = Vec3A::new(0.3, 0.55, 0.15);
/// Edges are found in bands of about this many pixels.
const BAND_PX: usize = 16_000;

pub fn luma(colour: Vec3A) -> f32 {
    colour.dot(LUMA)
}

/// Colours and their edges, at one resolution.
#[derive(Debug, Clone)]
pub struct Layer {
    pub colour: Grid<Vec3A>,
    /// The gradient of the channel that changes most, in grey levels a pixel, turned to point from dark to light.
    pub edge: Grid<Vec2>,
}

/// The `edge` of a layer with these colours.
pub fn edges(colour: &Grid<Vec3A>) -> Grid<Vec2> {
    let (mut edges, rows, level) = (colour.same_size(Vec2::ZERO), BAND_PX.div_ceil(colour.width), Level::new());
    edges.data.par_chunks_mut(rows * colour.width).enumerate().for_each(|(index, band)| {
        dispatch!(level, simd => find_edges(simd, colour, index * rows, band));
    });
    edges
}

/// Applies Sobel's filter from row `top` down.
#[simd]
fn find_edges<S: Simd>(_: S, colour: &Grid<Vec3A>, top: usize, edges: &mut [Vec2]) {
    let width = colour.width;
    // For each channel, the sums and the differences down the columns.
    let mut columns = vec![0.0; 6 * (width + 2)];
    for (y, edges) in (top..).zip(edges.chunks_exact_mut(width)) {
        let mut lines = columns.chunks_exact_mut(width + 2);
        let mut lines: [&mut [f32]; 6] = std::array::from_fn(|_| lines.next().unwrap_or_default());
        let rows = colour.row_near(y, -1).iter().zip(colour.row(y)).zip(colour.row_near(y, 1));
        for (x, ((&above, &here), &below)) in rows.enumerate() {
            let (sum, difference) = (above + below + here + here, below - above);
            for channel in 0..3 {
                (lines[channel][x + 1], lines[3 + channel][x + 1]) = (sum[channel], difference[channel]);
            }
        }
        lines.iter_mut().for_each(|line| (line[0], line[width + 1]) = (line[1], line[width]));
        let line = |index: usize| [0, 1, 2].map(|shift| &lines[index][shift..][..width]);
        let (sums, differences) = ([line(0), line(1), line(2)], [line(3), line(4), line(5)]);
        for x in 0..width {
            let (mut best, mut most, mut lighter) = (Vec2::ZERO, 0.0, Vec2::ZERO);
            for channel in 0..3 {
                let ([left, _, right], [a, b, c]) = (sums[channel], differences[channel]);
                let gradient = Vec2::new(right[x] - left[x], a[x] + c[x] + b[x] + b[x]);
                lighter += gradient * LUMA[channel];
                if gradient.length_squared() > most {
                    (best, most) = (gradient, gradient.length_squared());
                }
            }
            edges[x] = best * 0.125f32.copysign(best.dot(lighter));
        }
    }
}

impl Layer {
    pub fn new(colour: Grid<Vec3A>) -> Self {
        Self { edge: edges(&colour), colour }
    }

    /// This layer and ever smaller ones, `count` in all.
    pub fn pyramid(colour: Grid<Vec3A>, count: usize) -> Vec<Self> {
        let mut layers = vec![Self::new(colour)];
        while layers.len() < count {
            layers.push(Self::new(layers[layers.len() - 1].colour.halved()));
        }
        layers
    }
}

/// From full-size coordinates to those of a layer.
#[inline]
pub fn to_layer(at: Vec2, layer: usize) -> Vec2 {
    (at + 0.5) / (1 << layer) as f32 - 0.5
}

#[inline]
pub fn from_layer(at: Vec2, layer: usize) -> Vec2 {
    (at + 0.5) * (1 << layer) as f32 - 0.5
}
