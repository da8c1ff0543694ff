//! One file a metric, each with its own conventions, over the shared matching and curves.

mod alcon;
mod coco;
mod pixel;
mod pr_auc;
mod signate;
mod voc;

use alcon_boxes::counted;

use crate::job::Job;
use crate::numbers::mean;
use crate::ranking::Ranking;
use crate::{ClassScore, Curve, Cut, Error, Metric, Score};

pub fn measure(job: &Job) -> Result<Score, Error> {
    let mut score = match job.metric {
        Metric::Alcon | Metric::AlconKit => alcon::measure(job)?,
        Metric::Voc | Metric::Voc07 => voc::measure(job)?,
        Metric::Coco => coco::measure(job)?,
        Metric::Signate => signate::measure(job),
        Metric::PrAuc => pr_auc::measure(job),
        Metric::Pixel => pixel::measure(job)?,
    };
    score.iou = job.iou;
    if job.metric.ranks() {
        let curves: Vec<&Curve> = score.classes.iter().map(|class| &class.curve).collect();
        score.best_cut = Cut::best(&curves);
        score.cut = job.options.confidence.map(|confidence| Cut::at(&curves, confidence));
    }
    Ok(score)
}

/// The mean over the classes that have a value.
fn mean_of_classes(job: &Job, ranking: Ranking<(Option<f64>, Curve)>, cap: Option<usize>) -> Result<Score, Error> {
    let named = job.classes.names().iter().zip(ranking.classes);
    let scored = named.filter(|(_, (value, curve))| value.is_some() || curve.detections() > 0);
    let mut classes: Vec<_> =
        scored.map(|(name, (value, curve))| ClassScore { name: name.clone(), value, curve }).collect();
    classes.sort_by(|a, b| a.name.cmp(&b.name));
    let value = mean(classes.iter().filter_map(|class| class.value))
        .ok_or_else(|| Error::Mismatch("the truth has no boxes but difficult ones and crowds".into()))?;
    let notes = cap_note(cap, ranking.cut);
    Ok(Score { classes, images: ranking.images, max_detections: cap, notes, ..Score::new(job.metric, value) })
}

fn cap_note(cap: Option<usize>, cut: usize) -> Vec<String> {
    let note = |cap| {
        format!("the cap of {cap} an image and class cut {}; --max-detections raises it", counted(cut, "detection"))
    };
    cap.filter(|_| cut > 0).map(note).into_iter().collect()
}

/// The one class of a metric that ignores classes.
fn only_class(job: &Job, value: f64, curve: Curve) -> Vec<ClassScore> {
    vec![ClassScore { name: job.classes.name(0).into(), value: Some(value), curve }]
}
