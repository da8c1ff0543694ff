//! `alcon sweep`.

use std::collections::{BTreeSet, HashSet};
use std::fs;
use std::path::{Path, PathBuf};

use alcon_boxes::{BoxFormat, natural_order, write_atomically};
use alcon_score::Score;
use anyhow::{Context, Result, bail, ensure};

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

struct Checkpoint {
    name: PathBuf,
    truth: PathBuf,
    results: PathBuf,
    /// Where its own `results.txt` and plots go, if it gets them.
    details: Option<PathBuf>,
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

/// The visible entries of a folder, with numbers in rising order.
fn entries(folder: &Path) -> Result<Vec<PathBuf>> {
    let listed = fs::read_dir(folder).and_then(|entries| entries.map(|entry| Ok(entry?.path())).collect());
    let mut entries: Vec<PathBuf> = listed.with_context(|| format!("cannot read {}", folder.display()))?;
    entries.retain(|path| path.file_name().is_some_and(|name| !name.to_string_lossy().starts_with('.')));
    entries.sort_by(|a, b| natural_order(&a.to_string_lossy(), &b.to_string_lossy()));
    Ok(entries)
}

fn from_weights(folder: &Path, output: Option<&Path>) -> Result<(Vec<Checkpoint>, PathBuf)> {
    ensure!(!folder.is_file(), Usage("give the results of each checkpoint after the truth".into()));
    let folder = Some(folder.join("map")).filter(|map| map.is_dir()).unwrap_or(folder.into());
    let is_weight = |path: &PathBuf| {
        path.join("input").is_dir()
            || (path.is_dir() && path.file_name().is_some_and(|name| name.to_string_lossy().starts_with("weight_")))
    };
    let checkpoint = |weight: PathBuf| {
        let own = output.zip(weight.file_name()).map_or(weight.clone(), |(output, name)| output.join(name));
        let [truth, results] = ["truth", "predict"].map(|side| weight.join("input").join(side));
        Checkpoint { name: weight, truth, results, details: Some(own.join("result")) }
    };
    let checkpoints: Vec<_> = entries(&folder)?.into_iter().filter(is_weight).map(checkpoint).collect();
    ensure!(!checkpoints.is_empty(), "{}: no weight_NNNN folder is in it, and no results were given", folder.display());
    Ok((checkpoints, output.map_or_else(|| folder.join(".."), PathBuf::from)))
}

fn from_results(truth: &Path, results: &[PathBuf]) -> Result<Vec<Checkpoint>> {
    let inner = match results {
        [only] if only.is_dir() => {
            Some(entries(only)?).filter(|inner| !inner.is_empty() && inner.iter().all(|path| path.is_dir()))
        }
        _ => None,
    };
    let checkpoint =
        |path: PathBuf| Checkpoint { name: path.clone(), truth: truth.into(), results: path, details: None };
    Ok(inner.unwrap_or_else(|| results.into()).into_iter().map(checkpoint).collect())
}

/// The first number in the names that tells them all apart, as the 3 in `yolo8/epoch3-loss0.25`; else 1, 2, 3...
fn epochs(checkpoints: &[Checkpoint]) -> Vec<u32> {
    let numbers = |checkpoint: &Checkpoint| -> Vec<Option<u32>> {
        let name = checkpoint.name.to_string_lossy();
        name.split(|c: char| !c.is_ascii_digit())
            .filter(|digits| !digits.is_empty())
            .map(|digits| digits.parse().ok())
            .collect()
    };
    let numbers: Vec<_> = checkpoints.iter().map(numbers).collect();
    if let [only] = &numbers[..] {
        return vec![only.last().copied().flatten().unwrap_or(1)];
    }
    let column = |index: usize| numbers.iter().map(|own| *own.get(index)?).collect::<Option<Vec<u32>>>();
    let are_distinct = |epochs: &Vec<u32>| epochs.iter().collect::<BTreeSet<_>>().len() == epochs.len();
    (0..numbers[0].len()).filter_map(column).find(are_distinct).unwrap_or_else(|| {
        terminal::note("the names give no epochs, so the checkpoints are numbered from 1 in the order given");
        (1..).take(checkpoints.len()).collect()
    })
}
