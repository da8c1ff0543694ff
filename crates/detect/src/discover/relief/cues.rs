//! Applies the outline score to a picture.

use std::ops::{Add, Mul, Range};

use glam::{Vec2, Vec3A};
use rayon::prelude::*;

use super::filter::Stack;
use super::network::{self, GRAIN_PX, INPUTS, OUTPUTS};
use crate::discover::layer::luma;
use crate::grid::{Grid, point};
use crate::numbers::logistic;

/// A large picture is scored in tiles of at most this side, to bound the memory, and each with this much round it.
const TILE_PX: usize = 768;
const CONTEXT_PX: usize = 48;

/// What the neighbourhood of one pixel says about it.
#[derive(Debug, Clone, Copy, Default)]
pub struct Cue {
    /// How likely it is to show an object, and to lie within a pixel of an object's outline.
    pub thing: f32,
    pub outline: f32,
    /// On an outline, the direction from the upper side to the lower. It is shorter the less sure that is.
    pub downhill: Vec2,
}

impl Add for Cue {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self {
            thing: self.thing + other.thing,
            outline: self.outline + other.outline,
            downhill: self.downhill + other.downhill,
        }
    }
}

impl Mul<f32> for Cue {
    type Output = Self;

    fn mul(self, share: f32) -> Self {
        Self { thing: self.thing * share, outline: self.outline * share, downhill: self.downhill * share }
    }
}

/// `ground` gives the ground's colour at a place.
pub fn cues(colour: &Grid<Vec3A>, ground: impl Fn(Vec2) -> Vec3A + Sync) -> Grid<Cue> {
    let lightness = colour.map(luma);
    let detail = lightness.zip(&lightness.blurred(), |own, around| own - around);
    let mut cues = colour.same_size(Cue::default());
    for (rows, seen_rows) in tiles(colour.height) {
        for (columns, seen_columns) in tiles(colour.width) {
            let input = Stack::from_rows(seen_columns.len(), seen_rows.len(), INPUTS, |y, row| {
                let y = (seen_rows.start + y).min(colour.height - 1);
                // The ground hardly changes within so few pixels.
                for (first, stretch) in seen_columns.clone().step_by(4).zip(row.as_chunks_mut().0.chunks_mut(4)) {
                    let ground = ground(point(first + 2, y));
                    for (x, planes) in (first..).map(|x| x.min(colour.width - 1)).zip(stretch) {
                        *planes = inputs(colour[(x, y)], ground, detail[(x, y)]);
                    }
                }
            });
            let scores = network::score(input);
            let lines = cues.data.par_chunks_mut(colour.width).enumerate().skip(rows.start).take(rows.len());
            lines.for_each(|(y, line)| {
                let squares = scores.row((y - seen_rows.start) / 2).as_chunks::<OUTPUTS>().0;
                for x in columns.clone() {
                    let score = |plane: usize| squares[(x - seen_columns.start) / 2][4 * plane + 2 * (y % 2) + x % 2];
                    let downhill = Vec2::new(score(2), score(3));
                    line[x] = Cue { thing: logistic(score(0)), outline: logistic(score(1)), downhill };
                }
            });
        }
    }
    cues
}

/// Along one side: the pixels that each tile answers for, and those that it sees.
fn tiles(length: usize) -> impl Iterator<Item = (Range<usize>, Range<usize>)> {
    let step = length.div_ceil(length.div_ceil(TILE_PX)).next_multiple_of(GRAIN_PX);
    (0..length).step_by(step).map(move |start| {
        let seen_end = (start + step + CONTEXT_PX).min(length.next_multiple_of(GRAIN_PX));
        (start..(start + step).min(length), start.saturating_sub(CONTEXT_PX)..seen_end)
    })
}

/// The colour, its difference from the ground, and fine detail. Faint differences are magnified.
fn inputs(colour: Vec3A, ground: Vec3A, detail: f32) -> [f32; INPUTS] {
    let (own, contrast) = (colour / 128.0 - 1.0, 2.0 * (colour - ground) / ((colour - ground).abs() + 24.0));
    [own.x, own.y, own.z, contrast.x, contrast.y, contrast.z, 2.0 * detail / (detail.abs() + 4.0), 1.0]
}
