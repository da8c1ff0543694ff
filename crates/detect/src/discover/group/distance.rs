//! Weighs the differences between two objects against what the picture shows to be usual among copies.

use super::Table;
use super::compare::Comparison;
use super::portrait::Portrait;
use crate::discover::grid::{median, quantile};

/// How far apart two objects are. At 1 they are as likely to be two kinds as one.
#[derive(Debug, Clone, Copy)]
pub struct Distance {
    pub strict: f32,
    /// As `strict`, but a difference that one stain or scribble could make is forgiven.
    pub lenient: f32,
    /// How much the comparison saw.
    pub weight: f32,
}

/// How much copies differ in this picture.
pub struct Tolerances {
    /// For each object, how much of the print and of the area its like differ in from their best matches.
    print: Vec<f32>,
    patches: Vec<f32>,
    growth: f32,
}

fn texture(comparison: &Comparison) -> f32 {
    0.5 * (comparison.print[0] + comparison.print[1])
}

/// The distance in all that shows from afar.
fn coarse(comparison: &Comparison, growth_tolerance: f32) -> f32 {
    let terms = [
        comparison.growth / growth_tolerance,
        comparison.outline / 0.3,
        comparison.hue / 0.16,
        comparison.lightness / 0.55,
    ];
    terms.iter().map(|term| term * term).sum::<f32>().sqrt()
}

impl Tolerances {
    pub fn estimate(portraits: &[&Portrait], table: &Table) -> Self {
        let count = portraits.len();
        let peers = |own: usize| {
            let compared = (0..count).filter_map(move |other| Some((other, table.get(own, other)?)));
            compared.filter(|(_, comparison)| comparison.overlap > 0.3 && coarse(comparison, 0.2) < 1.0)
        };
        let misfit = |comparison: &Comparison| texture(comparison) + comparison.patches + 0.3 * coarse(comparison, 0.2);
        let best: Vec<Option<Comparison>> = (0..count)
            .map(|own| peers(own).map(|peer| peer.1).min_by(|a, b| misfit(a).total_cmp(&misfit(b))))
            .collect();
        let overall = |measure: &dyn Fn(&Comparison) -> f32| {
            quantile(&mut best.iter().flatten().map(measure).collect::<Vec<_>>(), 0.4)
        };
        let usual = |measure: &dyn Fn(&Comparison) -> f32| {
            let overall = overall(measure);
            let among_peers = |own: usize| {
                let like = peers(own).map(|peer| peer.0).chain([own]);
                let mut values: Vec<f32> =
                    like.filter_map(|other| best[other].as_ref().map(measure)).chain([overall]).collect();
                quantile(&mut values, 0.4)
            };
            (0..count).map(among_peers).collect()
        };
        let growth = 0.06 + 3.0 * median(best.iter().flatten().map(|comparison| comparison.growth.abs()));
        Self { print: usual(&texture), patches: usual(&|comparison| comparison.patches), growth: growth.min(0.25) }
    }

    /// `seats` are the two objects' indices among those that the tolerances were estimated from.
    pub fn distance(&self, comparison: Option<Comparison>, seats: [usize; 2], _pair: [&Portrait; 2]) -> Distance {
        let Some(comparison) = comparison else { return Distance { strict: 6.0, lenient: 6.0, weight: 1.0 } };
        let excess = |value: f32, usual: &[f32], floor: f32| {
            let usual = 0.5 * (usual[seats[0]] + usual[seats[1]]);
            (value - usual).max(0.0) / (floor + 0.7 * usual)
        };
        let coarse = coarse(&comparison, self.growth);
        let length = |a: f32, b: f32| (coarse * coarse + a * a + b * b).sqrt();
        Distance {
            strict: length(
                excess(texture(&comparison), &self.print, 0.06),
                excess(comparison.patches, &self.patches, 0.2),
            ),
            lenient: length(
                excess(comparison.print[0], &self.print, 0.12),
                excess(comparison.patches, &self.patches, 0.45),
            ),
            weight: comparison.overlap.powi(2) + 0.01,
        }
    }
}
