//! Labels that last from one picture to the next.

use std::collections::BTreeMap;

use alcon_detect::{Catalogue, Options, Sighting, detect};
use alcon_scenes::{Level, Scene};
use image::{Rgba, RgbaImage};

use crate::drawing::*;

fn sighting(shape: Shape, colour: [u8; 3], angle: f64, scale: f64) -> Sighting {
    let (part, [red, green, blue]) = (Part { scale, ..part(shape, 80.0, 80.0, angle) }, colour);
    let cutout = RgbaImage::from_fn(161, 161, |x, y| Rgba([red, green, blue, (255.0 * part.coverage(x, y)) as u8]));
    Sighting::new(vec![cutout], 2)
}

#[test]
fn a_kind_keeps_its_label_at_another_size_turn_and_exposure() {
    let (red, dim_red, green) = ([200, 40, 40], [140, 28, 28], [40, 160, 60]);
    let mirrored: Shape = |x, y| hook(-x, y);
    let mut catalogue = Catalogue::default();
    assert_eq!(catalogue.add(&[sighting(hook, red, 0.0, 1.0), sighting(disc, red, 0.0, 1.0)]), [0, 1]);
    assert_eq!(catalogue.add(&[sighting(disc, green, 0.0, 1.0), sighting(mirrored, red, 0.0, 1.0)]), [2, 3]);
    assert_eq!(catalogue.add(&[sighting(disc, dim_red, 0.0, 0.6), sighting(hook, dim_red, 130.0, 1.3)]), [1, 0]);
    assert_eq!(catalogue.kinds().iter().map(|kind| kind.count).collect::<Vec<_>>(), [4, 4, 2, 2]);
}

#[test]
fn kinds_that_differ_only_in_size_keep_their_order() {
    let discs = |scales: [f64; 2]| scales.map(|scale| sighting(disc, INK, 0.0, scale));
    let mut catalogue = Catalogue::default();
    assert_eq!(catalogue.add(&discs([0.7, 1.0])), [0, 1]);
    assert_eq!(catalogue.add(&discs([1.2, 0.84])), [1, 0]);
    assert_eq!(catalogue.add(&discs([0.56, 0.8])), [0, 1]);
}

#[test]
fn the_representative_stands_straight() {
    let mut catalogue = Catalogue::default();
    catalogue.add(&[sighting(plate, INK, 25.0, 1.0), Sighting::new(Vec::new(), 0)]);
    let (width, height) = catalogue.kinds()[0].representative.dimensions();
    assert!(width.abs_diff(80) <= 3 && height.abs_diff(48) <= 3, "{width}x{height}");
}

#[test]
fn objects_from_one_pool_get_their_pool_kinds_label() {
    // Both pools have a part with a hole, which a mask may or may not fill.
    [1, 17].into_iter().for_each(assert_pool_is_labelled);
}

fn assert_pool_is_labelled(pool: u64) {
    let mut catalogue = Catalogue::default();
    let mut tally: BTreeMap<(u32, u32), usize> = BTreeMap::new();
    for seed in 0..20 {
        let scene = Scene::builder(seed).level(Level::Two).pool(pool, 8).render().unwrap();
        let detection = detect(&scene.image, &Options::default()).unwrap();
        let labels = catalogue.add(&Sighting::all(&detection, &scene.image));
        for object in &detection.objects {
            let gap = |truth: &&alcon_detect::Object| offset(truth, object.center) as u32;
            let truth = scene.objects.iter().min_by_key(gap).unwrap();
            *tally.entry((truth.label, labels[object.label as usize])).or_default() += 1;
        }
    }
    // Each pool kind is paired with one label, and each label with one pool kind.
    let mut pairs: Vec<_> = tally.iter().collect();
    pairs.sort_by_key(|&(_, count)| std::cmp::Reverse(count));
    let is_first = |index: usize| {
        pairs[..index].iter().all(|(other, _)| other.0 != pairs[index].0.0 && other.1 != pairs[index].0.1)
    };
    let right: usize = (0..pairs.len()).filter(|&index| is_first(index)).map(|index| pairs[index].1).sum();
    assert!(right > 100 && 100 * right >= 97 * tally.values().sum::<usize>(), "pool {pool}: {tally:?}");
}

fn painted(size: (u32, u32), colour: impl Fn(u32, u32) -> [u8; 3]) -> Sighting {
    let cutout = RgbaImage::from_fn(size.0, size.1, |x, y| image::Pixel::to_rgba(&image::Rgb(colour(x, y))));
    Sighting::new(vec![cutout; 2], 2)
}

#[test]
fn look_alikes_from_different_pictures_stay_apart() {
    let striped = |at: u32, ends, middle| if at == 1 { middle } else { ends };
    let (blue, green, white) = ([20, 30, 140], [20, 120, 40], [235; 3]);
    let kinds = [
        painted((90, 60), |x, _| striped(x / 30, blue, green)),
        painted((90, 60), |_, y| striped(y / 20, blue, green)),
        painted((90, 60), |x, _| striped(x / 30, white, [210, 30, 30])),
        painted((90, 60), |x, _| striped(x / 30, white, [230, 140, 30])),
        painted((90, 60), |_, _| white),
        painted((90, 60), |_, _| [230, 130, 170]),
    ];
    let mut catalogue = Catalogue::default();
    assert_eq!(kinds.map(|kind| catalogue.add(&[kind])[0]), [0, 1, 2, 3, 4, 5]);
}

#[test]
fn a_nut_is_not_a_washer() {
    let washer: Shape = |x, y| (19.0..40.0).contains(&x.hypot(y));
    let nut: Shape = |x, y| x.hypot(y) > 19.0 && y.abs().max(0.866 * x.abs() + 0.5 * y.abs()) < 38.0;
    let mut catalogue = Catalogue::default();
    let pictures = [(washer, 0.0, 1.0), (nut, 10.0, 1.1), (washer, 0.0, 0.8), (nut, 47.0, 0.85)];
    let labels = pictures.map(|(shape, angle, scale)| catalogue.add(&[sighting(shape, INK, angle, scale)])[0]);
    assert_eq!(labels, [0, 1, 0, 1]);
}

#[test]
fn a_vivid_colour_keeps_its_label_where_strong_light_shifts_its_hue() {
    let mut catalogue = Catalogue::default();
    let colours = [[0, 70, 160], [0, 190, 255], [0, 150, 90]];
    assert_eq!(colours.map(|colour| catalogue.add(&[sighting(disc, colour, 0.0, 1.0)])[0]), [0, 0, 1]);
}

/// Two white tiles that lie differently, and whose masks take in `side_px` of their shaded sides.
fn tiles(letter: Shape, angle: f64, side_px: u32) -> Sighting {
    let tile = |angle: f64| {
        let print = part(letter, 50.0, 50.0, angle);
        RgbaImage::from_fn(100 + side_px, 100 + side_px, |x, y| {
            let grey = if x.max(y) < 100 { (230.0 - 210.0 * print.coverage(x, y)) as u8 } else { 190 };
            Rgba([grey, grey, grey, 255])
        })
    };
    Sighting::new(vec![tile(angle), tile(angle + 90.0)], 2)
}

#[test]
fn a_tile_keeps_its_label_when_its_mask_takes_in_its_sides() {
    fn p(x: f64, y: f64) -> bool {
        (x + 14.0).abs() < 4.0 && y.abs() < 26.0 || x > -14.0 && (8.0..16.0).contains(&(x.max(0.0).hypot(y + 10.0)))
    }
    let r: Shape = |x, y| p(x, y) || (4.0..26.0).contains(&y) && (x - y / 2.0).abs() < 4.0;
    let umlaut: Shape = |x, y| (14.0..21.0).contains(&x.hypot(y - 4.0)) || (x.abs() - 8.0).hypot(y + 27.0) < 4.5;
    let mut catalogue = Catalogue::default();
    for (angle, side_px) in [(0.0, 0), (90.0, 12), (180.0, 20), (270.0, 16)] {
        let labels = catalogue.add(&[p, r, umlaut].map(|letter| tiles(letter, angle, side_px)));
        assert_eq!(labels, [0, 1, 2], "sides of {side_px} px");
    }
}
