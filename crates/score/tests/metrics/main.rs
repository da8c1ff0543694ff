//! The metrics through the public API, on cases small enough to work out by hand.

mod alcon;
mod lineup;
mod properties;
mod ranked;

use alcon_boxes::{Annotation, Dataset, Format, Image, Rect};
use alcon_score::{Metric, Options, Score};

/// One box: its image, its class, its corners and its confidence.
type Row<'a> = (&'a str, &'a str, [f64; 4], f64);

/// Images are 1000 by 1000. The first box of each class in an image is its representative.
fn dataset(rows: &[Row]) -> Dataset {
    let mut dataset = Dataset::new(Format::Voc);
    for &(name, class, corners, confidence) in rows {
        let index = dataset.images.iter().position(|image| image.name == name).unwrap_or_else(|| {
            dataset.images.push(Image { size: Some((1000, 1000)), ..Image::new(name) });
            dataset.images.len() - 1
        });
        let (class, boxes) = (dataset.classes.index(class), &mut dataset.images[index].boxes);
        let representative = boxes.iter().all(|earlier| earlier.class != class);
        boxes.push(Annotation {
            confidence: Some(confidence),
            representative,
            ..Annotation::new(Rect::from_corners(corners), class)
        });
    }
    dataset
}

/// The n-th of a row of squares that do not touch.
fn spot(n: u32) -> [f64; 4] {
    let x = 20.0 * f64::from(n);
    [x, 0.0, x + 10.0, 10.0]
}

fn by(metric: Metric) -> Options {
    Options { metric: Some(metric), ..Options::default() }
}

fn score(metric: Metric, truth: &Dataset, results: &Dataset) -> Score {
    alcon_score::score(truth, results, &by(metric)).unwrap()
}

#[track_caller]
fn assert_close(got: f64, expected: f64) {
    assert!((got - expected).abs() < 1e-12, "expected {expected}, got {got}");
}
