//! Takes apart a value that the caller built, and says where it does not have the schema's shape.

use alloc::vec::Vec;

use crate::dynamic::deferred::DeferredList;
use crate::dynamic::value::{Entry, Value};
use crate::error::{Error, Result};
use crate::schema::Field;

/// The elements of a list. Bytes stay as they are, since a node for each would be far larger.
#[derive(Clone)]
pub(super) enum Items<'v> {
    Values(Vec<&'v Value>),
    Bytes(&'v [u8]),
    Deferred(&'v DeferredList),
}

impl<'v> Items<'v> {
    #[inline]
    pub(super) fn of(list: &'v Value) -> Result<Self> {
        match list {
            Value::List(nodes) => Ok(Self::Values(nodes.iter().map(|node| &node.value).collect())),
            Value::Bytes(bytes) => Ok(Self::Bytes(bytes)),
            Value::Deferred(list) => Ok(Self::Deferred(list)),
            other => Err(expected("a list", other)),
        }
    }

    #[inline]
    pub(super) fn len(&self) -> usize {
        match self {
            Self::Values(values) => values.len(),
            Self::Bytes(bytes) => bytes.len(),
            Self::Deferred(list) => list.count(),
        }
    }

    /// Calls `write` on each element, and adds the index of one that fails to the error's path.
    pub(super) fn each(&self, mut write: impl FnMut(&Value) -> Result<()>) -> Result<()> {
        let mut index = 0;
        let mut next = |value: &Value| write(value).map(|()| index += 1);
        match self {
            Self::Values(values) => values.iter().try_for_each(|value| next(value)),
            Self::Bytes(bytes) => bytes
                .iter()
                .try_for_each(|&byte| next(&Value::Int(byte.into()))),
            Self::Deferred(list) => list.elements().try_for_each(|node| next(&node?.value)),
        }
        .map_err(|error| error.in_element(index))
    }

    /// The value that each of these records has for `field`, which is one of `fields`.
    #[inline]
    pub(super) fn column(&self, field: &Field, fields: &[Field]) -> Result<Self> {
        let cell = |(index, row): (usize, &&'v Value)| {
            entries(row, fields)
                .and_then(|entries| find(entries, field).ok_or_else(|| missing(field)))
                .map_err(|error| error.in_element(index))
        };
        match self {
            _ if field.name.is_empty() => Ok(self.clone()),
            Self::Values(rows) => rows
                .iter()
                .enumerate()
                .map(cell)
                .collect::<Result<_>>()
                .map(Self::Values),
            Self::Bytes(_) => Err(Error::invalid("expected a list of records, found bytes")),
            Self::Deferred(rows) => {
                Self::of(rows.column(field.name).ok_or_else(|| missing(field))?)
            }
        }
    }
}

/// Returns a record's entries, after checking that each names one of `fields` and none repeats.
#[inline]
pub(super) fn entries<'v>(record: &'v Value, fields: &[Field]) -> Result<&'v [Entry]> {
    let entries = if matches!(record, Value::Null) {
        &[]
    } else {
        record
            .entries()
            .ok_or_else(|| expected("a record", record))?
    };
    for (index, Entry { name, .. }) in entries.iter().enumerate() {
        if !fields.iter().any(|field| field.name == name) {
            return Err(Error::invalid(format_args!("there is no field {name:?}")));
        }
        if entries[..index].iter().any(|earlier| earlier.name == *name) {
            return Err(Error::invalid(format_args!(
                "the field {name:?} is given twice"
            )));
        }
    }
    Ok(entries)
}

#[inline]
pub(super) fn find<'v>(entries: &'v [Entry], field: &Field) -> Option<&'v Value> {
    entries
        .iter()
        .find(|entry| entry.name == field.name)
        .map(|entry| &entry.node.value)
}

#[inline]
pub(super) fn missing(field: &Field) -> Error {
    Error::invalid("the field is missing").in_field(field.name)
}

#[inline]
pub(super) fn expected(what: &str, found: &Value) -> Error {
    Error::invalid(format_args!("expected {what}, found {}", found.kind()))
}
