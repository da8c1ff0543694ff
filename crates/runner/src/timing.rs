//! One run under the time limit.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::time::{Duration, Instant};

use alcon_detect::Cancel;

/// Why a run gave no result.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
pub enum Failure {
    /// It was still going at this limit.
    #[error("not finished within the time limit of {} s", .0.as_secs_f64())]
    TimedOut(Duration),
    /// It was stopped from outside, so it counts neither way.
    #[error("interrupted")]
    Interrupted,
    /// It failed for this reason.
    #[error("{0}")]
    Failed(String),
}

/// How a run ended.
#[derive(Debug, Clone)]
pub struct Run<T> {
    /// What it found.
    pub result: Result<T, Failure>,
    /// Its wall time.
    pub seconds: f64,
}

impl<T> Run<T> {
    /// A run that could not start.
    pub fn failed(reason: impl ToString) -> Self {
        Self { result: Err(Failure::Failed(reason.to_string())), seconds: 0.0 }
    }
}

/// Times `work`, whose [`Cancel`] fires at `limit`. A late result does not count, and a panic is a failure.
///
/// ```
/// use alcon_detect::{Cancel, Options, detect};
/// use alcon_runner::{Failure, timed};
///
/// let (image, limit) = (image::RgbImage::new(64, 64), std::time::Duration::ZERO);
/// let run = timed(limit, &Cancel::default(), |cancel| detect(&image, &Options { cancel, ..Options::default() }));
/// assert_eq!(run.result.unwrap_err(), Failure::TimedOut(limit));
/// ```
pub fn timed<T>(
    limit: Duration,
    cancel: &Cancel,
    work: impl FnOnce(Cancel) -> Result<T, alcon_detect::Error>,
) -> Run<T> {
    let start = Instant::now();
    let ended = catch_unwind(AssertUnwindSafe(|| work(cancel.with_time_limit(limit))));
    let elapsed = start.elapsed();
    let result = match ended {
        _ if elapsed >= limit => Err(Failure::TimedOut(limit)),
        Ok(Ok(found)) => Ok(found),
        Ok(Err(alcon_detect::Error::Cancelled)) => Err(Failure::Interrupted),
        Ok(Err(error)) => Err(Failure::Failed(error.to_string())),
        Err(_) => Err(Failure::Failed("the detector crashed, which is a bug in alcon".into())),
    };
    Run { result, seconds: elapsed.as_secs_f64() }
}
