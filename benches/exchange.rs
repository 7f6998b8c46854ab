//! Messages a second over loopback, beside tokio-util's length codec with postcard.

mod loopback;

use criterion::{Criterion, Throughput};

fn main() {
    let mut criterion = Criterion::default().sample_size(30).configure_from_args();
    for traffic in loopback::traffic() {
        let mut group = criterion.benchmark_group(traffic.name);
        group.throughput(Throughput::Elements(traffic.batch.into()));
        for (name, enter) in loopback::CONTESTANTS {
            let mut exchange = enter(traffic.clone());
            let allocations = exchange.warm_up() as f64 / f64::from(traffic.batch);
            println!(
                "{}/{name}: {allocations} allocations a message",
                traffic.name
            );
            group.bench_function(name, |bencher| bencher.iter(|| exchange.run()));
        }
    }
    criterion.final_summary();
}
