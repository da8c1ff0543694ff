//! Runs detectors on pictures under a time limit, and scores them.
