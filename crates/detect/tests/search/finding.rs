//! What a search finds with no options.

use alcon_detect::{Cancel, FindOptions, Template};
use alcon_scenes::{Family, Ground, Level, Scene};
use image::{GrayImage, Luma, Rgb, RgbImage, imageops};
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64;

use crate::drawing::*;

fn three_hooks() -> [Part; 3] {
    [part(hook, 90.3, 80.6, 17.0), part(hook, 250.0, 200.0, -120.5), part(hook, 390.8, 110.1, 179.0)]
}

#[test]
fn reports_each_copy_once_with_its_box_best_first() {
    let found = search(&template(hook), &picture(&three_hooks()));
    assert_found(&found, &three_hooks());
    assert!(found.is_sorted_by(|a, b| a.confidence >= b.confidence));
    assert_eq!(found.iter().map(|object| object.representative).collect::<Vec<_>>(), [true, false, false]);
    let found = search(&template(hook), &picture(&[part(hook, 200.0, 100.0, 90.0)]));
    assert_eq!((found[0].bounds, found[0].scale), ([150, 50, 250, 150].into(), Some(1.0)));
}

#[test]
fn a_crop_finds_itself() {
    for seed in 0..6 {
        let image = Scene::builder(seed).ground(Ground::Wood).size(400, 300).total(8).render().unwrap().image;
        let mut rng = Pcg64::seed_from_u64(seed);
        for crop in 0..8 {
            let (width, height) = (rng.random_range(16..200), rng.random_range(16..200));
            let [x, y] =
                [400 - width, 300 - height].map(|last| if crop == 0 { last } else { rng.random_range(0..=last) });
            let found = search(&imageops::crop_imm(&image, x, y, width, height).to_image(), &image);
            let center = [f64::from(2 * x + width - 1) / 2.0, f64::from(2 * y + height - 1) / 2.0];
            let is_itself = found.first().is_some_and(|best| offset(best, center) < 0.2 && best.angle.abs() < 0.3);
            assert!(is_itself, "seed {seed}: {width}x{height} at {x},{y} gave {:?}", found.first());
        }
    }
}

#[test]
fn the_pose_is_good_to_a_twentieth_of_a_pixel_and_of_a_degree() {
    let (mut rng, template) = (Pcg64::seed_from_u64(1), template(hook));
    let (mut shifts, mut turns) = (0.0, 0.0);
    for seed in 0..16 {
        let [x, y, angle] = [70.0..90.0, 70.0..90.0, -180.0..180.0].map(|range| rng.random_range(range));
        let clean = draw_on(RgbImage::from_pixel(160, 160, Rgb(GROUND)), &[part(hook, x, y, angle)]);
        let found = search(&template, &exposed(clean, rng.random_range(0.6..1.2), seed));
        shifts += offset(&found[0], [x, y]).powi(2) / 16.0;
        turns += turn_between(found[0].angle, angle).powi(2) / 16.0;
    }
    assert!(shifts.sqrt() < 0.05 && turns.sqrt() < 0.05, "{} px, {} degrees", shifts.sqrt(), turns.sqrt());
}

#[test]
fn an_absent_part_gives_no_hit() {
    for (seed, ground) in (0..).zip(Ground::ALL) {
        let scene = Scene::builder(seed).level(Level::Three).family(Family::Poster).ground(*ground).render().unwrap();
        for shape in [hook, cross, ring, needle] {
            assert_eq!(search(&template(shape), &scene.image), [], "{ground:?}");
        }
    }
    let long_line = RgbImage::from_fn(480, 360, |_, y| Rgb(if (100..148).contains(&y) { INK } else { GROUND }));
    assert_eq!(search(&template(plate), &long_line), []);
    let thin_line = RgbImage::from_fn(480, 360, |_, y| Rgb(if (100..103).contains(&y) { INK } else { GROUND }));
    assert_eq!(search(&template(needle), &thin_line), []);
    assert_eq!(search(&template(disc), &picture(&[part(plate, 99.0, 99.0, 9.0), part(cross, 300.0, 200.0, 0.0)])), []);
}

#[test]
fn copies_that_overlap_are_all_kept() {
    let rings = [part(ring, 200.0, 180.0, 0.0), part(ring, 232.0, 185.0, 0.0)];
    assert_found(&search(&template(ring), &picture(&rings)), &rings);
    let needles = [part(needle, 200.0, 180.0, 20.0), part(needle, 200.0, 180.0, -60.0)];
    assert_found(&search(&template(needle), &picture(&needles)), &needles);
}

#[test]
fn a_symmetric_template_is_reported_once_at_its_least_turn() {
    let cases: [(Shape, f64, f64); 4] =
        [(hook, 360.0, 110.0), (plate, 180.0, -70.0), (cross, 90.0, 20.0), (disc, 0.0, 0.0)];
    for (shape, period, angle) in cases {
        assert_eq!(Template::new(&template(shape), None, &FindOptions::default()).unwrap().period(), period);
        let found = search(&template(shape), &picture(&[part(shape, 200.4, 150.0, 110.0)]));
        assert_found(&found, &[part(shape, 200.4, 150.0, angle)]);
    }
}

#[test]
fn a_small_mark_settles_which_way_round() {
    let shapes: [Shape; 2] =
        [|x, y| plate(x, y) && (x - 30.0).hypot(y - 14.0) > 3.0, |x, y| cross(x, y) && (x - 30.0).hypot(y) > 3.0];
    for shape in shapes {
        let parts =
            [0, 1, 2, 3].map(f64::from).map(|n| part(shape, 70.0 + 110.0 * n, 90.0 + 50.3 * n, 93.0 * n - 150.0));
        assert_found(&search(&template(shape), &picture(&parts)), &parts);
    }
}

#[test]
fn finds_copies_that_are_covered_blurred_dim_or_cut() {
    let (template, whole) = (template(hook), [part(hook, 200.0, 180.0, 30.0)]);
    let covered = search(&template, &picture(&[whole[0], part(disc, 165.0, 135.0, 0.0).coloured([130; 3])]));
    assert_found(&covered, &whole);
    assert!((0.55..0.9).contains(&covered[0].visible), "{covered:?}");
    assert_found(&search(&template, &imageops::blur(&picture(&whole), 2.5)), &whole);
    assert_found(&search(&template, &exposed(draw_on(ground(GROUND), &whole), 0.2, 2)), &whole);
    let cut = [part(hook, 15.0, 180.0, 0.0), part(hook, 300.0, 345.0, 45.0)];
    assert_found(&search(&template, &picture(&cut)), &cut);
}

#[test]
fn colour_counts_where_the_template_has_it() {
    // The red and the green are as light as each other, and as the second ground.
    let (red, green) = ([220, 60, 60], [40, 150, 60]);
    let parts = [part(hook, 120.0, 120.0, 40.0).coloured(red), part(hook, 330.0, 220.0, -70.0).coloured(green)];
    assert_found(&search(&template_in(hook, red), &picture(&parts)), &parts[..1]);
    assert_found(&search(&template(hook), &picture(&parts)), &parts);
    let on_grey = exposed(draw_on(ground([107; 3]), &parts), 1.0, 1);
    assert_found(
        &search(&imageops::crop_imm(&on_grey, 70, 70, SIDE, SIDE).to_image(), &on_grey),
        &[part(hook, 120.0, 120.0, 0.0)],
    );
    let monochrome = image::DynamicImage::from(imageops::grayscale(&picture(&parts))).into_rgb8();
    assert_found(&search(&template_in(hook, red), &monochrome), &parts);
}

#[test]
fn a_cut_out_is_found_on_any_ground() {
    let alpha =
        GrayImage::from_fn(SIDE, SIDE, |x, y| Luma([(255.0 * part(hook, 50.0, 50.0, 0.0).coverage(x, y)) as u8]));
    let cut_out =
        Template::new(&RgbImage::from_pixel(SIDE, SIDE, Rgb([120; 3])), Some(&alpha), &FindOptions::default());
    let parts = three_hooks().map(|part| part.coloured([120; 3]));
    let halves = RgbImage::from_fn(480, 360, |x, _| Rgb([if x < 250 { 30 } else { 230 }; 3]));
    assert_found(
        &cut_out.unwrap().find(&exposed(draw_on(halves, &parts), 1.0, 1), &Cancel::default()).unwrap(),
        &parts,
    );
}

#[test]
fn the_noise_of_a_plain_cut_out_is_not_taken_for_its_pattern() {
    let alpha =
        GrayImage::from_fn(SIDE, SIDE, |x, y| Luma([(255.0 * part(disc, 50.0, 50.0, 0.0).coverage(x, y)) as u8]));
    let mut rng = Pcg64::seed_from_u64(1);
    let mut noisy = template(disc);
    noisy.pixels_mut().for_each(|pixel| pixel.0 = [pixel[0] + rng.random_range(0..30); 3]);
    let parts = [part(disc, 120.0, 120.0, 0.0), part(disc, 330.5, 220.0, 0.0)];
    let cut_out = Template::new(&noisy, Some(&alpha), &FindOptions::default()).unwrap();
    let found = cut_out.find(&picture(&parts), &Cancel::default()).unwrap();
    assert!(found.len() == 2 && parts.iter().all(|part| found.iter().any(|copy| offset(copy, part.center) < 1.0)));
}

#[test]
fn soft_shading_without_edges_gives_a_precise_position() {
    let shade = |x: f64, y: f64| {
        let waves = (x / 13.0).sin() * (y / 17.0).cos() + (x / 23.0 + y * y / 900.0).sin();
        Rgb([(130.0 + 40.0 * waves).round() as u8; 3])
    };
    let crop = RgbImage::from_fn(128, 128, |x, y| shade(x.into(), y.into()));
    for (seed, shift) in (0..).zip([20.2, 30.5, 40.7]) {
        let moved = RgbImage::from_fn(200, 200, |x, y| shade(f64::from(x) - shift, f64::from(y) - 30.3));
        let found = search(&crop, &exposed(moved, 0.8, seed));
        assert!(offset(&found[0], [63.5 + shift, 93.8]) < 0.07, "{:?}", found[0]);
    }
}

#[test]
fn what_a_mask_leaves_out_plays_no_part() {
    let is_kept = |x: u32| x < 60;
    let (clean, mask) = (template(hook), GrayImage::from_fn(SIDE, SIDE, |x, _| Luma([u8::from(is_kept(x))])));
    let spoilt =
        RgbImage::from_fn(
            SIDE,
            SIDE,
            |x, y| if is_kept(x) { clean[(x, y)] } else { Rgb([(x / 5 % 2 * 255) as u8; 3]) },
        );
    let template = Template::new(&spoilt, Some(&mask), &FindOptions::default()).unwrap();
    let found = template.find(&picture(&three_hooks()), &Cancel::default()).unwrap();
    assert_found(&found, &three_hooks());
    assert!(found.iter().all(|object| object.confidence > 0.9), "{found:?}");
}

#[test]
fn one_template_gives_the_same_answer_on_any_number_of_threads() {
    let scene = Scene::builder(3).level(Level::Two).size(1600, 1200).copies(20).object_size_px(60).render().unwrap();
    let bounds = scene.objects[0].bounds;
    let crop = imageops::crop_imm(&scene.image, bounds.x1, bounds.y1, bounds.width(), bounds.height()).to_image();
    let template = Template::new(&crop, None, &FindOptions::default()).unwrap();
    let [one, two, five] = [1, 2, 5].map(|threads| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| template.find(&scene.image, &Cancel::default())).unwrap()
    });
    assert!(one.len() >= 20 && one == two && one == five, "{} hits", one.len());
}
