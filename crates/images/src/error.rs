//! Why a file gave no picture.

use std::io;
use std::path::{Path, PathBuf};

use image::ImageError;

use crate::{MAX_FILE_BYTES, MAX_PIXELS, MAX_SIDE};

/// A problem with one file or folder. It prints as one line that names it.
#[derive(Debug, thiserror::Error)]
#[error("{}: {problem}", path.display())]
pub struct Error {
    /// The file or folder.
    pub path: PathBuf,
    /// What is wrong with it.
    pub problem: Problem,
}

/// What is wrong with a file or folder.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Problem {
    /// It is missing, or the system refused to read it.
    #[error("{0}")]
    Io(io::Error),
    /// Its content is in no format that we know.
    #[error("not a picture in PPM, PGM, PNG, JPEG, BMP, TIFF or WebP format")]
    NotAPicture,
    /// It holds the named format, which we know but do not read.
    #[error("{0} pictures cannot be read; export it as JPEG or PNG first, for example with `magick IN OUT.jpg`")]
    Format(&'static str),
    /// It is in a format that we read, but uses a feature that we do not.
    #[error("{0}; save it as PNG or JPEG first")]
    Unsupported(String),
    /// It ends before the picture does.
    #[error("the file is truncated: it ends before the picture does")]
    Truncated,
    /// The decoder gave up.
    #[error("the file is truncated or corrupt ({0})")]
    Corrupt(String),
    /// Its length, in bytes, is past [`MAX_FILE_BYTES`].
    #[error("the file has {0} bytes, over the limit of {limit} GiB", limit = MAX_FILE_BYTES >> 30)]
    FileTooLarge(u64),
    /// Its width and height are past [`MAX_PIXELS`] or [`MAX_SIDE`].
    #[error("{0}x{1} pixels is over the limit of {limit} megapixels and {MAX_SIDE} a side", limit = MAX_PIXELS / 1_000_000)]
    TooManyPixels(u32, u32),
    /// It is within the limits, but the system has no room for it.
    #[error("there is not enough memory for the picture")]
    OutOfMemory,
    /// A mask does not cover its picture pixel for pixel.
    #[error("the mask is {}x{} but the picture is {}x{}", mask.0, mask.1, picture.0, picture.1)]
    MaskSize {
        /// The mask's width and height.
        mask: (u32, u32),
        /// The picture's width and height.
        picture: (u32, u32),
    },
    /// A file given as a mask looks like a photograph.
    #[error("not a mask: it is mostly shades of grey, where black and white were expected")]
    NotAMask,
    /// A picture needs a mask and has none beside it.
    #[error("level 1 needs a mask: name one, or put STEM_mask.png beside the picture")]
    NoMask,
    /// A picture has more than one mask beside it.
    #[error("both {} and {} could be its mask; remove one", .0.display(), .1.display())]
    TwoMasks(PathBuf, PathBuf),
    /// A folder has no picture directly in it.
    #[error("no pictures in this folder (subfolders, masks, crops and result pictures are left out)")]
    NoPictures,
}

impl Problem {
    pub(crate) fn at(self, path: &Path) -> Error {
        Error { path: path.to_owned(), problem: self }
    }

    /// Decoders' messages may run over several lines.
    pub(crate) fn corrupt(cause: impl ToString) -> Self {
        Self::Corrupt(cause.to_string().split_whitespace().collect::<Vec<_>>().join(" "))
    }
}

impl From<io::Error> for Problem {
    fn from(error: io::Error) -> Self {
        match error.kind() {
            io::ErrorKind::UnexpectedEof => Self::Truncated,
            io::ErrorKind::InvalidData => Self::corrupt(error),
            _ => Self::Io(error),
        }
    }
}

impl From<ImageError> for Problem {
    fn from(error: ImageError) -> Self {
        match error {
            ImageError::IoError(error) => error.into(),
            ImageError::Unsupported(error) => Self::Unsupported(error.to_string()),
            other => Self::corrupt(other),
        }
    }
}
