//! Buffers whose lists and calls are too many to hold as a tree.

use opal_dss::Buffer;
use opal_dss::opal::{Job, JobId, Proc, ProcessName, Vpid};

use crate::run::dss_on;

fn job_of(procs: u32) -> Buffer {
    let (mut job, mut buffer) = (Job::new(JobId::new(7, 1)), Buffer::described());
    let name = |rank| ProcessName::new(JobId::new(7, 1), Vpid(rank));
    job.set_procs((0..procs).map(|rank| Proc {
        name: name(rank),
        ..Proc::default()
    }));
    buffer.pack(&job).unwrap();
    buffer
}

#[test]
fn a_long_list_and_many_calls_come_back_from_their_json() {
    let mut buffer = job_of(3000);
    (0..5000u32).for_each(|number| buffer.pack(&number).unwrap());
    let json = dss_on("decode --json", buffer.as_bytes()).ok();
    assert_eq!(dss_on("encode", json.stdout).ok().stdout, buffer.as_bytes());
}

#[test]
fn a_long_list_is_shown_as_a_short_one_is() {
    for options in ["decode", "decode --hex"] {
        let procs = |count| {
            let text = dss_on(options, job_of(count).as_bytes())
                .ok()
                .text()
                .to_owned();
            text.split_once(" procs:").unwrap().1.to_owned()
        };
        let (short, long) = (procs(20), procs(3000));
        assert!(
            long.starts_with(short.split_once("[19]").unwrap().0),
            "{options}"
        );
        assert!(
            long.contains("[2999]:") && !long.contains("[3000]:"),
            "{options}"
        );
    }
}

#[test]
fn a_long_list_is_shown_up_to_its_fault() {
    let buffer = job_of(3000);
    let cut = &buffer.as_bytes()[..buffer.as_bytes().len() - 200];
    let run = dss_on("decode --json", cut).fails(1, "procs[299");
    assert!(
        run.json()["calls"][0]["values"][0]["procs"]
            .as_array()
            .unwrap()
            .len()
            > 2990
    );
}

#[test]
fn an_unusual_spelling_in_a_long_list_is_still_noticed() {
    let mut buffer = Buffer::described();
    buffer.pack_slice(&[1.5f64; 3000]).unwrap();
    let mut bytes = buffer.as_bytes().to_vec();
    *bytes
        .iter_mut()
        .filter(|byte| **byte == b'.')
        .nth(2000)
        .unwrap() = b',';
    dss_on("decode --json", bytes).fails(0, "usual spelling");
}

#[cfg(target_os = "linux")]
#[test]
fn decoding_takes_little_more_memory_than_the_buffer() {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, job_of(60_000).as_bytes()).unwrap();
    // As a tree it takes 200 MB.
    let script = r#"ulimit -d 50000 && "$0" decode "$1" && "$0" decode --json "$1""#;
    let mut shell = std::process::Command::new("sh");
    shell.args(["-c", script, crate::run::DSS]).arg(file.path());
    assert!(
        shell
            .stdout(std::process::Stdio::null())
            .status()
            .unwrap()
            .success()
    );
}

#[test]
fn encode_refuses_json_beyond_its_limit() {
    let json = format!("{{\"calls\": []}}{}", " ".repeat(1_000_000));
    dss_on("encode --max-size 1", &json)
        .fails(1, "limit of 1 MB")
        .fails(1, "--max-size");
    dss_on("encode", &json).ok();
}
