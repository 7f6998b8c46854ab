//! How jobs come into a session, and how ranks and jobs leave it.
//!
//! Each server of a later job announces itself to the coordinator, which tells it of the running
//! jobs, and their servers of the new one. A job ends with its last rank, and is then forgotten.

use std::sync::Arc;

use opal_dss::pmix::Rank;

use super::address::{JobId, ProcId, ServerId};
use super::command::Command;
use super::event::Event;
use super::members::Members;
use super::{Core, Phase};
use crate::job::Job;

impl Core {
    /// Takes a job into the session, at the word of one of its own servers or of its parent's.
    pub(super) fn admit(&mut self, from: ServerId, job: Job) {
        let (id, job) = (JobId::of(job.name()), Arc::new(job));
        if self.session.job(id).is_some_and(|known| *known != job) {
            let reason = format!("two jobs of the session are called {}", job.name());
            return self.report(Event::ParcelRefused { reason });
        } else if self.session.add(job.clone()) {
            self.post(self.servers_beside(id), Command::Jobs(vec![(*job).clone()]));
        }
        if from.job == id && !self.session.has_ended(id) {
            let running = (self.session.jobs())
                .filter(|&(other, _)| other != id && !self.session.is_all_gone(other));
            let jobs = running.map(|(_, job)| Job::clone(job)).collect();
            self.post([from], Command::Jobs(jobs));
            self.enrolled.insert(from);
        }
    }

    /// Returns the servers of other jobs that have to hear of a change. The first job's do not enrol.
    fn servers_beside(&self, job: JobId) -> Vec<ServerId> {
        let own = self
            .job
            .numbered_nodes()
            .filter(|_| !self.session.is_all_gone(self.server.job));
        (own.map(|(node, _)| self.server.job.server(node)))
            .chain(self.enrolled.iter().copied())
            .filter(|&server| server.job != job && server != self.server)
            .collect()
    }

    /// Notes that a rank of this server's job will take part in nothing more.
    pub(super) fn mark_gone(&mut self, rank: Rank) {
        if self.is_gone(rank) {
            return;
        }
        self.post([self.coordinator], Command::Gone(rank));
        self.leave(self.id(rank));
        if self.ranks.contains_key(&rank) {
            self.mark_ready(rank);
        }
    }

    /// A rank with no `phase` is one of a lost node, of which the launcher tells each of the job's servers.
    pub(super) fn tell_of_exit(&mut self, rank: Rank, phase: Option<Phase>) {
        match phase {
            Some(Phase::Expected | Phase::Finalized) => {}
            Some(Phase::Connected(_) | Phase::Lost) => {
                self.announce_death(rank, self.servers_of(&Members::all_of([self.server.job])));
            }
            None => {
                self.announce_death(rank, [self.server].into());
                let others = self
                    .session
                    .jobs()
                    .map(|(job, _)| job)
                    .filter(|&job| job != self.server.job);
                let mut askers = self.servers_of(&Members::all_of(others));
                askers.insert(self.server);
                self.post(askers, Command::Unreachable(rank));
            }
        }
    }

    pub(super) fn leave(&mut self, proc: ProcId) {
        if !self.session.mark_gone(proc) {
            return;
        }
        self.fail_collectives(|members| members.contains(proc).then_some(proc));
        self.forget_publisher(proc);
        if self.server == self.coordinator && self.session.is_all_gone(proc.job) {
            self.post(self.servers_beside(proc.job), Command::Ended(proc.job));
            self.forget_job(proc.job);
        }
    }

    /// The job's servers may be closed by now, so nothing may wait for them.
    pub(super) fn forget_job(&mut self, job: JobId) {
        if job == self.server.job {
            return;
        }
        self.session.end(job);
        self.enrolled.retain(|server| server.job != job);
        self.job_data.retain(|&(of, _), _| of != job);
        self.event_cache.bequeath(job, self.id(Rank::UNDEF));
        self.groups.forget(job);
        self.modex.forget(job);
        self.names.forget(job);
        self.transport.forget(job);
        self.gets.forget(job);
        self.fail_gets(|of| of.job == job);
        self.fail_collectives(|members| members.first_of(job));
    }
}
