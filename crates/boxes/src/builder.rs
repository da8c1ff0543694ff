//! Gathers what a reader finds in one file, and joins the files of a folder.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use crate::dataset::file_name;
use crate::names::normal_name;
use crate::syntax::{Source, checked_name};
use crate::{Annotation, Dataset, Error, Format, Image, Rect, image_key};

/// The content of one file, or of several after [`append`](Self::append).
pub struct Part {
    pub dataset: Dataset,
    /// How often each oddity was met, by the note that tells of it.
    pub oddities: BTreeMap<String, usize>,
}

impl Part {
    pub fn new(format: Format) -> Self {
        Self { dataset: Dataset::new(format), oddities: BTreeMap::new() }
    }

    /// Adds the images of a later file.
    pub fn append(&mut self, other: Self) {
        let (own, Self { dataset: mut other, oddities }) = (&mut self.dataset, other);
        let classes: Vec<u32> = other.classes.names().iter().map(|name| own.classes.index(name)).collect();
        for (old, &new) in (0..).zip(&classes) {
            if let Some(id) = other.classes.id(old) {
                own.classes.set_id(new, id.into());
            }
        }
        for annotation in other.images.iter_mut().flat_map(|image| &mut image.boxes) {
            annotation.class = classes[annotation.class as usize];
        }
        own.images.append(&mut other.images);
        own.notes.append(&mut other.notes);
        own.has_arbitrary_labels &= other.has_arbitrary_labels;
        own.first_unranked = own.first_unranked.take().or(other.first_unranked);
        for (oddity, count) in oddities {
            *self.oddities.entry(oddity).or_default() += count;
        }
    }

    pub fn finish(self) -> Dataset {
        let mut dataset = self.dataset;
        dataset.notes.extend(self.oddities.iter().map(|(oddity, count)| format!("{oddity}: {count}")));
        dataset
    }
}

/// A [`Part`] in the making. Its errors are messages, to which the reader adds the line.
pub struct Builder<'a> {
    pub source: Source<'a>,
    pub part: Part,
    image_by_name: FxHashMap<String, usize>,
    /// The image that takes the boxes.
    current: usize,
}

impl<'a> Builder<'a> {
    pub fn new(source: Source<'a>, format: Format) -> Self {
        Self { source, part: Part::new(format), image_by_name: FxHashMap::default(), current: 0 }
    }

    /// For a format that has a file for each image. The file's name is the image's.
    pub fn of_one_image(source: Source<'a>, format: Format) -> Self {
        let mut builder = Self::new(source, format);
        builder.part.dataset.images.push(image_of_file(source));
        builder.part.dataset.is_single_image = true;
        builder
    }

    /// Records what a one-image file calls its image. That name often goes stale when files are renamed.
    pub fn set_inner_name(&mut self, inner: &str) {
        let Ok(inner) = checked_name(inner, "image's name") else { return };
        let image = self.image();
        let file = file_name(&inner);
        if image.name == image.key() {
            image.name += &file[image_key(file).len()..];
        }
        image.alias = (image_key(file) != image.key()).then(|| inner.into_owned());
    }

    /// Starts an image, even if there is one of that name already.
    pub fn start_image(&mut self, name: &str) -> Result<&mut Image, String> {
        self.current = self.part.dataset.images.len();
        self.part.dataset.images.push(Image::new(checked_name(name, "image's name")?));
        Ok(self.image())
    }

    /// Goes on with the image of this name, or starts it.
    pub fn select_image(&mut self, name: &str) -> Result<&mut Image, String> {
        let name = normal_name(name);
        if let Some(&index) = self.image_by_name.get(&*name) {
            self.current = index;
        } else {
            self.start_image(&name)?;
            self.image_by_name.insert(name.into(), self.current);
        }
        Ok(self.image())
    }

    pub fn image(&mut self) -> &mut Image {
        &mut self.part.dataset.images[self.current]
    }

    /// Adds a box to the current image, and returns it for its marks.
    pub fn add(
        &mut self,
        place: &str,
        class: &str,
        rect: Rect,
        confidence: Option<f64>,
    ) -> Result<&mut Annotation, String> {
        let dataset = &mut self.part.dataset;
        let class = match dataset.classes.find(class) {
            Some(known) => known,
            None => dataset.classes.index(&checked_name(class, "class")?),
        };
        if confidence.is_none() && dataset.first_unranked.is_none() {
            dataset.first_unranked = Some((self.source.path.into(), self.source.line(place)));
        }
        Ok(self.image().boxes.push_mut(Annotation { confidence, ..Annotation::new(rect.checked()?, class) }))
    }

    /// Counts something that the user should hear of once.
    pub fn tally(&mut self, oddity: impl Into<String>) {
        *self.part.oddities.entry(oddity.into()).or_default() += 1;
    }

    /// Counts a shape that has no box.
    pub fn skip_shape(&mut self, shape: &str) {
        self.tally(format!("shapes of type {} are not boxes and were skipped", crate::wording::quoted(shape)));
    }

    /// Runs a step of a reader, and puts its message on the line of `place`.
    pub fn at<T>(&mut self, place: &str, step: impl FnOnce(&mut Self) -> Result<T, String>) -> Result<T, Error> {
        step(self).map_err(|message| self.source.fault(place, message))
    }
}

/// The image that a one-image file is about.
pub fn image_of_file(source: Source) -> Image {
    let stem = source.path.file_stem().unwrap_or_default().to_string_lossy();
    let mut image = Image::new(stem.strip_suffix("_groundtruth").unwrap_or(&stem));
    image.alias = ["_result", "_results"].iter().find_map(|suffix| image.name.strip_suffix(suffix)).map(String::from);
    image.file = Some(source.path.into());
    image
}
