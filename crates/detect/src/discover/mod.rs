//! Discovery of repeated objects.

mod align;
mod apart;
mod candidate;
mod consensus;
mod depth;
mod detection;
mod explain;
mod frame;
mod grid;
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

use alcon_boxes::{Object, PixelBox};
use image::{GrayImage, RgbImage};
use rayon::prelude::*;

use crate::Error;
pub use detection::Detection;
use frame::Frame;
use ground::Cover;
use group::{Census, Membership};
use instance::Instance;
pub use options::{Level, Options, Variant};
use picture::{LAYERS, Layer, Picture};
use propose::proposal::Units;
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
    let group = |instances: &[Instance]| match options.variant {
        Variant::Histogram => Ok(group::by_histogram(picture, instances, census)),
        _ => group::group(picture, instances, census, &options.cancel),
    };
    let too_coarse = |area: f32| {
        (area < SMALLEST_AREA_PX && room > 1.5)
            .then(|| Outcome::TooCoarse((2.2 * SMALLEST_AREA_PX / area).min(room).min(9.0)))
    };

    let islands = propose::regions::islands(picture);
    let mut alone: Vec<Instance> =
        islands.par_iter().filter_map(|shape| Instance::new(picture, shape.clone(), [], 1.0)).collect();
    leftovers::drop_specks(picture, &mut alone);
    let is_final = options.variant == Variant::Histogram || options.level == Some(Level::One) && options.mask.is_some();
    if is_final || options.variant == Variant::Full && apart::may_be_objects(&alone) {
        if let Some(outcome) = too_coarse(leftovers::typical_area(alone.iter().map(|island| island.shape.area))) {
            return Ok(outcome);
        }
        let members = group(&alone)?;
        if is_final || apart::are_objects(picture, &alone, &members, !lie_apart) {
            stages.ground(picture);
            if !is_final {
                leftovers::adopt(picture, &mut alone);
            }
            return Ok(Outcome::Found(alone, members));
        }
    }

    let (outlines, corners) = propose::outlines(picture, &islands);
    let units = Units::new(picture, &outlines);
    let (typical_area, covered) = (units.typical_area, units.covered_area);
    let things = picture.cover.map(|cover| cover == Cover::Thing).area() as f32;
    // Where few outlines close, the objects are either tangled or too small to show; only a large picture can hide them.
    let gauge = if covered > 0.5 * things {
        typical_area
    } else if room > 12.0 && typical_area < SMALLEST_AREA_PX {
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
    leftovers::drop_specks(picture, &mut instances);
    leftovers::adopt(picture, &mut instances);
    stages.parts("depth", picture, &instances, |index| index);
    let members = group(&instances)?;
    Ok(Outcome::Found(instances, members))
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
