//! The server in a process that is short of file descriptors.
//!
//! The limit holds for the whole process, so these tests have a program of their own and take turns.

#![cfg(target_os = "linux")]

use std::fs::{self, File};
use std::io::Write;
use std::net::TcpStream;
use std::sync::{Mutex, MutexGuard, PoisonError};

use opal_dss::pmix::Proc;
use opal_pmix::message::{Hello, Request, Tag};
use opal_pmix::{Event, Job, Node, NodeId, Options, Program, Rank, Result, Server, Uri};
use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};
use tempfile::TempDir;

fn take_turn() -> MutexGuard<'static, ()> {
    static TURN: Mutex<()> = Mutex::new(());
    let limit = Rlimit {
        current: Some(128),
        ..getrlimit(Resource::Nofile)
    };
    setrlimit(Resource::Nofile, limit).unwrap();
    TURN.lock().unwrap_or_else(PoisonError::into_inner)
}

fn use_up_descriptors() -> Vec<File> {
    std::iter::from_fn(|| File::open("/dev/null").ok()).collect()
}

fn start(parent: &TempDir) -> Result<Server> {
    let job = Job::new([Program::new(["rank"], 2)], [Node::new("node000", 0..2)])?;
    let mut options = Options::default();
    options.temp_dir = parent.path().into();
    Server::start(job, NodeId(0), options)
}

fn variable(server: &Server, name: &str) -> String {
    let mut variables = server.environment(Rank(0)).unwrap().into_iter();
    variables.find(|(theirs, _)| *theirs == name).unwrap().1
}

fn connect(server: &Server) -> TcpStream {
    let uri: Uri = variable(server, "PMIX_SERVER_URI41").parse().unwrap();
    TcpStream::connect(uri.address()).unwrap()
}

fn hello(server: &Server, rank: u32) -> Hello {
    Hello::of_rank(Proc::new(server.job().name().clone(), rank))
}

fn greet(server: &Server, rank: u32) -> TcpStream {
    let mut socket = connect(server);
    socket
        .write_all(&hello(server, rank).encode().unwrap())
        .unwrap();
    socket
}

fn connected(rank: u32) -> [Event; 1] {
    [Event::Connected { rank: Rank(rank) }]
}

#[test]
fn ranks_are_served_while_another_cannot_be_accepted() {
    let (_turn, parent) = (take_turn(), TempDir::new().unwrap());
    let mut server = start(&parent).unwrap();
    let mut first = greet(&server, 0);
    assert_eq!(server.wait(None).unwrap(), connected(0));
    let (_second, files) = (greet(&server, 1), use_up_descriptors());
    let error = server.wait(None).unwrap_err().to_string();
    assert!(
        error.starts_with("cannot accept a rank's connection: Too many open files"),
        "{error}"
    );

    let wire = hello(&server, 0).wire().unwrap();
    let finalize = wire.frame(Tag::FIRST_REQUEST, &Request::Finalize.encode(wire).unwrap());
    first.write_all(&finalize.unwrap()).unwrap();
    let events = (0..1_000_000).find_map(|_| server.wait(None).ok());
    assert_eq!(events.unwrap(), [Event::Finalized { rank: Rank(0) }]);
    drop(files);
    assert_eq!(server.wait(None).unwrap(), connected(1));
}

#[test]
fn a_silent_connection_is_closed_to_let_a_rank_in() {
    let (_turn, parent) = (take_turn(), TempDir::new().unwrap());
    let mut server = start(&parent).unwrap();
    let (_silent, _first) = (connect(&server), greet(&server, 0));
    assert_eq!(server.wait(None).unwrap(), connected(0));
    let (_second, _files) = (greet(&server, 1), use_up_descriptors());
    let events = server.wait(None).unwrap();
    assert!(
        matches!(&events[..], [Event::Refused { reason }] if reason.contains("Too many open files")),
        "{events:?}"
    );
    assert_eq!(server.wait(None).unwrap(), connected(1));
}

#[test]
fn the_job_s_files_are_deleted_with_no_descriptor_to_spare() {
    let (_turn, parent) = (take_turn(), TempDir::new().unwrap());
    let endings: [fn(Server); 2] = [|server| server.close().unwrap(), drop];
    for end in endings {
        let server = start(&parent).unwrap();
        fs::create_dir_all(variable(&server, "OMPI_FILE_LOCATION") + "/a/b/c/d").unwrap();
        let files = use_up_descriptors();
        end(server);
        drop(files);
        assert_eq!(fs::read_dir(&parent).unwrap().count(), 0);
    }
}

#[test]
fn a_server_that_cannot_start_says_why_and_leaves_nothing() {
    let (_turn, parent) = (take_turn(), TempDir::new().unwrap());
    let mut files = use_up_descriptors();
    while let Err(error) = start(&parent) {
        assert!(error.to_string().contains("Too many open files"), "{error}");
        files.pop().unwrap();
        assert_eq!(fs::read_dir(&parent).unwrap().count(), 0);
    }
}
