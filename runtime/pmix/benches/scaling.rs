//! How a core's time and memory grow with the ranks of its node and of its job.
//!
//! Node 1 of a job goes through what `MPI_Init` does: each rank connects, reads the job data, commits a key of
//! 256 bytes, waits in a collecting fence, gets the key of a neighbour and of ten ranks on other nodes, and waits
//! in a barrier. Real cores play the other nodes, and only node 1's calls are timed. The best of five runs is
//! printed.

use std::alloc::{GlobalAlloc, Layout, System};
use std::collections::VecDeque;
use std::sync::atomic::{AtomicIsize, Ordering::Relaxed};
use std::time::{Duration, Instant};

use opal_dss::pmix::{Info, KeyValue, Proc, Rank, Scope};
use opal_dss::{Bytes, Pmix};
use opal_pmix::core::{Action, ConnectionId, Core, Host};
use opal_pmix::message::{Commit, Hello, Request, Tag};
use opal_pmix::{Event, Job, Limits, Node, NodeId, Program};

const MEASURED: usize = 1;
const RUNS: usize = 5;

/// The bytes that are allocated now, and the most since that was last reset.
static HEAP: [AtomicIsize; 2] = [AtomicIsize::new(0), AtomicIsize::new(0)];

struct Meter;

#[global_allocator]
static METER: Meter = Meter;

#[allow(unsafe_code, reason = "an allocator has no safe interface")]
// SAFETY: every call is passed on unchanged to the system's allocator.
unsafe impl GlobalAlloc for Meter {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        let size = layout.size() as isize;
        HEAP[1].fetch_max(HEAP[0].fetch_add(size, Relaxed) + size, Relaxed);
        // SAFETY: the caller's promises are those that `System` needs.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        HEAP[0].fetch_sub(layout.size() as isize, Relaxed);
        // SAFETY: as above.
        unsafe { System.dealloc(pointer, layout) }
    }
}

#[derive(Default)]
struct Cost {
    time: Duration,
    heap: isize,
    peak_heap: isize,
    bytes_sent: usize,
}

impl Cost {
    fn count<T>(&mut self, work: impl FnOnce() -> T) -> T {
        let (before, start) = (HEAP[0].load(Relaxed), Instant::now());
        HEAP[1].store(before, Relaxed);
        let value = work();
        self.time += start.elapsed();
        self.peak_heap = self
            .peak_heap
            .max(self.heap + HEAP[1].load(Relaxed) - before);
        self.heap += HEAP[0].load(Relaxed) - before;
        value
    }
}

struct Launch {
    cores: Vec<Core>,
    /// By node. Only that of the measured node is printed.
    costs: Vec<Cost>,
    parcels: VecDeque<(usize, Bytes)>,
}

impl Launch {
    /// Calls a core, and does what it then asks.
    fn on<T>(&mut self, node: usize, call: impl FnOnce(&mut Core) -> T) -> T {
        let (core, mut sent, mut parcels) = (&mut self.cores[node], 0, Vec::new());
        let value = self.costs[node].count(|| {
            let value = call(core);
            while let Some(action) = core.next_action() {
                match action {
                    Action::Write(id, bytes) => {
                        sent += bytes.len();
                        core.written(id, bytes.len());
                    }
                    Action::Report(Event::Send { to, parcel }) => {
                        parcels.push((to, Bytes::from(Pmix::PLAIN.to_vec(&parcel).unwrap())))
                    }
                    Action::Report(Event::Connected { .. }) => {}
                    other => panic!("{other:?}"),
                }
            }
            value
        });
        for (to, bytes) in parcels {
            sent += bytes.len() * to.len();
            self.parcels
                .extend(to.into_iter().map(|node| (node.0 as usize, bytes.clone())));
        }
        self.costs[node].bytes_sent += sent;
        value
    }

    fn carry(&mut self) {
        while let Some((node, bytes)) = self.parcels.pop_front() {
            self.on(node, |core| {
                core.deliver(Pmix::PLAIN.from_slice(&bytes).unwrap())
            });
        }
    }
}

/// The ranks beyond those of node 1 are on nodes of 50,000, which keeps the other cores few.
fn launch(local: u32, size: u32) -> Cost {
    let others = Vec::from_iter(local..size);
    let mut nodes = Vec::from_iter(
        others
            .chunks(50_000)
            .enumerate()
            .map(|(n, ranks)| Node::new(format!("other{n}"), ranks.iter().copied())),
    );
    nodes.insert(MEASURED, Node::new("measured", 0..local));
    let job = Job::new([Program::new(["./solver"], size)], nodes).unwrap();
    let host = Host::new(([127, 0, 0, 1], 1).into(), "/tmp/job");
    let mut costs = Vec::from_iter(job.nodes().iter().map(|_| Cost::default()));
    let start = |(cost, node): (&mut Cost, u32)| {
        cost.count(|| {
            Core::new(
                job.clone(),
                NodeId(node),
                host.clone(),
                Limits::default(),
                Instant::now(),
            )
            .unwrap()
        })
    };
    let cores = costs.iter_mut().zip(0..).map(start).collect();
    let mut launch = Launch {
        cores,
        costs,
        parcels: VecDeque::new(),
    };

    let hello = |rank: u32| Hello::of_rank(Proc::new(job.name().clone(), rank));
    let wire = hello(0).wire().unwrap();
    let frame = |request: Request| {
        wire.frame(Tag::FIRST_REQUEST, &request.encode(wire).unwrap())
            .unwrap()
    };
    let connect = |rank: u32| {
        let (node, bytes) = (
            job.node_of(Rank(rank)).unwrap().0 as usize,
            hello(rank).encode().unwrap(),
        );
        let id = launch.on(node, Core::accept);
        launch.on(node, |core| core.receive(id, &bytes));
        (node, id)
    };
    let ranks: Vec<(usize, ConnectionId)> = (0..size).map(connect).collect();
    let mut each = |count: u32, bytes: &dyn Fn(u32) -> Vec<u8>| {
        for (rank, &(node, id)) in (0..count).zip(&ranks) {
            let bytes = bytes(rank);
            launch.on(node, |core| core.receive(id, &bytes));
        }
        launch.carry();
    };

    let pair = KeyValue {
        key: "btl.tcp.4.1".into(),
        value: Bytes::from(vec![7; 256]).into(),
    };
    let parts = [Scope::LOCAL, Scope::REMOTE]
        .map(|scope| Commit::new(wire, scope, vec![pair.clone()]).unwrap());
    let fence = |collects| {
        frame(Request::Fence {
            procs: Vec::new(),
            infos: vec![Info::new("pmix.collect", collects)],
        })
    };
    let get = |rank| {
        frame(Request::Get {
            nspace: job.name().0.clone(),
            rank: Rank(rank),
            infos: Vec::new(),
            key: Some(pair.key.clone()),
        })
    };
    each(local, &|_| frame(Request::JobData));
    each(size, &|_| {
        frame(Request::Commit {
            parts: parts.to_vec(),
        })
    });
    each(size, &|_| fence(true));
    each(local, &|rank| get((rank + 1) % local));
    (0..10).for_each(|n| each(local, &|rank| get(local + (10 * rank + n) % (size - local))));
    each(size, &|_| fence(false));
    launch.costs.swap_remove(MEASURED)
}

fn main() {
    println!(
        "| Ranks on the node | Ranks in the job | Bytes sent | Time | Peak heap |\n|---|---|---|---|---|"
    );
    for (local, size) in [
        (100, 200),
        (1000, 2000),
        (100, 10_000),
        (100, 100_000),
        (1000, 100_000),
    ] {
        let cost = (0..RUNS)
            .map(|_| launch(local, size))
            .min_by_key(|cost| cost.time)
            .unwrap();
        let (sent, heap) = (cost.bytes_sent as f64 / 1e6, cost.peak_heap as f64 / 1e6);
        println!(
            "| {local} | {size} | {sent:.1} MB | {:.1} ms | {heap:.2} MB |",
            cost.time.as_secs_f64() * 1e3
        );
    }
}
