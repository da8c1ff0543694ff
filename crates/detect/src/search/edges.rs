//! Sparse edge points: the shape of a template.

use super::gradient::Gradients;
use crate::geometry::{Point, along, dot, length};

/// A point on an edge, in template coordinates.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct EdgePoint {
    pub position: Point,
    /// Of unit length, from dark to light.
    pub normal: Point,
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

/// The signed sub-pixel crests of the gradient that are stronger than `floor`, at the pixels `(x, y)` that `keep`
/// accepts.
pub(super) fn edge_points(gradients: &Gradients, floor: f32, keep: impl Fn(usize, usize) -> bool) -> Vec<EdgePoint> {
    let mut points = Vec::new();
    for y in 1..gradients.height.saturating_sub(1) {
        for x in 1..gradients.width.saturating_sub(1) {
            let index = y * gradients.width + x;
            let gradient = [gradients.gx[index], gradients.gy[index]];
            if dot(gradient, gradient) <= floor * floor || !keep(x, y) {
                continue;
            }
            let strength = length(gradient);
            let (pixel, normal) = ([x as f32, y as f32], gradient.map(|value| value / strength));
            let Some(before) = beside(gradients, pixel, normal, -1.0).filter(|&it| it < strength) else { continue };
            let Some(after) = beside(gradients, pixel, normal, 1.0).filter(|&it| it <= strength) else { continue };
            let crest = along(pixel, normal, peak_offset(before, strength, after));
            points.push(EdgePoint { position: crest, normal, signed: true, strength });
        }
    }
    points
}

#[inline(always)]
fn beside(gradients: &Gradients, at: Point, normal: Point, steps: f32) -> Option<f32> {
    Some(dot(gradients.sample(along(at, normal, steps))?, normal))
}

/// At most `count` of the points, spread evenly over the edges: the strongest of each cell of a grid. The two sides
/// of a thin line count as different cells.
pub(super) fn spread_evenly(points: &[EdgePoint], count: usize) -> Vec<EdgePoint> {
    if points.len() <= count || count == 0 {
        return points[..points.len().min(count)].to_vec();
    }
    let extreme = |pick: fn(f32, f32) -> f32| {
        [0, 1].map(|axis| points.iter().fold(points[0].position[axis], |a, point| pick(a, point.position[axis])))
    };
    let (least, most) = (extreme(f32::min), extreme(f32::max));
    let mut cell_px = (points.len() as f32 / count as f32).sqrt();
    loop {
        let cells_a_px = cell_px.recip();
        let cell = |at: Point| [0, 1].map(|axis| ((at[axis] - least[axis]) * cells_a_px) as u32 as usize);
        let [columns, rows] = cell(most).map(|last| last + 1);
        let mut strongest: Vec<Option<&EdgePoint>> = vec![None; columns * rows * 2];
        for point in points {
            let [column, row] = cell(point.position);
            let side = usize::from(dot(point.normal, [0.92, 0.39]) > 0.0);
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
