//! The first look at a picture whose mask shows every object.
//!
//! No faint outline has to be found there, so the objects need only be large enough to compare. If their kinds are not
//! obvious at that size, a finer picture follows.

use alcon_boxes::PixelBox;
use fast_image_resize::{FilterType, ResizeAlg};

use super::frame::{Frame, WORKING_PIXELS};
use super::ground::Cover;
use super::group::{self, Membership};
use super::instance::Instance;
use super::mask::Touch;
use super::picture::Picture;
use super::{Options, Variant, apart};

/// The objects are measured at this many places of the mask.
const PLACES: f32 = 8_000.0;
/// The smallest object gets about this many pixels, and the picture at least the second number.
const OBJECT_PX: f32 = 400.0;
const LEAST_PIXELS: f32 = 32_000.0;
/// What has less than this share of the largest object's area is a speck.
const SPECK: f32 = 0.02;

/// `None` without such a mask, or if the usual working picture would be hardly larger.
pub fn frame(part: PixelBox, options: &Options) -> Option<Frame> {
    let mask = options.exact_mask().filter(|_| options.variant == Variant::Full)?;
    let sampled = Frame::new(part, PLACES).resized_by(ResizeAlg::Nearest);
    let regions = sampled.objects(mask).regions(true, Touch::Corners);
    let areas = || regions.iter().map(|region| region.area() as f32);
    let largest = areas().reduce(f32::max)?;
    let smallest = areas().filter(|&area| area > SPECK * largest).fold(largest, f32::min);
    let pixels = (sampled.pixels() * OBJECT_PX / smallest).max(LEAST_PIXELS);
    let frame = Frame::new(part, pixels).resized_by(ResizeAlg::Convolution(FilterType::Box));
    (pixels < 0.5 * WORKING_PIXELS && frame.reduction().element_product() > 1.5).then_some(frame)
}

/// The objects and their kinds, if those are obvious and no thin or small object was lost in the reduction.
pub fn objects(picture: &Picture, options: &Options) -> Option<(Vec<Instance>, Vec<Membership>)> {
    let mut objects = apart::islands(picture, options);
    let things = picture.cover.map(|cover| cover == Cover::Thing).area();
    let lost = things.saturating_sub(objects.iter().map(|object| object.region().area()).sum());
    ((lost as f32) < 0.1 * OBJECT_PX).then_some(())?;
    let members = group::at_a_glance(picture, &objects, options.given_kinds()?)?;
    apart::weigh(&mut objects, &members);
    Some((objects, members))
}
