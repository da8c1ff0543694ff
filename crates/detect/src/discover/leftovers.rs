//! What the selection left unexplained: objects that occur once, and parts that no two copies showed.

use std::collections::BTreeMap;

use glam::Vec2;

use super::grid::{Grid, point};
use super::ground::Cover;
use super::instance::{Instance, NOBODY, owners};
use super::mask::{Region, Touch};
use super::picture::Picture;
use super::propose::MIN_AREA_PX;
use super::propose::proposal::{Proposal, order};
use super::shape::Shape;

/// Adds the promising outlines in which little is explained.
pub fn add_one_offs(picture: &Picture, mut proposals: Vec<Proposal>, instances: &mut Vec<Instance>) {
    let mut is_taken = picture.worth.same_size(false);
    for instance in instances.iter() {
        picture.cells_in(&instance.shape).paint(&mut is_taken, true);
    }
    proposals.retain(|proposal| proposal.promise > 0.12);
    order(&mut proposals);
    for Proposal { shape, cells, promise, .. } in proposals {
        if 4 * cells.iter().filter(|&&cell| is_taken.data[cell as usize]).count() < cells.len()
            && let Some(mut instance) = Instance::new(picture, shape, [])
        {
            cells.iter().for_each(|&cell| is_taken.data[cell as usize] = true);
            instance.support.wholeness = promise;
            instances.push(instance);
        }
    }
}

/// Gives each unexplained region to the object that it continues: a tail or a handle that no two copies showed. Returns
/// those that continue none.
pub fn adopt(picture: &Picture, instances: &mut [Instance]) -> Vec<Region> {
    let owners = owners(picture, instances);
    let left = owners.zip(&picture.cover, |owner, cover| owner == NOBODY && cover == Cover::Thing);
    // What merely lines an outline is its error; a leg or a tail reaches farther.
    let left = left.zip(&owners.map(|owner| owner != NOBODY).dilated(2), |left, near| left & !near);
    let mut regions = left.regions(true, Touch::Corners);
    regions.retain(|region| {
        let Some(owner) = parent(picture, &owners, instances, region) else { return true };
        instances[owner].adopt(region);
        false
    });
    regions
}

/// How a region borders on an object.
#[derive(Default)]
struct Joint {
    length: f32,
    /// The sum of the outline scores along it.
    outline: f32,
}

fn parent(picture: &Picture, owners: &Grid<u32>, instances: &[Instance], region: &Region) -> Option<usize> {
    let mut joints: BTreeMap<usize, Joint> = BTreeMap::new();
    for at in region.pixels().map(|(x, y)| point(x, y)) {
        for step in [Vec2::X, Vec2::Y, -Vec2::X, -Vec2::Y] {
            if let Some(owner) = owners.nearest(at + step * 3.0).filter(|&owner| owner != NOBODY)
                && picture.cover.nearest(at + step * 1.5) != Some(Cover::Ground)
            {
                let joint = joints.entry(owner as usize).or_default();
                joint.length += 1.0;
                joint.outline += picture.cue_across(at + step * 2.5, step).outline;
            }
        }
    }
    let tie = |(&owner, joint): (&usize, &Joint)| {
        (1.2 - instances[owner].support.wholeness) * (1.1 * joint.length - joint.outline)
    };
    let (&owner, joint) = joints.iter().max_by(|&a, &b| tie(a).total_cmp(&tie(b)))?;
    let (Instance { shape, support, .. }, area) = (&instances[owner], region.area() as f32);
    let [x1, y1, x2, y2] = region.bounds();
    let is_seam = (x2 - x1).max(y2 - y1) as f32 > 1.2 * shape.radius
        && support.wholeness > 0.8
        && region.area() < 6 * (x2 - x1 + y2 - y1);
    // A thin leg is all outline, so only a long joint can show that it is none.
    let is_apart = joint.length > 14.0 && joint.outline > 0.5 * joint.length && area > 0.06 * shape.area;
    let is_clear = tie((&owner, joint)) > 0.6 * joints.iter().map(tie).sum::<f32>();
    let is_small = (4.0..(0.8 - 0.6 * support.wholeness) * shape.area).contains(&area);
    (is_clear && is_small && !is_seam && !is_apart).then_some(owner)
}

/// The large regions as objects: each may be what shows of a hidden one.
pub fn orphans(picture: &Picture, regions: &[Region], typical_area: f32) -> Vec<Instance> {
    let large = regions.iter().filter(|region| region.area() as f32 > (0.2 * typical_area).max(MIN_AREA_PX as f32));
    large.filter_map(|region| Instance::new(picture, Shape::trace(region, Vec2::ZERO, 1.0)?.grown(1.0)?, [])).collect()
}
