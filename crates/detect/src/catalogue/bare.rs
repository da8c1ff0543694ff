//! A cut-out without what is not the object's own: the ground in a filled hole or a rim of shadow, and glare.
//!
//! A white stripe looks the same as either, so this is only a second reading of a copy, beside the one as it was found.

use glam::Vec3;
use image::{Pixel, Rgb, RgbImage, Rgba, RgbaImage};

use crate::PixelBox;
use crate::numbers::quantile;

/// The ground is read this far outside an object's box.
const MARGIN_PX: u32 = 3;
/// A colour is estimated from about this many pixels.
const SAMPLE_PIXELS: usize = 2000;
/// A shadow leaves at least this share of the ground's light.
const DEEPEST_SHADE: f32 = 0.5;
/// A pixel is ground if it is less than half as far from it as the object's usual colour. That reach has these limits,
/// in grey levels; below the first, the object itself looks like the ground.
const GROUND_REACH: [f32; 2] = [12.0, 45.0];
/// Glare clips a channel, and adds at least the second number to the sum of the three.
const GLARE: (f32, f32) = (245.0, 60.0);
/// A vivid object with glare on this share of it is flattened to the colour of its darkest fifth.
const GLARING_SHARE: f32 = 0.03;
/// Removing less than the first share of an object changes nothing, and more than the second leaves no object.
const REMOVED_SHARES: [f32; 2] = [0.005, 0.5];

/// The usual colour round a box.
pub fn ground_colour(image: &RgbImage, bounds: PixelBox) -> Vec3 {
    let (left, top) = (bounds.x1.saturating_sub(MARGIN_PX), bounds.y1.saturating_sub(MARGIN_PX));
    let right = (bounds.x2 + MARGIN_PX).min(image.width() - 1);
    let bottom = (bounds.y2 + MARGIN_PX).min(image.height() - 1);
    let rows = (left..=right).flat_map(|x| [(x, top), (x, bottom)]);
    let columns = (top..=bottom).flat_map(|y| [(left, y), (right, y)]);
    colour_at(0.5, &rows.chain(columns).map(|at| vector(image[at])).collect::<Vec<_>>())
}

/// `None` if that is much the same as the cut-out.
pub fn bare(cutout: &RgbaImage, ground: Vec3) -> Option<RgbaImage> {
    let mut bare = cutout.clone();
    let removed_share = remove_ground(&mut bare, ground);
    let had_glare = remove_glare(&mut bare);
    ((had_glare || removed_share > REMOVED_SHARES[0]) && removed_share < REMOVED_SHARES[1]).then_some(bare)
}

/// Returns the share of the object that went.
fn remove_ground(cutout: &mut RgbaImage, ground: Vec3) -> f32 {
    let own = colour_at(0.5, &sample(cutout));
    let shade_of = |colour: Vec3| colour.dot(ground) / ground.length_squared().max(1.0);
    // On white, a grey object is the colour of a deep shadow. Only lighter shadows can then be told from it.
    let is_a_shade = own.distance(ground * shade_of(own).clamp(DEEPEST_SHADE, 1.0)) < 2.0 * GROUND_REACH[1];
    let deepest = if is_a_shade { shade_of(own).midpoint(1.0).clamp(DEEPEST_SHADE, 1.0) } else { DEEPEST_SHADE };
    let from_ground = |colour: Vec3| colour.distance(ground * shade_of(colour).clamp(deepest, 1.0));
    let reach = (from_ground(own) / 2.0).min(GROUND_REACH[1]);
    if reach < GROUND_REACH[0] {
        return 0.0;
    }
    let area = opaque(cutout).count();
    cutout.pixels_mut().filter(|pixel| from_ground(vector(pixel.to_rgb())) < reach).for_each(|pixel| pixel[3] = 0);
    1.0 - opaque(cutout).count() as f32 / area.max(1) as f32
}

/// Returns whether there was any.
fn remove_glare(cutout: &mut RgbaImage) -> bool {
    let colours = sample(cutout);
    let matte = colour_at(0.2, &colours);
    let is_glare = |colour: &&Vec3| colour.max_element() >= GLARE.0 && (**colour - matte).element_sum() > GLARE.1;
    let is_vivid = 2.0 * matte.min_element() < matte.max_element();
    let has_glare = is_vivid && colours.iter().filter(is_glare).count() as f32 > GLARING_SHARE * colours.len() as f32;
    if has_glare {
        cutout.pixels_mut().for_each(|pixel| (0..3).for_each(|c| pixel[c] = pixel[c].min(matte[c] as u8)));
    }
    has_glare
}

fn opaque(cutout: &RgbaImage) -> impl Iterator<Item = &Rgba<u8>> {
    cutout.pixels().filter(|pixel| pixel[3] > 0)
}

fn sample(cutout: &RgbaImage) -> Vec<Vec3> {
    opaque(cutout).step_by(opaque(cutout).count() / SAMPLE_PIXELS + 1).map(|pixel| vector(pixel.to_rgb())).collect()
}

fn vector(colour: Rgb<u8>) -> Vec3 {
    colour.0.map(f32::from).into()
}

/// Each channel's quantile.
fn colour_at(share: f32, colours: &[Vec3]) -> Vec3 {
    [0, 1, 2].map(|c| quantile(&mut colours.iter().map(|colour| colour[c]).collect::<Vec<_>>(), share)).into()
}
