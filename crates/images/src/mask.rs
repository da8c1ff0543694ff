//! Masks, whichever way round they were saved.
//!
//! The contest paints objects black, and most other tools paint them white or 1. The ground is the
//! colour that runs along the border in one piece, so the mask itself says which was meant.

use std::path::Path;

use image::{DynamicImage, GrayImage, Luma, RgbaImage, imageops};

use crate::transparency::label_pieces;
use crate::{Error, Problem, decode};

/// A colour that has this share of the border is the ground, without a look at its pieces.
const CLEAR_BORDER_SHARE: f64 = 0.9;
/// Anti-aliased edges are grey, but they never make up this share of a mask.
const MAX_GREY_SHARE: f64 = 0.3;

/// Where the objects of a picture are.
#[derive(Debug, Clone)]
pub struct Mask {
    /// Objects are below 128 and the ground is above, as in the contest.
    pub pixels: GrayImage,
    /// What the user should know about how the mask was read.
    pub note: Option<&'static str>,
}

/// Reads the mask of a picture whose width and height are `size`.
pub fn load_mask(path: &Path, size: (u32, u32)) -> Result<Mask, Error> {
    Ok(orient(read_levels(path, size)?))
}

/// Reads a mask that is in memory as [`load_mask`] reads a file: in any two levels, either way round.
pub fn mask_from_pixels(pixels: GrayImage) -> Result<Mask, Problem> {
    stretch(pixels).map(orient)
}

/// Makes the mask at `path` the template's alpha channel, and gives what the user should know.
///
/// White is the template, as in an alpha channel, unless the mask is a black shape on white.
pub fn mask_template(template: &mut RgbaImage, path: &Path) -> Result<Option<&'static str>, Error> {
    let mut mask = read_levels(path, template.dimensions())?;
    let (right, bottom) = (mask.width() - 1, mask.height() - 1);
    let white_corners = [(0, 0), (right, 0), (0, bottom), (right, bottom)].iter().all(|&at| mask[at][0] >= 128);
    // A small black patch hides a detail that varies, such as a serial number.
    let swapped = white_corners && mask.iter().filter(|&&level| level < 128).count() * 5 > mask.len();
    if swapped {
        imageops::invert(&mut mask);
    }
    template.pixels_mut().zip(mask.iter()).for_each(|(pixel, &level)| pixel[3] = pixel[3].min(level));
    Ok(swapped.then_some("the black shape is taken as the template; to leave a part out, make it transparent instead"))
}

/// The file as black and white, not yet the right way round.
fn read_levels(path: &Path, size: (u32, u32)) -> Result<GrayImage, Error> {
    let found = decode::decode(path)?;
    if (found.width(), found.height()) != size {
        return Err(Problem::MaskSize { mask: (found.width(), found.height()), picture: size }.at(path));
    }
    stretch(one_channel(found)).map_err(|problem| problem.at(path))
}

fn one_channel(image: DynamicImage) -> GrayImage {
    let image = match image {
        DynamicImage::ImageLuma8(grey) => return grey,
        other => other.into_rgba8(),
    };
    let level: fn([u8; 4]) -> u8 = if image.pixels().any(|pixel| pixel[3] < 128) {
        |[.., alpha]| alpha
    } else if image.pixels().any(|pixel| pixel.0[..3].iter().all(|&c| c < 32)) {
        // Any colour on black is bright, and any colour on white is dark.
        |[r, g, b, _]| r.max(g).max(b)
    } else {
        |[r, g, b, _]| r.min(g).min(b)
    };
    GrayImage::from_fn(image.width(), image.height(), |x, y| Luma([level(image[(x, y)].0)]))
}

/// Spreads the levels in use over 0 to 255.
fn stretch(mut mask: GrayImage) -> Result<GrayImage, Problem> {
    // The usual mask has only 0 and 255, which this one quick pass shows.
    if mask.iter().fold(0, |bits, level| bits | level.wrapping_add(1)) <= 1 {
        return Ok(mask);
    }
    let (low, high) = mask.iter().fold((255, 0), |(low, high), &level| (level.min(low), level.max(high)));
    if low == 0 && high < 128 {
        // 0 and 1, or a number for each object.
        mask.iter_mut().for_each(|level| *level = if *level == 0 { 0 } else { 255 });
    } else if low < high && high - low < 255 {
        mask.iter_mut().for_each(|level| *level = (u32::from(*level - low) * 255 / u32::from(high - low)) as u8);
    }
    let grey = mask.iter().filter(|level| (48..208).contains(*level)).count();
    if grey as f64 > MAX_GREY_SHARE * mask.len() as f64 { Err(Problem::NotAMask) } else { Ok(mask) }
}

fn orient(mut pixels: GrayImage) -> Mask {
    let note = match ground_is_white(&pixels) {
        Some(true) => None,
        Some(false) => {
            imageops::invert(&mut pixels);
            Some("the mask's ground is black, so its white parts are taken as the objects")
        }
        None => Some("the mask does not show which colour is the ground; its black parts are taken as the objects"),
    };
    Mask { pixels, note }
}

fn ground_is_white(mask: &GrayImage) -> Option<bool> {
    let (width, height) = (mask.width() as usize, mask.height() as usize);
    if mask.is_empty() {
        return Some(true);
    }
    let rows = (0..width).flat_map(|x| [x, (height - 1) * width + x]);
    let border: Vec<usize> = rows.chain((0..height).flat_map(|y| [y * width, y * width + width - 1])).collect();
    let is_white = |at: usize| mask.as_raw()[at] >= 128;
    let white_share = border.iter().filter(|&&at| is_white(at)).count() as f64 / border.len() as f64;
    if white_share.max(1.0 - white_share) >= CLEAR_BORDER_SHARE {
        return Some(white_share > 0.5);
    }

    // Objects that the border cuts are many short stretches of it; the ground is one long one.
    let pieces = label_pieces(&imageproc::map::map_subpixels(mask, |level| 1 + level / 128));
    let longest = |white: bool| {
        let mut along: Vec<u32> = border.iter().filter(|&&at| is_white(at) == white).map(|&at| pieces[at]).collect();
        along.sort_unstable();
        along.chunk_by(|a, b| a == b).map(<[u32]>::len).max().unwrap_or(0)
    };
    let (white, black) = (longest(true), longest(false));
    (white.max(black) >= 2 * white.min(black)).then_some(white > black)
}
