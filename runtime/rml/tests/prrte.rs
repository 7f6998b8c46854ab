//! Open MPI 5: the messages that no capture holds, and bad payloads.

#[path = "../../../tests/common/basics.rs"]
mod basics;

use basics::{MODES, packed};
use opal_dss::opal::{ExitCode, IofTag};
use opal_dss::pmix::{AllocDirective, Info, Nspace, Proc, Rank, Status, SupportFlags, Topology};
use opal_dss::prrte::ProcState;
use opal_dss::{Bytes, Int, Mode, Pack, Pid, Pmix, Size, Tail, Text};
use opal_rml::prrte::Tag;
use opal_rml::prrte::message::*;
use opal_rml::{Error, Limits, Version};

const LATEST: &str = "3.0.14";
const OPEN_MPI_6: &str = "5.0.0ompi-a1";

fn version(text: &str) -> Version {
    text.parse().unwrap()
}

fn daemon(rank: u32) -> Proc {
    Proc::new("prterun-head-7@0", rank)
}

fn job() -> Nspace {
    "prterun-head-7@1".into()
}

/// The bytes of one pack call for each part of a tuple, as a C program would make them.
fn calls(mode: Mode, calls: &impl Pack<Pmix>) -> Bytes {
    packed(Pmix, mode, calls).into()
}

fn decode(release: &str, tag: u32, payload: &[u8]) -> Result<Message, Error> {
    Message::decode(version(release), Tag(tag), payload, Limits::default())
}

#[track_caller]
fn check_layout<T: Pack<Pmix>>(
    release: &str,
    tag: u32,
    message: Message,
    layout: impl Fn(Mode) -> T,
) {
    assert_eq!(message.tag(), Tag(tag));
    for mode in MODES {
        let payload = calls(mode, &layout(mode));
        assert_eq!(message.encode(version(release), mode).unwrap(), payload);
        assert_eq!(decode(release, tag, &payload).unwrap(), message);
    }
}

#[track_caller]
fn check_refused(release: &str, message: Message, cause: &str) {
    let error = message
        .encode(version(release), Mode::Plain)
        .unwrap_err()
        .to_string();
    assert!(error.contains(cause), "{error}");
}

#[test]
fn commands() {
    let (a, b) = (Proc::new(job(), 0), Proc::new(job(), 1));
    let both = || vec![a.clone(), b.clone()];
    check_layout(
        LATEST,
        1,
        Message::Command(Command::Kill(Vec::new())),
        |_| 2u8,
    );
    check_layout(LATEST, 1, Message::Command(Command::Nothing), |_| 11u8);
    check_layout(LATEST, 1, Message::Command(Command::Halt), |_| 19u8);
    check_layout(LATEST, 1, Message::Command(Command::Abort(both())), |_| {
        (28u8, 2i32, &a, &b)
    });
    let set = Command::DefineSet {
        name: "pair".into(),
        members: both(),
    };
    check_layout(LATEST, 1, Message::Command(set), |_| {
        (50u8, "pair", 2i32, [&a, &b])
    });
    let unknown = Message::UnknownCommand {
        command: 22,
        arguments: Tail(Bytes::from_static(b"xy")),
    };
    check_layout(LATEST, 1, unknown, |_| {
        (22u8, Tail(Bytes::from_static(b"xy")))
    });
}

#[test]
fn news_of_processes_and_flow_control() {
    let (rank, pid) = (Rank(3), Pid(40));
    let ready = Plm::ReadyForDebugger {
        job: job(),
        procs: vec![Stopped { rank, pid }],
    };
    check_layout(LATEST, 5, Message::Plm(ready), |_| (5u8, job(), rank, pid));
    let failed = Launched {
        rank,
        pid,
        state: ProcState::FAILED_TO_START,
        exit_code: Some(ExitCode(-73)),
    };
    let launched = Plm::Launched {
        job: job(),
        procs: vec![failed],
    };
    check_layout(LATEST, 5, Message::Plm(launched), |_| {
        (6u8, job(), rank, pid, 53u32, -73i32)
    });
    let pause = Output {
        flags: IofTag::XOFF,
        source: None,
        data: Vec::new(),
    };
    check_layout(LATEST, 2, Message::Output(pause), |_| 0x2000u16);
}

#[test]
fn more_input_than_a_daemon_reads_is_decoded_but_not_encoded() {
    let input = |len| Input {
        flags: IofTag::STDIN,
        target: daemon(1),
        data: vec![7; len],
    };
    check_layout(LATEST, 3, Message::Input(input(4096)), |_| input(4096));
    check_refused(LATEST, Message::Input(input(4097)), "the limit is 4096");
    let payload = calls(Mode::Plain, &input(4097));
    assert_eq!(
        decode(LATEST, 3, &payload).unwrap(),
        Message::Input(input(4097))
    );
}

#[test]
fn requests_for_the_data_server_and_the_scheduler() {
    let (request, source, info) = (Int(4), daemon(1), Info::new("key", 1u8));
    let purge = DataRequest {
        request,
        operation: DataOperation::Purge(daemon(1)),
    };
    check_layout(LATEST, 27, Message::DataRequest(purge), |_| {
        (request, 4u8, &source)
    });

    let allocate = SchedulerRequest {
        command: 0,
        request,
        source: daemon(1),
        directive: Some(AllocDirective::NEW),
        session: None,
        infos: vec![info.clone()],
    };
    let control = SchedulerRequest {
        command: 1,
        directive: None,
        session: Some(9),
        infos: Vec::new(),
        ..allocate.clone()
    };
    check_layout(LATEST, 72, Message::SchedulerRequest(allocate), |_| {
        (0u8, request, &source, AllocDirective::NEW, Size(1), &info)
    });
    check_layout(LATEST, 72, Message::SchedulerRequest(control), |_| {
        (1u8, request, &source, 9u32, Size(0))
    });
}

#[test]
fn a_tool_is_told_of_in_the_layout_of_its_release() {
    let request = Int(4);
    let attached = |tool| Message::Plm(Plm::ToolAttached { request, tool });
    check_layout("3.0.11", 5, attached(None), |_| (4u8, request));
    let nameless = Tool {
        is_named: false,
        name: None,
        rank: Some(Rank(0)),
        command_line: Text::NULL,
        pid: Pid(9),
    };
    check_layout("3.0.12", 5, attached(Some(nameless)), |_| {
        (4u8, request, false, Rank(0), Text::NULL, Pid(9))
    });

    let accepted = |status, nspace| {
        Message::ToolAccepted(ToolAccepted {
            status,
            request,
            nspace,
        })
    };
    for release in ["3.0.11", "4.0.0"] {
        check_layout(release, 24, accepted(0, Some(job())), |_| {
            (0i32, job(), request)
        });
        check_refused(release, accepted(-1, None), "nspace");
    }
    for release in ["3.0.12rc1", "4.1.0", OPEN_MPI_6] {
        check_layout(release, 24, accepted(0, Some(job())), |_| {
            (0i32, request, job())
        });
        check_layout(release, 24, accepted(-1, None), |_| (-1i32, request));
    }
}

#[test]
fn not_found_has_the_number_of_its_release() {
    let miss = || {
        Message::DataReply(DataReply {
            request: Int(4),
            operation: 2,
            status: Status::ERR_NOT_FOUND,
            found: None,
        })
    };
    check_layout("3.0.8", 28, miss(), |_| (Int(4), 2u8, Int(-13)));
    check_layout("3.0.9", 28, miss(), |_| (Int(4), 2u8, Status(-46)));
}

#[test]
fn the_first_release_has_collectives_of_its_own() {
    let (signature, status, data) = (vec![daemon(1)], Status::SUCCESS, Tail::default());
    let part = LegacyAllgather {
        signature: signature.clone(),
        mode: 1,
        status,
        data: data.clone(),
    };
    check_layout("3.0.0", 33, Message::LegacyAllgather(part.clone()), |_| {
        (Size(1), daemon(1), 1i32, status)
    });
    let end = LegacyRelease {
        signature: signature.clone(),
        status,
        mode: 1,
        context_id: Some(7),
        data: data.clone(),
    };
    check_layout("3.0.0", 31, Message::LegacyRelease(end), |_| {
        (Size(1), daemon(1), 0i32, 1i32, 7u32)
    });

    check_refused("3.0.1", Message::LegacyAllgather(part), "another layout");
    check_refused(
        "3.0.0",
        Message::Allgather(Allgather {
            signature,
            directives: Vec::new(),
            data,
        }),
        "another layout",
    );
}

fn exit_order(compressed: bool, signature: Vec<Proc>) -> Message {
    Message::Xcast(Box::new(Xcast {
        compressed,
        signature,
        message: Message::Command(Command::Exit),
    }))
}

#[test]
fn an_xcast_of_prrte_4_has_no_signature() {
    check_layout("4.0.0", 15, exit_order(false, Vec::new()), |mode| {
        (false, calls(mode, &(1u32, 7u8)))
    });
    check_refused(
        "4.0.0",
        exit_order(false, vec![daemon(0)]),
        "another layout",
    );
}

#[test]
fn a_fence_of_prrte_4_has_no_byte_objects() {
    let (signature, info) = (vec![daemon(1)], Info::new("key", 1u8));
    let data = Tail(Bytes::from_static(b"xy"));
    let part = Allgather {
        signature: signature.clone(),
        directives: vec![info.clone()],
        data: data.clone(),
    };
    let end = |results| {
        let (signature, status, data) = (signature.clone(), Status(-24), data.clone());
        Message::Release(Release {
            signature,
            status,
            results,
            data,
        })
    };
    for release in ["4.0.0", "4.1.1", OPEN_MPI_6] {
        check_layout(release, 33, Message::Allgather(part.clone()), |_| {
            (Size(1), daemon(1), Size(1), &info, &data)
        });
        check_layout(release, 31, end(Vec::new()), |_| {
            (Size(1), daemon(1), -24i32, &data)
        });
        check_refused(release, end(vec![info.clone()]), "another layout");
    }
}

#[test]
fn a_log_of_prrte_4_1_is_numbered_and_answered() {
    let (request, status, info) = (Int(4), Status(-1), Info::new("pmix.log.stderr", "help"));
    let (source, data) = (daemon(1), vec![info.clone(), info.clone()]);
    let old = Message::Log(Log {
        source: source.clone(),
        data: data.clone(),
        directives: Vec::new(),
    });
    let new = Message::LogRequest(LogRequest {
        request,
        source,
        data,
        directives: Vec::new(),
    });
    for release in ["4.1.0", "4.1.1", OPEN_MPI_6] {
        check_layout(release, 65, new.clone(), |_| {
            (request, daemon(1), Size(2), [&info, &info], Size(0))
        });
        check_layout(
            release,
            66,
            Message::LogReply(LogReply { request, status }),
            |_| (request, status),
        );
        check_refused(release, old.clone(), "another layout");
    }
    check_layout("4.0.0", 65, old, |mode| {
        (
            daemon(1),
            Size(2),
            Size(0),
            calls(mode, &(&info, &info)),
            Bytes::new(),
        )
    });
    check_refused("4.0.0", new, "another layout");
}

#[test]
fn a_newer_release_is_named_and_not_read() {
    let exit = Message::Command(Command::Exit);
    let payload = exit.encode(version("4.1.1rc2"), Mode::Plain).unwrap();
    for release in ["4.1.2", "4.2.0", "5.0.0a1", "5.0.0"] {
        let cause = format!("version {release} is newer than PRRTE 4.1.1");
        check_refused(release, exit.clone(), &cause);
        let error = decode(release, 1, &payload).unwrap_err().to_string();
        assert!(error.contains(&cause), "{error}");
    }
}

fn with_tail(mode: Mode, tail: u8, calls: &impl Pack<Pmix>) -> Bytes {
    let format = opal_dss::Format::new(Pmix, mode).with_topology_tail(tail);
    format.to_vec(calls).unwrap().into()
}

fn topology(tail: u8) -> Topology {
    Topology {
        xml: "<topology/>".into(),
        support: SupportFlags(vec![1; tail.into()].into()),
    }
}

fn callback(rank: u32, topology: Option<Topology>) -> Callback {
    Callback {
        name: daemon(rank),
        uri: "uri".into(),
        host: "host".into(),
        aliases: Vec::new(),
        signature: "x:le".into(),
        compressed: topology.is_some(),
        topology,
        inventory: Some(vec![Info::new("key", 1u8)]),
    }
}

#[test]
fn a_topology_has_whatever_tail_reaches_to_its_end() {
    for tail in [0, 28, 32, 33, 64] {
        let report = TopologyReport {
            compressed: false,
            signature: "x:le".into(),
            topology: topology(tail),
            coprocessors: "mic0".into(),
            coprocessor_host: Text::NULL,
        };
        let layout = |mode| {
            (
                false,
                with_tail(mode, tail, &("x:le", topology(tail), "mic0", Text::NULL)),
            )
        };
        check_layout(LATEST, 62, Message::TopologyReport(report.into()), layout);

        let callbacks =
            Message::Callbacks(vec![callback(1, Some(topology(tail))), callback(3, None)]);
        let payload = callbacks.encode(version(LATEST), Mode::Plain).unwrap();
        assert_eq!(decode(LATEST, 10, &payload).unwrap(), callbacks);
    }
}

#[test]
fn topologies_come_from_daemon_1_or_from_all() {
    let of = |ranks: [(u32, bool); 2]| {
        Message::Callbacks(
            ranks
                .map(|(rank, has)| callback(rank, has.then(|| topology(33))))
                .into(),
        )
    };
    check_refused(
        LATEST,
        of([(2, true), (3, false)]),
        "daemon 1 sends a topology",
    );
    check_refused(
        LATEST,
        of([(1, false), (3, false)]),
        "daemon 1 sends a topology",
    );
    check_refused("3.0.10", of([(2, true), (3, true)]), "from PRRTE 3.0.11");
}

fn known_as(aliases: &[&str]) -> Message {
    let aliases = aliases.iter().copied().map(Text::from).collect();
    Message::Callbacks(vec![Callback {
        aliases,
        inventory: None,
        ..callback(2, None)
    }])
}

#[test]
fn the_aliases_of_prrte_4_1_are_one_string() {
    let opening = (daemon(2), "uri", "host");
    check_layout("4.0.0", 10, known_as(&["a", "b"]), |_| {
        (&opening, 2u8, "a", "b", "x:le", 0i8)
    });
    for release in ["4.1.0", OPEN_MPI_6] {
        check_layout(release, 10, known_as(&["a", "b"]), |_| {
            (&opening, "a,b", "x:le", 0i8)
        });
        check_layout(release, 10, known_as(&[]), |_| {
            (&opening, Text::NULL, "x:le", 0i8)
        });
        check_refused(release, known_as(&["a,b"]), "comma");
    }
}

#[test]
fn prrte_4_1_1_has_no_signature_and_never_asks_for_a_topology() {
    let plain = |rank, topology| Callback {
        signature: Text::NULL,
        compressed: false,
        inventory: None,
        ..callback(rank, topology)
    };
    let opening = |rank| (daemon(rank), "uri", "host", Text::NULL);
    let hardware = |mode| (false, with_tail(mode, 33, &topology(33)));
    let mixed = vec![plain(2, Some(topology(33))), plain(3, Some(topology(33)))];
    check_layout("4.1.1rc2", 10, Message::Callbacks(mixed), |mode| {
        (opening(2), hardware(mode), opening(3), hardware(mode))
    });
    let uniform = vec![plain(1, Some(topology(33))), plain(3, None)];
    check_layout("4.1.1", 10, Message::Callbacks(uniform), |mode| {
        (opening(1), hardware(mode), opening(3))
    });
    check_refused("4.1.1", known_as(&[]), "no signature");

    check_layout(
        OPEN_MPI_6,
        1,
        Message::Command(Command::ReportTopology),
        |_| 33u8,
    );
    check_refused(
        "4.1.1",
        Message::Command(Command::ReportTopology),
        "another layout",
    );
    let order = decode("4.1.1", 1, &calls(Mode::Plain, &33u8));
    assert!(matches!(order, Ok(Message::UnknownCommand { .. })));
    assert!(matches!(
        decode("4.1.1", 62, b""),
        Ok(Message::Unknown { .. })
    ));
}

fn node_map(name: &str, daemon: u32) -> Message {
    let node = |name: &str, aliases, daemon| Node {
        name: name.into(),
        aliases,
        daemon: Rank(daemon),
    };
    let nodes = vec![
        node("head", Text::NULL, 0),
        node(name, "b,c".into(), daemon),
    ];
    Message::NodeMap(NodeMap {
        mpirun_is_allocated: true,
        managed: false,
        nodes,
        compressed: [false; 3],
    })
}

#[test]
fn a_node_map_is_three_lists_in_either_byte_order() {
    let layout = |names: &'static [u8], daemons: [u8; 4]| {
        let lists =
            [names, b"PRTENONE;b,c\0", &[[0; 4], daemons].concat()].map(Bytes::copy_from_slice);
        let [names, aliases, daemons] = lists.map(|list| (false, list));
        (1u8, 0u8, names, aliases, daemons)
    };
    check_layout(LATEST, 64, node_map("a", 1), |_| {
        layout(b"head,a\0", 1u32.to_ne_bytes())
    });
    let swapped = calls(
        Mode::Plain,
        &layout(b"head,a\0", (1u32 << 24).to_ne_bytes()),
    );
    assert_eq!(decode(LATEST, 64, &swapped).unwrap(), node_map("a", 1));

    let error = decode(LATEST, 64, &calls(Mode::Plain, &layout(b"head\0", [0; 4]))).unwrap_err();
    assert!(
        error.to_string().contains("do not describe the same nodes"),
        "{error}"
    );
    check_refused(LATEST, node_map("a,b", 1), "separator");
    check_refused(LATEST, node_map("a", 1 << 24), "impossible daemon");
}

#[test]
fn a_compressed_part_is_checked_against_its_length_and_the_limit() {
    let order = exit_order(true, vec![daemon(0); 100]);
    let payload = order.encode(version(LATEST), Mode::Plain).unwrap();
    let (_, object): (bool, Bytes) = Pmix::PLAIN.from_slice(&payload).unwrap();
    let with_len = |len: [u8; 4]| {
        calls(
            Mode::Plain,
            &(true, Bytes::from([&len, &object[4..]].concat())),
        )
    };
    let len = u32::from_ne_bytes(object[..4].try_into().unwrap());

    assert_eq!(
        decode(LATEST, 15, &with_len(len.swap_bytes().to_ne_bytes())).unwrap(),
        order
    );
    let error = decode(LATEST, 15, &with_len((len + 1).to_ne_bytes())).unwrap_err();
    assert!(error.to_string().contains("does not inflate"), "{error}");
    let error = Message::decode(
        version(LATEST),
        Tag::XCAST,
        &payload,
        Limits::default().with_max_bytes(1000),
    );
    assert!(matches!(error, Err(Error::TooLarge { .. })));
}

#[test]
fn callbacks_that_are_far_larger_in_memory_count_against_the_limit() {
    let callback = [2, 2, 0, 2, 2, 0, 2, 0, 2, 0, 2, 0, 2, 0];
    let limits = Limits::default().with_max_bytes(10_000);
    let decode =
        |count| Message::decode(version("3.0.14"), Tag(10), &callback.repeat(count), limits);
    decode(10).unwrap();
    assert!(matches!(
        decode(500),
        Err(Error::TooLarge {
            what: "the callbacks",
            ..
        })
    ));
}

#[test]
fn a_fault_inside_an_xcast_has_its_offset_in_the_payload() {
    let inner = calls(Mode::Plain, &(Size(0), 1u32, 7u8, 0u8));
    let payload = calls(Mode::Plain, &(false, inner));
    let Err(Error::Payload {
        cause, inflated, ..
    }) = decode(LATEST, 15, &payload)
    else {
        panic!("it decodes");
    };
    assert_eq!(
        (cause.offset().unwrap(), inflated),
        (payload.len() - 2, false)
    );
}
