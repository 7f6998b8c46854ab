//! The number that stands for a type on the wire.

use core::fmt;

/// The number that stands for a type on the wire. Each dialect has its own numbering.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct TypeId(pub u16);

impl fmt::Display for TypeId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

/// A type id with its name, if that is known, as errors report it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct TypeName {
    /// The id on the wire.
    pub id: TypeId,
    /// The name, such as `uint64`.
    pub name: Option<&'static str>,
}

impl fmt::Display for TypeName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.name {
            Some(name) => write!(f, "{name} (type {})", self.id),
            None => write!(f, "type {}", self.id),
        }
    }
}
