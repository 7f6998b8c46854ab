//! Time against size: 100,000 to a million procs, and 1,000 to 10,000 attributes on one record.
//!
//! Throughput is in elements, so time grows linearly where it is level across the sizes. It steps
//! down once where the data outgrows a cache.

mod measure;
#[allow(dead_code, reason = "each benchmark uses some of the workloads")]
mod workloads;

use std::time::Duration;

use criterion::{Criterion, SamplingMode, Throughput};
use opal_dss::{Mode, Opal};

use crate::workloads::{Viewed, packed};

const PROCS: [u32; 4] = [100_000, 200_000, 500_000, 1_000_000];
const ATTRIBUTES: [u16; 4] = [1_000, 2_000, 5_000, 10_000];

fn main() {
    let mut criterion = Criterion::default()
        .warm_up_time(Duration::from_millis(500))
        .measurement_time(Duration::from_secs(2))
        .sample_size(20)
        .configure_from_args();
    scale(&mut criterion, "job", PROCS, workloads::job);
    scale(&mut criterion, "job-attrs", PROCS, workloads::job_attrs);
    scale(
        &mut criterion,
        "attributes",
        ATTRIBUTES,
        workloads::node_with_attributes,
    );
    criterion.final_summary();
}

fn scale<N: Copy + Into<u64>, W: Viewed<Opal>>(
    criterion: &mut Criterion,
    name: &str,
    sizes: [N; 4],
    build: fn(N) -> W,
) {
    let mut group = criterion.benchmark_group(format!("scaling/{name}"));
    group.sampling_mode(SamplingMode::Flat);
    for size in sizes {
        let (workload, elements) = (build(size), size.into());
        let packed = packed(&workload, Mode::Plain);
        group.throughput(Throughput::Elements(elements));
        measure::viewed(&mut group, &elements.to_string(), &workload, &packed);
    }
    group.finish();
}
