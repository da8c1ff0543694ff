//! `alcon generate`.

use std::fs;

use image::{Rgba, RgbaImage};

use crate::Desk;

const SMALL: &str = "generate --size 320x240 --family card";

#[test]
fn the_truth_file_holds_the_listed_objects_and_the_mask_their_pixels() {
    let desk = Desk::new();
    let objects = desk.ok(&format!("{SMALL} -l 1 --image-format ppm --templates kinds -o new --format json")).objects();
    let stem = "card-L1-s0-000";
    assert_eq!(desk.files_in("new"), [".ppm", "_groundtruth.txt", "_mask.pgm"].map(|end| format!("{stem}{end}")));
    assert_eq!(desk.files_in(&format!("kinds/{stem}")), ["0.png", "1.png"]);
    assert!(fs::read(desk.path(&format!("new/{stem}.ppm"))).unwrap().starts_with(b"P6"));

    let truth = desk.text(&format!("new/{stem}_groundtruth.txt"));
    let numbers: Vec<u32> = truth.split_whitespace().map(|word| word.parse().unwrap()).collect();
    let rows = objects.iter().flat_map(|it| <[u32; 4]>::from(it.bounds).into_iter().chain([it.label]));
    assert_eq!(numbers, [objects.len() as u32].into_iter().chain(rows).collect::<Vec<_>>());
    let mask = desk.picture(&format!("new/{stem}_mask.pgm"));
    assert!(objects.iter().all(|it| mask[(it.center[0] as u32, it.center[1] as u32)][0] == 0));
    assert_eq!(mask[(0, 0)][0], 255);
}

#[test]
fn a_seed_gives_the_same_files_on_any_threads_and_shares_none_with_the_next() {
    let desk = Desk::new();
    let contents = |options: &str, folder: &str| -> Vec<_> {
        desk.ok(&format!("{SMALL} -l 3 --count 3 {options} -o {folder}"));
        desk.files_in(folder).iter().map(|name| fs::read(desk.path(&format!("{folder}/{name}"))).unwrap()).collect()
    };
    let first = contents("--seed 1 --threads 1", "a");
    assert!(first.len() == 6 && first == contents("--seed 1 --threads 2", "b"));
    assert!(contents("--seed 2", "c").iter().all(|file| !first.contains(file)));
}

#[test]
fn the_users_cutouts_are_drawn_and_a_bad_one_is_named() {
    let desk = Desk::new();
    RgbaImage::from_pixel(40, 20, Rgba([200, 0, 0, 255])).save(desk.path("mine/red.png")).unwrap();
    let line = "generate -l 1 --size 320x240 --objects mine -o new --format json";
    let [x, y] = desk.ok(line).objects()[0].center;
    assert_eq!(desk.picture("new/cutout-L1-s0-000.png")[(x as u32, y as u32)].0, [200, 0, 0, 255]);

    RgbaImage::new(9, 9).save(desk.path("mine/clear.png")).unwrap();
    desk.fails(line, 1, "clear.png: the cut-out is transparent");
}

#[test]
fn what_cannot_be_drawn_is_refused() {
    let desk = Desk::new();
    desk.write("file", "kept");
    desk.fails("generate -l 2 -o file", 1, "it is a file");
    desk.fails("generate -l 2 --size 9000x9000 -o new", 2, "64 megapixels");
    desk.fails("generate -l 3 --kinds 21 -o new", 2, "21 kinds");
    desk.fails("generate -l 2 --total 500 --object-size 300 -o new", 1, "do not fit");
    assert!(desk.files_in("new").is_empty() && desk.text("file") == "kept");
}
