//! Many pictures at once, reported in order.
//!
//! Each worker has a thread pool of its own. In one shared pool a picture that waits for a subtask
//! would steal a whole other picture, and be charged for its time.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::{Condvar, Mutex, MutexGuard, PoisonError, mpsc};
use std::thread;

use alcon_detect::Cancel;

/// Pictures run side by side only while they have no more pixels than this in all.
const PIXELS_AT_ONCE: u64 = 100_000_000;
/// How many results may wait behind a slow picture.
const MAX_WAITING: usize = 64;

/// Calls `work` with the index of each picture, on as many threads as the current rayon pool has, and
/// `report` with each result, in order, on this thread. Memory does not grow with the number of pictures.
///
/// The first error from `report` ends the batch, and fires the [`Cancel`] that `work` was given.
///
/// ```
/// let pictures = ["a.png".into(), "b.png".into()];
/// let mut names = Vec::new();
/// alcon_runner::batch(&pictures, |index, _| pictures[index].clone(), |_, name| Ok::<_, ()>(names.push(name)))?;
/// assert_eq!(names, pictures);
/// # Ok::<(), ()>(())
/// ```
pub fn batch<T: Send, E>(
    pictures: &[PathBuf],
    work: impl Fn(usize, &Cancel) -> T + Sync,
    mut report: impl FnMut(usize, T) -> Result<(), E>,
) -> Result<(), E> {
    let queue = Queue { pictures, progress: Mutex::default(), changed: Condvar::new(), cancel: Cancel::default() };
    let pools = worker_pools(pictures.len());
    if pools.is_empty() {
        return (0..pictures.len()).try_for_each(|index| report(index, work(index, &queue.cancel)));
    }
    thread::scope(|scope| {
        let (sender, results) = mpsc::channel();
        for pool in &pools {
            let (sender, queue, work) = (sender.clone(), &queue, &work);
            scope.spawn(move || {
                pool.install(|| queue.serve(|index| drop(sender.send((index, work(index, &queue.cancel))))))
            });
        }
        drop(sender);

        let _stop = StopOnDrop(&queue);
        let (mut waiting, mut next) = (BTreeMap::new(), 0);
        for (index, result) in results {
            waiting.insert(index, result);
            while let Some(result) = waiting.remove(&next) {
                report(next, result)?;
                next += 1;
                queue.update(|progress| progress.reported = next);
            }
        }
        Ok(())
    })
}

/// Shares the threads among the workers. With one worker there is no need for a pool.
fn worker_pools(pictures: usize) -> Vec<rayon::ThreadPool> {
    let threads = rayon::current_num_threads();
    let workers = Some(threads.min(pictures)).filter(|&workers| workers > 1).unwrap_or(0);
    let pool = |worker| rayon::ThreadPoolBuilder::new().num_threads((threads + worker) / workers).build().ok();
    (0..workers).map_while(pool).collect()
}

struct Queue<'a> {
    pictures: &'a [PathBuf],
    progress: Mutex<Progress>,
    changed: Condvar,
    cancel: Cancel,
}

#[derive(Default)]
struct Progress {
    claimed: usize,
    started: usize,
    reported: usize,
    pixels_running: u64,
}

impl Queue<'_> {
    fn serve(&self, work: impl Fn(usize)) {
        let stop_on_panic = StopOnDrop(self);
        while let Some((index, pixels)) = self.admit_next() {
            work(index);
            self.update(|progress| progress.pixels_running -= pixels);
        }
        std::mem::forget(stop_on_panic);
    }

    /// Waits until the next picture may start, and gives its index and its number of pixels.
    fn admit_next(&self) -> Option<(usize, u64)> {
        let index = self.update(|progress| {
            progress.claimed += 1;
            progress.claimed - 1
        });
        // A pipe can be read only once, so its size stays unknown.
        let size =
            Some(self.pictures.get(index)?).filter(|path| path.is_file()).map(|path| alcon_images::dimensions(path));
        let pixels = size.and_then(Result::ok).map_or(0, |(width, height)| u64::from(width) * u64::from(height));

        let must_wait = |progress: &mut Progress| {
            let fits = progress.pixels_running == 0 || progress.pixels_running + pixels <= PIXELS_AT_ONCE;
            let may_start = progress.started == index && index < progress.reported + MAX_WAITING && fits;
            !may_start && !self.cancel.is_cancelled()
        };
        let mut progress = self.changed.wait_while(self.lock(), must_wait).unwrap_or_else(PoisonError::into_inner);
        progress.started += 1;
        progress.pixels_running += pixels;
        self.changed.notify_all();
        (!self.cancel.is_cancelled()).then_some((index, pixels))
    }

    fn update<T>(&self, change: impl FnOnce(&mut Progress) -> T) -> T {
        let result = change(&mut self.lock());
        self.changed.notify_all();
        result
    }

    fn lock(&self) -> MutexGuard<'_, Progress> {
        self.progress.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// Releases the workers when the reporter or one of them leaves early.
struct StopOnDrop<'a>(&'a Queue<'a>);

impl Drop for StopOnDrop<'_> {
    fn drop(&mut self) {
        self.0.update(|_| self.0.cancel.cancel());
    }
}
