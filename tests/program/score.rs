//! `score` and `convert`.

use std::fs;

use crate::{Desk, easy};

/// Two cats in one picture, of which the results find one. The class's name would lead out of a folder.
fn cats() -> Desk {
    let desk = Desk::new();
    desk.write("truth/a.txt", "../\x1b[2Jcat 40 40 20 20\n../\x1b[2Jcat 70 50 20 20\n");
    desk.write("results/a.txt", "../\x1b[2Jcat 0.9 40 40 20 20\n../\x1b[2Jcat 0.8 5 60 10 10\n");
    image::RgbImage::new(160, 90).save(desk.path("pictures/a.png")).unwrap();
    desk
}

#[test]
fn the_output_names_the_metric_and_stays_text() {
    let desk = cats();
    let table = desk.ok("score truth results --pairs").stdout;
    assert!(
        table.ends_with(
            "best cut at confidence 0.9: precision 1.0000, recall 0.5000, F1 0.6667\nvoc at IoU 0.5: 0.5000\n"
        ),
        "{table}"
    );
    assert!(!table.contains('\x1b') && table.contains("missed"), "{table}");
    let json = &desk.ok("score truth results --metric voc07 --iou 0.7 --format json").lines()[0];
    assert_eq!(
        (&json["metric"], &json["iou"], &json["classes"]["../\x1b[2Jcat"]),
        (&"voc07".into(), &0.7.into(), &(6.0 / 11.0).into())
    );
    desk.write("empty.json", "");
    assert_eq!(desk.ok("score truth empty.json --format json").lines()[0]["value"], 0.0);
    desk.fails("score truth results --iou 50", 2, "--iou");
    desk.fails("score truth truth", 1, "a.txt:1: a box has no confidence");
    desk.fails("score truth results --metric pixel", 1, "--sizes or --images");
}

#[test]
fn the_contests_files_show_their_pairs_and_kinds() {
    let desk = Desk::new();
    desk.write("a_groundtruth.txt", "2 \r\n0 0 10 10 7\r\n20 0 30 10 7");
    desk.write("mine.txt", "2\n20 0 30 10 0 1\n50 0 60 10 0 0\n");
    let ended = desk.ok("score a_groundtruth.txt mine.txt");
    for row in [
        "1 20 0 30 10 0* 2 20 0 30 10 7 1.00 right",
        "- 1 0 0 10 10 7 - missed",
        "a 50.0 1 7 2 0 2 1 0.500 0.500 0.500",
    ] {
        assert!(ended.table().iter().any(|words| words.join(" ") == row), "{row}: {}", ended.stdout);
    }
    assert!(ended.stdout.ends_with("alcon: 50.0  (junk 50.0%, counts right in 1 of 1 image)\n"));
}

#[test]
fn plots_and_overlays_stay_in_their_folder() {
    let desk = cats();
    desk.ok("score truth results --images pictures --plots plots/voc");
    assert_eq!(
        (desk.files_in("plots"), desk.files_in("plots/voc")),
        (vec!["voc".to_string()], vec!["IoU".to_string(), "_.__[2Jcat.png".into()])
    );
    assert_eq!(desk.picture("plots/voc/_.__[2Jcat.png").dimensions(), (640, 480));

    let printed = desk.ok("score truth results --metric pr-auc --images pictures --plots auc").stdout;
    assert!(printed.starts_with("a: 1.0000\n"), "{printed}");
    assert_eq!(desk.text("auc/ranked.csv").lines().nth(1), Some("a,0.9,1.0000,1,0,1,0,1.0000,1.0000"));
    let overlay = desk.picture("auc/IoU/a.png");
    assert_eq!(
        [(60, 60), (59, 59), (90, 70)].map(|(x, y)| overlay.get_pixel(x, y).0),
        [[255, 0, 0, 255], [0, 0, 0, 255], [0, 0, 0, 255]]
    );

    desk.ok("score truth results --metric pixel --images pictures --plots maps");
    let map = desk.picture("maps/pixels/a.png");
    let strongest = |(x, y)| (0..3).max_by_key(|&channel| map.get_pixel(x, y)[channel]).unwrap();
    assert_eq!([(10, 65), (50, 50), (80, 60)].map(strongest), [0, 1, 2]);
}

#[test]
fn no_output_replaces_an_input() {
    let desk = cats();
    let before = desk.text("truth/a.txt");
    desk.fails("convert truth --to yolo --images pictures -o truth", 1, "one of the inputs");
    assert_eq!((desk.text("truth/a.txt"), desk.files_in("truth").len()), (before, 1));
    fs::rename(desk.path("pictures"), desk.path("IoU")).unwrap();
    desk.fails("score truth results --images IoU --plots .", 1, "one of the inputs");
}

#[test]
fn a_conversion_keeps_the_score_and_tells_what_it_drops() {
    let desk = cats();
    for (to, output) in [("coco", "r.json"), ("voc", "voc"), ("yolo", "yolo"), ("csv", "r.csv"), ("signate", "r.tsv")] {
        desk.ok(&format!("convert results --to {to} --images pictures -o {output}"));
        let score = desk.ok(&format!("score truth {output} --images pictures --ignore-classes --format json"));
        assert_eq!(score.lines()[0]["value"], 0.5, "{to}");
    }
    assert!(desk.ok("convert r.json --to alcon -o contest").stderr.contains("drops the confidence of 2 boxes"));
    assert_eq!(desk.text("contest/a_groundtruth.txt"), "2\n40 40 60 60 0\n5 60 15 70 0\n");
}

#[test]
fn found_objects_score_as_their_export_and_come_back_as_truth() {
    let desk = Desk::new();
    desk.scene("photos/a", easy(1));
    desk.ok("detect photos --format json -o found.jsonl");
    for (format, extension) in [("coco", ".json"), ("csv", ".csv"), ("yolo", ""), ("voc", "")] {
        desk.ok(&format!("convert photos --to {format} -o truth-{format}{extension}"));
        desk.ok(&format!("detect photos --format {format} -o {format}{extension}"));
        let [direct, exported] = ["found.jsonl".into(), format!("{format}{extension}")].map(|results| {
            let line =
                format!("score truth-{format}{extension} {results} --metric pixel --images photos --format json");
            desk.ok(&line).lines()[0]["value"].as_f64().unwrap()
        });
        assert!(direct == exported && direct > 0.9, "{format}: {direct} and {exported}");
        desk.fails(
            &format!("score truth-{format}{extension} {format}{extension} --metric voc --images photos"),
            1,
            "--match-labels",
        );
    }
    desk.ok("convert voc --to alcon -o corrected");
    assert_eq!(desk.ok("score corrected found.jsonl --format json").lines()[0]["value"], 100.0);
}
