//! The ground's colour: a smooth surface, plus a scatter that is the same everywhere.
//!
//! The scatter is a full covariance, so wood may vary in lightness and a mottle between its two colours.

use glam::{Mat3A, Vec2, Vec3, Vec3A, Vec4};
use rayon::prelude::*;

use crate::discover::mask::Mask;
use crate::grid::{Grid, point};
use crate::numbers::quantile;

/// The surface has one value for each block of this many pixels a side.
const BLOCK_PX: usize = 16;
/// Every so-many-th pixel of every so-many-th row is enough to fit it.
const SPACING_PX: usize = 4;
/// A shadow leaves at least this share of the ground's brightness.
const DEEPEST_SHADOW: f32 = 0.35;

pub struct Model {
    surface: Grid<Vec3A>,
    /// The inverse covariance of the ground about the surface.
    precision: Mat3A,
}

impl Model {
    /// Fits the pixels of `sure`, less those that turn out not to belong.
    pub fn fit(colour: &Grid<Vec3A>, sure: &Mask) -> Self {
        let rows = (0..colour.height).step_by(SPACING_PX);
        let lattice = rows.flat_map(|y| (0..colour.width).step_by(SPACING_PX).map(move |x| (x, y)));
        let mut samples: Vec<_> = lattice.filter(|&at| sure[at]).collect();
        // At first the surface is too stiff to follow an object that the flood leaked into.
        let mut model = Self { surface: surface(colour, &samples, 8), precision: Mat3A::IDENTITY };
        model.fit_scatter(colour, &mut samples, 16.0);
        model.surface = surface(colour, &samples, 1);
        model.fit_scatter(colour, &mut samples, 7.0);
        model
    }

    /// Measures the scatter, and drops the samples whose squared distance is over `limit` times the usual.
    fn fit_scatter(&mut self, colour: &Grid<Vec3A>, samples: &mut Vec<(usize, usize)>, limit: f32) {
        let residuals: Vec<Vec3A> = samples.iter().map(|&(x, y)| colour[(x, y)] - self.at(point(x, y))).collect();
        let mut fits = Vec::new();
        for _ in 0..2 {
            let distances: Vec<f32> = residuals.iter().map(|&r| r.dot(self.precision * r)).collect();
            let limit = limit * quantile(&mut distances.clone(), 0.6);
            fits = distances.iter().map(|&distance| distance <= limit).collect();
            let kept = residuals.iter().zip(&fits).filter(|(_, fits)| **fits);
            let outer = |r: Vec3A| Mat3A::from_cols(r * r.x, r * r.y, r * r.z);
            let (sum, count) = kept.fold((Mat3A::ZERO, 0.0f32), |(sum, n), (&r, _)| (sum + outer(r), n + 1.0));
            let covariance = sum / count.max(1.0);
            // Under an object the surface is a guess, good to about a grey level in hue and two in lightness.
            let trace = covariance.x_axis.x + covariance.y_axis.y + covariance.z_axis.z;
            let guess = Mat3A::IDENTITY * (0.8 + 0.004 * trace) + outer(Vec3A::splat(1.8));
            self.precision = (covariance + guess).inverse();
        }
        let mut fits = fits.into_iter();
        samples.retain(|_| fits.next() == Some(true));
    }

    /// The ground's mean colour at a place.
    #[inline]
    pub fn at(&self, place: Vec2) -> Vec3A {
        self.surface.sample((place + 0.5) / BLOCK_PX as f32 - 0.5)
    }

    /// How far `colour` lies from the ground in somewhat more or less light, as a share of the ground's brightness.
    pub fn hue_gap(&self, colour: Vec3A, place: Vec2) -> f32 {
        let ground = self.at(place) + 1.0;
        colour.distance(ground * (colour.dot(ground) / ground.length_squared()).clamp(0.75, 1.25)) / ground.length()
    }

    /// How many standard deviations `colour` lies from the ground at `place`: as lit, and allowing for a shadow.
    /// The third value is the share of the light that this shadow would leave.
    pub fn distances(&self, colour: Vec3A, place: Vec2) -> Vec3 {
        self.distances_from(colour, self.at(place)).unwrap_or(Vec3::Z)
    }

    /// What `read` makes of the distances of every pixel.
    pub fn read_all<T: Copy + Default + Send + Sync>(
        &self,
        colour: &Grid<Vec3A>,
        read: impl Fn(Vec3) -> T + Sync,
    ) -> Grid<T> {
        let (mut readings, on_ground) = (colour.same_size(T::default()), read(Vec3::Z));
        readings.data.par_chunks_mut(colour.width).enumerate().for_each(|(y, row)| {
            // The surface hardly changes within so few pixels.
            for (index, (readings, colours)) in row.chunks_mut(8).zip(colour.row(y).chunks(8)).enumerate() {
                let ground = self.at(point(8 * index + 4, y));
                for (out, &colour) in readings.iter_mut().zip(colours) {
                    *out = self.distances_from(colour, ground).map_or(on_ground, &read);
                }
            }
        });
        readings
    }

    /// `None` for a colour that is plainly the ground's.
    #[inline(always)]
    fn distances_from(&self, colour: Vec3A, ground: Vec3A) -> Option<Vec3> {
        let squared = (colour - ground).dot(self.precision * (colour - ground));
        let lit = (squared >= 1.5 * 1.5).then(|| squared.sqrt())?;
        let gain = (colour.dot(ground) / ground.length_squared().max(1.0)).clamp(DEEPEST_SHADOW, 1.0);
        let shaded = colour - ground * gain;
        // Light that reaches a shadow has bounced, so its hue is looser the deeper the shadow is.
        let bounced = shaded.length() / (0.5 + 9.0 * (1.0 - gain));
        let deviations = |difference: Vec3A| difference.dot(self.precision * difference).max(0.0).sqrt();
        Some(Vec3::new(lit, (deviations(shaded) / gain).min(bounced).min(lit), gain))
    }
}

/// Block means of the samples, smoothed, and continued across the blocks that have none.
fn surface(colour: &Grid<Vec3A>, samples: &[(usize, usize)], stiffness: usize) -> Grid<Vec3A> {
    let mut sums = Grid::filled(colour.width.div_ceil(BLOCK_PX), colour.height.div_ceil(BLOCK_PX), Vec4::ZERO);
    for &(x, y) in samples {
        sums[(x / BLOCK_PX, y / BLOCK_PX)] += colour[(x, y)].extend(1.0);
    }
    fill(&(0..stiffness).fold(sums, |sums, _| sums.blurred()))
}

/// Turns weighted sums into means, leaning on the next coarser level where the weight is small.
fn fill(sums: &Grid<Vec4>) -> Grid<Vec3A> {
    if sums.data.len() == 1 {
        return sums.map(|sum| Vec3A::from_vec4(sum) / sum.w.max(1e-6));
    }
    let coarse = fill(&sums.halved_by(|[a, b, c, d]| a + b + c + d));
    Grid::from_fn(sums.width, sums.height, |x, y| {
        let sum = sums[(x, y)];
        (Vec3A::from_vec4(sum) + coarse.sample(point(x, y) * 0.5 - 0.25)) / (sum.w + 1.0)
    })
}
