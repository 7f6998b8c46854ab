//! `dss ps` against a stand-in on loopback. `.ci/ps` runs it against the real one.

use std::net::{TcpListener, TcpStream};
use std::thread;

use insta::assert_snapshot;
use opal_dss::opal::{
    AppContext, Job, JobId, JobState, Node, NodeFlags, NodeState, Proc, ProcState, ProcessName,
    Vpid,
};
use opal_dss::{Mode, Pid};
use opal_rml::orte::message::{Command, Message, ProcInfo, Reply};
use opal_rml::orte::{self, Uri};
use opal_rml::{Limits, Options, Version};

use crate::run::{Run, dss};

const MPIRUN: ProcessName = ProcessName::new(JobId::new(7, 0), Vpid(0));
const SOLVER: JobId = JobId::new(7, 1);

/// Runs `dss ps` against a peer that is given the one connection.
fn ps(arguments: impl FnOnce(&Uri) -> String, peer: fn(TcpStream)) -> Run {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let uri = Uri::new(MPIRUN, listener.local_addr().unwrap());
    let server = thread::spawn(move || peer(listener.accept().unwrap().0));
    let run = dss(&format!("ps {}", arguments(&uri)));
    assert_ne!(run.status, 2, "{}", run.stderr);
    server.join().unwrap();
    run
}

fn mpirun(stream: TcpStream) {
    let mut connection =
        orte::accept(MPIRUN, stream, Options::default().with_timeout(None)).unwrap();
    while let Ok(frame) = connection.receive() {
        // Like the real one, it drops a request in the other mode, which a slow machine may bring on.
        if frame.payload[0] != 0 {
            continue;
        }
        let Ok(Message::Command(query)) = Message::decode(
            Version::OPEN_MPI_4,
            frame.header.tag,
            &frame.payload,
            Limits::default(),
        ) else {
            panic!("not a command: {frame:?}");
        };
        let reply = Message::Reply(answer(&query)).to_frame(
            MPIRUN,
            connection.peer(),
            Version::OPEN_MPI_4,
            Mode::Plain,
        );
        connection.send(&reply.unwrap()).unwrap();
    }
}

fn answer(query: &Command) -> Reply {
    let proc = |job, rank, host: &str| ProcInfo {
        proc: Proc {
            name: ProcessName::new(job, Vpid(rank)),
            state: ProcState::RUNNING,
            ..Proc::default()
        }
        .into(),
        pid: Pid(100 * i32::from(job.local()) + rank as i32 + 50),
        host: host.into(),
    };
    match query {
        Command::JobInfo(_) => {
            let mut jobs = [MPIRUN.jobid, SOLVER].map(Job::new);
            jobs[1].push_app(AppContext::new(["./solver", "--title", "two words"], 1));
            jobs[1].push_app(AppContext {
                env: ["TOKEN=secret"].into(),
                ..AppContext::new(["./monitor\x1b[2J"], 1)
            });
            for job in &mut jobs {
                job.state = JobState::RUNNING;
                job.set_num_procs(2);
            }
            Reply::Jobs(jobs.into())
        }
        Command::NodeInfo(_) => Reply::Nodes(vec![
            Node {
                name: "node000".into(),
                state: NodeState::UP,
                ..Node::default()
            }
            .into(),
            Node {
                name: "node001".into(),
                state: NodeState::UP,
                num_procs: 2,
                flags: NodeFlags::OVERSUBSCRIBED,
                ..Node::default()
            }
            .into(),
        ]),
        Command::ProcInfo { job: SOLVER, .. } => {
            Reply::Procs(vec![proc(SOLVER, 0, "node001"), proc(SOLVER, 1, "node001")])
        }
        Command::ProcInfo { job, .. } => {
            Reply::Procs(vec![proc(*job, 0, "node000"), proc(*job, 1, "node001")])
        }
        other => panic!("ps must only ask, but sent {other:?}"),
    }
}

#[test]
fn tables() {
    assert_snapshot!(
        ps(|uri| format!("--timeout 300 --uri {uri}"), mpirun)
            .ok()
            .text()
    );
}

#[test]
fn json_from_a_uri_file() {
    let file = tempfile::NamedTempFile::new().unwrap();
    let arguments = |uri: &Uri| {
        std::fs::write(&file, format!("{uri}\n")).unwrap();
        format!("--timeout 300 --json --uri file:{}", file.path().display())
    };
    let run = ps(arguments, mpirun).ok();
    assert!(!run.text().contains("secret"));
    assert_snapshot!(run.text());
}

#[test]
fn a_uri_file_however_it_was_saved() {
    let file = tempfile::NamedTempFile::new().unwrap();
    for saved in [
        "\u{feff}URI\r\n",
        "\n\n  URI  \n",
        "\"URI\"",
        "'URI'\n",
        "4711\nURI\n",
        "starting\nURI\n4711\n",
    ] {
        let arguments = |uri: &Uri| {
            std::fs::write(&file, saved.replace("URI", &uri.to_string())).unwrap();
            format!("--timeout 300 --uri file:{}", file.path().display())
        };
        assert!(
            ps(arguments, mpirun).ok().text().contains("./solver"),
            "{saved:?}"
        );
    }
    std::fs::write(&file, "4711\n").unwrap();
    dss(&format!("ps --uri file:{}", file.path().display())).fails(1, "holds no URI");
}

#[test]
fn an_address_that_never_answers_does_not_hold_up_the_next() {
    let silent = TcpListener::bind("127.0.0.1:0").unwrap();
    // With one address after another, this would never end.
    let arguments = |uri: &Uri| {
        let both = Uri::new(MPIRUN, silent.local_addr().unwrap()).with_address(uri.addresses()[0]);
        format!("--timeout 1000000 --uri {both}")
    };
    assert!(ps(arguments, mpirun).ok().text().contains("./solver"));
}

#[cfg(unix)]
#[test]
fn the_running_mpirun_is_found_by_its_session_directory() {
    let base = tempfile::tempdir().unwrap();
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let uri = Uri::new(MPIRUN, listener.local_addr().unwrap());
    let leave_contact = |name: &str, pid: u32| {
        let folder = base.path().join("ompi.node000.1000").join(name);
        std::fs::create_dir_all(&folder).unwrap();
        std::fs::write(folder.join("contact.txt"), format!("{uri}\n{pid}\n")).unwrap();
    };
    let ps = || {
        let mut command = std::process::Command::new(crate::run::DSS);
        let output = command
            .args(["ps", "--timeout", "300"])
            .env_clear()
            .env("TMPDIR", base.path())
            .output()
            .unwrap();
        (
            output.status.code(),
            String::from_utf8([output.stdout, output.stderr].concat()).unwrap(),
        )
    };
    let assert_says = |status, words: &str| {
        let (code, text) = ps();
        assert!(code == Some(status) && text.contains(words), "{text}");
    };

    // No system has a pid this high.
    leave_contact("pid.1", 2_000_000_000);
    assert_says(1, "no mpirun");
    leave_contact("pid.2", std::process::id());
    let server = thread::spawn(move || mpirun(listener.accept().unwrap().0));
    assert_says(0, "./solver");
    server.join().unwrap();
    leave_contact("dvm", std::os::unix::process::parent_id());
    assert_says(1, "you have 2 mpiruns");
}

#[test]
fn a_peer_that_fails_is_status_1() {
    ps(|uri| format!("--timeout 300 --uri {uri}"), drop).fails(1, "closed");
    let stall = |mut stream: TcpStream| drop(std::io::copy(&mut stream, &mut std::io::sink()));
    ps(|uri| format!("--timeout 1 --uri {uri}"), stall)
        .fails(1, "timed out")
        .fails(1, "with --release");
    dss("ps --uri file:no-such-file").fails(1, "cannot read a contact URI");
}

#[test]
fn a_bad_uri_or_timeout_is_status_2() {
    dss("ps --uri 458752.0").fails(2, "Quote a URI");
    dss("ps --uri file:unread --release 3.1").fails(2, "three numbers");
    dss("ps --uri file:unread --timeout 0").fails(2, "positive");
}
