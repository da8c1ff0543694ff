//! Things of no particular sort: any outline, any surface and any material.

use super::canvas::Canvas;
use super::shape::{At, BOLD, SERIF, Shape, word};
use super::{Artwork, Finish, Order, draw};
use crate::Family;
use crate::color::Color;
use crate::dice::Dice;

/// The blocks of the bold font that hold pictographs, and its capitals.
const SIGNS: [(usize, usize); 4] = [(0x2600, 0x2671), (0x2701, 0x2767), (0x2701, 0x2767), (0x41, 0x5A)];

pub(super) fn oddments(order: Order, dice: &mut Dice) -> Vec<Artwork> {
    use Family::*;
    let bulk = dice.between(0.0, 1.0).powi(2);
    order.each(dice, |_, dice| {
        if dice.chance(0.25) {
            let family = dice.pick(&[Card, Coin, Cutout, Flag, Flag, Plain, Plain, Thin, Tile, Capsule, Letter, Part]);
            return draw(family, Order { kinds: 1, ..order }, dice).remove(0);
        }
        let (outline, length_px): (fn(&mut Brush), f32) = match dice.count(0..=14) {
            0..=3 => (creature, dice.between(110.0, 190.0)),
            4..=5 => (implement, dice.between(180.0, 320.0)),
            6..=8 => (slab, dice.between(80.0, 220.0)),
            9..=10 => (packet, dice.between(130.0, 240.0)),
            12..=14 => (wader, dice.between(170.0, 300.0)),
            _ => (sign, dice.between(100.0, 170.0)),
        };
        let mut brush = Brush::new(length_px * order.zoom, dice.fork());
        outline(&mut brush);
        brush.canvas.keep_outline();
        let motifs = dice.pick(&[0, 0, 1, 1, 2, 3, 5, 9]);
        brush.decorate(motifs);
        brush.weather();
        brush.canvas.finished(Finish {
            bevel: dice.pick(&[0.0, 0.0, 0.02, 0.06, 0.3]) * dice.between(0.3, 1.0),
            gloss: dice.pick(&[0.0, 0.2, 0.9]),
            thickness: 0.09 * bulk * dice.between(0.3, 1.0),
            tarnish: dice.pick(&[0.0, 0.05, 0.3]),
            grain: dice.pick(&[0.0, 0.02, 0.06]),
            askew: 0.02,
        })
    })
}

struct Brush {
    canvas: Canvas,
    dice: Dice,
    colors: [Color; 4],
    /// The width of the dark line round each part, as in a cartoon.
    line: f32,
    is_modelled: bool,
}

fn any_color(dice: &mut Dice) -> Color {
    match dice.count(0..=9) {
        0..=2 => Color::vivid(dice),
        3..=4 => Color::hsv(dice.between(0.02, 0.15), dice.between(0.2, 0.8), dice.between(0.2, 0.9)),
        5 => Color::tint(dice, 0.03) * dice.between(0.82, 0.97),
        6..=7 => Color::tint(dice, 0.06) * dice.between(0.05, 0.8),
        _ => Color::hsv(dice.between(0.0, 1.0), dice.between(0.1, 0.9), dice.between(0.2, 1.0)),
    }
}

impl Brush {
    fn new(length_px: f32, mut dice: Dice) -> Self {
        let (main, variety) = (any_color(&mut dice), dice.pick(&[0.2, 0.6, 1.0, 1.0]));
        let mut other = || main.towards(any_color(&mut dice), variety);
        let colors = [main, other(), other(), other()];
        let line = if dice.chance(0.25) { dice.between(0.02, 0.07) } else { 0.0 };
        Self { canvas: Canvas::new(length_px), colors, line, is_modelled: dice.chance(0.55), dice }
    }

    fn color(&mut self) -> Color {
        self.colors[self.dice.pick(&[0, 0, 1, 1, 2, 3])]
    }

    fn place(&mut self, reach: f32) -> At {
        (self.dice.spread(reach), self.dice.spread(reach))
    }

    fn part(&mut self, shape: &Shape) {
        let color = self.color();
        if self.line > 0.0 {
            self.canvas.stroke(shape, self.line, color * 0.15);
        }
        if self.is_modelled { self.canvas.model(shape, color) } else { self.canvas.fill(shape, color) }
    }

    /// An ellipse, a slab, a polygon or a lump, about `size` to either side.
    fn any_shape(&mut self, size: f32) -> Shape {
        let dice = &mut self.dice;
        let shape = match dice.count(0..=4) {
            0 => Shape::circle(1.0),
            1 => Shape::slab(0.8, 0.8, dice.pick(&[0.01, 0.1, 0.4])),
            2 => Shape::radial(dice.count(3..=7), |_| dice.between(0.6, 1.0)),
            _ => {
                let corners = dice.count(5..=12);
                let corner = |index| {
                    let (sin, cos) = (index as f32 * std::f32::consts::TAU / corners as f32).sin_cos();
                    let radius = dice.between(0.6, 1.0);
                    (radius * cos, radius * sin)
                };
                Shape::blob(&(0..corners).map(corner).collect::<Vec<_>>())
            }
        };
        shape.stretched(size, size * dice.between(0.35, 1.0)).turned(dice.spread(180.0))
    }

    fn any_sign(&mut self, height: f32) -> Shape {
        let (first, last) = self.dice.pick(&SIGNS);
        let sign = char::from_u32(self.dice.count(first..=last) as u32).unwrap_or('A');
        Shape::text(&BOLD, &sign.to_string(), height).centered()
    }

    fn decorate(&mut self, motifs: usize) {
        for _ in 0..motifs {
            let ((x, y), turn) = (self.place(0.55), self.dice.pick(&[0.0, 0.0, 90.0, 35.0]));
            let (size, color) = (self.dice.between(0.08, 0.5), self.color());
            let ink = self.dice.pick(&[color, color * 0.3, color.paler(0.7)]);
            match self.dice.count(0..=6) {
                0 => self.canvas.fill(&Shape::slab(2.0, 0.6 * size, 0.0).at(0.0, y).turned(turn), color),
                1 => {
                    let sign = self.any_sign(2.0 * size);
                    self.canvas.fill(&sign.at(0.4 * x, 0.4 * y), ink);
                }
                2 => {
                    let (font, text) = (self.dice.pick(&[&*BOLD, &*SERIF]), word(&mut self.dice, 7));
                    self.canvas.fill(&Shape::text(font, &text, 0.6 * size).centered().at(0.0, 0.5 * y), ink);
                }
                3 => {
                    let (spot, count) = (self.any_shape(0.3 * size), self.dice.count(3..=40));
                    for _ in 0..count {
                        let (x, y) = self.place(0.9);
                        self.canvas.fill(&spot.clone().at(x, y), ink);
                    }
                }
                4 => {
                    let (step, stroke) = (self.dice.between(0.05, 0.3), Shape::curve((0.0, -1.0), (x, 0.0), (y, 1.0)));
                    for index in 0..self.dice.count(1..=12) {
                        let stroke = stroke.clone().at(x + step * index as f32 - 0.5, 0.0).turned(turn);
                        self.canvas.stroke(&stroke, 0.12 * size, ink);
                    }
                }
                _ => {
                    let patch = self.any_shape(size).at(x, y);
                    self.part(&patch);
                }
            }
        }
    }

    fn weather(&mut self) {
        // Photographed things have broad light and shade, and often fur, grain or streaks.
        for (cycles, depth) in [(1.5, 0.6), (5.0, 0.6), (16.0, 0.5)] {
            if self.dice.chance(if self.is_modelled { 0.6 } else { 0.15 }) {
                let (depth, streak) = (self.dice.between(0.1, depth), self.dice.pick(&[1.0, 1.0, 0.2]));
                self.canvas.mottle(&mut self.dice, depth, (cycles * streak, cycles / streak.sqrt()));
            }
        }
    }
}

/// A body with limbs and lumps, all of which start inside it.
fn creature(brush: &mut Brush) {
    let parts = brush.dice.count(1..=8);
    let (body, size) = (brush.dice.count(0..=parts), brush.dice.between(0.55, 0.9));
    for index in 0..=parts {
        let turn = brush.dice.spread(180.0);
        if index == body {
            let (body, core) = (brush.any_shape(size), Shape::circle(0.3));
            brush.part(&core);
            brush.part(&body);
        } else if brush.dice.chance(0.4) {
            let limb = Shape::curve((0.0, 0.0), (0.6, brush.dice.spread(0.4)), (brush.dice.between(0.6, 1.0), 0.0));
            let (width, color) = (brush.dice.between(0.03, 0.22), brush.color());
            brush.canvas.stroke(&limb.turned(turn), width, color);
        } else {
            let (reach, size) = (brush.dice.between(0.25, 0.65), brush.dice.between(0.2, 0.42));
            let (lump, color) = (brush.any_shape(size).at(reach, 0.0).turned(turn), brush.color());
            brush.canvas.stroke(&Shape::line(&[(0.0, 0.0), (reach, 0.0)]).turned(turn), 0.4 * size, color);
            brush.part(&lump);
        }
    }
}

/// A small body with long, thin parts, as a wading bird, a mouse, a shovel or a guitar has.
fn wader(brush: &mut Brush) {
    let (size, x) = (brush.dice.between(0.3, 0.5), brush.dice.between(-0.55, -0.2));
    for index in 0..brush.dice.pick(&[1, 1, 1, 2, 3]) {
        let (length, lean) = if index == 0 { (0.85 - x, 0.0) } else { (brush.dice.between(0.5, 0.8), 180.0) };
        let (bend, turn) = (brush.dice.pick(&[0.0, 0.0, 0.15, 0.4]), brush.dice.spread(lean));
        let (width, color) = (brush.dice.between(0.13, 0.36).powi(2), brush.color());
        let limb = Shape::curve((0.0, 0.0), (0.6 * length, bend), (length, 0.0));
        brush.canvas.stroke(&limb.turned(turn).at(x, 0.0), width, color);
        if brush.dice.chance(0.6) {
            let size = brush.dice.between(0.07, 0.17);
            let end = brush.any_shape(size);
            brush.part(&end.at(length, 0.0).turned(turn).at(x, 0.0));
        }
    }
    for _ in 0..brush.dice.count(1..=2) {
        let body = brush.any_shape(size);
        brush.part(&body.at(x, 0.0));
    }
}

/// Sections of different widths in a row, as in a tool, a bottle or an instrument.
fn implement(brush: &mut Brush) {
    let (sections, shaft) = (brush.dice.count(1..=4), brush.dice.between(0.02, 0.07));
    let bend = brush.dice.pick(&[0.0, 0.0, 0.0, 0.3]);
    let color = brush.color();
    brush.canvas.stroke(&Shape::curve((-0.95, 0.0), (0.0, bend), (0.95, 0.0)), 2.0 * shaft, color);
    for index in 0..sections {
        let half = brush.dice.between(0.5, 1.05) / sections as f32;
        let (x, width) = ((2 * index + 1) as f32 / sections as f32 - 1.0, brush.dice.between(0.2, 0.58).powi(2));
        let section = if brush.dice.chance(0.5) {
            Shape::slab(half, width, width.min(half) * brush.dice.pick(&[0.1, 0.9]))
        } else {
            brush.any_shape(1.0).stretched(1.1 * half, 1.4 * width)
        };
        brush.part(&section.at(x, 0.5 * bend * (1.0 - x * x)));
    }
    if brush.is_modelled {
        brush.canvas.keep_outline();
        brush.canvas.wash(&Shape::slab(1.0, 0.3 * shaft, 0.0).at(0.0, -0.4 * shaft), Color::WHITE, 0.5);
    }
}

/// A disc, a card or a polygon, which may have stripes, a border or a hole.
fn slab(brush: &mut Brush) {
    let (height, corner) = (brush.dice.between(0.35, 0.75), brush.dice.pick(&[0.01, 0.06, 0.12, 0.3]));
    let (outline, is_card) = match brush.dice.count(0..=5) {
        0..=1 => (Shape::circle(0.7), false),
        2 => (Shape::radial(brush.dice.count(3..=8), |_| 0.75), false),
        _ => (Shape::slab(0.9, height, corner), true),
    };
    brush.part(&outline);
    brush.canvas.keep_outline();
    if is_card && brush.dice.chance(0.5) {
        let (stripes, turn) = (brush.dice.pick(&[2, 3, 3, 3, 5, 9]), brush.dice.pick(&[0.0, 90.0]));
        let reach = if turn == 0.0 { height } else { 0.9 };
        for index in 0..stripes {
            let color = brush.dice.pick(&[Color::WHITE * 0.95, brush.colors[index % 4], brush.colors[index % 4]]);
            let top = reach * (2.0 * index as f32 / stripes as f32 - 1.0);
            brush.canvas.fill(&Shape::block((-1.0, top), (1.0, 1.0)).turned(turn), color);
        }
    }
    if brush.dice.chance(0.4) {
        let (inset, color) = (brush.dice.between(0.6, 0.94), brush.color());
        let inner = outline.clone().stretched(inset, inset);
        if brush.dice.chance(0.5) { brush.part(&inner) } else { brush.canvas.stroke(&inner, 0.03, color * 0.6) }
    }
    if brush.dice.chance(0.6) {
        brush.canvas.stroke(&outline, brush.dice.between(0.02, 0.08), Color::INK.towards(brush.colors[0], 0.8));
    }
    if !is_card && brush.dice.chance(0.35) {
        brush.canvas.erase(&Shape::circle(brush.dice.between(0.1, 0.35)));
    }
}

/// A bag, a tub or a box, covered in print of every colour, with creases that shine.
fn packet(brush: &mut Brush) {
    let (near, far, bulge) = (brush.dice.between(0.3, 0.7), brush.dice.between(0.75, 1.0), brush.dice.spread(0.12));
    let corners = [(-0.85, -near), (0.85, -near * far), (0.85, near * far), (-0.85, near)];
    let side = |index: usize| {
        let (from, to) = (corners[index], corners[(index + 1) % 4]);
        [from, from, ((from.0 + to.0) * (0.5 + 0.5 * bulge), (from.1 + to.1) * (0.5 + bulge))]
    };
    let outline = Shape::sketch(&mut brush.dice, 0.05, &(0..4).flat_map(side).collect::<Vec<_>>());
    brush.part(&outline);
    brush.canvas.keep_outline();
    for _ in 0..brush.dice.count(1..=3) {
        brush.colors[1..].fill_with(|| any_color(&mut brush.dice));
        brush.decorate(4);
    }
    for _ in 0..brush.dice.pick(&[0, 4, 16]) {
        let ((x, y), shade) = (brush.place(0.8), brush.dice.pick(&[Color::WHITE, Color::INK]));
        let crease = brush.any_shape(0.4).stretched(1.0, 0.2).turned(brush.dice.spread(90.0));
        brush.canvas.wash(&crease.at(x, y), shade, brush.dice.between(0.2, 0.7));
    }
}

/// A pictograph, thickened so that it holds together.
fn sign(brush: &mut Brush) {
    let (sign, color) = (brush.any_sign(1.4), brush.colors[0]);
    brush.canvas.fill(&Shape::circle(0.2), color);
    brush.canvas.stroke(&sign, brush.dice.between(0.1, 0.3), color);
    brush.part(&sign);
}
