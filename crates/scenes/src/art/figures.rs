//! Animals, plants and toys. Each drawing has its own proportions, colours and markings.

use super::canvas::Canvas;
use super::shape::Shape;
use crate::color::Color;
use crate::dice::Dice;

type Figure = fn(&mut Pen);
const FIGURES: [Figure; 11] = [butterfly, fish, flower, leaf, beetle, fruit, mushroom, bird, car, rocket, beast];

/// Deals figures, and repeats a subject, in another colour, only after all the others.
pub(super) struct Deck {
    order: Vec<Figure>,
    first_hue: f32,
    dealt: usize,
}

impl Deck {
    pub fn new(dice: &mut Dice) -> Self {
        Self { order: dice.shuffled(FIGURES), first_hue: dice.between(0.0, 1.0), dealt: 0 }
    }

    pub fn deal(&mut self, dice: &mut Dice, length_px: f32) -> Canvas {
        let (round, place) = (self.dealt / FIGURES.len(), self.dealt % FIGURES.len());
        self.dealt += 1;
        let hue = self.first_hue + 0.382 * round as f32 + 0.27 * place as f32;
        // Photographed things are duller and rougher than cartoons, and have no drawn outline.
        let cartoon = dice.chance(0.45);
        let saturation = if cartoon { dice.between(0.65, 0.95) } else { dice.between(0.2, 0.85) };
        let main = Color::hsv(hue, saturation, dice.between(if cartoon { 0.7 } else { 0.45 }, 0.95));
        let accent = Color::hsv(hue + dice.pick(&[0.12, -0.14, 0.45]), dice.between(0.5, 0.9), dice.between(0.75, 1.0));
        let mut pen = Pen { canvas: Canvas::new(length_px), dice: dice.fork(), main, accent, cartoon };
        self.order[place](&mut pen);
        pen.canvas.mottle(dice, if cartoon { 0.05 } else { 0.24 }, (7.0, 9.0));
        pen.canvas
    }
}

struct Pen {
    canvas: Canvas,
    dice: Dice,
    main: Color,
    accent: Color,
    cartoon: bool,
}

const LEAF_GREEN: Color = Color::hex(0x4c9a2f);
const BARK: Color = Color::hex(0x55391f);

impl Pen {
    fn part(&mut self, shape: &Shape, color: Color) {
        self.canvas.stroke(shape, if self.cartoon { 0.06 } else { 0.02 }, color * if self.cartoon { 0.2 } else { 0.6 });
        self.canvas.model(shape, color);
    }

    fn sketch(&mut self, points: &[(f32, f32)], color: Color) {
        let shape = Shape::sketch(&mut self.dice, 0.06, points);
        self.part(&shape, color);
    }

    fn eye(&mut self, x: f32, y: f32) {
        self.canvas.fill(&Shape::circle(0.075).at(x, y), Color::WHITE);
        self.canvas.fill(&Shape::circle(0.045).at(x + 0.01, y), Color::INK);
    }

    /// Scatters spots over an ellipse, given by its centre and radii.
    fn spots(&mut self, (x, y): (f32, f32), radii: (f32, f32), size: f32, color: Color) {
        self.canvas.keep_outline();
        let count = self.dice.count(6..=12);
        for index in 0..count {
            let (sin, cos) = (2.4 * index as f32 + self.dice.spread(0.4)).sin_cos();
            let reach = ((index as f32 + 0.5) / count as f32).sqrt();
            let spot = Shape::circle(size * self.dice.between(0.6, 1.2));
            self.canvas.fill(&spot.at(x + radii.0 * reach * cos, y + radii.1 * reach * sin), color);
        }
    }
}

fn butterfly(pen: &mut Pen) {
    let hind = [(0.04, 0.0), (0.62, 0.05), (0.74, 0.48), (0.4, 0.78), (0.1, 0.4)];
    let fore = [(0.04, -0.15), (0.4, -0.62), (0.92, -0.72), (0.86, -0.15), (0.4, 0.1)];
    for (wing, color) in [(hind, pen.accent), (fore, pen.main)] {
        for shape in Shape::sketch(&mut pen.dice, 0.08, &wing).pair() {
            pen.canvas.stroke(&shape, 0.1, color * 0.25);
            pen.canvas.model(&shape, color);
        }
    }
    for (x, y, radius) in [(0.62, -0.4, 0.14), (0.33, -0.2, 0.07), (0.45, 0.42, 0.11)] {
        let (x, radius) = (x + pen.dice.spread(0.06), radius * pen.dice.between(0.7, 1.2));
        for (radius, color) in [(radius, Color::INK), (0.6 * radius, Color::WHITE)] {
            Shape::circle(radius).at(x, y).pair().iter().for_each(|spot| pen.canvas.fill(spot, color));
        }
    }
    for feeler in Shape::curve((0.0, -0.35), (0.05, -0.7), (0.22, -0.78)).pair() {
        pen.canvas.stroke(&feeler, 0.035, Color::INK);
    }
    pen.part(&Shape::ellipse(0.08, 0.45).at(0.0, 0.03), BARK);
}

fn fish(pen: &mut Pen) {
    let depth = pen.dice.between(0.26, 0.5);
    pen.sketch(&[(-0.45, 0.0), (-0.98, -0.42), (-0.98, -0.42), (-0.84, 0.0), (-0.98, 0.42), (-0.98, 0.42)], pen.accent);
    pen.sketch(&[(0.4, -0.1), (0.05, -depth - 0.25), (-0.35, -depth - 0.12), (-0.3, 0.0)], pen.accent);
    pen.sketch(&[(0.3, 0.1), (-0.15, depth + 0.22), (-0.15, depth + 0.22), (-0.15, 0.1)], pen.accent);
    pen.sketch(
        &[(0.97, 0.04), (0.45, -depth), (-0.15, -0.85 * depth), (-0.62, 0.0), (-0.1, 0.8 * depth), (0.5, depth)],
        pen.main,
    );
    let stripe = pen.dice.pick(&[Color::WHITE, pen.main * 0.4]);
    for index in 0..pen.dice.count(2..=4) {
        let (x, reach) = (0.42 - 0.22 * index as f32, depth * (0.85 - 0.14 * index as f32));
        pen.canvas.stroke(&Shape::curve((x, -reach), (x - 0.15, 0.0), (x, reach)), 0.07, stripe);
    }
    pen.eye(0.68, -0.07);
}

fn flower(pen: &mut Pen) {
    let petals = pen.dice.count(5..=11);
    let width = 2.0 / petals as f32 * pen.dice.between(0.7, 1.0);
    for (length, turn, color) in [(1.0, 0.0, pen.main), (0.66, 180.0 / petals as f32, pen.main.paler(0.3))] {
        for index in 0..petals {
            let petal =
                Shape::sketch(&mut pen.dice, 0.06, &[(0.0, -0.05), (width, -0.6), (0.0, -0.98), (-width, -0.6)]);
            pen.part(&petal.stretched(length, length).turned(turn + 360.0 * index as f32 / petals as f32), color);
        }
    }
    let heart = pen.dice.between(0.17, 0.3);
    pen.part(&Shape::circle(heart), pen.accent);
    pen.spots((0.0, 0.0), (0.8 * heart, 0.8 * heart), 0.03, BARK);
}

fn leaf(pen: &mut Pen) {
    let (lobes, width, cut) = (pen.dice.count(3..=6), pen.dice.between(0.45, 0.7), pen.dice.between(0.5, 0.95));
    let edge = |step: usize| {
        let along = step as f32 / (2 * lobes) as f32;
        let (reach, lean) = if step % 2 == 1 { (1.0, 0.12) } else { (cut, 0.0) };
        (width * reach * (along.powf(0.75) * std::f32::consts::PI).sin(), 0.7 - 1.65 * along - lean)
    };
    let left = (1..2 * lobes).rev().map(edge).map(|(x, y)| (-x, y));
    let outline = Shape::sketch(&mut pen.dice, 0.03, &(0..=2 * lobes).map(edge).chain(left).collect::<Vec<_>>());
    let color = Color::hsv(pen.dice.between(0.02, 0.33), 0.8, 0.75).towards(pen.main, 0.25);
    pen.part(&outline, color);
    pen.canvas.stroke(&Shape::curve((0.14, 1.0), (-0.06, 0.6), (0.0, -0.8)), 0.05, color * 0.5);
    for (x, y) in (0..lobes).map(|lobe| edge(2 * lobe + 1)) {
        for vein in Shape::line(&[(0.0, (y + 0.3).min(0.65)), (0.8 * x, y + 0.05)]).pair() {
            pen.canvas.stroke(&vein, 0.025, color * 0.55);
        }
    }
}

fn beetle(pen: &mut Pen) {
    let width = pen.dice.between(0.45, 0.68);
    for (hip, foot) in [(-0.25, -0.62), (0.1, 0.2), (0.4, 0.88)] {
        let leg = Shape::line(&[(0.2, hip), (width + 0.15, hip + pen.dice.spread(0.12)), (width + 0.26, foot)]);
        leg.pair().iter().for_each(|leg| pen.canvas.stroke(leg, 0.06, Color::INK));
    }
    for feeler in Shape::curve((0.08, -0.7), (0.12, -0.95), (0.36, -0.97)).pair() {
        pen.canvas.stroke(&feeler, 0.04, Color::INK);
    }
    pen.part(&Shape::ellipse(0.6 * width, 0.28).at(0.0, -0.52), Color::hex(0x2a2628));
    pen.part(&Shape::ellipse(width, 0.7).at(0.0, 0.2), pen.main);
    pen.canvas.stroke(&Shape::line(&[(0.0, -0.48), (0.0, 0.88)]), 0.03, Color::INK);
    let spot = pen.dice.pick(&[Color::INK, pen.accent]);
    pen.spots((0.0, 0.2), (0.8 * width, 0.55), 0.09, spot);
}

fn fruit(pen: &mut Pen) {
    let (shoulder, hip) = (pen.dice.between(0.28, 0.68), pen.dice.between(0.55, 0.78));
    pen.canvas.stroke(&Shape::curve((0.0, -0.4), (0.0, -0.8), (-0.16, -0.95)), 0.07, BARK);
    let right = [(0.0, -0.58), (shoulder, -0.45), (hip, 0.25), (0.6 * hip, 0.85)];
    let left = [(-0.5 * hip, 0.88), (-hip, 0.25), (-shoulder, -0.45)];
    pen.sketch(&[right.as_slice(), &left].concat(), pen.main);
    pen.sketch(&[(0.0, -0.64), (0.0, -0.64), (0.24, -0.92), (0.66, -0.88), (0.66, -0.88), (0.36, -0.6)], LEAF_GREEN);
    if pen.dice.chance(0.6) {
        pen.spots((0.0, 0.3), (0.7 * hip, 0.45), 0.03, pen.main.paler(0.6));
    }
}

fn mushroom(pen: &mut Pen) {
    let (cap, stem) = (pen.dice.between(0.7, 0.95), pen.dice.between(0.16, 0.3));
    let stalk = [(stem, -0.1), (stem + 0.1, 0.75), (0.05, 0.95), (-stem - 0.05, 0.78), (-stem, -0.1)];
    pen.sketch(&stalk, Color::hex(0xe9dbbd));
    pen.sketch(
        &[(cap, 0.0), (0.65 * cap, -0.62), (0.0, -0.88), (-0.65 * cap, -0.62), (-cap, 0.0), (0.0, 0.12)],
        pen.main,
    );
    pen.spots((0.0, -0.36), (0.68 * cap, 0.34), 0.08, Color::hex(0xf6f1e4));
}

fn bird(pen: &mut Pen) {
    let belly = pen.dice.between(0.35, 0.55);
    for x in [0.05, 0.28] {
        pen.canvas.stroke(&Shape::line(&[(x, 0.2), (x - 0.05, 0.8), (x + 0.14, 0.82)]), 0.05, BARK);
    }
    pen.sketch(&[(-0.2, -0.05), (-1.0, -0.1), (-1.0, -0.1), (-0.9, 0.22), (-0.9, 0.22), (-0.2, 0.3)], pen.main * 0.6);
    pen.part(&Shape::polygon(&[(0.65, -0.55), (1.02, -0.4), (0.65, -0.3)]), Color::hex(0xf0a020));
    let body = [(0.5, -0.72), (0.76, -0.42), (0.62, 0.15), (0.15, belly), (-0.5, 0.15), (0.0, -0.22), (0.22, -0.55)];
    pen.sketch(&body, pen.main);
    pen.sketch(&[(0.35, -0.1), (0.2, 0.25), (-0.5, 0.22), (-0.5, 0.22), (0.0, -0.12)], pen.accent);
    pen.eye(0.54, -0.47);
}

fn car(pen: &mut Pen) {
    let (roof, back) = (-pen.dice.between(0.4, 0.56), -pen.dice.between(0.45, 0.8));
    pen.part(&Shape::polygon(&[(back - 0.12, 0.0), (back + 0.06, roof), (0.25, roof), (0.55, 0.0)]), pen.main);
    let glass = Shape::polygon(&[(back + 0.02, -0.08), (back + 0.13, roof + 0.08), (0.2, roof + 0.08), (0.4, -0.08)]);
    pen.canvas.model(&glass, Color::hex(0xaed9ee));
    pen.canvas.stroke(&Shape::line(&[(-0.1, roof + 0.04), (-0.1, 0.0)]), 0.07, pen.main * 0.8);
    pen.part(&Shape::slab(0.98, 0.21, 0.15).at(0.0, 0.12), pen.main);
    pen.canvas.stroke(&Shape::line(&[(-0.85, 0.06), (0.68, 0.06)]), 0.05, pen.accent);
    pen.canvas.fill(&Shape::circle(0.07).at(0.86, 0.05), Color::hex(0xffee99));
    for (radius, color) in [(0.22, Color::hex(0x262628)), (0.11, Color::hex(0xc5c8cc))] {
        Shape::circle(radius).at(0.55, 0.33).pair().iter().for_each(|wheel| pen.canvas.model(wheel, color));
    }
}

fn rocket(pen: &mut Pen) {
    let (width, span) = (pen.dice.between(0.24, 0.36), pen.dice.between(0.5, 0.7));
    pen.sketch(&[(0.17, 0.55), (0.0, 1.0), (0.0, 1.0), (-0.17, 0.55)], Color::hex(0xf7a51c));
    for fin in Shape::polygon(&[(0.1, 0.0), (span, 0.4), (span, 0.82), (0.1, 0.5)]).pair() {
        pen.part(&fin, pen.accent);
    }
    let hull = [(0.0, -1.0), (0.0, -1.0), (width, -0.25), (0.7 * width, 0.58), (-0.7 * width, 0.58), (-width, -0.25)];
    pen.part(&Shape::blob(&hull), pen.main);
    for index in 0..pen.dice.count(1..=2) {
        pen.part(&Shape::circle(0.13).at(0.0, -0.3 + 0.4 * index as f32), Color::hex(0xcdeaf7));
    }
}

fn beast(pen: &mut Pen) {
    let (neck, girth) = (pen.dice.between(0.35, 0.72), pen.dice.between(0.26, 0.4));
    let fur = pen.main.towards(Color::hex(0xa9743c), 0.55);
    for (x, shade) in [(-0.4, 0.6), (0.2, 0.6), (-0.58, 0.85), (0.36, 0.85)] {
        let leg = Shape::line(&[(x, 0.2), (x + pen.dice.spread(0.08), 0.55), (x + pen.dice.spread(0.12), 0.88)]);
        pen.canvas.stroke(&leg, 0.13, fur * shade);
    }
    pen.canvas.stroke(&Shape::curve((-0.6, 0.0), (-0.95, 0.0), (-0.95, pen.dice.spread(0.5))), 0.08, fur * 0.7);
    pen.canvas.stroke(&Shape::line(&[(0.3, 0.0), (0.56, -neck)]), 0.26, fur * 0.9);
    pen.sketch(&[(0.5, 0.05), (0.1, -girth + 0.08), (-0.55, -girth + 0.1), (-0.7, 0.2), (-0.1, girth + 0.1)], fur);
    pen.part(&Shape::ellipse(0.06, 0.16).turned(-25.0).at(0.48, -neck - 0.18), fur * 0.8);
    pen.part(&Shape::ellipse(0.29, 0.16).turned(18.0).at(0.7, -neck), fur);
    pen.eye(0.68, -neck - 0.03);
    let patch = pen.dice.pick(&[fur * 0.4, fur.paler(0.7)]);
    pen.spots((-0.12, 0.08), (0.45, 0.6 * girth), 0.06, patch);
}
