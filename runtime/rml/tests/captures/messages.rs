use std::collections::{BTreeMap, BTreeSet};
use std::io::Read;

use opal_dss::opal::RmlTag;
use opal_dss::{Coding, Mode, Opal, Reader, Size};
use opal_rml::frame::Kind;
use opal_rml::orte::Frame;
use opal_rml::orte::message::{Command, Launch, Message, Plm, Reply};
use opal_rml::orte::text::{expand_node_regex, expand_procs_per_node, expand_slots};
use opal_rml::{Limits, Version};

use crate::reader::{self, Capture};

/// Each message frame with its message. A reply is read by the query before it.
fn decode(capture: &Capture) -> Vec<(&Frame, Message)> {
    let mut query = None;
    let frames = capture.hops.iter().map(|hop| &hop.frame);
    let decode = |frame: &Frame| {
        let message = match frame.header.tag {
            RmlTag::TOOL => {
                Reply::decode(&query.take().unwrap(), &frame.payload, Limits::default())
                    .map(Message::Reply)
            }
            tag => Message::decode(Version::OPEN_MPI_4, tag, &frame.payload, Limits::default()),
        };
        if let Ok(Message::Command(command)) = &message {
            query = Some(command.clone());
        }
        message.unwrap_or_else(|error| panic!("{}, {}: {error}", capture.name, frame.header.tag))
    };
    let frames: Vec<_> = frames
        .filter(|frame| frame.header.kind == Kind::Message)
        .collect();
    frames
        .iter()
        .copied()
        .zip(frames.iter().copied().map(decode))
        .collect()
}

fn detect_mode(payload: &[u8]) -> Mode {
    Opal::detect_mode(payload).unwrap_or_default()
}

fn without_envelope(message: &Message) -> &Message {
    match message {
        Message::Xcast(xcast) => &xcast.message,
        other => other,
    }
}

fn launches(name: &str) -> Vec<Launch> {
    let capture = reader::all()
        .into_iter()
        .find(|capture| capture.name == name)
        .unwrap();
    let launch = |(_, message): &(_, Message)| match without_envelope(message) {
        Message::Command(Command::Launch(launch)) => Some(Launch::clone(launch)),
        _ => None,
    };
    decode(&capture).iter().filter_map(launch).collect()
}

/// The payload with its zlib stream inflated, since two compressors need not agree.
fn inflated(tag: RmlTag, payload: &[u8]) -> (bool, Vec<u8>) {
    let mut reader = Reader::new(Opal, detect_mode(payload), payload);
    if ![RmlTag::XCAST, RmlTag::TOPOLOGY_REPORT].contains(&tag) || reader.unpack() == Ok(0i8) {
        return (false, payload.to_vec());
    }
    let (Size(deflated_len), Size(inflated_len)) = reader.unpack().unwrap();
    let (stream, mut bytes) = (reader.unpack_slice_bytes().unwrap(), Vec::new());
    flate2::read::ZlibDecoder::new(stream)
        .read_to_end(&mut bytes)
        .unwrap();
    assert_eq!(
        (stream.len() as u64, bytes.len() as u64),
        (deflated_len, inflated_len)
    );
    reader.finish().unwrap();
    (true, bytes)
}

#[test]
fn every_message_decodes_and_encodes_to_the_same_payload() {
    let (mut count, mut open_reports) = (0, 0);
    for capture in reader::all() {
        let is_described = capture.expected["buffer_type"] != "non-described";
        let mode = if is_described {
            Mode::Described
        } else {
            Mode::Plain
        };
        for (frame, message) in decode(&capture) {
            let (name, tag) = (&capture.name, frame.header.tag);
            let body = without_envelope(&message);
            let is_opaque = matches!(
                body,
                Message::Unknown { .. } | Message::UnknownCommand { .. }
            );
            assert!(!is_opaque, "{name}: {body:?}");
            assert_eq!(message.tag(), tag);
            let payload = message.encode(Version::OPEN_MPI_4, mode).unwrap();
            assert_eq!(
                inflated(tag, &payload),
                inflated(tag, &frame.payload),
                "{name}, {tag}"
            );

            count += 1;
            if let Message::Plm(Plm::ProcStates(jobs)) = body {
                open_reports += jobs.iter().filter(|job| !job.terminated).count();
            }
        }
    }
    assert_eq!(count, 804);
    assert_ne!(open_reports, 0);
}

#[test]
fn every_message_survives_both_modes() {
    for capture in reader::all() {
        for (frame, message) in decode(&capture) {
            for mode in [Mode::Plain, Mode::Described]
                .into_iter()
                .filter(|_| frame.header.tag != RmlTag::TOOL)
            {
                let payload = message.encode(Version::OPEN_MPI_4, mode).unwrap();
                let again = Message::decode(
                    Version::OPEN_MPI_4,
                    message.tag(),
                    &payload,
                    Limits::default(),
                )
                .unwrap();
                assert_eq!(again, message, "{}", capture.name);
            }
        }
    }
}

#[test]
fn xcasts_hold_what_another_decoder_counted() {
    for capture in reader::all() {
        let (mut inner_tags, mut compressed) = (BTreeMap::<_, u32>::new(), 0);
        for (_, message) in decode(&capture) {
            if let Message::Xcast(xcast) = message {
                *inner_tags
                    .entry(xcast.message.tag().0.to_string())
                    .or_default() += 1;
                compressed += u32::from(xcast.compressed);
            }
        }
        assert_eq!(
            capture.expected["xcast_inner_tags"],
            serde_json::json!(inner_tags)
        );
        assert_eq!(capture.expected["compressed_xcast_frames"], compressed);
    }
}

#[test]
fn a_cut_payload_is_an_error_or_a_shorter_message() {
    let mut seen = BTreeSet::new();
    for capture in reader::all() {
        for (frame, _) in decode(&capture) {
            let (tag, payload) = (frame.header.tag, &frame.payload);
            if !seen.insert((tag, payload.len() / 64, detect_mode(payload) == Mode::Plain)) {
                continue;
            }
            for cut in (1..payload.len()).map(|len| &payload[..len]) {
                if let Ok(message) =
                    Message::decode(Version::OPEN_MPI_4, tag, cut, Limits::default())
                {
                    assert_eq!(
                        message
                            .encode(Version::OPEN_MPI_4, detect_mode(cut))
                            .unwrap(),
                        cut,
                        "{}",
                        capture.name
                    );
                }
            }
        }
    }
}

#[test]
fn the_texts_of_every_launch_expand_to_its_size() {
    let limits = Limits::default();
    for capture in reader::all() {
        for (_, message) in decode(&capture) {
            let Message::Command(Command::Launch(launch)) = without_envelope(&message) else {
                continue;
            };
            if let Some(text) = &launch.procs_per_node {
                let apps = expand_procs_per_node(text.to_str().unwrap(), limits).unwrap();
                let totals = apps.iter().map(|nodes| nodes.iter().sum::<u32>() as i32);
                assert!(totals.eq(launch.job.apps.iter().map(|app| app.num_procs)));
            }
            if let Some(map) = &launch.node_map {
                let slots = expand_slots(map.slots.to_str().unwrap(), limits).unwrap();
                assert_eq!(slots.len(), map.wireup.uris().len(), "{}", capture.name);
            }
        }
    }
}

#[test]
fn the_rarer_parts_of_a_launch_are_read() {
    let regex = launches("regex-report").remove(0).node_regex.to_string();
    let hosts = expand_node_regex(&regex, Limits::default()).unwrap();
    assert_eq!((hosts.len(), &*hosts[4].name), (5, "node004"));

    let grown = launches("spawn-grow").pop().unwrap();
    assert_eq!(grown.running_jobs.unwrap()[0].0.daemons, [1.into()]);

    let listed = launches("seq-map").remove(0);
    assert_eq!((listed.job.procs().len(), listed.procs_per_node), (3, None));

    let topologies = launches("hetero")
        .remove(0)
        .node_map
        .unwrap()
        .topologies
        .unwrap();
    assert_eq!(
        topologies
            .iter()
            .filter(|run| run.topology.is_some())
            .count(),
        3
    );
}

#[test]
fn forwarded_output_is_what_the_program_wrote() {
    let capture = reader::all()
        .into_iter()
        .find(|capture| capture.name == "big-output")
        .unwrap();
    let data = |(_, message)| {
        if let Message::Output(output) = message {
            output.data
        } else {
            vec![]
        }
    };
    let output: Vec<u8> = decode(&capture).into_iter().flat_map(data).collect();
    let expected: String = (1..=20000).map(|number| format!("{number}\n")).collect();
    // A terminal stands between the program and its daemon, and may add carriage returns.
    assert!(String::from_utf8(output).unwrap().replace('\r', "") == expected);
}
