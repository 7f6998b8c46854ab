//! Sample jobs, and ways to set a limit and to recognise it.

use opal_dss::AttributeScope::Global;
#[cfg(feature = "opal")]
use opal_dss::opal::{AppContext, AttributeKey, Job, JobId, Proc, ProcessName, Vpid};
use opal_dss::{Error, ErrorKind, Limit, Limits};

pub(crate) use crate::common::basics::{MODES, packed};

pub(crate) fn limits(change: impl FnOnce(&mut Limits)) -> Limits {
    let mut limits = Limits::default();
    change(&mut limits);
    limits
}

/// The limit that stopped a call, if one did. Any other error fails the test.
#[track_caller]
pub(crate) fn stopped_by<T>(result: Result<T, impl Into<Error>>) -> Option<Limit> {
    let error = result.err()?.into();
    let &ErrorKind::LimitExceeded { limit, allowed } = error.kind() else {
        panic!("{error}")
    };
    assert!(
        error
            .to_string()
            .contains(&format!("the {limit} limit of {allowed} was exceeded"))
    );
    Some(limit)
}

/// The benchmarks' `job`, or with attributes their `job-attrs`.
#[cfg(feature = "opal")]
pub(crate) fn job(procs: u32, with_attributes: bool) -> Job {
    let jobid = JobId::new(1, 1);
    let mut job = Job::new(jobid);
    job.push_app(AppContext::new(["solver", "--steps", "10"], procs as i32));
    job.set_procs((0..procs).map(|rank| {
        let mut proc = Proc {
            name: ProcessName::new(jobid, Vpid(rank)),
            ..Proc::default()
        };
        if with_attributes {
            proc.attributes.set(
                AttributeKey::PROC_CPU_BITMAP,
                format!("{0},{0}", rank % 128),
                Global,
            );
        }
        proc
    }));
    job
}

pub(crate) fn on_small_stack(work: impl FnOnce() + Send + 'static) {
    std::thread::Builder::new()
        .stack_size(2 << 20)
        .spawn(work)
        .unwrap()
        .join()
        .unwrap();
}
