//! The one model that every format is read into and every metric reads.

use std::borrow::Cow;
use std::path::PathBuf;

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use crate::limits::MAX_BOXES_AN_IMAGE;
use crate::names::normal_name;
use crate::{Classes, Error, Format, Rect};

/// One box of the truth or of the results.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Annotation {
    /// In pixels.
    pub rect: Rect,
    /// An index into the data set's [`Classes`].
    pub class: u32,
    /// Higher is surer; any finite number will do.
    pub confidence: Option<f64>,
    /// COCO's area of the outline, which decides a truth's size band.
    pub area: Option<f64>,
    /// VOC's mark for a truth that need not be found.
    pub difficult: bool,
    /// COCO's mark for a box round many objects.
    pub crowd: bool,
    /// ALCON's mark for the result that says which kind its label stands for.
    pub representative: bool,
}

impl Annotation {
    /// A box with no confidence and no marks.
    pub fn new(rect: Rect, class: u32) -> Self {
        Self { rect, class, confidence: None, area: None, difficult: false, crowd: false, representative: false }
    }
}

/// The boxes of one image.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Image {
    /// As written, perhaps with folders and an extension.
    pub name: String,
    /// The name inside a one-image file, where that is not the file's own.
    pub alias: Option<String>,
    /// COCO's id.
    pub id: Option<String>,
    /// The file that it came from, if the data set is a folder.
    pub file: Option<PathBuf>,
    /// Width and height in pixels.
    pub size: Option<(u32, u32)>,
    /// In the order of the file.
    pub boxes: Vec<Annotation>,
    /// How each of `boxes` lies; empty unless they come from `detect` or `find`.
    pub poses: Vec<Pose>,
}

/// The part of an [`Object`](crate::Object) that no metric reads.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Pose {
    /// Of the whole object, as `[x, y]`.
    pub center: [f64; 2],
    /// Degrees, counter-clockwise on screen.
    pub angle: f64,
    /// The share that is not hidden.
    pub visible: f64,
    /// Relative to the template.
    pub scale: Option<f64>,
}

impl Image {
    /// An image with no boxes and no known size.
    pub fn new(name: impl AsRef<str>) -> Self {
        Self { name: normal_name(name.as_ref()).into(), ..Self::default() }
    }

    /// The name that images pair up by: see [`image_key`].
    pub fn key(&self) -> &str {
        image_key(&self.name)
    }

    /// The same of the name inside the file, where there is one.
    pub fn alias_key(&self) -> &str {
        image_key(self.alias.as_ref().unwrap_or(&self.name))
    }
}

/// An image's name without its folders and its extension.
///
/// Only a picture's extension is cut off, since many names hold dots and many formats give no extension.
///
/// ```
/// assert_eq!(alcon_boxes::image_key(r"C:\shots\09.08.frame7.PNG"), "09.08.frame7");
/// assert_eq!(alcon_boxes::image_key("09.08.frame7"), "09.08.frame7");
/// ```
pub fn image_key(name: &str) -> &str {
    #[rustfmt::skip]
    const EXTENSIONS: &[&str] = &[
        "jpg", "png", "jpeg", "ppm", "pgm", "pbm", "pnm", "pam", "bmp", "dib", "tif", "tiff", "webp", "gif", "jpe",
        "jfif", "jp2", "jxl", "mpo", "heic", "heif", "avif", "tga", "exr", "pfm", "dng", "dcm", "dicom", "svs", "npy",
    ];
    let file = file_name(name);
    match file.rsplit_once('.') {
        Some((stem, extension)) if EXTENSIONS.iter().any(|known| known.eq_ignore_ascii_case(extension)) => stem,
        _ => file,
    }
}

/// A name without its folders, whichever system wrote it.
pub(crate) fn file_name(name: &str) -> &str {
    &name[memchr::memrchr2(b'/', b'\\', name.as_bytes()).map_or(0, |slash| slash + 1)..]
}

/// The truth or the results of some images.
///
/// ```
/// use alcon_boxes::{Annotation, Dataset, Format, Image, Rect};
///
/// let mut truth = Dataset::new(Format::Voc);
/// let cat = Annotation::new(Rect::from_corners([10.0, 10.0, 50.0, 40.0]), truth.classes.index("cat"));
/// truth.images.push(Image { boxes: vec![cat], ..Image::new("garden.jpg") });
/// assert_eq!(truth.boxes().count(), 1);
/// ```
#[derive(Debug, Clone, PartialEq)]
pub struct Dataset {
    /// The format that it came in. That of the truth picks the default metric.
    pub format: Format,
    /// The file or folder that it came from, for messages.
    pub source: PathBuf,
    /// What `Annotation::class` points into.
    pub classes: Classes,
    /// In the order of the file, or of the files' names.
    pub images: Vec<Image>,
    /// It is one image given directly. Two such are paired whatever their names.
    pub is_single_image: bool,
    /// The images have COCO ids but no names; their ids stand in.
    pub images_are_unnamed: bool,
    /// The classes have COCO ids but no names; their ids stand in.
    pub classes_are_unnamed: bool,
    /// The classes are labels that a detector made up for each image, and mean nothing beyond it.
    pub has_arbitrary_labels: bool,
    /// What the reader skipped or assumed, for the user.
    pub notes: Vec<String>,
    /// The file and line of the first box without a confidence.
    pub(crate) first_unranked: Option<(PathBuf, usize)>,
}

impl Dataset {
    /// A data set with no images.
    pub fn new(format: Format) -> Self {
        Self {
            format,
            source: "(in memory)".into(),
            classes: Classes::default(),
            images: Vec::new(),
            is_single_image: false,
            images_are_unnamed: false,
            classes_are_unnamed: false,
            has_arbitrary_labels: matches!(format, Format::Detect | Format::AlconResults),
            notes: Vec::new(),
            first_unranked: None,
        }
    }

    /// The boxes of all images.
    pub fn boxes(&self) -> impl Iterator<Item = &Annotation> {
        self.images.iter().flat_map(|image| &image.boxes)
    }

    /// Refuses a box without a confidence, naming what needs one.
    pub fn require_confidences(&self, needed_by: &str) -> Result<(), Error> {
        if self.images.par_iter().all(|image| image.boxes.iter().all(|annotation| annotation.confidence.is_some())) {
            return Ok(());
        }
        let message = format!("a box has no confidence, which {needed_by} ranks the results by");
        Err(match &self.first_unranked {
            Some((path, line)) => Error::at(path, *line, message),
            None => Error::invalid(&self.source, message),
        })
    }

    /// Each image's index by its [`key`](Image::key). Two images with one key are an error.
    pub fn images_by_key(&self) -> Result<FxHashMap<&str, usize>, Error> {
        let mut found = FxHashMap::with_capacity_and_hasher(self.images.len(), Default::default());
        for (index, image) in self.images.iter().enumerate() {
            if let Some(earlier) = found.insert(image.key(), index) {
                let [first, second] = [&self.images[earlier], image]
                    .map(|image| image.file.as_ref().map_or(image.name.as_str().into(), |file| file.to_string_lossy()));
                let message = format!("{first:?} and {second:?} both stand for the image {:?}", image.key());
                return Err(Error::invalid(&self.source, message));
            }
        }
        Ok(found)
    }

    /// Refuses what no reader would give: a bad box, class or confidence, or too many boxes in an image.
    pub fn check(&self, image: &Image) -> Result<(), Error> {
        let fault = |message| Error::invalid(image.file.as_ref().unwrap_or(&self.source), message);
        self.check_count(image)?;
        for (index, annotation) in image.boxes.iter().enumerate() {
            let fault = |message: &str| fault(format!("box {} of {:?}: {message}", index + 1, image.name));
            annotation.rect.checked().map_err(|message| fault(&message))?;
            if annotation.confidence.is_some_and(|confidence| !confidence.is_finite()) {
                return Err(fault("the confidence is not a finite number"));
            }
            if annotation.class as usize >= self.classes.names().len() {
                return Err(fault("its class is not among the data set's classes"));
            }
        }
        Ok(())
    }

    pub(crate) fn check_count(&self, image: &Image) -> Result<(), Error> {
        let (name, count) = (&image.name, image.boxes.len());
        if count > MAX_BOXES_AN_IMAGE {
            let message = format!("{name:?} has {count} boxes; the limit is {MAX_BOXES_AN_IMAGE} an image");
            return Err(Error::invalid(image.file.as_ref().unwrap_or(&self.source), message));
        }
        Ok(())
    }

    /// The boxes as `format` would hold them.
    ///
    /// The detector gives the first and last pixel inside a box. Formats that measure to a box's outer
    /// edge need it one pixel wider and higher. Boxes from anywhere else stay as they were written.
    pub fn measured_as(&self, format: Format) -> Cow<'_, Self> {
        if self.format != Format::Detect || format.gives_last_pixel() {
            return Cow::Borrowed(self);
        }
        let mut widened = self.clone();
        for annotation in widened.images.iter_mut().flat_map(|image| &mut image.boxes) {
            let [x, y, width, height] = annotation.rect.xywh();
            annotation.rect = Rect::from_xywh([x, y, width + 1.0, height + 1.0]);
        }
        Cow::Owned(widened)
    }
}
