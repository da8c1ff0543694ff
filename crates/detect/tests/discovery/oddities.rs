//! Pictures that hold no objects.

use alcon_scenes::{Ground, Scene};
use image::{Rgb, RgbImage};
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg32;

use crate::objects;

fn noise(width: u32, height: u32) -> RgbImage {
    let mut random = Pcg32::seed_from_u64(1);
    RgbImage::from_fn(width, height, |_, _| Rgb(random.random()))
}

#[test]
fn a_bare_ground_has_no_objects() {
    let plain = [Ground::White, Ground::Wood, Ground::Cloth, Ground::Dark].map(|ground| (ground, 4));
    for (ground, seed) in plain.into_iter().chain((1..=12).map(|seed| (Ground::Mottled, seed))) {
        let scene = Scene::builder(seed).ground(ground).kinds(0).render().unwrap();
        assert_eq!(objects(&scene.image), [], "{ground:?}, seed {seed}");
    }
}

#[test]
fn noise_of_any_shape_has_no_objects() {
    for (width, height) in [(0, 0), (1, 1), (1, 5000), (5000, 1), (8, 8), (9, 5000), (60_000, 8), (640, 480)] {
        assert_eq!(objects(&noise(width, height)), [], "{width}x{height}");
    }
}

#[test]
fn a_fine_chequerboard_has_no_objects() {
    for side in [1, 4, 8] {
        let board = RgbImage::from_fn(800, 600, |x, y| Rgb([((x / side + y / side) % 2 * 255) as u8; 3]));
        assert_eq!(objects(&board), [], "{side}");
    }
}

#[test]
fn a_chequerboard_on_a_ground_is_searched_to_the_end() {
    let is_on_board = |x: u32, y: u32| (60..580).contains(&x) && (60..420).contains(&y);
    let grey = |x: u32, y: u32| if is_on_board(x, y) { ((x / 8 + y / 8) % 2 * 255) as u8 } else { 128 };
    let found = objects(&RgbImage::from_fn(640, 480, |x, y| Rgb([grey(x, y); 3])));
    let is_near_board = |[x1, y1, x2, y2]: [u32; 4]| is_on_board((x1 + x2) / 2, (y1 + y2) / 2);
    assert!(found.iter().all(|object| is_near_board(object.bounds.into())));
}
