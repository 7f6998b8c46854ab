//! Times a workload with Criterion.

use std::hint::black_box;

use criterion::measurement::WallTime;
use criterion::{BenchmarkGroup, BenchmarkId};
use opal_dss::{Buffer, Dialect, Reader};

use crate::workloads::{Viewed, Workload};

pub(crate) type Group<'a> = BenchmarkGroup<'a, WallTime>;

/// Times packing into a reused buffer, and an owned unpack with its drop.
pub(crate) fn owned<D: Dialect, W: Workload<D>>(
    group: &mut Group<'_>,
    case: &str,
    workload: &W,
    packed: &Buffer<D>,
) {
    let mut buffer = packed.clone();
    group.bench_function(BenchmarkId::new("pack", case), |bencher| {
        bencher.iter(|| {
            buffer.clear();
            black_box(workload).pack(&mut buffer).unwrap();
            black_box(&mut buffer);
        });
    });
    group.bench_function(BenchmarkId::new("unpack", case), |bencher| {
        bencher.iter(|| W::unpack(&mut reader(packed)).unwrap());
    });
}

/// Times those, and validating a view.
pub(crate) fn viewed<D: Dialect, W: Viewed<D>>(
    group: &mut Group<'_>,
    case: &str,
    workload: &W,
    packed: &Buffer<D>,
) {
    owned(group, case, workload, packed);
    group.bench_function(BenchmarkId::new("view", case), |bencher| {
        bencher.iter(|| W::view(&mut reader(packed)).unwrap());
    });
}

/// A reader at the start of the bytes, which the optimizer cannot see.
pub(crate) fn reader<D: Dialect>(packed: &Buffer<D>) -> Reader<'_, D> {
    Reader::new(D::default(), packed.mode(), black_box(packed.as_bytes()))
}
