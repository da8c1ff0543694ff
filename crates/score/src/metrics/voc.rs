//! PASCAL VOC: the mean over classes of the area under the smoothed curve, taken whole or at 11 points.

use super::mean_of_classes;
use crate::job::Job;
use crate::ranking::{RankedClass, rank};
use crate::rule::{Choice, Rule};
use crate::{Error, Metric, Score};

pub fn measure(job: &Job) -> Result<Score, Error> {
    let cap = job.options.max_detections;
    let rule = Rule::at_one_iou(job, Choice::Voc);
    let ranking = rank(job, &rule, job.options.pairings, |RankedClass { curve, .. }| {
        let ap = if job.metric == Metric::Voc07 { curve.hits.sampled_ap(10) } else { curve.hits.all_point_ap() };
        ((curve.truths() > 0).then_some(ap), curve)
    });
    mean_of_classes(job, ranking, cap)
}
