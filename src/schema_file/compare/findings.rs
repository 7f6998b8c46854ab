//! What a comparison reports.

use alloc::string::String;
use alloc::vec::Vec;
use core::fmt;

/// The result of [`SchemaFile::compare`](crate::schema_file::SchemaFile::compare). It prints one line for each finding.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Comparison {
    /// All that can go wrong between the versions. A type that is used in several places has its
    /// breaks listed once, by the shortest path.
    pub breaks: Vec<Break>,
    /// The paths and the text of the Rust code that both versions have. It was taken to do the same
    /// in both.
    pub same_code: Vec<(String, String)>,
}

/// One reason why a version would refuse or misread the other's bytes.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Break {
    /// Where it is, in the newer version's names, such as `plan.tasks[].host`.
    pub path: String,
    /// Whose bytes are affected.
    pub direction: Direction,
    /// What has changed.
    pub change: String,
}

/// Which way the bytes travel that a [`Break`] affects.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Direction {
    /// The newer version cannot read all that the older one writes.
    OldToNew,
    /// The older version cannot read all that the newer one writes.
    NewToOld,
    /// Neither can.
    Both,
}

impl Comparison {
    /// Returns whether there are no breaks.
    pub fn is_compatible(&self) -> bool {
        self.breaks.is_empty()
    }
}

impl fmt::Display for Comparison {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.breaks
            .iter()
            .try_for_each(|found| writeln!(f, "{found}"))?;
        let mut same_code = self.same_code.iter();
        same_code.try_for_each(|(path, code)| {
            writeln!(f, "note: {path}: `{code}` is taken to do the same in both")
        })
    }
}

impl fmt::Display for Break {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let direction = match self.direction {
            Direction::OldToNew => "old to new",
            Direction::NewToOld => "new to old",
            Direction::Both => "both ways",
        };
        write!(f, "{} ({direction}): {}", self.path, self.change)
    }
}
