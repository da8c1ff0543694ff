//! What has a sharp outline and still belongs to the ground: a joint in the floor, a tray's rim, a table's edge.

use crate::discover::mask::{Mask, Region, Touch};

/// A line is thinner than twice this, in pixels.
const HALF_WIDTH_PX: usize = 5;

/// Clears the frames, and the long lines that run into the border.
pub fn remove(things: &mut Mask) {
    for region in things.regions(true, Touch::Corners) {
        if is_frame(&region, things) {
            region.paint(things, false);
        }
    }
    let thick = things.opened(HALF_WIDTH_PX).dilated(1);
    for line in things.zip(&thick, |thing, thick| thing & !thick).regions(true, Touch::Corners) {
        let [x1, y1, x2, y2] = line.bounds();
        let is_at_border = x1.min(y1) < 3 || x2 + 3 >= things.width || y2 + 3 >= things.height;
        let length = (x2 - x1) + (y2 - y1);
        let is_line = 4 * length > things.width.min(things.height) && line.area() < 2 * HALF_WIDTH_PX * length;
        if is_at_border && is_line || is_frame(&line, things) {
            line.paint(things, false);
        }
    }
}

/// Whether a region spans most of the picture and keeps to the sides of its box.
fn is_frame(region: &Region, plane: &Mask) -> bool {
    let [x1, y1, x2, y2] = region.bounds();
    let (width, height) = (x2 - x1, y2 - y1);
    let is_inner = |&(x, y): &(usize, usize)| 7 * (x - x1).min(x2 - x) > width && 7 * (y - y1).min(y2 - y) > height;
    let is_wide = 3 * width > 2 * plane.width && 3 * height > 2 * plane.height;
    is_wide && 25 * region.pixels().filter(is_inner).count() < region.area()
}
