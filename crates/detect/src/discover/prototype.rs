//! A guess at one kind of object: an outline, and the colours inside it.
//!
//! A prototype keeps the coordinates of the place that it was cut from, so its source has the identity for a pose.

use std::sync::OnceLock;

use glam::{Affine2, Vec2, Vec3A};

use super::layer::{Layer, from_layer, to_layer};
use super::mask::Mask;
use super::picture::{LAYERS, PROBE_REACH_PX, Picture};
use super::propose::proposal::Proposal;
use super::shape::{RimPoint, Shape};
use crate::edges::EdgePoint;
use crate::grid::{Grid, point};
use crate::numbers::{quantile, ramp, spread};

/// A prototype is swept on the smallest layer where a disc of its area has at least this radius, in pixels.
const SWEEP_RADIUS_PX: f32 = 7.0;
/// The numbers of outline points and of inner edge points that align a prototype, and of colours that test it.
const RIM_POINTS: usize = 48;
const INNER_POINTS: usize = 80;
const SWATCHES: usize = 96;

/// What suggested a prototype.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Source {
    /// A region with only ground round it.
    Island,
    /// A region that outlines enclose and none crosses.
    Segment,
    /// A convex piece of an island.
    Outline,
    /// A circle or a rectangle, completed from pieces of edge.
    Figure,
    /// The region where the picture agrees with its moved self.
    Motion,
    /// The consensus of aligned copies.
    Consensus,
}

#[derive(Debug, Clone)]
pub struct Prototype {
    pub source: Source,
    pub shape: Shape,
    /// What the picture says of its outline where it was cut, for a judge.
    pub measures: Vec<f32>,
    /// How far a closed outline of this shape vouches for one object, from 0 to 1.
    pub unity: f32,
    /// Where pixel (0, 0) of the planes lies.
    pub origin: Vec2,
    /// From full size down to the layer that the sweep uses.
    pub layers: Vec<Layer>,
    /// The pixels far enough from the outline not to be mixed with what lies outside.
    pub interior: Mask,
    /// An even sample of the interior: places and their colours.
    pub swatches: Vec<(Vec2, Vec3A)>,
    /// Poses at which a copy is known or suspected to lie.
    pub hints: Vec<Affine2>,
    edges: [OnceLock<Vec<EdgePoint>>; LAYERS],
    edge_floor: f32,
}

impl Prototype {
    /// Cuts a shape out of the picture.
    pub fn cut(picture: &Picture, proposal: Proposal) -> Self {
        let colour = &picture.full().colour;
        let last = point(colour.width - 1, colour.height - 1);
        Self::painted(picture, proposal, |at| colour.nearest(at.clamp(Vec2::ZERO, last)).unwrap_or_default())
    }

    /// Fills a shape, and a margin round it, with the colours that `paint` gives.
    pub fn painted(picture: &Picture, proposal: Proposal, paint: impl Fn(Vec2) -> Vec3A) -> Self {
        let Proposal { shape, source, measures, promise, solidity, .. } = proposal;
        let (low, high) = shape.bounds();
        let origin = low.floor() - 3.0;
        let size = (high - origin + 4.0).as_uvec2();
        let colour = Grid::from_fn(size.x as usize, size.y as usize, |x, y| paint(origin + point(x, y)));
        let inside = shape.mask(origin, &colour);
        // A thin part has no pixel that is well clear of the outline, and must do with its middle.
        let deep = inside.eroded(2);
        let thin = inside.eroded(1).zip(&deep.dilated(2), |inner, near_deep| inner & !near_deep);
        let interior = deep.zip(&thin, |deep, thin| deep | thin);
        let spacing = ((interior.area() / SWATCHES).isqrt()).max(1);
        let rows = interior.all(true).runs.into_iter().filter(|run| run.y % spacing == 0);
        let places = rows
            .flat_map(|run| (run.start.next_multiple_of(spacing)..run.end).step_by(spacing).map(move |x| (x, run.y)));
        let swatches: Vec<_> = places.map(|(x, y)| (origin + point(x, y), colour[(x, y)])).collect();

        let disc_radius = (shape.area / std::f32::consts::PI).sqrt();
        let by_area = (disc_radius / SWEEP_RADIUS_PX).log2().floor();
        let by_reach = (shape.radius / PROBE_REACH_PX as f32).log2().ceil();
        let sweep_layer = (by_area.max(by_reach) as usize).min(LAYERS - 1);
        Self {
            source,
            measures,
            unity: ramp(solidity, 0.86, 0.96).max(ramp(promise, 0.0, 0.67)),
            shape,
            origin,
            layers: Layer::pyramid(colour, sweep_layer + 1),
            interior,
            swatches: spread(&swatches, SWATCHES).collect(),
            hints: Vec::new(),
            edges: Default::default(),
            edge_floor: picture.edge_floor,
        }
    }

    /// Whether it looks the same at every angle.
    pub fn is_plain_disc(&self) -> bool {
        self.shape.area > 0.92 * std::f32::consts::PI * self.shape.radius.powi(2)
            && self.edges(0).iter().filter(|edge| edge.signed).count() < 4
    }

    pub fn sweep_layer(&self) -> usize {
        self.layers.len() - 1
    }

    /// The colour and the edge at a place in the interior.
    #[inline(always)]
    pub fn look(&self, at: Vec2) -> Option<(Vec3A, Vec2)> {
        let (at, layer) = (at - self.origin, &self.layers[0]);
        self.interior.nearest(at)?.then_some(())?;
        layer.colour.sample_inside(at).zip(layer.edge.sample_inside(at))
    }

    /// The colour at a place, as blurred as a layer shows it.
    pub fn colour(&self, at: Vec2, layer: usize) -> Vec3A {
        self.layers[layer].colour.sample(to_layer(at - self.origin, layer))
    }

    /// Points of the outline, then of the inner edges that show on a layer, in full-size coordinates.
    pub fn edges(&self, layer: usize) -> &[EdgePoint] {
        self.edges[layer].get_or_init(|| {
            let rim: Vec<RimPoint> = self.shape.rim().collect();
            let interior = self.interior.eroded((1 << layer) - 1);
            let is_inner = |x, y| interior.nearest(from_layer(point(x, y), layer)) == Some(true);
            let mut inner = self.layers[layer].edge.crests(2.0 * self.edge_floor + 1.0, is_inner);
            let mut strengths: Vec<f32> = inner.iter().map(|edge| edge.strength).collect();
            // Keep the stronger half where there are plenty, and no more points than their length deserves.
            let weakest = quantile(&mut strengths, if inner.len() > 2 * INNER_POINTS { 0.4 } else { 0.0 });
            inner.retain(|edge| edge.strength >= weakest);
            let count = (inner.len() * RIM_POINTS * (1 << layer) / (2 * rim.len())).min(INNER_POINTS);
            let place =
                |edge: EdgePoint| EdgePoint { position: from_layer(edge.position, layer) + self.origin, ..edge };
            spread(&rim, RIM_POINTS).map(EdgePoint::from).chain(spread(&inner, count).map(place)).collect()
        })
    }
}
