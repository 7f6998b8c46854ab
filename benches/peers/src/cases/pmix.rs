//! PMIx's built-in records, against libpmix.

use opal_dss::Mode::Plain;
use opal_dss::Pmix;
use rivals::c::pmix;

use super::{Case, Section};
use crate::contest::{Ours, Row};
use crate::{plain, workloads};

const PMIX: Section = Section {
    heading: "Built-in PMIx records. C is libpmix.",
    like_for_like: false,
};

pub(super) const CASES: &[Case] = &[
    PMIX.case("pmix-procs", procs),
    PMIX.case("pmix-infos", infos),
    PMIX.case("pmix-u32", u32s),
];

fn procs() -> Vec<Row> {
    let library = pmix::Library::start();
    let ours = Ours::new(Pmix, Plain, workloads::pmix_procs());
    let procs: Vec<_> = ours.workload.0.iter().map(plain::pmix_proc).collect();
    ours.viewed().against_c(&library.procs(&procs)).run()
}

fn infos() -> Vec<Row> {
    let library = pmix::Library::start();
    let ours = Ours::new(Pmix, Plain, workloads::pmix_infos());
    let infos: Vec<_> = ours.workload.0.iter().map(plain::pmix_info).collect();
    ours.owned().against_c(&library.infos(&infos)).run()
}

fn u32s() -> Vec<Row> {
    let library = pmix::Library::start();
    let ours = Ours::new(Pmix, Plain, workloads::u32s());
    ours.owned()
        .against_c(&library.u32s(&ours.workload.0))
        .run()
}
