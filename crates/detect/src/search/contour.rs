//! Edge points in batches, and how well a layer bears them out.

use fearless_simd::{Level, dispatch, f32x16, prelude::*};
use fearless_simd_macros::simd;

use super::layer::Layer;
use super::sample::{BATCH, Lanes, Points, apply, dot, gradients, is_inside, lanes, load, ramp, turn};
use crate::edges::EdgePoint;
use crate::geometry::{Pose, Transform};

/// A gradient within 20° of a point's normal bears it out in full, and one 45° away not at all.
const COSINES: [f32; 2] = [0.707, 0.94];

/// Up to sixteen edge points.
#[derive(Debug, Clone)]
pub(crate) struct EdgeBatch {
    pub position: [Lanes; 2],
    pub normal: [Lanes; 2],
    /// 1 where the point is signed, else 0.
    pub signed: Lanes,
    /// 1 where there is a point, else 0.
    pub present: Lanes,
}

impl EdgeBatch {
    #[inline(always)]
    pub fn new(points: &[EdgePoint]) -> Self {
        Self {
            position: [0, 1].map(|axis| lanes(points, |point| point.position[axis])),
            normal: [0, 1].map(|axis| lanes(points, |point| point.normal[axis])),
            signed: lanes(points, |point| f32::from(point.signed)),
            present: lanes(points, |_| 1.0),
        }
    }

    /// The points and their normals in the picture.
    #[inline(always)]
    pub fn placed<S: Simd>(&self, simd: S, transform: &Transform) -> (Points<S>, Points<S>) {
        (apply(transform, load(simd, &self.position)), turn(transform, load(simd, &self.normal)))
    }
}

/// Whether a copy has the template's contrast or the opposite.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Polarity {
    Same,
    Inverted,
}

impl Polarity {
    pub fn sign(self) -> f32 {
        if self == Self::Same { 1.0 } else { -1.0 }
    }
}

/// Edge points that are ready for the kernels.
#[derive(Debug, Clone)]
pub(super) struct Contour {
    pub points: Vec<EdgePoint>,
    pub batches: Vec<EdgeBatch>,
    /// The distance of the farthest point from the origin, and at least 1.
    pub radius: f32,
    /// A weaker gradient in the picture is not one of these edges.
    pub floor: f32,
}

/// How well a layer bears out a contour.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Support {
    /// The mean over all points, from 0 to 1.
    pub seen: f32,
    /// The share of the points that lie in the picture.
    pub inside: f32,
}

impl Support {
    /// A point outside the picture costs half as much as one that is missing in plain view.
    pub fn score(&self) -> f32 {
        self.seen / (0.5 + 0.5 * self.inside)
    }
}

impl Contour {
    pub fn new(points: Vec<EdgePoint>, floor: f32) -> Self {
        let radius = points.iter().map(|point| point.position.length()).fold(1.0, f32::max);
        Self { batches: points.chunks(BATCH).map(EdgeBatch::new).collect(), points, radius, floor }
    }

    pub fn support(&self, layer: &Layer, pose: &Pose, polarity: Polarity) -> Support {
        dispatch!(Level::new(), simd => support(simd, self, layer, pose, polarity, None))
    }

    /// The support of each point, from 0 to 1.
    pub fn support_by_point(&self, layer: &Layer, pose: &Pose, polarity: Polarity) -> Vec<f32> {
        let mut each = Vec::with_capacity(self.batches.len() * BATCH);
        dispatch!(Level::new(), simd => support(simd, self, layer, pose, polarity, Some(&mut each)));
        each.truncate(self.points.len());
        each
    }
}

#[simd]
fn support<S: Simd>(
    simd: S,
    contour: &Contour,
    layer: &Layer,
    pose: &Pose,
    polarity: Polarity,
    mut each: Option<&mut Vec<f32>>,
) -> Support {
    let (transform, zero) = (pose.transform(), f32x16::splat(simd, 0.0));
    let (mut seen, mut inside) = (zero, zero);
    for batch in &contour.batches {
        let (at, normal) = batch.placed(simd, &transform);
        let gradient = gradients(simd, layer, at);
        let magnitude = dot(gradient, gradient).sqrt().max(1e-3);
        let cosine = dot(gradient, normal) / magnitude;
        let cosine =
            f32x16::from_slice(simd, &batch.signed).simd_gt(0.0).select(cosine * polarity.sign(), cosine.abs());
        let counts = is_inside(layer, at).select(f32x16::from_slice(simd, &batch.present), zero);
        let fit =
            counts * ramp(cosine, COSINES[0], COSINES[1]).min(ramp(magnitude, contour.floor, 2.0 * contour.floor));
        (seen, inside) = (seen + fit, inside + counts);
        if let Some(each) = &mut each {
            each.extend_from_slice(fit.as_slice());
        }
    }
    let count = contour.points.len().max(1) as f32;
    Support { seen: seen.reduce_sum() / count, inside: inside.reduce_sum() / count }
}

#[cfg(test)]
pub(super) mod tests {
    use glam::Vec2;
    use rand::{RngExt, SeedableRng};
    use rand_pcg::Pcg64;

    use super::*;
    use crate::search::sample::tests::random_layer;
    use crate::search::simd_levels;

    pub fn random_contour(rng: &mut Pcg64) -> (Contour, Pose) {
        let points = (0..rng.random_range(1..60)).map(|_| EdgePoint {
            position: [(); 2].map(|()| rng.random_range(-12.0..12.0)).into(),
            normal: rng.random_range(0.0..7.0f32).sin_cos().into(),
            signed: rng.random(),
            strength: 1.0,
        });
        let contour = Contour::new(points.collect(), 8.0);
        (contour, Pose { center: Vec2::new(12.0, 9.0), angle_rad: rng.random_range(-3.0..3.0), scale: 0.9 })
    }

    pub fn holds(layer: &Layer, Vec2 { x, y }: Vec2) -> bool {
        (-0.5..=layer.width() as f32 - 0.5).contains(&x) && (-0.5..=layer.height() as f32 - 0.5).contains(&y)
    }

    #[test]
    fn every_instruction_set_gives_the_plain_support() {
        let mut rng = Pcg64::seed_from_u64(4);
        for level in simd_levels().repeat(10) {
            let (layer, (contour, pose)) = (random_layer(&mut rng), random_contour(&mut rng));
            let plain = |point: &EdgePoint| {
                let gradient = layer.sample(pose.apply(point.position));
                let cosine = gradient.dot(pose.transform().turn(point.normal)) / gradient.length().max(1e-3);
                let fit = (if point.signed { -cosine } else { cosine.abs() } - COSINES[0]) / (COSINES[1] - COSINES[0]);
                fit.min(gradient.length() / contour.floor - 1.0).clamp(0.0, 1.0)
            };
            let inside = contour.points.iter().filter(|point| holds(&layer, pose.apply(point.position)));
            let found = dispatch!(level, simd => support(simd, &contour, &layer, &pose, Polarity::Inverted, None));
            let count = contour.points.len() as f32;
            assert!((found.inside - inside.clone().count() as f32 / count).abs() < 1e-4, "{level:?}");
            assert!((found.seen - inside.map(plain).sum::<f32>() / count).abs() < 1e-3, "{level:?}");
        }
    }
}
