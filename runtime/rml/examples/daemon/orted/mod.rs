//! Stands in for Open MPI 4's orted, as a leaf or an inner node of the tree, among real daemons or
//! others like it. `links` says whose orders it takes.

mod arguments;
mod event;
mod links;
mod ranks;

use std::os::unix::process::ExitStatusExt;
use std::process::Stdio;
use std::sync::mpsc;
use std::thread;

use opal_rml::opal_dss::opal::{JobId, ProcessName, Vpid};
use opal_rml::opal_dss::{Int, Text};
use opal_rml::orte::Frame;
use opal_rml::orte::Uri;
use opal_rml::orte::message::{
    Callback, Command, Contact, DaemonFailed, JobReport, Launch, Message, Output, Plm, ProcReport,
    TopologyReport,
};
use opal_rml::orte::text::{Host, expand_node_regex};
use opal_rml::orte::{Phase, Router};
use opal_rml::{Limits, Version};
use rustix::process::Signal;

use self::arguments::Arguments;
use self::event::{Event, Events};
use self::links::Links;
use crate::procs::{News, Procs};
use crate::program::Program;
use crate::{Result, hardware};

struct Daemon {
    arguments: Arguments,
    router: Router,
    hosts: Vec<Host>,
    links: Links,
    procs: Procs,
    events: Events,
    /// The callbacks of our subtree. They are sent up together once no child's is outstanding.
    callbacks: Vec<Callback>,
    awaited: Vec<ProcessName>,
}

pub(crate) fn run(words: Vec<String>) -> Result<()> {
    let arguments = Arguments::parse(words)?;
    let (events, inbox) = mpsc::channel();
    let (links, uri, contact) = Links::open(&arguments, events.clone())?;
    let mut daemon = Daemon {
        router: Router::new(arguments.name, arguments.tree)?,
        hosts: Vec::new(),
        links,
        procs: Procs::default(),
        events,
        callbacks: vec![callback(&arguments, contact)],
        awaited: Vec::new(),
        arguments,
    };
    daemon.start(&uri)?;
    while !daemon.is_done() {
        daemon.handle(inbox.recv()?)?;
    }
    Ok(())
}

fn callback(arguments: &Arguments, contact: Contact) -> Callback {
    let retains_aliases = matches!(arguments.get("orte_retain_aliases"), Some("1" | "true"));
    Callback {
        host: rustix::system::uname().nodename().to_bytes().into(),
        aliases: retains_aliases.then(Vec::new),
        signature: hardware::signature(),
        topology: (contact.name.vpid == Callback::TOPOLOGY_SENDER).then(hardware::topology),
        compressed: false,
        contact,
    }
}

impl Daemon {
    fn start(&mut self, uri: &Uri) -> Result<()> {
        if let Some(regex) = self.arguments.get("orte_node_regex") {
            self.hosts = expand_node_regex(regex, Limits::default())?;
        }
        if self.arguments.parent.is_some() {
            self.awaited = self.router.children().collect();
            self.router
                .children()
                .try_for_each(|child| self.start_child(child.vpid, uri))?;
        } else {
            let mpirun = self.arguments.mpirun.name();
            self.router.update_route(mpirun, mpirun)?;
            self.router.set_lifeline(mpirun);
        }
        self.call_back()
    }

    fn start_child(&self, child: Vpid, parent: &Uri) -> Result<()> {
        let host = self.hosts.iter().find(|host| host.daemon == Some(child));
        let host = host.ok_or("no node regex on the command line: use plm_rsh_no_tree_spawn")?;
        let mut command = self.arguments.for_child(child, &host.name, parent);
        let (mut agent, events) = (command.stdin(Stdio::null()).spawn()?, self.events.clone());
        thread::spawn(move || {
            let failure = agent.wait().ok().filter(|status| !status.success())?;
            let failed = DaemonFailed {
                daemon: child,
                wait_status: Int(failure.into_raw()),
            };
            events.send(Event::Tell(Message::DaemonFailed(failed))).ok()
        });
        Ok(())
    }

    fn call_back(&mut self) -> Result<()> {
        if !self.awaited.is_empty() {
            return Ok(());
        }
        let starter = self
            .arguments
            .parent
            .as_ref()
            .unwrap_or(&self.arguments.mpirun)
            .name();
        let callbacks = std::mem::take(&mut self.callbacks);
        self.send(starter, &Message::Callbacks(callbacks))
    }

    /// A parent outlives its children, so that their last reports get through.
    fn is_done(&self) -> bool {
        self.router.phase() == Phase::Finalizing
            && !self.router.children().any(|child| self.links.has(child))
    }

    fn handle(&mut self, event: Event) -> Result<()> {
        let (name, mpirun) = (self.arguments.name, self.arguments.mpirun.name());
        match event {
            Event::Joined(peer, sender) => self.links.add(peer, sender),
            Event::Order(frame) if frame.header.destination == name => self.take_order(frame)?,
            Event::Order(frame) => self.route(frame),
            Event::Report(frame) if frame.header.destination == mpirun => self.route(frame),
            Event::Report(frame) => self.take_report(&frame)?,
            Event::Lost(peer) => {
                self.links.remove(peer);
                self.router.route_lost(peer)?;
            }
            Event::Tell(message) => self.send(mpirun, &message)?,
            Event::Proc(News::Wrote(proc, stream, data)) => {
                self.send(mpirun, &Message::Output(Output::new(stream, proc, data)))?;
            }
            Event::Proc(News::Exited(proc)) => {
                let report = self.procs.reap(proc)?;
                self.report(proc.jobid, vec![report])?;
            }
        }
        Ok(())
    }

    fn take_report(&mut self, frame: &Frame) -> Result<()> {
        if let Ok(Message::Callbacks(callbacks)) = decode(frame)
            && self.awaited.contains(&frame.header.origin)
        {
            self.awaited.retain(|&child| child != frame.header.origin);
            self.callbacks.extend(callbacks);
            self.call_back()?;
        }
        Ok(())
    }

    fn take_order(&mut self, frame: Frame) -> Result<()> {
        let xcast = match decode(&frame)? {
            Message::Xcast(xcast) => xcast,
            message => return self.obey(message),
        };
        if let Message::Command(Command::Launch(launch)) = &xcast.message {
            self.wire_up(launch)?;
        }
        for child in self.router.xcast_targets().collect::<Vec<_>>() {
            let payload = frame.payload.clone();
            self.route(Frame::message(
                self.arguments.name,
                child,
                frame.header.tag,
                payload,
            ));
        }
        self.obey(xcast.message)
    }

    /// Learns of the nodes, and connects to the children that have not connected to us.
    fn wire_up(&mut self, launch: &Launch) -> Result<()> {
        if !launch.node_regex.is_null() {
            self.hosts = expand_node_regex(&launch.node_regex.to_string(), Limits::default())?;
            let daemons = self.hosts.iter().filter_map(|host| host.daemon).count();
            self.router.update_plan(daemons.try_into()?)?;
        }
        for uri in launch.node_map.iter().flat_map(|map| map.wireup.uris()) {
            self.router.add_contact(uri);
        }
        for child in self.router.children() {
            let uri = self
                .router
                .contact(child)
                .ok_or("the wire-up lacks a child")?;
            self.links.dial(uri, Event::Report)?;
        }
        Ok(())
    }

    fn obey(&mut self, order: Message) -> Result<()> {
        match order {
            Message::Input(input) => self.procs.feed(input.target, &input.data),
            Message::Command(Command::Launch(launch)) => self.launch(&launch)?,
            Message::Command(Command::Signal { job, signal }) => {
                if let Some(signal) = Signal::from_named_raw(signal) {
                    self.procs
                        .signal(ProcessName::new(job, Vpid::WILDCARD), signal);
                }
            }
            Message::Command(Command::Kill(targets)) if targets.is_empty() => {
                self.procs.kill(ProcessName::WILDCARD);
            }
            Message::Command(Command::Kill(targets)) => {
                targets
                    .into_iter()
                    .for_each(|target| self.procs.kill(target));
            }
            Message::Command(Command::Exit | Command::Halt) => {
                self.procs.kill(ProcessName::WILDCARD);
                self.router.set_phase(Phase::Finalizing);
            }
            Message::Command(Command::ReportTopology) => {
                let report = TopologyReport {
                    compressed: false,
                    signature: hardware::signature(),
                    topology: hardware::topology(),
                    coprocessors: Text::NULL,
                    coprocessor_host: Text::NULL,
                };
                self.send(
                    self.arguments.mpirun.name(),
                    &Message::TopologyReport(report.into()),
                )?;
            }
            // Other messages are for a PMIx server, which we do not have.
            _ => {}
        }
        Ok(())
    }

    fn launch(&mut self, launch: &Launch) -> Result<()> {
        let (job, mut reports) = (&launch.job, Vec::new());
        for (rank, app) in ranks::of(self.arguments.name.vpid, launch, &self.hosts)? {
            let app = job.apps.get(app).ok_or("the launch lacks an app")?;
            let program = Program {
                path: &app.app,
                argv: &app.argv,
                env: &app.env,
                cwd: &app.cwd,
            };
            let reads_stdin = [rank, Vpid::WILDCARD].contains(&job.stdin_target);
            let command = program.command(rank.0, job.num_procs(), reads_stdin);
            reports.push(self.procs.start(
                ProcessName::new(job.jobid, rank),
                command,
                &self.events,
            ));
        }
        self.report(job.jobid, reports)
    }

    fn report(&mut self, job: JobId, procs: Vec<ProcReport>) -> Result<()> {
        let states = Plm::ProcStates(vec![JobReport {
            job,
            procs,
            terminated: true,
        }]);
        self.send(self.arguments.mpirun.name(), &Message::Plm(states))
    }

    fn send(&mut self, destination: ProcessName, message: &Message) -> Result<()> {
        self.route(message.to_frame(
            self.arguments.name,
            destination,
            Version::OPEN_MPI_4,
            self.arguments.mode,
        )?);
        Ok(())
    }

    fn route(&mut self, mut frame: Frame) {
        frame.header.module = self.router.tree().module().into();
        if let Some(hop) = self.router.next_hop(frame.header.destination) {
            self.links.send(hop, &frame);
        }
    }
}

fn decode(frame: &Frame) -> Result<Message, opal_rml::Error> {
    Message::decode(
        Version::OPEN_MPI_4,
        frame.header.tag,
        &frame.payload,
        Limits::default(),
    )
}
