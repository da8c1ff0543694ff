//! A template's pixels and mask, with a margin, at every level.

use glam::Vec2;
use image::{GrayImage, Luma, RgbImage};

use crate::geometry::Pose;
use crate::search::layer::{BORDER, Layer, Plane, Pyramid, borrow};
use crate::search::sample::values_at;
use crate::{Error, PixelBox};

/// No level shows the template with a smaller radius than this, in its own pixels.
const LEAST_RADIUS_PX: f32 = 7.0;
/// A blurred mask is at least this where no outside pixel is mixed in.
pub(super) const SOLID: f32 = 250.0;

/// The pixels that belong to a template.
pub(super) struct Region<'a> {
    pub image: &'a RgbImage,
    /// With the least value that counts as covered. `None` if the whole picture is the template.
    mask: Option<(&'a GrayImage, u8)>,
    pub bounds: PixelBox,
}

impl<'a> Region<'a> {
    pub fn new(image: &'a RgbImage, mask: Option<&'a GrayImage>) -> Result<Self, Error> {
        if let Some(mask) = mask.filter(|mask| mask.dimensions() != image.dimensions()) {
            return Err(Error::MaskSize { mask: mask.dimensions(), image: image.dimensions() });
        }
        let mask = mask.map(|mask| (mask, mask.iter().max().map_or(1, |most| most.div_ceil(2).max(1))));
        let mut region = Self { image, mask, bounds: [0; 4].into() };
        let boxes = region.row_ends().map(|(x, y)| [x, y, x, y]);
        let bounds = boxes.reduce(|a, b| [a[0].min(b[0]), a[1].min(b[1]), a[2].max(b[2]), a[3].max(b[3])]);
        region.bounds = bounds.ok_or(Error::BlankTemplate)?.into();
        Ok(region)
    }

    pub fn contains(&self, x: u32, y: u32) -> bool {
        match self.mask {
            Some((mask, least)) => mask.get_pixel_checked(x, y).is_some_and(|value| value[0] >= least),
            None => x < self.image.width() && y < self.image.height(),
        }
    }

    /// The first and the last pixel of each row that has any.
    pub fn row_ends(&self) -> impl Iterator<Item = (u32, u32)> + '_ {
        (0..self.image.height()).flat_map(move |y| {
            let row = || (0..self.image.width()).filter(move |&x| self.contains(x, y));
            [row().next(), row().next_back()].into_iter().flatten().map(move |x| (x, y))
        })
    }

    pub fn radius(&self) -> f32 {
        (self.bounds.width() as f32).hypot(self.bounds.height() as f32) / 2.0
    }
}

/// The region's bounds and a margin. Past the template's border its last pixels repeat: a tight crop then keeps its
/// outermost edges at the coarse levels too.
pub(super) struct Canvas {
    pub picture: Pyramid,
    pub mask: Option<Pyramid>,
    pub coarsest: usize,
    /// Where the template's pixel (0, 0) lies at level 0.
    pub origin: Vec2,
    /// The template's width and height.
    size: Vec2,
}

impl Canvas {
    pub fn new(region: &Region, in_colour: bool) -> Self {
        let (image, bounds) = (region.image, region.bounds);
        let coarsest = (region.radius() / LEAST_RADIUS_PX).log2().max(0.0) as usize;
        let margin = (1 << coarsest) * if region.mask.is_some() { 2 } else { 1 } + 2;
        let (width, height) = (bounds.width() + 2 * margin, bounds.height() + 2 * margin);
        let mut padded = Vec::with_capacity(3 * width as usize * height as usize);
        for y in 0..height {
            let y = (bounds.y1 + y).saturating_sub(margin).min(image.height() - 1);
            let row = &image.as_raw().as_chunks::<3>().0[(y * image.width()) as usize..][..image.width() as usize];
            let (first, last) = (bounds.x1.saturating_sub(margin), (bounds.x2 + margin).min(image.width() - 1));
            (0..margin + first - bounds.x1).for_each(|_| padded.extend(row[0]));
            padded.extend(row[first as usize..=last as usize].as_flattened());
            (last..bounds.x2 + margin).for_each(|_| padded.extend(row[last as usize]));
        }
        let padded = RgbImage::from_raw(width, height, padded).expect("every row has the padded width");
        let mask = region.mask.map(|_| {
            let covers = |x: u32, y: u32| {
                region.contains((bounds.x1 + x).wrapping_sub(margin), (bounds.y1 + y).wrapping_sub(margin))
            };
            let sharp = GrayImage::from_fn(width, height, |x, y| Luma([255 * u8::from(covers(x, y))]));
            // Without the blur, the outline's normals would follow the stairs of its pixels.
            let soft = imageproc::filter::box_filter(&sharp, 1, 1);
            let copy =
                |(): &mut (), y, row: &mut [u8]| row.copy_from_slice(&soft.as_raw()[y * row.len()..][..row.len()]);
            Pyramid::above(
                Layer { planes: vec![Plane::blank(width as usize, height as usize).with_rows(copy)] },
                0,
                coarsest,
            )
        });
        Self {
            picture: Pyramid::new(&borrow(&padded), in_colour, 0, coarsest),
            mask,
            coarsest,
            origin: margin as f32 - Vec2::new(bounds.x1 as f32, bounds.y1 as f32),
            size: Vec2::new(image.width() as f32, image.height() as f32),
        }
    }

    /// Where a position of the template's own picture lies at a level.
    pub fn at_level(&self, position: Vec2, level: usize) -> Vec2 {
        Pose::rigid(position + self.origin, 0.0).enlarged(0.5f32.powi(level as i32)).center
    }

    /// The inverse of [`Self::at_level`].
    pub fn in_template(&self, place: Vec2, level: usize) -> Vec2 {
        Pose::rigid(place, 0.0).enlarged((1 << level) as f32).center - self.origin
    }

    /// The corners of the template's picture at a level, `inset_px` full-size pixels inside its outermost centres.
    pub fn frame(&self, level: usize, inset_px: f32) -> [Vec2; 2] {
        [self.at_level(Vec2::splat(inset_px), level), self.at_level(self.size - 1.0 - inset_px, level)]
    }

    /// How far the mask covers each place of a level, from 0 to 255.
    pub fn coverage(&self, level: usize, places: &[Vec2]) -> Vec<f32> {
        match &self.mask {
            Some(mask) => values_at(&mask.layer(level).planes[0], places),
            None => {
                let frame = self.frame(level, 0.0);
                places.iter().map(|&place| 255.0 * f32::from(is_within(frame, place))).collect()
            }
        }
    }

    /// About `count` places on a grid, none closer than a pixel, that show nothing but the template if any do.
    pub fn places(&self, level: usize, count: usize) -> Vec<Vec2> {
        let (layer, [first, last]) = (self.picture.layer(level), self.frame(level, 0.0));
        let first = first.max(Vec2::ZERO);
        let span = [last[0].min(layer.width() as f32) - first[0], last[1].min(layer.height() as f32) - first[1]];
        let covered = |mask: &Pyramid| {
            let sum: u64 = mask.layer(level).planes[0].values.iter().map(|&value| u64::from(value)).sum();
            sum as f32 / 255.0
        };
        let pitch = (self.mask.as_ref().map_or(span[0] * span[1], covered) / count as f32).sqrt().max(1.0);
        let [columns, rows] = span.map(|span| (span / pitch) as usize + 1);
        let at = |axis: usize, index: usize, of: usize| {
            first[axis] + span[axis] / 2.0 + (index as f32 - (of - 1) as f32 / 2.0) * pitch
        };
        let grid: Vec<Vec2> =
            (0..rows).flat_map(|y| (0..columns).map(move |x| Vec2::new(at(0, x, columns), at(1, y, rows)))).collect();
        if self.mask.is_none() {
            return grid;
        }
        let coverage = self.coverage(level, &grid);
        let least = coverage.iter().fold(0.0, |most: f32, &value| most.max(value)) * SOLID / 255.0;
        grid.into_iter().zip(coverage).filter(|&(_, value)| value >= least).map(|(place, _)| place).collect()
    }

    /// A level with everything outside the mask painted black or white, whichever shows the outline better.
    pub fn silhouetted(&self, level: usize) -> Layer {
        let layer = self.picture.layer(level);
        let Some(mask) = self.mask.as_ref().map(|mask| &mask.layer(level).planes[0]) else { return layer.clone() };
        let paint = |plane: &Plane| {
            let pairs = plane.values.iter().zip(&mask.values);
            let lightness: i64 = pairs.map(|(&value, &cover)| (i64::from(value) - 128) * i64::from(cover)).sum();
            let ground = if lightness > 0 { 0 } else { 255 };
            Plane::blank(plane.width, plane.height).with_rows(|(), y, row| {
                let pairs = plane.bordered(BORDER, y + BORDER).iter().zip(mask.bordered(BORDER, y + BORDER));
                for (painted, (&value, &cover)) in row.iter_mut().zip(pairs) {
                    *painted = ((u16::from(value) * u16::from(cover) + ground * u16::from(255 - cover)) / 255) as u8;
                }
            })
        };
        Layer { planes: layer.planes.iter().map(paint).collect() }
    }
}

pub(super) fn is_within([first, last]: [Vec2; 2], at: Vec2) -> bool {
    (at.cmpge(first) & at.cmple(last)).all()
}
