//! `make test-capi` builds the library and runs this, with its folder in `ALCON_LIBRARY`.

use std::fs::File;
use std::process::Command;

use alcon_scenes::Level;

use crate::{Desk, Ended, easy};

#[test]
#[ignore = "needs the C library: run `make test-capi`"]
fn a_c89_program_gets_the_objects_of_the_command_line() {
    let (desk, library) = (Desk::new(), std::env::var("ALCON_LIBRARY").unwrap());
    let source = concat!(env!("CARGO_MANIFEST_DIR"), "/crates/capi/tests/kit_program.c");
    let links = [
        ("static", vec![format!("{library}/libalcon2009.a"), "-lm".into(), "-lpthread".into(), "-ldl".into()]),
        ("shared", vec![format!("-L{library}"), format!("-Wl,-rpath,{library}"), "-lalcon2009".into()]),
    ];
    for (name, link) in &links {
        let mut cc = Command::new("cc");
        cc.args(["-std=c89", "-pedantic", "-Wall", "-Wextra", "-Werror", "-I", &library, source]);
        assert!(cc.args(link).arg("-o").arg(desk.path(name)).status().unwrap().success());
    }
    for (number, level) in [("1", Level::One), ("2", Level::Two), ("3", Level::Three)] {
        let scene = desk.scene("a", easy(7).level(level));
        scene.mask().save(desk.path("a_mask.png")).unwrap();
        desk.write("pixels", [scene.image.to_vec(), scene.mask().into_raw()].concat());
        let expected = desk.ok(&format!("detect a.png -l {number} --format alcon")).stdout;
        assert!(expected.lines().count() > 2);
        for (name, _) in &links {
            // `env` runs the program as it is, and a checker such as valgrind may take its place.
            let checker = shlex::split(&std::env::var("ALCON_CHECKER").unwrap_or_default()).unwrap();
            let mut program = Command::new("env");
            program.args(checker).arg(desk.path(name)).args([number, "640", "480"]);
            let ended = Ended::from(program.stdin(File::open(desk.path("pixels")).unwrap()).output().unwrap());
            assert_eq!((ended.status, &ended.stdout), (0, &expected), "{name} at level {number}: {}", ended.stderr);
        }
    }
}
