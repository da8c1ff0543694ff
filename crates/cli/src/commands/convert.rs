//! `alcon convert`.

use std::path::PathBuf;

use alcon_boxes::{BoxFormat, Export, Format, Role, counted};
use anyhow::{Result, ensure};

use crate::guard::Guard;
use crate::scoring::options::ReadingArgs;
use crate::status::Status;
use crate::terminal;

/// Write annotations or results in another format, and say what that drops
#[derive(clap::Args)]
#[command(after_help = "Examples:
  alcon convert Annotations/ --to coco -o truth.json
  alcon convert corrected.xml --to alcon -o truth/")]
pub struct Args {
    /// A file or a folder; the format is recognised
    input: PathBuf,
    /// The format to write
    #[arg(long, value_enum, ignore_case = true)]
    to: Target,
    /// A file for coco, csv and signate; a folder for the others, which have a file for each image
    #[arg(short, long, value_name = "PATH")]
    output: PathBuf,
    #[command(flatten)]
    reading: ReadingArgs,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Target {
    /// One JSON document
    Coco,
    /// PASCAL VOC XML
    Voc,
    /// Shares of the image's size, with classes.txt
    Yolo,
    /// Lines in pixels: xywh, unless --box-format says xyxy
    Text,
    /// A row a box
    Csv,
    /// The contest's results if the input is a detector's own output, else its truth
    Alcon,
    /// The contest's truth, whatever the input
    AlconTruth,
    /// Tab-separated, without classes
    Signate,
}

pub fn run(args: Args) -> Result<Status> {
    let mut guard = Guard::new([&args.input].into_iter().chain(args.reading.inputs()));
    let (reading, _) = args.reading.load(&args.input)?;
    let dataset = alcon_boxes::read(&args.input, Role::Either, &reading)?;
    ensure!(!dataset.images.is_empty(), "{}: it names no image", args.input.display());
    let format = match args.to {
        Target::Coco => Format::Coco,
        Target::Voc => Format::Voc,
        Target::Yolo => Format::Yolo,
        Target::Text => Format::Text(args.reading.box_format.unwrap_or(BoxFormat::Xywh)),
        Target::Csv => Format::Csv,
        Target::Alcon if matches!(dataset.format, Format::Detect | Format::AlconResults) => Format::AlconResults,
        Target::Alcon | Target::AlconTruth => Format::AlconTruth,
        Target::Signate => Format::Signate,
    };
    let export = Export::with_names(&dataset, format, reading.names.as_ref())?;

    let files = export.files(&args.output)?;
    if files.iter().any(|(path, _)| *path != args.output) {
        guard.folder(&args.output)?;
    }
    files.iter().try_for_each(|(path, _)| guard.file(path))?;
    export.write(&args.output)?;

    dataset.notes.iter().chain(&export.notes).for_each(terminal::note);
    let (boxes, images) = (counted(dataset.boxes().count(), "box"), counted(dataset.images.len(), "image"));
    terminal::note(format_args!("wrote {boxes} of {images}, from {} to {format}", dataset.format));
    Ok(Status::Done)
}
