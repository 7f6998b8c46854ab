//! The data of every benchmark, built through the public API. It is the same on every run.

mod calls;
mod random;

use opal_dss::opal::{
    AppContext, Attribute, AttributeData, AttributeKey, BindingPolicy, DaemonCmd, Job, JobId,
    JobMap, JobState, MappingPolicy, Node, NodeFlags, NodeState, Proc, ProcState, ProcessName,
    RankingPolicy, Signature, Vpid,
};
use opal_dss::{AttributeScope, Pack, Unpack, pmix};

pub(crate) use self::calls::{One, Run, Small, Viewed, Workload, packed};
pub(crate) use self::random::Random;

/// How many procs `job`, `job-attrs` and `pmix-procs` have.
pub(crate) const PROCS: u32 = 100_000;

const JOB: JobId = JobId::new(0x5e2b, 1);

/// What mpirun sends to start a job: one app, 8 arguments, 64 variables, 6 attributes and a map.
pub(crate) fn launch() -> One<Job> {
    let mut job = mapped_job(512);
    let mut random = Random::new();
    job.apps[0].env = (0..64)
        .map(|_| format!("OMPI_MCA_{}={}", random.word(8, 24), random.word(4, 40)))
        .collect();
    job.attributes.extend([
        global(AttributeKey::JOB_LAUNCHED_DAEMONS, true),
        global(AttributeKey::JOB_TAG_OUTPUT, true),
        global(AttributeKey::JOB_ROOM_NUM, 12i32),
        global(AttributeKey::JOB_STDOUT_TARGET, JOB.0),
        global(AttributeKey::JOB_CPU_LIST, "0-63,128-191"),
        global(
            AttributeKey::JOB_TRANSPORT_KEY,
            "6f1c09d2a47be358-d03e7a915bc2648f",
        ),
    ]);
    One(job)
}

/// A job that lists its procs, which fill nodes of 16 to 128 slots in turn.
pub(crate) fn job(procs: u32) -> One<Job> {
    let mut random = Random::new();
    let mut job = mapped_job(procs);
    let slots = (1..).flat_map(|daemon| {
        (0..16 * random.between(1, 8) as u16).map(move |slot| (Vpid(daemon), slot))
    });
    job.set_procs((0..procs).zip(slots).map(|(rank, (parent, slot))| Proc {
        name: ProcessName::new(JOB, Vpid(rank)),
        parent,
        local_rank: slot,
        node_rank: slot,
        state: ProcState::INIT,
        app_rank: rank as i32,
        ..Proc::default()
    }));
    One(job)
}

/// The same job, with each proc bound to the two threads of a core: 5 to 7 characters.
pub(crate) fn job_attrs(procs: u32) -> One<Job> {
    let One(mut job) = job(procs);
    for proc in job.procs_mut() {
        let cpus = format!("{},{}", proc.local_rank, proc.local_rank + 128);
        proc.attributes
            .push(global(AttributeKey::PROC_CPU_BITMAP, cpus));
    }
    One(job)
}

/// 10,000 nodes with names of 13 characters.
pub(crate) fn nodes() -> Run<Node> {
    let mut random = Random::new();
    Run::of(10_000, |index| Node {
        name: format!("rack{:03}-n{:04}", index / 40, index).into(),
        num_procs: 16 * random.between(1, 8),
        flags: match random.between(1, 20) {
            1 => NodeFlags::OVERSUBSCRIBED,
            _ => NodeFlags::default(),
        },
        state: match random.between(1, 100) {
            1 => NodeState::DOWN,
            _ => NodeState::UP,
        },
        ..Node::default()
    })
}

/// One node with this many attributes of mixed types.
pub(crate) fn node_with_attributes(count: u16) -> One<Node> {
    let mut random = Random::new();
    let attributes = (0..count)
        .map(AttributeKey)
        .map(|key| match random.between(1, 3) {
            1 => global(key, true),
            2 => global(key, random.any_width()),
            _ => global(key, random.word(4, 24)),
        });
    One(Node {
        name: "rack000-n0000".into(),
        attributes: attributes.collect(),
        ..Node::default()
    })
}

/// A million numbers of every width in no order, since width decides what PMIx writes.
pub(crate) fn u32s() -> Run<u32> {
    let mut random = Random::new();
    Run::of(1_000_000, |_| random.any_width())
}

/// A collective of 65,536 ranks, spread over a larger job.
pub(crate) fn signature() -> One<Signature> {
    let mut random = Random::new();
    let name = |index: u32| ProcessName::new(JOB, Vpid(4 * index + random.between(0, 3)));
    One(Signature {
        names: (0..65_536).map(name).collect(),
    })
}

/// A command, a name and a state.
pub(crate) fn small() -> Small {
    Small {
        command: DaemonCmd::KILL_LOCAL_PROCS,
        name: ProcessName::new(JOB, Vpid(4711)),
        state: ProcState::RUNNING,
    }
}

/// 10,000 doubles of either sign, with magnitudes from one to a million.
pub(crate) fn doubles() -> Run<f64> {
    let mut random = Random::new();
    Run::of(10_000, |_| {
        random.signed_fraction() * f64::from(10u32.pow(random.between(0, 6)))
    })
}

/// The same doubles as C sends them, with six decimals.
pub(crate) fn six_decimals() -> Run<f64> {
    let rounded = |double| format!("{double:.6}").parse().unwrap();
    Run(doubles().0.into_iter().map(rounded).collect())
}

/// The procs of one PMIx namespace, named as PRRTE names it.
pub(crate) fn pmix_procs() -> Run<pmix::Proc> {
    Run::of(PROCS, |rank| {
        pmix::Proc::new("prterun-login01-48213@1", rank)
    })
}

/// 10,000 infos with standard keys and values of mixed types.
pub(crate) fn pmix_infos() -> Run<pmix::Info> {
    let mut random = Random::new();
    Run::of(10_000, |_| match random.between(1, 6) {
        1 => pmix::Info::new("pmix.hname", random.word(6, 16)),
        2 => pmix::Info::new("pmix.wdir", format!("/scratch/{}", random.word(8, 40))),
        3 => pmix::Info::new("pmix.nodeid", random.between(0, 9_999)),
        4 => pmix::Info::new("pmix.local.size", random.between(1, 128)),
        5 => pmix::Info::new("pmix.timeout", random.between(1, 600) as i32).required(),
        _ => pmix::Info::new("pmix.collect", true),
    })
}

/// A user's own type: plain fields, and no wire rules.
#[derive(Debug, Pack, Unpack)]
#[dss(view)]
pub(crate) struct Queue {
    pub(crate) name: String,
    pub(crate) epoch: u64,
    pub(crate) tasks: Vec<Task>,
}

/// An entry of a [`Queue`].
#[derive(Debug, Pack, Unpack)]
#[dss(view)]
pub(crate) struct Task {
    pub(crate) id: u64,
    pub(crate) priority: i32,
    pub(crate) cpus: u16,
    pub(crate) owner: String,
    pub(crate) command: String,
    pub(crate) ranks: Vec<u32>,
}

/// A queue of 10,000 tasks, each with two strings and up to 8 ranks.
pub(crate) fn user() -> One<Queue> {
    let mut random = Random::new();
    let task = |index: u64| Task {
        id: 7_300_000 + index,
        priority: random.between(0, 40) as i32 - 20,
        cpus: 1 << random.between(0, 6),
        owner: random.word(4, 12),
        command: format!("/opt/{}/bin/{}", random.word(4, 16), random.word(4, 24)),
        ranks: (0..random.between(0, 8))
            .map(|_| random.between(0, PROCS))
            .collect(),
    };
    One(Queue {
        name: "batch".into(),
        epoch: 1_700_000_000,
        tasks: (0..10_000).map(task).collect(),
    })
}

fn mapped_job(procs: u32) -> Job {
    let argv = [
        "/opt/climate/bin/solver",
        "--mesh",
        "/scratch/run-0412/ocean.mesh",
        "--steps",
        "20000",
        "--checkpoint",
        "/scratch/run-0412/state",
        "--verbose",
    ];
    let mut job = Job::new(JOB);
    job.personality.push("ompi");
    job.push_app(AppContext {
        cwd: "/scratch/run-0412".into(),
        ..AppContext::new(argv, procs as i32)
    });
    job.set_num_procs(procs as usize);
    job.total_slots_alloc = procs as i32;
    job.map = Some(JobMap {
        last_mapper: "round_robin".into(),
        mapping: MappingPolicy::BY_CORE,
        ranking: RankingPolicy::BY_SLOT,
        binding: BindingPolicy::TO_CORE,
        cpus_per_rank: 1,
        num_nodes: procs.div_ceil(72) as i32,
        ..JobMap::default()
    });
    job.state = JobState::LAUNCH_APPS;
    job
}

fn global(key: AttributeKey, data: impl Into<AttributeData>) -> Attribute {
    Attribute::new(key, data, AttributeScope::Global)
}
