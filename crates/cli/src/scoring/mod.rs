//! What the commands that read annotations share: their options, tables and pictures.

pub mod options;
pub mod padilla;
pub mod page;
pub mod picture_folder;
pub mod plots;
pub mod tables;

use crate::status::Usage;

/// Keeps a wrong option apart from bad input, which has another exit status.
pub fn with_usage(error: alcon_score::Error) -> anyhow::Error {
    match error {
        alcon_score::Error::Options(message) => Usage(message).into(),
        other => other.into(),
    }
}
