//! A picture of each stage, for whoever asks to see them.

use glam::{Vec2, Vec3A};
use image::{Rgb, RgbImage};
use imageproc::drawing::draw_line_segment_mut;

use super::Observer;
use super::ground::Cover;
use super::instance::Instance;
use super::picture::Picture;
use super::relief::{Relief, USUAL_STRENGTH};
use super::shape::{SPACING_PX, Shape};
use crate::grid::{Grid, point};

pub struct Stages<'a>(pub Option<Observer<'a>>);

/// A bright colour that differs from those of the nearby indices.
fn tint(index: usize) -> Vec3A {
    let hue = index as f32 * 0.381_966 * std::f32::consts::TAU;
    Vec3A::from_array([0.0, 2.1, 4.2].map(|phase: f32| (128.0 + 200.0 * (hue + phase).cos()).clamp(0.0, 255.0)))
}

fn to_rgb(colour: Vec3A) -> Rgb<u8> {
    Rgb(colour.to_array().map(|value| value as u8))
}

fn to_image(colour: &Grid<Vec3A>) -> RgbImage {
    RgbImage::from_fn(colour.width as u32, colour.height as u32, |x, y| to_rgb(colour[(x as usize, y as usize)]))
}

impl Stages<'_> {
    /// The ground in dark blue, and enclosed spaces of its colour in violet.
    pub fn ground(&mut self, picture: &Picture) {
        let Some(observer) = &mut self.0 else { return };
        let shown = picture.full().colour.zip(&picture.cover, |colour, cover| match cover {
            Cover::Ground => colour * 0.25 + Vec3A::new(0.0, 10.0, 70.0),
            Cover::Doubtful => colour.lerp(Vec3A::new(190.0, 90.0, 255.0), 0.6),
            Cover::Thing => colour,
        });
        observer("ground", to_image(&shown));
    }

    /// The segments in tints, and the outlines in white.
    pub fn relief(&mut self, picture: &Picture) {
        let (Some(observer), Some(Relief { cues, segments, .. })) = (&mut self.0, &picture.relief) else { return };
        let mut shown = picture.full().colour.map(|colour| colour * 0.6);
        for (index, (colour, cue)) in shown.data.iter_mut().zip(&cues.data).enumerate() {
            let tinted = segments
                .at(USUAL_STRENGTH, index)
                .map_or(*colour * 0.4, |segment| *colour + tint(segment as usize) * 0.3);
            *colour = tinted.lerp(Vec3A::splat(255.0), cue.outline);
        }
        observer("relief", to_image(&shown));
    }

    pub fn outlines<'a>(&mut self, name: &str, picture: &Picture, shapes: impl Iterator<Item = &'a Shape>) {
        let Some(observer) = &mut self.0 else { return };
        let mut image = to_image(&picture.full().colour.map(|colour| colour * 0.45));
        for (index, shape) in shapes.enumerate() {
            for rim in shape.rim() {
                let half: Vec2 = rim.outward.perp() * SPACING_PX / 2.0;
                draw_line_segment_mut(
                    &mut image,
                    (rim.at - half).round().into(),
                    (rim.at + half).round().into(),
                    to_rgb(tint(index)),
                );
            }
        }
        observer(name, image);
    }

    /// Each object's visible part, in the colour of its label.
    pub fn parts(&mut self, name: &str, picture: &Picture, instances: &[Instance], label: impl Fn(usize) -> usize) {
        let Some(observer) = &mut self.0 else { return };
        let mut shown = picture.full().colour.map(|colour| colour * 0.45);
        for (index, instance) in instances.iter().enumerate() {
            let inner = instance.visible.eroded(1);
            for at in instance.region().pixels() {
                let is_inner = inner.nearest(point(at.0, at.1) - instance.corner.as_vec2()) == Some(true);
                shown[at] = picture.full().colour[at].lerp(tint(label(index)), if is_inner { 0.4 } else { 1.0 });
            }
        }
        observer(name, to_image(&shown));
    }
}
