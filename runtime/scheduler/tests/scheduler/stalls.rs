//! More stalled clients than the server has file descriptors.

use std::io::Write;
use std::os::unix::net::UnixStream;
use std::path::Path;

use opal_dss::{Buffer, Bytes};
use scheduler::{Admin, Client, Envelope, Node, Request};

use crate::daemon::Daemon;

const DESCRIPTORS: usize = 32;

fn connect(directory: &Path) -> Client {
    Client::connect(&directory.join("scheduler.sock"), "u").unwrap()
}

fn heartbeat(client: &mut Client, name: &str) {
    client.call(Request::Heartbeat(Node::new(name, 8))).unwrap();
}

#[test]
fn stalled_clients_give_way_and_an_idle_orchestrator_keeps_its_connection() {
    let directory = tempfile::tempdir().unwrap();
    let _daemon = Daemon::after(directory.path(), &format!("ulimit -n {DESCRIPTORS}"));
    let mut orchestrator = connect(directory.path());
    orchestrator.call(Request::Admin(Admin::Start)).unwrap();
    // The reply about these machines is more than a socket holds.
    for number in 0..2000 {
        heartbeat(&mut orchestrator, &format!("{number:0255}"));
    }
    let (mut envelope, mut large_query) = (Buffer::plain(), Vec::new());
    let query = Envelope {
        user: "u".into(),
        credential: Bytes::new(),
        request: Request::Occupancy,
    };
    envelope.pack(&query).unwrap();
    envelope.write_to(&mut large_query, 1 << 20).unwrap();

    for sent in [&[][..], &[0, 0, 1, 0, 7], &large_query] {
        let _stalled = [(); DESCRIPTORS].map(|()| {
            let mut stream = UnixStream::connect(directory.path().join("scheduler.sock")).unwrap();
            stream.write_all(sent).unwrap();
            stream
        });
        heartbeat(&mut connect(directory.path()), "new");
        heartbeat(&mut orchestrator, "old");
    }
}

#[test]
fn clients_that_never_hang_up_give_way() {
    let directory = tempfile::tempdir().unwrap();
    let _daemon = Daemon::after(directory.path(), &format!("ulimit -n {DESCRIPTORS}"));
    let _idle = [(); 2 * DESCRIPTORS].map(|()| {
        let mut client = connect(directory.path());
        heartbeat(&mut client, "n1");
        client
    });
}
