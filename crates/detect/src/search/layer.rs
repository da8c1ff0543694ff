//! Pictures as pyramids of byte planes: one plane for grey, three for colour.

use std::ops::Deref;

use fearless_simd::{Level, dispatch, prelude::*};
use fearless_simd_macros::simd;
use image::{ImageBuffer, Rgb};
use rayon::prelude::*;

/// The border that repeats a plane's outermost pixels, so that no kernel needs a case for the edge.
pub(super) const BORDER: usize = 3;
/// The weights of red, green and blue in grey, out of 256.
pub(super) const LUMA: [u16; 3] = [77, 150, 29];
/// Kernels read whole vectors, which may hang over the end of the last row.
const SLACK: usize = 16;
/// Fewer pixels than this are not worth handing to another thread.
const PIXELS_A_JOB: usize = 1 << 14;
/// A large plane is cut into at least this many jobs, so that no thread waits long for the last.
const LEAST_JOBS: usize = 32;

/// A picture whose pixels lie anywhere.
pub(crate) type Pixels<'a> = ImageBuffer<Rgb<u8>, &'a [u8]>;

pub(crate) fn borrow(image: &ImageBuffer<Rgb<u8>, impl Deref<Target = [u8]>>) -> Pixels<'_> {
    Pixels::from_raw(image.width(), image.height(), image).expect("an image holds all its pixels")
}

/// What a plane takes from a colour picture.
#[derive(Debug, Clone, Copy)]
enum Channel {
    Grey,
    Own(usize),
}

/// One channel at one resolution. It has at least one pixel.
#[derive(Debug, Clone)]
pub(super) struct Plane {
    pub width: usize,
    pub height: usize,
    /// Row-major, with the border.
    pub values: Vec<u8>,
}

impl Plane {
    pub fn blank(width: usize, height: usize) -> Self {
        Self { width, height, values: vec![0; (width + 2 * BORDER) * (height + 2 * BORDER) + SLACK] }
    }

    /// `fill(state, y, row)` writes one row. Each job has a `state` of its own.
    pub fn with_rows<T: Default>(self, fill: impl Fn(&mut T, usize, &mut [u8]) + Sync) -> Self {
        let (stride, Self { width, height, mut values }) = (self.stride(), self);
        let rows = values[BORDER * stride..][..height * stride].par_chunks_mut(stride).enumerate();
        rows.with_min_len(PIXELS_A_JOB.div_ceil(width)).with_max_len(height.div_ceil(LEAST_JOBS)).for_each_init(
            T::default,
            |state, (y, row)| {
                fill(state, y, &mut row[BORDER..][..width]);
                repeat_ends(row);
            },
        );
        for y in 0..BORDER {
            let (first, last) = (BORDER * stride, (BORDER + height - 1) * stride);
            values.copy_within(first..first + stride, y * stride);
            values.copy_within(last..last + stride, last + (y + 1) * stride);
        }
        Self { width, height, values }
    }

    pub fn stride(&self) -> usize {
        self.width + 2 * BORDER
    }

    /// The values from `(x, y)` on, where both count from the corner of the border.
    pub fn bordered(&self, x: usize, y: usize) -> &[u8] {
        &self.values[y * self.stride() + x..]
    }

    /// Fills a blank of half the size, smoothing with (1, 3, 3, 1) so that fine print does not alias.
    fn halved_into(&self, blank: Self) -> Self {
        blank.with_rows(|sums, y, row| {
            let rows = [0, 1, 2, 3].map(|step| self.bordered(0, 2 * y + BORDER - 1 + step));
            dispatch!(Level::new(), simd => halve_rows(simd, rows, sums, row));
        })
    }

    fn full_size(image: &Pixels, channel: Channel) -> Self {
        Self::blank(image.width() as usize, image.height() as usize)
            .with_rows(|(), y, row| extract(image, channel, y, row))
    }

    /// As `full_size` halved, without ever holding the full size.
    fn half_size(image: &Pixels, channel: Channel) -> Self {
        #[derive(Default)]
        struct Window {
            rows: [Vec<u8>; 4],
            sums: Vec<u16>,
            next: Option<usize>,
        }
        let (width, height) = (image.width() as usize, image.height() as usize);
        Self::blank(width.div_ceil(2), height.div_ceil(2)).with_rows(|window: &mut Window, y, row| {
            window.rows.rotate_left(2);
            let kept = if window.next.replace(y + 1) == Some(y) { 2 } else { 0 };
            for (step, source) in window.rows.iter_mut().enumerate().skip(kept) {
                source.resize(width + 2 * BORDER, 0);
                extract(image, channel, (2 * y + step).clamp(1, height) - 1, &mut source[BORDER..][..width]);
                repeat_ends(source);
            }
            let rows = window.rows.each_ref().map(Vec::as_slice);
            dispatch!(Level::new(), simd => halve_rows(simd, rows, &mut window.sums, row));
        })
    }
}

fn repeat_ends(row: &mut [u8]) {
    let end = row.len() - BORDER;
    let (first, last) = (row[BORDER], row[end - 1]);
    row[..BORDER].fill(first);
    row[end..].fill(last);
}

fn extract(image: &Pixels, channel: Channel, y: usize, row: &mut [u8]) {
    let weights = match channel {
        Channel::Grey => LUMA,
        Channel::Own(own) => [0, 1, 2].map(|index| if index == own { 256 } else { 0 }),
    };
    let pixels = image.as_raw()[3 * y * row.len()..].as_chunks().0;
    dispatch!(Level::new(), simd => mix_channels(simd, pixels, weights, row));
}

/// The compiler vectorises this loop and the next ones for each instruction set.
#[simd]
fn mix_channels<S: Simd>(_simd: S, pixels: &[[u8; 3]], weights: [u16; 3], row: &mut [u8]) {
    for (value, &[red, green, blue]) in row.iter_mut().zip(pixels) {
        let parts = [red, green, blue].map(u16::from);
        let sum = parts[0].wrapping_mul(weights[0]).wrapping_add(parts[1].wrapping_mul(weights[1]));
        *value = (sum.wrapping_add(parts[2].wrapping_mul(weights[2])).wrapping_add(128) >> 8) as u8;
    }
}

/// `rows` start at their border.
#[simd]
fn halve_rows<S: Simd>(_simd: S, rows: [&[u8]; 4], sums: &mut Vec<u16>, halved: &mut [u8]) {
    sums.resize(2 * halved.len() + 2, 0);
    let [a, b, c, d] = rows.map(|row| &row[BORDER - 1..]);
    for ((sum, (&a, &b)), (&c, &d)) in sums.iter_mut().zip(a.iter().zip(b)).zip(c.iter().zip(d)) {
        *sum = u16::from(a) + 3 * (u16::from(b) + u16::from(c)) + u16::from(d);
    }
    let pairs = sums.as_chunks().0;
    for ((value, &[a, b]), &[c, d]) in halved.iter_mut().zip(pairs).zip(&pairs[1..]) {
        *value = (a.wrapping_add(d).wrapping_add(b.wrapping_add(c).wrapping_mul(3)).wrapping_add(32) >> 6) as u8;
    }
}

/// A picture at one resolution.
#[derive(Debug, Clone)]
pub(super) struct Layer {
    /// Grey, or red, green and blue.
    pub planes: Vec<Plane>,
}

impl Layer {
    pub fn width(&self) -> usize {
        self.planes[0].width
    }

    pub fn height(&self) -> usize {
        self.planes[0].height
    }
}

/// Layers by level. Level `n` is 2ⁿ times smaller than the picture.
#[derive(Debug, Clone)]
pub(super) struct Pyramid {
    first: usize,
    layers: Vec<Layer>,
}

impl Pyramid {
    /// At least the levels `finest..=coarsest` of a picture that is not empty.
    pub fn new(image: &Pixels, in_colour: bool, finest: usize, coarsest: usize) -> Self {
        let channels: Vec<_> = if in_colour { (0..3).map(Channel::Own).collect() } else { vec![Channel::Grey] };
        let first = finest.min(1);
        let build = if first == 0 { Plane::full_size } else { Plane::half_size };
        let base = || Layer { planes: channels.iter().map(|&channel| build(image, channel)).collect() };
        let size = [image.width(), image.height()].map(|side| (side as usize).div_ceil(1 << first));
        // Fresh memory is slow to touch, so the wait for the base's is spent on the others'.
        let (base, blanks) = rayon::join(base, || blanks_above(size, channels.len(), coarsest.saturating_sub(first)));
        Self::stacked(base, first, blanks)
    }

    /// The levels from `first`, which `base` is, to `coarsest`.
    pub fn above(base: Layer, first: usize, coarsest: usize) -> Self {
        let blanks = blanks_above([base.width(), base.height()], base.planes.len(), coarsest.saturating_sub(first));
        Self::stacked(base, first, blanks)
    }

    fn stacked(base: Layer, first: usize, blanks: Vec<Vec<Plane>>) -> Self {
        let mut layers = vec![base];
        for (below, blanks) in blanks.into_iter().enumerate() {
            let planes = layers[below].planes.iter().zip(blanks).map(|(plane, blank)| plane.halved_into(blank));
            layers.push(Layer { planes: planes.collect() });
        }
        Self { first, layers }
    }

    pub fn layer(&self, level: usize) -> &Layer {
        &self.layers[level - self.first]
    }
}

fn blanks_above([width, height]: [usize; 2], channels: usize, levels: usize) -> Vec<Vec<Plane>> {
    let blank = |level: usize| Plane::blank(width.div_ceil(1 << level), height.div_ceil(1 << level));
    (1..=levels).map(|level| (0..channels).map(|_| blank(level)).collect()).collect()
}

#[cfg(test)]
mod tests {
    use image::RgbImage;
    use rand::{RngExt, SeedableRng};
    use rand_pcg::Pcg64;

    use super::*;
    use crate::search::simd_levels;

    #[test]
    fn every_instruction_set_mixes_and_halves_as_the_formulas_say() {
        let mut rng = Pcg64::seed_from_u64(1);
        for level in simd_levels().repeat(8) {
            let width = rng.random_range(1..300);
            let pixels: Vec<[u8; 3]> = (0..width).map(|_| rng.random()).collect();
            let mut row = vec![0; width];
            dispatch!(level, simd => mix_channels(simd, &pixels, LUMA, &mut row));
            for (pixel, grey) in pixels.iter().zip(&row) {
                let exact: f32 = (0..3).map(|index| f32::from(pixel[index]) * f32::from(LUMA[index]) / 256.0).sum();
                assert_eq!(*grey, exact.round() as u8);
            }

            let rows = [(); 4].map(|()| (0..2 * (width + BORDER)).map(|_| rng.random()).collect::<Vec<u8>>());
            dispatch!(level, simd => halve_rows(simd, rows.each_ref().map(Vec::as_slice), &mut Vec::new(), &mut row));
            let taps = [0.125, 0.375, 0.375, 0.125];
            for (x, halved) in row.iter().enumerate() {
                let term = |n: usize| taps[n / 4] * taps[n % 4] * f32::from(rows[n / 4][2 * x + BORDER - 1 + n % 4]);
                assert_eq!(*halved, (0..16).map(term).sum::<f32>().round() as u8);
            }
        }
    }

    #[test]
    fn skipping_the_full_size_changes_nothing() {
        let mut rng = Pcg64::seed_from_u64(2);
        for (width, height) in [(1, 1), (2, 7), (33, 2), (801, 703)] {
            let image = RgbImage::from_fn(width, height, |_, _| image::Rgb(rng.random()));
            let [by_steps, at_once] = [0, 1].map(|finest| Pyramid::new(&borrow(&image), true, finest, 2));
            assert!(
                (1..=2).all(|level| at_once.layer(level).planes[1].values == by_steps.layer(level).planes[1].values)
            );
        }
    }
}
