//! The maps of one picture that every stage shares.

use std::sync::OnceLock;

use glam::{Vec2, Vec3A};

use super::grid::{Grid, point, quantile, ramp};
use super::ground::{Cover, Separation};
use crate::search::edges::{EdgePoint, peak_offset};
use crate::search::gradient::Gradients;
use crate::search::response::Orientations;

/// The number of layers, each half the size of the one before.
pub const LAYERS: usize = 5;
/// The farthest that a probe of the sweep may lie from its prototype's centre, in pixels of its layer.
pub const PROBE_REACH_PX: usize = 40;
/// Evidence is counted at every second pixel of every second row; each of those stands for a cell.
pub const CELL_PX: usize = 2;

pub fn luma(colour: Vec3A) -> f32 {
    colour.dot(Vec3A::new(0.3, 0.55, 0.15))
}

/// Colours and their edges, at one resolution.
#[derive(Debug, Clone)]
pub struct Layer {
    pub colour: Grid<Vec3A>,
    /// The gradient of the channel that changes most, in grey levels a pixel, turned to point from dark to light.
    pub edge: Grid<Vec2>,
}

impl Layer {
    pub fn new(colour: Grid<Vec3A>) -> Self {
        let mut edge = Vec::with_capacity(colour.data.len());
        let mut columns = Vec::with_capacity(colour.width + 2);
        for y in 0..colour.height {
            let rows = colour.row_near(y, -1).iter().zip(colour.row(y)).zip(colour.row_near(y, 1));
            columns.clear();
            columns.push((Vec3A::ZERO, Vec3A::ZERO));
            columns.extend(rows.map(|((&above, &here), &below)| (above + below + here + here, below - above)));
            columns[0] = columns[1];
            columns.push(columns[colour.width]);
            edge.extend(columns.windows(3).map(|three| {
                let across = three[2].0 - three[0].0;
                let down = three[0].1 + three[2].1 + three[1].1 + three[1].1;
                let channel = (across * across + down * down).max_position();
                let (x, y) = (across[channel], down[channel]);
                Vec2::new(x, y) * 0.125f32.copysign(luma(across * x + down * y))
            }));
        }
        Self { edge: Grid { width: colour.width, height: colour.height, data: edge }, colour }
    }

    /// This layer and ever smaller ones, `count` in all.
    pub fn pyramid(colour: Grid<Vec3A>, count: usize) -> Vec<Self> {
        let mut layers = vec![Self::new(colour)];
        while layers.len() < count {
            layers.push(Self::new(layers[layers.len() - 1].colour.halved()));
        }
        layers
    }

    /// The crests of the edges that are stronger than `floor`, at the pixels that `keep` accepts.
    pub fn crests(&self, floor: f32, keep: impl Fn(usize, usize) -> bool) -> Vec<EdgePoint> {
        let strong = self.edge.pixels().filter(|&(x, y, edge)| edge.length_squared() > floor * floor && keep(x, y));
        strong.filter_map(|(x, y, _)| self.crest_at(x, y, floor)).collect()
    }

    /// The crest of the edge at a pixel, if there is one that is stronger than `floor`.
    #[inline]
    pub fn crest_at(&self, x: usize, y: usize, floor: f32) -> Option<EdgePoint> {
        let (pixel, gradient) = (point(x, y), self.edge[(x, y)]);
        let strength = (gradient.length_squared() > floor * floor).then(|| gradient.length())?;
        let normal = gradient / strength;
        let before =
            self.edge.sample_inside(pixel - normal).map(|edge| edge.dot(normal)).filter(|&before| before < strength)?;
        let after =
            self.edge.sample_inside(pixel + normal).map(|edge| edge.dot(normal)).filter(|&after| after <= strength)?;
        let position = (pixel + normal * peak_offset(before, strength, after)).into();
        Some(EdgePoint { position, normal: normal.into(), signed: true, strength })
    }

    /// How far along `normal` from `at` the best edge lies: a strong and near one that runs the right way. Whole pixels
    /// choose the edge, and only the one chosen is interpolated.
    #[inline]
    pub fn find_edge(&self, at: Vec2, normal: Vec2, signed: bool, reach_px: usize, floor: f32) -> Option<f32> {
        let (reach, mut best, mut offset, mut sign) = (reach_px as f32, 0.0, 0.0, 1.0);
        for step in (0..=2 * reach_px).map(|step| step as f32 - reach) {
            let edge = self.edge.nearest(at + normal * step)?;
            let along = if signed { edge.dot(normal) } else { edge.dot(normal).abs() };
            let merit = along / (1.0 + 2.0 * (step / (reach + 0.5)).powi(2));
            if merit > best && along > floor && 0.62 * along > edge.perp_dot(normal).abs() {
                (best, offset, sign) = (merit, step, edge.dot(normal).signum());
            }
        }
        (best > 0.0).then_some(())?;
        let value = |offset: f32| Some(sign * self.edge.sample_inside(at + normal * offset)?.dot(normal));
        let (before, here, after) = (value(offset - 1.0)?, value(offset)?, value(offset + 1.0)?);
        if here >= before.max(after) {
            return Some(offset + peak_offset(before, here, after));
        }
        let (uphill, peak) = if after > before { (1.0, after) } else { (-1.0, before) };
        let beyond =
            value(offset + 2.0 * uphill).filter(|&beyond| beyond <= peak && (offset + uphill).abs() <= reach)?;
        Some(offset + uphill * (1.0 + peak_offset(here, peak, beyond)))
    }

    fn with_gradients<T>(&self, read: impl FnOnce(&Gradients) -> T) -> T {
        let (gx, gy) = (self.edge.map(|edge| edge.x), self.edge.map(|edge| edge.y));
        read(&Gradients { width: gx.width, height: gx.height, gx: &gx.data, gy: &gy.data })
    }
}

/// From full-size coordinates to those of a layer.
#[inline]
pub fn to_layer(at: Vec2, layer: usize) -> Vec2 {
    (at + 0.5) / (1 << layer) as f32 - 0.5
}

#[inline]
pub fn from_layer(at: Vec2, layer: usize) -> Vec2 {
    (at + 0.5) * (1 << layer) as f32 - 0.5
}

/// The working picture.
pub struct Picture {
    pub layers: Vec<Layer>,
    pub cover: Grid<Cover>,
    /// How far each pixel's colour sets it apart from the ground and its shadows, from 0 to 1.
    pub salience: Grid<f32>,
    /// Whether even the strongest edges are soft.
    pub is_soft: bool,
    /// For each cell, what explaining it is worth: about 1 on a plain object, more on an edge, 0 on the ground.
    pub worth: Grid<f32>,
    /// A gradient below this is noise, in grey levels a pixel.
    pub edge_floor: f32,
    crests: OnceLock<Vec<EdgePoint>>,
    orientations: [OnceLock<Orientations>; LAYERS],
}

impl Picture {
    pub fn new(layers: Vec<Layer>, Separation { cover, salience, is_soft }: Separation) -> Self {
        let edge = &layers[0].edge;
        let calm = |on_ground: bool| {
            let pixels = edge.data.iter().zip(&cover.data).step_by(11);
            let chosen = pixels.filter(|&(_, &cover)| (cover == Cover::Ground) == on_ground);
            quantile(&mut chosen.map(|(edge, _)| edge.length()).collect::<Vec<_>>(), if on_ground { 0.5 } else { 0.2 })
        };
        // Smooth things on a rough ground show fainter edges among themselves than the ground would allow.
        let edge_floor = (1.8 * calm(true).min(calm(false))).clamp(0.8, 5.0);
        let worth = Grid::from_fn(cover.width.div_ceil(CELL_PX), cover.height.div_ceil(CELL_PX), |x, y| {
            let at = (x * CELL_PX, y * CELL_PX);
            let print = 1.5 * ramp(edge[at].length(), 2.0 * edge_floor, 2.0 * edge_floor + 10.0);
            match cover[at] {
                Cover::Ground => 0.0,
                Cover::Doubtful => 0.2,
                Cover::Thing => 0.6 + 0.4 * salience[at] + print,
            }
        });
        Self {
            layers,
            cover,
            salience,
            is_soft,
            worth,
            edge_floor,
            crests: OnceLock::new(),
            orientations: Default::default(),
        }
    }

    pub fn full(&self) -> &Layer {
        &self.layers[0]
    }

    pub fn orientations(&self, layer: usize) -> &Orientations {
        let floor = 1.3 * self.edge_floor;
        let build = |gradients: &Gradients| Orientations::new(gradients, floor, PROBE_REACH_PX);
        self.orientations[layer].get_or_init(|| self.layers[layer].with_gradients(build))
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
        let from = crests.partition_point(|crest| crest.position[1] < low.y);
        let to = crests.partition_point(|crest| crest.position[1] < high.y).max(from);
        let is_kept = |crest: &EdgePoint| (low.x..high.x).contains(&crest.position[0]) && keep(crest.position.into());
        crests[from..to].iter().copied().filter(is_kept).collect()
    }

    /// The crests of the edges on and round the things, row by row.
    pub fn crests(&self) -> &[EdgePoint] {
        let is_wanted = |x, y| self.cover[(x, y)] != Cover::Ground || self.is_near_thing(x, y);
        self.crests.get_or_init(|| self.full().crests(1.3 * self.edge_floor, is_wanted))
    }

    /// The index of the cell that holds a place.
    #[inline]
    pub fn cell(&self, at: Vec2) -> Option<usize> {
        self.worth.index_of(at / CELL_PX as f32)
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

    /// How clearly an outline shows at `at`, from 0 to 1.
    #[inline]
    pub fn outline_support(&self, at: Vec2, normal: Vec2) -> f32 {
        ramp(self.edge_across(at, normal), 0.8 * self.edge_floor, 2.0 * self.edge_floor)
    }
}
