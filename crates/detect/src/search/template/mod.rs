//! Everything that is worked out from the template alone.
//!
//! Template coordinates count from the *pivot*, the centroid of the edges, about which the search turns them.

mod canvas;
mod ridge;
mod swatches;
mod symmetry;
mod tracing;

use glam::{UVec2, Vec2};
use image::{GrayImage, Luma, Pixel, RgbImage, RgbaImage};
use imageproc::map::map_pixels;
use imageproc::point::Point as Corner;

use self::canvas::{Canvas, Region, is_within};
use self::ridge::Ridge;
use self::swatches::Swatches;
use self::symmetry::Symmetry;
use self::tracing::{Tracing, is_silhouette};
use super::FindOptions;
use super::contour::Contour;
use super::photometry::Photometry;
use super::shading::Shading;
use crate::Error;
use crate::edges::EdgePoint;
use crate::numbers::ramp;

/// The least radius of the edges at the sweep's level, for levels 0, 1, 2 and beyond. A finer level is safer, and from
/// the third on it costs next to nothing.
const SWEEP_RADII_PX: [f32; 4] = [0.0, 7.0, 9.0, 12.0];
/// A coarse level must leave this many edge points. With fewer than the second number, a template is blank.
const LEAST_POINTS: (usize, usize) = (20, 6);
/// The pose of a larger template is finished on a smaller layer, which is precise enough.
const MOST_FINE_RADIUS_PX: f32 = 256.0;
/// The numbers of edge points for the sweep, for the later stages, and for the final pose.
const POINTS: [usize; 3] = [64, 96, 384];
/// The numbers of values that the same three compare. The last settle which of two rival poses or templates is right.
const SAMPLES: [usize; 3] = [96, 256, 3000];
/// The last step of the pose chooses its samples among this many places.
const PHOTOMETRY_PLACES: usize = 4000;
/// Values that spread less than this, in grey levels, are flat: without an outline and with one. A cut-out has lost its
/// contrast with the ground, and what remains may be only light and shadow, which do not turn with a copy.
const FLAT_SPREADS: [f32; 2] = [5.0, 18.0];

/// A template at one level.
#[derive(Debug, Clone)]
pub(super) struct Stage {
    pub level: usize,
    pub contour: Contour,
    pub shading: Shading,
}

/// A prepared template, to be reused across pictures and threads.
#[derive(Debug, Clone)]
pub struct Template {
    pub(super) options: FindOptions,
    /// From the level of the sweep to the finest.
    pub(super) stages: Vec<Stage>,
    /// The finest stage again, with many more points and values.
    pub(super) detail: Stage,
    /// At the level of `detail`. A masked template has none: its values do not show its outline.
    pub(super) photometry: Option<Photometry>,
    /// All edge points of the stage that gives the score, in its pixels.
    pub(super) edges: Vec<EdgePoint>,
    pub(super) swatches: Swatches,
    pub(super) symmetry: Symmetry,
    pub(super) ridge: Option<Ridge>,
    pub(super) min_score: f32,
    /// The centre of the template's picture.
    pub(super) center: Vec2,
    /// The convex hull of its pixels' centres.
    pub(super) hull: Vec<Vec2>,
    /// The distance of its farthest corner.
    pub(super) radius: f32,
    /// The width and height of the part that the mask covers.
    pub(super) size: (u32, u32),
}

impl Template {
    /// Prepares a picture whose alpha channel is its mask.
    ///
    /// # Errors
    /// As [`Template::new`].
    pub fn from_rgba(image: &RgbaImage, options: &FindOptions) -> Result<Self, Error> {
        let is_masked = image.pixels().any(|pixel| pixel[3] < u8::MAX);
        let coverage = is_masked.then(|| map_pixels(image, |pixel| Luma([pixel[3]])));
        Self::new(&map_pixels(image, |pixel| pixel.to_rgb()), coverage.as_ref(), options)
    }

    /// Prepares `image`. Where `coverage` is given, the template is only those pixels at which it has at least half
    /// its greatest value, so an alpha channel will do.
    ///
    /// # Errors
    /// If an option is out of range, the mask has another size, or the template has no edges.
    pub fn new(image: &RgbImage, coverage: Option<&GrayImage>, options: &FindOptions) -> Result<Self, Error> {
        options.check()?;
        let region = Region::new(image, coverage)?;
        let swatches = Swatches::new(&region);
        let canvas = Canvas::new(&region, swatches.has_colour());
        let tracings = trace_levels(&canvas, &region)?;
        let pivot = canvas.in_template(tracings[0].centroid(), tracings[0].level);
        let flat_spread = FLAT_SPREADS[usize::from(!tracings[0].outline.is_empty())];
        let stage = |tracing: &Tracing, points, samples| {
            let (level, origin) = (tracing.level, canvas.at_level(pivot, tracing.level));
            let shading =
                Shading::new(canvas.picture.layer(level), &canvas.places(level, samples), origin, flat_spread);
            Stage { level, contour: tracing.contour(&canvas, points, origin), shading }
        };
        let stages: Vec<_> = tracings
            .iter()
            .enumerate()
            .map(|(index, tracing)| stage(tracing, POINTS[index.min(1)], SAMPLES[index.min(1)]))
            .collect();

        let judged = judged_index(stages.len());
        let Stage { level, contour, .. } = &stages[judged];
        let origin = canvas.at_level(pivot, *level);
        let from_origin = |point: &EdgePoint| EdgePoint { position: point.position - origin, ..*point };
        let corners: Vec<_> = region.row_ends().map(|(x, y)| Corner::new(i64::from(x), i64::from(y))).collect();
        let hull = imageproc::geometry::convex_hull(corners).into_iter();
        let hull: Vec<_> = hull.map(|corner| Vec2::new(corner.x as f32, corner.y as f32) - pivot).collect();
        Ok(Self {
            options: options.clone(),
            detail: stage(&tracings[tracings.len() - 1].for_precision(&canvas, POINTS[2]), POINTS[2], SAMPLES[2]),
            photometry: coverage.is_none().then(|| photometry(&canvas, tracings[tracings.len() - 1].level, pivot)),
            edges: tracings[judged].points().map(from_origin).collect(),
            swatches: swatches.counted_from(pivot),
            symmetry: Symmetry::of(&canvas, *level, contour, origin),
            ridge: Ridge::of(&canvas, &tracings[judged], origin, flat_spread),
            min_score: options
                .min_score
                .map_or_else(|| default_min_score(&tracings[judged], contour), |score| score as f32),
            center: (UVec2::from(image.dimensions()) - 1).as_vec2() / 2.0 - pivot,
            radius: hull.iter().map(|&corner| corner.length()).fold(0.0, f32::max),
            hull,
            size: (region.bounds.width(), region.bounds.height()),
            stages,
        })
    }

    /// The least confidence of a reported copy: [`FindOptions::min_score`], or else what follows from the template.
    pub fn min_score(&self) -> f64 {
        self.options.min_score.unwrap_or(self.min_score.into())
    }

    /// The least turn that leaves the template as it is, in degrees: 360 without symmetry, and 0 for a circle.
    pub fn period(&self) -> f64 {
        let order = (std::f32::consts::TAU / self.symmetry.period_rad).round();
        360.0 / f64::from(order)
    }

    /// The stage that gives the score.
    pub(super) fn judged(&self) -> &Stage {
        &self.stages[judged_index(self.stages.len())]
    }

    /// Whether the template, at its least scale, fits in a picture at some angle.
    pub(super) fn fits(&self, picture: (u32, u32)) -> bool {
        let sorted = |(a, b): (u32, u32)| [a.max(b), a.min(b)].map(f64::from);
        let scale = self.options.scale.as_ref().map_or(1.0, |range| *range.start());
        let ([long, short], [width, height]) = (sorted(self.size).map(|side| side * scale), sorted(picture));
        // Carver's condition for a rectangle that fits only askew (1957).
        let askew = || ((width + height) / (long + short)).powi(2) + ((width - height) / (long - short)).powi(2) >= 2.0;
        short <= height && (long <= width || askew())
    }
}

fn photometry(canvas: &Canvas, level: usize, pivot: Vec2) -> Photometry {
    // Nearer to the border, a sample would mix in pixels that the template does not have.
    let (mut places, frame) = (canvas.places(level, PHOTOMETRY_PLACES), canvas.frame(level, (1 << level) as f32));
    places.retain(|&place| is_within(frame, place));
    Photometry::new(canvas.picture.layer(level), &places, canvas.at_level(pivot, level))
}

/// The second stage is fine enough to tell shapes apart, and coarse enough to forgive blur and slight distortion.
fn judged_index(stages: usize) -> usize {
    1.min(stages - 1)
}

/// The edges from the coarsest level that still shows the template's shape to the finest that is needed.
fn trace_levels(canvas: &Canvas, region: &Region) -> Result<Vec<Tracing>, Error> {
    let with_outline = is_silhouette(canvas);
    let mut levels = (0..=canvas.coarsest).rev().map(|level| Tracing::new(canvas, level, with_outline));
    let top = levels.find(|tracing| tracing.level == 0 || shows_the_shape(tracing, canvas, region));
    let top = top.filter(|top| top.len() >= LEAST_POINTS.1).ok_or(Error::BlankTemplate)?;
    let finest = (region.radius() / MOST_FINE_RADIUS_PX).log2().ceil().max(0.0) as usize;
    let count = top.level - finest.min(top.level.saturating_sub(1));
    Ok([top].into_iter().chain(levels.take(count).take_while(|finer| finer.len() >= LEAST_POINTS.0)).collect())
}

fn shows_the_shape(tracing: &Tracing, canvas: &Canvas, region: &Region) -> bool {
    let centroid = tracing.centroid();
    let radius = tracing.points().map(|point| point.position.distance(centroid)).fold(0.0, f32::max);
    let short_side = region.bounds.width().min(region.bounds.height()) as f32 / (1 << tracing.level) as f32;
    // The outline of a part that is too thin for the level lies outside it, where the mask has faded.
    let rim: Vec<Vec2> = tracing.outline.iter().map(|point| point.position + point.normal).collect();
    let thin = canvas.coverage(tracing.level, &rim).into_iter().filter(|&cover| cover < 140.0).count();
    let is_slender = radius > 4.0 * SWEEP_RADII_PX[3];
    tracing.len() >= LEAST_POINTS.0
        && radius >= SWEEP_RADII_PX[tracing.level.min(3)]
        && (is_slender || short_side >= 6.0 && 2 * thin <= rim.len())
}

/// The smaller and the plainer a template, the more of it chance can supply, and the more of a copy must show.
fn default_min_score(tracing: &Tracing, contour: &Contour) -> f32 {
    // The edges of a disc or a rectangle are about six radii long.
    let plainness = ramp(tracing.len() as f32 / contour.radius, 12.0, 6.0);
    let smallness = ramp(contour.radius * (1 << tracing.level) as f32, 40.0, 16.0);
    0.58 + 0.09 * plainness.max(smallness) + 0.05 * smallness
}
