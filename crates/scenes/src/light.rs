//! How light falls on each copy: relief, highlights, glare and shadows.

use crate::color::Color;
use crate::dice::{Dice, Noise, ramp};
use crate::geometry::Point;
use crate::sprite::Texel;

/// The lamp stands about 55 degrees above the table: these are its direction's level and upright parts.
const LAMP: (f32, f32) = (0.57, 0.82);
/// The same for the direction halfway between the lamp and the camera, which a highlight faces.
const HALFWAY: (f32, f32) = (0.3, 0.954);
/// Where the light comes from in artwork whose shading is drawn in.
const DRAWN_LAMP: Point = Point::new(-0.6, -0.8);

pub(crate) struct Light {
    /// The direction of the lamp.
    pub from: Point,
    /// Whether the light stays put as a copy turns. If not, shading is part of the artwork.
    pub real: bool,
    /// The share of the light that a shadow takes away.
    pub shadow: f32,
    /// How wide a shadow's edge is, relative to the usual.
    pub softness: f32,
    /// The strength of the window's reflection in glossy things.
    glare: f32,
    glare_noise: Noise,
    glare_cycles_per_px: f32,
}

impl Light {
    pub fn new(real: bool, casts_shadows: bool, picture_px: f32, dice: &mut Dice) -> Self {
        let hard = real && dice.chance(0.4);
        Self {
            from: dice.direction(),
            real,
            shadow: f32::from(casts_shadows) * if hard { dice.between(0.4, 0.6) } else { dice.between(0.2, 0.4) },
            softness: if hard { 0.4 } else { dice.between(0.8, 1.3) },
            glare: if real && dice.chance(0.5) { dice.between(0.5, 1.0) } else { 0.0 },
            glare_noise: dice.noise(),
            glare_cycles_per_px: 4.0 / picture_px,
        }
    }

    /// The lamp's direction in the artwork of a copy whose x axis points along `axis`.
    pub fn in_artwork(&self, axis: Point) -> Point {
        if self.real { self.from.along(axis) } else { DRAWN_LAMP }
    }

    /// The colour that the camera sees at `pixel`, where a copy has this `color`.
    pub fn add_glare(&self, color: Color, gloss: f32, pixel: Point) -> Color {
        if self.glare * gloss == 0.0 {
            return color;
        }
        let at = pixel * self.glare_cycles_per_px;
        let window = ramp(self.glare_noise.smooth(at) + 0.12 * self.glare_noise.smooth(at * 30.0), 0.35, 0.8);
        color.paler(0.85 * self.glare * gloss * window)
    }
}

/// Lambert shading and a Blinn highlight, scaled so that a level surface keeps its `color`.
pub(crate) fn shade(color: Color, texel: Texel, gloss: f32, lamp: Point) -> Color {
    let slope = texel.slope();
    let (upright, facing) = (1.0 / (1.0 + slope.dot(slope)).sqrt(), -slope.dot(lamp));
    let diffuse = (upright * (1.0 + facing * LAMP.0 / LAMP.1)).max(0.0);
    let highlight = ramp(upright * (HALFWAY.1 + facing * HALFWAY.0), 0.972, 1.0);
    (color * (0.42 + 0.58 * diffuse)).paler(gloss * highlight * highlight)
}
