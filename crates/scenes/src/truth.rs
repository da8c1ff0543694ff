//! Reads the truth off the painted scene, so that it is exact to the pixel.

use alcon_boxes::{Object, PixelBox};

use crate::compose::Composition;
use crate::geometry::Point;
use crate::layout::Piece;

/// An object for each piece, and the map of their owners.
pub(crate) fn measure(pieces: &[Piece], composition: Composition, width: u32) -> (Vec<Object>, Vec<u16>) {
    let Composition { owners, whole_areas, .. } = composition;
    let mut seen = vec![(PixelBox { x1: u32::MAX, y1: u32::MAX, x2: 0, y2: 0 }, 0); pieces.len()];
    for (y, row) in (0..).zip(owners.chunks(width as usize)) {
        for (x, &owner) in (0..).zip(row).filter(|&(_, &owner)| owner > 0) {
            let (bounds, pixels) = &mut seen[usize::from(owner) - 1];
            *bounds = PixelBox { x1: bounds.x1.min(x), y1: bounds.y1.min(y), x2: bounds.x2.max(x), y2: y };
            *pixels += 1;
        }
    }
    let describe = |((piece, (bounds, pixels)), whole): ((&Piece, (PixelBox, u32)), usize)| {
        let pose = &piece.pose;
        let center = pose.image_from_art(Point::default());
        let axis = pose.image_from_art(Point::new(piece.sprite.half.x, 0.0)) - center;
        Object {
            label: piece.label,
            representative: false,
            bounds,
            confidence: 1.0,
            center: [center.x.into(), center.y.into()],
            angle: f64::from(0.0 - axis.y).atan2(axis.x.into()).to_degrees(),
            visible: f64::from(pixels) / whole as f64,
            scale: Some(((pose.scale.x * pose.scale.y).sqrt() * pose.tilt.scale_at(center)).into()),
        }
    };
    let mut objects: Vec<Object> = pieces.iter().zip(seen).zip(whole_areas).map(describe).collect();
    let mut by_label: Vec<&mut Object> = objects.iter_mut().collect();
    by_label.sort_by(|a, b| a.label.cmp(&b.label).then(b.visible.total_cmp(&a.visible)));
    by_label.chunk_by_mut(|a, b| a.label == b.label).for_each(|copies| copies[0].representative = true);
    (objects, owners)
}
