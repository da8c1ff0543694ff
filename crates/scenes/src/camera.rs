//! From the table to the stored picture: uneven light, a cast shadow, blur, noise and JPEG.

use image::RgbImage;
use image::codecs::jpeg::JpegEncoder;
use rayon::prelude::*;

use crate::color::Color;
use crate::dice::{Dice, Noise, ramp};
use crate::geometry::Point;

pub(crate) struct Camera {
    /// Exposure and white balance.
    pub gain: Color,
    /// The light lost in the corners.
    vignette: f32,
    /// The light gained from the middle to the edge, in the direction of the vector.
    gradient: Point,
    cast_shadow: Option<CastShadow>,
    pub blur_sigma_px: f32,
    pub noise_sigma_grey: f32,
    noise: Noise,
}

/// The photographer's own shadow. Lengths are shares of half the picture's diagonal.
struct CastShadow {
    corner: Point,
    axis: Point,
    penumbra: f32,
    depth: f32,
}

impl Camera {
    /// A camera that changes nothing.
    pub fn perfect(dice: &mut Dice) -> Self {
        Self {
            gain: Color::WHITE,
            vignette: 0.0,
            gradient: Point::default(),
            cast_shadow: None,
            blur_sigma_px: 0.0,
            noise_sigma_grey: 0.0,
            noise: dice.noise(),
        }
    }

    /// A camera on a stand, under room light.
    pub fn on_stand(dice: &mut Dice) -> Self {
        Self {
            gain: Color::tint(dice, 0.025) * dice.between(0.74, 1.03),
            vignette: dice.between(0.04, 0.22),
            gradient: dice.direction() * dice.between(0.02, 0.14),
            blur_sigma_px: dice.between(0.4, 0.95),
            noise_sigma_grey: dice.between(1.0, 3.5),
            ..Self::perfect(dice)
        }
    }

    /// A phone, held over the table.
    pub fn in_hand(dice: &mut Dice) -> Self {
        let cast_shadow = dice.chance(0.25).then(|| CastShadow {
            corner: dice.direction() * dice.between(0.0, 0.4),
            axis: dice.direction(),
            penumbra: dice.between(0.015, 0.1),
            depth: dice.between(0.2, 0.45),
        });
        Self {
            gain: Color::tint(dice, 0.05) * dice.between(0.78, 1.08),
            gradient: dice.direction() * dice.between(0.05, 0.25),
            cast_shadow,
            blur_sigma_px: dice.between(0.5, 1.2),
            ..Self::on_stand(dice)
        }
    }

    fn brightness(&self, at: Point) -> f32 {
        let shaded = self.cast_shadow.as_ref().map_or(0.0, |shadow| {
            let Point { x, y } = (at - shadow.corner).along(shadow.axis);
            shadow.depth * ramp(x, -shadow.penumbra, shadow.penumbra) * ramp(y, -shadow.penumbra, shadow.penumbra)
        });
        (1.0 - self.vignette * at.dot(at) + self.gradient.dot(at)) * (1.0 - shaded)
    }

    /// Takes the picture. Blurring a row at a time spares a second copy of `colors`.
    pub fn shoot(&self, colors: &[Color], width: usize, height: usize) -> RgbImage {
        let taps = gaussian_taps(self.blur_sigma_px);
        let reach = taps.len() / 2;
        let middle = Point::new(width as f32, height as f32) * 0.5;
        let (per_px, gain) = (1.0 / middle.length(), self.gain * 255.0);
        let mut image = RgbImage::new(width as u32, height as u32);
        image.par_chunks_mut(3 * width).enumerate().for_each_init(Vec::new, |line, (y, row)| {
            line.clear();
            line.resize(width + 2 * reach, Color::default());
            for (tap, &weight) in taps.iter().enumerate() {
                let source = &colors[(y + tap).saturating_sub(reach).min(height - 1) * width..][..width];
                line[reach..].iter_mut().zip(source).for_each(|(sum, &color)| *sum = *sum + color * weight);
            }
            let (first, last) = (line[reach], line[reach + width - 1]);
            line[..reach].fill(first);
            line[reach + width..].fill(last);
            for (x, (pixel, window)) in row.chunks_exact_mut(3).zip(line.windows(taps.len())).enumerate() {
                let blurred = window.iter().zip(&taps).fold(Color::default(), |sum, (&color, &tap)| sum + color * tap);
                let lit = blurred * gain * self.brightness((Point::new(x as f32, y as f32) - middle) * per_px);
                // A term that the channels share plus one of their own; each has a variance of a third.
                let uniform = |channel: usize| self.noise.cell((4 * x + channel) as i32, y as i32);
                let shared = 1.5 * uniform(3);
                for (channel, (byte, value)) in pixel.iter_mut().zip(lit.0).enumerate() {
                    *byte = (value + self.noise_sigma_grey * (shared + 0.866 * uniform(channel)) + 0.5) as u8;
                }
            }
        });
        image
    }
}

fn gaussian_taps(sigma_px: f32) -> Vec<f32> {
    let reach = (2.5 * sigma_px).round() as i32;
    let bell: Vec<f32> = (-reach..=reach).map(|at| (-0.5 * (at as f32 / sigma_px.max(0.01)).powi(2)).exp()).collect();
    let total: f32 = bell.iter().sum();
    bell.into_iter().map(|weight| weight / total).collect()
}

/// The picture as it comes back from a JPEG file of this quality.
pub(crate) fn recompress(image: &RgbImage, quality: u8) -> RgbImage {
    let mut file = Vec::new();
    let saved = JpegEncoder::new_with_quality(&mut file, quality).encode_image(image);
    saved.and_then(|()| image::load_from_memory(&file)).expect("a scene's size is within JPEG's limits").into_rgb8()
}
