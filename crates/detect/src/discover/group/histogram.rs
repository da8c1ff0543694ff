//! The textbook way to group, for comparison: by colour histogram alone.

use super::Membership;
use super::cluster::{Census, cluster};
use super::distance::Distance;
use crate::discover::instance::Instance;
use crate::discover::picture::Picture;

const LEVELS: usize = 4;
/// Histograms that share less than this much are different kinds.
const SAME_KIND: f32 = 0.75;
/// Clustering is cubic, so only this many objects form the kinds.
const PANEL: usize = 100;

pub fn by_histogram(picture: &Picture, instances: &[Instance], census: Census) -> Vec<Membership> {
    let histogram = |instance: &Instance| {
        let (mut bins, pixels) = ([0.0; LEVELS.pow(3)], instance.visible.all(true));
        let share = 1.0 / pixels.area() as f32;
        for (x, y) in pixels.pixels() {
            let colour = picture.full().colour[(x + instance.corner.x, y + instance.corner.y)];
            let [red, green, blue] = colour.to_array().map(|value| value as usize * LEVELS / 256);
            bins[(red * LEVELS + green) * LEVELS + blue] += share;
        }
        bins
    };
    let histograms: Vec<_> = instances.iter().map(histogram).collect();
    let common = |a: usize, b: usize| histograms[a].iter().zip(&histograms[b]).map(|(a, b)| a.min(*b)).sum::<f32>();
    let distance = |a, b| {
        let strict = (1.0 - common(a, b)) / (1.0 - SAME_KIND);
        Distance { strict, lenient: strict, weight: 1.0, may_drift: true, ..Distance::default() }
    };
    let panel = instances.len().min(PANEL);
    let distances: Vec<Vec<_>> = (0..panel).map(|a| (0..panel).map(|b| distance(a, b)).collect()).collect();
    let kinds = cluster(&distances, census, |_, _| 0.0);
    let membership = |index: usize| {
        let closeness = |kind: usize| kinds[kind].iter().map(|&other| common(index, other)).fold(0.0, f32::max);
        let kind = (0..kinds.len()).max_by(|&a, &b| closeness(a).total_cmp(&closeness(b))).unwrap_or(0);
        Membership { kind, likeness: common(index, kinds[kind][0]).min(1.0), ..Default::default() }
    };
    (0..instances.len()).map(membership).collect()
}
