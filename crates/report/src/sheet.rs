//! One picture of all the kinds of a run, each beside its count.

use image::imageops::{self, FilterType};
use image::{Pixel, Rgb, RgbImage, RgbaImage};

use crate::pen::{Area, Lettering, WHITE, colour_of};

/// A cut-out is fitted into a square of this side, in pixels.
const SIDE: u32 = 160;
const GAP: u32 = 12;
const CARD_WIDTH: u32 = 2 * SIDE;
/// Both white and black objects show against this.
const BACKDROP: Rgb<u8> = Rgb([196, 202, 210]);

/// Draws a card for each kind, given by label as a cut-out and a count, in the colours of
/// [`draw_objects`](crate::draw_objects).
pub fn draw_sheet(kinds: &[(&RgbaImage, usize)]) -> RgbImage {
    let heading = Lettering { height: 26 };
    let columns = (kinds.len() as f64 / 2.0).sqrt().ceil().max(2.0) as u32;
    let (rows, top) = ((kinds.len() as u32).div_ceil(columns), heading.height as u32 + 2 * GAP);
    let mut sheet = RgbImage::from_pixel(GAP + columns * (CARD_WIDTH + GAP), top + rows * (SIDE + GAP), WHITE);
    let total: usize = kinds.iter().map(|(_, count)| count).sum();
    heading.write(&mut sheet, (GAP as i32, GAP as i32), &format!("kinds {}, total {total}", kinds.len()), WHITE);

    for (label, &(cutout, count)) in (0..).zip(kinds) {
        let (x, y) = (GAP + label % columns * (CARD_WIDTH + GAP), top + label / columns * (SIDE + GAP));
        Area { x: x as i32, y: y as i32, width: SIDE as i32, height: SIDE as i32 }.fill(&mut sheet, BACKDROP);
        paste(&mut sheet, cutout, (x + SIDE / 2, y + SIDE / 2));
        let (left, middle) = ((x + SIDE + GAP) as i32, (y + SIDE / 2) as i32);
        heading.write(&mut sheet, (left, middle - 36), &format!("kind {label}"), colour_of(label));
        Lettering { height: 38 }.write(&mut sheet, (left, middle), &format!("×{count}"), WHITE);
    }
    sheet
}

fn paste(sheet: &mut RgbImage, cutout: &RgbaImage, centre: (u32, u32)) {
    if cutout.is_empty() {
        return;
    }
    let zoom = f64::from(SIDE - GAP) / f64::from(cutout.width().max(cutout.height()));
    let [width, height] = [cutout.width(), cutout.height()].map(|side| ((f64::from(side) * zoom) as u32).max(1));
    for (x, y, pixel) in imageops::resize(cutout, width, height, FilterType::Triangle).enumerate_pixels() {
        let mut under = BACKDROP.to_rgba();
        under.blend(pixel);
        sheet.put_pixel(centre.0 - width / 2 + x, centre.1 - height / 2 + y, under.to_rgb());
    }
}
