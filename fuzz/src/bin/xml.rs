//! VOC and CVAT.
#![no_main]

libfuzzer_sys::fuzz_target!(init: alcon_fuzz::init(), |bytes: &[u8]| alcon_fuzz::exercise("input.xml", bytes));
