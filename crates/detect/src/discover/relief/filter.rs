//! A convolution over a stack of planes.

use fearless_simd::{Level, Simd, dispatch, prelude::*};
use fearless_simd_macros::simd;
use rayon::prelude::*;

/// Several values for each pixel, side by side, with a border of one pixel of zeros.
pub struct Stack {
    pub width: usize,
    pub height: usize,
    depth: usize,
    values: Vec<f32>,
}

impl Stack {
    /// `fill` gets each row's number and its values, without the border.
    pub fn from_rows(width: usize, height: usize, depth: usize, fill: impl Fn(usize, &mut [f32]) + Sync) -> Self {
        let mut stack = Self { width, height, depth, values: vec![0.0; (width + 2) * (height + 2) * depth] };
        stack.change_rows(fill);
        stack
    }

    pub fn change_rows(&mut self, change: impl Fn(usize, &mut [f32]) + Sync) {
        let (width, depth) = (self.width, self.depth);
        let rows = self.values.par_chunks_mut((width + 2) * depth).skip(1).take(self.height).with_min_len(4);
        rows.enumerate().for_each(|(y, row)| change(y, &mut row[depth..][..width * depth]));
    }

    pub fn row(&self, y: usize) -> &[f32] {
        &self.values[((y + 1) * (self.width + 2) + 1) * self.depth..][..self.width * self.depth]
    }

    /// Adds a stack of half the size, and clears what is then negative.
    pub fn add_coarser(&mut self, coarser: &Self) {
        let depth = self.depth;
        self.change_rows(|y, row| {
            for (pair, added) in row.chunks_exact_mut(2 * depth).zip(coarser.row(y / 2).chunks_exact(depth)) {
                for pixel in pair.chunks_exact_mut(depth) {
                    pixel.iter_mut().zip(added).for_each(|(value, added)| *value = (*value + added).max(0.0));
                }
            }
        });
    }
}

/// What follows the weighted sum.
#[derive(Clone, Copy, PartialEq)]
pub enum Finish {
    Plain,
    /// What is negative is cleared.
    Rectified,
    /// The input is added first.
    Refined,
}

pub struct Filter {
    pub side: usize,
    pub stride: usize,
    /// One for each output plane; their number is a multiple of 16.
    pub biases: Vec<f32>,
    /// By row, column, input plane and output plane.
    pub weights: Vec<f32>,
}

impl Filter {
    pub fn apply(&self, input: &Stack, finish: Finish) -> Stack {
        self.apply_with(Level::new(), input, finish)
    }

    fn apply_with(&self, level: Level, input: &Stack, finish: Finish) -> Stack {
        let (width, height) = (input.width / self.stride, input.height / self.stride);
        Stack::from_rows(width, height, self.biases.len(), |y, row| {
            dispatch!(level, simd => filter_row(simd, self, input, finish, y, row));
        })
    }
}

#[simd]
fn filter_row<S: Simd>(simd: S, filter: &Filter, input: &Stack, finish: Finish, y: usize, row: &mut [f32]) {
    // Twelve sums fit in the registers of every processor. The more planes share a pixel, the fewer loads there are.
    match filter.biases.len() / S::f32s::LEN {
        1 => filter_tiles::<S, 1, 8>(simd, filter, input, finish, y, row),
        3 => filter_tiles::<S, 3, 4>(simd, filter, input, finish, y, row),
        _ => filter_tiles::<S, 2, 6>(simd, filter, input, finish, y, row),
    }
}

/// Sums `VECTORS` vectors of output planes for `PIXELS` pixels at once.
#[inline(always)]
fn filter_tiles<S: Simd, const VECTORS: usize, const PIXELS: usize>(
    simd: S,
    filter: &Filter,
    input: &Stack,
    finish: Finish,
    y: usize,
    row: &mut [f32],
) {
    let (outputs, lanes, span) = (filter.biases.len(), S::f32s::LEN, filter.side * input.depth);
    let (width, inset) = (row.len() / outputs, 1 - (filter.side - filter.stride) / 2);
    for first in (0..width).step_by(PIXELS) {
        let columns: [usize; PIXELS] = std::array::from_fn(|index| (first + index).min(width - 1));
        for plane in (0..outputs).step_by(VECTORS * lanes) {
            let mut sums = [load::<S, VECTORS>(simd, &filter.biases[plane..]); PIXELS];
            for (down, weights) in filter.weights.chunks_exact(span * outputs).enumerate() {
                let line = (y * filter.stride + down + inset) * (input.width + 2) + inset;
                let mut windows = [&input.values[..span]; PIXELS];
                for pixel in 0..PIXELS {
                    windows[pixel] = &input.values[(line + columns[pixel] * filter.stride) * input.depth..][..span];
                }
                for (term, weights) in (0..span).zip(weights.chunks_exact(outputs)) {
                    let weights = load::<S, VECTORS>(simd, &weights[plane..]);
                    for pixel in 0..PIXELS {
                        for vector in 0..VECTORS {
                            sums[pixel][vector] = weights[vector].mul_add(windows[pixel][term], sums[pixel][vector]);
                        }
                    }
                }
            }
            for (sums, x) in sums.into_iter().zip(columns) {
                for (mut sum, start) in sums.into_iter().zip((x * outputs + plane..).step_by(lanes)) {
                    if finish == Finish::Refined {
                        sum += S::f32s::from_slice(simd, &input.row(y)[start..][..lanes]);
                    }
                    let sum = if finish == Finish::Plain { sum } else { sum.max(0.0) };
                    sum.store_slice(&mut row[start..][..lanes]);
                }
            }
        }
    }
}

#[inline(always)]
fn load<S: Simd, const VECTORS: usize>(simd: S, values: &[f32]) -> [S::f32s; VECTORS] {
    let (values, mut vectors) = (&values[..VECTORS * S::f32s::LEN], [S::f32s::splat(simd, 0.0); VECTORS]);
    for (vector, values) in vectors.iter_mut().zip(values.chunks_exact(S::f32s::LEN)) {
        *vector = S::f32s::from_slice(simd, values);
    }
    vectors
}

#[cfg(test)]
mod tests {
    use rand::{RngExt, SeedableRng};
    use rand_pcg::Pcg64;

    use super::*;
    use crate::search::simd_levels;

    #[test]
    fn every_instruction_set_gives_the_plain_sums() {
        let mut rng = Pcg64::seed_from_u64(1);
        let mut random = |count: usize| (0..count).map(|_| rng.random_range(-1.0..1.0)).collect::<Vec<f32>>();
        let (width, height, depth) = (30, 4, 48);
        let values = random(width * height * depth);
        let input = Stack::from_rows(width, height, depth, |y, row| {
            row.copy_from_slice(&values[y * width * depth..][..width * depth]);
        });
        let value = |x: usize, y: usize, plane: usize| match x < width && y < height {
            true => values[(y * width + x) * depth + plane],
            false => 0.0,
        };
        let cases = [
            (4, 2, 32, Finish::Rectified),
            (2, 2, 64, Finish::Plain),
            (3, 1, depth, Finish::Refined),
            (1, 1, 16, Finish::Plain),
        ];
        for (side, stride, outputs, finish) in cases {
            let filter =
                Filter { side, stride, biases: random(outputs), weights: random(side * side * depth * outputs) };
            let plain = |x: usize, y: usize, plane: usize| {
                let place = |at: usize, step: usize| (at * stride + step).wrapping_sub((side - stride) / 2);
                let term = |term: usize| {
                    let seen = value(place(x, term / depth % side), place(y, term / depth / side), term % depth);
                    seen * filter.weights[term * outputs + plane]
                };
                let sum = filter.biases[plane] + (0..side * side * depth).map(term).sum::<f32>();
                match finish {
                    Finish::Plain => sum,
                    Finish::Rectified => sum.max(0.0),
                    Finish::Refined => (sum + value(x, y, plane)).max(0.0),
                }
            };
            for level in simd_levels() {
                let output = filter.apply_with(level, &input, finish);
                for y in 0..height / stride {
                    for (index, sum) in output.row(y).iter().enumerate() {
                        assert!((sum - plain(index / outputs, y, index % outputs)).abs() < 1e-3, "{level:?}");
                    }
                }
            }
        }
    }
}
