//! Lays one object on another and measures how they differ where both show.

use glam::{Affine2, FloatExt, Mat2, Vec2, Vec3A};

use super::portrait::{Portrait, grain};
use crate::discover::align::{align_loosely, decompose};
use crate::discover::layer::luma;
use crate::discover::locate::pose_gap;
use crate::discover::picture::Picture;
use crate::discover::shape::RimPoint;
use crate::discover::tone::{Tone, agreement};
use crate::edges::EdgePoint;
use crate::numbers::{median, ramp, spread};

/// Objects whose sizes differ by more than this factor are not compared at all.
const MOST_GROWTH: f32 = 1.55;

#[derive(Debug, Clone)]
pub struct Comparison {
    /// The turn from the first to the second, clockwise on screen.
    pub turn_rad: f32,
    /// The share of the area that both show.
    pub overlap: f32,
    /// The logarithm of the second's size over the first's.
    pub growth: f32,
    /// The share of the outlines that do not meet.
    pub outline: f32,
    /// The median difference in lightness, as a logarithm, and in hue, as a share of the lightness.
    pub lightness: f32,
    pub hue: f32,
    /// The share of the area whose colours differ once the light is allowed for.
    pub patches: f32,
    /// The share of each one's inner edges that the other lacks, the smaller first.
    pub print: [f32; 2],
    /// One less the correlation of their gradients.
    pub grain: f32,
    /// The mean sine of the angle between their outlines, where those run together.
    pub wobble: f32,
    /// What the second lacks of the first, and the reverse.
    pub lacks: [Lacks; 2],
}

/// For each point of an object's print, each swatch and each point of its outline, how far another object lacks it, from 0 to 1.
/// It is NaN where the other does not show the place.
#[derive(Debug, Clone)]
pub struct Lacks {
    pub print: Vec<f32>,
    pub swatches: Vec<f32>,
    pub rim: Vec<f32>,
}

/// The weighted sum of the lacks that are known, and the sum of their weights.
pub fn tally(lacks: &[f32], weights: impl Iterator<Item = f32>) -> Vec2 {
    lacks
        .iter()
        .zip(weights)
        .filter(|(lack, _)| !lack.is_nan())
        .map(|(lack, weight)| Vec2::new(lack * weight, weight))
        .sum()
}

impl Comparison {
    /// Whether the two match so well that no allowance is needed to call them copies.
    pub fn is_twin(&self) -> bool {
        self.overlap > 0.8 && self.outline < 0.25 && self.patches < 0.2 && self.hue < 0.12
    }

    /// How badly the two are laid on each other, for choosing among poses.
    pub fn misfit(&self) -> f32 {
        self.outline
            + self.patches
            + self.print[0]
            + self.print[1]
            + 0.5 * self.grain
            + self.wobble
            + 0.3 * (1.0 - self.overlap)
            + 1.5 * ramp(self.overlap, 0.2, 0.0)
    }
}

/// `None` if the two are plainly unlike.
pub fn compare(picture: &Picture, a: &Portrait, b: &Portrait) -> Option<Comparison> {
    let (from, to) = (&a.instance.shape, &b.instance.shape);
    let scale = (to.area / from.area).sqrt();
    let slenderness = (to.radius / from.radius / scale).ln().abs();
    let known = a.instance.common_alias(b.instance).map(|(from, to)| to.pose * from.pose.inverse());
    if known.is_none() && (scale.max(1.0 / scale) > MOST_GROWTH || slenderness > 0.35) {
        return None;
    }
    let centred = a.turns_onto(b).into_iter().map(|turn| {
        let linear = Mat2::from_scale_angle(Vec2::splat(scale), turn);
        Affine2::from_mat2_translation(linear, to.centre - linear * from.centre)
    });
    let mut best: Option<Comparison> = None;
    let mut tried: Vec<Affine2> = Vec::new();
    for start in known.into_iter().chain(centred) {
        if tried.iter().any(|&other| pose_gap(from, start, other) < 3.0) {
            continue;
        }
        let print: Vec<EdgePoint> =
            a.print.iter().copied().filter(|edge| b.shows(start.transform_point2(edge.position))).collect();
        let points: Vec<EdgePoint> = spread(&a.rim, 24).map(EdgePoint::from).chain(spread(&print, 64)).collect();
        let reach = 2 + (from.radius / 25.0).min(2.0) as usize;
        let pose = [reach, 2, 1].into_iter().fold(start, |pose, reach| align_loosely(picture, &points, pose, reach));
        tried.push(pose);
        let found = measure(picture, a, b, pose);
        // Colours that are far apart stay so at any turn.
        let is_settled = found.misfit() < 0.3 || found.hue > 0.5 && a.colour.distance(b.colour) > 60.0;
        best = best.filter(|best| best.misfit() <= found.misfit()).or(Some(found));
        if is_settled {
            break;
        }
    }
    best
}

fn measure(picture: &Picture, a: &Portrait, b: &Portrait, pose: Affine2) -> Comparison {
    let (full, back) = (picture.full(), pose.inverse());
    let seen = |&(at, colour, _): &(Vec2, Vec3A, Vec2)| {
        let there = pose.transform_point2(at);
        b.shows(there).then(|| (colour, full.colour.sample(there)))
    };
    let colours: Vec<_> = a.swatches.iter().step_by(2).filter_map(seen).collect();
    let tone = Tone::fit(&colours);
    let lacks = [lacks(picture, a, b, pose, tone), lacks(picture, b, a, back, tone.inverse())];
    let patches: Vec2 = lacks.iter().map(|lacks| tally(&lacks.swatches, std::iter::repeat(1.0))).sum();
    let outline: Vec2 = lacks.iter().map(|lacks| tally(&lacks.rim, std::iter::repeat(1.0))).sum();
    let print = [(&lacks[0], a), (&lacks[1], b)].map(|(lacks, own)| tally(&lacks.print, own.print_weights()));
    let total = 0.5 * (print[0].y + print[1].y) + a.least_print();
    let print = print.map(|tally| (tally.x / total).min(1.0));
    let (turn_rad, scale, _) = decompose(pose.matrix2);
    Comparison {
        turn_rad,
        overlap: 0.5 * (a.instance.visible_share + b.instance.visible_share) * patches.y
            / (a.swatches.len() + b.swatches.len()).max(1) as f32,
        growth: scale.ln(),
        outline: outline.x / outline.y.max(1.0),
        lightness: median(colours.iter().map(|pair| ((luma(pair.1) + 30.0) / (luma(pair.0) + 30.0)).ln())).abs(),
        hue: median(colours.iter().map(|pair| hue_gap(pair.0, pair.1))),
        patches: (patches.x + 0.5) / (patches.y + 1.0),
        lacks,
        grain: grain_gap(picture, a, b, pose),
        wobble: if outline.x < 0.7 * outline.y { wobble(a, b, pose) } else { 0.2 },
        print: [print[0].min(print[1]), print[0].max(print[1])],
    }
}

fn grain_gap(picture: &Picture, a: &Portrait, b: &Portrait, pose: Affine2) -> f32 {
    let turn = pose.matrix2.x_axis.normalize_or(Vec2::X);
    let product = |a: [Vec2; 2], b: [Vec2; 2]| Vec2::new(a[0].dot(b[0]), a[1].dot(b[1]));
    let (mut products, mut own_squares, mut other_squares) = (Vec2::ONE, Vec2::ONE, Vec2::ONE);
    for &(at, own) in &a.grain {
        let there = pose.transform_point2(at);
        if b.shows_well(there) {
            let (own, other) = (own.map(|edge| turn.rotate(edge)), grain(picture, there));
            // What is added to all three lets two plain surfaces agree.
            products += product(own, other) + 0.3;
            own_squares += product(own, own) + 0.3;
            other_squares += product(other, other) + 0.3;
        }
    }
    let gaps = 1.0 - products / (own_squares * other_squares).map(f32::sqrt);
    gaps.x.lerp(gaps.y, 0.7).max(0.0)
}

fn wobble(a: &Portrait, b: &Portrait, pose: Affine2) -> f32 {
    let (mut sum, mut count) = (0.0, 1.0);
    for own in &a.rim {
        let at = pose.transform_point2(own.at);
        let nearest = b.whole_rim.iter().fold((12.0, None), |best, other| {
            let distance = at.distance_squared(other.at);
            if distance < best.0 { (distance, Some(other)) } else { best }
        });
        if let (_, Some(other)) = nearest {
            sum += (pose.matrix2 * own.outward).perp_dot(other.outward).abs().min(0.5);
            count += 1.0;
        }
    }
    sum / count
}

/// The difference in hue and saturation, as a share of the lightness. Glare only pales a colour, so that counts less.
fn hue_gap(a: Vec3A, b: Vec3A) -> f32 {
    let [a, b] = [a, b].map(|c| Vec2::new(c.x - c.y, c.z - 0.5 * (c.x + c.y)) / (c.max_element() + 30.0));
    let paling = (a - b).project_onto_normalized((a + b).normalize_or_zero());
    (a - b - paling * 0.55 * ramp(a.length().min(b.length()), 0.15, 0.35)).length()
}

fn lacks(picture: &Picture, own: &Portrait, other: &Portrait, pose: Affine2, tone: Tone) -> Lacks {
    let (full, contrast) = (picture.full(), tone.contrast());
    let turn = pose.matrix2.inverse().transpose();
    let edge_lack = |edge: &EdgePoint| {
        let at = pose.transform_point2(edge.position);
        other.shows(at).then_some(())?;
        let normal = (turn * edge.normal).normalize_or_zero();
        let across = |steps: f32| {
            let seen = full.edge.sample(at + normal * steps);
            seen.dot(normal) - 0.6 * seen.perp_dot(normal).abs()
        };
        Some(ramp(across(-0.6).max(across(0.6)) / (edge.strength * contrast), 0.45, 0.12))
    };
    let colour_lack = |&(at, colour, edge): &(Vec2, Vec3A, Vec2)| {
        let at = pose.transform_point2(at);
        other.shows(at).then_some(())?;
        let seen = (full.colour.sample(at), full.edge.sample(at));
        Some(1.0 - agreement((tone.apply(colour), turn * edge * contrast), seen, picture.edge_floor))
    };
    let tolerance = 1.1 + 0.02 * own.instance.shape.area.sqrt();
    let covers = |at: Vec2| other.covers(pose.transform_point2(at));
    let is_stray =
        |rim: &RimPoint| covers(rim.at + rim.outward * tolerance) || !covers(rim.at - rim.outward * tolerance);
    Lacks {
        rim: own.rim.iter().map(|rim| f32::from(is_stray(rim))).collect(),
        print: own.print.iter().map(|edge| edge_lack(edge).unwrap_or(f32::NAN)).collect(),
        swatches: own.swatches.iter().map(|swatch| colour_lack(swatch).unwrap_or(f32::NAN)).collect(),
    }
}
