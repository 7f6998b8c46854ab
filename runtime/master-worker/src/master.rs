//! The operations that an application calls.

use std::fs;
use std::sync::mpsc::{Receiver, Sender};
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::thread::{self, JoinHandle};
use std::time::Duration;

use opal_dss::{Bytes, Pack, UnknownFields, Unpack, seal};

use crate::config::Config;
use crate::disk::{described, unseal};
use crate::dispatch::Dispatcher;
use crate::error::{At, Error, Result, ensure};
use crate::event::{Abort, Capabilities, Category, Event, EventKind, Filter};
use crate::file::{Input, Output, Source};
use crate::handlers::Handlers;
use crate::id::{InstanceId, UnitId};
use crate::protocol::{MAX_TEXT, Order};
use crate::store::Store;
use crate::unit::{Spec, State, Unit};
use crate::worker;

const POISONED: &str = "a thread of the master has panicked";

/// Keeps work units, and has them run in the background. Threads may share it.
///
/// When a call returns, its change is on disk. Dropping the master kills the running programs;
/// their units start again when it is next opened.
pub struct Master {
    config: Arc<Config>,
    shared: Arc<Shared>,
    listener: Option<JoinHandle<()>>,
}

struct Shared {
    dispatcher: Mutex<Dispatcher>,
    changed: Condvar,
}

/// What [`Master::serialize`] writes.
#[derive(Pack, Unpack)]
#[dss(extensible)]
struct Handle {
    instance: InstanceId,
    unit: Unit,
    #[dss(unknown)]
    rest: UnknownFields,
}

impl Master {
    /// The optional features that this runtime supports. Local and MPI workers support them all.
    pub const CAPABILITIES: Capabilities = Capabilities::all();

    /// Opens or creates the working directory, and carries on its work with local workers.
    pub fn open(config: Config) -> Result<Self> {
        let store = Store::open(&config)?;
        let (orders, reports) = worker::spawn_local(&config, &store.disk.scratch())?;
        Self::start(config, store, orders, reports)
    }

    pub(crate) fn start(
        config: Config,
        store: Store,
        orders: Vec<Sender<Bytes>>,
        reports: Receiver<Bytes>,
    ) -> Result<Self> {
        let config = Arc::new(config);
        let mut dispatcher = Dispatcher::new(store, config.clone(), orders);
        dispatcher.advance(None);
        let shared = Arc::new(Shared {
            dispatcher: dispatcher.into(),
            changed: Condvar::new(),
        });
        let listener = thread::Builder::new().spawn({
            let shared = shared.clone();
            move || {
                for report in reports {
                    shared
                        .dispatcher
                        .lock()
                        .expect(POISONED)
                        .advance(Some(report));
                    shared.changed.notify_all();
                }
            }
        });
        Ok(Self {
            config,
            shared,
            listener: Some(listener.at("a thread for the master")?),
        })
    }

    /// The settings of the master and its clients.
    pub fn config(&self) -> &Config {
        &self.config
    }

    /// Looks up a unit.
    pub fn unit(&self, id: UnitId) -> Result<Unit> {
        self.lock().store.get(id).cloned()
    }

    /// Every unit, including those from before a restart.
    pub fn units(&self) -> Vec<Unit> {
        self.lock().store.units().cloned().collect()
    }

    /// How many units are in a state.
    pub fn count(&self, state: State) -> usize {
        self.lock().store.count(state)
    }

    /// Creates a unit in the state [`State::Ready`]. It does not run until it is submitted.
    pub fn create(&self, mut spec: Spec) -> Result<UnitId> {
        let default = self
            .config
            .get(&spec.client, "DefaultPriority")
            .unwrap_or(0);
        spec.priority.get_or_insert(default);
        let unit = Unit::new(spec)?;
        let id = unit.id;
        self.lock().store.put(unit).map(|()| id)
    }

    /// Gives a ready unit a file, which its program will find under `name`.
    pub fn add_input(&self, id: UnitId, name: &str, source: Source) -> Result<()> {
        self.import(id, name, source, false)
    }

    /// Adds an input that a worker keeps, so that it is sent or downloaded once for many units.
    pub fn add_kept_input(&self, id: UnitId, name: &str, source: Source) -> Result<()> {
        self.import(id, name, source, true)
    }

    /// Declares a file that the program of a ready unit writes.
    pub fn add_output(&self, id: UnitId, name: &str, output: Output) -> Result<()> {
        self.edit(id, |unit, _| {
            unit.outputs.insert(unit.vacant_name(name)?, output);
            Ok(())
        })
    }

    /// Changes a unit's priority, and so its place in the queue if it is waiting there.
    pub fn set_priority(&self, id: UnitId, priority: i64) -> Result<()> {
        self.edit(id, |unit, _| {
            unit.spec.priority = Some(priority);
            Ok(())
        })
    }

    /// Moves a unit to another batch.
    pub fn set_batch(&self, id: UnitId, batch: i64) -> Result<()> {
        self.edit(id, |unit, _| {
            unit.spec.batch = batch;
            Ok(())
        })
    }

    /// Queues a ready unit.
    pub fn submit(&self, id: UnitId) -> Result<()> {
        self.edit(id, |unit, store| {
            unit.require(&[State::Ready], "submit")?;
            (unit.state, unit.ticket) = (State::Running, Some(store.new_ticket()));
            Ok(())
        })
    }

    /// Asks the program of a running unit to leave a checkpoint and stop, which frees its worker.
    pub fn suspend(&self, id: UnitId) -> Result<()> {
        self.change(id, |unit, dispatcher| {
            unit.require(&[State::Running], "suspend")?;
            let grace = self.config.get(&unit.spec.client, "SuspendGrace");
            dispatcher.store.put(Unit {
                state: State::Suspended,
                ..unit
            })?;
            dispatcher.stop(
                id,
                &Order::Suspend {
                    grace: grace.unwrap_or(Duration::from_secs(10)),
                },
            )
        })
    }

    /// Queues a suspended unit again, with its checkpoint if it left one.
    pub fn resume(&self, id: UnitId) -> Result<()> {
        self.edit(id, |unit, _| {
            unit.require(&[State::Suspended], "resume")?;
            unit.state = State::Running;
            Ok(())
        })
    }

    /// Aborts a running or suspended unit, and kills its program.
    pub fn cancel(&self, id: UnitId) -> Result<()> {
        self.change(id, |unit, dispatcher| {
            unit.require(&[State::Running, State::Suspended], "cancel")?;
            dispatcher
                .store
                .announce(unit, EventKind::Aborted(Abort::Cancelled))?;
            dispatcher.stop(id, &Order::Cancel)
        })
    }

    /// Kills a unit's program, and deletes its record, its files and its pending events.
    pub fn destroy(&self, id: UnitId) -> Result<()> {
        self.change(id, |_, dispatcher| {
            dispatcher.store.remove(id)?;
            dispatcher.stop(id, &Order::Cancel)
        })
    }

    /// Sends up to 32,768 bytes to a running unit. If it runs again, after a suspension or a
    /// restart, it finds all its messages under the same numbers.
    pub fn send_message(&self, id: UnitId, text: &str) -> Result<()> {
        ensure!(
            text.len() <= MAX_TEXT,
            "a message may have at most {MAX_TEXT} bytes"
        );
        self.change(id, |unit, dispatcher| {
            unit.require(&[State::Running], "send a message to")?;
            dispatcher.send_message(id, text)
        })
    }

    /// Waits for an event; `None` if the time runs out. Results come before all others.
    ///
    /// The event is returned again, also after a restart, until it is acknowledged.
    pub fn wait(&self, filter: Filter, timeout: Duration) -> Result<Option<Event>> {
        let store = &self
            .lock_when_pending(filter, timeout, &Category::ALL)?
            .store;
        let result = store.oldest(filter, &[Category::Result]);
        let next = result.or_else(|| store.oldest(filter, &Category::ALL));
        Ok(next.and_then(|(ticket, id)| store.event(id, ticket)))
    }

    /// Stops an event from being delivered again. Its files stay until the unit is destroyed.
    pub fn acknowledge(&self, event: &Event) -> Result<()> {
        self.lock().store.acknowledge(event.unit, event.ticket)
    }

    /// Waits for events that have a handler, then handles and acknowledges them, oldest first.
    ///
    /// Returns how many there were, which is 0 if the time runs out.
    pub fn process(
        &self,
        handlers: &mut Handlers,
        filter: Filter,
        timeout: Duration,
    ) -> Result<usize> {
        let wanted = handlers.categories();
        ensure!(!wanted.is_empty(), "no handler is set");
        let dispatcher = self.lock_when_pending(filter, timeout, &wanted)?;
        let due = dispatcher.store.events(filter, &wanted);
        drop(dispatcher);

        let mut count = 0;
        for (ticket, id) in due {
            // An earlier handler may have destroyed the unit.
            let Some(event) = self.lock().store.event(id, ticket) else {
                continue;
            };
            if let Some(handled) = handlers.run(&event) {
                handled.map_err(Error::Handler)?;
                self.acknowledge(&event)?;
                count += 1;
            }
        }
        Ok(count)
    }

    /// Writes a unit, without its files and events, as one line of text with a checksum.
    pub fn serialize(&self, id: UnitId) -> Result<String> {
        let store = &self.lock().store;
        let unit = Unit {
            events: Default::default(),
            ..store.get(id)?.clone()
        };
        Ok(seal::to_text(&described(&Handle {
            instance: store.instance,
            unit,
            rest: UnknownFields::NONE,
        })?))
    }

    /// Finds the unit in a line from [`serialize`](Self::serialize), which must have this instance id.
    ///
    /// If the master has no record of it, it is restored from the line: as [`State::Unknown`] if
    /// it had been submitted, and otherwise as ready.
    pub fn deserialize(&self, line: &str) -> Result<UnitId> {
        let Handle {
            instance, mut unit, ..
        } = unseal(line.as_bytes())?;
        let (id, store) = (unit.id, &mut self.lock().store);
        if instance != store.instance {
            return Err(Error::OtherInstance(instance));
        }
        if store.get(id).is_err() {
            if unit.state != State::Ready {
                unit.state = State::Unknown;
            }
            store.put(unit)?;
        }
        Ok(id)
    }

    fn import(&self, id: UnitId, name: &str, source: Source, keep_on_worker: bool) -> Result<()> {
        self.edit(id, |unit, Store { disk, .. }| {
            let name = unit.vacant_name(name)?;
            let path = disk.folder(id).inputs().join(&name);
            let mut input = Input {
                remote: None,
                keep_on_worker,
                rest: UnknownFields::NONE,
            };
            match &source {
                Source::Copy(file) => disk.import(file, &path, false)?,
                Source::Link(file) | Source::Move(file) => disk.import(file, &path, true)?,
                Source::Remote(remote) => input.remote = Some(remote.clone()),
            }
            unit.inputs.insert(name, input);
            Ok(())
        })?;
        // The original is removed last, so that a crash cannot lose the file.
        if let Source::Move(file) = &source
            && let Err(cause) = fs::remove_file(file)
        {
            self.edit(id, |unit, _| {
                unit.inputs.remove(name);
                Ok(())
            })?;
            return Err(cause).at(file);
        }
        Ok(())
    }

    /// Saves a change to one unit, or nothing if it is refused.
    fn edit(
        &self,
        id: UnitId,
        edit: impl FnOnce(&mut Unit, &mut Store) -> Result<()>,
    ) -> Result<()> {
        self.change(id, |mut unit, Dispatcher { store, .. }| {
            edit(&mut unit, store)?;
            store.put(unit)
        })
    }

    /// Runs an operation on a copy of a unit, then starts queued units and wakes waiting threads.
    fn change(
        &self,
        id: UnitId,
        operation: impl FnOnce(Unit, &mut Dispatcher) -> Result<()>,
    ) -> Result<()> {
        let mut dispatcher = self.lock();
        operation(dispatcher.store.get(id)?.clone(), &mut dispatcher)?;
        dispatcher.advance(None);
        self.shared.changed.notify_all();
        Ok(())
    }

    /// Takes the lock once a wanted event is pending, or the time is up.
    fn lock_when_pending(
        &self,
        filter: Filter,
        timeout: Duration,
        wanted: &[Category],
    ) -> Result<MutexGuard<'_, Dispatcher>> {
        let ready = |dispatcher: &Dispatcher| {
            if let Filter::Unit(id) = filter {
                dispatcher.store.get(id)?;
            }
            let found = dispatcher.store.oldest(filter, wanted).is_some();
            match &dispatcher.halted {
                Some(cause) if !found => Err(Error::Halted(cause.clone())),
                _ => Ok(found),
            }
        };
        let quiet = |dispatcher: &mut Dispatcher| matches!(ready(dispatcher), Ok(false));
        let waited = self
            .shared
            .changed
            .wait_timeout_while(self.lock(), timeout, quiet);
        let (dispatcher, _) = waited.expect(POISONED);
        ready(&dispatcher).map(|_| dispatcher)
    }

    fn lock(&self) -> MutexGuard<'_, Dispatcher> {
        self.shared.dispatcher.lock().expect(POISONED)
    }
}

impl Drop for Master {
    fn drop(&mut self) {
        let dispatcher = self.shared.dispatcher.lock();
        dispatcher
            .unwrap_or_else(PoisonError::into_inner)
            .dismiss_workers();
        // The listener ends once every worker has.
        let _ = self.listener.take().map(JoinHandle::join);
    }
}
