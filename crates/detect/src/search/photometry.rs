//! The last step of a pose, for a copy that differs from the template only by light and noise.
//!
//! Edge points use only the crests. The values themselves also hold the faint texture and the soft shading, which may be
//! all that fixes a direction. So the picture's values are fitted by least squares to the template's, moved a little
//! and lit by a gain and an offset that both vary linearly (inverse-compositional, as in Baker and Matthews, 2004).

use glam::Vec2;
use nalgebra::{SMatrix, SVector};

use super::layer::Layer;
use super::sample::{gradients_at, smooth_values_at};
use crate::geometry::Pose;
use crate::grid::point;

/// The gain; the shift across and down, the turn and the growth, each times the gain; and five more terms of the light.
const UNKNOWNS: usize = 10;
const GROWTH: usize = 4;
/// The steepest this many places are fitted.
const SAMPLES: usize = 1024;
/// The fit holds if the residual is below this share of the spread of the values, and nowhere above the second number
/// times that limit. Otherwise something covers the copy or it is another specimen, and its edges are the better guide.
const MOST_RESIDUAL: (f32, f32) = (0.15, 3.0);
/// The edges have brought the rim closer than this, so a longer step is a mistake.
const LONGEST_STEP_PX: f32 = 2.0;
/// A brighter value may have been cut off by the camera, which would move a soft edge.
const CLIPPED: f32 = 248.0;
/// Holds still what the values leave open, as a share of each unknown's weight.
const DAMPING: f32 = 1e-4;

type Terms = SVector<f32, UNKNOWNS>;

/// The equations of one template.
#[derive(Debug, Clone)]
pub(super) struct Photometry {
    /// In template coordinates.
    places: Vec<Vec2>,
    radius: f32,
    /// For each plane and place.
    rows: Vec<Terms>,
    normal: SMatrix<f32, UNKNOWNS, UNKNOWNS>,
}

impl Photometry {
    /// Samples `layer` at the best of `places`, and counts positions from `origin`.
    pub fn new(layer: &Layer, places: &[Vec2], origin: Vec2) -> Self {
        let steepness = gradients_at(layer, places).into_iter().map(|gradient| gradient.length_squared());
        let mut ranked: Vec<(f32, Vec2)> = steepness.zip(places.iter().copied()).collect();
        if ranked.len() > SAMPLES {
            ranked.select_nth_unstable_by(SAMPLES, |a, b| b.0.total_cmp(&a.0));
        }
        let places: Vec<Vec2> = ranked.iter().take(SAMPLES).map(|&(_, at)| at - origin).collect();
        let radius = places.iter().map(|&place| place.length()).fold(1.0, f32::max);

        let mut rows = Vec::with_capacity(places.len() * layer.planes.len());
        for plane in &layer.planes {
            let [here, left, right, up, down] = [Vec2::ZERO, -Vec2::X, Vec2::X, -Vec2::Y, Vec2::Y].map(|by| {
                let moved: Vec<Vec2> = places.iter().map(|&at| at + (origin + by / 2.0)).collect();
                smooth_values_at(plane, &moved)
            });
            rows.extend(places.iter().enumerate().map(|(n, place)| {
                let (Vec2 { x, y }, value) = (place / radius, here[n]);
                let (gx, gy) = (right[n] - left[n], down[n] - up[n]);
                Terms::from([value, gx, gy, gx * y - gy * x, gx * x + gy * y, value * x, value * y, 1.0, x, y])
            }));
        }
        // Without their mean, the terms of the gain are not nearly those of the offset.
        let mean = rows.iter().map(|row| row[0]).sum::<f32>() / rows.len().max(1) as f32;
        for row in &mut rows {
            [row[0], row[5], row[6]] = [row[0] - mean, row[5] - mean * row[8], row[6] - mean * row[9]];
        }
        let mut normal: SMatrix<f32, UNKNOWNS, UNKNOWNS> = rows.iter().map(|row| row * row.transpose()).sum();
        normal.set_diagonal(&normal.diagonal().map(|weight| weight * (1.0 + DAMPING) + DAMPING));
        Self { places, radius, rows, normal }
    }

    /// A better pose, or `None` if the copy is not like the template or not wholly in the layer.
    pub fn step(&self, layer: &Layer, pose: &Pose, may_grow: bool) -> Option<Pose> {
        let transform = pose.transform();
        let places: Vec<Vec2> = self.places.iter().map(|&place| transform.apply(place)).collect();
        let last = point(layer.width() - 1, layer.height() - 1);
        if places.iter().any(|at| at.min_element() < 0.0 || at.cmpgt(last).any()) {
            return None;
        }
        let seen: Vec<f32> = layer.planes.iter().flat_map(|plane| smooth_values_at(plane, &places)).collect();
        let usable = || self.rows.iter().zip(seen.iter().copied()).filter(|&(_, value)| value < CLIPPED);
        let mut right: Terms = usable().map(|(row, value)| row * value).sum();
        let mut normal = self.normal;
        for (row, _) in self.rows.iter().zip(&seen).filter(|&(_, &value)| value >= CLIPPED) {
            normal -= row * row.transpose();
        }
        if !may_grow {
            normal.fill_row(GROWTH, 0.0);
            normal.fill_column(GROWTH, 0.0);
            (normal[(GROWTH, GROWTH)], right[GROWTH]) = (1.0, 0.0);
        }
        let fit = normal.cholesky()?.solve(&right);

        let squares = usable().map(|(row, value)| (value - row.dot(&fit)).powi(2));
        let (sum, worst) = squares.fold((0.0, 0.0), |(sum, worst), square| (sum + square, f32::max(worst, square)));
        let most_sum = (MOST_RESIDUAL.0 * fit[0]).powi(2) * normal[(0, 0)];
        let most_worst = MOST_RESIDUAL.1.powi(2) * most_sum / usable().count() as f32;
        let step = -fit.fixed_rows::<4>(1) / fit[0];
        (sum < most_sum && worst < most_worst && step.norm() < LONGEST_STEP_PX).then(|| {
            let (angle_rad, scale) = (step[2] / self.radius, 1.0 + step[3] / self.radius);
            pose.compose(&Pose { center: Vec2::new(step[0], step[1]), angle_rad, scale })
        })
    }
}
