//! What each option changes.

use alcon_detect::{FindOptions, Object, find};
use image::RgbImage;

use crate::drawing::*;

fn search_with(shape: Shape, picture: &RgbImage, change: impl FnOnce(&mut FindOptions)) -> Vec<Object> {
    let mut options = FindOptions::default();
    change(&mut options);
    find(&template(shape), picture, &options).unwrap()
}

#[test]
fn an_angle_range_may_be_one_angle_or_pass_through_the_half_turn() {
    let parts = [part(hook, 90.0, 80.0, 0.0), part(hook, 250.0, 200.0, 35.0), part(hook, 390.0, 110.0, -175.0)];
    let picture = picture(&parts);
    for (range, wanted) in
        [(0.0..=0.0, 0..1), (-30.0..=30.0, 0..1), (-5.0..=90.0, 0..2), (170.0..=190.0, 2..3), (0.0..=360.0, 0..3)]
    {
        assert_found(&search_with(hook, &picture, |options| options.angle = Some(range)), &parts[wanted]);
    }
}

#[test]
fn a_symmetric_copy_takes_the_angle_that_is_in_range() {
    let found =
        search_with(cross, &picture(&[part(cross, 200.0, 150.0, 10.0)]), |options| options.angle = Some(80.0..=120.0));
    assert_found(&found, &[part(cross, 200.0, 150.0, 100.0)]);
}

#[test]
fn a_scale_range_finds_and_measures_other_sizes() {
    let sized = |x, y, angle, scale| Part { scale, ..part(hook, x, y, angle) };
    let parts = [sized(60.0, 60.0, 10.0, 0.45), sized(110.0, 240.0, -50.0, 1.2), sized(340.0, 170.0, 130.0, 2.1)];
    let picture = picture(&parts);
    assert_eq!(search(&template(hook), &picture), []);
    assert_found(&search_with(hook, &picture, |options| options.scale = Some(1.1..=1.3)), &parts[1..2]);
    let found = search_with(hook, &picture, |options| options.scale = Some(0.4..=2.5));
    assert_found(&found, &parts);
    for part in parts {
        assert!(found.iter().any(|object| (object.scale.unwrap() / part.scale - 1.0).abs() < 0.01), "{found:#?}");
    }
}

#[test]
fn inverted_contrast_needs_any_polarity() {
    let parts = [part(hook, 120.0, 120.0, 40.0), part(hook, 330.0, 220.0, -70.0).coloured([250; 3])];
    let picture = draw_on(ground([150; 3]), &parts);
    assert_found(&search(&template(hook), &picture), &parts[..1]);
    assert_found(&search_with(hook, &picture, |options| options.any_polarity = true), &parts);
}

#[test]
fn the_score_and_the_count_keep_the_best() {
    let parts =
        [part(hook, 380.0, 90.0, 0.0), part(hook, 200.0, 180.0, 30.0), part(disc, 165.0, 135.0, 0.0).coloured(GROUND)];
    let picture = picture(&parts);
    assert_found(&search(&template(hook), &picture), &parts[..2]);
    assert_found(&search_with(hook, &picture, |options| options.min_score = Some(0.92)), &parts[..1]);
    assert_found(&search_with(hook, &picture, |options| options.max_count = 1.try_into().ok()), &parts[..1]);
}

#[test]
fn the_greatest_overlap_drops_the_lesser_copy() {
    let picture =
        picture(&[part(ring, 200.0, 180.0, 0.0), part(ring, 250.0, 180.0, 0.0), part(ring, 400.0, 90.0, 0.0)]);
    let count = |most| search_with(ring, &picture, |options| options.max_overlap = Some(most)).len();
    assert_eq!([count(0.0), count(0.3), count(0.7)], [2, 2, 3]);
}
