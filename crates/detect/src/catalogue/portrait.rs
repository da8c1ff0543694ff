//! A small picture of an object from which size, slant and exposure have been taken out.
//!
//! The mask's second moments give a frame in which the object is equally wide in all directions. Two views of one flat
//! object then differ only by a turn, whatever the camera's distance and tilt.

use glam::{Mat2, Vec2, Vec3, Vec4, Vec4Swizzles};
use image::RgbaImage;

use super::outline::corners;
use super::polar::Polar;
use crate::grid::{Grid, point};
use crate::numbers::ramp;

/// The width and the height of a portrait.
pub const SIDE_PX: usize = 48;
pub const MIDDLE: Vec2 = Vec2::splat((SIDE_PX - 1) as f32 / 2.0);
/// One standard deviation of the mask. A disc's radius is two, and a square's corners lie at 2.45.
const DEVIATION_PX: f32 = 8.8;
/// A pattern with less contrast than this share of the brightness fades out: it is noise or uneven light.
const FAINT_CONTRAST: f32 = 0.05;
/// On a vivid colour any gleam has much contrast, so the limit rises by this times the tint's fourth power.
const GLEAM_CONTRAST: f32 = 20.0;
/// Added to a colour's brightness, so that the noise of a black object has no hue.
const DARK: f32 = 40.0;
/// The middle of the print is sought within this, so that the shaded side of a thick object hardly pulls at it.
const PRINT_REACH_PX: f32 = 16.0;
/// A pattern that adds up to less than this is too faint to have a middle of its own.
const FAINT_PRINT: f32 = 100.0;

#[derive(Debug, Clone)]
pub struct Portrait {
    /// The pattern in red, green and blue, with mean 0 and a spread of at most 1, and then the mask.
    pub sharp: Grid<Vec4>,
    pub soft: Grid<Vec4>,
    /// 1 where nothing of the outline or the ground is mixed in.
    pub interior: Grid<f32>,
    /// `soft` round the middle of the mask, and round the middle of the print.
    pub polars: [Polar; 2],
    /// How much the outline is a pentagon, hexagon, heptagon and octagon.
    pub corners: Vec4,
    /// The interior's mean colour without its brightness. Grey is zero, and a pure primary is about 0.7 long.
    pub tint: Vec3,
    pub log_brightness: f32,
    /// The variance of the pattern: 0 for a plain object, and near 1 for a clear print.
    pub patterned: f32,
    /// How much the copies in its own picture differ in outline, in pattern and at the worst spot, if there are several.
    pub variation: Option<Vec3>,
    /// Whether it shows the second reading of a copy, from [`bare`](super::bare).
    pub is_bare: bool,
    /// Takes directions in the portrait to directions in the cut-out.
    pub frame: Mat2,
}

impl Portrait {
    /// `None` if the cut-out is wholly transparent.
    pub fn new(cutout: &RgbaImage) -> Option<Self> {
        let (centre, frame) = frame_of(cutout)?;
        let pixels = resample(cutout, centre, frame);
        let mask = pixels.map(|pixel| pixel.w);
        let depth = mask.blurred().blurred();
        let deepest = depth.data.iter().copied().fold(f32::MIN_POSITIVE, f32::max);
        let interior = depth.map(|depth| ramp(depth / deepest, 0.8, 0.97));
        let area = interior.data.iter().sum::<f32>().max(f32::MIN_POSITIVE);
        let mean = |of: &dyn Fn(Vec3) -> Vec3| {
            pixels.data.iter().zip(&interior.data).map(|(pixel, weight)| of(pixel.xyz()) * weight).sum::<Vec3>() / area
        };
        let colour = mean(&|colour| colour);
        // Dividing each channel by its own level undoes the colour of the lamp, but a dark channel is mostly noise.
        let level = colour + 0.2 * colour.element_sum() + 10.0;
        let contrast_squared = mean(&|own| ((own - colour) / level).powf(2.0)).element_sum() / 3.0;
        let brightness = colour.element_sum() + DARK;
        let tint = (colour - colour.element_sum() / 3.0) / brightness;
        let spread_squared = contrast_squared + (FAINT_CONTRAST + GLEAM_CONTRAST * tint.length().powi(4)).powi(2);
        let unit = level * spread_squared.sqrt();
        let sharp = pixels.zip(&interior, |pixel, weight| ((pixel.xyz() - colour) / unit * weight).extend(pixel.w));
        let soft = sharp.blurred();
        Some(Self {
            polars: [Vec2::ZERO, middle_of_print(&soft)].map(|centre| Polar::new(&soft, centre)),
            corners: corners(cutout, frame),
            sharp,
            soft,
            interior,
            tint,
            log_brightness: brightness.ln(),
            patterned: contrast_squared / spread_squared,
            variation: None,
            is_bare: false,
            frame,
        })
    }

    /// The logarithm of the object's length in its picture, which a tilt changes least.
    pub fn log_size(&self) -> f32 {
        stretches(self.frame)[0].ln()
    }
}

/// The most and the least that a linear map stretches any direction.
pub fn stretches(map: Mat2) -> [f32; 2] {
    let [xx, xy, yx, yy] = map.to_cols_array();
    let (turning, shearing) = ((xx + yy).hypot(xy - yx), (xx - yy).hypot(xy + yx));
    [(turning + shearing) / 2.0, (turning - shearing) / 2.0]
}

/// Where the pattern gathers, counted from [`MIDDLE`]. A mask that takes in a tile's side moves, but the print does not.
fn middle_of_print(soft: &Grid<Vec4>) -> Vec2 {
    (0..3).fold(Vec2::ZERO, |middle, _| {
        let weighted = |(x, y, value): (usize, usize, Vec4)| {
            let at = point(x, y) - MIDDLE;
            let nearness = (1.0 - at.distance_squared(middle) / PRINT_REACH_PX.powi(2)).max(0.0);
            at.extend(1.0) * nearness * value.xyz().length_squared()
        };
        let sum: Vec3 = soft.pixels().map(weighted).sum();
        sum.truncate() / (sum.z + FAINT_PRINT)
    })
}

/// The mask's centroid, and the square root of its covariance for one pixel of the portrait.
fn frame_of(cutout: &RgbaImage) -> Option<(Vec2, Mat2)> {
    let inside =
        || cutout.enumerate_pixels().filter(|pixel| pixel.2[3] >= 128).map(|(x, y, _)| glam::dvec2(x.into(), y.into()));
    let area = Some(inside().count() as f64).filter(|&area| area > 0.0)?;
    let centre = inside().sum::<glam::DVec2>() / area;
    let spread = inside().map(|at| at - centre).map(|arm| glam::DMat2::from_cols(arm * arm.x, arm * arm.y));
    // A pixel is a square, not a point, which also keeps a single row of them invertible.
    let covariance = (spread.sum::<glam::DMat2>() / area).as_mat2() + Mat2::IDENTITY / 12.0;
    let root = covariance.determinant().max(0.0).sqrt();
    let size = (covariance.x_axis.x + covariance.y_axis.y + 2.0 * root).sqrt();
    Some((centre.as_vec2(), (covariance + Mat2::IDENTITY * root) / (size * DEVIATION_PX)))
}

/// The mean colour of the opaque pixels under each pixel of the portrait, and their share.
fn resample(cutout: &RgbaImage, centre: Vec2, frame: Mat2) -> Grid<Vec4> {
    let steps = (frame.x_axis.length().max(frame.y_axis.length()).ceil() as usize).clamp(2, 6);
    let offset = |index: usize| frame * ((point(index % steps, index / steps) + 0.5) / steps as f32 - 0.5);
    let offsets: Vec<Vec2> = (0..steps * steps).map(offset).collect();
    Grid::from_fn(SIDE_PX, SIDE_PX, |x, y| {
        let middle = centre + 0.5 + frame * (point(x, y) - MIDDLE);
        let places = offsets.iter().map(|&offset| middle + offset).filter(|at| at.min_element() >= 0.0);
        let opaque =
            places.filter_map(|at| cutout.get_pixel_checked(at.x as u32, at.y as u32)).filter(|pixel| pixel[3] >= 128);
        let sum: Vec4 = opaque.map(|pixel| Vec4::from(pixel.0.map(f32::from)).with_w(1.0)).sum();
        (sum.xyz() / sum.w.max(1.0)).extend(sum.w / offsets.len() as f32)
    })
}
