//! Gives queued units to idle workers, and records what they report.

use std::collections::BTreeSet;
use std::io::ErrorKind;
use std::path::{self, PathBuf};
use std::sync::Arc;
use std::sync::mpsc::Sender;

use opal_dss::{Bytes, UnknownFields};

use crate::config::Config;
use crate::error::{At, Error, Result};
use crate::event::{Abort, EventKind, Outcome};
use crate::file::{Remote, md5};
use crate::id::UnitId;
use crate::protocol::{Content, End, Job, News, Order, Report, decode, encode, read_file};
use crate::store::Store;
use crate::unit::{State, Unit};

pub(crate) struct Dispatcher {
    pub store: Store,
    /// Why the master has halted, if it has. No unit is started after that.
    pub halted: Option<Arc<Error>>,
    config: Arc<Config>,
    workers: Vec<Worker>,
}

struct Worker {
    orders: Sender<Bytes>,
    task: Task,
    /// The MD5 sums of the inputs that it was told to keep.
    kept: BTreeSet<u128>,
}

#[derive(Clone, Copy, PartialEq)]
enum Task {
    Idle,
    Running(UnitId),
    Suspending(UnitId),
    Cancelling,
}

impl Worker {
    fn holds(&self, id: UnitId) -> bool {
        self.task == Task::Running(id) || self.task == Task::Suspending(id)
    }

    fn send(&self, order: Bytes) {
        // A worker stops listening only when this sender is dropped.
        let _ = self.orders.send(order);
    }
}

impl Dispatcher {
    pub(crate) fn new(store: Store, config: Arc<Config>, orders: Vec<Sender<Bytes>>) -> Self {
        let idle = |orders| Worker {
            orders,
            task: Task::Idle,
            kept: BTreeSet::new(),
        };
        let workers = orders.into_iter().map(idle).collect();
        Self {
            store,
            halted: None,
            config,
            workers,
        }
    }

    /// Records a report, if there is one, and then finds work for the idle workers.
    pub(crate) fn advance(&mut self, report: Option<Bytes>) {
        if self.halted.is_none() {
            let recorded = report.map_or(Ok(()), |report| self.record(decode(report)?));
            self.halted = recorded.and_then(|()| self.fill()).err().map(Arc::new);
        }
    }

    /// Saves a message for every later run of a unit, and gives it to the present one.
    pub(crate) fn send_message(&mut self, id: UnitId, text: &str) -> Result<()> {
        self.store.put_in_inbox(id, text.into())?;
        if let Some(worker) = self
            .workers
            .iter()
            .find(|worker| worker.task == Task::Running(id))
        {
            worker.send(encode(&Order::Message(text.into()))?);
        }
        Ok(())
    }

    /// Takes a unit off its worker, if it has one. `order` is `Suspend` or `Cancel`.
    pub(crate) fn stop(&mut self, id: UnitId, order: &Order) -> Result<()> {
        let cancel = matches!(order, Order::Cancel);
        if let Some(worker) = self.workers.iter_mut().find(|worker| worker.holds(id)) {
            worker.send(encode(order)?);
            worker.task = if cancel {
                Task::Cancelling
            } else {
                Task::Suspending(id)
            };
        }
        Ok(())
    }

    /// Makes the workers kill their programs and end. Their units stay in the queue.
    pub(crate) fn dismiss_workers(&mut self) {
        self.workers.clear();
    }

    fn fill(&mut self) -> Result<()> {
        while let Some(idle) = self
            .workers
            .iter()
            .position(|worker| worker.task == Task::Idle)
        {
            let waiting = |id: &UnitId| !self.workers.iter().any(|worker| worker.holds(*id));
            let Some(id) = self.store.queue().find(waiting) else {
                break;
            };
            let unit = self.store.get(id)?;
            let mut kept = self.workers[idle].kept.clone();
            match self
                .job(unit, &mut kept)
                .and_then(|job| encode(&Order::Start(job)))
            {
                Ok(start) => {
                    let worker = &mut self.workers[idle];
                    (worker.task, worker.kept) = (Task::Running(id), kept);
                    worker.send(start);
                }
                Err(cause) if cause.is_fault_of_machine() => return Err(cause),
                Err(cause) => self
                    .store
                    .announce(unit.clone(), failure(cause.to_string()))?,
            }
        }
        Ok(())
    }

    fn job(&self, unit: &Unit, kept: &mut BTreeSet<u128>) -> Result<Job> {
        let (spec, folder) = (&unit.spec, self.store.disk.folder(unit.id));
        let mut inputs = Vec::new();
        for (name, input) in &unit.inputs {
            let keep = input.keep_on_worker;
            let content = if let Some(saved) = &input.remote {
                // A later release's fields stay in the record: an order has another buffer mode.
                let remote = Remote::new(&saved.url, saved.md5, saved.size);
                Content::Remote { remote, keep }
            } else {
                let path = folder.inputs().join(name);
                let data = read_file(&path)?.ok_or(ErrorKind::NotFound).at(&path)?;
                match keep.then(|| md5(&data)) {
                    Some(md5) if !kept.insert(md5) => Content::Kept { md5 },
                    _ => Content::Inline { data, keep },
                }
            };
            inputs.push((name.clone(), content));
        }
        if let Some(name) = &spec.checkpoint
            && let Some(data) = read_file(&folder.checkpoint())?
        {
            inputs.push((name.clone(), Content::Inline { data, keep: false }));
        }
        let program = self.config.client(&spec.client, "Executable");
        let mut program: PathBuf = program.unwrap_or_else(|| spec.client.as_str().into());
        // A bare name is looked up in PATH. A relative path must not depend on the job's folder.
        if program.components().count() > 1 {
            program = path::absolute(&program).at(&program)?;
        }
        Ok(Job {
            program,
            args: spec.args.clone(),
            environment: self.config.environment(&spec.client),
            inputs,
            inbox: self.store.inbox(unit.id)?,
            outputs: unit.outputs.clone(),
            checkpoint: spec.checkpoint.clone(),
        })
    }

    /// Writes files first and the record last, so that a record never names a missing file.
    fn record(&mut self, Report { worker, news }: Report) -> Result<()> {
        let Some(worker) = self.workers.get_mut(usize::from(worker.0)) else {
            return Ok(());
        };
        let task = worker.task;
        if let News::Ended(_) = news {
            worker.task = Task::Idle;
        }
        let (Task::Running(id) | Task::Suspending(id)) = task else {
            return Ok(());
        };
        let unit = self.store.get(id)?;
        let disk = &self.store.disk;
        let folder = disk.folder(id);

        let event = match news {
            News::Message(text) => {
                let ticket = self.store.new_ticket();
                return self.store.put_message(id, ticket, text);
            }
            News::Subresult(name, _) if unit.subresults.contains(&name) => return Ok(()),
            News::Subresult(name, _)
                if unit.subresults.len() >= unit.spec.max_subresults.into() =>
            {
                let limit = unit.spec.max_subresults;
                self.stop(id, &Order::Cancel)?;
                failure(format!("subresult {name} is over the limit of {limit}"))
            }
            News::Subresult(name, data) => {
                let path = folder.subresults().join(&name);
                disk.write(&path, &data)?;
                let mut unit = unit.clone();
                unit.subresults.insert(name.clone());
                return self
                    .store
                    .announce(unit, EventKind::Subresult { name, path });
            }
            News::Ended(End::Stopped { checkpoint }) => {
                return checkpoint.map_or(Ok(()), |data| disk.write(&folder.checkpoint(), &data));
            }
            // It ended just before the order to suspend arrived, and will run again when resumed.
            News::Ended(End::Exited { .. }) if unit.state == State::Suspended => return Ok(()),
            News::Ended(End::Exited {
                code,
                cpu_time,
                outputs,
            }) => {
                let folder = folder.outputs();
                for (name, data) in &outputs {
                    disk.write(&folder.join(name), data)?;
                }
                let outputs = outputs.into_keys().collect();
                EventKind::Finished(Outcome {
                    exit_code: code,
                    cpu_time,
                    outputs,
                    folder,
                    rest: UnknownFields::NONE,
                })
            }
            News::Ended(End::Failed(cause)) => failure(cause),
            News::Ended(End::WorkerFailed(cause)) => {
                return Err(Error::Worker(format!("{cause}; unit {id} stays queued")));
            }
        };
        self.store.announce(self.store.get(id)?.clone(), event)
    }
}

fn failure(cause: String) -> EventKind {
    EventKind::Aborted(Abort::Failed(cause))
}
