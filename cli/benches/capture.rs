//! Times `dss capture` beside tshark on a capture of 1 GB that is mostly other traffic.
//!
//! Needs tshark and GNU time. The file is written under `target/` and removed afterwards.

mod cost;
#[allow(dead_code, reason = "the tests use the rest")]
#[path = "../tests/command/packets.rs"]
mod packets;

use std::fs::{self, File};
use std::io::BufWriter;
use std::path::Path;
use std::process::Command;

const DSS: &str = env!("CARGO_BIN_EXE_dss");
const CAPTURE_LEN: usize = 1_000_000_000;
const OTHER_CONNECTIONS: u32 = 200;
const LAUNCH: &str = "radix2.pcap";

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

    let commands = [
        ("dss capture", &[DSS, "capture"][..], 20),
        ("tshark -n -q -r", &["tshark", "-n", "-q", "-r"], 10),
        ("tshark -n -r", &["tshark", "-n", "-r"], 1),
    ];
    cost::print_table(&commands, &path);
    fs::remove_file(path).unwrap();
}
