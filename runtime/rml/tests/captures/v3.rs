//! Open MPI 3.1.

use opal_dss::Mode;
use opal_dss::opal::RmlTag;
use opal_rml::frame::{Handshake, Kind};
use opal_rml::orte::message::{Command, DataOperation, DataRange, Message};
use opal_rml::{Limits, Version};

use crate::reader;

/// The messages out of their envelopes. Each has encoded to the payload that it came in.
fn messages(name: &str, version: &str) -> Vec<Message> {
    let (version, mut messages): (Version, _) = (version.parse().unwrap(), Vec::new());
    for frame in reader::v3(name).into_iter().map(|hop| hop.frame) {
        if frame.header.kind == Kind::Ident {
            Handshake::decode(&frame.payload)
                .unwrap()
                .check_for(version)
                .unwrap();
            continue;
        }
        let decode =
            |payload: &[u8]| Message::decode(version, frame.header.tag, payload, Limits::default());
        let message = decode(&frame.payload).unwrap();
        let payload = message.encode(version, Mode::Plain).unwrap();
        assert!(
            payload == frame.payload || is_compressed(&message),
            "{message:?}"
        );
        assert_eq!(decode(&payload).unwrap(), message);
        messages.push(match message {
            Message::Xcast(xcast) => xcast.message,
            message => message,
        });
    }
    let is_opaque = |message: &&Message| {
        matches!(
            message,
            Message::Unknown { .. } | Message::UnknownCommand { .. }
        )
    };
    assert_eq!(messages.iter().find(is_opaque), None);
    messages
}

/// Two compressors need not agree.
fn is_compressed(message: &Message) -> bool {
    match message {
        Message::Xcast(xcast) => xcast.compressed,
        Message::Callbacks(callbacks) => callbacks.iter().any(|callback| callback.compressed),
        _ => false,
    }
}

#[test]
fn a_plain_launch_has_a_tree_spawn_and_its_job() {
    for version in ["3.1.0", "3.1.4"] {
        let messages = messages(&format!("plain-{version}"), version);
        assert_eq!(messages.len(), 15);
        let (mut spawns, mut jobs) = (0, Vec::new());
        for message in messages {
            match message {
                Message::Command(Command::TreeSpawn(_)) => spawns += 1,
                Message::Command(Command::Launch(launch)) => {
                    jobs.push(format!(
                        "{} x {}",
                        launch.job.num_procs(),
                        launch.job.apps[0].app
                    ));
                }
                _ => {}
            }
        }
        assert_eq!((spawns, jobs), (2, vec!["2 x hostname".to_owned(); 2]));
    }
}

#[test]
fn a_spawn_publishes_in_a_range_of_four_bytes() {
    let messages = messages("spawn-3.1.4", "3.1.4");
    let requests = messages
        .iter()
        .filter(|message| message.tag() == RmlTag::DATA_SERVER);
    let ranges = Vec::from_iter(requests.filter_map(|message| match message {
        Message::DataRequest(request) => match request.operation {
            DataOperation::Publish { range, .. } | DataOperation::Lookup { range, .. } => {
                Some(range)
            }
            _ => None,
        },
        _ => None,
    }));
    assert!(
        !ranges.is_empty() && ranges.iter().all(|&range| range == DataRange::SESSION),
        "{ranges:?}"
    );
}
