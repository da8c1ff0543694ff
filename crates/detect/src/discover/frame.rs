//! The reduced picture on which the detector works, and the way back to the caller's pixels.

use alcon_boxes::PixelBox;
use fast_image_resize::images::{TypedImage, TypedImageRef};
use fast_image_resize::pixels::{U8, U8x3};
use fast_image_resize::{FilterType, PixelTrait, ResizeAlg, ResizeOptions, Resizer};
use glam::{UVec2, Vec2, Vec3A};
use image::GrayImage;
use rayon::prelude::*;

use super::mask::{Mask, Region, Run, Touch};
use crate::grid::{Grid, point};
use crate::search::layer::Pixels;

/// A picture is first reduced to about this many pixels.
pub const WORKING_PIXELS: f32 = 200_000.0;
/// Small objects need more, but never get more than this.
pub const MOST_PIXELS: f32 = 4_000_000.0;

/// A picture is reduced in this many bands, whatever the number of threads.
const BANDS: usize = 4;

/// A part of the caller's picture, at a size of our choosing.
#[derive(Debug, Clone, Copy)]
pub struct Frame {
    part: PixelBox,
    resizing: ResizeAlg,
    pub width: usize,
    pub height: usize,
}

impl Frame {
    /// Shows `part` in about `pixels` pixels, or as it is if it has fewer.
    pub fn new(part: PixelBox, pixels: f32) -> Self {
        let size = Vec2::new(part.width() as f32, part.height() as f32);
        let reduced = (size * (pixels / (size.x * size.y)).sqrt().min(1.0)).round().max(Vec2::ONE);
        let resizing = ResizeAlg::Convolution(FilterType::Bilinear);
        Self { part, resizing, width: reduced.x as usize, height: reduced.y as usize }
    }

    /// The same frame, filled in a quicker and rougher way.
    pub fn resized_by(self, resizing: ResizeAlg) -> Self {
        Self { resizing, ..self }
    }

    pub fn pixels(&self) -> f32 {
        (self.width * self.height) as f32
    }

    /// How many of the caller's pixels one of ours spans, across and down.
    pub fn reduction(&self) -> Vec2 {
        Vec2::new(self.part.width() as f32 / self.width as f32, self.part.height() as f32 / self.height as f32)
    }

    pub fn to_source(self, at: Vec2) -> Vec2 {
        (at + 0.5) * self.reduction() - 0.5 + self.origin()
    }

    pub fn to_working(self, at: Vec2) -> Vec2 {
        (at - self.origin() + 0.5) / self.reduction() - 0.5
    }

    /// The caller's pixels that the first and last of ours, `[x1, y1, x2, y2]`, cover.
    pub fn box_to_source(&self, [x1, y1, x2, y2]: [usize; 4]) -> PixelBox {
        let edge = |x: usize, y: usize| (Vec2::new(x as f32, y as f32) * self.reduction() + self.origin()).round();
        let last = (edge(x2 + 1, y2 + 1).as_uvec2() - 1).min([self.part.x2, self.part.y2].into());
        let first = edge(x1, y1).as_uvec2().min(last);
        [first.x, first.y, last.x, last.y].into()
    }

    /// The box of a region, to the pixel: each side moves to its last black pixel in `mask`.
    pub fn exact_box(&self, region: &Region, mask: &GrayImage) -> PixelBox {
        let bounds = region.bounds();
        let rough: [u32; 4] = self.box_to_source(bounds).into();
        let side = |side: usize| {
            let axis = side % 2;
            let [x1, y1, x2, y2] = region.filtered(|x, y| [x, y][axis] == bounds[side]).bounds();
            let near = self.box_to_source([x1.saturating_sub(1), y1.saturating_sub(1), x2 + 1, y2 + 1]);
            self.own_box(region, mask, near).map_or(rough[side], |own| own[side])
        };
        std::array::from_fn(side).into()
    }

    /// The box of the black pixels in `window`, less those of a neighbour that reaches into it.
    fn own_box(&self, region: &Region, mask: &GrayImage, window: PixelBox) -> Option<[u32; 4]> {
        let corner = [window.x1, window.y1];
        let is_black = |x: usize, y: usize| mask[(window.x1 + x as u32, window.y1 + y as u32)][0] < 128;
        let black = Grid::from_fn(window.width() as usize, window.height() as usize, is_black);
        let is_held = |run: &&Run| {
            region.holds(self.to_working(UVec2::from(corner).as_vec2() + point((run.start + run.end) / 2, run.y)))
        };
        let mut parts = black.regions(true, Touch::Corners);
        parts.retain(|part| 4 * part.runs.iter().filter(is_held).count() >= part.runs.len());
        let bounds = parts.into_iter().reduce(|all, part| all.joined(&part))?.bounds();
        Some(std::array::from_fn(|side| corner[side % 2] + bounds[side] as u32))
    }

    pub fn colour(&self, image: &Pixels) -> Grid<Vec3A> {
        self.reduce::<U8x3, _, _>(image, image.dimensions(), |rgb| Vec3A::from_array(rgb.map(f32::from)))
    }

    /// The pixels that a contest mask, in which objects are black, gives to objects. A third of a pixel is
    /// enough, so that a thin leg survives the reduction.
    pub fn objects(&self, mask: &GrayImage) -> Mask {
        self.reduce::<U8, _, _>(mask, mask.dimensions(), |[grey]| grey < 200)
    }

    fn origin(&self) -> Vec2 {
        Vec2::new(self.part.x1 as f32, self.part.y1 as f32)
    }

    /// The untyped `resize` would compile the kernels of all 13 pixel types.
    fn reduce<P: PixelTrait, const BYTES: usize, T: Copy + Default + Send>(
        &self,
        bytes: &[u8],
        (width, height): (u32, u32),
        convert: impl Fn([u8; BYTES]) -> T + Sync,
    ) -> Grid<T> {
        let source = TypedImageRef::<P>::from_buffer(width, height, bytes).expect("an image holds all its pixels");
        let (mut reduced, rows) = (Grid::filled(self.width, self.height, T::default()), self.height.div_ceil(BANDS));
        let source_y =
            |y: usize| f64::from(self.part.y1) + (y * self.part.height() as usize) as f64 / self.height as f64;
        reduced.data.par_chunks_mut(rows * self.width).enumerate().for_each(|(index, band)| {
            let (count, mut bytes) = (band.len() / self.width, vec![0; band.len() * BYTES]);
            let (top, bottom) = (source_y(index * rows), source_y(index * rows + count));
            let options = ResizeOptions::new().resize_alg(self.resizing);
            let options = options.crop(self.part.x1.into(), top, self.part.width().into(), bottom - top);
            let mut view = TypedImage::from_buffer(self.width as u32, count as u32, &mut bytes).expect("they fit");
            Resizer::new().resize_typed(&source, &mut view, &options).expect("the part lies inside the picture");
            band.iter_mut().zip(bytes.as_chunks().0).for_each(|(out, &pixel)| *out = convert(pixel));
        });
        reduced
    }
}
