//! Jobs, whose counts cannot go stale, and the paths of errors inside them.

use opal_dss::AttributeScope::{Global, Local};
use opal_dss::dynamic::Type;
use opal_dss::opal::{AppContext, AttributeKey, Job, JobView, Node, NodeFlags, Vpid};
use opal_dss::{ErrorKind, Mode, Opal, Pid, Reader};

use crate::api::support::*;

const MARK: AttributeKey = AttributeKey::JOB_FULLY_DESCRIBED;

fn received(job: &Job) -> Job {
    Reader::described(&packed(Opal, Mode::Described, job))
        .unpack()
        .unwrap()
}

#[test]
fn a_job_lists_its_procs_or_gives_their_number() {
    let mut job = job();
    assert_eq!(
        (job.num_procs(), job.lists_procs(), job.attributes.get(MARK)),
        (3, true, Some(true))
    );
    assert_eq!((job.apps[1].idx, &received(&job)), (1, &job));

    assert_eq!(job.take_procs().len(), 3);
    assert_eq!(
        (job.num_procs(), job.lists_procs(), job.procs().len()),
        (3, false, 0)
    );
    job.set_num_procs(1_000_000);
    assert_eq!(
        (received(&job).num_procs(), &received(&job)),
        (1_000_000, &job)
    );

    // The count is sent in 32 bits, which on some targets hold every `usize`.
    job.set_num_procs(u32::MAX as usize);
    assert_eq!(received(&job).num_procs(), job.num_procs());
    if let Some(too_many) = job.num_procs().checked_add(1) {
        job.set_num_procs(too_many);
        assert_eq!(pack_error(Opal, &job).path(), "job.num_procs");
    }
}

#[test]
fn a_mark_that_disagrees_with_the_procs_is_a_pack_error() {
    let mut counted = job();
    counted.set_num_procs(5);
    counted.attributes.set(MARK, true, Global);
    let error = pack_error(Opal, &counted);
    assert_eq!(
        (error.kind(), &*error.path()),
        (
            &ErrorKind::CountMismatch {
                expected: 5,
                found: 0
            },
            "job.procs"
        )
    );

    let (mut local, mut unmarked) = (job(), job());
    local.attributes.set(MARK, true, Local);
    unmarked.attributes.remove(MARK);
    for mut job in [local, unmarked] {
        let error = pack_error(Opal, &job);
        assert_eq!(
            (error.kind(), &*error.path()),
            (&ErrorKind::WouldDrop, "job.procs")
        );
        job.set_procs(job.procs().to_vec());
        assert_eq!(received(&job).procs().len(), 3);
    }
}

#[test]
fn some_fields_stay_home() {
    let mut job = job();
    job.procs_mut()[0].pid = Pid(4242);
    assert_eq!(received(&job).procs()[0].pid, Pid(0));

    let node = Node {
        flags: NodeFlags::OVERSUBSCRIBED | NodeFlags::MAPPED,
        slots: 8,
        ..Node::default()
    };
    let read: Node = Reader::plain(&packed(Opal, Mode::Plain, &node))
        .unpack()
        .unwrap();
    assert_eq!((read.flags, read.slots), (NodeFlags::OVERSUBSCRIBED, 0));
}

#[test]
fn a_view_finds_a_proc() {
    for mode in MODES {
        let wire = packed(Opal, mode, &job());
        let view: JobView = Reader::new(Opal, mode, &wire).unpack().unwrap();
        let proc = view
            .procs()
            .iter()
            .find(|proc| proc.name.vpid == Vpid(2))
            .unwrap();
        assert_eq!(
            (view.num_procs(), view.lists_procs(), proc.attributes.len()),
            (3, true, 1)
        );
        assert_eq!(
            view.apps
                .iter()
                .nth(1)
                .unwrap()
                .argv
                .iter()
                .nth(3)
                .unwrap()
                .to_str(),
            Some("--verbose")
        );
    }
}

#[test]
fn an_error_gives_the_path_and_the_offset() {
    for mode in MODES {
        let mut wire = packed(Opal, mode, &job());
        let text = find(&wire, b"--verbose\0");
        wire[text + 9] = b'!';
        let reader = Reader::new(Opal, mode, &wire);
        let expected = format!(
            "job.apps[1].argv[3]: the string has no final NUL, at byte {}",
            text - 4
        );
        assert_eq!(unpack_error::<Job, _>(reader.clone()).to_string(), expected);
        assert_eq!(
            unpack_error::<JobView, _>(reader.clone()).to_string(),
            expected
        );
        let fault = Type::of::<Job>().unpack(&mut reader.clone()).unwrap_err();
        assert_eq!(fault.to_string(), expected.replace("job.", "job[0]."));
    }

    let mut job = job();
    job.apps[1] = AppContext::new(["a", "b", "c", "d\0e"], 1);
    let error = pack_error(Opal, &job);
    assert_eq!(
        (error.kind(), &*error.path()),
        (&ErrorKind::InnerNul, "job.apps[1].argv[3]")
    );
}
