//! The annotation formats.

use std::fmt;
use std::str::FromStr;

/// What the four numbers of a text file's line are.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum BoxFormat {
    /// Left, top, width, height.
    Xywh,
    /// Left, top, right, bottom.
    Xyxy,
}

impl FromStr for BoxFormat {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        match name.to_ascii_lowercase().as_str() {
            "xywh" => Ok(Self::Xywh),
            "xyxy" | "xyrb" => Ok(Self::Xyxy),
            _ => Err(format!("expected xywh or xyxy, found {name:?}")),
        }
    }
}

/// A way to store boxes in files.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Format {
    /// The contest's `STEM_groundtruth.txt`.
    AlconTruth,
    /// The same with a sixth column that marks representatives.
    AlconResults,
    /// The JSON lines of `detect` and `find`.
    Detect,
    /// A text file an image, in pixels.
    Text(BoxFormat),
    /// A text file an image, in shares of the image's size.
    Yolo,
    /// PASCAL VOC XML.
    Voc,
    /// COCO JSON: a document, or a list of results.
    Coco,
    /// CVAT XML.
    Cvat,
    /// LabelMe JSON.
    LabelMe,
    /// VIA's CSV or JSON.
    Via,
    /// Open Images CSV.
    OpenImages,
    /// SIGNATE TSV.
    Signate,
    /// A plain table with a row a box.
    Csv,
}

impl Format {
    /// A box's second corner is by custom its last pixel, not its outer edge.
    pub(crate) fn gives_last_pixel(self) -> bool {
        matches!(self, Self::AlconTruth | Self::AlconResults | Self::Detect | Self::Voc | Self::Text(BoxFormat::Xyxy))
    }

    /// What follows the image's name in a format that has a file for each image; `None` for a format of one file.
    pub fn file_suffix(self) -> Option<&'static str> {
        match self {
            Self::AlconTruth => Some("_groundtruth.txt"),
            Self::AlconResults | Self::Text(_) | Self::Yolo => Some(".txt"),
            Self::Voc => Some(".xml"),
            Self::LabelMe => Some(".json"),
            _ => None,
        }
    }
}

impl fmt::Display for Format {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(match self {
            Self::AlconTruth => "ALCON truth",
            Self::AlconResults => "ALCON results",
            Self::Detect => "alcon's JSON",
            Self::Text(BoxFormat::Xywh) => "text (xywh)",
            Self::Text(BoxFormat::Xyxy) => "text (xyxy)",
            Self::Yolo => "YOLO",
            Self::Voc => "VOC XML",
            Self::Coco => "COCO JSON",
            Self::Cvat => "CVAT XML",
            Self::LabelMe => "LabelMe JSON",
            Self::Via => "VIA",
            Self::OpenImages => "Open Images CSV",
            Self::Signate => "SIGNATE TSV",
            Self::Csv => "CSV",
        })
    }
}
