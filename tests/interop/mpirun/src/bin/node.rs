//! One half of a launcher for two nodes, in tokio, with a TCP connection as its transport.
//!
//! `node 0 RANKS PROGRAM [ARGUMENT...]` runs the even ranks on 192.0.2.1, and `node 1` the odd ones.
//! After a `:` come the ranks and the command line of another program, and after a `+` those of
//! another job of the same session. A spawned job has its even ranks on the second node.

use std::collections::HashMap;
use std::error::Error;
use std::process::exit;
use std::time::{Duration, Instant};

use futures_util::{SinkExt, StreamExt};
use opal_dss::pmix::Nspace;
use opal_dss::stream::Codec;
use opal_dss::{Pack, Pmix, Unpack};
use opal_pmix::{Ending, Event, Job, Node, NodeId, Options, Parcel, Program, Server};
use tokio::io::unix::AsyncFd;
use tokio::net::{TcpListener, TcpStream};
use tokio::process::Command;
use tokio::sync::mpsc::{UnboundedReceiver, UnboundedSender, unbounded_channel};
use tokio::sync::watch;
use tokio::task::JoinSet;
use tokio::time::{sleep, sleep_until};
use tokio_util::codec::Framed;

type Result<T> = std::result::Result<T, Box<dyn Error + Send + Sync>>;

const FIRST_NODE: &str = "192.0.2.1:7000";
/// Every job lists both nodes in this order, so that a `NodeId` means the same in all.
const NAMES: [&str; 2] = ["node001", "node002"];

/// What a job's task tells both nodes.
#[derive(Clone, Pack, Unpack)]
#[dss(dialect = pmix)]
enum Message {
    Start(Job),
    Parcel(Vec<NodeId>, Parcel),
    /// One node's ranks of a job have all ended well, or with this code the job has failed.
    Done(i32),
}

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<()> {
    let arguments = Vec::from_iter(std::env::args().skip(1));
    let node = NodeId(arguments[0].parse()?);
    let (tell, mut told) = unbounded_channel();
    let socket = if node == NodeId(0) {
        let mut first = None;
        for words in arguments[1..].split(|word| word == "+") {
            let mut job = job_of(words)?;
            job.join(first.get_or_insert_with(|| job.clone()));
            tell.send(Message::Start(job))?;
        }
        TcpListener::bind(FIRST_NODE).await?.accept().await?.0
    } else {
        connect().await?
    };
    socket.set_nodelay(true)?;
    let mut link = Framed::new(socket, Codec::<Message, Message, Pmix>::new(Pmix::PLAIN));

    let (mut inboxes, mut tasks, mut unfinished) = (HashMap::<Nspace, _>::new(), JoinSet::new(), 0);
    let code = loop {
        let message = tokio::select! {
            Some(message) = told.recv() => {
                if !matches!(&message, Message::Parcel(to, _) if *to == [node]) {
                    _ = link.send(message.clone()).await;
                }
                message
            }
            message = link.next() => message.and_then(|message| message.ok()).unwrap_or(Message::Done(1)),
            Some(ended) = tasks.join_next() => return ended?,
        };
        match message {
            Message::Start(job) => {
                let (inbox, parcels) = unbounded_channel();
                inboxes.insert(job.name().clone(), inbox);
                tasks.spawn(serve(job, node, parcels, tell.clone()));
                unfinished += NAMES.len();
            }
            Message::Parcel(to, parcel) if to.contains(&node) => {
                inboxes[parcel.job()].send(parcel)?
            }
            Message::Parcel(..) => {}
            Message::Done(0) if unfinished > 1 => unfinished -= 1,
            Message::Done(code) => break code,
        }
    };
    drop(inboxes);
    tasks.join_all().await.into_iter().collect::<Result<()>>()?;
    exit(code)
}

fn job_of(words: &[String]) -> Result<Job> {
    let program = |words: &[String]| Ok(Program::new(&words[1..], words[0].parse()?));
    let programs = words.split(|word| word == ":").map(program);
    let programs = programs.collect::<Result<Vec<_>>>()?;
    let size = programs.iter().map(|program| program.size).sum();
    Ok(Job::new(programs, nodes(size, [0, 1]))?)
}

/// Deals ranks out to the nodes, from each one's `first`.
fn nodes(size: u32, first: [u32; 2]) -> [Node; 2] {
    [0, 1].map(|node| Node::new(NAMES[node], (first[node]..size).step_by(2)))
}

async fn connect() -> Result<TcpStream> {
    for _ in 0..3000 {
        match TcpStream::connect(FIRST_NODE).await {
            Ok(socket) => return Ok(socket),
            Err(_) => sleep(Duration::from_millis(20)).await,
        }
    }
    Err("the first node does not answer".into())
}

/// Starts this node's ranks of a job, and serves them until `parcels` is closed.
async fn serve(
    job: Job,
    node: NodeId,
    mut parcels: UnboundedReceiver<Parcel>,
    tell: UnboundedSender<Message>,
) -> Result<()> {
    let ranks = job.nodes()[node.0 as usize].ranks.clone();
    let server = Server::start(job, node, Options::default())?;
    // SAFETY: a server keeps its descriptor for life, and this one is never replaced.
    let mut server = unsafe { AsyncFd::register(server) }?;
    let (stop, mut running) = (watch::Sender::new(()), JoinSet::new());
    for rank in ranks {
        let mut child = Command::from(server.get_ref().command(rank)?).spawn()?;
        server
            .get_mut()
            .started(rank, child.id().ok_or("it has no pid")?);
        let mut stopped = stop.subscribe();
        running.spawn(async move {
            tokio::select! {
                _ = child.wait() => {}
                _ = stopped.changed() => drop(child.start_kill()),
            }
            (rank, child.wait().await)
        });
    }
    if running.is_empty() {
        tell.send(Message::Done(0))?;
    }
    loop {
        let deadline = server.get_ref().deadline();
        let mut done = None;
        tokio::select! {
            ready = server.readable() => ready?.clear_ready(),
            () = sleep_until(deadline.unwrap_or_else(Instant::now).into()), if deadline.is_some() => {}
            parcel = parcels.recv() => match parcel {
                Some(parcel) => server.get_mut().deliver(parcel),
                None => break,
            },
            Some(ended) = running.join_next() => {
                let (rank, status) = ended?;
                let (status, ending) = (status?, server.get_mut().exited(rank));
                let has_failed = !status.success() || ending != Some(Ending::Finalized);
                let code = if has_failed { status.code().unwrap_or(1).max(1) } else { 0 };
                done = (has_failed || running.is_empty()).then_some(code);
            }
        }
        for event in server.get_mut().wait(Some(Duration::ZERO))? {
            match event {
                Event::Send { to, parcel } => tell.send(Message::Parcel(to, parcel))?,
                Event::Aborted { code, .. } => done = done.filter(|&code| code != 0).or(Some(code)),
                Event::Spawn(spawn) => {
                    let child = spawn.place(nodes(spawn.size(), [1, 0]))?;
                    server.get_mut().spawned(&spawn, &child)?;
                    tell.send(Message::Start(child))?;
                }
                _ => eprintln!("{event}"),
            }
        }
        if let Some(code) = done {
            tell.send(Message::Done(code))?;
        }
    }
    stop.send_replace(());
    running.join_all().await;
    Ok(server.into_inner().close()?)
}
