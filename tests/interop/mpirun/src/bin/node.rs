//! One half of a launcher for two nodes, with a TCP connection as its transport.
//!
//! `node 0 RANKS PROGRAM [ARGUMENT...]` runs the even ranks on 192.0.2.1, and `node 1` the odd ones.
//! After a `:` come the ranks and the command line of another program.

use std::error::Error;
use std::net::{TcpListener, TcpStream};
use std::process::{Child, exit};
use std::sync::mpsc;
use std::thread;
use std::time::Duration;

use opal_pmix::opal_dss::{Buffer, Mode, Pack, Pmix, Unpack};
use opal_pmix::{Ending, Event, Job, Node, NodeId, Options, Parcel, Program, Rank, Server};
use opal_rml_interop::eventually;

type Result<T> = std::result::Result<T, Box<dyn Error>>;

const FIRST_NODE: &str = "192.0.2.1:7000";

#[derive(Pack, Unpack)]
#[dss(dialect = pmix, crate = opal_pmix::opal_dss)]
enum Message {
    Job(Job),
    Parcel(Parcel),
    /// The sender's ranks have all ended well, or with this code the job has failed.
    Done(i32),
}

fn send(link: &mut TcpStream, message: &Message) -> Result<()> {
    let mut buffer = Buffer::new(Pmix, Mode::Plain);
    buffer.pack(message)?;
    Ok(buffer.write_to(link, 1 << 30)?)
}

fn receive(link: &mut TcpStream) -> Option<Message> {
    let mut buffer = Buffer::new(Pmix, Mode::Plain);
    buffer.read_from(link, 1 << 30).ok()?;
    buffer.unpack_last().ok()
}

fn main() -> Result<()> {
    let arguments = Vec::from_iter(std::env::args().skip(1));
    let node = NodeId(arguments[0].parse()?);
    let (mut link, job) = if node == NodeId(0) {
        let program = |words: &[String]| Ok(Program::new(&words[1..], words[0].parse()?));
        let programs = arguments[1..].split(|word| word == ":").map(program);
        let programs = programs.collect::<Result<Vec<_>>>()?;
        let size = programs.iter().map(|program| program.size).sum();
        let nodes = [(0, "node001"), (1, "node002")]
            .map(|(first, name)| Node::new(name, (first..size).step_by(2)));
        let job = Job::new(programs, nodes)?;
        let (mut link, _) = TcpListener::bind(FIRST_NODE)?.accept()?;
        send(&mut link, &Message::Job(job.clone()))?;
        (link, job)
    } else {
        let mut link = eventually(|| TcpStream::connect(FIRST_NODE).ok());
        let Some(Message::Job(job)) = receive(&mut link) else {
            return Err("no job came".into());
        };
        (link, job)
    };
    link.set_nodelay(true)?;

    let ranks = job.nodes()[node.0 as usize].ranks.clone();
    let mut server = Server::start(job, node, Options::default())?;
    let start = |rank| {
        let child = server.command(rank)?.spawn()?;
        server.started(rank, child.id());
        Ok((rank, child))
    };
    let mut running = ranks.into_iter().map(start).collect::<Result<Vec<_>>>()?;
    let code = supervise(&mut server, &mut running, &mut link)?;
    _ = send(&mut link, &Message::Done(code));
    for (_, mut child) in running {
        child.kill()?;
        child.wait()?;
    }
    server.close()?;
    exit(code)
}

fn supervise(
    server: &mut Server,
    running: &mut Vec<(Rank, Child)>,
    link: &mut TcpStream,
) -> Result<i32> {
    let (mut reader, waker) = (link.try_clone()?, server.waker());
    let (deliver, delivered) = mpsc::channel();
    thread::spawn(move || {
        while let Some(message) = receive(&mut reader) {
            _ = deliver.send(message);
            waker.wake_by_ref();
        }
    });
    let mut is_peer_done = false;
    while !(running.is_empty() && is_peer_done) {
        for event in server.wait(Some(Duration::from_millis(20)))? {
            match event {
                Event::Send { parcel, .. } => _ = send(link, &Message::Parcel(parcel)),
                Event::Aborted { code, .. } => return Ok(code),
                _ => eprintln!("{event}"),
            }
        }
        for message in delivered.try_iter() {
            match message {
                Message::Parcel(parcel) => server.deliver(parcel),
                Message::Done(code @ 1..) => return Ok(code),
                _ => is_peer_done = true,
            }
        }
        for index in (0..running.len()).rev() {
            if let Some(status) = running[index].1.try_wait()? {
                let ending = server.exited(running.remove(index).0);
                if !status.success() || ending != Some(Ending::Finalized) {
                    return Ok(status.code().unwrap_or(1).max(1));
                } else if running.is_empty() {
                    send(link, &Message::Done(0))?;
                }
            }
        }
    }
    Ok(0)
}
