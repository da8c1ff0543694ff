//! Drops what only looks like an object, judged against the picture's typical one.

use std::collections::BTreeMap;

use super::grid::{median, ramp};
use super::ground::Cover;
use super::group::Membership;
use super::instance::Instance;
use super::nearby::Nearby;
use super::picture::Picture;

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
struct Looks {
    area: f32,
    /// Twice the area over the perimeter, which is the width of a strip.
    width: f32,
    /// The shares of the outline that have ground beyond them, that lie on an edge, and that lie on the border.
    exposure: f32,
    closure: f32,
    cut: f32,
    /// The median edge along the outline, in grey levels a pixel.
    contrast: f32,
    salience: f32,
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
            contrast: median(edges),
            salience: salience.sum::<f32>() / pixels.area().div_ceil(3) as f32,
        }
    }

    /// Of each object, and of the typical one.
    fn of(picture: &Picture, instances: &[Instance]) -> Option<(Vec<Self>, Self)> {
        let all: Vec<Self> = instances.iter().map(|instance| Self::new(picture, instance)).collect();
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
    let mut all = all.into_iter();
    instances.retain(|_| {
        let looks = all.next().unwrap_or(usual);
        let clarity = ramp(looks.exposure, 0.2, 0.6)
            * ramp(looks.salience, 0.4, 0.9)
            * ramp(looks.contrast / usual.contrast, 0.2, 0.5);
        let is_sliver = looks.width < (0.25 * usual.width).min(6.0) && looks.area < 0.3 * usual.area
            || looks.width < 4.5 && looks.area < 200.0;
        looks.area > usual.area * (0.16 - 0.14 * clarity) && !is_sliver
    });
}

/// For each object, whether its kind is to be believed. `all_repeat` says that no true kind has a single copy.
pub fn judge_kinds(picture: &Picture, instances: &[Instance], members: &[Membership], all_repeat: bool) -> Vec<bool> {
    let Some((all, usual)) = Looks::of(picture, instances) else { return Vec::new() };
    let nearby = Nearby::of(picture, instances.iter().map(|instance| &instance.shape));
    let is_nested = |own: &Instance| {
        let holds = |other: &Instance| {
            let inside = other
                .shape
                .mask(own.corner.as_vec2(), &own.visible)
                .zip(&own.visible, |inside, visible| inside & visible);
            10 * inside.area() > 9 * own.visible.area()
        };
        let others = nearby.around(&own.shape).into_iter().map(|other| &instances[other]);
        others.filter(|other| other.shape.area > 1.6 * own.shape.area).any(holds)
    };
    let mut kinds: BTreeMap<usize, Vec<usize>> = BTreeMap::new();
    members.iter().enumerate().for_each(|(index, member)| kinds.entry(member.kind).or_default().push(index));
    let worth = |index: usize| {
        let looks = all[index];
        let showing = ramp(looks.contrast / usual.contrast, 0.15, 0.6).max(0.7 * ramp(looks.salience, 0.6, 0.95));
        let size = ramp(looks.area / usual.area, 0.1, 0.5).max(ramp(looks.exposure, 0.3, 0.9));
        let uncut = if looks.cut > 0.01 { 0.5 * ramp(looks.cut, 0.3, 0.0) } else { 1.0 };
        let is_drab = usual.salience > 0.8 && looks.salience < 0.45 && looks.area < 0.7 * usual.area;
        let is_usual = (0.55..1.8).contains(&(looks.area / usual.area)) && looks.width > 0.7 * usual.width;
        let evidence = ramp(instances[index].evidence, 0.2, 0.8).max(if is_usual { 0.8 } else { 0.0 })
            * if is_drab { 0.4 } else { 1.0 };
        evidence * showing * size * ramp(looks.closure, 0.45, 0.8) * uncut * f32::from(!is_nested(&instances[index]))
    };
    let is_believed = |copies: &Vec<usize>| {
        let worths: Vec<f32> = copies.iter().map(|&index| worth(index)).collect();
        let together: f32 =
            copies.iter().zip(&worths).map(|(&index, worth)| worth * ramp(members[index].likeness, 0.3, 0.7)).sum();
        let needed = if all_repeat { 0.6 } else { 0.5 };
        let is_clear = worths.iter().any(|&worth| worth >= needed) || together > if all_repeat { 0.3 } else { 0.55 };
        // The blotches of a ground are soft too, but they do not repeat.
        let twins = copies.iter().filter(|&&index| {
            members[index].has_twin
                && all[index].closure > 0.9
                && all[index].salience > 0.7
                && all[index].exposure > 0.3
        });
        is_clear && (!picture.is_soft || 2 * twins.count() > copies.len())
    };
    let believed: BTreeMap<usize, bool> = kinds.iter().map(|(&kind, copies)| (kind, is_believed(copies))).collect();
    members.iter().map(|member| believed[&member.kind]).collect()
}
