//! Makes a batch of legal declarations from a seed.
//!
//! The build script includes this module, so it cannot use the library under test.

mod declarations;
mod fields;
mod program;
mod types;

use std::rc::Rc;

use fastrand::Rng;

pub use self::program::{Dialects, source};
use crate::grammar::Choose;
use crate::grammar::declaration::{Declaration, Dialect};
use crate::grammar::ty::Type;

const FRAMINGS: &[&str] = &["bare", "tagged", "call"];
/// For counts, flags, discriminants and `as`.
const WIRE_INTEGERS: &[&str] = &["u8", "u8", "i8", "u16", "i32", "u64", "Size", "Int"];

/// Which rules and types a batch uses.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Vocabulary {
    /// The rules and types of the first release, so that the batch can be compared with that
    /// release.
    Released,
    /// Every rule and type.
    Current,
}

/// A declaration of the batch.
pub(crate) struct Entry {
    pub(crate) declaration: Rc<Declaration>,
    /// What an extensible type was before it grew.
    pub(crate) older: Option<Rc<Declaration>>,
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
    vocabulary: Vocabulary,
    declared: Vec<Rc<Declaration>>,
    /// The container types made so far. Reusing one costs little to compile.
    containers: Vec<Type>,
}

impl Generator {
    /// Whether to use something that the first release lacks, with a chance of `percent`.
    fn novelty(&mut self, percent: usize) -> bool {
        self.vocabulary == Vocabulary::Current && self.rng.percent(percent)
    }
}

/// Each declaration may hold the earlier ones. A longer batch starts with the shorter one.
pub(crate) fn entries(seed: u64, count: usize, vocabulary: Vocabulary) -> Vec<Entry> {
    let mut generator = Generator {
        rng: Rng::with_seed(seed),
        vocabulary,
        declared: Vec::new(),
        containers: Vec::new(),
    };
    (0..count).map(|_| generator.entry()).collect()
}
