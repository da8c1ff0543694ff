//! Pictures of simple shapes at exactly known poses.

use alcon_detect::{FindOptions, Object, find};
use image::{Rgb, RgbImage};
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64;

pub type Shape = fn(f64, f64) -> bool;

pub const GROUND: [u8; 3] = [200; 3];
pub const INK: [u8; 3] = [50; 3];
/// Every shape fits in a template of this side.
pub const SIDE: u32 = 101;

pub fn hook(x: f64, y: f64) -> bool {
    let bar = |left, top, right, bottom| (left..right).contains(&x) && (top..bottom).contains(&y);
    bar(-28.0, -36.0, -12.0, 36.0)
        || bar(-28.0, 22.0, 30.0, 36.0)
        || bar(-28.0, -14.0, 8.0, -4.0)
        || (x - 24.0).hypot(y - 16.0) < 11.0
}

pub fn disc(x: f64, y: f64) -> bool {
    x.hypot(y) < 38.0
}

pub fn ring(x: f64, y: f64) -> bool {
    (30.0..42.0).contains(&x.hypot(y))
}

pub fn cross(x: f64, y: f64) -> bool {
    x.abs().max(y.abs()) < 40.0 && x.abs().min(y.abs()) < 12.0
}

pub fn plate(x: f64, y: f64) -> bool {
    x.abs() < 40.0 && y.abs() < 24.0
}

pub fn needle(x: f64, y: f64) -> bool {
    x.abs() < 45.0 && y.abs() < 1.5
}

#[derive(Debug, Clone, Copy)]
pub struct Part {
    pub shape: Shape,
    pub center: [f64; 2],
    pub angle: f64,
    pub scale: f64,
    pub colour: [u8; 3],
}

pub fn part(shape: Shape, x: f64, y: f64, angle: f64) -> Part {
    Part { shape, center: [x, y], angle, scale: 1.0, colour: INK }
}

impl Part {
    pub fn coloured(self, colour: [u8; 3]) -> Self {
        Self { colour, ..self }
    }

    /// The share of a pixel that the part covers.
    pub fn coverage(&self, x: u32, y: u32) -> f64 {
        let (x, y) = (f64::from(x) - self.center[0], f64::from(y) - self.center[1]);
        if x.hypot(y) > 60.0 * self.scale {
            return 0.0;
        }
        let (sin, cos) = self.angle.to_radians().sin_cos();
        let is_inside = |n: &u8| {
            let (x, y) = (x + f64::from(n % 4) / 4.0 - 0.375, y + f64::from(n / 4) / 4.0 - 0.375);
            (self.shape)((x * cos - y * sin) / self.scale, (x * sin + y * cos) / self.scale)
        };
        (0..16).filter(is_inside).count() as f64 / 16.0
    }
}

pub fn draw_on(mut picture: RgbImage, parts: &[Part]) -> RgbImage {
    for (x, y, pixel) in picture.enumerate_pixels_mut() {
        for part in parts {
            let share = part.coverage(x, y);
            pixel.0 = [0, 1, 2]
                .map(|c| (f64::from(pixel[c]) * (1.0 - share) + f64::from(part.colour[c]) * share).round() as u8);
        }
    }
    picture
}

pub fn ground(colour: [u8; 3]) -> RgbImage {
    RgbImage::from_pixel(480, 360, Rgb(colour))
}

pub fn picture(parts: &[Part]) -> RgbImage {
    exposed(draw_on(ground(GROUND), parts), 1.0, 1)
}

pub fn template_in(shape: Shape, colour: [u8; 3]) -> RgbImage {
    draw_on(RgbImage::from_pixel(SIDE, SIDE, Rgb(GROUND)), &[part(shape, 50.0, 50.0, 0.0).coloured(colour)])
}

pub fn template(shape: Shape) -> RgbImage {
    template_in(shape, INK)
}

/// With a change of gain, and noise of about two grey levels.
pub fn exposed(mut picture: RgbImage, gain: f32, seed: u64) -> RgbImage {
    let mut rng = Pcg64::seed_from_u64(seed);
    picture.iter_mut().for_each(|value| *value = (f32::from(*value) * gain + rng.random_range(-3.0..4.0)) as u8);
    picture
}

pub fn search(template: &RgbImage, picture: &RgbImage) -> Vec<Object> {
    find(template, picture, &FindOptions::default()).unwrap()
}

pub fn offset(object: &Object, center: [f64; 2]) -> f64 {
    (object.center[0] - center[0]).hypot(object.center[1] - center[1])
}

pub fn turn_between(a: f64, b: f64) -> f64 {
    ((a - b + 180.0).rem_euclid(360.0) - 180.0).abs()
}

/// Asserts one hit for each part, within a pixel and a degree, and no other.
#[track_caller]
pub fn assert_found(found: &[Object], parts: &[Part]) {
    assert_eq!(found.len(), parts.len(), "{found:#?}");
    for part in parts {
        let is_it = |object: &Object| offset(object, part.center) < 1.0 && turn_between(object.angle, part.angle) < 1.0;
        assert!(found.iter().any(is_it), "no hit for {part:?} in {found:#?}");
    }
}
