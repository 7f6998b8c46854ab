//! A worker runs one job at a time. It talks to the master over two channels of DSS buffers.

mod folders;
mod inputs;
mod process;

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::fs;
use std::num::NonZero;
use std::os::unix::process::ExitStatusExt;
use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::thread;
use std::time::{Duration, Instant};

use opal_dss::Bytes;

use self::folders::Folders;
use self::inputs::Cache;
use self::process::Process;
use crate::config::{Config, MAX_WORKERS};
use crate::error::{At, Error, Result, ensure};
use crate::file::{FileName, Output};
use crate::protocol::{End, Job, News, Order, Report, WorkerId};
use crate::protocol::{decode, encode, read_file};

/// How often a worker checks on its running program.
const TICK: Duration = Duration::from_millis(10);

/// Starts workers on threads: as many as are configured, or one for each core.
///
/// Returns a channel to each, and the channel on which they all report.
pub(crate) fn spawn_local(
    config: &Config,
    scratch: &Path,
) -> Result<(Vec<Sender<Bytes>>, Receiver<Bytes>)> {
    let cores = || thread::available_parallelism().map_or(1, NonZero::get) as i64;
    let count = config.master("Workers").unwrap_or_else(cores);
    let (to_master, reports) = mpsc::channel();
    let spawn = |index| {
        let (to_worker, orders) = mpsc::channel();
        let worker = Worker {
            id: WorkerId(index),
            orders,
            reports: to_master.clone(),
            scratch: scratch.into(),
            hidden_variables: Vec::new(),
        };
        let thread = thread::Builder::new().spawn(|| worker.serve());
        thread.map(|_| to_worker).at("a thread for a worker")
    };
    let indices = (0..MAX_WORKERS).take_while(|&index| i64::from(index) < count);
    Ok((indices.map(spawn).collect::<Result<_>>()?, reports))
}

pub(crate) struct Worker {
    pub id: WorkerId,
    pub orders: Receiver<Bytes>,
    pub reports: Sender<Bytes>,
    /// Where the folders of jobs are made.
    pub scratch: PathBuf,
    /// Environment variables of this process that programs must not inherit.
    pub hidden_variables: Vec<OsString>,
}

impl Worker {
    /// Runs jobs until the master closes the channel of orders.
    pub(crate) fn serve(self) {
        let mut cache = Cache::default();
        for order in &self.orders {
            let end = match decode(order) {
                Ok(Order::Start(job)) => self.run(&job, &mut cache),
                Ok(_) => continue,
                Err(cause) => Err(cause),
            };
            if let Err(cause) = end.and_then(|end| self.report(News::Ended(end))) {
                let end = match cause {
                    Error::Worker(cause) => End::WorkerFailed(text(&cause)),
                    cause if cause.is_fault_of_machine() => End::WorkerFailed(text(&cause)),
                    cause => End::Failed(text(&cause)),
                };
                self.report(News::Ended(end))
                    .expect("text without NUL packs");
            }
        }
    }

    fn run(&self, job: &Job, cache: &mut Cache) -> Result<End> {
        cache.keep(&job.inputs);
        let mut folders = Folders::create(&self.scratch).map_err(Error::of_worker)?;
        let work = folders.work();
        for (name, content) in &job.inputs {
            fs::write(work.join(name), cache.fetch(content)?).at(name)?;
        }
        job.inbox
            .iter()
            .try_for_each(|text| folders.deliver(text))?;

        let mut process = Process::spawn(job, &work, &self.hidden_variables)?;
        let mut suspension = None;
        while process.is_running()? {
            folders.forward(|news| self.report(news))?;
            match self.next_order()? {
                Some(Order::Message(text)) => folders.deliver(&text)?,
                Some(Order::Suspend { grace }) if suspension.is_none() => {
                    process.terminate();
                    suspension = Some((Instant::now(), grace));
                }
                Some(Order::Cancel) => return Ok(End::Stopped { checkpoint: None }),
                _ => {}
            }
            // A program that has to be killed may be half way through its checkpoint.
            if suspension.is_some_and(|(since, grace)| since.elapsed() > grace) {
                return Ok(End::Stopped { checkpoint: None });
            }
        }
        let (status, cpu_time) = process.reap()?;
        folders.forward(|news| self.report(news))?;

        if suspension.is_some() {
            // A signal, such as an unhandled SIGTERM, may have cut the checkpoint short.
            let checkpoint = job
                .checkpoint
                .as_ref()
                .filter(|_| status.signal().is_none())
                .map(|name| read_file(&work.join(name)));
            return Ok(End::Stopped {
                checkpoint: checkpoint.transpose()?.flatten(),
            });
        }
        let code = status
            .code()
            .unwrap_or_else(|| 128 + status.signal().unwrap_or(0));
        Ok(End::Exited {
            code,
            cpu_time,
            outputs: collect_outputs(job, &work, code)?,
        })
    }

    fn next_order(&self) -> Result<Option<Order>> {
        match self.orders.recv_timeout(TICK) {
            Ok(order) => decode(order).map(Some),
            Err(RecvTimeoutError::Timeout) => Ok(None),
            Err(RecvTimeoutError::Disconnected) => Ok(Some(Order::Cancel)),
        }
    }

    fn report(&self, news: News) -> Result<()> {
        // If the master is gone, the next read of an order ends this worker.
        let _ = self.reports.send(encode(&Report {
            worker: self.id,
            news,
        })?);
        Ok(())
    }
}

/// A DSS string cannot hold a NUL.
fn text(cause: &impl ToString) -> String {
    cause.to_string().replace('\0', "")
}

fn collect_outputs(job: &Job, work: &Path, code: i32) -> Result<BTreeMap<FileName, Bytes>> {
    let mut wanted = job.outputs.clone();
    for name in FileName::RESERVED {
        wanted.insert(FileName::new(name)?, Output::Optional);
    }
    let mut outputs = BTreeMap::new();
    for (name, output) in wanted {
        let data = read_file(&work.join(&name))?;
        // After a non-zero exit, the code and standard error say more than a missing file would.
        let excused = output == Output::Optional || code != 0;
        ensure!(
            data.is_some() || excused,
            "the program did not write its output {name}"
        );
        outputs.extend(data.map(|data| (name, data)));
    }
    Ok(outputs)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::store::Store;
    use crate::{Filter, Master, Spec, State};

    #[test]
    fn a_worker_with_no_scratch_folder_halts_the_master_and_aborts_nothing() {
        let folder = tempfile::tempdir().unwrap();
        let config = Config::new(folder.path());
        let (orders, reports) = spawn_local(&config, &folder.path().join("absent")).unwrap();
        let store = Store::open(&config).unwrap();
        let master = Master::start(config, store, orders, reports).unwrap();
        let id = master.create(Spec::new("true", &[])).unwrap();
        master.submit(id).unwrap();
        let halt = master.wait(Filter::Any, Duration::MAX).unwrap_err();
        assert!(
            halt.to_string()
                .contains("halted: a worker cannot run units")
        );
        assert_eq!(master.count(State::Running), 1);
    }
}
