//! Stands in for Open MPI 5's prted, as a leaf of the tree.
//!
//! It listens nowhere, so it takes orders only over the one connection that it makes to its parent.

mod arguments;
mod environment;

use std::sync::mpsc;
use std::thread;

use opal_rml::opal_dss::Text;
use opal_rml::opal_dss::opal::{JobId, ProcessName, Vpid};
use opal_rml::opal_dss::pmix::{Nspace, Proc, Rank, SupportFlags, Topology};
use opal_rml::opal_dss::prrte::ProcState;
use opal_rml::prrte::message::{
    Callback, Command, JobReport, Launch, Launched, Message, Output, Plm, ProcReport,
    TopologyReport,
};
use opal_rml::prrte::{self, Frame, Uri};
use opal_rml::{Limits, Options, Sender};
use rustix::process::Signal;

use self::arguments::{Arguments, UNASKED_TOPOLOGIES};
use crate::procs::{News, Procs};
use crate::program::Program;
use crate::{Result, hardware};

enum Event {
    Order(Frame),
    Lost(opal_rml::Error),
    Proc(News),
}

impl From<News> for Event {
    fn from(news: News) -> Self {
        Self::Proc(news)
    }
}

struct Daemon {
    arguments: Arguments,
    parent: Sender<Frame>,
    /// [`Procs`] knows a job by its index here.
    jobs: Vec<Nspace>,
    procs: Procs,
    events: mpsc::Sender<Event>,
    is_done: bool,
}

pub(crate) fn run(words: &[String]) -> Result<()> {
    let arguments = Arguments::parse(words)?;
    let options = Options::default().with_version(arguments.version);
    let connection = prrte::connect(arguments.name.clone(), &arguments.parent, options)?;
    let uri = Uri::new(arguments.name.clone(), connection.local_addr()?, 32);
    let (parent, mut receiver) = connection.split();
    receiver.set_timeout(None);

    let (events, inbox) = mpsc::channel();
    let orders = events.clone();
    thread::spawn(move || {
        loop {
            match receiver.receive() {
                Ok(frame) => orders.send(Event::Order(frame)).ok()?,
                Err(error) => return orders.send(Event::Lost(error)).ok(),
            }
        }
    });

    let mut daemon = Daemon {
        arguments,
        parent,
        jobs: Vec::new(),
        procs: Procs::default(),
        events,
        is_done: false,
    };
    daemon.call_back(&uri)?;
    while !daemon.is_done {
        daemon.handle(inbox.recv()?)?;
    }
    Ok(())
}

fn topology() -> Topology {
    Topology {
        xml: hardware::topology().xml,
        // mpirun reads as many flags as its own hwloc defines, and ignores the rest.
        support: SupportFlags(vec![0; 64].into()),
    }
}

impl Daemon {
    /// Differs for each daemon, since mpirun crashes when a second daemon gives a signature whose
    /// topology it is still waiting for.
    fn signature(&self) -> Text {
        if !self.arguments.version.is_before(UNASKED_TOPOLOGIES) {
            return Text::NULL;
        }
        format!("{}:{}", self.arguments.name.rank, hardware::signature()).into()
    }

    fn call_back(&mut self, uri: &Uri) -> Result<()> {
        let name = self.arguments.name.clone();
        let sends_topology =
            name.rank == Callback::TOPOLOGY_SENDER || self.arguments.is_heterogeneous;
        let callback = Callback {
            name,
            uri: uri.to_string().into(),
            host: rustix::system::uname().nodename().to_bytes().into(),
            aliases: Vec::new(),
            signature: self.signature(),
            topology: sends_topology.then(topology),
            compressed: false,
            inventory: None,
        };
        self.send(
            self.arguments.parent.name().rank,
            &Message::Callbacks(vec![callback]),
        )
    }

    fn handle(&mut self, event: Event) -> Result<()> {
        match event {
            Event::Order(Frame { header, payload }) => {
                match Message::decode(
                    self.arguments.version,
                    header.tag,
                    &payload,
                    Limits::default(),
                )? {
                    Message::Xcast(xcast) => self.obey(xcast.message),
                    order => self.obey(order),
                }
            }
            Event::Lost(error) => Err(error.into()),
            Event::Proc(News::Wrote(name, stream, data)) => {
                let source = Proc::new(self.jobs[name.jobid.0 as usize].clone(), name.vpid.0);
                self.tell(&Message::Output(Output::new(stream, source, data)))
            }
            Event::Proc(News::Exited(name)) => {
                let report = self.procs.reap(name)?;
                // A failed process is reported twice: mpirun needs one report of the failure, and
                // one of the end.
                let state = ProcState(report.state.0);
                if state != ProcState::TERMINATED {
                    self.report(name.jobid, &report, state)?;
                }
                self.report(name.jobid, &report, ProcState::TERMINATED)
            }
        }
    }

    fn obey(&mut self, order: Message) -> Result<()> {
        match order {
            Message::Input(input) => self.procs.feed(self.local(&input.target), &input.data),
            Message::Command(Command::Launch(launch)) => self.launch(&launch)?,
            Message::Command(Command::Signal { job, signal }) => {
                if let Some(signal) = Signal::from_named_raw(signal) {
                    self.procs
                        .signal(self.local(&Proc::new(job, Rank::WILDCARD)), signal);
                }
            }
            Message::Command(Command::Kill(targets)) if targets.is_empty() => {
                self.procs.kill(ProcessName::WILDCARD)
            }
            Message::Command(Command::Kill(targets)) => {
                for target in &targets {
                    self.procs.kill(self.local(target));
                }
            }
            Message::Command(Command::Exit | Command::Halt) => self.is_done = true,
            Message::Command(Command::ReportTopology) => {
                let report = TopologyReport {
                    compressed: false,
                    signature: self.signature(),
                    topology: topology(),
                    coprocessors: Text::NULL,
                    coprocessor_host: Text::NULL,
                };
                self.tell(&Message::TopologyReport(report.into()))?;
            }
            // Other messages are for a PMIx server, which we do not have.
            _ => {}
        }
        Ok(())
    }

    fn launch(&mut self, launch: &Launch) -> Result<()> {
        let (job, jobid) = (&launch.job, JobId(self.jobs.len().try_into()?));
        self.jobs.push(job.nspace.clone());
        let (daemon, mut procs) = (self.arguments.name.rank, Vec::new());
        for proc in job.procs().iter().filter(|proc| proc.parent == daemon) {
            let app = job
                .apps
                .get(proc.app_idx as usize)
                .ok_or("the launch lacks an app")?;
            let program = Program {
                path: &app.app,
                argv: &app.argv,
                env: &app.env,
                cwd: &app.cwd,
            };
            let rank = proc.name.rank;
            let reads_stdin = [rank, Rank::WILDCARD].contains(&job.stdin_target);
            let mut command = program.command(rank.0, job.procs().len(), reads_stdin);
            environment::apply(launch, app, &mut command);

            let report =
                self.procs
                    .start(ProcessName::new(jobid, Vpid(rank.0)), command, &self.events);
            let (pid, state) = (report.pid, ProcState(report.state.0));
            match state {
                ProcState::RUNNING => procs.push(Launched {
                    rank,
                    pid,
                    state,
                    exit_code: None,
                }),
                _ => self.report(jobid, &report, ProcState::FAILED_TO_LAUNCH)?,
            }
        }
        let job = job.nspace.clone();
        self.tell(&Message::Plm(Plm::Launched { job, procs }))
    }

    /// The name that [`Procs`] has for these processes. The empty namespace stands for all jobs.
    fn local(&self, name: &Proc) -> ProcessName {
        let jobid = match self.jobs.iter().position(|job| *job == name.nspace) {
            Some(index) => JobId(index as u32),
            None if name.nspace == Nspace::default() => JobId::WILDCARD,
            None => JobId::INVALID,
        };
        // The two generations have the same wildcard rank.
        ProcessName::new(jobid, Vpid(name.rank.0))
    }

    fn report(
        &mut self,
        job: JobId,
        ended: &opal_rml::orte::message::ProcReport,
        state: ProcState,
    ) -> Result<()> {
        let proc = ProcReport {
            rank: Rank(ended.vpid.0),
            pid: ended.pid,
            state,
            exit_code: ended.exit_code,
        };
        let job = self.jobs[job.0 as usize].clone();
        self.tell(&Message::Plm(Plm::ProcStates(vec![JobReport {
            job,
            procs: vec![proc],
            terminated: true,
        }])))
    }

    fn tell(&mut self, message: &Message) -> Result<()> {
        self.send(Rank(0), message)
    }

    fn send(&mut self, daemon: Rank, message: &Message) -> Result<()> {
        let Arguments {
            name,
            version,
            mode,
            ..
        } = &self.arguments;
        let destination = Proc::new(name.nspace.clone(), daemon);
        Ok(self
            .parent
            .send(&message.to_frame(name.clone(), destination, *version, *mode)?)?)
    }
}
