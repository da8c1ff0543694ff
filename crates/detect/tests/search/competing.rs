//! Several templates at once.

use alcon_detect::{Cancel, FindOptions, Object, Options, Template, detect, find_all};
use alcon_scenes::{Family, Level, Scene};
use image::RgbImage;

use crate::drawing::*;

fn assert_named(templates: &[RgbImage], parts: &[Part]) {
    let prepare = |template| Template::new(template, None, &FindOptions::default()).unwrap();
    let templates: Vec<_> = templates.iter().map(prepare).collect();
    let mut found = find_all(&templates, &picture(parts), &Cancel::default()).unwrap();
    assert_found(&found, parts);
    found.sort_by_key(|object| object.label);
    assert!(found.iter().zip(parts).all(|(object, part)| offset(object, part.center) < 1.0 && object.representative));
}

#[test]
fn an_object_goes_to_the_template_that_has_its_detail() {
    let shapes: [Shape; 3] = [
        plate,
        |x, y| plate(x, y) && (x - 20.0).hypot(y) > 6.0,
        |x, y| plate(x, y) && (x - 20.0).hypot(y) > 6.0 && (x + 5.0).hypot(y - 8.0) > 4.0,
    ];
    let parts =
        [part(shapes[0], 90.0, 80.0, 17.0), part(shapes[1], 250.0, 200.0, -120.0), part(shapes[2], 390.0, 110.0, 95.0)];
    assert_named(&shapes.map(template), &parts);
}

#[test]
fn an_object_goes_to_the_template_that_has_its_colour() {
    let colours = [[200, 40, 40], [200, 90, 30], [40, 40, 40], [120, 120, 120]];
    let parts =
        [0u8, 1, 2, 3].map(|n| part(disc, 70.0 + 110.0 * f64::from(n), 150.0, 0.0).coloured(colours[usize::from(n)]));
    assert_named(&colours.map(|colour| template_in(disc, colour)), &parts);
}

#[test]
fn the_detectors_crops_give_its_counts_again() {
    let counts = |objects: &[Object]| [0, 1].map(|label| objects.iter().filter(|object| object.label == label).count());
    for (seed, &family) in (0..).zip(Family::CONTEST) {
        let image = Scene::builder(seed).level(Level::Two).family(family).render().unwrap().image;
        let detection =
            detect(&image, &Options { level: Some(alcon_detect::Level::Two), ..Options::default() }).unwrap();
        let representatives = detection.objects.iter().enumerate().filter(|(_, object)| object.representative);
        let templates: Vec<_> = representatives
            .map(|(index, _)| Template::from_rgba(&detection.cutout(&image, index), &FindOptions::default()).unwrap())
            .collect();
        let found = find_all(&templates, &image, &Cancel::default()).unwrap();
        assert_eq!(counts(&found), counts(&detection.objects), "{family:?}");
    }
}
