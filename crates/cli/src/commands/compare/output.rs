//! A ranking as a table, as JSON and as CSV.

use std::path::PathBuf;

use alcon_runner::compare::{Attempt, Standing};
use serde_json::{Value, json};

/// The entries, the best first, and the pictures that their attempts point to.
pub struct Ranking<'a> {
    pub standings: &'a [Standing<'a>],
    pub pictures: &'a [PathBuf],
}

impl Ranking<'_> {
    /// For people: the header, and a row an entry.
    pub fn overall(&self) -> Vec<Vec<String>> {
        let header = [
            "entry",
            "score",
            "from best",
            "95% interval",
            "junk",
            "count",
            "ms",
            "fps",
            "failed",
            "timed out",
            "images",
        ];
        let row = |standing: &Standing| {
            let decimals = standing.score.metric.decimals();
            let interval = standing.difference.and_then(|difference| {
                let [low, high] = difference.interval?;
                let verdict = if difference.is_clear() { "" } else { ", may be noise" };
                Some(format!("{low:+.decimals$} to {high:+.decimals$}{verdict}"))
            });
            vec![
                standing.name.into(),
                format!("{:.decimals$}", standing.score.value),
                or_dash(standing.difference.map(|difference| format!("{:+.decimals$}", difference.value))),
                or_dash(interval),
                percent(standing.junk_share(), 1),
                percent(standing.count_accuracy(), 0),
                fixed(standing.seconds().map(|seconds| 1000.0 * seconds), 1),
                fixed(standing.frames_per_second(), 1),
                standing.failed().to_string(),
                standing.timed_out().to_string(),
                standing.attempts.len().to_string(),
            ]
        };
        [header.map(String::from).into()].into_iter().chain(self.standings.iter().map(row)).collect()
    }

    /// For people: the header, and a row for each picture and entry.
    pub fn by_image(&self) -> Vec<Vec<String>> {
        let header = ["image", "entry", "score", "junk", "count", "ms", "failure"];
        let mut attempts: Vec<_> = self.attempts().collect();
        attempts.sort_by_key(|(_, attempt)| attempt.picture);
        let row = |(standing, attempt): (&Standing, &Attempt)| {
            vec![
                self.pictures[attempt.picture].display().to_string(),
                standing.name.into(),
                fixed(attempt.score, standing.score.metric.decimals()),
                percent(attempt.junk_share(), 1),
                or_dash(attempt.count_is_right.map(|right| if right { "right" } else { "wrong" }.into())),
                fixed(Some(1000.0 * attempt.seconds), 1),
                attempt.failure.as_ref().map(ToString::to_string).unwrap_or_default(),
            ]
        };
        [header.map(String::from).into()].into_iter().chain(attempts.into_iter().map(row)).collect()
    }

    pub fn json(&self, interrupted: bool) -> Value {
        let entry = |standing: &Standing| {
            let mut entry = entry_figures(standing);
            entry["images"] = standing.attempts.iter().map(|attempt| self.image_figures(attempt)).collect();
            entry
        };
        let metric = self.standings.first().map(|best| best.score.metric.name());
        json!({"metric": metric, "interrupted": interrupted, "entries": Value::from_iter(self.standings.iter().map(entry))})
    }

    /// The JSON's figures: the header, a row an entry with no image, then a row for each entry and picture.
    pub fn csv_rows(&self) -> Vec<Vec<String>> {
        #[rustfmt::skip]
        let columns = [
            "name", "image", "score", "difference", "difference_low", "difference_high", "junk", "count", "seconds", "fps",
            "failed", "timed_out", "error",
        ];
        let by_image = self.attempts().map(|(standing, attempt)| {
            let mut figures = self.image_figures(attempt);
            figures["name"] = standing.name.into();
            figures
        });
        let cell = |value: &Value| match value {
            Value::Null => String::new(),
            Value::Bool(flag) => u8::from(*flag).to_string(),
            Value::String(text) => alcon_boxes::spreadsheet_text(text).into(),
            number => number.to_string(),
        };
        let rows = self.standings.iter().map(entry_figures).chain(by_image);
        let rows = rows.map(|figures| columns.map(|column| cell(&figures[column])));
        [columns.map(String::from)].into_iter().chain(rows).map(Vec::from).collect()
    }

    fn attempts(&self) -> impl Iterator<Item = (&Standing<'_>, &Attempt)> {
        self.standings.iter().flat_map(|standing| standing.attempts.iter().map(move |attempt| (standing, attempt)))
    }

    fn image_figures(&self, attempt: &Attempt) -> Value {
        let mut figures = json!({
            "image": self.pictures[attempt.picture].to_string_lossy(),
            "score": attempt.score,
            "junk": attempt.junk_share(),
            "count": attempt.count_is_right,
            "seconds": attempt.seconds,
            "failed": attempt.failed(),
            "timed_out": attempt.timed_out(),
        });
        if let Some(failure) = &attempt.failure {
            figures["error"] = failure.to_string().into();
        }
        figures
    }
}

fn entry_figures(standing: &Standing) -> Value {
    let interval = standing.difference.and_then(|difference| difference.interval);
    json!({
        "name": standing.name,
        "score": standing.score.value,
        "difference": standing.difference.map(|difference| difference.value),
        "difference_low": interval.map(|[low, _]| low),
        "difference_high": interval.map(|[_, high]| high),
        "junk": standing.junk_share(),
        "count": standing.count_accuracy(),
        "seconds": standing.seconds(),
        "fps": standing.frames_per_second(),
        "failed": standing.failed(),
        "timed_out": standing.timed_out(),
    })
}

fn or_dash(text: Option<String>) -> String {
    text.unwrap_or_else(|| "-".into())
}

fn fixed(number: Option<f64>, decimals: usize) -> String {
    or_dash(number.map(|number| format!("{number:.decimals$}")))
}

fn percent(share: Option<f64>, decimals: usize) -> String {
    or_dash(share.map(|share| format!("{:.decimals$}%", 100.0 * share)))
}
