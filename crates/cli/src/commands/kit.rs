//! `alcon -l N [-e TRUTH] IMAGE [MASK]`, the command line of the contest kit's program.

use std::ffi::OsString;
use std::path::PathBuf;
use std::time::Duration;

use alcon_boxes::{Dataset, ReadOptions, Role};
use alcon_detect::{Cancel, Level, Object, Options, detect};
use alcon_images::Masks;
use alcon_runner::{Sample, timed};
use alcon_score::{Metric, score};
use anyhow::{Result, bail};
use clap::Subcommand;

use super::Command;
use crate::found::Found;
use crate::guard::Guard;
use crate::pictures::PictureFile;
use crate::scoring::tables;
use crate::status::{Status, Usage};
use crate::{terminal, values};

const EXAMPLES: &str = "Examples:
  alcon -l 1 scene.ppm scene_mask.pgm
  alcon -l 2 -e desk_groundtruth.txt desk.ppm";

/// Run one level as the contest kit's program does; the word `kit` may be left out
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// The level of the contest
    #[arg(short, long, value_parser = values::level())]
    level: Level,
    /// Score the result against this truth
    #[arg(short = 'e', value_name = "TRUTH")]
    truth: Option<PathBuf>,
    /// The picture; the boxes are drawn into STEM_result.ppm beside it
    image: PathBuf,
    /// Where the objects are, in black on white [default at level 1: STEM_mask.* beside the picture]
    mask: Option<PathBuf>,
    /// Give up after this long
    #[arg(long, value_name = "SECONDS", value_parser = values::seconds, default_value = values::TIME_LIMIT)]
    time_limit: Duration,
}

/// Puts `kit` into a command line that has the kit's options and names no command.
pub fn spell_out(arguments: &mut Vec<OsString>) {
    let words: Vec<_> = arguments.iter().skip(1).map(|word| word.to_string_lossy()).collect();
    let is_kits = |word: &str| ["-l", "--level", "-e"].iter().any(|option| word.starts_with(option));
    let first = words.iter().find(|word| is_kits(word) || Command::has_subcommand(word));
    if first.is_some_and(|word| is_kits(word)) && !words.iter().any(|word| *word == "detect" || *word == "compare") {
        arguments.insert(1, "kit".into());
    }
}

pub fn run(args: Args) -> Result<Status> {
    if args.image.is_dir() {
        bail!(Usage("the kit's form takes one picture; `alcon detect` takes folders".into()));
    }
    let masks = Masks::beside(std::slice::from_ref(&args.image));
    let mask = Sample::mask_for(&args.image, Some(args.level), args.mask.as_deref(), &masks)?;
    let mut sample = Sample::load(&args.image, mask)?;
    sample.note.iter().for_each(terminal::note);
    let truth =
        args.truth.as_ref().map(|path| alcon_boxes::read(path, Role::Truth, &ReadOptions::default())).transpose()?;
    let mut name = args.image.file_stem().unwrap_or_default().to_owned();
    name.push("_result.ppm");
    let mut guard = Guard::new([Some(&*args.image), mask, args.truth.as_deref()].into_iter().flatten());
    let drawing = PictureFile::new(args.image.with_file_name(name), &mut guard)?;

    let run = timed(args.time_limit, &Cancel::default(), |cancel| {
        let options = Options { level: Some(args.level), mask: sample.mask.as_ref(), cancel, ..Options::default() };
        detect(&sample.image, &options).map(|detection| detection.objects)
    });
    let (seconds, size) = (run.seconds, sample.image.dimensions());
    let Found { record, status, .. } = Found::new(&args.image, size, run);
    if let Some(error) = record.error {
        terminal::error(error);
        return Ok(status);
    }
    alcon_report::draw_boxes(&mut sample.image, &record.objects);
    drawing.save(&sample.image)?;
    terminal::print(format!("time: {seconds:.4} s\nobjects: {}\n", record.objects.len()))?;
    truth.map(|truth| print_scores(&truth, &record.image, size, &record.objects)).transpose()?;
    Ok(Status::Done)
}

fn print_scores(truth: &Dataset, image: &str, size: (u32, u32), objects: &[Object]) -> Result<()> {
    let results = Dataset::from_objects(image, Some(size), objects);
    let by = |metric| score(truth, &results, &alcon_score::Options { metric: Some(metric), ..Default::default() });
    let (published, kit) = (by(Metric::Alcon)?, by(Metric::AlconKit)?);
    published.notes.iter().for_each(terminal::note);
    let pairs = tables::render(&published, true);
    let (kit, published) = (kit.value, published.value);
    terminal::print(format!("\n{pairs}\nscore: {kit:.1} by the kit's rule, {published:.1} by the published rule\n"))
}
