//! Starts the ranks, serves them, and ends the job when one of them fails.

use std::io::{self, Write};
use std::os::unix::process::ExitStatusExt;
use std::process::{Child, Stdio};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::{Duration, Instant};

use opal_pmix::{Ending, Event, Job, Node, NodeId, Options, Program, Rank, Server, Stream};
use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM};

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

/// Returns the job's exit code.
pub(crate) fn launch() -> Result<i32> {
    let mut arguments = std::env::args_os().skip(1);
    let size = arguments
        .next()
        .filter(|flag| flag == "-n")
        .and(arguments.next());
    let size = size.and_then(|size| size.to_str()?.parse::<u16>().ok());
    let size = u32::from(size.ok_or("usage: run -n RANKS PROGRAM [ARGUMENT...]")?);

    let signal = Arc::new(AtomicUsize::new(0));
    for number in [SIGHUP, SIGINT, SIGTERM] {
        signal_hook::flag::register_usize(number, signal.clone(), number as usize)?;
    }

    let host = rustix::system::uname().nodename().to_str()?.to_owned();
    let job = Job::new([Program::new(arguments, size)], [Node::new(host, 0..size)])?;
    let mut server = Server::start(job, NodeId(0), Options::default())?;
    let mut running = Vec::new();
    let code = supervise(&mut server, &mut running, &signal);

    running.iter_mut().for_each(|(_, child)| _ = child.kill());
    running.iter_mut().for_each(|(_, child)| _ = child.wait());
    // Why the job failed matters more than a file that is left.
    let closed = server.close();
    let code = code?;
    closed?;
    Ok(code)
}

fn supervise(
    server: &mut Server,
    running: &mut Vec<(Rank, Child)>,
    signal: &AtomicUsize,
) -> Result<i32> {
    let mut unstarted = (0..server.job().size()).map(Rank);
    let (mut code, mut failed_at) = (0, None);
    loop {
        // A rank that has been served polls while it waits for the others, and slows their start.
        // But libpmix 3 waits only four seconds to be served.
        let since = Instant::now();
        while since.elapsed() < Duration::from_secs(1)
            && let Some(rank) = unstarted.next()
        {
            running.push((rank, start(server, rank)?));
        }
        let mut outcome = None;
        while let Some(index) =
            (running.iter_mut()).position(|(_, child)| matches!(child.try_wait(), Ok(Some(_))))
        {
            let (rank, mut child) = running.remove(index);
            let (status, ending) = (child.wait()?, server.exited(rank).expect("it ran here"));
            if !status.success() || ending != Ending::Finalized {
                writeln!(io::stderr(), "run: rank {rank} ended ({status}) {ending}")?;
                code = 1;
            }
            if !status.success() {
                outcome = Some(status.code().unwrap_or(128 + status.signal().unwrap_or(0)));
                break;
            }
        }
        outcome = outcome.or((unstarted.len() == 0 && running.is_empty()).then_some(code));

        // The events come second, because a rank's last words arrive with its exit.
        let pause = if unstarted.len() > 0 || outcome.is_some() {
            0
        } else {
            10
        };
        for event in server.wait(Some(Duration::from_millis(pause)))? {
            match &event {
                Event::Connected { .. } | Event::Finalized { .. } => {}
                Event::Log { rank, stream, text } => log(*rank, *stream, text)?,
                _ => writeln!(io::stderr(), "run: {event}")?,
            }
            match event {
                Event::Aborted { code, .. } => outcome = Some(code),
                Event::Lost { .. } | Event::FenceFailed { .. } => {
                    _ = failed_at.get_or_insert(Instant::now())
                }
                _ => {}
            }
        }
        if let Some(code) = outcome {
            return Ok(code);
        }
        // A lost rank gets a second to exit, so that the job can have its exit code.
        match signal.load(Ordering::Relaxed) {
            0 if failed_at.is_some_and(|time| time.elapsed().as_secs() >= 1) => return Ok(1),
            0 => {}
            number => return Ok(128 + number as i32),
        }
    }
}

/// Prints each line as an event of its own, which names the rank and escapes control characters.
fn log(rank: Rank, stream: Stream, text: &str) -> io::Result<()> {
    for text in text.lines().map(String::from) {
        let line = Event::Log { rank, stream, text };
        match stream {
            Stream::Output => writeln!(io::stdout(), "{line}")?,
            _ => writeln!(io::stderr(), "{line}")?,
        }
    }
    Ok(())
}

fn start(server: &mut Server, rank: Rank) -> Result<Child> {
    let mut command = server.command(rank)?;
    if rank != Rank(0) {
        command.stdin(Stdio::null());
    }
    let program = command.get_program().display().to_string();
    let child = (command.spawn()).map_err(|error| format!("cannot start {program}: {error}"))?;
    server.started(rank, child.id());
    Ok(child)
}
