//! Captures of Open MPI 3.1 and 5, whole and damaged.

use insta::assert_snapshot;
use serde_json::{Value, json};

use crate::capture::capture;
use crate::packets::{Segment, Style, other_traffic, segments_of};
use crate::run::{Run, dss_on};

const HEADER_LEN: usize = 568;

fn read(segments: &[Segment]) -> Run {
    dss_on("capture --json", Style::default().capture(segments))
}

/// The segments that start with a message of Open MPI 5 on this tag.
fn starts(segments: &[Segment], tag: u8) -> Vec<usize> {
    let is_start = |data: &[u8]| {
        data.len() >= HEADER_LEN && data[520..524] == [0, 0, 0, tag] && data[532] == 4
    };
    Vec::from_iter((0..segments.len()).filter(|&index| is_start(&segments[index].data)))
}

fn bodies(frames: &[Value]) -> Vec<&Value> {
    frames.iter().map(|frame| &frame["body"]).collect()
}

#[test]
fn open_mpi_5_has_the_same_timeline_summary_and_json() {
    assert_snapshot!("timeline", capture("", "prrte/abort.pcap").text());
    assert_snapshot!("summary", capture("--summary", "prrte/radix2.pcap").text());
    assert_snapshot!(
        "full",
        capture("--full --show-env --tag 5,15", "prrte/no-exec.pcap").text()
    );
    assert_snapshot!(
        "json",
        capture("--json --tag iof_hnp,12", "prrte/stdio.pcap").text()
    );
    let summary = capture("--summary --json", "prrte/no-daemon.pcap").json();
    assert_eq!(
        summary["daemons"][2]["name"],
        json!({"nspace": "prterun-node000-32@0", "rank": 3})
    );
    assert_eq!(summary["daemons"][2]["host"], "node003");
}

#[test]
fn a_tag_has_the_name_of_either_generation() {
    let count = |tag: &str| {
        capture(
            &format!("--json --daemon 3 --tag {tag}"),
            "prrte/radix2.pcap",
        )
        .json_lines()
        .len()
    };
    assert_eq!(
        ["10", "PRTE_RML_TAG_PRTED_CALLBACK", "orted-callback"].map(count),
        [2; 3]
    );
}

#[test]
fn open_mpi_3_decodes_with_its_handshakes_or_without() {
    for name in ["plain-3.1.0", "plain-3.1.4", "spawn-3.1.4"] {
        let mut segments = segments_of(&format!("v3/{name}.pcap"));
        let mut whole = read(&segments).ok().json_lines();
        whole.retain(|frame| frame["tag"] == 15 || frame["tag"] == 27);
        let first_xcast = segments
            .iter()
            .position(|segment| segment.data.get(16..20) == Some(&[0, 0, 0, 15]));
        let mut late = read(&segments.split_off(first_xcast.unwrap()))
            .fails(0, "starts mid-stream")
            .json_lines();
        late.retain(|frame| frame["tag"] == 15 || frame["tag"] == 27);
        assert_eq!(bodies(&late), bodies(&whole), "{name}");
    }
    assert_snapshot!("timeline-3.1", capture("", "v3/plain-3.1.4.pcap").text());
}

#[test]
fn both_generations_in_one_capture_among_other_traffic() {
    let (old, new) = (
        segments_of("hostname2.pcap"),
        segments_of("prrte/hostname2.pcap"),
    );
    let mut all = [
        old.clone(),
        new.clone(),
        other_traffic(4).take(50).collect(),
    ]
    .concat();
    all.sort_by_key(|segment| segment.microseconds);
    let mut apart = [read(&old).ok().json_lines(), read(&new).ok().json_lines()].concat();
    apart.sort_by(|a, b| {
        a["time"]
            .as_f64()
            .unwrap()
            .total_cmp(&b["time"].as_f64().unwrap())
    });
    assert_eq!(read(&all).ok().json_lines(), apart);
}

#[test]
fn a_start_at_any_packet_of_open_mpi_5_finds_the_frames_after_it() {
    let segments = segments_of("prrte/hostname2.pcap");
    let clean = read(&segments).ok().json_lines();
    for start in starts(&segments, 15) {
        let late = read(&segments[start..])
            .fails(0, "starts mid-stream")
            .json_lines();
        assert_eq!(bodies(&late), bodies(&clean[clean.len() - late.len()..]));
        assert_eq!(late[0]["tag"], 15);

        // Now the start is inside the first name of that frame.
        let mut rest = segments[start..].to_vec();
        rest[0].data.drain(..5);
        rest[0].sequence = rest[0].sequence.wrapping_add(5);
        let later = read(&rest).json_lines();
        assert_eq!(later.len(), late.len() - 1);
    }
}

#[test]
fn a_lost_frame_or_a_bad_header_of_open_mpi_5_costs_only_itself() {
    let all = segments_of("prrte/hostname2.pcap");
    let (clean, index) = (read(&all).ok().json_lines(), starts(&all, 5)[0]);
    let (mut lost, mut spoilt) = (all.clone(), all);
    lost.remove(index);
    spoilt[index].data[532] = 9;
    for (segments, cause) in [
        (lost, "missing in lost packets"),
        (spoilt, "for want of a valid frame header"),
    ] {
        let frames = read(&segments).fails(1, cause).json_lines();
        assert_eq!(frames.len(), clean.len() - 1);
        assert!(frames.iter().all(|frame| clean.contains(frame)));
    }
}

#[test]
fn a_short_snap_length_still_gives_the_timeline_of_open_mpi_5() {
    let segments = segments_of("prrte/no-exec.pcap");
    let clean = read(&segments).ok().json_lines();
    let snapped = |snap_len| {
        Style {
            snap_len: Some(snap_len),
            ..Style::default()
        }
        .capture(&segments)
    };
    let seen = dss_on("capture --json", snapped(650))
        .fails(1, "snap length of 650 bytes")
        .json_lines();
    let tags = |frames: &[Value]| Vec::from_iter(frames.iter().map(|frame| frame["tag"].clone()));
    assert_eq!(tags(&seen), tags(&clean));

    dss_on("capture", snapped(200))
        .fails(1, "no Open MPI")
        .fails(1, "snap length of 200 bytes");
    let cut_launch =
        dss_on("capture --full --show-env --tag xcast", snapped(1000)).fails(1, "snap length");
    assert!(
        cut_launch.text().contains("app: \"/tmp/demo/missing\""),
        "{}",
        cut_launch.text()
    );
}
