//! Text folders, a file an image: `class [confidence] a b c d [difficult]`, and YOLO's `class a b c d [confidence]`.
//!
//! A line alone does not say what its numbers mean. So each file is first cut into words and numbers,
//! then the [`Layout`] is inferred from the whole folder, and only then do lines become boxes.

mod layout;

use std::fmt::Write;
use std::path::Path;

use rayon::prelude::*;

use self::layout::{Confidence, Layout};
use crate::builder::{Part, image_of_file};
use crate::names::class_number;
use crate::syntax::{Source, checked_name, number};
use crate::wording::quoted;
use crate::{Annotation, BoxFormat, Classes, Error, Format, Image, Names, ReadOptions, Rect, Role};

const DIFFICULT: &str = "difficult";

/// One file, cut up.
pub struct Sheet {
    pub image: Image,
    lines: Vec<Line>,
    /// The texts that lines begin with.
    heads: Classes,
}

struct Line {
    /// Counted from 1.
    number: u32,
    /// All before the last five numbers, or before the last four if there are only four. An index into `heads`.
    head: u32,
    /// The last five numbers. The first is NaN if there are only four.
    values: [f64; 5],
    /// The head with the first of five numbers, if that is whole and so could end a name such as `route 66`.
    long_head: Option<u32>,
    difficult: bool,
}

impl Line {
    fn has_five(&self) -> bool {
        !self.values[0].is_nan()
    }
}

impl Sheet {
    pub fn is_empty(&self) -> bool {
        self.lines.is_empty()
    }

    fn fault(&self, line: &Line, message: impl Into<String>) -> Error {
        Error::at(self.image.file.as_deref().unwrap_or(Path::new("")), line.number as usize, message)
    }
}

pub fn has_a_box_first(source: Source) -> bool {
    source.lines().next().is_some_and(|line| cut(line, 1, &mut Classes::default()).is_ok())
}

pub fn parse(source: Source) -> Result<Sheet, Error> {
    let (mut heads, mut lines) = (Classes::default(), Vec::new());
    let (mut number, mut rest) = (1, source);
    for text in source.lines() {
        number += rest.line(text) - 1;
        rest.text = source.from(source.offset(text) + text.len());
        lines.push(cut(text, number as u32, &mut heads).map_err(|message| Error::at(source.path, number, message))?);
    }
    Ok(Sheet { image: image_of_file(source), lines, heads })
}

fn cut(text: &str, line_number: u32, heads: &mut Classes) -> Result<Line, String> {
    fn last_word(text: &str) -> Option<(&str, &str)> {
        text.rsplit_once(char::is_whitespace).map(|(before, word)| (before.trim_end(), word))
    }
    let marked = last_word(text).filter(|(_, word)| word.eq_ignore_ascii_case(DIFFICULT));
    let (mut rest, mut values) = (marked.map_or(text, |(before, _)| before), [f64::NAN; 5]);
    for value in values[1..].iter_mut().rev() {
        let malformed = || format!("expected a class and four numbers with spaces between, found {}", quoted(text));
        let (before, word) = last_word(rest).ok_or_else(malformed)?;
        *value =
            number(word, "").map_err(|_| format!("expected a number, found {} in {}", quoted(word), quoted(text)))?;
        rest = before;
    }
    let mut index = |head: &str| match heads.find(head) {
        Some(known) => Ok(known),
        None => {
            checked_name(&head.split_whitespace().collect::<Vec<_>>().join(" "), "class").map(|name| heads.index(&name))
        }
    };
    let (mut head, mut long_head) = (rest, None);
    if let Some((before, word)) = last_word(rest) {
        match number(word, "confidence") {
            Ok(value) => {
                (head, values[0]) = (before, value);
                long_head = word.bytes().all(|byte| byte.is_ascii_digit()).then(|| index(rest)).transpose()?;
            }
            Err(not_finite) if word.parse::<f64>().is_ok() => return Err(not_finite),
            Err(_) => {}
        }
    }
    Ok(Line { number: line_number, head: index(head)?, values, long_head, difficult: marked.is_some() })
}

/// Turns the lines of a folder into boxes. `names` is asked only if the classes are integers.
pub fn interpret(
    path: &Path,
    sheets: Vec<Sheet>,
    role: Role,
    options: &ReadOptions,
    names: impl FnOnce() -> Result<Option<Names>, Error>,
) -> Result<Part, Error> {
    let mut notes = Vec::new();
    let layout = Layout::infer(path, &sheets, role, options, &mut notes)?;
    let names = if layout.has_numbered_classes { names()? } else { None };
    let parts: Vec<_> = sheets.into_par_iter().map(|sheet| to_boxes(sheet, &layout, names.as_ref())).collect();

    let mut whole = Part::new(layout.format);
    whole.dataset.is_single_image = parts.len() == 1;
    whole.dataset.notes = notes;
    for part in parts {
        whole.append(part?);
    }
    Ok(whole)
}

fn to_boxes(mut sheet: Sheet, layout: &Layout, names: Option<&Names>) -> Result<Part, Error> {
    let mut part = Part::new(layout.format);
    let mut class_of_head = vec![None; sheet.heads.names().len()];
    let mut boxes = Vec::with_capacity(sheet.lines.len());
    for line in &sheet.lines {
        let classes = &mut part.dataset.classes;
        let mut class_of = |head: u32| -> Result<u32, Error> {
            if let Some(class) = class_of_head[head as usize] {
                return Ok(class);
            }
            let name =
                class_name(sheet.heads.name(head), layout, names).map_err(|message| sheet.fault(line, message))?;
            Ok(*class_of_head[head as usize].insert(classes.index(&name)))
        };
        let class = match (layout.confidence, line.long_head) {
            (Confidence::None, Some(head)) => class_of(head)?,
            (Confidence::None, None) if line.has_five() => {
                classes.index(&format!("{} {:?}", sheet.heads.name(line.head), line.values[0]))
            }
            _ => class_of(line.head)?,
        };
        let (numbers, confidence) = layout.confidence.split(line);
        let rect = if layout.format == Format::Text(BoxFormat::Xyxy) {
            Rect::from_corners(numbers)
        } else {
            Rect::from_xywh(numbers)
        };
        let rect = rect.checked().map_err(|message| sheet.fault(line, message))?;
        boxes.push(Annotation { confidence, difficult: line.difficult, ..Annotation::new(rect, class) });
    }
    if let (Confidence::None, Some(line), Some(file)) = (layout.confidence, sheet.lines.first(), &sheet.image.file) {
        part.dataset.first_unranked = Some((file.clone(), line.number as usize));
    }
    sheet.image.boxes = boxes;
    part.dataset.images.push(sheet.image);
    Ok(part)
}

fn class_name(head: &str, layout: &Layout, names: Option<&Names>) -> Result<String, String> {
    match (class_number(head).filter(|_| layout.has_numbered_classes), names) {
        (Some(number), Some(names)) => {
            let unlisted =
                || format!("class {number} is not among the {} names, which count from 0", names.iter().count());
            names.get(number).map(String::from).ok_or_else(unlisted)
        }
        (Some(number), None) if head.contains('.') => Ok(number.to_string()),
        _ => Ok(head.into()),
    }
}

/// A name as part of one line.
pub fn on_one_line(name: &str) -> String {
    name.replace(|c: char| c.is_control() || c.is_whitespace(), " ")
}

pub fn write(image: &Image, classes: &[String], format: BoxFormat, with_confidence: bool) -> String {
    let mut text = String::new();
    for annotation in &image.boxes {
        text += &classes[annotation.class as usize];
        if let Some(confidence) = annotation.confidence.filter(|_| with_confidence) {
            // With its point, a confidence of 1 cannot be taken for the end of the class's name.
            let _ = write!(text, " {confidence:?}");
        }
        let [a, b, c, d] = if format == BoxFormat::Xyxy { annotation.rect.corners() } else { annotation.rect.xywh() };
        let _ = write!(text, " {a} {b} {c} {d}");
        if annotation.difficult || annotation.crowd {
            text.extend([" ", DIFFICULT]);
        }
        text.push('\n');
    }
    text
}
