//! Takes a spawn to the launcher, and the launcher's answer to the rank.

use opal_dss::pmix::{App, Info, Rank, Status, Value};

use super::Core;
use super::address::JobId;
use super::call::{Call, Handled, Ticket};
use super::clock::Deadline;
use super::command::Command;
use super::event::Event;
use super::spawn::Spawn;
use crate::error::{Error, Result};
use crate::job::Job;
use crate::key;

/// A spawn that the launcher has not answered yet.
#[derive(Debug)]
pub(super) struct OpenSpawn {
    deadline: Deadline,
    is_open_mpi_4: bool,
}

impl Core {
    pub(super) fn ask_to_spawn(&mut self, call: Call, infos: Vec<Info>, apps: Vec<App>) -> Handled {
        let is_open_mpi_4 = key::find(&infos, "pmix.pers") == Some(&Value::from("ompi"));
        let ticket =
            (Spawn::check(&apps).and_then(|()| self.hold(call))).inspect_err(|status| {
                self.abort_if_stranded(call.rank, is_open_mpi_4, &status.to_string())
            })?;
        let limit = self.limits.spawn_time;
        let time = key::timeout(&infos).map_or(limit, |time| time.min(limit));
        let open = OpenSpawn {
            deadline: self.clock.after(Some(time)),
            is_open_mpi_4,
        };
        self.spawns.insert(ticket, open);
        let spawn = Spawn::new(ticket, &self.job, call.rank, infos, apps);
        self.report(Event::Spawn(Box::new(spawn)));
        Ok(())
    }

    /// Answers a spawn with the job that has been started for it.
    ///
    /// It fails unless the job is another one that has joined its parent, or if the spawn has had its
    /// answer or has [timed out](crate::Limits::spawn_time). Kill the new job then.
    pub fn spawned(&mut self, spawn: &Spawn, job: &Job) -> Result<()> {
        let is_own = JobId::of(job.name()) == self.server.job;
        if is_own || job.leader() != self.job.leader() {
            return Err(Error::Invalid(
                "the job is not a new one of its parent's session".into(),
            ));
        }
        let call = (self.ticket_of(spawn)).and_then(|ticket| self.held.get(&ticket));
        let call = *call.ok_or_else(|| Error::Invalid("no rank waits for this spawn".into()))?;
        let status = call.wire.encoding.pack(&Status::SUCCESS)?;
        let data = self.pack_job_data(job, call.wire.encoding)?;
        self.spawns.remove(&spawn.ticket);
        self.take_held(spawn.ticket);
        self.post([self.coordinator], Command::Join(job.clone()));
        self.send(call.connection, call.tag, vec![status.into(), data.into()]);
        self.obey();
        Ok(())
    }

    /// Answers a spawn with an error, unless it has had its answer.
    ///
    /// Open MPI 4 would leave the other ranks of the call waiting for ever. So if its rank is not
    /// alone in the session, [`Event::Aborted`] follows, with the `reason`.
    pub fn refuse(&mut self, spawn: &Spawn, reason: &str) {
        if let Some(ticket) = self.ticket_of(spawn) {
            self.fail_spawn(ticket, Status::ERR_JOB_FAILED_TO_LAUNCH, reason);
        }
    }

    fn ticket_of(&self, spawn: &Spawn) -> Option<Ticket> {
        let is_own =
            spawn.parent.nspace == *self.job.name() && self.ranks.contains_key(&spawn.rank());
        (is_own && self.spawns.contains_key(&spawn.ticket)).then_some(spawn.ticket)
    }

    fn fail_spawn(&mut self, ticket: Ticket, status: Status, reason: &str) {
        let Some((open, call)) = self.spawns.remove(&ticket).zip(self.take_held(ticket)) else {
            return;
        };
        self.reply(call, &status.into());
        self.abort_if_stranded(call.rank, open.is_open_mpi_4, reason);
    }

    /// Follows every refusal. Open MPI 4 does not tell the other ranks of a spawn that it has failed.
    fn abort_if_stranded(&mut self, rank: Rank, is_open_mpi_4: bool, reason: &str) {
        let is_alone = self.job.size() == 1 && self.session.jobs().count() == 1;
        if is_open_mpi_4 && !is_alone {
            let text = format!("its spawn has failed: {reason}");
            self.report(Event::Aborted {
                rank,
                code: 1,
                text,
            });
        }
    }

    pub(super) fn expire_spawns(&mut self) {
        let late = (self.spawns.iter()).filter(|(_, open)| self.clock.has_passed(open.deadline));
        for ticket in Vec::from_iter(late.map(|(&ticket, _)| ticket)) {
            self.fail_spawn(ticket, Status::ERR_TIMEOUT, "the launcher did not answer");
        }
    }
}
