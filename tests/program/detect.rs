use std::fs;

use image::{Rgb, RgbImage};
use serde_json::Value;

use crate::{Desk, easy};

#[test]
fn json_holds_what_the_library_finds() {
    let desk = Desk::new();
    let scene = desk.scene("a", easy(1));
    let ended = desk.ok("detect a.png --level 2 --format json");
    let line = &ended.lines()[0];
    assert_eq!((line["image"].as_str(), &line["width"], &line["height"]), (Some("a.png"), &640.into(), &480.into()));
    assert!(line["seconds"].as_f64().unwrap() > 0.0);
    assert_eq!(ended.objects().len(), 6);
    assert_eq!(ended.objects(), alcon_detect::my_alg_level2(&scene.image).unwrap());
}

#[test]
fn the_table_has_a_row_a_kind() {
    let desk = Desk::new();
    desk.scene("a", easy(1));
    let ended = desk.ok("detect a.png");
    let starts: Vec<_> = ended.table().iter().map(|row| row[..3].join(" ")).collect();
    assert_eq!(starts, ["image kind count", "a.png 0 3", "a.png 1 3"]);
}

#[test]
fn a_folder_gives_the_same_lines_on_any_number_of_threads() {
    let desk = Desk::new();
    (0..5).for_each(|seed| drop(desk.scene(&format!("in/{seed}"), easy(seed))));
    let untimed = |threads| {
        let mut lines = desk.ok(&format!("detect in --format json --threads {threads}")).lines();
        lines.iter_mut().for_each(|line| line["seconds"] = Value::Null);
        lines
    };
    let one = untimed(1);
    assert_eq!(one.len(), 5);
    assert!([2, 7, 1_000_000].into_iter().all(|threads| one == untimed(threads)));
}

#[test]
fn a_bad_picture_is_reported_and_the_batch_goes_on() {
    let desk = Desk::new();
    desk.scene("b", easy(1));
    desk.write("a.png", &fs::read(desk.path("b.png")).unwrap()[..5000]);
    let ended = desk.fails("detect a.png b.png gone.png --format json", 1, "a.png: the file is truncated");
    assert_eq!(Vec::from_iter(ended.lines().iter().map(|line| line["error"].is_string())), [true, false, true]);
    assert_eq!(ended.stderr.lines().count(), 2);
}

#[test]
fn the_time_limit_gives_status_124_and_no_objects() {
    let desk = Desk::new();
    desk.scene("a", easy(1));
    let ended = desk.fails("detect a.png a.png --time-limit 0 --format json", 124, "a.png: not finished");
    assert_eq!(Vec::from_iter(ended.lines().iter().map(|line| line["objects"].to_string())), ["[]", "[]"]);
}

#[test]
fn level_1_takes_its_mask_by_name_or_from_beside_the_picture() {
    let desk = Desk::new();
    let mut mask = desk.scene("a", easy(2).level(alcon_scenes::Level::One)).mask();
    desk.fails("detect a.png -l 1", 1, "needs a mask");
    mask.save(desk.path("a_mask.png")).unwrap();
    let beside = desk.ok("detect a.png -l 1 --format json").objects();
    assert_eq!(beside.len(), 6);

    mask.iter_mut().for_each(|level| *level = u8::from(*level == 0));
    mask.save(desk.path("ones.png")).unwrap();
    let swapped = desk.ok("detect a.png -l 1 --mask ones.png --format json");
    assert!(swapped.objects() == beside && swapped.stderr.contains("ground is black"));

    image::GrayImage::new(8, 8).save(desk.path("small.png")).unwrap();
    desk.fails("detect a.png -l 1 --mask small.png", 1, "small.png: the mask is 8x8 but the picture is 640x480");
}

#[test]
fn wrong_options_give_status_2() {
    let desk = Desk::new();
    for option in ["--level 4", "--kinds 0", "--roi 1,2,3", "--roi 0,0,0,5", "--min-confidence 2", "--time-limit nan"] {
        desk.fails(&format!("detect a.png {option}"), 2, option.split(' ').next().unwrap());
    }
}

#[test]
fn pictures_of_nothing_give_no_objects() {
    let desk = Desk::new();
    for (width, height) in [(1, 1), (1, 5000), (5000, 1), (300, 200)] {
        RgbImage::from_pixel(width, height, Rgb([240; 3])).save(desk.path("a.png")).unwrap();
        assert_eq!(desk.ok("detect a.png --format json --draw drawn.png").objects(), []);
    }
}

#[test]
fn debug_saves_a_picture_a_stage() {
    let desk = Desk::new();
    desk.scene("a", easy(1));
    desk.ok("detect a.png --debug stages");
    let stages = desk.files_in("stages");
    assert!(stages.len() > 1 && stages[0].starts_with("a_01-"), "{stages:?}");
}
