//! How different two portraits are, once one is laid on the other as well as a flat object allows.

use std::ops::Range;

use glam::{Affine2, Vec3, Vec4Swizzles};

use super::align::align;
use super::portrait::{MIDDLE, Portrait, SIDE_PX, stretches};
use crate::grid::{Grid, point};

/// How many pairs of portraits and turns are aligned from the middles of their masks, and then of their prints.
const TRIES: [usize; 2] = [2, 6];
/// After this many, the rest are tried only while the distance is in this range. A wrong turn of an Ö gives up to 2.
const FIRST_TRIES: usize = 4;
const UNDECIDED: Range<f32> = 0.4..2.5;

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
    /// The rise of both with the tint times the difference in log brightness: no camera's response is a straight line.
    pub const EXPOSURE: f32 = 1.5;
    /// A factor of 5 in brightness.
    pub const LOG_BRIGHTNESS: f32 = 1.6;
    /// A factor of 2 between the stretches of two directions.
    pub const LOG_STRETCH: f32 = 0.7;
    /// The share of the area that only one covers: for plain objects, and for those whose print can vouch for them.
    pub const OUTLINE: [f32; 2] = [0.12, 0.4];
    /// In [`corners`](crate::catalogue::outline::corners) of plain objects, and the rise with their coarseness.
    pub const CORNERS: [f32; 2] = [0.2, 0.2];
    /// One less the correlation of the patterns, over the whole object and where it is worst.
    pub const PATTERN: f32 = 0.4;
    pub const SPOT: f32 = 0.9;
}

/// The least distance between a portrait of one set and one of the other. Up to 1 they may show one kind.
pub fn distance(some: &[Portrait], others: &[Portrait]) -> f32 {
    let distance = |(a, b, warp): (&Portrait, &Portrait, Affine2)| {
        let [most, least] = stretches(b.frame * warp.matrix2 * a.frame.inverse());
        let stretch_gap = (most / least.max(1e-6)).ln() / tolerance::LOG_STRETCH;
        Vec3::new(rough_gap(a, b), stretch_gap, (form_gaps(a, b, warp) / allowed_gaps(a, b)).length()).length()
    };
    let mut distances = alignments(some, others).map(distance);
    let least = distances.by_ref().take(FIRST_TRIES).fold(f32::INFINITY, f32::min);
    if UNDECIDED.contains(&least) { distances.fold(least, f32::min) } else { least }
}

/// Copies that differ within one picture differ more between two. Each gap has its own allowance, so that a ragged mask
/// does not excuse another print.
fn allowed_gaps(a: &Portrait, b: &Portrait) -> Vec3 {
    let variation: Vec3 = [a, b].iter().map(|portrait| portrait.variation.unwrap_or(USUAL_VARIATION)).sum();
    let coarseness = COARSEST_PX * coarseness(a, b);
    (LEAST_ALLOWED + VARIATION_ALLOWED.0 * variation + coarseness.powi(2)).min(Vec3::splat(VARIATION_ALLOWED.1))
}

/// How much two copies of one picture differ in form; infinite if they differ in colour or corners.
pub fn variation(a: &Portrait, b: &Portrait) -> Vec3 {
    let gaps = alignments(std::slice::from_ref(a), std::slice::from_ref(b)).map(|(a, b, warp)| form_gaps(a, b, warp));
    gaps.min_by(|a, b| a.length().total_cmp(&b.length())).unwrap_or(Vec3::INFINITY)
}

/// The most promising pairs of portraits, each with the map from the first to the second.
fn alignments<'a>(
    some: &'a [Portrait],
    others: &'a [Portrait],
) -> impl Iterator<Item = (&'a Portrait, &'a Portrait, Affine2)> {
    // Two bare readings may both have lost the print that tells them apart.
    let may_match = |(a, b): &(&Portrait, &Portrait)| !(a.is_bare && b.is_bare) && rough_gap(a, b) < 1.0;
    let pairs = some.iter().flat_map(move |a| others.iter().map(move |b| (a, b))).filter(may_match);
    (0..2).flat_map(move |middle| {
        let turns = |(a, b): (&'a Portrait, &'a Portrait)| {
            a.polars[middle].best_turns(&b.polars[middle]).map(move |(cost, turn)| (cost, a, b, turn))
        };
        let mut tries: Vec<_> = pairs.clone().flat_map(turns).collect();
        tries.sort_by(|a, b| a.0.total_cmp(&b.0));
        tries.into_iter().take(TRIES[middle]).map(|(_, a, b, turn)| (a, b, align(a, b, turn)))
    })
}

/// The distance in all that needs no alignment.
fn rough_gap(a: &Portrait, b: &Portrait) -> f32 {
    // The mask of a printed object may take in its side, which adds corners.
    let plainness = 1.0 - a.patterned.max(b.patterned);
    let corner_tolerance = tolerance::CORNERS[0] + tolerance::CORNERS[1] * coarseness(a, b);
    colour_gap(a, b).hypot(plainness * (a.corners - b.corners).abs().max_element() / corner_tolerance)
}

/// How many of a portrait's pixels one of the picture's spans at most.
fn coarseness(a: &Portrait, b: &Portrait) -> f32 {
    1.0 / stretches(a.frame)[1].min(stretches(b.frame)[1])
}

fn colour_gap(a: &Portrait, b: &Portrait) -> f32 {
    // Glare and exposure change how vivid a colour is far more than they change its hue.
    let vividness = a.tint.length() - b.tint.length();
    let hue = (a.tint.distance_squared(b.tint) - vividness * vividness).max(0.0).sqrt();
    let hue_tolerance = tolerance::HUE[0] + tolerance::HUE[1] * a.tint.length_squared().min(b.tint.length_squared());
    let vividness_tolerance = tolerance::VIVIDNESS[0] + tolerance::VIVIDNESS[1] * a.tint.length().max(b.tint.length());
    let exposure = (a.log_brightness - b.log_brightness).abs();
    let slack = 1.0 + tolerance::EXPOSURE * exposure * a.tint.length().min(b.tint.length());
    let tolerances = Vec3::new(slack * hue_tolerance, slack * vividness_tolerance, tolerance::LOG_BRIGHTNESS);
    (Vec3::new(hue, vividness, exposure) / tolerances).length()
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
