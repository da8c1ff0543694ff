//! Lays one object on another and measures how they differ where both show.

use glam::{Affine2, Mat2, Vec2, Vec3A};

use super::portrait::Portrait;
use crate::discover::align::{align, decompose};
use crate::discover::grid::{median, ramp};
use crate::discover::picture::{Picture, luma};
use crate::discover::prototype::spread;
use crate::discover::tone::{Tone, agreement};
use crate::search::edges::EdgePoint;

/// Objects whose sizes differ by more than this factor are not compared at all.
const MOST_GROWTH: f32 = 1.55;

#[derive(Debug, Clone, Copy)]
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
}

impl Comparison {
    /// How badly the two are laid on each other, for choosing among poses.
    fn misfit(&self) -> f32 {
        self.outline + self.patches + self.print[0] + self.print[1] + 0.3 * (1.0 - self.overlap)
    }
}

/// `None` if the two are plainly unlike.
pub fn compare(picture: &Picture, a: &Portrait, b: &Portrait) -> Option<Comparison> {
    let (from, to) = (&a.instance.shape, &b.instance.shape);
    let scale = (to.area / from.area).sqrt();
    let slenderness = (to.radius / from.radius / scale).ln().abs();
    if scale.max(1.0 / scale) > MOST_GROWTH || slenderness > 0.35 {
        return None;
    }
    let mut best: Option<Comparison> = None;
    for turn in a.turns_onto(b) {
        let linear = Mat2::from_scale_angle(Vec2::splat(scale), turn);
        let start = Affine2::from_mat2_translation(linear, to.centre - linear * from.centre);
        let print: Vec<EdgePoint> =
            a.print.iter().copied().filter(|edge| b.shows(start.transform_point2(edge.position.into()))).collect();
        let points: Vec<EdgePoint> = spread(&a.rim, 24).map(EdgePoint::from).chain(spread(&print, 64)).collect();
        let reach = 2 + (from.radius / 45.0) as usize;
        let pose = [reach, 1].into_iter().fold(start, |pose, reach| align(picture, 0, &points, pose, reach).0);
        let found = measure(picture, a, b, pose);
        best = best.filter(|best| best.misfit() <= found.misfit()).or(Some(found));
        if found.misfit() < 0.25 {
            break;
        }
    }
    best
}

fn measure(picture: &Picture, a: &Portrait, b: &Portrait, pose: Affine2) -> Comparison {
    let (full, back) = (picture.full(), pose.inverse());
    let (mut colours, mut edges) = (Vec::new(), Vec::new());
    for &(at, colour, edge) in &a.swatches {
        let there = pose.transform_point2(at);
        if b.shows(there) {
            colours.push((colour, full.colour.sample(there)));
            edges.push((back.matrix2.transpose() * edge, full.edge.sample(there)));
        }
    }
    let tone = Tone::fit(&spread(&colours, 48).collect::<Vec<_>>());
    let fit = |(colour, edge): (&(Vec3A, Vec3A), &(Vec2, Vec2))| {
        agreement((tone.apply(colour.0), edge.0 * tone.contrast()), (colour.1, edge.1), picture.edge_floor)
    };
    let patches = 1.0 - colours.iter().zip(&edges).map(fit).sum::<f32>() / colours.len().max(1) as f32;
    let hue_of = |c: Vec3A| Vec2::new(c.x - c.y, c.z - 0.5 * (c.x + c.y)) / (c.max_element() + 30.0);
    let contrast = tone.contrast();
    let print = [missing_print(picture, a, b, pose, contrast), missing_print(picture, b, a, back, 1.0 / contrast)];
    let total = 0.5 * (print[0].1 + print[1].1) + 0.6 * a.instance.shape.area.sqrt();
    let print = print.map(|(missing, _)| (missing / total).min(1.0));
    let (turn_rad, scale, _) = decompose(pose.matrix2);
    Comparison {
        turn_rad,
        overlap: a.instance.visible_share * colours.len() as f32 / a.swatches.len().max(1) as f32,
        growth: 0.5 * scale.ln() + 0.25 * (b.instance.shape.area / a.instance.shape.area).ln(),
        outline: 0.5 * (stray_outline(a, b, pose) + stray_outline(b, a, back)),
        lightness: median(colours.iter().map(|pair| ((luma(pair.1) + 30.0) / (luma(pair.0) + 30.0)).ln())).abs(),
        hue: median(colours.iter().map(|pair| hue_of(pair.0).distance(hue_of(pair.1)))),
        patches,
        print: [print[0].min(print[1]), print[0].max(print[1])],
    }
}

/// The length of the inner edges of `own` that `other` lacks though it shows the place, and of all those edges.
/// A faint edge counts for less than its length.
fn missing_print(picture: &Picture, own: &Portrait, other: &Portrait, pose: Affine2, contrast: f32) -> (f32, f32) {
    let (mut missing, mut total) = (0.0, 0.0);
    for edge in &own.print {
        let at = pose.transform_point2(edge.position.into());
        if other.shows(at) {
            let normal = (pose.matrix2 * Vec2::from(edge.normal)).normalize_or_zero();
            let across = |steps: f32| {
                let seen = picture.full().edge.sample(at + normal * steps);
                seen.dot(normal) - 0.6 * seen.perp_dot(normal).abs()
            };
            let weight = own.print_pitch * ramp(edge.strength, 2.0, 24.0);
            missing += weight * ramp(across(-0.6).max(across(0.6)) / (edge.strength * contrast), 0.5, 0.15);
            total += weight;
        }
    }
    (missing, total)
}

/// The share of the visible outline of `own` that does not run along the outline of `other`.
fn stray_outline(own: &Portrait, other: &Portrait, pose: Affine2) -> f32 {
    let tolerance = 1.2 + 0.025 * own.instance.shape.area.sqrt();
    let covers = |at: Vec2| other.covers(pose.transform_point2(at));
    let strays = own
        .rim
        .iter()
        .filter(|rim| covers(rim.at + rim.outward * tolerance) || !covers(rim.at - rim.outward * tolerance));
    strays.count() as f32 / own.rim.len().max(1) as f32
}
