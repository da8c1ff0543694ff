//! A ranking as an HTML report.

use alcon_boxes::counted;
use alcon_report::{Report, ReportEntry, ReportPicture, ReportRun};
use alcon_runner::compare::{Attempt, Standing};

use super::output::Ranking;

const HOW_TO_READ: [&str; 2] = [
    "Junk is the share of reported boxes that pair with nothing. Count is the share of images in which the numbers \
     of kinds and of copies are right. A time is the mean for one image.",
    "The interval is a paired bootstrap over the images. Where it holds 0, the difference from the best entry may be noise.",
];

/// `pictures` are those that could be read, in order.
pub fn html(ranking: &Ranking, pictures: Vec<ReportPicture>, mut notes: Vec<String>) -> String {
    notes.extend(HOW_TO_READ.map(String::from));
    let title =
        format!("Comparison on {}, by {}", counted(pictures.len(), "image"), ranking.standings[0].score.title());
    let entries = ranking.standings.iter().map(entry).collect();
    Report { title, notes, tables: vec![("Ranking", ranking.overall())], entries, pictures }.to_html()
}

fn entry<'a>(standing: &'a Standing) -> ReportEntry<'a> {
    let run = |attempt: &Attempt| ReportRun {
        score: attempt.score,
        seconds: attempt.seconds,
        failure: attempt.failure.as_ref().map(ToString::to_string),
    };
    let runs = standing.attempts.iter().map(run).collect();
    ReportEntry { name: standing.name, score: &standing.score, seconds: standing.seconds(), runs }
}
