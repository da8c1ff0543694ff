//! Sparse edge points: the shape of a template or a prototype.

use glam::Vec2;

use crate::grid::{Grid, point};

/// A point on an edge, in template coordinates.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct EdgePoint {
    pub position: Vec2,
    /// Of unit length, from dark to light.
    pub normal: Vec2,
    /// False if either side may be the lighter one, as on an outline against an unknown ground.
    pub signed: bool,
    /// The gradient's magnitude.
    pub strength: f32,
}

/// Where the parabola through three evenly spaced values peaks, in steps from the middle one.
#[inline(always)]
pub(crate) fn peak_offset(before: f32, peak: f32, after: f32) -> f32 {
    (0.5 * (after - before) / (2.0 * peak - before - after).max(f32::MIN_POSITIVE)).clamp(-0.5, 0.5)
}

/// Of gradients that point from dark to light.
impl Grid<Vec2> {
    /// The crests of the edges that are stronger than `floor`, at the pixels that `keep` accepts.
    pub fn crests(&self, floor: f32, keep: impl Fn(usize, usize) -> bool) -> Vec<EdgePoint> {
        let strong = self.pixels().filter(|&(x, y, edge)| edge.length_squared() > floor * floor && keep(x, y));
        strong.filter_map(|(x, y, _)| self.crest_at(x, y, floor)).collect()
    }

    /// The crest of the edge at a pixel, if there is one that is stronger than `floor`.
    #[inline]
    pub fn crest_at(&self, x: usize, y: usize, floor: f32) -> Option<EdgePoint> {
        let (pixel, gradient) = (point(x, y), self[(x, y)]);
        let strength = (gradient.length_squared() > floor * floor).then(|| gradient.length())?;
        let normal = gradient / strength;
        let before =
            self.sample_inside(pixel - normal).map(|edge| edge.dot(normal)).filter(|&before| before < strength)?;
        let after =
            self.sample_inside(pixel + normal).map(|edge| edge.dot(normal)).filter(|&after| after <= strength)?;
        let position = pixel + normal * peak_offset(before, strength, after);
        Some(EdgePoint { position, normal, signed: true, strength })
    }
}

/// At most `count` of the points, spread evenly over the edges: the strongest of each cell of a grid. The two sides
/// of a thin line count as different cells.
pub(crate) fn spread_evenly(points: &[EdgePoint], count: usize) -> Vec<EdgePoint> {
    if points.len() <= count || count == 0 {
        return points[..points.len().min(count)].to_vec();
    }
    let places = || points.iter().map(|point| point.position);
    let (least, most) = (places().fold(Vec2::MAX, Vec2::min), places().fold(Vec2::MIN, Vec2::max));
    let mut cell_px = (points.len() as f32 / count as f32).sqrt();
    loop {
        let cells_a_px = cell_px.recip();
        let cell = |at: Vec2| [0, 1].map(|axis| ((at[axis] - least[axis]) * cells_a_px) as u32 as usize);
        let [columns, rows] = cell(most).map(|last| last + 1);
        let mut strongest: Vec<Option<&EdgePoint>> = vec![None; columns * rows * 2];
        for point in points {
            let [column, row] = cell(point.position);
            let side = usize::from(point.normal.dot(Vec2::new(0.92, 0.39)) > 0.0);
            let slot = &mut strongest[(row * columns + column) * 2 + side];
            if slot.is_none_or(|other| other.strength < point.strength) {
                *slot = Some(point);
            }
        }
        let chosen: Vec<_> = strongest.into_iter().flatten().collect();
        if chosen.len() <= count + count / 4 + 1 {
            let kept = chosen.len().min(count);
            return (0..kept).map(|index| *chosen[index * chosen.len() / kept]).collect();
        }
        cell_px *= (chosen.len() as f32 / count as f32).powf(0.6);
    }
}
