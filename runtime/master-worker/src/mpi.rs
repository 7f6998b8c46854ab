//! Workers as the ranks of an MPI job.
//!
//! Master and workers use the same channels as they do locally. On each rank the main thread,
//! which alone calls MPI, carries the buffers between those channels and the other ranks.

use std::ffi::OsString;
use std::sync::mpsc::{self, Receiver, Sender, TryRecvError};
use std::time::Duration;
use std::{env, panic, thread};

use mpi::collective::SystemOperation;
use mpi::topology::SimpleCommunicator;
use mpi::traits::{Communicator, CommunicatorCollectives, Destination, MatchedReceiveVec, Source};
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

/// How the names of the variables that MPI launchers set begin.
const LAUNCHER_PREFIXES: [&str; 5] = ["OMPI_", "ORTE_", "PRTE_", "PMIX_", "PMI_"];
/// The exceptions: choices of the user, such as the network, that hold for any MPI program.
const USER_PREFIXES: [&str; 9] = [
    "OMPI_ALLOW_RUN_AS_ROOT",
    "OMPI_MCA_btl",
    "OMPI_MCA_coll",
    "OMPI_MCA_if_",
    "OMPI_MCA_mtl",
    "OMPI_MCA_oob",
    "OMPI_MCA_osc",
    "OMPI_MCA_pml",
    "PMIX_MCA_gds",
];

/// Runs `application` with a master on rank 0, and a worker on every other rank.
///
/// Call it once, from the main thread of every rank. When the application is done, it returns the
/// application's value on rank 0 and `None` on the others. Only rank 0 uses the working directory.
pub fn run<T: Send>(
    config: Config,
    application: impl FnOnce(&Master) -> T + Send,
) -> Result<Option<T>> {
    let (universe, granted) = mpi::initialize_with_threading(Threading::Funneled)
        .ok_or_else(|| Error::Config("MPI was initialized before".into()))?;
    let world = universe.world();
    require_threads(&world, granted)?;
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
            hidden_variables: launcher_variables(),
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
        let master = Master::start(config, store, orders, received)?;
        Ok(Some(application(&master)))
    })
}

/// Every rank runs threads beside the one that calls MPI. If one rank may not, all give up, because
/// the others would wait for it for ever.
fn require_threads(world: &SimpleCommunicator, granted: Threading) -> Result<()> {
    let (refused, mut refusals) = (u32::from(granted < Threading::Funneled), 0_u32);
    world.all_reduce_into(&refused, &mut refusals, SystemOperation::sum());
    if refusals == 0 {
        return Ok(());
    }
    Err(Error::Config(format!(
        "MPI_THREAD_FUNNELED is needed, but MPI granted only MPI_THREAD_SINGLE on {refusals} of {} ranks",
        world.size()
    )))
}

/// The variables that make this process a rank. A program that inherited them would try to join this
/// job as the same rank, and die in `MPI_Init`.
fn launcher_variables() -> Vec<OsString> {
    let is_from_launcher = |name: &OsString| {
        let begins = |prefix: &&str| name.as_encoded_bytes().starts_with(prefix.as_bytes());
        LAUNCHER_PREFIXES.iter().any(begins) && !USER_PREFIXES.iter().any(begins)
    };
    let names = env::vars_os().map(|(name, _)| name);
    names.filter(is_from_launcher).collect()
}

/// The channels to and from another rank. An empty MPI message says that a channel has closed.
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

/// Runs `work` on another thread, and carries messages until every channel has closed.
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
