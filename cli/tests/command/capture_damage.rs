//! A damaged capture yields what can be read, and says what could not and why.

use dss_cli::net::Sniffer;
use serde_json::Value;

use crate::capture_forms::gzip;
use crate::packets::{Segment, Style, other_traffic, segments_of};
use crate::run::{Run, dss_on};

const HEADER_LEN: usize = 64;

fn read(segments: &[Segment]) -> Run {
    dss_on("capture --json", Style::default().capture(segments))
}

fn frames(segments: &[Segment]) -> Vec<Value> {
    read(segments).ok().json_lines()
}

/// The segments that start with a message of this tag.
fn starts(segments: &[Segment], tag: u8) -> Vec<usize> {
    let is_start =
        |data: &[u8]| data.len() > HEADER_LEN && data[16..20] == [0, 0, 0, tag] && data[28] == 4;
    (0..segments.len())
        .filter(|&index| is_start(&segments[index].data))
        .collect()
}

/// The frames that are not among the clean ones, and the number of clean ones that are missing.
fn difference(run: &Run, clean: &[Value]) -> (Vec<Value>, usize) {
    let (same, other): (Vec<_>, Vec<_>) = run
        .json_lines()
        .into_iter()
        .partition(|f| clean.contains(f));
    (other, clean.len() - same.len())
}

#[test]
fn a_lost_frame_costs_only_itself() {
    let all = segments_of("hostname2.pcap");
    let clean = frames(&all);
    // The second of these is the last data of its stream.
    for index in [starts(&all, 10)[0], *starts(&all, 5).last().unwrap()] {
        let mut segments = all.clone();
        let lost = segments.remove(index);
        let cause = format!(
            "{} > {}: {} bytes missing in lost packets",
            lost.from,
            lost.to,
            lost.data.len()
        );
        assert_eq!(
            difference(&read(&segments).fails(1, &cause), &clean),
            (vec![], 1)
        );
    }
}

#[test]
fn a_loss_at_the_very_end_is_known_from_its_acknowledgement() {
    let mut segments = segments_of("hostname2.pcap");
    let index = *starts(&segments, 5).last().unwrap();
    let sender = segments[index].from;
    let later = segments.split_off(index);
    segments.extend(later.into_iter().filter(|segment| segment.from != sender));
    read(&segments).fails(1, "missing in lost packets");
}

#[test]
fn a_hole_in_a_payload_spoils_only_that_frame() {
    let mut segments = segments_of("hostname2.pcap");
    let clean = frames(&segments);
    let index = starts(&segments, 15)[0];
    let mut tail = segments[index].clone();
    tail.data.drain(..300);
    tail.sequence = tail.sequence.wrapping_add(300);
    segments[index].data.truncate(200);
    segments.insert(index + 1, tail);
    let (spoilt, missing) = difference(
        &read(&segments).fails(1, "100 bytes missing in lost"),
        &clean,
    );
    assert_eq!(
        (spoilt.len(), missing, &spoilt[0]["tag"]),
        (1, 1, &15.into())
    );
    assert!(spoilt[0]["error"].as_str().unwrap().contains("lost"));
}

#[test]
fn a_lost_handshake_does_not_hide_the_stream() {
    let mut segments = segments_of("hostname2.pcap");
    segments.retain(|segment| segment.data.len() != 72);
    let run = read(&segments).fails(1, "72 bytes missing in lost packets");
    assert_eq!(run.json_lines().len(), 19 - 4);
}

#[test]
fn a_start_between_frames_is_only_a_warning() {
    let segments = segments_of("hostname2.pcap");
    let run = read(&segments[starts(&segments, 15)[0]..]).fails(0, "starts mid-stream for 4 of 4");
    assert_eq!(run.json_lines().len(), 11);
}

#[test]
fn a_start_inside_a_frame_finds_the_next_one() {
    let mut segments = segments_of("big-output.pcap");
    let outputs = |frames: Vec<Value>| frames.iter().filter(|frame| frame["tag"] == 2).count();
    let all = outputs(frames(&segments));
    let mut rest = segments.split_off(starts(&segments, 2)[0]);
    rest[0].data.drain(..70);
    rest[0].sequence = rest[0].sequence.wrapping_add(70);
    let run = read(&rest)
        .fails(1, "starts mid-stream")
        .fails(1, "skipped for want of a valid frame header");
    assert_eq!(outputs(run.json_lines()), all - 1);
}

#[test]
fn a_short_snap_length_still_gives_the_timeline() {
    let segments = segments_of("hostname2.pcap");
    let clean = frames(&segments);
    for (snap_len, pcapng) in [(96, false), (128, true), (200, false)] {
        let file = Style {
            snap_len: Some(snap_len),
            pcapng,
            ..Style::default()
        }
        .capture(&segments);
        let run =
            dss_on("capture --json", file).fails(1, &format!("snap length of {snap_len} bytes"));
        let seen = run.json_lines();
        assert_eq!(seen.len(), clean.len(), "{snap_len}");
        for (frame, whole) in seen.iter().zip(&clean) {
            for key in ["time", "kind", "tag", "origin", "destination", "length"] {
                assert_eq!(frame[key], whole[key]);
            }
            match frame["error"].as_str() {
                Some(error) => assert!(error.contains("snap length"), "{error}"),
                None => assert_eq!(frame["body"], whole["body"]),
            }
        }
    }
}

#[test]
fn a_snap_length_that_hides_everything_is_named() {
    let file = Style {
        snap_len: Some(60),
        ..Style::default()
    }
    .capture(&segments_of("hostname2.pcap"));
    dss_on("capture", file)
        .fails(1, "no Open MPI")
        .fails(1, "snap length of 60 bytes");
}

#[test]
fn a_file_that_ends_mid_packet() {
    let segments = segments_of("hostname2.pcap");
    let clean = frames(&segments);
    for pcapng in [false, true] {
        let style = Style {
            pcapng,
            ..Style::default()
        };
        let len = style.capture(&segments[..starts(&segments, 15)[0]]).len() + 100;
        let run = dss_on("capture --json", &style.capture(&segments)[..len]);
        assert_eq!(
            run.fails(1, "ends mid-packet, 100 bytes into").json_lines(),
            clean[..8]
        );
    }
}

#[test]
fn a_capture_that_ends_mid_frame() {
    let mut segments = segments_of("hostname2.pcap");
    segments.truncate(starts(&segments, 15)[0] + 1);
    segments.last_mut().unwrap().data.truncate(100);
    let frames = read(&segments).fails(1, "ends mid-frame").json_lines();
    assert!(
        frames[8]["error"].as_str().unwrap().contains("only 36 of"),
        "{}",
        frames[8]
    );
}

#[test]
fn a_cut_gzip_stream() {
    let file = gzip(&Style::default().capture(&segments_of("big-output.pcap")));
    let run =
        dss_on("capture --json", &file[..file.len() / 2]).fails(1, "gzip stream is cut short");
    assert!(run.json_lines().len() > 10);
}

#[test]
fn a_damaged_record_ends_the_reading() {
    let segments = segments_of("hostname2.pcap");
    for (pcapng, length_offset) in [(false, 8), (true, 20)] {
        let style = Style {
            pcapng,
            ..Style::default()
        };
        let offset = style.capture(&segments[..starts(&segments, 15)[0]]).len();
        let mut file = style.capture(&segments);
        file[offset + length_offset + 3] = 0x7f;
        let run = dss_on("capture --json", file)
            .fails(1, &format!("record at offset {offset} is damaged"));
        assert_eq!(run.json_lines().len(), 8);
    }
}

#[test]
fn a_damaged_length_at_the_end_is_named_however_the_file_arrives() {
    let warnings = |file: &[u8], piece_len| {
        let mut sniffer = Sniffer::new(false);
        for piece in file.chunks(piece_len) {
            sniffer.push(piece);
        }
        sniffer.finish().1.warnings()
    };
    let segments = segments_of("hostname2.pcap");
    for (pcapng, length_offset) in [(false, 8), (true, 4)] {
        let style = Style {
            pcapng,
            ..Style::default()
        };
        let offset = style.capture(&segments[..1]).len();
        let mut file = style.capture(&segments[..2]);
        file[offset + length_offset + 3] = 0x7f;
        let damage = format!("record at offset {offset} is damaged");
        assert!(warnings(&file, file.len())[0].contains(&damage));
        for len in offset..file.len() {
            let whole = warnings(&file[..len], len);
            for piece_len in 1..32 {
                let in_pieces = warnings(&file[..len], piece_len);
                assert_eq!(in_pieces, whole, "{len} bytes in pieces of {piece_len}");
            }
        }
    }
}

#[test]
fn a_bad_body_does_not_end_the_capture() {
    let mut segments = segments_of("hostname2.pcap");
    let clean = frames(&segments);
    let index = starts(&segments, 10)[0];
    segments[index].data[HEADER_LEN + 20..][..8].fill(0x7f);
    let (spoilt, missing) = difference(&read(&segments).fails(1, "1 frame did not decode"), &clean);
    assert_eq!((spoilt.len(), missing), (1, 1));
    assert!(spoilt[0]["error"].is_string());
    insta::assert_snapshot!(
        dss_on(
            "capture --full --show-env --tag 10 --daemon 2",
            Style::default().capture(&segments)
        )
        .transcript()
    );
}

#[test]
fn a_bad_header_does_not_end_the_capture() {
    let all = segments_of("hostname2.pcap");
    let clean = frames(&all);
    for (offset, byte) in [(28, 9), (24, 0x7f)] {
        let mut segments = all.clone();
        segments[starts(&all, 10)[0]].data[offset] = byte;
        let run = read(&segments).fails(1, "329 bytes skipped for want of a valid frame header");
        assert_eq!(difference(&run, &clean), (vec![], 1));
    }
}

#[test]
fn no_open_mpi_traffic() {
    let others: Vec<_> = other_traffic(4).take(50).collect();
    assert_eq!(
        read(&others)
            .fails(1, "no Open MPI control traffic in 50 packets")
            .text(),
        ""
    );
    read(&[]).fails(1, "no Open MPI control traffic in 0 packets");
}

#[test]
fn an_unknown_link_type_is_named() {
    let mut file = Style::default().capture(&segments_of("hostname2.pcap"));
    file[20] = 127;
    dss_on("capture", file).fails(1, "unsupported link type");
}

#[test]
fn files_that_are_no_captures() {
    dss_on("capture", "").fails(1, "the file is empty");
    dss_on("capture", [0xd4, 0xc3]).fails(1, "too short");
    dss_on("capture", "some notes on the launch").fails(1, "not a pcap or pcapng capture");
    dss_on("capture", b"\x28\xb5\x2f\xfd....").fails(1, "zstd -d");
}

/// Enough control traffic for several rounds, in which frames are printed and holes given up on.
#[test]
fn a_long_stream_with_a_hole_and_a_late_segment_stays_in_order() {
    const FRAMES: u32 = 7000;
    let mut segments = segments_of("big-output.pcap");
    let mut output = segments.split_off(starts(&segments, 2)[0]).swap_remove(0);
    let length = u32::from_be_bytes(output.data[24..28].try_into().unwrap());
    output.data.truncate(HEADER_LEN + length as usize);
    assert!(output.data.len() * FRAMES as usize > 3 * (8 << 20));
    let mut flood: Vec<_> = (0..FRAMES)
        .map(|index| Segment {
            microseconds: output.microseconds + u64::from(index),
            sequence: output
                .sequence
                .wrapping_add(index * output.data.len() as u32),
            ..output.clone()
        })
        .collect();
    flood.remove(10);
    flood[5000..6000].rotate_left(1);
    segments.extend(flood);

    let run = dss_on("capture --tag 2", Style::default().capture(&segments));
    let run = run.fails(
        1,
        &format!(": {} bytes missing in lost packets\n", output.data.len()),
    );
    let times: Vec<_> = run.text().lines().skip(1).map(|line| &line[..10]).collect();
    assert_eq!(times.len(), FRAMES as usize - 1);
    assert!(times.is_sorted_by(|earlier, later| earlier < later));
}

#[test]
fn a_cut_launch_message_is_shown_up_to_the_cut() {
    for name in ["hostname2.pcap", "described.pcap"] {
        let style = Style {
            snap_len: Some(900),
            ..Style::default()
        };
        let run = dss_on(
            "capture --full --show-env --tag xcast",
            style.capture(&segments_of(name)),
        );
        assert!(
            run.fails(1, "snap length").text().contains("\"1[4],2[1]\""),
            "{name}"
        );
    }
}
