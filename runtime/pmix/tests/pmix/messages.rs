//! The layouts that no capture has, and damaged streams.

use opal_dss::pmix::{Command, Info, Proc, Status};
use opal_dss::{Pmix, Size};
use opal_pmix::Uri;
use opal_pmix::message::{
    Body, Conversation, Group, Hello, Message, Reply, Request, Side, Tag, Wire, command_name,
};

fn hello(version: &str) -> Hello {
    let mut hello = Hello::of_rank(Proc::new("job", 0));
    hello.version = version.into();
    hello
}

fn wire(version: &str) -> Wire {
    hello(version).wire().unwrap()
}

#[test]
fn a_group_s_reply_follows_the_client_s_release() {
    let (member, mut group) = (Proc::new("job", 0), Group::default());
    (group.members, group.context) = (vec![member.clone()], Some(Size(9)));
    let reply = Reply::from(Body::Group(group));
    let (ok, one, id) = (Status::SUCCESS, Size(1), Size(9));
    for (version, calls) in [
        ("4.2.3", Pmix::PLAIN.to_vec(&(ok, id))),
        ("4.2.4rc1", Pmix::PLAIN.to_vec(&(ok, one, &member, id))),
        ("5.0.8", Pmix::PLAIN.to_vec(&(ok, one, &member, id))),
        ("6.0.0", Pmix::PLAIN.to_vec(&(ok, one, &member, true, id))),
    ] {
        let bytes = calls.unwrap();
        assert_eq!(reply.encode(wire(version)).unwrap(), bytes, "{version}");
        let read = Reply::decode(wire(version), Command(24), &bytes).unwrap();
        assert!(matches!(read.body, Some(Body::Group(group)) if group.context == Some(id)));
    }
}

#[test]
fn an_old_group_destruct_has_no_members() {
    let request = |procs| Request::GroupDestruct {
        name: "g".into(),
        procs,
        infos: Vec::new(),
    };
    let bytes = Pmix::PLAIN.to_vec(&(Command(28), "g", Size(0))).unwrap();
    assert_eq!(
        Request::decode(wire("4.2.2"), &bytes).unwrap(),
        request(Vec::new())
    );
    assert_eq!(request(Vec::new()).encode(wire("4.2.2")).unwrap(), bytes);
    assert!(
        request(vec![Proc::default()])
            .encode(wire("4.2.2"))
            .is_err()
    );
}

#[test]
fn commands_and_event_codes_have_names() {
    assert_eq!(command_name(Command(36)), "req_sysinfo");
    assert_eq!(
        [-64, -147, -159].map(|code| Status(code).to_string()),
        ["ERR_NOT_AVAILABLE", "MODEL_DECLARED", "GROUP_INVITED"]
    );
}

#[test]
fn other_commands_are_kept_as_bytes() {
    let (wire, bytes) = (
        wire("5.0.8"),
        Pmix::PLAIN.to_vec(&(Command(38), "job")).unwrap(),
    );
    let request = Request::decode(wire, &bytes).unwrap();
    assert!(matches!(
        request,
        Request::Other {
            command: Command(38),
            ..
        }
    ));
    assert_eq!(request.encode(wire).unwrap(), bytes);

    let bytes = Pmix::PLAIN.to_vec(&(Status::SUCCESS, "node0")).unwrap();
    let reply = Reply::decode(wire, Command(38), &bytes).unwrap();
    assert!(matches!(reply.body, Some(Body::Bytes(_))));
    assert_eq!(reply.encode(wire).unwrap(), bytes);
}

#[test]
fn a_hello_may_come_from_a_32_bit_or_a_big_endian_machine() {
    let sent = hello("5.0.8").encode().unwrap();
    let body = &sent[sent.iter().position(|&byte| byte == b'n').unwrap()..];
    let len = body.len() as u32;
    for (len, padding) in [(len.to_be_bytes(), &[0; 4][..]), (len.to_le_bytes(), &[])] {
        let (mut conversation, bytes) = (
            Conversation::default(),
            [&[0xff; 8], &len[..], padding, body].concat(),
        );
        assert!(Hello::starts(&bytes));
        assert!(matches!(
            conversation.push(Side::Client, &bytes)[0].message,
            Ok(Message::Hello(_))
        ));
        assert_eq!(
            conversation
                .wire()
                .unwrap()
                .frame(Tag(101), &[])
                .unwrap()
                .len(),
            12 + padding.len()
        );
    }
}

#[test]
fn a_gap_in_a_body_spoils_one_message_and_a_gap_in_a_header_all_later_ones() {
    let wire = wire("5.0.8");
    let request = Request::Publish {
        uid: 0,
        infos: vec![Info::new("key", "a value of some length")],
    };
    let frame = wire
        .frame(Tag(101), &request.encode(wire).unwrap())
        .unwrap();
    let mut conversation = Conversation::default();
    conversation.push(Side::Client, &hello("5.0.8").encode().unwrap());

    conversation.push(Side::Client, &frame[..20]);
    let spoilt = conversation.skip(Side::Client, 10).unwrap();
    assert_eq!(
        (spoilt.command, spoilt.message.unwrap_err().to_string()),
        (Some(Command(6)), "10 bytes were not captured".into())
    );
    let found = conversation.push(Side::Client, &[&frame[30..], &frame].concat());
    assert!(
        matches!(&found[..], [only] if *only.message.as_ref().unwrap() == Message::Request(request))
    );

    let lost = conversation.skip(Side::Client, 10).unwrap();
    assert!(
        lost.message
            .unwrap_err()
            .to_string()
            .contains("nothing more is read")
    );
    assert!(conversation.push(Side::Client, &frame).is_empty());
}

#[test]
fn uris_read_and_print() {
    for text in [
        "prterun-node000-23@0.0;tcp4://127.0.0.1:50753",
        "a.b.7;tcp6://[::1]:9",
    ] {
        assert_eq!(text.parse::<Uri>().unwrap().to_string(), text);
    }
    for text in [
        "",
        "job;tcp4://127.0.0.1:1",
        "job.0;tcp://127.0.0.1:1",
        "job.0;tcp4://127.0.0.1",
    ] {
        assert!(
            text.parse::<Uri>()
                .unwrap_err()
                .to_string()
                .contains("is not a PMIx URI")
        );
    }
}
