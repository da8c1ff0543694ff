//! A portrait sampled on rings, where a turn is a shift, so that every turn can be tried.

use std::f32::consts::TAU;

use glam::{Affine2, Vec2, Vec4};

use super::portrait::MIDDLE;
use crate::grid::Grid;

const SPOKES: usize = 48;
const RINGS: usize = 9;
const RING_PITCH_PX: f32 = 2.3;
/// The weights of the three channels of the pattern, and of the mask.
const WEIGHTS: Vec4 = Vec4::new(1.0, 1.0, 1.0, 3.0);

#[derive(Debug, Clone)]
pub struct Polar {
    /// Counted from [`MIDDLE`].
    centre: Vec2,
    /// Each from the inside out.
    spokes: Vec<[Vec4; RINGS]>,
}

impl Polar {
    pub fn new(portrait: &Grid<Vec4>, centre: Vec2) -> Self {
        let spoke = |index: usize| {
            let step = Vec2::from_angle(index as f32 * TAU / SPOKES as f32) * RING_PITCH_PX;
            std::array::from_fn(|ring| portrait.sample(MIDDLE + centre + step * (ring + 1) as f32))
        };
        Self { centre, spokes: (0..SPOKES).map(spoke).collect() }
    }

    /// The turns onto `other` that fit better than their neighbours, each after its cost.
    pub fn best_turns(&self, other: &Self) -> impl Iterator<Item = (f32, Affine2)> {
        let cost = |shift: usize| {
            let mut rings = [Vec4::ZERO; RINGS];
            for (a, b) in self.spokes.iter().zip(other.spokes[shift..].iter().chain(&other.spokes)) {
                (0..RINGS).for_each(|ring| rings[ring] += (a[ring] - b[ring]) * (a[ring] - b[ring]));
            }
            (1u8..).zip(rings).map(|(radius, sum)| f32::from(radius) * sum.dot(WEIGHTS)).sum()
        };
        let costs: [f32; SPOKES] = std::array::from_fn(cost);
        let neighbours = move |shift: usize| costs[(shift + 1) % SPOKES].min(costs[(shift + SPOKES - 1) % SPOKES]);
        (0..SPOKES).filter(move |&shift| costs[shift] <= neighbours(shift)).map(move |shift| {
            let turn = Affine2::from_angle_translation(shift as f32 * TAU / SPOKES as f32, other.centre);
            (costs[shift], turn * Affine2::from_translation(-self.centre))
        })
    }
}
