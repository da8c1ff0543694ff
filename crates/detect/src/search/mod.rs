//! Template search at any position and angle.
//!
//! The shape of a template is a sparse set of edge points, as in Steger's shape-based matching (2001).
//!
//! 1. [`scan`] sweeps them over a small layer of the picture, at every position and angle.
//! 2. [`verify`] follows each peak down the pyramid, refines its pose and scores it on edges, shading and colour.
//! 3. [`select`] gives each edge of the picture to the best hit that claims it.
//! 4. [`consensus`] takes a second look where the copies differ much among themselves.

mod consensus;
pub(crate) mod contour;
pub(crate) mod equations;
pub(crate) mod layer;
mod options;
mod photometry;
mod refine;
pub(crate) mod response;
pub(crate) mod sample;
mod scan;
mod scene;
mod select;
mod shading;
pub(crate) mod sweep;
mod template;
mod trial;
mod verify;

use std::ops::Deref;
use std::sync::mpsc;

use alcon_boxes::{Object, PixelBox};
use image::{ImageBuffer, Rgb, RgbImage};
use rayon::prelude::*;

use self::layer::{Pixels, borrow};
use self::scene::{Pyramids, Scene};
use self::select::Selection;
use self::verify::{Demands, Hit, polish};
use crate::geometry::Pose;
use crate::{Cancel, Error};
pub use options::FindOptions;
pub use template::Template;

impl Template {
    /// Finds every copy, best first. The picture is an [`RgbImage`], or a buffer that borrows its pixels.
    ///
    /// # Errors
    /// If the template is larger than the picture, or `cancel` stops the search.
    pub fn find(
        &self,
        image: &ImageBuffer<Rgb<u8>, impl Deref<Target = [u8]>>,
        cancel: &Cancel,
    ) -> Result<Vec<Object>, Error> {
        find_all(std::slice::from_ref(self), image, cancel)
    }
}

/// Finds every copy of `template` in `image`, best first. To search several pictures, prepare a [`Template`] once.
///
/// ```
/// use alcon_detect::{FindOptions, find};
/// use image::{Rgb, RgbImage, imageops};
///
/// let is_ell = |x, y| (8..40).contains(&y) && (8..18).contains(&x) || (30..40).contains(&y) && (8..30).contains(&x);
/// let template = RgbImage::from_fn(39, 49, |x, y| Rgb([if is_ell(x, y) { 30 } else { 220 }; 3]));
/// let mut picture = RgbImage::from_pixel(200, 150, Rgb([220; 3]));
/// imageops::replace(&mut picture, &imageops::rotate90(&template), 100, 60);
///
/// let copies = find(&template, &picture, &FindOptions::default())?;
/// assert_eq!(copies.len(), 1);
/// assert_eq!((copies[0].center.map(f64::round), copies[0].angle.round()), ([124.0, 79.0], -90.0));
/// # Ok::<(), alcon_detect::Error>(())
/// ```
///
/// # Errors
/// As [`Template::new`] and [`Template::find`].
pub fn find(template: &RgbImage, image: &RgbImage, options: &FindOptions) -> Result<Vec<Object>, Error> {
    Template::new(template, None, options)?.find(image, &Cancel::default())
}

/// Finds the copies of several templates, best first. A label is an index into `templates`.
///
/// The templates compete, so an object is reported once, under the one that fits it best.
/// [`FindOptions::max_count`] holds for each template on its own.
///
/// # Errors
/// If every template is larger than the picture, or `cancel` stops the search.
pub fn find_all(
    templates: &[Template],
    image: &ImageBuffer<Rgb<u8>, impl Deref<Target = [u8]>>,
    cancel: &Cancel,
) -> Result<Vec<Object>, Error> {
    search(templates, &borrow(image), cancel)
}

fn search(templates: &[Template], image: &Pixels, cancel: &Cancel) -> Result<Vec<Object>, Error> {
    cancel.check()?;
    let (labels, fitting): (Vec<u32>, Vec<&Template>) =
        (0..).zip(templates).filter(|(_, template)| template.fits(image.dimensions())).unzip();
    if let Some(first) = templates.first().filter(|_| fitting.is_empty()) {
        return Err(Error::TemplateTooLarge { template: first.size, image: image.dimensions() });
    }
    let pyramids = Pyramids::new(image, &fitting);
    let scenes: Vec<Scene> = fitting.iter().map(|template| pyramids.scene(image, template)).collect();

    // The selection is serial, so the other threads finish each copy's pose meanwhile.
    let (sender, finished) = mpsc::channel();
    rayon::in_place_scope(|scope| {
        let mut order = 0..;
        select_copies(&scenes, image, cancel, |index, hit| {
            let (rank, scene, label, sender) = (order.next(), &scenes[index], labels[index], &sender);
            scope.spawn(move |_| _ = sender.send((rank, object(scene, &hit, label))));
        })
    })?;
    let mut copies: Vec<_> = finished.try_iter().collect();
    copies.sort_by(|a, b| b.1.confidence.total_cmp(&a.1.confidence).then(a.0.cmp(&b.0)));

    let mut counts = vec![0; templates.len()];
    let ranked = copies.into_iter().filter_map(|(_, copy)| {
        let (count, most) = (&mut counts[copy.label as usize], templates[copy.label as usize].options.max_count);
        *count += 1;
        most.is_none_or(|most| *count <= most.get()).then_some(Object { representative: *count == 1, ..copy })
    });
    Ok(ranked.collect())
}

/// Gives `keep` one hit for each copy, with the index of its scene.
fn select_copies(
    scenes: &[Scene],
    image: &Pixels,
    cancel: &Cancel,
    mut keep: impl FnMut(usize, Hit),
) -> Result<(), Error> {
    let rivals = |(index, scene): (usize, &Scene)| {
        // Light may change a copy's colours, but among templates of one shape they are all there is to go by.
        let tone_gap = |hit: &Hit| if scenes.len() > 1 { scene.template.swatches.gap(image, &hit.pose) } else { 0.0 };
        let hits = scan::scan(scene, cancel).into_iter();
        hits.map(|hit| (index, Hit { merit: hit.merit - tone_gap(&hit), ..hit })).collect::<Vec<_>>()
    };
    let mut hits: Vec<(usize, Hit)> = scenes.par_iter().enumerate().flat_map_iter(rivals).collect();
    hits.sort_by(|a, b| b.1.merit.total_cmp(&a.1.merit));
    let mut selection = Selection::new(scenes, image.dimensions());
    for (index, hit) in hits {
        cancel.check()?;
        if selection.offer(index, hit) {
            keep(index, hit);
        }
    }

    for (index, scene) in scenes.iter().enumerate() {
        let sure: Vec<Hit> = selection.kept.iter().filter(|kept| kept.0 == index).map(|kept| kept.1).collect();
        if consensus::copies_vary(scene, &sure) {
            let doubtful = scan::scan(&Scene { demands: Demands::DOUBTFUL, ..*scene }, cancel);
            let admitted = consensus::admit(scene, &sure, doubtful).into_iter();
            admitted.filter(|&hit| selection.offer(index, hit)).for_each(|hit| keep(index, hit));
        }
    }
    cancel.check()
}

fn object(scene: &Scene, hit: &Hit, label: u32) -> Object {
    let pose = polish(scene, hit);
    let degrees = f64::from(pose.angle_rad).to_degrees();
    Object {
        label,
        representative: false,
        bounds: bounds(scene, &pose),
        confidence: hit.confidence.into(),
        center: pose.apply(scene.template.center).to_array().map(f64::from),
        angle: if degrees.abs() >= 180.0 { 180.0 } else { degrees },
        visible: hit.visible.min(1.0).into(),
        scale: Some(pose.scale.into()),
    }
}

fn bounds(scene: &Scene, pose: &Pose) -> PixelBox {
    let (transform, (width, height)) = (pose.transform(), scene.image.dimensions());
    let extent = |axis: usize, side: u32| {
        let values = scene.template.hull.iter().map(|&corner| transform.apply(corner)[axis]);
        let ends = values.fold([f32::MAX, f32::MIN], |[least, most], value| [least.min(value), most.max(value)]);
        ends.map(|end| (end.round() as u32).min(side - 1))
    };
    let ([x1, x2], [y1, y2]) = (extent(0, width), extent(1, height));
    PixelBox { x1, y1, x2, y2 }
}

/// Every instruction set that this CPU has.
#[cfg(test)]
pub(crate) fn simd_levels() -> Vec<fearless_simd::Level> {
    use fearless_simd::Level;
    let best = Level::new();
    #[cfg(target_arch = "x86_64")]
    let older = [best.as_sse4_2().map(Level::Sse4_2), best.as_avx2().map(Level::Avx2)];
    #[cfg(not(target_arch = "x86_64"))]
    let older = [None];
    older.into_iter().flatten().chain([Level::baseline(), best]).collect()
}
