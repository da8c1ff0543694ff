use crate::{Desk, easy};

#[test]
fn the_kits_form_draws_times_and_scores() {
    let desk = Desk::new();
    desk.scene("in/a", easy(1));
    // One true object more, where there is none: the kit charges the miss twice.
    let truth = desk.text("in/a_groundtruth.txt").replacen('6', "7", 1) + "0 0 4 4 0\n";
    desk.write("truth.txt", truth);
    let printed = desk.ok("-l 2 -e truth.txt in/a.png").stdout;
    assert!(printed.starts_with("time: "));
    assert_eq!((printed.matches(" right\n").count(), printed.matches(" missed").count()), (6, 1));
    assert!(printed.ends_with("score: 79.6 by the kit's rule, 91.8 by the published rule\n"), "{printed}");
    assert_eq!(desk.picture("in/a_result.ppm").dimensions(), (640, 480));
}

#[test]
fn level_1_takes_the_mask_last() {
    let desk = Desk::new();
    desk.scene("a", easy(2).level(alcon_scenes::Level::One)).mask().save(desk.path("m.png")).unwrap();
    assert!(desk.ok("--threads 1 -l1 a.png m.png").stdout.contains("objects: 6"));
    desk.fails("-l 1 a.png", 1, "needs a mask");
    desk.fails("-e a_groundtruth.txt a.png", 2, "--level");
}
