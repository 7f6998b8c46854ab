//! The owned attribute list.

use alloc::boxed::Box;
use alloc::vec::Vec;
use core::fmt;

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

pub(super) const INLINE: usize = 21;

/// The first three hold global attributes as a plain buffer has them.
#[derive(Clone, Default)]
pub(super) enum Storage {
    #[default]
    Empty,
    /// The bytes after `len` are arbitrary.
    Inline {
        count: u8,
        len: u8,
        bytes: [u8; INLINE],
    },
    Heap {
        count: u32,
        bytes: Box<[u8]>,
    },
    /// For a list that the wire cannot hold as it is.
    #[allow(
        clippy::box_collection,
        reason = "a bare vector would make every proc larger"
    )]
    Values(Box<Vec<Attribute>>),
}

impl Storage {
    /// Keeps `count` attributes that are known to be well formed.
    pub(super) fn from_wire(count: usize, wire: Vec<u8>) -> Self {
        let mut bytes = [0; INLINE];
        match bytes.get_mut(..wire.len()) {
            Some([]) => Self::Empty,
            Some(front) => {
                front.copy_from_slice(&wire);
                Self::Inline {
                    count: count as u8,
                    len: wire.len() as u8,
                    bytes,
                }
            }
            None => Self::Heap {
                count: count as u32,
                bytes: wire.into(),
            },
        }
    }

    #[inline(always)]
    pub(super) fn wire(&self) -> &[u8] {
        match self {
            Self::Inline { len, bytes, .. } => &bytes[..usize::from(*len)],
            Self::Heap { bytes, .. } => bytes,
            Self::Empty | Self::Values(_) => &[],
        }
    }

    #[inline(always)]
    pub(super) fn values(&self) -> &[Attribute] {
        if let Self::Values(values) = self {
            values
        } else {
            &[]
        }
    }
}

/// Appends an attribute as a plain buffer has it.
pub(super) fn append(wire: &mut Vec<u8>, attribute: &Attribute) -> crate::error::Result<()> {
    Output::<_, Opal, Plain>::append(wire, usize::MAX, |out| pack_value(out, attribute, Tagged))
}

/// Whether the attribute would be read back just as it is, if it can be packed at all.
fn survives_the_wire(attribute: &Attribute) -> bool {
    attribute.scope == AttributeScope::Global && !matches!(attribute.data, AttributeData::Float(_))
}

impl Attributes {
    /// An empty list.
    pub const fn new() -> Self {
        Self(Storage::Empty)
    }

    /// The number of attributes, of both scopes.
    #[inline(always)]
    pub fn len(&self) -> usize {
        match &self.0 {
            Storage::Empty => 0,
            Storage::Inline { count, .. } => usize::from(*count),
            Storage::Heap { count, .. } => *count as usize,
            Storage::Values(values) => values.len(),
        }
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// Copies of the attributes, in order.
    pub fn iter(&self) -> impl Iterator<Item = Attribute> + '_ {
        let mut input = Input::<Opal, Plain>::over(Source::trusted(self.0.wire(), 0));
        let from_wire = core::iter::from_fn(move || {
            (!input.state().rest.is_empty())
                .then(|| unpack_value(&mut input, Tagged).ok())
                .flatten()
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
        if let Storage::Values(values) = &mut self.0 {
            return values.extend(attributes);
        }
        let mut count = self.len();
        let mut wire = match core::mem::take(&mut self.0) {
            Storage::Heap { bytes, .. } => bytes.into_vec(),
            short => short.wire().to_vec(),
        };
        let misfit = attributes.find(|attribute| {
            let fits = count < i32::MAX as usize
                && survives_the_wire(attribute)
                && append(&mut wire, attribute).is_ok();
            count += usize::from(fits);
            !fits
        });
        self.0 = Storage::from_wire(count, wire);
        if let Some(misfit) = misfit {
            self.0 = Storage::Values(Box::new(
                self.iter().chain([misfit]).chain(attributes).collect(),
            ));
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
