//! `alcon compare`.

mod entries;
mod output;
mod page;

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use alcon_boxes::{counted, listed, write_atomically};
use alcon_detect::Level;
use alcon_report::ReportPicture;
use alcon_runner::compare::{Attempt, Comparison, Limits, Truth};
use alcon_score::{ClassRule, Metric};
use anyhow::{Result, bail};
use signal_hook::consts::TERM_SIGNALS;

use self::entries::EntryArgs;
use self::output::Ranking;
use crate::guard::Guard;
use crate::scoring::options::{MetricArgs, ReadingArgs};
use crate::scoring::with_usage;
use crate::status::Status;
use crate::table::{self, Table};
use crate::{pictures, terminal, values};

const EXAMPLES: &str = "Examples:
  alcon compare data/level3 --level 3 --report compare.html
  alcon compare data/level2 --level 2 --variant default --source mine=my_alg.c --time-limit 10
  alcon compare photos/ --truth labels.json --metric coco --command 'net=python3 net.py'";

/// Rank several algorithms on the same pictures, under limits of time and memory
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// Folders of pictures, or pictures
    #[arg(required = true, value_name = "FOLDER")]
    folders: Vec<PathBuf>,
    /// The level that each entry is told; level 1 also passes STEM_mask.* from beside each picture
    #[arg(short, long, value_parser = values::level())]
    level: Option<Level>,
    #[command(flatten)]
    entries: EntryArgs,
    /// The true boxes, in any format that `score` reads [default: STEM_groundtruth.txt beside each picture]
    #[arg(long, value_name = "PATH")]
    truth: Option<PathBuf>,
    /// Stop an entry after this long on one picture
    #[arg(long, value_name = "SECONDS", value_parser = values::seconds, default_value = values::TIME_LIMIT)]
    time_limit: Duration,
    /// Stop an entry whose processes hold more memory than this, as in 500M or 2G; a bare number is in M
    #[arg(long, value_name = "SIZE", value_parser = values::bytes, default_value = "2G")]
    memory_limit: u64,
    /// How to print the ranking
    #[arg(long, value_enum, default_value = "table", ignore_case = true)]
    format: Format,
    /// Write a page with the ranking, plots, and every picture with its boxes
    #[arg(long, value_name = "FILE.html")]
    report: Option<PathBuf>,
    #[command(flatten)]
    measuring: MetricArgs,
    #[command(flatten)]
    reading: ReadingArgs,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    Table,
    Json,
    Csv,
}

/// `alcon` holds the words that start this program, by which the variants are run.
pub fn run(args: Args, alcon: &[OsString]) -> Result<Status> {
    let (entries, mut status) = args.entries.entries(args.level, alcon)?;
    let all_pictures = pictures::list(&args.folders)?;
    if let Some(report) = &args.report {
        let truths = all_pictures.iter().map(|picture| Truth::file_beside(picture)).chain(args.truth.clone());
        let masks = alcon_images::Masks::beside(&all_pictures);
        let inputs = all_pictures.iter().chain(masks.paths()).cloned().chain(truths).chain(args.entries.files());
        Guard::new(inputs.chain(args.reading.inputs().cloned())).file(report)?;
    }
    let truth = args.read_truth(all_pictures)?;
    let mut notes = truth.dataset.notes.clone();
    if !truth.left_out.is_empty() {
        let names = listed(truth.left_out.iter().map(|picture| picture.to_string_lossy()));
        notes.push(format!("left out {} without truth: {names}", counted(truth.left_out.len(), "picture")));
    }
    let mut scoring = args.measuring.options();
    let metric = scoring.metric.unwrap_or(Metric::default_for(truth.dataset.format));
    if metric.compares_classes() && scoring.classes == ClassRule::ByName {
        scoring.classes = ClassRule::MatchLabels;
        notes.push("labels are matched to the truth's classes in each image; --ignore-classes drops them".into());
    }
    notes.iter().for_each(terminal::note);

    let limits = Limits { time: args.time_limit, memory_bytes: args.memory_limit };
    let runs = entries.len() * truth.pictures.len();
    let mut comparison = Comparison::new(entries, truth, args.level, limits, scoring).map_err(with_usage)?;
    let stop = stop_on_signals()?;
    let (previews, all_read) = run_all(&mut comparison, runs, args.report.is_some(), &stop)?;
    let interrupted = stop.load(Ordering::Relaxed);
    if !all_read {
        status = Status::Failed;
    }
    if interrupted {
        let note = "interrupted: each entry is scored on the pictures that it finished";
        terminal::note(note);
        notes.push(note.into());
        status = Status::Interrupted;
    }

    let standings = comparison.ranking()?;
    if !standings.is_empty() {
        let ranking = Ranking { standings: &standings, pictures: &comparison.truth().pictures };
        let saved = args.report.as_ref().map(|path| write_atomically(path, page::html(&ranking, previews, notes)));
        let printed = print(&ranking, args.format, interrupted);
        saved.transpose()?;
        printed?;
    }
    Ok(status)
}

impl Args {
    fn read_truth(&self, pictures: Vec<PathBuf>) -> Result<Truth> {
        let (mut reading, _) = self.reading.load(self.truth.as_ref().unwrap_or(&self.folders[0]))?;
        for picture in pictures.iter().filter(|_| self.truth.is_some()) {
            // A picture that cannot be read is reported when its turn comes.
            if let Ok(size) = alcon_images::dimensions(picture) {
                reading.sizes.insert(&picture.to_string_lossy(), size);
            }
        }
        let truth = match &self.truth {
            Some(path) => Truth::read(path, pictures, &reading)?,
            None => Truth::beside(pictures, &reading)?,
        };
        match (&truth.pictures[..], &truth.left_out[..], &self.truth) {
            ([], [first, ..], Some(path)) => {
                bail!("{} has none of the pictures' names, such as {}", path.display(), first.display())
            }
            ([], [first, ..], None) => {
                bail!(
                    "no picture has its truth beside it, such as {}; see --truth",
                    Truth::file_beside(first).display()
                )
            }
            _ => Ok(truth),
        }
    }
}

/// Entries are in process groups of their own, which the terminal's signals do not reach.
fn stop_on_signals() -> Result<Arc<AtomicBool>> {
    let stop = Arc::new(AtomicBool::new(false));
    for &signal in TERM_SIGNALS {
        signal_hook::flag::register(signal, stop.clone())?;
    }
    // Under nohup a hang-up is ignored already, and must stay so.
    #[cfg(unix)]
    // SAFETY: ignoring a signal installs no code.
    if unsafe { libc::signal(libc::SIGHUP, libc::SIG_IGN) } != libc::SIG_IGN {
        signal_hook::flag::register(libc::SIGHUP, stop.clone())?;
    }
    Ok(stop)
}

/// Gives the pictures for the report, if one is wanted, and whether every picture could be read.
fn run_all(
    comparison: &mut Comparison,
    runs: usize,
    for_report: bool,
    stop: &AtomicBool,
) -> Result<(Vec<ReportPicture>, bool)> {
    let (progress, count) = (pictures::progress_bar(runs), comparison.truth().pictures.len());
    let tell = |entry: &str, picture: &Path, attempt: &Attempt| {
        progress.inc(1);
        if let Some(failure) = &attempt.failure {
            progress.suspend(|| terminal::note(format_args!("{entry} on {}: {failure}", picture.display())));
        }
    };
    let (mut previews, mut all_read) = (Vec::new(), true);
    for index in (0..count).take_while(|_| !stop.load(Ordering::Relaxed)) {
        match comparison.run(index, stop, tell) {
            Ok(sample) if for_report => {
                let truth = comparison.truth();
                let jpeg = alcon_images::encode_preview(&sample.image, ReportPicture::pixel_budget(count))?;
                let (title, name) =
                    (truth.pictures[index].display().to_string(), truth.dataset.images[index].name.clone());
                previews.push(ReportPicture { title, name, size: Some(sample.image.dimensions()), jpeg: Some(jpeg) });
            }
            Ok(_) => {}
            Err(error) => {
                progress.suspend(|| terminal::error(error));
                all_read = false;
            }
        }
    }
    Ok((previews, all_read))
}

fn print(ranking: &Ranking, format: Format, interrupted: bool) -> Result<()> {
    match format {
        Format::Table => {
            let [by_image, overall] = [ranking.by_image(), ranking.overall()].map(Table::from_rows);
            terminal::print(format!("{by_image}\nmetric: {}\n{overall}", ranking.standings[0].score.title()))
        }
        Format::Json => terminal::print(format!("{}\n", ranking.json(interrupted))),
        Format::Csv => terminal::print(table::csv(&ranking.csv_rows())?),
    }
}
