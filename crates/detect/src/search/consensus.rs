//! A second look, for parts that vary from copy to copy.
//!
//! Of such parts the template is only one example, and the cut runs through the middle of their scores. The sure copies
//! then show what all have in common: their mean values, and the mean *grain*, which is the direction of the edges
//! whatever their sign and wherever exactly they lie. Doubtful hits are judged by those instead.

use glam::Vec2;
use rayon::prelude::*;

use super::sample::{gradients_at, values_at};
use super::scene::Scene;
use super::verify::Hit;
use crate::numbers::median;

/// It takes this many sure copies to learn from.
const LEAST_COPIES: usize = 8;
/// The copies vary if half of the sure ones are within this of the cut.
const CROWDED_SCORES: f32 = 0.07;
/// A doubtful hit needs this share of the typical copy's agreement with the consensus. Tuned on solder balls.
const LEAST_SHARE: f32 = 0.565;
/// The consensus is learnt again from the hits that have this share.
const EXEMPLARY_SHARE: f32 = 0.9;
/// Copies are compared over this many times the template's size: a tight crop may lack the part's outer edge.
const CONTEXT: f32 = 1.4;
/// A gradient of this many grey levels a pixel has half the say of a strong one.
const HALF_WEIGHT_GRADIENT: f32 = 8.0;

/// Whether the sure copies' scores crowd against the cut, so that there are likely more just below it.
pub(super) fn copies_vary(scene: &Scene, sure: &[Hit]) -> bool {
    let near_the_cut = sure.iter().filter(|hit| hit.confidence < scene.demands.score + CROWDED_SCORES).count();
    scene.template.options.min_score.is_none() && sure.len() >= LEAST_COPIES && 2 * near_the_cut >= sure.len()
}

/// The doubtful hits that look like the sure ones, the likest first.
pub(super) fn admit(scene: &Scene, sure: &[Hit], doubtful: Vec<Hit>) -> Vec<Hit> {
    let looks_of = |hits: &[Hit]| hits.par_iter().with_min_len(16).map(|hit| Look::of(scene, hit)).collect::<Vec<_>>();
    let (sure, looks) = (looks_of(sure), looks_of(&doubtful));
    let shares = |consensus: Look| {
        let typical = median(sure.iter().map(|look| look.agreement(&consensus)));
        let share = |look: &Look| look.agreement(&consensus) / typical;
        looks.par_iter().with_min_len(16).map(share).collect::<Vec<f32>>()
    };
    let exemplary = looks.iter().zip(shares(Look::mean(sure.iter()))).filter(|&(_, share)| share >= EXEMPLARY_SHARE);
    let consensus = Look::mean(sure.iter().chain(exemplary.map(|(look, _)| look)));
    let mut rated: Vec<(f32, Hit)> = shares(consensus).into_iter().zip(doubtful).collect();
    rated.retain(|&(share, _)| share >= LEAST_SHARE);
    rated.sort_by(|a, b| b.0.total_cmp(&a.0));
    rated.into_iter().map(|(_, hit)| hit).collect()
}

/// A copy and its close surroundings.
struct Look {
    /// With mean 0 and length 1.
    values: Vec<f32>,
    /// Gradients with their angles doubled, so that opposite ones agree, and no longer than 1.
    grain: Vec<Vec2>,
}

impl Look {
    fn of(scene: &Scene, hit: &Hit) -> Self {
        let stage = scene.template.judged();
        let view = scene.view(stage, hit.pose.scale);
        let (transform, back) = (view.reduce(&hit.pose).transform(), hit.pose.inverse().transform());
        let places: Vec<Vec2> = stage.shading.places().map(|place| transform.apply(place * CONTEXT)).collect();
        let values = view.layer.planes.iter().flat_map(|plane| values_at(plane, &places));
        let doubled = |gradient: Vec2| {
            let (own, size) = (back.turn(gradient), gradient.length().max(1e-3));
            own.rotate(own) / (size * (size + HALF_WEIGHT_GRADIENT))
        };
        Self {
            values: standardised(values.map(|value| value * hit.polarity.sign()).collect()),
            grain: gradients_at(view.layer, &places).into_iter().map(doubled).collect(),
        }
    }

    fn mean<'a>(looks: impl Iterator<Item = &'a Self>) -> Self {
        let mut sum = Self { values: Vec::new(), grain: Vec::new() };
        for look in looks {
            sum.values.resize(look.values.len(), 0.0);
            sum.grain.resize(look.grain.len(), Vec2::ZERO);
            sum.values.iter_mut().zip(&look.values).for_each(|(sum, value)| *sum += value);
            sum.grain.iter_mut().zip(&look.grain).for_each(|(sum, &grain)| *sum += grain);
        }
        Self { values: standardised(sum.values), ..sum }
    }

    fn agreement(&self, other: &Self) -> f32 {
        let values: f32 = self.values.iter().zip(&other.values).map(|(own, other)| own * other).sum();
        let grains = || self.grain.iter().zip(&other.grain);
        let most: f32 = grains().map(|(&own, &other)| (own.length_squared() * other.length_squared()).sqrt()).sum();
        values.midpoint(grains().map(|(&own, &other)| own.dot(other)).sum::<f32>() / most.max(1e-6))
    }
}

fn standardised(mut values: Vec<f32>) -> Vec<f32> {
    let mean = values.iter().sum::<f32>() / values.len() as f32;
    let size = values.iter().map(|value| (value - mean).powi(2)).sum::<f32>().sqrt().max(1e-6);
    values.iter_mut().for_each(|value| *value = (*value - mean) / size);
    values
}
