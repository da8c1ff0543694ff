//! One pose under trial: the steps that move it, and the measures that judge it.

use super::contour::{Polarity, Support};
use super::refine::{Refinement, refine};
use super::scene::Scene;
use super::template::Stage;
use crate::edges::peak_offset;
use crate::geometry::{Pose, wrap_angle};
use crate::numbers::ramp;

/// With the first share of its coloured areas right, a copy has no confidence; with the second it loses none.
const COLOUR_SHARES: [f32; 2] = [0.0, 0.5];
/// A ridge loses half its confidence without its ends, and none with this share of them. Chance more easily
/// supplies the few points of a slippery one, which needs the second share.
const ENOUGH_ENDS: [f32; 2] = [0.35, 0.7];
/// So it is with a hairline whose worse tip has the first correlation, or the second.
const TIP_LIKENESS: [f32; 2] = [0.75, 0.93];
/// A copy whose rim is within this of the template's has the same size.
const SAME_SIZE_PX: f32 = 0.25;
/// A measured angle may lie this far outside the wanted range.
const ANGLE_SLACK_RAD: f32 = 0.02;

pub(super) struct Trial<'a> {
    scene: &'a Scene<'a>,
    pub pose: Pose,
    polarity: Polarity,
    /// The least and the greatest scale.
    scales: [f32; 2],
}

impl<'a> Trial<'a> {
    pub fn new(scene: &'a Scene, pose: Pose, polarity: Polarity) -> Self {
        Self { scene, pose, polarity, scales: scene.template.options.scales() }
    }

    pub fn refine(&mut self, stage: &Stage, reach_px: usize, tolerance_px: f32) {
        let view = self.scene.view(stage, self.pose.scale);
        let scales = self.scales.map(|scale| scale * view.zoom);
        let how = Refinement { reach_px, tolerance_px, polarity: self.polarity, scales };
        self.pose = view.restore(&refine(&stage.contour, view.layer, &view.reduce(&self.pose), &how));
    }

    /// A rigid fit is more precise, so a copy keeps the template's size unless it clearly has another.
    pub fn settle_size(&mut self, stage: &Stage) {
        let growth_px = (self.pose.scale - 1.0).abs() * stage.contour.radius;
        if growth_px < SAME_SIZE_PX && self.scene.template.options.scale.is_none() {
            (self.scales, self.pose.scale) = ([1.0; 2], 1.0);
        }
    }

    pub fn fit_values(&mut self, stage: &Stage) -> Option<()> {
        let (photometry, view) = (self.scene.template.photometry.as_ref()?, self.scene.view(stage, self.pose.scale));
        let [least, most] = self.scales;
        let pose = view.restore(&photometry.step(view.layer, &view.reduce(&self.pose), least < most)?);
        self.pose = Pose { scale: pose.scale.clamp(least, most), ..pose };
        self.settle_size(stage);
        Some(())
    }

    pub fn support(&self, stage: &Stage) -> Support {
        let view = self.scene.view(stage, self.pose.scale);
        stage.contour.support(view.layer, &view.reduce(&self.pose), self.polarity)
    }

    pub fn likeness(&self, stage: &Stage) -> f32 {
        let view = self.scene.view(stage, self.pose.scale);
        stage.shading.likeness(view.layer, &view.reduce(&self.pose), self.polarity)
    }

    /// Moves a ridge along itself, by up to `reach_px` of the stage's pixels, to where the shading fits best.
    pub fn slide(&mut self, stage: &Stage, reach_px: i32) {
        let Some(ridge) = self.scene.template.ridge.as_ref().filter(|ridge| ridge.is_slippery) else { return };
        let step = ridge.direction * (1 << stage.level) as f32;
        let moved = |steps: f32| Pose { center: self.pose.apply(step * steps), ..self.pose };
        let likeness = |steps: i32| Self { pose: moved(steps as f32), ..*self }.likeness(stage);
        let curve: Vec<f32> = (-reach_px - 1..=reach_px + 1).map(likeness).collect();
        let peaks = (-reach_px..).zip(curve.windows(3)).filter(|(_, three)| three[1] > three[0].max(three[2]));
        if let Some((steps, three)) = peaks.max_by(|a, b| a.1[1].total_cmp(&b.1[1])) {
            self.pose = moved(steps as f32 + peak_offset(three[0], three[1], three[2]));
        }
    }

    pub fn ends_factor(&self) -> f32 {
        let template = self.scene.template;
        let Some(ridge) = template.ridge.as_ref().filter(|ridge| !ridge.ends.points.is_empty()) else { return 1.0 };
        let view = self.scene.view(template.judged(), self.pose.scale);
        let pose = view.reduce(&self.pose);
        let seen = ridge.ends.support(view.layer, &pose, self.polarity).seen;
        let tips = ridge.tips.iter().map(|tip| tip.likeness(view.layer, &pose, self.polarity));
        let tips = tips.map(|likeness| ramp(likeness, TIP_LIKENESS[0], TIP_LIKENESS[1]));
        0.5 + tips.fold((seen / ENOUGH_ENDS[usize::from(ridge.is_slippery)]).min(1.0), f32::min) / 2.0
    }

    pub fn colour_factor(&self) -> f32 {
        if !self.scene.compares_colour || self.polarity == Polarity::Inverted {
            return 1.0;
        }
        let share = self.scene.template.swatches.agreement(self.scene.image, &self.pose);
        ramp(share, COLOUR_SHARES[0], COLOUR_SHARES[1])
    }

    /// Of the poses that look the same, takes the least turned one in the wanted range, if there is one.
    pub fn turn_into_range(&mut self) -> Option<()> {
        let (template, (middle, reach)) = (self.scene.template, self.scene.template.options.angles());
        let least_turned = middle + wrap_angle(-middle).clamp(-reach, reach);
        let poses = [least_turned, middle].map(|angle_rad| template.symmetry.nearest(&self.pose, angle_rad));
        let offset = |pose: &Pose| wrap_angle(pose.angle_rad - middle);
        let pose = poses.iter().find(|pose| offset(pose).abs() <= reach + ANGLE_SLACK_RAD)?;
        self.pose = Pose { angle_rad: wrap_angle(middle + offset(pose).clamp(-reach, reach)), ..*pose };
        Some(())
    }
}
