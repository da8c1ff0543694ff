//! `--match-labels`: in each image, labels are assigned to classes one to one so that the most truths are found.

use std::collections::{BTreeMap, BTreeSet};

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use crate::assignment::{Offer, assign};
use crate::job::{Job, Pair, Standing};
use crate::overlap::{Measure, Neighbours, Shape};
use crate::{Error, Metric};

pub fn assign_in_each_image(job: &mut Job) -> Result<(), Error> {
    let threshold = job.iou.unwrap_or(0.5);
    let measure = if job.metric == Metric::Coco { Measure::Plain } else { Measure::PlusOne };
    let all_truths = job.images.iter().flat_map(|pair| pair.truths);
    let commonest = commonest(all_truths.map(|truth| truth.class)).unwrap_or_default();
    let all: Vec<_> = job.images.par_iter().map(|pair| standings(pair, threshold, measure, commonest)).collect();
    for (pair, labels) in job.images.iter_mut().zip(all) {
        pair.labels = labels.ok_or_else(|| pair.too_entangled())?;
    }
    Ok(())
}

fn commonest(classes: impl Iterator<Item = u32>) -> Option<u32> {
    let mut counts = BTreeMap::<u32, usize>::new();
    classes.for_each(|class| *counts.entry(class).or_default() += 1);
    counts.into_iter().rev().max_by_key(|&(_, count)| count).map(|(class, _)| class)
}

/// A label that wins no class must still cost something. Its boxes are false ones of the class that it
/// overlaps most, or else of the image's commonest class, or else of `fallback`.
fn standings(pair: &Pair, threshold: f64, measure: Measure, fallback: u32) -> Option<FxHashMap<u32, Standing>> {
    let shapes: Vec<Shape> = pair.truths.iter().map(|truth| Shape::new(truth.rect, measure)).collect();
    let truths = Neighbours::new(&shapes);
    // Labels are numbered as they first appear, so that their names do not break ties.
    let (mut row_of_label, mut found) = (FxHashMap::default(), Vec::<BTreeSet<usize>>::new());
    for result in pair.results {
        let row = *row_of_label.entry(result.class).or_insert(found.len());
        found.resize_with(found.len().max(row + 1), BTreeSet::new);
        let (shape, mut best) = (Shape::new(result.rect, measure), (threshold, usize::MAX));
        truths.near(&shape, |index, truth| {
            let iou = shape.iou(truth);
            if iou > best.0 || (iou == best.0 && index < best.1) {
                best = (iou, index);
            }
        });
        found[row].extend((best.1 != usize::MAX).then_some(best.1));
    }

    let classes: Vec<u32> = pair.truths.iter().map(|truth| truth.class).collect::<BTreeSet<_>>().into_iter().collect();
    let classes_found = |row: usize| found[row].iter().map(|&truth| pair.truths[truth].class);
    let most = pair.truths.len() as i64;
    let columns = assign(&Vec::from_iter(0..found.len()), classes.len(), most, |row, offers| {
        let mut costs = BTreeMap::new();
        classes_found(row)
            .for_each(|class| *costs.entry(classes.partition_point(|&other| other < class)).or_insert(most) -= 1);
        offers.extend(costs.into_iter().map(|(column, cost)| Offer { column, cost }));
    })?;
    let fallback = commonest(pair.truths.iter().map(|truth| truth.class)).unwrap_or(fallback);
    let standing = |row: usize| match columns[row] {
        Some(column) => Standing { class: classes[column], may_hit: true },
        None => Standing { class: commonest(classes_found(row)).unwrap_or(fallback), may_hit: false },
    };
    Some(row_of_label.into_iter().map(|(label, row)| (label, standing(row))).collect())
}
