//! Follows one peak of the sweep down the pyramid, and gives up on it as early as it can.

use super::contour::{Polarity, Support};
use super::edges::peak_offset;
use super::refine::{Refinement, refine};
use super::scene::{Scene, octave};
use super::template::Stage;
use crate::geometry::{Pose, wrap_angle};

/// The share of the confidence that comes from edges. The rest comes from the values between them.
const EDGE_WEIGHT: f32 = 0.6;
/// The values may raise the score only this far above the edges': flat areas and broad shading match many things.
const MOST_LIKENESS_LEAD: f32 = 0.15;
/// How far below the cut a copy may be in the sweep, at the peak's pose, and after its first refinement.
const ALLOWANCES: [f32; 3] = [0.13, 0.1, 0.05];
/// A copy needs this share of its edges in the picture.
const LEAST_INSIDE: f32 = 0.5;
/// With the first share of its coloured areas right, a copy has no confidence; with the second it loses none.
const COLOUR_SHARES: [f32; 2] = [0.0, 0.5];
/// A ridge loses half its confidence without its ends, and none with this share of them. Chance more easily
/// supplies the few points of a slippery one, which needs the second share.
const ENOUGH_ENDS: [f32; 2] = [0.35, 0.7];
/// A copy whose rim is within this of the template's has the same size.
const SAME_SIZE_PX: f32 = 0.25;
/// A measured angle may lie this far outside the wanted range.
const ANGLE_SLACK_RAD: f32 = 0.02;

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

/// The final pose, from all the points of the finest stage.
pub(super) fn polish(scene: &Scene, hit: &Hit) -> Pose {
    let (mut trial, detail) = (Trial::new(scene, hit.pose, hit.polarity), &scene.template.detail);
    if detail.level as isize + octave(hit.pose.scale) >= 0 {
        trial.refine(detail, 1, 1.0);
        // A rigid fit is more precise, so a copy keeps the template's size unless it clearly has another.
        let growth_px = (trial.pose.scale - 1.0).abs() * detail.contour.radius;
        if growth_px < SAME_SIZE_PX && scene.template.options.scale.is_none() {
            trial.scales = [1.0; 2];
        }
        trial.refine(detail, 1, 0.7);
        trial.refine(detail, 1, 0.7);
        trial.slide(detail, 2);
    }
    trial.turn_into_range().map_or(hit.pose, |()| trial.pose)
}

struct Trial<'a> {
    scene: &'a Scene<'a>,
    pose: Pose,
    polarity: Polarity,
    /// The least and the greatest scale.
    scales: [f32; 2],
}

impl<'a> Trial<'a> {
    fn new(scene: &'a Scene, pose: Pose, polarity: Polarity) -> Self {
        Self { scene, pose, polarity, scales: scene.template.options.scales() }
    }

    fn refine(&mut self, stage: &Stage, reach_px: usize, tolerance_px: f32) {
        let view = self.scene.view(stage, self.pose.scale);
        let scales = self.scales.map(|scale| scale * view.zoom);
        let how = Refinement { reach_px, tolerance_px, polarity: self.polarity, scales };
        self.pose = view.restore(&refine(&stage.contour, view.layer, &view.reduce(&self.pose), &how));
    }

    fn support(&self, stage: &Stage) -> Support {
        let view = self.scene.view(stage, self.pose.scale);
        stage.contour.support(view.layer, &view.reduce(&self.pose), self.polarity)
    }

    fn likeness(&self, stage: &Stage) -> f32 {
        let view = self.scene.view(stage, self.pose.scale);
        stage.shading.likeness(view.layer, &view.reduce(&self.pose), self.polarity)
    }

    /// Moves a ridge along itself, by up to `reach_px` of the stage's pixels, to where the shading fits best.
    fn slide(&mut self, stage: &Stage, reach_px: i32) {
        let Some(ridge) = self.scene.template.ridge.as_ref().filter(|ridge| ridge.is_slippery) else { return };
        let step = ridge.direction.map(|part| part * (1 << stage.level) as f32);
        let moved = |steps: f32| Pose { center: self.pose.apply(step.map(|part| part * steps)), ..self.pose };
        let likeness = |steps: i32| Self { pose: moved(steps as f32), ..*self }.likeness(stage);
        let curve: Vec<f32> = (-reach_px - 1..=reach_px + 1).map(likeness).collect();
        let peaks = (-reach_px..).zip(curve.windows(3)).filter(|(_, three)| three[1] > three[0].max(three[2]));
        if let Some((steps, three)) = peaks.max_by(|a, b| a.1[1].total_cmp(&b.1[1])) {
            self.pose = moved(steps as f32 + peak_offset(three[0], three[1], three[2]));
        }
    }

    fn ends_factor(&self) -> f32 {
        let template = self.scene.template;
        let Some(ridge) = template.ridge.as_ref().filter(|ridge| !ridge.ends.points.is_empty()) else { return 1.0 };
        let view = self.scene.view(template.judged(), self.pose.scale);
        let seen = ridge.ends.support(view.layer, &view.reduce(&self.pose), self.polarity).seen;
        (0.5 + seen / ENOUGH_ENDS[usize::from(ridge.is_slippery)] / 2.0).min(1.0)
    }

    fn colour_factor(&self) -> f32 {
        if !self.scene.compares_colour || self.polarity == Polarity::Inverted {
            return 1.0;
        }
        let share = self.scene.template.swatches.agreement(self.scene.image, &self.pose);
        ((share - COLOUR_SHARES[0]) / (COLOUR_SHARES[1] - COLOUR_SHARES[0])).clamp(0.0, 1.0)
    }

    /// Of the poses that look the same, takes the least turned one in the wanted range, if there is one.
    fn turn_into_range(&mut self) -> Option<()> {
        let (template, (middle, reach)) = (self.scene.template, self.scene.template.options.angles());
        let least_turned = middle + wrap_angle(-middle).clamp(-reach, reach);
        let poses = [least_turned, middle].map(|angle_rad| template.symmetry.nearest(&self.pose, angle_rad));
        let offset = |pose: &Pose| wrap_angle(pose.angle_rad - middle);
        let pose = poses.iter().find(|pose| offset(pose).abs() <= reach + ANGLE_SLACK_RAD)?;
        self.pose = Pose { angle_rad: wrap_angle(middle + offset(pose).clamp(-reach, reach)), ..*pose };
        Some(())
    }
}
