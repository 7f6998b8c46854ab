//! An application: counts the primes below 200,000 with `awk`, in eight work units.
//!
//! Given a configuration file, it can be killed at any moment and carries on when run again.

use std::error::Error;
use std::io::{self, Write};
use std::path::Path;
use std::process::ExitCode;
use std::time::Duration;
use std::{env, fs};

use master_worker::{Config, EventKind, FileName, Filter, Master, Source, Spec, State, Unit};

type Result<T> = std::result::Result<T, Box<dyn Error + Send + Sync>>;

const USAGE: &str = "usage: master-worker [--mpi] [CONFIG]";
const UNITS: u32 = 8;
const SPAN: u32 = 25_000;
const PROGRAM: &str = "BEGIN {
    for (n = ARGV[1] + 0; n < ARGV[2] + 0; n++) {
        for (d = 2; d * d <= n && n % d; d++) {}
        if (n > 1 && d * d > n) count++
    }
    print count
}";

fn main() -> ExitCode {
    let Err(error) = run() else {
        return ExitCode::SUCCESS;
    };
    eprintln!("master-worker: {error}");
    ExitCode::FAILURE
}

fn run() -> Result<()> {
    let mut args = env::args_os().skip(1).peekable();
    let use_mpi = args.next_if(|arg| arg == "--mpi").is_some();
    let file = args.next_if(|arg| !arg.as_encoded_bytes().starts_with(b"-"));
    if args.next().is_some() {
        return Err(USAGE.into());
    }
    let temporary = tempfile::tempdir()?;
    let config = match file {
        Some(file) => Config::load(file)?,
        None if Path::new(Config::DEFAULT_FILE).exists() => Config::load(Config::DEFAULT_FILE)?,
        None => Config::new(temporary.path().join("state")),
    };
    let application = |master: &Master| {
        submit(master, temporary.path())?;
        collect(master)
    };
    match use_mpi {
        false => application(&Master::open(config)?),
        #[cfg(feature = "mpi")]
        true => master_worker::mpi::run(config, application)?.unwrap_or(Ok(())),
        #[cfg(not(feature = "mpi"))]
        true => Err("--mpi needs a build with `--features mpi`".into()),
    }
}

/// Submits the ranges that an earlier run has not.
fn submit(master: &Master, temporary: &Path) -> Result<()> {
    let program = temporary.join("primes.awk");
    fs::write(&program, PROGRAM)?;
    let mut submitted = Vec::new();
    for unit in master.units() {
        match unit.state {
            State::Ready => master.destroy(unit.id)?,
            _ => submitted.push(unit.spec.tag),
        }
    }
    for start in (0..UNITS).map(|index| index * SPAN) {
        let (from, to) = (start.to_string(), (start + SPAN).to_string());
        let tag = Some(format!("{from}..{to}"));
        if !submitted.contains(&tag) {
            let spec = Spec::new("awk", &["-f", "primes.awk", &from, &to]);
            let id = master.create(Spec { tag, ..spec })?;
            master.add_kept_input(id, "primes.awk", Source::Copy(program.clone()))?;
            master.submit(id)?;
        }
    }
    Ok(())
}

/// Adds up the results. They are not acknowledged, so that a restart can add them up again.
fn collect(master: &Master) -> Result<()> {
    let mut units = master.units();
    units.sort_by_key(|unit| unit.ticket);
    let mut total = 0;
    for Unit { id, spec, .. } in units {
        let range = spec.tag.unwrap_or_default();
        let outcome = match master
            .wait(Filter::Unit(id), Duration::MAX)?
            .map(|event| event.kind)
        {
            Some(EventKind::Finished(outcome)) if outcome.exit_code == 0 => outcome,
            other => return Err(format!("{range} has no count: {other:?}").into()),
        };
        let stdout = outcome
            .output(FileName::STDOUT)
            .ok_or("the output is missing")?;
        let count: u32 = fs::read_to_string(stdout)?.trim().parse()?;
        writeln!(
            io::stdout(),
            "{range}: {count} primes in {:.0?} of CPU",
            outcome.cpu_time
        )?;
        total += u64::from(count);
    }
    Ok(writeln!(
        io::stdout(),
        "{total} primes below {}",
        UNITS * SPAN
    )?)
}
