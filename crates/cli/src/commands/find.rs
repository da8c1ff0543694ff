//! `alcon find`.

use std::num::NonZeroUsize;
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};
use std::time::Instant;

use alcon_detect::{Cancel, FindOptions, Template, find_all};
use alcon_runner::{batch, timed};
use anyhow::{Context, Result, bail};
use image::RgbaImage;
use rayon::prelude::*;

use crate::found::{Found, OutputArgs, Results, Rows};
use crate::guard::Guard;
use crate::status::{Status, Usage};
use crate::{pictures, terminal, values};

const EXAMPLES: &str = "Examples:
  alcon find part.png tray.jpg --draw found.png
  alcon find part.png photos/ --angle -30:30 --scale 0.9:1.1 --format json
  alcon find kinds/ photos/ --counts stock.csv";

/// Find every copy of a template, at any position and angle
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// A picture of the part, whose alpha channel is its mask; or a folder of them, reported by name
    template: PathBuf,
    /// Pictures, or folders of pictures, to search
    #[arg(required = true, value_name = "IMAGE|FOLDER")]
    images: Vec<PathBuf>,
    /// The pixels that belong to the template, in white, or as a black shape on white
    #[arg(long, value_name = "FILE")]
    template_mask: Option<PathBuf>,
    /// The least confidence, from 0 to 1 [default: follows from the template]
    #[arg(long, value_name = "S", value_parser = values::share)]
    min_score: Option<f64>,
    /// Report only the best N copies in each picture
    #[arg(long, value_name = "N")]
    max_count: Option<NonZeroUsize>,
    /// The angles to try, in degrees counter-clockwise [default: all]
    #[arg(long, value_name = "MIN:MAX", value_parser = values::range, allow_hyphen_values = true)]
    angle: Option<RangeInclusive<f64>>,
    /// The sizes to try, relative to the template [default: 1]
    #[arg(long, value_name = "MIN:MAX", value_parser = values::range)]
    scale: Option<RangeInclusive<f64>>,
    /// The greatest share of a copy that a better one may cover [default: any, if each has edges of its own]
    #[arg(long, value_name = "R", value_parser = values::share)]
    max_overlap: Option<f64>,
    /// Accept copies whose contrast is inverted
    #[arg(long)]
    any_polarity: bool,
    #[command(flatten)]
    output: OutputArgs,
}

pub fn run(args: Args) -> Result<Status> {
    let Args { min_score, max_count, angle, scale, max_overlap, any_polarity, .. } = args;
    let options = FindOptions { min_score, max_count, angle, scale, max_overlap, any_polarity };
    options.check().map_err(|error| Usage(error.to_string()))?;
    let is_folder = args.template.is_dir();
    if is_folder && args.template_mask.is_some() {
        bail!(Usage("--template-mask goes with one template; in a folder, use alpha or NAME_mask.png".into()));
    }
    let template_files = pictures::list_templates(std::slice::from_ref(&args.template))?;
    let masks = alcon_images::Masks::beside(if is_folder { &template_files } else { &[] });
    let pictures = pictures::list(&args.images)?;
    let mut guard = Guard::new(pictures.iter().chain(&template_files).chain(&args.template_mask).chain(masks.paths()));
    let names = if is_folder { pictures::distinct_stems(&template_files) } else { Vec::new() };
    let rows = if is_folder { Rows::Pictures } else { Rows::Poses };
    let mut results = Results::new(&args.output, &pictures, rows, names.clone(), &mut guard)?;
    let drawings = args.output.drawings(&pictures, &mut guard)?;

    let read = |path: &PathBuf| read_template(path, args.template_mask.as_deref().or(masks.of(path)?));
    let pixels = template_files.iter().map(read).collect::<Result<Vec<_>>>()?;
    let start = Instant::now();
    let prepare =
        |(image, path): (_, &PathBuf)| Template::from_rgba(image, &options).with_context(|| path.display().to_string());
    let templates: Vec<_> = pixels.par_iter().zip(&template_files).map(prepare).collect();
    let templates = templates.into_iter().collect::<Result<Vec<_>>>()?;
    let prepare_seconds = Some(start.elapsed().as_secs_f64());

    let search = |index: usize, cancel: &Cancel| -> Result<Found> {
        let path = &pictures[index];
        let image = match alcon_images::load(path) {
            Ok(image) => image,
            Err(error) => return Ok(Found::unreadable(path, error)),
        };
        let run = timed(args.output.time_limit, cancel, |cancel| find_all(&templates, &image, &cancel));
        let mut found = Found::new(path, image.dimensions(), run);
        found.record.prepare_seconds = prepare_seconds;
        found.draw(image, &names, drawings.get(index))?;
        Ok(found)
    };
    batch(&pictures, search, |_, found| results.add(found?))?;
    results.finish()
}

/// The template, with its mask as alpha.
fn read_template(path: &Path, mask: Option<&Path>) -> Result<RgbaImage> {
    let mut template = alcon_images::load_rgba(path)?;
    if let Some(mask) = mask
        && let Some(note) = alcon_images::mask_template(&mut template, mask)?
    {
        terminal::note(format_args!("{}: {note}", mask.display()));
    }
    Ok(template)
}
