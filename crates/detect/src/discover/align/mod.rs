//! Affine alignment, for copies that a slanting camera has stretched.
//!
//! This is the search's least-squares refinement with two more unknowns, the two shears. Growth and shear are held
//! back by a prior, so that a half-hidden copy does not stretch to reach its neighbour's edges.

mod offsets;

use fearless_simd::{Level, dispatch, f32x16, prelude::*};
use fearless_simd_macros::simd;
use glam::{Affine2, Mat2, Vec2};
use nalgebra::{Matrix6, Vector6};

use self::offsets::Seekers;
use super::picture::Picture;
use crate::edges::EdgePoint;
use crate::search::contour::EdgeBatch;
use crate::search::equations::{Equations, normal_equations};
use crate::search::sample::{BATCH, Points, dot, lanes, load};

/// The pull of growth and of each shear towards none, as a share of the weight of all points.
const STIFFNESS: [f32; 6] = [0.0, 0.0, 0.0, 0.028, 0.05, 0.05];
/// The share of that which holds between two objects that are known to be whole.
const LOOSE: f32 = 0.13;

/// The rotation in radians (clockwise on screen), growth and two shears of a linear map.
pub fn decompose(linear: Mat2) -> (f32, f32, Vec2) {
    let turn = Vec2::new(linear.x_axis.x + linear.y_axis.y, linear.x_axis.y - linear.y_axis.x) / 2.0;
    let scale = turn.length().max(1e-6);
    let stretch = linear * Mat2::from_cols(turn, turn.perp()).transpose() / (scale * scale);
    (turn.to_angle(), scale, Vec2::new((stretch.x_axis.x - stretch.y_axis.y) / 2.0, stretch.x_axis.y))
}

/// Moves `pose` so that the points lie on the edges of one layer, looking `reach_px` of its pixels to each side.
/// Also returns the share of the points that found their edge.
pub fn align(picture: &Picture, layer: usize, points: &[EdgePoint], pose: Affine2, reach_px: usize) -> (Affine2, f32) {
    align_with(picture, layer, points, pose, reach_px, 1.0)
}

/// As [`align`] at full size, but free to stretch as far as perspective may ask.
pub fn align_loosely(picture: &Picture, points: &[EdgePoint], pose: Affine2, reach_px: usize) -> Affine2 {
    align_with(picture, 0, points, pose, reach_px, LOOSE).0
}

fn align_with(
    picture: &Picture,
    layer: usize,
    points: &[EdgePoint],
    pose: Affine2,
    reach_px: usize,
    stiffness: f32,
) -> (Affine2, f32) {
    let pitch = (1 << layer) as f32;
    let places = || points.iter().map(|point| pose.transform_point2(point.position));
    let centre = places().sum::<Vec2>() / points.len().max(1) as f32;
    let radius = places().map(|at| at.distance_squared(centre)).fold(1.0, f32::max).sqrt();
    let (_, scale, shear) = decompose(pose.matrix2);
    let strained = Vector6::new(0.0, 0.0, 0.0, scale.ln(), shear.x, shear.y) * (radius / pitch);
    let prior = Vector6::from(STIFFNESS) * stiffness * points.len() as f32;
    let fit = Fit { picture, layer, points, pose, reach_px, centre, radius, prior, strained };
    let (step, matched) = dispatch!(Level::new(), simd => best_step(simd, &fit));

    let change = step * (pitch / radius);
    let stretch = Mat2::from_cols_array(&[change[3] + change[4], change[5], change[5], change[3] - change[4]]);
    let linear = Mat2::from_angle(change[2]) * (Mat2::IDENTITY + stretch);
    let shift = Vec2::new(step[0], step[1]) * pitch + centre - linear * centre;
    (Affine2::from_mat2_translation(linear, shift) * pose, matched / points.len().max(1) as f32)
}

/// One alignment. Its unknowns are the shift, and the turn, growth and shears as pixels at `radius` from `centre`.
struct Fit<'a> {
    picture: &'a Picture,
    layer: usize,
    points: &'a [EdgePoint],
    pose: Affine2,
    reach_px: usize,
    centre: Vec2,
    radius: f32,
    /// How strongly each unknown is pulled towards none, and how far from none the pose is already.
    prior: Vector6<f32>,
    strained: Vector6<f32>,
}

#[inline(always)]
fn times<S: Simd>(linear: Mat2, [x, y]: Points<S>) -> Points<S> {
    [x * linear.x_axis.x + y * linear.y_axis.x, x * linear.x_axis.y + y * linear.y_axis.y]
}

impl Fit<'_> {
    /// What a batch of the points asks for. Those that find no edge have no weight.
    #[inline(always)]
    fn equations<S: Simd>(&self, simd: S, points: &[EdgePoint], turn: Mat2) -> Equations<S, 6> {
        let (batch, zero) = (EdgeBatch::new(points), f32x16::splat(simd, 0.0));
        let ([x, y], shift) = (times(self.pose.matrix2, load(simd, &batch.position)), self.pose.translation);
        let (x, y, normal) = (x + shift.x, y + shift.y, times(turn, load(simd, &batch.normal)));
        let length = dot(normal, normal).sqrt().max(1e-6);
        let (normal, shrink) = ([normal[0] / length, normal[1] / length], 0.5f32.powi(self.layer as i32));
        let seekers = Seekers {
            at: [(x + 0.5) * shrink - 0.5, (y + 0.5) * shrink - 0.5],
            normal,
            is_signed: f32x16::from_slice(simd, &batch.signed).simd_gt(0.0),
            floor: f32x16::from_slice(simd, &lanes(points, |point| 0.25 * point.strength)).max(self.picture.edge_floor),
        };
        let (offset, is_found) = seekers.offsets(simd, &self.picture.layers[self.layer].edge, self.reach_px);
        let ([nx, ny], [x, y]) = (normal, [(x - self.centre.x) / self.radius, (y - self.centre.y) / self.radius]);
        let row = [nx, ny, x * ny - y * nx, x * nx + y * ny, x * nx - y * ny, y * nx + x * ny];
        Equations { row, offset, weight: is_found.select(f32x16::from_slice(simd, &batch.present), zero) }
    }
}

/// The step, and the number of points that it brings onto their edges.
#[simd]
fn best_step<S: Simd>(simd: S, fit: &Fit) -> (Vector6<f32>, f32) {
    let turn = fit.pose.matrix2.inverse().transpose();
    let mut equations = Vec::with_capacity(fit.points.len().div_ceil(BATCH));
    for points in fit.points.chunks(BATCH) {
        equations.push(fit.equations(simd, points, turn));
    }
    let damping = Matrix6::from_diagonal(&fit.prior.add_scalar(0.002 * fit.points.len() as f32 + 0.01));
    let (mut step, mut tolerance) = (Vector6::zeros(), 1.5 * fit.reach_px as f32 + 0.5);
    for _ in 0..3 {
        let (normal, right) = normal_equations(simd, &equations, &step, tolerance);
        let right = right + normal * step - fit.prior.component_mul(&fit.strained);
        step = (normal + damping).cholesky().map_or(step, |factors| factors.solve(&right));
        tolerance *= 0.6;
    }
    let mut matched = f32x16::splat(simd, 0.0);
    for batch in &equations {
        matched = batch.residual(&step).abs().simd_lt(0.7).select(matched + batch.weight, matched);
    }
    (step, matched.reduce_sum())
}
