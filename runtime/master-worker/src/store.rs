//! The units in memory. A change is seen here only once it is on disk.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::fs;

use crate::config::Config;
use crate::disk::Disk;
use crate::error::{At, Error, Result};
use crate::event::{Event, EventKind, Filter};
use crate::id::{InstanceId, Ticket, UnitId};
use crate::unit::{State, Unit};

pub(crate) struct Store {
    pub disk: Disk,
    pub instance: InstanceId,
    units: BTreeMap<UnitId, Unit>,
    /// The running units, in the order in which they get workers.
    queue: BTreeSet<(Reverse<Option<i64>>, Option<Ticket>, UnitId)>,
    /// The events that are not yet acknowledged.
    pending: BTreeSet<(Ticket, UnitId)>,
    last_ticket: Ticket,
}

impl Store {
    pub(crate) fn open(config: &Config) -> Result<Self> {
        let disk = Disk::open(&config.directory)?;
        let saved = disk.load(&disk.instance())?;
        let instance = config.instance.or(saved).unwrap_or_else(InstanceId::random);
        match saved {
            None => disk.save(&disk.instance(), &instance)?,
            Some(owner) if owner != instance => return Err(Error::OtherInstance(owner)),
            Some(_) => {}
        }
        let folders = disk.units();
        let mut store = Self {
            disk,
            instance,
            units: BTreeMap::new(),
            queue: BTreeSet::new(),
            pending: BTreeSet::new(),
            last_ticket: Ticket::default(),
        };
        for entry in fs::read_dir(&folders).at(&folders)? {
            if let Ok(id) = entry.at(&folders)?.file_name().to_string_lossy().parse()
                && let Some(unit) = store.disk.load(&store.disk.folder(id).record())?
            {
                store.remember(unit);
            }
        }
        Ok(store)
    }

    pub(crate) fn get(&self, id: UnitId) -> Result<&Unit> {
        self.units.get(&id).ok_or(Error::UnknownUnit(id))
    }

    pub(crate) fn units(&self) -> impl Iterator<Item = &Unit> {
        self.units.values()
    }

    pub(crate) fn queue(&self) -> impl Iterator<Item = UnitId> {
        self.queue.iter().map(|&(_, _, id)| id)
    }

    /// The pending events that pass a filter and are of a wanted kind, oldest first.
    pub(crate) fn events(
        &self,
        filter: Filter,
        wanted: impl Fn(&EventKind) -> bool,
    ) -> impl Iterator<Item = (UnitId, Ticket)> {
        self.pending.iter().filter_map(move |&(ticket, id)| {
            let unit = &self.units[&id];
            let passes = match filter {
                Filter::Any => true,
                Filter::Tag(tag) => unit.spec.tag.as_deref() == Some(tag),
                Filter::Unit(only) => id == only,
            };
            (passes && wanted(&unit.events[&ticket])).then_some((id, ticket))
        })
    }

    /// A pending event as the application sees it, with the paths that are not saved.
    pub(crate) fn event(&self, id: UnitId, ticket: Ticket) -> Option<Event> {
        let unit = self.units.get(&id)?;
        let folder = self.disk.folder(unit.id);
        let mut kind = unit.events.get(&ticket)?.clone();
        match &mut kind {
            EventKind::Finished(outcome) => outcome.folder = folder.outputs(),
            EventKind::Subresult { name, path } => *path = folder.subresults().join(name),
            _ => {}
        }
        Some(Event {
            unit: unit.id,
            tag: unit.spec.tag.clone(),
            kind,
            ticket,
        })
    }

    pub(crate) fn new_ticket(&mut self) -> Ticket {
        self.last_ticket = self.last_ticket.next();
        self.last_ticket
    }

    pub(crate) fn put(&mut self, unit: Unit) -> Result<()> {
        self.disk.save(&self.disk.folder(unit.id).record(), &unit)?;
        self.remember(unit);
        Ok(())
    }

    /// Saves a unit together with a new event, and with the state that follows from it.
    pub(crate) fn announce(&mut self, mut unit: Unit, event: EventKind) -> Result<()> {
        match &event {
            EventKind::Finished(_) => unit.state = State::Finished,
            EventKind::Aborted(_) => unit.state = State::Aborted,
            _ => {}
        }
        unit.events.insert(self.new_ticket(), event);
        self.put(unit)
    }

    pub(crate) fn remove(&mut self, id: UnitId) -> Result<()> {
        self.get(id)?;
        self.disk.remove(&self.disk.folder(id))?;
        self.forget(id);
        Ok(())
    }

    fn remember(&mut self, unit: Unit) {
        self.forget(unit.id);
        if unit.state == State::Running {
            self.queue
                .insert((Reverse(unit.spec.priority), unit.ticket, unit.id));
        }
        self.pending
            .extend(unit.events.keys().map(|&ticket| (ticket, unit.id)));
        let tickets = unit.events.keys().copied().chain(unit.ticket);
        self.last_ticket = tickets.fold(self.last_ticket, Ord::max);
        self.units.insert(unit.id, unit);
    }

    fn forget(&mut self, id: UnitId) {
        let Some(unit) = self.units.remove(&id) else {
            return;
        };
        self.queue
            .remove(&(Reverse(unit.spec.priority), unit.ticket, id));
        for ticket in unit.events.keys() {
            self.pending.remove(&(*ticket, id));
        }
    }
}
