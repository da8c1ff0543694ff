//! The stages in their order, on one working picture.

use std::collections::BTreeSet;

use super::ground::Cover;
use super::group::{self, Census, Membership};
use super::instance::Instance;
use super::judge::{self, OBJECTS};
use super::picture::Picture;
use super::relief::USUAL_STRENGTH;
use super::stages::Stages;
use super::{Options, Variant, apart, assemble, credibility, explain, leftovers, propose};
use crate::Error;
use crate::numbers::ramp;

/// A typical object smaller than this needs a finer picture, in which it has the second area, in pixels.
const SMALLEST_AREA_PX: f32 = 450.0;
const REFINED_AREA_PX: f32 = 1000.0;
/// The same for a crowd of more than this many, in which objects too small to show their outlines run together.
const CROWD: f32 = 40.0;
const SMALLEST_IN_CROWD_PX: f32 = 800.0;
const REFINED_IN_CROWD_PX: f32 = 2600.0;
/// An object is reported if its box is at least this likely to be right.
const LEAST_EVIDENCE: f32 = 0.35;

pub enum Outcome {
    Found(Vec<Instance>, Vec<Membership>),
    /// The objects need this many times as many pixels.
    TooCoarse(f32),
}

pub struct Pipeline<'a> {
    pub picture: &'a Picture,
    pub options: &'a Options<'a>,
    /// How many times as many pixels a finer picture could have.
    pub room: f32,
}

impl Pipeline<'_> {
    /// Explains a picture that has its relief.
    pub fn long_way(&self, stages: &mut Stages) -> Result<Outcome, Error> {
        let picture = self.picture;
        if let Some(outcome) = self.too_crowded().or_else(|| self.too_coarse(picture.typical_segment())) {
            return Ok(outcome);
        }
        stages.ground(picture);
        stages.relief(picture);
        let outlines = if self.options.variant == Variant::Votes { Vec::new() } else { propose::outlines(picture) };
        let mut instances = explain::explain(picture, &outlines, self.options, stages)?;
        leftovers::add_one_offs(picture, outlines, &mut instances);
        credibility::drop_specks(picture, &mut instances);
        stages.parts("depth", picture, &instances, |index| index);
        let left = assemble::assemble(picture, &mut instances);
        let typical_area = credibility::typical_area(instances.iter().map(|instance| instance.shape.area));
        instances.extend(leftovers::orphans(picture, &left, typical_area));
        stages.parts("parts", picture, &instances, |index| index);
        let members = self.group(&instances, None)?;
        Ok(match self.judge(instances, members)? {
            Outcome::Found(instances, _) if self.missed_a_crowd(&instances) => Outcome::TooCoarse(self.room.min(9.0)),
            outcome => outcome,
        })
    }

    /// Takes each island for an object, where the options say so or the islands bear it out.
    pub fn short_way(&self, stages: &mut Stages) -> Result<Option<Outcome>, Error> {
        let (picture, options) = (self.picture, self.options);
        let objects = apart::islands(picture, options);
        let is_given =
            options.variant == Variant::Histogram || options.variant == Variant::Full && options.exact_mask().is_some();
        let likely = if is_given {
            Some(objects)
        } else if options.variant == Variant::Full && apart::is_ground_clean(picture, objects.len()) {
            apart::likely_objects(picture, objects)
        } else {
            None
        };
        let Some(mut objects) = likely else { return Ok(None) };
        if let Some(outcome) =
            self.too_coarse(credibility::typical_area(objects.iter().map(|object| object.shape.area)))
        {
            return Ok(Some(outcome));
        }
        let members = self.group(&objects, None)?;
        if !is_given && !apart::are_objects(picture, &objects, &members, !options.lie_apart()) {
            return Ok(None);
        }
        stages.ground(picture);
        apart::weigh(&mut objects, &members);
        self.conclude(objects, members).map(Some)
    }

    fn too_crowded(&self) -> Option<Outcome> {
        let (picture, segments) = (self.picture, &self.picture.relief.as_ref()?.segments);
        let things = picture.cover.map(|cover| cover == Cover::Thing);
        let (area, limit) = (things.area() as f32, (3.0 * picture.edge_floor).max(8.0));
        // Things that are far too small to show look like one thing that is all edges.
        let rough =
            || things.zip(&picture.full().edge, |is_thing, edge| is_thing && edge.length() > limit).area() as f32;
        if self.room > 6.0 && segments.largest_area(USUAL_STRENGTH) > 0.4 * area && rough() > 0.7 * area {
            return Some(Outcome::TooCoarse(self.room.min(9.0)));
        }
        let typical_area = segments.typical_area(USUAL_STRENGTH - 1).max(50.0);
        let is_crowd = area > CROWD * typical_area;
        let factor = (REFINED_IN_CROWD_PX / typical_area).min(self.room).min(9.0);
        (is_crowd && typical_area < SMALLEST_IN_CROWD_PX && self.room > 2.0).then_some(Outcome::TooCoarse(factor))
    }

    /// Whether there are many sharp things, and yet the objects that were found cover little of them.
    fn missed_a_crowd(&self, found: &[Instance]) -> bool {
        let cover = &self.picture.cover;
        let things = cover.map(|cover| cover == Cover::Thing).area();
        let explained: usize = found.iter().map(|object| object.visible.area()).sum();
        self.room > 6.0 && !self.picture.is_soft() && 20 * things > cover.data.len() && 4 * explained < things
    }

    fn too_coarse(&self, typical_area: f32) -> Option<Outcome> {
        let factor = (REFINED_AREA_PX / typical_area).min(self.room).min(9.0);
        (typical_area < SMALLEST_AREA_PX && self.room > 1.5).then_some(Outcome::TooCoarse(factor))
    }

    fn group(&self, instances: &[Instance], kinds: Option<usize>) -> Result<Vec<Membership>, Error> {
        // In a heap, a stray is more often a dirty or hidden copy than a thing of its own. In the contest it always is.
        let hidden = instances.iter().filter(|instance| instance.visible_share < 0.85).count() as f32;
        let heaped = ramp(hidden / instances.len().max(1) as f32, 0.15, 0.4);
        let repetition = if self.options.level.is_some() { 1.0 } else { 0.6 * heaped };
        let expected = self.options.given_kinds().filter(|_| self.options.lie_apart());
        let census = Census { kinds, repetition, heaped };
        match self.options.variant {
            Variant::Histogram => Ok(group::by_histogram(self.picture, instances, census)),
            _ => group::group(self.picture, instances, census, expected, &self.options.cancel),
        }
    }

    /// Drops the objects whose boxes are probably wrong.
    fn judge(&self, mut instances: Vec<Instance>, members: Vec<Membership>) -> Result<Outcome, Error> {
        let all = judge::object::measures(self.picture, &instances, &members, self.options.level.is_some());
        for (instance, measures) in instances.iter_mut().zip(all) {
            instance.evidence = self.picture.ask(&OBJECTS, &measures, || instance.region());
        }
        let is_believed = |(instance, _): &(Instance, Membership)| instance.evidence >= LEAST_EVIDENCE;
        let (instances, members): (_, Vec<_>) = instances.into_iter().zip(members).filter(is_believed).unzip();
        // Soft blotches that do not repeat are the ground's own.
        if self.picture.is_soft() && !members.iter().any(|member| member.has_twin) {
            return Ok(Outcome::Found(Vec::new(), Vec::new()));
        }
        self.conclude(instances, members)
    }

    /// Holds the kinds to their number, if it is given. That comes last, so that junk does not take one of them.
    fn conclude(&self, instances: Vec<Instance>, members: Vec<Membership>) -> Result<Outcome, Error> {
        let given = self.options.given_kinds();
        let found = members.iter().map(|member| member.kind).collect::<BTreeSet<_>>().len();
        let members = if given.is_some_and(|kinds| kinds != found) { self.group(&instances, given)? } else { members };
        Ok(Outcome::Found(instances, members))
    }
}
