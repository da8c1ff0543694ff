//! Discovery of repeated objects: explains a picture as a ground with layered copies of a few prototypes on it.

mod align;
mod apart;
mod assemble;
mod bits;
mod candidate;
mod consensus;
mod credibility;
mod depth;
mod detection;
mod explain;
mod exposure;
mod frame;
mod glance;
mod ground;
mod group;
mod instance;
mod judge;
mod layer;
mod leftovers;
mod locate;
mod mask;
mod nearby;
mod options;
mod picture;
mod pipeline;
mod propose;
mod prototype;
mod relief;
mod select;
mod shape;
mod stages;
mod tone;
mod trial;

use std::ops::Deref;
use std::sync::Mutex;

use alcon_boxes::{Object, PixelBox};
use image::{GrayImage, ImageBuffer, Rgb, RgbImage};

use crate::Error;
use crate::search::layer::{Pixels, borrow};
pub use detection::Detection;
use frame::{Frame, MOST_PIXELS, WORKING_PIXELS};
use ground::{Cover, Separation};
pub use judge::Lesson;
use layer::Layer;
pub use options::{Level, Options, Variant};
use picture::{LAYERS, Picture};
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
pub fn detect(image: &ImageBuffer<Rgb<u8>, impl Deref<Target = [u8]>>, options: &Options) -> Result<Detection, Error> {
    run(&borrow(image), options, &mut Stages(None), None)
}

/// As [`detect`], and shows each stage to `observer`.
pub fn detect_observed(image: &RgbImage, options: &Options, observer: Option<Observer>) -> Result<Detection, Error> {
    run(&borrow(image), options, &mut Stages(observer), None)
}

/// What the judges were asked about a picture. Only the program that fits their weights needs it.
#[doc(hidden)]
pub fn lessons(image: &RgbImage, options: &Options) -> Result<Vec<Lesson>, Error> {
    let mut lessons = Vec::new();
    run(&borrow(image), options, &mut Stages(None), Some(&mut lessons))?;
    Ok(lessons)
}

fn run(
    image: &Pixels,
    options: &Options,
    stages: &mut Stages,
    lessons: Option<&mut Vec<Lesson>>,
) -> Result<Detection, Error> {
    if let Some(mask) = options.mask.filter(|mask| mask.dimensions() != image.dimensions()) {
        return Err(Error::MaskSize { mask: mask.dimensions(), image: image.dimensions() });
    }
    options.cancel.check()?;
    let Some(part) = part_to_search(image, options.roi)? else { return Ok(Detection::default()) };
    if let Some(frame) = glance::frame(part, options) {
        let picture = look(image, options.mask, &frame);
        if let Some((instances, members)) = glance::objects(&picture, options) {
            stages.ground(&picture);
            stages.parts("kinds", &picture, &instances, |index| members[index].kind);
            return Ok(Detection::new(frame, &instances, &members, options));
        }
    }
    let mut pixels = WORKING_PIXELS;
    loop {
        options.cancel.check()?;
        let frame = Frame::new(part, pixels);
        let mut picture = look(image, options.mask, &frame);
        picture.lessons = lessons.is_some().then(Default::default);
        let room = (MOST_PIXELS / pixels).min(frame.reduction().element_product());
        let outcome = match (Pipeline { picture: &picture, options, room }).short_way(stages)? {
            Some(outcome) => outcome,
            None => {
                picture = picture.with_relief();
                Pipeline { picture: &picture, options, room }.long_way(stages)?
            }
        };
        match outcome {
            Outcome::TooCoarse(factor) => pixels *= factor,
            Outcome::Found(instances, members) => {
                stages.parts("kinds", &picture, &instances, |index| members[index].kind);
                if let (Some(wanted), Some(Ok(noted))) = (lessons, picture.lessons.map(Mutex::into_inner)) {
                    wanted.extend(noted.into_iter().map(|lesson| lesson.in_source(frame)));
                }
                return Ok(Detection::new(frame, &instances, &members, options));
            }
        }
    }
}

/// The region of interest within the picture, or `None` if it is too narrow to hold an object.
fn part_to_search(image: &Pixels, roi: Option<PixelBox>) -> Result<Option<PixelBox>, Error> {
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
fn look(image: &Pixels, mask: Option<&GrayImage>, frame: &Frame) -> Picture {
    let colour = exposure::brightened(frame.colour(image));
    let separate = || match mask {
        Some(mask) => Separation {
            cover: frame.objects(mask).map(|set| if set { Cover::Thing } else { Cover::Ground }),
            salience: colour.same_size(1.0),
            sharpness: 1.0,
            model: None,
        },
        None => ground::separate(&colour),
    };
    let smaller = || Layer::pyramid(colour.halved(), LAYERS - 1);
    let (separation, (edge, mut layers)) = rayon::join(separate, || rayon::join(|| layer::edges(&colour), smaller));
    layers.insert(0, Layer { colour, edge });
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
