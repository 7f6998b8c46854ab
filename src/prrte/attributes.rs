//! The attributes of PRRTE's objects.

use alloc::vec::Vec;

use opal_dss_derive::{Pack, Unpack};

use super::names::AttributeKey;
use crate::error::Result;
use crate::pmix::Value;
use crate::private::{Filtered, GlobalOnly};
use crate::traits::list::{
    Each, PackList, Sequence, Spacing, UnpackList, pack_as_list, unpack_as_list,
};
use crate::traits::pack::{self, Encoder};
use crate::traits::unpack::Decoder;
use crate::types::AttributeScope;
use crate::wire::coding::Pmix;
use crate::wire::framing::Framing;
use crate::wire::layout::Layout;

/// A setting or a fact about a job, node, process or app, as a key with a value: C's
/// `prte_attribute_t`.
#[derive(Clone, Debug, PartialEq, Pack, Unpack)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[dss(name = "prte_attribute", dialect = pmix, framing = call)]
#[cfg_attr(feature = "pmix-views", dss(view(pack)))]
pub struct Attribute {
    /// The key, which says what the value means.
    pub key: AttributeKey,
    /// The value.
    pub value: Value,
    /// Whether the attribute is sent when its job, node, process or app is.
    #[dss(skip)]
    pub scope: AttributeScope,
}

/// The attributes of an object, in order. Keys may repeat.
#[derive(Clone, Debug, Default, PartialEq)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(transparent)
)]
pub struct Attributes(Vec<Attribute>);

impl Attributes {
    /// Creates an empty list.
    pub const fn new() -> Self {
        Self(Vec::new())
    }

    /// Returns the number of attributes, local and global.
    #[inline]
    pub fn len(&self) -> usize {
        self.0.len()
    }

    /// Returns whether the list is empty.
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Returns an iterator over the attributes, in order.
    #[inline]
    pub fn iter(&self) -> impl ExactSizeIterator<Item = &Attribute> {
        self.0.iter()
    }

    /// Returns the first attribute with this key.
    #[inline]
    pub fn find(&self, key: AttributeKey) -> Option<&Attribute> {
        self.iter().find(|attribute| attribute.key == key)
    }

    /// Returns the value of the first attribute with this key, or `None` if there is none or its
    /// value is not a `T`.
    pub fn get<T: TryFrom<Value>>(&self, key: AttributeKey) -> Option<T> {
        self.find(key)?.value.get()
    }

    /// Replaces the first attribute with this key, or appends one.
    pub fn set(&mut self, key: AttributeKey, value: impl Into<Value>, scope: AttributeScope) {
        let new = Attribute {
            key,
            value: value.into(),
            scope,
        };
        match self.0.iter_mut().find(|attribute| attribute.key == key) {
            Some(old) => *old = new,
            None => self.push(new),
        }
    }

    /// Appends an attribute, even if its key is there already.
    #[inline]
    pub fn push(&mut self, attribute: Attribute) {
        self.0.push(attribute);
    }

    /// Removes every attribute with this key, and returns the first.
    #[inline]
    pub fn remove(&mut self, key: AttributeKey) -> Option<Attribute> {
        self.0
            .extract_if(.., |attribute| attribute.key == key)
            .reduce(|first, _| first)
    }
}

impl FromIterator<Attribute> for Attributes {
    fn from_iter<I: IntoIterator<Item = Attribute>>(attributes: I) -> Self {
        Self(attributes.into_iter().collect())
    }
}

impl Extend<Attribute> for Attributes {
    fn extend<I: IntoIterator<Item = Attribute>>(&mut self, attributes: I) {
        self.0.extend(attributes);
    }
}

impl<'a> IntoIterator for &'a Attributes {
    type Item = &'a Attribute;
    type IntoIter = core::slice::Iter<'a, Attribute>;

    #[inline]
    fn into_iter(self) -> Self::IntoIter {
        self.0.iter()
    }
}

// An attribute has no id, so a `List` of them has the same bytes as under `each`.
#[cfg(feature = "pmix-views")]
crate::traits::view::viewed_as!(crate::List<'a, AttributeView<'a>>: Attributes = |view| Self(Vec::from_view(view)));

impl Sequence for Attributes {
    type Item = Attribute;
    type Count = i32;
    type Spacing = Each;
}

impl PackList<Pmix> for Attributes {
    const ITEM: Layout = <Attribute as pack::Pack<Pmix>>::LAYOUT;

    #[inline]
    fn item_count(&self) -> usize {
        self.len()
    }

    fn pack_items<S: Spacing, E: Encoder<Pmix>, F: Framing>(
        &self,
        out: &mut E,
        framing: F,
    ) -> Result<()> {
        self.0.pack_items::<S, E, F>(out, framing)
    }
}

impl GlobalOnly<Pmix> for Attributes {
    #[inline]
    fn global_count(&self) -> usize {
        Filtered(&self.0, is_global).item_count()
    }

    fn pack_globals<S: Spacing, E: Encoder<Pmix>, F: Framing>(
        &self,
        out: &mut E,
        framing: F,
    ) -> Result<()> {
        Filtered(&self.0, is_global).pack_items::<S, E, F>(out, framing)
    }
}

#[inline]
fn is_global(attribute: &Attribute) -> bool {
    attribute.scope == AttributeScope::Global
}

impl<'de> UnpackList<'de, Pmix> for Attributes {
    const ITEM: Layout = <Vec<Attribute> as UnpackList<'de, Pmix>>::ITEM;

    fn unpack_items<S: Spacing, R: Decoder<'de, Pmix>, F: Framing>(
        input: &mut R,
        count: usize,
        framing: F,
    ) -> Result<Self> {
        Vec::unpack_items::<S, R, F>(input, count, framing).map(Self)
    }

    fn refill_items<S: Spacing, R: Decoder<'de, Pmix>, F: Framing>(
        &mut self,
        input: &mut R,
        count: usize,
        framing: F,
    ) -> Result<()> {
        self.0.refill_items::<S, R, F>(input, count, framing)
    }
}

pack_as_list!(impl[] Pmix, Attributes, Attribute);
unpack_as_list!(impl['de] 'de, Pmix, Attributes, like Self);
