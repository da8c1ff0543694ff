//! Truth and results over a picture.

use alcon_score::{ImageScore, PixelState, ScoredBox, Verdict, pixel_bands};
use image::{Rgb, RgbImage};

use crate::pen::{Area, Lettering, WHITE};

pub const RED: Rgb<u8> = Rgb([255, 0, 0]);
const GREEN: Rgb<u8> = Rgb([0, 255, 0]);

/// A box far outside the picture is pulled in, so that its outline costs no more than the picture.
fn area(scored: &ScoredBox, canvas: &RgbImage) -> Area {
    const BEYOND: f64 = 1000.0;
    let (corners, sides) = (scored.rect.corners(), [canvas.width(), canvas.height()].map(f64::from));
    let [x1, y1, x2, y2] = std::array::from_fn(|index| corners[index].clamp(-BEYOND, sides[index % 2] + BEYOND) as i32);
    Area { x: x1, y: y1, width: x2 - x1 + 1, height: y2 - y1 + 1 }
}

/// Outlines the truth in green and the results in red, and writes each pair's IoU. A box without a partner is dashed.
pub fn draw_pairs(canvas: &mut RgbImage, image: &ImageScore) {
    let thickness = (canvas.width().max(canvas.height()) as i32 / 600).max(1);
    let lettering = Lettering { height: 13 * thickness };
    for (boxes, colour) in [(&image.truths, GREEN), (&image.results, RED)] {
        for scored in boxes {
            let dash = (scored.verdict == Verdict::Unpaired).then_some(5 * thickness);
            area(scored, canvas).outline(canvas, colour, thickness, dash);
        }
    }
    for result in image.results.iter().filter(|result| result.partner.is_some()) {
        let Area { x, y, .. } = area(result, canvas);
        lettering.write(canvas, (x.max(0), (y - lettering.height).max(0)), &format!("IoU {:.2}", result.iou), WHITE);
    }
}

/// The picture of `pr-auc`: the first truth in green, the top detection in red, and their IoU at the top left.
pub fn draw_top_detection(canvas: &mut RgbImage, image: &ImageScore) {
    for (boxes, colour) in [(&image.truths, GREEN), (&image.results, RED)] {
        for scored in boxes.iter().filter(|scored| scored.verdict != Verdict::Ignored) {
            area(scored, canvas).outline(canvas, colour, 1, None);
        }
    }
    Lettering { height: 22 }.write_on_baseline(
        canvas,
        (10, 30),
        &format!("IoU: {:.4}", image.value.unwrap_or(0.0)),
        GREEN,
    );
}

/// Tints the pixels that both sides cover green, those of the results alone red, and the missed ones blue.
pub fn draw_pixel_map(canvas: &mut RgbImage, image: &ImageScore) {
    let tint_of = |state| match state {
        PixelState::Hit => [0, 190, 80],
        PixelState::False => [240, 40, 20],
        PixelState::Missed => [0, 70, 230],
    };
    let [truths, results] = [&image.truths, &image.results].map(|boxes| boxes.iter().map(|scored| scored.rect));
    pixel_bands(truths, results, canvas.dimensions(), |rows, runs| {
        for (y, (columns, state)) in rows.flat_map(|y| runs.iter().map(move |run| (y, run))) {
            let tint: [u16; 3] = tint_of(*state);
            for x in columns.clone() {
                let Rgb(pixel) = canvas.get_pixel_mut(x, y);
                *pixel = std::array::from_fn(|channel| ((u16::from(pixel[channel]) + 2 * tint[channel]) / 3) as u8);
            }
        }
    });
    let (lettering, mut x) = (Lettering { height: (canvas.width() as i32 / 45).max(11) }, 0);
    for (name, state) in [("hit", PixelState::Hit), ("false", PixelState::False), ("missed", PixelState::Missed)] {
        lettering.write(canvas, (x, 0), name, Rgb(tint_of(state).map(|channel| channel as u8)));
        x += lettering.width(name);
    }
}
