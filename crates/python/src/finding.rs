//! Detection, template search and drawing.

use std::num::NonZeroUsize;
use std::sync::Arc;
use std::time::Duration;

use alcon_boxes::{Object, PixelBox};
use alcon_detect::{FindOptions, Level, Options, Variant};
use alcon_images::{Mask, Masks, Problem};
use alcon_runner::{Run, Sample, timed};
use image::RgbaImage;
use numpy::PyArray3;
use pyo3::prelude::*;

use crate::errors::{invalid, unfinished, unreadable};
use crate::objects::{Row, from_row, to_row};
use crate::pictures::{Picture, to_array};
use crate::worker;

type Note = Option<&'static str>;

#[derive(FromPyObject)]
pub struct DetectArguments(Option<i64>, Option<i64>, String, Option<[i64; 4]>, i64, f64);

#[derive(FromPyObject)]
pub struct FindArguments(Option<f64>, Option<i64>, Option<[f64; 2]>, Option<[f64; 2]>, Option<f64>, bool);

impl DetectArguments {
    fn checked(self) -> PyResult<Options<'static>> {
        let Self(level, kinds, variant, roi, min_copies, min_confidence) = self;
        let level = match level {
            None => None,
            Some(number @ 1..=3) => Some([Level::One, Level::Two, Level::Three][number as usize - 1]),
            Some(number) => return Err(invalid(format!("level must be 1, 2, 3 or None, not {number}"))),
        };
        let Some(variant) = Variant::ALL.into_iter().find(|known| known.name() == variant) else {
            return Err(invalid(format!(
                "variant must be one of {:?}, not {variant:?}",
                Variant::ALL.map(Variant::name)
            )));
        };
        if !(0.0..=1.0).contains(&min_confidence) {
            return Err(invalid(format!("min_confidence must be from 0 to 1, not {min_confidence}")));
        }
        let (kinds, roi) = (positive("kinds", kinds)?, roi.map(region).transpose()?);
        let min_copies = min_copies.try_into().map_err(|_| invalid("min_copies must not be negative"))?;
        Ok(Options { level, kinds, variant, roi, min_copies, min_confidence, ..Options::default() })
    }
}

impl FindArguments {
    fn checked(self) -> PyResult<FindOptions> {
        let Self(min_score, max_count, angle, scale, max_overlap, any_polarity) = self;
        let [angle, scale] = [angle, scale].map(|range| range.map(|[least, greatest]| least..=greatest));
        Ok(FindOptions {
            min_score,
            max_count: positive("max_count", max_count)?,
            angle,
            scale,
            max_overlap,
            any_polarity,
        })
    }
}

fn positive(name: &str, number: Option<i64>) -> PyResult<Option<NonZeroUsize>> {
    let checked = |number: i64| {
        let count = usize::try_from(number).ok().and_then(NonZeroUsize::new);
        count.ok_or_else(|| invalid(format!("{name} must be at least 1, not {number}")))
    };
    number.map(checked).transpose()
}

fn region(roi: [i64; 4]) -> PyResult<PixelBox> {
    match roi.map(u32::try_from) {
        [Ok(x), Ok(y), Ok(width @ 1..), Ok(height @ 1..)] => {
            Ok([x, y, x.saturating_add(width - 1), y.saturating_add(height - 1)].into())
        }
        _ => Err(invalid(format!("roi must be (x, y, width, height) inside the picture, not {roi:?}"))),
    }
}

fn limit(seconds: f64) -> PyResult<Duration> {
    let limit = (seconds >= 0.0).then(|| Duration::try_from_secs_f64(seconds).unwrap_or(Duration::MAX));
    limit.ok_or_else(|| invalid(format!("time_limit must be a number of seconds, not {seconds}")))
}

fn rows(run: Run<Vec<Object>>) -> PyResult<(Vec<Row>, f64)> {
    Ok((run.result.map_err(unfinished)?.into_iter().map(to_row).collect(), run.seconds))
}

#[pyfunction]
pub fn detect(
    py: Python,
    image: Picture,
    mask: Option<Picture>,
    options: DetectArguments,
    time_limit: f64,
) -> PyResult<(Vec<Row>, f64, Note)> {
    let (options, time_limit) = (options.checked()?, limit(time_limit)?);
    worker::run(py, move |cancel| {
        let mask = if mask.is_none() && options.level == Some(Level::One) { Some(mask_beside(&image)?) } else { mask };
        image.with_rgb(|image| {
            let mask = mask.map(|mask| read_mask(mask, image.dimensions())).transpose()?;
            let (rows, seconds) = rows(timed(time_limit, cancel, |cancel| {
                let options = Options { mask: mask.as_ref().map(|mask| &mask.pixels), cancel, ..options };
                Ok(alcon_detect::detect(image, &options)?.objects)
            }))?;
            Ok((rows, seconds, mask.and_then(|mask| mask.note)))
        })
    })
}

fn mask_beside(image: &Picture) -> PyResult<Picture> {
    let path = image.path().ok_or_else(|| invalid("level 1 needs a mask"))?;
    let beside = Masks::beside(&[path.into()]);
    let mask = Sample::mask_for(path, Some(Level::One), None, &beside).map_err(unreadable)?;
    mask.map(|mask| Picture::File(mask.into())).ok_or_else(|| invalid(Problem::NoMask))
}

fn read_mask(mask: Picture, size: (u32, u32)) -> PyResult<Mask> {
    match mask {
        Picture::File(path) => alcon_images::load_mask(&path, size).map_err(unreadable),
        Picture::Pixels(levels) => alcon_images::mask_from_pixels(levels.to_image()?.into_luma8()).map_err(invalid),
    }
}

#[pyclass(frozen, module = "alcon._alcon")]
pub struct Template {
    prepared: Arc<alcon_detect::Template>,
    /// With the mask as alpha: all that a pickle needs.
    pixels: RgbaImage,
    #[pyo3(get)]
    note: Note,
}

#[pymethods]
impl Template {
    #[new]
    fn new(py: Python, image: Picture, mask: Option<Picture>, options: FindArguments) -> PyResult<Self> {
        let options = options.checked()?;
        worker::run(py, move |_| {
            let mut pixels = image.into_rgba()?;
            let note = mask.map(|mask| apply_mask(&mut pixels, mask)).transpose()?.flatten();
            let prepared = alcon_detect::Template::from_rgba(&pixels, &options).map_err(invalid)?;
            Ok(Self { prepared: prepared.into(), pixels, note })
        })
    }

    fn find(&self, py: Python, image: Picture, time_limit: f64) -> PyResult<(Vec<Row>, f64)> {
        let (template, time_limit) = (self.prepared.clone(), limit(time_limit)?);
        worker::run(py, move |cancel| {
            image.with_rgb(|image| rows(timed(time_limit, cancel, |cancel| template.find(image, &cancel))))
        })
    }

    fn pixels<'py>(&self, py: Python<'py>) -> Bound<'py, PyArray3<u8>> {
        to_array(py, self.pixels.clone())
    }
}

fn apply_mask(template: &mut RgbaImage, mask: Picture) -> PyResult<Note> {
    let levels = match mask {
        Picture::File(path) => return alcon_images::mask_template(template, &path).map_err(unreadable),
        Picture::Pixels(levels) => levels.to_image()?.into_luma8(),
    };
    if levels.dimensions() != template.dimensions() {
        return Err(invalid(Problem::MaskSize { mask: levels.dimensions(), picture: template.dimensions() }));
    }
    template.pixels_mut().zip(levels.iter()).filter(|&(_, &level)| level == 0).for_each(|(pixel, _)| pixel[3] = 0);
    Ok(None)
}

#[pyfunction]
pub fn draw(py: Python, image: Picture, objects: Vec<Row>, names: Vec<String>) -> PyResult<Bound<PyArray3<u8>>> {
    let objects = objects.into_iter().map(from_row).collect::<PyResult<Vec<_>>>()?;
    let drawn = worker::run(py, move |_| Ok(alcon_report::draw_objects(image.into_rgb()?, &objects, &names)))?;
    Ok(to_array(py, drawn))
}
