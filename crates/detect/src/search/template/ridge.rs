//! Templates whose edges nearly all run one way, such as a needle or a patch of wood grain.
//!
//! Those edges fit equally well anywhere along that direction, and along any long line. Only the few that cross it, and
//! the shading, say whether there is a copy and where.

use glam::Vec2;

use super::canvas::Canvas;
use super::tracing::Tracing;
use crate::search::contour::Contour;
use crate::search::shading::Shading;

/// With less than this share of the edges across their main direction, they form a ridge: a bar of four by one.
const MOST_CROSSING_SHARE: f32 = 0.2;
/// With less than this share, the two long sides alone would pass for a copy, so the ends still have to show.
const MOST_ENDS_SHARE: f32 = 0.42;
/// With less than this share the ridge is a hairline. Any stroke or shadow has its few end points somewhere.
const MOST_HAIRLINE_SHARE: f32 = 0.06;
/// The values within this distance of a hairline's end are compared.
const TIP_RADIUS_PX: f32 = 8.0;
/// A normal this close to the ridge's direction belongs to an end.
const END_COSINE: f32 = 0.7;
const END_POINTS: usize = 32;

#[derive(Debug, Clone)]
pub(in crate::search) struct Ridge {
    /// Of unit length, in template coordinates.
    pub direction: Vec2,
    /// The edges that cross the ridge, at the stage that gives the score.
    pub ends: Contour,
    /// Whether the ends are too few to fix the position.
    pub is_slippery: bool,
    /// The values round each end of a hairline, which show whether a line stops there or bends, forks or fades.
    pub tips: Vec<Shading>,
}

impl Ridge {
    pub(super) fn of(canvas: &Canvas, tracing: &Tracing, origin: Vec2, flat_spread: f32) -> Option<Self> {
        // Normals with their angles doubled, so that the two sides of a line add up.
        let doubled = tracing.points().map(|point| point.normal.rotate(point.normal)).sum::<Vec2>();
        let crossing_share = (1.0 - doubled.length() / tracing.len() as f32) / 2.0;
        if crossing_share > MOST_ENDS_SHARE {
            return None;
        }
        let direction = Vec2::from_angle(doubled.to_angle() / 2.0).perp();
        let ends = tracing.only(|point| point.normal.dot(direction).abs() > END_COSINE);
        let tip = |sign: f32| {
            let reach = |at: &Vec2| sign * at.dot(direction);
            let end = tracing.points().map(|point| point.position).max_by(|a, b| reach(a).total_cmp(&reach(b)))?;
            let mut places = canvas.places(tracing.level, usize::MAX);
            places.retain(|&place| place.distance(end) <= TIP_RADIUS_PX);
            Some(Shading::new(canvas.picture.layer(tracing.level), &places, origin, flat_spread))
        };
        let is_hairline = crossing_share < MOST_HAIRLINE_SHARE && ends.len() > 0;
        Some(Self {
            tips: [-1.0, 1.0].into_iter().filter(|_| is_hairline).filter_map(tip).collect(),
            direction,
            ends: ends.contour(canvas, END_POINTS, origin),
            is_slippery: crossing_share < MOST_CROSSING_SHARE,
        })
    }
}
