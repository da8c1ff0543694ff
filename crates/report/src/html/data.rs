//! The pictures and boxes as the page's script reads them.

use std::collections::HashMap;

use alcon_score::{ImageScore, ScoredBox, Verdict};
use base64::prelude::{BASE64_STANDARD, Engine};
use serde::Serialize;

use super::{Report, ReportEntry, ReportPicture};

#[derive(Serialize)]
struct Data<'a> {
    decimals: usize,
    pictures: Vec<Picture<'a>>,
    entries: Vec<Entry<'a>>,
}

#[derive(Serialize)]
struct Picture<'a> {
    name: &'a str,
    size: Option<(u32, u32)>,
    source: Option<String>,
}

#[derive(Serialize)]
struct Entry<'a> {
    name: &'a str,
    /// By picture.
    outcomes: Vec<Option<Outcome<'a>>>,
}

#[derive(Serialize)]
struct Outcome<'a> {
    score: Option<f64>,
    seconds: Option<f64>,
    failure: Option<&'a str>,
    truths: Vec<Mark<'a>>,
    results: Vec<Mark<'a>>,
}

/// The verdict, the corners, the class and the confidence.
type Mark<'a> = (&'static str, i32, i32, i32, i32, &'a str, Option<f32>);

/// JSON in which no name can end the script element.
pub(super) fn script_text(report: &Report) -> String {
    let pictures = report.pictures.iter().map(|picture| Picture {
        name: &picture.title,
        size: picture.size,
        source: picture.jpeg.as_ref().map(|jpeg| format!("data:image/jpeg;base64,{}", BASE64_STANDARD.encode(jpeg))),
    });
    let data = Data {
        decimals: report.entries.first().map_or(1, |entry| entry.score.metric.decimals()),
        pictures: pictures.collect(),
        entries: report.entries.iter().map(|entry| outcomes(entry, &report.pictures)).collect(),
    };
    serde_json::to_string(&data).expect("the data holds only text and numbers").replace('<', "\\u003c")
}

fn outcomes<'a>(entry: &'a ReportEntry, pictures: &[ReportPicture]) -> Entry<'a> {
    let scored: HashMap<&str, &ImageScore> = entry.score.images.iter().map(|image| (&*image.name, image)).collect();
    let outcome = |(at, picture): (usize, &ReportPicture)| {
        let (image, run) = (scored.get(&*picture.name).copied(), entry.runs.get(at));
        (image.is_some() || run.is_some()).then(|| Outcome {
            score: run.map_or(image.and_then(|image| image.value), |run| run.score),
            seconds: run.map(|run| run.seconds),
            failure: run.and_then(|run| run.failure.as_deref()),
            truths: image.iter().flat_map(|image| &image.truths).map(|truth| mark(truth, true)).collect(),
            results: image.iter().flat_map(|image| &image.results).map(|result| mark(result, false)).collect(),
        })
    };
    Entry { name: entry.name, outcomes: pictures.iter().enumerate().map(outcome).collect() }
}

fn mark(scored: &ScoredBox, is_truth: bool) -> Mark<'_> {
    let verdict = match (scored.verdict, is_truth) {
        (Verdict::Right | Verdict::WrongLabel, true) => "found",
        (Verdict::Unpaired, true) => "missed",
        (Verdict::Right, false) => "right",
        (Verdict::WrongLabel, false) => "wrong",
        (Verdict::Unpaired, false) => "junk",
        (Verdict::Ignored, _) => "ignored",
    };
    let [x1, y1, x2, y2] = scored.rect.corners().map(|at| at.round() as i32);
    (verdict, x1, y1, x2, y2, &scored.class, scored.confidence.map(|confidence| confidence as f32))
}
