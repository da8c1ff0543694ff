//! Each failure as the exception that a Python programmer expects.

use std::fmt::Display;
use std::io;

use alcon_images::Problem;
use alcon_runner::Failure;
use pyo3::PyErr;
use pyo3::exceptions::{PyMemoryError, PyTimeoutError, PyValueError};

pub fn invalid(error: impl Display) -> PyErr {
    PyValueError::new_err(error.to_string())
}

/// The subclass of `OSError` that goes with `cause`, with a message that names the file.
fn system(cause: &io::Error, message: impl Display) -> PyErr {
    io::Error::new(cause.kind(), message.to_string()).into()
}

pub fn unreadable(error: alcon_images::Error) -> PyErr {
    match &error.problem {
        Problem::Io(cause) => system(cause, &error),
        Problem::OutOfMemory => PyMemoryError::new_err(error.to_string()),
        _ => invalid(error),
    }
}

pub fn unscored(error: alcon_score::Error) -> PyErr {
    match &error {
        alcon_score::Error::Annotations(alcon_boxes::Error::Read { cause, .. }) => system(cause, &error),
        _ => invalid(error),
    }
}

pub fn unfinished(failure: Failure) -> PyErr {
    match failure {
        Failure::TimedOut(_) => PyTimeoutError::new_err(failure.to_string()),
        _ => invalid(failure),
    }
}
