//! Who meets whom on each workload.

use opal_dss::Mode::{Described, Plain};
use opal_dss::opal::Job;
use opal_dss::{Opal, Pmix};
use rivals::c::{dss, pmix};
use rivals::peers::Peers;
use rivals::same_bytes;

use crate::contest::{Ours, Row};
use crate::plain;
use crate::workloads::{self, One, PROCS};

pub(crate) struct Case {
    pub(crate) name: &'static str,
    /// The heading that it is reported under.
    pub(crate) section: &'static str,
    pub(crate) run: fn() -> Vec<Row>,
}

const DSS: &str = "Built-in records in the DSS dialect. C is Open MPI.";
const PMIX: &str = "Built-in records in the PMIx dialect. C is libpmix.";
const USER: &str = "A user's struct of String, Vec and integers, derived with no wire rules.";

pub(crate) const CASES: &[Case] = &[
    case("job", DSS, job),
    case("job-attrs", DSS, || other_job(workloads::job_attrs(PROCS))),
    case("job-attrs-described", DSS, described_job),
    case("nodes", DSS, nodes),
    case("launch", DSS, || other_job(workloads::launch())),
    case("u32", DSS, u32s),
    case("signature", DSS, signature),
    case("small", DSS, small),
    case("doubles", DSS, doubles),
    case("pmix-procs", PMIX, pmix_procs),
    case("pmix-infos", PMIX, pmix_infos),
    case("pmix-u32", PMIX, pmix_u32s),
    case("user", USER, user),
];

const fn case(name: &'static str, section: &'static str, run: fn() -> Vec<Row>) -> Case {
    Case { name, section, run }
}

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

/// The peers send a double's bits, where the DSS sends text.
fn doubles() -> Vec<Row> {
    let ours = Ours::new(Opal, Plain, workloads::doubles());
    ours.owned()
        .against_c(&dss::doubles(&ours.workload.0))
        .run()
}

fn pmix_procs() -> Vec<Row> {
    let library = pmix::Library::start();
    let ours = Ours::new(Pmix, Plain, workloads::pmix_procs());
    let procs: Vec<_> = ours.workload.0.iter().map(plain::pmix_proc).collect();
    ours.viewed().against_c(&library.procs(&procs)).run()
}

fn pmix_infos() -> Vec<Row> {
    let library = pmix::Library::start();
    let ours = Ours::new(Pmix, Plain, workloads::pmix_infos());
    let infos: Vec<_> = ours.workload.0.iter().map(plain::pmix_info).collect();
    ours.owned().against_c(&library.infos(&infos)).run()
}

fn pmix_u32s() -> Vec<Row> {
    let library = pmix::Library::start();
    let ours = Ours::new(Pmix, Plain, workloads::u32s());
    ours.owned()
        .against_c(&library.u32s(&ours.workload.0))
        .run()
}

fn user() -> Vec<Row> {
    let ours = Ours::new(Opal, Plain, workloads::user());
    let queue = plain::queue(&ours.workload.0);
    ours.viewed().against(queue.peers()).run()
}
