//! Long, thin things, whose boxes overlap although they do not. Some are shiny, some clear.

use super::canvas::Canvas;
use super::shape::{BOLD, Shape, word};
use super::{Artwork, Finish, Order};
use crate::color::{Color, palette};
use crate::dice::Dice;

const STEEL: Color = Color::hex(0xa4a9b0);
const WOOD: Color = Color::hex(0xe0bd86);

type Tool = fn(&mut Canvas, &mut Dice, Color);

pub(super) fn tools(order: Order, dice: &mut Dice) -> Vec<Artwork> {
    let tools = dice.shuffled::<Tool>([pencil, spanner, key, brush, screwdriver, ballpoint, spoon]);
    let colors = palette(dice);
    order.each(dice, |index, dice| {
        let mut tool = Canvas::new(order.zoom * dice.between(220.0, 310.0));
        tools[index % tools.len()](&mut tool, dice, colors[index % colors.len()]);
        tool.mottle(dice, 0.1, (3.0, 22.0));
        tool.finished(Finish { bevel: 0.03, gloss: 0.5, thickness: 0.012, ..Finish::SLAB })
    })
}

/// A piece of the shaft, from `from` to `to` along it.
fn bar(from: f32, to: f32, radius: f32) -> Shape {
    Shape::slab((to - from) / 2.0, radius, 0.3 * radius).at((from + to) / 2.0, 0.0)
}

fn brand(tool: &mut Canvas, dice: &mut Dice, x: f32, color: Color) {
    tool.fill(&Shape::text(&BOLD, &word(dice, 6).to_uppercase(), 0.06).centered().at(x, 0.0), color);
}

fn pencil(tool: &mut Canvas, dice: &mut Dice, color: Color) {
    let radius = dice.between(0.055, 0.08);
    tool.fill(&Shape::polygon(&[(0.72, -radius), (1.0, 0.0), (0.72, radius)]), WOOD);
    tool.fill(&Shape::polygon(&[(0.9, -0.4 * radius), (1.0, 0.0), (0.9, 0.4 * radius)]), Color::INK);
    tool.fill(&bar(-1.0, -0.8, radius), Color::hex(0xe98a94));
    tool.fill(&Shape::block((-0.8, -radius), (0.73, radius)), color);
    tool.fill(&Shape::block((-0.8, 0.45 * radius), (0.73, radius)), color * 0.7);
    tool.model(&bar(-0.88, -0.73, 1.06 * radius), STEEL);
    brand(tool, dice, -0.3, Color::INK);
}

fn spanner(tool: &mut Canvas, dice: &mut Dice, color: Color) {
    let steel = STEEL.towards(color, 0.2) * dice.between(0.5, 1.0);
    tool.model(&bar(-0.8, 0.8, dice.between(0.06, 0.09)), steel);
    tool.model(&Shape::circle(0.22).at(0.8, 0.0), steel);
    tool.model(&Shape::circle(0.17).at(-0.83, 0.0), steel);
    brand(tool, dice, 0.0, steel * 0.45);
    tool.erase(&Shape::slab(0.2, 0.095, 0.05).at(0.13, 0.0).turned(dice.between(10.0, 25.0)).at(0.8, 0.0));
    tool.erase(&Shape::radial(6, |_| 0.105).at(-0.83, 0.0));
}

fn key(tool: &mut Canvas, dice: &mut Dice, color: Color) {
    let metal = Color::hex(0xbb9a45).towards(color, 0.25);
    for tooth in 0..4 {
        let x = 0.48 + 0.085 * tooth as f32;
        tool.fill(&Shape::block((x, 0.0), (x + 0.09, dice.between(0.1, 0.3))), metal * 0.85);
    }
    tool.model(&bar(-0.4, 0.88, 0.05), metal);
    tool.model(&bar(-0.3, -0.22, 0.085), metal);
    let bow = dice.between(0.22, 0.32);
    tool.model(&Shape::ellipse(0.25, bow).at(-0.6, 0.0), metal);
    tool.erase(&Shape::ellipse(0.15, bow - 0.1).at(-0.61, 0.0));
}

fn brush(tool: &mut Canvas, dice: &mut Dice, color: Color) {
    let width = dice.between(0.13, 0.24);
    let edge = [(-0.95, 0.05), (-0.65, 0.1), (-0.05, 0.055), (0.25, width), (0.25, width)];
    let outline: Vec<_> = edge.iter().copied().chain(edge.iter().rev().map(|&(x, y)| (x, -y))).collect();
    tool.model(&Shape::blob(&outline), WOOD.towards(color, dice.pick(&[0.15, 0.9])));
    for hair in 0..14 {
        let y = width * (hair as f32 / 7.0 - 0.93);
        let bristle = Shape::line(&[(0.5, y), (dice.between(0.94, 1.0), 1.1 * y)]);
        tool.stroke(&bristle, width / 5.0, Color::hex(0x3a2c22) * dice.between(0.5, 1.3));
    }
    tool.model(&bar(0.24, 0.54, width + 0.01), STEEL);
    tool.erase(&Shape::circle(0.03).at(-0.82, 0.0));
}

fn screwdriver(tool: &mut Canvas, dice: &mut Dice, color: Color) {
    let (grip, radius) = (dice.between(-0.25, 0.0), dice.between(0.11, 0.15));
    tool.model(&bar(-0.3, 0.9, 0.03), STEEL);
    tool.fill(
        &Shape::polygon(&[(0.78, 0.03), (0.88, 0.055), (1.0, 0.03), (1.0, -0.03), (0.88, -0.055), (0.78, -0.03)]),
        STEEL * 0.6,
    );
    tool.model(&Shape::slab((grip + 1.0) / 2.0, radius, 0.09).at((grip - 1.0) / 2.0, 0.0), color);
    for y in [-0.5 * radius, 0.5 * radius] {
        tool.stroke(&Shape::line(&[(-0.88, y), (grip - 0.2, y)]), 0.04, color * 0.35);
    }
}

fn ballpoint(tool: &mut Canvas, dice: &mut Dice, color: Color) {
    let radius = dice.between(0.06, 0.085);
    tool.wash(&bar(-0.95, 0.8, radius), Color::hex(0xd5e2ea), 0.6);
    tool.fill(&bar(-0.6, 0.8, 0.018), color * 0.6);
    tool.model(&Shape::polygon(&[(0.78, -radius), (1.0, 0.0), (0.78, radius)]), Color::hex(0xb79b55));
    tool.model(&bar(-1.0, -0.42, radius + 0.012), color);
    tool.stroke(
        &Shape::line(&[(-0.85, -radius), (-0.75, -radius - 0.035), (-0.25, -radius - 0.03)]),
        0.035,
        color * 0.8,
    );
}

fn spoon(tool: &mut Canvas, dice: &mut Dice, color: Color) {
    let bowl = dice.between(0.17, 0.23);
    tool.model(
        &Shape::blob(&[
            (-1.0, 0.0),
            (-0.8, 0.09),
            (0.0, 0.035),
            (0.5, 0.04),
            (0.5, -0.04),
            (0.0, -0.035),
            (-0.8, -0.09),
        ]),
        STEEL,
    );
    tool.model(&Shape::ellipse(0.3, bowl).at(0.7, 0.0), STEEL);
    tool.wash(&Shape::ellipse(0.2, 0.55 * bowl).at(0.68, -0.03), Color::INK, 0.35);
    tool.wash(&Shape::ellipse(0.11, 0.03).at(0.74, 0.5 * bowl), Color::WHITE, 0.9);
    tool.model(&Shape::ellipse(0.32, 0.075).at(-0.66, 0.0), color);
}
