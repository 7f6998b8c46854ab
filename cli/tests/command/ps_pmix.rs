//! `dss ps` against a stand-in that answers as a captured mpirun 5.0.11 did. `.ci/releases` runs the real one.

use std::io::{Read, Write};
use std::net::TcpListener;
use std::thread::{self, JoinHandle};

use insta::assert_snapshot;
use opal_dss::pmix::{Info, Rank};
use opal_pmix::message::{Conversation, Message, Request, Side};

use crate::packets::segments_of;
use crate::run::dss;

/// Serves one tool, and returns its URI. The thread fails if the tool says anything that mpirun has not seen.
fn mpirun() -> (String, JoinHandle<()>) {
    let (mut recorded, segments) = (Conversation::default(), segments_of("pmix/ompi5-tool.pcap"));
    let side = |from| {
        if from == segments[0].from {
            Side::Client
        } else {
            Side::Server
        }
    };
    let script = Vec::from_iter(
        segments
            .iter()
            .flat_map(|segment| recorded.push(side(segment.from), &segment.data)),
    );

    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let uri = format!(
        "prterun-node000-23@0.0;tcp4://{}",
        listener.local_addr().unwrap()
    );
    let serve = move || {
        let (mut socket, mut live, mut room) = (
            listener.accept().unwrap().0,
            Conversation::default(),
            [0; 4096],
        );
        let mut last = None;
        while let len @ 1.. = socket.read(&mut room).unwrap() {
            for seen in live.push(Side::Client, &room[..len]) {
                let message = last.insert(seen.message.unwrap());
                let answer = if let Message::Hello(hello) = message {
                    // Without these a real mpirun crashes, or never exits.
                    let infos = hello.infos().unwrap();
                    assert!(infos.iter().any(|info| info.key == "pmix.cmd.line"));
                    assert!(infos.contains(&Info::new("pmix.nspace", "prterun-node000-23@0")));
                    assert!(infos.contains(&Info::new("pmix.rank", Rank::INVALID)));
                    script[1].bytes.to_vec()
                } else {
                    let asked = script
                        .iter()
                        .position(|old| old.message.as_ref().unwrap() == message)
                        .unwrap();
                    live.wire()
                        .unwrap()
                        .frame(seen.tag.unwrap(), &script[asked + 1].bytes[16..])
                        .unwrap()
                };
                socket.write_all(&answer).unwrap();
            }
        }
        assert_eq!(last, Some(Message::Request(Request::Finalize)));
    };
    (uri, thread::spawn(serve))
}

#[test]
fn the_jobs_of_open_mpi_5_are_listed_without_the_tool_itself() {
    for option in ["", "--json"] {
        let (uri, server) = mpirun();
        assert_snapshot!(
            dss(&format!("ps --timeout 300 --uri {uri} {option}"))
                .ok()
                .text()
        );
        server.join().unwrap();
    }
}

#[test]
fn a_server_that_a_tool_would_harm_is_not_even_connected_to() {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    listener.set_nonblocking(true).unwrap();
    let address = listener.local_addr().unwrap();
    for (name, cause) in [
        ("2068643840.0", "crashes when a tool connects"),
        ("prterun-node000-23@0.1", "is the PMIx server of a daemon"),
    ] {
        dss(&format!("ps --uri {name};tcp4://{address}")).fails(1, cause);
    }
    assert!(listener.accept().is_err());
}

#[cfg(unix)]
#[test]
fn the_server_is_found_by_its_session_directory_with_or_without_mpirun_s_own_uri() {
    let base = tempfile::tempdir().unwrap();
    let ps = |arguments: &[&str]| {
        let mut command = std::process::Command::new(crate::run::DSS);
        command.args(["ps", "--timeout", "300"]).args(arguments);
        let output = command
            .env_clear()
            .env("TMPDIR", base.path())
            .output()
            .unwrap();
        String::from_utf8([output.stdout, output.stderr].concat()).unwrap()
    };
    let reported = ["--uri", "prterun-node000-23@0.0;tcp://192.0.2.1:1:24"];
    assert!(ps(&reported).contains("answers only on its own node"));

    let folder = base.path().join("ompi.23");
    std::fs::create_dir(&folder).unwrap();
    let daemon = format!(
        "other@0.1;tcp4://127.0.0.1:1\n5.0.8\n{}\n",
        std::os::unix::process::parent_id()
    );
    std::fs::write(folder.join("pmix.node000.tool.24"), daemon).unwrap();
    for arguments in [&reported[..], &[]] {
        let (uri, server) = mpirun();
        for name in [
            "pmix.node000.tool.23",
            "pmix.node000.tool.prterun-node000-23@0",
        ] {
            std::fs::write(
                folder.join(name),
                format!("{uri}\n5.0.8\n{}\n0:0\n", std::process::id()),
            )
            .unwrap();
        }
        assert!(ps(arguments).contains("/idle"));
        server.join().unwrap();
    }
}
