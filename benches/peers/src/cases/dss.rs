//! The DSS's built-in records, against Open MPI and the peers.

use opal_dss::Mode::{Described, Plain};
use opal_dss::Opal;
use opal_dss::opal::Job;
use rivals::c::dss;
use rivals::peers::Peers;
use rivals::same_bytes;

use super::{Case, Section};
use crate::contest::{Ours, Row};
use crate::plain;
use crate::workloads::{self, One, PROCS, packed};

const INLINE: Section = Section {
    heading: "Built-in DSS records. Our text and attributes are inline, where the peers have \
              String and Vec. C is Open MPI.",
    like_for_like: false,
};

const NUMBERS: Section = Section {
    heading: "Built-in DSS numbers and names, like for like. C is Open MPI.",
    like_for_like: true,
};

pub(super) const CASES: &[Case] = &[
    INLINE.case("job", job),
    INLINE.case("job-attrs", || other_job(workloads::job_attrs(PROCS))),
    INLINE.case("job-attrs-described", described_job),
    INLINE.case("nodes", nodes),
    INLINE.case("launch", || other_job(workloads::launch())),
    NUMBERS.case("u32", u32s),
    NUMBERS.case("signature", signature),
    NUMBERS.case("small", small),
    NUMBERS.case("doubles", doubles),
    NUMBERS.case("six-decimals", six_decimals),
];

fn job() -> Vec<Row> {
    let ours = Ours::new(Opal, Plain, workloads::job(PROCS));
    let job = plain::job(&ours.workload.0);
    let c = dss::job(&job);
    let contest = ours.viewed().against_c(&c).against(job.peers());
    contest.against(same_bytes::job(ours.bytes())).run()
}

fn other_job(workload: One<Job>) -> Vec<Row> {
    let ours = Ours::new(Opal, Plain, workload);
    let job = plain::job(&ours.workload.0);
    ours.viewed()
        .against_c(&dss::job(&job))
        .against(job.peers())
        .run()
}

/// No peer sends type tags.
fn described_job() -> Vec<Row> {
    let ours = Ours::new(Opal, Described, workloads::job_attrs(PROCS));
    let job = plain::job(&ours.workload.0);
    ours.viewed().against_c(&dss::described_job(&job)).run()
}

fn nodes() -> Vec<Row> {
    let ours = Ours::new(Opal, Plain, workloads::nodes());
    let nodes: Vec<_> = ours.workload.0.iter().map(plain::node).collect();
    ours.viewed()
        .against_c(&dss::nodes(&nodes))
        .against(nodes.peers())
        .run()
}

fn u32s() -> Vec<Row> {
    let ours = Ours::new(Opal, Plain, workloads::u32s());
    let numbers = &ours.workload.0;
    ours.owned()
        .against_c(&dss::u32s(numbers))
        .against(numbers.peers())
        .run()
}

fn signature() -> Vec<Row> {
    let ours = Ours::new(Opal, Plain, workloads::signature());
    let names: Vec<_> = ours.workload.0.names.iter().map(plain::name).collect();
    ours.owned()
        .against_c(&dss::signature(&names))
        .against(names.peers())
        .run()
}

fn small() -> Vec<Row> {
    let ours = Ours::new(Opal, Plain, workloads::small());
    let small = plain::small(&ours.workload);
    ours.owned()
        .against_c(&dss::small(&small))
        .against(small.peers())
        .run()
}

/// The peers send a double's bits, where the DSS sends text. C is given the same numbers, but writes
/// only six of their decimals, and so has less to write and to read than we do.
fn doubles() -> Vec<Row> {
    let ours = Ours::new(Opal, Plain, workloads::doubles());
    let c = dss::doubles(&ours.workload.0);
    assert_eq!(
        c.to_bytes(),
        packed::<Opal, _>(&workloads::six_decimals(), Plain).as_bytes()
    );
    assert_eq!(
        ours.packed.reader().unpack_slice(),
        Ok(ours.workload.0.clone())
    );
    ours.owned().against(c.entries()).run()
}

fn six_decimals() -> Vec<Row> {
    let ours = Ours::new(Opal, Plain, workloads::six_decimals());
    ours.owned()
        .against_c(&dss::doubles(&ours.workload.0))
        .run()
}
