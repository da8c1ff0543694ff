//! Which edges of a template to search for: those inside it, and the outline of its mask where that is an edge too.

use glam::Vec2;

use super::canvas::{Canvas, SOLID, is_within};
use crate::edges::{EdgePoint, spread_evenly};
use crate::grid::{Grid, point};
use crate::numbers::{median, quantile};
use crate::search::contour::Contour;
use crate::search::layer::{LUMA, Layer};
use crate::search::refine::crest_offsets;
use crate::search::sample::{gradients_at, row_gradients, values_at};

/// A weaker gradient is no edge, in grey levels a pixel.
const WEAKEST_EDGE: f32 = 1.0;
/// Edges weaker than this share of the template's typical edge are left out: they are the first to change.
const WEAKEST_SHARE: f32 = 0.22;
/// Crests of noise reach this many times the lower quartile of all crests, but are not taken to pass the second number.
const NOISE: (f32, f32) = (2.6, 6.0);
/// A mask's outline has at least this gradient, even round a part that is thinner than a pixel of the level.
const WEAKEST_OUTLINE: f32 = 12.0;
/// A larger level is traced only along the lines of a grid, which leaves about this many pixels.
const MOST_TRACED_PIXELS: usize = 8000;
/// An edge of the picture needs this share of the strength that it has in the template.
const FLOOR_SHARE: f32 = 0.06;
/// The limits of that floor, in grey levels a pixel: above rounding errors, and below the edges of a dim copy.
const FLOORS: [f32; 2] = [0.35, 2.5];
/// The strength that is assumed of an outline, whose ground is unknown.
const OUTLINE_STRENGTH: f32 = 12.0;

/// The edges at one level, in its coordinates.
#[derive(Debug, Clone)]
pub(super) struct Tracing {
    pub level: usize,
    pub inner: Vec<EdgePoint>,
    /// Inner edges that are too weak to search for.
    faint: Vec<EdgePoint>,
    pub outline: Vec<EdgePoint>,
}

impl Tracing {
    pub fn new(canvas: &Canvas, level: usize, with_outline: bool) -> Self {
        let outline = if with_outline { outline(canvas, level) } else { Vec::new() };
        let (inner, faint) = inner_edges(canvas, level, with_outline);
        Self { level, inner, faint, outline }
    }

    /// The points for the final pose. Those that the template's border displaces are left out if enough others remain.
    /// Faint ones join, since they may be all that fixes the position along a strong, straight edge.
    pub fn for_precision(&self, canvas: &Canvas, count: usize) -> Self {
        let frame = canvas.frame(self.level, (2 << self.level) as f32);
        let clear = self.only(|point| is_within(frame, point.position));
        let strong = if 2 * clear.inner.len() >= self.inner.len() { &clear.inner } else { &self.inner };
        let mut inner = spread_evenly(strong, count * 3 / 4);
        inner.extend(spread_evenly(&clear.faint, (count / 4).min(inner.len())));
        Self { level: self.level, inner, faint: Vec::new(), outline: self.outline.clone() }
    }

    pub fn only(&self, keep: impl Fn(&EdgePoint) -> bool) -> Self {
        let kept = |points: &[EdgePoint]| points.iter().copied().filter(&keep).collect();
        Self { level: self.level, inner: kept(&self.inner), faint: kept(&self.faint), outline: kept(&self.outline) }
    }

    pub fn points(&self) -> impl Iterator<Item = &EdgePoint> {
        self.inner.iter().chain(&self.outline)
    }

    pub fn len(&self) -> usize {
        self.inner.len() + self.outline.len()
    }

    pub fn centroid(&self) -> Vec2 {
        self.points().fold(Vec2::ZERO, |sum, point| sum + point.position * (1.0 / self.len() as f32))
    }

    /// At most `count` points, each exactly where the refinement finds it in the template itself.
    pub fn contour(&self, canvas: &Canvas, count: usize, origin: Vec2) -> Contour {
        let layer = canvas.picture.layer(self.level);
        // Inner edges tell more, so they get two thirds of the points if they have half the outline's length.
        let inner_share = (4 * self.inner.len()) as f32 / (4 * self.inner.len() + self.outline.len()).max(1) as f32;
        let inner_share = if self.outline.is_empty() { 1.0 } else { inner_share.min(0.75) };
        let inner = spread_evenly(&self.inner, (inner_share * count as f32) as usize);
        let outline = spread_evenly(&self.outline, count - inner.len());
        let mut points = snapped(snapped(inner, layer, 1), layer, 1);
        unsign_changes_of_hue(&mut points, layer);
        points.extend(snapped(outline, layer, if self.level == 0 { 2 } else { 1 }));
        points.iter_mut().for_each(|point| point.position -= origin);
        let floor = FLOOR_SHARE * median(points.iter().map(|point| point.strength));
        Contour::new(points, floor.clamp(FLOORS[0], FLOORS[1]))
    }
}

/// Whether a mask is the silhouette of an object, rather than a choice of which pixels to compare. A silhouette runs
/// along edges of the template's picture, and not mostly along its border.
pub(super) fn is_silhouette(canvas: &Canvas) -> bool {
    let level = canvas.coarsest.saturating_sub(2);
    let (all, frame) = (outline(canvas, level), canvas.frame(level, 0.5));
    let known: Vec<_> = all.iter().copied().filter(|point| is_within(frame, point.position)).collect();
    let offsets = crest_offsets(&Contour::new(known, WEAKEST_EDGE), canvas.picture.layer(level), 1);
    let is_plain = || 4 * inner_edges(canvas, level, true).0.len() < all.len();
    !all.is_empty()
        && (5 * offsets.len() > 2 * all.len() && 2 * offsets.iter().flatten().count() > offsets.len() || is_plain())
}

fn crests(layer: &Layer, floor: f32, keep: impl Fn(Vec2) -> bool) -> Vec<EdgePoint> {
    let (width, height) = (layer.width(), layer.height());
    let ([mut gx, mut gy], mut data) = ([(); 2].map(|()| vec![0.0; width]), Vec::with_capacity(width * height));
    for y in 0..height {
        row_gradients(layer, 0, y, &mut gx, &mut gy);
        data.extend(gx.iter().zip(&gy).map(|(&x, &y)| Vec2::new(x, y)));
    }
    let between_lines = (width * height / MOST_TRACED_PIXELS).next_power_of_two().min(8) - 1;
    let is_traced = |x: usize, y: usize| x & between_lines == 0 || y & between_lines == 0;
    Grid { width, height, data }.crests(floor, |x, y| is_traced(x, y) && keep(point(x, y)))
}

fn outline(canvas: &Canvas, level: usize) -> Vec<EdgePoint> {
    let points = canvas.mask.iter().flat_map(|mask| crests(mask.layer(level), WEAKEST_OUTLINE, |_| true));
    points.map(|point| EdgePoint { signed: false, strength: OUTLINE_STRENGTH, ..point }).collect()
}

/// The strong ones, and the faint ones.
fn inner_edges(canvas: &Canvas, level: usize, has_outline: bool) -> (Vec<EdgePoint>, Vec<EdgePoint>) {
    let [first, last] = canvas.frame(level, 0.0);
    let near_frame = [first - 0.5, last + 0.5];
    let mut points = crests(canvas.picture.layer(level), WEAKEST_EDGE, |pixel| is_within(near_frame, pixel));
    for steps in if canvas.mask.is_some() { &[-1.2, 1.2][..] } else { &[0.0] } {
        let places: Vec<Vec2> = points.iter().map(|point| point.position + point.normal * *steps).collect();
        let mut coverage = canvas.coverage(level, &places).into_iter();
        points.retain(|_| coverage.next().is_some_and(|value| value >= SOLID));
    }
    if has_outline {
        // A plain cut-out has no inner edge to set the standard below, and its noise would pass for its pattern.
        let mut strengths: Vec<f32> = points.iter().map(|point| point.strength).collect();
        let noise = (NOISE.0 * quantile(&mut strengths, 0.25)).min(NOISE.1);
        points.retain(|point| point.strength > noise);
    }
    // Weighted by energy, so that the countless crests of noise do not set the standard.
    let moment = |power| points.iter().map(|point| point.strength.powi(power)).sum::<f32>();
    let weakest = WEAKEST_SHARE * moment(3) / moment(2);
    points.retain(|point| point.strength >= weakest / 4.0);
    points.into_iter().partition(|point| point.strength >= weakest)
}

fn snapped(points: Vec<EdgePoint>, layer: &Layer, reach_px: usize) -> Vec<EdgePoint> {
    let contour = Contour::new(points, WEAKEST_EDGE);
    let offsets = crest_offsets(&contour, layer, reach_px);
    let snap = |(point, offset): (EdgePoint, Option<f32>)| EdgePoint {
        position: point.position + point.normal * offset.unwrap_or(0.0),
        ..point
    };
    contour.points.into_iter().zip(offsets).map(snap).collect()
}

/// Between two colours that are about equally light, another light may make either the lighter one.
fn unsign_changes_of_hue(points: &mut [EdgePoint], layer: &Layer) {
    if layer.planes.len() == 1 {
        return;
    }
    let beside = |steps| points.iter().map(|point| point.position + point.normal * steps).collect::<Vec<_>>();
    let (before, after) = (beside(-0.5), beside(0.5));
    let mut rises = vec![0.0; points.len()];
    for (plane, weight) in layer.planes.iter().zip(LUMA) {
        for (rise, (low, high)) in rises.iter_mut().zip(values_at(plane, &before).iter().zip(values_at(plane, &after)))
        {
            *rise += (high - low) * f32::from(weight) / 256.0;
        }
    }
    let gradients = gradients_at(layer, &beside(0.0));
    for ((point, rise), gradient) in points.iter_mut().zip(rises).zip(gradients) {
        point.signed = rise > 0.15 * gradient.dot(point.normal).abs();
    }
}
