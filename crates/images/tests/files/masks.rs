use alcon_images::{Mask, Problem, load_mask};
use image::{DynamicImage, GrayImage, ImageBuffer, ImageFormat, Luma, Rgb, RgbImage, Rgba, RgbaImage};

use crate::{encoded, photograph, write};

fn in_object(x: u32, y: u32) -> bool {
    (8..24).contains(&(x % 32)) && (8..24).contains(&(y % 32))
}

fn painted<P: image::Pixel>(object: P, ground: P) -> ImageBuffer<P, Vec<P::Subpixel>> {
    ImageBuffer::from_fn(96, 64, |x, y| if in_object(x, y) { object } else { ground })
}

fn read(mask: impl Into<DynamicImage>) -> Result<Mask, Problem> {
    let folder = tempfile::tempdir().unwrap();
    load_mask(&write(folder.path(), "mask.png", encoded(mask, ImageFormat::Png)), (96, 64))
        .map_err(|error| error.problem)
}

#[test]
fn any_two_levels_either_way_round_give_the_same_mask() {
    let contest: GrayImage = painted(Luma([0]), Luma([255]));
    let cases: [(DynamicImage, bool); 8] = [
        (contest.clone().into(), false),
        (painted(Luma([0u8]), Luma([1])).into(), false),
        (painted(Luma([255u8]), Luma([0])).into(), true),
        (painted(Luma([1u8]), Luma([0])).into(), true),
        (painted(Luma([1u16]), Luma([0])).into(), true),
        (painted(Rgb([128u8, 0, 0]), Rgb([0; 3])).into(), true),
        (painted(Rgb([255u8, 255, 0]), Rgb([255; 3])).into(), false),
        (painted(Rgba([0u8, 0, 0, 255]), Rgba([0; 4])).into(), true),
    ];
    for (case, (saved, swapped)) in cases.into_iter().enumerate() {
        let mask = read(saved).unwrap();
        assert_eq!((mask.pixels == contest, mask.note.is_some()), (true, swapped), "case {case}");
    }
}

#[test]
fn objects_on_the_border_do_not_swap_the_mask() {
    let cut = GrayImage::from_fn(96, 64, |x, y| Luma([if in_object(x + 12, y + 12) { 0 } else { 255 }]));
    assert_eq!(read(cut.clone()).unwrap().pixels, cut);
}

#[test]
fn a_photograph_or_another_size_is_refused() {
    assert!(matches!(read(photograph()), Err(Problem::NotAMask)));
    assert_eq!(read(RgbImage::new(64, 96)).unwrap_err().to_string(), "the mask is 64x96 but the picture is 96x64");
}

#[test]
fn a_template_mask_becomes_alpha_either_way_round() {
    let folder = tempfile::tempdir().unwrap();
    for (object, ground) in [(255u8, 0), (0, 255)] {
        let path = write(folder.path(), "mask.png", encoded(painted(Luma([object]), Luma([ground])), ImageFormat::Png));
        let mut template = RgbaImage::from_pixel(96, 64, Rgba([9, 9, 9, 255]));
        alcon_images::mask_template(&mut template, &path).unwrap();
        assert_eq!(template, painted(Rgba([9, 9, 9, 255]), Rgba([9, 9, 9, 0])));
    }
}
