//! Small moulded, pressed and stamped things, most of them without a print.

use super::canvas::Canvas;
use super::figures::Deck;
use super::shape::{BOLD, Shape, word};
use super::{Artwork, Finish, Order};
use crate::color::{Color, palette};
use crate::dice::Dice;

pub(super) fn coins(order: Order, dice: &mut Dice) -> Vec<Artwork> {
    let (silver, brass) = (Color::hex(0xb4b6b8), Color::hex(0xc4a24e));
    let metals = dice.shuffled([silver, silver * 0.78, brass, Color::hex(0xa9643c), Color::hex(0x806a34)]);
    let (mut deck, base_px) = (Deck::new(dice), order.zoom * dice.between(82.0, 104.0));
    let sizes = dice.shuffled([0.88, 0.96, 1.04, 1.12, 1.2, 1.28]);
    order.each(dice, |index, dice| {
        let (length_px, metal) = (base_px * sizes[index % sizes.len()], metals[index % metals.len()]);
        let (mut coin, mut relief) = (Canvas::new(length_px), Canvas::new(length_px));
        coin.fill(&if dice.chance(0.15) { Shape::radial(12, |_| 1.02) } else { Shape::circle(1.0) }, metal);
        coin.keep_outline();
        relief.stroke(&Shape::circle(0.96), 0.12, Color::WHITE);
        let letters = dice.count(9..=17);
        for (place, letter) in word(dice, letters).to_uppercase().chars().enumerate() {
            let letter = Shape::text(&BOLD, &letter.to_string(), 0.16).centered().at(0.0, -0.75);
            relief.fill(&letter.turned(18.0 * (place as f32 - letters as f32 / 2.0)), Color::WHITE);
        }
        match dice.count(0..=5) {
            0 => {
                Shape::ellipse(0.05, 0.11).at(0.0, 0.46).ring(9).for_each(|ray| relief.fill(&ray, Color::WHITE));
                coin.erase(&Shape::circle(0.23));
            }
            1 | 2 => {
                let value = dice.pick(&["1", "2", "5", "10", "20", "50"]);
                relief.fill(&Shape::text(&BOLD, value, 0.58).centered().stretched(0.85, 1.0), Color::WHITE);
                Shape::circle(0.02).at(0.0, 0.6).ring(36).for_each(|bead| relief.fill(&bead, Color::WHITE));
            }
            _ => relief.stamp(&deck.deal(dice, 0.56 * length_px), (0.0, 0.03)),
        }
        if dice.chance(0.25) {
            coin.fill(&Shape::circle(0.63), if metal == brass { silver } else { brass.paler(0.15) });
        }
        coin.mottle(dice, 0.14, (3.0, 3.0));
        coin.embossed(relief, Finish { gloss: 0.45, thickness: 0.025, tarnish: 0.35, grain: 0.05, ..Finish::SLAB })
    })
}

/// Flat shapes in one or two colours. A handed shape is followed by its mirror image.
pub(super) fn plain(order: Order, dice: &mut Dice) -> Vec<Artwork> {
    let length_px = order.zoom * dice.between(85.0, 115.0);
    let (hue, second_color) = (dice.between(0.0, 1.0), dice.chance(0.5));
    let colors = [0.0, dice.between(0.25, 0.75)].map(|turn| Color::hsv(hue + turn, 0.6, dice.between(0.35, 0.75)));
    let handed = |points: &[(f32, f32)]| Shape::polygon(points).pair().map(|shape| (shape, None)).to_vec();
    let whole = |shape| vec![(shape, None)];
    let holed = |shape, radius| vec![(shape, Some(Shape::circle(radius)))];
    let groups = dice.shuffled([
        handed(&[(-0.65, -1.0), (-0.15, -1.0), (-0.15, 0.5), (0.65, 0.5), (0.65, 1.0), (-0.65, 1.0)]),
        handed(&[
            (-1.0, -0.6),
            (0.3, -0.6),
            (0.3, 0.1),
            (1.0, 0.1),
            (1.0, 0.6),
            (-0.3, 0.6),
            (-0.3, -0.1),
            (-1.0, -0.1),
        ]),
        whole(Shape::circle(0.95)),
        whole(Shape::slab(1.0, 0.36, 0.36)),
        whole(Shape::star(5, 1.05, 0.55)),
        holed(Shape::circle(1.0), 0.46),
        holed(Shape::radial(6, |_| 1.0), 0.48),
        holed(Shape::slab(0.78, 0.78, 0.1), 0.3),
    ]);
    let shapes = groups.concat();
    let recolored: Vec<bool> = shapes.iter().map(|_| second_color && dice.chance(0.35)).collect();
    order.each(dice, |index, _| {
        let (round, place) = (index / shapes.len(), index % shapes.len());
        let (mut piece, (shape, hole)) = (Canvas::new(length_px), &shapes[place]);
        piece.fill(shape, colors[(round + usize::from(recolored[place])) % 2]);
        hole.iter().for_each(|hole| piece.erase(hole));
        piece.finished(Finish { thickness: 0.02, ..Finish::CARD })
    })
}

/// Black gears, clips and lock washers, as a light table shows them.
pub(super) fn parts(order: Order, dice: &mut Dice) -> Vec<Artwork> {
    let (length_px, first) = (order.zoom * dice.between(130.0, 220.0), dice.count(0..=3));
    order.each(dice, |index, dice| {
        let (mut part, steel) = (Canvas::new(length_px * 0.86_f32.powi(index as i32 / 4)), Color::hex(0x0c0c0e));
        let teeth = dice.count(8..=14);
        match (first + index) % 4 {
            0 => {
                part.fill(&Shape::radial(4 * teeth, |corner| if corner % 4 < 2 { 1.0 } else { 0.8 }), steel);
                part.erase(&Shape::circle(dice.between(0.3, 0.58)));
            }
            1 => {
                part.fill(&Shape::circle(1.0), steel);
                part.erase(&Shape::circle(0.5));
                part.erase(&Shape::polygon(&[(0.0, -0.5), (0.75, 1.1), (-0.75, 1.1)]));
                Shape::ellipse(0.24, 0.36).turned(-30.0).at(0.48, -0.28).pair().iter().for_each(|bay| part.erase(bay));
            }
            2 => {
                part.fill(&Shape::circle(0.85), steel);
                part.erase(&Shape::star(teeth, 0.64, 0.4));
            }
            _ => {
                part.fill(&Shape::blob(&[(1.0, 0.0), (0.0, 0.55), (-1.0, 0.0), (0.0, -0.55)]), steel);
                part.erase(&Shape::circle(0.3));
                Shape::circle(0.11).at(0.66, 0.0).pair().iter().for_each(|hole| part.erase(hole));
            }
        }
        part.finished(Finish::PAPER)
    })
}

pub(super) fn tablets(order: Order, dice: &mut Dice) -> Vec<Artwork> {
    let length_px = order.zoom * dice.between(48.0, 78.0);
    let colors = dice.shuffled([0xf3f1ea, 0xf2b987, 0xa9cbe8, 0xee9fae, 0xf1dd7c, 0xa8d3a5, 0xb5653f]);
    let shapes = dice.shuffled([Shape::circle(0.74), Shape::ellipse(1.0, 0.56), Shape::slab(1.0, 0.4, 0.38)]);
    order.each(dice, |index, dice| {
        let (mut tablet, mut relief) = (Canvas::new(length_px), Canvas::new(length_px));
        tablet.fill(&shapes[index % shapes.len()], Color::hex(colors[index % colors.len()]));
        relief.fill(&Shape::circle(1.1), Color::WHITE);
        match dice.count(0..=2) {
            0 => relief.erase(&Shape::slab(0.035, 1.0, 0.0)),
            1 => relief.erase(&Shape::text(&BOLD, &word(dice, 2).to_uppercase(), 0.36).centered()),
            _ => {}
        }
        tablet.embossed(relief, Finish { bevel: 0.14, gloss: 0.08, thickness: 0.08, grain: 0.025, ..Finish::SLAB })
    })
}

pub(super) fn capsules(order: Order, dice: &mut Dice) -> Vec<Artwork> {
    let (length_px, colors) = (order.zoom * dice.between(75.0, 115.0), palette(dice));
    let radius = dice.between(0.32, 0.39);
    order.each(dice, |index, dice| {
        // Kinds share their body and differ in the cap.
        let (body, cap) = (index / 8, index / 8 + 1 + index % (colors.len() - 2));
        let mut capsule = Canvas::new(length_px);
        capsule.fill(&Shape::slab(1.0, radius, radius), colors[body].paler(0.65));
        capsule.keep_outline();
        capsule.fill(&Shape::block((-0.04, -1.0), (1.1, 1.0)), colors[cap % colors.len()]);
        if dice.chance(0.5) {
            let print = Shape::text(&BOLD, &word(dice, 3).to_uppercase(), 0.19).centered();
            capsule.wash(&print.at(-0.46, 0.0), Color::INK, 0.7);
        }
        capsule.finished(Finish { bevel: radius / 2.0, gloss: 0.7, thickness: 0.05, ..Finish::SLAB })
    })
}

/// Glossy lentils that differ only in colour.
pub(super) fn sweets(order: Order, dice: &mut Dice) -> Vec<Artwork> {
    let (length_px, colors, width) = (order.zoom * dice.between(48.0, 85.0), palette(dice), dice.between(0.86, 1.0));
    order.each(dice, |index, _| {
        let mut sweet = Canvas::new(length_px * (1.0 + 0.5 * (index / colors.len()) as f32));
        sweet.fill(&Shape::ellipse(1.0, width), colors[index % colors.len()]);
        sweet.finished(Finish { bevel: 0.46, gloss: 0.95, thickness: 0.07, askew: 0.06, ..Finish::SLAB })
    })
}

/// Plastic discs that differ only in colour, or only in size.
pub(super) fn tokens(order: Order, dice: &mut Dice) -> Vec<Artwork> {
    let (length_px, colors) = (order.zoom * dice.between(55.0, 90.0), palette(dice));
    let (in_two_sizes, rimmed) = (dice.chance(0.4), dice.chance(0.5));
    order.each(dice, |index, _| {
        let (color, large) = if in_two_sizes { (index / 2, index % 2) } else { (index % 10, index / 10) };
        let length_px = length_px * (1.0 + 0.3 * large as f32);
        let (mut token, mut relief) = (Canvas::new(length_px), Canvas::new(length_px));
        token.fill(&Shape::circle(1.0), colors[color]);
        if rimmed {
            relief.stroke(&Shape::circle(0.94), 0.2, Color::WHITE * 0.5);
        }
        token.embossed(relief, Finish { bevel: 0.03, gloss: 0.6, thickness: 0.03, ..Finish::SLAB })
    })
}
