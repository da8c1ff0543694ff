//! The area under the curve of each image's most confident detection against its first truth.

use alcon_boxes::{Rect, counted};

use super::only_class;
use crate::job::{Fate, Job};
use crate::numbers::{falling, whole};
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
        let (mut fates, mut iou) = (vec![Fate::IGNORED; pair.results.len()], 0.0);
        if let Some(index) = top {
            let found = pair.results[index].rect.corners().map(|number| whole(number, job.results.is_scaled));
            iou = Shape::new(truth, Measure::PlusOne).iou(&Shape::new(Rect::from_corners(found), Measure::PlusOne));
            let is_hit = Some(iou) >= job.iou;
            ranked.push((confidence(index), is_hit));
            fates[index] =
                if is_hit { Fate { verdict: Verdict::Right, partner: Some((0, iou)) } } else { Fate::UNPAIRED };
        }
        if job.options.pairings {
            images.push(ImageScore { value: Some(iou), ..job.describe(pair, &fates, |index| index == 0) });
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
