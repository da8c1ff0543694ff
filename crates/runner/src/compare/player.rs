//! Scores an entry's runs as they finish.

use alcon_boxes::{Dataset, Format};
use alcon_score::{Metric, Options, Score, Verdict, score};

use super::answer::Answer;
use super::{Attempt, Entry, no_results};
use crate::{Failure, Run};

/// An entry and what it has done so far.
#[derive(Debug)]
pub(super) struct Player {
    pub entry: Entry,
    /// Has an image for each attempt; that of a failed one is empty.
    pub results: Dataset,
    pub attempts: Vec<Attempt>,
}

impl Player {
    pub fn new(entry: Entry) -> Self {
        Self { entry, results: Dataset::new(Format::Detect), attempts: Vec::new() }
    }

    /// Scores one run. Boxes that the scorer refuses are the entry's failure.
    pub fn record(&mut self, picture: usize, run: Run<Vec<u8>>, truth: &Dataset, scoring: &Options) {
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
