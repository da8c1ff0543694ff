//! Buffers that the next call may use again. Fresh memory costs a page fault every 4 kB, which is more than the copy.

use std::sync::Mutex;

/// Enough for a picture and its mask. Beside the work on a larger picture, its copy is of no account.
const MOST_BUFFERS: usize = 2;
const MOST_BYTES: usize = 16 << 20;

/// Never waited for, since a forked child may find it locked for ever.
static BUFFERS: Mutex<Vec<Vec<u8>>> = Mutex::new(Vec::new());

/// A buffer of this length, with any contents.
pub fn take(length: usize) -> Vec<u8> {
    let spare = BUFFERS.try_lock().ok().and_then(|mut buffers| buffers.extract_if(.., |it| it.len() == length).next());
    spare.unwrap_or_else(|| vec![0; length])
}

pub fn keep(buffer: Vec<u8>) {
    if buffer.len() <= MOST_BYTES
        && let Ok(mut buffers) = BUFFERS.try_lock()
    {
        buffers.insert(0, buffer);
        buffers.truncate(MOST_BUFFERS);
    }
}
