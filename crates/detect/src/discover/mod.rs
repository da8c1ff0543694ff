//! Discovery of repeated objects: explains a picture as a ground with layered copies of a few prototypes on it.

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
mod pipeline;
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
use frame::{Frame, MASKED_PIXELS, MOST_PIXELS, WORKING_PIXELS};
use ground::{Cover, Separation};
pub use options::{Level, Options, Variant};
use picture::{LAYERS, Layer, Picture};
use pipeline::{Outcome, Pipeline};
use stages::Stages;

/// Receives each stage's name and picture, in order.
pub type Observer<'a> = &'a mut dyn FnMut(&str, RgbImage);

/// Finds and groups the repeated objects of a picture.
///
/// ```
/// use image::{Rgb, RgbImage};
///
/// let is_in_disc = |x: u32, y: u32| (x % 100).abs_diff(50).pow(2) + y.abs_diff(50).pow(2) < 900;
/// let image = RgbImage::from_fn(300, 100, |x, y| Rgb(if is_in_disc(x, y) { [200, 40, 40] } else { [240; 3] }));
/// let found = alcon_detect::detect(&image, &Default::default())?;
/// assert_eq!(found.objects.iter().map(|object| object.label).collect::<Vec<_>>(), [0, 0, 0]);
/// # Ok::<(), alcon_detect::Error>(())
/// ```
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
    let mut pixels = if options.is_masked() { MASKED_PIXELS } else { WORKING_PIXELS };
    loop {
        options.cancel.check()?;
        let frame = Frame::new(part, pixels);
        let picture = look(image, options.mask, &frame);
        let room = (MOST_PIXELS / pixels).min(frame.reduction().element_product());
        match (Pipeline { picture: &picture, options, room }).run(&mut stages)? {
            Outcome::TooCoarse(factor) => pixels *= factor,
            Outcome::Found(instances, members) => {
                stages.parts("kinds", &picture, &instances, |index| members[index].kind);
                return Ok(Detection::new(frame, &instances, &members, options));
            }
        }
    }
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
        Some(mask) => Separation {
            cover: frame.objects(mask).map(|set| if set { Cover::Thing } else { Cover::Ground }),
            salience: colour.same_size(1.0),
            is_soft: false,
        },
        None => ground::separate(&colour),
    };
    let (separation, layers) = rayon::join(separate, || Layer::pyramid(colour.clone(), LAYERS));
    Picture::new(layers, separation)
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
