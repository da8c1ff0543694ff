use alcon_boxes::Role;
use alcon_boxes::limits::{MAX_BOXES_AN_IMAGE, MAX_FILE_BYTES};

use crate::{read, read_folder, sample};

#[track_caller]
fn assert_refused(result: Result<alcon_boxes::Dataset, String>, words: &[&str]) {
    let message = result.expect_err(words[0]);
    assert!(words.iter().all(|word| message.contains(word)), "{words:?}: {message}");
}

#[test]
fn a_fault_is_named_by_file_and_line() {
    // The sample, a change to it, the line of the fault, and what the message says.
    let cases = [
        ("json/coco.json", ["\"50\"", "NaN"], 6, "NaN"),
        ("json/coco.json", ["40, 30", "-40, 30"], 4, "inverted"),
        ("json/coco.json", ["40, 30", "40"], 4, "length 4"),
        ("json/coco.json", ["\"id\": 2,", "\"id\": 7,"], 7, "stands for both"),
        ("json/coco.json", ["\"20180000001", "\"\u{fffd}"], 6, "not UTF-8"),
        ("json/coco-results.json", ["[100,", "[1e300,"], 2, "limit"),
        ("json/labelme.json", ["[50, 50], ", ""], 2, "fewer than two points"),
        ("json/via1.json", [", 120]", "]"], 4, "as many"),
        ("json/detect.jsonl", ["error", "fault"], 2, "`objects` or `error`"),
        ("xml/voc.xml", [">150<", ">NaN<"], 15, "`xmax`"),
        ("xml/voc.xml", [">150<", ">99<"], 15, "inverted"),
        ("xml/voc.xml", ["<ymin>25</ymin>", ""], 15, "<ymin>"),
        ("xml/voc.xml", ["</annotation>\n", ""], 17, "cut short"),
        ("xml/voc.xml", ["&#32;", "&secret;"], 14, "entity"),
        ("xml/cvat.xml", ["\"150\"", "\"\""], 6, "`xbr`"),
        ("xml/cvat.xml", ["desk", "de\0sk"], 3, "NUL"),
        ("lines/text.txt", ["50 50", "50 5O"], 2, "\"5O\""),
        ("lines/text.txt", ["red cup", "pen 7"], 2, "found more"),
        ("lines/text.txt", ["100", "1,000"], 2, "\"1,000\""),
        ("lines/text-results.txt", ["0.5", "nan"], 2, "`confidence`"),
        ("lines/yolo.txt", ["0.25 0.5", "0.25 0.5 0.1 0.1"], 2, "found more"),
        ("lines/yolo.txt", ["0.625", "125"], 2, "from 0 to 1"),
        ("lines/alcon.txt", ["2\n", "3\n"], 1, "promises 3 objects"),
        ("lines/alcon-results.txt", ["75 1 1", "75 1"], 3, "representative"),
        ("lines/signate.tsv", ["0.5\t", ""], 2, "confidence"),
        ("lines/via.csv", [":25,", ":NaN,"], 3, "region_shape_attributes"),
        ("lines/open-images.csv", ["\"0,5\"", "100"], 3, "from 0 to 1"),
        ("lines/plain.csv", ["150", "150,5"], 3, "expected 8 cells"),
        ("lines/plain.csv", ["red cup", ""], 3, "the class is empty"),
        ("lines/plain.csv", ["75\n", "75\n```\n"], 4, "`x1`"),
        ("lines/signate.tsv", ["desk.jpg\t0.5", "Total\t0.5"], 2, "totals"),
        ("lines/plain.csv", ["xmax", "other"], 1, "header"),
    ];
    for (name, [from, to], line, words) in cases {
        for line_end in ["\n", "\r\n"] {
            let text = sample(name).replace(from, to).replace('\n', line_end);
            assert_refused(read(name, text, Role::Truth), &[&format!("{name}:{line}: "), words]);
        }
    }
}

#[test]
fn a_missing_confidence_is_named_by_file_and_line() {
    assert_refused(read("a.txt", "pen .9 9 9 1 1\n\npen 9 9 1 1", Role::Results), &["a.txt:3: ", "no confidence"]);
    let unranked =
        read("a.json", sample("json/coco-results.json").replace(", \"score\": 0.5", ""), Role::Results).unwrap();
    assert!(unranked.require_confidences("voc").unwrap_err().to_string().starts_with("a.json:2: "));
}

#[test]
fn boxes_that_could_be_either_are_not_guessed() {
    assert_refused(read("a.txt", "pen 10 20 40 30", Role::Truth), &["--box-format"]);
}

#[test]
fn a_folder_must_be_of_one_mind() {
    let (text, voc, alcon) = (sample("lines/text.txt"), sample("xml/voc.xml"), sample("lines/alcon.txt"));
    assert_refused(
        read_folder(&[("a.txt", &text), ("a.jpg.txt", &text)], Role::Truth),
        &["both stand for the image \"a\""],
    );
    assert_refused(read_folder(&[("a.txt", &text), ("a.xml", &voc)], Role::Truth), &["two kinds"]);
    assert_refused(read_folder(&[("a.txt", &text), ("b.txt", &alcon)], Role::Truth), &["a.txt", "ALCON truth"]);
    assert_refused(read_folder(&[("a.xml", &voc), ("b.xml", "")], Role::Truth), &["b.xml: the file is empty"]);
    assert_refused(read_folder(&[("a.jpg", "")], Role::Results), &["no annotation file"]);
    assert_refused(read_folder(&[("a.txt", "5 9 9 1 1"), ("classes.txt", "pen")], Role::Truth), &["a.txt:1: class 5"]);
}

#[test]
fn limits_are_held() {
    assert_refused(read("a.xml", "<annotation>".repeat(100_000), Role::Truth), &["nested beyond the limit"]);
    assert_refused(read("a.json", "[".repeat(100_000), Role::Truth), &["a.json:1: "]);
    assert_refused(
        read("a.txt", "pen 9 9 1 1\n".repeat(MAX_BOXES_AN_IMAGE + 1), Role::Truth),
        &["the limit is 100000"],
    );

    let sparse = tempfile::NamedTempFile::new().unwrap();
    sparse.as_file().set_len(MAX_FILE_BYTES + 1).unwrap();
    assert_refused(
        alcon_boxes::read(sparse.path(), Role::Truth, &Default::default()).map_err(|error| error.to_string()),
        &["limit of 2 GiB"],
    );
}
