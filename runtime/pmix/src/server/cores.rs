//! Counts the processors that ranks can run on.

use std::thread;

use rustix::thread::{CpuSet, sched_getaffinity, sched_setaffinity};

/// Returns how many processors the launcher's cpuset has, or `None` if the kernel does not say.
///
/// A launcher may keep itself to fewer than it gives its ranks, so its own affinity does not count. A
/// thread that asks for every processor is given those of the cpuset.
pub(super) fn count() -> Option<usize> {
    let widen = || {
        let mut all = CpuSet::new();
        (0..CpuSet::MAX_CPU).for_each(|cpu| all.set(cpu));
        sched_setaffinity(None, &all).and_then(|()| sched_getaffinity(None))
    };
    let allowed = thread::Builder::new()
        .spawn(widen)
        .ok()?
        .join()
        .ok()?
        .ok()?;
    Some(allowed.count() as usize)
}
