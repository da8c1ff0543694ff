//! Outlines: closed polygons with evenly spaced points.

mod snap;

use glam::{Affine2, IVec2, Vec2};
use image::GrayImage;
use imageproc::contours::{BorderType, find_contours};

use super::mask::{Mask, Region, Run};
use crate::edges::EdgePoint;
use crate::grid::{Grid, point};

/// The distance between neighbouring points of an outline, in pixels.
pub const SPACING_PX: f32 = 2.0;

/// A point of an outline and the direction out of the shape there.
#[derive(Debug, Clone, Copy)]
pub struct RimPoint {
    pub at: Vec2,
    pub outward: Vec2,
}

impl From<RimPoint> for EdgePoint {
    fn from(rim: RimPoint) -> Self {
        Self { position: rim.at, normal: rim.outward, signed: false, strength: 0.0 }
    }
}

/// An area of the picture. Outer rings run clockwise on screen and holes the other way.
#[derive(Debug, Clone)]
pub struct Shape {
    rings: Vec<Vec<Vec2>>,
    pub centre: Vec2,
    pub area: f32,
    /// The distance from the centre to the farthest point.
    pub radius: f32,
}

fn signed_area(ring: &[Vec2]) -> f32 {
    sides(ring).map(|(a, b)| (a - ring[0]).perp_dot(b - ring[0])).sum::<f32>() / 2.0
}

fn sides(ring: &[Vec2]) -> impl Iterator<Item = (Vec2, Vec2)> + '_ {
    ring.iter().copied().zip(ring.iter().copied().cycle().skip(1))
}

fn resampled(ring: &[Vec2]) -> Vec<Vec2> {
    let length: f32 = sides(ring).map(|(a, b)| a.distance(b)).sum();
    let count = (length / SPACING_PX).round() as usize;
    let (step, mut ahead, mut points) = (length / count as f32, 0.0, Vec::with_capacity(count));
    for (a, b) in sides(ring) {
        let side = a.distance(b);
        while ahead < side && points.len() < count {
            points.push(a.lerp(b, ahead / side));
            ahead += step;
        }
        ahead -= side;
    }
    points
}

fn smoothed(ring: &[Vec2]) -> Vec<Vec2> {
    let n = ring.len();
    (0..n).map(|i| (ring[(i + n - 1) % n] + ring[(i + 1) % n]) * 0.25 + ring[i] * 0.5).collect()
}

fn rim_of(ring: &[Vec2]) -> impl Iterator<Item = RimPoint> + '_ {
    let n = ring.len();
    (0..n).map(move |i| {
        let (before, after) = (if i == 0 { n - 1 } else { i - 1 }, if i + 1 == n { 0 } else { i + 1 });
        RimPoint { at: ring[i], outward: (ring[before] - ring[after]).perp().normalize_or(Vec2::X) }
    })
}

/// The corners of the convex hull, clockwise on screen.
pub fn convex_hull(points: impl Iterator<Item = Vec2>) -> Vec<Vec2> {
    let mut points: Vec<Vec2> = points.collect();
    points.sort_unstable_by(|a, b| a.y.total_cmp(&b.y).then(a.x.total_cmp(&b.x)));
    let mut hull: Vec<Vec2> = Vec::new();
    for _ in 0..2 {
        let start = hull.len();
        for &next in &points {
            while matches!(hull[start..], [.., a, b] if (b - a).perp_dot(next - b) <= 0.0) {
                hull.pop();
            }
            hull.push(next);
        }
        hull.pop();
        points.reverse();
    }
    hull
}

/// The share of its convex hull that a region fills.
pub fn region_solidity(region: &Region) -> f32 {
    let ends = region.runs.iter().flat_map(|run| [point(run.start, run.y), point(run.end, run.y)]);
    let hull = convex_hull(ends);
    let last = region.runs.last().map_or(0, |run| run.end - run.start);
    let first = region.runs.first().map_or(0, |run| run.end - run.start);
    (region.area() as f32 / (signed_area(&hull) + (first + last) as f32 / 2.0)).min(1.0)
}

impl Shape {
    /// `None` if the rings enclose next to nothing.
    pub fn new(rings: impl IntoIterator<Item = Vec<Vec2>>) -> Option<Self> {
        let rings: Vec<_> = rings.into_iter().map(|ring| resampled(&ring)).filter(|ring| ring.len() >= 6).collect();
        let origin = *rings.first()?.first()?;
        let (mut area, mut moment) = (0.0, Vec2::ZERO);
        for (a, b) in rings.iter().flat_map(|ring| sides(ring)).map(|(a, b)| (a - origin, b - origin)) {
            area += a.perp_dot(b) / 2.0;
            moment += (a + b) * a.perp_dot(b) / 6.0;
        }
        let centre = origin + moment / area;
        let radius = rings.iter().flatten().map(|at| at.distance(centre)).fold(0.0, f32::max);
        (area >= 12.0).then_some(Self { rings, centre, area, radius })
    }

    pub fn circle(centre: Vec2, radius: f32) -> Option<Self> {
        let count = (radius * 4.0) as usize + 8;
        let turn = std::f32::consts::TAU / count as f32;
        Self::new([(0..count).map(|i| centre + Vec2::from_angle(i as f32 * turn) * radius).collect()])
    }

    /// The outline of a region, whose pixel (0, 0) lies at `origin` and whose pixels are `pitch` apart.
    pub fn trace(region: &Region, origin: Vec2, pitch: f32) -> Option<Self> {
        let [x1, y1, x2, y2] = region.runs.first().map(|_| region.bounds())?;
        let mut image = GrayImage::new((x2 - x1 + 3) as u32, (y2 - y1 + 3) as u32);
        region.pixels().for_each(|(x, y)| image.put_pixel((x - x1 + 1) as u32, (y - y1 + 1) as u32, [1].into()));
        let corner = point(x1, y1) - 1.0;
        let rings =
            find_contours::<i32>(&image).into_iter().filter(|contour| contour.points.len() >= 4).map(|contour| {
                let place =
                    |p: &imageproc::point::Point<i32>| origin + (corner + IVec2::new(p.x, p.y).as_vec2()) * pitch;
                let mut ring: Vec<Vec2> = contour.points.iter().map(place).collect();
                if (signed_area(&ring) > 0.0) != (contour.border_type == BorderType::Outer) {
                    ring.reverse();
                }
                smoothed(&smoothed(&ring))
            });
        // The trace joins the centres of the outermost pixels.
        Self::new(rings)?.grown(0.5 * pitch)
    }

    pub fn rim(&self) -> impl Iterator<Item = RimPoint> + '_ {
        self.rings.iter().flat_map(|ring| rim_of(ring))
    }

    pub fn perimeter(&self) -> f32 {
        self.rings.iter().map(Vec::len).sum::<usize>() as f32 * SPACING_PX
    }

    pub fn grown(&self, by_px: f32) -> Option<Self> {
        Self::new(self.rings.iter().map(|ring| rim_of(ring).map(|rim| rim.at + rim.outward * by_px).collect()))
    }

    pub fn moved(&self, pose: Affine2) -> Self {
        let rings = self.rings.iter().map(|ring| ring.iter().map(|&at| pose.transform_point2(at)).collect()).collect();
        let growth = pose.matrix2.determinant();
        let (centre, radius) = (pose.transform_point2(self.centre), self.radius * growth.sqrt());
        Self { rings, centre, area: self.area * growth, radius }
    }

    pub fn is_solid(&self) -> bool {
        self.rings.len() == 1
    }

    pub fn is_round(&self) -> bool {
        self.area > 0.86 * std::f32::consts::PI * self.radius * self.radius
    }

    /// Whether their lengths differ by less than about this share, and their areas by less than twice that.
    pub fn is_like_in_size(&self, other: &Self, share: f32) -> bool {
        let is_within = |ratio: f32, limit: f32| ratio.max(ratio.recip()) < limit;
        let limit = 1.0 + share;
        is_within(self.radius / other.radius, limit) && is_within(self.area / other.area, limit * limit)
    }

    pub fn hull(&self) -> Option<Self> {
        Self::new([convex_hull(self.rings.iter().flatten().copied())])
    }

    /// The share of its convex hull that the shape fills, holes counted as filled.
    pub fn solidity(&self) -> f32 {
        let outer: f32 = self.rings.iter().map(|ring| signed_area(ring).max(0.0)).sum();
        outer / signed_area(&convex_hull(self.rings.iter().flatten().copied())).max(outer)
    }

    /// The mean fourth power of the normals, which is the same on all four sides of a rectangle.
    pub fn squareness(&self) -> Vec2 {
        let fourth = |rim: RimPoint| {
            let square = rim.outward.rotate(rim.outward);
            square.rotate(square)
        };
        self.rim().map(fourth).sum::<Vec2>() / self.rim().count() as f32
    }

    /// About how many sharp corners point into the outer ring, as where two objects meet.
    pub fn notches(&self) -> f32 {
        let ring = &self.rings[0];
        let step = |from: usize| (ring[(from + 3) % ring.len()] - ring[from % ring.len()]).normalize_or_zero();
        (0..ring.len()).map(|index| (-step(index).perp_dot(step(index + 3)) - 0.4).max(0.0)).sum()
    }

    /// The least and the greatest coordinates.
    pub fn bounds(&self) -> (Vec2, Vec2) {
        self.rings.iter().flatten().fold((Vec2::MAX, Vec2::MIN), |(low, high), &at| (low.min(at), high.max(at)))
    }

    /// The pixels inside, on a plane of `size` whose pixel (0, 0) lies at `origin` and whose pixels are `pitch` apart.
    pub fn pixels(&self, origin: Vec2, pitch: f32, (width, height): (usize, usize)) -> Region {
        let mut crossings: Vec<(usize, usize, i32)> = Vec::new();
        let ceiling = |value: f32, limit: usize| (value.clamp(0.0, limit as f32) + 0.999) as usize;
        for (a, b) in self.rings.iter().flat_map(|ring| sides(ring)) {
            let (a, b) = ((a - origin) / pitch, (b - origin) / pitch);
            for y in ceiling(a.y.min(b.y), height)..ceiling(a.y.max(b.y), height) {
                let x = a.x + (b.x - a.x) * ((y as f32 - a.y) / (b.y - a.y)).clamp(0.0, 1.0);
                crossings.push((y, ceiling(x, width), if b.y < a.y { 1 } else { -1 }));
            }
        }
        crossings.sort_unstable();
        let (mut runs, mut winding, mut start) = (Vec::new(), 0, 0);
        for (y, x, turn) in crossings {
            match (winding, winding + turn) {
                (0, 1) => start = x,
                (1, 0) if x > start => runs.push(Run { y, start, end: x }),
                _ => {}
            }
            winding += turn;
        }
        Region { runs }
    }

    /// The pixels inside, on a plane like `plane` whose pixel (0, 0) lies at `origin`.
    pub fn mask<T: Copy>(&self, origin: Vec2, plane: &Grid<T>) -> Mask {
        let mut mask = plane.same_size(false);
        self.pixels(origin, 1.0, (plane.width, plane.height)).paint(&mut mask, true);
        mask
    }

    /// The share of this outline that lies more than `tolerance_px` from that of `other`.
    pub fn strays_from(&self, other: &Self, tolerance_px: f32) -> f32 {
        let (low, high) = other.bounds();
        let (origin, size) = (low.floor() - 1.0, (high - low + 4.0).as_usizevec2());
        let inside = other.mask(origin, &Grid::filled(size.x, size.y, false));
        let covers = |at: Vec2| inside.nearest(at - origin) == Some(true);
        let strays = |rim: &RimPoint| {
            let [inner, outer] = [-tolerance_px, tolerance_px].map(|by| covers(rim.at + rim.outward * by));
            inner == outer && (inner || !covers(rim.at))
        };
        self.rim().filter(strays).count() as f32 / self.rim().count() as f32
    }
}
