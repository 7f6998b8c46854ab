//! The cost of a next hop, from a thousand daemons to a million.

use std::hint::black_box;
use std::num::NonZeroU32;

use criterion::Criterion;
use opal_dss::opal::{JobId, ProcessName, Vpid};
use opal_rml::orte::Router;
use opal_rml::routing::{Module, Tree};

fn daemon(vpid: u32) -> ProcessName {
    ProcessName {
        jobid: JobId(0x1234_0000),
        vpid: Vpid(vpid),
    }
}

fn main() {
    let mut criterion = Criterion::default().configure_from_args();
    let modules = [
        ("radix-64", Module::default()),
        ("radix-2", Module::Radix(NonZeroU32::new(2).unwrap())),
        ("binomial", Module::Binomial),
        ("direct", Module::Direct),
    ];
    for (label, module) in modules {
        for daemons in [1_000, 1_000_000] {
            // From daemon 1, some targets are below and the others are reached through mpirun.
            let router = Router::new(daemon(1), Tree::new(module, daemons)).unwrap();
            let scattered = (0..4096u32).map(|i| daemon(i.wrapping_mul(0x9e37_79b9) % daemons));
            let targets: Vec<_> = scattered.collect();
            let mut targets = targets.iter().cycle();
            criterion.bench_function(&format!("next_hop/{label}/{daemons}"), |bencher| {
                bencher.iter(|| black_box(&router).next_hop(*targets.next().unwrap()));
            });
        }
    }
    criterion.final_summary();
}
