//! What the selection left unexplained: objects that occur once, and what shows of hidden ones.

use glam::Vec2;

use super::instance::Instance;
use super::mask::Region;
use super::picture::Picture;
use super::propose::MIN_AREA_PX;
use super::propose::proposal::Proposal;
use super::shape::Shape;

/// Adds the promising outlines in which little is explained.
pub fn add_one_offs(picture: &Picture, mut proposals: Vec<Proposal>, instances: &mut Vec<Instance>) {
    let mut is_taken = picture.worth.same_size(false);
    for instance in instances.iter() {
        picture.cells_in(&instance.shape).paint(&mut is_taken, true);
    }
    proposals.retain(|proposal| proposal.promise > 0.12);
    proposals.sort_by(|a, b| b.worth().total_cmp(&a.worth()));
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

/// The large regions as objects: each may be what shows of a hidden one.
pub fn orphans(picture: &Picture, regions: &[Region], typical_area: f32) -> Vec<Instance> {
    let large = regions.iter().filter(|region| region.area() as f32 > (0.2 * typical_area).max(MIN_AREA_PX as f32));
    large.filter_map(|region| Instance::new(picture, Shape::trace(region, Vec2::ZERO, 1.0)?.grown(1.0)?, [])).collect()
}
