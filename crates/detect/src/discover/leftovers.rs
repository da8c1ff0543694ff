//! What the selection left unexplained: objects that occur once, and parts that no two copies showed.

use std::collections::{BTreeMap, BTreeSet};

use glam::Vec2;

use super::credibility::typical_area;
use super::grid::{median, point, ramp};
use super::ground::Cover;
use super::instance::Instance;
use super::mask::{Region, Touch};
use super::picture::Picture;
use super::propose::{MIN_AREA_PX, snap};
use super::shape::Shape;

/// The unexplained regions that are large and clearly outlined.
pub fn one_offs(picture: &Picture, instances: &[Instance]) -> Vec<Instance> {
    let things = picture.cover.map(|cover| cover == Cover::Thing);
    let mut left = things.clone();
    for instance in instances {
        instance.shape.pixels(Vec2::ZERO, 1.0, (left.width, left.height)).paint(&mut left, false);
    }
    let left = left.opened(2).grown_into(&left, 2);
    let usual = median(instances.iter().map(|instance| instance.shape.area));
    let one_off = |region: &Region| {
        let area = region.area() as f32;
        if area < (0.4 * usual).max(MIN_AREA_PX as f32) || 8 * region.border_contact(&left) > region.runs.len() * 2 {
            return None;
        }
        let shape = snap(picture, &Shape::trace(region, Vec2::ZERO, 1.0)?, (-2, 1))?;
        let count = shape.rim().count() as f32;
        let closure = shape.rim().map(|rim| picture.outline_support(rim.at, rim.outward)).sum::<f32>() / count;
        let salience = region.pixels().map(|at| picture.salience[at]).sum::<f32>() / area;
        let evidence = ramp(closure, 0.7, 0.95) * ramp(salience, 0.2, 0.7);
        let exposed =
            shape.rim().filter(|rim| picture.cover.nearest(rim.at + rim.outward * 3.0) == Some(Cover::Ground));
        let sureness = evidence * (0.45 + 0.55 * ramp(exposed.count() as f32 / count, 0.4, 0.9));
        (evidence > 0.4).then(|| Instance::new(picture, shape, [], sureness))?
    };
    left.regions(true, Touch::Sides).iter().filter_map(one_off).collect()
}

/// Takes an island for one object where all that was found in it are small pieces that recur nowhere.
pub fn restore_islands(picture: &Picture, islands: &[(Region, Shape)], instances: &mut Vec<Instance>) {
    let typical = typical_area(instances.iter().map(|instance| instance.shape.area));
    let mut labels = picture.cover.same_size(usize::MAX);
    islands.iter().enumerate().for_each(|(label, (region, _))| region.paint(&mut labels, label));
    let island_of = |instance: &Instance| {
        let mut inner = instance.shape.rim().filter_map(|rim| labels.nearest(rim.at - rim.outward * 2.0));
        inner.find(|&label| label != usize::MAX)
    };
    let placed = || instances.iter().filter_map(|instance| Some((instance, island_of(instance)?)));
    let mut homes: BTreeMap<usize, BTreeSet<usize>> = BTreeMap::new();
    for (prototype, label) in placed().filter_map(|(instance, label)| Some((instance.prototype?, label))) {
        homes.entry(prototype).or_default().insert(label);
    }
    let mut is_broken: BTreeMap<usize, bool> = BTreeMap::new();
    for (instance, label) in placed() {
        let (piece, whole) = (&instance.shape, &islands[label].1);
        let is_small =
            piece.area < typical * if piece.is_round() && piece.area > 0.35 * whole.area { 0.0 } else { 0.6 };
        let recurs =
            instance.prototype.is_some_and(|prototype| homes[&prototype].len() > 1) && piece.area > 0.12 * typical;
        *is_broken.entry(label).or_insert(whole.area < 2.0 * typical) &= is_small && !recurs;
    }
    is_broken.retain(|_, is_broken| *is_broken);
    instances.retain(|instance| island_of(instance).is_none_or(|label| !is_broken.contains_key(&label)));
    instances.extend(is_broken.keys().filter_map(|&label| Instance::new(picture, islands[label].1.clone(), [], 0.8)));
}

/// Gives each unexplained region to the object that it continues: a tail or a handle that no two copies showed.
pub fn adopt(picture: &Picture, instances: &mut [Instance]) {
    const NOBODY: u32 = u32::MAX;
    let mut owners = picture.cover.same_size(NOBODY);
    for (index, instance) in instances.iter().enumerate() {
        for (x, y) in instance.visible.all(true).pixels() {
            owners[(x + instance.corner.x, y + instance.corner.y)] = index as u32;
        }
    }
    let left = owners.zip(&picture.salience, |owner, salience| owner == NOBODY && salience > 0.6);
    // What merely lines an outline is its error; a leg or a tail reaches farther.
    let left = left.zip(&owners.map(|owner| owner != NOBODY).dilated(2), |left, near| left & !near);
    for region in left.regions(true, Touch::Corners).iter().filter(|region| region.area() >= 4) {
        let mut ties: BTreeMap<u32, f32> = BTreeMap::new();
        for at in region.pixels().map(|(x, y)| point(x, y)) {
            for step in [Vec2::X, Vec2::Y, -Vec2::X, -Vec2::Y] {
                if let Some(owner) = owners.nearest(at + step * 3.0).filter(|&owner| owner != NOBODY) {
                    let is_joined = picture.salience.nearest(at + step * 1.5).is_some_and(|salience| salience > 0.4);
                    let tie =
                        instances[owner as usize].openness * (1.3 - picture.outline_support(at + step * 2.5, step));
                    *ties.entry(owner).or_default() += if is_joined { tie } else { 0.0 };
                }
            }
        }
        let total: f32 = ties.values().sum();
        let Some((owner, tie)) = ties.into_iter().max_by(|a, b| a.1.total_cmp(&b.1)) else { continue };
        let instance = &mut instances[owner as usize];
        // A shadow fades out; a part of the object ends.
        let ends = region.runs.iter().flat_map(|run| [(run.start, run.y), (run.end - 1, run.y)]);
        let steepest = |(x, y)| {
            [-1.0, 0.0, 1.0]
                .map(|step| picture.full().edge.sample(point(x, y) + Vec2::X * step).length())
                .into_iter()
                .fold(0.0, f32::max)
        };
        let is_sharp = median(ends.map(steepest)) > 12.0;
        let [x1, y1, x2, y2] = region.bounds();
        let is_seam = (x2 - x1).max(y2 - y1) as f32 > 1.2 * instance.shape.radius
            && instance.openness < 0.35
            && region.area() < 6 * (x2 - x1 + y2 - y1);
        if is_sharp && tie > 0.6 * total && (region.area() as f32) < 0.8 * instance.shape.area && !is_seam {
            instance.adopt(region);
        }
    }
}
