//! The line of JSON that `detect` and `find` print for each image.

use serde::{Deserialize, Serialize};

use crate::names::normal_name;
use crate::{Annotation, Dataset, Format, Image, Object, Pose};

/// What was found in one image, or why nothing was.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Record {
    /// The image's path, as the user gave it.
    pub image: String,
    /// In pixels, after EXIF orientation; `None` if the image could not be read.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub width: Option<u32>,
    /// As `width`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub height: Option<u32>,
    /// The wall time of the work on the decoded pixels.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub seconds: Option<f64>,
    /// The work on the template alone; only `find` gives it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub prepare_seconds: Option<f64>,
    /// Empty if there is an error.
    #[serde(default, skip_serializing)]
    pub objects: Vec<Object>,
    /// The name of each label, if the templates have names. In JSON each object carries its own `name`.
    #[serde(skip)]
    pub names: Vec<String>,
    /// Why the image failed.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub error: Option<String>,
}

impl Record {
    /// The record as one line, without a newline.
    pub fn to_json(&self) -> String {
        #[derive(Serialize)]
        struct Named<'a> {
            #[serde(skip_serializing_if = "Option::is_none")]
            name: Option<&'a String>,
            #[serde(flatten)]
            object: &'a Object,
        }
        #[derive(Serialize)]
        struct Line<'a> {
            #[serde(flatten)]
            record: &'a Record,
            objects: Vec<Named<'a>>,
        }
        let objects = self.objects.iter().map(|object| Named { name: self.name_of(object), object }).collect();
        serde_json::to_string(&Line { record: self, objects }).expect("a record holds only text and numbers")
    }

    fn name_of(&self, object: &Object) -> Option<&String> {
        self.names.get(object.label as usize)
    }
}

impl Dataset {
    /// The found objects of some images, ready to be scored or exported. Failed images are left out.
    pub fn from_records<'a>(records: impl IntoIterator<Item = &'a Record>) -> Self {
        let mut dataset = Self::new(Format::Detect);
        for record in records.into_iter().filter(|record| record.error.is_none()) {
            let mut image = Image { size: record.width.zip(record.height), ..Image::new(&record.image) };
            dataset.has_arbitrary_labels &= record.names.is_empty();
            for object @ &Object { center, angle, visible, scale, .. } in &record.objects {
                let class = record.name_of(object).cloned().unwrap_or_else(|| object.label.to_string());
                image.boxes.push(Annotation {
                    confidence: Some(object.confidence),
                    representative: object.representative,
                    ..Annotation::new(object.bounds.into(), dataset.classes.index(&normal_name(&class)))
                });
                image.poses.push(Pose { center, angle, visible, scale });
            }
            dataset.images.push(image);
        }
        dataset
    }

    /// The found objects of one image, which pairs with a one-image truth whatever its name.
    pub fn from_objects(image: &str, size: Option<(u32, u32)>, objects: &[Object]) -> Self {
        let (width, height) = size.unzip();
        let record = Record { image: image.into(), width, height, objects: objects.into(), ..Record::default() };
        Self { is_single_image: true, ..Self::from_records([&record]) }
    }
}
