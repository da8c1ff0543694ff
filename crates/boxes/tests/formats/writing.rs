use std::fs;
use std::io::Write;

use alcon_boxes::{Annotation, AtomicFile, BoxFormat, Dataset, Export, Format, Image, ReadOptions, Rect, Role};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::{boxes, options, read, sample};

const CLASSES: [&str; 6] = ["pen", "red cup", "<b>&amp;\"'", "=1+1,;", "日本語", "route 66"];
const IMAGES: [&str; 3] = ["-a.b.jpg", "b, \"c\".png", "写真.jpg"];

/// The first box is fixed, so that there is one. Each row has an image, a class, quarters of pixels and a percentage.
fn dataset(is_ranked: bool, rows: &[(usize, usize, [u16; 4], u8)]) -> Dataset {
    let mut dataset = Dataset::new(Format::Cvat);
    dataset.images = IMAGES.map(|name| Image { size: Some((200, 100)), ..Image::new(name) }).into();
    for &(image, class, quarters, percent) in [(0, 0, [41, 41, 9, 9], 50)].iter().chain(rows) {
        let rect = Rect::from_xywh(quarters.map(|quarter| f64::from(quarter) / 4.0));
        let confidence = is_ranked.then_some(f64::from(percent) / 100.0);
        dataset.images[image]
            .boxes
            .push(Annotation { confidence, ..Annotation::new(rect, dataset.classes.index(CLASSES[class])) });
    }
    dataset
}

fn round_trip(dataset: &Dataset, format: Format, output: &str) -> Dataset {
    let folder = tempfile::tempdir().unwrap();
    Export::new(dataset, format).unwrap().write(&folder.path().join(output)).unwrap();
    let box_format = if let Format::Text(box_format) = format { Some(box_format) } else { None };
    alcon_boxes::read(&folder.path().join(output), Role::Either, &ReadOptions { box_format, ..options() }).unwrap()
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 48, rng_seed: RngSeed::Fixed(2), ..ProptestConfig::default() })]

    #[test]
    fn formats_round_trip(is_ranked: bool, rows in prop::collection::vec((0..3usize, 0..6usize, [0..200u16, 0..200, 0..200, 0..200], 0..=100u8), 0..12)) {
        let dataset = dataset(is_ranked, &rows);
        let confidences = |dataset: &Dataset| Vec::from_iter(dataset.boxes().map(|one| one.confidence));
        let folders = [Format::Voc, Format::Yolo, Format::Text(BoxFormat::Xywh), Format::Text(BoxFormat::Xyxy)].map(|format| (format, "out"));
        for (format, output) in folders.into_iter().chain([(Format::Coco, "a.json"), (Format::Csv, "a.csv")]) {
            let again = round_trip(&dataset, format, output);
            prop_assert_eq!((boxes(&again), confidences(&again)), (boxes(&dataset), confidences(&dataset)), "{}", format);
            prop_assert_eq!(again.images.len(), IMAGES.len());
        }

        let signate = round_trip(&dataset, Format::Signate, "a.tsv");
        let with_boxes = |dataset: &Dataset| Vec::from_iter(dataset.images.iter().flat_map(|image| image.boxes.iter().map(|one| (image.name.clone(), one.rect, one.confidence))));
        prop_assert_eq!(with_boxes(&signate), with_boxes(&dataset));

        let alcon = round_trip(&dataset, Format::AlconTruth, "out");
        prop_assert!(alcon.boxes().map(|one| one.rect.corners()).eq(dataset.boxes().map(|one| one.rect.corners().map(f64::round))));
        prop_assert!(alcon.boxes().map(|one| one.class).eq(round_trip(&dataset, Format::Voc, "out").boxes().map(|one| one.class)));
    }
}

#[test]
fn the_detectors_boxes_are_one_wider_where_a_format_has_widths() {
    let found = read("a.jsonl", sample("json/detect.jsonl"), Role::Results).unwrap();
    let cases = [
        (Format::Coco, "a.json", "kind0", 51.0),
        (Format::Yolo, "out", "kind0", 51.0),
        (Format::Csv, "a.csv", "0", 51.0),
        (Format::Voc, "out", "kind0", 50.0),
        (Format::AlconResults, "out", "0", 50.0),
    ];
    for (format, output, class, far) in cases {
        assert_eq!(boxes(&round_trip(&found, format, output))[0], (class, [10.0, 20.0, far, far]), "{format}");
    }
}

#[test]
fn what_is_dropped_is_told() {
    let truth = read("a.txt", "pen 9.5 9 1 1 difficult", Role::Truth).unwrap();
    let notes = |format| Export::new(&truth, format).unwrap().notes.join("\n");
    assert_eq!(notes(Format::Voc), "");
    assert_eq!(notes(Format::Coco), "COCO JSON drops the difficult mark of 1 box");
    assert!(["fractions of a pixel", "0 = pen"].iter().all(|words| notes(Format::AlconTruth).contains(words)));
}

#[test]
fn names_stay_inside_the_folder_and_stay_text() {
    let mut dataset = dataset(false, &[(1, 3, [0; 4], 0)]);
    for (image, name) in dataset.images.iter_mut().zip(["../../up.jpg", "=cmd()", ".."]) {
        image.name = name.into();
    }
    let export = Export::new(&dataset, Format::Voc).unwrap();
    let paths: Vec<_> = export.files("out".as_ref()).unwrap().into_iter().map(|(path, _)| path).collect();
    assert_eq!(paths, ["up.xml", "=cmd().xml", "_..xml"].map(|name| std::path::Path::new("out").join(name)));
    assert!(Export::new(&dataset, Format::Csv).unwrap().text().unwrap().contains("\n'=cmd(),\"'=1+1,;\","));

    dataset.images[1].name = "other/UP.png".into();
    assert!(Export::new(&dataset, Format::Voc).unwrap_err().to_string().contains("would both be written"));
}

#[test]
fn an_unfinished_file_leaves_the_earlier_one() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("a.json");
    alcon_boxes::write_atomically(&path, "earlier").unwrap();
    let mut unfinished = AtomicFile::create(&path).unwrap();
    unfinished.write_all(&[0; 100_000]).unwrap();
    assert_eq!(fs::read_to_string(&path).unwrap(), "earlier");
    drop(unfinished);
    assert_eq!((fs::read_to_string(&path).unwrap(), fs::read_dir(&folder).unwrap().count()), ("earlier".into(), 1));
}
