//! Bytes per second for every workload, in both modes and in each dialect that has its types.
//!
//! Benchmarks are named `dialect/workload/operation/mode`, so
//! `cargo bench -p benches --bench throughput -- opal/job/` runs one workload.

mod derived;
mod measure;
#[allow(dead_code, reason = "each benchmark uses some of the workloads")]
mod workloads;

use std::hint::black_box;
use std::time::Duration;

use criterion::{BenchmarkId, Criterion, SamplingMode, Throughput};
use opal_dss::{Buffer, Dialect, Mode, Opal, Pack, Pmix, UnpackOwned};

use crate::derived::{Borrowed, extensible, log, mesh, minecraft_savedata, mk48, procs};
use crate::measure::{Group, owned, reader, viewed};
use crate::workloads::{One, PROCS, Workload, packed};

fn main() {
    let mut criterion = Criterion::default()
        .warm_up_time(Duration::from_millis(500))
        .measurement_time(Duration::from_secs(2))
        .sample_size(50)
        .configure_from_args();
    opal(&mut criterion);
    pmix(&mut criterion);
    users_in_opal(&mut criterion);
    users_in_pmix(&mut criterion);
    receive_loop(&mut criterion);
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
    both_modes::<Opal, _>(c, "opal/six-decimals", workloads::six_decimals(), viewed);
    both_modes::<Opal, _>(c, "opal/user", workloads::user(), viewed);
}

fn pmix(c: &mut Criterion) {
    both_modes::<Pmix, _>(c, "pmix/procs", workloads::pmix_procs(), viewed);
    both_modes::<Pmix, _>(c, "pmix/infos", workloads::pmix_infos(), owned);
    both_modes::<Pmix, _>(c, "pmix/u32", workloads::u32s(), viewed);
    both_modes::<Pmix, _>(c, "pmix/doubles", workloads::doubles(), viewed);
    both_modes::<Pmix, _>(c, "pmix/user", workloads::user(), viewed);
}

fn users_in_opal(c: &mut Criterion) {
    let (save, procs_id) = (minecraft_savedata::sample(), procs::with_id::sample());
    both_modes::<Opal, _>(c, "opal/log", One(log::sample()), borrowed);
    both_modes::<Opal, _>(c, "opal/minecraft_savedata", One(save), borrowed);
    both_modes::<Opal, _>(c, "opal/mk48", One(mk48::sample()), viewed);
    both_modes::<Opal, _>(c, "opal/mesh", One(mesh::sample()), viewed);
    both_modes::<Opal, _>(c, "opal/mesh-id", One(mesh::with_id::sample()), viewed);
    both_modes::<Opal, _>(c, "opal/user-procs", One(procs::sample()), viewed);
    both_modes::<Opal, _>(c, "opal/user-procs-id", One(procs_id), viewed);
}

fn users_in_pmix(c: &mut Criterion) {
    let (save, procs_id) = (minecraft_savedata::sample(), procs::with_id::sample());
    both_modes::<Pmix, _>(c, "pmix/log", One(log::sample()), borrowed);
    both_modes::<Pmix, _>(c, "pmix/minecraft_savedata", One(save), borrowed);
    both_modes::<Pmix, _>(c, "pmix/mk48", One(mk48::sample()), viewed);
    both_modes::<Pmix, _>(c, "pmix/mesh", One(mesh::sample()), viewed);
    both_modes::<Pmix, _>(c, "pmix/mesh-id", One(mesh::with_id::sample()), viewed);
    both_modes::<Pmix, _>(c, "pmix/user-procs", One(procs::sample()), viewed);
    both_modes::<Pmix, _>(c, "pmix/user-procs-id", One(procs_id), viewed);
}

fn receive_loop(c: &mut Criterion) {
    reuse_and_slice(c, "opal/log", log::pair());
    reuse_and_slice(c, "opal/minecraft_savedata", minecraft_savedata::pair());
    reuse_and_slice(c, "opal/mk48", mk48::pair());

    let ((keeping, discarding, plain), mut buffer) = (extensible::samples(), Buffer::plain());
    let mut group = c.benchmark_group("opal/extensible/pack");
    group.bench_function("unknown", |b| b.iter(|| repack(&mut buffer, &keeping)));
    group.bench_function("discard_unknown", |b| {
        b.iter(|| repack(&mut buffer, &discarding))
    });
    group.bench_function("no-rule", |b| b.iter(|| repack(&mut buffer, &plain)));
}

fn repack(buffer: &mut Buffer, value: &impl Pack) {
    buffer.clear();
    buffer.pack(black_box(value)).unwrap();
}

/// Times unpacking two messages in turn into one value, and two ways to fill a slice.
fn reuse_and_slice<T: Pack + UnpackOwned>(c: &mut Criterion, name: &str, pair: [T; 2]) {
    let packed = pair
        .each_ref()
        .map(|value| opal_dss::to_vec(value).unwrap());
    let ([value, old], mut slice, mut buffer) = (pair, packed[0].clone(), Buffer::plain());
    let (mut group, mut last) = (c.benchmark_group(name), Some(old));
    group.throughput(Throughput::Bytes(2 * slice.len() as u64));
    group.bench_function("reuse/plain", |bencher| {
        let reuse =
            |old, bytes: &Vec<u8>| opal_dss::from_slice_reusing(black_box(bytes), old).unwrap();
        bencher.iter(|| last = last.take().map(|old| packed.iter().fold(old, reuse)));
    });
    group.throughput(Throughput::Bytes(slice.len() as u64));
    group.bench_function("to-slice/plain", |bencher| {
        bencher.iter(|| opal_dss::to_slice(black_box(&value), &mut slice).unwrap());
    });
    group.bench_function("pack-and-copy/plain", |bencher| {
        bencher.iter(|| {
            repack(&mut buffer, &value);
            black_box(&mut slice).copy_from_slice(buffer.as_bytes());
        });
    });
}

/// Times all that `viewed` does, and reading into structs with `&str` fields.
fn borrowed<D: Dialect, W: Borrowed<D>>(
    group: &mut Group<'_>,
    case: &str,
    workload: &W,
    packed: &Buffer<D>,
) {
    viewed(group, case, workload, packed);
    workload.check_borrow(packed);
    group.bench_function(BenchmarkId::new("borrow", case), |bencher| {
        bencher.iter(|| W::borrow(&mut reader(packed)).unwrap());
    });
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
