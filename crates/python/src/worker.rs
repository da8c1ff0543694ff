//! Runs work away from the interpreter, which stays free to run other threads and to answer Ctrl-C.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::mpsc::{RecvTimeoutError, sync_channel};
use std::sync::{Mutex, PoisonError};
use std::time::Duration;

use alcon_detect::Cancel;
use pyo3::exceptions::PyRuntimeError;
use pyo3::prelude::*;
use rayon::{ThreadPool, ThreadPoolBuilder};

/// How often the caller looks for a signal.
const POLL: Duration = Duration::from_millis(50);

/// Pools that no call is using, each with the process that started it.
///
/// A call has a pool to itself. In a shared one it could steal a whole other call while it waits for a subtask, and
/// be charged for its time. The lock is taken only while attached to the interpreter, so a fork never finds it held.
static IDLE_POOLS: Mutex<Vec<(u32, ThreadPool)>> = Mutex::new(Vec::new());

/// Gives the result of `work` or, without waiting for it, the exception that a signal handler raises.
pub fn run<T: Send + 'static>(py: Python, work: impl FnOnce(&Cancel) -> PyResult<T> + Send + 'static) -> PyResult<T> {
    let (pool, cancel) = (take_pool()?, Cancel::default());
    let (sender, mut receiver) = sync_channel(1);
    let stop = cancel.clone();
    pool.spawn(move || {
        // A panic drops the sender, and after an interruption nobody listens.
        let _ = catch_unwind(AssertUnwindSafe(|| sender.send(work(&stop)).is_ok()));
    });
    loop {
        let waiting = &mut receiver;
        match py.detach(move || waiting.recv_timeout(POLL)) {
            Ok(result) => {
                IDLE_POOLS.lock().unwrap_or_else(PoisonError::into_inner).push((std::process::id(), pool));
                return result;
            }
            Err(RecvTimeoutError::Timeout) => py.check_signals().inspect_err(|_| cancel.cancel())?,
            Err(RecvTimeoutError::Disconnected) => {
                return Err(PyRuntimeError::new_err("alcon crashed, which is a bug"));
            }
        }
    }
}

fn take_pool() -> PyResult<ThreadPool> {
    while let Some((process, pool)) = IDLE_POOLS.lock().unwrap_or_else(PoisonError::into_inner).pop() {
        if process == std::process::id() {
            return Ok(pool);
        }
        // A forked child has its parent's pools without their threads: using or even dropping one could hang.
        std::mem::forget(pool);
    }
    ThreadPoolBuilder::new().build().map_err(|error| PyRuntimeError::new_err(format!("cannot start threads: {error}")))
}
