//! A picture as one template sees it.

use super::layer::{Layer, Pixels, Pyramid};
use super::template::{Stage, Template};
use super::verify::Demands;
use crate::geometry::Pose;

/// The pyramids of a picture, which all templates share.
pub(super) struct Pyramids {
    grey: Option<Pyramid>,
    colour: Option<Pyramid>,
    has_colour: bool,
}

impl Pyramids {
    pub fn new(image: &Pixels, templates: &[&Template]) -> Self {
        let build = |in_colour: bool| {
            let users = templates.iter().filter(|template| template.swatches.has_colour() == in_colour);
            let levels = users.map(|template| {
                let [least, most] = template.options.scales();
                (picture_level(&template.detail, least), picture_level(&template.stages[0], most))
            });
            let (finest, coarsest) = levels.reduce(|a, b| (a.0.min(b.0), a.1.max(b.1)))?;
            Some(Pyramid::new(image, in_colour, finest, coarsest))
        };
        let colour = build(true);
        let has_colour = colour.is_some() && image.pixels().any(|pixel| pixel[0] != pixel[1] || pixel[1] != pixel[2]);
        Self { grey: build(false), colour, has_colour }
    }

    pub fn scene<'a>(&'a self, image: &'a Pixels<'a>, template: &'a Template) -> Scene<'a> {
        let in_colour = template.swatches.has_colour();
        let pyramid = if in_colour { &self.colour } else { &self.grey };
        let pyramid = pyramid.as_ref().expect("the pyramids were built for this template");
        Scene {
            image,
            pyramid,
            template,
            demands: Demands::sure(template.min_score),
            compares_colour: in_colour && self.has_colour,
        }
    }
}

/// The number of levels by which a copy of this scale lies above the template.
pub(super) fn octave(scale: f32) -> isize {
    // The usual case, without the cost of a logarithm.
    if (0.71..1.41).contains(&scale) { 0 } else { scale.log2().round() as isize }
}

/// The level of the picture at which a copy of this scale is about as large as the stage.
pub(super) fn picture_level(stage: &Stage, scale: f32) -> usize {
    stage.level.saturating_add_signed(octave(scale))
}

/// A picture and the template to find in it.
#[derive(Clone, Copy)]
pub(super) struct Scene<'a> {
    pub image: &'a Pixels<'a>,
    pub pyramid: &'a Pyramid,
    pub template: &'a Template,
    pub demands: Demands,
    /// False if the template has no colour, or if the picture comes from a monochrome camera.
    pub compares_colour: bool,
}

/// The layer that suits a stage, and how poses change between it and the full size.
pub(super) struct View<'a> {
    pub layer: &'a Layer,
    /// The full-size pixels in one of the layer's.
    pitch: f32,
    /// A scale in the layer, over the same scale at full size.
    pub zoom: f32,
}

impl<'a> Scene<'a> {
    pub fn view(&self, stage: &Stage, scale: f32) -> View<'a> {
        let [least, most] = self.template.options.scales();
        let level = picture_level(stage, scale.clamp(least, most));
        let pitch = (1 << level) as f32;
        View { layer: self.pyramid.layer(level), pitch, zoom: (1 << stage.level) as f32 / pitch }
    }
}

impl View<'_> {
    pub fn reduce(&self, pose: &Pose) -> Pose {
        Pose { scale: pose.scale * self.zoom, ..pose.enlarged(1.0 / self.pitch) }
    }

    pub fn restore(&self, pose: &Pose) -> Pose {
        Pose { scale: pose.scale / self.zoom, ..pose.enlarged(self.pitch) }
    }
}
