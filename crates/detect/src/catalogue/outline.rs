//! What a cut-out's convex hull tells: its corners, and how it stands straight.

use std::f32::consts::TAU;

use glam::{Mat2, Vec2, Vec4};
use image::imageops::interpolate_bilinear;
use image::{Rgba, RgbaImage};
use imageproc::geometry::convex_hull;
use imageproc::point::Point;

/// A turn must shrink the box to this share, or a round object would be turned by chance.
const WORTHWHILE: f32 = 0.93;
/// The hull's reach is measured in this many directions.
const DIRECTIONS: usize = 48;
/// The sixth harmonic of a regular hexagon's reach, as a share of the mean.
const HEXAGON_HARMONIC: f32 = 2.0 / 35.0;

fn hull(cutout: &RgbaImage) -> Vec<Vec2> {
    let ends = (0..cutout.height()).flat_map(|y| {
        let row = || (0..cutout.width()).filter(move |&x| cutout[(x, y)][3] > 0);
        [row().next(), row().next_back()].into_iter().flatten().map(move |x| Point::new(i64::from(x), i64::from(y)))
    });
    convex_hull(ends.collect::<Vec<_>>()).iter().map(|corner| Vec2::new(corner.x as f32, corner.y as f32)).collect()
}

/// The fifth to eighth harmonics of how far the hull reaches, where `frame` takes directions to the cut-out's.
///
/// They tell a nut from a washer, whose areas differ by no more than two masks of one object do: a sharp hexagon has 1
/// as its sixth, and a disc 0.
pub fn corners(cutout: &RgbaImage, frame: Mat2) -> Vec4 {
    let hull: Vec<Vec2> = hull(cutout).into_iter().map(|corner| frame.inverse() * corner).collect();
    let angles = (0..DIRECTIONS).map(|index| index as f32 * TAU / DIRECTIONS as f32);
    let reach = |direction: Vec2| hull.iter().map(|corner| corner.dot(direction)).fold(f32::MIN, f32::max);
    let reaches: Vec<(f32, f32)> = angles.map(|angle_rad| (angle_rad, reach(Vec2::from_angle(angle_rad)))).collect();
    let harmonic = |order: f32| {
        reaches.iter().map(|&(angle_rad, reach)| Vec2::from_angle(order * angle_rad) * reach).sum::<Vec2>().length()
    };
    Vec4::from([5.0, 6.0, 7.0, 8.0].map(harmonic)) * 2.0 / (harmonic(0.0).max(1.0) * HEXAGON_HARMONIC)
}

/// The cut-out in the smallest box that holds it, by the least turn.
pub fn upright(cutout: &RgbaImage) -> RgbaImage {
    let hull = hull(cutout);
    let extent = |turn: Mat2| {
        let corners = hull.iter().map(|&corner| turn * corner);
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
