//! A rank's questions about its job.

use std::collections::HashSet;

use opal_dss::pmix::{Info, ProcInfo, ProcState, Query, Rank, Status, Value};
use opal_dss::{Size, Text};

use super::{Core, Phase};
use crate::key;
use crate::message::{Body, Reply};

impl Core {
    pub(super) fn answer(&self, queries: &[Query]) -> Reply {
        let (mut answered, mut infos, mut status) = (HashSet::new(), Vec::new(), Status::SUCCESS);
        for Query { keys, qualifiers } in queries {
            let is_about_this_job = match key::find(qualifiers, "pmix.nspace") {
                Some(Value::String(name)) => *name == self.job.name().0,
                _ => true,
            };
            // Each key is answered once, so that a short request cannot ask for a huge reply.
            for key in keys
                .iter()
                .filter(|key| !is_about_this_job || answered.insert(key.as_bytes()))
            {
                match is_about_this_job
                    .then(|| self.value_of(key.as_bytes()))
                    .flatten()
                {
                    Some(value) => infos.push(Info::new(key, value)),
                    None => status = Status::ERR_PARTIAL_SUCCESS,
                }
            }
        }
        match infos.is_empty() {
            true => Status::ERR_NOT_FOUND.into(),
            false => Reply {
                status,
                body: Some(Body::Infos(infos)),
            },
        }
    }

    fn value_of(&self, key: &[u8]) -> Option<Value> {
        Some(match key {
            b"pmix.qry.ns" => {
                let names = self.session.jobs().map(|(_, job)| job.name().to_string());
                Vec::from_iter(names).join(",").into()
            }
            b"pmix.qry.ptable" => self.table((0..self.job.size()).map(Rank)),
            b"pmix.qry.lptable" => self.table(self.ranks.keys().copied()),
            // An MPI session asks for the process sets beyond those that MPI itself defines.
            b"pmix.qry.psetnum" => Size(0).into(),
            b"pmix.qry.psets" => "".into(),
            _ => return None,
        })
    }

    /// Only a rank's own node knows its pid and its state.
    fn table(&self, ranks: impl Iterator<Item = Rank>) -> Value {
        let row = |rank| {
            let (local, node) = (self.ranks.get(&rank), self.job.node_of(rank)?);
            Some(ProcInfo {
                proc: self.proc(rank),
                hostname: Text::from(&self.job.nodes()[node.0 as usize].name),
                executable_name: self
                    .job
                    .program_of(rank)?
                    .argv
                    .first()?
                    .as_encoded_bytes()
                    .into(),
                pid: local.map(|local| local.pid).unwrap_or_default(),
                state: match local.map(|local| local.phase) {
                    _ if self.is_gone(rank) => ProcState::TERMINATED,
                    Some(Phase::Connected(_)) => ProcState::CONNECTED,
                    Some(_) => ProcState::RUNNING,
                    None => ProcState::UNDEF,
                },
            })
        };
        Vec::from_iter(ranks.filter_map(row)).into()
    }
}
