//! SIGNATE TSV, with no header. Truth: `image x y w h`. Results: `image confidence x y w h`.

use std::fmt::Write;

use super::DEFAULT_CLASS;
use crate::builder::{Builder, Part};
use crate::syntax::table::{Table, cell};
use crate::syntax::{Source, has_extension};
use crate::{Error, Format, Image, Rect, Role, image_key};

/// A line looks like one of a text file, so the extension must tell, or a picture's name in place of the class.
pub fn is_signate(source: Source) -> bool {
    let first = source.lines().next().and_then(|line| line.split(['\t', ',', ';']).next()).unwrap_or_default();
    let first = first.split(' ').next().filter(|word| word.contains('.')).unwrap_or(first).trim_matches('"');
    has_extension(source.path, &["tsv"]) || !first.ends_with(image_key(first))
}

/// Whether the first line is five or six cells between tabs, so that a bracket before them belongs to a name.
pub fn has_a_row_first(source: Source) -> bool {
    let line = source.lines().next().unwrap_or_default();
    matches!(line.split('\t').count(), 5 | 6) && is_signate(source)
}

pub fn parse(source: Source, role: Role) -> Result<Part, Error> {
    let mut builder = Builder::new(source, Format::Signate);
    let mut width = None;
    Table::without_header(source).for_each_row(|row| {
        let usual = if role == Role::Results { 6 } else { 5 };
        let width = *width.get_or_insert(if matches!(row.filled, 5 | 6) { row.filled } else { usual });
        if row.filled != width {
            let confidence = if width == 6 { "confidence " } else { "" };
            return Err(format!("expected `image {confidence}x y w h` with tabs between, found {}", row.shown()));
        }
        if row.text(0).eq_ignore_ascii_case("total") {
            return Err("expected an image's name, found a row of totals".into());
        }
        let rect = row.numbers(std::array::from_fn(|index| width - 4 + index), ["x", "y", "w", "h"])?;
        let confidence = (width == 6).then(|| row.number(1, "confidence")).transpose()?;
        builder.select_image(row.text(0))?;
        builder.add(row.place, DEFAULT_CLASS, Rect::from_xywh(rect), confidence).map(drop)
    })?;
    Ok(builder.part)
}

pub fn write(image: &Image, with_confidence: bool) -> String {
    let (name, mut text) = (cell(&image.name), String::new());
    for annotation in &image.boxes {
        let [x, y, width, height] = annotation.rect.xywh();
        let _ = match annotation.confidence.filter(|_| with_confidence) {
            Some(confidence) => writeln!(text, "{name}\t{confidence}\t{x}\t{y}\t{width}\t{height}"),
            None => writeln!(text, "{name}\t{x}\t{y}\t{width}\t{height}"),
        };
    }
    text
}
