//! What the next run of the server must know, in a file beside the socket.
//!
//! The file is written before a change takes effect, so a request that cannot be recorded fails.

use std::collections::BTreeSet;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use opal_dss::{Pack, UnknownFields, Unpack};

use crate::error::Error;
use crate::scheduler::Scheduler;
use crate::wire::{load, save};

#[derive(Clone, Default, PartialEq, Pack, Unpack)]
#[dss(extensible, dialect = opal)]
struct Record {
    /// Whether processes may be running, in memory that a new run would take for free.
    has_jobs: bool,
    /// The machines that are varied off.
    offline: BTreeSet<String>,
    #[dss(unknown)]
    rest: UnknownFields,
}

pub(super) struct Ledger {
    file: PathBuf,
    record: Record,
}

impl Ledger {
    pub(super) fn open(socket: &Path) -> io::Result<Self> {
        let mut file = std::path::absolute(socket)?;
        file.as_mut_os_string().push(".state");
        let record = match load(&file) {
            Err(error) if error.kind() == ErrorKind::NotFound => Record::default(),
            loaded => loaded.map_err(|error| {
                io::Error::new(
                    error.kind(),
                    format!("cannot read {}: {error}", file.display()),
                )
            })?,
        };
        Ok(Self { file, record })
    }

    pub(super) fn has_jobs(&self) -> bool {
        self.record.has_jobs
    }

    pub(super) fn set_has_jobs(&mut self, has_jobs: bool) -> Result<(), Error> {
        if has_jobs == self.has_jobs() {
            return Ok(());
        }
        self.replace(Record {
            has_jobs,
            ..self.record.clone()
        })
    }

    /// Takes machines out of service, or puts them back. That includes those which an earlier run
    /// varied off, and which have not reported since.
    pub(super) fn vary(
        &mut self,
        scheduler: &mut Scheduler,
        mut names: Vec<String>,
        online: bool,
    ) -> Result<(), Error> {
        let is_known = |name: &String| scheduler.machine(name).is_some();
        let mut record = self.record.clone();
        if online {
            names
                .iter()
                .for_each(|name| _ = record.offline.remove(name));
        } else {
            record
                .offline
                .extend(names.iter().filter(|name| is_known(name)).cloned());
        }
        names.retain(|name| is_known(name) || !self.record.offline.contains(name));
        self.replace(record)?;
        if online {
            scheduler.vary_on(&names)
        } else {
            scheduler.vary_off(&names)
        }
    }

    /// Varies off a machine that has just been heard of, if an earlier run did.
    pub(super) fn restore(&self, scheduler: &mut Scheduler, name: &str) -> Result<(), Error> {
        if self.record.offline.contains(name) && scheduler.machine(name).is_some() {
            scheduler.vary_off(&[name])?;
        }
        Ok(())
    }

    pub(super) fn restore_all(&self, scheduler: &mut Scheduler) -> Result<(), Error> {
        self.record
            .offline
            .iter()
            .try_for_each(|name| self.restore(scheduler, name))
    }

    fn replace(&mut self, record: Record) -> Result<(), Error> {
        if record != self.record {
            save(&self.file, &record)
                .map_err(|error| Error::NotSaved(format!("{}: {error}", self.file.display())))?;
            self.record = record;
        }
        Ok(())
    }
}
