//! Follows one peak of the sweep down the pyramid, and gives up on it as early as it can.

use super::contour::Polarity;
use super::scene::{Scene, octave};
use super::template::Stage;
use super::trial::Trial;
use crate::geometry::Pose;

/// The share of the confidence that comes from edges. The rest comes from the values between them.
const EDGE_WEIGHT: f32 = 0.6;
/// The values may raise the score only this far above the edges': flat areas and broad shading match many things.
const MOST_LIKENESS_LEAD: f32 = 0.15;
/// How far below the cut a copy may be in the sweep, at the peak's pose, and after its first refinement.
const ALLOWANCES: [f32; 3] = [0.13, 0.1, 0.05];
/// A copy needs this share of its edges in the picture.
const LEAST_INSIDE: f32 = 0.5;

/// What a peak needs to become a hit.
#[derive(Debug, Clone, Copy)]
pub(super) struct Demands {
    pub score: f32,
    pub sweep_score: f32,
    /// The least correlation of the values at the peak's pose.
    likeness: f32,
    /// How many of the best angles are followed up at one place.
    pub angles_a_place: u8,
}

impl Demands {
    /// For hits that need further evidence. Very many peaks pass the sweep, so their values must weed them out.
    pub const DOUBTFUL: Self = Self { score: 0.3, sweep_score: 0.42, likeness: 0.5, angles_a_place: 3 };

    pub fn sure(score: f32) -> Self {
        // Noise scores about 0.2 in the sweep.
        Self { score, sweep_score: (score - ALLOWANCES[0]).max(0.25), likeness: -1.0, angles_a_place: 8 }
    }
}

/// A pose that scores well enough.
#[derive(Debug, Clone, Copy)]
pub(super) struct Hit {
    /// At full size.
    pub pose: Pose,
    pub polarity: Polarity,
    pub confidence: f32,
    /// The share of the edges that show.
    pub visible: f32,
    /// Decides among rivals for one object. It looks closer than the confidence does, and forgives less.
    pub merit: f32,
}

fn blend(edges: f32, likeness: f32) -> f32 {
    EDGE_WEIGHT * edges + (1.0 - EDGE_WEIGHT) * likeness.min(edges + MOST_LIKENESS_LEAD).max(0.0)
}

pub(super) fn verify(scene: &Scene, start: Pose, polarity: Polarity, sweep_score: f32) -> Option<Hit> {
    let (template, top) = (scene.template, &scene.template.stages[0]);
    let mut trial = Trial::new(scene, start, polarity);
    let (demands, likeness) = (&scene.demands, trial.likeness(top));
    if likeness < demands.likeness || blend(sweep_score, likeness) < demands.score - ALLOWANCES[1] {
        return None;
    }
    trial.refine(top, 1, 1.0);
    if blend(trial.support(top).score(), trial.likeness(top)) < demands.score - ALLOWANCES[2] {
        return None;
    }

    // A small copy has no layer fine enough for the last stages.
    let is_resolved = |stage: &&Stage| stage.level as isize + octave(start.scale) >= 0;
    let mut finer = template.stages[1..].iter().filter(is_resolved);
    let judged = finer.next().unwrap_or(top);
    trial.slide(judged, judged.contour.radius as i32);
    trial.refine(judged, 2, 1.0);
    let support = trial.support(judged);
    let confidence = blend(support.score(), trial.likeness(judged)) * trial.colour_factor() * trial.ends_factor();
    if confidence < demands.score || support.inside < LEAST_INSIDE {
        return None;
    }
    for stage in finer {
        trial.slide(stage, 2);
        trial.refine(stage, 1, 1.0);
    }
    trial.turn_into_range()?;
    let merit = confidence + trial.likeness(&template.detail);
    Some(Hit { pose: trial.pose, polarity, confidence: confidence.min(1.0), visible: support.seen, merit })
}

/// The final pose, from all the points of the finest stage and then from its values.
pub(super) fn polish(scene: &Scene, hit: &Hit) -> Pose {
    let (mut trial, detail) = (Trial::new(scene, hit.pose, hit.polarity), &scene.template.detail);
    if detail.level as isize + octave(hit.pose.scale) >= 0 {
        trial.refine(detail, 1, 1.0);
        trial.settle_size(detail);
        trial.refine(detail, 1, 0.7);
        trial.refine(detail, 1, 0.7);
        trial.slide(detail, 2);
        (0..2).try_for_each(|_| trial.fit_values(detail));
    }
    trial.turn_into_range().map_or(hit.pose, |()| trial.pose)
}
