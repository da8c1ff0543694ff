//! What a caller can say, and the fields of the answer.

use std::num::NonZeroUsize;

use alcon_detect::{Cancel, Error, Options, Variant, detect, detect_observed};
use alcon_scenes::{Family, Scene};

use crate::{counts, easy, nearest, objects, score};

#[test]
fn the_number_of_kinds_is_honoured() {
    let scene = easy(1).kinds(3).render().unwrap();
    for kinds in 1..=4 {
        let found = detect(&scene.image, &Options { kinds: NonZeroUsize::new(kinds), ..Options::default() }).unwrap();
        assert_eq!((counts(&found.objects).len(), found.objects.len()), (kinds, 9));
    }
}

#[test]
fn a_one_off_has_a_label_of_its_own_unless_more_copies_are_asked_for() {
    let scene = easy(2).one_offs(1).render().unwrap();
    assert_eq!(counts(&objects(&scene.image)), [3, 3, 1]);
    assert_eq!(
        counts(&detect(&scene.image, &Options { min_copies: 2, ..Options::default() }).unwrap().objects),
        [3, 3]
    );
}

#[test]
fn a_region_of_interest_must_touch_the_picture() {
    let image = easy(3).render().unwrap().image;
    let options = Options { roi: Some([700, 0, 800, 100].into()), ..Options::default() };
    assert_eq!(detect(&image, &options).unwrap_err(), Error::RegionOutside { image: (640, 480) });
}

#[test]
fn a_run_can_be_cancelled_midway() {
    let (scene, cancel) = (Scene::builder(4).render().unwrap(), Cancel::default());
    let options = Options { cancel: cancel.clone(), ..Options::default() };
    let outcome = detect_observed(&scene.image, &options, Some(&mut |_, _| cancel.cancel()));
    assert_eq!(outcome.unwrap_err(), Error::Cancelled);
}

#[test]
fn the_default_variant_beats_the_others_in_a_heap() {
    let scenes = [1, 2, 3].map(|seed| Scene::builder(seed).family(Family::Mixed).render().unwrap());
    let [full, others @ ..] = Variant::ALL.map(|variant| {
        let found = |scene: &Scene| detect(&scene.image, &Options { variant, ..Options::default() }).unwrap().objects;
        scenes.iter().map(|scene| score(&scene.objects, &found(scene))).sum::<f64>() / 3.0
    });
    assert!(others.iter().all(|&other| other > 0.0 && other < full + 5.0), "{full} {others:?}");
    assert!(others[2] < full / 2.0, "{full} {others:?}");
}

#[test]
fn angles_are_relative_to_the_representative() {
    let scene = easy(5).render().unwrap();
    let found = objects(&scene.image);
    assert_eq!(found.len(), 6);
    for object in &found {
        let representative = found.iter().find(|other| other.representative && other.label == object.label).unwrap();
        let expected = nearest(&scene.objects, object).angle - nearest(&scene.objects, representative).angle;
        assert!(((object.angle - expected + 180.0).rem_euclid(360.0) - 180.0).abs() < 2.0, "{object:?} {expected}");
    }
}

#[test]
fn centres_and_visible_shares_allow_for_what_is_hidden() {
    let scene = Scene::builder(6).family(Family::Card).damage(0.0).render().unwrap();
    let found = objects(&scene.image);
    let errors = |object: &alcon_detect::Object| {
        let truth = nearest(&scene.objects, object);
        let miss = (truth.center[0] - object.center[0]).hypot(truth.center[1] - object.center[1]);
        (truth.visible < 0.8).then_some((miss, (truth.visible - object.visible).abs()))
    };
    let hidden: Vec<_> = found.iter().filter_map(errors).collect();
    let right = hidden.iter().filter(|&&(centre, visible)| centre < 4.0 && visible < 0.1).count();
    assert!(hidden.len() >= 4 && 2 * right >= hidden.len(), "{hidden:?}");
}

#[test]
fn a_cutout_holds_the_object_and_not_the_ground() {
    let scene = easy(7).render().unwrap();
    let detection = detect(&scene.image, &Options::default()).unwrap();
    let (bounds, cutout) = (detection.objects[0].bounds, detection.cutout(&scene.image, 0));
    let is_right = |(x, y, pixel): &(u32, u32, &image::Rgba<u8>)| {
        scene.owner(bounds.x1 + x, bounds.y1 + y).is_some() == (pixel[3] > 0)
    };
    assert!(100 * cutout.enumerate_pixels().filter(is_right).count() > 93 * cutout.pixels().len());
}
