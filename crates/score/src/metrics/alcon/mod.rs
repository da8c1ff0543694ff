//! The score of the ALCON 2009 contest.
//!
//! Boxes are paired one to one. A label stands for the kind that its representative is paired with. Each kind
//! gets the best F among its labels, and the score is their mean, weighted by the kinds' numbers of objects.
//! The contest's evaluator (`alcon-kit`) tests the areas strictly, and weights a kind by its paired objects.

mod pairing;

use std::collections::BTreeMap;

use alcon_boxes::{Annotation, counted, listed, natural_order};
use rayon::prelude::*;

use self::pairing::pair_boxes;
use crate::job::{Fate, Job, Pair};
use crate::numbers::{mean, share};
use crate::{Error, ImageScore, KindScore, Metric, Score, Verdict};

pub fn measure(job: &Job) -> Result<Score, Error> {
    let results = || job.images.iter().flat_map(|pair| pair.results);
    if !job.results.marks_representatives && results().next().is_some() {
        return Err(Error::Mismatch(format!(
            "{}: no result is marked as a representative, which the {} metric needs; in an ALCON file that is \
             the sixth column, and --metric chooses another metric",
            job.results.source.display(),
            job.metric
        )));
    }
    let images: Vec<_> = job.images.par_iter().map(|pair| score_image(job, pair)).collect();
    let images = images.into_iter().collect::<Result<Vec<_>, _>>()?;
    let value = mean(images.iter().filter_map(|image| image.value)).unwrap_or_default();
    let junk = images.iter().flat_map(|image| &image.results).filter(|result| result.partner.is_none()).count();
    let counted_right = images.iter().filter(|image| image.count_is_right == Some(true)).count();
    let summary =
        vec![("junk".into(), share(junk, results().count())), ("count".into(), share(counted_right, images.len()))];

    let note = |what: &str, applies: fn(&Pair) -> bool| {
        let names: Vec<&str> = job.images.iter().filter(|pair| applies(pair)).map(|pair| pair.name).collect();
        (!names.is_empty()).then(|| format!("{what}, in {}: {}", counted(names.len(), "image"), listed(&names)))
    };
    let notes = [
        note("there is no true object, and so no score", |pair| pair.truths.is_empty()),
        note("a label has no representative and is ignored", |pair| representatives(pair).any(|count| count == 0)),
        note("a label has several representatives, of which the last paired counts", |pair| {
            representatives(pair).any(|count| count > 1)
        }),
    ];
    Ok(Score { summary, images, notes: notes.into_iter().flatten().collect(), ..Score::new(job.metric, value) })
}

/// How many each label has.
fn representatives(pair: &Pair) -> impl Iterator<Item = usize> {
    let mut counts = BTreeMap::new();
    pair.results
        .iter()
        .for_each(|result| *counts.entry(result.class).or_default() += usize::from(result.representative));
    counts.into_values()
}

#[derive(Default)]
struct Label {
    boxes: usize,
    /// The kind that it stands for.
    kind: Option<u32>,
    right: usize,
}

#[derive(Default)]
struct Kind {
    objects: usize,
    paired: usize,
    best_label: Option<u32>,
    f: f64,
}

fn score_image(job: &Job, pair: &Pair) -> Result<ImageScore, Error> {
    let is_kit = job.metric == Metric::AlconKit;
    let partners = pair_boxes(pair, is_kit).ok_or_else(|| pair.too_entangled())?;
    let (mut labels, mut kinds) = (BTreeMap::<u32, Label>::new(), BTreeMap::<u32, Kind>::new());
    pair.truths.iter().for_each(|truth| kinds.entry(truth.class).or_default().objects += 1);
    for (result, partner) in pair.results.iter().zip(&partners) {
        let label = labels.entry(result.class).or_default();
        label.boxes += 1;
        if let Some(kind) = partner.map(|(truth, _)| pair.truths[truth].class) {
            kinds.entry(kind).or_default().paired += 1;
            label.kind = if result.representative { Some(kind) } else { label.kind };
        }
    }
    let fate = |(result, partner): (&Annotation, Option<(usize, f64)>)| {
        let Some((truth, _)) = partner else { return Fate::UNPAIRED };
        let label = labels.entry(result.class).or_default();
        let is_right = label.kind == Some(pair.truths[truth].class);
        label.right += usize::from(is_right);
        Fate { verdict: if is_right { Verdict::Right } else { Verdict::WrongLabel }, partner }
    };
    let fates: Vec<Fate> = pair.results.iter().zip(partners).map(fate).collect();
    for (&name, label) in &labels {
        let Some(kind) = label.kind.and_then(|kind| kinds.get_mut(&kind)) else { continue };
        let f = share(2 * label.right, label.boxes + kind.objects);
        if f > kind.f {
            (kind.f, kind.best_label) = (f, Some(name));
        }
    }

    let weighted: f64 =
        kinds.values().map(|kind| kind.f * if is_kit { kind.paired } else { kind.objects } as f64).sum();
    let sorted = |mut counts: Vec<usize>| {
        counts.sort_unstable();
        counts
    };
    let counts =
        [kinds.values().map(|kind| kind.objects).collect(), labels.values().map(|label| label.boxes).collect()]
            .map(sorted);
    Ok(ImageScore {
        value: (!pair.truths.is_empty()).then(|| 100.0 * weighted / pair.truths.len() as f64),
        kinds: describe_kinds(job, &kinds, &labels),
        count_is_right: Some(counts[0] == counts[1]),
        ..job.describe(pair, &fates, |_| true)
    })
}

fn describe_kinds(job: &Job, kinds: &BTreeMap<u32, Kind>, labels: &BTreeMap<u32, Label>) -> Vec<KindScore> {
    let describe = |(&class, kind): (&u32, &Kind)| {
        let (boxes, right) = kind.best_label.map_or((0, 0), |label| (labels[&label].boxes, labels[&label].right));
        KindScore {
            name: job.truth.names[class as usize].to_string(),
            objects: kind.objects,
            label: kind.best_label.map(|label| job.results.names[label as usize].to_string()),
            boxes,
            right,
            precision: share(right, boxes),
            recall: share(right, kind.objects),
            f: kind.f,
        }
    };
    let mut described: Vec<KindScore> = kinds.iter().map(describe).collect();
    described.sort_by(|a, b| natural_order(&a.name, &b.name));
    described
}
