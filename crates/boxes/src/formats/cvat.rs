//! "CVAT for images" XML: one file, whose `image` elements hold `box` elements.

use crate::builder::{Builder, Part};
use crate::sizes::checked_size;
use crate::syntax::xml::{Element, Xml};
use crate::syntax::{number, optional_number};
use crate::{Error, Format, Rect};

pub fn parse(xml: &mut Xml) -> Result<Part, Error> {
    let mut builder = Builder::new(xml.source, Format::Cvat);
    let depth = xml.depth();
    while let Some(element) = xml.child(depth)? {
        match element.name() {
            "image" => parse_image(xml, &element, &mut builder)?,
            "track" => {
                return Err(xml.source.fault(element.place, "video tracks are not read; export \"CVAT for images\""));
            }
            _ => {}
        }
    }
    Ok(builder.part)
}

fn parse_image(xml: &mut Xml, image: &Element, builder: &mut Builder) -> Result<(), Error> {
    builder.at(image.place, |builder| {
        let [name, width, height] = image.attributes(["name", "width", "height"])?;
        builder.start_image(&name)?.size =
            checked_size(optional_number(&width, "width")?, optional_number(&height, "height")?)?;
        Ok(())
    })?;
    let depth = xml.depth();
    while let Some(element) = xml.child(depth)? {
        match element.name() {
            "box" => parse_box(xml, &element, builder)?,
            "tag" => {}
            shape => builder.skip_shape(shape),
        }
    }
    Ok(())
}

fn parse_box(xml: &mut Xml, element: &Element, builder: &mut Builder) -> Result<(), Error> {
    let (depth, mut confidence) = (xml.depth(), None);
    while let Some(child) = xml.child(depth)? {
        if child.attributes(["name"]).is_ok_and(|[name]| name == "confidence" || name == "score") {
            confidence = number(&xml.text()?, "confidence").ok();
        }
    }
    builder.at(element.place, |builder| {
        let [label, x1, y1, x2, y2, rotation] =
            element.attributes(["label", "xtl", "ytl", "xbr", "ybr", "rotation"])?;
        if optional_number(&rotation, "rotation")?.is_some_and(|degrees| degrees != 0.0) {
            builder.tally("rotated boxes were taken without their rotation");
        }
        let corners = [number(&x1, "xtl")?, number(&y1, "ytl")?, number(&x2, "xbr")?, number(&y2, "ybr")?];
        builder.add(element.place, &label, Rect::from_corners(corners), confidence).map(drop)
    })
}
