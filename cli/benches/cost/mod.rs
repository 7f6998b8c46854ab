//! What a command costs, by GNU time.

use std::io::Read;
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Instant;

struct Cost {
    seconds: f64,
    cpu_seconds: f64,
    peak_megabytes: f64,
}

/// Prints the best of several runs of each command on `file`.
pub(crate) fn print_table(commands: &[(&str, &[&str], usize)], file: &Path) {
    println!("{:<20}{:>10}{:>10}{:>10}", "", "seconds", "CPU", "peak MB");
    for &(label, command, runs) in commands {
        let costs = (0..runs).map(|_| measure(command, file));
        let best = costs
            .min_by(|a, b| a.seconds.total_cmp(&b.seconds))
            .unwrap();
        println!(
            "{label:<20}{:>10.3}{:>10.2}{:>10.1}",
            best.seconds, best.cpu_seconds, best.peak_megabytes
        );
    }
}

fn measure(command: &[&str], file: &Path) -> Cost {
    let start = Instant::now();
    let mut child = Command::new("time")
        .args(["--format", "%U %S %M"])
        .args(command)
        .arg(file)
        .stdout(Stdio::null())
        .stderr(Stdio::piped())
        .spawn()
        .expect("GNU time is needed");
    let mut stderr = String::new();
    child
        .stderr
        .take()
        .unwrap()
        .read_to_string(&mut stderr)
        .unwrap();
    assert!(
        child.wait().unwrap().success(),
        "{command:?} failed: {stderr}"
    );
    let seconds = start.elapsed().as_secs_f64();
    let figures: Vec<f64> = stderr
        .lines()
        .last()
        .unwrap()
        .split(' ')
        .map(|n| n.parse().unwrap())
        .collect();
    Cost {
        seconds,
        cpu_seconds: figures[0] + figures[1],
        peak_megabytes: figures[2] * 1024.0 / 1e6,
    }
}
