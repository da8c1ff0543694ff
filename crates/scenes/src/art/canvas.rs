//! A transparent sheet to draw on, with the origin at its centre.

use tiny_skia::{
    BlendMode, FillRule, FilterQuality, GradientStop, LineCap, LineJoin, Paint, Pixmap, PixmapPaint, RadialGradient,
    Shader, SpreadMode, Stroke, Transform,
};

use super::shape::{At, Shape};
use crate::color::Color;
use crate::dice::Dice;
use crate::geometry::Point;

/// Drawings lie within one unit of the origin. The rest is room for strokes and chance.
const REACH: f32 = 1.15;

#[derive(Clone)]
pub(super) struct Canvas {
    pub pixmap: Pixmap,
    pub px_per_unit: f32,
    blend: BlendMode,
}

fn skia(Color([red, green, blue]): Color, alpha: f32) -> tiny_skia::Color {
    let byte = |value: f32| (value * 255.0 + 0.5) as u8;
    tiny_skia::Color::from_rgba8(byte(red), byte(green), byte(blue), byte(alpha))
}

impl Canvas {
    /// A sheet on which the two units from -1 to 1 take `length_px` pixels.
    pub fn new(length_px: f32) -> Self {
        let side = (length_px * REACH) as u32 + 4;
        let pixmap = Pixmap::new(side, side).expect("the side is not zero");
        Self { pixmap, px_per_unit: length_px / 2.0, blend: BlendMode::SourceOver }
    }

    fn pixels_from_units(&self) -> Transform {
        let middle = self.pixmap.width() as f32 / 2.0;
        Transform::from_scale(self.px_per_unit, self.px_per_unit).post_translate(middle, middle)
    }

    /// From now on, paint lands only on what is drawn already.
    pub fn keep_outline(&mut self) {
        self.blend = BlendMode::SourceAtop;
    }

    fn paint(&mut self, shape: &Shape, shader: Shader, blend_mode: BlendMode) {
        let Some(path) = &shape.0 else { return };
        let (paint, transform) = (Paint { shader, blend_mode, ..Paint::default() }, self.pixels_from_units());
        self.pixmap.fill_path(path, &paint, FillRule::Winding, transform, None);
    }

    pub fn fill(&mut self, shape: &Shape, color: Color) {
        self.wash(shape, color, 1.0);
    }

    pub fn wash(&mut self, shape: &Shape, color: Color, alpha: f32) {
        self.paint(shape, Shader::SolidColor(skia(color, alpha)), self.blend);
    }

    pub fn erase(&mut self, shape: &Shape) {
        self.paint(shape, Shader::SolidColor(tiny_skia::Color::BLACK), BlendMode::DestinationOut);
    }

    pub fn stroke(&mut self, shape: &Shape, width: f32, color: Color) {
        let pen = Stroke { width, line_cap: LineCap::Round, line_join: LineJoin::Round, ..Stroke::default() };
        self.fill(&Shape(shape.0.as_ref().and_then(|path| path.stroke(&pen, self.px_per_unit))), color);
    }

    /// Fills with a highlight and a darker rim, so that the shape looks round.
    pub fn model(&mut self, shape: &Shape, color: Color) {
        let Some(bounds) = shape.0.as_ref().and_then(|path| path.bounds().to_non_zero_rect()) else { return };
        let shape_from_disc = Transform::from_bbox(bounds);
        let shades = [(0.0, color.paler(0.32)), (0.45, color), (1.0, color * 0.6)];
        let stops = shades.map(|(at, shade)| GradientStop::new(at, skia(shade, 1.0))).to_vec();
        let highlight = tiny_skia::Point::from_xy(0.38, 0.32);
        let shader = RadialGradient::new(highlight, 0.0, highlight, 0.75, stops, SpreadMode::Pad, shape_from_disc);
        self.paint(shape, shader.unwrap_or(Shader::SolidColor(skia(color, 1.0))), self.blend);
    }

    /// Pastes another sheet, pixel for pixel.
    pub fn stamp(&mut self, other: &Self, (x, y): At) {
        let corner = |at: f32| at * self.px_per_unit + (self.pixmap.width() as f32 - other.pixmap.width() as f32) / 2.0;
        let paint = PixmapPaint { blend_mode: self.blend, quality: FilterQuality::Bilinear, opacity: 1.0 };
        let shift = Transform::from_translate(corner(x), corner(y));
        self.pixmap.draw_pixmap(0, 0, other.pixmap.as_ref(), &paint, shift, None);
    }

    /// Varies the brightness by about `depth`, in `cycles` a unit across and down.
    pub fn mottle(&mut self, dice: &mut Dice, depth: f32, cycles: At) {
        let (noise, side) = (dice.noise(), self.pixmap.width() as usize);
        for (index, pixel) in self.pixmap.data_mut().chunks_exact_mut(4).enumerate().filter(|(_, pixel)| pixel[3] > 0) {
            let unit = |at: usize| (at as f32 + 0.5 - side as f32 / 2.0) / self.px_per_unit;
            let at = Point::new(unit(index % side), unit(index / side)).stretched(cycles.0, cycles.1);
            let (gain, alpha) = (1.0 + depth * noise.cloudy(at), pixel[3]);
            pixel[..3].iter_mut().for_each(|value| *value = ((f32::from(*value) * gain) as u8).min(alpha));
        }
    }
}
