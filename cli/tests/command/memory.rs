//! Within its limits the command finishes in 1 GiB, and past them it says which limit it met.

use std::io::Write;
use std::net::SocketAddrV4;
use std::process::{Command, Stdio};

use flate2::Compression;
use flate2::write::{DeflateEncoder, GzEncoder};

use crate::packets::{Segment, Style, segments_of};
use crate::run::{DSS, Run, dss_on};

const MIB: usize = 1 << 20;
const DAEMONS: u32 = 0x1234_0000;
const PLM: u32 = 5;
const XCAST: u32 = 15;

/// Runs the command in 1 GiB of address space, and keeps the first of what it prints.
fn within_1_gib(arguments: &str, content: &[u8]) -> Run {
    let [input, output] = [content, &[]].map(|bytes| {
        let mut file = tempfile::NamedTempFile::new().unwrap();
        file.write_all(bytes).unwrap();
        file
    });
    let script = format!(r#"ulimit -v 1048576 && exec "$0" {arguments} "$1" > "$2""#);
    let mut shell = Command::new("sh");
    shell
        .args(["-c", &script, DSS])
        .args([input.path(), output.path()]);
    let ended = shell.stdin(Stdio::null()).output().unwrap();
    let mut stdout = std::fs::read(output).unwrap();
    stdout.truncate(4000);
    Run {
        status: ended.status.code().expect("killed by a signal"),
        stdout,
        stderr: String::from_utf8(ended.stderr).unwrap(),
    }
}

fn words(words: &[u32]) -> Vec<u8> {
    words.iter().flat_map(|word| word.to_be_bytes()).collect()
}

/// A call of one value, in a plain buffer.
fn one(value: &[u8]) -> Vec<u8> {
    [&words(&[1]), value].concat()
}

fn size(len: usize) -> Vec<u8> {
    one(&[&[0x0f][..], &(len as u64).to_be_bytes()].concat())
}

fn header([from, to]: [u32; 2], tag: u32, len: usize) -> Vec<u8> {
    let names = [DAEMONS, from, DAEMONS, to].map(u32::to_le_bytes);
    let mut header = [
        names.as_flattened(),
        &words(&[tag, 0, len as u32]),
        b"\x04radix",
    ]
    .concat();
    header.resize(64, 0);
    header
}

/// The segments in which a daemon's connection to mpirun carries `bytes`.
fn stream(daemon: u32, bytes: &[u8]) -> impl Iterator<Item = Segment> {
    const LEN: usize = 60_000;
    let address = |number: u32| SocketAddrV4::new((0x0a00_0001 + number).into(), 5000);
    let segment = move |sequence, data: &[u8]| Segment {
        microseconds: 0,
        from: address(daemon),
        to: address(0),
        sequence,
        acknowledged: (sequence > 0).then_some(1),
        syn: sequence == 0,
        fin: false,
        data: data.to_vec(),
    };
    let data = (1..).step_by(LEN).zip(bytes.chunks(LEN));
    [(0, &[][..])]
        .into_iter()
        .chain(data)
        .map(move |(sequence, data)| segment(sequence, data))
}

fn capture_of(frames: &[(u32, &[u8])]) -> Vec<u8> {
    let whole =
        |&(tag, payload): &(u32, &[u8])| [&header([1, 0], tag, payload.len()), payload].concat();
    let bytes = Vec::from_iter(frames.iter().map(whole)).concat();
    Style::default().capture(&Vec::from_iter(stream(1, &bytes)))
}

/// Pieces that are each repeated, as a zlib stream. Compressing each once keeps the tests quick.
fn deflated(pieces: &[(&[u8], usize)]) -> Vec<u8> {
    const MODULUS: u64 = 65_521;
    let (mut stream, mut low, mut high) = (vec![0x78, 1], 1, 0);
    for &(piece, times) in pieces {
        let mut encoder = DeflateEncoder::new(Vec::new(), Compression::fast());
        encoder.write_all(piece).unwrap();
        encoder.flush().unwrap();
        stream.extend(encoder.get_ref().repeat(times));
        let step = |(sum, sums), &byte| (sum + u64::from(byte), sums + sum + u64::from(byte));
        let (sum, sums) = piece.iter().fold((0, 0), step);
        for _ in 0..times {
            high = (high + low * piece.len() as u64 + sums) % MODULUS;
            low = (low + sum) % MODULUS;
        }
    }
    [stream, vec![3, 0], words(&[(high << 16 | low) as u32])].concat()
}

/// A compressed broadcast that reports this many thousand running processes.
fn report_of(thousands: usize) -> Vec<u8> {
    let signature = one(&[size(1), words(&[1, DAEMONS, u32::MAX - 1])].concat());
    let start = [
        signature,
        words(&[1, PLM]),
        one(&[2]),
        words(&[1, DAEMONS + 1]),
    ]
    .concat();
    let report = [words(&[1, 1]), one(b"\x0e\0\0\0\x63"), words(&[1, 4, 1, 0])].concat();
    let (reports, end) = (report.repeat(1000), words(&[1, u32::MAX]));
    let stream = deflated(&[(&start, 1), (&reports, thousands), (&end, 1)]);
    let len = start.len() + reports.len() * thousands + end.len();
    let count = words(&[stream.len() as u32]);
    [one(&[1]), size(stream.len()), size(len), count, stream].concat()
}

#[test]
fn a_message_that_inflates_past_the_limit_is_refused() {
    let capture = capture_of(&[(XCAST, &report_of(7000))]);
    for form in ["--json", "--full", ""] {
        let run = within_1_gib(&format!("capture {form}"), &capture).fails(1, "did not decode");
        assert!(run.text().contains("the limit is 67108864"), "{form}");
    }
}

#[test]
fn a_message_of_too_many_values_has_its_line_and_the_next_is_whole() {
    let capture = capture_of(&[
        (XCAST, &report_of(2000)),
        (PLM, &[one(&[2]), words(&[1, 77, 1, u32::MAX])].concat()),
    ]);
    for form in ["--json", "--full"] {
        let run = within_1_gib(&format!("capture {form}"), &capture)
            .fails(1, "1 frame had too many values");
        let (_, rest) = run.text().split_once("limit of 2000000 values").unwrap();
        assert!(rest.contains("proc_states"), "{rest}");
    }
    assert!(
        within_1_gib("capture", &capture)
            .ok()
            .text()
            .contains("1999996 more")
    );
}

#[test]
fn a_message_of_nearly_too_many_values_is_shown() {
    let capture = capture_of(&[(XCAST, &report_of(399))]);
    assert!(
        within_1_gib("capture --json", &capture)
            .ok()
            .text()
            .contains(r#""pid":99"#)
    );
}

#[test]
fn a_frame_past_the_limit_is_skipped_and_the_next_is_read() {
    let capture = capture_of(&[(PLM, &vec![0; 64 * MIB + 1]), (XCAST, &report_of(1))]);
    let run = within_1_gib("capture", &capture).fails(1, "1 frame did not decode");
    let (_, rest) = run.text().split_once("limit of 64 MiB").unwrap();
    assert!(rest.contains("996 more"), "{rest}");
}

#[test]
fn unfinished_frames_are_held_only_up_to_a_limit() {
    let gzipped = |bytes: &[u8]| {
        let mut encoder = GzEncoder::new(Vec::new(), Compression::fast());
        encoder.write_all(bytes).unwrap();
        encoder.finish().unwrap()
    };
    // Members of a gzip file follow one another, so the zeros of all packets are compressed once.
    let (style, zeros) = (Style::default(), gzipped(&[0; 59_900]));
    let mut file = gzipped(&style.header());
    for daemon in 1..=8 {
        let mut frame = header([daemon, 0], PLM, 64 * MIB);
        frame.resize(700 * 60_000, 0);
        for record in stream(daemon, &frame).map(|segment| style.record(&segment)) {
            match record.len().checked_sub(59_900) {
                Some(len) => file.extend([gzipped(&record[..len]), zeros.clone()].concat()),
                None => file.extend(gzipped(&record)),
            }
        }
    }
    within_1_gib("capture", &file)
        .fails(1, "limit of 256 MiB for connections and unfinished frames");
}

#[test]
fn a_history_past_the_limit_is_refused() {
    let failed = |daemon| {
        [
            words(&[1, daemon]),
            one(b"\x0e\0\0\0\x63"),
            words(&[1, 53, 1, 0]),
        ]
        .concat()
    };
    let mut report = [one(&[2]), words(&[1, DAEMONS])].concat();
    report.extend((1..100_000).flat_map(failed));
    let capture = capture_of(&[(PLM, &report)]);
    for command in ["diagnose", "capture --summary"] {
        within_1_gib(command, &capture).fails(1, "limit of 256 MiB for the history");
    }
}

/// A tool's handshake, and the start of a request whose body has `len` bytes.
fn pmix_request(len: usize, start: &[u8]) -> Vec<Segment> {
    let mut segments = segments_of("pmix/ompi5-tool.pcap");
    let is_request = |segment: &Segment| segment.data.get(4..8) == Some(&words(&[101]));
    let index = segments.iter().position(is_request).unwrap();
    let first = segments.drain(index..).next().unwrap();
    let bytes = [&words(&[0, 101, len as u32, 0]), start].concat();
    segments.extend(stream(1, &bytes).skip(1).map(|segment| Segment {
        sequence: first.sequence.wrapping_add(segment.sequence - 1),
        data: segment.data,
        ..first.clone()
    }));
    segments
}

fn pmix_timeline(segments: &[Segment]) -> Run {
    within_1_gib("capture --pmix", &Style::default().capture(segments))
}

#[test]
fn a_pmix_message_past_the_limit_is_skipped() {
    let run = pmix_timeline(&pmix_request(17 * MIB, &vec![0; 17 * MIB]));
    let run = run.fails(1, "1 frame did not decode");
    assert!(run.text().contains("limit of 16 MiB for one PMIx message"));
}

#[test]
fn the_buffers_in_a_pmix_message_share_one_limit() {
    let varint = |n: usize| [n as u8 | 0x80, (n >> 7) as u8 | 0x80, (n >> 14) as u8];
    // One key, whose value is an array of a million values of one byte each.
    let pair = [
        &b"\x02\x04k\0\x27\x15"[..],
        &varint(1_000_000),
        &[0; 1_000_000],
    ]
    .concat();
    let part = [&b"\x02\x01\x02\x01"[..], &varint(pair.len()), &pair].concat();
    let commit = [vec![2, 2], part.repeat(16)].concat();
    let run = pmix_timeline(&pmix_request(commit.len(), &commit));
    assert!(
        run.text().contains("limit of 2000000 values"),
        "{}",
        run.transcript()
    );
}

#[test]
fn unfinished_pmix_messages_are_held_only_up_to_a_limit() {
    let connection = |number| {
        let mut segments = pmix_request(15 * MIB, &vec![0; 14 * MIB]);
        for segment in &mut segments {
            segment.from.set_ip([127, 0, 0, number].into());
            segment.to.set_ip([127, 0, 0, number].into());
        }
        segments
    };
    let segments = Vec::from_iter((1..=7).flat_map(connection));
    pmix_timeline(&segments).fails(1, "limit of 64 MiB for unfinished PMIx messages");
}

fn json_of(ty: &str, value: &str, count: usize) -> String {
    let values = format!("{value},").repeat(count - 1);
    format!(r#"{{"calls":[{{"type":"{ty}","values":[{values}{value}]}}]}}"#)
}

#[test]
fn compact_json_is_encoded_or_refused_by_its_weight() {
    let fitting = within_1_gib("encode", json_of("uint8", "1", 6_000_000).as_bytes()).ok();
    assert_eq!(fitting.stdout[..5], [words(&[6_000_000]), vec![1]].concat());
    for json in [
        json_of("uint8", "1", 30_000_000),
        json_of("double", "1e308", 4_000_000),
    ] {
        let run = within_1_gib("encode", json.as_bytes()).fails(1, "the limit is 704 MB");
        assert_eq!(run.text(), "");
    }
}

#[test]
fn the_option_that_a_refusal_names_is_enough() {
    let json = json_of("uint8", "1", 400_000);
    let refusal = dss_on("encode --max-size 1", &json).fails(1, "of memory");
    let option = refusal
        .stderr
        .split_once("give ")
        .unwrap()
        .1
        .trim_end_matches(['.', '\n']);
    assert_eq!(
        dss_on(&format!("encode {option}"), &json).ok().stdout.len(),
        400_004
    );
}

#[test]
fn the_densest_json_of_decode_is_within_the_limit_of_its_size() {
    for (ty, value, count) in [("uint8", "1", 90_000), ("string", r#""""#, 83_000)] {
        let buffer = dss_on("encode --mode described", json_of(ty, value, count))
            .ok()
            .stdout;
        let json = dss_on("decode --json", &buffer).ok().stdout;
        assert!((990_000..=1_000_000).contains(&json.len()));
        assert_eq!(dss_on("encode --max-size 1", json).ok().stdout, buffer);
    }
}
