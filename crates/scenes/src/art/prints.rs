//! Printed things, whose kinds share a carrier and differ in what is on it.

use super::canvas::Canvas;
use super::figures::Deck;
use super::shape::{BOLD, SERIF, Shape, word};
use super::{Artwork, Finish, Order};
use crate::color::Color;
use crate::dice::Dice;

pub(super) fn cutouts(order: Order, dice: &mut Dice) -> Vec<Artwork> {
    let mut deck = Deck::new(dice);
    order.each(dice, |_, dice| {
        let length_px = order.zoom * dice.between(115.0, 185.0);
        deck.deal(dice, length_px).finished(Finish::CARD)
    })
}

pub(super) fn cards(order: Order, dice: &mut Dice) -> Vec<Artwork> {
    let (length_px, width) = (order.zoom * dice.between(140.0, 185.0), dice.between(0.66, 0.76));
    let (mut deck, frame) = (Deck::new(dice), Color::vivid(dice) * 0.9);
    let (paper, font) = (Color::tint(dice, 0.015) * 0.96, dice.pick(&[&*BOLD, &*SERIF]));
    let mut blank = Canvas::new(length_px);
    blank.fill(&Shape::slab(width, 1.0, 0.1), paper);
    blank.stroke(&Shape::slab(width - 0.09, 0.91, 0.05), dice.between(0.02, 0.05), frame);
    order.each(dice, |_, dice| {
        let mut card = blank.clone();
        card.stamp(&deck.deal(dice, length_px * (width - 0.17)), (0.0, -0.16));
        card.fill(&Shape::text(font, &word(dice, 6), 0.14).centered().at(0.0, 0.68), frame * 0.8);
        card.finished(Finish { gloss: 0.2, ..Finish::CARD })
    })
}

pub(super) fn posters(order: Order, dice: &mut Dice) -> Vec<Artwork> {
    let (length_px, height) = (order.zoom * dice.between(280.0, 340.0), dice.between(0.66, 0.75));
    let (mut deck, hue) = (Deck::new(dice), dice.between(0.0, 1.0));
    let hue_step = dice.pick(&[0.0, 0.11, 0.38, 0.38]);
    order.each(dice, |index, dice| {
        let mut poster = Canvas::new(length_px);
        let paper = Color::hsv(hue + hue_step * index as f32, dice.between(0.3, 0.55), dice.between(0.72, 0.92));
        poster.fill(&Shape::slab(1.0, height, 0.0), paper);
        let size = dice.between(0.13, 0.18);
        let figures = [(); 2].map(|()| deck.deal(dice, length_px * size));
        for cell in 0..12 {
            let at = ((cell % 4) as f32 * 0.46 - 0.69, ((cell / 4) as f32 - 1.0) * height * 0.6);
            if dice.chance(0.8) {
                poster.stamp(&figures[usize::from(dice.chance(0.35))], (at.0 + dice.spread(0.03), at.1));
            }
        }
        poster.finished(Finish::PAPER)
    })
}

pub(super) fn pages(order: Order, dice: &mut Dice) -> Vec<Artwork> {
    let (length_px, paper) = (order.zoom * dice.between(290.0, 350.0), Color::tint(dice, 0.012) * 0.97);
    let (leading, ink) = (dice.between(0.045, 0.06), Color::hex(0x26262b));
    order.each(dice, |_, dice| {
        let mut page = Canvas::new(length_px);
        page.fill(&Shape::slab(0.707, 1.0, 0.0), paper);
        let title = [7, 2, 6].map(|letters| word(dice, letters)).join(" ");
        page.fill(&Shape::text(&BOLD, &title, 0.058).at(-0.57, -0.8), ink);
        let columns = dice.pick(&[&[(-0.57, 1.14)][..], &[(-0.57, 1.14)], &[(-0.57, 0.54), (0.03, 0.54)]]);
        for &(left, width) in columns {
            let mut y = -0.68;
            while y < 0.86 {
                if y < 0.5 && dice.chance(0.025) {
                    chart(&mut page, dice, (left, y), width);
                    y += 0.34;
                }
                let ends_paragraph = dice.chance(0.17);
                let room = width * if ends_paragraph { dice.between(0.3, 0.8) } else { dice.between(0.92, 1.0) };
                page.fill(&text_line(dice, room, 0.55 * leading).at(left, y), ink);
                y += leading * if ends_paragraph { 1.8 } else { 1.0 };
            }
        }
        page.finished(Finish::PAPER)
    })
}

fn text_line(dice: &mut Dice, width: f32, height: f32) -> Shape {
    let mut text = String::new();
    while (text.len() as f32) < width / (0.74 * height) - 3.0 {
        let letters = dice.count(2..=8);
        text += &(word(dice, letters) + " ");
    }
    let line = Shape::text(&SERIF, &text, height);
    let fit = width / line.right();
    line.stretched(fit, 1.0)
}

fn chart(page: &mut Canvas, dice: &mut Dice, (left, top): (f32, f32), width: f32) {
    let (floor, bar) = (top + 0.26, width / 10.0);
    page.stroke(&Shape::line(&[(left, top), (left, floor), (left + width, floor)]), 0.008, Color::INK);
    for index in 0..6 {
        let x = left + bar * (0.6 + 1.5 * index as f32);
        page.wash(&Shape::block((x, floor - dice.between(0.04, 0.25)), (x + bar, floor)), Color::INK, 0.55);
    }
}

/// Tricolours from four colours, so that kinds often have the same colours in another order.
pub(super) fn flags(order: Order, dice: &mut Dice) -> Vec<Artwork> {
    let (length_px, height) = (order.zoom * dice.between(115.0, 150.0), dice.between(0.62, 0.7));
    let colors = dice.shuffled([0xd81e24, 0xf6cf1b, 0x1f8f34, 0x1b3fa6, 0xf4f4f2, 0x1a1a1c, 0xf28a1d]);
    // The first stripe is never after the last in this list: such a flag is another one upside down.
    let stripes = (0..64).map(|code| [code % 4, code / 4 % 4, code / 16]);
    let designs = stripes.filter(|&[first, middle, last]| first <= last && middle != first && middle != last);
    let designs = dice.shuffled(designs.flat_map(|stripes| [(stripes, false), (stripes, true)]));
    order.each(dice, |index, _| {
        let (mut flag, (stripes, upright)) = (Canvas::new(length_px), designs[index]);
        flag.fill(&Shape::slab(1.0, height, 0.12), Color::hex(colors[stripes[0]]));
        flag.keep_outline();
        for (stripe, from) in [(stripes[1], -1.0 / 3.0), (stripes[2], 1.0 / 3.0)] {
            let corner = if upright { (from, -1.1) } else { (-1.1, from * height) };
            flag.fill(&Shape::block(corner, (1.1, 1.1)), Color::hex(colors[stripe]));
        }
        flag.finished(Finish { bevel: 0.06, gloss: 0.25, ..Finish::CARD })
    })
}

/// Game tiles with two brush-written signs, of which kinds share one.
pub(super) fn tiles(order: Order, dice: &mut Dice) -> Vec<Artwork> {
    let mut blank = Canvas::new(order.zoom * dice.between(100.0, 130.0));
    if dice.chance(0.5) {
        let wood = Color::hex(0xbf8740) * Color::tint(dice, 0.06);
        blank.fill(&Shape::polygon(&[(0.0, -1.0), (0.62, -0.74), (0.84, 1.0), (-0.84, 1.0), (-0.62, -0.74)]), wood);
        blank.mottle(dice, 0.1, (14.0, 1.0));
    } else {
        blank.fill(&Shape::slab(0.76, 1.0, 0.13), Color::hex(0xeee6cc) * Color::tint(dice, 0.02));
    }
    let (mut rows, shared) = ([-0.34, 0.48], dice.fork());
    rows.rotate_left(dice.count(0..=1));
    sign(&mut blank, &mut shared.clone(), rows[0]);
    order.each(dice, |_, dice| {
        let mut tile = blank.clone();
        sign(&mut tile, dice, rows[1]);
        tile.finished(Finish { bevel: 0.05, ..Finish::SLAB })
    })
}

/// A made-up ideograph: level, upright and sweeping strokes on a grid.
fn sign(tile: &mut Canvas, dice: &mut Dice, row: f32) {
    let mut brush = |stroke: Shape| tile.stroke(&stroke.stretched(0.42, 0.33).at(0.0, row), 0.075, Color::INK);
    for (lines, turn) in [(dice.count(2..=3), 0.0), (dice.count(1..=3), 90.0)] {
        for at in dice.shuffled([-0.9, -0.45, 0.0, 0.45, 0.9]).into_iter().take(lines) {
            let (from, to) = dice.pick(&[(-1.0, 1.0), (-1.0, 0.1), (-0.1, 1.0), (-0.6, 0.6), (-1.0, 0.6)]);
            brush(Shape::line(&[(from, at + 0.04), (to, at - 0.04)]).turned(turn));
        }
    }
    for side in dice.shuffled([-1.0, 1.0]).into_iter().take(dice.count(1..=2)) {
        let top = dice.between(-1.0, 0.3);
        brush(Shape::curve((side * dice.between(0.0, 0.5), top), (side * 0.5, top + 0.5), (side * 1.05, top + 0.7)));
    }
}

/// Thick letter tiles, with letters that are easy to confuse.
pub(super) fn letters(order: Order, dice: &mut Dice) -> Vec<Artwork> {
    let (length_px, plastic) = (order.zoom * dice.between(70.0, 105.0), Color::hex(0xede3c8) * Color::tint(dice, 0.03));
    let letters: Vec<char> =
        dice.shuffled(["OQÖ", "PRB", "EF", "CGD", "AÄ", "HK", "VY", "TL", "SJ"]).concat().chars().collect();
    order.each(dice, |index, _| {
        let mut tile = Canvas::new(length_px);
        tile.fill(&Shape::slab(1.0, 1.0, 0.2), plastic);
        tile.fill(&Shape::text(&BOLD, &letters[index].to_string(), 1.05).centered().stretched(0.85, 1.0), Color::INK);
        tile.finished(Finish { bevel: 0.08, thickness: 0.09, ..Finish::SLAB })
    })
}
