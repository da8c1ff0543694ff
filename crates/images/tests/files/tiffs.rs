use std::io::Cursor;

use alcon_images::Problem;
use image::{DynamicImage, ImageFormat, Rgb32FImage, RgbImage};
use jpeg_encoder::ColorType;
use tiff::encoder::{TiffEncoder, TiffKind};
use tiff::tags::Tag;

use crate::{assert_close, encoded, jpeg, load, photograph, write};

const GREY: (Tag, u16) = (Tag::PhotometricInterpretation, 1);
const YCBCR: (Tag, u16) = (Tag::PhotometricInterpretation, 6);

/// A file of the photograph's size, in the machine's byte order, with a strip for each plane.
fn tiff(numbers: &[(Tag, u16)], planes: &[&[u8]]) -> Vec<u8> {
    let mut file = Cursor::new(Vec::new());
    let mut encoder = TiffEncoder::new(&mut file).unwrap();
    let mut directory = encoder.image_directory().unwrap();
    let offsets: Vec<u32> = planes.iter().map(|plane| directory.write_data(*plane).unwrap() as u32).collect();
    let lengths: Vec<u32> = planes.iter().map(|plane| plane.len() as u32).collect();
    directory.write_tag(Tag::StripOffsets, &offsets[..]).unwrap();
    directory.write_tag(Tag::StripByteCounts, &lengths[..]).unwrap();
    directory.write_tag(Tag::ChromaSubsampling, &[1u16, 1][..]).unwrap();
    let usual = [(Tag::ImageWidth, 96), (Tag::ImageLength, 64), (Tag::BitsPerSample, 8)];
    usual.iter().chain(numbers).for_each(|&(tag, number)| directory.write_tag(tag, number).unwrap());
    directory.finish().unwrap();
    file.into_inner()
}

fn ycbcr_in_jpeg() -> Vec<u8> {
    tiff(&[YCBCR, (Tag::SamplesPerPixel, 3), (Tag::Compression, 7)], &[&jpeg(&photograph(), ColorType::Rgb, false)])
}

#[test]
fn ycbcr_keeps_its_colours() {
    let weights = [[0.299, 0.587, 0.114, 0.5], [-0.1687, -0.3313, 0.5, 128.5], [0.5, -0.4187, -0.0813, 128.5]];
    let planes = weights.map(|[red, green, blue, base]: [f32; 4]| {
        let mix = |[r, g, b]: [f32; 3]| (red * r + green * g + blue * b + base) as u8;
        photograph().pixels().map(|pixel| mix(pixel.0.map(f32::from))).collect::<Vec<u8>>()
    });
    let pixels: Vec<u8> = (0..3 * 96 * 64).map(|index| planes[index % 3][index / 3]).collect();
    let numbers = [YCBCR, (Tag::SamplesPerPixel, 3), (Tag::PlanarConfiguration, 2)];
    let files =
        [tiff(&numbers[..2], &[&pixels]), tiff(&numbers, &[&planes[0], &planes[1], &planes[2]]), ycbcr_in_jpeg()];
    for (case, file) in files.iter().enumerate() {
        assert_close(&load("a.tif", file).unwrap(), &photograph(), 6, case);
    }
}

#[test]
fn a_strip_of_jpeg_that_runs_past_the_end_is_refused() {
    let mut file = ycbcr_in_jpeg();
    let length = jpeg(&photograph(), ColorType::Rgb, false).len() as u32;
    let at = file.windows(4).rposition(|bytes| bytes == length.to_ne_bytes()).unwrap();
    file[at..at + 4].copy_from_slice(&(2 * length).to_ne_bytes());
    assert!(matches!(load("a.tif", file).unwrap_err().problem, Problem::Truncated));
}

#[test]
fn grey_keeps_its_alpha() {
    let pixels: Vec<u8> = (0..96 * 64).flat_map(|index| [index as u8, (index / 96 * 4) as u8]).collect();
    let deep: Vec<u8> = pixels.iter().flat_map(|&level| [level; 2]).collect();
    let folder = tempfile::tempdir().unwrap();
    for (bits, samples) in [(8, &pixels), (16, &deep)] {
        let numbers = [GREY, (Tag::SamplesPerPixel, 2), (Tag::ExtraSamples, 2), (Tag::BitsPerSample, bits)];
        let found = alcon_images::load_rgba(&write(folder.path(), "a.tif", tiff(&numbers, &[samples]))).unwrap();
        assert_eq!(DynamicImage::from(found).into_luma_alpha8().into_raw(), pixels, "{bits} bits");
    }
}

#[test]
fn measurements_of_any_type_and_range_span_the_greys() {
    let ramp = RgbImage::from_fn(96, 64, |x, y| [(x + 96 * y) as u8; 3].into());
    type Sample = fn(u8) -> Vec<u8>;
    let cases: [(u16, u16, Sample); 7] = [
        (32, 3, |level| (f32::from(level) / 255.0).to_ne_bytes().into()),
        (32, 3, |level| (f32::from(level) * 1e-5).to_ne_bytes().into()),
        (32, 3, |level| if level == 7 { f32::NAN } else { f32::from(level) }.to_ne_bytes().into()),
        (64, 3, |level| (f64::from(level) * 16.0 - 900.0).to_ne_bytes().into()),
        (16, 2, |level| (i16::from(level) * 16 - 1024).to_ne_bytes().into()),
        (32, 2, |level| i32::from(level).to_ne_bytes().into()),
        (32, 1, |level| (u32::from(level) << 20).to_ne_bytes().into()),
    ];
    for (case, (bits, format, sample)) in cases.into_iter().enumerate() {
        let samples: Vec<u8> = ramp.pixels().flat_map(|pixel| sample(pixel[0])).collect();
        let file = tiff(&[GREY, (Tag::BitsPerSample, bits), (Tag::SampleFormat, format)], &[&samples]);
        assert_close(&load("a.tif", file).unwrap(), &ramp, if case == 2 { 7 } else { 0 }, case);
    }
}

#[test]
fn one_infinite_sample_does_not_darken_the_rest() {
    let (mut floats, mut expected): (Rgb32FImage, _) = (DynamicImage::from(photograph()).into_rgb32f(), photograph());
    (floats[(0, 0)].0, expected[(0, 0)].0) = ([f32::INFINITY, f32::MAX, f32::MIN], [255, 255, 0]);
    assert_eq!(load("a.tif", encoded(floats, ImageFormat::Tiff)).unwrap(), expected);
}

#[test]
fn a_palette_is_looked_up_at_every_depth() {
    fn save<K: TiffKind>(mut encoder: TiffEncoder<&mut Cursor<Vec<u8>>, K>, bits: u16, rows: &[u8]) {
        let mut directory = encoder.image_directory().unwrap();
        let offset = directory.write_data(rows).unwrap() as u32;
        let levels = |base: u16| (0..1 << bits).map(move |index: u16| (index + base) % 256 * 257);
        let palette: Vec<u16> = [0, 100, 200].into_iter().flat_map(levels).collect();
        directory.write_tag(Tag::ColorMap, &palette[..]).unwrap();
        directory.write_tag(Tag::StripOffsets, offset).unwrap();
        let numbers = [
            (Tag::ImageWidth, 3),
            (Tag::ImageLength, 2),
            (Tag::BitsPerSample, bits),
            (Tag::PhotometricInterpretation, 3),
            (Tag::Orientation, 4),
            (Tag::StripByteCounts, rows.len() as u16),
        ];
        numbers.into_iter().for_each(|(tag, number)| directory.write_tag(tag, number).unwrap());
        directory.finish().unwrap();
    }
    let cases: [(u16, &[u8], [u8; 6]); 3] = [
        (8, &[1, 2, 3, 4, 5, 50], [4, 5, 50, 1, 2, 3]),
        (4, &[0x12, 0x30, 0x45, 0xF0], [4, 5, 15, 1, 2, 3]),
        (1, &[0b1010_0000, 0b0110_0000], [0, 1, 1, 1, 0, 1]),
    ];
    for (bits, rows, upright) in cases {
        let mut files = [(); 2].map(|()| Cursor::new(Vec::new()));
        save(TiffEncoder::new(&mut files[0]).unwrap(), bits, rows);
        save(TiffEncoder::new_big(&mut files[1]).unwrap(), bits, rows);
        for file in files {
            let expected = upright.map(|index| [index, index + 100, index + 200]);
            assert_eq!(load("a.tif", file.into_inner()).unwrap().into_raw(), expected.as_flattened(), "{bits} bits");
        }
    }
}
