//! What holds for every seed.

use alcon_detect::Object;
use alcon_scenes::Scene;
use image::RgbImage;
use image::imageops::{self, FilterType, crop_imm};

use crate::{easy, objects, score};

fn moved(objects: &[Object], place: impl Fn([u32; 4]) -> [u32; 4]) -> Vec<Object> {
    objects.iter().map(|object| Object { bounds: place(object.bounds.into()).into(), ..object.clone() }).collect()
}

#[test]
fn results_lie_inside_the_picture_with_one_representative_a_label() {
    for seed in 0..8 {
        let scene = Scene::builder(seed).photo(seed % 2 == 1).cut_by_border(true).size(640, 480).render().unwrap();
        let found = objects(&scene.image);
        assert!(!found.is_empty(), "{seed}");
        for (label, copies) in found.chunk_by(|a, b| a.label == b.label).enumerate() {
            assert_eq!((copies[0].label, copies.iter().filter(|copy| copy.representative).count()), (label as u32, 1));
        }
        for object in &found {
            let [x1, y1, x2, y2] = object.bounds.into();
            assert!(x1 <= x2 && x2 < 640 && y1 <= y2 && y2 < 480, "{object:?}");
            assert!([object.confidence, object.visible].iter().all(|share| (0.0..=1.0).contains(share)), "{object:?}");
        }
    }
}

#[test]
fn the_answer_survives_turning_mirroring_shifting_darkening_and_enlarging() {
    for seed in 0..4 {
        let Scene { image, objects: truth, .. } = easy(seed).render().unwrap();
        let holds = |name: &str, changed: RgbImage, place: &dyn Fn([u32; 4]) -> [u32; 4]| {
            assert_eq!(score(&moved(&truth, place), &objects(&changed)), 100.0, "seed {seed}, {name}");
        };
        holds("turned", imageops::rotate90(&image), &|[x1, y1, x2, y2]| [479 - y2, x1, 479 - y1, x2]);
        holds("mirrored", imageops::flip_horizontal(&image), &|[x1, y1, x2, y2]| [639 - x2, y1, 639 - x1, y2]);
        holds("shifted", crop_imm(&image, 3, 3, 637, 477).to_image(), &|corners| {
            corners.map(|at| at.saturating_sub(3))
        });
        holds(
            "darkened",
            RgbImage::from_raw(640, 480, image.iter().map(|level| level / 3).collect()).unwrap(),
            &|corners| corners,
        );
        holds("enlarged", imageops::resize(&image, 1920, 1440, FilterType::Triangle), &|corners| {
            corners.map(|at| 3 * at + 1)
        });
    }
}

#[test]
fn results_are_the_same_on_any_number_of_threads() {
    for seed in 0..3 {
        let image = Scene::builder(seed).render().unwrap().image;
        let on =
            |threads| rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap().install(|| objects(&image));
        assert_eq!(on(1), on(3), "{seed}");
    }
}
