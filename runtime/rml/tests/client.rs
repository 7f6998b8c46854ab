//! The client against a scripted mpirun. `tests/interop/mpirun` in the repository has the real one.

mod support;

use std::cell::RefCell;
use std::net::TcpListener;
use std::thread::{self, JoinHandle};
use std::time::Duration;

use opal_dss::opal::{Job, JobId, JobState, Proc, ProcessName, Status, Value};
use opal_dss::{Coding, Int, Mode, Opal};
use opal_rml::orte::message::{
    Command, DataOperation, DataReply, DataRequest, Message, Published, Reply,
};
use opal_rml::orte::{self, Client, Uri};
use opal_rml::{Error, Limits, Options, Version};
use support::daemon;

const JOB: JobId = JobId::new(0x4663, 1);

/// A peer that answers what is in its `mode`, and in the end gives all that it got.
fn serve(
    name: ProcessName,
    mode: Mode,
    answer: impl Fn(&Message) -> Vec<Message> + Send + 'static,
) -> (Uri, JoinHandle<Vec<(Mode, Message)>>) {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let uri = Uri::new(name, listener.local_addr().unwrap());
    let peer = thread::spawn(move || {
        let stream = listener.accept().unwrap().0;
        let mut connection = orte::accept(name, stream, Options::default()).unwrap();
        assert_ne!(connection.peer().jobid.family(), name.jobid.family());
        let mut received = Vec::new();
        while let Ok(frame) = connection.receive() {
            let request = Message::decode(
                Version::OPEN_MPI_4,
                frame.header.tag,
                &frame.payload,
                Limits::default(),
            );
            let (request, its_mode) =
                (request.unwrap(), Opal::detect_mode(&frame.payload).unwrap());
            for message in answer(&request).iter().filter(|_| its_mode == mode) {
                connection
                    .send(
                        &message
                            .to_frame(name, connection.peer(), Version::OPEN_MPI_4, mode)
                            .unwrap(),
                    )
                    .unwrap();
            }
            received.push((its_mode, request));
        }
        received
    });
    (uri, peer)
}

/// Knows one job besides the daemons'.
fn mpirun(request: &Message) -> Vec<Message> {
    let jobs = vec![Job::new(JOB), Job::new(daemon(0).jobid)];
    match request {
        Message::Command(Command::JobInfo(_)) => {
            vec![Message::WarmUp, Message::Reply(Reply::Jobs(jobs))]
        }
        _ => vec![],
    }
}

/// A data server that answers every request with `status`, and finds nothing.
fn failing_with(status: Status) -> impl Fn(&Message) -> Vec<Message> {
    move |message| match *message {
        Message::DataRequest(DataRequest { request, .. }) => {
            vec![Message::DataReply(DataReply {
                request,
                status,
                found: vec![],
            })]
        }
        _ => vec![],
    }
}

fn connect(uri: &Uri) -> Client {
    Client::connect(uri, Options::default()).unwrap()
}

fn is_job_query((_, message): &(Mode, Message)) -> bool {
    *message == Message::Command(Command::JobInfo(JobId::WILDCARD))
}

#[test]
fn a_command_is_sent_once_in_the_mode_of_mpirun() {
    for mode in [Mode::Plain, Mode::Described] {
        let (uri, peer) = serve(daemon(0), mode, mpirun);
        connect(&uri).end_job(JOB).unwrap();

        let mut received = peer.join().unwrap();
        received.retain(|request| !is_job_query(request));
        assert_eq!(received, [(mode, Message::Command(Command::EndJob(JOB)))]);
    }
}

#[test]
fn requests_that_could_harm_or_hang_are_not_sent() {
    let (uri, peer) = serve(daemon(0), Mode::Plain, mpirun);
    let mut client = connect(&uri);
    assert!(
        client
            .jobs()
            .unwrap()
            .iter()
            .map(|job| job.jobid)
            .eq([daemon(0).jobid, JOB])
    );
    assert!(matches!(
        client.procs(JobId(7)),
        Err(Error::UnknownJob { .. })
    ));
    assert!(matches!(
        client.end_job(JobId::WILDCARD),
        Err(Error::UnknownJob { .. })
    ));
    for error in [
        client.end_job(daemon(0).jobid).unwrap_err(),
        client.publish("pmix.euid", "0").unwrap_err(),
    ] {
        assert!(matches!(error, Error::BadRequest { .. }), "{error}");
    }
    drop(client);
    assert!(peer.join().unwrap().iter().all(is_job_query));
}

#[test]
fn a_job_shows_no_procs_since_their_pids_are_not_sent() {
    let mut job = Job::new(JOB);
    job.set_procs([Proc::default(), Proc::default()]);
    let (uri, _peer) = serve(daemon(0), Mode::Plain, move |_| {
        vec![Message::Reply(Reply::Jobs(vec![job.clone()]))]
    });
    let jobs = connect(&uri).jobs().unwrap();
    assert_eq!((jobs[0].num_procs(), jobs[0].procs()), (2, &[][..]));
}

#[test]
fn a_daemon_is_not_taken_for_mpirun() {
    let (uri, peer) = serve(daemon(1), Mode::Plain, mpirun);
    assert!(matches!(
        connect(&uri).jobs(),
        Err(Error::BadRequest { .. })
    ));
    assert_eq!(peer.join().unwrap(), []);
}

#[test]
fn a_refusal_names_its_cause() {
    let (uri, _peer) = serve(daemon(0), Mode::Plain, failing_with(Status::ERR_BAD_PARAM));
    let error = connect(&uri).lookup("ocean").unwrap_err();
    assert_eq!(
        error.to_string(),
        "the peer refused the lookup: ERR_BAD_PARAM"
    );
}

/// A data server. Like the real one, it keeps every value that it is given for a name. `rival`
/// publishes just before the client's first value arrives.
fn data_server(rival: Option<Published>) -> impl Fn(&Message) -> Vec<Message> {
    let state = RefCell::new((rival, Vec::new()));
    move |message| {
        let Message::DataRequest(DataRequest { request, operation }) = message.clone() else {
            panic!("{message:?}");
        };
        let ((rival, store), mut found) = (&mut *state.borrow_mut(), Vec::new());
        match operation {
            DataOperation::Publish {
                owner, mut values, ..
            } => {
                let value = values.pop().unwrap();
                store.extend(rival.take().into_iter().chain([Published { owner, value }]));
            }
            DataOperation::Unpublish { owner, .. } => store.retain(|kept| kept.owner != owner),
            _ => found.clone_from(store),
        }
        let status = Status::SUCCESS;
        vec![Message::DataReply(DataReply {
            request,
            status,
            found,
        })]
    }
}

#[test]
fn a_second_publish_fails_and_the_first_value_stays() {
    let (uri, _peer) = serve(daemon(0), Mode::Plain, data_server(None));
    let mut client = connect(&uri);
    client.publish("ocean", "port-1").unwrap();
    let error = client.publish("ocean", "port-2").unwrap_err();
    assert_eq!(
        error.to_string(),
        r#""ocean" is published already: unpublish it first"#
    );
    assert_eq!(client.lookup("ocean").unwrap(), Some("port-1".into()));
}

#[test]
fn a_publish_that_loses_a_race_fails_and_is_withdrawn() {
    let (owner, value) = (daemon(7), Value::new("ocean", "port-1"));
    let (uri, peer) = serve(
        daemon(0),
        Mode::Plain,
        data_server(Some(Published { owner, value })),
    );
    let outcome = connect(&uri).publish("ocean", "port-2");
    assert!(matches!(outcome, Err(Error::AlreadyPublished { .. })));
    let Some((_, Message::DataRequest(last))) = peer.join().unwrap().pop() else {
        panic!("nothing was asked");
    };
    assert!(
        matches!(last.operation, DataOperation::Unpublish { owner: ours, .. } if ours != owner)
    );
}

#[test]
fn a_late_answer_is_never_taken_for_the_next() {
    let (uri, _peer) = serve(daemon(0), Mode::Plain, |_| vec![]);
    let options = Options::default().with_timeout(Some(Duration::from_secs(3)));
    let mut client = Client::connect(&uri, options).unwrap();
    let error = client.nodes().unwrap_err();
    assert_eq!(
        error.to_string(),
        "timed out after 3s waiting for the peer to answer"
    );
    assert!(matches!(client.jobs(), Err(Error::OutOfStep)));
}

#[test]
fn an_answer_to_another_request_is_noticed() {
    let reply = DataReply {
        request: Int(-5),
        status: Status::SUCCESS,
        found: vec![],
    };
    let (uri, _peer) = serve(daemon(0), Mode::Plain, move |_| {
        vec![Message::DataReply(reply.clone())]
    });
    assert!(matches!(
        connect(&uri).lookup("ocean"),
        Err(Error::OutOfStep)
    ));
}

#[test]
fn the_job_states_of_open_mpi_3_are_renumbered() {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let uri = Uri::new(daemon(0), listener.local_addr().unwrap());
    let options = Options::default().with_version("3.1.4".parse().unwrap());
    thread::spawn(move || {
        let mut connection = orte::accept(daemon(0), listener.accept()?.0, options)?;
        connection.receive()?;
        let jobs = [12, 13, 21, 52].map(|state| {
            let mut job = Job::new(JobId(JOB.0 + state as u32));
            job.state = JobState(state);
            job
        });
        let reply = Message::Reply(Reply::Jobs(jobs.into()));
        connection.send(&reply.to_frame(
            daemon(0),
            connection.peer(),
            Version::OPEN_MPI_4,
            Mode::Plain,
        )?)?;
        connection.receive()
    });
    let jobs = Client::connect(&uri, options).unwrap().jobs().unwrap();
    let states = Vec::from_iter(jobs.iter().map(|job| job.state.to_string()));
    assert_eq!(states, ["LAUNCH_APPS", "RUNNING", "TERMINATED", "ABORTED"]);
}
