//! Runs detectors on pictures under a time limit, and scores them.

mod batch;
pub mod compare;
mod sample;
mod timing;

pub use batch::batch;
pub use sample::Sample;
pub use timing::{Failure, Run, timed};
