//! The answer: labelled boxes in the caller's coordinates.

use std::collections::BTreeMap;

use alcon_boxes::{Object, PixelBox};
use glam::Vec2;
use image::{Pixel, RgbImage, RgbaImage};
use rayon::prelude::*;

use super::Options;
use super::frame::Frame;
use super::group::Membership;
use super::instance::Instance;
use super::mask::Region;
use crate::geometry::wrap_angle;
use crate::grid::{Grid, point};
use crate::numbers::median;

/// The objects of one picture.
#[derive(Debug, Clone, Default)]
pub struct Detection {
    /// Ordered by label, then from top to bottom. Label 0 has the most copies.
    pub objects: Vec<Object>,
    /// The visible part of each object.
    parts: Vec<(Frame, Region)>,
}

impl Detection {
    pub(super) fn new(frame: Frame, instances: &[Instance], members: &[Membership], options: &Options) -> Self {
        let confidence = |index: usize| round(instances[index].evidence, 1000.0);
        let place = |instance: &Instance| {
            let region = instance.region();
            let exact = options.exact_mask().map(|mask| frame.exact_box(&region, mask));
            (exact.unwrap_or_else(|| frame.box_to_source(region.bounds())), region)
        };
        let (boxes, regions): (Vec<PixelBox>, Vec<Region>) = instances.par_iter().map(place).unzip();
        let mut kinds: BTreeMap<usize, Vec<(PixelBox, usize)>> = BTreeMap::new();
        for index in (0..instances.len()).filter(|&index| confidence(index) >= options.min_confidence) {
            kinds.entry(members[index].kind).or_default().push((boxes[index], index));
        }
        let mut kinds: Vec<_> = kinds.into_values().filter(|copies| copies.len() >= options.min_copies).collect();
        kinds.iter_mut().for_each(|copies| copies.sort_by_key(|(bounds, _)| (bounds.y1, bounds.x1)));
        kinds.sort_by_key(|copies| (std::cmp::Reverse(copies.len()), copies[0].0.y1, copies[0].0.x1));

        let mut detection = Self::default();
        for (label, copies) in kinds.iter().enumerate() {
            let usual_area = median(copies.iter().map(|copy| instances[copy.1].shape.area));
            let merit = |index: usize| {
                let Instance { evidence, visible_share, shape, .. } = &instances[index];
                let oddness = (shape.area / usual_area).ln().abs();
                1.5 * evidence + visible_share + 0.7 * members[index].likeness - 0.5 * oddness
            };
            let best = copies.iter().map(|copy| copy.1).max_by(|&a, &b| merit(a).total_cmp(&merit(b))).unwrap_or(0);
            for &(bounds, index) in copies {
                let instance = &instances[index];
                let angle = round(wrap_angle(members[best].turn_rad - members[index].turn_rad).to_degrees(), 10.0);
                detection.objects.push(Object {
                    label: label as u32,
                    representative: index == best,
                    bounds,
                    confidence: confidence(index),
                    center: frame.to_source(instance.centre()).to_array().map(|value| round(value, 10.0)),
                    angle: if angle == -180.0 { 180.0 } else { angle },
                    // The outline is not known to within a pixel, so the last few percent mean nothing.
                    visible: if instance.visible_share > 0.96 { 1.0 } else { round(instance.visible_share, 100.0) },
                    scale: None,
                });
                detection.parts.push((frame, regions[index].clone()));
            }
        }
        detection
    }

    /// Cuts `objects[index]` out of the picture it was found in, with its visible part as alpha.
    pub fn cutout(&self, image: &RgbImage, index: usize) -> RgbaImage {
        let (bounds, (frame, region)) = (self.objects[index].bounds, &self.parts[index]);
        let [x1, y1, x2, y2] = region.bounds();
        let mut coverage = Grid::filled(x2 - x1 + 3, y2 - y1 + 3, 0.0);
        region.pixels().for_each(|(x, y)| coverage[(x - x1 + 1, y - y1 + 1)] = 1.0);
        RgbaImage::from_fn(bounds.width(), bounds.height(), |x, y| {
            let (x, y) = (bounds.x1 + x, bounds.y1 + y);
            let at = frame.to_working(Vec2::new(x as f32, y as f32)) - point(x1, y1) + 1.0;
            let mut pixel = image.get_pixel(x, y).to_rgba();
            pixel[3] = if coverage.sample(at) >= 0.5 { u8::MAX } else { 0 };
            pixel
        })
    }
}

/// Rounds to a whole number of `1 / steps`, and never to minus zero.
fn round(value: f32, steps: f64) -> f64 {
    (f64::from(value) * steps).round() / steps + 0.0
}
