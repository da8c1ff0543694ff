//! LabelMe JSON, a file an image.

use serde::Deserialize;

use crate::builder::{Builder, Part};
use crate::sizes::checked_size;
use crate::syntax::Source;
use crate::syntax::json::{self, Number, Text, Written};
use crate::{Error, Format, Rect};

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Document<'a> {
    image_path: Option<String>,
    image_width: Option<Number>,
    image_height: Option<Number>,
    #[serde(borrow)]
    shapes: Vec<Shape<'a>>,
}

#[derive(Deserialize)]
struct Shape<'a> {
    #[serde(borrow)]
    label: Written<'a>,
    /// Early versions knew only polygons, and wrote no type.
    shape_type: Option<Text<'a>>,
    points: Vec<[Number; 2]>,
    #[serde(alias = "confidence")]
    score: Option<Number>,
}

pub fn parse(source: Source) -> Result<Part, Error> {
    let document: Document = json::parse(source, source.text)?;
    let mut builder = Builder::of_one_image(source, Format::LabelMe);
    builder.set_inner_name(&document.image_path.unwrap_or_default());
    let size = checked_size(Number::value(document.image_width), Number::value(document.image_height));
    builder.image().size = size.map_err(|message| Error::invalid(source.path, message))?;
    for shape in document.shapes {
        let (place, kind) = (shape.label.0, shape.shape_type.as_ref().map_or("polygon".into(), Text::keyword));
        builder.at(place, |builder| match kind.as_str() {
            "rectangle" | "polygon" => {
                let label = shape.label.text().ok_or("expected text for `label`")?;
                let rect = Rect::enclosing(shape.points.iter().map(|[x, y]| [x.0, y.0]));
                let rect = rect.filter(|_| shape.points.len() > 1).ok_or("the shape has fewer than two points")?;
                builder.add(place, &label, rect, Number::value(shape.score)).map(drop)
            }
            other => {
                builder.skip_shape(other);
                Ok(())
            }
        })?;
    }
    Ok(builder.part)
}
