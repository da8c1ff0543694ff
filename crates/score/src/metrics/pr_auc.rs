//! The area under the curve of each image's most confident detection against its first truth.

use alcon_boxes::{Rect, counted};

use super::only_class;
use crate::job::{Fate, Job};
use crate::masks::whole;
use crate::matching::falling;
use crate::overlap::{Measure, Shape};
use crate::{Curve, ImageScore, Score, Verdict};

pub fn measure(job: &Job) -> Score {
    let (mut ranked, mut images, mut count, mut crowded) = (Vec::new(), Vec::new(), 0, 0);
    for pair in job.images.iter().filter(|pair| !pair.truths.is_empty()) {
        count += 1;
        crowded += usize::from(pair.truths.len() > 1);
        let confidence = |index: usize| pair.results[index].confidence.unwrap_or_default();
        let top = (0..pair.results.len()).min_by_key(|&index| falling(confidence(index)));
        let truth = Rect::from_xywh(pair.truths[0].rect.xywh().map(|number| whole(number, job.truth.is_scaled)));
        let fate = top.map(|index| {
            let found = Rect::from_corners(
                pair.results[index].rect.corners().map(|number| whole(number, job.results.is_scaled)),
            );
            let iou = Shape::new(truth, Measure::PlusOne).iou(&Shape::new(found, Measure::PlusOne));
            let is_hit = Some(iou) >= job.iou;
            ranked.push((confidence(index), is_hit));
            (
                index,
                iou,
                Fate {
                    verdict: if is_hit { Verdict::Right } else { Verdict::Unpaired },
                    partner: is_hit.then_some((0, iou)),
                },
            )
        });
        if job.options.pairings {
            let mut fates = vec![Fate::IGNORED; pair.results.len()];
            fate.inspect(|&(index, _, fate)| fates[index] = fate);
            images.push(ImageScore {
                value: Some(fate.map_or(0.0, |(_, iou, _)| iou)),
                ..job.describe(pair, &fates, |index| index == 0)
            });
        }
    }
    let curve = Curve::of(ranked, count);
    let value = curve.hits.trapezoid_area();
    let note = format!("pr-auc takes only an image's first truth, and there are more in {}", counted(crowded, "image"));
    Score {
        classes: only_class(job, value, curve),
        images,
        notes: Vec::from_iter((crowded > 0).then_some(note)),
        ..Score::new(job.metric, value)
    }
}
