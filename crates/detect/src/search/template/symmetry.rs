//! Rotational symmetry.
//!
//! Only a template that is the same everywhere when turned counts as symmetric. One with a small mark is searched over
//! the whole turn, and the fine comparison then settles which way round each copy lies.

use std::f32::consts::TAU;

use glam::Vec2;

use super::canvas::Canvas;
use crate::geometry::{Pose, wrap_angle};
use crate::search::contour::{Contour, Polarity};
use crate::search::layer::Layer;
use crate::search::refine::{Refinement, refine};
use crate::search::sample::{gradients_at, values_at};
use crate::search::shading::Shading;

/// A higher order is found as one of its divisors, or not at all; that only costs time.
const HIGHEST_ORDER: u32 = 24;
/// Turns that no symmetry of a finite order comes close to.
const ODD_TURNS_RAD: [f32; 2] = [0.9, 2.4];
const LEAST_SUPPORT: f32 = 0.85;
const LEAST_LIKENESS: f32 = 0.98;
/// A difference is a mark if it exceeds this share of the contrast, plus what a shift by [`SLIP_PX`] would cause.
const MARK_SHARE: f32 = 0.12;
const SLIP_PX: f32 = 0.45;
const NOISE: f32 = 5.0;

/// The turns that leave a template as it is.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(in crate::search) struct Symmetry {
    /// The least such turn: a whole one without symmetry, and zero for a circle.
    pub period_rad: f32,
    /// The point that stays in place, in template coordinates.
    axis: Vec2,
}

impl Symmetry {
    /// `contour` counts from `origin`, and both are in pixels of `level`.
    pub(super) fn of(canvas: &Canvas, level: usize, contour: &Contour, origin: Vec2) -> Self {
        let layer = canvas.silhouetted(level);
        let trial = Trial { canvas, level, layer: &layer, contour, origin };
        let circle = || ODD_TURNS_RAD.into_iter().try_fold(Vec2::ZERO, |_, turn| trial.axis(turn, 0.3));
        let of_order = |order: u32| {
            let period_rad = TAU / order as f32;
            let slack_rad = 0.4 * period_rad / (order + 1) as f32;
            let far = trial.axis(period_rad * (order / 2) as f32, slack_rad)?;
            (order < 4 || trial.axis(period_rad, slack_rad).is_some()).then_some((period_rad, far))
        };
        let found = circle().map(|axis| (0.0, axis)).or_else(|| (2..=HIGHEST_ORDER).rev().find_map(of_order));
        let (period_rad, axis) = found.unwrap_or((TAU, Vec2::ZERO));
        Self { period_rad, axis: axis.map(|value| value * (1 << level) as f32) }
    }

    /// Of the poses that look like `pose`, the one whose angle is nearest to `angle_rad`.
    pub fn nearest(&self, pose: &Pose, angle_rad: f32) -> Pose {
        let wanted = wrap_angle(angle_rad - pose.angle_rad);
        let turn = if self.period_rad > 0.0 { (wanted / self.period_rad).round() * self.period_rad } else { wanted };
        pose.compose(&Pose::rigid(self.axis, turn).compose(&Pose::rigid(self.axis, 0.0).inverse()))
    }
}

struct Trial<'a> {
    canvas: &'a Canvas,
    level: usize,
    layer: &'a Layer,
    contour: &'a Contour,
    origin: Vec2,
}

impl Trial<'_> {
    /// The point, counted from the origin, about which the template turns onto itself by about `turn_rad`.
    fn axis(&self, turn_rad: f32, slack_rad: f32) -> Option<Vec2> {
        let mut pose = Pose::rigid(self.origin, turn_rad);
        for (reach_px, least_support) in [(3, 0.3), (1, 0.7), (1, LEAST_SUPPORT)] {
            if self.contour.support(self.layer, &pose, Polarity::Same).seen < least_support {
                return None;
            }
            let how = Refinement { reach_px, tolerance_px: 1.0, polarity: Polarity::Same, scales: [1.0; 2] };
            pose = refine(self.contour, self.layer, &pose, &how);
        }
        if wrap_angle(pose.angle_rad - turn_rad).abs() > slack_rad || !self.is_unmarked(&pose) {
            return None;
        }
        let half = (pose.center - self.origin) / 2.0;
        let axis = half - half.perp() * (pose.angle_rad / 2.0).tan().recip();
        (axis.length() < self.contour.radius).then_some(axis)
    }

    fn is_unmarked(&self, pose: &Pose) -> bool {
        let (places, transform) = (self.canvas.places(self.level, usize::MAX), pose.transform());
        let turned: Vec<Vec2> = places.iter().map(|&place| transform.apply(place - self.origin)).collect();
        // The corners of a crop leave it when it turns, but a mask must turn onto itself.
        let stays = self.canvas.coverage(self.level, &turned).into_iter().map(|cover| cover > 128.0);
        let pairs = places.iter().zip(&turned).zip(stays).filter(|&(_, stays)| stays || self.canvas.mask.is_some());
        let (from, to): (Vec<Vec2>, Vec<Vec2>) = pairs.map(|((&from, &to), _)| (from, to)).unzip();
        let likeness =
            || Shading::new(self.layer, &from, self.origin, NOISE).likeness(self.layer, pose, Polarity::Same);
        if 2 * from.len() < places.len() || self.canvas.mask.is_none() && likeness() < LEAST_LIKENESS {
            return false;
        }
        let slopes = gradients_at(self.layer, &from);
        self.layer.planes.iter().all(|plane| {
            let (own, other) = (values_at(plane, &from), values_at(plane, &to));
            let contrast = own.iter().copied().fold(0.0, f32::max) - own.iter().copied().fold(255.0, f32::min);
            let allowed = slopes.iter().map(|&slope| NOISE + MARK_SHARE * contrast + SLIP_PX * slope.length());
            own.iter().zip(other).zip(allowed).all(|((own, other), allowed)| (own - other).abs() <= allowed)
        })
    }
}
