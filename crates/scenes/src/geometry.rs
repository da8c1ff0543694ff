//! From artwork to the table, and from the table to the picture.
//!
//! Pixel (0, 0) is the centre of the top-left pixel, x runs right, y runs down, and angles run
//! counter-clockwise on screen. Artwork has its origin at the centre of its bounding box.

use std::ops::{Add, Mul, Sub};

#[derive(Clone, Copy, Default)]
pub(crate) struct Point {
    pub x: f32,
    pub y: f32,
}

impl Point {
    pub const fn new(x: f32, y: f32) -> Self {
        Self { x, y }
    }

    pub fn polar(length: f32, angle_rad: f32) -> Self {
        Self::new(length * angle_rad.cos(), -length * angle_rad.sin())
    }

    pub fn dot(self, other: Self) -> f32 {
        self.x * other.x + self.y * other.y
    }

    pub fn length(self) -> f32 {
        self.dot(self).sqrt()
    }

    /// Coordinates along `axis` and across it. This undoes [`Self::turned`].
    pub fn along(self, axis: Self) -> Self {
        Self::new(self.dot(axis), self.y * axis.x - self.x * axis.y)
    }

    /// Turned so that the x axis points along the unit vector `axis`.
    pub fn turned(self, axis: Self) -> Self {
        self.along(Self::new(axis.x, -axis.y))
    }

    pub fn stretched(self, x: f32, y: f32) -> Self {
        Self::new(self.x * x, self.y * y)
    }
}

impl Add for Point {
    type Output = Self;
    fn add(self, other: Self) -> Self {
        Self::new(self.x + other.x, self.y + other.y)
    }
}

impl Sub for Point {
    type Output = Self;
    fn sub(self, other: Self) -> Self {
        self + other * -1.0
    }
}

impl Mul<f32> for Point {
    type Output = Self;
    fn mul(self, factor: f32) -> Self {
        self.stretched(factor, factor)
    }
}

/// An upright rectangle.
#[derive(Clone, Copy)]
pub(crate) struct Area {
    pub min: Point,
    pub max: Point,
}

impl Area {
    pub fn around(points: impl IntoIterator<Item = Point>) -> Self {
        let nothing = Self { min: Point::new(f32::MAX, f32::MAX), max: Point::new(f32::MIN, f32::MIN) };
        points.into_iter().fold(nothing, |Self { min, max }, point| Self {
            min: Point::new(min.x.min(point.x), min.y.min(point.y)),
            max: Point::new(max.x.max(point.x), max.y.max(point.y)),
        })
    }

    pub fn grown(self, margin: f32) -> Self {
        Self { min: self.min - Point::new(margin, margin), max: self.max + Point::new(margin, margin) }
    }

    pub fn size(self) -> Point {
        self.max - self.min
    }

    pub fn center(self) -> Point {
        (self.min + self.max) * 0.5
    }

    pub fn contains(self, point: Point) -> bool {
        (self.min.x..=self.max.x).contains(&point.x) && (self.min.y..=self.max.y).contains(&point.y)
    }

    /// The points of a grid with this step that lie inside, row by row, in units of the step.
    pub fn grid(self, step: f32) -> impl Iterator<Item = (i32, i32)> {
        let steps = move |from: f32, to: f32| (from / step).ceil() as i32..=(to / step).floor() as i32;
        steps(self.min.y, self.max.y).flat_map(move |y| steps(self.min.x, self.max.x).map(move |x| (x, y)))
    }
}

/// The perspective of a camera that is not quite overhead: one homography for the whole table.
#[derive(Clone, Copy)]
pub(crate) struct Tilt {
    /// The pixel at which the table has its origin and its true scale.
    pub origin: Point,
    /// How fast the table comes nearer, a pixel.
    pub slope: Point,
}

impl Tilt {
    pub fn table_from_image(self, pixel: Point) -> Point {
        let offset = pixel - self.origin;
        offset * (1.0 / (1.0 + self.slope.dot(offset)))
    }

    pub fn image_from_table(self, point: Point) -> Point {
        self.origin + point * (1.0 / (1.0 - self.slope.dot(point)))
    }

    /// The square root of the area that a unit square of the table covers at this pixel.
    pub fn scale_at(self, pixel: Point) -> f32 {
        (1.0 + self.slope.dot(pixel - self.origin)).powf(1.5)
    }
}

/// Where a copy lies.
#[derive(Clone, Copy)]
pub(crate) struct Pose {
    pub tilt: Tilt,
    /// The copy's centre, on the table.
    pub center: Point,
    /// The direction of the artwork's x axis.
    pub axis: Point,
    /// Along the artwork's axes. The two differ for a thick thing that lies askew.
    pub scale: Point,
}

impl Pose {
    pub fn image_from_art(&self, point: Point) -> Point {
        self.tilt.image_from_table(self.center + point.stretched(self.scale.x, self.scale.y).turned(self.axis))
    }

    pub fn art_from_image(&self, pixel: Point) -> Point {
        self.art_step(self.tilt.table_from_image(pixel) - self.center)
    }

    /// A step on the table, in the artwork's coordinates.
    pub fn art_step(&self, step: Point) -> Point {
        step.along(self.axis).stretched(1.0 / self.scale.x, 1.0 / self.scale.y)
    }

    /// Where artwork that reaches `half` to either side of its centre lies in the picture.
    pub fn bounds(&self, half: Point) -> Area {
        let corners = [(-1.0, -1.0), (1.0, -1.0), (1.0, 1.0), (-1.0, 1.0)];
        Area::around(corners.map(|(x, y)| self.image_from_art(half.stretched(x, y))))
    }
}
