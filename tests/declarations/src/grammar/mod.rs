//! Declarations and their values as data. Each part prints as the Rust that it stands for.
//!
//! The build script includes this module, so it cannot use the library under test.

pub(crate) mod declaration;
pub(crate) mod field;
pub(crate) mod leaf;
pub(crate) mod predicate;
pub(crate) mod ty;
pub(crate) mod value;

use fastrand::Rng;

/// Random choices. They draw only 32-bit numbers, so a seed means the same on every machine.
pub(crate) trait Choose {
    fn below(&mut self, bound: usize) -> usize;

    fn percent(&mut self, chance: usize) -> bool {
        self.below(100) < chance
    }

    fn pick<T: Clone>(&mut self, choices: &[T]) -> T {
        choices[self.below(choices.len())].clone()
    }

    fn pick_if_any<T: Clone>(&mut self, choices: impl IntoIterator<Item = T>) -> Option<T> {
        let choices: Vec<_> = choices.into_iter().collect();
        (!choices.is_empty()).then(|| self.pick(&choices))
    }
}

impl Choose for Rng {
    fn below(&mut self, bound: usize) -> usize {
        self.u32(..bound as u32) as usize
    }
}

pub(crate) fn with_commas(items: impl IntoIterator<Item: ToString>) -> String {
    let items: Vec<_> = items.into_iter().map(|item| item.to_string()).collect();
    items.join(", ")
}

/// `#[dss(..)] `, or nothing if there are no rules.
fn attribute(rules: &[impl std::fmt::Display]) -> String {
    match rules {
        [] => String::new(),
        _ => format!("#[dss({})] ", with_commas(rules)),
    }
}
