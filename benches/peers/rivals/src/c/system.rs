//! The clock and the allocator, which all contestants share.

use std::time::Duration;

/// How long this thread has run. On a busy machine, a wall clock would charge the slow contestants
/// for interruptions that the fast ones slip between.
pub(crate) fn cpu_time() -> Duration {
    let mut now = libc::timespec::default();
    // SAFETY: the call only fills in `now`.
    let status = unsafe { libc::clock_gettime(libc::CLOCK_THREAD_CPUTIME_ID, &mut now) };
    assert_eq!(status, 0, "the system has no clock for a thread");
    Duration::new(now.tv_sec as u64, now.tv_nsec as u32)
}

/// Stops glibc from handing freed memory back to the kernel.
///
/// Whether it does so depends on all that was allocated before, and so would the page faults in a
/// sample. Without them, those who allocate most gain most.
pub fn keep_heap_warm() {
    #[cfg(target_env = "gnu")]
    for (parameter, value) in [(libc::M_TRIM_THRESHOLD, i32::MAX), (libc::M_MMAP_MAX, 0)] {
        // SAFETY: the settings affect only later allocations.
        assert_eq!(unsafe { libc::mallopt(parameter, value) }, 1);
    }
}
