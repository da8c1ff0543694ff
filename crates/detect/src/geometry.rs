//! Poses, and the conventions that the whole crate follows.
//!
//! Pixel (0, 0) is the centre of the top-left pixel, x runs right and y runs down. Angles are counter-clockwise on
//! screen, so a quarter turn takes "right" (1, 0) to "up" (0, -1). Template coordinates have the same axes, with the
//! origin at the template's centre. Shrinking a picture by `f` takes pixel x to `(x + 0.5) / f - 0.5`.

use std::f32::consts::{PI, TAU};

use glam::Vec2;

/// The same angle in (-π, π].
pub(crate) fn wrap_angle(angle_rad: f32) -> f32 {
    PI - (PI - angle_rad).rem_euclid(TAU)
}

/// An `image_from_template` similarity: scale, then turn, then move the origin to `center`.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct Pose {
    pub center: Vec2,
    pub angle_rad: f32,
    pub scale: f32,
}

impl Pose {
    pub fn rigid(center: Vec2, angle_rad: f32) -> Self {
        Self { center, angle_rad, scale: 1.0 }
    }

    /// The form for mapping many points, with the sine and cosine worked out.
    pub fn transform(&self) -> Transform {
        let (sin, cos) = self.angle_rad.sin_cos();
        Transform { center: self.center, sin, cos, scale: self.scale }
    }

    pub fn apply(&self, point: Vec2) -> Vec2 {
        self.transform().apply(point)
    }

    pub fn inverse(&self) -> Self {
        let back = Self { center: Vec2::ZERO, angle_rad: -self.angle_rad, scale: 1.0 / self.scale };
        Self { center: back.apply(-self.center), ..back }
    }

    /// `first`, then `self`: `c_from_b.compose(&b_from_a)` is `c_from_a`.
    pub fn compose(&self, first: &Self) -> Self {
        Self {
            center: self.apply(first.center),
            angle_rad: wrap_angle(self.angle_rad + first.angle_rad),
            scale: self.scale * first.scale,
        }
    }

    /// The same pose once the picture and the template are both enlarged by `factor`.
    pub fn enlarged(&self, factor: f32) -> Self {
        Self { center: (self.center + 0.5) * factor - 0.5, ..*self }
    }
}

/// A [`Pose`] that is ready for hot loops.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Transform {
    pub center: Vec2,
    sin: f32,
    cos: f32,
    pub scale: f32,
}

impl Transform {
    /// Turns a direction and keeps its length.
    #[inline(always)]
    pub fn turn(&self, Vec2 { x, y }: Vec2) -> Vec2 {
        Vec2::new(self.cos * x + self.sin * y, self.cos * y - self.sin * x)
    }

    #[inline(always)]
    pub fn apply(&self, point: Vec2) -> Vec2 {
        self.center + self.turn(point) * self.scale
    }
}
