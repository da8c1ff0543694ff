use alcon_images::{MAX_FILE_BYTES, Problem};
use image::ImageFormat;
use jpeg_encoder::ColorType;

use crate::{encoded, jpeg, load, photograph};

fn every_kind_of_file() -> Vec<Vec<u8>> {
    let lossless = [ImageFormat::Png, ImageFormat::Pnm, ImageFormat::Bmp, ImageFormat::Tiff, ImageFormat::WebP];
    let lossy = [false, true].map(|progressive| jpeg(&photograph(), ColorType::Rgb, progressive));
    lossless.map(|format| encoded(photograph(), format)).into_iter().chain(lossy).collect()
}

#[test]
fn a_file_cut_anywhere_is_refused_or_whole() {
    for (kind, bytes) in every_kind_of_file().into_iter().enumerate() {
        let whole = load("whole", &bytes).unwrap();
        for length in (0..bytes.len()).step_by(1 + bytes.len() / 3000 * 20) {
            match load("cut.jpg", &bytes[..length]) {
                Ok(read) => assert!(read == whole, "file {kind} was misread at {length} of {} bytes", bytes.len()),
                Err(error) => assert!(error.to_string().contains("cut.jpg: ") && !error.to_string().contains('\n')),
            }
        }
    }
}

#[test]
fn a_damaged_header_never_panics() {
    let mut refused = 0;
    for bytes in every_kind_of_file() {
        for (at, value) in (0..bytes.len().min(200)).flat_map(|at| [(at, 0), (at, 0xff)]) {
            let mut damaged = bytes.clone();
            damaged[at] = value;
            refused += usize::from(load("damaged", damaged).is_err());
        }
    }
    assert!(refused > 300, "{refused}");
}

#[test]
fn heic_gets_advice() {
    let message = load("IMG_1.jpg", b"\0\0\0\x18ftypheic\0\0\0\0mif1heic").unwrap_err().to_string();
    assert!(message.contains("HEIC") && message.contains("export it as JPEG"), "{message}");
}

#[test]
fn too_many_pixels_are_refused_from_the_header() {
    let mut huge_jpeg = jpeg(&photograph(), ColorType::Rgb, false);
    let frame = huge_jpeg.windows(2).position(|marker| marker == [0xff, 0xc0]).unwrap();
    huge_jpeg[frame + 5..frame + 9].fill(0xf0);
    for bytes in [b"P6 20000 20000 255 ".to_vec(), b"P5 1 100001 255 ".to_vec(), huge_jpeg] {
        let problem = load("huge", bytes).unwrap_err().problem;
        assert!(matches!(problem, Problem::TooManyPixels(..)), "{problem}");
    }
}

#[test]
fn too_long_a_file_is_refused_unread() {
    let file = tempfile::NamedTempFile::new().unwrap();
    file.as_file().set_len(MAX_FILE_BYTES + 1).unwrap();
    assert!(matches!(alcon_images::load(file.path()).unwrap_err().problem, Problem::FileTooLarge(_)));
}
