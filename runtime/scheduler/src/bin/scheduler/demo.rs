//! A server, and a script of ordinary commands run against it.

use std::io::Write;
use std::{env, fs, iter, thread};

use anyhow::Result;
use clap::Parser;
use scheduler::Server;

use crate::Cli;

const CONFIG: &str = r#"
quantum_gb = 15
defaults = { fair_share_class = "normal", fixed_share_class = "fixed", reserve_class = "reserve" }
classes.reserve = { policy = "reserve", priority = 1 }
classes.fixed = { policy = "fixed-share", priority = 5 }
classes.normal = { expand_by_doubling = false }
"#;

/// One script for each run of the server.
const SCRIPTS: [&str; 2] = [
    "# Four machines. A job gets one process until that has initialized, then all that fit.
    heartbeat --memory-gb 64 n1 n2 n3 n4
    start
    submit 1 --memory-gb 28
    epoch
    initialized 1 1
    epoch
    # A reservation and a service preempt it, and start once the exits are confirmed.
    submit 2 --kind reservation --memory-gb 50
    submit 3 --kind service --memory-gb 20
    epoch
    exited 1 3 4 6
    epoch --save jobs.dss
    shutdown",
    "# A new server recovers from the saved list. One node dies, and one is taken out of service.
    recover jobs.dss
    dead n4
    vary-off n3
    reconfigure
    epoch
    occupancy
    load
    shutdown",
];

pub(crate) fn run(out: &mut dyn Write) -> Result<()> {
    let directory = tempfile::tempdir()?;
    env::set_current_dir(&directory)?;
    fs::write("demo.toml", CONFIG)?;
    for script in SCRIPTS {
        let server = Server::bind("demo.sock".as_ref(), Some("demo.toml".as_ref()))?;
        let server = thread::spawn(|| server.run());
        for line in script.lines().map(str::trim) {
            if line.starts_with('#') {
                writeln!(out, "{line}")?;
            } else {
                writeln!(out, "$ scheduler {line}")?;
                let words = line.split(' ').chain(["--socket=demo.sock", "--user=demo"]);
                crate::run(
                    Cli::try_parse_from(iter::once("scheduler").chain(words))?,
                    out,
                )?;
            }
        }
        server.join().expect("the server does not panic");
    }
    Ok(())
}
