//! Discovery of repeated objects.

mod align;
mod apart;
mod assemble;
mod candidate;
mod consensus;
mod credibility;
mod depth;
mod detection;
mod explain;
mod frame;
pub(crate) mod grid;
mod ground;
mod group;
mod instance;
mod leftovers;
mod locate;
mod mask;
mod nearby;
mod options;
mod picture;
mod propose;
mod prototype;
mod select;
mod shape;
mod stages;
mod tone;
mod trial;

use std::collections::BTreeSet;

use alcon_boxes::{Object, PixelBox};
use image::{GrayImage, RgbImage};
use rayon::prelude::*;

use crate::Error;
pub use detection::Detection;
use frame::Frame;
use ground::Cover;
use group::{Census, Membership};
use instance::Instance;
use mask::Region;
pub use options::{Level, Options, Variant};
use picture::{LAYERS, Layer, Picture};
use propose::proposal::Units;
use shape::Shape;
use stages::Stages;

/// A picture is first reduced to about this many pixels.
const WORKING_PIXELS: f32 = 200_000.0;
/// With a mask no faint outline has to be found, and fewer pixels do.
const MASKED_PIXELS: f32 = 100_000.0;
/// The picture is reduced less if a typical object would be smaller than this, but never to more than so many pixels.
const SMALLEST_AREA_PX: f32 = 450.0;
const MOST_PIXELS: f32 = 4_000_000.0;

/// Receives each stage's name and picture, in order.
pub type Observer<'a> = &'a mut dyn FnMut(&str, RgbImage);

/// Finds and groups the repeated objects of a picture.
pub fn detect(image: &RgbImage, options: &Options) -> Result<Detection, Error> {
    detect_observed(image, options, None)
}

/// As [`detect`], and shows each stage to `observer`.
pub fn detect_observed(image: &RgbImage, options: &Options, observer: Option<Observer>) -> Result<Detection, Error> {
    if let Some(mask) = options.mask.filter(|mask| mask.dimensions() != image.dimensions()) {
        return Err(Error::MaskSize { mask: mask.dimensions(), image: image.dimensions() });
    }
    options.cancel.check()?;
    let Some(part) = part_to_search(image, options.roi)? else { return Ok(Detection::default()) };
    let mut stages = Stages(observer);
    let is_masked = options.level == Some(Level::One) && options.mask.is_some();
    let mut pixels = if is_masked { MASKED_PIXELS } else { WORKING_PIXELS };
    loop {
        options.cancel.check()?;
        let frame = Frame::new(part, pixels);
        let picture = look(image, options.mask, &frame);
        let room = (MOST_PIXELS / pixels).min(frame.reduction().element_product());
        match examine(&picture, options, room, &mut stages)? {
            Outcome::TooCoarse(factor) => pixels *= factor,
            Outcome::Found(instances, members) => {
                stages.parts("groups", &picture, &instances, |index| members[index].kind);
                return Ok(Detection::new(frame, &instances, &members, options));
            }
        }
    }
}

enum Outcome {
    Found(Vec<Instance>, Vec<Membership>),
    /// The objects need this many times as many pixels.
    TooCoarse(f32),
}

/// Runs the stages on one working picture. `room` is how many times as many pixels a finer one could have.
fn examine(picture: &Picture, options: &Options, room: f32, stages: &mut Stages) -> Result<Outcome, Error> {
    let lie_apart = matches!(options.level, Some(Level::One | Level::Two));
    let census =
        Census { kinds: options.kinds.map(Into::into).or(lie_apart.then_some(2)), all_repeat: options.level.is_some() };
    let open_census = Census { kinds: None, ..census };
    let group = |instances: &[Instance], census: Census| match options.variant {
        Variant::Histogram => Ok(group::by_histogram(picture, instances, census)),
        _ => group::group(picture, instances, census, &options.cancel),
    };
    // Junk must not take one of the given number of kinds, so that number counts only once the junk is gone.
    let conclude = |instances: Vec<Instance>, members: Vec<Membership>, is_sure: bool| {
        let believed = if is_sure {
            vec![true; members.len()]
        } else {
            credibility::judge_kinds(picture, &instances, &members, census.all_repeat)
        };
        let kept = instances
            .into_iter()
            .zip(members)
            .zip(believed)
            .filter_map(|(pair, is_believed)| is_believed.then_some(pair));
        let (mut instances, mut members): (Vec<_>, Vec<_>) = kept.unzip();
        if !is_sure && 1.0 > 0.0 {
            assemble::assemble(picture, &mut instances, &mut members);
        }
        let found = members.iter().map(|member| member.kind).collect::<BTreeSet<_>>().len();
        let members =
            if census.kinds.is_some_and(|kinds| kinds != found) { group(&instances, census)? } else { members };
        Ok(Outcome::Found(instances, members))
    };
    let too_coarse = |area: f32| {
        (area < SMALLEST_AREA_PX && room > 1.5)
            .then(|| Outcome::TooCoarse((2.2 * SMALLEST_AREA_PX / area).min(room).min(9.0)))
    };

    let islands = propose::regions::islands(picture);
    let is_masked = options.level == Some(Level::One) && options.mask.is_some();
    let instance = |(region, shape): &(Region, Shape)| {
        let mut instance = Instance::new(picture, shape.clone(), [], 1.0)?;
        if is_masked {
            instance.adopt(region);
        }
        Some(instance)
    };
    let mut alone: Vec<Instance> = islands.par_iter().filter_map(instance).collect();
    credibility::drop_specks(picture, &mut alone);
    let is_final = options.variant == Variant::Histogram || is_masked;
    if is_final || options.variant == Variant::Full && apart::may_be_objects(&alone) {
        if let Some(outcome) = too_coarse(credibility::typical_area(alone.iter().map(|island| island.shape.area))) {
            return Ok(outcome);
        }
        let members = group(&alone, open_census)?;
        if is_final || apart::are_objects(picture, &alone, &members, !lie_apart) {
            stages.ground(picture);
            if !is_final {
                leftovers::adopt(picture, &mut alone);
            }
            return conclude(alone, members, is_final);
        }
    }

    let (outlines, corners) = propose::outlines(picture, islands.into_iter().map(|island| island.1).collect());
    let units = Units::new(picture, &outlines);
    let (typical_area, covered) = (units.typical_area, units.covered_area);
    let things = picture.cover.map(|cover| cover == Cover::Thing).area() as f32;
    // Where few outlines close, the objects are either tangled or too small to show; only a large picture can hide them.
    let is_gauged = covered > 0.5 * things || covered > 0.2 * things && covered > 60.0 * typical_area;
    let gauge = if is_gauged {
        typical_area
    } else if room > 6.0 && typical_area < SMALLEST_AREA_PX {
        0.5 * SMALLEST_AREA_PX
    } else {
        f32::MAX
    };
    if let Some(outcome) = too_coarse(gauge) {
        return Ok(outcome);
    }
    stages.ground(picture);
    let mut instances = explain::explain(picture, outlines, units, corners, options, stages)?;
    instances.extend(leftovers::one_offs(picture, &instances));
    credibility::drop_specks(picture, &mut instances);
    leftovers::adopt(picture, &mut instances);
    stages.parts("depth", picture, &instances, |index| index);
    let members = group(&instances, open_census)?;
    conclude(instances, members, false)
}

/// The region of interest within the picture, or `None` if it is too narrow to hold an object.
fn part_to_search(image: &RgbImage, roi: Option<PixelBox>) -> Result<Option<PixelBox>, Error> {
    let (width, height) = image.dimensions();
    if roi.is_some_and(|roi| {
        roi.x1 >= width.min(roi.x2.saturating_add(1)) || roi.y1 >= height.min(roi.y2.saturating_add(1))
    }) {
        return Err(Error::RegionOutside { image: (width, height) });
    }
    let [x1, y1, x2, y2] = roi.map_or([0, 0, u32::MAX, u32::MAX], Into::into);
    let part = PixelBox { x1, y1, x2: x2.min(width.saturating_sub(1)), y2: y2.min(height.saturating_sub(1)) };
    Ok((part.width().min(part.height()) >= 8).then_some(part))
}

/// The working picture, with its ground told from the rest.
fn look(image: &RgbImage, mask: Option<&GrayImage>, frame: &Frame) -> Picture {
    let colour = frame.colour(image);
    let separate = || match mask {
        Some(mask) => {
            (frame.objects(mask).map(|set| if set { Cover::Thing } else { Cover::Ground }), colour.same_size(1.0))
        }
        None => ground::separate(&colour),
    };
    let ((cover, salience), layers) = rayon::join(separate, || Layer::pyramid(colour.clone(), LAYERS));
    Picture::new(layers, cover, salience)
}

/// Level 1 of the contest: two kinds, with a mask in which objects are black.
pub fn my_alg_level1(image: &RgbImage, mask: &GrayImage) -> Result<Vec<Object>, Error> {
    Ok(detect(image, &Options { level: Some(Level::One), mask: Some(mask), ..Options::default() })?.objects)
}

/// Level 2 of the contest: two kinds that lie apart on a plain ground.
pub fn my_alg_level2(image: &RgbImage) -> Result<Vec<Object>, Error> {
    Ok(detect(image, &Options { level: Some(Level::Two), ..Options::default() })?.objects)
}

/// Level 3 of the contest: any number of kinds, which overlap and may be dirty or damaged.
pub fn my_alg_level3(image: &RgbImage) -> Result<Vec<Object>, Error> {
    Ok(detect(image, &Options { level: Some(Level::Three), ..Options::default() })?.objects)
}
