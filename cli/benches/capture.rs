//! Times `dss capture` beside tshark on a capture of 1 GB that is mostly other traffic.
//!
//! Needs tshark and GNU time. The file is written under `target/` and removed afterwards.

#[allow(dead_code, reason = "the tests use the rest")]
#[path = "../tests/command/packets.rs"]
mod packets;

use std::fs::{self, File};
use std::io::{BufWriter, Read};
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Instant;

const DSS: &str = env!("CARGO_BIN_EXE_dss");
const CAPTURE_LEN: usize = 1_000_000_000;
const OTHER_CONNECTIONS: u32 = 200;
const LAUNCH: &str = "radix2.pcap";

struct Cost {
    seconds: f64,
    cpu_seconds: f64,
    peak_megabytes: f64,
}

fn main() {
    let path = Path::new(env!("CARGO_TARGET_TMPDIR")).join("gigabyte.pcap");
    let mut file = BufWriter::new(File::create(&path).unwrap());
    packets::bury(
        &packets::segments_of(LAUNCH),
        CAPTURE_LEN,
        OTHER_CONNECTIONS,
        &mut file,
    );
    file.into_inner().unwrap().sync_all().unwrap();

    let timeline = |path: &Path| {
        Command::new(DSS)
            .arg("capture")
            .arg(path)
            .output()
            .unwrap()
            .stdout
    };
    let alone = timeline(&packets::capture_path(LAUNCH));
    assert!(
        !alone.is_empty() && timeline(&path) == alone,
        "the buried launch reads differently"
    );

    println!("{:<16}{:>10}{:>10}{:>10}", "", "seconds", "CPU", "peak MB");
    for (label, command, runs) in [
        ("dss capture", &[DSS, "capture"][..], 20),
        ("tshark -n -q -r", &["tshark", "-n", "-q", "-r"], 10),
        ("tshark -n -r", &["tshark", "-n", "-r"], 1),
    ] {
        let costs = (0..runs).map(|_| measure(command, &path));
        let best = costs
            .min_by(|a, b| a.seconds.total_cmp(&b.seconds))
            .unwrap();
        println!(
            "{label:<16}{:>10.3}{:>10.2}{:>10.1}",
            best.seconds, best.cpu_seconds, best.peak_megabytes
        );
    }
    fs::remove_file(path).unwrap();
}

fn measure(command: &[&str], capture: &Path) -> Cost {
    let start = Instant::now();
    let mut child = Command::new("time")
        .args(["--format", "%U %S %M"])
        .args(command)
        .arg(capture)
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
