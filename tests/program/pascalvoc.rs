//! `pascalvoc` and `sweep`.

use crate::Desk;

const RESULTS: &str = "Object Detection Metrics\nalcon\n\n\nAverage Precision (AP), Precision and Recall per class:\n
Class: 10\nAP: 50.00%\nPrecision: ['0.00', '0.50']\nRecall: ['0.00', '1.00']\n
Class: 2\nAP: 0.00%\nPrecision: []\nRecall: []\n\n\nmAP: 25.00%";

#[test]
fn the_scripts_flags_give_its_lines_and_files() {
    let desk = Desk::new();
    desk.write("groundtruths/a.txt", "2 60 60 70 70\n10 10 20 30 40\n");
    desk.write("found/a.txt", "10 .9 .8 .8 .1 .1\n10 .8 .204 .3 .2 .2\n7 .5 .5 .5 .1 .1\n");
    desk.write("results/mine.txt", "kept");
    let ended = desk.ok("pascalvoc -det=found -gtformat xyrb -detcoords rel -imgsize 100,100 -t 1 -np");
    assert_eq!(ended.stdout, "AP: 50.00% (10)\nAP: 0.00% (2)\nmAP: 25.00%\n");
    assert_eq!(desk.text("results/results.txt"), RESULTS);
    assert_eq!(desk.files_in("results"), ["10.png", "2.png", "7.png", "mine.txt", "results.txt"]);

    desk.fails("pascalvoc -det found -detcoords rel", 2, "-imgsize");
    desk.fails("pascalvoc -det found", 1, "-detcoords rel");
    assert!(desk.ok("pascalvoc -v").stdout.contains(env!("CARGO_PKG_VERSION")));
}

#[test]
fn a_sweep_names_the_best_epoch_in_either_layout() {
    let desk = Desk::new();
    let truth = ["0 0 0 9 9\n", "0 20 0 29 9\n", "0 40 0 49 9\n"];
    for (epoch, hits) in [(2, 0), (9, 3), (10, 1)] {
        let found = truth[..hits].iter().map(|line| format!("0 0.5{}", &line[1..])).collect::<String>();
        desk.write(&format!("map/weight_{epoch:04}/input/truth/a.txt"), truth.concat());
        desk.write(&format!("map/weight_{epoch:04}/input/predict/a.txt"), &found);
        desk.write(&format!("runs/yolo8-epoch{epoch}/a.txt"), &found);
    }
    for (line, table) in
        [("sweep map", "map.csv"), ("sweep map/weight_0002/input/truth runs --box-format xyxy -o out", "out/map.csv")]
    {
        assert!(desk.ok(line).stdout.ends_with("best epoch: 9 (mAP 100.00, voc at IoU 0.5)\n"));
        assert_eq!(desk.text(table), ",epoch,map\n0,2.0,0.0\n1,9.0,100.0\n2,10.0,33.33\n");
    }
    assert_eq!(desk.files_in("map/weight_0009/result"), ["0.png", "results.txt"]);
    assert_eq!(desk.picture("map.png").dimensions(), (800, 600));
}
