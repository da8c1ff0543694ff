//! Turns a cut-out so that it stands straight.

use glam::{Mat2, Vec2};
use image::imageops::interpolate_bilinear;
use image::{Rgba, RgbaImage};
use imageproc::geometry::convex_hull;
use imageproc::point::Point;

/// A turn must shrink the box to this share, or a round object would be turned by chance.
const WORTHWHILE: f32 = 0.93;

/// The cut-out in the smallest box that holds it, by the least turn.
pub fn upright(cutout: &RgbaImage) -> RgbaImage {
    let ends = (0..cutout.height()).flat_map(|y| {
        let row = || (0..cutout.width()).filter(move |&x| cutout[(x, y)][3] > 0);
        [row().next(), row().next_back()].into_iter().flatten().map(move |x| Point::new(i64::from(x), i64::from(y)))
    });
    let hull = convex_hull(ends.collect::<Vec<_>>());
    let extent = |turn: Mat2| {
        let corners = hull.iter().map(|corner| turn * Vec2::new(corner.x as f32, corner.y as f32));
        let (least, most) = corners.fold((Vec2::MAX, Vec2::MIN), |(least, most), at| (least.min(at), most.max(at)));
        (least, most - least + 1.0)
    };
    let area = |turn: Mat2| extent(turn).1.element_product();
    let turns = (-45i8..45).map(|degrees| Mat2::from_angle(f32::from(degrees).to_radians()));
    let best = turns.min_by(|&a, &b| area(a).total_cmp(&area(b)));
    let Some(turn) = best.filter(|&turn| !hull.is_empty() && area(turn) < WORTHWHILE * area(Mat2::IDENTITY)) else {
        return cutout.clone();
    };
    let (corner, size) = extent(turn);
    RgbaImage::from_fn(size.x.ceil() as u32, size.y.ceil() as u32, |x, y| {
        let at = turn.transpose() * (corner + Vec2::new(x as f32, y as f32));
        interpolate_bilinear(cutout, at.x, at.y).unwrap_or(Rgba([0; 4]))
    })
}
