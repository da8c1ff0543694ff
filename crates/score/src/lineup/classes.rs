//! Which class of the results is which of the truth.

use std::sync::OnceLock;

use alcon_boxes::{Dataset, counted, listed};
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use crate::Error;
use crate::job::Job;

pub fn take_from_truth(job: &mut Job, truth: &Dataset) {
    job.classes = truth.classes.clone();
    job.truth.scored_as = (0..).take(truth.classes.names().len()).collect();
}

/// Pairs by name, or by COCO's id where a side has no names.
pub fn pair_up(job: &mut Job, truth: &Dataset, results: &Dataset) -> Result<(), Error> {
    take_from_truth(job, truth);
    let (wanted, found) = (used_classes(truth), used_classes(results));
    if results.has_arbitrary_labels && !found.is_empty() {
        return Err(Error::Mismatch(format!(
            "{}: these labels are arbitrary numbers, not the truth's classes; give --match-labels to assign them \
             in each image, or --ignore-classes",
            results.source.display()
        )));
    }
    let by_id: FxHashMap<&str, u32> =
        job.truth.scored_as.iter().filter_map(|&class| Some((truth.classes.id(class)?, class))).collect();
    let goes_by_id = truth.classes_are_unnamed || results.classes_are_unnamed;
    for &class in &found {
        let name = results.classes.name(class);
        let same_id = results.classes.id(class).filter(|_| goes_by_id).and_then(|id| by_id.get(id));
        job.results.scored_as[class as usize] = match same_id {
            Some(&same) => same,
            // An id that the truth lacks must not fall on a class whose name is that number.
            None if results.classes_are_unnamed && !by_id.is_empty() && name.parse::<i64>().is_ok() => {
                job.classes.index(&format!("id {name}"))
            }
            None => job.classes.index(name),
        };
    }

    let scored_as = |class: &u32| job.results.scored_as[*class as usize];
    let unknown: Vec<u32> =
        found.iter().copied().filter(|class| scored_as(class) as usize >= truth.classes.names().len()).collect();
    let names = |side: &Dataset, classes: &[u32]| listed(classes.iter().map(|&class| side.classes.name(class)));
    if !found.is_empty() && unknown.len() == found.len() {
        let truths = match goes_by_id && !by_id.is_empty() {
            true => format!("the ids {}", listed(wanted.iter().filter_map(|&class| truth.classes.id(class)))),
            false => names(truth, &wanted),
        };
        return Err(Error::Mismatch(format!(
            "no classes match: the truth has {truths}, the results have {}; --names gives names to numbered \
             classes, --match-labels assigns labels to classes, and --ignore-classes drops them",
            names(results, &found)
        )));
    }
    if !unknown.is_empty() {
        let (count, all) = (unknown.len(), counted(found.len(), "class"));
        job.notes.push(format!(
            "no truth for {count} of the results' {all}, left out of the mean: {}",
            names(results, &unknown)
        ));
    }
    let mut is_found = vec![false; job.classes.names().len()];
    found.iter().for_each(|class| is_found[scored_as(class) as usize] = true);
    let missed: Vec<u32> = wanted.iter().copied().filter(|&class| !is_found[class as usize]).collect();
    if !missed.is_empty() && !found.is_empty() {
        let (count, all) = (missed.len(), counted(wanted.len(), "class"));
        job.notes.push(format!("no results for {count} of the truth's {all}: {}", names(truth, &missed)));
    }
    Ok(())
}

/// The classes that have a box.
fn used_classes(dataset: &Dataset) -> Vec<u32> {
    let is_used: Vec<_> = dataset.classes.names().iter().map(|_| OnceLock::new()).collect();
    dataset
        .images
        .par_iter()
        .flat_map_iter(|image| &image.boxes)
        .for_each(|one| *is_used[one.class as usize].get_or_init(|| ()));
    (0..).zip(is_used).filter_map(|(class, is_used)| is_used.get().map(|()| class)).collect()
}
