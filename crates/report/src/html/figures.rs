//! The page's plots, as SVG. An entry is known by its rank and its line pattern as well as by its colour.

use alcon_score::{ClassScore, Curve};
use maud::{Markup, html};

use super::ReportEntry;
use crate::axis::Axis;

/// The plotting area's left, top, width and height in a picture of 400 by 280.
const FRAME: [i32; 4] = [54, 8, 330, 228];
/// Dark enough to carry white digits.
const COLOURS: [&str; 6] = ["#0050dc", "#c24a00", "#00733e", "#9a00a8", "#1c2330", "#00708a"];
const DASHES: [&str; 5] = ["none", "8 4", "2 3", "10 3 2 3", "5 6"];
const MARKER_RADIUS: i32 = 9;
/// With more classes than this, only the weakest get a curve.
const MAX_CURVES: usize = 120;

pub(super) fn plots(entries: &[ReportEntry]) -> Markup {
    let mut classes: Vec<&ClassScore> = entries.iter().take(1).flat_map(|best| &best.score.classes).collect();
    classes.retain(|class| class.value.is_some());
    classes.sort_by(|a, b| a.value.unwrap_or(0.0).total_cmp(&b.value.unwrap_or(0.0)));
    html! {
        @if entries.iter().any(|entry| entry.seconds.is_some()) {
            h2 { "Score against time" }
            div.plots { (score_against_time(entries)) (legend(entries, false)) }
        }
        @if !classes.is_empty() {
            h2 { "Precision and recall" }
            @if entries.len() > 1 { (legend(entries, true)) }
            details open[classes.len() <= 12] {
                summary { "Curves of " (classes.len().min(MAX_CURVES)) " of " (classes.len()) " classes, the weakest first" }
                div.plots { @for class in classes.iter().take(MAX_CURVES) { (curves(entries, &class.name)) } }
            }
        }
    }
}

fn legend(entries: &[ReportEntry], with_lines: bool) -> Markup {
    html! {
        ul.legend {
            @for (rank, entry) in entries.iter().enumerate() {
                li {
                    svg viewBox="0 0 44 22" aria-hidden="true" {
                        @if with_lines { (line(rank, "0,11 44,11")) } @else { (marker(rank, (22, 11))) }
                    }
                    (entry.name)
                }
            }
        }
    }
}

fn score_against_time(entries: &[ReportEntry]) -> Markup {
    let point = |entry: &ReportEntry| Some([(1000.0 * entry.seconds?).max(0.01).log10(), entry.score.value]);
    let full_marks = if entries[0].score.metric.is_alcon() { 100.0 } else { 1.0 };
    let axes = [
        Axis::covering("milliseconds a picture", entries.iter().filter_map(point).map(|[time, _]| time), 1.0),
        Axis::covering("score", [0.0, full_marks], 0.0),
    ];
    let spots = Vec::from_iter(
        entries.iter().enumerate().filter_map(|(rank, entry)| Some((rank, place(&axes, point(entry)?)))),
    );
    let places = spread(spots.iter().map(|&(_, spot)| spot));
    let marks = html! {
        @for ((_, spot), moved) in spots.iter().zip(&places) {
            path.leader d={ "M" (spot.0) " " (spot.1) "L" (moved.0) " " (moved.1) } {}
        }
        @for (&(rank, _), &moved) in spots.iter().zip(&places) { g { title { (entries[rank].name) } (marker(rank, moved)) } }
    };
    let as_power = |exponent: f64, _| format!("{:.*}", (-exponent).max(0.0) as usize, 10f64.powf(exponent));
    chart(&axes, as_power, marks, "Up and to the left is better.")
}

/// Moves each marker that would cover an earlier one up or down, towards the larger free part of the plot.
fn spread(spots: impl Iterator<Item = (i32, i32)>) -> Vec<(i32, i32)> {
    let mut places = Vec::<(i32, i32)>::new();
    for (x, mut y) in spots {
        let step = if y < FRAME[1] + FRAME[3] / 2 { 1 } else { -1 };
        while places.iter().any(|other| (other.0 - x).abs().max((other.1 - y).abs()) < 2 * MARKER_RADIUS) {
            y += step * MARKER_RADIUS;
        }
        places.push((x, y));
    }
    places
}

fn curves(entries: &[ReportEntry], class: &str) -> Markup {
    let axes = ["recall", "precision"].map(|label| Axis::covering(label, [0.0, 1.0], 0.0));
    let scored = Vec::from_iter(entries.iter().map(|entry| entry.score.classes.iter().find(|own| own.name == class)));
    let points = |curve: &Curve| {
        let mut pixels = Vec::from_iter(curve.points().map(|point| place(&axes, [point.recall, point.precision])));
        pixels.dedup();
        // A curve of one point is drawn as a dot.
        pixels.iter().chain(pixels.last()).map(|(x, y)| format!("{x},{y} ")).collect::<String>()
    };
    let lines = html! {
        @for (rank, own) in scored.iter().enumerate().rev() { @if let Some(own) = own { (line(rank, &points(&own.curve))) } }
    };
    let values =
        Vec::from_iter(scored.iter().map(|own| format!("{:.3}", own.and_then(|own| own.value).unwrap_or(0.0))));
    chart(&axes, |_, text| text, lines, &format!("{class}: AP {}", values.join(", ")))
}

fn place(axes: &[Axis; 2], [x, y]: [f64; 2]) -> (i32, i32) {
    let [left, top, width, height] = FRAME;
    (left + axes[0].place(x, width), top + height - axes[1].place(y, height))
}

/// `across` gives the text of a tick of the first axis, from its value and its usual text.
fn chart(axes: &[Axis; 2], across: impl Fn(f64, String) -> String, marks: Markup, caption: &str) -> Markup {
    let [left, top, width, height] = FRAME;
    html! {
        figure {
            svg.chart viewBox="0 0 400 280" role="img" aria-label={ (axes[1].label) " against " (axes[0].label) } {
                @for (value, text) in axes[0].ticks() {
                    @let (x, _) = place(axes, [value, 0.0]);
                    path.grid d={ "M" (x) " " (top) "v" (height) } {}
                    text x=(x) y=(top + height + 16) { (across(value, text)) }
                }
                @for (value, text) in axes[1].ticks() {
                    @let (_, y) = place(axes, [0.0, value]);
                    path.grid d={ "M" (left) " " (y) "h" (width) } {}
                    text x=(left - 16) y=(y + 4) { (text) }
                }
                text x=(left + width / 2) y=(top + height + 36) { (axes[0].label) }
                text transform={ "translate(14 " (top + height / 2) ") rotate(-90)" } { (axes[1].label) }
                (marks)
            }
            figcaption { (caption) }
        }
    }
}

fn marker(rank: usize, (x, y): (i32, i32)) -> Markup {
    html! {
        circle cx=(x) cy=(y) r=(MARKER_RADIUS) fill=(COLOURS[rank % COLOURS.len()]) stroke="#fff" {}
        text.rank x=(x) y=(y + 4) { (rank + 1) }
    }
}

fn line(rank: usize, points: &str) -> Markup {
    html! { polyline points=(points) stroke=(COLOURS[rank % COLOURS.len()]) stroke-dasharray=(DASHES[rank % DASHES.len()]) {} }
}
