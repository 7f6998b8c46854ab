//! An index of the unacknowledged events, so that finding one never passes over the others.

use std::collections::{BTreeMap, BTreeSet};

use crate::event::{Category, Filter};
use crate::id::{Ticket, UnitId};
use crate::unit::Unit;

/// An owned [`Filter`].
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Scope {
    Any,
    Tag(String),
    Unit(UnitId),
}

/// Each event is listed once for every filter that it passes.
#[derive(Default)]
pub(super) struct Pending(BTreeMap<(Scope, Category), BTreeSet<(Ticket, UnitId)>>);

impl Pending {
    pub(super) fn insert(&mut self, unit: &Unit, ticket: Ticket, category: Category) {
        for scope in scopes(unit) {
            let list = self.0.entry((scope, category)).or_default();
            list.insert((ticket, unit.id));
        }
    }

    pub(super) fn remove(&mut self, unit: &Unit, ticket: Ticket, category: Category) {
        for key in scopes(unit).map(|scope| (scope, category)) {
            if let Some(list) = self.0.get_mut(&key)
                && list.remove(&(ticket, unit.id))
                && list.is_empty()
            {
                self.0.remove(&key);
            }
        }
    }

    /// The events of one category that pass a filter, oldest first.
    pub(super) fn list(
        &self,
        filter: Filter,
        category: Category,
    ) -> impl Iterator<Item = (Ticket, UnitId)> + use<'_> {
        let scope = match filter {
            Filter::Any => Scope::Any,
            Filter::Tag(tag) => Scope::Tag(tag.into()),
            Filter::Unit(id) => Scope::Unit(id),
        };
        let events = self.0.get(&(scope, category)).into_iter().flatten();
        #[cfg(test)]
        let events = events.inspect(|_| tests::VISITS.set(tests::VISITS.get() + 1));
        events.copied()
    }
}

fn scopes(unit: &Unit) -> impl Iterator<Item = Scope> {
    let tag = unit.spec.tag.clone().map(Scope::Tag);
    [Scope::Any, Scope::Unit(unit.id)].into_iter().chain(tag)
}

#[cfg(test)]
mod tests {
    use std::cell::Cell;
    use std::sync::mpsc;
    use std::time::Duration;

    use crate::store::Store;
    use crate::{Config, Filter, Handlers, Master, Spec};

    thread_local! {
        /// How many events this thread has looked at.
        pub(super) static VISITS: Cell<usize> = const { Cell::new(0) };
    }

    #[test]
    fn waiting_looks_at_no_event_of_another_unit_tag_or_category() {
        let folder = tempfile::tempdir().unwrap();
        let config = Config::new(folder.path());
        let store = Store::open(&config).unwrap();
        let master = Master::start(config, store, Vec::new(), mpsc::channel().1).unwrap();
        let units = Vec::from_iter((0..100).map(|number| {
            let tag = number.to_string();
            let mut spec = Spec::new("true", &[]);
            spec.tag = Some(tag.clone());
            let id = master.create(spec).unwrap();
            master.submit(id).and_then(|()| master.cancel(id)).unwrap();
            (id, tag)
        }));

        let mut for_messages = Handlers::default().on_message(|_, _| Ok(()));
        for (id, tag) in &units {
            VISITS.set(0);
            for filter in [Filter::Unit(*id), Filter::Tag(tag)] {
                let event = master.wait(filter, Duration::ZERO).unwrap();
                assert_eq!(event.unwrap().unit, *id);
            }
            let handled = master.process(&mut for_messages, Filter::Any, Duration::ZERO);
            assert_eq!(handled.unwrap(), 0);
            assert!((1..10).contains(&VISITS.get()), "{}", VISITS.get());
        }
    }
}
