//! `alcon sweep`.

mod checkpoints;

use std::collections::HashSet;
use std::path::PathBuf;

use alcon_boxes::{BoxFormat, write_atomically};
use alcon_score::Score;
use anyhow::{Context, Result, bail};

use self::checkpoints::{Checkpoint, epochs, from_results, from_weights};
use crate::guard::Guard;
use crate::pictures::{PictureFile, progress_bar};
use crate::scoring::options::{MetricArgs, ReadingArgs};
use crate::scoring::padilla::{self, RESULTS_FILE};
use crate::scoring::with_usage;
use crate::status::{Status, Usage};
use crate::table::Table;
use crate::terminal;

/// Score the results of each checkpoint, and name the best epoch
#[derive(clap::Args)]
#[command(after_help = "Examples:
  alcon sweep truth.json runs/epoch*.json -o sweep/
  alcon sweep map/")]
pub struct Args {
    /// The truth or, alone, a folder of weight_NNNN/input/{truth,predict}
    truth: PathBuf,
    /// The results of each checkpoint, or one folder of such folders; the number in the name is the epoch
    results: Vec<PathBuf>,
    /// Where map.csv and map.png go [default for weight_NNNN: beside their folder]
    #[arg(short, long, value_name = "DIR")]
    output: Option<PathBuf>,
    #[command(flatten)]
    measuring: MetricArgs,
    #[command(flatten)]
    reading: ReadingArgs,
}

pub fn run(mut args: Args) -> Result<Status> {
    let (checkpoints, output) = if args.results.is_empty() {
        args.reading.box_format.get_or_insert(BoxFormat::Xyxy);
        from_weights(&args.truth, args.output.as_deref())?
    } else {
        let Some(output) = args.output.clone() else { bail!(Usage("give -o DIR for map.csv and the plot".into())) };
        (from_results(&args.truth, &args.results)?, output)
    };
    let mut checkpoints: Vec<(u32, Checkpoint)> = epochs(&checkpoints).into_iter().zip(checkpoints).collect();
    checkpoints.sort_by_key(|&(epoch, _)| epoch);

    let inputs = checkpoints.iter().flat_map(|(_, checkpoint)| [&checkpoint.truth, &checkpoint.results]);
    let mut guard = Guard::new(inputs.chain(args.reading.inputs()));
    guard.folder(&output)?;
    let (table_file, plot_file) = (output.join("map.csv"), PictureFile::new(output.join("map.png"), &mut guard)?);
    guard.file(&table_file)?;

    let (reading, _) = args.reading.load(&args.truth)?;
    let (mut points, mut said, mut last) = (Vec::new(), HashSet::new(), None);
    let progress = progress_bar(checkpoints.len());
    for (epoch, checkpoint) in progress.wrap_iter(checkpoints.iter()) {
        let score =
            alcon_score::score_files(&checkpoint.truth, &checkpoint.results, &reading, &args.measuring.options());
        let score = score.map_err(with_usage).with_context(|| format!("epoch {epoch}"))?;
        for note in score.notes.iter().filter(|&note| said.insert(note.clone())) {
            progress.suspend(|| terminal::note(format_args!("epoch {epoch}: {note}")));
        }
        if let Some(folder) = checkpoint.details.as_ref().filter(|_| score.metric.ranks()) {
            guard.folder(folder)?;
            guard.file(&folder.join(RESULTS_FILE))?;
            padilla::save(&score, folder, &mut guard)?;
        }
        points.push([f64::from(*epoch), if score.metric.is_alcon() { score.value } else { 100.0 * score.value }]);
        last = Some(score);
    }

    let score: Score = last.context("there is no checkpoint")?;
    let value_name = if score.metric.compares_classes() { "mAP" } else { "score" };
    let rows = points.iter().enumerate().map(|(row, [epoch, value])| {
        let value = format!("{value:.2}");
        format!("{row},{epoch:.1},{}\n", value.strip_suffix('0').unwrap_or(&value))
    });
    write_atomically(&table_file, format!(",epoch,map\n{}", rows.collect::<String>()))?;
    plot_file.save(&alcon_report::plot_sweep(&score.title(), value_name, &points))?;
    terminal::print(summary(&checkpoints, &points, value_name, &score.title()))?;
    Ok(Status::Done)
}

/// The earliest of equal scores is the best.
fn summary(checkpoints: &[(u32, Checkpoint)], points: &[[f64; 2]], value_name: &str, title: &str) -> String {
    let (mut table, mut best) = (Table::new(["epoch", value_name, "results"]), points[0]);
    for ((epoch, checkpoint), &point) in checkpoints.iter().zip(points) {
        table.row([epoch.to_string(), format!("{:.2}", point[1]), checkpoint.name.display().to_string()]);
        best = if point[1] > best[1] { point } else { best };
    }
    format!("{table}\nbest epoch: {} ({value_name} {:.2}, {title})\n", best[0], best[1])
}
