//! How an object shows beside the picture's typical one, and which are mere specks.

use rayon::prelude::*;

use super::ground::Cover;
use super::instance::Instance;
use super::picture::Picture;
use crate::numbers::{median, ramp};

/// The index of the object that the median covered pixel belongs to.
fn typical(areas: &[f32]) -> Option<usize> {
    let mut order: Vec<usize> = (0..areas.len()).collect();
    order.sort_by(|&a, &b| areas[a].total_cmp(&areas[b]));
    // One huge thing must not set the scale for all the others.
    let cap = areas[*order.get(order.len().saturating_sub(2))?];
    let mut half = areas.iter().map(|area| area.min(cap)).sum::<f32>() / 2.0;
    let is_past_half = |&index: &usize| {
        half -= areas[index].min(cap);
        half <= 0.0
    };
    order.into_iter().find(is_past_half)
}

pub fn typical_area(areas: impl Iterator<Item = f32>) -> f32 {
    let areas: Vec<f32> = areas.collect();
    typical(&areas).map_or(0.0, |index| areas[index])
}

/// How an object shows.
#[derive(Clone, Copy)]
pub struct Looks {
    pub area: f32,
    /// Twice the area over the perimeter, which is the width of a strip.
    pub width: f32,
    /// The shares of the outline that have ground beyond them, that lie on an edge, and that lie on the border.
    pub exposure: f32,
    pub closure: f32,
    pub cut: f32,
    /// The median edge along the outline, in grey levels a pixel.
    pub contrast: f32,
    pub salience: f32,
}

impl Looks {
    fn new(picture: &Picture, instance: &Instance) -> Self {
        let (shape, origin) = (&instance.shape, instance.corner.as_vec2());
        let (mut exposed, mut cut, mut edges) = (0.0, 0.0, Vec::new());
        for rim in shape.rim() {
            match picture.cover.nearest(rim.at + rim.outward * 3.0) {
                None => cut += 1.0,
                Some(cover) => {
                    exposed += f32::from(cover != Cover::Thing);
                    let shows = instance.visible.nearest(rim.at - rim.outward * 1.5 - origin) == Some(true);
                    edges.extend(shows.then(|| picture.edge_across(rim.at, rim.outward)));
                }
            }
        }
        let (points, pixels) = (shape.rim().count() as f32, instance.visible.all(true));
        let salience =
            pixels.pixels().step_by(3).map(|(x, y)| picture.salience[(x + instance.corner.x, y + instance.corner.y)]);
        Self {
            area: shape.area,
            width: 2.0 * shape.area / shape.perimeter(),
            exposure: exposed / points,
            closure: edges.iter().filter(|&&edge| edge > 1.5 * picture.edge_floor).count() as f32
                / edges.len().max(1) as f32,
            cut: cut / points,
            contrast: median(edges).max(0.0),
            salience: salience.sum::<f32>() / pixels.area().div_ceil(3) as f32,
        }
    }

    /// Of each object, and of the typical one.
    pub fn of(picture: &Picture, instances: &[Instance]) -> Option<(Vec<Self>, Self)> {
        let all: Vec<Self> = instances.par_iter().map(|instance| Self::new(picture, instance)).collect();
        // What hardly shows has little say in what is typical.
        let weights: Vec<f32> = all.iter().map(|looks| looks.area * (0.1 + ramp(looks.contrast, 2.0, 10.0))).collect();
        let usual = all[typical(&weights)?];
        let like = || all.iter().filter(|looks| looks.area > 0.4 * usual.area);
        let (contrast, salience) =
            (median(like().map(|looks| looks.contrast)), median(like().map(|looks| looks.salience)));
        Some((all, Self { contrast, salience, ..usual }))
    }
}

/// Drops what is far smaller or thinner than the other objects, unless it lies free and stands out.
pub fn drop_specks(picture: &Picture, instances: &mut Vec<Instance>) {
    let Some((all, usual)) = Looks::of(picture, instances) else { return };
    // What a mask shows is there, however thin or faint.
    let (mut all, is_masked) = (all.into_iter(), picture.model.is_none());
    instances.retain(|instance| {
        let looks = all.next().unwrap_or(usual);
        let clarity = ramp(looks.exposure, 0.2, 0.6)
            * ramp(looks.salience, 0.4, 0.9)
            * ramp(looks.contrast / usual.contrast, 0.2, 0.5);
        let is_sliver = looks.width < (0.25 * usual.width).min(6.0) && looks.area < 0.3 * usual.area
            || looks.width < 4.5 && looks.area < 200.0;
        let trust = clarity.max(ramp(instance.support.chance, 0.3, 0.7)).max(f32::from(is_masked));
        looks.area > usual.area * (0.16 - 0.14 * trust) && (is_masked || !is_sliver)
    });
}
