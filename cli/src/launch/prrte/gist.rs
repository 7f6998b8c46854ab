//! What a message of Open MPI 5 says, in a few words.

use opal_dss::pmix::{Info, Nspace, Proc, Value};
use opal_dss::prrte::Job;
use opal_rml::prrte::message::{Command, DataOperation, JobReport, Message, Nested, NodeMap, Plm};

use crate::launch::gist::{self, excerpt, some_of};
use crate::launch::name::Name;
use crate::text::{Count, Escaped};

pub(super) fn of_message(message: &Message) -> String {
    match message {
        Message::Command(command) => of_command(command),
        Message::UnknownCommand { command, .. } => format!("command {command}"),
        Message::Output(output) => {
            gist::output(output.flags, output.source.as_ref().map(name), &output.data)
        }
        Message::Input(input) => gist::input(name(&input.target), &input.data),
        Message::Plm(plm) => of_plm(plm),
        Message::LaunchResponse(response) => {
            format!("{}: status {}", job(&response.job), response.status)
        }
        Message::Wireup(wireup) => hosts(&wireup.node_map),
        Message::NodeMap(map) => hosts(map),
        Message::Callbacks(callbacks) => some_of(
            callbacks
                .iter()
                .map(|callback| gist::daemon(callback.name.rank, callback.host.as_bytes())),
        ),
        Message::DaemonFailed(failure) => gist::failure(failure.daemon, failure.wait_status),
        Message::Xcast(xcast) => gist::xcast(
            xcast.message.tag(),
            xcast.compressed,
            &of_message(&xcast.message),
        ),
        Message::FileChunk(chunk) => format!(
            "piece {} of {}",
            chunk.number,
            excerpt(chunk.name.as_bytes())
        ),
        Message::FileReceived(file) => {
            format!("{}: status {}", excerpt(file.name.as_bytes()), file.status)
        }
        Message::ToolAccepted(answer) => match &answer.nspace {
            Some(nspace) => format!("the tool is {}: status {}", job(nspace), answer.status),
            None => format!("status {}", answer.status),
        },
        Message::DataRequest(request) => of_operation(&request.operation),
        Message::DataReply(reply) => {
            let found = reply.found.as_ref().map_or(0, Vec::len);
            format!("{}, {}", reply.status, Count(found, "value"))
        }
        Message::Release(release) => {
            format!("{} for {}", release.status, names(&release.signature))
        }
        Message::LegacyRelease(release) => {
            format!("{} for {}", release.status, names(&release.signature))
        }
        Message::Allgather(part) => format!("for {}", names(&part.signature)),
        Message::LegacyAllgather(part) => format!("for {}", names(&part.signature)),
        Message::ModexRequest(request) => format!("asks for the data of {}", name(&request.target)),
        Message::ModexReply(reply) => format!("{} for {}", reply.status, name(&reply.target)),
        Message::Event(event) => format!("{} from {}", event.code, name(&event.source)),
        Message::StackTraces(stacks) => some_of(
            stacks
                .traces
                .iter()
                .map(|Nested(trace)| gist::stack_trace(trace.name.rank, &trace.host, &trace.lines)),
        ),
        Message::TopologyReport(report) => excerpt(report.signature.as_bytes()),
        Message::Log(log) => some_of(log.data.iter().map(logged)),
        Message::LogRequest(log) => some_of(log.data.iter().map(logged)),
        Message::SchedulerRequest(request) => {
            format!("command {} from {}", request.command, name(&request.source))
        }
        _ => String::new(),
    }
}

fn of_command(command: &Command) -> String {
    match command {
        Command::Kill(procs) if procs.is_empty() => "kill all procs".into(),
        Command::Kill(procs) => format!("kill {}", names(procs)),
        Command::Signal {
            job: nspace,
            signal,
        } => format!("signal {signal} to {}", job(nspace)),
        Command::Launch(launch) | Command::DvmLaunch(launch) => {
            format!(
                "launch {}: {}",
                job(&launch.job.nspace),
                programs(&launch.job)
            )
        }
        Command::Exit => "exit".into(),
        Command::Nothing => "nothing".into(),
        Command::Halt => "halt".into(),
        Command::Abort(procs) => format!("abort {}", names(procs)),
        Command::ReportStackTraces(nspace) => {
            format!("asks for the stack traces of {}", job(nspace))
        }
        Command::ReportTopology => "asks for the topology".into(),
        Command::ForgetJob(nspace) => format!("forget {}", job(nspace)),
        Command::DefineSet { name, members } => {
            format!("{} is {}", excerpt(name.as_bytes()), names(members))
        }
        _ => String::new(),
    }
}

fn of_plm(plm: &Plm) -> String {
    match plm {
        Plm::LaunchJob(job) => format!("asks to launch {}", programs(job)),
        Plm::ProcStates(reports) => some_of(reports.iter().map(states)),
        Plm::Registered { job: nspace, ranks } => {
            format!("{}: {} registered", job(nspace), Count(ranks.len(), "rank"))
        }
        Plm::ToolAttached { .. } => "a tool has attached".into(),
        Plm::ReadyForDebugger { job: nspace, procs } => {
            format!(
                "{}: {} ready for a debugger",
                job(nspace),
                Count(procs.len(), "rank")
            )
        }
        Plm::Launched { job: nspace, procs } => {
            let ranks = procs
                .iter()
                .map(|proc| gist::rank(proc.rank, proc.state, proc.exit_code.unwrap_or_default()));
            format!("{}: {}", job(nspace), some_of(ranks))
        }
        _ => String::new(),
    }
}

fn of_operation(operation: &DataOperation) -> String {
    let (verb, keys): (_, Vec<_>) = match operation {
        DataOperation::Publish { infos, .. } => {
            ("publish", infos.iter().map(|info| &info.key).collect())
        }
        DataOperation::Lookup { keys, .. } => ("look up", keys.iter().collect()),
        DataOperation::Unpublish { keys, .. } => ("unpublish", keys.iter().collect()),
        DataOperation::Purge(owner) => return format!("purge {}", name(owner)),
        _ => return String::new(),
    };
    format!(
        "{verb} {}",
        some_of(keys.iter().map(|key| excerpt(key.as_bytes())))
    )
}

fn name(proc: &Proc) -> Name {
    Name::Prrte(proc.clone())
}

fn names(procs: &[Proc]) -> String {
    some_of(procs.iter().map(name))
}

fn job(nspace: &Nspace) -> String {
    match nspace.0.as_bytes() {
        [] => "all jobs".into(),
        name => format!("job {}", Escaped(name)),
    }
}

fn programs(job: &Job) -> String {
    some_of(
        job.apps
            .iter()
            .map(|app| gist::program(app.num_procs, app.app.as_bytes())),
    )
}

fn states(report: &JobReport) -> String {
    let ranks = report
        .procs
        .iter()
        .map(|proc| gist::rank(proc.rank, proc.state, proc.exit_code));
    format!("{}: {}", job(&report.job), some_of(ranks))
}

fn hosts(map: &NodeMap) -> String {
    some_of(map.nodes.iter().map(|node| Escaped(node.name.as_bytes())))
}

/// A help message opens with a line of dashes, which says nothing.
fn logged(info: &Info) -> String {
    let Value::String(text) = &info.value else {
        return Escaped(info.key.as_bytes()).to_string();
    };
    let start = text
        .as_bytes()
        .iter()
        .position(|byte| !b"-\n".contains(byte));
    excerpt(&text.as_bytes()[start.unwrap_or(0)..])
}
