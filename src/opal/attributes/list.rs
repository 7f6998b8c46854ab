//! The owned attribute list.

use alloc::vec::Vec;
use core::fmt;

use super::storage::{Spilled, Storage};
use crate::codec::pack::pack_value;
use crate::codec::unpack::unpack_value;
use crate::common::AttributeScope;
use crate::opal::attribute::{Attribute, AttributeData};
use crate::opal::keys::AttributeKey;
use crate::raw::source::Source;
use crate::wire::dialect::Opal;
use crate::wire::framing::Tagged;
use crate::wire::input::{Input, Read};
use crate::wire::mode::Plain;
use crate::wire::output::Output;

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

/// Appends an attribute as a plain buffer has it.
pub(super) fn append(wire: &mut Vec<u8>, attribute: &Attribute) -> crate::error::Result<()> {
    Output::<_, Opal, Plain>::append(wire, usize::MAX, |out| pack_value(out, attribute, Tagged))
}

/// The attribute at the front of stored bytes, and its length.
pub(super) fn first_in(wire: &[u8]) -> Option<(Attribute, usize)> {
    if wire.is_empty() {
        return None;
    }
    let input = &mut Input::<Opal, Plain>::over(Source::trusted(wire, 0));
    // Only attributes that have been written or read with success are stored.
    Some((unpack_value(input, Tagged).ok()?, input.state().offset()))
}

/// Whether the attribute would be read back just as it is, if it can be packed at all.
fn survives_the_wire(attribute: &Attribute) -> bool {
    attribute.scope == AttributeScope::Global && !matches!(attribute.data, AttributeData::Float(_))
}

impl Attributes {
    /// An empty list.
    #[hot]
    pub const fn new() -> Self {
        Self(Storage::EMPTY)
    }

    /// The number of attributes, of both scopes.
    #[hot]
    pub fn len(&self) -> usize {
        match self.0.spilled() {
            None => self.0.inline_count(),
            Some(Spilled::Wire { count, .. }) => *count,
            Some(Spilled::Values(values)) => values.len(),
        }
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// Copies of the attributes, in order.
    pub fn iter(&self) -> impl Iterator<Item = Attribute> + '_ {
        let mut at = 0;
        let from_wire = core::iter::from_fn(move || {
            let (attribute, len) = self.0.with_wire(|wire| first_in(&wire[at..]))?;
            at += len;
            Some(attribute)
        });
        from_wire.chain(self.0.values().iter().cloned())
    }

    /// The first attribute with this key.
    pub fn find(&self, key: AttributeKey) -> Option<Attribute> {
        self.iter().find(|attribute| attribute.key == key)
    }

    /// The data of the first attribute with this key, if that is a `T`.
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
        let mut new = Some(Attribute::new(key, data, scope));
        if self.find(key).is_some() {
            *self = self
                .iter()
                .map(|old| new.take_if(|_| old.key == key).unwrap_or(old))
                .collect();
        }
        self.extend(new);
    }

    /// Appends an attribute, even if its key is there already.
    pub fn push(&mut self, attribute: Attribute) {
        self.extend([attribute]);
    }

    /// Removes every attribute with this key, and returns the first.
    pub fn remove(&mut self, key: AttributeKey) -> Option<Attribute> {
        let first = self.find(key)?;
        *self = self
            .iter()
            .filter(|attribute| attribute.key != key)
            .collect();
        Some(first)
    }

    /// Whether a reader of the job that has these attributes will expect its procs.
    pub(in crate::opal) fn lists_procs(&self) -> bool {
        let mut sent = self
            .iter()
            .filter(|attribute| attribute.scope == AttributeScope::Global);
        let mark = sent.find(|attribute| attribute.key == AttributeKey::JOB_FULLY_DESCRIBED);
        mark.is_some_and(|mark| matches!(mark.data, AttributeData::Bool(_)))
    }
}

impl Extend<Attribute> for Attributes {
    fn extend<I: IntoIterator<Item = Attribute>>(&mut self, attributes: I) {
        let mut attributes = attributes.into_iter();
        let mut count = self.len();
        let mut wire = match self.0.spilled_mut() {
            Some(Spilled::Values(values)) => return values.extend(attributes),
            Some(Spilled::Wire { bytes, .. }) => core::mem::take(bytes),
            None => self.0.with_wire(<[u8]>::to_vec),
        };
        // If the iterator panics, the count must not outlive the bytes.
        self.0 = Storage::EMPTY;
        let misfit = attributes.find(|attribute| {
            let fits = survives_the_wire(attribute) && append(&mut wire, attribute).is_ok();
            count += usize::from(fits);
            !fits
        });
        self.0 = Storage::from_wire(count, wire);
        if let Some(misfit) = misfit {
            let values = self.iter().chain([misfit]).chain(attributes).collect();
            self.0 = Spilled::Values(values).into();
        }
    }
}

impl FromIterator<Attribute> for Attributes {
    fn from_iter<I: IntoIterator<Item = Attribute>>(attributes: I) -> Self {
        let mut list = Self::new();
        list.extend(attributes);
        list
    }
}

impl PartialEq for Attributes {
    fn eq(&self, other: &Self) -> bool {
        self.iter().eq(other.iter())
    }
}

impl fmt::Debug for Attributes {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self.iter()).finish()
    }
}
