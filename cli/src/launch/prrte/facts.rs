//! What a message of Open MPI 5 tells about the course of a launch.

use opal_dss::pmix::{Nspace, Proc, Rank, Status, Value};
use opal_rml::prrte::message::{Callback, Command, Event, Launch, Message, NodeMap, Plm};

use crate::launch::fact::{Fact, Facts, Job, Order, all};
use crate::launch::name::Name;

pub(super) fn of(message: &Message) -> Facts<'_> {
    let members = |signature: &[Proc]| Vec::from_iter(signature.iter().cloned().map(Name::Prrte));
    all([match message {
        Message::Callbacks(callbacks) => return all(callbacks.iter().flat_map(of_callback)),
        Message::TopologyReport(_) => Fact::SentTopology(None),
        Message::NodeMap(map) => return of_nodes(map),
        Message::Wireup(wireup) => return of_nodes(&wireup.node_map),
        Message::DaemonFailed(failure) => Fact::DaemonFailed {
            daemon: failure.daemon.0,
            wait_status: failure.wait_status,
        },
        Message::Command(Command::Launch(launch) | Command::DvmLaunch(launch)) => of_launch(launch),
        Message::Command(Command::Kill(_)) => Fact::Ordered(Order::KillRanks),
        Message::Command(Command::Exit) => Fact::Ordered(Order::Exit),
        Message::Command(Command::Halt) => Fact::Ordered(Order::Halt),
        Message::Command(Command::ReportStackTraces(_)) => Fact::Ordered(Order::StackTraces),
        Message::Plm(plm) => return of_plm(plm),
        Message::Allgather(part) => Fact::Entered(members(&part.signature)),
        Message::LegacyAllgather(part) => Fact::Entered(members(&part.signature)),
        Message::Release(release) => Fact::Released(members(&release.signature)),
        Message::LegacyRelease(release) => Fact::Released(members(&release.signature)),
        Message::Event(event) => {
            let job = name(&event.source.nspace, Rank(0));
            return all(exit_status(event).map(|status| Fact::JobEnded(job, status)));
        }
        _ => return all([]),
    }])
}

fn name(job: &Nspace, rank: Rank) -> Name {
    Name::Prrte(Proc::new(job.clone(), rank))
}

fn of_callback(callback: &Callback) -> impl Iterator<Item = Fact> + use<> {
    let (daemon, host) = (Name::Prrte(callback.name.clone()), callback.host.clone());
    let topology = callback
        .topology
        .as_ref()
        .map(|_| Fact::SentTopology(Some(daemon.number())));
    [Fact::CalledBack { daemon, host }]
        .into_iter()
        .chain(topology)
}

fn of_nodes(map: &NodeMap) -> Facts<'_> {
    let placed = map.nodes.iter().map(|node| Fact::Placed {
        daemon: node.daemon.0,
        host: node.name.clone(),
    });
    all(placed.chain([Fact::DaemonCount(map.nodes.len())]))
}

fn of_launch(Launch { job, .. }: &Launch) -> Fact {
    let launched = Job {
        size: job.procs().len(),
        programs: Vec::from_iter(
            job.apps
                .iter()
                .map(|app| (app.first_rank.0, app.app.clone())),
        ),
        is_recoverable: false,
    };
    Fact::Launched(name(&job.nspace, Rank(0)), launched)
}

fn of_plm(plm: &Plm) -> Facts<'_> {
    match plm {
        Plm::Launched { job, procs } => all(procs.iter().map(|proc| Fact::Changed {
            proc: name(job, proc.rank),
            state: proc.state.0.into(),
            exit_code: proc.exit_code.unwrap_or_default(),
        })),
        Plm::ProcStates(reports) => all(reports.iter().flat_map(|report| {
            report.procs.iter().map(|proc| Fact::Changed {
                proc: name(&report.job, proc.rank),
                state: proc.state.0.into(),
                exit_code: proc.exit_code,
            })
        })),
        Plm::Registered { job, ranks } => {
            all(ranks.iter().map(|&rank| Fact::Registered(name(job, rank))))
        }
        _ => all([]),
    }
}

fn exit_status(event: &Event) -> Option<i32> {
    let info = event
        .infos
        .iter()
        .find(|info| info.key.as_bytes() == b"pmix.job.term.status")?;
    match info.value {
        Value::Status(status) if event.code == Status::EVENT_JOB_END => Some(status.0),
        _ => None,
    }
}
