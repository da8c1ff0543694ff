//! Compares two views of one surface that are lit or faded differently.

use glam::{Vec2, Vec3A};

use super::layer::luma;
use crate::numbers::ramp;

/// How far one copy's brightness may differ from another's, as a factor.
const MOST_GAIN: f32 = 1.4;
/// How far one channel's gain may differ from the overall one, as a share.
const MOST_TINT: f32 = 0.08;

/// The change of colour from one view to another.
#[derive(Debug, Clone, Copy)]
pub struct Tone {
    pub gain: Vec3A,
    /// Fading lifts the dark parts.
    pub offset: f32,
}

impl Tone {
    pub const SAME: Self = Self { gain: Vec3A::ONE, offset: 0.0 };

    /// Fits `(from, to)` pairs of colours, of which half may show something else.
    pub fn fit(pairs: &[(Vec3A, Vec3A)]) -> Self {
        let mut tone = Self::SAME;
        for tolerance in [50.0f32, 28.0, 18.0] {
            let (mut weights, mut from_sum, mut to_sum) = (1e-3, Vec3A::splat(0.1), Vec3A::splat(0.1));
            let (mut squares, mut products) = (Vec3A::ZERO, Vec3A::ZERO);
            for &(from, to) in pairs {
                let miss = 1.0 + to.distance_squared(tone.apply(from)) / (tolerance * tolerance);
                let weight = 1.0 / (miss * miss);
                weights += weight;
                from_sum += from * weight;
                to_sum += to * weight;
                squares += from * from * weight;
                products += from * to * weight;
            }
            let (from, to) = (from_sum / weights, to_sum / weights);
            let (from_mean, to_mean) = (from.element_sum() / 3.0, to.element_sum() / 3.0);
            let variance = squares.element_sum() / (3.0 * weights) - from_mean * from_mean;
            let covariance = products.element_sum() / (3.0 * weights) - from_mean * to_mean;
            // A plain surface cannot tell a gain from an offset; the ridge settles it as a gain.
            const RIDGE: f32 = 300.0;
            let ratio = (to_mean + 5.0) / (from_mean + 5.0);
            let slope = ((covariance + RIDGE * ratio) / (variance + RIDGE)).clamp(0.85 / MOST_GAIN, MOST_GAIN);
            let offset = (to_mean - slope * from_mean).clamp(-25.0, 25.0).clamp(-0.2 * from_mean, 0.25 * to_mean);
            let tint = (to - offset + 10.0).max(Vec3A::ONE) / (from * slope + 10.0);
            tone =
                Self { gain: tint.clamp(Vec3A::splat(1.0 - MOST_TINT), Vec3A::splat(1.0 + MOST_TINT)) * slope, offset };
        }
        tone
    }

    #[inline]
    pub fn apply(&self, colour: Vec3A) -> Vec3A {
        colour * self.gain + self.offset
    }

    pub fn inverse(&self) -> Self {
        Self { gain: self.gain.recip(), offset: -self.offset / self.contrast() }
    }

    pub fn undo(&self, colour: Vec3A) -> Vec3A {
        (colour - self.offset) / self.gain
    }

    pub fn contrast(&self) -> f32 {
        luma(self.gain)
    }
}

/// The squared distance between colours. Light varies more than hue, so lightness counts for less.
#[inline]
pub fn colour_gap_squared(a: Vec3A, b: Vec3A) -> f32 {
    let difference = a - b;
    let sum = difference.element_sum();
    difference.length_squared() - 0.25 * sum * sum
}

/// How well a pixel's colour and edge agree with what was expected there, from 0 to 1.
#[inline]
pub fn agreement(expected: (Vec3A, Vec2), seen: (Vec3A, Vec2), edge_floor: f32) -> f32 {
    let (weaker, stronger) = {
        let (a, b) = (expected.1.length_squared(), seen.1.length_squared());
        (a.min(b), a.max(b))
    };
    // On an edge, a shift of half a pixel already changes the colour.
    let tolerance = 190.0 + 0.0012 * expected.0.length_squared() + 0.7 * weaker + 0.5 * stronger;
    let colour = colour_gap_squared(expected.0, seen.0) / tolerance;
    let noise = edge_floor + 2.5;
    let edge = expected.1.distance_squared(seen.1) / (0.52 * stronger + noise * noise);
    ramp(colour.max(1.4 * edge), 3.2, 1.0)
}
