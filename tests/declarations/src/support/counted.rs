//! A byte that notes the work that is done on it.

use std::cell::RefCell;
use std::collections::HashSet;
use std::ptr;

use opal_dss::{Pack, Result, Unpack};

use super::{Build, Describe, Value};

/// Its conversion makes every rule around it read it back.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Pack, Unpack)]
#[dss(view)]
pub struct Counted(#[dss(as = u8, with = self)] u8);

#[derive(Default)]
pub(crate) struct Work {
    /// The address of each that was packed.
    pub(crate) packed: HashSet<usize>,
    pub(crate) packed_again: usize,
    pub(crate) unpacked: usize,
}

thread_local!(static WORK: RefCell<Work> = RefCell::default());

/// What `run` does to values of this type.
pub(crate) fn work_of<T>(run: impl FnOnce() -> T) -> (T, Work) {
    WORK.take();
    (run(), WORK.take())
}

fn to_wire(byte: &u8) -> Result<u8> {
    WORK.with_borrow_mut(|work| {
        let is_first = work.packed.insert(ptr::from_ref(byte).addr());
        work.packed_again += usize::from(!is_first);
    });
    Ok(*byte)
}

fn from_wire(byte: u8) -> Result<u8> {
    WORK.with_borrow_mut(|work| work.unpacked += 1);
    Ok(byte)
}

impl Build for Counted {
    fn build(value: &Value) -> Self {
        Self(u8::build(value))
    }
}

impl Describe for Counted {
    fn describe(&self) -> Value {
        self.0.describe()
    }
}
