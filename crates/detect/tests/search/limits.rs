//! Input that cannot be searched, and sizes that must not crash.

use alcon_detect::{Cancel, Error, FindOptions, Template, find, find_all};
use image::{GrayImage, Luma, Rgb, RgbImage};
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64;

use crate::drawing::*;

#[test]
fn each_fault_has_its_own_error() {
    let (options, hook) = (FindOptions::default(), template(hook));
    let error =
        |template: &RgbImage, mask: Option<GrayImage>| Template::new(template, mask.as_ref(), &options).unwrap_err();
    assert_eq!(error(&ground(GROUND), None), Error::BlankTemplate);
    assert_eq!(error(&RgbImage::new(0, 0), None), Error::BlankTemplate);
    assert_eq!(error(&hook, Some(GrayImage::new(SIDE, SIDE))), Error::BlankTemplate);
    assert_eq!(error(&hook, Some(GrayImage::new(5, 6))), Error::MaskSize { mask: (5, 6), image: (SIDE, SIDE) });
    for image in [(0, 0), (500, 100)] {
        let found = find(&hook, &RgbImage::new(image.0, image.1), &options);
        assert_eq!(found, Err(Error::TemplateTooLarge { template: (SIDE, SIDE), image }));
    }
    let bad_scale = FindOptions { scale: Some(f64::NAN..=1.0), ..options };
    assert!(matches!(find(&hook, &hook, &bad_scale), Err(Error::BadOption { option: "scale range", .. })));
}

#[test]
fn a_cancelled_search_says_so() {
    let (cancel, template) =
        (Cancel::default(), Template::new(&template(hook), None, &FindOptions::default()).unwrap());
    cancel.cancel();
    assert_eq!(template.find(&picture(&[]), &cancel), Err(Error::Cancelled));
    assert_eq!(find_all(&[], &picture(&[]), &Cancel::default()), Ok(Vec::new()));
}

#[test]
fn a_picture_finds_itself_and_fits_when_turned() {
    let wide = image::imageops::crop_imm(&template(hook), 0, 8, SIDE, 85).to_image();
    assert_found(&search(&wide, &wide), &[part(hook, 50.0, 42.0, 0.0)]);
    assert_found(&search(&wide, &image::imageops::rotate270(&wide)), &[part(hook, 42.0, 50.0, 90.0)]);
}

#[test]
fn any_sizes_masks_and_options_give_an_error_or_sound_hits() {
    let mut hits = 0;
    for seed in 0..300 {
        let mut rng = Pcg64::seed_from_u64(seed);
        let mut blocks = |most: f32| {
            let [width, height, block] = [most, most, 12.0].map(|most| most.powf(rng.random()) as u32);
            let colours: [[u8; 3]; 11] = rng.random();
            RgbImage::from_fn(width, height, |x, y| Rgb(colours[((x / block).pow(2) + y / block * 3) as usize % 11]))
        };
        let (template, picture) = (blocks(70.0), blocks(300.0));
        let share = rng.random();
        let mask =
            GrayImage::from_fn(template.width(), template.height(), |_, _| Luma([u8::from(rng.random_bool(share))]));
        let (scale, angle) = (10f64.powf(rng.random_range(-1.0..0.9)), rng.random_range(-400.0..400.0));
        let options = FindOptions {
            min_score: (seed % 5 == 0).then(|| rng.random()),
            angle: (seed % 3 == 0).then_some(angle..=angle + 40.0),
            scale: (seed % 4 == 0).then_some(scale..=scale * 1.2),
            any_polarity: seed % 7 == 0,
            ..FindOptions::default()
        };
        let template = Template::new(&template, rng.random_bool(0.3).then_some(&mask), &options);
        for object in template.and_then(|template| template.find(&picture, &Cancel::default())).unwrap_or_default() {
            let numbers = [object.center[0], object.center[1], object.angle, object.scale.unwrap()];
            assert!(
                numbers.iter().all(|number| number.is_finite()) && (0.0..=1.0).contains(&object.confidence),
                "seed {seed}"
            );
            assert!(object.bounds.x2 < picture.width() && object.bounds.y2 < picture.height(), "seed {seed}");
            hits += 1;
        }
    }
    assert!(hits > 0);
}
