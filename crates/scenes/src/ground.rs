//! What the objects lie on.

use crate::Ground;
use crate::color::Color;
use crate::dice::{Dice, Noise, ramp};
use crate::geometry::{Area, Point};

/// One ground, with its colours and pattern chosen.
pub(crate) struct Surface {
    ground: Ground,
    picture: Area,
    /// Pattern units a pixel. A pattern looks the same at every picture size.
    units_per_px: f32,
    colors: [Color; 2],
    noise: [Noise; 2],
    /// The direction of the grain or the weave.
    axis: Point,
    /// The size of the pattern, relative to its usual one.
    coarseness: f32,
    /// Whether the ground has its optional feature: planks, or checks.
    ruled: bool,
    /// The outward normal of the table's edge.
    edge: Point,
}

impl Surface {
    pub fn new(ground: Ground, picture: Area, dice: &mut Dice) -> Self {
        let hue = dice.between(0.0, 1.0);
        let mut dyed = |turn: f32| Color::hsv(hue + turn, dice.between(0.2, 0.7), dice.between(0.4, 0.85));
        let (dye, other_dye) = (dyed(0.0), dyed(0.3));
        let cast = Color::tint(dice, 0.02);
        let colors = match ground {
            Ground::White | Ground::Edge => [cast * dice.between(0.86, 0.95), dye * 0.25],
            Ground::Backlit => [Color::WHITE * 1.3; 2],
            Ground::Wood => {
                let wood = Color::hex(dice.pick(&[0xb98450, 0xd2ab74, 0x8d5a34, 0xa87a52])) * cast;
                [wood, wood * Color::hex(0xa08670)]
            }
            Ground::Cloth => [dye, dye.paler(0.3)],
            Ground::Mottled => [dye, other_dye],
            Ground::Dark => [dye.towards(Color::WHITE, 0.6) * dice.between(0.1, 0.25); 2],
            Ground::Speckled => [cast * dice.between(0.3, 0.62); 2],
            Ground::Tray => [cast.towards(dye, dice.between(0.0, 0.35)) * dice.between(0.66, 0.85), other_dye * 0.6],
            Ground::Landscape => [dye.paler(0.2), Color::hsv(dice.between(0.15, 0.4), 0.5, 0.75)],
        };
        let (x, y) = dice.pick(&[(1.0, 0.0), (0.0, 1.0), (-1.0, 0.0), (0.0, -1.0)]);
        Self {
            ground,
            picture,
            units_per_px: 836.0 / (picture.size().x * picture.size().y).sqrt(),
            colors,
            noise: [dice.noise(), dice.noise()],
            axis: if dice.chance(0.5) { Point::polar(1.0, dice.spread(0.05)) } else { dice.direction() },
            coarseness: dice.between(0.7, 1.4),
            ruled: dice.chance(0.4),
            edge: Point::new(x, y).turned(Point::polar(1.0, dice.spread(0.06))),
        }
    }

    /// The part of the picture that is clear of a rim or an edge.
    pub fn floor(&self) -> Area {
        let size = self.picture.size();
        match self.ground {
            Ground::Tray => self.picture.grown(-0.11 * size.x.min(size.y)),
            Ground::Edge => {
                let shift = Point::new(self.edge.x.round() * size.x, self.edge.y.round() * size.y) * -0.17;
                let Area { min, max } = self.picture;
                let min = min + Point::new(shift.x.max(0.0), shift.y.max(0.0));
                Area { min, max: max + Point::new(shift.x.min(0.0), shift.y.min(0.0)) }
            }
            _ => self.picture,
        }
    }

    pub fn color_at(&self, pixel: Point) -> Color {
        let ([first, second], [coarse, fine]) = (self.colors, self.noise);
        let offset = pixel - self.picture.center();
        let at = offset.along(self.axis) * (self.units_per_px / self.coarseness);
        match self.ground {
            Ground::Backlit => first,
            Ground::White => first * (1.0 + 0.006 * coarse.smooth(at * 0.02)),
            Ground::Wood => self.wood(at),
            Ground::Cloth => self.cloth(at),
            Ground::Mottled => {
                let blotch = coarse.smooth(at.stretched(0.008, 0.011)) + 0.3 * fine.smooth(at * 0.023);
                first.towards(second, ramp(blotch, -0.2, 0.2)) * (1.0 + 0.13 * fine.smooth(at * 0.55))
            }
            Ground::Dark => first * (1.0 + 0.25 * coarse.cloudy(at * 0.006) + 0.14 * fine.smooth(at * 0.6)),
            Ground::Speckled => {
                let fleck = ramp(coarse.smooth(at * 0.3), 0.6, 0.85);
                first * (1.0 + 0.28 * fine.smooth(at * 0.6) + 0.4 * fleck)
            }
            Ground::Tray => self.tray(offset, at),
            Ground::Edge => {
                let size = self.picture.size();
                let beyond = Point::new(offset.x / size.x, offset.y / size.y).dot(self.edge) - 0.39;
                let top = if self.ruled { first } else { first * (0.85 + 0.04 * fine.smooth(at.stretched(0.01, 0.3))) };
                let below = second * (1.0 + 0.7 * coarse.cloudy(at * 0.012));
                (top * (1.0 - 0.35 * ramp(beyond, -0.012, -0.006))).towards(below, ramp(beyond, 0.0, 0.003))
            }
            Ground::Landscape => self.landscape(offset * self.units_per_px),
        }
    }

    fn wood(&self, at: Point) -> Color {
        let ([light, dark], [coarse, fine]) = (self.colors, self.noise);
        let across = at.y / 210.0 + 100.3;
        let plank = if self.ruled { across as i32 } else { 0 };
        let along = at.x + 977.0 * plank as f32;
        let bent = at.y + 16.0 * coarse.smooth(Point::new(along * 0.003, at.y * 0.008));
        let grain = 0.55 * coarse.smooth(Point::new(along * 0.004, bent * 0.09))
            + 0.45 * fine.smooth(Point::new(along * 0.014, bent * 0.45));
        let joint = if self.ruled { ramp((across.fract() - 0.5).abs(), 0.488, 0.497) } else { 0.0 };
        light.towards(dark, 0.42 + 0.75 * grain) * ((1.0 + 0.07 * fine.cell(plank, 0)) * (1.0 - 0.55 * joint))
    }

    fn cloth(&self, at: Point) -> Color {
        let ([dye, pale], [coarse, fine]) = (self.colors, self.noise);
        let wave = |at: f32, period: f32| 4.0 * ((at / period + 1000.0).fract() - 0.5).abs() - 1.0;
        let threads = fine.smooth(at.stretched(0.06, 0.6)) + fine.smooth(at.stretched(0.6, 0.06));
        let weave = 0.1 * wave(at.x, 7.0) * wave(at.y, 7.0) + 0.07 * threads;
        let check = |at| if self.ruled { 0.5 * ramp(wave(at, 90.0), -0.1, 0.1) } else { 0.0 };
        let folds = 0.12 * coarse.smooth(at.stretched(0.003, 0.009));
        dye.towards(pale, check(at.x) + check(at.y)) * (1.0 + weave + folds)
    }

    fn tray(&self, offset: Point, at: Point) -> Color {
        let ([tray, table], [coarse, fine]) = (self.colors, self.noise);
        let half = self.picture.size() * 0.5;
        let unit = 2.0 * half.x.min(half.y);
        let corner =
            Point::new(offset.x.abs() - half.x, offset.y.abs() - half.y) * (1.0 / unit) + Point::new(0.14, 0.14);
        // The distance from a rounded rectangle: the rim rises from 0.045 and ends at 0.11.
        let out = Point::new(corner.x.max(0.0), corner.y.max(0.0)).length();
        let lit = if offset.dot(self.edge) > 0.0 { 0.14 } else { -0.12 };
        let wall = ramp(out, 0.045, 0.055)
            * ramp(out, 0.09, 0.08)
            * (lit * (offset.dot(self.edge).abs() / unit).min(0.5) * 2.0 - 0.14);
        let lip = 0.2 * ramp(out, 0.085, 0.092);
        let tray = tray * (1.0 + wall + lip + 0.09 * coarse.cloudy(at * 0.006));
        let table = table * ((0.6 + 0.4 * ramp(out, 0.11, 0.135)) * (1.0 + 0.1 * fine.smooth(at * 0.4)));
        tray.towards(table, ramp(out, 0.108, 0.112))
    }

    fn landscape(&self, at: Point) -> Color {
        let ([sky, grass], [coarse, fine]) = (self.colors, self.noise);
        let (column, row) = ((at.x / 90.0).floor(), (at.y / 90.0).floor());
        let jitter = Point::new(coarse.cell(column as i32, row as i32), fine.cell(column as i32, row as i32));
        let from_star = at - Point::new(column + 0.5, row + 0.5) * 90.0 - jitter * 28.0;
        let star = ramp(from_star.x.abs().sqrt() + from_star.y.abs().sqrt() + jitter.x, 3.2, 2.9);
        let sky = sky.paler(0.7 * ramp(at.y, -400.0, 100.0)).towards(Color::hex(0xfff3b0), star);
        [(-40.0, 0.6), (60.0, 0.8), (200.0, 1.05)].into_iter().fold(sky, |behind, (level, shade)| {
            let ridge = level + 70.0 * coarse.smooth(Point::new(at.x * 0.004, level));
            behind.towards(grass * shade, ramp(at.y - ridge, -0.8, 0.8))
        })
    }
}
