use std::path::Path;

use alcon_boxes::{BoxFormat, Format, Names, Role, Sizes};

use crate::{boxes, read, read_folder, sample};

const NAMED: [&str; 2] = ["pen", "red cup"];
const NUMBERED: [&str; 2] = ["0", "1"];
const SAMPLES: [(&str, Format, [&str; 2]); 20] = [
    ("json/coco.json", Format::Coco, NAMED),
    ("json/coco-results.json", Format::Coco, ["7", "2"]),
    ("json/labelme.json", Format::LabelMe, NAMED),
    ("json/via1.json", Format::Via, NAMED),
    ("json/via-project.json", Format::Via, NAMED),
    ("json/detect.jsonl", Format::Detect, NUMBERED),
    ("json/detect-list.json", Format::Detect, NUMBERED),
    ("xml/voc.xml", Format::Voc, NAMED),
    ("xml/cvat.xml", Format::Cvat, NAMED),
    ("lines/text.txt", Format::Text(BoxFormat::Xywh), NAMED),
    ("lines/text-results.txt", Format::Text(BoxFormat::Xywh), NAMED),
    ("lines/relative-results.txt", Format::Yolo, NAMED),
    ("lines/yolo.txt", Format::Yolo, NUMBERED),
    ("lines/yolo-results.txt", Format::Yolo, NUMBERED),
    ("lines/alcon.txt", Format::AlconTruth, NUMBERED),
    ("lines/alcon-results.txt", Format::AlconResults, NUMBERED),
    ("lines/signate.tsv", Format::Signate, ["object"; 2]),
    ("lines/via.csv", Format::Via, NAMED),
    ("lines/open-images.csv", Format::OpenImages, NAMED),
    ("lines/plain.csv", Format::Csv, NAMED),
];

fn expected([first, second]: [&str; 2]) -> [(&str, [f64; 4]); 2] {
    [(first, [10.0, 20.0, 50.0, 50.0]), (second, [100.0, 25.0, 150.0, 75.0])]
}

#[test]
fn every_format_gives_the_same_boxes_however_it_was_saved() {
    for (name, format, classes) in SAMPLES {
        let text = sample(name);
        let utf16 = format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect();
        let saved = [
            text.clone(),
            format!("\u{feff}{text}"),
            text.replace('\n', "\r\n"),
            text.replace('\n', "\r"),
            text.replace('\n', " \n \n"),
        ];
        for bytes in saved.map(String::into_bytes).into_iter().chain([utf16]) {
            let dataset = read(&name.to_uppercase(), &bytes, Role::Either).unwrap();
            assert_eq!((dataset.format, boxes(&dataset)), (format, expected(classes).into()), "{name}");
        }
    }
}

#[test]
fn confidences_are_found_where_each_format_keeps_them() {
    let is_ranked = |name: &&str| {
        ["-results", "detect", "cvat", "signate"].iter().any(|part| name.contains(part)) && !name.contains("alcon")
    };
    for name in SAMPLES.map(|sample| sample.0).into_iter().filter(is_ranked) {
        let dataset = read(name, sample(name), Role::Results).unwrap();
        assert_eq!(Vec::from_iter(dataset.boxes().map(|one| one.confidence)), [Some(0.9), Some(0.5)], "{name}");
    }
    let last = read("a.txt", "pen 10 20 40 30 0.9\nred cup 100 25 50 50 0.5", Role::Results).unwrap();
    assert_eq!(boxes(&last), expected(NAMED));
}

#[test]
fn a_table_survives_a_spreadsheet() {
    let plain = sample("lines/plain.csv");
    let quoted = sample("lines/via.csv").replace(",\"{", ", \"{");
    let forms = [
        plain.replace(',', ";"),
        plain.replace(',', "\t"),
        plain.replace(',', ", "),
        plain.replace("xmin", "X Min"),
        format!("sep=,\nMy boxes\n\n{plain},,,\n"),
        quoted,
    ];
    for text in forms {
        assert_eq!(boxes(&read("a.csv", &text, Role::Truth).unwrap()), expected(NAMED), "{text}");
    }
}

#[test]
fn a_shapes_type_is_read_in_any_letter_case() {
    for name in ["json/labelme.json", "json/via1.json"] {
        let text = sample(name).replace("\"rect", "\" RECT");
        assert_eq!(boxes(&read(name, text, Role::Truth).unwrap()), expected(NAMED));
    }
}

#[test]
fn a_class_may_end_in_a_number() {
    let truth = read("a.txt", "route 66 9 9 1 1\npen 9 9 1 1 difficult", Role::Truth).unwrap();
    assert_eq!(
        Vec::from_iter(truth.boxes().map(|one| (truth.classes.name(one.class), one.difficult))),
        [("route 66", false), ("pen", true)]
    );
    assert_eq!(boxes(&read("a.txt", "route 66 1 9 9 1 1", Role::Results).unwrap())[0].0, "route 66");
}

#[test]
fn accents_are_one_however_they_are_stored() {
    let dataset = read("cafe\u{301}.txt", "the\u{301}\0 9 9 1 1\nth\u{e9} 9 9 1 1", Role::Truth).unwrap();
    assert_eq!((dataset.images[0].key(), dataset.classes.names()), ("caf\u{e9}", &["th\u{e9}".to_string()][..]));
}

#[test]
fn bytes_that_are_not_utf8_matter_only_in_a_name() {
    let latin1 = |text: String| text.chars().map(|c| c as u8).collect::<Vec<_>>();
    let voc = sample("xml/voc.xml");
    assert_eq!(
        boxes(&read("a.xml", latin1(voc.replace("a comment", "\u{e9}")), Role::Truth).unwrap()),
        expected(NAMED)
    );
    assert!(read("a.xml", latin1(voc.replace("pen", "p\u{e9}n")), Role::Truth).unwrap_err().contains("not UTF-8"));
}

#[test]
fn a_long_coco_list_is_read_whole_even_where_its_text_looks_like_entries() {
    for extra in ["", r#", "note": "}, {", "parts": [{}, {}, {}]"#] {
        let entry = |n| {
            format!(r#"{{"image_id": {}, "category_id": {}, "bbox": [{n}, 0, 1, 1], "score": 1{extra}}}"#, n % 7, n % 3)
        };
        let list = format!("[{}]", (0..20_000).map(entry).collect::<Vec<_>>().join(",\n"));
        let dataset = read_folder(&[("a.json", &list)], Role::Results).unwrap();
        let wanted = (0..7).flat_map(|image| (image..20_000).step_by(7)).map(|n| ((n % 3).to_string(), f64::from(n)));
        assert!(boxes(&dataset).into_iter().map(|(class, corners)| (class.to_string(), corners[0])).eq(wanted));
        let broken = list.replace("[19000, 0, 1,", "[19000, 0, -1,");
        assert!(read_folder(&[("a.json", &broken)], Role::Results).unwrap_err().contains("a.json:19001: "));
    }
}

#[test]
fn a_folder_is_read_without_its_other_files() {
    let yolo = sample("lines/yolo.txt");
    let files = [
        ("a.txt", &*yolo),
        ("b.txt", ""),
        ("classes.txt", "pen\nred cup\n"),
        ("._a.txt", "\0\0"),
        ("README.txt", "hello"),
        ("a.jpg", ""),
    ];
    let dataset = read_folder(&files, Role::Truth).unwrap();
    assert_eq!((dataset.images.len(), boxes(&dataset)), (2, expected(NAMED).into()));

    let contest = [("a_groundtruth.txt", &*sample("lines/alcon.txt")), ("a.txt", &sample("lines/alcon-results.txt"))];
    for (role, format) in [(Role::Truth, Format::AlconTruth), (Role::Results, Format::AlconResults)] {
        let dataset = read_folder(&contest, role).unwrap();
        assert_eq!((dataset.format, dataset.images.len(), dataset.images[0].key()), (format, 1, "a"));
    }
}

#[test]
fn names_come_as_lines_or_as_yaml() {
    let forms = [
        ("a.names", "no\r\n1.10\r\n\r\n"),
        ("a.yaml", "nc: 2\nnames: [no, 1.10]"),
        ("a.yml", "names:\n  1: 1.10\n  0: no # why\n"),
    ];
    for (name, text) in forms {
        assert_eq!(
            Names::from_bytes(Path::new(name), text.as_bytes()).unwrap(),
            Names::from_iter(["no", "1.10"]),
            "{name}"
        );
    }
}

#[test]
fn sizes_come_with_or_without_a_header() {
    for text in [&*sample("lines/sizes.csv"), "desk,200,100", "Height;Width;File name\n100;200;x/desk.png"] {
        let options = alcon_boxes::ReadOptions {
            sizes: Sizes::from_bytes(Path::new("s.csv"), text.as_bytes()).unwrap(),
            ..Default::default()
        };
        let dataset =
            alcon_boxes::read_bytes(Path::new("desk.txt"), sample("lines/yolo.txt").as_bytes(), Role::Truth, &options);
        assert_eq!(boxes(&dataset.unwrap()), expected(NUMBERED), "{text}");
    }
}

#[test]
fn what_is_skipped_or_doubtful_is_told() {
    let stray = sample("json/coco.json").replace("2.0", "3");
    let nearly_corners = "pen 1 1 9 9\n".repeat(20) + "pen 9 9 1 1";
    let cases = [
        ("a.json", &*sample("json/labelme.json"), "\"circle\" are not boxes and were skipped: 1"),
        ("a.json", &sample("json/detect.jsonl"), "failed on 1 image: \"torn.jpg\""),
        ("a.json", &stray, "left out 1 annotation: `categories` lacks the ids \"3\""),
        ("a.txt", "Pen 9 9 1 1\npen 9 9 1 1", "differ only in letter case"),
        ("a.txt", &nearly_corners, "a.txt:21: this box cannot be corners"),
    ];
    for (name, text, note) in cases {
        let notes = read(name, text, Role::Truth).unwrap().notes;
        assert!(notes.iter().any(|own| own.contains(note)), "{note}: {notes:?}");
    }
}

#[test]
fn an_image_name_may_start_with_a_bracket() {
    for name in ["[1] desk.jpg", "{desk}.jpg", "<desk.jpg"] {
        let dataset = read("a.tsv", format!("{name}\t10\t20\t41\t31\n"), Role::Truth).unwrap();
        assert_eq!((&*dataset.images[0].name, boxes(&dataset)[0].1), (name, [10.0, 20.0, 51.0, 51.0]));
    }
}

#[test]
fn a_coco_id_may_be_a_float_in_quotes() {
    let [plain, quoted] = ["2.0", "\"2.0\""].map(|id| sample("json/coco.json").replace("2.0", id));
    let [plain, quoted] = [plain, quoted].map(|text| read("a.json", text, Role::Truth).unwrap());
    assert_eq!((boxes(&quoted).len(), boxes(&quoted)), (2, boxes(&plain)));
}
