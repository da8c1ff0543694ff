//! Pictures of a score: curves, boxes with their overlaps, and maps of pixels. The font is built in.

mod chart;
mod pairs;

use alcon_score::{ClassScore, Curve};
use image::{Rgb, RgbImage};

use self::chart::{Chart, Line};
pub use self::pairs::{draw_pairs, draw_pixel_map, draw_top_detection};
use crate::axis::Axis;
use crate::pen::{clipped, colour_of};

const CURVE_SIZE: (u32, u32) = (640, 480);
const SWEEP_SIZE: (u32, u32) = (800, 600);

fn precision_recall(title: String, curve: &Curve, colour: Rgb<u8>, legend: Option<&str>) -> RgbImage {
    let line =
        Line { points: curve.points().map(|point| [point.recall, point.precision]).collect(), colour, has_dots: false };
    let axes = ["recall", "precision"].map(|label| Axis::covering(label, [0.0, 1.0], 0.0));
    Chart { title, axes, line, legend, has_faint_grid: false }.draw(CURVE_SIZE)
}

/// A class's unsmoothed precision over recall, 640 x 480, with its name and AP in the title.
pub fn plot_class(class: &ClassScore) -> RgbImage {
    let ap = class.value.map_or("no truth".into(), |value| format!("AP: {:.2}%", 100.0 * value));
    precision_recall(
        format!("Class: {}, {ap}", clipped(&class.name, 36)),
        &class.curve,
        colour_of(0),
        Some("Precision"),
    )
}

/// The curve of `pr-auc` in red, 640 x 480.
pub fn plot_pr_auc(curve: &Curve, area: f64) -> RgbImage {
    precision_recall(format!("PR-AUC: {area:.4}"), curve, pairs::RED, None)
}

/// A score over epochs, 800 x 600. Each point is `[epoch, value]`.
pub fn plot_sweep(title: &str, value_name: &str, points: &[[f64; 2]]) -> RgbImage {
    let along = |axis: usize| points.iter().map(move |point| point[axis]);
    let axes = [Axis::covering("epoch", along(0), 1.0), Axis::covering(value_name, along(1), 0.01)];
    let line = Line { points: points.into(), colour: colour_of(0), has_dots: points.len() <= 100 };
    Chart { title: title.into(), axes, line, legend: None, has_faint_grid: true }.draw(SWEEP_SIZE)
}
