//! Workers as the ranks of an MPI job.
//!
//! Master and workers use the same channels as they do locally. On each rank the main thread,
//! which alone calls MPI, carries the buffers between those channels and the other ranks.

use std::sync::mpsc::{self, Receiver, Sender, TryRecvError};
use std::time::Duration;
use std::{env, panic, thread};

use mpi::topology::SimpleCommunicator;
use mpi::traits::{Communicator, Destination, MatchedReceiveVec, Source};
use mpi::{Rank, Threading};
use opal_dss::Bytes;

use crate::config::Config;
use crate::error::{Error, Result};
use crate::master::Master;
use crate::protocol::WorkerId;
use crate::store::Store;
use crate::worker::Worker;

/// A blocking MPI call would spin on a core that the programs need.
const PAUSE: Duration = Duration::from_millis(1);

/// Runs `application` with a master on rank 0, and a worker on every other rank.
///
/// Call it once, from the main thread of every rank. When the application is done, it returns the
/// application's value on rank 0 and `None` on the others. Only rank 0 uses the working directory.
pub fn run<T: Send>(
    config: Config,
    application: impl FnOnce(&Master) -> T + Send,
) -> Result<Option<T>> {
    let (universe, _) = mpi::initialize_with_threading(Threading::Funneled)
        .ok_or_else(|| Error::Config("MPI was initialized before".into()))?;
    let world = universe.world();
    let workers = u16::try_from(world.size() - 1)
        .ok()
        .filter(|&workers| workers > 0);
    let workers =
        workers.ok_or_else(|| Error::Config("mpirun must start 2 to 65,536 ranks".into()))?;
    let (incoming, received) = mpsc::channel();

    if let Ok(index) = u16::try_from(world.rank() - 1) {
        let (reports, master) = Peer::new(0, incoming);
        let scratch = env::temp_dir();
        let worker = Worker {
            id: WorkerId(index),
            orders: received,
            reports,
            scratch,
        };
        relay_during(&world, vec![master], || worker.serve());
        return Ok(None);
    }
    let ranks = 1..=Rank::from(workers);
    let (orders, peers) = ranks
        .map(move |rank| Peer::new(rank, incoming.clone()))
        .unzip();
    relay_during(&world, peers, || {
        let store = Store::open(&config)?;
        Ok(Some(application(&Master::start(
            config, store, orders, received,
        ))))
    })
}

/// The two directions to another rank. An empty message closes one, as hanging up does a channel.
struct Peer {
    rank: Rank,
    outgoing: Option<Receiver<Bytes>>,
    incoming: Option<Sender<Bytes>>,
}

impl Peer {
    fn new(rank: Rank, incoming: Sender<Bytes>) -> (Sender<Bytes>, Self) {
        let (sender, outgoing) = mpsc::channel();
        (
            sender,
            Self {
                rank,
                outgoing: Some(outgoing),
                incoming: Some(incoming),
            },
        )
    }

    /// Passes on one message from the rank, if one has come.
    fn receive(&mut self, world: &SimpleCommunicator) -> bool {
        let Some(probed) = world.process_at_rank(self.rank).immediate_matched_probe() else {
            return false;
        };
        let (buffer, _) = probed.matched_receive_vec::<u8>();
        if buffer.is_empty() {
            self.incoming = None;
        } else if let Some(incoming) = &self.incoming {
            let _ = incoming.send(buffer.into());
        }
        true
    }

    /// Passes on one message to the rank, if one is waiting.
    fn send(&mut self, world: &SimpleCommunicator) -> bool {
        let buffer = match self.outgoing.as_ref().map(Receiver::try_recv) {
            None | Some(Err(TryRecvError::Empty)) => return false,
            Some(Ok(buffer)) => buffer,
            Some(Err(TryRecvError::Disconnected)) => {
                self.outgoing = None;
                Bytes::new()
            }
        };
        mpi::request::scope(|scope| {
            let mut request = world
                .process_at_rank(self.rank)
                .immediate_send(scope, &buffer[..]);
            // If both sides waited to send a large buffer, neither would ever receive.
            while let Err(unfinished) = request.test() {
                request = unfinished;
                self.receive(world);
                thread::yield_now();
            }
        });
        true
    }
}

/// Runs `work` on another thread, and carries messages until every direction is closed.
fn relay_during<T: Send>(
    world: &SimpleCommunicator,
    mut peers: Vec<Peer>,
    work: impl FnOnce() -> T + Send,
) -> T {
    thread::scope(|scope| {
        let work = scope.spawn(work);
        while !peers.is_empty() {
            let mut busy = false;
            for peer in &mut peers {
                busy |= peer.receive(world) | peer.send(world);
            }
            peers.retain(|peer| peer.outgoing.is_some() || peer.incoming.is_some());
            if !busy {
                thread::sleep(PAUSE);
            }
        }
        work.join()
            .unwrap_or_else(|payload| panic::resume_unwind(payload))
    })
}
