//! A work unit, which is also the record that is saved.

use std::collections::{BTreeMap, BTreeSet};

use opal_dss::{Pack, UnknownFields, Unpack};

use crate::error::{Error, Result, ensure};
use crate::event::SavedEvent;
use crate::file::{FileName, Input, Output};
use crate::id::{Ticket, UnitId};

/// Where a unit is in its life.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Pack, Unpack)]
pub enum State {
    /// Created, and not yet submitted.
    Ready,
    /// Waiting for a worker, or on one.
    Running,
    /// Its program has ended, with any exit code.
    Finished,
    /// Stopped until it is resumed.
    Suspended,
    /// Cancelled, or failed.
    Aborted,
    /// Deserialized after it was submitted, by a master that has no record of it.
    Unknown,
}

/// What a unit is to run.
#[derive(Clone, Debug, Default, PartialEq, Pack, Unpack)]
#[dss(extensible)]
pub struct Spec {
    /// Selects the client's settings. It is also the program, unless they name an `Executable`.
    pub client: String,
    /// The program's arguments.
    pub args: Vec<String>,
    /// Any text, by which events can be filtered.
    pub tag: Option<String>,
    /// How many subresults the program may send, up to [`Spec::MAX_SUBRESULTS`].
    pub max_subresults: u8,
    /// Higher runs first. `None` stands for the client's `DefaultPriority`, or 0.
    pub priority: Option<i64>,
    /// The application's number for a group of units.
    pub batch: i64,
    /// The file that the program leaves when it is suspended, and finds when it is resumed.
    pub checkpoint: Option<FileName>,
    /// The fields of a later release, which are saved again.
    #[dss(unknown)]
    pub rest: UnknownFields,
}

impl Spec {
    /// The most subresults that any unit may send.
    pub const MAX_SUBRESULTS: u8 = 100;

    /// A client and its arguments, with defaults for the rest.
    pub fn new(client: &str, args: &[&str]) -> Self {
        let args = args.iter().map(|&arg| arg.into()).collect();
        Self {
            client: client.into(),
            args,
            ..Self::default()
        }
    }
}

/// A work unit, as it was when it was looked up.
#[derive(Clone, Debug, PartialEq, Pack, Unpack)]
#[dss(extensible)]
pub struct Unit {
    /// Its identity.
    pub id: UnitId,
    /// What it runs.
    pub spec: Spec,
    /// Where it is in its life.
    pub state: State,
    /// Its place in the order of submission, once it has been submitted.
    pub ticket: Option<Ticket>,
    pub(crate) inputs: BTreeMap<FileName, Input>,
    pub(crate) outputs: BTreeMap<FileName, Output>,
    /// The names of the subresults received so far, so that a second run does not repeat them.
    pub(crate) subresults: BTreeSet<FileName>,
    /// The unacknowledged results and subresults. An older record may hold messages here too.
    pub(crate) events: BTreeMap<Ticket, SavedEvent>,
    #[dss(unknown)]
    pub(crate) rest: UnknownFields,
}

impl Unit {
    pub(crate) fn new(spec: Spec) -> Result<Self> {
        let most = Spec::MAX_SUBRESULTS;
        ensure!(!spec.client.is_empty(), "the client's name is empty");
        ensure!(
            spec.max_subresults <= most,
            "a unit may have at most {most} subresults"
        );
        if let Some(name) = &spec.checkpoint {
            ensure!(
                !FileName::RESERVED.contains(&name.as_str()),
                "the name {name} is reserved"
            );
        }
        Ok(Self {
            id: UnitId::random(),
            spec,
            state: State::Ready,
            ticket: None,
            inputs: BTreeMap::new(),
            outputs: BTreeMap::new(),
            subresults: BTreeSet::new(),
            events: BTreeMap::new(),
            rest: UnknownFields::NONE,
        })
    }

    pub(crate) fn require(&self, states: &[State], action: &str) -> Result<()> {
        let Self { id, state, .. } = self;
        if states.contains(state) {
            return Ok(());
        }
        Err(Error::WrongState(format!(
            "cannot {action} unit {id}: it is {state:?}"
        )))
    }

    /// Checks that a file of this name can be added.
    pub(crate) fn vacant_name(&self, name: &str) -> Result<FileName> {
        self.require(&[State::Ready], "add a file to")?;
        ensure!(
            !FileName::RESERVED.contains(&name),
            "the name {name} is reserved"
        );
        let name = FileName::new(name)?;
        let taken = self.inputs.contains_key(&name)
            || self.outputs.contains_key(&name)
            || self.spec.checkpoint.as_ref() == Some(&name);
        ensure!(!taken, "unit {} already has a file named {name}", self.id);
        Ok(name)
    }
}
