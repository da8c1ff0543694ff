use alcon_boxes::Dataset;
use alcon_score::{Metric, Verdict};

use crate::{assert_close, dataset, score, spot};

/// Each class with the spots of its boxes, the representative's first.
fn scene(classes: &[(&str, &[u32])]) -> Dataset {
    dataset(&Vec::from_iter(
        classes.iter().flat_map(|&(class, spots)| spots.iter().map(move |&n| ("a", class, spot(n), 1.0))),
    ))
}

fn one_kind(boxes: impl IntoIterator<Item = [f64; 4]>) -> Dataset {
    dataset(&Vec::from_iter(boxes.into_iter().map(|corners| ("a", "0", corners, 1.0))))
}

#[test]
fn the_contests_worked_examples() {
    let desk = scene(&[("eraser", &[0, 1]), ("black pen", &[2, 3, 4]), ("red pen", &[5, 6])]);
    let found = scene(&[("0", &[0]), ("1", &[2, 3, 5]), ("2", &[4, 6, 20]), ("3", &[21, 1])]);
    let farm = scene(&[("sheep", &[0, 1, 2, 3, 4, 5, 6]), ("wolf", &[7, 8, 9, 10, 11, 12])]);
    let wolves = ("1", &[8, 9, 10, 11, 12, 6][..]);
    let (by_a_sheep, by_a_wolf) =
        (scene(&[("0", &[0, 1, 2, 3, 4, 5, 7]), wolves]), scene(&[("0", &[7, 0, 1, 2, 3, 4, 5]), wolves]));
    for (truth, results, expected) in
        [(&desk, &found, "47.6"), (&farm, &by_a_sheep, "84.6"), (&farm, &by_a_wolf, "38.5")]
    {
        // Every true object is paired here, so the kit agrees.
        for metric in [Metric::Alcon, Metric::AlconKit] {
            assert_eq!(format!("{:.1}", score(metric, truth, results).value), expected);
        }
    }

    let scored = score(Metric::Alcon, &desk, &found);
    assert_close(scored.figure("junk").unwrap(), 2.0 / 9.0);
    let (pens, results) = (&scored.images[0].kinds[0], &scored.images[0].results);
    assert_eq!((pens.name.as_str(), pens.label.as_deref(), pens.right, pens.boxes), ("black pen", Some("1"), 2, 3));
    assert_eq!(
        [2, 3, 6].map(|index| (results[index].verdict, results[index].partner)),
        [(Verdict::Right, Some(3)), (Verdict::WrongLabel, Some(5)), (Verdict::Unpaired, None)]
    );
}

#[test]
fn the_kit_is_strict_and_charges_a_miss_twice() {
    let truth = one_kind([spot(0)]);
    for on_the_limit in [[0.0, 0.0, 7.0, 10.0], [0.0, 0.0, 20.0, 10.0]] {
        assert_eq!(
            [Metric::Alcon, Metric::AlconKit].map(|metric| score(metric, &truth, &one_kind([on_the_limit])).value),
            [100.0, 0.0]
        );
    }
    let two = one_kind([spot(0), spot(1)]);
    assert_close(score(Metric::Alcon, &two, &truth).value, 200.0 / 3.0);
    assert_close(score(Metric::AlconKit, &two, &truth).value, 100.0 / 3.0);
}

#[test]
fn more_pairs_come_before_smaller_errors() {
    let shifted = |x: f64| [x, 0.0, x + 100.0, 100.0];
    let truth = one_kind((0..500).map(|n| shifted(25.0 * f64::from(n))));
    assert_eq!(score(Metric::Alcon, &truth, &one_kind((1..=500).map(|n| shifted(25.0 * f64::from(n))))).value, 100.0);
}

#[test]
fn a_pile_on_one_spot_is_paired() {
    let pile = |step: u32| {
        one_kind((0..1500).map(|n| f64::from(n * step % 11)).map(|jitter| [jitter, 0.0, 100.0, 100.0 + jitter]))
    };
    assert_eq!(score(Metric::Alcon, &pile(0), &pile(0)).value, 100.0);
    assert_eq!(score(Metric::Alcon, &pile(0), &pile(7)).value, 100.0);
    assert_eq!(score(Metric::Alcon, &pile(3), &pile(7)).value, 100.0);
}

#[test]
fn an_image_without_results_scores_0() {
    let truth = dataset(&[("a", "0", spot(0), 1.0), ("b", "0", spot(0), 1.0)]);
    let scored = score(Metric::Alcon, &truth, &one_kind([spot(0)]));
    assert_eq!((scored.value, scored.figure("count")), (50.0, Some(0.5)));
}
