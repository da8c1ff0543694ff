//! Colours with channels from 0 to 1.

use std::ops::{Add, Mul};

use crate::dice::Dice;

#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) struct Color(pub [f32; 3]);

impl Color {
    pub const WHITE: Self = Self([1.0; 3]);
    pub const INK: Self = Self::hex(0x17161a);

    pub const fn hex(rgb: u32) -> Self {
        let [_, red, green, blue] = rgb.to_be_bytes();
        Self([red as f32 / 255.0, green as f32 / 255.0, blue as f32 / 255.0])
    }

    /// `hue` is in turns.
    pub fn hsv(hue: f32, saturation: f32, value: f32) -> Self {
        Self([5.0, 3.0, 1.0].map(|offset: f32| {
            let sector = (offset + hue * 6.0).rem_euclid(6.0);
            value * (1.0 - saturation * sector.min(4.0 - sector).clamp(0.0, 1.0))
        }))
    }

    pub fn vivid(dice: &mut Dice) -> Self {
        Self::hsv(dice.between(0.0, 1.0), dice.between(0.6, 0.92), dice.between(0.62, 0.95))
    }

    /// White, with each channel off by at most `reach`.
    pub fn tint(dice: &mut Dice, reach: f32) -> Self {
        Self([(); 3].map(|()| 1.0 + dice.spread(reach)))
    }

    pub fn towards(self, other: Self, share: f32) -> Self {
        self * (1.0 - share) + other * share
    }

    pub fn paler(self, share: f32) -> Self {
        self.towards(Self::WHITE, share)
    }
}

impl Add for Color {
    type Output = Self;
    fn add(self, other: Self) -> Self {
        Self([self.0[0] + other.0[0], self.0[1] + other.0[1], self.0[2] + other.0[2]])
    }
}

impl Mul for Color {
    type Output = Self;
    fn mul(self, other: Self) -> Self {
        Self([self.0[0] * other.0[0], self.0[1] * other.0[1], self.0[2] * other.0[2]])
    }
}

impl Mul<f32> for Color {
    type Output = Self;
    fn mul(self, gain: f32) -> Self {
        self * Self([gain; 3])
    }
}

/// Ten colours that anyone would call different, in a random order.
pub(crate) fn palette(dice: &mut Dice) -> Vec<Color> {
    let colors = [0xd6202a, 0xf47b16, 0xf7d117, 0x3da52f, 0x1498dc, 0x23379b, 0x6b2580, 0xee7fb0, 0x5b3320, 0xeeeadf];
    dice.shuffled(colors).into_iter().map(|rgb| Color::hex(rgb) * Color::tint(dice, 0.04) * 0.96).collect()
}
