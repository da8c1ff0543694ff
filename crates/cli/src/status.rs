//! Exit statuses, and how an error becomes one.

use crate::terminal::{self, ClosedPipe};

/// How a command ended.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Status {
    Done = 0,
    Failed = 1,
    Usage = 2,
    Unexpected = 3,
    TimedOut = 124,
    Interrupted = 130,
}

impl Status {
    /// The status of a batch in which both happened. A count is only as good as the run behind it,
    /// so a failure outranks a time-out, which outranks a wrong count.
    pub fn worst(self, other: Self) -> Self {
        let order = [Self::Interrupted, Self::Usage, Self::Failed, Self::TimedOut, Self::Unexpected];
        order.into_iter().find(|&status| status == self || status == other).unwrap_or(Self::Done)
    }
}

/// Wrong usage that the argument parser cannot see, as in `bail!(Usage("...".into()))`.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct Usage(pub String);

/// Prints the error with its causes as one line, and gives the status to exit with.
pub fn report(error: &anyhow::Error) -> Status {
    if error.is::<ClosedPipe>() {
        return Status::Done;
    }
    terminal::error(format_args!("{error:#}"));
    if error.is::<Usage>() { Status::Usage } else { Status::Failed }
}
