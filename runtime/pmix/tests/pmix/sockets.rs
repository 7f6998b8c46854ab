//! The server and the client over real sockets, and the server's files.

use std::collections::HashMap;
use std::io::{Read, Write};
use std::net::{Ipv4Addr, TcpListener, TcpStream};
use std::os::unix::fs::{MetadataExt, symlink};
use std::path::{Path, PathBuf};
use std::time::Duration;
use std::{fs, thread};

use opal_dss::Bytes;
use opal_dss::pmix::{Info, Proc, Rank};
use opal_pmix::message::{Hello, Request, Tag};
use opal_pmix::{
    Client, Ending, Error, Event, Job, Node, NodeId, Options, Program, Server, Tool, Uri,
};

type Environment = HashMap<&'static str, String>;

fn start(size: u32) -> Server {
    let job = Job::new(
        [Program::new(["rank"], size)],
        [Node::new("node000", 0..size)],
    );
    Server::start(job.unwrap(), NodeId(0), Options::default()).unwrap()
}

fn environment(server: &Server, rank: u32) -> Environment {
    server
        .environment(Rank(rank))
        .unwrap()
        .into_iter()
        .collect()
}

fn uri(server: &Server) -> Uri {
    environment(server, 0)["PMIX_SERVER_URI41"].parse().unwrap()
}

fn connect(environment: &Environment) -> Result<Client, Error> {
    Client::connect_with(|name| environment.get(name).cloned())
}

/// Serves until `work` is done, and returns the events.
fn serve_during(server: &mut Server, work: impl FnOnce() + Send) -> Vec<Event> {
    thread::scope(|scope| {
        let (worker, mut events) = (scope.spawn(work), Vec::new());
        while !worker.is_finished() {
            events.extend(server.wait(Some(Duration::from_millis(5))).unwrap());
        }
        events
    })
}

/// Connects as a rank and sends requests, but reads nothing.
fn send_raw(server: &Server, rank: u32, requests: &[Request]) -> TcpStream {
    let hello = Hello::of_rank(Proc::new(server.job().name().clone(), rank));
    let mut socket = TcpStream::connect(uri(server).address()).unwrap();
    socket.set_nodelay(true).unwrap();
    socket
        .write_all(&[hello.encode().unwrap(), frames(requests)].concat())
        .unwrap();
    socket
}

fn frames(requests: &[Request]) -> Vec<u8> {
    let wire = Hello::of_rank(Proc::new("any", 0)).wire().unwrap();
    let frame = |request: &Request| {
        wire.frame(Tag(101), &request.encode(wire).unwrap())
            .unwrap()
    };
    requests.iter().flat_map(frame).collect()
}

fn clean_up(path: &Path) -> Request {
    Request::JobControl {
        procs: Vec::new(),
        infos: vec![Info::new("pmix.reg.cleanup", path.to_str().unwrap())],
    }
}

#[test]
fn clients_of_each_coding_and_mode_exchange_large_values() {
    let mut server = start(4);
    assert_eq!(uri(&server).address().ip(), Ipv4Addr::LOCALHOST);
    let environments = [0, 1, 2, 3].map(|rank| {
        let mut environment = environment(&server, rank);
        environment.retain(|&name, _| rank & 1 == 0 || name != "PMIX_SERVER_URI41");
        environment.extend((rank & 2 != 0).then(|| {
            (
                "PMIX_BFROP_BUFFER_TYPE",
                "PMIX_BFROP_BUFFER_FULLY_DESC".into(),
            )
        }));
        environment
    });
    // More than a socket takes at once.
    let card = |rank: Rank| Bytes::from(vec![rank.0 as u8; 6 << 20]);
    let run = |environment| {
        let mut client = connect(environment).unwrap();
        let next = Rank((client.rank().0 + 1) % client.size());
        assert!(client.put("pmixer", 1u8).is_err() && client.put("nul", "\0").is_err());
        client.put("card", card(client.rank())).unwrap();
        client
            .put(&format!("of {}", client.rank()), client.rank())
            .unwrap();
        client.commit().unwrap();
        client.fence().unwrap();
        assert!(client.get(next, "card").unwrap() == Some(card(next).into()));
        assert_eq!(client.get(next, "other").unwrap(), None);
        assert_eq!(
            client.get(next, "pmix.hname").unwrap(),
            Some("node000".into())
        );
        for rank in [next, Rank::WILDCARD] {
            assert_eq!(
                client.get(rank, "pmix.app.size").unwrap(),
                Some(4u32.into())
            );
        }
        let key = format!("of {next}");
        assert_eq!(client.get(Rank::UNDEF, &key).unwrap(), Some(next.into()));
        client.finalize().unwrap();
    };
    let events = serve_during(&mut server, || {
        thread::scope(|scope| {
            environments
                .iter()
                .for_each(|environment| _ = scope.spawn(|| run(environment)))
        });
    });
    assert_eq!(
        events
            .iter()
            .filter(|event| matches!(event, Event::Finalized { .. }))
            .count(),
        4
    );
}

#[test]
fn clients_that_stall_die_or_send_rubbish_hold_up_nobody() {
    let mut server = start(4);
    let (address, healthy) = (uri(&server).address(), environment(&server, 0));
    let get = Request::Get {
        nspace: server.job().name().0.clone(),
        rank: Rank(0),
        infos: Vec::new(),
        key: None,
    };
    let _deaf = send_raw(&server, 1, &vec![get; 30]);
    let mut stalled = send_raw(&server, 2, &[]);
    stalled.write_all(&[0; 7]).unwrap();
    let mut dying = send_raw(&server, 3, &[]);
    let events = serve_during(&mut server, || {
        dying.read_exact(&mut [0; 8]).unwrap();
        drop(dying);
        let _silent = TcpStream::connect(address).unwrap();
        let mut rubbish = TcpStream::connect(address).unwrap();
        rubbish.write_all(b"GET / HTTP/1.1\r\n").unwrap();
        assert_eq!(rubbish.read(&mut [0]).unwrap(), 0);

        let mut client = connect(&healthy).unwrap();
        client.put("card", Bytes::from(vec![0; 1 << 20])).unwrap();
        client.commit().unwrap();
        assert_eq!(
            client.fence().unwrap_err().to_string(),
            "the PMIx server answered fence with ERR_UNREACH"
        );
        client.finalize().unwrap();
    });
    let lost = events
        .iter()
        .filter(|event| matches!(event, Event::Lost { .. }));
    assert_eq!(
        Vec::from_iter(lost.map(Event::to_string)),
        ["rank 3 was lost: it closed the connection"]
    );
    assert!(events.contains(&Event::FenceFailed { missing: Rank(3) }));
}

#[test]
fn a_socket_that_was_closed_before_its_owner_was_known_is_not_believed() {
    let mut server = start(1);
    let abort = Request::Abort {
        code: 9.into(),
        text: "".into(),
        procs: Vec::new(),
    };
    drop(send_raw(&server, 0, &[abort]));
    let reason = "it was closed before its owner was known".into();
    assert_eq!(server.wait(None).unwrap(), [Event::Refused { reason }]);
}

#[test]
fn the_last_requests_of_a_rank_are_served_after_its_end() {
    let mut server = start(2);
    let [mut exiting, mut killed] = [0, 1].map(|rank| {
        let socket = send_raw(&server, rank, &[]);
        assert_eq!(
            server.wait(None).unwrap(),
            [Event::Connected { rank: Rank(rank) }]
        );
        socket
    });
    exiting.write_all(&frames(&[Request::Finalize])).unwrap();
    assert_eq!(server.exited(Rank(0)), Some(Ending::Finalized));

    let file = tempfile::NamedTempFile::new_in("/dev/shm").unwrap();
    killed.write_all(&frames(&[clean_up(file.path())])).unwrap();
    server.close().unwrap();
    assert!(!file.path().exists());
}

#[test]
fn a_launcher_that_keeps_to_one_processor_counts_all_for_its_ranks() {
    use rustix::thread::{CpuSet, sched_getaffinity, sched_getcpu, sched_setaffinity};

    let (count, mut one) = (sched_getaffinity(None).unwrap().count(), CpuSet::new());
    one.set(sched_getcpu());
    let is_oversubscribed =
        |size| environment(&start(size), 0).contains_key("OMPI_MCA_mpi_oversubscribe");
    let pinned = move || {
        sched_setaffinity(None, &one).unwrap();
        assert_eq!(
            [count, CpuSet::MAX_CPU as u32 + 1].map(is_oversubscribed),
            [false, true]
        );
        assert_eq!(sched_getaffinity(None).unwrap().count(), 1);
    };
    thread::spawn(pinned).join().unwrap();
}

#[test]
fn a_waker_ends_a_wait() {
    let mut server = start(1);
    let waker = server.waker();
    thread::spawn(|| waker.wake());
    assert_eq!(server.wait(None).unwrap(), []);
}

#[test]
fn a_client_and_a_tool_say_why_they_cannot_connect() {
    let mut server = start(1);
    let (mut environment, uri) = (environment(&server, 0), uri(&server));
    serve_during(&mut server, || {
        environment.insert("PMIX_NAMESPACE", "guess".into());
        let error = connect(&environment).unwrap_err();
        assert!(error.to_string().contains("turned this rank away"));
        assert!(matches!(
            Tool::connect(&uri, Duration::MAX),
            Err(Error::Refused { .. })
        ));
        environment.clear();
        assert!(
            connect(&environment)
                .unwrap_err()
                .to_string()
                .starts_with("PMIX_NAMESPACE is not set")
        );
    });
    let silent = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).unwrap();
    let uri = format!("mpirun@0.0;tcp4://{}", silent.local_addr().unwrap());
    let error = Tool::connect(&uri.parse().unwrap(), Duration::from_millis(200)).unwrap_err();
    assert!(error.to_string().contains("timed out"));
}

#[test]
fn clean_up_deletes_the_job_s_files_and_nothing_else() {
    let outside = tempfile::tempdir().unwrap();
    let precious = outside.path().join("precious");
    fs::write(&precious, "").unwrap();
    let shared = |prefix: &str| {
        tempfile::Builder::new()
            .prefix(prefix)
            .tempfile_in("/dev/shm")
            .unwrap()
            .into_temp_path()
    };
    let (older, to_rename) = (shared("older"), shared("to-rename"));

    let mut server = start(1);
    let directory = PathBuf::from(&environment(&server, 0)["OMPI_MCA_orte_tmpdir_base"]);
    assert_eq!(directory.metadata().unwrap().mode() & 0o777, 0o700);
    let [own, unnamed, link, renamed] = ["own", "unnamed", "link", "renamed"].map(shared);
    fs::rename(&to_rename, &renamed).unwrap();
    fs::remove_file(&link).unwrap();
    symlink(&precious, &link).unwrap();
    symlink(outside.path(), directory.join("door")).unwrap();

    let through_the_door = directory.join("door/precious");
    let named: [&Path; 6] = [&older, &own, &link, &renamed, &through_the_door, &precious];
    let _rank = send_raw(
        &server,
        0,
        &[&named.map(clean_up)[..], &[Request::Finalize]].concat(),
    );
    while !server
        .wait(None)
        .unwrap()
        .contains(&Event::Finalized { rank: Rank(0) })
    {}
    server.close().unwrap();

    let exists = |path: &Path| path.symlink_metadata().is_ok();
    assert_eq!([&*directory, &own, &link].map(exists), [false; 3]);
    assert_eq!(
        [&*precious, &older, &renamed, &unnamed].map(exists),
        [true; 4]
    );
}
