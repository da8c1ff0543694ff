//! A plain table with a row a box: our own, or any whose header names the image and the box's four numbers.

use std::fmt::{Display, Write};

use super::{DEFAULT_CLASS, first_line};
use crate::builder::{Builder, Part};
use crate::names::class_number;
use crate::sizes::checked_size;
use crate::syntax::Source;
use crate::syntax::table::{Header, IMAGE_COLUMN, Row, Table, cell};
use crate::{Annotation, Dataset, Error, Format, Image, Rect};

pub struct Columns {
    image: usize,
    class: Option<usize>,
    numbers: [usize; 4],
    are_corners: bool,
    size: [Option<usize>; 2],
    confidence: Option<usize>,
    marks: [Option<usize>; 3],
}

impl Columns {
    pub fn find(header: &Header) -> Option<Self> {
        let near: [&[&str]; 2] = [&["xmin", "x1", "left", "x"], &["ymin", "y1", "top", "y"]];
        let far: [&[&str]; 2] = [&["xmax", "x2", "right"], &["ymax", "y2", "bottom"]];
        let corners = header.all([near[0], near[1], far[0], far[1]]);
        let has_no_far_corner = header.find(&far.concat()).is_none();
        let sized = header.all([near[0], near[1], &["w", "width"], &["h", "height"]]).filter(|_| has_no_far_corner);
        // Beside corners, a bare `width` is the image's, as in TensorFlow's tables.
        let size = [["imagewidth", "width"], ["imageheight", "height"]];
        let image = header.find(IMAGE_COLUMN)?;
        Some(Self {
            image,
            class: header
                .find(&["label", "class", "classname", "category", "labelname", "name"])
                .filter(|&class| class != image),
            numbers: corners.or(sized)?,
            are_corners: corners.is_some(),
            size: size.map(|names| header.find(&names[..1 + usize::from(corners.is_some())])),
            confidence: header.find(&["confidence", "score", "conf"]),
            marks: ["representative", "difficult", "crowd"].map(|mark| header.find(&[mark])),
        })
    }

    pub fn read(self, source: Source, table: &Table) -> Result<Part, Error> {
        let mut builder = Builder::new(source, Format::Csv);
        table.for_each_row(|row| self.read_row(&mut builder, row))?;
        let dataset = &mut builder.part.dataset;
        let are_numbers = dataset.classes.names().iter().all(|name| class_number(name).is_some());
        dataset.has_arbitrary_labels = self.marks[0].is_some() && are_numbers;
        let is_tiny = |annotation: &Annotation| annotation.rect.corners().iter().all(|&corner| corner <= 1.0);
        if dataset.boxes().any(|annotation| annotation.rect.area().fract() != 0.0) && dataset.boxes().all(is_tiny) {
            return Err(Error::invalid(source.path, "expected boxes in pixels, found only numbers up to 1"));
        }
        Ok(builder.part)
    }

    fn read_row(&self, builder: &mut Builder, row: Row) -> Result<(), String> {
        let image = builder.select_image(row.text(self.image))?;
        if image.size.is_none() {
            image.size = checked_size(
                row.optional_number(self.size[0], "width")?,
                row.optional_number(self.size[1], "height")?,
            )?;
        }
        if row.text(self.class).is_empty() && self.numbers.iter().all(|&column| row.is_blank(column)) {
            return Ok(());
        }
        let rect = match self.are_corners {
            true => Rect::from_corners(row.numbers(self.numbers, ["x1", "y1", "x2", "y2"])?),
            false => Rect::from_xywh(row.numbers(self.numbers, ["x", "y", "width", "height"])?),
        };
        let class = self.class.map_or(DEFAULT_CLASS, |column| row.text(column));
        let added = builder.add(row.place, class, rect, row.optional_number(self.confidence, "confidence")?)?;
        [added.representative, added.difficult, added.crowd] = self.marks.map(|column| row.flag(column));
        Ok(())
    }
}

pub fn missing_header(source: Source) -> String {
    format!(
        "expected the header of VIA (filename, region_shape_attributes), of Open Images (ImageID, LabelName, XMin, XMax, \
         YMin, YMax) or of a plain table (image, label, x, y, width, height), found {}",
        first_line(source)
    )
}

type Value = fn(&Image, usize) -> Option<f64>;

/// Each is written only if some box has a value for it.
const OPTIONAL_COLUMNS: [(&str, Value); 9] = [
    ("confidence", |image, index| image.boxes[index].confidence),
    ("representative", |image, index| image.boxes[index].representative.then_some(1.0)),
    ("difficult", |image, index| image.boxes[index].difficult.then_some(1.0)),
    ("crowd", |image, index| image.boxes[index].crowd.then_some(1.0)),
    ("center_x", |image, index| Some(image.poses.get(index)?.center[0])),
    ("center_y", |image, index| Some(image.poses.get(index)?.center[1])),
    ("angle", |image, index| Some(image.poses.get(index)?.angle)),
    ("visible", |image, index| Some(image.poses.get(index)?.visible)),
    ("scale", |image, index| image.poses.get(index)?.scale),
];

pub struct Writer {
    classes: Vec<String>,
    /// Each with what stands for no value.
    columns: Vec<(&'static str, Value, &'static str)>,
}

impl Writer {
    pub fn new(dataset: &Dataset) -> Self {
        let is_used = |value: Value| {
            dataset.images.iter().any(|image| (0..image.boxes.len()).any(|index| value(image, index).is_some()))
        };
        let columns = OPTIONAL_COLUMNS.into_iter().filter(|&(_, value)| is_used(value));
        let is_mark = |name| matches!(name, "representative" | "difficult" | "crowd");
        Self {
            classes: dataset.classes.names().iter().map(|name| cell(name)).collect(),
            columns: columns.map(|(name, value)| (name, value, if is_mark(name) { "0" } else { "" })).collect(),
        }
    }

    pub fn header(&self) -> String {
        let optional: String = self.columns.iter().flat_map(|column| [",", column.0]).collect();
        format!("image,label,x,y,width,height{optional},image_width,image_height\n")
    }

    /// An image without boxes keeps a row, so that it is not taken for one that was never looked at.
    pub fn rows(&self, image: &Image) -> String {
        let name = cell(&image.name);
        let size = image.size.map_or(",".into(), |(width, height)| format!("{width},{height}"));
        if image.boxes.is_empty() {
            return format!("{name}{}{size}\n", ",".repeat(6 + self.columns.len()));
        }
        let mut text = String::new();
        for (index, annotation) in image.boxes.iter().enumerate() {
            let [x, y, width, height] = annotation.rect.xywh();
            let _ = write!(text, "{name},{},{x},{y},{width},{height}", self.classes[annotation.class as usize]);
            for (_, value, absent) in &self.columns {
                let _ = write!(text, ",{}", value(image, index).as_ref().map_or(absent as &dyn Display, |value| value));
            }
            let _ = writeln!(text, ",{size}");
        }
        text
    }
}
