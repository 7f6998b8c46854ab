//! Times opal-dss beside Open MPI, libpmix and Rust's fastest serializers, in one process.

#![cfg_attr(
    not(all(feature = "dss", feature = "pmix", feature = "users")),
    allow(dead_code, reason = "each group of workloads uses some of the helpers")
)]

mod cases;
mod contest;
#[cfg(feature = "users")]
#[path = "../../derived/mod.rs"]
mod derived;
mod plain;
mod report;
mod sizes;
mod targets;
#[allow(dead_code, reason = "each benchmark uses some of the workloads")]
#[path = "../../workloads/mod.rs"]
mod workloads;

use std::io::{self, Write};
use std::process::ExitCode;

use crate::cases::Case;
use crate::report::{Format, Report};

const USAGE: &str = "\
usage: opal-dss-peers [--tsv | --all] [WORKLOAD]...

  --tsv  Print workload, operation, nanoseconds for ours, C, the fastest peer and memcpy
         (nan where there is none), that peer's name (- where there is none), and `like` where
         we and the peers have the same types (- elsewhere)
  --all  Add the time of every peer to the table";

fn main() -> ExitCode {
    let (mut format, mut chosen) = (Format::Table, Vec::new());
    for argument in std::env::args().skip(1) {
        match argument.as_str() {
            "--tsv" => format = Format::Tsv,
            "--all" => format = Format::EveryPeer,
            "--help" | "-h" => {
                println!("{}", usage());
                return ExitCode::SUCCESS;
            }
            name => match cases::all().find(|case| case.name == name) {
                Some(case) => chosen.push(case),
                None => {
                    eprintln!("{name} is neither an option nor a workload\n\n{}", usage());
                    return ExitCode::from(2);
                }
            },
        }
    }
    if chosen.is_empty() {
        chosen.extend(cases::all());
    }
    match run(&chosen, Report::new(io::stdout(), format)) {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
            eprintln!("cannot print the results: {error}");
            ExitCode::FAILURE
        }
        _ => ExitCode::SUCCESS,
    }
}

fn usage() -> String {
    let names: Vec<_> = cases::all().map(|case| case.name).collect();
    format!("{USAGE}\n\nworkloads: {}", names.join(" "))
}

fn run(cases: &[&Case], mut report: Report<impl Write>) -> io::Result<()> {
    rivals::c::keep_heap_warm();
    for case in cases {
        for row in (case.run)() {
            report.row(case, &row)?;
        }
    }
    report.finish()
}
