//! YOLO's boxes: centre and size as shares of the image's size. Its lines are read as [text](super::text).

use std::fmt::Write;

use crate::{Coordinates, Image, Rect};

/// Boxes that reach over the border give shares somewhat outside 0 to 1.
pub fn is_share(number: f64) -> bool {
    (-1.0..=2.0).contains(&number)
}

/// `shares` holds centre x, centre y, width and height in the place of x, y, width and height.
pub fn in_pixels(shares: Rect, size: [f64; 2], coordinates: Option<Coordinates>) -> Rect {
    let shares = shares.xywh();
    let [[x1, x2], [y1, y2]] = [0, 1].map(|axis| {
        let (centre, extent, side) = (shares[axis], shares[axis + 2], size[axis]);
        if coordinates == Some(Coordinates::RelativeRounded) {
            let start = ((2.0 * centre - extent) * side / 2.0).round_ties_even();
            [start, start + (extent * side).round_ties_even()].map(|end| end.clamp(0.0, side - 1.0))
        } else {
            [centre * side - extent * side / 2.0, centre * side + extent * side / 2.0]
        }
    });
    Rect::from_corners([x1, y1, x2, y2])
}

/// `None` if the image has boxes but no size.
pub fn write(image: &Image, numbers: &[u32], with_confidence: bool) -> Option<String> {
    let mut text = String::new();
    for annotation in &image.boxes {
        let (across, down) = image.size.map(|(width, height)| (f64::from(width), f64::from(height)))?;
        let [x, y, width, height] = annotation.rect.xywh();
        let (x, y) = ((x + width / 2.0) / across, (y + height / 2.0) / down);
        let _ = write!(text, "{} {x} {y} {} {}", numbers[annotation.class as usize], width / across, height / down);
        if let Some(confidence) = annotation.confidence.filter(|_| with_confidence) {
            let _ = write!(text, " {confidence}");
        }
        text.push('\n');
    }
    Some(text)
}
