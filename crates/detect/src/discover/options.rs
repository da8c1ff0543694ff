//! What a caller may say about a picture.

use std::num::NonZeroUsize;

use alcon_boxes::PixelBox;
use image::GrayImage;

use crate::Cancel;

/// A level of the contest. It only states what is known already; the pipeline is the same.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Level {
    /// Two kinds that do not overlap, on any ground, usually with a mask.
    One,
    /// Two kinds that do not overlap, on a plain ground.
    Two,
    /// Any number of kinds, which may overlap, on a plain ground.
    Three,
}

/// A configuration of the pipeline. All but the default leave something out, to show what it is worth.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Variant {
    /// Every stage.
    #[default]
    Full,
    /// Prototypes come from matched features alone.
    Votes,
    /// Prototypes come from closed outlines alone.
    Outlines,
    /// Each connected region is an object, and colour histograms give the kinds.
    Histogram,
}

impl Variant {
    /// Every variant, the default first.
    pub const ALL: [Self; 4] = [Self::Full, Self::Votes, Self::Outlines, Self::Histogram];

    /// The name that `--variant` takes.
    pub fn name(self) -> &'static str {
        match self {
            Self::Full => "default",
            Self::Votes => "votes",
            Self::Outlines => "outlines",
            Self::Histogram => "histogram",
        }
    }

    /// What the variant does, in one line.
    pub fn summary(self) -> &'static str {
        match self {
            Self::Full => "every stage of the pipeline",
            Self::Votes => "prototypes from matched features alone",
            Self::Outlines => "prototypes from closed outlines alone",
            Self::Histogram => "connected regions, grouped by colour histogram",
        }
    }
}

/// What is known about a picture, and what to report. The default assumes nothing.
#[derive(Debug, Clone, Default)]
pub struct Options<'a> {
    /// The contest level that the picture follows.
    pub level: Option<Level>,
    /// Where the objects are: black for objects and white for ground, as in the contest.
    pub mask: Option<&'a GrayImage>,
    /// The number of kinds. Levels 1 and 2 imply two.
    pub kinds: Option<NonZeroUsize>,
    /// Which stages run.
    pub variant: Variant,
    /// Look only here. Coordinates stay those of the whole picture.
    pub roi: Option<PixelBox>,
    /// Leave out kinds with fewer copies than this.
    pub min_copies: usize,
    /// Leave out objects with less confidence than this.
    pub min_confidence: f64,
    /// Stops the run.
    pub cancel: Cancel,
}

impl Options<'_> {
    /// Whether the level says that no objects overlap.
    pub(super) fn lie_apart(&self) -> bool {
        matches!(self.level, Some(Level::One | Level::Two))
    }

    /// The number of kinds, if it is stated or follows from the level.
    pub(super) fn given_kinds(&self) -> Option<usize> {
        self.kinds.map(usize::from).or(self.lie_apart().then_some(2))
    }

    /// The mask, if it shows every object on its own.
    pub(super) fn exact_mask(&self) -> Option<&GrayImage> {
        self.mask.filter(|_| self.level == Some(Level::One))
    }
}
