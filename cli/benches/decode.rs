//! Times `dss decode` on a job of a million procs. Needs GNU time.

mod cost;

use std::fs;
use std::path::Path;

use opal_dss::opal::{Job, JobId, Proc, ProcState, ProcessName, Vpid};

const DSS: &str = env!("CARGO_BIN_EXE_dss");

fn main() {
    let jobid = JobId::new(0x1234, 1);
    let mut job = Job::new(jobid);
    job.set_procs((0..1_000_000).map(|rank| Proc {
        name: ProcessName::new(jobid, Vpid(rank)),
        parent: Vpid(1 + rank / 64),
        state: ProcState::RUNNING,
        ..Proc::default()
    }));
    let path = Path::new(env!("CARGO_TARGET_TMPDIR")).join("job.bin");
    fs::write(&path, opal_dss::to_vec(&job).unwrap()).unwrap();
    println!("{} bytes", fs::metadata(&path).unwrap().len());

    let commands = [
        ("dss decode", &[DSS, "decode", "--types", "job"][..], 5),
        (
            "dss decode --json",
            &[DSS, "decode", "--types", "job", "--json"],
            5,
        ),
    ];
    cost::print_table(&commands, &path);
    fs::remove_file(path).unwrap();
}
