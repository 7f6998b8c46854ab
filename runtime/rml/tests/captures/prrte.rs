//! Open MPI 5.

use std::collections::{BTreeMap, BTreeSet};
use std::io::Read;

use opal_dss::opal::{IofTag, Vpid};
use opal_dss::pmix::Status;
use opal_dss::{BytesRef, Mode, Pmix, Reader};
use opal_rml::frame::{Handshake, Kind};
use opal_rml::prrte::message::{Command, Message, Plm};
use opal_rml::prrte::{Frame, Tag, Uri};
use opal_rml::routing::{Module, Tree};
use opal_rml::{Limits, Version};
use serde_json::{Value, json};

use crate::reader::{self, Hop};

type Capture = reader::Capture<Frame>;

fn version(capture: &Capture) -> Version {
    capture.expected["version"]
        .as_str()
        .unwrap()
        .parse()
        .unwrap()
}

fn mode(capture: &Capture) -> Mode {
    match capture.expected["buffer_type"].as_str() {
        Some("non-described") => Mode::Plain,
        _ => Mode::Described,
    }
}

fn message_hops(capture: &Capture) -> impl Iterator<Item = &Hop<Frame>> {
    capture
        .hops
        .iter()
        .filter(|hop| hop.frame.header.kind == Kind::Message)
}

fn decode(capture: &Capture, tag: Tag, payload: &[u8]) -> Message {
    Message::decode(version(capture), tag, payload, Limits::default())
        .unwrap_or_else(|error| panic!("{}, {tag}: {error}", capture.name))
}

/// Each message once, as mpirun sends or receives it, and out of its envelope.
fn at_mpirun(capture: &Capture) -> Vec<Message> {
    let hops = message_hops(capture).filter(|hop| match hop.frame.header.tag {
        Tag::XCAST => hop.from.rank.0 == 0 && hop.to.rank.0 == 1,
        _ => hop.from.rank.0 == 0 || hop.to.rank.0 == 0,
    });
    let messages = hops.map(|hop| decode(capture, hop.frame.header.tag, &hop.frame.payload));
    Vec::from_iter(messages.map(|message| match message {
        Message::Xcast(xcast) => xcast.message,
        message => message,
    }))
}

/// The payload with an xcast's zlib stream inflated, since two compressors need not agree.
fn inflated(capture: &Capture, tag: Tag, payload: &[u8]) -> Vec<u8> {
    match Reader::new(Pmix, mode(capture), payload).unpack_last() {
        Ok((true, BytesRef([_, _, _, _, stream @ ..]))) if tag == Tag::XCAST => {
            let mut bytes = b"compressed".to_vec();
            flate2::read::ZlibDecoder::new(stream)
                .read_to_end(&mut bytes)
                .unwrap();
            bytes
        }
        _ => payload.to_vec(),
    }
}

#[test]
fn every_frame_decodes_and_encodes_to_the_same_payload() {
    let mut count = 0;
    for capture in reader::prrte() {
        let name = &capture.name;
        assert_eq!(capture.expected["oob_frames"], capture.hops.len(), "{name}");
        for Frame { header, payload } in capture.hops.iter().map(|hop| &hop.frame) {
            count += 1;
            if header.kind == Kind::Ident {
                let hello = Frame::handshake(
                    header.origin.clone(),
                    header.destination.clone(),
                    &version(&capture).into(),
                );
                assert_eq!((&hello.header, &hello.payload), (header, payload));
                Handshake::decode(payload)
                    .unwrap()
                    .check_for(version(&capture))
                    .unwrap();
                continue;
            }
            let (tag, message) = (header.tag, decode(&capture, header.tag, payload));
            assert_eq!(message.tag(), tag);
            let written = message.encode(version(&capture), mode(&capture)).unwrap();
            assert_eq!(
                inflated(&capture, tag, &written),
                inflated(&capture, tag, payload),
                "{name}, {tag}"
            );
        }
    }
    assert_eq!(count, 1124);
}

#[test]
fn every_message_is_known_and_survives_both_modes() {
    for capture in reader::prrte() {
        for message in at_mpirun(&capture) {
            let is_opaque = matches!(
                message,
                Message::Unknown { .. } | Message::UnknownCommand { .. }
            );
            assert!(!is_opaque, "{}: {message:?}", capture.name);
            for mode in [Mode::Plain, Mode::Described] {
                let payload = message.encode(version(&capture), mode).unwrap();
                assert_eq!(decode(&capture, message.tag(), &payload), message);
            }
        }
    }
}

#[test]
fn messages_say_what_another_decoder_found() {
    for capture in reader::prrte() {
        let (mut hosts, mut tails, mut jobs) = (BTreeMap::new(), BTreeSet::new(), Vec::new());
        let (mut states, mut output) = (BTreeSet::new(), BTreeMap::<_, Vec<u8>>::new());
        for message in at_mpirun(&capture) {
            match message {
                Message::Callbacks(callbacks) => callbacks.into_iter().for_each(|callback| {
                    let uri: Uri = callback.uri.to_string().parse().unwrap();
                    assert_eq!((uri.name(), uri.to_string()), (&callback.name, callback.uri.to_string()));
                    hosts.insert(callback.name.rank, callback.host.to_string());
                    tails.extend(callback.topology.map(|topology| topology.support.0.len()));
                }),
                Message::TopologyReport(report) => tails.extend([report.topology.support.0.len()]),
                Message::Command(Command::Launch(launch)) => jobs.push(json!({
                    "nspace": launch.job.nspace.to_string(),
                    "argv": Vec::from_iter(launch.job.apps.iter().map(|app| Vec::from_iter(app.argv.iter().map(|arg| arg.to_string())))),
                    "daemon_of_rank": Vec::from_iter(launch.job.procs().iter().map(|proc| proc.parent.0)),
                })),
                Message::Plm(Plm::ProcStates(reports)) => states.extend(reports.iter().flat_map(|report| {
                    report.procs.iter().map(|proc| (report.job.to_string(), proc.rank.0, proc.state.0, proc.exit_code.0))
                })),
                Message::Output(written) => {
                    let key = (written.source.unwrap(), written.flags == IofTag::STDERR);
                    output.entry(key).or_default().extend(written.data);
                }
                _ => {}
            }
        }
        let (name, expected) = (&capture.name, &capture.expected);
        let list = |key: &str| expected[key].as_array().unwrap().clone();
        assert_eq!(
            json!(Vec::from_iter(hosts.values())),
            expected["daemon_hosts"],
            "{name}"
        );
        assert!(
            tails.iter().all(|&tail| expected["topology_tail"] == tail),
            "{name}"
        );
        assert_eq!(jobs, list("jobs"), "{name}");
        let states = states.iter().map(|(nspace, rank, state, exit)| json!({"nspace": nspace, "rank": rank, "state": state, "exit": exit}));
        assert_eq!(Vec::from_iter(states), list("proc_states"), "{name}");
        let texts = BTreeSet::from_iter(
            output
                .into_values()
                .map(|bytes| String::from_utf8(bytes).unwrap()),
        );
        let text = |entry: Value| entry["text"].as_str().unwrap().to_owned();
        assert_eq!(
            texts,
            list("output").into_iter().map(text).collect(),
            "{name}"
        );
    }
}

#[test]
fn a_lookup_that_finds_nothing_reads_alike_in_every_release() {
    let captures = reader::prrte()
        .into_iter()
        .filter(|capture| capture.name.ends_with("publish"));
    let misses = captures.map(|capture| {
        let is_miss = |message: &&Message| matches!(message, Message::DataReply(reply) if reply.status == Status::ERR_NOT_FOUND);
        at_mpirun(&capture).iter().filter(is_miss).count()
    });
    assert_eq!(Vec::from_iter(misses), [1, 1, 1]);
}

#[test]
fn the_radix_tree_explains_every_hop_but_a_callback_with_no_tree_spawn() {
    let mut others = Vec::new();
    for capture in reader::prrte() {
        let command = capture.expected["command"].as_str().unwrap();
        let radix = command
            .split(' ')
            .skip_while(|&word| word != "rml_base_radix")
            .nth(1);
        let tree = Tree::new(Module::Radix(radix.unwrap_or("64").parse().unwrap()), 100);
        for Hop { from, to, frame } in message_hops(&capture) {
            let next = tree.next_hop(Vpid(from.rank.0), Vpid(frame.header.destination.rank.0));
            if next != Some(Vpid(to.rank.0)) {
                others.push(format!("{} {}", capture.name, frame.header.tag));
            }
        }
    }
    assert_eq!(others, ["no-tree PRTED_CALLBACK"]);
}
