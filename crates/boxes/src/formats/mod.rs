//! One file a format, with its reader and its writer. This one tells the formats apart by their content.

pub mod alcon;
pub mod coco;
pub mod csv;
mod cvat;
mod detect;
mod labelme;
mod open_images;
pub mod signate;
pub mod text;
mod via;
pub mod voc;
pub mod yolo;

use std::path::Path;

use crate::builder::Part;
use crate::syntax::table::Table;
use crate::syntax::xml::Xml;
use crate::syntax::{Source, has_extension, json};
use crate::wording::quoted;
use crate::{Error, Role};

/// The class of a box that has none.
const DEFAULT_CLASS: &str = "object";

pub enum Content {
    Part(Part),
    /// Text lines, whose meaning only the whole folder settles.
    Text(text::Sheet),
}

pub fn read(path: &Path, role: Role) -> Result<Content, Error> {
    match coco::read_long_list(path) {
        Some(part) => Ok(Content::Part(part)),
        None => Source::with_file(path, |source| parse(source, role)),
    }
}

pub fn parse(source: Source, role: Role) -> Result<Content, Error> {
    let start = source.text.trim_start();
    let may_be_text = has_extension(source.path, &["txt"]) && text::has_a_box_first(source);
    // A class or an image's name may start with a bracket too.
    let may_be_rows = has_extension(source.path, &["tsv", "txt"]) && signate::has_a_row_first(source);
    let may_be_markup = !may_be_text && !may_be_rows;
    let part = match start.chars().next() {
        // Only in a text folder does an empty file say that there is nothing. Elsewhere an export has failed.
        None if role != Role::Results && !has_extension(source.path, &["txt"]) => {
            Err(Error::invalid(source.path, "the file is empty"))
        }
        None => return text::parse(source).map(Content::Text),
        Some('<') if may_be_markup => parse_xml(source),
        Some('[') if may_be_markup => parse_list(source),
        Some('{') if may_be_markup => parse_object(source, role),
        _ if start.bytes().take(1024).filter(|&byte| byte == 0).count() > 2 => {
            Err(Error::invalid(source.path, "expected annotations, found a binary file"))
        }
        _ if has_extension(source.path, &["json", "jsonl", "xml"]) => {
            Err(source.fault(start, format!("expected JSON or XML, found {}", first_line(source))))
        }
        _ if alcon::is_alcon(source) => alcon::parse(source, role),
        _ if signate::is_signate(source) => parse_table(source, role).unwrap_or_else(|| signate::parse(source, role)),
        _ if may_be_text => return text::parse(source).map(Content::Text),
        _ => match parse_table(source, role) {
            Some(part) => part,
            None if has_extension(source.path, &["csv"]) => Err(source.fault(start, csv::missing_header(source))),
            None => return text::parse(source).map(Content::Text),
        },
    };
    part.map(Content::Part)
}

fn first_line(source: Source) -> String {
    quoted(source.lines().next().unwrap_or_default())
}

fn parse_xml(source: Source) -> Result<Part, Error> {
    let mut xml = Xml::new(source);
    let root = xml.child(0)?.ok_or_else(|| Error::invalid(source.path, "the XML has no element"))?;
    let part = match root.name() {
        "annotation" => voc::parse(&mut xml)?,
        "annotations" => cvat::parse(&mut xml)?,
        other => {
            let message = format!("expected <annotation> (VOC) or <annotations> (CVAT), found {}", quoted(other));
            return Err(source.fault(root.place, message));
        }
    };
    match xml.child(0)? {
        Some(second) => Err(source.fault(second.place, "not valid XML: a second root element")),
        None => Ok(part),
    }
}

fn parse_list(source: Source) -> Result<Part, Error> {
    let first_entry = &source.text.trim_start()[1..];
    let holds_records = json::find_key(first_entry, |key| match key {
        "objects" | "error" => Some(true),
        "bbox" | "image_id" => Some(false),
        _ => None,
    });
    if holds_records == Some(true) { detect::parse_list(source) } else { coco::parse_list(source) }
}

fn parse_object(source: Source, role: Role) -> Result<Part, Error> {
    type Reader = fn(Source, Role) -> Result<Part, Error>;
    let reader = json::find_key(source.text, |key| -> Option<Reader> {
        match key {
            "images" | "annotations" | "categories" => Some(|source, _| coco::parse_document(source)),
            "shapes" | "imagePath" => Some(|source, _| labelme::parse(source)),
            "image" | "objects" => Some(|source, _| detect::parse_lines(source)),
            "_via_img_metadata" => Some(via::parse_project),
            _ => None,
        }
    });
    // VIA's export is a map with keys of its own making.
    reader.unwrap_or(via::parse_export)(source, role)
}

/// `None` if there is no header that we know.
fn parse_table(source: Source, role: Role) -> Option<Result<Part, Error>> {
    let via =
        || Table::with_header(source, via::Columns::find).map(|(table, columns)| columns.read(source, &table, role));
    let open_images = || {
        Table::with_header(source, open_images::Columns::find)
            .map(|(table, columns)| columns.read(source, &table, role))
    };
    let plain = || Table::with_header(source, csv::Columns::find).map(|(table, columns)| columns.read(source, &table));
    via().or_else(open_images).or_else(plain)
}
