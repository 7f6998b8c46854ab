//! Answers requests, and keeps a restarted server from undoing what an earlier run did.

use std::path::{Path, PathBuf};
use std::{fs, io, mem};

use opal_dss::UnknownVariant;
use uuid::Uuid;

use super::ledger::Ledger;
use super::saves::Saves;
use super::{bad_request, log};
use crate::config::Config;
use crate::error::Error;
use crate::message::{Admin, Envelope, Reply, Request};
use crate::scheduler::Scheduler;

pub(super) struct Service {
    pub(super) scheduler: Scheduler,
    config_file: Option<PathBuf>,
    ledger: Ledger,
    saves: Saves,
    /// An earlier run had jobs, and nobody has recovered them or given them up.
    awaits_old_jobs: bool,
}

impl Service {
    pub(super) fn open(socket: &Path, config_file: Option<&Path>) -> io::Result<Self> {
        let mut scheduler = Scheduler::new(Uuid::new_v4().as_u128());
        read_config(config_file)
            .and_then(|config| scheduler.init(config))
            .map_err(io::Error::other)?;
        let ledger = Ledger::open(socket)?;
        scheduler.set_recovery(ledger.has_jobs());
        Ok(Self {
            scheduler,
            config_file: config_file.map(Path::to_owned),
            awaits_old_jobs: ledger.has_jobs(),
            ledger,
            saves: Saves::default(),
        })
    }

    pub(super) fn answer(
        &mut self,
        Envelope {
            user,
            credential,
            request,
        }: Envelope,
    ) -> Result<Reply, Error> {
        let Self {
            scheduler, ledger, ..
        } = self;
        let done = |()| Reply::Done;
        Ok(match request {
            Request::Schedule
            | Request::ScheduleToSave { .. }
            | Request::Load
            | Request::Occupancy
                if self.awaits_old_jobs =>
            {
                return Err(Error::MustRecover);
            }
            Request::Schedule => self.schedule()?,
            Request::ScheduleToSave { file, exists } => {
                self.saves.claim(file, exists)?;
                self.schedule()?
            }
            Request::Submit(spec) => {
                ledger.set_has_jobs(true)?;
                scheduler.signal_new_work(spec).map(done)?
            }
            Request::Recover(jobs) => {
                ledger.set_has_jobs(true)?;
                scheduler.signal_recovery(jobs)?;
                ledger.restore_all(scheduler)?;
                self.leave_earlier_run();
                Reply::Done
            }
            Request::Complete(job) => {
                scheduler.signal_completion(job);
                Reply::Done
            }
            Request::Exited(job, share) => {
                scheduler.signal_exit(job, share);
                Reply::Done
            }
            Request::Initialized(job, share, took) => {
                scheduler.signal_initialized(job, share, took).map(done)?
            }
            Request::Progress(job, progress) => {
                scheduler.signal_progress(job, progress).map(done)?
            }
            Request::State(job, state) => scheduler.signal_state(job, &state).map(done)?,
            Request::Heartbeat(node) => {
                let name = node.name.clone();
                scheduler.node_arrives(node)?;
                ledger.restore(scheduler, &name).map(done)?
            }
            Request::Missed(name, missed) => scheduler.node_missed(&name, missed).map(done)?,
            Request::Death(names) => scheduler.node_death(&names).map(done)?,
            Request::Status => Reply::Status {
                ready: scheduler.ready(),
                must_recover: scheduler.must_recover(),
            },
            Request::Defaults => Reply::Defaults(scheduler.config()?.defaults().clone()),
            Request::ShareOrder(gb) => Reply::ShareOrder(scheduler.config()?.share_order(gb)),
            Request::Class(name) => Reply::Class(scheduler.config()?.class(&name).cloned()),
            Request::Job(id) => Reply::Job(scheduler.job(id).cloned().map(Box::new)),
            Request::Share(id) => Reply::Share(scheduler.share(id).cloned()),
            Request::Machine(name) => Reply::Machine(scheduler.machine(&name).cloned()),
            Request::Load => Reply::Load(scheduler.query_load()?),
            Request::Occupancy => Reply::Occupancy(scheduler.query_occupancy()?),
            Request::Admin(_) if !scheduler.config()?.is_admin(&user, &credential) => {
                return Err(Error::Forbidden(user));
            }
            Request::Admin(admin) => self.administer(admin).map(done)?,
            Request::Unknown(variant) => return Err(unknown(&variant)),
        })
    }

    fn schedule(&mut self) -> Result<Reply, Error> {
        let update = self.scheduler.schedule()?;
        // The epoch has taken effect. If this fails, the next run only waits when it need not.
        if update.jobs.is_empty()
            && let Err(error) = self.ledger.set_has_jobs(false)
        {
            log(format_args!("{error}"));
        }
        Ok(Reply::Update(update))
    }

    /// Call this once the jobs of an earlier run have been recovered, or given up.
    fn leave_earlier_run(&mut self) {
        self.saves.allow_any_file();
        if mem::take(&mut self.awaits_old_jobs) {
            self.scheduler.set_recovery(false);
        }
    }

    fn administer(&mut self, admin: Admin) -> Result<(), Error> {
        if matches!(admin, Admin::Start | Admin::SetRecovery(false)) {
            self.leave_earlier_run();
        }
        let Self {
            scheduler, ledger, ..
        } = self;
        match admin {
            Admin::Start => scheduler.start(),
            Admin::Stop | Admin::Shutdown => scheduler.stop(),
            Admin::SetRecovery(must_recover) => {
                // This hold replaces the server's own, so a start does not lift it.
                self.awaits_old_jobs = false;
                scheduler.set_recovery(must_recover);
            }
            Admin::VaryOff(names) => ledger.vary(scheduler, names, false)?,
            Admin::VaryOn(names) => ledger.vary(scheduler, names, true)?,
            Admin::Reconfigure => {
                scheduler.reconfigure_in_place(read_config(self.config_file.as_deref())?)?
            }
            Admin::Unknown(variant) => return Err(unknown(&variant)),
        }
        Ok(())
    }
}

fn unknown(request: &UnknownVariant) -> Error {
    bad_request(format_args!(
        "this server has no operation {}",
        request.discriminant()
    ))
}

fn read_config(file: Option<&Path>) -> Result<Config, Error> {
    let Some(file) = file else {
        return Ok(Config::default());
    };
    let text = fs::read_to_string(file);
    text.map_err(|error| Error::Config(format!("{}: {error}", file.display())))?
        .parse()
}
