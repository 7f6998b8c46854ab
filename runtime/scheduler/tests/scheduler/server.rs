//! The server and its client, on a socket in a temporary directory.

use std::fs;
use std::io::Write;
use std::net::Shutdown;
use std::os::unix::net::UnixStream;
use std::path::PathBuf;
use std::thread::{self, JoinHandle};
use std::time::Duration;

use opal_dss::{Buffer, Bytes, Opal, Pack};
use scheduler::{
    Admin, Client, ClientError, Envelope, Error, Node, Progress, Quanta, Reply, Request, Seconds,
    Server,
};
use tempfile::TempDir;

use crate::support::{Rig, added, config, config_text, job, service};

/// Longer than any test, so that no node dies by itself.
const PATIENT: &str = "heartbeat_ms = 4_000_000_000";

struct Running {
    directory: TempDir,
    thread: JoinHandle<()>,
}

impl Running {
    fn new(settings: &str) -> Self {
        let directory = tempfile::tempdir().unwrap();
        let config = directory.path().join("config");
        fs::write(&config, config_text(settings, "")).unwrap();
        let server = Server::bind(&directory.path().join("socket"), Some(&config)).unwrap();
        Self {
            directory,
            thread: thread::spawn(|| server.run()),
        }
    }

    /// Started, with one machine of 4 GB, which job 1 fills.
    fn busy() -> (Self, Client) {
        let server = Self::new(PATIENT);
        let mut client = server.client("u");
        client.call(Request::Heartbeat(Node::new("n0", 4))).unwrap();
        client.call(Request::Admin(Admin::Start)).unwrap();
        client
            .call(Request::Submit(job(1, "u", "normal", 1)))
            .unwrap();
        assert_eq!(added(&client.schedule().unwrap()).len(), 4);
        (server, client)
    }

    fn path(&self, name: &str) -> PathBuf {
        self.directory.path().join(name)
    }

    fn client(&self, user: &str) -> Client {
        Client::connect(&self.path("socket"), user).unwrap()
    }

    fn raw(&self) -> UnixStream {
        UnixStream::connect(self.path("socket")).unwrap()
    }
}

fn failure(client: &mut Client, request: Request) -> Error {
    match client.call(request) {
        Err(ClientError::Failed(error)) => error,
        other => panic!("expected a refusal, got {other:?}"),
    }
}

fn packed(value: &impl Pack<Opal>) -> Vec<u8> {
    let mut buffer = Buffer::plain();
    buffer.pack(value).unwrap();
    buffer.as_bytes().to_vec()
}

fn envelope(request: Request) -> Vec<u8> {
    packed(&Envelope {
        user: "u".into(),
        credential: Bytes::new(),
        request,
    })
}

fn receive(stream: &UnixStream) -> Reply {
    let mut buffer = Buffer::plain();
    assert!(
        buffer.read_from(stream, 1 << 20).unwrap(),
        "the server hung up"
    );
    buffer.unpack().unwrap()
}

fn exchange(mut stream: &UnixStream, frame: &[u8]) -> Reply {
    stream
        .write_all(&[&(frame.len() as u32).to_be_bytes(), frame].concat())
        .unwrap();
    receive(stream)
}

fn is_bad_request(reply: &Reply, cause: &str) -> bool {
    matches!(reply, Reply::Failed(Error::BadRequest(message)) if message.contains(cause))
}

#[test]
fn signals_and_look_ups_cross_the_socket() {
    let (_server, mut client) = Running::busy();
    let id = 1.into();
    let record = client.job(id).unwrap().unwrap();
    assert!(record.time_per_item.0.is_nan());
    let share = *record.shares.keys().next().unwrap();

    let (took, time_per_item) = (Duration::new(3, 1), Seconds(1e-9 / 3.0));
    let progress = Progress {
        items_remaining: 7,
        time_per_item,
        investments: [(share, took)].into(),
    };
    for request in [
        Request::Initialized(id, share, took),
        Request::Progress(id, progress),
        Request::State(id, "running".into()),
        Request::Missed("n0".into(), 3),
    ] {
        assert_eq!(client.call(request).unwrap(), Reply::Done);
    }
    let record = client.job(id).unwrap().unwrap();
    assert_eq!(
        (record.items_remaining, record.time_per_item),
        (7, time_per_item)
    );
    assert_eq!(record.state.as_deref(), Some("running"));
    let held = record.shares[&share].clone();
    assert_eq!((held.initialization, held.investment), (Some(took), took));
    let machine = client.occupancy().unwrap().remove(0).machine;
    assert_eq!(machine.missed_heartbeats, 3);

    for (request, reply) in [
        (Request::Share(share), Reply::Share(Some(held))),
        (Request::Machine("n0".into()), Reply::Machine(Some(machine))),
        (
            Request::Class("high".into()),
            Reply::Class(config("", "").class("high").cloned()),
        ),
        (Request::Job(2.into()), Reply::Job(None)),
        (Request::ShareOrder(3), Reply::ShareOrder(Quanta(3))),
        (Request::Admin(Admin::SetRecovery(true)), Reply::Done),
        (
            Request::Status,
            Reply::Status {
                ready: false,
                must_recover: true,
            },
        ),
    ] {
        assert_eq!(client.call(request).unwrap(), reply);
    }
}

#[test]
fn a_refused_request_leaves_the_connection_good() {
    let (_server, mut client) = Running::busy();
    assert_eq!(
        failure(&mut client, Request::Submit(service(1, 1))),
        Error::DuplicateJob(1.into())
    );
    let vary = Request::Admin(Admin::VaryOff(vec!["x".into(), "n0".into()]));
    assert_eq!(
        failure(&mut client, vary),
        Error::UnknownMachines(vec!["x".into()])
    );
    let unpackable = client.call(Request::Machine("n\0".into()));
    assert!(matches!(unpackable, Err(ClientError::Message(_))));
    assert_eq!(client.load().unwrap().offline, 1);
}

#[test]
fn a_frame_that_does_not_decode_gets_an_error_and_changes_nothing() {
    let (server, mut bystander) = Running::busy();
    let before = bystander.occupancy().unwrap();
    let (stream, whole) = (server.raw(), envelope(Request::Complete(1.into())));
    let cuts = (0..whole.len()).map(|length| whole[..length].to_vec());
    for frame in cuts.chain([[&whole[..], &[0]].concat(), b"not DSS at all".to_vec()]) {
        let reply = exchange(&stream, &frame);
        assert!(is_bad_request(&reply, ""), "{frame:?} gave {reply:?}");
    }
    assert!(matches!(
        exchange(&stream, &envelope(Request::Schedule)),
        Reply::Update(_)
    ));
    assert_eq!(bystander.occupancy().unwrap(), before);
}

#[test]
fn a_job_with_any_byte_altered_is_answered_and_epochs_go_on() {
    let mut elsewhere = Rig::new(&[]);
    elsewhere.node_arrives(Node::new("far", 2)).unwrap();
    let recovery = Request::Recover(elsewhere.run([service(2, 1)]).jobs.into_values().collect());
    let (server, mut bystander) = Running::busy();
    let stream = server.raw();
    for whole in [Request::Submit(service(2, 1)), recovery].map(envelope) {
        for (at, byte) in (0..whole.len()).flat_map(|at| [(at, 0), (at, 0xff)]) {
            let mut frame = whole.clone();
            frame[at] = byte;
            exchange(&stream, &frame);
            let mut jobs = bystander.schedule().unwrap().jobs;
            assert!(jobs.remove(&1.into()).is_some());
            for id in jobs.into_keys() {
                bystander.call(Request::Complete(id)).unwrap();
            }
            bystander.schedule().unwrap();
        }
    }
}

#[test]
fn an_oversized_or_cut_frame_gets_an_error_and_a_stalled_one_holds_nobody_up() {
    let (server, mut bystander) = Running::busy();
    let (mut oversized, mut stalled) = (server.raw(), server.raw());
    stalled.write_all(&[0, 0, 0, 9, 1]).unwrap();
    oversized.write_all(&u32::MAX.to_be_bytes()).unwrap();
    assert!(is_bad_request(&receive(&oversized), "limit"));
    assert_eq!(bystander.load().unwrap().online, 1);

    stalled.shutdown(Shutdown::Write).unwrap();
    assert!(is_bad_request(
        &receive(&stalled),
        "expected 9 bytes, found 1"
    ));
    assert_eq!(bystander.load().unwrap().online, 1);
}

#[test]
fn a_newer_client_is_understood_as_far_as_possible() {
    #[derive(Pack)]
    #[dss(extensible, discard_unknown, dialect = opal)]
    struct NewEnvelope(String, Bytes, NewRequest, u64);

    #[derive(Pack)]
    #[dss(extensible, discard_unknown, dialect = opal)]
    enum NewRequest {
        Schedule {
            budget: Duration,
        },
        #[dss(id = 900)]
        Drain(String),
    }

    let (server, _) = Running::busy();
    let stream = server.raw();
    let ask = |request| {
        exchange(
            &stream,
            &packed(&NewEnvelope("u".into(), Bytes::new(), request, 7)),
        )
    };
    assert!(is_bad_request(
        &ask(NewRequest::Drain("n0".into())),
        "no operation 900"
    ));
    assert!(matches!(
        ask(NewRequest::Schedule {
            budget: Duration::ZERO
        }),
        Reply::Update(_)
    ));
}

#[test]
fn clients_at_once_lose_nothing() {
    let (server, mut client) = Running::busy();
    thread::scope(|scope| {
        for first in [100, 200, 300, 400] {
            let mut client = server.client("u");
            scope.spawn(move || {
                for id in first..first + 10 {
                    client.call(Request::Submit(service(id, 1))).unwrap();
                    client.schedule().unwrap();
                }
            });
        }
    });
    assert_eq!(client.schedule().unwrap().jobs.len(), 41);
}

#[test]
fn a_bad_configuration_leaves_the_old_one_and_a_good_one_keeps_the_work() {
    let (server, mut client) = Running::busy();
    let reconfigure = Request::Admin(Admin::Reconfigure);
    let before = client.schedule().unwrap();
    fs::write(server.path("config"), "quantum_gb = 'big'").unwrap();
    assert!(matches!(
        failure(&mut client, reconfigure.clone()),
        Error::Config(_)
    ));
    assert_eq!(client.schedule().unwrap(), before);

    fs::write(
        server.path("config"),
        config_text(&format!("{PATIENT}\ndefaults.items = 3"), ""),
    )
    .unwrap();
    client.call(reconfigure).unwrap();
    assert_eq!(client.defaults().unwrap().items, 3);
    assert_eq!(client.schedule().unwrap(), before);
}

#[test]
fn reconfiguring_does_not_start_a_server_that_has_yet_to_recover() {
    let server = Running::new(PATIENT);
    let mut client = server.client("u");
    client.call(Request::Admin(Admin::Reconfigure)).unwrap();
    assert_eq!(failure(&mut client, Request::Schedule), Error::NotReady);
}

#[test]
fn the_watchdog_starts_the_scheduler_and_buries_a_silent_node() {
    let server = Running::new("heartbeat_ms = 20");
    let mut client = server.client("u");
    client.call(Request::Heartbeat(Node::new("n0", 4))).unwrap();
    let buried = (0..6000).any(|_| {
        thread::sleep(Duration::from_millis(20));
        client.load().is_ok_and(|load| load.dead == 1)
    });
    assert!(buried);
}

#[test]
fn only_an_administrator_shuts_the_server_down() {
    let server = Running::new(&format!("{PATIENT}\nadmins.ops = 'sesame'"));
    let shutdown = Request::Admin(Admin::Shutdown);
    for (user, credential) in [("ops", ""), ("ops", "sesamE"), ("u", "sesame")] {
        let mut client = server.client(user).with_credential(credential);
        assert_eq!(
            failure(&mut client, shutdown.clone()),
            Error::Forbidden(user.into())
        );
    }
    let mut bystander = server.client("u");
    bystander.defaults().unwrap();

    server
        .client("ops")
        .with_credential("sesame")
        .call(shutdown)
        .unwrap();
    let socket = server.path("socket");
    server.thread.join().unwrap();
    assert!(!socket.exists());
    assert!(matches!(bystander.defaults(), Err(ClientError::Io(_))));
}

#[test]
fn a_live_socket_or_another_file_is_not_replaced() {
    let server = Running::new(PATIENT);
    assert!(Server::bind(&server.path("socket"), None).is_err());
    server.client("u").defaults().unwrap();
    assert!(Server::bind(&server.path("config"), None).is_err());
    assert!(server.path("config").is_file());
}
