//! `alcon pascalvoc`, which stands in for the pascalvoc.py of Rafael Padilla's Object-Detection-Metrics.

use std::ffi::OsString;
use std::path::PathBuf;

use alcon_boxes::{BoxFormat, Coordinates, Dataset, ReadOptions, Role, Sizes};
use alcon_score::{Metric, Options};
use anyhow::{Result, bail};

use crate::guard::Guard;
use crate::scoring::padilla::{self, RESULTS_FILE, percent};
use crate::scoring::with_usage;
use crate::status::{Status, Usage};
use crate::terminal;

/// Score as pascalvoc.py does, with its flags, its printed lines and its files
#[derive(clap::Args)]
#[command(version, disable_version_flag = true)]
#[command(after_help = "Example:\n  alcon pascalvoc -gt groundtruths -det detections -t 0.3 -sp results")]
pub struct Args {
    /// The truth's folder; also -gt
    #[arg(long, value_name = "FOLDER", default_value = "groundtruths")]
    gtfolder: PathBuf,
    /// The detections' folder; also -det
    #[arg(long, value_name = "FOLDER", default_value = "detections")]
    detfolder: PathBuf,
    /// The IoU that a hit needs
    #[arg(short, long, value_name = "T", default_value_t = 0.5)]
    threshold: f64,
    /// The truth's four numbers; also -gtformat
    #[arg(long, value_name = "xywh|xyrb", default_value = "xywh")]
    gtformat: BoxFormat,
    /// The detections' four numbers; also -detformat
    #[arg(long, value_name = "xywh|xyrb", default_value = "xywh")]
    detformat: BoxFormat,
    /// The truth's unit; also -gtcoords
    #[arg(long, value_enum, default_value_t = Unit::Abs)]
    gtcoords: Unit,
    /// The detections' unit; also -detcoords
    #[arg(long, value_enum, default_value_t = Unit::Abs)]
    detcoords: Unit,
    /// The size of all images, which rel needs; also -imgsize
    #[arg(long, value_name = "W,H", value_parser = size)]
    imgsize: Option<(u32, u32)>,
    /// Where results.txt and the plots go; nothing in it is deleted; also -sp
    #[arg(long, value_name = "FOLDER", default_value = "results")]
    savepath: PathBuf,
    /// Has no effect, since no window is ever opened; also -np
    #[arg(long)]
    noplot: bool,
    /// Print the version
    #[arg(short, long, action = clap::ArgAction::Version)]
    version: (),
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Unit {
    /// Pixels
    Abs,
    /// Centre and size as shares of the image
    Rel,
}

fn size(text: &str) -> Result<(u32, u32), &'static str> {
    let sides = text.trim_matches(['(', ')', ' ']).split_once(',');
    let side = |text: &str| text.trim().parse().ok().filter(|&side| side > 0);
    sides.and_then(|(width, height)| side(width).zip(side(height))).ok_or("expected width and height, as in 600,400")
}

/// Rewrites the script's flags of one dash and several letters, which the argument parser cannot take.
pub fn with_long_flags(arguments: impl IntoIterator<Item = OsString>) -> Vec<OsString> {
    let long = |argument: &str| {
        let (flag, value) = argument.split_at(argument.find('=').unwrap_or(argument.len()));
        let name = match flag {
            "-gt" => "gtfolder",
            "-det" => "detfolder",
            "-sp" => "savepath",
            "-np" => "noplot",
            "-gtformat" | "-detformat" | "-gtcoords" | "-detcoords" | "-imgsize" => &flag[1..],
            _ => return None,
        };
        Some(OsString::from(format!("--{name}{value}")))
    };
    let mut arguments: Vec<OsString> = arguments.into_iter().collect();
    for argument in arguments.iter_mut().skip(1).skip_while(|argument| *argument != "pascalvoc") {
        if let Some(rewritten) = argument.to_str().and_then(long) {
            *argument = rewritten;
        }
    }
    arguments
}

pub fn run(args: Args) -> Result<Status> {
    let truth_reading = reading(args.gtformat, args.gtcoords, args.imgsize)?;
    let results_reading = reading(args.detformat, args.detcoords, args.imgsize)?;
    let mut truth = alcon_boxes::read(&args.gtfolder, Role::Truth, &truth_reading)?;
    let results = alcon_boxes::read(&args.detfolder, Role::Results, &results_reading)?;
    let mut guard = Guard::new([&args.gtfolder, &args.detfolder]);
    guard.folder(&args.savepath)?;
    guard.file(&args.savepath.join(RESULTS_FILE))?;

    if truth.boxes().any(|truth| truth.difficult) {
        terminal::note("difficult boxes count as ordinary ones, as in pascalvoc.py; `alcon score` sets them aside");
        truth.images.iter_mut().flat_map(|image| &mut image.boxes).for_each(|truth| truth.difficult = false);
    }
    check_unit(&truth, args.gtcoords, "-gtcoords")?;
    check_unit(&results, args.detcoords, "-detcoords")?;
    let options = Options { metric: Some(Metric::Voc), iou: Some(args.threshold), ..Options::default() };
    let score = alcon_score::score(&truth, &results, &options).map_err(with_usage)?;
    score.notes.iter().for_each(terminal::note);
    padilla::save(&score, &args.savepath, &mut guard)?;

    let lines = padilla::scored_classes(&score)
        .map(|(class, ap)| format!("AP: {} ({})\n", percent(ap), terminal::safe(&class.name)));
    terminal::print(format!("{}mAP: {}\n", lines.collect::<String>(), percent(score.value)))?;
    Ok(Status::Done)
}

fn reading(box_format: BoxFormat, unit: Unit, size: Option<(u32, u32)>) -> Result<ReadOptions> {
    let coordinates = match (unit, box_format, size) {
        (Unit::Abs, ..) => Coordinates::Absolute,
        (Unit::Rel, BoxFormat::Xyxy, _) => {
            bail!(Usage("rel is always centre and size, so it cannot go with xyrb".into()))
        }
        (Unit::Rel, _, None) => bail!(Usage("rel needs -imgsize W,H".into())),
        (Unit::Rel, ..) => Coordinates::RelativeRounded,
    };
    let sizes = Sizes::default().or_else(move |_| Ok(size));
    Ok(ReadOptions { box_format: Some(box_format), coordinates: Some(coordinates), sizes, ..ReadOptions::default() })
}

/// Shares read as pixels all overlap, and would give a good score.
fn check_unit(side: &Dataset, unit: Unit, flag: &str) -> Result<()> {
    let numbers = || side.boxes().flat_map(|annotation| annotation.rect.xywh());
    if matches!(unit, Unit::Abs)
        && numbers().all(|number| number <= 1.0)
        && numbers().any(|number| number.fract() != 0.0)
    {
        bail!("{}: all numbers are from 0 to 1; give {flag} rel and -imgsize W,H", side.source.display());
    }
    Ok(())
}
