//! Pictures, masks and folders as people really have them.

mod folders;
mod masks;
mod pictures;
mod refusals;
mod tiffs;

use std::io::Cursor;
use std::path::{Path, PathBuf};

use image::{DynamicImage, ImageFormat, Rgb, RgbImage};

/// Smooth, and unlike itself under every turn and mirroring.
fn photograph() -> RgbImage {
    RgbImage::from_fn(96, 64, |x, y| Rgb([(40 + 2 * x) as u8, (30 + 3 * y) as u8, (220 - x - y) as u8]))
}

#[track_caller]
fn assert_close(found: &RgbImage, expected: &RgbImage, levels: u8, case: impl std::fmt::Debug) {
    assert_eq!(found.dimensions(), expected.dimensions(), "{case:?}");
    let worst = found.iter().zip(expected.iter()).map(|(a, b)| a.abs_diff(*b)).max().unwrap();
    assert!(worst <= levels, "{case:?} is off by {worst}");
}

fn encoded(image: impl Into<DynamicImage>, format: ImageFormat) -> Vec<u8> {
    let mut bytes = Cursor::new(Vec::new());
    image.into().write_to(&mut bytes, format).unwrap();
    bytes.into_inner()
}

fn jpeg(samples: &[u8], colours: jpeg_encoder::ColorType, progressive: bool) -> Vec<u8> {
    let mut bytes = Vec::new();
    let mut encoder = jpeg_encoder::Encoder::new(&mut bytes, 95);
    encoder.set_progressive(progressive);
    encoder.encode(samples, 96, 64, colours).unwrap();
    bytes
}

fn write(folder: &Path, name: &str, bytes: impl AsRef<[u8]>) -> PathBuf {
    let path = folder.join(name);
    std::fs::write(&path, bytes).unwrap();
    path
}

fn load(name: &str, bytes: impl AsRef<[u8]>) -> Result<RgbImage, alcon_images::Error> {
    alcon_images::load(&write(tempfile::tempdir().unwrap().path(), name, bytes))
}
