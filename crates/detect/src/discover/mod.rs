//! Discovery of repeated objects.

mod align;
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

use crate::Error;
pub use detection::Detection;
use frame::Frame;
use ground::Cover;
use group::Census;
use instance::Instance;
pub use options::{Level, Options, Variant};
use picture::{LAYERS, Layer, Picture};
use stages::Stages;

/// A picture is first reduced to about this many pixels.
const WORKING_PIXELS: f32 = 200_000.0;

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
    let frame = Frame::new(part, WORKING_PIXELS);
    let picture = look(image, options.mask, &frame);
    stages.ground(&picture);
    let islands = propose::regions::islands(&picture);
    let is_apart = matches!(options.level, Some(Level::One | Level::Two));
    let census =
        Census { kinds: options.kinds.map(Into::into).or(is_apart.then_some(2)), all_repeat: options.level.is_some() };

    let mut instances: Vec<Instance>;
    if options.variant == Variant::Histogram || options.level == Some(Level::One) && options.mask.is_some() {
        instances = islands.into_iter().filter_map(|shape| Instance::new(&picture, shape, [], 1.0)).collect();
    } else {
        let chosen = explain::explain(&picture, &islands, options, &mut stages)?;
        stages.outlines("selection", &picture, chosen.iter().map(|(copy, _)| &copy.shape));
        instances = depth::layered(&picture, &chosen);
        instances.extend(leftovers::one_offs(&picture, &instances));
        leftovers::drop_specks(&picture, &mut instances);
        leftovers::adopt(&picture, &mut instances);
    }
    leftovers::drop_specks(&picture, &mut instances);
    stages.parts("depth", &picture, &instances, |index| index);
    let members = match options.variant {
        Variant::Histogram => group::by_histogram(&picture, &instances, census),
        _ => group::group(&picture, &instances, census, &options.cancel)?,
    };
    stages.parts("groups", &picture, &instances, |index| members[index].kind);
    Ok(Detection::new(frame, &instances, &members, options))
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
    let ((cover, salience), layers) = rayon::join(separate, || {
        Layer::pyramid(
            if 0.0 > 0.0 { colour.filter3(|a, b, c| (a + c) * 0.0 + b * (1.0 - 2.0 * 0.0)) } else { colour.clone() },
            LAYERS,
        )
    });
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
