use image::codecs::jpeg::JpegEncoder;
use image::codecs::png::PngEncoder;
use image::codecs::webp::WebPEncoder;
use image::metadata::Orientation;
use image::{DynamicImage, GrayImage, ImageBuffer, ImageEncoder, ImageFormat, Luma, Rgb, RgbImage, Rgba, RgbaImage};
use jpeg_encoder::ColorType;

use crate::{assert_close, encoded, jpeg, load, photograph, write};

#[test]
fn every_format_is_read_by_its_content_under_any_name() {
    for format in [ImageFormat::Png, ImageFormat::Pnm, ImageFormat::Bmp, ImageFormat::Tiff, ImageFormat::WebP] {
        for name in ["wrong.jpg", "UPPER.PNG", "no extension", "机の上 1.ppm"] {
            assert_eq!(load(name, encoded(photograph(), format)).unwrap(), photograph(), "{format:?} as {name}");
        }
    }
}

#[test]
fn a_ppm_may_have_comments() {
    let bytes = [b"P6\r\n# made by hand\n96 64\n# depth\n255\n", &photograph().into_raw()[..]].concat();
    assert_eq!(load("a.ppm", bytes).unwrap(), photograph());
}

#[test]
fn every_exif_orientation_comes_out_upright() {
    fn save(mut encoder: impl ImageEncoder, stored: &DynamicImage, tag: u8) {
        let exif = [b"II*\0\x08\0\0\0\x01\0\x12\x01\x03\0\x01\0\0\0", &[tag, 0, 0, 0, 0, 0, 0, 0][..]].concat();
        encoder.set_exif_metadata(exif).unwrap();
        stored.write_with_encoder(encoder).unwrap();
    }
    let folder = tempfile::tempdir().unwrap();
    for (tag, inverse) in (1..).zip([1, 2, 3, 4, 5, 8, 7, 6]) {
        let mut stored = DynamicImage::from(photograph());
        stored.apply_orientation(Orientation::from_exif(inverse).unwrap());
        let mut files = [Vec::new(), Vec::new(), Vec::new()];
        save(JpegEncoder::new_with_quality(&mut files[0], 95), &stored, tag);
        save(PngEncoder::new(&mut files[1]), &stored, tag);
        save(WebPEncoder::new_lossless(&mut files[2]), &stored, tag);
        for (format, bytes) in files.iter().enumerate() {
            let path = write(folder.path(), "turned", bytes);
            assert_close(&alcon_images::load(&path).unwrap(), &photograph(), 6, (tag, format));
            assert_eq!(alcon_images::dimensions(&path).unwrap(), (96, 64));
        }
    }
}

#[test]
fn progressive_and_cmyk_jpegs_keep_their_colours() {
    let inks: Vec<u8> = photograph().pixels().flat_map(|Rgb([r, g, b])| [255 - r, 255 - g, 255 - b, 0]).collect();
    let cases = [(&photograph().into_raw(), ColorType::Rgb), (&inks, ColorType::Cmyk), (&inks, ColorType::CmykAsYcck)];
    for (samples, colours) in cases {
        for progressive in [false, true] {
            let found = load("a.jpg", jpeg(samples, colours, progressive)).unwrap();
            assert_close(&found, &photograph(), 6, (colours, progressive));
        }
    }
}

#[test]
fn a_jpeg_may_have_data_after_its_end() {
    let bytes = [jpeg(&photograph(), ColorType::Rgb, false), b"ftypmp42 the film of a motion photo".to_vec()].concat();
    assert_close(&load("a.jpg", bytes).unwrap(), &photograph(), 6, "trailer");
}

#[test]
fn grey_pictures_become_rgb() {
    let grey = GrayImage::from_fn(96, 64, |x, y| Luma([(x + 2 * y) as u8]));
    for bytes in [
        encoded(grey.clone(), ImageFormat::Png),
        jpeg(&grey, ColorType::Luma, false),
        jpeg(&grey, ColorType::Luma, true),
    ] {
        assert_close(&load("grey", bytes).unwrap(), &DynamicImage::from(grey.clone()).into_rgb8(), 3, "grey");
    }
}

#[test]
fn a_palette_is_looked_up() {
    let mut bytes = Vec::new();
    let mut encoder = png::Encoder::new(&mut bytes, 2, 1);
    encoder.set_color(png::ColorType::Indexed);
    encoder.set_palette(&[200, 10, 20, 30, 40, 250][..]);
    encoder.write_header().unwrap().write_image_data(&[1, 0]).unwrap();
    assert_eq!(load("a.png", bytes).unwrap().into_raw(), [30, 40, 250, 200, 10, 20]);
}

#[test]
fn camera_data_in_sixteen_bits_fills_the_range() {
    for bits in [10, 12, 14, 16] {
        let samples = photograph().iter().map(|&level| (u32::from(level) * ((1 << bits) - 1) / 255) as u16).collect();
        let deep = ImageBuffer::<Rgb<u16>, Vec<u16>>::from_raw(96, 64, samples).unwrap();
        for format in [ImageFormat::Png, ImageFormat::Tiff] {
            assert_close(&load("deep", encoded(deep.clone(), format)).unwrap(), &photograph(), 1, (bits, format));
        }
    }
}

#[test]
fn a_hot_pixel_does_not_darken_camera_data() {
    let samples = photograph().iter().map(|&level| u16::from(level) * 4).collect();
    let (mut deep, mut expected) =
        (ImageBuffer::<Rgb<u16>, Vec<u16>>::from_raw(96, 64, samples).unwrap(), photograph());
    (deep[(5, 5)].0, expected[(5, 5)].0) = ([u16::MAX; 3], [u8::MAX; 3]);
    assert_close(&load("deep", encoded(deep, ImageFormat::Png)).unwrap(), &expected, 1, "hot");
}

#[test]
fn an_opaque_alpha_channel_changes_nothing() {
    let with_alpha = DynamicImage::from(photograph()).into_rgba8();
    assert_eq!(load("a.png", encoded(with_alpha, ImageFormat::Png)).unwrap(), photograph());
}

#[test]
fn what_lies_under_transparent_pixels_does_not_show() {
    let cutouts = |x: u32, y: u32| if x % 32 < 10 && y % 32 < 10 { [200, 0, 0, 255] } else { [x as u8, y as u8, 9, 0] };
    let flat =
        load("a.png", encoded(RgbaImage::from_fn(96, 64, |x, y| Rgba(cutouts(x, y))), ImageFormat::Png)).unwrap();
    assert!(flat.pixels().all(|pixel| [[200, 0, 0], [255; 3]].contains(&pixel.0)));
}

#[test]
fn the_transparent_corner_of_a_photograph_continues_its_ground() {
    let turned = RgbaImage::from_fn(96, 64, |x, y| Rgba(if x + y < 30 { [0; 4] } else { [90, 120, 60, 255] }));
    let flat = load("a.png", encoded(turned, ImageFormat::Png)).unwrap();
    assert_close(&flat, &RgbImage::from_pixel(96, 64, Rgb([90, 120, 60])), 1, "corner");
}

#[test]
fn a_preview_keeps_the_shape_within_its_budget() {
    let preview =
        |image, pixels| load("a.jpg", alcon_images::encode_preview(&image, pixels).unwrap()).unwrap().dimensions();
    assert_eq!(preview(photograph(), 48.0 * 32.0), (48, 32));
    assert_eq!(preview(photograph(), 1e6), (96, 64));
    assert_eq!(preview(RgbImage::new(1, 100_000), 1e6).0, 1);
}
