//! Transparent pixels become ground.
//!
//! No one colour will do. Cut-outs need a ground that they stand out from, even if they are white.
//! A photograph with transparent corners or holes needs its own ground continued, or it would itself
//! look like a cut-out.

use image::imageops::{self, interpolate_bilinear};
use image::{GrayImage, Luma, Pixel, Rgb, Rgb32FImage, RgbImage, RgbaImage};
use imageproc::region_labelling::{Connectivity, connected_components};

/// The ground is chosen on a sample of the picture with about this many pixels.
const SAMPLE_PIXELS: f64 = 250_000.0;
/// A photograph is one opaque piece that covers this share of the picture, and of all that is opaque.
const PHOTOGRAPH_COVERS: (f64, f64) = (0.35, 0.9);
/// Colours this close in every channel count as the same surface, in grey levels.
const SAME_SURFACE: u8 = 40;
/// The continued ground is smooth at the scale of this many cells a side.
const CELLS: u32 = 24;
/// Grounds for cut-outs, the most natural first.
const PLAIN_GROUNDS: [[u8; 3]; 6] = [[255; 3], [0; 3], [128; 3], [0, 160, 64], [0, 64, 255], [255, 0, 255]];

/// Lays the picture on a ground that suits it. The colours under transparent pixels play no part.
///
/// ```
/// use image::{Rgba, RgbaImage};
///
/// let white_dot = RgbaImage::from_fn(9, 9, |x, y| Rgba([255, 255, 255, if (x, y) == (4, 4) { 255 } else { 0 }]));
/// let flat = alcon_images::flatten(&white_dot);
/// assert_eq!((flat[(4, 4)].0, flat[(0, 0)].0), ([255; 3], [0; 3]));
/// ```
pub fn flatten(image: &RgbaImage) -> RgbImage {
    let (width, height) = image.dimensions();
    let mut flat = RgbImage::new(width, height);
    flat.pixels_mut().zip(image.pixels()).for_each(|(to, from)| *to = from.to_rgb());
    if image.pixels().all(|pixel| pixel[3] == 255) {
        return flat;
    }
    let ground = choose_ground(image);
    let plain = (ground.width() == 1).then(|| ground[(0, 0)]);
    let cell = |at: u32, of: u32| ((at as f32 + 0.5) / of as f32 * CELLS as f32 - 0.5).clamp(0.0, CELLS as f32 - 1.0);
    for ((x, y, to), from) in flat.enumerate_pixels_mut().zip(image.pixels()).filter(|(_, from)| from[3] < 255) {
        let under = plain.or_else(|| interpolate_bilinear(&ground, cell(x, width), cell(y, height)));
        let (under, alpha) = (under.unwrap_or(ground[(0, 0)]), f32::from(from[3]) / 255.0);
        to.0 = [0, 1, 2].map(|c| (under[c] + (f32::from(from[c]) - under[c]) * alpha + 0.5) as u8);
    }
    flat
}

/// One pixel for a plain ground, else [`CELLS`] a side.
fn choose_ground(image: &RgbaImage) -> Rgb32FImage {
    let step = (f64::from(image.width()) * f64::from(image.height()) / SAMPLE_PIXELS).sqrt().ceil() as u32;
    let (width, height) = (image.width().div_ceil(step), image.height().div_ceil(step));
    let sample = RgbaImage::from_fn(width, height, |x, y| image[(x * step, y * step)]);
    let opaque = GrayImage::from_fn(width, height, |x, y| Luma([u8::from(sample[(x, y)][3] >= 128)]));

    let beside_transparent = |x, y| {
        let neighbours = [(-1, 0), (1, 0), (0, -1), (0, 1)].map(|(dx, dy)| (i64::from(x) + dx, i64::from(y) + dy));
        neighbours.iter().any(|&(x, y)| opaque.get_pixel_checked(x as u32, y as u32) == Some(&Luma([0])))
    };
    let solid = || sample.enumerate_pixels().filter(|&(x, y, _)| opaque[(x, y)][0] == 1);
    if is_photograph(&opaque) {
        let pixels: Vec<_> =
            solid().map(|(x, y, pixel)| (x * CELLS / width, y * CELLS / height, pixel.to_rgb())).collect();
        return continue_ground(&pixels);
    }
    let rim: Vec<_> =
        solid().filter(|&(x, y, _)| beside_transparent(x, y)).map(|(_, _, pixel)| pixel.to_rgb()).collect();
    // A hundredth of the rim may vanish before a less natural ground is worth it.
    let vanishing = |ground: &[u8; 3]| rim.iter().filter(|pixel| alike(pixel.0, *ground)).count().max(rim.len() / 100);
    let ground = PLAIN_GROUNDS.into_iter().min_by_key(vanishing).unwrap_or(PLAIN_GROUNDS[0]);
    Rgb32FImage::from_pixel(1, 1, Rgb(ground.map(f32::from)))
}

fn alike(a: [u8; 3], b: [u8; 3]) -> bool {
    (0..3).all(|c| a[c].abs_diff(b[c]) <= SAME_SURFACE)
}

fn is_photograph(opaque: &GrayImage) -> bool {
    let mut areas = vec![0.0; opaque.len() + 1];
    for piece in label_pieces(opaque) {
        areas[piece as usize] += 1.0;
    }
    let largest = areas[1..].iter().copied().fold(0.0, f64::max);
    let whole = opaque.len() as f64;
    largest >= PHOTOGRAPH_COVERS.0 * whole && largest >= PHOTOGRAPH_COVERS.1 * (whole - areas[0])
}

/// Numbers the connected pieces from 1, row by row; zero pixels stay 0.
pub(crate) fn label_pieces(pixels: &GrayImage) -> Vec<u32> {
    // `connected_components` runs out of labels on a picture of one pixel, so give it a spare row.
    let mut padded = GrayImage::new(pixels.width(), pixels.height() + 1);
    imageops::replace(&mut padded, pixels, 0, 0);
    let mut pieces = connected_components(&padded, Connectivity::Four, Luma([0])).into_raw();
    pieces.truncate(pixels.len());
    pieces
}

/// Averages the pixels near the median colour in each cell, and fills empty cells from the near ones.
fn continue_ground(pixels: &[(u32, u32, Rgb<u8>)]) -> Rgb32FImage {
    let median = [0, 1, 2].map(|c| {
        let mut samples: Vec<u8> = pixels.iter().map(|(_, _, pixel)| pixel[c]).collect();
        *samples.select_nth_unstable(pixels.len() / 2).1
    });
    let mut sums = vec![([0.0; 3], 0.0); (CELLS * CELLS) as usize];
    for (x, y, pixel) in pixels.iter().filter(|(_, _, pixel)| alike(pixel.0, median)) {
        let (sum, count) = &mut sums[(y * CELLS + x) as usize];
        *sum = [0, 1, 2].map(|c| sum[c] + f32::from(pixel[c]));
        *count += 1.0;
    }
    Rgb32FImage::from_fn(CELLS, CELLS, |x, y| {
        let faint = 1e-12;
        let (mut colour, mut total) = (median.map(|c| faint * f32::from(c)), faint);
        for (cell, (sum, count)) in (0..).zip(&sums) {
            let weight = (0.5 + (x.abs_diff(cell % CELLS).pow(2) + y.abs_diff(cell / CELLS).pow(2)) as f32).powi(-3);
            colour = [0, 1, 2].map(|c| colour[c] + weight * sum[c]);
            total += weight * count;
        }
        Rgb(colour.map(|c| c / total))
    })
}
