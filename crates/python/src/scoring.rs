//! Scoring of files, and of boxes in memory.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use alcon_boxes::{Annotation, BoxFormat, Dataset, Format, Image, Names, ReadOptions, Rect, Role, Sizes};
use alcon_score::{ClassRule, Options};
use numpy::{Element, PyReadonlyArray1, PyReadonlyArray2};
use pyo3::prelude::*;
use pyo3::types::{PyBytes, PyString};

use crate::errors::{invalid, unscored};
use crate::worker;

#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub struct Arguments {
    metric: Option<String>,
    iou: Option<f64>,
    ignore_classes: bool,
    match_labels: bool,
    max_detections: Option<usize>,
    confidence: Option<f64>,
    truth_box_format: Option<String>,
    results_box_format: Option<String>,
    names: Option<PathBuf>,
    sizes: Option<PathBuf>,
}

/// One image in memory. The Python half has checked that every column has a row for each box.
#[derive(FromPyObject)]
#[pyo3(from_item_all)]
struct Columns<'py> {
    name: String,
    /// The boxes were `Object`s.
    is_found: bool,
    boxes: PyReadonlyArray2<'py, f64>,
    labels: Labels<'py>,
    scores: Option<PyReadonlyArray1<'py, f64>>,
    area: Option<PyReadonlyArray1<'py, f64>>,
    iscrowd: Option<PyReadonlyArray1<'py, bool>>,
    difficult: Option<PyReadonlyArray1<'py, bool>>,
    representative: Option<PyReadonlyArray1<'py, bool>>,
}

#[derive(FromPyObject)]
enum Labels<'py> {
    Numbers(PyReadonlyArray1<'py, i64>),
    Names(Vec<String>),
}

enum Side {
    File(PathBuf),
    Json(Vec<u8>),
    Boxes(Box<Dataset>),
}

impl Side {
    fn new(given: &Bound<PyAny>, role: Role, box_format: Option<BoxFormat>) -> PyResult<Self> {
        if given.is_instance_of::<PyString>() {
            return given.extract().map(Self::File);
        }
        if let Ok(json) = given.cast::<PyBytes>() {
            return Ok(Self::Json(json.as_bytes().into()));
        }
        let (images, keys_are_ids, is_single_image): (Vec<Columns>, _, _) = given.extract()?;
        let is_found = images.iter().all(|image| image.is_found);
        let mut dataset = Dataset::new(match role {
            Role::Truth if is_found => Format::AlconTruth,
            _ if is_found => Format::Detect,
            _ => Format::Text(BoxFormat::Xyxy),
        });
        (dataset.source, dataset.images_are_unnamed) = (source(role).into(), keys_are_ids);
        dataset.is_single_image = is_single_image;
        let mut classes_by_id = HashMap::new();
        for image in &images {
            image.add_to(&mut dataset, box_format, &mut classes_by_id);
        }
        dataset.classes_are_unnamed = !is_found && !classes_by_id.is_empty();
        Ok(Self::Boxes(dataset.into()))
    }

    fn read(self, role: Role, reading: &ReadOptions) -> Result<Dataset, alcon_boxes::Error> {
        match self {
            Self::File(path) => alcon_boxes::read(&path, role, reading),
            Self::Json(bytes) => alcon_boxes::read_bytes(source(role), &bytes, role, reading),
            Self::Boxes(dataset) => Ok(*dataset),
        }
    }
}

/// What messages call a side that is in memory.
fn source(role: Role) -> &'static Path {
    Path::new(if role == Role::Truth { "truth" } else { "results" })
}

impl Columns<'_> {
    fn add_to(&self, dataset: &mut Dataset, box_format: Option<BoxFormat>, classes_by_id: &mut HashMap<i64, u32>) {
        fn cell<T: Element + Copy>(column: &Option<PyReadonlyArray1<T>>, row: usize) -> Option<T> {
            column.as_ref()?.get(row).copied()
        }
        let classes: Vec<u32> = match &self.labels {
            Labels::Names(names) => names.iter().map(|name| dataset.classes.index(name)).collect(),
            Labels::Numbers(ids) => {
                let mut add = |id: i64| {
                    let class = dataset.classes.index(&id.to_string());
                    dataset.classes.set_id(class, id.to_string());
                    class
                };
                ids.as_array().iter().map(|&id| *classes_by_id.entry(id).or_insert_with(|| add(id))).collect()
            }
        };
        let is_sized = box_format == Some(BoxFormat::Xywh) && !self.is_found;
        let (rect, numbers) = (if is_sized { Rect::from_xywh } else { Rect::from_corners }, self.boxes.as_array());
        let annotation = |(row, class)| Annotation {
            confidence: cell(&self.scores, row),
            area: cell(&self.area, row),
            crowd: cell(&self.iscrowd, row).unwrap_or_default(),
            difficult: cell(&self.difficult, row).unwrap_or_default(),
            representative: cell(&self.representative, row).unwrap_or_default(),
            ..Annotation::new(rect(std::array::from_fn(|column| numbers[[row, column]])), class)
        };
        let boxes = classes.into_iter().enumerate().map(annotation).collect();
        dataset.images.push(Image { boxes, ..Image::new(&self.name) });
    }
}

fn parsed<T: std::str::FromStr<Err = String>>(name: &str, text: &Option<String>) -> PyResult<Option<T>> {
    text.as_deref().map(str::parse).transpose().map_err(|error| invalid(format!("{name}: {error}")))
}

/// Gives the command's JSON.
#[pyfunction]
pub fn score(py: Python, truth: &Bound<PyAny>, results: &Bound<PyAny>, options: Arguments) -> PyResult<String> {
    let Arguments { iou, max_detections, confidence, names, sizes, .. } = options;
    let classes = match (options.ignore_classes, options.match_labels) {
        (false, false) => ClassRule::ByName,
        (true, false) => ClassRule::Ignore,
        (false, true) => ClassRule::MatchLabels,
        (true, true) => return Err(invalid("ignore_classes and match_labels exclude each other")),
    };
    let truth_box_format = parsed("box_format", &options.truth_box_format)?;
    let results_box_format = parsed("box_format", &options.results_box_format)?;
    let metric = parsed("metric", &options.metric)?;
    let options = Options { metric, iou, classes, max_detections, confidence, ..Options::default() };
    let sides =
        (Side::new(truth, Role::Truth, truth_box_format)?, Side::new(results, Role::Results, results_box_format)?);

    let work = move || {
        let names = names.as_deref().map(Names::read).transpose()?;
        let sizes = sizes.as_deref().map(Sizes::read).transpose()?.unwrap_or_default();
        let reading = ReadOptions { truth_box_format, results_box_format, names, sizes, ..ReadOptions::default() };
        match sides {
            (Side::File(truth), Side::File(results)) => alcon_score::score_files(&truth, &results, &reading, &options),
            (truth, results) => alcon_score::score(
                &truth.read(Role::Truth, &reading)?,
                &results.read(Role::Results, &reading)?,
                &options,
            ),
        }
    };
    worker::run(py, |_| work().map(|score| score.to_json()).map_err(unscored))
}
