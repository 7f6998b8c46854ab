//! The server inside tokio, with no thread of its own.

use std::collections::HashMap;
use std::thread;
use std::time::{Duration, Instant};

use opal_dss::Bytes;
use opal_dss::pmix::{Rank, Value};
use opal_pmix::{Client, Event, Job, Node, NodeId, Options, Program, Server};
use tokio::io::unix::AsyncFd;

fn start(size: u32, set: impl Fn(&mut Options)) -> Server {
    let job = Job::new(
        [Program::new(["rank"], size)],
        [Node::new("node000", 0..size)],
    );
    let mut options = Options::default();
    set(&mut options);
    Server::start(job.unwrap(), NodeId(0), options).unwrap()
}

#[allow(unsafe_code, reason = "tokio has no safe way to watch a descriptor")]
fn watch(server: Server) -> AsyncFd<Server> {
    // SAFETY: a server keeps its descriptor for life, and this one is never replaced.
    unsafe { AsyncFd::register(server) }.unwrap()
}

/// Serves only when the descriptor or the deadline calls for it.
async fn serve_until(server: &mut AsyncFd<Server>, last: Event) {
    loop {
        let deadline = server.get_ref().deadline();
        tokio::select! {
            ready = server.readable() => ready.unwrap().clear_ready(),
            () = tokio::time::sleep_until(deadline.unwrap_or_else(Instant::now).into()), if deadline.is_some() => {}
        }
        if server
            .get_mut()
            .wait(Some(Duration::ZERO))
            .unwrap()
            .contains(&last)
        {
            return;
        }
    }
}

#[tokio::test]
async fn requests_longer_than_one_read_are_served_to_their_end() {
    // No time-out may come to the rescue.
    let server = start(1, |options| options.limits.hello_time = Duration::MAX);
    let environment = HashMap::<_, _>::from_iter(server.environment(Rank(0)).unwrap());
    let rank = thread::spawn(move || {
        let mut client = Client::connect_with(|name| environment.get(name).cloned()).unwrap();
        client
            .put("key", Value::from(Bytes::from(vec![7; 1 << 20])))
            .unwrap();
        client.commit().unwrap();
        client.fence().unwrap();
        client.finalize().unwrap();
    });
    let finalized = Event::Finalized { rank: Rank(0) };
    serve_until(&mut watch(server), finalized).await;
    rank.join().unwrap();
}

#[tokio::test]
async fn the_deadline_brings_a_time_out_and_the_events_of_other_calls() {
    let mut server = start(1, |options| {
        options.limits.connect_time = Duration::from_millis(1)
    });
    assert_eq!(server.deadline(), None);
    server.started(Rank(0), 1);
    let mut server = watch(server);
    serve_until(&mut server, Event::Late { rank: Rank(0) }).await;

    let mut other = Job::new([Program::new(["rank"], 1)], [Node::new("node000", [0])]).unwrap();
    other.join(server.get_ref().job());
    let mut other = Server::start(other, NodeId(0), Options::default()).unwrap();
    assert!(
        other
            .deadline()
            .is_some_and(|deadline| deadline <= Instant::now())
    );
    assert!(matches!(
        other.wait(Some(Duration::ZERO)).unwrap()[..],
        [Event::Send { .. }]
    ));
}

#[test]
fn the_launcher_can_state_the_cores() {
    let yields = |cores| {
        let variables = start(2, |options| options.cores = Some(cores)).environment(Rank(0));
        variables
            .unwrap()
            .contains(&("OMPI_MCA_mpi_oversubscribe", "1".into()))
    };
    assert_eq!([1, 2].map(yields), [true, false]);
}
