//! What can go wrong with an annotation file.

use std::io;
use std::path::{Path, PathBuf};

/// A file that cannot be read or written. Each message is complete and names the file.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The system refused to read.
    #[error("cannot read {}: {cause}", path.display())]
    Read {
        /// The file or folder.
        path: PathBuf,
        /// The system's reason.
        cause: io::Error,
    },
    /// The system refused to write.
    #[error("cannot write {}: {cause}", path.display())]
    Write {
        /// The file or folder.
        path: PathBuf,
        /// The system's reason.
        cause: io::Error,
    },
    /// The content is wrong, ambiguous or beyond a limit.
    #[error("{}{}: {message}", path.display(), line.map(|line| format!(":{line}")).unwrap_or_default())]
    Invalid {
        /// The file or folder.
        path: PathBuf,
        /// Counted from 1; `None` if the fault is not on one line.
        line: Option<usize>,
        /// What was expected and what was found.
        message: String,
    },
}

impl Error {
    pub(crate) fn invalid(path: &Path, message: impl Into<String>) -> Self {
        Self::Invalid { path: path.into(), line: None, message: message.into() }
    }

    pub(crate) fn at(path: &Path, line: usize, message: impl Into<String>) -> Self {
        Self::Invalid { path: path.into(), line: Some(line), message: message.into() }
    }
}
