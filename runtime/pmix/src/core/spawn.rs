//! A rank's request for a new job.

use std::ffi::OsString;

use opal_dss::pmix::{App, Info, Nspace, Proc, Rank, Status, Value};
use opal_dss::{Pack, Unpack};

use super::call::Ticket;
use crate::error::Result;
use crate::job::{Job, Node, Program, TransportKey, Variable};
use crate::key;

/// A rank's request for a new job, as from `MPI_Comm_spawn`. It packs in the `Pmix` dialect.
///
/// [`place`](Self::place) the job, start its servers and its ranks, and answer with
/// [`spawned`](crate::core::Core::spawned), or else [`refuse`](crate::core::Core::refuse). The
/// rank chooses the commands, so start them with no more rights than it has.
#[derive(Clone, Debug, PartialEq, Pack, Unpack)]
#[dss(dialect = pmix)]
pub struct Spawn {
    pub(super) ticket: Ticket,
    pub(super) parent: Proc,
    programs: Vec<Program>,
    variables: Vec<Vec<Variable>>,
    job_directives: Vec<Info>,
    program_directives: Vec<Vec<Info>>,
    leader: Nspace,
    transport_key: TransportKey,
}

impl Spawn {
    pub(super) fn new(
        ticket: Ticket,
        job: &Job,
        rank: Rank,
        infos: Vec<Info>,
        apps: Vec<App>,
    ) -> Self {
        Self {
            ticket,
            parent: Proc::new(job.name().clone(), rank),
            programs: apps.iter().map(program).collect(),
            variables: apps.iter().map(variables).collect(),
            job_directives: infos,
            program_directives: apps.into_iter().map(|app| app.info).collect(),
            leader: job.leader().clone(),
            transport_key: job.description.transport_key.clone(),
        }
    }

    /// Checks that there are programs, that each has a command and ranks, and that the ranks can be counted.
    pub(super) fn check(apps: &[App]) -> Result<(), Status> {
        let size = apps.iter().try_fold(0i32, |size, app| {
            let is_whole = app.maxprocs > 0 && !command(app).is_empty();
            size.checked_add(app.maxprocs).filter(|_| is_whole)
        });
        size.filter(|&size| size > 0)
            .map(drop)
            .ok_or(Status::ERR_BAD_PARAM)
    }

    /// Returns the rank that asks.
    pub fn rank(&self) -> Rank {
        self.parent.rank
    }

    /// Returns the programs to start.
    pub fn programs(&self) -> &[Program] {
        &self.programs
    }

    /// Returns how many ranks are asked for. It can be up to `i32::MAX`, so check it before you place them.
    pub fn size(&self) -> u32 {
        (self.programs.iter()).fold(0, |size, program| size.saturating_add(program.size))
    }

    /// Returns the wishes for one of the programs, and then those for the whole job, such as
    /// `pmix.host` or `pmix.mapby`. To follow them, or else to refuse, is up to you.
    pub fn directives(&self, program: usize) -> impl Iterator<Item = &Info> {
        (self.program_directives.get(program).into_iter().flatten()).chain(&self.job_directives)
    }

    /// Describes the new job, in its parent's session. It fails as [`Job::new`] does.
    pub fn place(&self, nodes: impl IntoIterator<Item = Node>) -> Result<Job> {
        let mut job = Job::new(self.programs.clone(), nodes)?;
        job.enter(&self.leader, &self.transport_key);
        job.description.variables.clone_from(&self.variables);
        job.set(Rank::WILDCARD, "pmix.spawned", true)?;
        job.set(Rank::WILDCARD, "pmix.parent", self.parent.clone())?;
        Ok(job)
    }
}

fn command(app: &App) -> &[u8] {
    match app.cmd.as_bytes() {
        [] => app.argv.iter().next().map_or(&[], |word| word.as_bytes()),
        command => command,
    }
}

fn program(app: &App) -> Program {
    let arguments = app.argv.iter().skip(1).map(|word| word.as_bytes());
    let argv = [command(app)].into_iter().chain(arguments).map(os_string);
    let directory = match key::find(&app.info, "pmix.wdir") {
        Some(Value::String(directory)) => directory.as_bytes(),
        _ => app.cwd.as_bytes(),
    };
    let mut program = Program::new(argv, app.maxprocs.cast_unsigned());
    program.directory = (!directory.is_empty()).then(|| os_string(directory).into());
    program
}

fn variables(app: &App) -> Vec<Variable> {
    let split = |entry: &[u8]| {
        let (name, value) = entry.split_at(entry.iter().position(|&byte| byte == b'=')?);
        let is_usable = !name.is_empty() && !key::is_misleading_variable(name);
        is_usable.then(|| (os_string(name), os_string(&value[1..])))
    };
    app.env
        .iter()
        .filter_map(|entry| split(entry.as_bytes()))
        .collect()
}

fn os_string(bytes: &[u8]) -> OsString {
    #[cfg(unix)]
    return std::os::unix::ffi::OsStringExt::from_vec(bytes.to_vec());
    #[cfg(not(unix))]
    return String::from_utf8_lossy(bytes).into_owned().into();
}
