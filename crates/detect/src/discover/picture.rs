//! The maps of one picture that every stage shares.

use std::sync::{Mutex, OnceLock};

use glam::Vec2;

use super::ground::{Cover, Model, Separation};
use super::judge::{Judge, Lesson};
use super::layer::Layer;
use super::mask::Region;
use super::relief::Relief;
use super::shape::Shape;
use crate::edges::EdgePoint;
use crate::grid::{Grid, point};
use crate::numbers::{quantile, ramp};
use crate::search::response::Orientations;

/// The number of layers, each half the size of the one before.
pub const LAYERS: usize = 5;
/// The farthest that a probe of the sweep may lie from its prototype's centre, in pixels of its layer.
pub const PROBE_REACH_PX: usize = 40;
/// Evidence is counted at every second pixel of every second row; each of those stands for a cell.
pub const CELL_PX: usize = 2;

/// The response planes of the sweep.
pub fn orientations(edges: &Grid<Vec2>, floor: f32) -> Orientations {
    Orientations::new(edges, floor, PROBE_REACH_PX)
}

/// The working picture.
pub struct Picture {
    pub layers: Vec<Layer>,
    pub cover: Grid<Cover>,
    /// How far each pixel's colour sets it apart from the ground and its shadows, from 0 to 1.
    pub salience: Grid<f32>,
    /// Of the strongest edges: 1 for a step, 0 for a ramp.
    pub sharpness: f32,
    /// For each cell, what explaining it is worth: about 1 on a plain object, more on an edge, 0 on the ground. Only
    /// the search needs it, so it is zero until [`Self::appraised`].
    pub worth: Grid<f32>,
    /// A gradient below this is noise, in grey levels a pixel.
    pub edge_floor: f32,
    /// Only objects that touch need it.
    pub relief: Option<Relief>,
    /// The ground's colour, unless a mask gave the cover.
    pub model: Option<Model>,
    /// What the judges are asked, if that is wanted.
    pub lessons: Option<Mutex<Vec<Lesson>>>,
    crests: OnceLock<Vec<EdgePoint>>,
    orientations: [OnceLock<Orientations>; LAYERS],
}

impl Picture {
    pub fn new(layers: Vec<Layer>, Separation { cover, salience, sharpness, model }: Separation) -> Self {
        let edge = &layers[0].edge;
        let calm = |on_ground: bool| {
            let pixels = edge.data.iter().zip(&cover.data).step_by(11);
            let chosen = pixels.filter(|&(_, &cover)| (cover == Cover::Ground) == on_ground);
            quantile(&mut chosen.map(|(edge, _)| edge.length()).collect::<Vec<_>>(), if on_ground { 0.5 } else { 0.2 })
        };
        // Smooth things on a rough ground show fainter edges among themselves than the ground would allow.
        let (ground, things) = rayon::join(|| calm(true), || calm(false));
        let edge_floor = (1.8 * ground.min(things)).clamp(0.8, 5.0);
        let worth = Grid::filled(cover.width.div_ceil(CELL_PX), cover.height.div_ceil(CELL_PX), 0.0);
        Self {
            layers,
            cover,
            salience,
            sharpness,
            worth,
            model,
            relief: None,
            lessons: None,
            edge_floor,
            crests: OnceLock::new(),
            orientations: Default::default(),
        }
    }

    /// With its `worth`, and the crests that every search needs.
    pub fn appraised(mut self) -> Self {
        let floor = 2.0 * self.edge_floor;
        self.worth = Grid::from_fn(self.worth.width, self.worth.height, |x, y| {
            let at = (x * CELL_PX, y * CELL_PX);
            match self.cover[at] {
                Cover::Ground => 0.0,
                Cover::Doubtful => 0.2,
                Cover::Thing => {
                    0.6 + 0.4 * self.salience[at] + 1.5 * ramp(self.full().edge[at].length(), floor, floor + 10.0)
                }
            }
        });
        self.crests();
        self
    }

    /// Whether even the strongest edges are soft, as in a blurred picture or on a bare, mottled ground.
    pub fn is_soft(&self) -> bool {
        self.sharpness < 0.31
    }

    pub fn full(&self) -> &Layer {
        &self.layers[0]
    }

    pub fn orientations(&self, layer: usize) -> &Orientations {
        self.orientations[layer].get_or_init(|| orientations(&self.layers[layer].edge, 1.3 * self.edge_floor))
    }

    /// Whether something other than the ground shows within two pixels.
    pub fn is_near_thing(&self, x: usize, y: usize) -> bool {
        let is_thing =
            |(dx, dy)| self.cover.get(x as i32 + dx, y as i32 + dy).is_some_and(|cover| cover != Cover::Ground);
        [(2, 0), (-2, 0), (0, 2), (0, -2)].into_iter().any(is_thing)
    }

    /// Whether the ground shows within three pixels.
    pub fn is_near_ground(&self, at: Vec2) -> bool {
        [Vec2::X, Vec2::Y, -Vec2::X, -Vec2::Y]
            .into_iter()
            .any(|step| self.cover.nearest(at + step * 3.0) == Some(Cover::Ground))
    }

    /// The crests that lie in a window and that `keep` accepts.
    pub fn crests_within(&self, (low, high): (Vec2, Vec2), keep: impl Fn(Vec2) -> bool) -> Vec<EdgePoint> {
        let crests = self.crests();
        let from = crests.partition_point(|crest| crest.position.y < low.y);
        let to = crests.partition_point(|crest| crest.position.y < high.y).max(from);
        let is_kept = |crest: &EdgePoint| (low.x..high.x).contains(&crest.position.x) && keep(crest.position);
        crests[from..to].iter().copied().filter(is_kept).collect()
    }

    /// The crests of the edges on and round the things, row by row.
    pub fn crests(&self) -> &[EdgePoint] {
        let is_wanted = |x, y| self.cover[(x, y)] != Cover::Ground || self.is_near_thing(x, y);
        self.crests.get_or_init(|| self.full().edge.crests(1.3 * self.edge_floor, is_wanted))
    }

    /// The index of the cell that holds a place.
    #[inline]
    pub fn cell(&self, at: Vec2) -> Option<usize> {
        self.worth.index_of(at / CELL_PX as f32)
    }

    /// The index of a cell's first pixel.
    #[inline]
    pub fn pixel_of(&self, cell: u32) -> usize {
        let width = self.worth.width as u32;
        ((cell / width) as usize * self.cover.width + (cell % width) as usize) * CELL_PX
    }

    pub fn cell_centre(&self, cell: usize) -> Vec2 {
        point(cell % self.worth.width, cell / self.worth.width) * CELL_PX as f32
    }

    /// The strongest edge within a pixel of `at` that runs across `normal`, in grey levels a pixel.
    #[inline]
    pub fn edge_across(&self, at: Vec2, normal: Vec2) -> f32 {
        let across = |steps: f32| {
            let edge = self.full().edge.nearest(at + normal * steps).unwrap_or_default();
            // Falls to zero when the edge is 35 degrees off.
            let along = edge.dot(normal).abs();
            along.min(3.0 * (0.7 * along - edge.perp_dot(normal).abs()))
        };
        across(-1.0).max(across(0.0)).max(across(1.0))
    }

    /// How clearly any edge shows at `at`, from 0 to 1.
    #[inline]
    pub fn edge_support(&self, at: Vec2, normal: Vec2) -> f32 {
        ramp(self.edge_across(at, normal), 0.8 * self.edge_floor, 2.0 * self.edge_floor)
    }

    /// Asks a judge about a part of the picture, and notes the question if lessons are wanted.
    pub fn ask(&self, judge: &Judge, measures: &[f32], part: impl FnOnce() -> Region) -> f32 {
        self.ask_of_pair(judge, measures, || [part(), Region::default()])
    }

    /// The same about a part and the object that it may belong to.
    pub fn ask_of_pair(&self, judge: &Judge, measures: &[f32], parts: impl FnOnce() -> [Region; 2]) -> f32 {
        if let Some(lessons) = self.lessons.as_ref().and_then(|lessons| lessons.lock().ok()).as_mut() {
            lessons.push(Lesson::new(judge, measures, &parts()));
        }
        judge.score(measures)
    }

    /// The pixels inside a shape.
    pub fn pixels_in(&self, shape: &Shape) -> Region {
        shape.pixels(Vec2::ZERO, 1.0, (self.cover.width, self.cover.height))
    }

    /// The cells inside a shape.
    pub fn cells_in(&self, shape: &Shape) -> Region {
        shape.pixels(Vec2::ZERO, CELL_PX as f32, (self.worth.width, self.worth.height))
    }
}
