//! The stages in their order, on one working picture.

use std::collections::BTreeSet;

use rayon::prelude::*;

use super::ground::Cover;
use super::group::{self, Census, Membership};
use super::instance::Instance;
use super::mask::Region;
use super::picture::Picture;
use super::propose::units::Units;
use super::shape::Shape;
use super::stages::Stages;
use super::{Options, Variant, apart, assemble, credibility, explain, leftovers, propose};
use crate::Error;

/// A typical object smaller than this needs a finer picture, in which it has the second area, in pixels.
const SMALLEST_AREA_PX: f32 = 450.0;
const REFINED_AREA_PX: f32 = 1000.0;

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
    pub fn run(&self, stages: &mut Stages) -> Result<Outcome, Error> {
        let picture = self.picture;
        let islands = propose::regions::islands(picture);
        if let Some(outcome) = self.short_way(&islands, stages)? {
            return Ok(outcome);
        }
        let outlines = propose::outlines(picture, islands.iter().map(|island| island.1.clone()).collect());
        if let Some(outcome) = self.too_coarse(self.gauge(&outlines.units)) {
            return Ok(outcome);
        }
        stages.ground(picture);
        let mut instances = explain::explain(picture, outlines, self.options, stages)?;
        leftovers::restore_islands(picture, &islands, &mut instances);
        instances.extend(leftovers::one_offs(picture, &instances));
        credibility::drop_specks(picture, &mut instances);
        leftovers::adopt(picture, &mut instances);
        stages.parts("depth", picture, &instances, |index| index);
        let members = self.group(&instances, None)?;
        self.judge(instances, members)
    }

    /// Takes each island for an object, where the options say so or the islands bear it out.
    fn short_way(&self, islands: &[(Region, Shape)], stages: &mut Stages) -> Result<Option<Outcome>, Error> {
        let (picture, options) = (self.picture, self.options);
        let instance = |(region, shape): &(Region, Shape)| {
            let mut instance = Instance::new(picture, shape.clone(), [], 1.0)?;
            if options.is_masked() {
                instance.adopt(region);
            }
            Some(instance)
        };
        let mut objects: Vec<Instance> = islands.par_iter().filter_map(instance).collect();
        credibility::drop_specks(picture, &mut objects);
        let is_given = options.variant == Variant::Histogram || options.is_masked() && options.variant == Variant::Full;
        let likely = if is_given {
            Some(objects)
        } else if options.variant == Variant::Full {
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
        if is_given {
            return self.conclude(objects, members).map(Some);
        }
        leftovers::adopt(picture, &mut objects);
        self.judge(objects, members).map(Some)
    }

    /// The area of a typical object, as far as the closed outlines tell.
    fn gauge(&self, units: &Units) -> f32 {
        let things = self.picture.cover.map(|cover| cover == Cover::Thing).area() as f32;
        let is_crowd = units.covered_area > 0.04 * things && units.covered_area > 60.0 * units.typical_area;
        if units.covered_area > 0.5 * things || is_crowd {
            return units.typical_area;
        }
        // Where few outlines close, the objects are tangled or too small to show. Only a large picture can hide them.
        if self.room > 6.0 && units.typical_area < SMALLEST_AREA_PX { 0.5 * SMALLEST_AREA_PX } else { f32::MAX }
    }

    fn too_coarse(&self, typical_area: f32) -> Option<Outcome> {
        let factor = (REFINED_AREA_PX / typical_area).min(self.room).min(9.0);
        (typical_area < SMALLEST_AREA_PX && self.room > 1.5).then_some(Outcome::TooCoarse(factor))
    }

    fn group(&self, instances: &[Instance], kinds: Option<usize>) -> Result<Vec<Membership>, Error> {
        let census = Census { kinds, all_repeat: self.options.level.is_some() };
        match self.options.variant {
            Variant::Histogram => Ok(group::by_histogram(self.picture, instances, census)),
            _ => group::group(self.picture, instances, census, &self.options.cancel),
        }
    }

    /// Drops the kinds that are junk, and joins those that are parts.
    fn judge(&self, instances: Vec<Instance>, members: Vec<Membership>) -> Result<Outcome, Error> {
        let believed = credibility::judge_kinds(self.picture, &instances, &members, self.options.level.is_some());
        let kept = instances
            .into_iter()
            .zip(members)
            .zip(believed)
            .filter_map(|(pair, is_believed)| is_believed.then_some(pair));
        let (mut instances, mut members) = kept.unzip();
        assemble::assemble(self.picture, &mut instances, &mut members);
        self.conclude(instances, members)
    }

    /// Holds the kinds to their number, if it is given. That comes last, so that junk does not take one of them.
    fn conclude(&self, instances: Vec<Instance>, members: Vec<Membership>) -> Result<Outcome, Error> {
        let given = self.options.kinds.map(usize::from).or(self.options.lie_apart().then_some(2));
        let found = members.iter().map(|member| member.kind).collect::<BTreeSet<_>>().len();
        let members = if given.is_some_and(|kinds| kinds != found) { self.group(&instances, given)? } else { members };
        Ok(Outcome::Found(instances, members))
    }
}
