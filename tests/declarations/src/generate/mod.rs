//! Makes a batch of legal declarations from a seed.
//!
//! The build script includes this module, so it cannot use the library under test.

mod changes;
mod declarations;
mod fields;
mod generics;
mod program;
mod types;

use std::rc::{Rc, Weak};

use fastrand::Rng;

pub use self::program::{Dialects, source};
use crate::grammar::declaration::{Declaration, Dialect};
use crate::grammar::ty::Type;

const FRAMINGS: &[&str] = &["bare", "tagged", "call"];
/// For counts, flags, discriminants and `as`.
const WIRE_INTEGERS: &[&str] = &["u8", "u8", "i8", "u16", "i32", "u64", "Size", "Int"];

/// A declaration of the batch.
pub(crate) struct Entry {
    pub(crate) declaration: Rc<Declaration>,
    /// What an extensible type was before it grew.
    pub(crate) older: Option<Rc<Declaration>>,
    /// The declaration after one edit, which may or may not be compatible.
    pub(crate) changed: Option<Rc<Declaration>>,
}

/// What the declaration being made asks of the types in its fields.
#[derive(Clone, Copy)]
struct Needs {
    view: bool,
    /// `None` means both dialects.
    dialect: Option<Dialect>,
}

struct Generator {
    rng: Rng,
    /// Whether the batch may run in the v3 coding, which has no nested buffers.
    is_for_v3: bool,
    declared: Vec<Rc<Declaration>>,
    /// The declaration being made, if it is to hold itself.
    recursive: Option<Weak<Declaration>>,
    /// The container types made so far. Reusing one costs little to compile.
    containers: Vec<Type>,
}

fn is_for_v3(seed: u64) -> bool {
    seed.is_multiple_of(4)
}

/// Each declaration may hold the earlier ones. A longer batch starts with the shorter one.
pub(crate) fn entries(seed: u64, count: usize) -> Vec<Entry> {
    let mut generator = Generator {
        rng: Rng::with_seed(seed),
        is_for_v3: is_for_v3(seed),
        declared: Vec::new(),
        recursive: None,
        containers: Vec::new(),
    };
    let mut entries = Vec::from_iter((0..count).map(|_| generator.entry()));
    changes::add(&mut entries, &mut Rng::with_seed(seed));
    entries
}
