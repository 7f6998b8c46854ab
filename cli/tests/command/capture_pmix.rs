//! `dss capture --pmix`

use std::collections::BTreeMap;

use insta::assert_snapshot;
use serde_json::{Value, json};

use crate::packets::{Segment, Style, capture_path, segments_of};
use crate::run::{Run, dss, dss_on};

const ABORT: &str = "pmix/ompi4-abort-described.pcap";

fn capture(options: &str, name: &str) -> Run {
    dss_on(
        &format!("capture {options}"),
        std::fs::read(capture_path(name)).unwrap(),
    )
}

fn read(segments: &[Segment]) -> Run {
    dss_on("capture --pmix --json", Style::default().capture(segments))
}

fn without_times(mut lines: Vec<Value>) -> Vec<String> {
    for line in &mut lines {
        (line["time"], line["wait"]) = (Value::Null, Value::Null);
    }
    let mut lines = Vec::from_iter(lines.iter().map(Value::to_string));
    lines.sort();
    lines
}

#[test]
fn every_capture_has_the_requests_and_replies_of_its_notes_and_no_error() {
    let paths = std::fs::read_dir(capture_path("pmix"))
        .unwrap()
        .map(|entry| entry.unwrap().path());
    let pcaps = Vec::from_iter(paths.filter(|path| path.extension().unwrap() == "pcap"));
    assert_eq!(pcaps.len(), 9);
    for path in pcaps {
        let notes: Value =
            serde_json::from_slice(&std::fs::read(path.with_extension("expect.json")).unwrap())
                .unwrap();
        let lines = capture("--pmix --json", path.to_str().unwrap())
            .ok()
            .json_lines();
        let count = |kind: &str| {
            let mut counts = BTreeMap::<_, u32>::new();
            for line in lines.iter().filter(|line| line["kind"] == kind) {
                *counts
                    .entry(line["command"].as_str().unwrap_or(kind).to_owned())
                    .or_default() += 1;
            }
            json!(counts)
        };
        assert_eq!(
            ["request", "reply", "event"].map(count),
            ["requests", "replies", "unsolicited"].map(|key| notes[key].clone())
        );
        assert!(lines.iter().all(|line| line.get("error").is_none()
            && line.get("wait").is_some() == (line["kind"] == "reply")));
    }
}

#[test]
fn the_timeline_and_the_whole_messages() {
    assert_snapshot!(
        capture("--pmix", "pmix/ompi5-client-extras.pcap")
            .ok()
            .text()
    );
    assert_snapshot!(capture("--pmix --full --show-env", ABORT).ok().text());
}

#[test]
fn the_flag_adds_to_the_control_frames_in_order_of_time() {
    // The last two are of libpmix 2.1.4 and 3.1.2, whose answer to a hello is longer.
    for name in [
        "mpi-barrier.pcap",
        "v3/spawn-3.1.4.pcap",
        "outcomes/spawn-4.0.1.pcap",
    ] {
        let both = capture("--pmix --json", name).ok().json_lines();
        assert!(both.is_sorted_by(|a, b| a["time"].as_f64() <= b["time"].as_f64()));
        let (pmix, control): (Vec<_>, Vec<_>) = both
            .into_iter()
            .partition(|line| line["protocol"] == "pmix");
        assert_eq!(control, capture("--json", name).ok().json_lines());
        assert!(
            pmix.iter()
                .any(|line| line["kind"] == "reply" && line["command"] == "fence")
        );
    }
}

#[test]
fn a_capture_of_the_other_kind_says_so() {
    capture("", ABORT).fails(1, "`dss capture --pmix` shows that");
    let run = capture("--pmix", "hostname2.pcap");
    assert_eq!(run.status, 0);
    assert!(
        run.stderr
            .contains("no PMIx connection starts in this capture")
    );
    let late = Vec::from_iter(segments_of(ABORT).into_iter().skip(20));
    read(&late).fails(1, "only from its first packet");
    dss("capture --pmix --summary any.pcap").fails(2, "cannot be used with");
}

#[test]
fn segments_may_be_split_repeated_and_out_of_order() {
    let whole = segments_of(ABORT);
    let mut shuffled = Vec::new();
    for segment in &whole {
        // The first packet of a connection has to show that it is a hello.
        let Some((head, tail)) = segment.data.split_at_checked(30) else {
            shuffled.push(segment.clone());
            continue;
        };
        let part = |start: u32, data: &[u8]| Segment {
            sequence: segment.sequence.wrapping_add(start),
            data: data.to_vec(),
            ..segment.clone()
        };
        match head[0] {
            0xff => shuffled.extend([part(0, head), part(0, head), part(30, tail)]),
            _ => shuffled.extend([part(30, tail), part(0, head), segment.clone()]),
        }
    }
    assert_eq!(
        without_times(read(&shuffled).ok().json_lines()),
        without_times(read(&whole).ok().json_lines())
    );
}

#[test]
fn only_a_message_that_is_damaged_or_cut_has_an_error() {
    let clean = segments_of(ABORT);
    let commit = clean
        .iter()
        .position(|segment| segment.data.windows(9).any(|bytes| bytes == b"card of 0"))
        .unwrap();
    type Damage = fn(&mut Vec<u8>);
    let damages: [(Damage, _); 2] = [
        (|data| data[40..50].fill(0xff), "at byte"),
        (|data| data.truncate(40), "were not captured"),
    ];
    for (damage, cause) in damages {
        let mut segments = clean.clone();
        damage(&mut segments[commit].data);
        let lines = read(&segments).fails(1, "did not decode").json_lines();
        let bad = lines
            .iter()
            .find(|line| line["kind"] == "request" && line.get("error").is_some())
            .unwrap();
        assert!(
            bad["command"] == "commit" && bad["error"].as_str().unwrap().contains(cause),
            "{bad}"
        );
        assert_eq!(
            (
                lines.len(),
                lines
                    .iter()
                    .filter(|line| line.get("error").is_some())
                    .count()
            ),
            (26, 1)
        );
    }
}
