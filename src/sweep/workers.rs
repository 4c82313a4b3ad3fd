//! Jobs side by side, whose results are taken as they come.

use std::sync::{Mutex, mpsc};

use crate::error::{Error, Result};

/// Each worker has its own pool: in a shared one, a job could wait on another that it had taken up.
pub(crate) fn each_on_a_worker<J: Sync, T: Send>(
    jobs: &[J],
    run: impl Fn(&J) -> T + Sync,
    take: impl FnMut(T) -> Result<()>,
) -> Result<()> {
    let threads = rayon::current_num_threads();
    let workers = threads.min(jobs.len());
    let queue = Mutex::new(jobs.iter());
    let (sender, results) = mpsc::channel();
    let pools = (0..workers).map(|_| {
        rayon::ThreadPoolBuilder::new()
            .num_threads(threads / workers)
            .build()
    });
    let pools = pools.collect::<Result<Vec<_>, _>>().map_err(Error::new)?;
    std::thread::scope(|scope| {
        for (pool, sender) in pools.iter().zip(std::iter::repeat_n(sender, workers)) {
            let mut jobs = std::iter::from_fn(|| queue.lock().ok()?.next());
            let run = &run;
            scope.spawn(move || {
                jobs.try_for_each(|job| sender.send(pool.install(|| run(job))).map_err(drop))
            });
        }
        results.into_iter().try_for_each(take)
    })
}
