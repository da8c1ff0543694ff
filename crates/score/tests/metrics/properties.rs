use alcon_boxes::Dataset;
use alcon_score::{Metric, Verdict};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::{by, dataset};

/// An image, a class, corners and a confidence. Fractions keep ties away.
type Drawn = (usize, usize, [f64; 4], f64);

fn boxes(most: usize) -> impl Strategy<Value = Vec<Drawn>> {
    let corners = [0.0..25.0, 0.0..25.0, 40.0..65.0, 40.0..65.0];
    let fixed = (0, 0, [0.0, 0.0, 50.0, 50.0], 0.5);
    prop::collection::vec((0..3usize, 0..3usize, corners, 0.0..1.0), 0..most)
        .prop_map(move |rest| [vec![fixed], rest].concat())
}

fn named(rows: &[Drawn], images: [&str; 3], classes: [&str; 3]) -> Dataset {
    dataset(&Vec::from_iter(
        rows.iter().map(|&(image, class, corners, confidence)| (images[image], classes[class], corners, confidence)),
    ))
}

fn plain(rows: &[Drawn]) -> Dataset {
    named(rows, ["a", "b", "c"], ["x", "y", "z"])
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 64, rng_seed: RngSeed::Fixed(3), ..ProptestConfig::default() })]

    /// Sets of 250 reach the R-tree, whose order must not matter either.
    #[test]
    fn order_and_names_do_not_change_a_score(truth in prop_oneof![boxes(12), boxes(250)], results in boxes(40)) {
        let [mut other_truth, mut other_results] = [&truth, &results].map(|rows| named(rows, ["q", "p", "o"], ["3", "2", "1"]));
        other_results.images.reverse();
        other_results.images.iter_mut().for_each(|image| image.boxes.reverse());
        for metric in Metric::ALL {
            // pr-auc reads an image's first truth.
            let mut reordered = other_truth.clone();
            reordered.images.iter_mut().filter(|_| metric != Metric::PrAuc).for_each(|image| image.boxes.reverse());
            let [first, second] = [(&plain(&truth), &plain(&results)), (&reordered, &other_results)].map(|(truth, results)| crate::score(metric, truth, results).value);
            prop_assert!((first - second).abs() < 1e-9, "{}: {} and {}", metric, first, second);
            other_truth.images.rotate_left(1);
        }
    }

    #[test]
    fn pairs_are_mutual_and_a_side_scores_full_against_itself(truth in boxes(20), results in boxes(20)) {
        for metric in Metric::ALL {
            let options = alcon_score::Options { pairings: true, ..by(metric) };
            for image in alcon_score::score(&plain(&truth), &plain(&results), &options).unwrap().images {
                for (index, result) in image.results.iter().enumerate().filter(|(_, result)| result.verdict == Verdict::Right) {
                    prop_assert_eq!(image.truths[result.partner.unwrap()].partner, Some(index));
                }
            }
            let full = if metric.is_alcon() { 100.0 } else { 1.0 };
            prop_assert!(metric == Metric::PrAuc || (crate::score(metric, &plain(&truth), &plain(&truth)).value - full).abs() < 1e-9);
        }
    }

    #[test]
    fn pixel_counts_agree_with_a_bitmap(truth in boxes(6), results in boxes(6)) {
        let covers = |rows: &[Drawn], image: usize, x: f64, y: f64| {
            rows.iter().any(|row| row.0 == image && matches!(row.2.map(f64::trunc), [x1, y1, x2, y2] if x1 <= x && x <= x2 && y1 <= y && y <= y2))
        };
        let pixels = (0..3).flat_map(|image| (0..70 * 70).map(move |at| (image, f64::from(at % 70), f64::from(at / 70))));
        let states: Vec<_> = pixels.map(|(image, x, y)| (covers(&truth, image, x, y), covers(&results, image, x, y))).collect();
        let scored = crate::score(Metric::Pixel, &plain(&truth), &plain(&results));
        for (name, state) in [("TP", (true, true)), ("FP", (false, true)), ("FN", (true, false))] {
            prop_assert_eq!(scored.figure(name), Some(states.iter().filter(|&&own| own == state).count() as f64));
        }
    }
}
