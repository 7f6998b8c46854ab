//! The units and their events, in memory. A change is seen here only once it is on disk.
//!
//! A result or subresult is saved in its unit's record, so that it and the unit's state change
//! together. A unit may send any number of messages, so each of those has a file of its own,
//! and so has each that is sent to it.

mod load;
mod pending;

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use opal_dss::{Pack, UnknownFields, Unpack};

use self::pending::Pending;
use crate::config::Config;
use crate::disk::Disk;
use crate::error::{Error, Result};
use crate::event::{Category, Event, EventKind, Filter, SavedEvent};
use crate::id::{InstanceId, Ticket, UnitId};
use crate::unit::{State, Unit};

pub(crate) struct Store {
    pub disk: Disk,
    pub instance: InstanceId,
    units: BTreeMap<UnitId, Unit>,
    /// The text of each message that has a file.
    messages: BTreeMap<(UnitId, Ticket), String>,
    /// The running units, in the order in which they get workers.
    queue: BTreeSet<(Reverse<Option<i64>>, Option<Ticket>, UnitId)>,
    pending: Pending,
    /// How many units are in each state, by the state's number.
    counts: [usize; State::Unknown as usize + 1],
    last_ticket: Ticket,
}

/// What the file of a message holds, to or from a program.
#[derive(Pack, Unpack)]
#[dss(extensible)]
struct Message {
    ticket: Ticket,
    text: String,
    #[dss(unknown)]
    rest: UnknownFields,
}

impl Message {
    fn new(ticket: Ticket, text: String) -> Self {
        Self {
            ticket,
            text,
            rest: UnknownFields::NONE,
        }
    }
}

fn message_path(folder: &Path, ticket: Ticket) -> PathBuf {
    folder.join(format!("{ticket}.dss"))
}

impl Store {
    pub(crate) fn open(config: &Config) -> Result<Self> {
        config.check()?;
        let disk = Disk::open(&config.directory)?;
        let saved = disk.load(&disk.instance())?;
        let instance = config.instance.or(saved).unwrap_or_else(InstanceId::random);
        match saved {
            None => disk.save(&disk.instance(), &instance)?,
            Some(owner) if owner != instance => return Err(Error::OtherInstance(owner)),
            Some(_) => {}
        }
        let mut store = Self {
            disk,
            instance,
            units: BTreeMap::new(),
            messages: BTreeMap::new(),
            queue: BTreeSet::new(),
            pending: Pending::default(),
            counts: Default::default(),
            last_ticket: Ticket::default(),
        };
        store.load_units()?;
        Ok(store)
    }

    pub(crate) fn get(&self, id: UnitId) -> Result<&Unit> {
        self.units.get(&id).ok_or(Error::UnknownUnit(id))
    }

    pub(crate) fn units(&self) -> impl Iterator<Item = &Unit> {
        self.units.values()
    }

    pub(crate) fn count(&self, state: State) -> usize {
        self.counts[state as usize]
    }

    pub(crate) fn queue(&self) -> impl Iterator<Item = UnitId> {
        self.queue.iter().map(|&(_, _, id)| id)
    }

    /// The unacknowledged events of these categories that pass a filter, oldest first.
    pub(crate) fn events(&self, filter: Filter, wanted: &[Category]) -> BTreeSet<(Ticket, UnitId)> {
        let list = |&category| self.pending.list(filter, category);
        wanted.iter().flat_map(list).collect()
    }

    /// The first of [`events`](Self::events), found without listing the rest.
    pub(crate) fn oldest(&self, filter: Filter, wanted: &[Category]) -> Option<(Ticket, UnitId)> {
        let first = |&category| self.pending.list(filter, category).next();
        wanted.iter().filter_map(first).min()
    }

    /// An unacknowledged event, with the paths of its files filled in.
    pub(crate) fn event(&self, id: UnitId, ticket: Ticket) -> Option<Event> {
        let unit = self.units.get(&id)?;
        let kind = match self.messages.get(&(id, ticket)) {
            Some(text) => EventKind::Message(text.clone()),
            None => unit.events.get(&ticket)?.to_kind(&self.disk.folder(id)),
        };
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

    /// Saves a unit together with a new result or subresult, and the state that follows from it.
    pub(crate) fn announce(&mut self, mut unit: Unit, event: EventKind) -> Result<()> {
        match &event {
            EventKind::Finished(_) => unit.state = State::Finished,
            EventKind::Aborted(_) => unit.state = State::Aborted,
            _ => {}
        }
        unit.events.insert(self.new_ticket(), event.into());
        self.put(unit)
    }

    pub(crate) fn put_message(&mut self, id: UnitId, ticket: Ticket, text: String) -> Result<()> {
        let (path, message) = (
            message_path(&self.disk.folder(id).messages(), ticket),
            Message::new(ticket, text),
        );
        self.disk.save(&path, &message)?;
        self.remember_message(id, message);
        Ok(())
    }

    /// Saves a message for a unit's program. It stays until the unit is destroyed.
    pub(crate) fn put_in_inbox(&mut self, id: UnitId, text: String) -> Result<()> {
        let ticket = self.new_ticket();
        let path = message_path(&self.disk.folder(id).inbox(), ticket);
        self.disk.save(&path, &Message::new(ticket, text))
    }

    /// The messages that were sent to a unit, oldest first.
    pub(crate) fn inbox(&self, id: UnitId) -> Result<Vec<String>> {
        let messages = self.load_messages(&self.disk.folder(id).inbox())?;
        Ok(messages.into_iter().map(|message| message.text).collect())
    }

    /// Deletes an event. One that is gone already is no error.
    pub(crate) fn acknowledge(&mut self, id: UnitId, ticket: Ticket) -> Result<()> {
        let in_record = |unit: &&Unit| unit.events.contains_key(&ticket);
        if let Some(mut unit) = self.units.get(&id).filter(in_record).cloned() {
            unit.events.remove(&ticket);
            // An older record holds its messages too. Moving them out now saves rewriting all of
            // them for each one. After a crash a message may be in both places, under one ticket.
            for (ticket, event) in std::mem::take(&mut unit.events) {
                match event {
                    SavedEvent::Message(text, rest) if rest.is_empty() => {
                        self.put_message(id, ticket, text)?
                    }
                    event => drop(unit.events.insert(ticket, event)),
                }
            }
            self.put(unit)?;
        }
        if self.messages.contains_key(&(id, ticket)) {
            let folder = self.disk.folder(id).messages();
            self.disk.remove(&message_path(&folder, ticket))?;
            self.forget_message(id, ticket);
        }
        Ok(())
    }

    pub(crate) fn remove(&mut self, id: UnitId) -> Result<()> {
        self.get(id)?;
        self.disk.remove(self.disk.folder(id).path())?;
        for (ticket, _) in self.events(Filter::Unit(id), &[Category::Message]) {
            self.forget_message(id, ticket);
        }
        self.forget(id);
        Ok(())
    }

    fn remember(&mut self, unit: Unit) {
        self.forget(unit.id);
        self.counts[unit.state as usize] += 1;
        if unit.state == State::Running {
            self.queue
                .insert((Reverse(unit.spec.priority), unit.ticket, unit.id));
        }
        for (&ticket, event) in &unit.events {
            self.pending.insert(&unit, ticket, event.category());
        }
        let tickets = unit.events.keys().copied().chain(unit.ticket);
        self.last_ticket = tickets.fold(self.last_ticket, Ord::max);
        self.units.insert(unit.id, unit);
    }

    fn forget(&mut self, id: UnitId) {
        let Some(unit) = self.units.remove(&id) else {
            return;
        };
        self.counts[unit.state as usize] -= 1;
        self.queue
            .remove(&(Reverse(unit.spec.priority), unit.ticket, id));
        for (&ticket, event) in &unit.events {
            if !self.messages.contains_key(&(id, ticket)) {
                self.pending.remove(&unit, ticket, event.category());
            }
        }
    }

    fn remember_message(&mut self, id: UnitId, Message { ticket, text, .. }: Message) {
        self.pending
            .insert(&self.units[&id], ticket, Category::Message);
        self.messages.insert((id, ticket), text);
        self.last_ticket = self.last_ticket.max(ticket);
    }

    fn forget_message(&mut self, id: UnitId, ticket: Ticket) {
        self.pending
            .remove(&self.units[&id], ticket, Category::Message);
        self.messages.remove(&(id, ticket));
    }
}
