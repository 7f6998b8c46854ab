//! Sample values, and helpers that look at a failure.

use opal_dss::AttributeScope::Global;
#[cfg(feature = "opal")]
use opal_dss::opal::{
    AppContext, AttributeKey, Job, JobId, JobMap, Proc, ProcState, ProcessName, Vpid,
};
use opal_dss::{Buffer, Dialect, Error, Mode, Pack, Reader, Unpack};

pub(crate) use crate::common::basics::{MODES, packed};

pub(crate) fn hex(words: &str) -> Vec<u8> {
    hex::decode(String::from_iter(words.split_whitespace())).unwrap()
}

pub(crate) fn find(haystack: &[u8], needle: &[u8]) -> usize {
    haystack
        .windows(needle.len())
        .position(|window| window == needle)
        .unwrap()
}

/// Why the value cannot be packed. The buffer has to be left as it was.
#[track_caller]
pub(crate) fn pack_error<D: Dialect>(dialect: D, value: &(impl Pack<D> + ?Sized)) -> Error {
    let mut buffer = Buffer::from_bytes(dialect, Mode::Described, vec![1, 2, 3]);
    let error = buffer.pack(value).unwrap_err();
    assert_eq!(
        (buffer.as_bytes(), error.offset().unwrap()),
        (&[1, 2, 3][..], 3)
    );
    error
}

/// Why the next value is no `T`. The position has to be left where it was.
#[track_caller]
pub(crate) fn unpack_error<'de, T: Unpack<'de, D>, D: Dialect>(
    mut reader: Reader<'de, D>,
) -> Error {
    let before = reader.position();
    let error = reader.unpack::<T>().err().expect("the bytes are refused");
    assert_eq!(reader.position(), before);
    error
}

/// A job with two apps, three listed procs and a map.
#[cfg(feature = "opal")]
pub(crate) fn job() -> Job {
    let jobid = JobId::new(0x1234, 1);
    let mut job = Job::new(jobid);
    job.push_app(AppContext::new(["monitor"], 1));
    job.push_app(AppContext::new(["solver", "--steps", "10", "--verbose"], 2));
    job.personality.push("ompi");
    job.map = Some(JobMap {
        ppr: "2:socket".into(),
        ..JobMap::default()
    });
    job.set_procs((0..3).map(|rank| {
        let mut proc = Proc {
            name: ProcessName::new(jobid, Vpid(rank)),
            state: ProcState::RUNNING,
            ..Proc::default()
        };
        proc.attributes
            .set(AttributeKey::PROC_CPU_BITMAP, format!("0-{rank}"), Global);
        proc
    }));
    job
}
