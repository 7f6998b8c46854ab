//! What a message of Open MPI 3.1 or 4 tells about the course of a launch.

use opal_dss::opal::{DaemonCmd, JobFlags, ProcessName, Signature, Topology, Vpid};
use opal_rml::orte::message::{Callback, Command, Launch, Message, Plm, Reply, Wireup};

use crate::launch::fact::{Fact, Facts, Job, Order, all};
use crate::launch::name::Name;

pub(super) fn of(message: &Message) -> Facts<'_> {
    let name = |job, vpid| Name::Orte(ProcessName::new(job, vpid));
    let members =
        |signature: &Signature| Vec::from_iter(signature.names.iter().copied().map(Name::Orte));
    all([match message {
        Message::Callbacks(callbacks) => return all(callbacks.iter().flat_map(of_callback)),
        Message::TopologyReport(report) if may_overflow(&report.topology) => {
            Fact::SentTopology(None)
        }
        Message::NodeRegex(regex) => Fact::NodeRegex(regex.clone()),
        Message::DaemonFailed(failure) => Fact::DaemonFailed {
            daemon: failure.daemon.0,
            wait_status: failure.wait_status.0,
        },
        Message::Command(Command::Launch(launch) | Command::DvmLaunch(launch)) => {
            return of_launch(launch);
        }
        Message::Command(Command::Kill(_)) => Fact::Ordered(Order::KillRanks),
        Message::Command(Command::Exit) => Fact::Ordered(Order::Exit),
        Message::Command(Command::Halt) => Fact::Ordered(Order::Halt),
        Message::UnknownCommand {
            command: DaemonCmd::GET_STACK_TRACES,
            ..
        } => Fact::Ordered(Order::StackTraces),
        Message::Plm(Plm::ProcStates(reports)) => {
            return all(reports.iter().flat_map(move |report| {
                report.procs.iter().map(move |proc| Fact::Changed {
                    proc: name(report.job, proc.vpid),
                    state: proc.state,
                    exit_code: proc.exit_code,
                })
            }));
        }
        Message::Plm(Plm::Registered { job, ranks }) => {
            return all(ranks
                .iter()
                .map(move |&rank| Fact::Registered(name(*job, rank))));
        }
        Message::Allgather(part) => Fact::Entered(members(&part.signature)),
        Message::Release(release) => Fact::Released(members(&release.signature)),
        Message::Reply(Reply::Jobs(jobs)) => {
            let daemons = jobs.iter().filter(|job| job.jobid.local() == 0);
            return all(daemons.map(|job| Fact::DaemonCount(job.num_procs())));
        }
        Message::Reply(Reply::Procs(procs)) => {
            let daemons = procs
                .iter()
                .filter(|info| info.proc.name.jobid.local() == 0 && !info.host.is_null());
            return all(daemons.map(|info| Fact::Placed {
                daemon: info.proc.name.vpid.0,
                host: info.host.clone(),
            }));
        }
        _ => return all([]),
    }])
}

/// Whether the topology may have more discovery flags than mpirun can unpack. mpirun has room for
/// as many as its own hwloc defines, which is three in the hwloc that Open MPI 4 bundles.
fn may_overflow(topology: &Topology) -> bool {
    topology.discovery.len() > 3
}

fn of_callback(callback: &Callback) -> impl Iterator<Item = Fact> + use<> {
    let (name, host) = (callback.contact.name, callback.host.clone());
    let topology = callback
        .topology
        .as_ref()
        .filter(|topology| may_overflow(topology))
        .map(|_| Fact::SentTopology(Some(name.vpid.0)));
    [Fact::CalledBack {
        daemon: Name::Orte(name),
        host,
    }]
    .into_iter()
    .chain(topology)
}

fn of_launch(
    Launch {
        job,
        node_regex,
        node_map,
        ..
    }: &Launch,
) -> Facts<'_> {
    let launched = Job {
        size: job.num_procs(),
        programs: Vec::from_iter(
            job.apps
                .iter()
                .map(|app| (app.first_rank.0, app.app.clone())),
        ),
        is_recoverable: job.flags.contains(JobFlags::RECOVERABLE),
    };
    let mut facts = vec![Fact::Launched(
        Name::Orte(ProcessName::new(job.jobid, Vpid(0))),
        launched,
    )];
    facts.extend((!node_regex.is_null()).then(|| Fact::NodeRegex(node_regex.clone())));
    if let Some(Wireup::Contacts(contacts)) = node_map.as_ref().map(|map| &map.wireup) {
        facts.push(Fact::DaemonCount(contacts.len()));
    }
    all(facts)
}
