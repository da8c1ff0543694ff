//! What the picture, the search and the other objects say about whether an object's box is right.

use std::collections::BTreeMap;

use glam::Vec2;
use rayon::prelude::*;

use super::survey::crossing;
use crate::discover::credibility::Looks;
use crate::discover::ground::Cover;
use crate::discover::group::Membership;
use crate::discover::instance::{Instance, NOBODY, owners};
use crate::discover::picture::Picture;
use crate::discover::shape::{RimPoint, Shape};
use crate::numbers::{median, ramp};

/// For each object, the measures by which it is judged. `all_repeat` says that no true kind has a single copy.
pub fn measures(picture: &Picture, instances: &[Instance], members: &[Membership], all_repeat: bool) -> Vec<Vec<f32>> {
    let Some((all, usual)) = Looks::of(picture, instances) else { return Vec::new() };
    let owners = owners(picture, instances);
    let mut kinds: BTreeMap<usize, Vec<usize>> = BTreeMap::new();
    members.iter().enumerate().for_each(|(index, member)| kinds.entry(member.kind).or_default().push(index));
    let of_kind = |copies: &Vec<usize>| {
        let middle = |of: &dyn Fn(usize) -> f32| median(copies.iter().map(|&index| of(index)));
        let shape = |index: usize| &instances[index].shape;
        [
            copies.len() as f32,
            middle(&|index| shape(index).area),
            middle(&|index| shape(index).radius),
            middle(&|index| instances[index].support.wholeness),
        ]
    };
    let kinds: BTreeMap<usize, [f32; 4]> = kinds.iter().map(|(&kind, copies)| (kind, of_kind(copies))).collect();
    // On a bare ground, even the best of the blotches is doubtful.
    let sureness = instances.iter().map(|instance| instance.support.wholeness).fold(0.0, f32::max);
    let measure = |(index, instance): (usize, &Instance)| {
        let (Instance { shape, support, .. }, looks, member) = (instance, all[index], members[index]);
        let [copies, kind_area, kind_radius, kind_wholeness] = kinds[&member.kind];
        let region = instance.region();
        // Where the visible part ends without an outline, and what lies beyond it there.
        let (mut open, mut loose, mut ends) = (0.0, 0.0, 0.0);
        let traced = Shape::trace(&region, Vec2::ZERO, 1.0);
        for RimPoint { at, outward } in traced.iter().flat_map(Shape::rim) {
            let gap = ramp(picture.cue_across(at, outward).outline, 0.6, 0.2);
            let beyond = at + outward * 3.5;
            let is_loose =
                owners.nearest(beyond) == Some(NOBODY) && picture.cover.nearest(beyond) != Some(Cover::Ground);
            (open, loose, ends) = (open + gap, loose + f32::from(is_loose) * (0.3 + gap), ends + 1.0);
        }
        let length = |points: f32| (points / shape.area.sqrt()).sqrt();
        let crossing = traced.map_or(Vec2::ZERO, |traced| crossing(picture, &traced, |_| 1.0));
        let [x1, y1, x2, y2] = region.bounds();
        let (low, high) = shape.bounds();
        vec![
            support.wholeness.sqrt(),
            support.chance.sqrt(),
            support.margin.clamp(-0.2, 1.0),
            support.quality.clamp(-0.5, 1.0),
            support.agreement,
            f32::from(support.is_source),
            f32::from(support.copies == 0),
            (1.0 + support.copies.min(8) as f32).ln(),
            instance.visible_share,
            region.area() as f32 / instance.visible.area() as f32,
            (((x2 - x1 + 1) * (y2 - y1 + 1)) as f32 / (high - low).element_product()).ln(),
            (looks.area / usual.area).ln().clamp(-3.0, 2.0),
            (looks.width / usual.width).ln().clamp(-2.0, 1.0),
            ((looks.contrast + 1.0) / (usual.contrast + 1.0)).ln(),
            looks.exposure,
            looks.closure,
            looks.cut.sqrt(),
            looks.salience,
            (1.01 - shape.solidity()).ln(),
            f32::from(shape.is_round()),
            member.likeness,
            f32::from(member.has_twin),
            copies.min(8.0).ln(),
            f32::from(all_repeat && copies < 2.0),
            (shape.area / kind_area).ln().clamp(-1.0, 1.0),
            (shape.radius / kind_radius).ln().clamp(-1.0, 1.0),
            kind_wholeness.sqrt(),
            open / f32::max(ends, 1.0),
            length(open),
            length(loose),
            crossing.x.sqrt(),
            crossing.y.sqrt(),
            (looks.contrast + 1.0).ln().min(3.0),
            picture.sharpness.min(0.5),
            sureness.sqrt(),
            (instances.len().min(12) as f32).ln(),
            support.lacks_part.sqrt(),
            support.is_part.sqrt(),
        ]
    };
    instances.par_iter().enumerate().map(measure).collect()
}
