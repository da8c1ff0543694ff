//! Runs someone else's program so that nothing it does can stop the comparison.

use std::io::{self, Read};
use std::process::{Command, ExitStatus, Stdio};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, Receiver};
use std::thread;
use std::time::{Duration, Instant};

use super::family::Family;
use crate::{Failure, Run};

/// More than this on either stream is a flood. The most boxes that an image may have take a third of it.
const MAX_OUTPUT_BYTES: u64 = 64 << 20;
/// The clock and the memory are read at intervals that grow from the first to the second of these.
const POLL_INTERVALS: (Duration, Duration) = (Duration::from_micros(500), Duration::from_millis(10));
/// The search for new child processes costs more, so it is rarer.
const CENSUS_INTERVALS: (Duration, Duration) = (Duration::from_millis(20), Duration::from_millis(250));
/// Helpers, such as Python's resource tracker, end just after their parent.
const GRACE: Duration = Duration::from_millis(500);

/// What an entry may spend on one picture.
#[derive(Debug, Clone, Copy)]
pub struct Limits {
    /// From the start of its process to the end.
    pub time: Duration,
    /// The resident memory of all its processes together.
    pub memory_bytes: u64,
}

/// Gives the standard output of a program that ended well. None of its processes outlives the call.
pub(super) fn run_isolated(command: &mut Command, limits: Limits, stop: &AtomicBool) -> Run<Vec<u8>> {
    let start = Instant::now();
    let mut family = match Family::start(command.stdout(Stdio::piped()).stderr(Stdio::piped())) {
        Ok(family) => family,
        Err(error) => return Run::failed(format!("cannot start {}: {error}", command.get_program().display())),
    };
    let mut streams = [Stream::drain(family.leader.stdout.take()), Stream::drain(family.leader.stderr.take())];
    let ended = watch(&mut family, &mut streams, start, limits, stop);
    let seconds = start.elapsed().as_secs_f64();
    let left_processes = ended.is_ok() && lingers(&mut family);
    drop(family);

    let result = ended.and_then(|status| {
        let [output, messages] = streams.map(Stream::finish);
        let (output, messages) = (output?, messages?);
        match (status.success(), left_processes) {
            (false, _) => Err(Failure::Failed(describe(status, &messages))),
            (true, true) => Err(left_running()),
            (true, false) => Ok(output),
        }
    });
    Run { result, seconds }
}

fn watch(
    family: &mut Family,
    streams: &mut [Stream],
    start: Instant,
    limits: Limits,
    stop: &AtomicBool,
) -> Result<ExitStatus, Failure> {
    let mut next_census = CENSUS_INTERVALS.0;
    loop {
        if stop.load(Ordering::Relaxed) {
            return Err(Failure::Interrupted);
        }
        let elapsed = start.elapsed();
        if elapsed >= limits.time {
            return Err(Failure::TimedOut(limits.time));
        }
        if let Some(status) = family.leader.try_wait().map_err(|error| Failure::Failed(error.to_string()))? {
            return Ok(status);
        }
        streams.iter_mut().try_for_each(|stream| stream.check(Duration::ZERO))?;
        if elapsed >= next_census {
            family.take_census();
            next_census = elapsed + elapsed.min(CENSUS_INTERVALS.1);
        }
        if family.resident_bytes() > limits.memory_bytes {
            let limit = limits.memory_bytes as f64 / f64::from(1 << 20);
            return Err(Failure::Failed(format!("exceeded the memory limit of {limit:.0} MiB")));
        }
        thread::sleep((elapsed / 20).clamp(POLL_INTERVALS.0, POLL_INTERVALS.1));
    }
}

fn lingers(family: &mut Family) -> bool {
    let start = Instant::now();
    while family.take_census() {
        if start.elapsed() >= GRACE {
            return true;
        }
        thread::sleep(CENSUS_INTERVALS.0);
    }
    false
}

fn left_running() -> Failure {
    Failure::Failed("left child processes running".into())
}

fn describe(status: ExitStatus, messages: &[u8]) -> String {
    let ending =
        status.code().map_or_else(|| format!("crashed ({status})"), |code| format!("exited with status {code}"));
    match String::from_utf8_lossy(messages).lines().rfind(|line| !line.trim().is_empty()) {
        Some(last) => format!("{ending}: {}", excerpt(last)),
        None => ending,
    }
}

/// The start of a program's text, short enough for a table.
pub(super) fn excerpt(text: &str) -> &str {
    let text = text.trim();
    &text[..text.floor_char_boundary(200)]
}

/// A pipe that a thread keeps empty, so that the program never waits for us.
struct Stream {
    pending: Receiver<io::Result<Vec<u8>>>,
    bytes: Option<Vec<u8>>,
}

impl Stream {
    fn drain(pipe: Option<impl Read + Send + 'static>) -> Self {
        let (sender, pending) = mpsc::channel();
        let mut pipe = pipe.expect("both streams are piped").take(MAX_OUTPUT_BYTES + 1);
        thread::spawn(move || {
            let mut bytes = Vec::new();
            // Nobody listens once the run has failed for another reason.
            let _ = sender.send(pipe.read_to_end(&mut bytes).map(|_| bytes));
        });
        Self { pending, bytes: None }
    }

    /// Waits for the stream's end for up to `patience`, and fails if it was flooded.
    fn check(&mut self, patience: Duration) -> Result<(), Failure> {
        if let Ok(read) = self.pending.recv_timeout(patience) {
            let bytes = read.map_err(|error| Failure::Failed(format!("cannot read its output: {error}")))?;
            if bytes.len() as u64 > MAX_OUTPUT_BYTES {
                return Err(Failure::Failed(format!("flooded its output with over {} MiB", MAX_OUTPUT_BYTES >> 20)));
            }
            self.bytes = Some(bytes);
        }
        Ok(())
    }

    /// A pipe that is still open is held by a process that hid from its family.
    fn finish(mut self) -> Result<Vec<u8>, Failure> {
        self.check(4 * GRACE)?;
        self.bytes.ok_or_else(left_running)
    }
}
