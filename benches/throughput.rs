//! Bytes per second for every workload, in both modes and in each dialect that has its types.
//!
//! Benchmarks are named `dialect/workload/operation/mode`, so
//! `cargo bench --bench throughput -- opal/job/` runs one workload.

mod measure;
#[allow(dead_code, reason = "each benchmark uses some of the workloads")]
mod workloads;

use std::time::Duration;

use criterion::{Criterion, SamplingMode, Throughput};
use opal_dss::{Buffer, Dialect, Mode, Opal, Pmix};

use crate::measure::{Group, owned, viewed};
use crate::workloads::{PROCS, Workload, packed};

fn main() {
    let mut criterion = Criterion::default()
        .warm_up_time(Duration::from_millis(500))
        .measurement_time(Duration::from_secs(2))
        .sample_size(50)
        .configure_from_args();
    opal(&mut criterion);
    pmix(&mut criterion);
    criterion.final_summary();
}

fn opal(c: &mut Criterion) {
    both_modes::<Opal, _>(c, "opal/launch", workloads::launch(), viewed);
    both_modes::<Opal, _>(c, "opal/job", workloads::job(PROCS), viewed);
    both_modes::<Opal, _>(c, "opal/job-attrs", workloads::job_attrs(PROCS), viewed);
    both_modes::<Opal, _>(c, "opal/nodes", workloads::nodes(), viewed);
    both_modes::<Opal, _>(c, "opal/u32", workloads::u32s(), viewed);
    both_modes::<Opal, _>(c, "opal/signature", workloads::signature(), viewed);
    both_modes::<Opal, _>(c, "opal/small", workloads::small(), owned);
    both_modes::<Opal, _>(c, "opal/doubles", workloads::doubles(), viewed);
    both_modes::<Opal, _>(c, "opal/user", workloads::user(), viewed);
}

fn pmix(c: &mut Criterion) {
    both_modes::<Pmix, _>(c, "pmix/procs", workloads::pmix_procs(), viewed);
    both_modes::<Pmix, _>(c, "pmix/infos", workloads::pmix_infos(), owned);
    both_modes::<Pmix, _>(c, "pmix/u32", workloads::u32s(), viewed);
    both_modes::<Pmix, _>(c, "pmix/doubles", workloads::doubles(), viewed);
    both_modes::<Pmix, _>(c, "pmix/user", workloads::user(), viewed);
}

fn both_modes<D: Dialect, W: Workload<D>>(
    criterion: &mut Criterion,
    name: &str,
    workload: W,
    measure: fn(&mut Group<'_>, &str, &W, &Buffer<D>),
) {
    let mut group = criterion.benchmark_group(name);
    group.sampling_mode(SamplingMode::Flat);
    for (case, mode) in [("plain", Mode::Plain), ("described", Mode::Described)] {
        let packed = packed(&workload, mode);
        group.throughput(Throughput::Bytes(packed.as_bytes().len() as u64));
        measure(&mut group, case, &workload, &packed);
    }
    group.finish();
}
