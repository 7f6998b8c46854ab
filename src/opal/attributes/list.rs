//! The owned attribute list.

use alloc::vec::Vec;
use core::fmt;

use super::scan;
use super::storage::{Spilled, Storage};
use crate::opal::attribute::{Attribute, AttributeData};
use crate::opal::keys::AttributeKey;
use crate::traits::pack::pack_value;
use crate::traits::unpack::unpack_value;
use crate::types::AttributeScope;
use crate::wire::coding::Opal;
use crate::wire::decoder::{Input, Read};
use crate::wire::encoder::Output;
use crate::wire::framing::Tagged;
use crate::wire::mode::Plain;
use crate::wire::settings::Settings;
use crate::wire::source::Source;

/// The attributes of a job, node, proc or app context, in order. Keys may repeat.
///
/// ```
/// use opal_dss::AttributeScope::{Global, Local};
/// use opal_dss::opal::{AttributeKey, Attributes};
///
/// let mut attributes = Attributes::new();
/// attributes.set(AttributeKey::JOB_CPU_LIST, "0-3", Global);
/// attributes.set(AttributeKey::JOB_NUM_NONZERO_EXIT, 2i32, Local);
///
/// assert_eq!(attributes.get::<String>(AttributeKey::JOB_CPU_LIST).unwrap(), "0-3");
/// assert_eq!(attributes.get::<bool>(AttributeKey::JOB_CPU_LIST), None);
/// ```
#[derive(Clone, Default)]
pub struct Attributes(pub(super) Storage);

/// `set` converts a list of this many attributes from bytes to values, which are quicker to search
/// and to replace.
const LONG: usize = 32;

/// Appends the bytes that an attribute has in a plain buffer.
#[inline]
pub(super) fn append(wire: &mut Vec<u8>, attribute: &Attribute) -> crate::error::Result<()> {
    Output::<Opal, Plain>::append(wire, Settings::DEFAULT, |out| {
        pack_value(out, attribute, Tagged)
    })
    .map(drop)
}

/// The attribute at the front of stored bytes, and its length.
#[inline]
pub(super) fn first_in(wire: &[u8]) -> Option<(Attribute, usize)> {
    if wire.is_empty() {
        return None;
    }
    let source = &mut Source::trusted(wire, Settings::DEFAULT);
    let input = &mut Input::<Opal, Plain>::new(wire, source);
    // Only attributes that have been written or read with success are stored.
    Some((unpack_value(input, Tagged).ok()?, input.at()))
}

/// The first attribute with this key in stored bytes. It skips most others without decoding them.
#[inline]
fn find_in(mut wire: &[u8], key: AttributeKey) -> Option<Attribute> {
    while !wire.starts_with(&key.0.to_be_bytes()) {
        wire = match scan::entry(wire, false) {
            Some(entry) => entry.rest(),
            None => &wire[first_in(wire)?.1..],
        };
    }
    Some(first_in(wire)?.0)
}

/// Whether the attribute can be stored as bytes: those lose a local scope, and the payload of a NaN.
#[inline]
fn survives_the_wire(attribute: &Attribute) -> bool {
    attribute.scope == AttributeScope::Global && !matches!(attribute.data, AttributeData::Float(_))
}

impl Attributes {
    /// Creates an empty list.
    #[inline(always)]
    pub const fn new() -> Self {
        Self(Storage::EMPTY)
    }

    /// Returns the number of attributes, local and global.
    #[inline(always)]
    pub fn len(&self) -> usize {
        match self.0.spilled() {
            None => self.0.inline_count(),
            Some(Spilled::Wire { count, .. }) => *count,
            Some(Spilled::Values(values)) => values.len(),
        }
    }

    /// Returns whether the list is empty.
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// Returns an iterator over copies of the attributes, in order.
    #[inline]
    pub fn iter(&self) -> impl Iterator<Item = Attribute> + '_ {
        self.into_iter()
    }

    /// Returns a copy of the first attribute with this key.
    #[inline]
    pub fn find(&self, key: AttributeKey) -> Option<Attribute> {
        let in_values = || {
            self.0
                .values()
                .iter()
                .find(|attribute| attribute.key == key)
                .cloned()
        };
        self.0
            .with_wire(|wire| find_in(wire, key))
            .or_else(in_values)
    }

    /// Returns the data of the first attribute with this key, or `None` if there is none or its
    /// data is not a `T`.
    pub fn get<T: TryFrom<AttributeData>>(&self, key: AttributeKey) -> Option<T> {
        self.find(key)?.data.try_into().ok()
    }

    /// Replaces the first attribute with this key, or appends one.
    pub fn set(
        &mut self,
        key: AttributeKey,
        data: impl Into<AttributeData>,
        scope: AttributeScope,
    ) {
        let new = Attribute::new(key, data, scope);
        if self.len() >= LONG && self.0.values().is_empty() {
            self.0 = Spilled::Values(self.iter().collect()).into();
        }
        if let Some(Spilled::Values(values)) = self.0.spilled_mut() {
            match values.iter_mut().find(|old| old.key == key) {
                Some(old) => *old = new,
                None => values.push(new),
            }
        } else if self.find(key).is_some() {
            let mut new = Some(new);
            *self = self
                .iter()
                .map(|old| new.take_if(|_| old.key == key).unwrap_or(old))
                .collect();
        } else {
            self.push(new);
        }
    }

    /// Appends an attribute, even if its key is there already.
    #[inline]
    pub fn push(&mut self, attribute: Attribute) {
        let count = self.len() + 1;
        let append_to =
            |wire: &mut Vec<u8>| survives_the_wire(&attribute) && append(wire, &attribute).is_ok();
        match self.0.spilled_mut() {
            Some(Spilled::Values(values)) => return values.push(attribute),
            Some(Spilled::Wire {
                count: stored,
                bytes,
            }) => {
                if append_to(bytes) {
                    return *stored = count;
                }
            }
            None => {
                let mut wire = self.0.with_wire(<[u8]>::to_vec);
                if append_to(&mut wire) {
                    return self.0 = Storage::from_wire(count, wire);
                }
            }
        }
        self.0 = Spilled::Values(self.iter().chain([attribute]).collect()).into();
    }

    /// Removes every attribute with this key, and returns the first.
    #[inline]
    pub fn remove(&mut self, key: AttributeKey) -> Option<Attribute> {
        let first = self.find(key)?;
        *self = self
            .iter()
            .filter(|attribute| attribute.key != key)
            .collect();
        Some(first)
    }

    /// Whether a reader of the job that has these attributes will expect its procs.
    #[inline]
    pub(in crate::opal) fn lists_procs(&self) -> bool {
        let key = AttributeKey::JOB_FULLY_DESCRIBED;
        let is_bool = |mark: &Attribute| matches!(mark.data, AttributeData::Bool(_));
        let mut sent = self
            .0
            .values()
            .iter()
            .filter(|attribute| attribute.scope == AttributeScope::Global);
        match self.0.with_wire(|wire| find_in(wire, key)) {
            Some(mark) => is_bool(&mark),
            None => sent
                .find(|attribute| attribute.key == key)
                .is_some_and(is_bool),
        }
    }
}

impl<'a> IntoIterator for &'a Attributes {
    type Item = Attribute;
    type IntoIter = AttributesIter<'a>;

    #[inline]
    fn into_iter(self) -> Self::IntoIter {
        AttributesIter {
            storage: &self.0,
            at: 0,
            values: self.0.values().iter(),
        }
    }
}

/// An iterator over copies of the attributes in an [`Attributes`] list.
#[derive(Clone)]
pub struct AttributesIter<'a> {
    storage: &'a Storage,
    /// The position in the stored bytes.
    at: usize,
    values: core::slice::Iter<'a, Attribute>,
}

impl Iterator for AttributesIter<'_> {
    type Item = Attribute;

    #[inline]
    fn next(&mut self) -> Option<Attribute> {
        let Some((attribute, len)) = self.storage.with_wire(|wire| first_in(&wire[self.at..]))
        else {
            return self.values.next().cloned();
        };
        self.at += len;
        Some(attribute)
    }
}

impl fmt::Debug for AttributesIter<'_> {
    #[inline]
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self.clone()).finish()
    }
}

/// If the iterator panics, the list is as it was.
impl Extend<Attribute> for Attributes {
    fn extend<I: IntoIterator<Item = Attribute>>(&mut self, attributes: I) {
        for attribute in Vec::from_iter(attributes) {
            self.push(attribute);
        }
    }
}

impl FromIterator<Attribute> for Attributes {
    fn from_iter<I: IntoIterator<Item = Attribute>>(attributes: I) -> Self {
        let mut list = Self::new();
        attributes
            .into_iter()
            .for_each(|attribute| list.push(attribute));
        list
    }
}

impl PartialEq for Attributes {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        self.iter().eq(other.iter())
    }
}

impl fmt::Debug for Attributes {
    #[inline]
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self.iter()).finish()
    }
}
