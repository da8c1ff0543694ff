//! Affine alignment, for copies that a slanting camera has stretched.
//!
//! This is the search's least-squares refinement with two more unknowns, the two shears. Growth and shear are held
//! back by a prior, so that a half-hidden copy does not stretch to reach its neighbour's edges.

use glam::{Affine2, Mat2, Vec2};
use nalgebra::{Matrix6, Vector6};

use super::layer::to_layer;
use super::picture::Picture;
use crate::edges::EdgePoint;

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
    let turn = pose.matrix2.inverse().transpose();
    let mut rows = Vec::with_capacity(points.len());
    for (point, at) in points.iter().zip(places()) {
        let normal = (turn * point.normal).normalize_or_zero();
        let floor = picture.edge_floor.max(0.25 * point.strength);
        if let Some(offset) =
            picture.layers[layer].find_edge(to_layer(at, layer), normal, point.signed, reach_px, floor)
        {
            let arm = (at - centre) / radius;
            let shears = (arm.x * normal.x - arm.y * normal.y, arm.y * normal.x + arm.x * normal.y);
            let row = Vector6::new(normal.x, normal.y, arm.perp_dot(normal), arm.dot(normal), shears.0, shears.1);
            rows.push((row, offset));
        }
    }

    let (_, scale, shear) = decompose(pose.matrix2);
    let strained = Vector6::new(0.0, 0.0, 0.0, scale.ln(), shear.x, shear.y) * (radius / pitch);
    let prior = Vector6::from(STIFFNESS) * stiffness * points.len() as f32;
    let mut step = Vector6::zeros();
    let mut tolerance = 1.5 * reach_px as f32 + 0.5;
    for _ in 0..3 {
        let mut normal = Matrix6::from_diagonal(&prior.add_scalar(0.002 * points.len() as f32 + 0.01));
        let mut right = -prior.component_mul(&strained);
        for (row, offset) in &rows {
            let weighted = row * (1.0 - ((offset - row.dot(&step)) / tolerance).powi(2)).max(0.0).powi(2);
            // The factorisation reads only the lower triangle.
            for column in 0..6 {
                (column..6).for_each(|index| normal[(index, column)] += weighted[index] * row[column]);
            }
            right += weighted * *offset;
        }
        step = normal.cholesky().map_or(step, |factors| factors.solve(&right));
        tolerance *= 0.6;
    }
    let matched = rows.iter().filter(|(row, offset)| (offset - row.dot(&step)).abs() < 0.7).count();

    let change = step * (pitch / radius);
    let stretch = Mat2::from_cols_array(&[change[3] + change[4], change[5], change[5], change[3] - change[4]]);
    let linear = Mat2::from_angle(change[2]) * (Mat2::IDENTITY + stretch);
    let shift = Vec2::new(step[0], step[1]) * pitch + centre - linear * centre;
    (Affine2::from_mat2_translation(linear, shift) * pose, matched as f32 / points.len().max(1) as f32)
}
