//! The colours of a template, read from the full-size picture.

use glam::{UVec2, Vec2};
use image::Rgb;

use super::canvas::Region;
use crate::geometry::Pose;
use crate::search::layer::Pixels;

/// The template's colours are surveyed at about this many pixels.
const SURVEYED: f32 = 900.0;
/// The most swatches of each sort that are kept.
const KEPT: usize = 64;
/// Added to a colour's brightness, so that the noise of dark pixels has no hue.
const DARK: f32 = 90.0;
/// A pixel this far from grey is coloured. A white page under a warm lamp stays below it.
const COLOURED: f32 = 0.075;
/// A template has colour if this share of it is coloured.
const COLOURED_SHARE: f32 = 0.01;
/// A tint agrees if it is off by no more than a change of lamp, plus this share of its distance from grey.
const TOLERANCE: (f32, f32) = (0.04, 0.3);

/// A colour without its brightness. Grey is zero, and a pure, bright primary is about 0.6 long.
#[derive(Debug, Clone, Copy)]
struct Tint([f32; 3]);

impl Tint {
    const GREY: Self = Self([0.0; 3]);

    fn of(colour: &Rgb<u8>) -> Self {
        let sum = brightness(colour);
        Self(colour.0.map(|part| (f32::from(part) - sum / 3.0) / (sum + DARK)))
    }

    fn gap(self, other: Self) -> f32 {
        self.0.iter().zip(other.0).map(|(own, other)| (own - other).powi(2)).sum::<f32>().sqrt()
    }

    fn is_coloured(self) -> bool {
        self.gap(Self::GREY) > COLOURED
    }
}

fn brightness(colour: &Rgb<u8>) -> f32 {
    colour.0.into_iter().map(f32::from).sum()
}

/// Places in a template and their colours.
#[derive(Debug, Clone)]
pub(in crate::search) struct Swatches {
    /// An even sample of the whole template.
    all: Vec<(Vec2, Rgb<u8>)>,
    /// An even sample of its coloured areas; empty if it has no colour.
    coloured: Vec<(Vec2, Rgb<u8>)>,
}

impl Swatches {
    /// Positions are those of the template's picture.
    pub(super) fn new(region: &Region) -> Self {
        let bounds = region.bounds;
        let pitch = (bounds.width() as f32 * bounds.height() as f32 / SURVEYED).sqrt().ceil() as u32;
        let steps = |first: u32, last: u32| (first + (last - first) % pitch / 2..=last).step_by(pitch as usize);
        let grid = steps(bounds.y1, bounds.y2).flat_map(|y| steps(bounds.x1, bounds.x2).map(move |x| (x, y)));
        let all: Vec<_> = grid.filter(|&(x, y)| region.contains(x, y)).collect();
        // Fringes along edges and hairlines are no areas.
        let is_coloured_area = |&(x, y): &(u32, u32)| {
            let around = [(x, y), (x.wrapping_sub(2), y), (x + 2, y), (x, y.wrapping_sub(2)), (x, y + 2)];
            around.into_iter().all(|(x, y)| region.contains(x, y) && Tint::of(&region.image[(x, y)]).is_coloured())
        };
        let mut coloured: Vec<_> = all.iter().copied().filter(is_coloured_area).collect();
        if (coloured.len() as f32) < COLOURED_SHARE * all.len() as f32 {
            coloured.clear();
        }
        let sample = |pixels: &[(u32, u32)]| {
            let kept = pixels.len().min(KEPT);
            let chosen = (0..kept).map(|index| pixels[index * pixels.len() / kept + index * 7 % (pixels.len() / kept)]);
            chosen.map(|(x, y)| (Vec2::new(x as f32, y as f32), region.image[(x, y)])).collect()
        };
        Self { all: sample(&all), coloured: sample(&coloured) }
    }

    pub(super) fn counted_from(mut self, origin: Vec2) -> Self {
        self.all.iter_mut().chain(&mut self.coloured).for_each(|(at, _)| *at -= origin);
        self
    }

    pub fn has_colour(&self) -> bool {
        !self.coloured.is_empty()
    }

    /// An even sample of the template's area.
    pub fn places(&self) -> impl ExactSizeIterator<Item = Vec2> + '_ {
        self.all.iter().map(|&(at, _)| at)
    }

    /// The share of the coloured areas that have their colour in the picture. Vivid ones count most.
    pub fn agreement(&self, image: &Pixels, pose: &Pose) -> f32 {
        let (mut agreeing, mut all) = (0.0, 0.0);
        for (own, seen) in pairs(&self.coloured, image, pose) {
            let weight = Tint::of(own).gap(Tint::GREY).powi(2);
            // Compared at one brightness, since a dim copy's tints are paler.
            let gain = (brightness(seen) / brightness(own).max(1.0)).clamp(0.3, 1.0);
            let own = Tint::of(&Rgb(own.0.map(|part| (f32::from(part) * gain) as u8)));
            let agrees = own.gap(Tint::of(seen)) < TOLERANCE.0 + TOLERANCE.1 * own.gap(Tint::GREY);
            (agreeing, all) = (agreeing + weight * f32::from(agrees), all + weight);
        }
        if all > 0.0 { agreeing / all } else { 1.0 }
    }

    /// How far the picture's tints and brightness are from the template's: 0 if the same, about 1 if nothing like.
    pub fn gap(&self, image: &Pixels, pose: &Pose) -> f32 {
        let gap = |(own, seen): (&Rgb<u8>, &Rgb<u8>)| {
            let exposure = ((brightness(seen) + DARK) / (brightness(own) + DARK)).ln().abs();
            (4.0 * Tint::of(own).gap(Tint::of(seen)) + 0.4 * exposure).min(1.0)
        };
        let (sum, count) =
            pairs(&self.all, image, pose).fold((0.0, 0u16), |(sum, count), pair| (sum + gap(pair), count + 1));
        sum / f32::from(count.max(1))
    }
}

/// The colours of the swatches that lie in the picture, each with the picture's own.
fn pairs<'a>(
    swatches: &'a [(Vec2, Rgb<u8>)],
    image: &'a Pixels<'a>,
    pose: &Pose,
) -> impl Iterator<Item = (&'a Rgb<u8>, &'a Rgb<u8>)> + use<'a> {
    let transform = pose.transform();
    swatches.iter().filter_map(move |(at, own)| {
        let [x, y] = (transform.apply(*at) + 1.5).as_uvec2().wrapping_sub(UVec2::ONE).to_array();
        Some((own, image.get_pixel_checked(x, y)?))
    })
}
