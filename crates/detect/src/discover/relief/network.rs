//! The outline score: a small U-shaped stack of filters, whose weights `fit/` fits on generated scenes.

use std::sync::LazyLock;

use super::filter::{Filter, Finish, Stack};

/// The planes that go in, and those that come out for each square of four pixels.
pub const INPUTS: usize = 8;
pub const OUTPUTS: usize = 16;
/// The sides of the input are multiples of this.
pub const GRAIN_PX: usize = 16;
/// How many filters add to each level on the way down, and on the way up.
const DOWN: [usize; 3] = [1, 2, 3];
const UP: [usize; 3] = [2, 2, 0];

/// Each filter's side, stride, input planes and output planes, in the order in which they are applied.
#[rustfmt::skip]
const SHAPES: [[usize; 4]; 19] = [
    [4, 2, INPUTS, 32],
    [2, 2, 32, 32], [3, 1, 32, 32],
    [2, 2, 32, 48], [3, 1, 48, 48], [3, 1, 48, 48],
    [2, 2, 48, 64], [3, 1, 64, 64], [3, 1, 64, 64], [3, 1, 64, 64],
    [1, 1, 64, 48], [3, 1, 48, 48], [3, 1, 48, 48],
    [1, 1, 48, 32], [3, 1, 32, 32], [3, 1, 32, 32],
    [1, 1, 32, 32], [3, 1, 32, 16], [1, 1, 16, OUTPUTS],
];

/// For each filter the file has the output planes' steps and biases as `f32`, then each weight as an `i8` of steps.
static FILTERS: LazyLock<[Filter; SHAPES.len()]> = LazyLock::new(|| {
    let mut bytes: &[u8] = include_bytes!("weights.bin");
    let mut take = |count: usize| bytes.split_off(..count).expect("the weights are those of these shapes");
    SHAPES.map(|[side, stride, inputs, outputs]| {
        let mut floats = || take(4 * outputs).as_chunks().0.iter().map(|&bytes| f32::from_le_bytes(bytes)).collect();
        let (steps, biases): (Vec<f32>, _) = (floats(), floats());
        let counts = take(side * side * inputs * outputs).iter().zip(steps.iter().cycle());
        Filter { side, stride, biases, weights: counts.map(|(&count, step)| f32::from(count as i8) * step).collect() }
    })
});

pub fn score(input: Stack) -> Stack {
    let mut filters = FILTERS.iter();
    let mut apply = |planes: Option<Stack>, kept: &[Stack], finish| {
        let filter = filters.next().expect("there is a filter for each step");
        filter.apply(planes.as_ref().or(kept.last()).expect("a step has an input"), finish)
    };
    let mut levels = vec![apply(Some(input), &[], Finish::Rectified)];
    for count in DOWN {
        let halved = apply(None, &levels, Finish::Rectified);
        levels.push((0..count).fold(halved, |planes, _| apply(Some(planes), &[], Finish::Refined)));
    }
    for count in UP {
        let coarser = apply(levels.pop(), &[], Finish::Plain);
        let mut finer = levels.pop().expect("each level up was passed on the way down");
        finer.add_coarser(&coarser);
        levels.push((0..count).fold(finer, |planes, _| apply(Some(planes), &[], Finish::Refined)));
    }
    let last = apply(levels.pop(), &[], Finish::Rectified);
    apply(Some(last), &[], Finish::Plain)
}
