//! Artwork made ready to be laid on the table: colour, cover, slope and shadow at any point.

use image::{GrayImage, ImageBuffer, Luma, Rgba, RgbaImage};
use imageproc::distance_transform::euclidean_squared_distance_transform;
use imageproc::filter::gaussian_blur_f32;

use crate::art::{Artwork, Finish};
use crate::color::Color;
use crate::geometry::{Area, Point};

type Plane = ImageBuffer<Luma<f32>, Vec<f32>>;

/// Premultiplied red, green and blue; alpha; the slope in x and y; the shadow; and padding to a vector.
#[derive(Clone, Copy, Default)]
pub(crate) struct Texel([f32; 8]);

impl Texel {
    pub fn color(self) -> Color {
        Color([self.0[0], self.0[1], self.0[2]]) * (1.0 / self.alpha().max(1e-6))
    }

    pub fn alpha(self) -> f32 {
        self.0[3]
    }

    pub fn slope(self) -> Point {
        Point::new(self.0[4], self.0[5])
    }

    pub fn shadow(self) -> f32 {
        self.0[6]
    }
}

pub(crate) struct Sprite {
    texels: Vec<Texel>,
    width: usize,
    height: usize,
    margin: usize,
    pub finish: Finish,
    /// Half the width and height of the opaque part.
    pub half: Point,
    /// Opaque pixels.
    pub area: f32,
    /// Points along every edge, a few pixels apart.
    pub outline: Vec<Point>,
    /// Points spread evenly over the opaque part.
    pub inside: Vec<Point>,
}

impl Sprite {
    /// `softness` widens the shadow's edge. Artwork without an opaque pixel gives `None`.
    pub fn new(Artwork { paint, relief, finish }: &Artwork, softness: f32) -> Option<Self> {
        let opaque = paint.enumerate_pixels().filter(|(_, _, pixel)| pixel[3] >= 128);
        let bounds = Area::around(opaque.map(|(x, y, _)| Point::new(x as f32, y as f32)));
        let size = Some(bounds.size() + Point::new(1.0, 1.0)).filter(|size| size.x > 0.0)?;
        let length = size.x.max(size.y);
        let shadow_sigma = softness * (1.0 + length * (0.006 + 0.35 * finish.thickness));
        let margin = (2.0 * shadow_sigma) as u32 + 3;
        let (width, height) = (size.x as u32 + 2 * margin, size.y as u32 + 2 * margin);
        let source = |x: u32, y: u32| {
            ((x + bounds.min.x as u32).wrapping_sub(margin), (y + bounds.min.y as u32).wrapping_sub(margin))
        };
        let paint = RgbaImage::from_fn(width, height, |x, y| {
            let (x, y) = source(x, y);
            paint.get_pixel_checked(x, y).copied().unwrap_or(Rgba([0; 4]))
        });
        let alpha = Plane::from_fn(width, height, |x, y| Luma([f32::from(paint[(x, y)][3]) / 255.0]));
        let mut heights = bevel(&alpha, finish.bevel * length);
        for (x, y, height) in heights.enumerate_pixels_mut() {
            let (x, y) = source(x, y);
            let raised = relief.as_ref().and_then(|relief| relief.get_pixel_checked(x, y));
            height[0] += raised.map_or(0.0, |raised| f32::from(raised[0]) / 255.0 * 0.016 * length);
        }
        let heights = gaussian_blur_f32(&heights, 0.6 + 0.07 * finish.bevel * length);
        let shadow = gaussian_blur_f32(&alpha, shadow_sigma);
        let texel = |(x, y, pixel): (u32, u32, &Rgba<u8>)| {
            let rise = |from, to| (heights[to][0] - heights[from][0]) / 2.0;
            let slope_x = rise((x.saturating_sub(1), y), ((x + 1).min(width - 1), y));
            let slope_y = rise((x, y.saturating_sub(1)), (x, (y + 1).min(height - 1)));
            let [red, green, blue, alpha] = pixel.0.map(|value| f32::from(value) / 255.0);
            Texel([red, green, blue, alpha, slope_x, slope_y, shadow[(x, y)][0], 0.0])
        };
        let mut sprite = Self {
            texels: paint.enumerate_pixels().map(texel).collect(),
            width: width as usize,
            height: height as usize,
            margin: margin as usize,
            finish: *finish,
            half: size * 0.5,
            area: 0.0,
            outline: Vec::new(),
            inside: Vec::new(),
        };
        sprite.trace();
        Some(sprite)
    }

    fn trace(&mut self) {
        let opaque = |index: usize| self.texels[index].alpha() >= 0.5;
        let middle = self.middle();
        let point = |index: usize| Point::new((index % self.width) as f32, (index / self.width) as f32) - middle;
        let pixels: Vec<usize> = (0..self.texels.len()).filter(|&index| opaque(index)).collect();
        let on_edge = |&&at: &&usize| ![at - 1, at + 1, at - self.width, at + self.width].into_iter().all(opaque);
        let edge: Vec<Point> = pixels.iter().filter(on_edge).map(|&index| point(index)).collect();
        // Odd strides, so that the points do not all fall on one side of the shape.
        self.outline = edge.iter().copied().step_by((edge.len() / 200) | 1).collect();
        self.inside = pixels.iter().step_by((pixels.len() / 150) | 1).map(|&index| point(index)).collect();
        self.area = pixels.len() as f32;
    }

    fn middle(&self) -> Point {
        Point::new(self.width as f32 - 1.0, self.height as f32 - 1.0) * 0.5
    }

    /// How far the sprite reaches to either side, with its shadow.
    pub fn reach(&self) -> Point {
        self.middle()
    }

    pub fn length(&self) -> f32 {
        2.0 * self.half.x.max(self.half.y)
    }

    /// The distance from the centre to the farthest point.
    pub fn radius(&self) -> f32 {
        self.outline.iter().map(|point| point.length()).fold(0.0, f32::max) + 0.5
    }

    /// Interpolates between the four nearest texels; transparent outside.
    #[inline]
    pub fn sample(&self, at: Point) -> Texel {
        let Point { x, y } = at + self.middle();
        let (column, row) = (x as usize, y as usize);
        if x < 0.0 || y < 0.0 || column >= self.width - 1 || row >= self.height - 1 {
            return Texel::default();
        }
        let blend = |from: Texel, to: Texel, share: f32| {
            Texel(std::array::from_fn(|channel| from.0[channel] + (to.0[channel] - from.0[channel]) * share))
        };
        let along = |start: usize| blend(self.texels[start], self.texels[start + 1], x - column as f32);
        let start = row * self.width + column;
        blend(along(start), along(start + self.width), y - row as f32)
    }

    /// The sprite without its margin, in the colours that `shade` gives.
    pub fn picture(&self, shade: impl Fn(Texel) -> Color) -> RgbaImage {
        let [width, height] = [self.width, self.height].map(|side| (side - 2 * self.margin) as u32);
        RgbaImage::from_fn(width, height, |x, y| {
            let texel = self.texels[(y as usize + self.margin) * self.width + x as usize + self.margin];
            let Color([red, green, blue]) = shade(texel);
            Rgba([red, green, blue, texel.alpha()].map(|value| (value * 255.0 + 0.5) as u8))
        })
    }
}

/// Heights that rise as a flattened quarter circle over `width_px` from every edge.
fn bevel(alpha: &Plane, width_px: f32) -> Plane {
    let (width, height) = alpha.dimensions();
    if width_px <= 0.0 {
        return Plane::new(width, height);
    }
    let outside = GrayImage::from_fn(width, height, |x, y| Luma([u8::from(alpha[(x, y)][0] < 0.5)]));
    let squared_distances = euclidean_squared_distance_transform(&outside);
    Plane::from_fn(width, height, |x, y| {
        let to_go = (1.0 - (squared_distances[(x, y)][0] as f32).sqrt() / width_px).max(0.0);
        Luma([0.7 * width_px * (1.0 - to_go * to_go).sqrt()])
    })
}
