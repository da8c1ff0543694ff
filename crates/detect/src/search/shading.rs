//! The values inside a template, and how well a layer's values follow them.

use fearless_simd::{Level, dispatch, f32x16, prelude::*};
use fearless_simd_macros::simd;
use glam::Vec2;

use super::contour::Polarity;
use super::layer::Layer;
use super::sample::{BATCH, Lanes, apply, is_inside, lanes, load, point_lanes, values};
use crate::geometry::Pose;

/// Values are centred on this, to keep sums of squares small.
const MID_GREY: f32 = 128.0;

#[derive(Debug, Clone)]
struct SampleBatch {
    position: [Lanes; 2],
    /// For each plane, less [`MID_GREY`].
    values: [Lanes; 3],
    /// 1 where there is a sample, else 0.
    present: Lanes,
}

/// Samples of a template's planes.
#[derive(Debug, Clone)]
pub(super) struct Shading {
    batches: Vec<SampleBatch>,
    flat_variance: f32,
}

/// Variances and the covariance, averaged over the planes.
#[derive(Debug, Clone, Copy, Default)]
struct Moments {
    own: f32,
    seen: f32,
    shared: f32,
}

impl Shading {
    /// Samples `layer` at `places`, and counts positions from `origin`. Two areas that spread less than `flat_spread`
    /// grey levels are alike, whatever their pattern.
    pub fn new(layer: &Layer, places: &[Vec2], origin: Vec2, flat_spread: f32) -> Self {
        let batch = |places: &[Vec2]| {
            let at = point_lanes(places);
            let mut own = [[0.0; BATCH]; 3];
            for (own, plane) in own.iter_mut().zip(&layer.planes) {
                *own = dispatch!(Level::new(), simd => (values(simd, plane, load(simd, &at)) - MID_GREY).into());
            }
            let position = [0, 1].map(|axis| lanes(places, |&place| (place - origin)[axis]));
            SampleBatch { position, values: own, present: lanes(places, |_| 1.0) }
        };
        Self { batches: places.chunks(BATCH).map(batch).collect(), flat_variance: flat_spread * flat_spread }
    }

    /// Where the samples lie.
    pub fn places(&self) -> impl Iterator<Item = Vec2> + '_ {
        self.batches.iter().flat_map(|SampleBatch { position: [x, y], present, .. }| {
            (0..BATCH).filter(|&lane| present[lane] > 0.0).map(|lane| Vec2::new(x[lane], y[lane]))
        })
    }

    /// The correlation with the part that lies in the picture, from -1 to 1. Gain and offset do not change it.
    pub fn likeness(&self, layer: &Layer, pose: &Pose, polarity: Polarity) -> f32 {
        let Moments { own, seen, shared } = dispatch!(Level::new(), simd => moments(simd, self, layer, pose));
        let flat = self.flat_variance;
        // Only a template that is flat itself gains from the allowance, so that a dim copy keeps its score.
        let allowance = flat * flat / (flat + own);
        (polarity.sign() * shared + allowance) / ((own + allowance) * (seen + allowance)).sqrt()
    }
}

#[simd]
fn moments<S: Simd>(simd: S, shading: &Shading, layer: &Layer, pose: &Pose) -> Moments {
    let (transform, zero) = (pose.transform(), f32x16::splat(simd, 0.0));
    let mut moments = Moments::default();
    for (channel, plane) in layer.planes.iter().enumerate() {
        let mut sums = [zero; 6];
        for batch in &shading.batches {
            let at = apply(&transform, load(simd, &batch.position));
            let counts = is_inside(layer, at).select(f32x16::from_slice(simd, &batch.present), zero);
            let own = f32x16::from_slice(simd, &batch.values[channel]) * counts;
            let seen = (values(simd, plane, at) - MID_GREY) * counts;
            for (sum, term) in sums.iter_mut().zip([counts, own, seen, own * own, seen * seen, own * seen]) {
                *sum += term;
            }
        }
        let mut means = [0.0; 6];
        for (mean, sum) in means.iter_mut().zip(sums) {
            *mean = sum.reduce_sum() / sums[0].reduce_sum().max(1.0);
        }
        let ([_, own, seen, own_square, seen_square, product], planes) = (means, layer.planes.len() as f32);
        moments.own += (own_square - own * own).max(0.0) / planes;
        moments.seen += (seen_square - seen * seen).max(0.0) / planes;
        moments.shared += (product - own * seen) / planes;
    }
    moments
}

#[cfg(test)]
mod tests {
    use rand::{RngExt, SeedableRng};
    use rand_pcg::Pcg64;

    use super::*;
    use crate::search::contour::tests::holds;
    use crate::search::sample::tests::{convolve, random_layer, tent};
    use crate::search::simd_levels;

    #[test]
    fn every_instruction_set_gives_the_plain_covariance() {
        let mut rng = Pcg64::seed_from_u64(6);
        for level in simd_levels().repeat(10) {
            let (layer, pose) = (random_layer(&mut rng), Pose::rigid(Vec2::new(0.4, 0.2), rng.random_range(-0.2..0.2)));
            let places: Vec<Vec2> = (0..70).map(|_| [(); 2].map(|()| rng.random_range(0.0..30.0)).into()).collect();
            let inside: Vec<_> = places.iter().filter(|&&place| holds(&layer, pose.apply(place))).collect();
            let mean = |of: &dyn Fn(Vec2) -> f32| {
                inside.iter().map(|&&place| of(place)).sum::<f32>() / inside.len().max(1) as f32
            };
            let covariance = |plane| {
                let own = |place| convolve(plane, place, tent, tent);
                let (own_mean, seen_mean) = (mean(&own), mean(&|place| own(pose.apply(place))));
                mean(&|place| (own(place) - own_mean) * (own(pose.apply(place)) - seen_mean))
            };
            let expected = layer.planes.iter().map(covariance).sum::<f32>() / layer.planes.len() as f32;
            let shading = Shading::new(&layer, &places, Vec2::ZERO, 5.0);
            let found = dispatch!(level, simd => moments(simd, &shading, &layer, &pose));
            assert!((found.shared - expected).abs() < 0.1, "{level:?}");
        }
    }
}
