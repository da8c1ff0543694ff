use alcon_boxes::Dataset;
use alcon_score::{Metric, Options};

use crate::{assert_close, by, dataset, score, spot};

/// Four truths, and detections that go hit, miss, hit, hit, miss.
fn four_and_five() -> (Dataset, Dataset) {
    let found =
        [(0, 0.9), (9, 0.8), (1, 0.7), (2, 0.6), (2, 0.5)].map(|(n, confidence)| ("a", "cat", spot(n), confidence));
    (dataset(&[0, 1, 2, 3].map(|n| ("a", "cat", spot(n), 1.0))), dataset(&found))
}

#[test]
fn each_metric_sums_up_the_curve_in_its_own_way() {
    let (truth, results) = four_and_five();
    assert_close(score(Metric::Voc, &truth, &results).value, (1.0 + 0.75 + 0.75) / 4.0);
    assert_close(score(Metric::Voc07, &truth, &results).value, (3.0 + 5.0 * 0.75) / 11.0);
    assert_close(score(Metric::Coco, &truth, &results).value, (26.0 + 50.0 * 0.75) / 101.0);
    assert_close(score(Metric::Signate, &truth, &results).value, (1.0 + 2.0 / 3.0 + 0.75) / 4.0);
}

#[test]
fn the_best_cut_has_the_highest_f1() {
    let (truth, results) = four_and_five();
    let scored = alcon_score::score(&truth, &results, &Options { confidence: Some(0.8), ..by(Metric::Voc) }).unwrap();
    let figures =
        [scored.best_cut, scored.cut].map(|cut| cut.map(|cut| (cut.confidence, cut.precision, cut.recall, cut.f1)));
    assert_eq!(figures, [Some((0.6, 0.75, 0.75, 0.75)), Some((0.8, 0.5, 0.25, 1.0 / 3.0))]);
}

#[test]
fn voc_has_no_second_choice_where_the_others_do() {
    let square = [0.0, 0.0, 100.0, 100.0];
    let truth = dataset(&[("a", "cat", square, 1.0), ("a", "cat", [1.0, 0.0, 101.0, 100.0], 1.0)]);
    let results = dataset(&[("a", "cat", square, 0.9), ("a", "cat", square, 0.8)]);
    assert_eq!(
        [Metric::Voc, Metric::Coco, Metric::Signate].map(|metric| score(metric, &truth, &results).value),
        [0.5, 1.0, 1.0]
    );
}

#[test]
fn an_overlap_on_the_threshold_is_a_hit_except_for_signate() {
    let value = |metric, found| {
        let sides = [spot(0), found].map(|corners| dataset(&[("a", "cat", corners, 1.0)]));
        let scored = alcon_score::score(&sides[0], &sides[1], &Options { iou: Some(0.5), ..by(metric) }).unwrap();
        scored.figure("AP50").unwrap_or(scored.value)
    };
    assert_eq!([4.5, 4.49].map(|right| value(Metric::Voc, [0.0, 0.0, right, 10.0])), [1.0, 0.0]);
    assert_eq!([Metric::Coco, Metric::Signate].map(|metric| value(metric, [0.0, 0.0, 5.0, 10.0])), [1.0, 0.0]);
}

#[test]
fn detections_of_difficult_truths_and_crowds_are_dropped() {
    let mut truth = dataset(&[("a", "cat", spot(0), 1.0), ("a", "cat", spot(1), 1.0)]);
    let results = dataset(&[("a", "cat", spot(1), 0.9), ("a", "cat", spot(1), 0.8), ("a", "cat", spot(0), 0.7)]);
    assert!(score(Metric::Voc, &truth, &results).value < 1.0);
    truth.images[0].boxes[1].difficult = true;
    assert_eq!(score(Metric::Voc, &truth, &results).value, 1.0);
    truth.images[0].boxes[1].crowd = true;
    let coco = score(Metric::Coco, &truth, &results);
    assert_eq!(["AP", "APs", "APl", "AR1", "AR10"].map(|name| coco.figure(name).unwrap()), [1.0, 1.0, -1.0, 0.0, 1.0]);
}

#[test]
fn cocos_cap_is_told_and_can_be_raised() {
    let many = dataset(&Vec::from_iter((0..200).map(|n| ("a", "cat", spot(n), f64::from(n)))));
    let capped = score(Metric::Coco, &many, &many);
    assert_eq!(capped.figure("AR100"), Some(0.5));
    assert!(capped.notes[0].contains("cut 100 detections"), "{:?}", capped.notes);
    let raised = alcon_score::score(&many, &many, &Options { max_detections: Some(200), ..by(Metric::Coco) }).unwrap();
    assert_eq!((raised.value, raised.figure("ARs"), raised.notes.len()), (1.0, Some(1.0), 0));
}

#[test]
fn a_perfect_pr_auc_lacks_its_first_step() {
    let side = dataset(&["a", "b", "c", "d"].map(|image| (image, "ball", spot(0), 1.0)));
    assert_close(score(Metric::PrAuc, &side, &side).value, 0.75);
}

#[test]
fn pixels_are_walked_row_by_row() {
    let [truth, results] =
        [[1.0, 0.0, 3.9, 0.0], [-5.0, -5.0, 2.0, 0.5]].map(|corners| dataset(&[("a", "cat", corners, 1.0)]));
    let scored = score(Metric::Pixel, &truth, &results);
    assert_eq!(["IoU", "TP", "FP", "FN"].map(|name| scored.figure(name).unwrap()), [0.5, 2.0, 1.0, 1.0]);
    assert_close(scored.figure("AP").unwrap(), (0.5 + (0.5 + 2.0 / 3.0) / 2.0) / 2.0);
}
