//! What every target checks: reading never panics, and whatever is read can be written, read back and scored.

use std::path::Path;

use alcon_boxes::{BoxFormat, Dataset, Export, Format, ReadOptions, Role, Sizes, read_bytes};
use alcon_score::{ClassRule, Metric, Options};

/// Keeps all work on the fuzzer's thread, where coverage is repeatable.
pub fn init() {
    let _ = rayon::ThreadPoolBuilder::new().num_threads(1).use_current_thread().build_global();
}

/// Reads `bytes` as a file of this name. Their length picks the options, so that any file can be a seed.
pub fn exercise(name: &str, bytes: &[u8]) {
    let choice = bytes.len();
    let role = [Role::Truth, Role::Results, Role::Either][choice % 3];
    let options = ReadOptions {
        box_format: [None, Some(BoxFormat::Xywh), Some(BoxFormat::Xyxy), None][choice % 4],
        sizes: Sizes::default().or_else(|_| Ok(Some((64, 48)))),
        ..ReadOptions::default()
    };
    match read_bytes(Path::new(name), bytes, role, &options) {
        Ok(dataset) => {
            write_and_read_back(&dataset, choice);
            score_against_itself(&dataset, choice);
        }
        Err(error) => assert!(error.to_string().contains(name), "the error does not name the file: {error}"),
    }
}

fn write_and_read_back(dataset: &Dataset, choice: usize) {
    let exact = [(Format::Coco, "a.json"), (Format::Voc, "a.xml"), (Format::Csv, "a.csv"), (Format::Signate, "a.tsv")];
    let others = [Format::Yolo, Format::AlconTruth, Format::Text(BoxFormat::Xyxy)];
    let Some(&(format, name)) = exact.get(choice % 7) else {
        let export = Export::new(dataset, others[choice % 7 - exact.len()]);
        for (path, _) in export.iter().flat_map(|export| export.files(Path::new("out")).unwrap()) {
            assert_eq!(path.parent(), Some(Path::new("out")));
        }
        return;
    };
    let Ok(export) = Export::new(dataset, format) else { return };
    let Some(text) = export.text() else { return };
    match read_bytes(Path::new(name), text.as_bytes(), Role::Either, &ReadOptions::default()) {
        Ok(again) => assert_eq!(again.boxes().count(), dataset.boxes().count(), "{text}"),
        // A table of boxes under a pixel is taken for one of shares, and XML cannot hold control characters.
        Err(error) if ["numbers up to 1", "is empty"].iter().any(|known| error.to_string().contains(known)) => {}
        Err(error) => panic!("{error}\n{text}"),
    }
}

fn score_against_itself(dataset: &Dataset, choice: usize) {
    let metric = Metric::ALL[choice / 3 % Metric::ALL.len()];
    // The pixel metric takes time for each pixel, by design.
    if metric == Metric::Pixel
        && dataset.images.iter().any(|image| image.size.is_some_and(|(width, height)| width.max(height) > 999))
    {
        return;
    }
    let classes = [ClassRule::ByName, ClassRule::MatchLabels, ClassRule::Ignore][choice / 5 % 3];
    let options = Options { metric: Some(metric), classes, pairings: true, ..Options::default() };
    if let Ok(score) = alcon_score::score(dataset, dataset, &options) {
        let most = if metric.is_alcon() { 100.0 } else { 1.0 };
        assert!((0.0..=most + 1e-9).contains(&score.value), "{}", score.to_json());
    }
}
