//! Open Images CSV, whose corners are shares of the image's size.

use super::yolo::is_share;
use crate::builder::{Builder, Part};
use crate::syntax::Source;
use crate::syntax::table::{Header, Table};
use crate::{Error, Format, Rect, Role};

pub struct Columns {
    names: [usize; 2],
    corners: [usize; 4],
    confidence: Option<usize>,
    group: Option<usize>,
}

impl Columns {
    pub fn find(header: &Header) -> Option<Self> {
        Some(Self {
            names: header.all([&["imageid"], &["labelname"]])?,
            corners: header.all([&["xmin"], &["ymin"], &["xmax"], &["ymax"]])?,
            confidence: header.find(&["score", "confidence"]),
            group: header.find(&["isgroupof"]),
        })
    }

    pub fn read(self, source: Source, table: &Table, role: Role) -> Result<Part, Error> {
        let [image, label] = self.names;
        let mut builder = Builder::new(source, Format::OpenImages);
        table.for_each_row(|row| {
            let corners = row.numbers(self.corners, ["XMin", "YMin", "XMax", "YMax"])?;
            if !corners.into_iter().all(is_share) {
                return Err(format!("expected corners from 0 to 1, as shares of the image's size, found {corners:?}"));
            }
            builder.select_image(row.text(image))?;
            let confidence = row.optional_number(self.confidence, "Confidence")?;
            builder.add(row.place, row.text(label), Rect::from_corners(corners), confidence)?.crowd =
                row.flag(self.group);
            Ok(())
        })?;
        // The truth of Open Images has a confidence of 1 throughout.
        let dataset = &mut builder.part.dataset;
        if role != Role::Results && dataset.boxes().all(|annotation| annotation.confidence == Some(1.0)) {
            dataset.images.iter_mut().flat_map(|image| &mut image.boxes).for_each(|truth| truth.confidence = None);
        }
        Ok(builder.part)
    }
}
