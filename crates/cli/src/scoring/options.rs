//! How to read annotations, and what to measure.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use alcon_boxes::{BoxFormat, Names, ReadOptions, Sizes};
use alcon_score::{ClassRule, Metric, Options};
use anyhow::Result;
use clap::builder::{PossibleValuesParser, TypedValueParser};

use super::picture_folder::PictureFolder;

#[derive(clap::Args)]
#[command(next_help_heading = "Reading")]
pub struct ReadingArgs {
    /// What the four numbers of a text file's line are
    #[arg(long, value_name = "xywh|xyxy")]
    pub box_format: Option<BoxFormat>,
    /// The same, for the truth alone
    #[arg(long, value_name = "xywh|xyxy")]
    truth_box_format: Option<BoxFormat>,
    /// The same, for the results alone
    #[arg(long, value_name = "xywh|xyxy")]
    results_box_format: Option<BoxFormat>,
    /// Names for numbered classes: one a line, or YAML with `names:`
    #[arg(long, value_name = "FILE")]
    names: Option<PathBuf>,
    /// The sizes of the images, as CSV: name,width,height
    #[arg(long, value_name = "FILE")]
    sizes: Option<PathBuf>,
    /// The pictures, for their sizes and for overlays [default: those in the truth's folder]
    #[arg(long, value_name = "FOLDER")]
    images: Option<PathBuf>,
}

impl ReadingArgs {
    /// Reads the side files. `truth` is where the pictures lie unless `--images` says otherwise.
    pub fn load(&self, truth: &Path) -> Result<(ReadOptions, Arc<PictureFolder>)> {
        let pictures = Arc::new(match &self.images {
            Some(folder) => PictureFolder::given(folder)?,
            None => PictureFolder::beside(truth),
        });
        let (headers, listed) = (pictures.clone(), self.sizes.as_deref().map(Sizes::read).transpose()?);
        let options = ReadOptions {
            box_format: self.box_format,
            truth_box_format: self.truth_box_format,
            results_box_format: self.results_box_format,
            coordinates: None,
            names: self.names.as_deref().map(Names::read).transpose()?,
            sizes: listed.unwrap_or_default().or_else(move |image| headers.size_of(image)),
        };
        Ok((options, pictures))
    }

    /// The files and folders that these options name.
    pub fn inputs(&self) -> impl Iterator<Item = &PathBuf> {
        [&self.names, &self.sizes, &self.images].into_iter().flatten()
    }
}

#[derive(clap::Args)]
#[command(next_help_heading = "Measuring")]
pub struct MetricArgs {
    /// [default: alcon, coco or signate for truth in that format, else voc]
    #[arg(long, ignore_case = true, value_parser = PossibleValuesParser::new(Metric::ALL.map(Metric::name)).try_map(|name| name.parse::<Metric>()))]
    metric: Option<Metric>,
    /// The overlap that a hit needs [default: 0.9 for signate, else 0.5]
    #[arg(long, value_name = "T")]
    iou: Option<f64>,
    /// Treat all boxes as one class
    #[arg(long)]
    ignore_classes: bool,
    /// Assign the results' labels to the truth's classes, in each image
    #[arg(long, conflicts_with = "ignore_classes")]
    match_labels: bool,
    /// The most detections that count in an image and class [default: 100 for coco, else all]
    #[arg(long, value_name = "N")]
    max_detections: Option<usize>,
}

impl MetricArgs {
    pub fn options(&self) -> Options {
        let classes = match (self.ignore_classes, self.match_labels) {
            (true, _) => ClassRule::Ignore,
            (_, true) => ClassRule::MatchLabels,
            _ => ClassRule::ByName,
        };
        Options {
            metric: self.metric,
            iou: self.iou,
            classes,
            max_detections: self.max_detections,
            ..Options::default()
        }
    }
}
