//! The jobs of Open MPI 5, by way of mpirun's PMIx server.

use std::collections::BTreeMap;
use std::io::{self, Write};
use std::time::Duration;

use opal_dss::Text;
use opal_dss::pmix::{Nspace, ProcInfo, Status};
use opal_pmix::{Error, Tool, Uri};

use super::{cell, list, pid_cell};
use crate::console::Console;
use crate::table::Table;
use crate::tree::Tree;

pub(super) struct Snapshot {
    jobs: Vec<(Nspace, Vec<ProcInfo>)>,
}

impl Snapshot {
    pub(super) fn take(uri: &Uri, timeout: Duration) -> Result<Self, Error> {
        let (mut tool, mut jobs) = (Tool::connect(uri, timeout)?, Vec::new());
        for job in tool.jobs()? {
            match tool.procs(&job) {
                // The job has ended since it was listed.
                Err(Error::Refused {
                    status: Status::ERR_NOT_FOUND,
                    ..
                }) => {}
                answer => jobs.push((job, answer?)),
            }
        }
        // mpirun lists other tools as jobs. If one did not name its program, mpirun shows "/".
        let is_tool = |proc: &ProcInfo| matches!(proc.executable_name.as_bytes(), b"" | b"/");
        jobs.retain(|(_, procs)| !procs.iter().all(is_tool));
        Ok(Self { jobs })
    }

    fn procs(&self) -> impl Iterator<Item = &ProcInfo> {
        self.jobs.iter().flat_map(|(_, procs)| procs)
    }

    /// Each node, and how many procs it has.
    fn nodes(&self) -> BTreeMap<&Text, usize> {
        let mut nodes = BTreeMap::new();
        self.procs()
            .for_each(|proc| *nodes.entry(&proc.hostname).or_default() += 1);
        nodes
    }

    pub(super) fn write_tables(&self, Console { out, painter }: &mut Console) -> io::Result<()> {
        let mut jobs = Table::new(["JOB", "PROCS", "PROGRAM"]);
        for (job, procs) in &self.jobs {
            for app in apps(procs) {
                jobs.push([
                    cell(&job.0),
                    app.len().to_string(),
                    cell(&app[0].executable_name),
                ]);
            }
        }
        jobs.write(out, *painter)?;

        let mut nodes = Table::new(["NODE", "PROCS"]);
        for (name, count) in self.nodes() {
            nodes.push([cell(name), count.to_string()]);
        }
        writeln!(out)?;
        nodes.write(out, *painter)?;

        let mut procs = Table::new(["JOB", "RANK", "STATE", "PID", "NODE"]);
        for ProcInfo {
            proc,
            hostname,
            pid,
            state,
            ..
        } in self.procs()
        {
            procs.push([
                cell(&proc.nspace.0),
                proc.rank.to_string(),
                state.to_string(),
                pid_cell(*pid),
                cell(hostname),
            ]);
        }
        writeln!(out)?;
        procs.write(out, *painter)
    }

    pub(super) fn to_tree(&self) -> Tree {
        let app = |procs: &[ProcInfo]| {
            Tree::record([
                ("app", Tree::of(&procs[0].executable_name)),
                ("num_procs", Tree::of(&procs.len())),
                ("first_rank", Tree::of(&procs[0].proc.rank.0)),
            ])
        };
        let job = |(name, procs): &(Nspace, Vec<ProcInfo>)| {
            Tree::record([
                ("nspace", Tree::of(name)),
                ("num_procs", Tree::of(&procs.len())),
                ("apps", list(apps(procs), app)),
            ])
        };
        let node = |(name, count): (&Text, usize)| {
            Tree::record([("name", Tree::of(name)), ("num_procs", Tree::of(&count))])
        };
        let proc = |info: &ProcInfo| {
            Tree::record([
                ("nspace", Tree::of(&info.proc.nspace)),
                ("rank", Tree::of(&info.proc.rank.0)),
                ("state", Tree::of(&info.state.to_string())),
                ("pid", Tree::of(&info.pid.0)),
                ("node", Tree::of(&info.hostname)),
            ])
        };
        Tree::record([
            ("jobs", list(&self.jobs, job)),
            ("nodes", list(self.nodes(), node)),
            ("procs", list(self.procs(), proc)),
        ])
    }
}

/// The server does not list a job's programs, so they are told apart by their executables.
fn apps(procs: &[ProcInfo]) -> impl Iterator<Item = &[ProcInfo]> {
    procs.chunk_by(|a, b| a.executable_name == b.executable_name)
}
