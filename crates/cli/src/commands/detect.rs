//! `alcon detect`.

use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use alcon_boxes::{Object, PixelBox, safe_file_name, write_atomically};
use alcon_detect::{Cancel, Catalogue, Detection, Level, Observer, Options, Sighting, Variant, detect_observed};
use alcon_images::{Encoding, Masks};
use alcon_report::{draw_objects, draw_sheet};
use alcon_runner::{Run, Sample, batch, timed};
use anyhow::{Result, bail};
use image::{RgbImage, RgbaImage};

use crate::found::{Found, OutputArgs, Results, Rows};
use crate::guard::Guard;
use crate::pictures::{self, PictureFile};
use crate::status::{Status, Usage};
use crate::values;

const EXAMPLES: &str = "Examples:
  alcon detect tray.jpg --draw counted.png
  alcon detect photos/ --same-kinds --counts stock.csv --sheet kinds.png
  alcon detect --level 1 scene.ppm --mask scene_mask.pgm --format json";

/// Find, group and count the repeated objects in pictures
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// Pictures, or folders of pictures
    #[arg(required = true, value_name = "IMAGE|FOLDER")]
    images: Vec<PathBuf>,
    /// What is known: 1 has two kinds and a mask, 2 two kinds apart on a plain ground, 3 any kinds that
    /// may overlap on a plain ground [default: nothing is assumed]
    #[arg(short, long, value_parser = values::level())]
    level: Option<Level>,
    /// Where the objects are, in black on white [default at level 1: STEM_mask.* beside the picture]
    #[arg(long, value_name = "FILE")]
    mask: Option<PathBuf>,
    /// The number of kinds, if it is known
    #[arg(long, value_name = "N")]
    kinds: Option<NonZeroUsize>,
    /// Which stages of the pipeline run
    #[arg(long, value_name = "NAME", value_parser = values::variant(), default_value = "default")]
    variant: Variant,
    /// Look only in this region; coordinates stay those of the whole picture
    #[arg(long, value_name = "X,Y,W,H", value_parser = values::region)]
    roi: Option<PixelBox>,
    /// Leave out kinds with fewer copies in a picture
    #[arg(long, value_name = "N", default_value_t = 1)]
    min_copies: usize,
    /// Leave out objects with less confidence, from 0 to 1
    #[arg(long, value_name = "C", value_parser = values::share, default_value_t = 0.0)]
    min_confidence: f64,
    /// Give a kind the same label in every picture, and print counts by picture and kind; implied by
    /// --counts and --sheet
    #[arg(long)]
    same_kinds: bool,
    #[command(flatten)]
    output: OutputArgs,
    /// Draw each kind beside its total [default with --same-kinds: kinds.png in the folder of --draw]
    #[arg(long, value_name = "FILE")]
    sheet: Option<PathBuf>,
    /// Save each kind's representative with its mask as alpha, as a template for `alcon find`
    #[arg(long, value_name = "DIR")]
    crops: Option<PathBuf>,
    /// Save a picture of each stage of the pipeline
    #[arg(long, value_name = "DIR")]
    debug: Option<PathBuf>,
}

/// What the workers share.
struct Job<'a> {
    args: &'a Args,
    same_kinds: bool,
    pictures: &'a [PathBuf],
    stems: Vec<String>,
    masks: Masks,
    drawings: Vec<PictureFile>,
    /// The names of crops and stages are known only after the work.
    guard: Mutex<Guard>,
}

pub fn run(args: Args) -> Result<Status> {
    let pictures = pictures::list(&args.images)?;
    if args.mask.is_some() && pictures.len() > 1 {
        bail!(Usage("--mask goes with one picture; at level 1, each finds STEM_mask.* beside it".into()));
    }
    let masks = Masks::beside(if args.level == Some(Level::One) && args.mask.is_none() { &pictures } else { &[] });
    let mut guard = Guard::new(pictures.iter().chain(&args.mask).chain(masks.paths()));
    let same_kinds = args.same_kinds || args.sheet.is_some() || args.output.counts.is_some();
    let rows = if same_kinds { Rows::Pictures } else { Rows::Kinds };
    let mut results = Results::new(&args.output, &pictures, rows, Vec::new(), &mut guard)?;
    let drawings = args.output.drawings(&pictures, &mut guard)?;
    let draw_folder = args.output.draw.as_ref().filter(|path| same_kinds && path.is_dir());
    let sheet = args.sheet.clone().or(draw_folder.map(|folder| folder.join("kinds.png")));
    let sheet = sheet.map(|path| PictureFile::new(path, &mut guard)).transpose()?;
    args.crops.iter().chain(&args.debug).try_for_each(|folder| guard.folder(folder))?;
    let stems = pictures::distinct_stems(&pictures);
    let job = Job { args: &args, same_kinds, pictures: &pictures, stems, masks, drawings, guard: guard.into() };

    if same_kinds {
        let catalogue = job.count_across_pictures(&mut results)?;
        let kinds: Vec<_> = catalogue.kinds().iter().map(|kind| (&kind.representative, kind.count)).collect();
        sheet.map(|file| file.save(&draw_sheet(&kinds))).transpose()?;
        (0..).zip(kinds).try_for_each(|(label, (cutout, _))| job.save_crop("", label, cutout))?;
    } else {
        batch(&pictures, |index, cancel| job.detect(index, cancel), |_, done| results.add(done?.0))?;
    }
    results.finish()
}

impl Job<'_> {
    /// Labels are known only in order, after a worker has let go of its picture, so drawing is a second pass.
    fn count_across_pictures(&self, results: &mut Results) -> Result<Catalogue> {
        let mut catalogue = Catalogue::default();
        let mut to_draw: Vec<Option<Vec<Object>>> = Vec::new();
        let relabel = |_, done: Result<(Found, Vec<Sighting>)>| {
            let (mut found, sightings) = done?;
            let (labels, objects) = (catalogue.add(&sightings), &mut found.record.objects);
            for object in objects.iter_mut() {
                let (earlier, label) = (&labels[..object.label as usize], labels[object.label as usize]);
                // Where two kinds of this picture become one, the first keeps its representative.
                object.representative &= !earlier.contains(&label);
                object.label = label;
            }
            objects.sort_by_key(|object| object.label);
            if !self.drawings.is_empty() {
                to_draw.push(found.record.error.is_none().then(|| objects.clone()));
            }
            results.add(found)
        };
        batch(self.pictures, |index, cancel| self.detect(index, cancel), relabel)?;

        let draw = |index: usize, _: &Cancel| match &to_draw[index] {
            Some(objects) => {
                self.drawings[index].save(&draw_objects(alcon_images::load(&self.pictures[index])?, objects, &[]))
            }
            None => Ok(()),
        };
        batch(&self.pictures[..to_draw.len()], draw, |_, saved| saved)?;
        Ok(catalogue)
    }

    /// An error here is about an output, and ends the run. A bad picture is part of the result.
    fn detect(&self, index: usize, cancel: &Cancel) -> Result<(Found, Vec<Sighting>)> {
        let (args, path) = (self.args, &self.pictures[index]);
        let loaded = Sample::mask_for(path, args.level, args.mask.as_deref(), &self.masks);
        let sample = match loaded.and_then(|mask| Sample::load(path, mask)) {
            Ok(sample) => sample,
            Err(error) => return Ok((Found::unreadable(path, error), Vec::new())),
        };
        let mut stages = Vec::new();
        let mut observe = |name: &str, picture| stages.push((name.to_owned(), picture));
        let Run { result, seconds } = timed(args.output.time_limit, cancel, |cancel| {
            let &Args { level, kinds, variant, roi, min_copies, min_confidence, .. } = args;
            let options =
                Options { level, mask: sample.mask.as_ref(), kinds, variant, roi, min_copies, min_confidence, cancel };
            detect_observed(&sample.image, &options, args.debug.as_ref().map(|_| &mut observe as Observer))
        });
        self.save_stages(index, stages)?;

        let mut sightings = Vec::new();
        match &result {
            Ok(detection) if self.same_kinds => sightings = Sighting::all(detection, &sample.image),
            Ok(detection) if args.crops.is_some() => self.save_representatives(index, detection, &sample.image)?,
            _ => {}
        }
        let run = Run { result: result.map(|detection| detection.objects), seconds };
        let found = Found { note: sample.note, ..Found::new(path, sample.image.dimensions(), run) };
        found.draw(sample.image, &[], self.drawings.get(index).filter(|_| !self.same_kinds))?;
        Ok((found, sightings))
    }

    fn save_stages(&self, index: usize, stages: Vec<(String, RgbImage)>) -> Result<()> {
        let Some(folder) = &self.args.debug else { return Ok(()) };
        (1..).zip(stages).try_for_each(|(number, (name, picture))| {
            let name = format!("{}_{number:02}-{}.png", self.stems[index], safe_file_name(&name));
            self.save(&folder.join(name), Encoding::PNG.encode(&picture)?)
        })
    }

    fn save_representatives(&self, index: usize, detection: &Detection, image: &RgbImage) -> Result<()> {
        let prefix = if self.pictures.len() > 1 { format!("{}_", self.stems[index]) } else { String::new() };
        let mut representatives = detection.objects.iter().enumerate().filter(|(_, object)| object.representative);
        representatives.try_for_each(|(at, object)| self.save_crop(&prefix, object.label, &detection.cutout(image, at)))
    }

    fn save_crop(&self, prefix: &str, label: u32, cutout: &RgbaImage) -> Result<()> {
        let Some(folder) = &self.args.crops else { return Ok(()) };
        self.save(&folder.join(format!("{prefix}kind-{label}.png")), alcon_images::encode_cutout(cutout)?)
    }

    fn save(&self, path: &Path, bytes: Vec<u8>) -> Result<()> {
        self.guard.lock().expect("the guard does not panic").file(path)?;
        Ok(write_atomically(path, bytes)?)
    }
}
