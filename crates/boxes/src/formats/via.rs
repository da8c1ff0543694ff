//! The VGG Image Annotator, versions 1 and 2: its CSV, its JSON export and its project file.

use std::borrow::Cow;

use serde::Deserialize;

use super::DEFAULT_CLASS;
use crate::builder::{Builder, Part};
use crate::syntax::json::{self, Members, Number, Text, Written};
use crate::syntax::table::{Header, Table};
use crate::syntax::{Source, number};
use crate::{Error, Format, Rect, Role};

type Attributes<'a> = Members<'a, Written<'a>>;

#[derive(Deserialize)]
struct Project<'a> {
    #[serde(borrow)]
    _via_img_metadata: Members<'a, Entry<'a>>,
}

#[derive(Deserialize)]
#[serde(expecting = "an image's entry")]
struct Entry<'a> {
    #[serde(borrow)]
    filename: Written<'a>,
    #[serde(default)]
    regions: Members<'a, Option<Region<'a>>>,
}

#[derive(Deserialize)]
struct Region<'a> {
    #[serde(borrow)]
    shape_attributes: Written<'a>,
    #[serde(default)]
    region_attributes: Attributes<'a>,
}

#[derive(Deserialize)]
#[serde(expecting = "a shape")]
struct Shape<'a> {
    #[serde(borrow)]
    name: Option<Text<'a>>,
    x: Option<Number>,
    y: Option<Number>,
    width: Option<Number>,
    height: Option<Number>,
    #[serde(default)]
    all_points_x: Vec<Number>,
    #[serde(default)]
    all_points_y: Vec<Number>,
}

pub fn parse_project(source: Source, role: Role) -> Result<Part, Error> {
    parse_entries(source, json::parse::<Project>(source, source.text)?._via_img_metadata, role)
}

/// The last guess for a JSON object, so a wrong shape means an unknown format.
pub fn parse_export(source: Source, role: Role) -> Result<Part, Error> {
    let entries =
        serde_json::from_str(source.text).map_err(|error| match json::fault(source, source.text, &error) {
            Error::Invalid { path, line, message } if error.is_data() => Error::Invalid {
                path,
                line,
                message: format!("not JSON of COCO, LabelMe or alcon, nor of VIA: {message}"),
            },
            other => other,
        })?;
    parse_entries(source, entries, role)
}

fn parse_entries(source: Source, entries: Members<Entry>, role: Role) -> Result<Part, Error> {
    let mut builder = Builder::new(source, Format::Via);
    for (_, entry) in entries.0 {
        let name = entry.filename.text().unwrap_or_default();
        builder.at(entry.filename.0, |builder| builder.start_image(&name).map(drop))?;
        for region in entry.regions.0.into_iter().filter_map(|(_, region)| region) {
            let place = region.shape_attributes.0;
            let shape = json::parse(source, place)?;
            builder.at(place, |builder| add_region(builder, place, &shape, &region.region_attributes, role))?;
        }
    }
    Ok(builder.part)
}

pub struct Columns([usize; 2], Option<usize>);

impl Columns {
    pub fn find(header: &Header) -> Option<Self> {
        Some(Self(header.all([&["filename"], &["regionshapeattributes"]])?, header.find(&["regionattributes"])))
    }

    pub fn read(self, source: Source, table: &Table, role: Role) -> Result<Part, Error> {
        fn cell<'a, T: Deserialize<'a>>(text: &'a str, column: &str) -> Result<T, String> {
            serde_json::from_str(text).map_err(|error| format!("in `{column}`: {}", json::reason(&error)))
        }
        let Self([filename, shape], attributes) = self;
        let mut builder = Builder::new(source, Format::Via);
        table.for_each_row(|row| {
            builder.select_image(row.text(filename))?;
            let shape = cell(row.text(shape), "region_shape_attributes")?;
            let attributes = match row.text(attributes) {
                "" => Attributes::default(),
                text => cell(text, "region_attributes")?,
            };
            add_region(&mut builder, row.place, &shape, &attributes, role)
        })?;
        Ok(builder.part)
    }
}

fn add_region(
    builder: &mut Builder,
    place: &str,
    shape: &Shape,
    attributes: &Attributes,
    role: Role,
) -> Result<(), String> {
    let (xs, ys) = (&shape.all_points_x, &shape.all_points_y);
    let rect = match (shape.name.as_ref().map(Text::keyword).as_deref(), [shape.x, shape.y, shape.width, shape.height])
    {
        (Some("rect"), [Some(x), Some(y), Some(width), Some(height)]) => Rect::from_xywh([x.0, y.0, width.0, height.0]),
        (Some("rect"), _) => return Err("expected `x`, `y`, `width` and `height` in a rect".into()),
        (Some("polygon"), _) => Rect::enclosing(xs.iter().zip(ys).map(|(x, y)| [x.0, y.0]))
            .filter(|_| xs.len() == ys.len())
            .ok_or("expected as many `all_points_x` as `all_points_y` in a polygon, and at least one")?,
        (Some(other), _) => {
            builder.skip_shape(other);
            return Ok(());
        }
        (None, [None, ..]) if xs.is_empty() => return Ok(()),
        (None, _) => return Err("the shape has no `name`".into()),
    };
    let find = |names: [&str; 2]| {
        names.iter().find_map(|name| attributes.0.iter().position(|(key, _)| key.eq_ignore_ascii_case(name)))
    };
    let value = |index: usize| attribute_text(attributes.0[index].1);
    let ranking = find(["confidence", "score"]).filter(|_| role != Role::Truth);
    let confidence = ranking.and_then(|index| number(&value(index), "confidence").ok());
    let first = (0..attributes.0.len()).find(|&index| confidence.is_none() || Some(index) != ranking);
    let class = find(["class", "label"]).or(first).map(value).filter(|class| !class.trim().is_empty());
    builder.add(place, class.as_deref().unwrap_or(DEFAULT_CLASS), rect, confidence).map(drop)
}

/// A checkbox attribute is a map of the ticked options.
fn attribute_text(value: Written<'_>) -> Cow<'_, str> {
    value.text().unwrap_or_else(|| match serde_json::from_str::<Members<bool>>(value.0) {
        Ok(options) => {
            let ticked = options.0.into_iter().filter_map(|(option, is_ticked)| is_ticked.then_some(option));
            ticked.collect::<Vec<_>>().join(", ").into()
        }
        Err(_) => value.0.into(),
    })
}
