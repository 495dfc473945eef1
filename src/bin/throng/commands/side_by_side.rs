//! Runs whole simulations at the same time.

use std::sync::atomic::{AtomicUsize, Ordering};

use crate::failure::Failure;

/// Does the jobs `0..count` on the program's threads, and returns their results in order. After a
/// failure, or a job that returns `None`, no more are begun.
///
/// Each job has a pool to itself. In a shared one, a run that waited for a part of its tick would
/// take up another whole run, and hold its own memory and stopwatch until that had ended.
pub fn side_by_side<T: Send>(
    count: usize,
    job: impl Fn(usize) -> Result<Option<T>, Failure> + Sync,
) -> Result<Vec<T>, Failure> {
    let threads = rayon::current_num_threads();
    let (workers, next) = (threads.min(count), AtomicUsize::new(0));
    let work = || {
        let numbers = std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed));
        let results = numbers.take_while(|&number| number < count).map_while(|number| {
            job(number).map(|result| result.map(|result| (number, result))).transpose()
        });
        let results: Result<Vec<_>, _> = results.collect();
        next.fetch_max(count, Ordering::Relaxed);
        results
    };
    let work_in_a_pool = || {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads / workers).build();
        pool.map_err(|error| Failure::System(format!("cannot start threads: {error}")))?
            .install(work)
    };
    let shares: Result<Vec<_>, _> = std::thread::scope(|scope| {
        let handles: Vec<_> = (0..workers).map(|_| scope.spawn(work_in_a_pool)).collect();
        let joined = handles.into_iter().map(|handle| handle.join());
        joined.map(|share| share.unwrap_or_else(|panic| std::panic::resume_unwind(panic))).collect()
    });
    let mut results: Vec<_> = shares?.into_iter().flatten().collect();
    results.sort_by_key(|&(number, _)| number);
    Ok(results.into_iter().map(|(_, result)| result).collect())
}
