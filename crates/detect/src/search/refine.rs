//! Least-squares refinement of a pose from edge points.
//!
//! Each point looks along its normal for the crest of an edge that runs the same way. The pose then moves so as to
//! bring the points onto those edges (point-to-line distances, linearised), with Tukey's weights against the points
//! that are hidden and found something else.

use fearless_simd::{Level, dispatch, f32x16, prelude::*};
use fearless_simd_macros::simd;
use glam::Vec2;
use nalgebra::{Matrix4, Vector4};

use super::contour::{Contour, EdgeBatch, Polarity};
use super::equations::{Equations, normal_equations};
use super::layer::Layer;
use super::sample::{self, gradients, is_inside, load};
use crate::geometry::{Pose, Transform, wrap_angle};

/// An edge counts if its direction is within about 30° of the point's.
const LEAST_COSINE: f32 = 0.85;
/// Noise moves a blunt crest far. One that stands this many grey levels above its neighbours has half the weight.
const HALF_WEIGHT_SHARPNESS: f32 = 3.0;
/// Reweighting steps for one set of edges.
const STEPS: usize = 3;

/// How to refine.
#[derive(Debug, Clone, Copy)]
pub(super) struct Refinement {
    /// How far each point looks to either side. The cost grows with it.
    pub reach_px: usize,
    /// A point that ends farther than this from its edge has no say.
    pub tolerance_px: f32,
    pub polarity: Polarity,
    /// The least and the greatest scale.
    pub scales: [f32; 2],
}

/// Moves `start` so that the contour lies on the layer's edges. What the points leave open, such as the angle of a
/// circle, stays as it was.
pub(super) fn refine(contour: &Contour, layer: &Layer, start: &Pose, how: &Refinement) -> Pose {
    dispatch!(Level::new(), simd => refine_with(simd, contour, layer, start, how))
}

/// For each point, how far along its normal the layer's edge lies. The points are in the layer's coordinates.
pub(super) fn crest_offsets(contour: &Contour, layer: &Layer, reach_px: usize) -> Vec<Option<f32>> {
    let how = Refinement { reach_px, tolerance_px: 1.0, polarity: Polarity::Same, scales: [1.0; 2] };
    offsets_with(Level::new(), contour, layer, &Pose::rigid(Vec2::ZERO, 0.0), &how)
}

fn offsets_with(level: Level, contour: &Contour, layer: &Layer, pose: &Pose, how: &Refinement) -> Vec<Option<f32>> {
    let transform = pose.transform();
    let of_batch = |batch| {
        let [offsets, weights]: [sample::Lanes; 2] =
            dispatch!(level, simd => find_edges(simd, batch, layer, &transform, contour.floor, how).map(Into::into));
        offsets.into_iter().zip(weights).map(|(offset, weight)| (weight > 0.0).then_some(offset))
    };
    contour.batches.iter().flat_map(of_batch).take(contour.points.len()).collect()
}

/// How far along each normal the best edge lies, a strong and near one that runs the right way, and its weight. The
/// weight is zero where there is none.
#[simd]
fn find_edges<S: Simd>(
    simd: S,
    batch: &EdgeBatch,
    layer: &Layer,
    transform: &Transform,
    floor: f32,
    how: &Refinement,
) -> [f32x16<S>; 2] {
    let (at, normal) = batch.placed(simd, transform);
    let (zero, one) = (f32x16::splat(simd, 0.0), f32x16::splat(simd, 1.0));
    let is_signed = f32x16::from_slice(simd, &batch.signed).simd_gt(0.0);
    let (mut best_merit, mut best_offset, mut best_sharpness) = (zero, zero, zero);
    let (mut before, mut here, mut square_here) = (zero, zero, zero);
    let reach = how.reach_px as i32;
    for step in -reach - 1..=reach + 1 {
        let gradient = gradients(simd, layer, [at[0] + normal[0] * step as f32, at[1] + normal[1] * step as f32]);
        let after = sample::dot(gradient, normal);
        if step > -reach {
            let sign = is_signed.select(one * how.polarity.sign(), one.copysign(here));
            let (left, crest, right) = (sign * before, sign * here, sign * after);
            let sharpness = (crest * 2.0 - left - right).max(1e-6);
            let offset = (right - left) * 0.5 / sharpness + (step - 1) as f32;
            let merit = crest / (offset * offset * (3.0 / (reach * reach) as f32) + 1.0);
            let is_crest = crest.simd_gt(left.max(floor)) & crest.simd_ge(right);
            let is_best =
                is_crest & (crest * crest).simd_gt(square_here * LEAST_COSINE.powi(2)) & merit.simd_gt(best_merit);
            best_merit = is_best.select(merit, best_merit);
            best_offset = is_best.select(offset, best_offset);
            best_sharpness = is_best.select(sharpness, best_sharpness);
        }
        (before, here, square_here) = (here, after, sample::dot(gradient, gradient));
    }
    let square = best_sharpness * best_sharpness;
    let weight = square / (square + HALF_WEIGHT_SHARPNESS.powi(2)) * f32x16::from_slice(simd, &batch.present);
    [best_offset, is_inside(layer, at).select(weight, zero)]
}

#[simd]
fn refine_with<S: Simd>(simd: S, contour: &Contour, layer: &Layer, start: &Pose, how: &Refinement) -> Pose {
    let transform = start.transform();
    let mut equations = Vec::with_capacity(contour.batches.len());
    for batch in &contour.batches {
        let [offset, weight] = find_edges(simd, batch, layer, &transform, contour.floor, how);
        let ([x, y], own_normal) = (load(simd, &batch.position), load(simd, &batch.normal));
        let normal = sample::turn(&transform, own_normal);
        // Turn and growth are in pixels at the rim, so that all four unknowns have one unit.
        let turn = sample::dot([y, -x], own_normal) * contour.radius.recip();
        let growth = sample::dot([x, y], own_normal) * contour.radius.recip();
        equations.push(Equations { row: [normal[0], normal[1], turn, growth], offset, weight });
    }

    let rim = contour.radius * start.scale;
    let growths = how.scales.map(|scale| (scale / start.scale - 1.0) * rim);
    let mut step = Vector4::zeros();
    for remaining in (0..STEPS).rev() {
        let widening = remaining as f32 / (STEPS - 1) as f32 * how.reach_px as f32;
        let (normal, right) = normal_equations(simd, &equations, &step, how.tolerance_px + 1.5 * widening);
        step += solve(normal, right, growths.map(|limit| limit - step[3]));
    }
    Pose {
        center: start.center + Vec2::new(step[0], step[1]),
        angle_rad: wrap_angle(start.angle_rad + step[2] / rim),
        scale: start.scale * (1.0 + step[3] / rim),
    }
}

/// The damped solution whose growth lies within `growths`.
fn solve(mut normal: Matrix4<f32>, mut right: Vector4<f32>, growths: [f32; 2]) -> Vector4<f32> {
    // The damping holds still what the points leave open.
    normal += Matrix4::identity() * (0.001 * (normal[(0, 0)] + normal[(1, 1)]) + 0.01);
    let solution = |normal: Matrix4<f32>, right| normal.try_inverse().unwrap_or_else(Matrix4::zeros) * right;
    let free: Vector4<f32> = solution(normal, right);
    let growth = free[3].max(growths[0]).min(growths[1]);
    if growth == free[3] {
        return free;
    }
    normal.set_row(3, &Vector4::w().transpose());
    right[3] = growth;
    solution(normal, right)
}

#[cfg(test)]
mod tests {
    use rand::{RngExt, SeedableRng};
    use rand_pcg::Pcg64;

    use super::*;
    use crate::edges::peak_offset;
    use crate::search::contour::tests::{holds, random_contour};
    use crate::search::sample::tests::random_layer;
    use crate::search::simd_levels;

    fn find_edge(layer: &Layer, at: Vec2, normal: Vec2, signed: bool, reach_px: usize, floor: f32) -> Option<f32> {
        let mut best = (0.0, None);
        let (mut before, mut here, mut gradient_here) = (f32::NAN, f32::NAN, Vec2::ZERO);
        let reach = reach_px as i32;
        for step in -reach - 1..=reach + 1 {
            let gradient = layer.sample(at + normal * (step as f32));
            let after = gradient.dot(normal);
            let sign = if signed { 1.0 } else { here.signum() };
            let (left, crest, right) = (sign * before, sign * here, sign * after);
            if crest > floor && crest > left && crest >= right && crest > LEAST_COSINE * gradient_here.length() {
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

    #[test]
    fn every_instruction_set_finds_the_plain_edges_and_the_same_pose() {
        let (mut rng, mut edges) = (Pcg64::seed_from_u64(5), 0);
        for level in simd_levels().repeat(10) {
            let (layer, (contour, pose)) = (random_layer(&mut rng), random_contour(&mut rng));
            let reach_px = rng.random_range(1..4);
            let how = Refinement { reach_px, tolerance_px: 1.0, polarity: Polarity::Same, scales: [0.88, 0.92] };
            for (point, found) in contour.points.iter().zip(offsets_with(level, &contour, &layer, &pose, &how)) {
                let (at, normal) = (pose.apply(point.position), pose.transform().turn(point.normal));
                let plain = find_edge(&layer, at, normal, point.signed, reach_px, contour.floor);
                let plain = plain.filter(|_| holds(&layer, at));
                assert_eq!(found.is_some(), plain.is_some(), "{level:?}");
                assert!((found.unwrap_or(0.0) - plain.unwrap_or(0.0)).abs() < 0.01, "{level:?}");
                edges += usize::from(found.is_some());
            }
            let [fast, plain] = [level, Level::baseline()]
                .map(|level| dispatch!(level, simd => refine_with(simd, &contour, &layer, &pose, &how)));
            assert!(fast.center.distance(plain.center) < 0.01 && (fast.angle_rad - plain.angle_rad).abs() < 0.001);
        }
        assert!(edges > 50);
    }
}
