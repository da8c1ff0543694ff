//! Reading a layer at sixteen places at once.
//!
//! Gradients are those of the cubic B-spline through the pixels, in grey levels a pixel. It is smooth enough that an
//! edge's crest does not cling to the pixel grid. In colour the gradient is that of the channel which changes most,
//! turned to point from dark to light.

use fearless_simd::{Level, dispatch, f32x16, i32x16, mask32x16, prelude::*, u8x16, u32x16};
use fearless_simd_macros::simd;
use glam::Vec2;

use super::layer::{BORDER, LUMA, Layer, Plane};
use crate::geometry::Transform;

/// The number of places in a batch.
pub(crate) const BATCH: usize = 16;

/// One number for each place of a batch.
pub(crate) type Lanes = [f32; BATCH];
/// A position or a direction for each place of a batch.
pub(crate) type Points<S> = [f32x16<S>; 2];

/// One number of each of up to [`BATCH`] items. The other lanes are zero.
pub(crate) fn lanes<T>(items: &[T], number: impl Fn(&T) -> f32) -> Lanes {
    std::array::from_fn(|lane| items.get(lane).map_or(0.0, &number))
}

pub(crate) fn point_lanes(points: &[Vec2]) -> [Lanes; 2] {
    [0, 1].map(|axis| lanes(points, |point| point[axis]))
}

#[inline(always)]
pub(crate) fn load<S: Simd>(simd: S, [x, y]: &[Lanes; 2]) -> Points<S> {
    [f32x16::from_slice(simd, x), f32x16::from_slice(simd, y)]
}

#[inline(always)]
pub(crate) fn dot<S: Simd>(a: Points<S>, b: Points<S>) -> f32x16<S> {
    a[0] * b[0] + a[1] * b[1]
}

/// 0 up to `low`, 1 from `high` on, and linear between.
#[inline(always)]
pub(super) fn ramp<S: Simd>(value: f32x16<S>, low: f32, high: f32) -> f32x16<S> {
    ((value - low) * (1.0 / (high - low))).max(0.0).min(1.0)
}

#[inline(always)]
pub(super) fn turn<S: Simd>(transform: &Transform, [x, y]: Points<S>) -> Points<S> {
    let (cos, sin) = transform.turn(Vec2::X).into();
    [x * cos - y * sin, x * sin + y * cos]
}

#[inline(always)]
pub(super) fn apply<S: Simd>(transform: &Transform, points: Points<S>) -> Points<S> {
    let [x, y] = turn(transform, points);
    [x * transform.scale + transform.center[0], y * transform.scale + transform.center[1]]
}

#[inline(always)]
pub(super) fn is_inside<S: Simd>(layer: &Layer, [x, y]: Points<S>) -> mask32x16<S> {
    x.simd_ge(-0.5) & y.simd_ge(-0.5) & x.simd_le(layer.width() as f32 - 0.5) & y.simd_le(layer.height() as f32 - 0.5)
}

/// The index of the pixel above and left of each place, and how far past it the place lies. Places outside the plane
/// are moved to its border.
#[inline(always)]
fn cells<S: Simd>(plane: &Plane, [x, y]: Points<S>) -> (u32x16<S>, Points<S>) {
    let x = x.max_precise(-1.0).min(plane.width as f32) + BORDER as f32;
    let y = y.max_precise(-1.0).min(plane.height as f32) + BORDER as f32;
    let (column, row): (i32x16<S>, i32x16<S>) = (x.to_int(), y.to_int());
    let past = [x - column.to_float::<f32x16<S>>(), y - row.to_float::<f32x16<S>>()];
    ((row * plane.stride() as i32 + column).bitcast(), past)
}

/// For each of `ROWS` rows from each start, four neighbouring pixels.
#[inline(always)]
fn gather<S: Simd, const ROWS: usize>(simd: S, plane: &Plane, starts: u32x16<S>) -> [u32x16<S>; ROWS] {
    let stride = plane.stride();
    let mut words = [[0; BATCH]; ROWS];
    for (lane, &start) in starts.as_slice().iter().enumerate() {
        let patch = &plane.values[start as usize..][..(ROWS - 1) * stride + 4];
        for (row, words) in words.iter_mut().enumerate() {
            words[lane] = patch[row * stride..].first_chunk().map_or(0, |&bytes| u32::from_le_bytes(bytes));
        }
    }
    let mut rows = [u32x16::splat(simd, 0); ROWS];
    for (row, words) in rows.iter_mut().zip(&words) {
        *row = u32x16::from_slice(simd, words);
    }
    rows
}

#[inline(always)]
fn byte<S: Simd>(words: u32x16<S>, index: u32) -> f32x16<S> {
    ((words >> (8 * index)) & 0xFF).bitcast::<i32x16<S>>().to_float()
}

/// A plane's values, interpolated linearly.
#[simd]
pub(super) fn values<S: Simd>(simd: S, plane: &Plane, at: Points<S>) -> f32x16<S> {
    let (starts, [right, down]) = cells(plane, at);
    let [upper, lower] = gather(simd, plane, starts);
    let upper = byte(upper, 0) + right * (byte(upper, 1) - byte(upper, 0));
    let lower = byte(lower, 0) + right * (byte(lower, 1) - byte(lower, 0));
    upper + down * (lower - upper)
}

/// The weights of four pixels in the spline's value and in its slope.
#[inline(always)]
fn spline<S: Simd>(past: f32x16<S>) -> [[f32x16<S>; 4]; 2] {
    let short = -past + 1.0;
    let (first, last) = (short * short * 0.5, past * past * 0.5);
    let (first_cube, last_cube) = (first * short, last * past);
    let (second, third) = (last_cube - last * 2.0 + 2.0 / 3.0, first_cube - first * 2.0 + 2.0 / 3.0);
    [
        [first_cube * (1.0 / 3.0), second, third, last_cube * (1.0 / 3.0)],
        [-first, last * 3.0 - past * 2.0, short * 2.0 - first * 3.0, last],
    ]
}

/// The values of the spline, which blurs every place alike.
#[simd]
fn smooth_values<S: Simd>(simd: S, plane: &Plane, at: Points<S>) -> f32x16<S> {
    let (starts, [right, down]) = cells(plane, at);
    let ([across, _], [downwards, _]) = (spline(right), spline(down));
    let rows = gather::<S, 4>(simd, plane, starts - (plane.stride() as u32 + 1));
    let mut sum = f32x16::splat(simd, 0.0);
    for (words, weight) in rows.into_iter().zip(downwards) {
        let [a, b, c, d] = [byte(words, 0), byte(words, 1), byte(words, 2), byte(words, 3)];
        sum += weight * (a * across[0] + b * across[1] + (c * across[2] + d * across[3]));
    }
    sum
}

/// Gathers the gradients of a layer's planes into one.
struct Strongest<S: Simd> {
    best: Points<S>,
    grey: Points<S>,
}

impl<S: Simd> Strongest<S> {
    #[inline(always)]
    fn new(simd: S) -> Self {
        let zero = [f32x16::splat(simd, 0.0); 2];
        Self { best: zero, grey: zero }
    }

    #[inline(always)]
    fn add(&mut self, channel: usize, gradient: Points<S>) {
        let is_stronger = dot(gradient, gradient).simd_gt(dot(self.best, self.best));
        for (axis, part) in gradient.into_iter().enumerate() {
            self.best[axis] = is_stronger.select(part, self.best[axis]);
            self.grey[axis] += part * f32::from(LUMA[channel]);
        }
    }

    #[inline(always)]
    fn finish(self) -> Points<S> {
        let is_reversed = dot(self.best, self.grey).simd_lt(0.0);
        [is_reversed.select(-self.best[0], self.best[0]), is_reversed.select(-self.best[1], self.best[1])]
    }
}

/// A layer's gradients.
#[simd]
pub(super) fn gradients<S: Simd>(simd: S, layer: &Layer, at: Points<S>) -> Points<S> {
    let (starts, [right, down]) = cells(&layer.planes[0], at);
    let starts = starts - (layer.planes[0].stride() as u32 + 1);
    let ([level_x, slope_x], [level_y, slope_y]) = (spline(right), spline(down));
    let mut strongest = Strongest::new(simd);
    for (channel, plane) in layer.planes.iter().enumerate() {
        let mut gradient = [f32x16::splat(simd, 0.0); 2];
        for (row, words) in gather::<S, 4>(simd, plane, starts).into_iter().enumerate() {
            let [a, b, c, d] = [byte(words, 0), byte(words, 1), byte(words, 2), byte(words, 3)];
            gradient[0] += level_y[row] * (a * slope_x[0] + b * slope_x[1] + (c * slope_x[2] + d * slope_x[3]));
            gradient[1] += slope_y[row] * (a * level_x[0] + b * level_x[1] + (c * level_x[2] + d * level_x[3]));
        }
        if layer.planes.len() == 1 {
            return gradient;
        }
        strongest.add(channel, gradient);
    }
    strongest.finish()
}

/// [`values`] for any number of places.
pub(super) fn values_at(plane: &Plane, places: &[Vec2]) -> Vec<f32> {
    in_batches(places, |at| dispatch!(Level::new(), simd => values(simd, plane, load(simd, at)).into()))
}

/// [`smooth_values`] for any number of places.
pub(super) fn smooth_values_at(plane: &Plane, places: &[Vec2]) -> Vec<f32> {
    in_batches(places, |at| dispatch!(Level::new(), simd => smooth_values(simd, plane, load(simd, at)).into()))
}

fn in_batches<T: Copy>(places: &[Vec2], of_batch: impl Fn(&[Lanes; 2]) -> [T; BATCH]) -> Vec<T> {
    let mut all = Vec::with_capacity(places.len() + BATCH);
    places.chunks(BATCH).for_each(|places| all.extend_from_slice(&of_batch(&point_lanes(places))));
    all.truncate(places.len());
    all
}

/// [`gradients`] for any number of places.
pub(super) fn gradients_at(layer: &Layer, places: &[Vec2]) -> Vec<Vec2> {
    in_batches(places, |at| {
        let [x, y]: [Lanes; 2] =
            dispatch!(Level::new(), simd => gradients(simd, layer, load(simd, at)).map(Into::into));
        std::array::from_fn(|lane| Vec2::new(x[lane], y[lane]))
    })
}

/// The gradients at the pixels from `(x, y)` rightwards, as many as `gx` and `gy` hold.
pub(super) fn row_gradients(layer: &Layer, x: usize, y: usize, gx: &mut [f32], gy: &mut [f32]) {
    dispatch!(Level::new(), simd => row_kernel(simd, layer, x, y, gx, gy));
}

#[simd]
fn row_kernel<S: Simd>(simd: S, layer: &Layer, x: usize, y: usize, gx: &mut [f32], gy: &mut [f32]) {
    for (chunk, (gx, gy)) in gx.chunks_mut(BATCH).zip(gy.chunks_mut(BATCH)).enumerate() {
        let (left, top) = (x + chunk * BATCH + BORDER - 1, y + BORDER - 1);
        let mut gradient = pixel_gradients(simd, &layer.planes[0], left, top);
        if layer.planes.len() > 1 {
            let mut strongest = Strongest::new(simd);
            strongest.add(0, gradient);
            strongest.add(1, pixel_gradients(simd, &layer.planes[1], left, top));
            strongest.add(2, pixel_gradients(simd, &layer.planes[2], left, top));
            gradient = strongest.finish();
        }
        for (out, part) in [(gx, gradient[0]), (gy, gradient[1])] {
            match out.len() {
                BATCH => part.store_slice(out),
                short => out.copy_from_slice(&part.as_slice()[..short]),
            }
        }
    }
}

#[inline(always)]
fn pixel_gradients<S: Simd>(simd: S, plane: &Plane, left: usize, top: usize) -> Points<S> {
    let mut pixels = [i32x16::splat(simd, 0); 9];
    for row in 0..3 {
        let bytes = &plane.bordered(left, top + row)[..BATCH + 2];
        for column in 0..3 {
            let (low, high) = u8x16::from_slice(simd, &bytes[column..][..BATCH]).widen();
            let (low, high) = low.combine(high).widen();
            pixels[3 * row + column] = low.combine(high).bitcast();
        }
    }
    let [a, b, c, d, _, f, g, h, i] = pixels;
    let (across, down) = (c - a + ((f - d) << 2) + i - g, g - a + ((h - b) << 2) + i - c);
    [across.to_float::<f32x16<S>>() * (1.0 / 12.0), down.to_float::<f32x16<S>>() * (1.0 / 12.0)]
}

#[cfg(test)]
pub(super) mod tests {
    use image::RgbImage;
    use rand::{RngExt, SeedableRng};
    use rand_pcg::Pcg64;

    use super::*;
    use crate::search::layer::{Pyramid, borrow};
    use crate::search::simd_levels;

    pub fn random_layer(rng: &mut Pcg64) -> Layer {
        let (width, height) = (rng.random_range(1..50), rng.random_range(1..50));
        let image = RgbImage::from_fn(width, height, |_, _| image::Rgb(rng.random()));
        Pyramid::new(&borrow(&image), rng.random(), 0, 0).layer(0).clone()
    }

    /// The sum of the pixels round `at`, weighted by their distance from it on each axis.
    pub fn convolve(plane: &Plane, at: Vec2, across: fn(f32) -> f32, down: fn(f32) -> f32) -> f32 {
        let (x, y) = (at[0].clamp(-1.0, plane.width as f32), at[1].clamp(-1.0, plane.height as f32));
        let term = |n: i32| {
            let (column, row) = (x.floor() + (n % 4 - 1) as f32, y.floor() + (n / 4 - 1) as f32);
            let [inner_x, inner_y] = [(column as usize).min(plane.width - 1), (row as usize).min(plane.height - 1)];
            across(x - column) * down(y - row) * f32::from(plane.bordered(inner_x + BORDER, inner_y + BORDER)[0])
        };
        (0..16).map(term).sum()
    }

    pub fn tent(t: f32) -> f32 {
        (1.0 - t.abs()).max(0.0)
    }

    fn bell(t: f32) -> f32 {
        ((2.0 - t.abs()).powi(3) - 4.0 * tent(t).powi(3)) / 6.0
    }

    impl Layer {
        /// The plain form of [`gradients`].
        pub fn sample(&self, at: Vec2) -> Vec2 {
            let slope = |t: f32| t.signum() * (4.0 * tent(t).powi(2) - (2.0 - t.abs()).powi(2)) / 2.0;
            let of = |plane| Vec2::new(convolve(plane, at, slope, bell), convolve(plane, at, bell, slope));
            let all: Vec<Vec2> = self.planes.iter().map(of).collect();
            let best = *all.iter().rev().max_by(|a, b| a.length_squared().total_cmp(&b.length_squared())).unwrap();
            let grey: f32 = all.iter().zip(LUMA).map(|(&other, weight)| best.dot(other) * f32::from(weight)).sum();
            best * grey.signum()
        }
    }

    #[test]
    fn every_instruction_set_gives_the_plain_samples() {
        let mut rng = Pcg64::seed_from_u64(3);
        for level in simd_levels().repeat(10) {
            let layer = random_layer(&mut rng);
            let at: [Lanes; 2] = [(); 2].map(|()| std::array::from_fn(|_| rng.random_range(-4.0..54.0)));
            let (found, smooth, [gx, gy]): (Lanes, Lanes, [Lanes; 2]) = dispatch!(level, simd => (
                values(simd, &layer.planes[0], load(simd, &at)).into(),
                smooth_values(simd, &layer.planes[0], load(simd, &at)).into(),
                gradients(simd, &layer, load(simd, &at)).map(Into::into),
            ));
            for lane in 0..BATCH {
                let place = Vec2::new(at[0][lane], at[1][lane]);
                assert!((found[lane] - convolve(&layer.planes[0], place, tent, tent)).abs() < 0.01, "{level:?}");
                assert!((smooth[lane] - convolve(&layer.planes[0], place, bell, bell)).abs() < 0.01, "{level:?}");
                assert!(layer.sample(place).abs_diff_eq(Vec2::new(gx[lane], gy[lane]), 0.01), "{level:?}");
            }

            let (x, y) = (rng.random_range(0..layer.width()), rng.random_range(0..layer.height()));
            let [mut gx, mut gy] = [(); 2].map(|()| vec![0.0; layer.width() - x]);
            dispatch!(level, simd => row_kernel(simd, &layer, x, y, &mut gx, &mut gy));
            for step in 0..gx.len() {
                let expected = layer.sample(Vec2::new((x + step) as f32, y as f32));
                assert!(expected.abs_diff_eq(Vec2::new(gx[step], gy[step]), 0.01), "{level:?}");
            }
        }
    }
}
