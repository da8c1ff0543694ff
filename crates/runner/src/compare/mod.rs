//! Several algorithms on the same pictures, each in a process of its own, one run at a time.

mod answer;
mod bootstrap;
mod entry;
mod family;
mod isolate;
mod standing;
mod truth;

use std::path::Path;
use std::sync::atomic::AtomicBool;

use alcon_boxes::{Dataset, Format, Image};
use alcon_detect::Level;
use alcon_images::Masks;
use alcon_score::{Metric, Options, Score, Verdict, score};

use self::answer::Answer;
pub use self::bootstrap::Difference;
use self::entry::Task;
pub use self::entry::{CompileError, Entry};
pub use self::isolate::Limits;
pub use self::standing::{Attempt, Standing};
pub use self::truth::Truth;
use crate::{Failure, Run, Sample};

/// A comparison under way. It can be ranked at any time, on the runs that have finished.
#[derive(Debug)]
pub struct Comparison {
    truth: Truth,
    masks: Masks,
    level: Option<Level>,
    limits: Limits,
    scoring: Options,
    players: Vec<Player>,
}

/// An entry and what it has done so far.
#[derive(Debug)]
struct Player {
    entry: Entry,
    /// Has an image for each attempt; that of a failed one is empty.
    results: Dataset,
    attempts: Vec<Attempt>,
}

impl Comparison {
    /// Fails at once if this truth cannot be scored in this way.
    pub fn new(
        entries: Vec<Entry>,
        truth: Truth,
        level: Option<Level>,
        limits: Limits,
        scoring: Options,
    ) -> Result<Self, alcon_score::Error> {
        score(&truth.dataset, &no_results(&truth.dataset), &scoring)?;
        let player = |entry| Player { entry, results: Dataset::new(Format::Detect), attempts: Vec::new() };
        let players = entries.into_iter().map(player).collect();
        let masks = Masks::beside(&truth.pictures);
        Ok(Self { truth, masks, level, limits, scoring: Options { pairings: true, ..scoring }, players })
    }

    /// The pictures and their truth.
    pub fn truth(&self) -> &Truth {
        &self.truth
    }

    /// Runs every entry on the picture with this index, until `stop` is set, and gives the decoded picture.
    /// A picture that cannot be read counts for nobody.
    pub fn run(
        &mut self,
        index: usize,
        stop: &AtomicBool,
        mut finished: impl FnMut(&str, &Path, &Attempt),
    ) -> Result<Sample, alcon_images::Error> {
        let picture = &self.truth.pictures[index];
        let mask = Sample::mask_for(picture, self.level, None, &self.masks)?;
        let sample = Sample::load(picture, mask)?;
        self.truth.dataset.images[index].size.get_or_insert(sample.image.dimensions());
        let truth = subset(&self.truth.dataset, [index]);
        let task = Task { picture, mask, sample: &sample, level: self.level };
        for player in &mut self.players {
            let run = player.entry.run(&task, self.limits, stop);
            if run.result == Err(Failure::Interrupted) {
                break;
            }
            player.record(index, run, &truth, &self.scoring);
            finished(&player.entry.name, picture, player.attempts.last().expect("one was just recorded"));
        }
        Ok(sample)
    }

    /// The entries that have finished a picture, the best first. Ties keep the order given.
    pub fn ranking(&self) -> Result<Vec<Standing<'_>>, alcon_score::Error> {
        let started = self.players.iter().filter(|player| !player.attempts.is_empty());
        let stand =
            |player| Standing::of(player, &self.truth.dataset, &self.scoring).map(|standing| (standing, player));
        let mut ranked = started.map(stand).collect::<Result<Vec<_>, _>>()?;
        ranked.sort_by(|a, b| b.0.score.value.total_cmp(&a.0.score.value));
        if let Some(((best, best_player), others)) = ranked.split_first_mut() {
            for (standing, player) in others {
                let (truth, metric) = (&self.truth.dataset, best.score.metric);
                standing.difference = bootstrap::difference([player, best_player], truth, metric, &self.scoring);
            }
        }
        Ok(ranked.into_iter().map(|(standing, _)| standing).collect())
    }
}

impl Player {
    /// Scores one run. Boxes that the scorer refuses are the entry's failure.
    fn record(&mut self, picture: usize, run: Run<Vec<u8>>, truth: &Dataset, scoring: &Options) {
        let mut own = no_results(truth);
        own.source = "its answer".into();
        let if_failed = score(truth, &own, scoring);
        let mut seconds = run.seconds;
        let read = run.result.and_then(|output| {
            let answer = Answer::parse(&output).map_err(Failure::Failed)?;
            own.images[0].boxes = answer.boxes(&mut own.classes).map_err(Failure::Failed)?;
            seconds = answer.seconds.filter(|own| (0.0..=seconds).contains(own)).unwrap_or(seconds);
            match score(truth, &own, scoring) {
                Err(error) if if_failed.is_ok() => Err(Failure::Failed(error.to_string())),
                // A picture with no true box has no score by itself, though its boxes count in the whole.
                scored => Ok(scored.ok()),
            }
        });
        let (scored, failure) = match read {
            Ok(scored) => (scored, None),
            Err(failure) => {
                own.images[0].boxes.clear();
                (if_failed.ok(), Some(failure))
            }
        };
        // COCO's -1 stands for no value.
        let value = scored.as_ref().map(|score| score.value).filter(|&value| value >= 0.0);
        let contest = scored.filter(|score| score.metric.is_alcon()).or_else(|| contest_score(truth, &own));
        let paired = contest.as_ref().and_then(|score| score.images.first());
        let boxes = own.images[0].boxes.len();
        self.attempts.push(Attempt {
            picture,
            score: value,
            boxes,
            junk: paired.map(|image| image.results.iter().filter(|found| found.verdict == Verdict::Unpaired).count()),
            count_is_right: paired.and_then(|image| image.count_is_right).map(|right| right && failure.is_none()),
            seconds,
            failure,
        });
        let mut image = own.images.swap_remove(0);
        image
            .boxes
            .iter_mut()
            .for_each(|found| found.class = self.results.classes.index(own.classes.name(found.class)));
        self.results.images.push(image);
    }
}

/// Junk and counts are defined by the contest's pairing, whatever the metric.
fn contest_score(truth: &Dataset, results: &Dataset) -> Option<Score> {
    score(truth, results, &Options { metric: Some(Metric::Alcon), ..Options::default() }).ok()
}

/// The data set with only these images, in this order.
fn subset(dataset: &Dataset, images: impl IntoIterator<Item = usize>) -> Dataset {
    let mut part = Dataset::new(dataset.format);
    (part.source, part.classes) = (dataset.source.clone(), dataset.classes.clone());
    part.images = images.into_iter().map(|index| dataset.images[index].clone()).collect();
    part
}

/// Results that have each image of the truth, and no box.
fn no_results(truth: &Dataset) -> Dataset {
    let mut results = Dataset::new(Format::Detect);
    results.images = truth.images.iter().map(|image| Image::new(&image.name)).collect();
    results
}
