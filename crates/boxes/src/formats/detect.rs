//! The JSON lines of `detect` and `find`. Other detectors imitate them, so only `label` and `box` are required.

use serde::Deserialize;

use crate::builder::{Builder, Part};
use crate::sizes::checked_size;
use crate::syntax::Source;
use crate::syntax::json::{self, Number, Text, Written};
use crate::{Error, Format, Pose, Rect, counted, listed};

#[derive(Deserialize)]
struct Line<'a> {
    image: Option<String>,
    width: Option<Number>,
    height: Option<Number>,
    #[serde(borrow)]
    objects: Option<Vec<Found<'a>>>,
    error: Option<String>,
}

#[derive(Deserialize)]
struct Found<'a> {
    #[serde(borrow)]
    label: Written<'a>,
    name: Option<Text<'a>>,
    representative: Option<Number>,
    #[serde(rename = "box")]
    corners: [Number; 4],
    confidence: Option<Number>,
    center: Option<[Number; 2]>,
    angle: Option<Number>,
    visible: Option<Number>,
    scale: Option<Number>,
}

pub fn parse_lines(source: Source) -> Result<Part, Error> {
    let mut lines = serde_json::Deserializer::from_str(source.text).into_iter();
    let next = || {
        let place = source.from(lines.byte_offset()).trim_start();
        Some(lines.next()?.map(|line| (place, line)).map_err(|error| json::fault(source, source.text, &error)))
    };
    assemble(source, std::iter::from_fn(next))
}

/// The same records in one list, as `jq --slurp` or `json.dump` writes them.
pub fn parse_list(source: Source) -> Result<Part, Error> {
    let records: Vec<Written> = json::parse(source, source.text)?;
    assemble(source, records.into_iter().map(|record| Ok((record.0, json::parse(source, record.0)?))))
}

/// Each line comes with its place in the source.
fn assemble<'a>(
    source: Source<'a>,
    lines: impl Iterator<Item = Result<(&'a str, Line<'a>), Error>>,
) -> Result<Part, Error> {
    let (mut builder, mut failed) = (Builder::new(source, Format::Detect), Vec::new());
    for line in lines {
        let (place, line) = line?;
        let name = line.image.unwrap_or_else(|| crate::builder::image_of_file(source).name);
        builder.at(place, |builder| {
            builder.start_image(&name)?.size = checked_size(Number::value(line.width), Number::value(line.height))?;
            Ok(())
        })?;
        match (line.error, line.objects) {
            (Some(_), _) => failed.push(name),
            (None, Some(objects)) => add_objects(&mut builder, &objects)?,
            (None, None) => return Err(source.fault(place, "expected `objects` or `error`")),
        }
    }
    let dataset = &mut builder.part.dataset;
    dataset.is_single_image = dataset.images.len() == 1;
    if !failed.is_empty() {
        dataset.notes.push(format!("the detector failed on {}: {}", counted(failed.len(), "image"), listed(failed)));
    }
    Ok(builder.part)
}

fn add_objects(builder: &mut Builder, objects: &[Found]) -> Result<(), Error> {
    for found in objects {
        let place = found.label.0;
        builder.at(place, |builder| {
            let label = found.label.text().ok_or("expected a number for `label`")?;
            builder.part.dataset.has_arbitrary_labels &= found.name.is_none();
            let class = found.name.as_ref().map_or(&label, |name| &name.0);
            let rect = Rect::from_corners(found.corners.map(|corner| corner.0));
            builder.add(place, class, rect, Number::value(found.confidence))?.representative =
                Number::is_set(found.representative);
            Ok(())
        })?;
    }
    let pose = |found: &Found| {
        Some(Pose {
            center: found.center?.map(|at| at.0),
            angle: found.angle?.0,
            visible: found.visible?.0,
            scale: Number::value(found.scale),
        })
    };
    builder.image().poses = objects.iter().map(pose).collect::<Option<_>>().unwrap_or_default();
    Ok(())
}
