//! What makes one copy differ from the next: age, dirt, damage and the material's own texture.

use crate::color::Color;
use crate::dice::{Dice, Noise, ramp};
use crate::geometry::Point;
use crate::sprite::Sprite;

/// Which differences a scene's copies have.
#[derive(Clone, Copy)]
pub(crate) struct Ageing {
    /// Each copy has its own tint and brightness.
    pub tinted: bool,
    /// Each copy has its own tarnish and grain.
    pub textured: bool,
    /// The share of copies that are stained, faded, scribbled on or torn.
    pub damaged: f32,
}

/// One copy's blemishes, in the artwork's coordinates.
#[derive(Clone)]
pub(crate) struct Wear {
    noise: Noise,
    length: f32,
    gain: Color,
    tarnish: f32,
    grain: f32,
    fading: f32,
    stains: Vec<Stain>,
    scribble: Vec<Point>,
    ink: Color,
    tear: Option<Tear>,
}

#[derive(Clone)]
struct Stain {
    center: Point,
    radius: f32,
    color: Color,
}

/// Everything farther than `distance` along `normal` is gone.
#[derive(Clone, Copy)]
struct Tear {
    normal: Point,
    distance: f32,
}

impl Wear {
    pub fn new(sprite: &Sprite, ageing: Ageing, dice: &mut Dice) -> Self {
        let texture = f32::from(ageing.textured);
        let mut wear = Self {
            noise: dice.noise(),
            length: sprite.length(),
            gain: if ageing.tinted { Color::tint(dice, 0.025) * dice.between(0.94, 1.04) } else { Color::WHITE },
            tarnish: texture * sprite.finish.tarnish * dice.between(0.1, 1.2),
            grain: texture * sprite.finish.grain,
            fading: 0.0,
            stains: Vec::new(),
            scribble: Vec::new(),
            ink: Color::hex(dice.pick(&[0x15151a, 0x15151a, 0x1c2c8c, 0xa81c1c])),
            tear: None,
        };
        if dice.chance(ageing.damaged) {
            let count = 1 + usize::from(dice.chance(0.25));
            let harms = dice.shuffled([Self::stain, Self::fade, Self::scribble_on, Self::tear_off]);
            harms.into_iter().take(count).for_each(|harm| harm(&mut wear, sprite, dice));
        }
        wear
    }

    fn stain(&mut self, sprite: &Sprite, dice: &mut Dice) {
        let color = Color::hex(dice.pick(&[0x9a7446, 0x86653f, 0x77726a]));
        for _ in 0..dice.count(1..=3) {
            let radius = sprite.area.sqrt() * dice.between(0.09, 0.24);
            self.stains.push(Stain { center: dice.pick(&sprite.inside), radius, color });
        }
    }

    fn fade(&mut self, _: &Sprite, dice: &mut Dice) {
        self.fading = dice.between(0.14, 0.34);
    }

    fn scribble_on(&mut self, sprite: &Sprite, dice: &mut Dice) {
        self.scribble = (0..dice.count(3..=6)).map(|_| dice.pick(&sprite.inside) * 0.85).collect();
    }

    fn tear_off(&mut self, sprite: &Sprite, dice: &mut Dice) {
        let normal = dice.direction();
        let mut distances: Vec<f32> = sprite.inside.iter().map(|point| point.dot(normal)).collect();
        distances.sort_by(f32::total_cmp);
        let kept = dice.between(0.85, 0.95);
        self.tear = Some(Tear { normal, distance: distances[(distances.len() as f32 * kept) as usize] });
    }

    /// 1 where the copy is whole, 0 where it is torn away.
    #[inline]
    pub fn remaining(&self, at: Point) -> f32 {
        let Some(Tear { normal, distance }) = self.tear else { return 1.0 };
        let ragged = 0.035 * self.length * self.noise.cloudy(at * (9.0 / self.length));
        (distance + ragged - at.dot(normal) + 0.5).clamp(0.0, 1.0)
    }

    /// The worn colour of a point whose colour was `color` when new.
    pub fn apply(&self, mut color: Color, at: Point) -> Color {
        let patches = |cycles: f32| self.noise.cloudy(at * (cycles / self.length));
        if self.tarnish > 0.0 {
            color = color.towards(color * Color::hex(0x7a6448), self.tarnish * (1.0 + 1.4 * patches(2.5)).max(0.0));
        }
        if self.grain > 0.0 {
            color = color * (1.0 + 2.0 * self.grain * patches(22.0));
        }
        color = color.towards(Color::hex(0xe9e4d8), self.fading);
        for stain in &self.stains {
            let distance = (at - stain.center).length() / stain.radius;
            if distance < 1.5 {
                color = color.towards(color * stain.color, 0.9 * ramp(distance + 0.45 * patches(6.0), 1.05, 0.75));
            }
        }
        for stroke in self.scribble.windows(2) {
            let (from, step) = (at - stroke[0], stroke[1] - stroke[0]);
            let distance = (from - step * (from.dot(step) / step.dot(step).max(1e-6)).clamp(0.0, 1.0)).length();
            color = color.towards(self.ink, 0.9 * (0.9 + 0.006 * self.length - distance).clamp(0.0, 1.0));
        }
        color * self.gain
    }
}
