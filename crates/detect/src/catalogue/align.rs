//! Lays one portrait on another, by inverse-compositional alignment (Baker and Matthews, 2004).

use glam::{Affine2, Mat2, Vec2, Vec4};
use nalgebra::{Matrix6, Vector6};

use super::portrait::{MIDDLE, Portrait, SIDE_PX};
use crate::grid::point;

/// The weights of the three channels of the pattern and of the mask, and the number of steps, in each round. The mask
/// gives a safe start, but it is often a little wrong, so the pattern has the last word.
const ROUNDS: [(Vec4, usize); 2] = [(Vec4::ONE, 4), (Vec4::new(1.0, 1.0, 1.0, 0.1), 8)];
/// The damping of a step.
const STIFFNESS: f32 = 0.4;
/// A round ends with a step as small as this.
const SETTLED_PX: f32 = 0.05;
/// The six unknowns are in pixels at this distance from the middle.
const ARM_PX: f32 = 16.0;

/// The affine map near `start` that takes places in `own`, counted from its middle, to those in `other`.
pub fn align(own: &Portrait, other: &Portrait, start: Affine2) -> Affine2 {
    ROUNDS.iter().fold(start, |warp, &(weights, steps)| descend(&slopes(own, weights), other, warp, steps))
}

/// What the steps need of the portrait that stays in place.
struct Slopes {
    /// Each place from the middle, its value, and its weighted slopes across and down.
    samples: Vec<(Vec2, Vec4, [Vec4; 2])>,
    inverse: Matrix6<f32>,
}

/// How far each unknown moves a place along `direction`.
fn motion(at: Vec2, direction: Vec2) -> Vector6<f32> {
    let (by_x, by_y) = (direction * at.x / ARM_PX, direction * at.y / ARM_PX);
    Vector6::new(by_x.x, by_x.y, by_y.x, by_y.y, direction.x, direction.y)
}

fn slopes(portrait: &Portrait, weights: Vec4) -> Slopes {
    let (soft, mut normal) = (&portrait.soft, Matrix6::identity() * STIFFNESS);
    let mut samples = Vec::new();
    for (x, y) in (1..SIDE_PX - 1).step_by(2).flat_map(|y| (1..SIDE_PX - 1).step_by(2).map(move |x| (x, y))) {
        let slopes = [soft[(x + 1, y)] - soft[(x - 1, y)], soft[(x, y + 1)] - soft[(x, y - 1)]].map(|rise| rise / 2.0);
        if slopes != [Vec4::ZERO; 2] {
            let (at, weighted) = (point(x, y) - MIDDLE, slopes.map(|slope| slope * weights));
            for (axis, slope) in Vec2::AXES.into_iter().zip(slopes) {
                normal += motion(at, axis) * motion(at, weighted.map(|other| other.dot(slope)).into()).transpose();
            }
            samples.push((at, soft[(x, y)], weighted));
        }
    }
    Slopes { samples, inverse: normal.try_inverse().unwrap_or_default() }
}

fn descend(slopes: &Slopes, other: &Portrait, mut warp: Affine2, steps: usize) -> Affine2 {
    for _ in 0..steps {
        let pull = |&(at, own, weighted): &(Vec2, Vec4, [Vec4; 2])| {
            let residual = other.soft.sample(MIDDLE + warp.transform_point2(at)) - own;
            motion(at, weighted.map(|slope| slope.dot(residual)).into())
        };
        let step = slopes.inverse * slopes.samples.iter().map(pull).sum::<Vector6<f32>>();
        let linear = Mat2::IDENTITY + Mat2::from_cols_slice(step.as_slice()) / ARM_PX;
        if step.amax() > ARM_PX / 4.0 {
            break;
        }
        warp *= Affine2::from_mat2_translation(linear, Vec2::new(step[4], step[5])).inverse();
        if step.amax() < SETTLED_PX {
            break;
        }
    }
    warp
}
