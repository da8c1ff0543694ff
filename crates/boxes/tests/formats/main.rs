//! Reading and writing annotations through the public API. Every file in `samples` shows the same two objects.

mod reading;
mod refusals;
mod writing;

use std::fs;
use std::path::Path;

use alcon_boxes::{Dataset, ReadOptions, Role, Sizes};

fn sample(name: &str) -> String {
    fs::read_to_string(Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/samples").join(name)).unwrap()
}

/// Every image is 200 by 100.
fn options() -> ReadOptions {
    ReadOptions { sizes: Sizes::default().or_else(|_| Ok(Some((200, 100)))), ..ReadOptions::default() }
}

fn read(name: &str, bytes: impl AsRef<[u8]>, role: Role) -> Result<Dataset, String> {
    alcon_boxes::read_bytes(Path::new(name), bytes.as_ref(), role, &options()).map_err(|error| error.to_string())
}

fn read_folder(files: &[(&str, &str)], role: Role) -> Result<Dataset, String> {
    let folder = tempfile::tempdir().unwrap();
    files.iter().for_each(|(name, text)| fs::write(folder.path().join(name), text).unwrap());
    alcon_boxes::read(folder.path(), role, &options()).map_err(|error| error.to_string())
}

/// The class and the corners of each box, to a millionth of a pixel.
fn boxes(dataset: &Dataset) -> Vec<(&str, [f64; 4])> {
    let rounded = |corner: f64| (corner * 1e6).round() / 1e6;
    dataset.boxes().map(|one| (dataset.classes.name(one.class), one.rect.corners().map(rounded))).collect()
}
