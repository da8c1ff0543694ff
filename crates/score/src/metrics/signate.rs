//! SIGNATE: the mean over images of an unsmoothed AP, with classes ignored.

use rayon::prelude::*;

use super::{cap_note, only_class};
use crate::hits::Hits;
use crate::job::{Fate, Job};
use crate::matching::Matcher;
use crate::numbers::mean;
use crate::rule::{Choice, Rule};
use crate::{Curve, ImageScore, Score};

pub fn measure(job: &Job) -> Score {
    let cap = job.options.max_detections;
    let rule = Rule::at_one_iou(job, Choice::Signate);
    let with_truth = job.images.par_iter().filter(|pair| !pair.truths.is_empty());
    let scored = with_truth.map_init(
        || Matcher::new(job, &rule),
        |matcher, pair| {
            let (mut ranked, mut fates) =
                (Vec::with_capacity(pair.results.len()), vec![Fate::IGNORED; pair.results.len()]);
            matcher.match_image(pair, |index, detection, fate| {
                ranked.push((detection.confidence, detection.hits != 0));
                fates[index] = fate;
            });
            let value = Hits::of(&ranked, pair.truths.len()).unsmoothed_ap();
            let image =
                job.options.pairings.then(|| ImageScore { value: Some(value), ..job.describe(pair, &fates, |_| true) });
            (value, (pair.results.len() - ranked.len(), (ranked, image)))
        },
    );
    let (values, (cuts, (ranked, images))): (Vec<_>, (Vec<_>, (Vec<_>, Vec<_>))) = scored.collect();

    let value = mean(values).unwrap_or_default();
    let curve = Curve::of(ranked.concat(), job.images.iter().map(|pair| pair.truths.len()).sum());
    Score {
        classes: only_class(job, value, curve),
        images: images.into_iter().flatten().collect(),
        max_detections: cap,
        notes: cap_note(cap, cuts.iter().sum()),
        ..Score::new(job.metric, value)
    }
}
