//! Everything that the generated code refers to.

pub(crate) mod codec;
mod containers;
mod conversions;
pub(crate) mod counted;
mod scalars;
mod serde_types;
mod standard;

pub use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet, LinkedList, VecDeque};
pub use std::ffi::CString;
pub use std::net::{IpAddr, SocketAddr};
pub use std::num::{NonZero, Wrapping};
pub use std::ops::{Bound, RangeInclusive};
pub use std::rc::Rc;
pub use std::sync::Arc;
pub use std::time::SystemTime;

pub use opal_dss::opal::Attributes;
pub use opal_dss::{
    Buffer, Bytes, Int, Pack, Pmix, Size, Tail, Text, UnknownFields, UnknownVariant, Unpack,
};
use opal_dss::{Error, Result};

pub use self::codec::Codec;
pub(crate) use self::codec::{Form, Read};
pub use self::conversions::{NotZero, decimal, unframed};
pub use self::counted::Counted;
pub use self::serde_types::{Ordinary, SkipsIf, SkipsOneWay, SkipsVariant};
pub use crate::grammar::predicate::Predicate::{self, *};
pub use crate::grammar::value::Value;

/// A type that can be made from the model's value.
pub trait Build {
    /// Panics if the value was drawn for another type.
    fn build(value: &Value) -> Self;
}

/// A type or a view that can be turned into the model's value.
pub trait Describe {
    /// Converts all of the value.
    fn describe(&self) -> Value;
}

/// Describes a struct, a tuple or a variant.
pub fn record(variant: usize, fields: &[&dyn Describe]) -> Value {
    Value::Record(variant, fields.iter().map(|it| it.describe()).collect())
}

impl Predicate {
    /// For `when` and `filter`.
    pub fn holds(self, value: &dyn Describe) -> bool {
        self.accepts(&value.describe())
    }

    /// For `check`.
    pub fn require(self, value: &dyn Describe) -> Result<()> {
        match self.holds(value) {
            true => Ok(()),
            false => Err(Error::invalid(format_args!("the check {self:?} fails"))),
        }
    }
}

/// Lets a declaration be a key whatever it holds. Every difference counts, in skipped fields too.
#[macro_export]
macro_rules! order_by_value {
    ($ty:ty) => {
        impl Ord for $ty {
            fn cmp(&self, other: &Self) -> std::cmp::Ordering {
                self.describe().cmp(&other.describe())
            }
        }

        impl PartialOrd for $ty {
            fn partial_cmp(&self, other: &Self) -> Option<std::cmp::Ordering> {
                Some(self.cmp(other))
            }
        }

        impl PartialEq for $ty {
            fn eq(&self, other: &Self) -> bool {
                self.cmp(other).is_eq()
            }
        }

        impl Eq for $ty {}

        impl std::hash::Hash for $ty {
            fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
                self.describe().hash(state);
            }
        }
    };
}
