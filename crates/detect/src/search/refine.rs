//! Least-squares refinement of a pose from edge points.
//!
//! Each point looks along its normal for the crest of an edge that runs the same way. The pose then moves so as to
//! bring the points onto those edges (point-to-line distances, linearised), with Tukey's weights against the points
//! that are hidden and found something else. Each round looks half as far as the one before.

use nalgebra::{Matrix4, Vector4};

use super::edges::{EdgePoint, peak_offset};
use super::gradient::GradientField;
use crate::geometry::{Point, Pose, along, dot, length, wrap_angle};

const MOST_REACH_PX: usize = 12;
/// An edge counts if its direction is within about 30° of the point's.
const LEAST_COSINE: f32 = 0.85;
/// A point this close to its edge is matched.
const MATCHED_PX: f32 = 1.0;
/// Reweighting steps for one set of edges.
const STEPS: usize = 3;

/// How to refine.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Refinement {
    /// How far the start may be off at the template's rim, from 1 to 12. The cost grows with it.
    pub reach_px: usize,
    /// Weaker gradients are not edges.
    pub floor: f32,
    /// Whether the scale is fitted too, or kept.
    pub with_scale: bool,
}

/// A refined pose.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Fit {
    pub pose: Pose,
    /// The share of all points that have their edge within a pixel.
    pub matched: f32,
}

/// Moves `start` so that the points lie on the field's edges. What the points leave open, such as the angle of a
/// circle, stays as it was.
pub(crate) fn refine(points: &[EdgePoint], field: &impl GradientField, start: Pose, how: &Refinement) -> Fit {
    let radius = points.iter().map(|point| dot(point.position, point.position)).fold(1.0, f32::max).sqrt();
    let mut pose = start;
    let mut reach = how.reach_px.clamp(1, MOST_REACH_PX);
    let mut rows = Vec::with_capacity(points.len());
    loop {
        let transform = pose.transform();
        rows.clear();
        rows.extend(points.iter().filter_map(|point| {
            let normal = transform.turn(point.normal);
            let offset = find_edge(field, transform.apply(point.position), normal, point.signed, reach, how.floor)?;
            // Turn and growth are in pixels at the rim, so that all four unknowns have one unit.
            let turn = dot([point.position[1], -point.position[0]], point.normal) / radius;
            let growth = if how.with_scale { dot(point.position, point.normal) / radius } else { 0.0 };
            Some((Vector4::new(normal[0], normal[1], turn, growth), offset))
        }));
        let step = solve(&rows, reach as f32);
        let rim = radius * pose.scale;
        pose = Pose {
            center: [pose.center[0] + step[0], pose.center[1] + step[1]],
            angle_rad: wrap_angle(pose.angle_rad + step[2] / rim),
            scale: pose.scale * (step[3] / rim).exp(),
        };
        if reach == 1 {
            let matched = rows.iter().filter(|(row, offset)| (offset - row.dot(&step)).abs() < MATCHED_PX).count();
            return Fit { pose, matched: matched as f32 / points.len().max(1) as f32 };
        }
        reach = reach.div_ceil(2);
    }
}

/// How far along `normal` from `at` the best edge lies: a strong and near one that runs the right way.
#[inline(always)]
pub(crate) fn find_edge(
    field: &impl GradientField,
    at: Point,
    normal: Point,
    signed: bool,
    reach_px: usize,
    floor: f32,
) -> Option<f32> {
    let mut best = (0.0, None);
    let (mut before, mut here, mut gradient_here) = (f32::NAN, f32::NAN, [0.0; 2]);
    let reach = reach_px as i32;
    for step in -reach - 1..=reach + 1 {
        let gradient = field.sample(along(at, normal, step as f32)).unwrap_or([f32::NAN; 2]);
        let after = dot(gradient, normal);
        let sign = if signed { 1.0 } else { here.signum() };
        let (left, crest, right) = (sign * before, sign * here, sign * after);
        if crest > floor && crest > left && crest >= right && crest > LEAST_COSINE * length(gradient_here) {
            let offset = (step - 1) as f32 + peak_offset(left, crest, right);
            let merit = crest / (1.0 + 3.0 * (offset / reach as f32).powi(2));
            if merit > best.0 {
                best = (merit, Some(offset));
            }
        }
        (before, here, gradient_here) = (here, after, gradient);
    }
    best.1
}

/// The robust solution of `row · step = offset`.
fn solve(rows: &[(Vector4<f32>, f32)], reach_px: f32) -> Vector4<f32> {
    let mut step = Vector4::zeros();
    let mut tolerance = 2.0 * reach_px + 0.5;
    for _ in 0..STEPS {
        // The damping holds still what the points leave open.
        let mut normal = Matrix4::identity() * (0.002 * rows.len() as f32 + 0.01);
        let mut right = Vector4::zeros();
        for (row, offset) in rows {
            let residual = offset - row.dot(&step);
            let weighted = row * (1.0 - (residual / tolerance).powi(2)).max(0.0).powi(2);
            normal += weighted * row.transpose();
            right += weighted * residual;
        }
        step += normal.cholesky().map_or_else(Vector4::zeros, |factors| factors.solve(&right));
        tolerance *= 0.65;
    }
    step
}
