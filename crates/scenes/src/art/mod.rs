//! The artwork of each family, drawn from a seed.
//!
//! A seed gives the same drawings at every zoom, and the first kinds do not depend on how many follow.

mod canvas;
mod figures;
mod oddments;
mod pieces;
mod prints;
mod shape;
mod tools;

use image::imageops::{FilterType, resize};
use image::{GrayImage, Luma, RgbaImage};

use crate::Family;
use crate::dice::Dice;
use canvas::Canvas;

/// One kind's appearance.
pub(crate) struct Artwork {
    /// Premultiplied by alpha.
    pub paint: RgbaImage,
    /// The height of what is stamped into the face.
    pub relief: Option<GrayImage>,
    pub finish: Finish,
}

/// How a material takes the light, and how its copies differ. Lengths are shares of the object's own.
#[derive(Clone, Copy)]
pub(crate) struct Finish {
    /// The width of the rounded edge; a half makes a dome.
    pub bevel: f32,
    /// The strength of highlights and glare, from 0 to 1.
    pub gloss: f32,
    /// Shows as a side face and lengthens the shadow.
    pub thickness: f32,
    /// The depth of dark patches, which differ from copy to copy.
    pub tarnish: f32,
    /// The depth of fine texture, which differs from copy to copy.
    pub grain: f32,
    /// How much a copy's outline is squeezed by the way it happens to lie.
    pub askew: f32,
}

impl Finish {
    const PAPER: Self = Self { bevel: 0.0, gloss: 0.0, thickness: 0.0, tarnish: 0.0, grain: 0.0, askew: 0.0 };
    const CARD: Self = Self { thickness: 0.008, ..Self::PAPER };
    const SLAB: Self = Self { gloss: 0.2, thickness: 0.04, tarnish: 0.04, grain: 0.015, ..Self::PAPER };
}

/// How many kinds to draw, and how large.
#[derive(Clone, Copy)]
pub(crate) struct Order {
    pub kinds: usize,
    /// 1 gives sizes that suit a picture of 1024 by 683 pixels.
    pub zoom: f32,
}

impl Order {
    fn each(self, dice: &mut Dice, mut draw: impl FnMut(usize, &mut Dice) -> Artwork) -> Vec<Artwork> {
        (0..self.kinds).map(|index| draw(index, &mut dice.fork())).collect()
    }
}

impl Canvas {
    fn finished(self, finish: Finish) -> Artwork {
        let side = self.pixmap.width();
        let paint = RgbaImage::from_raw(side, side, self.pixmap.take()).expect("a canvas is square");
        Artwork { paint, relief: None, finish }
    }

    /// The brighter `relief` is, the higher it stands.
    fn embossed(self, relief: Self, finish: Finish) -> Artwork {
        let relief = relief.finished(finish).paint;
        let height = |x, y| Luma([relief[(x, y)][1] / 2 + relief[(x, y)][3] / 2]);
        Artwork { relief: Some(GrayImage::from_fn(relief.width(), relief.height(), height)), ..self.finished(finish) }
    }
}

/// Draws different kinds of one family.
pub(crate) fn draw(family: Family, order: Order, dice: &mut Dice) -> Vec<Artwork> {
    use Family::*;
    match family {
        Card => prints::cards(order, dice),
        Coin => pieces::coins(order, dice),
        Cutout => prints::cutouts(order, dice),
        Flag => prints::flags(order, dice),
        Page => prints::pages(order, dice),
        Plain => pieces::plain(order, dice),
        Poster => prints::posters(order, dice),
        Thin => tools::tools(order, dice),
        Tile => prints::tiles(order, dice),
        Tablet => pieces::tablets(order, dice),
        Capsule => pieces::capsules(order, dice),
        Sweet => pieces::sweets(order, dice),
        Token => pieces::tokens(order, dice),
        Letter => prints::letters(order, dice),
        Part => pieces::parts(order, dice),
        Oddment => oddments::oddments(order, dice),
        Mixed => {
            // Two kinds from each family in turn, so that look-alikes lie among unlike things.
            let families = dice.shuffled([Card, Coin, Cutout, Flag, Plain, Thin, Tile]);
            let mut counts = vec![0; families.len()];
            (0..order.kinds).for_each(|kind| counts[kind.div_ceil(2) % families.len()] += 1);
            let mut of_family =
                |(family, kinds)| draw(family, Order { kinds, zoom: 0.88 * order.zoom }, &mut dice.fork());
            families.into_iter().zip(counts).filter(|&(_, kinds)| kinds > 0).flat_map(&mut of_family).collect()
        }
    }
}

/// A user's cut-out, resized by `zoom`.
pub(crate) fn adopt(cutout: &RgbaImage, zoom: f32) -> Artwork {
    let mut paint = cutout.clone();
    for pixel in paint.pixels_mut() {
        let alpha = u16::from(pixel[3]);
        pixel.0[..3].iter_mut().for_each(|value| *value = (u16::from(*value) * alpha / 255) as u8);
    }
    let [width, height] = [paint.width(), paint.height()].map(|side| ((side as f32 * zoom).round() as u32).max(1));
    Artwork { paint: resize(&paint, width, height, FilterType::Triangle), relief: None, finish: Finish::CARD }
}
