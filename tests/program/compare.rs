use serde_json::Value;

use crate::{Desk, easy};

/// Three scenes, and a script `replay.sh` that prints `IMAGE.json`. That holds the truth without its first box.
pub fn bench() -> Desk {
    let desk = Desk::new();
    for seed in 0..3 {
        let mut objects = desk.scene(&format!("in/{seed}"), easy(seed)).objects.split_off(1);
        let mut seen = std::collections::HashSet::new();
        objects.iter_mut().for_each(|object| object.representative = seen.insert(object.label));
        desk.write(&format!("in/{seed}.png.json"), serde_json::json!({ "objects": objects }).to_string());
    }
    desk.write("replay.sh", "for image; do :; done; cat \"$image.json\"");
    desk
}

pub fn entries(stdout: &str) -> Vec<Value> {
    serde_json::from_str::<Value>(stdout).unwrap()["entries"].as_array().unwrap().clone()
}

#[test]
fn entries_are_ranked_with_their_distance_from_the_best() {
    let desk = bench();
    let ended = desk.ok("compare in -l 2 --command 'short=sh replay.sh' --variant default --format json");
    let [best, short] = &entries(&ended.stdout)[..] else { panic!("{ended:?}") };
    assert_eq!((&best["name"], &best["score"], &best["count"]), (&"default".into(), &100.0.into(), &1.0.into()));
    // One kind has F = 0.8, the other 1.
    for (figure, expected) in
        [("score", 90.0), ("difference", -10.0), ("difference_high", -10.0), ("junk", 0.0), ("count", 0.0)]
    {
        assert!((short[figure].as_f64().unwrap() - expected).abs() < 1e-9, "{figure}: {short}");
    }
    assert_eq!(
        (&short["failed"], &short["timed_out"], &short["images"][2]["image"]),
        (&0.into(), &0.into(), &"in/2.png".into())
    );
}

#[test]
fn with_no_entry_named_all_variants_run() {
    let desk = bench();
    let ended = desk.ok("compare in/0.png --format csv");
    assert_eq!(ended.stdout.lines().count(), 1 + 2 * alcon_detect::Variant::ALL.len());
    assert!(ended.stdout.lines().nth(1).unwrap().starts_with("default,,100.0,"), "{}", ended.stdout);
}

#[test]
fn any_truth_format_and_metric_will_do() {
    let desk = bench();
    desk.ok("convert in --to voc -o voc");
    let run = |options: &str| {
        let line =
            format!("compare in --command 'a=sh replay.sh' --command b=false --truth voc --format json {options}");
        entries(&desk.ok(&line).stdout)
    };
    let ranked = run("--ignore-classes");
    assert!((ranked[0]["score"].as_f64().unwrap() - 5.0 / 6.0).abs() < 1e-9, "{}", ranked[0]);
    assert!((ranked[1]["difference_low"].as_f64().unwrap() + 5.0 / 6.0).abs() < 1e-9, "{}", ranked[1]);
    assert!((run("--metric alcon")[0]["score"].as_f64().unwrap() - 90.0).abs() < 1e-9);
}

#[test]
fn a_command_gets_its_level_mask_and_picture_as_arguments() {
    let desk = Desk::new();
    desk.scene("in/a $(touch x); b", easy(1)).mask().save(desk.path("in/a $(touch x); b_mask.png")).unwrap();
    desk.write("log.sh", "printf '%s\\n' \"$@\" > log; echo '{\"objects\": []}'");
    desk.ok("compare in -l 1 --command 'log=sh log.sh \"two words\"'");
    let arguments = ["two words", "--level", "1", "--mask", "in/a $(touch x); b_mask.png", "in/a $(touch x); b.png"];
    assert_eq!(Vec::from_iter(desk.text("log").lines()), arguments);
    assert!(!desk.path("x").exists());
}

#[test]
fn a_source_is_compiled_against_the_header_and_may_print() {
    let desk = Desk::new();
    image::RgbImage::from_pixel(50, 40, image::Rgb([10, 20, 30])).save(desk.path("a.png")).unwrap();
    desk.write("a_groundtruth.txt", "1\n10 20 49 39 0\n");
    let source = r#"#include "alcon2009.h"
        object *my_alg_level2(unsigned char *image, int width, int height, int *n_object) {
            object *found = calloc(1, sizeof(object));
            printf("thinking\n");
            found->rep = 1, found->x1 = image[0], found->y1 = image[1], found->x2 = width - 1, found->y2 = height - 1;
            *n_object = 1;
            return found;
        }"#;
    desk.write("my_alg.c", source);
    desk.write("broken.c", "this is no C");
    let line = "compare a.png -l 2 --source mine=my_alg.c --source broken=broken.c --format json";
    let ranked = entries(&desk.fails(line, 1, "broken.c: does not compile").stdout);
    assert_eq!((&ranked[0]["score"], &ranked[1]["failed"]), (&100.0.into(), &1.into()));
}

#[test]
fn pictures_that_cannot_be_scored_are_named() {
    let desk = bench();
    desk.write("in/1.png", "spoilt");
    std::fs::remove_file(desk.path("in/2_groundtruth.txt")).unwrap();
    let ended = desk.fails("compare in --command 'a=sh replay.sh' --format json", 1, "in/1.png: not a picture");
    assert!(ended.stderr.contains("in/2.png"));
    assert_eq!(entries(&ended.stdout)[0]["images"].as_array().unwrap().len(), 1);
    desk.fails("compare in/2.png", 1, "2_groundtruth.txt");
    desk.fails("compare in --report in/0_groundtruth.txt", 1, "one of the inputs");
    desk.fails("compare in --command a=true --command a=false", 2, "two entries");
}

#[test]
fn a_report_may_replace_an_earlier_one_among_the_truth() {
    let desk = bench();
    desk.write("in/report.html", "earlier");
    desk.ok("compare in --truth in --command 'a=sh replay.sh' --report in/report.html");
    assert!(desk.text("in/report.html").contains("Ranking"));
}

#[test]
fn names_stay_text_in_the_report_and_the_csv() {
    let desk = bench();
    let csv = desk.ok("compare in --command '@</script><b>=sh replay.sh' --report r.html --format csv").stdout;
    assert!(csv.contains("\n'@</script><b>,"));
    let page = desk.text("r.html");
    assert!(page.contains("&lt;/script&gt;&lt;b&gt;") && !page.contains("<b>"));
    assert_eq!(page.matches("data:image/jpeg").count(), 3);
}
