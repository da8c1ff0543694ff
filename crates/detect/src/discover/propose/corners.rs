//! Places a rectangular prototype by the square corners of the picture.
//!
//! Cards, tiles and pages of different kinds share an outline, and a half-hidden one still shows a corner. This finds
//! them where their print, being another, would not.

use glam::{Affine2, Mat2, Vec2};

use super::figures::{Side, meet};
use crate::discover::grid::{Grid, median};
use crate::discover::picture::Picture;
use crate::discover::prototype::spread;
use crate::discover::shape::{RimPoint, Shape};

/// Each side of a corner is at least twice this long, and ends at most so far from it, in pixels.
const MIN_HALF_LENGTH_PX: f32 = 5.0;
const MOST_GAP_PX: f32 = 10.0;

/// For each corner, the rigid motion that takes the origin to it and the two axes along its sides.
pub struct Corners(Vec<Affine2>);

fn frame(at: Vec2, along: Vec2) -> Affine2 {
    Affine2::from_mat2_translation(Mat2::from_cols(along, along.perp()), at)
}

impl Corners {
    /// The sides are in order from left to right.
    pub fn new(sides: &[Side]) -> Self {
        let sides: Vec<&Side> = sides.iter().filter(|side| side.half_length > MIN_HALF_LENGTH_PX).collect();
        let longest = sides.iter().map(|side| side.half_length).fold(0.0, f32::max);
        let mut corners = Vec::new();
        for (index, a) in sides.iter().enumerate() {
            let near = sides[index + 1..]
                .iter()
                .take_while(|b| b.middle.x - a.middle.x < a.half_length + longest + MOST_GAP_PX);
            for b in near.filter(|b| a.direction.dot(b.direction).abs() < 0.07) {
                let at = meet(a, b);
                let ends_here = |side: &Side| {
                    (-3.0..MOST_GAP_PX + 0.5 * side.half_length)
                        .contains(&(side.middle.distance(at) - side.half_length))
                };
                if ends_here(a) && ends_here(b) {
                    let (u, v) = (a.middle - at, b.middle - at);
                    let (first, second) = if u.perp_dot(v) > 0.0 { (u, v) } else { (v, u) };
                    corners.push(frame(at, (first - second.perp()).normalize()));
                }
            }
        }
        Self(corners)
    }

    /// The poses that put a corner of `shape` on a corner of the picture and much of its outline on edges, if it is
    /// a rectangle. `claimed` holds the area of the copy that explains each cell.
    pub fn placements(&self, picture: &Picture, shape: &Shape, claimed: &Grid<f32>) -> Vec<Affine2> {
        let rim: Vec<RimPoint> = shape.rim().collect();
        let Some(own) = corners_of(shape, &rim) else { return Vec::new() };
        let rim: Vec<RimPoint> = spread(&rim, 40).collect();
        let mut placements = Vec::new();
        for pose in self.0.iter().flat_map(|corner| own.map(|own| *corner * own)) {
            let is_open = |at: Vec2| {
                picture.cell(pose.transform_point2(at)).is_some_and(|cell| claimed.data[cell] < 0.9 * shape.area)
            };
            let support = |rim: &RimPoint| match is_open(rim.at - rim.outward * 4.0) {
                true => picture.outline_support(pose.transform_point2(rim.at), pose.matrix2 * rim.outward),
                false => 0.0,
            };
            let closure = rim.iter().map(support).sum::<f32>() / rim.len() as f32;
            placements.extend((closure > 0.3).then_some((closure, pose)));
        }
        placements.sort_by(|a, b| b.0.total_cmp(&a.0));
        placements.into_iter().take(24 + self.0.len() / 4).map(|placement| placement.1).collect()
    }
}

/// For each corner of a shape that nearly fills a rectangle, the motion that takes it to the origin.
fn corners_of(shape: &Shape, rim: &[RimPoint]) -> Option<[Affine2; 4]> {
    // The fourth power of a normal is the same on all four sides.
    let fourth = |rim: &RimPoint| {
        let square = rim.outward.rotate(rim.outward);
        square.rotate(square)
    };
    let mean = rim.iter().map(fourth).sum::<Vec2>() / rim.len() as f32;
    let mut along = Vec2::from_angle(mean.to_angle() / 4.0);
    let reach = |direction: Vec2| {
        let facing = rim.iter().filter(|rim| rim.outward.dot(direction) > 0.95);
        median(facing.map(|rim| (rim.at - shape.centre).dot(direction)))
    };
    let area = (reach(along) + reach(-along)) * (reach(along.perp()) + reach(-along.perp()));
    (mean.length() > 0.6 && (0.85..1.08).contains(&(shape.area / area))).then(|| {
        [(); 4].map(|()| {
            along = along.perp();
            frame(shape.centre - along * reach(-along) - along.perp() * reach(-along.perp()), along).inverse()
        })
    })
}
