use alcon_images::{Encoding, Masks, Problem, encode_cutout, list, list_templates};
use image::ImageFormat;

use crate::{assert_close, encoded, photograph, write};

#[test]
fn a_folder_gives_its_photographs_and_nothing_else() {
    let (folder, png) = (tempfile::tempdir().unwrap(), encoded(photograph(), ImageFormat::Png));
    let wanted = ["B.JPG", "a.png", "phone.heic", "scan"].map(|name| write(folder.path(), name, &png));
    let companions = ["a_mask.png", "b_result.ppm", "._a.png", ".DS_Store"];
    companions.iter().for_each(|name| drop(write(folder.path(), name, &png)));
    let lone_mask = write(folder.path(), "ski_mask.png", &png);
    write(folder.path(), "a_groundtruth.txt", "0\n");
    write(folder.path(), "notes.txt", "BMX parts, P1");
    for name in ["drawn.png", "drawn.jpg", "drawn.ppm", "drawn.bmp", "drawn.tif", "drawn.webp"] {
        let path = write(folder.path(), name, Encoding::of(name.as_ref()).unwrap().encode(&photograph()).unwrap());
        assert_close(&alcon_images::load(&path).unwrap(), &photograph(), 6, name);
    }
    let cutout = write(folder.path(), "washer.png", encode_cutout(&image::RgbaImage::new(9, 9)).unwrap());
    std::fs::create_dir(folder.path().join("older.png")).unwrap();

    let listing = list(&[folder.path()]).unwrap();
    assert_eq!((listing.pictures, listing.doubtful), (wanted.to_vec(), vec![lone_mask]));
    assert_eq!(list_templates(&[folder.path()]).unwrap().pictures, [&wanted[..], &[cutout]].concat());
}

#[test]
fn a_folder_without_pictures_is_an_error() {
    assert!(matches!(list(&[tempfile::tempdir().unwrap().path()]).unwrap_err().problem, Problem::NoPictures));
}

#[test]
fn a_picture_finds_its_one_mask() {
    let folder = tempfile::tempdir().unwrap();
    let names = ["a.ppm", "b.ppm", "c.ppm", "A_MASK.PGM", "b_mask.pgm", "b_mask.png"];
    let files = names.map(|name| write(folder.path(), name, "P5"));
    let masks = Masks::beside(&files[..3]);
    assert_eq!(masks.of(&files[0]).unwrap(), Some(&*files[3]));
    assert!(matches!(masks.of(&files[1]).unwrap_err().problem, Problem::TwoMasks(..)));
    assert_eq!(masks.of(&files[2]).unwrap(), None);
}
