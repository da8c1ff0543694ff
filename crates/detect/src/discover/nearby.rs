//! Finds the shapes near a shape without looking at all of them.

use glam::Vec2;

use super::picture::Picture;
use super::shape::Shape;
use crate::grid::Grid;

const BUCKET_PX: f32 = 48.0;

/// Indices of shapes, filed under every square of the picture that their bounding circles touch.
pub struct Nearby(Grid<Vec<u32>>);

impl Nearby {
    pub fn new(picture: &Picture) -> Self {
        let [width, height] = [picture.cover.width, picture.cover.height].map(|side| side / BUCKET_PX as usize + 1);
        Self(Grid { width, height, data: vec![Vec::new(); width * height] })
    }

    pub fn of<'a>(picture: &Picture, shapes: impl IntoIterator<Item = &'a Shape>) -> Self {
        let mut nearby = Self::new(picture);
        shapes.into_iter().enumerate().for_each(|(index, shape)| nearby.insert(index, shape));
        nearby
    }

    pub fn insert(&mut self, index: usize, shape: &Shape) {
        self.insert_round(index, shape.centre, shape.radius);
    }

    pub fn insert_round(&mut self, index: usize, centre: Vec2, radius: f32) {
        self.buckets(centre, radius).for_each(|bucket| self.0.data[bucket].push(index as u32));
    }

    pub fn remove(&mut self, index: usize, shape: &Shape) {
        self.buckets(shape.centre, shape.radius)
            .for_each(|bucket| self.0.data[bucket].retain(|&other| other as usize != index));
    }

    /// In rising order, every index whose shape may touch this one.
    pub fn around(&self, shape: &Shape) -> Vec<usize> {
        let mut found: Vec<_> = self
            .buckets(shape.centre, shape.radius)
            .flat_map(|bucket| &self.0.data[bucket])
            .map(|&i| i as usize)
            .collect();
        found.sort_unstable();
        found.dedup();
        found
    }

    fn buckets(&self, centre: Vec2, radius: f32) -> impl Iterator<Item = usize> + use<> {
        let (width, last) = (self.0.width, Vec2::new(self.0.width as f32, self.0.height as f32) - 1.0);
        let corner = |reach: f32| ((centre + reach) / BUCKET_PX).min(last).as_usizevec2();
        let (low, high) = (corner(-radius), corner(radius));
        (low.y..=high.y).flat_map(move |y| (low.x..=high.x).map(move |x| y * width + x))
    }
}
