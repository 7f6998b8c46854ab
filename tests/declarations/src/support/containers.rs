//! `Build` and `Describe` for the containers and their views.
//!
//! These are compiled anew for each element type, and plain loops cost far less than adaptors.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet, LinkedList, VecDeque};
use std::hash::Hash;
use std::rc::Rc;
use std::sync::Arc;

use opal_dss::{Deferred, List};

use super::{Build, Describe, Value, record};

fn describe_all(items: impl IntoIterator<Item: Describe>) -> Vec<Value> {
    let mut values = Vec::new();
    for item in items {
        values.push(item.describe());
    }
    values
}

macro_rules! collection {
    ($ty:ty, [$($name:ident $(: $($bound:path),+)?);+], $kind:path, |$all:ident, $part:ident| $add:expr) => {
        impl<$($name: Build $($(+ $bound)+)?),+> Build for $ty {
            fn build(value: &Value) -> Self {
                let mut $all = Self::new();
                for $part in value.parts() {
                    $add;
                }
                $all
            }
        }

        impl<$($name: Describe),+> Describe for $ty {
            fn describe(&self) -> Value {
                $kind(describe_all(self))
            }
        }
    };
}

collection!(Vec<T>, [T], Value::List, |list, it| list.push(T::build(it)));
collection!(VecDeque<T>, [T], Value::List, |list, it| list
    .push_back(T::build(it)));
collection!(LinkedList<T>, [T], Value::List, |list, it| list
    .push_back(T::build(it)));
collection!(BTreeSet<K>, [K: Ord], Value::set, |set, it| set.insert(K::build(it)));
collection!(HashSet<K>, [K: Eq, Hash], Value::set, |set, it| set.insert(K::build(it)));
collection!(BTreeMap<K, V>, [K: Ord; V], Value::set,
    |map, it| map.insert(K::build(it.part(0)), V::build(it.part(1))));
collection!(HashMap<K, V>, [K: Eq, Hash; V], Value::set,
    |map, it| map.insert(K::build(it.part(0)), V::build(it.part(1))));

impl<T: Describe, C> Describe for List<'_, T, C> {
    fn describe(&self) -> Value {
        Value::List(describe_all(self))
    }
}

impl<T: Build, const N: usize> Build for [T; N] {
    fn build(value: &Value) -> Self {
        std::array::from_fn(|index| T::build(value.part(index)))
    }
}

impl<T: Describe, const N: usize> Describe for [T; N] {
    fn describe(&self) -> Value {
        Value::List(describe_all(self))
    }
}

impl<T: Build> Build for Option<T> {
    fn build(value: &Value) -> Self {
        match value {
            Value::Present(held) => Some(T::build(held)),
            _ => None,
        }
    }
}

impl<T: Describe> Describe for Option<T> {
    fn describe(&self) -> Value {
        match self {
            Some(held) => Value::present(held.describe()),
            None => Value::Absent,
        }
    }
}

macro_rules! tuple {
    ($($name:ident $index:tt),+) => {
        impl<$($name: Build),+> Build for ($($name,)+) {
            fn build(value: &Value) -> Self {
                ($($name::build(value.part($index)),)+)
            }
        }

        impl<$($name: Describe),+> Describe for ($($name,)+) {
            fn describe(&self) -> Value {
                record(0, &[$(&self.$index),+])
            }
        }
    };
}

tuple!(A 0);
tuple!(A 0, B 1);
tuple!(A 0, B 1, C 2);

macro_rules! pointer {
    ($pointer:ident) => {
        impl<T: Build> Build for $pointer<T> {
            fn build(value: &Value) -> Self {
                Self::new(T::build(value))
            }
        }

        impl<T: Describe> Describe for $pointer<T> {
            fn describe(&self) -> Value {
                T::describe(self)
            }
        }
    };
}

pointer!(Box);
pointer!(Rc);
pointer!(Arc);

impl<T: Describe> Describe for &T {
    fn describe(&self) -> Value {
        T::describe(self)
    }
}

impl<T: Describe> Describe for Deferred<'_, T> {
    fn describe(&self) -> Value {
        self.get().describe()
    }
}
