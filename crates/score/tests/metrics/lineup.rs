use alcon_boxes::{Dataset, Format};
use alcon_score::{ClassRule, Metric, Options};

use crate::{by, dataset, score, spot};

fn refusal(metric: Metric, truth: &Dataset, results: &Dataset) -> String {
    alcon_score::score(truth, results, &by(metric)).unwrap_err().to_string()
}

#[test]
fn sides_that_share_nothing_are_an_error_with_an_example_of_each() {
    let one = |image, class| dataset(&[(image, class, spot(0), 1.0)]);
    let message = refusal(Metric::Voc, &one("a.jpg", "cat"), &one("b", "cat"));
    assert_eq!(message, r#"no image names match: the truth has "a", the results have "b""#);
    let message = refusal(Metric::Voc, &one("x/a.jpg", "cat"), &one("a", "0"));
    assert!(message.starts_with(r#"no classes match: the truth has "cat", the results have "0""#), "{message}");
}

#[test]
fn sides_that_share_a_part_are_scored_with_notes() {
    let truth = dataset(&[("a", "cat", spot(0), 1.0), ("b", "dog", spot(0), 1.0)]);
    let scored = score(Metric::Voc, &truth, &dataset(&[("a", "cat", spot(0), 1.0), ("c", "hen", spot(0), 1.0)]));
    assert_eq!(scored.value, 0.5);
    let endings =
        [r#"2 images: "b""#, r#"count as false: "c""#, "decides the ranking", r#"mean: "hen""#, r#"2 classes: "dog""#];
    assert!(
        scored.notes.len() == 5 && scored.notes.iter().zip(endings).all(|(note, end)| note.ends_with(end)),
        "{:#?}",
        scored.notes
    );
}

#[test]
fn empty_truth_is_an_error_and_empty_results_score_0() {
    let (some, none) = (dataset(&[("a", "cat", spot(0), 1.0)]), dataset(&[]));
    for metric in Metric::ALL {
        assert!(refusal(metric, &none, &some).contains("the truth has no boxes"));
        assert_eq!(score(metric, &some, &none).value, 0.0);
    }
}

#[test]
fn two_images_of_one_name_are_an_error() {
    let twice = dataset(&[("x/a.jpg", "cat", spot(0), 1.0), ("y/a.png", "cat", spot(0), 1.0)]);
    assert!(refusal(Metric::Voc, &twice, &twice).contains("both stand for the image \"a\""));
}

#[test]
fn the_detectors_labels_never_stand_for_classes_unasked() {
    let truth = dataset(&[
        ("a", "0", spot(0), 1.0),
        ("a", "1", spot(1), 1.0),
        ("b", "0", spot(0), 1.0),
        ("b", "0", spot(1), 1.0),
    ]);
    // The labels are swapped in the first image, and split one class in the second.
    let mut results = dataset(&[
        ("a", "1", spot(0), 0.9),
        ("a", "0", spot(1), 0.8),
        ("b", "0", spot(0), 0.7),
        ("b", "1", spot(1), 0.6),
    ]);
    (results.format, results.has_arbitrary_labels) = (Format::Detect, true);
    assert!(refusal(Metric::Voc, &truth, &results).contains("--match-labels"));
    let value = |classes| alcon_score::score(&truth, &results, &Options { classes, ..by(Metric::Voc) }).unwrap().value;
    assert_eq!([ClassRule::Ignore, ClassRule::MatchLabels].map(value), [1.0, (2.0 / 3.0 + 1.0) / 2.0]);
}

#[test]
fn too_large_a_pile_is_refused() {
    let pile = dataset(&vec![("a", "cat", spot(0), 1.0); 30_000]);
    assert!(refusal(Metric::Voc, &pile, &pile).contains("pairs of boxes overlap"));
}
