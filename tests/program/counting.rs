use alcon_boxes::Object;

use crate::{Desk, easy};

fn shelf() -> Desk {
    let desk = Desk::new();
    for (seed, copies) in [(1, 2), (2, 3), (3, 4)] {
        desk.scene(&format!("in/{seed}"), easy(seed).pool(5, 2).copies(copies));
    }
    desk
}

#[test]
fn same_kinds_gives_one_table_one_csv_and_one_sheet() {
    let desk = shelf();
    desk.write("in/4.png", "spoilt");
    let ended = desk.fails("detect in --same-kinds --counts stock.csv --draw drawn --crops kinds", 1, "in/4.png");
    let rows = ["image,kind 0,kind 1,total", "in/1.png,2,2,4", "in/2.png,3,3,6", "in/3.png,4,4,8"];
    assert_eq!(desk.text("stock.csv"), rows.join("\n") + "\nin/4.png,failed,failed,failed\ntotal,9,9,18\n");
    assert_eq!(ended.table().last().unwrap(), &["total", "9", "9", "18"]);
    assert_eq!(desk.files_in("drawn"), ["1_result.png", "2_result.png", "3_result.png", "kinds.png"]);
    assert_eq!(desk.files_in("kinds"), ["kind-0.png", "kind-1.png"]);
}

#[test]
fn renamed_crops_are_found_by_name() {
    let desk = Desk::new();
    desk.scene("a", easy(4));
    desk.ok("detect a.png --crops kinds");
    assert!(desk.picture("kinds/kind-0.png").pixels().any(|pixel| pixel[3] == 0));
    for (label, name) in ["=bolt", "ねじ"].iter().enumerate() {
        std::fs::rename(desk.path(&format!("kinds/kind-{label}.png")), desk.path(&format!("kinds/{name}.png")))
            .unwrap();
    }
    let line = &desk.ok("find kinds a.png --format json --counts stock.csv").lines()[0];
    let mut names: Vec<_> =
        line["objects"].as_array().unwrap().iter().map(|found| found["name"].as_str().unwrap()).collect();
    names.sort_unstable();
    assert_eq!(names, [["=bolt"; 3], ["ねじ"; 3]].concat());
    assert_eq!(desk.text("stock.csv"), "\u{feff}image,'=bolt,ねじ,total\na.png,3,3,6\ntotal,3,3,6\n");
}

#[test]
fn expect_names_each_picture_whose_count_differs() {
    let desk = shelf();
    desk.ok("detect in/2.png --expect 6");
    let complaints = desk.fails("detect in --expect 6", 3, "in/1.png: expected 6 objects, found 4").stderr;
    assert!(complaints.contains("in/3.png") && !complaints.contains("in/2.png"));
}

#[test]
fn a_region_keeps_the_coordinates_of_the_whole_picture() {
    let desk = Desk::new();
    let scene = easy(1).render().unwrap();
    let mut twice = image::RgbImage::new(1280, 480);
    [0, 640].into_iter().for_each(|left| image::imageops::replace(&mut twice, &scene.image, left, 0));
    twice.save(desk.path("a.png")).unwrap();
    let lefts = |x: u32| {
        let objects = desk.ok(&format!("detect a.png --roi {x},0,640,480 --format json")).objects();
        Vec::from_iter(objects.iter().map(|object| object.bounds.x1 - x))
    };
    assert_eq!((lefts(640).len(), lefts(640)), (6, lefts(0)));
    desk.fails("detect a.png --roi 2000,0,10,10", 1, "outside the picture");
}

#[test]
fn rare_kinds_and_doubtful_objects_can_be_left_out() {
    let desk = Desk::new();
    desk.scene("a", easy(3).one_offs(1));
    let found = |options: &str| desk.ok(&format!("detect a.png --format json {options}")).objects();
    let all = found("");
    assert_eq!((all.len(), found("--min-copies 2").len(), found("--min-copies 4").len()), (7, 6, 0));
    let surest = all.iter().map(|object| object.confidence).fold(0.0, f64::max);
    let count_sure = |objects: &[Object]| objects.iter().filter(|object| object.confidence >= surest).count();
    let kept = found(&format!("--min-confidence {surest}"));
    assert!(kept.len() < all.len() && kept.len() == count_sure(&all), "{kept:?}");
}
