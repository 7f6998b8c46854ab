//! What a message of Open MPI 3.1 or 4 says, in a few words.

use opal_dss::opal::{Job, JobId, Vpid};
use opal_rml::orte::message::{Command, DataOperation, JobReport, Message, Nested, Plm, Reply};

use crate::launch::gist::{self, excerpt, some_of};
use crate::text::{Count, Escaped, job_name};

pub(super) fn of_message(message: &Message) -> String {
    match message {
        Message::Command(command) => of_command(command),
        Message::UnknownCommand { command, .. } => format!("command {command}"),
        Message::Output(output) => gist::output(output.flags, output.source, &output.data),
        Message::Input(input) => gist::input(input.target, &input.data),
        Message::OutputClosed(source) => format!("no more output of {source}"),
        Message::Plm(Plm::LaunchJob(job)) => format!("asks to launch {}", programs(job)),
        Message::Plm(Plm::ProcStates(jobs)) => some_of(jobs.iter().map(states)),
        Message::Plm(Plm::Registered { job, ranks }) => {
            format!(
                "job {}: {} registered",
                job_name(*job),
                Count(ranks.len(), "rank")
            )
        }
        Message::LaunchResponse(response) => {
            format!("job {}: {}", job_name(response.job), response.status)
        }
        Message::Callbacks(callbacks) => some_of(
            callbacks
                .iter()
                .map(|callback| gist::daemon(callback.contact.name.vpid, callback.host.as_bytes())),
        ),
        Message::DaemonFailed(failure) => gist::failure(failure.daemon, failure.wait_status.0),
        Message::Xcast(xcast) => gist::xcast(
            xcast.message.tag(),
            xcast.compressed,
            &of_message(&xcast.message),
        ),
        Message::Reply(Reply::Contact(uri)) => excerpt(uri.as_bytes()),
        Message::Reply(Reply::Jobs(jobs)) => Count(jobs.len(), "job").to_string(),
        Message::Reply(Reply::Nodes(nodes)) => Count(nodes.len(), "node").to_string(),
        Message::Reply(Reply::Procs(procs)) => Count(procs.len(), "proc").to_string(),
        Message::DataRequest(request) => of_operation(&request.operation),
        Message::DataReply(reply) => {
            format!("{}, {}", reply.status, Count(reply.found.len(), "value"))
        }
        Message::Release(release) => format!(
            "{} for {}",
            release.status,
            some_of(&release.signature.names)
        ),
        Message::Allgather(part) => format!("for {}", some_of(&part.signature.names)),
        Message::Help(help) => format!(
            "{}: {}",
            Escaped(help.file.as_bytes()),
            Escaped(help.topic.as_bytes())
        ),
        Message::ModexRequest(request) => format!("asks for the data of {}", request.target),
        Message::ModexReply(reply) => format!("{} for {}", reply.status, reply.target),
        Message::Event(event) => format!("{} from {}", event.code, event.source),
        Message::StackTraces(stacks) => some_of(
            stacks
                .traces
                .iter()
                .map(|Nested(trace)| gist::stack_trace(trace.name.vpid, &trace.host, &trace.lines)),
        ),
        Message::TopologyReport(report) => excerpt(report.signature.as_bytes()),
        Message::NodeRegex(regex) => excerpt(regex.as_bytes()),
        _ => String::new(),
    }
}

fn of_command(command: &Command) -> String {
    let jobs = |job| {
        if job == JobId::WILDCARD {
            "all jobs".into()
        } else {
            format!("job {}", job_name(job))
        }
    };
    match command {
        Command::Contact => "asks for the contact URI".into(),
        Command::Kill(names) if names.is_empty() => "kill all procs".into(),
        Command::Kill(names) => format!("kill {}", some_of(names)),
        Command::Signal { job, signal } => format!("signal {signal} to {}", jobs(*job)),
        Command::Launch(launch) | Command::DvmLaunch(launch) => {
            format!(
                "launch {}: {}",
                jobs(launch.job.jobid),
                programs(&launch.job)
            )
        }
        Command::Exit => "exit".into(),
        Command::JobInfo(job) => format!("asks for {}", jobs(*job)),
        Command::NodeInfo(name) if name.is_null() => "asks for all nodes".into(),
        Command::NodeInfo(name) => format!("asks for node {}", Escaped(name.as_bytes())),
        Command::ProcInfo {
            job,
            vpid: Vpid::WILDCARD,
        } => format!("asks for the procs of {}", jobs(*job)),
        Command::ProcInfo { job, vpid } => format!("asks for rank {vpid} of {}", jobs(*job)),
        Command::Spawn(job) => format!("spawn {}", programs(job)),
        Command::EndJob(job) => format!("end {}", jobs(*job)),
        Command::TreeSpawn(_) => "start the children".into(),
        Command::Halt => "halt".into(),
        Command::ReportTopology => "asks for the topology".into(),
        _ => String::new(),
    }
}

fn of_operation(operation: &DataOperation) -> String {
    let (verb, keys): (_, Vec<_>) = match operation {
        DataOperation::Publish { values, .. } => {
            ("publish", values.iter().map(|value| &value.key).collect())
        }
        DataOperation::Lookup { keys, .. } => ("look up", keys.iter().collect()),
        DataOperation::Unpublish { keys, .. } => ("unpublish", keys.iter().collect()),
        DataOperation::Purge(owner) => return format!("purge {owner}"),
        _ => return String::new(),
    };
    format!(
        "{verb} {}",
        some_of(keys.iter().map(|key| excerpt(key.as_bytes())))
    )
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
        .map(|proc| gist::rank(proc.vpid, proc.state, proc.exit_code));
    format!("job {}: {}", job_name(report.job), some_of(ranks))
}
