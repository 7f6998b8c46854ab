//! The model of PRRTE's objects, which the vectors spell as one pack call for each field.

use std::slice::Iter;

use opal_dss::pmix::Nspace;
use opal_dss::prrte::*;
use opal_dss::{AttributeScope, Mode, Text};

use super::cases::Call;
use super::model::{FromJson, Transmit, build, lossless, newtypes};

newtypes! { AppFlags, AttributeKey, JobFlags, JobState, NodeFlags, NodeState, ProcState }

/// Builds an object from all of these calls.
pub(crate) fn from_calls<T: FromCalls>(calls: &[Call]) -> T {
    let mut fields = Fields(calls.iter());
    let object = T::from_calls(&mut fields);
    assert_eq!(fields.0.len(), 0, "calls are left over");
    object
}

pub(crate) trait FromCalls {
    fn from_calls(fields: &mut Fields<'_>) -> Self;
}

pub(crate) struct Fields<'a>(Iter<'a, Call>);

impl Fields<'_> {
    fn next<T: FromJson>(&mut self) -> T {
        match self.0.next().map(|call| &call.values[..]) {
            Some([only]) => build(only),
            other => panic!("expected a call of one value, found {other:?}"),
        }
    }

    /// A count, then that many elements.
    fn list<T, L: FromIterator<T>>(&mut self, element: fn(&mut Self) -> T) -> L {
        (0..self.next::<u32>()).map(|_| element(self)).collect()
    }

    fn attributes(&mut self) -> Attributes {
        self.list(|fields| Attribute {
            key: fields.next(),
            value: fields.next(),
            scope: AttributeScope::Global,
        })
    }
}

impl FromCalls for App {
    fn from_calls(fields: &mut Fields<'_>) -> Self {
        Self {
            idx: fields.next(),
            app: fields.next(),
            num_procs: fields.next(),
            first_rank: fields.next(),
            argv: fields.list(Fields::next::<Text>),
            env: fields.list(Fields::next::<Text>),
            cwd: fields.next(),
            flags: fields.next(),
            attributes: fields.attributes(),
        }
    }
}

impl FromCalls for Proc {
    fn from_calls(fields: &mut Fields<'_>) -> Self {
        Self {
            name: fields.next(),
            parent: fields.next(),
            local_rank: fields.next(),
            node_rank: fields.next(),
            state: fields.next(),
            app_idx: fields.next(),
            app_rank: fields.next(),
            cpuset: fields.next(),
            attributes: fields.attributes(),
        }
    }
}

impl FromCalls for Node {
    fn from_calls(fields: &mut Fields<'_>) -> Self {
        Self {
            name: fields.next(),
            num_procs: fields.next(),
            flags: fields.next(),
            state: fields.next(),
            attributes: fields.attributes(),
        }
    }
}

impl FromCalls for Map {
    fn from_calls(fields: &mut Fields<'_>) -> Self {
        Self {
            req_mapper: fields.next(),
            last_mapper: fields.next(),
            mapping: fields.next(),
            ranking: fields.next(),
            binding: fields.next(),
            num_nodes: fields.next(),
        }
    }
}

impl FromCalls for Job {
    fn from_calls(fields: &mut Fields<'_>) -> Self {
        let mut job = Self::new(fields.next::<Nspace>().0);
        job.flags = fields.next();
        job.attributes = fields.attributes();
        job.info_cache = fields.list(Fields::next);
        job.personality = fields.list(Fields::next::<Text>);
        job.apps = fields.list(App::from_calls);
        let num_procs: u32 = fields.next();
        job.offset = fields.next();
        job.set_procs((0..num_procs).map(|_| Proc::from_calls(fields)));
        job.stdin_target = fields.next();
        job.total_slots_alloc = fields.next();
        job.map = (fields.next::<i32>() != 0).then(|| Map::from_calls(fields));
        job.bookmark = Some(fields.next()).filter(|&index| index != -1);
        job.state = fields.next();
        job.launcher = fields.next();
        job
    }
}

/// As a field of an object, which sends only the global ones.
impl Transmit for Attributes {
    fn transmit(&mut self, mode: Mode) {
        *self = self
            .iter()
            .filter(|attribute| attribute.scope == AttributeScope::Global)
            .map(|attribute| Attribute {
                value: attribute.value.as_transmitted(mode),
                ..*attribute
            })
            .collect();
    }
}

impl Transmit for App {
    fn transmit(&mut self, mode: Mode) {
        self.attributes.transmit(mode);
    }
}

impl Transmit for Proc {
    fn transmit(&mut self, mode: Mode) {
        self.attributes.transmit(mode);
    }
}

impl Transmit for Node {
    fn transmit(&mut self, mode: Mode) {
        self.flags = self.flags & NodeFlags::OVERSUBSCRIBED;
        self.attributes.transmit(mode);
    }
}

impl Transmit for Map {}

impl Transmit for Job {
    fn transmit(&mut self, mode: Mode) {
        self.attributes.transmit(mode);
        self.info_cache.transmit(mode);
        self.apps.transmit(mode);
        for proc in self.procs_mut() {
            proc.transmit(mode);
        }
    }
}
