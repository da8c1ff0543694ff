//! Colours, boxes and lettering for result pictures.

use std::sync::LazyLock;

use ab_glyph::{Font, FontRef, ScaleFont};
use image::{Rgb, RgbImage};
use imageproc::drawing::{draw_filled_rect_mut, draw_text_mut};
use imageproc::rect::Rect;

pub const BLACK: Rgb<u8> = Rgb([0; 3]);
pub const WHITE: Rgb<u8> = Rgb([255; 3]);

/// Strong on a white ground, and far apart in hue or in lightness.
pub const PALETTE: [u32; 12] = [
    0x0072f0, 0xf06400, 0x00a650, 0xe6198c, 0xf0d200, 0x00c8dc, 0x7828c8, 0x8c5014, 0xa0e632, 0xffa0c8, 0x00506e,
    0xc80000,
];

static FONT: LazyLock<FontRef> =
    LazyLock::new(|| FontRef::try_from_slice(dejavu::sans_mono::bold()).expect("the embedded font is valid"));

/// The colour of a label, which repeats after the palette's end.
pub fn colour_of(label: u32) -> Rgb<u8> {
    let [_, red, green, blue] = PALETTE[label as usize % PALETTE.len()].to_be_bytes();
    Rgb([red, green, blue])
}

/// Black or white, whichever reads better on `paper`.
pub fn ink_on(Rgb([red, green, blue]): Rgb<u8>) -> Rgb<u8> {
    if 3 * u32::from(red) + 6 * u32::from(green) + u32::from(blue) > 1250 { BLACK } else { WHITE }
}

/// A rectangle of pixels, which may reach outside the picture.
#[derive(Debug, Clone, Copy)]
pub struct Area {
    pub x: i32,
    pub y: i32,
    pub width: i32,
    pub height: i32,
}

impl Area {
    pub fn grown(self, by: i32) -> Self {
        Self { x: self.x - by, y: self.y - by, width: self.width + 2 * by, height: self.height + 2 * by }
    }

    pub fn fill(self, canvas: &mut RgbImage, colour: Rgb<u8>) {
        if self.width > 0 && self.height > 0 && !canvas.is_empty() {
            let rect = Rect::at(self.x, self.y).of_size(self.width as u32, self.height as u32);
            draw_filled_rect_mut(canvas, rect, colour);
        }
    }

    /// Draws a line of `thickness` along the inside of the edge, in dashes if their length is given.
    pub fn outline(self, canvas: &mut RgbImage, colour: Rgb<u8>, thickness: i32, dash: Option<i32>) {
        let pieces = |side: i32| {
            let length = dash.unwrap_or(side).max(1);
            (0..side).step_by(2 * length as usize).map(move |start| (start, length.min(side - start)))
        };
        for (start, width) in pieces(self.width) {
            for y in [self.y, self.y + self.height - thickness] {
                Self { x: self.x + start, y, width, height: thickness }.fill(canvas, colour);
            }
        }
        for (start, height) in pieces(self.height) {
            for x in [self.x, self.x + self.width - thickness] {
                Self { x, y: self.y + start, width: thickness, height }.fill(canvas, colour);
            }
        }
    }
}

/// Writes lines of one height.
#[derive(Debug, Clone, Copy)]
pub struct Lettering {
    pub height: i32,
}

impl Lettering {
    /// The width of `text` with a small margin on each side.
    pub fn width(self, text: &str) -> i32 {
        let advance = FONT.as_scaled(self.height as f32).h_advance(FONT.glyph_id('0'));
        (advance * text.chars().count() as f32).ceil() as i32 + 2 * self.margin()
    }

    /// Writes `text` on a patch of `paper` whose top left is at (x, y).
    pub fn write(self, canvas: &mut RgbImage, (x, y): (i32, i32), text: &str, paper: Rgb<u8>) {
        Area { x, y, width: self.width(text), height: self.height }.fill(canvas, paper);
        draw_text_mut(canvas, ink_on(paper), x + self.margin(), y, self.height as f32, &*FONT, text);
    }

    /// Writes `text` in `ink` straight on the picture, with its baseline starting at (x, y).
    pub fn write_on_baseline(self, canvas: &mut RgbImage, (x, y): (i32, i32), text: &str, ink: Rgb<u8>) {
        let ascent = FONT.as_scaled(self.height as f32).ascent().round() as i32;
        draw_text_mut(canvas, ink, x, y - ascent, self.height as f32, &*FONT, text);
    }

    fn margin(self) -> i32 {
        (self.height / 10).max(1)
    }
}

/// Shortens `text` to `most` characters, and hides those that cannot be printed.
pub fn clipped(text: &str, most: usize) -> String {
    let too_long = text.chars().count() > most;
    let kept = text.chars().take(if too_long { most.saturating_sub(1) } else { most });
    kept.map(|c| if c.is_control() { '?' } else { c }).chain(too_long.then_some('…')).collect()
}
