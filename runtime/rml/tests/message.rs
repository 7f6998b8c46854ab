//! The messages that no capture holds, and bad payloads.

#[path = "../../../tests/common/basics.rs"]
mod basics;
mod support;

use basics::{MODES, packed};
use opal_dss::opal::{
    DaemonCmd, ExitCode, IofTag, Job, JobId, Node, Proc, ProcState, RmlTag, Signature, Status,
    Topology, Value, Vpid,
};
use opal_dss::{Buffer, Bytes, Int, Mode, Opal, Pack, Pid, Size, Tail, Text};
use opal_rml::orte::message::{
    Callback, Command, Contact, DaemonFailed, DataOperation, DataRange, DataRequest, Help, Input,
    JobReport, Launch, LaunchResponse, LegacyContact, Message, Nested, NodeMap, Output, Plm,
    ProcReport, Reply, RunningJob, Wireup, Xcast,
};
use opal_rml::orte::{Client, Uri};
use opal_rml::{Error, Limits, Options, Version};
use support::daemon;

const JOB: JobId = JobId::new(0x4663, 1);

/// The bytes of one pack call for each part of a tuple, as a C program would make them.
fn calls(mode: Mode, calls: &impl Pack) -> Bytes {
    packed(Opal, mode, calls).into()
}

fn decode(tag: RmlTag, payload: &[u8]) -> Result<Message, Error> {
    Message::decode(Version::OPEN_MPI_4, tag, payload, Limits::default())
}

#[track_caller]
fn check_layout(tag: u32, message: Message, layout: &impl Pack) {
    assert_eq!(message.tag(), RmlTag(tag));
    for mode in MODES {
        assert_eq!(
            message.encode(Version::OPEN_MPI_4, mode).unwrap(),
            calls(mode, layout)
        );
    }
    check_round_trip(&message);
}

#[track_caller]
fn check_round_trip(message: &Message) {
    for mode in MODES {
        assert_eq!(
            &decode(
                message.tag(),
                &message.encode(Version::OPEN_MPI_4, mode).unwrap()
            )
            .unwrap(),
            message
        );
    }
}

fn xcast(compressed: bool, message: Message) -> Message {
    Message::Xcast(
        Xcast {
            compressed,
            signature: Signature::default(),
            message,
        }
        .into(),
    )
}

fn opaque(tag: u32, payload: impl Into<Bytes>) -> Message {
    Message::Unknown {
        tag: RmlTag(tag),
        payload: Tail(payload.into()),
    }
}

fn uri(vpid: u32) -> Uri {
    Uri::new(daemon(vpid), ([127, 0, 0, 1], 5).into())
}

fn callback(vpid: u32, aliases: Option<Vec<Text>>) -> Callback {
    Callback {
        contact: Contact::from(&uri(vpid)),
        host: "node".into(),
        aliases,
        signature: "1N:le".into(),
        topology: (vpid == 1).then(|| Topology {
            xml: "x".repeat(600).into(),
            ..Topology::default()
        }),
        compressed: vpid == 1,
    }
}

fn launch(wireup: Wireup) -> Launch {
    let node_map = NodeMap {
        mpirun_is_allocated: true,
        managed: false,
        slots: "2[1]".into(),
        slots_given: "2[1]".into(),
        topology_runs: Text::NULL,
        topologies: None,
        wireup,
    };
    Launch {
        node_regex: "a,b@0(2)".into(),
        node_map: Some(node_map),
        running_jobs: None,
        job: Job::new(JOB),
        procs_per_node: Some("1(2)".into()),
        instant_on: Some(vec![Value::new("key", 1u32)]),
    }
}

#[test]
fn commands_have_their_layouts() {
    let command = Message::Command;
    check_layout(1, command(Command::Halt), &DaemonCmd(19));
    check_layout(1, command(Command::Kill(vec![])), &DaemonCmd(2));
    let two = Command::Kill(vec![daemon(1), daemon(2)]);
    check_layout(1, command(two), &(DaemonCmd(2), daemon(1), daemon(2)));
    check_layout(
        1,
        command(Command::NodeInfo("a".into())),
        &(DaemonCmd(15), "a"),
    );
    check_layout(
        1,
        command(Command::Spawn(Job::new(JOB).into())),
        &(DaemonCmd(17), Job::new(JOB)),
    );
    let launch = launch(Wireup::Contacts(vec![]));
    check_layout(
        1,
        command(Command::DvmLaunch(launch.clone().into())),
        &(DaemonCmd(30), launch),
    );
}

#[test]
fn only_commands_with_no_variant_are_unknown() {
    for number in 0..=u8::MAX {
        let payload = calls(Mode::Plain, &DaemonCmd(number));
        let error = opal_dss::Reader::plain(&payload).unpack::<Command>().err();
        let has_none = error.is_some_and(|error| error.to_string().contains("has no variant"));
        let is_unknown = matches!(
            decode(RmlTag::DAEMON, &payload),
            Ok(Message::UnknownCommand { .. })
        );
        // Only Open MPI 3.1 has command 5.
        assert_eq!(is_unknown, has_none || number == 5, "{number}");
    }
}

#[test]
fn the_rarer_tags_have_their_layouts() {
    let control = |flags, source, subscriber| {
        Message::Output(Output {
            flags: IofTag(flags),
            source,
            subscriber,
            data: vec![],
        })
    };
    let (a, b) = (daemon(1), daemon(2));
    check_layout(2, control(0x1000, None, None), &IofTag(0x1000));
    check_layout(2, control(0x2000, None, None), &IofTag(0x2000));
    check_layout(
        2,
        control(0x4002, Some(a), Some(b)),
        &(IofTag(0x4002), a, b),
    );
    check_layout(2, control(0x8002, Some(a), None), &(IofTag(0x8002), a));

    let response = LaunchResponse {
        status: Status(-13),
        job: JOB,
        request: None,
    };
    check_layout(6, Message::LaunchResponse(response), &(-13i32, JOB));
    let failed = DaemonFailed {
        daemon: Vpid(3),
        wait_status: Int(256),
    };
    check_layout(12, Message::DaemonFailed(failed), &(Vpid(3), Int(256)));
    let help = Help {
        file: "f".into(),
        topic: "t".into(),
        text: None,
    };
    check_layout(36, Message::Help(help), &("f", "t", 0i8));

    let request = |operation| {
        Message::DataRequest(DataRequest {
            request: Int(7),
            operation,
        })
    };
    check_layout(27, request(DataOperation::Purge(a)), &(Int(7), 4u8, a));
    let (range, keys, values) = (DataRange::SESSION, vec!["k".into()], vec![]);
    let unpublish = DataOperation::Unpublish {
        owner: a,
        range,
        keys,
        values,
    };
    check_layout(27, request(unpublish), &(Int(7), 3u8, a, Int(4), 1u32, "k"));
}

#[test]
fn stack_traces_go_back_to_the_bytes_that_open_mpi_sent() {
    let payload = [
        &b"\0\0\0\x01\x0f\0\0\0\0\0\0\0\x67\0\0\0\x01\x7b\x4a\0\x01\0\0\0\x01"[..],
        b"\0\0\0\x01\0\0\0\x08node002\0\0\0\0\x01\x0e\0\0\0\x15\0\0\0\x01\0\0\0\x3a",
        b"Failed to find \"gstack\" on node002 to obtain stack traces\0",
    ]
    .concat();
    let message = decode(RmlTag::STACK_TRACE, &payload).unwrap();
    assert!(matches!(&message, Message::StackTraces(stacks) if stacks.traces[0].0.pid == Pid(21)));
    assert_eq!(
        message.encode(Version::OPEN_MPI_4, Mode::Plain).unwrap(),
        payload
    );
    check_round_trip(&message);
}

#[test]
fn either_wireup_is_recognised() {
    let legacy = LegacyContact {
        name: daemon(0),
        uri: uri(0).to_string().into(),
    };
    let mut wireups = vec![Wireup::Legacy(vec![legacy])];
    for extra in 0..10 {
        let mut contact = Contact::from(&uri(0));
        contact.values.extend(vec![
            Value::new("pmix.srvr.uri", "1.0;tcp4://127.0.0.1:6");
            extra
        ]);
        wireups.push(Wireup::Contacts(vec![contact]));
    }
    for wireup in wireups {
        assert_eq!(wireup.uris(), [uri(0)]);
        check_round_trip(&Message::Command(Command::Launch(launch(wireup).into())));
    }
}

#[test]
fn aliases_are_recognised_without_a_flag() {
    for aliases in [
        None,
        Some(vec![]),
        Some(vec!["a".into()]),
        Some(vec!["b".into(); 255]),
    ] {
        let records = [2, 1, 3].map(|vpid| callback(vpid, aliases.clone()));
        check_round_trip(&Message::Callbacks(records.into()));
    }
}

#[test]
fn what_is_not_understood_is_kept() {
    check_round_trip(&opaque(77, &b"\xffanything"[..]));
    check_round_trip(&xcast(true, opaque(77, &b"\xffanything"[..])));
    let arguments = Tail(Bytes::from_static(b"rest"));
    check_round_trip(&Message::UnknownCommand {
        command: DaemonCmd(31),
        arguments,
    });

    let inner = xcast(false, Message::WarmUp);
    let nested = decode(
        RmlTag::XCAST,
        &xcast(false, inner.clone())
            .encode(Version::OPEN_MPI_4, Mode::Plain)
            .unwrap(),
    );
    assert_eq!(
        nested.unwrap(),
        xcast(
            false,
            opaque(15, inner.encode(Version::OPEN_MPI_4, Mode::Plain).unwrap())
        )
    );
}

#[test]
fn a_reply_is_read_by_its_query() {
    let limits = Limits::default();
    for mode in MODES {
        let payload = calls(mode, &(1i32, Job::new(JOB)));
        assert_eq!(
            decode(RmlTag::TOOL, &payload).unwrap(),
            opaque(26, payload.clone())
        );
        let reply = Reply::decode(&Command::JobInfo(JOB), &payload, limits).unwrap();
        assert_eq!(reply, Reply::Jobs(vec![Job::new(JOB)]));
        assert_eq!(
            Message::Reply(reply)
                .encode(Version::OPEN_MPI_4, mode)
                .unwrap(),
            payload
        );
        assert!(Reply::decode(&Command::Contact, &payload, limits).is_err());
    }
    let no_such_rank = Command::ProcInfo {
        job: JOB,
        vpid: Vpid(99),
    };
    assert_eq!(
        Reply::decode(&no_such_rank, &[], limits).unwrap(),
        Reply::Procs(vec![])
    );
    assert!(matches!(
        Reply::decode(&Command::Exit, &[], limits),
        Err(Error::BadRequest { .. })
    ));
}

#[test]
fn what_would_be_misread_is_not_written() {
    let states = |jobs| Message::Plm(Plm::ProcStates(jobs));
    let open = JobReport {
        job: JOB,
        procs: vec![],
        terminated: false,
    };
    let (state, exit_code) = (ProcState::RUNNING, ExitCode(0));
    let invalid = ProcReport {
        vpid: Vpid::INVALID,
        pid: Pid(1),
        state,
        exit_code,
    };
    let callbacks = |record| Message::Callbacks(vec![record]);
    let no_text = Launch {
        procs_per_node: None,
        ..launch(Wireup::Contacts(vec![]))
    };
    for (message, complaint) in [
        (
            states(vec![open.clone(), open.clone()]),
            "only the last job's list",
        ),
        (
            states(vec![JobReport {
                procs: vec![invalid],
                ..open
            }]),
            "would end the list",
        ),
        (
            callbacks(Callback {
                topology: None,
                ..callback(1, None)
            }),
            "daemon 1 sends a topology",
        ),
        (
            callbacks(Callback {
                signature: Text::NULL,
                ..callback(2, None)
            }),
            "callbacks[0].signature",
        ),
        (
            callbacks(callback(2, Some(vec![Text::NULL; 256]))),
            "256 does not fit",
        ),
        (
            Message::Command(Command::Launch(no_text.into())),
            "procs_per_node",
        ),
        (
            Message::Output(Output::new(IofTag::XON, daemon(1), vec![])),
            "output.source",
        ),
    ] {
        let error = message
            .encode(Version::OPEN_MPI_4, Mode::Plain)
            .unwrap_err()
            .to_string();
        assert!(error.contains(complaint), "{error}");
    }
}

#[test]
fn a_fault_has_its_place() {
    let left_over = decode(RmlTag::DAEMON, &calls(Mode::Plain, &(DaemonCmd::EXIT, 1u8)));
    assert_eq!(
        left_over.unwrap_err().to_string(),
        "bad payload: 5 bytes are left over, at byte 5"
    );

    let short = xcast(true, opaque(12, calls(Mode::Plain, &Vpid(3))));
    let error = decode(
        RmlTag::XCAST,
        &short.encode(Version::OPEN_MPI_4, Mode::Plain).unwrap(),
    )
    .unwrap_err();
    let Error::Payload {
        cause,
        inflated: true,
        ..
    } = error
    else {
        panic!("{error}")
    };
    assert_eq!(
        (&*cause.path(), cause.offset().unwrap()),
        ("daemon_failed.wait_status", 33)
    );
}

#[test]
fn a_zlib_stream_has_to_be_what_it_announces() {
    let payload = xcast(true, opaque(77, vec![0; 1000]))
        .encode(Version::OPEN_MPI_4, Mode::Plain)
        .unwrap();
    let mut reader = opal_dss::Reader::plain(&payload);
    let (_, Size(deflated), Size(inflated)): (i8, _, _) = reader.unpack().unwrap();
    let stream = reader.unpack_slice_bytes().unwrap();
    let mut damaged = stream.to_vec();
    *damaged.last_mut().unwrap() ^= 1;

    for (deflated, inflated, stream, complaint) in [
        (deflated + 1, inflated, stream, "bytes, not the"),
        (deflated, inflated - 1, stream, "does not inflate to"),
        (deflated, inflated + 1, stream, "does not inflate to"),
        (deflated, inflated, &damaged, "is damaged"),
        (
            deflated - 2,
            inflated,
            &stream[..stream.len() - 2],
            "is damaged",
        ),
        (deflated, (256 << 20) + 1, stream, "the limit is 268435456"),
        (deflated, u64::MAX, stream, "the limit is 268435456"),
    ] {
        let mut buffer = Buffer::plain();
        buffer.pack(&(1i8, Size(deflated), Size(inflated))).unwrap();
        buffer.pack_slice(stream).unwrap();
        let error = decode(RmlTag::XCAST, buffer.as_bytes())
            .unwrap_err()
            .to_string();
        assert!(error.contains(complaint), "{error}");
    }
}

#[test]
fn the_compressed_parts_of_a_message_share_one_limit() {
    let decode = |records| {
        let payload = Message::Callbacks(vec![callback(1, None); records])
            .encode(Version::OPEN_MPI_4, Mode::Plain);
        let limits = Limits::default().with_max_bytes(1000);
        Message::decode(
            Version::OPEN_MPI_4,
            RmlTag::ORTED_CALLBACK,
            &payload.unwrap(),
            limits,
        )
    };
    assert!(decode(1).is_ok());
    assert!(matches!(decode(2), Err(Error::TooLarge { .. })));
}

#[cfg(feature = "serde")]
#[test]
fn a_message_serializes() {
    let message = xcast(
        false,
        Message::Command(Command::Signal {
            job: JobId(1),
            signal: 10,
        }),
    );
    let json = serde_json::to_value(&message).unwrap();
    let expected = serde_json::json!({ "command": { "signal": { "job": 1, "signal": 10 } } });
    assert_eq!(json["xcast"]["message"], expected);
}

#[test]
fn mpirun_acknowledges_a_closed_subscription_with_no_data() {
    check_layout(
        3,
        Message::OutputClosed(daemon(2)),
        &(IofTag::CLOSE, daemon(2)),
    );
}

#[test]
fn open_mpi_3_counts_its_running_jobs_and_keeps_them_in_one_buffer() {
    let (version, mut running) = ("3.1.6".parse().unwrap(), Job::new(JOB));
    running.set_num_procs(2);
    let launch = Launch {
        node_regex: Text::NULL,
        node_map: None,
        running_jobs: Some(vec![Nested(RunningJob {
            job: running.clone(),
            daemons: vec![Vpid(1), Vpid(2)],
        })]),
        job: Job::new(JOB),
        procs_per_node: Some("1".into()),
        instant_on: None,
    };
    let message = Message::Command(Command::Launch(launch.clone().into()));
    for mode in MODES {
        let jobs = Buffer::from_bytes(Opal, mode, calls(mode, &(&running, Vpid(1), Vpid(2))));
        let layout = (
            DaemonCmd::ADD_LOCAL_PROCS,
            Text::NULL,
            0i8,
            1i8,
            1i32,
            jobs,
            &launch.job,
            "1",
        );
        let payload = message.encode(version, mode).unwrap();
        assert_eq!(payload, calls(mode, &layout));
        let read = Message::decode(version, RmlTag::DAEMON, &payload, Limits::default());
        assert_eq!(read.unwrap(), message);
    }

    let instant_on = Launch {
        instant_on: Some(Vec::new()),
        ..launch
    };
    let error = Message::Command(Command::Launch(instant_on.into())).encode(version, Mode::Plain);
    assert!(error.unwrap_err().to_string().contains("instant_on"));
}

#[test]
fn command_5_is_a_tree_spawn_only_in_open_mpi_3() {
    let spawn = Message::Command(Command::TreeSpawn("/opt".into()));
    let payload = spawn.encode("3.1.0".parse().unwrap(), Mode::Plain).unwrap();
    assert_eq!(payload, calls(Mode::Plain, &(DaemonCmd(5), "/opt")));
    assert!(matches!(
        decode(RmlTag::DAEMON, &payload),
        Ok(Message::UnknownCommand { .. })
    ));
    assert!(
        spawn
            .encode(Version::OPEN_MPI_4, Mode::Plain)
            .unwrap_err()
            .to_string()
            .contains("only Open MPI 3.1")
    );
}

#[test]
fn a_reply_has_no_field_that_was_not_sent() {
    let node = Node {
        name: "a".into(),
        slots: 4,
        ..Node::default()
    };
    let proc = Proc {
        pid: Pid(7),
        ..Proc::default()
    };
    let (nodes, procs) = (
        Command::NodeInfo(Text::NULL),
        Command::ProcInfo {
            job: JOB,
            vpid: Vpid(0),
        },
    );
    for mode in MODES {
        let shown = |query, payload: Bytes| {
            let reply = Reply::decode(query, &payload, Limits::default()).unwrap();
            assert_eq!(
                Message::Reply(reply.clone())
                    .encode(Version::OPEN_MPI_4, mode)
                    .unwrap(),
                payload
            );
            format!("{reply:?}")
        };
        let node = shown(&nodes, calls(mode, &(1i32, &node)));
        assert!(
            node.contains("num_procs") && !node.contains("slots"),
            "{node}"
        );
        let proc = shown(&procs, calls(mode, &(1i32, &proc, Pid(7), "a")));
        assert_eq!(proc.matches(" pid: ").count(), 1, "{proc}");
        assert!(proc.contains(" pid: Pid(7)"), "{proc}");
    }
}

#[test]
fn more_forwarded_data_than_a_daemon_reads_is_decoded_but_not_encoded() {
    let both = |len| {
        let (target, data) = (daemon(1), vec![7; len]);
        let output = Output::new(IofTag::STDOUT, target, data.clone());
        let input = Input {
            flags: IofTag::STDIN,
            target,
            data,
        };
        [
            (calls(Mode::Plain, &output), Message::Output(output)),
            (calls(Mode::Plain, &input), Message::Input(input)),
        ]
    };
    for (payload, message) in both(4096) {
        assert_eq!(
            message.encode(Version::OPEN_MPI_4, Mode::Plain).unwrap(),
            payload
        );
    }
    for (payload, message) in both(4097) {
        assert_eq!(decode(message.tag(), &payload).unwrap(), message);
        for message in [xcast(false, message.clone()), message] {
            assert_eq!(
                message
                    .encode(Version::OPEN_MPI_4, Mode::Plain)
                    .unwrap_err()
                    .to_string(),
                "the forwarded data of one message would take 4097 bytes, and the limit is 4096"
            );
        }
    }
}

#[test]
fn a_newer_release_is_named_and_not_read() {
    let version = "5.0.0".parse().unwrap();
    let options = Options::default().with_version(version);
    for error in [
        Message::decode(version, Message::WarmUp.tag(), &[], Limits::default()).unwrap_err(),
        Message::WarmUp.encode(version, Mode::Plain).unwrap_err(),
        Client::connect(&Uri::new(daemon(0), ([127, 0, 0, 1], 0).into()), options).unwrap_err(),
    ] {
        assert_eq!(
            error.to_string(),
            "version 5.0.0 is newer than Open MPI 4.1, the last whose messages are known here"
        );
    }
}
