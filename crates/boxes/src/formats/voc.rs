//! PASCAL VOC XML, a file an image. `confidence` and `representative` are additions that other tools pass over.

use std::borrow::Cow;
use std::fmt::Write;

use crate::builder::{Builder, Part};
use crate::dataset::file_name;
use crate::sizes::checked_size;
use crate::syntax::xml::{Element, Xml, content};
use crate::syntax::{flag, number, optional_number};
use crate::{Error, Format, Image, Rect};

pub fn parse(xml: &mut Xml) -> Result<Part, Error> {
    let mut builder = Builder::of_one_image(xml.source, Format::Voc);
    let depth = xml.depth();
    while let Some(element) = xml.child(depth)? {
        match element.name() {
            "filename" => builder.set_inner_name(&xml.text()?),
            "size" => {
                let [width, height] = numbers(xml, ["width", "height"])?;
                builder.image().size = builder.at(element.place, |_| checked_size(width, height))?;
            }
            "object" => parse_object(xml, &element, &mut builder)?,
            _ => {}
        }
    }
    Ok(builder.part)
}

fn parse_object(xml: &mut Xml, object: &Element, builder: &mut Builder) -> Result<(), Error> {
    let (mut name, mut bounds, mut confidence) = (Cow::Borrowed(""), None, None);
    let (mut difficult, mut representative) = (false, false);
    let depth = xml.depth();
    while let Some(element) = xml.child(depth)? {
        match element.name() {
            "name" => name = xml.text()?,
            "difficult" => difficult = xml.text()?.trim().parse() == Ok(1.0),
            "representative" => representative = flag(&xml.text()?),
            "confidence" | "score" => confidence = Some(xml.value(&element, number)?),
            "bndbox" if bounds.is_some() => {
                return Err(xml.source.fault(element.place, "a second <bndbox> in one <object>"));
            }
            "bndbox" => bounds = Some((numbers(xml, ["xmin", "ymin", "xmax", "ymax"])?, element.place)),
            _ => {}
        }
    }
    let (corners, place) = bounds.ok_or_else(|| xml.source.fault(object.place, "the <object> has no <bndbox>"))?;
    let [Some(x1), Some(y1), Some(x2), Some(y2)] = corners else {
        return Err(xml.source.fault(place, "expected <xmin>, <ymin>, <xmax> and <ymax> in the <bndbox>"));
    };
    let rect = builder.at(place, |_| Rect::from_corners([x1, y1, x2, y2]).checked())?;
    builder.at(object.place, |builder| {
        let annotation = builder.add(object.place, &name, rect, confidence)?;
        (annotation.difficult, annotation.representative) = (difficult, representative);
        Ok(())
    })
}

/// The numbers in these children of the element that has just been opened.
fn numbers<const N: usize>(xml: &mut Xml, names: [&str; N]) -> Result<[Option<f64>; N], Error> {
    let (depth, mut numbers) = (xml.depth(), [None; N]);
    while let Some(element) = xml.child(depth)? {
        if let Some(index) = names.iter().position(|&name| name == element.name()) {
            numbers[index] = xml.value(&element, optional_number)?;
        }
    }
    Ok(numbers)
}

pub fn write(image: &Image, classes: &[String]) -> String {
    let file = file_name(&image.name);
    let mut text = format!("<annotation>\n  <filename>{}</filename>\n", content(file));
    if let Some((width, height)) = image.size {
        let _ = writeln!(text, "  <size><width>{width}</width><height>{height}</height><depth>3</depth></size>");
    }
    for annotation in &image.boxes {
        let (name, difficult) =
            (content(&classes[annotation.class as usize]), annotation.difficult || annotation.crowd);
        let _ =
            writeln!(text, "  <object>\n    <name>{name}</name>\n    <difficult>{}</difficult>", u8::from(difficult));
        if let Some(confidence) = annotation.confidence {
            let _ = writeln!(text, "    <confidence>{confidence}</confidence>");
        }
        if annotation.representative {
            text += "    <representative>1</representative>\n";
        }
        let [x1, y1, x2, y2] = annotation.rect.corners();
        let _ =
            writeln!(text, "    <bndbox><xmin>{x1}</xmin><ymin>{y1}</ymin><xmax>{x2}</xmax><ymax>{y2}</ymax></bndbox>");
        text += "  </object>\n";
    }
    text + "</annotation>\n"
}
