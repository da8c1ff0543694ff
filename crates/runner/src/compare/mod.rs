//! Several algorithms on the same pictures, each in a process of its own, one run at a time.

mod answer;
mod bootstrap;
mod entry;
mod family;
mod isolate;
mod player;
mod standing;
mod truth;

use std::path::Path;
use std::sync::atomic::AtomicBool;

use alcon_boxes::{Dataset, Format, Image};
use alcon_detect::Level;
use alcon_images::Masks;
use alcon_score::{Options, score};

pub use self::bootstrap::Difference;
use self::entry::Task;
pub use self::entry::{CompileError, Entry};
pub use self::isolate::Limits;
use self::player::Player;
pub use self::standing::{Attempt, Standing};
pub use self::truth::Truth;
use crate::{Failure, Sample};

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
        let players = entries.into_iter().map(Player::new).collect();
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
