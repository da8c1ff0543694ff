//! Discovery of repeated objects, on generated scenes.

mod accuracy;
mod oddities;
mod options;
mod properties;

use alcon_boxes::Dataset;
use alcon_detect::{Object, Options, detect};
use alcon_scenes::{Builder, Family, Level, Scene};
use alcon_score::Metric;
use image::RgbImage;

/// Two kinds with three copies each, apart on white.
fn easy(seed: u64) -> Builder {
    Scene::builder(seed).level(Level::Two).family(Family::Cutout).size(640, 480).kinds(2).copies(3)
}

fn objects(image: &RgbImage) -> Vec<Object> {
    detect(image, &Options::default()).unwrap().objects
}

/// The ALCON score, from 0 to 100.
fn score(truth: &[Object], found: &[Object]) -> f64 {
    let [truth, found] = [truth, found].map(|objects| Dataset::from_objects("scene", None, objects));
    let options = alcon_score::Options { metric: Some(Metric::Alcon), ..Default::default() };
    alcon_score::score(&truth, &found, &options).unwrap().value
}

/// The number of copies of each label.
fn counts(objects: &[Object]) -> Vec<usize> {
    objects.chunk_by(|a, b| a.label == b.label).map(<[Object]>::len).collect()
}

/// The true object whose centre lies nearest.
fn nearest<'a>(truth: &'a [Object], found: &Object) -> &'a Object {
    let distance = |other: &&Object| (other.center[0] - found.center[0]).hypot(other.center[1] - found.center[1]);
    truth.iter().min_by(|a, b| distance(a).total_cmp(&distance(b))).unwrap()
}
