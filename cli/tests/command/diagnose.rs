//! The verdict on real launches. `tests/data/captures/outcomes/README.md` says what was done in each.

use std::collections::BTreeSet;
use std::fs;
use std::net::{Ipv4Addr, SocketAddrV4};

use insta::assert_snapshot;
use serde_json::{Value, json};

use crate::packets::{self, Segment, Style, capture_path, segments_of};
use crate::run::{Run, dss_on};

/// Each row is a verdict, as [`verdict`] spells it, and the captures that must get it.
const TRUTH: &str = "
succeeded: plain-4.0.1 plain-4.1.6 spawn-4.0.1 debruijn many-42 mixed-4.1.6-orted-4.0.1 names-widths
succeeded: names-fqdn ps-3.1.4 ps-ghosts v5-local-success v5-only-local v5-nonzero
succeeded bad-host-name 1: names-long v4-long-names
failed bad-host-name null: underscore v4-underscore
failed version-mismatch 1: v4-version
failed version-mismatch 2: mixed-4.1.6-orted-3.1.4 mixed-3.1.4-orted-4.1.6 mixed-3.1.4-orted-3.1.0 v5-version
failed mode-mismatch 2: mode-mismatch
failed mode-mismatch 3: v4-mode
failed job-not-sent null: mixed-4.1.6-orted-deb v4-topology refused v4-refused v5-refused prefix-last
failed job-not-sent null: v3-no-slots v4-no-slots v4-no-slots-late v5-no-slots
unknown connection-refused null job-not-sent null: v4-unanswered
failed daemon-missing 2: v5-not-found
hung daemon-missing 2: v5-mode
hung daemon-missing 2: v4-parent-missing
hung daemon-missing 3: hang tree-hang
hung daemon-missing 5: v5-leaf-missing
hung daemon-missing null: v4-last-leaf-missing
unknown daemon-missing 2 daemon-missing 5: v4-two-missing
unknown daemon-missing 3: v5-missing
failed daemon-failed 3: ../prrte/no-daemon
failed daemon-failed 4: v5-not-found-tree
failed daemon-failed 5: prefix-tree
failed daemon-failed 7: v4-ssh-fails
failed daemon-lost 1: v5-lost-parent ../spawn-grow
failed daemon-lost 2: killed v4-lost-parent ../prrte/killed-daemon
failed daemon-lost 3: killed-tree
failed daemon-lost 4: v3-lost v5-lost-leaf
hung collective-incomplete 2: fence-hang
hung collective-incomplete 3: v5-fence v4-finalize
hung collective-incomplete 5: v4-fence-tree
failed collective-incomplete 0: v4-local-fence
failed proc-failed 0: v5-local-exit
failed proc-failed 1: ../no-exec ../prrte/no-exec ../prrte/killed-rank v5-env
failed proc-failed 2: ../abort ../prrte/abort ../prrte/preload
failed proc-failed 3: v4-signal
failed proc-failed 4: v4-exit
failed proc-failed 5: v5-exit
failed: v4-local-exit stacks ../tool-ctl ../prrte/timeout
unknown: v4-running v4-local-success v4-local-last v4-env v5-local-timeout v5-idle-dvm
unknown: refused-only one-node";

fn run(command: &str, name: &str) -> Run {
    dss_on(
        command,
        fs::read(capture_path(&format!("outcomes/{name}.pcap"))).unwrap(),
    )
}

fn diagnose(segments: &[Segment]) -> Run {
    dss_on("diagnose --json", Style::default().capture(segments))
}

/// The outcome, and the cause and the daemon of each finding.
fn verdict(run: &Run) -> String {
    let json = run.json();
    let mut words = vec![json["outcome"].as_str().unwrap().to_owned()];
    assert_eq!(run.status, i32::from(words[0] != "succeeded"));
    for finding in json["findings"].as_array().unwrap() {
        words.push(format!(
            "{} {}",
            finding["cause"].as_str().unwrap(),
            finding["daemon"]
        ));
    }
    words.join(" ")
}

fn truth() -> impl Iterator<Item = (&'static str, &'static str)> {
    let rows = TRUTH.lines().filter_map(|row| row.split_once(": "));
    rows.flat_map(|(verdict, names)| names.split(' ').map(move |name| (name, verdict)))
}

fn names_in(folder: &str) -> BTreeSet<String> {
    let paths = fs::read_dir(capture_path(folder))
        .unwrap()
        .map(|entry| entry.unwrap().path());
    let captures = paths.filter(|path| path.extension().is_some_and(|end| end == "pcap"));
    captures
        .map(|path| path.file_stem().unwrap().to_str().unwrap().to_owned())
        .collect()
}

#[test]
fn each_fault_gets_its_cause_and_its_daemon() {
    for (name, expected) in truth() {
        let run = run("diagnose --json", name);
        assert_eq!(
            (verdict(&run).as_str(), run.stderr.as_str()),
            (expected, ""),
            "{name}"
        );
        let finding = &run.json()["findings"][0];
        if let (Some(host), Some(daemon)) = (finding["host"].as_str(), finding["daemon"].as_u64()) {
            assert!(
                host == format!("node{daemon:03}") || host.starts_with("vm-512345678901234"),
                "{name}"
            );
        }
    }
    let listed = truth()
        .map(|(name, _)| name)
        .filter(|name| !name.starts_with(".."));
    assert_eq!(names_in("outcomes"), listed.map(String::from).collect());
}

#[test]
fn every_other_launch_succeeded_with_no_findings() {
    for folder in ["", "prrte/", "v3/"] {
        for name in names_in(folder)
            .iter()
            .map(|name| format!("../{folder}{name}"))
        {
            if truth().all(|(listed, _)| listed != name) {
                assert_eq!(
                    verdict(&run("diagnose --json", &name).ok()),
                    "succeeded",
                    "{name}"
                );
            }
        }
    }
}

#[test]
fn what_the_wire_cannot_tell_apart_is_said() {
    let text = |name| run("diagnose", name).fails(1, "").text().to_owned();
    for name in ["v4-no-slots", "v4-topology"] {
        let text = text(name);
        assert!(
            text.contains("too few slots")
                && text.contains("node001 has mpirun's version of hwloc")
        );
    }
    assert!(text("prefix-last").contains("any after daemon 2"));
    assert!(text("refused").contains("any other program: 127.0.0.1 to 127.0.0.1:9 was refused"));
    assert!(text("one-node").contains("127.0.0.1:5432 was refused"));
    assert!(text("v4-local-last").contains("See mpirun's exit status"));
    assert!(
        text("v5-mode")
            .contains("No callback came from daemon 2 on node002, though it had connected")
    );
    assert!(text("v4-local-exit").contains("on mpirun's own node"));
}

#[test]
fn in_words_and_as_json() {
    let names = "mixed-4.1.6-orted-3.1.4 mode-mismatch mixed-4.1.6-orted-deb refused hang prefix-tree killed-tree \
                 v5-fence v4-signal ../no-exec underscore names-long ../recover v4-two-missing";
    let texts = names
        .split(' ')
        .map(|name| format!("=== {name}\n{}", run("diagnose", name).text()));
    assert_snapshot!("words", String::from_iter(texts));
    assert_snapshot!("json", run("diagnose --json", "killed").text());
}

#[test]
fn the_summary_ends_with_the_verdict_and_keeps_its_status() {
    for (name, _) in truth() {
        let summary = run("capture --summary", name);
        let has_no_frames = ["refused-only", "one-node"].contains(&name);
        assert_eq!(summary.status, i32::from(has_no_frames), "{name}");
        assert!(
            summary.text().ends_with(run("diagnose", name).text()),
            "{name}"
        );
    }
    let summary = run("capture --summary --json", "killed").json();
    assert_eq!(summary["verdict"], run("diagnose --json", "killed").json());
}

#[test]
fn the_summary_has_true_names_every_missing_daemon_and_no_tool() {
    let column = |name, key: &str| {
        let summary = run("capture --summary --json", name).ok().json();
        Value::from_iter(
            summary["daemons"]
                .as_array()
                .unwrap()
                .iter()
                .map(|row| row[key].clone()),
        )
    };
    assert_eq!(column("ps-ghosts", "host"), json!(["node001"]));
    assert_eq!(
        column("hang", "host"),
        json!(["node001", "node002", "node003"])
    );
    assert_eq!(column("names-long", "host")[2], "job4294967297x");
    assert_eq!(
        column("v5-not-found", "notes")[1],
        json!(["missing: no connection or callback seen"])
    );
    assert_eq!(
        column("prefix-tree", "notes")[4],
        json!(["failed to start (exit 127, command not found)"])
    );
    assert_eq!(
        column("killed-tree", "notes")[2][0],
        "lost (exit 137, from SIGKILL)"
    );
}

#[test]
fn missing_daemons_are_ranges() {
    let mut segments = segments_of("outcomes/prefix-last.pcap");
    for name in segments
        .iter_mut()
        .flat_map(|segment| segment.data.chunks_mut(8).take(2))
    {
        if name.get(4..) == Some(&[2, 0, 0, 0]) {
            name[4..].copy_from_slice(&4_000_000_000u32.to_le_bytes());
        }
    }
    let run = dss_on(
        "capture --summary --json",
        Style::default().capture(&segments),
    )
    .ok();
    assert_eq!(run.json()["daemons"][2]["last"], 3_999_999_999u32);
    assert!(run.stdout.len() < 4000);
}

#[test]
fn no_part_of_a_good_launch_is_taken_for_a_failure() {
    for name in [
        "mpi-barrier.pcap",
        "outcomes/ps-3.1.4.pcap",
        "prrte/radix2.pcap",
    ] {
        let segments = segments_of(name);
        for cut in (1..segments.len()).step_by(segments.len() / 25) {
            let lossy = [&segments[..cut], &segments[cut + 1..]].concat();
            for part in [&segments[..cut], &segments[cut..], &lossy] {
                let verdict = verdict(&diagnose(part));
                assert!(
                    verdict == "succeeded" || verdict.starts_with("unknown"),
                    "{name} at {cut}: {verdict}"
                );
            }
        }
    }
}

/// As on a real cluster: each daemon has an address of its own, and only mpirun's traffic is captured.
fn seen_from_mpirun(name: &str) -> Vec<Segment> {
    let mut segments = segments_of(&format!("outcomes/{name}.pcap"));
    let mpirun = segments[0].to;
    segments.retain(|segment| segment.from == mpirun || segment.to == mpirun);
    for end in segments
        .iter_mut()
        .flat_map(|segment| [&mut segment.from, &mut segment.to])
    {
        end.set_ip(Ipv4Addr::from_bits(0x0a00_0000 + u32::from(end.port())));
    }
    segments
}

#[test]
fn a_capture_on_mpiruns_node_alone_says_what_it_can() {
    for (name, expected) in [
        ("killed-tree", "failed daemon-lost 3"),
        ("v5-lost-parent", "failed daemon-lost 1"),
        ("prefix-tree", "failed daemon-failed 5"),
        ("v4-fence-tree", "hung collective-incomplete 5"),
        ("v4-finalize", "hung collective-incomplete null"),
        ("v5-exit", "failed proc-failed 5"),
        ("debruijn", "succeeded"),
        ("v5-leaf-missing", "hung daemon-missing null"),
    ] {
        assert_eq!(
            verdict(&diagnose(&seen_from_mpirun(name))),
            expected,
            "{name}"
        );
    }
    assert!(
        diagnose(&seen_from_mpirun("v5-leaf-missing"))
            .text()
            .contains("capture on node001")
    );
}

#[test]
fn a_connection_of_another_program_is_not_blamed() {
    for (name, expected) in [
        ("hang", "hung daemon-missing 3"),
        ("plain-4.1.6", "succeeded"),
    ] {
        let mut segments = segments_of(&format!("outcomes/{name}.pcap"));
        let to = SocketAddrV4::new([10, 0, 0, 1].into(), 9100);
        segments.insert(
            1,
            Segment {
                to,
                ..segments[0].clone()
            },
        );
        assert_eq!(verdict(&diagnose(&segments)), expected);
    }
}

#[test]
fn no_part_of_a_failed_launch_is_taken_for_a_success() {
    for name in [
        "v4-local-last",
        "v5-local-timeout",
        "v5-local-exit",
        "../no-exec",
        "../prrte/killed-rank",
    ] {
        let segments = segments_of(&format!("outcomes/{name}.pcap"));
        for cut in 1..segments.len() {
            for part in [&segments[..cut], &segments[cut..]] {
                let verdict = verdict(&diagnose(part));
                assert!(!verdict.starts_with("succeeded"), "{name} at {cut}");
            }
        }
    }
}

/// The launch without what follows the last time that mpirun waited for a second.
fn until_mpirun_is_stopped(name: &str) -> Vec<Segment> {
    let mut segments = segments_of(&format!("outcomes/{name}.pcap"));
    let is_wait = |pair: &[Segment]| pair[1].microseconds > pair[0].microseconds + 1_000_000;
    let stop = segments.windows(2).rposition(is_wait).unwrap() + 1;
    let other = packets::other_traffic(1).nth(1).unwrap();
    let microseconds = segments[stop].microseconds;
    segments.splice(
        stop..,
        [Segment {
            microseconds,
            ..other
        }],
    );
    segments
}

#[test]
fn a_wait_that_outlasts_the_capture_is_not_called_a_hang() {
    for (name, expected) in [
        ("hang", "unknown daemon-missing 3"),
        ("fence-hang", "unknown collective-incomplete 2"),
    ] {
        assert_eq!(verdict(&diagnose(&until_mpirun_is_stopped(name))), expected);
    }
}

#[test]
fn a_lost_order_to_exit_does_not_make_a_lost_daemon() {
    let mut segments = segments_of("outcomes/v4-local-last.pcap");
    let exit = segments
        .iter()
        .rposition(|segment| !segment.data.is_empty())
        .unwrap();
    let mpirun = segments[exit].from;
    segments.retain(|segment| !segment.fin || segment.from != mpirun);
    segments[exit].data.truncate(70);
    assert_eq!(verdict(&diagnose(&segments)), "unknown");
}

#[test]
fn a_handshake_is_a_mismatch_only_beside_another_version() {
    let mut segments = segments_of("outcomes/v4-version.pcap");
    let has_old_version = |segment: &&Segment| segment.data.ends_with(b"3.1.4\0");
    let daemon = segments.iter().find(has_old_version).unwrap().from;
    segments.retain(|segment| segment.from == daemon || segment.to == daemon);
    assert_eq!(
        verdict(&diagnose(&segments)),
        "failed handshake-unanswered 1"
    );
}

#[test]
fn two_launches_in_one_capture_are_judged_apart() {
    let segments = [
        segments_of("hostname2.pcap"),
        segments_of("prrte/killed-rank.pcap"),
    ]
    .concat();
    assert_eq!(verdict(&diagnose(&segments)), "failed proc-failed 1");
    let text = dss_on("diagnose", Style::default().capture(&segments));
    assert!(
        text.text().trim_end().ends_with("succeeded."),
        "{}",
        text.text()
    );
}

#[test]
fn a_file_with_no_launch_says_where_to_capture() {
    let run = diagnose(&[]);
    assert_eq!(verdict(&run), "unknown");
    assert!(run.text().contains("on mpirun's node"));
    dss_on("diagnose", "not a capture, but a text of some length").fails(1, "not a pcap");
}

#[test]
fn stack_traces_are_text() {
    for name in ["stacks", "../prrte/timeout"] {
        let frames = run("capture --json --tag 60", name).ok().json_lines();
        assert!(
            frames[0]["text"].as_str().unwrap().contains("gstack"),
            "{name}"
        );
        assert!(
            run("capture --tag 60", name)
                .text()
                .contains("rank 0 on node001 \""),
            "{name}"
        );
    }
}
