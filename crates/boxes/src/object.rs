//! What the detector and the template search report.
//!
//! Pixel (0, 0) is the centre of the top-left pixel, x runs right and y runs down. Angles are
//! degrees, counter-clockwise on screen.

use serde::{Deserialize, Serialize};

/// An upright box, given by the first and last pixel inside it. In JSON it is `[x1, y1, x2, y2]`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(from = "[u32; 4]", into = "[u32; 4]")]
pub struct PixelBox {
    /// The first column.
    pub x1: u32,
    /// The first row.
    pub y1: u32,
    /// The last column.
    pub x2: u32,
    /// The last row.
    pub y2: u32,
}

impl PixelBox {
    /// The number of columns.
    pub fn width(&self) -> u32 {
        self.x2 - self.x1 + 1
    }

    /// The number of rows.
    pub fn height(&self) -> u32 {
        self.y2 - self.y1 + 1
    }
}

impl From<[u32; 4]> for PixelBox {
    fn from([x1, y1, x2, y2]: [u32; 4]) -> Self {
        Self { x1, y1, x2, y2 }
    }
}

impl From<PixelBox> for [u32; 4] {
    fn from(PixelBox { x1, y1, x2, y2 }: PixelBox) -> Self {
        [x1, y1, x2, y2]
    }
}

/// One found object.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Object {
    /// Shared by the copies of a kind; counts from 0.
    pub label: u32,
    /// True for exactly one object a label: the most visible, most typical copy.
    pub representative: bool,
    /// Encloses the visible part.
    #[serde(rename = "box")]
    pub bounds: PixelBox,
    /// From 0 to 1; a doubtful object ranks below a sure one.
    pub confidence: f64,
    /// Where the centre of the whole object lies, hidden parts included, as `[x, y]`.
    pub center: [f64; 2],
    /// Degrees in (-180, 180], relative to the representative or to the template.
    pub angle: f64,
    /// The share that is neither hidden nor outside the picture.
    pub visible: f64,
    /// Size relative to the template; only a template search gives it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub scale: Option<f64>,
}
