//! `alcon score`.

use std::path::PathBuf;

use alcon_score::{Metric, Options};
use anyhow::Result;

use crate::guard::Guard;
use crate::scoring::options::{MetricArgs, ReadingArgs};
use crate::scoring::{page, plots, tables, with_usage};
use crate::status::Status;
use crate::terminal;

/// Score a detector's boxes against the truth, by any metric and from any format
#[derive(clap::Args)]
#[command(after_help = "Examples:
  alcon score instances_val.json detections.json
  alcon score Annotations/ predictions/ --names classes.txt --metric voc07 --plots plots/")]
pub struct Args {
    /// A file or a folder of annotations; the format is recognised
    truth: PathBuf,
    /// A file or a folder of results, in the same format or another
    results: PathBuf,
    /// How to print the score
    #[arg(long, value_enum, ignore_case = true, default_value_t = Format::Table)]
    format: Format,
    /// Also show which result paired with which truth, in each image
    #[arg(long)]
    pairs: bool,
    /// Also give precision, recall and F1 of the results with at least this confidence
    #[arg(long, value_name = "C", allow_negative_numbers = true)]
    confidence: Option<f64>,
    /// Save a curve for each class, and an overlay for each picture, in this folder
    #[arg(long, value_name = "DIR")]
    plots: Option<PathBuf>,
    /// Write a page with the figures, the curves, and every image with its boxes
    #[arg(long, value_name = "FILE.html")]
    report: Option<PathBuf>,
    #[command(flatten)]
    measuring: MetricArgs,
    #[command(flatten)]
    reading: ReadingArgs,
}

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
enum Format {
    Table,
    Json,
}

pub fn run(args: Args) -> Result<Status> {
    let mut guard = Guard::new([&args.truth, &args.results].into_iter().chain(args.reading.inputs()));
    args.report.iter().try_for_each(|file| guard.file(file))?;
    args.plots.iter().try_for_each(|folder| guard.folder(folder))?;
    let (reading, pictures) = args.reading.load(&args.truth)?;
    let (truth, results) = alcon_boxes::read_pair(&args.truth, &args.results, &reading)?;

    let options = args.measuring.options();
    let pairings = args.pairs
        || args.plots.is_some()
        || args.report.is_some()
        || (options.metric == Some(Metric::PrAuc) && args.format == Format::Table);
    let options = Options { confidence: args.confidence, pairings, ..options };
    let mut score = alcon_score::score(&truth, &results, &options).map_err(with_usage)?;
    score.notes.iter().for_each(terminal::note);
    if let Some(folder) = &args.plots {
        plots::save(&score, &pictures, folder, &mut guard)?;
    }
    if let Some(file) = &args.report {
        page::save(&score, &args.results, &pictures, file)?;
    }
    terminal::print(match args.format {
        Format::Table => tables::render(&score, args.pairs),
        Format::Json => {
            // What is printed does not depend on the pictures that were asked for.
            score.images.retain(|_| args.pairs || score.metric.is_alcon());
            score.to_json() + "\n"
        }
    })?;
    Ok(Status::Done)
}
