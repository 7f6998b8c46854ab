//! What ordinary use allocates.

use opal_dss::opal::{
    AppContextView, AttributeKey, Attributes, Job, JobId, JobView, Node, NodeView, ProcView,
    ProcessName, Vpid,
};
use opal_dss::{
    AttributeScope, Buffer, Dialect, Mode, Opal, Pack, Pmix, Reader, Text, Unpack, pmix, prrte,
};

use crate::limits::meter::measure;
use crate::limits::support::*;

#[derive(Pack, Unpack)]
#[dss(view)]
struct Roster {
    hosts: Vec<Host>,
}

#[derive(Pack, Unpack)]
#[dss(view, extensible, discard_unknown)]
struct Host {
    name: String,
    load: f64,
    #[dss(when = !name.is_empty())]
    ranks: Vec<u32>,
}

fn roster() -> Roster {
    Roster {
        hosts: (0..100)
            .map(|rank| Host {
                name: "node".into(),
                load: 1e200,
                ranks: vec![rank],
            })
            .collect(),
    }
}

#[track_caller]
fn repacks_in_place<D: Dialect>(dialect: D, mode: Mode, value: &impl Pack<D>) {
    let mut buffer = Buffer::new(dialect, mode);
    buffer.pack(value).unwrap();
    buffer.clear();
    let (result, usage) = measure(|| buffer.pack(value));
    assert_eq!((result, usage.calls), (Ok(()), 0));
}

#[test]
fn packing_into_a_reused_buffer_allocates_nothing() {
    for mode in MODES {
        repacks_in_place(Opal, mode, &job(1000, false));
        repacks_in_place(Opal, mode, &job(1000, true));
        repacks_in_place(Opal, mode, &roster());
        repacks_in_place(Pmix, mode, &roster());
        repacks_in_place(
            Pmix,
            mode,
            &vec![pmix::Info::new("key", vec![pmix::Proc::new("job", 1)]); 100],
        );
    }
}

#[test]
fn measuring_and_packing_into_a_slice_allocate_nothing() {
    let (value, mut slice) = ((job(1000, true), roster()), vec![0; 1 << 20]);
    for format in [Opal::PLAIN, Opal::DESCRIBED] {
        let size = format.to_vec(&value).unwrap().len();
        let (sizes, usage) = measure(|| {
            [
                format.packed_size(&value),
                format.to_slice(&value, &mut slice),
            ]
        });
        assert_eq!((sizes, usage.calls), ([Ok(size), Ok(size)], 0));
    }
}

#[cfg(feature = "pmix-views")]
#[test]
fn views_of_pmix_and_prrte_allocate_nothing() {
    let long = "k".repeat(100);
    let nested = vec![pmix::Info::new(&long, vec![Text::from(&long)])];
    let mut job = prrte::Job::new(&long);
    job.info_cache = vec![pmix::Info::new(&long, nested); 10];
    job.attributes.set(
        prrte::AttributeKey::JOB_CPUSET,
        &*long,
        AttributeScope::Global,
    );
    let wire = packed(Pmix, Mode::Plain, &job);
    let (view, usage) = measure(|| Pmix::PLAIN.from_slice::<prrte::JobView>(&wire).unwrap());
    assert_eq!((view.info_cache.len(), usage.calls), (10, 0));
    assert_eq!(Pmix::PLAIN.to_vec(&view), Ok(wire.clone()));
}

#[test]
fn views_of_built_in_records_allocate_nothing() {
    let (job, node) = (
        job(1000, true),
        Node {
            name: "n".repeat(100).into(),
            ..Node::default()
        },
    );
    for mode in MODES {
        let wire = packed(Opal, mode, &(&job, &node, &job.procs()[7], &job.apps[0]));
        let (seen, usage) = measure(|| {
            let (job, node, proc, app): (JobView, NodeView, ProcView, AppContextView) =
                Reader::new(Opal, mode, &wire).unpack().unwrap();
            let attributes: usize = job
                .procs()
                .iter()
                .map(|proc| proc.attributes.iter().count())
                .sum();
            (
                attributes,
                node.name.as_bytes().len(),
                proc.name.vpid.0,
                app.argv.iter().count(),
            )
        });
        assert_eq!((seen, usage.calls), ((1000, 100, 7, 3), 0));
    }
}

fn sums_ranks_in_place<D: Dialect>(dialect: D, mode: Mode) {
    let wire = packed(dialect, mode, &roster());
    let (sum, usage) = measure(|| {
        let view: RosterView = Reader::new(dialect, mode, &wire).unpack().unwrap();
        view.hosts.iter().flat_map(|host| host.ranks).sum::<u32>()
    });
    assert_eq!((sum, usage.calls), (4950, 0));
}

#[test]
fn views_of_users_types_allocate_nothing() {
    for mode in MODES {
        sums_ranks_in_place(Opal, mode);
        sums_ranks_in_place(Pmix, mode);
    }
}

#[test]
fn unpacking_a_job_allocates_nothing_for_each_proc() {
    for (mode, with_attributes) in MODES
        .into_iter()
        .flat_map(|mode| [(mode, false), (mode, true)])
    {
        let calls = [1000, 100_000].map(|procs| {
            let wire = packed(Opal, mode, &job(procs, with_attributes));
            let (job, usage) = measure(|| Reader::new(Opal, mode, &wire).unpack::<Job>().unwrap());
            assert_eq!(job.procs().len(), procs as usize);
            assert!(
                usage.peak <= 3 * wire.len(),
                "{usage:?} for {} bytes",
                wire.len()
            );
            usage.calls
        });
        assert!(calls[0] == calls[1] && calls[0] < 16, "{mode}: {calls:?}");
    }
}

#[test]
fn a_view_of_columns_inside_columns_allocates_nothing() {
    #[derive(Debug, PartialEq, Pack, Unpack)]
    #[dss(id = 150, columns, dialect = opal)]
    struct Row(ProcessName, u8);

    let row = |rank| Row(ProcessName::new(JobId(1), Vpid(rank)), rank as u8);
    for mode in MODES {
        let mut buffer = Buffer::new(Opal, mode);
        buffer.pack_iter((0..1000).map(row)).unwrap();
        let mut reader = buffer.reader();
        let (same, usage) = measure(|| {
            reader
                .unpack_slice_view::<Row>()
                .unwrap()
                .iter()
                .eq((0..1000).map(row))
        });
        assert_eq!((same, usage.calls, reader.is_at_end()), (true, 0, true));
    }
}

#[test]
fn a_condition_copies_nothing_that_it_looks_at() {
    #[derive(Pack)]
    #[dss(dialect = opal)]
    struct Launch {
        job: Job,
        hosts: Vec<String>,
        #[dss(when = !job.procs().is_empty() && !hosts.is_empty())]
        ports: Vec<u16>,
    }

    let launch = Launch {
        job: job(1000, true),
        hosts: vec!["node001".into()],
        ports: vec![80],
    };
    for mode in MODES {
        repacks_in_place(Opal, mode, &launch);
    }
}

#[test]
fn a_skipped_field_with_nothing_in_it_is_not_read_back() {
    #[derive(Default, Pack, Unpack)]
    #[dss(check = |_| Ok(()))]
    struct Resolved {
        name: String,
        #[dss(skip)]
        address: Option<std::net::IpAddr>,
        #[dss(skip)]
        loads: Vec<f64>,
        #[dss(skip)]
        tries: u32,
    }

    let host = Resolved {
        name: "node001".into(),
        ..Resolved::default()
    };
    repacks_in_place(Opal, Mode::Plain, &host);
}

#[test]
fn setting_an_attribute_does_not_rebuild_a_long_list() {
    let mut attributes = Attributes::new();
    let ((), usage) = measure(|| {
        for key in (0..2000).chain(0..2000) {
            attributes.set(AttributeKey(key), 7u8, AttributeScope::Global);
        }
    });
    assert!(attributes.len() == 2000 && usage.calls < 100, "{usage:?}");
}
