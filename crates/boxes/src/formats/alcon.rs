//! The contest's files: the number of objects, then `x1 y1 x2 y2 label`, and in results the representative flag.

use std::fmt::Write;

use crate::builder::{Builder, Part};
use crate::names::class_number;
use crate::syntax::{Source, number};
use crate::wording::quoted;
use crate::{Error, Format, Image, Rect, Role, counted};

fn is_named_as_truth(source: Source) -> bool {
    source.path.file_stem().is_some_and(|stem| stem.to_string_lossy().ends_with("_groundtruth"))
}

pub fn is_alcon(source: Source) -> bool {
    source.lines().next().and_then(class_number).is_some() || is_named_as_truth(source)
}

pub fn parse(source: Source, role: Role) -> Result<Part, Error> {
    let mut lines = source.lines().peekable();
    let first = lines.next().unwrap_or_default();
    let count = class_number(first)
        .ok_or_else(|| source.fault(first, format!("expected the number of objects, found {}", quoted(first))))?;
    let are_results = match lines.peek() {
        Some(line) => line.split_whitespace().count() >= 6,
        None => role == Role::Results,
    };
    let (format, columns) = match are_results {
        true => (Format::AlconResults, "x1 y1 x2 y2 label representative"),
        false => (Format::AlconTruth, "x1 y1 x2 y2 label"),
    };

    let mut builder = Builder::of_one_image(source, format);
    let mut words = Vec::new();
    for line in lines {
        words.clear();
        words.extend(line.split_whitespace());
        builder.at(line, |builder| {
            if words.len() != 5 + usize::from(are_results) {
                return Err(format!("expected `{columns}`, found {}", quoted(line)));
            }
            let corners =
                [number(words[0], "x1")?, number(words[1], "y1")?, number(words[2], "x2")?, number(words[3], "y2")?];
            let representative = match words.get(5).map(|&flag| (flag, class_number(flag))) {
                None | Some((_, Some(0))) => false,
                Some((_, Some(1))) => true,
                Some((flag, _)) => return Err(format!("expected 0 or 1 for `representative`, found {}", quoted(flag))),
            };
            let label = number(words[4], "label")?;
            if label.fract() != 0.0 {
                return Err(format!("expected a whole number for `label`, found {}", quoted(words[4])));
            }
            let label = (label as i64).to_string();
            builder.add(line, &label, Rect::from_corners(corners), None)?.representative = representative;
            Ok(())
        })?;
    }
    let found = builder.image().boxes.len();
    if found != count as usize {
        return Err(source.fault(
            first,
            format!("this line promises {}, but the file has {found}", counted(count as usize, "object")),
        ));
    }
    Ok(builder.part)
}

/// The contest's programs read whole numbers only.
pub fn write(image: &Image, labels: &[u32], format: Format) -> String {
    let mut text = format!("{}\n", image.boxes.len());
    for annotation in &image.boxes {
        let [x1, y1, x2, y2] = annotation.rect.corners().map(|corner| corner.round() as i64);
        let flag = match format {
            Format::AlconResults if annotation.representative => " 1",
            Format::AlconResults => " 0",
            _ => "",
        };
        let _ = writeln!(text, "{x1} {y1} {x2} {y2} {}{flag}", labels[annotation.class as usize]);
    }
    text
}
