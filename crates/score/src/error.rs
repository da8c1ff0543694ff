//! Why there is no score.

/// Each message is complete, and says what to do where there is something.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A file or a box is bad.
    #[error(transparent)]
    Annotations(#[from] alcon_boxes::Error),
    /// An option is out of range or does not apply to the metric.
    #[error("{0}")]
    Options(String),
    /// The two sides do not line up, or lack what the metric needs.
    #[error("{0}")]
    Mismatch(String),
    /// An image is beyond a limit.
    #[error("{0}")]
    Limit(String),
}
