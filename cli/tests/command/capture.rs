//! Captures of real launches.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;

use insta::assert_snapshot;
use serde_json::{Value, json};

use crate::packets::{Style, capture_path, segments_of};
use crate::run::{Run, dss_on};

pub(crate) fn capture(options: &str, name: &str) -> Run {
    dss_on(
        &format!("capture {options}"),
        fs::read(capture_path(name)).unwrap(),
    )
    .ok()
}

fn tally<'a>(frames: impl Iterator<Item = &'a Value>, key: &str) -> Value {
    let mut counts = BTreeMap::<_, u32>::new();
    for frame in frames.filter(|frame| !frame[key].is_null()) {
        *counts.entry(frame[key].to_string()).or_default() += 1;
    }
    json!(counts)
}

#[test]
fn every_capture_meets_its_expectations() {
    check_expectations("", 29);
}

#[test]
fn every_capture_of_open_mpi_5_meets_its_expectations() {
    check_expectations("prrte/", 28);
}

fn check_expectations(folder: &str, count: usize) {
    let paths = fs::read_dir(capture_path(folder))
        .unwrap()
        .map(|entry| entry.unwrap().path());
    let paths: Vec<_> = paths
        .filter(|path| path.extension().is_some_and(|end| end == "json"))
        .collect();
    assert_eq!(paths.len(), count);
    for path in paths {
        let expected: Value = serde_json::from_slice(&fs::read(path).unwrap()).unwrap();
        let name = &format!("{folder}{}", expected["file"].as_str().unwrap());
        let frames = capture("--json --show-env", name).json_lines();
        let of_kind = |kind: &'static str| frames.iter().filter(move |frame| frame["kind"] == kind);
        let hops: BTreeSet<_> = frames
            .iter()
            .map(|frame| frame["hop"].to_string())
            .collect();
        let seen = json!({
            "oob_connections": hops.len() / 2,
            "oob_frames": frames.len(),
            "handshake_frames": of_kind("ident").count(),
            "user_frames": of_kind("message").count(),
            "frames_per_tag": tally(of_kind("message"), "tag"),
            "xcast_inner_tags": tally(frames.iter(), "inner_tag"),
            "compressed_xcast_frames": frames.iter().filter(|frame| frame["body"]["xcast"]["compressed"] == true).count(),
            "relayed_frames": frames.iter().filter(|frame| frame["hop"]["sender"] != frame["origin"]).count(),
        });
        for (key, value) in seen.as_object().unwrap() {
            assert_eq!(value, &expected[key], "{key} of {name}");
        }
        let mode = if expected["buffer_type"] == "non-described" {
            "plain"
        } else {
            "described"
        };
        assert!(
            frames
                .iter()
                .all(|frame| frame["mode"].is_null() || frame["mode"] == mode),
            "{name}"
        );
        assert!(
            frames
                .iter()
                .all(|frame| frame.get("error").is_none() && !frame["body"].is_null()),
            "{name}"
        );
        assert!(
            frames.is_sorted_by_key(|frame| frame["time"].as_f64()),
            "{name}"
        );

        let (json, full) = (
            json!(frames).to_string(),
            capture("--full --show-env", name),
        );
        for string in expected["strings"].as_array().unwrap() {
            let escaped = string.to_string();
            let escaped = &escaped[1..escaped.len() - 1];
            assert!(json.contains(escaped), "{string} in the JSON of {name}");
            assert!(
                escaped.split("\\n").all(|line| full.text().contains(line)),
                "{string} in the text of {name}"
            );
        }
        assert_eq!(
            capture("", name).text().lines().count(),
            1 + frames.len(),
            "{name}"
        );
        let summary = capture("--summary --json", name).json();
        for (tag, count) in expected["frames_per_tag"].as_object().unwrap() {
            assert_eq!(&summary["tags"][tag]["frames"], count, "{name}");
        }
    }
}

#[test]
fn timelines() {
    for name in ["abort", "server", "stdio", "tool-query"] {
        assert_snapshot!(
            format!("timeline-{name}"),
            capture("", &format!("{name}.pcap")).text()
        );
    }
}

#[test]
fn a_whole_launch_message() {
    assert_snapshot!(capture("--full --show-env --tag xcast,5 --daemon 1", "no-exec.pcap").text());
}

#[test]
fn json_lines() {
    assert_snapshot!(capture("--json --tag 2,5,63", "standin.pcap").text());
}

#[test]
fn forwarded_output_adds_up_to_what_the_program_wrote() {
    let frames = capture("--json --tag iof_hnp", "big-output.pcap").json_lines();
    let output: String = frames
        .iter()
        .map(|frame| frame["text"].as_str().unwrap())
        .collect();
    assert_eq!(
        output,
        (1..=20_000)
            .map(|number| format!("{number}\n"))
            .collect::<String>()
    );
}

#[test]
fn a_daemon_filter_includes_what_it_relays() {
    assert_snapshot!(capture("--daemon 3 --tag ORTE_RML_TAG_IOF_HNP,10", "radix2.pcap").text());
    dss_on(
        "capture --daemon 99",
        fs::read(capture_path("abort.pcap")).unwrap(),
    )
    .fails(0, "no frame passes");
    dss_on("capture --tag nonsense", "").fails(2, "no such tag");
}

#[test]
fn summaries() {
    assert_snapshot!("summary-radix2", capture("--summary", "radix2.pcap").text());
    assert_snapshot!("summary-abort", capture("--summary", "abort.pcap").text());
}

#[test]
fn the_summary_shows_a_slow_daemon_and_a_missing_one() {
    let mut segments = segments_of("direct.pcap");
    let port_of = |vpid: u8| {
        segments
            .iter()
            .find(|s| s.data.len() == 72 && s.data[4] == vpid)
            .unwrap()
            .from
    };
    let (slow, missing) = (port_of(1), port_of(2));
    let launch = segments
        .iter()
        .position(|s| s.data.len() > 64 && s.data[16..20] == [0, 0, 0, 15])
        .unwrap();
    segments.truncate(launch);
    segments.retain(|segment| segment.from != missing && segment.to != missing);
    for segment in segments
        .iter_mut()
        .filter(|segment| segment.from == slow && segment.data.len() > 72)
    {
        segment.microseconds += 30_000_000;
    }
    assert_snapshot!(
        dss_on("capture --summary", Style::default().capture(&segments))
            .ok()
            .text()
    );
}

#[test]
fn big_endian_names_read_the_same() {
    let mut segments = segments_of("hostname2.pcap");
    for segment in segments
        .iter_mut()
        .filter(|segment| !segment.data.is_empty())
    {
        segment.data[..16].chunks_mut(4).for_each(<[u8]>::reverse);
    }
    assert_eq!(
        dss_on("capture --full", Style::default().capture(&segments)),
        capture("--full", "hostname2.pcap")
    );
}
