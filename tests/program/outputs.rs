use std::fs;
use std::process::Stdio;

use alcon_boxes::{ReadOptions, Role};

use crate::{Desk, Ended, easy};

#[test]
fn every_export_reads_back_with_the_same_boxes() {
    let desk = Desk::new();
    desk.scene("a", easy(1));
    let objects = desk.ok("detect a.png --format json").objects();
    let mut reading = ReadOptions::default();
    reading.sizes.insert("a", (640, 480));
    for (format, path, beyond) in
        [("alcon", "a.txt", 0), ("voc", "voc", 0), ("coco", "a.json", 1), ("csv", "a.csv", 1), ("yolo", "yolo", 1)]
    {
        assert_eq!(desk.ok(&format!("detect a.png --format {format} -o {path}")).stdout, "");
        let read = alcon_boxes::read(&desk.path(path), Role::Results, &reading).unwrap();
        let boxes: Vec<_> = read.boxes().map(|found| found.rect.corners().map(|at| at.round() as u32)).collect();
        let expected = objects.iter().map(|object| object.bounds).map(|b| [b.x1, b.y1, b.x2 + beyond, b.y2 + beyond]);
        assert_eq!((boxes.len(), boxes), (6, expected.collect()), "{format}");
    }
}

#[test]
fn no_output_replaces_an_input() {
    let desk = Desk::new();
    desk.scene("in/a", easy(1)).mask().save(desk.path("in/a_mask.png")).unwrap();
    let before = fs::read(desk.path("in/a.png")).unwrap();
    for output in
        ["--draw in/a.png", "-o in/../in/a.png", "--counts in/a.png", "--sheet in/a.png", "-l 1 --draw in/a_mask.png"]
    {
        desk.fails(&format!("detect in {output}"), 1, "one of the inputs");
    }
    desk.fails("detect in -o both.png --draw both.png", 1, "two outputs");
    assert_eq!(fs::read(desk.path("in/a.png")).unwrap(), before);
}

#[test]
fn a_bad_output_path_is_refused_before_any_picture_is_read() {
    let desk = Desk::new();
    desk.write("file", "");
    desk.write("a.png", "spoilt");
    for (output, status) in [("-o file/a.json", 1), ("--draw file/a.png", 1), ("--crops file", 1), ("--draw a.svg", 2)]
    {
        let message = desk.fails(&format!("detect a.png {output}"), status, "error: ").stderr;
        assert!(!message.contains("not a picture"), "{message}");
    }
}

#[test]
fn a_failed_run_leaves_the_earlier_file_whole() {
    let desk = Desk::new();
    desk.write("out/found.jsonl", "earlier");
    desk.fails("detect gone.png -o out/found.jsonl", 1, "gone.png");
    assert_eq!((desk.files_in("out").len(), desk.text("out/found.jsonl")), (1, "earlier".into()));
}

#[test]
fn pictures_of_one_name_get_drawings_of_their_own() {
    let desk = Desk::new();
    desk.scene("monday/a", easy(1));
    desk.scene("friday/a", easy(2));
    desk.ok("detect monday friday --draw drawn");
    assert_eq!(desk.files_in("drawn"), ["friday_a_result.png", "monday_a_result.png"]);
    desk.fails("detect monday friday --format voc -o voc", 1, "would both be written");
}

#[test]
fn a_second_run_does_not_count_the_first_ones_drawings() {
    let desk = Desk::new();
    desk.scene("in/a", easy(1));
    desk.ok("detect in --same-kinds --draw in");
    assert_eq!(desk.ok("detect in --format json").lines().len(), 1);
}

#[test]
fn a_drawing_marks_each_box_in_the_colour_of_its_kind() {
    let desk = Desk::new();
    desk.scene("a", easy(1));
    let objects = desk.ok("detect a.png --format json --draw drawn.png").objects();
    let drawn = desk.picture("drawn.png");
    assert!(drawn.width() == 640 && drawn.height() > 480);
    let colours: Vec<_> = objects.iter().map(|object| drawn[(object.bounds.x2, object.bounds.y1)]).collect();
    assert!(colours[..3] == [colours[0]; 3] && colours[3..] == [colours[3]; 3] && colours[0] != colours[3]);
}

#[cfg(unix)]
#[test]
fn names_cannot_steer_the_terminal() {
    let desk = Desk::new();
    desk.scene("in/\x1b[2Ja", easy(1));
    desk.write("in/\x1b[2Jb.png", "spoilt");
    let Ended { stdout, stderr, .. } = desk.run("detect in");
    assert!([stdout, stderr].iter().all(|text| text.contains(r"\u{1b}[2J") && !text.contains('\x1b')));
}

#[test]
fn a_closed_pipe_ends_the_run_quietly() {
    let desk = Desk::new();
    desk.scene("a", easy(1));
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let ended = Ended::from(
        desk.command("detect a.png a.png --format json").stdout(writer).stderr(Stdio::piped()).output().unwrap(),
    );
    assert_eq!((ended.status, ended.stderr.as_str()), (0, ""));
}

#[cfg(target_os = "linux")]
#[test]
fn a_full_disk_is_an_error() {
    let desk = Desk::new();
    desk.scene("a", easy(1));
    desk.fails("detect a.png --format json -o /dev/full", 1, "cannot write /dev/full");
}

#[cfg(target_os = "linux")]
#[test]
fn standard_output_as_a_path_adds_to_the_file_behind_it() {
    let desk = Desk::new();
    desk.write("a.txt", "1\n10 20 40 60 0\n");
    desk.write("log", "earlier\n");
    let log = fs::File::options().append(true).open(desk.path("log")).unwrap();
    assert!(desk.command("convert a.txt --to signate -o /dev/stdout").stdout(log).output().unwrap().status.success());
    assert_eq!(desk.text("log"), "earlier\na\t10\t20\t30\t40\n");
}
