//! Floors under the score, for each kind of picture that has gone wrong before.

use alcon_detect::{my_alg_level1, my_alg_level2, my_alg_level3};
use alcon_scenes::{Builder, Family, Ground, Layout, Level, Scene};
use image::{GrayImage, Rgb, RgbImage};

use crate::{counts, nearest, objects, score};

/// The mean score over three seeds, with no level given.
fn mean_score(builder: Builder) -> f64 {
    let one = |seed| {
        let scene = builder.clone().seed(seed).render().unwrap();
        score(&scene.objects, &objects(&scene.image))
    };
    (1..=3).map(one).sum::<f64>() / 3.0
}

#[track_caller]
fn assert_reaches(floor: f64, builder: Builder) {
    let mean = mean_score(builder);
    assert!(mean >= floor, "the mean score is {mean:.1}, under {floor}");
}

fn photo(family: Family, ground: Ground, layout: Layout) -> Builder {
    Scene::builder(0).photo(true).family(family).ground(ground).layout(layout).one_offs(0).cut_by_border(false)
}

#[track_caller]
fn assert_level_1_is_exact(family: Family, seed: u64) {
    let scene = Scene::builder(seed).level(Level::One).family(family).render().unwrap();
    let found = my_alg_level1(&scene.image, &scene.mask()).unwrap();
    assert_eq!(score(&scene.objects, &found), 100.0, "{family:?}");
    for object in &found {
        assert_eq!(object.bounds, nearest(&scene.objects, object).bounds, "{family:?}");
    }
}

#[test]
fn level_1_is_exact_in_every_family() {
    Family::CONTEST.iter().for_each(|&family| assert_level_1_is_exact(family, 21));
}

#[test]
fn a_needle_in_the_mask_is_an_object() {
    assert_level_1_is_exact(Family::Mixed, 101_000_008);
    assert_level_1_is_exact(Family::Mixed, 102_000_007);
}

#[test]
fn a_small_faint_object_of_the_mask_is_found() {
    let is_in = |x: u32, y: u32, row: u32, radius: u32| (x % 200).abs_diff(100).max(y.abs_diff(row)) < radius;
    let level = |x, y| if is_in(x, y, 100, 60) { 20 } else { 200 - 4 * u8::from(is_in(x, y, 250, 15)) };
    let image = RgbImage::from_fn(600, 300, |x, y| Rgb([level(x, y); 3]));
    let mask = GrayImage::from_fn(600, 300, |x, y| [255 * u8::from(level(x, y) == 200)].into());
    assert_eq!(counts(&my_alg_level1(&image, &mask).unwrap()), [3, 3]);
}

#[test]
fn level_2_holds_in_every_family() {
    let one = |&family: &Family| {
        let scene = Scene::builder(22).level(Level::Two).family(family).render().unwrap();
        score(&scene.objects, &my_alg_level2(&scene.image).unwrap())
    };
    let scores: Vec<f64> = Family::CONTEST.iter().map(one).collect();
    assert!(scores.iter().sum::<f64>() >= 97.0 * scores.len() as f64, "{scores:?}");
}

#[test]
fn heaps_hold_in_every_family() {
    let one = |&family: &Family| {
        let scene = Scene::builder(23).level(Level::Three).family(family).render().unwrap();
        score(&scene.objects, &my_alg_level3(&scene.image).unwrap())
    };
    let scores: Vec<f64> = Family::CONTEST.iter().map(one).collect();
    assert!(scores.iter().sum::<f64>() >= 84.0 * scores.len() as f64, "{scores:?}");
}

#[test]
fn one_glyph_separates_kinds_in_a_heap() {
    assert_reaches(88.0, Scene::builder(0).family(Family::Tile));
}

#[test]
fn dirt_makes_no_kind() {
    assert_reaches(90.0, Scene::builder(0).family(Family::Card).layout(Layout::Apart).damage(0.5).kinds(3).copies(4));
}

#[test]
fn a_busy_ground_is_not_counted() {
    for ground in [Ground::Wood, Ground::Cloth, Ground::Mottled] {
        assert_reaches(88.0, Scene::builder(0).family(Family::Card).ground(ground));
    }
}

#[test]
fn a_tray_is_ground() {
    assert_reaches(85.0, photo(Family::Token, Ground::Tray, Layout::Apart));
}

#[test]
fn touching_discs_are_not_counted_in_pairs() {
    for layout in [Layout::Touching, Layout::Rows] {
        let scene = photo(Family::Token, Ground::White, layout).seed(5).kinds(1).copies(24).render().unwrap();
        // Glare may still give one of them a kind of its own.
        let counts = counts(&objects(&scene.image));
        assert!(counts.iter().sum::<usize>() == 24 && counts[0] >= 23, "{layout:?}: {counts:?}");
    }
}

#[test]
fn perspective_does_not_split_a_kind() {
    assert_reaches(90.0, photo(Family::Letter, Ground::Dark, Layout::Apart).perspective(1.35));
}

#[test]
fn small_objects_in_a_large_picture_are_found() {
    let scene = crate::easy(3).family(Family::Card).size(3000, 2000).object_size_px(60).copies(20).render().unwrap();
    assert_eq!(score(&scene.objects, &objects(&scene.image)), 100.0);
}

#[test]
fn things_of_any_sort_are_found_in_heaps() {
    assert_reaches(70.0, Scene::builder(0).family(Family::Oddment));
}

#[test]
fn legs_and_stems_of_the_grounds_colour_stay_in_the_box() {
    for (family, seed) in [(Family::Mixed, 2_000_007), (Family::Thin, 2_000_015)] {
        let scene = Scene::builder(seed).level(Level::Two).family(family).jpeg_quality(90).render().unwrap();
        assert_eq!(score(&scene.objects, &objects(&scene.image)), 100.0, "{seed}");
    }
}

#[test]
fn what_shows_beyond_another_object_stays_in_the_box() {
    assert_reaches(85.0, Scene::builder(0).family(Family::Thin));
}

#[test]
fn every_kind_of_a_large_heap_gets_its_turn() {
    let scene = Scene::builder(6).family(Family::Mixed).size(2600, 1950).kinds(10).total(150).render().unwrap();
    let score = score(&scene.objects, &objects(&scene.image));
    assert!(score >= 85.0, "{score}");
}

#[test]
fn a_blurred_crowd_is_counted() {
    let crowd = photo(Family::Tablet, Ground::Dark, Layout::Touching).size(800, 600).blur_sigma_px(1.2);
    let scene = crowd.seed(2).kinds(2).total(120).object_size_px(36).render().unwrap();
    assert_eq!(objects(&scene.image).len(), 120);
}

#[test]
fn a_faint_crowd_gets_a_closer_look() {
    let heaps = Scene::builder(24_000_000).level(Level::Three).family(Family::Page).size(3600, 2700);
    let scene = heaps.kinds(4).total(450).object_size_px(90).render().unwrap();
    let score = score(&scene.objects, &objects(&scene.image));
    assert!(score >= 80.0, "{score}");
}

#[test]
fn many_copies_tell_two_like_kinds_apart() {
    let crowd = Scene::builder(25_000_000).level(Level::Three).photo(true).family(Family::Flag).size(3200, 2400);
    let scene = crowd.layout(Layout::Touching).kinds(3).total(500).object_size_px(75).render().unwrap();
    assert_eq!(counts(&objects(&scene.image)), [167, 167, 166]);
}

#[test]
fn a_crowd_too_fine_for_the_first_look_is_not_one_object() {
    let crowd = photo(Family::Tablet, Ground::Dark, Layout::Touching).size(2400, 1800).object_size_px(26);
    let counts = counts(&objects(&crowd.seed(2_009_000_000).kinds(2).total(500).render().unwrap().image));
    // Its two kinds are much alike, and must not run together.
    assert!(counts.iter().sum::<usize>() <= 525 && counts.get(1).is_some_and(|&second| second >= 238), "{counts:?}");
}
