//! Text, YOLO, ALCON, SIGNATE, the three kinds of CSV, and the files of names and of sizes.
#![no_main]

use std::path::Path;

libfuzzer_sys::fuzz_target!(init: alcon_fuzz::init(), |bytes: &[u8]| {
    for name in ["input.txt", "input.csv", "input.tsv"] {
        alcon_fuzz::exercise(name, bytes);
    }
    let _ = alcon_boxes::Names::from_bytes(Path::new("input.names"), bytes);
    let _ = alcon_boxes::Sizes::from_bytes(Path::new("input.csv"), bytes);
});
