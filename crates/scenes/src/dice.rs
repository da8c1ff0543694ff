//! Seeded random choices and smooth noise.

use std::f32::consts::TAU;
use std::ops::RangeInclusive;

use rand::seq::SliceRandom;
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64;

use crate::geometry::Point;

/// A seeded source of random choices.
#[derive(Clone)]
pub(crate) struct Dice(Pcg64);

impl Dice {
    pub fn new(seed: u64) -> Self {
        Self(Pcg64::seed_from_u64(seed))
    }

    /// Independent dice, so that what one stage draws does not change the stages after it.
    pub fn fork(&mut self) -> Self {
        Self::new(self.0.random())
    }

    pub fn between(&mut self, low: f32, high: f32) -> f32 {
        low + (high - low) * self.0.random::<f32>()
    }

    /// A value from `-reach` to `reach`.
    pub fn spread(&mut self, reach: f32) -> f32 {
        self.between(-reach, reach)
    }

    pub fn chance(&mut self, probability: f32) -> bool {
        self.between(0.0, 1.0) < probability
    }

    pub fn angle_rad(&mut self) -> f32 {
        self.between(0.0, TAU)
    }

    pub fn direction(&mut self) -> Point {
        Point::polar(1.0, self.angle_rad())
    }

    pub fn count(&mut self, range: RangeInclusive<usize>) -> usize {
        self.0.random_range(range)
    }

    pub fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.0.random_range(0..choices.len())]
    }

    pub fn shuffled<T>(&mut self, items: impl IntoIterator<Item = T>) -> Vec<T> {
        let mut items: Vec<T> = items.into_iter().collect();
        items.shuffle(&mut self.0);
        items
    }

    pub fn noise(&mut self) -> Noise {
        Noise(self.0.random())
    }
}

/// Value noise: a function of position alone, so that rows can be painted in any order.
#[derive(Clone, Copy)]
pub(crate) struct Noise(u32);

impl Noise {
    /// From -1 to 1, independent for each cell.
    pub fn cell(self, x: i32, y: i32) -> f32 {
        let mut bits = (x as u32).wrapping_mul(0x9E37_79B1) ^ (y as u32).wrapping_mul(0x85EB_CA77) ^ self.0;
        bits = (bits ^ (bits >> 16)).wrapping_mul(0x7FEB_352D);
        bits = (bits ^ (bits >> 15)).wrapping_mul(0x846C_A68B);
        (bits as i32) as f32 / i32::MAX as f32
    }

    /// From -1 to 1, with features about one unit across.
    pub fn smooth(self, at: Point) -> f32 {
        let split = |value: f32| {
            let whole = value as i32 - i32::from(value < 0.0);
            let rest = value - whole as f32;
            (whole, rest * rest * (3.0 - 2.0 * rest))
        };
        let ((x, right), (y, down)) = (split(at.x), split(at.y));
        let row = |y| self.cell(x, y) * (1.0 - right) + self.cell(x + 1, y) * right;
        row(y) * (1.0 - down) + row(y + 1) * down
    }

    /// Three octaves, each turned against the last so that no grid shows.
    pub fn cloudy(self, at: Point) -> f32 {
        let finer = |at: Point| Point::new(1.7 * at.x + 1.2 * at.y + 5.3, 1.7 * at.y - 1.2 * at.x + 9.1);
        0.62 * self.smooth(at) + 0.3 * self.smooth(finer(at)) + 0.14 * self.smooth(finer(finer(at)))
    }
}

/// Rises smoothly from 0 at `from` to 1 at `to`.
pub(crate) fn ramp(value: f32, from: f32, to: f32) -> f32 {
    let share = ((value - from) / (to - from)).clamp(0.0, 1.0);
    share * share * (3.0 - 2.0 * share)
}
