//! Paints the ground and then the copies from the bottom up, and notes which copy shows at each pixel.

use rayon::prelude::*;

use crate::color::Color;
use crate::geometry::{Area, Point};
use crate::ground::Surface;
use crate::layout::Piece;
use crate::light::{Light, shade};

/// Rows that one thread paints at a time.
const BAND_ROWS: usize = 32;

/// The table as the camera finds it, row by row.
pub(crate) struct Composition {
    pub colors: Vec<Color>,
    /// One more than the index of the piece that shows; 0 is ground.
    pub owners: Vec<u16>,
    /// The pixels that each piece would cover if it lay alone on an endless table.
    pub whole_areas: Vec<usize>,
}

pub(crate) fn compose(width: usize, height: usize, surface: &Surface, pieces: &[Piece], light: &Light) -> Composition {
    let layers: Vec<Layer> = pieces.iter().map(|piece| Layer::new(piece, light)).collect();
    let (mut colors, mut owners) = (vec![Color::default(); width * height], vec![0; width * height]);
    let bands = colors.par_chunks_mut(width * BAND_ROWS).zip(owners.par_chunks_mut(width * BAND_ROWS));
    bands.enumerate().for_each(|(band, (colors, owners))| {
        let top = band * BAND_ROWS;
        for (y, row) in (top..).zip(colors.chunks_mut(width)) {
            row.iter_mut().zip(0..).for_each(|(color, x)| *color = surface.color_at(Point::new(x as f32, y as f32)));
        }
        let last = Point::new((width - 1) as f32, (top + colors.len() / width - 1) as f32);
        for (owner, layer) in (1..).zip(&layers) {
            let Area { min, max } = layer.bounds;
            let min = Point::new(min.x.max(0.0), min.y.max(top as f32));
            for (x, y) in (Area { min, max: Point::new(max.x.min(last.x), max.y.min(last.y)) }).grid(1.0) {
                let index = (y as usize - top) * width + x as usize;
                if layer.paint(&mut colors[index], Point::new(x as f32, y as f32), light) {
                    owners[index] = owner;
                }
            }
        }
    });
    Composition { colors, owners, whole_areas: layers.par_iter().map(Layer::whole_area).collect() }
}

/// A piece, with what the light and the camera make of it. Steps are in the artwork's coordinates.
struct Layer<'a> {
    piece: &'a Piece<'a>,
    bounds: Area,
    lamp: Point,
    shadow_step: Point,
    /// From the face to the foot of a thick thing.
    side_step: Option<Point>,
}

impl<'a> Layer<'a> {
    fn new(piece: &'a Piece, light: &Light) -> Self {
        let (pose, sprite) = (&piece.pose, piece.sprite);
        let length = sprite.length() * pose.scale.x;
        let thickness = length * sprite.finish.thickness * if light.real { 1.0 } else { 0.3 };
        let shadow = light.from * -(1.0 + 0.008 * length + 1.2 * thickness);
        // The camera sees the sides that face the middle of the picture, and a little of the near ones.
        let inwards = pose.center * (-0.8 / pose.tilt.origin.length()) + Point::new(0.0, 0.2);
        Self {
            piece,
            bounds: pose.bounds(sprite.reach()).grown(1.3 * shadow.length()),
            lamp: light.in_artwork(pose.axis),
            shadow_step: pose.art_step(shadow),
            side_step: (light.real && thickness > 1.0).then(|| pose.art_step(inwards * thickness)),
        }
    }

    fn side_alpha(&self, at: Point) -> f32 {
        self.side_step.map_or(0.0, |step| self.piece.alpha(at - step).max(self.piece.alpha(at - step * 0.5)))
    }

    /// Paints one pixel, and tells whether the piece covers it.
    fn paint(&self, color: &mut Color, pixel: Point, light: &Light) -> bool {
        let Piece { sprite, pose, wear, .. } = self.piece;
        let at = pose.art_from_image(pixel);
        let texel = sprite.sample(at);
        let face = if texel.alpha() > 0.0 { texel.alpha() * wear.remaining(at) } else { 0.0 };
        let mut side = 0.0;
        if face < 1.0 {
            let shadow = sprite.sample(at - self.shadow_step).shadow();
            if shadow > 0.0 {
                *color = *color * (1.0 - light.shadow * shadow * wear.remaining(at - self.shadow_step));
            }
            side = self.side_alpha(at);
            if let Some(step) = self.side_step.filter(|_| side > 0.0) {
                let (foot, middle) = (sprite.sample(at - step), sprite.sample(at - step * 0.5));
                let edge = if foot.alpha() > middle.alpha() { foot } else { middle };
                *color = color.towards(edge.color() * 0.58, side);
            }
        }
        if face > 0.0 {
            let lit = shade(wear.apply(texel.color(), at), texel, sprite.finish.gloss, self.lamp);
            *color = color.towards(light.add_glare(lit, sprite.finish.gloss, pixel), face);
        }
        face.max(side) >= 0.5
    }

    fn whole_area(&self) -> usize {
        let covers = |&(x, y): &(i32, i32)| {
            let at = self.piece.pose.art_from_image(Point::new(x as f32, y as f32));
            self.piece.alpha(at) >= 0.5 || self.side_alpha(at) >= 0.5
        };
        self.bounds.grid(1.0).filter(covers).count()
    }
}
