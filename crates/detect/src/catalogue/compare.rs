//! How different two portraits are, once one is laid on the other as well as a flat object allows.

use std::f32::consts::TAU;

use glam::{Affine2, Mat2, Vec2, Vec3, Vec4, Vec4Swizzles};
use nalgebra::{Matrix6, Vector6};

use super::portrait::{MIDDLE, Portrait, RINGS, SIDE_PX, SPOKES, stretches};
use crate::discover::grid::{Grid, point};

/// The weights of the three channels of the pattern and of the mask, in each round of alignment. The mask gives a safe
/// start, but it is often a little wrong, so the pattern has the last word.
const WEIGHTS: [Vec4; 3] = [Vec4::ONE, Vec4::new(1.0, 1.0, 1.0, 0.1), Vec4::new(1.0, 1.0, 1.0, 0.1)];
/// The same weights while choosing the turn.
const TURN_WEIGHTS: Vec4 = Vec4::new(1.0, 1.0, 1.0, 3.0);
/// The number of pairs of portraits and turns that are aligned, and of steps with each set of weights.
const TRIES: usize = 4;
const STEPS: usize = 4;
/// The damping of a step.
const STIFFNESS: f32 = 0.4;

/// The gaps of outline, pattern and worst spot that any two pictures of a kind may have. These and the next were set on
/// 36 generated pools and on photographs of tokens, sweets and letter tiles.
const LEAST_ALLOWED: Vec3 = Vec3::new(0.6, 0.16, 0.32);
/// Each allowance rises by this times the variations within both pictures, up to the second number.
const VARIATION_ALLOWED: (f32, f32) = (1.5, 1.3);
/// Where a portrait has few of the picture's pixels across it, as this many to one of its own, the allowances rise by 1.
const COARSEST_PX: f32 = 0.15;
/// What is assumed of an object that occurs once.
const USUAL_VARIATION: Vec3 = Vec3::new(0.2, 0.1, 0.17);

/// Each of these differences alone makes a distance of 1.
mod tolerance {
    /// For grey, and the rise with the square of the tint: a vivid colour clips a channel when the light is strong.
    pub const HUE: [f32; 2] = [0.08, 0.3];
    /// For grey, and the rise with the tint.
    pub const VIVIDNESS: [f32; 2] = [0.05, 0.45];
    /// A factor of 5 in brightness.
    pub const LOG_BRIGHTNESS: f32 = 1.6;
    /// A factor of 2 between the stretches of two directions.
    pub const LOG_STRETCH: f32 = 0.7;
    /// The share of the area that only one covers: for plain objects, and for those whose print can vouch for them.
    pub const OUTLINE: [f32; 2] = [0.12, 0.4];
    /// One less the correlation of the patterns, over the whole object and where it is worst.
    pub const PATTERN: f32 = 0.4;
    pub const SPOT: f32 = 0.9;
}

/// The least distance between a portrait of one set and one of the other. Up to 1 they may show one kind.
pub fn distance(some: &[Portrait], others: &[Portrait]) -> f32 {
    let distance = |(a, b, warp): (&Portrait, &Portrait, Affine2)| {
        let [most, least] = stretches(b.frame * warp.matrix2 * a.frame.inverse());
        let stretch_gap = (most / least.max(1e-6)).ln() / tolerance::LOG_STRETCH;
        Vec3::new(colour_gap(a, b), stretch_gap, (form_gaps(a, b, warp) / allowed_gaps(a, b)).length()).length()
    };
    alignments(some, others).map(distance).fold(f32::INFINITY, f32::min)
}

/// Copies that differ within one picture differ more between two. Each gap has its own allowance, so that a ragged mask
/// does not excuse another print.
fn allowed_gaps(a: &Portrait, b: &Portrait) -> Vec3 {
    let variation: Vec3 = [a, b].iter().map(|portrait| portrait.variation.unwrap_or(USUAL_VARIATION)).sum();
    let coarseness = COARSEST_PX / stretches(a.frame)[1].min(stretches(b.frame)[1]);
    (LEAST_ALLOWED + VARIATION_ALLOWED.0 * variation + coarseness.powi(2)).min(Vec3::splat(VARIATION_ALLOWED.1))
}

/// How much two copies of one picture differ in form; infinite if they differ in colour.
pub fn variation(a: &Portrait, b: &Portrait) -> Vec3 {
    let gaps = alignments(std::slice::from_ref(a), std::slice::from_ref(b)).map(|(a, b, warp)| form_gaps(a, b, warp));
    gaps.min_by(|a, b| a.length().total_cmp(&b.length())).unwrap_or(Vec3::INFINITY)
}

/// The most promising pairs of portraits, each with the map from the first to the second.
fn alignments<'a>(
    some: &'a [Portrait],
    others: &'a [Portrait],
) -> impl Iterator<Item = (&'a Portrait, &'a Portrait, Affine2)> {
    let pairs = some.iter().flat_map(|a| others.iter().map(move |b| (a, b)));
    let turns = |(a, b)| best_turns(a, b).into_iter().map(move |(cost, angle_rad)| (cost, angle_rad, a, b));
    // Two bare readings may both have lost the print that tells them apart.
    let may_match = |(a, b): &(&Portrait, &Portrait)| !(a.is_bare && b.is_bare) && colour_gap(a, b) < 1.0;
    let mut tries: Vec<_> = pairs.filter(may_match).flat_map(turns).collect();
    tries.sort_by(|a, b| a.0.total_cmp(&b.0));
    tries.truncate(TRIES);
    tries.into_iter().map(|(_, angle_rad, a, b)| {
        let warp =
            WEIGHTS.iter().fold(Affine2::from_angle(angle_rad), |warp, &weights| align(&slopes(a, weights), b, warp));
        (a, b, warp)
    })
}

fn colour_gap(a: &Portrait, b: &Portrait) -> f32 {
    // Glare and exposure change how vivid a colour is far more than they change its hue.
    let vividness = a.tint.length() - b.tint.length();
    let hue = (a.tint.distance_squared(b.tint) - vividness * vividness).max(0.0).sqrt();
    let hue_tolerance = tolerance::HUE[0] + tolerance::HUE[1] * a.tint.length_squared().min(b.tint.length_squared());
    let vividness_tolerance = tolerance::VIVIDNESS[0] + tolerance::VIVIDNESS[1] * a.tint.length().max(b.tint.length());
    let gaps = Vec3::new(hue, vividness, a.log_brightness - b.log_brightness);
    (gaps / Vec3::new(hue_tolerance, vividness_tolerance, tolerance::LOG_BRIGHTNESS)).length()
}

/// The turns from `a` to `b` that fit better than their neighbours, each after its cost.
fn best_turns(a: &Portrait, b: &Portrait) -> Vec<(f32, f32)> {
    let cost = |shift: usize| {
        let pairs = a.spokes.iter().zip(b.spokes[shift..].iter().chain(&b.spokes));
        let mut rings = [Vec4::ZERO; RINGS];
        for (a, b) in pairs {
            (0..RINGS).for_each(|ring| rings[ring] += (a[ring] - b[ring]) * (a[ring] - b[ring]));
        }
        (1u8..).zip(rings).map(|(radius, sum)| f32::from(radius) * sum.dot(TURN_WEIGHTS)).sum()
    };
    let costs: [f32; SPOKES] = std::array::from_fn(cost);
    let is_dip = |&shift: &usize| costs[shift] <= costs[(shift + 1) % SPOKES].min(costs[(shift + SPOKES - 1) % SPOKES]);
    (0..SPOKES).filter(is_dip).map(|shift| (costs[shift], shift as f32 * TAU / SPOKES as f32)).collect()
}

/// What the inverse-compositional alignment (Baker and Matthews, 2004) needs of the portrait that stays in place.
struct Slopes {
    /// Each place from the middle, its value, and its weighted slopes across and down.
    samples: Vec<(Vec2, Vec4, [Vec4; 2])>,
    inverse: Matrix6<f32>,
}

/// The six unknowns are in pixels at this distance from the middle.
const ARM_PX: f32 = 16.0;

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

/// The affine map near `warp` that takes places in one portrait, counted from its middle, to those in `other`.
fn align(slopes: &Slopes, other: &Portrait, mut warp: Affine2) -> Affine2 {
    for _ in 0..STEPS {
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
    }
    warp
}

/// The gaps of outline, of pattern, and at the worst spot.
fn form_gaps(a: &Portrait, b: &Portrait, warp: Affine2) -> Vec3 {
    let (mut either, mut one, mut common) = (0.0, 0.0, 0.0);
    let differences = Grid::from_fn(SIDE_PX, SIDE_PX, |x, y| {
        let at = MIDDLE + warp.transform_point2(point(x, y) - MIDDLE);
        let (own, other) = (a.sharp[(x, y)], b.sharp.sample(at));
        either += own.w.max(other.w);
        one += ((own.w - other.w).abs() - 0.25).max(0.0) / 0.75;
        if a.interior[(x, y)] == 0.0 {
            return 0.0;
        }
        let weight = a.interior[(x, y)].min(b.interior.sample(at));
        common += weight;
        weight * (own - other).xyz().length_squared() / 6.0
    });
    let [plain, printed] = tolerance::OUTLINE;
    Vec3::new(
        one / f32::max(either, 1.0) / (plain + (printed - plain) * a.patterned.min(b.patterned)),
        differences.data.iter().sum::<f32>() / f32::max(common, 1.0) / tolerance::PATTERN,
        differences.halved().blurred().data.iter().copied().fold(0.0, f32::max) / tolerance::SPOT,
    )
}
