//! Lines up truth and results, and stops where a score would be plausible but wrong.

mod classes;
mod images;
mod labels;

use alcon_boxes::{Classes, Dataset, counted};
use rayon::prelude::*;

use crate::job::{Job, Pair, Side};
use crate::overlap::{Measure, Neighbours, Shape};
use crate::{ClassRule, Error, Metric, Options};

/// Pairs of a truth and a result that touch, in one image. Time grows with their number.
const MAX_TOUCHING_PAIRS: usize = 500_000_000;

pub fn line_up<'a>(truth: &'a Dataset, results: &'a Dataset, options: &'a Options) -> Result<Job<'a>, Error> {
    let metric = options.metric.unwrap_or(Metric::default_for(truth.format));
    let mut notes: Vec<String> = truth.notes.iter().chain(&results.notes).cloned().collect();
    check_options(metric, options, &mut notes)?;
    for side in [truth, results] {
        if let Some(error) = side.images.par_iter().find_map_first(|image| side.check(image).err()) {
            return Err(error.into());
        }
    }
    if truth.boxes().next().is_none() {
        return Err(Error::Mismatch(format!("{}: the truth has no boxes", truth.source.display())));
    }

    let images = images::pair_up(truth, results, metric, &mut notes)?;
    images.iter().try_for_each(check_pile)?;
    check_confidences(truth, results, metric, &mut notes)?;
    let iou = metric.default_iou().map(|default| options.iou.unwrap_or(default));
    let (classes, sides) = (Classes::default(), (Side::of(truth), Side::of(results)));
    let mut job = Job { metric, iou, options, images, classes, truth: sides.0, results: sides.1, notes };
    match if metric.compares_classes() { options.classes } else { ClassRule::Ignore } {
        ClassRule::Ignore => _ = job.classes.index("all"),
        ClassRule::ByName => classes::pair_up(&mut job, truth, results)?,
        ClassRule::MatchLabels => {
            classes::take_from_truth(&mut job, truth);
            labels::assign_in_each_image(&mut job)?;
        }
    }
    Ok(job)
}

fn check_options(metric: Metric, options: &Options, notes: &mut Vec<String>) -> Result<(), Error> {
    let faults = [
        (options.iou.is_some_and(|iou| !(iou > 0.0 && iou <= 1.0)), "--iou must be above 0 and at most 1"),
        (options.max_detections == Some(0), "--max-detections must be at least 1"),
        (options.confidence.is_some_and(f64::is_nan), "--confidence must be a number"),
    ];
    if let Some((_, message)) = faults.into_iter().find(|fault| fault.0) {
        return Err(Error::Options(message.into()));
    }
    let unused = [
        ("--iou", options.iou.is_some() && metric.default_iou().is_none()),
        ("--max-detections", options.max_detections.is_some() && !metric.ranks()),
        ("--confidence", options.confidence.is_some() && !metric.ranks()),
        ("--ignore-classes", options.classes == ClassRule::Ignore && metric.is_alcon()),
    ];
    let unused = unused.into_iter().filter(|option| option.1);
    notes.extend(unused.map(|(option, _)| format!("{option} has no effect on the {metric} metric")));
    Ok(())
}

fn check_confidences(truth: &Dataset, results: &Dataset, metric: Metric, notes: &mut Vec<String>) -> Result<(), Error> {
    let mut confidences = results.boxes().map(|result| result.confidence);
    let Some(first) = confidences.next() else {
        notes.push(format!("{}: the results have no boxes", results.source.display()));
        return Ok(());
    };
    if first.is_none() && truth.boxes().all(|truth| truth.confidence.is_some()) {
        notes.push("the truth has confidences and the results have none; the truth comes first".into());
    }
    if metric.ranks() {
        results.require_confidences(&format!("the {metric} metric"))?;
        if let Some(confidence) =
            first.filter(|_| results.boxes().nth(1).is_some() && confidences.all(|other| other == first))
        {
            notes.push(format!(
                "all confidences are equal ({confidence}), so the order of images and lines decides the ranking"
            ));
        }
    }
    Ok(())
}

/// Estimates the touching pairs from a sample, so that a refusal is quick.
fn check_pile(pair: &Pair) -> Result<(), Error> {
    const SAMPLES: usize = 100;
    if pair.truths.len().saturating_mul(pair.results.len()) <= MAX_TOUCHING_PAIRS {
        return Ok(());
    }
    let shapes: Vec<Shape> = pair.truths.iter().map(|truth| Shape::new(truth.rect, Measure::Plain)).collect();
    let (truths, step, mut touching) = (Neighbours::new(&shapes), pair.results.len().div_ceil(SAMPLES), 0usize);
    for result in pair.results.iter().step_by(step) {
        truths.near(&Shape::new(result.rect, Measure::Plain), |_, _| touching = touching.saturating_add(step));
    }
    if touching > MAX_TOUCHING_PAIRS {
        let (name, pairs) = (pair.name, counted(touching, "pair"));
        return Err(Error::Limit(format!(
            "in {name:?} about {pairs} of boxes overlap; the limit is {MAX_TOUCHING_PAIRS} an image"
        )));
    }
    Ok(())
}
