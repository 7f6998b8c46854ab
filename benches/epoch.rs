//! The time of one epoch at 1,000 and 10,000 machines, with a job to every ten.

use std::ops::Range;
use std::time::Duration;

use criterion::{BatchSize, BenchmarkId, Criterion, SamplingMode, Throughput};
use scheduler::{Config, JobSpec, Kind, Node, Scheduler};

const CONFIG: &str = r#"
    quantum_gb = 15
    [classes]
    reserve = { policy = "reserve", priority = 1 }
    fixed = { policy = "fixed-share", priority = 5 }
    high = { weight = 200, initialization_cap = 0, expand_by_doubling = false }
    normal = { weight = 100, initialization_cap = 0, expand_by_doubling = false }
"#;

/// A tenth are reservations, a tenth services, and the rest want more than the cluster has.
fn submit(scheduler: &mut Scheduler, numbers: Range<u64>) {
    let defaults = scheduler.config().unwrap().defaults().clone();
    for number in numbers {
        let (kind, class, memory_gb) = match number % 10 {
            0 => (Kind::Reservation, "reserve", 60),
            1 => (Kind::Service, "fixed", 20),
            2..5 => (Kind::Job, "high", 14 * (1 + number % 3)),
            _ => (Kind::Job, "normal", 14 * (1 + number % 4)),
        };
        let spec = JobSpec {
            class: class.to_owned(),
            memory_gb: memory_gb as u32,
            items: 10 + number * 37 % 200,
            submitted: Duration::from_secs(number),
            ..JobSpec::new(number, kind, &format!("user{}", number / 7), &defaults)
        };
        scheduler.signal_new_work(spec).unwrap();
    }
}

/// Every job is new, and every machine is empty.
fn cold(machines: u64) -> Scheduler {
    let mut scheduler = Scheduler::new(0);
    scheduler.init(CONFIG.parse::<Config>().unwrap()).unwrap();
    scheduler.start();
    for number in 0..machines {
        scheduler
            .node_arrives(Node::new(format!("node{number}"), 64 << (number % 3)))
            .unwrap();
    }
    submit(&mut scheduler, 0..machines / 10);
    scheduler
}

/// The cluster is full, and nothing has changed.
fn steady(machines: u64) -> Scheduler {
    let mut scheduler = cold(machines);
    scheduler.schedule().unwrap();
    let load = scheduler.query_load().unwrap();
    assert!(
        load.free.0 * 100 < load.available.0,
        "the cluster should be full"
    );
    scheduler
}

/// The cluster is full, a tenth of the jobs are replaced, and one machine in a hundred has died.
fn churn(machines: u64) -> Scheduler {
    let mut scheduler = steady(machines);
    (0..machines / 100).for_each(|number| scheduler.signal_completion(number.into()));
    submit(
        &mut scheduler,
        machines / 10..machines / 10 + machines / 100,
    );
    let dead: Vec<_> = (0..machines)
        .step_by(100)
        .map(|number| format!("node{number}"))
        .collect();
    scheduler.node_death(&dead).unwrap();
    scheduler
}

fn main() {
    let mut criterion = Criterion::default().sample_size(20).configure_from_args();
    let cases = [
        ("cold", cold as fn(u64) -> Scheduler),
        ("steady", steady),
        ("churn", churn),
    ];
    for (name, prepare) in cases {
        let mut group = criterion.benchmark_group(name);
        group
            .sampling_mode(SamplingMode::Flat)
            .warm_up_time(Duration::from_secs(1));
        for machines in [1_000, 10_000] {
            group.throughput(Throughput::Elements(machines));
            group.bench_function(BenchmarkId::from_parameter(machines), |bencher| {
                let epoch = |scheduler: &mut Scheduler| scheduler.schedule().unwrap();
                bencher.iter_batched_ref(|| prepare(machines), epoch, BatchSize::PerIteration);
            });
        }
        group.finish();
    }
    criterion.final_summary();
}
