//! The borrowed attribute list.

use core::fmt;

use super::list::Attributes;
use super::scan;
use crate::error::Result;
use crate::opal::attribute::{AttributeDataView, AttributeView};
use crate::opal::keys::AttributeKey;
use crate::traits::list::{Spacing, UnpackList, unpack_as_list};
use crate::traits::unpack::{Decoder, Unpack};
use crate::traits::view::{List, ListIter};
use crate::wire::coding::Opal;
use crate::wire::framing::{Frame, Framing};
use crate::wire::layout::Layout;
use crate::wire::mode::StaticMode;

/// The view of [`Attributes`].
#[derive(Clone, Copy, Default)]
pub struct AttributesView<'a>(List<'a, AttributeView<'a>>);

impl<'a> AttributesView<'a> {
    /// Returns the number of attributes.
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
    pub fn iter(&self) -> ListIter<'a, AttributeView<'a>> {
        self.0.iter()
    }

    /// Returns the first attribute with this key.
    #[inline]
    pub fn find(&self, key: AttributeKey) -> Option<AttributeView<'a>> {
        self.iter().find(|attribute| attribute.key == key)
    }

    /// Whether the job that has these attributes is followed by its procs.
    #[inline]
    pub(in crate::opal) fn lists_procs(&self) -> bool {
        self.find(AttributeKey::JOB_FULLY_DESCRIBED)
            .is_some_and(|mark| matches!(mark.data, AttributeDataView::Bool(_)))
    }
}

impl<'a> IntoIterator for AttributesView<'a> {
    type Item = AttributeView<'a>;
    type IntoIter = ListIter<'a, AttributeView<'a>>;

    #[inline]
    fn into_iter(self) -> Self::IntoIter {
        self.iter()
    }
}

impl<'a> IntoIterator for &AttributesView<'a> {
    type Item = AttributeView<'a>;
    type IntoIter = ListIter<'a, AttributeView<'a>>;

    #[inline]
    fn into_iter(self) -> Self::IntoIter {
        self.iter()
    }
}

impl fmt::Debug for AttributesView<'_> {
    #[inline]
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

/// Whether attributes are framed as in the built-in records, which is all that the scanner knows.
pub(super) const fn has_entry_framing<S: Spacing, F: Framing>() -> bool {
    S::EACH && !S::TO_THE_END && matches!(F::FRAME, Frame::Tagged)
}

impl<'de> UnpackList<'de, Opal> for AttributesView<'de> {
    const ITEM: Layout = <AttributeView<'de> as Unpack<'de>>::LAYOUT;
    const IS_INLINED: bool = true;

    #[inline(always)]
    fn unpack_items<S: Spacing, R: Decoder<'de, Opal>, F: Framing>(
        input: &mut R,
        count: usize,
        framing: F,
    ) -> Result<Self> {
        let start = input.remaining();
        if const { has_entry_framing::<S, F>() }
            && let Some(rest) = scan::pass(start, count, R::Mode::DESCRIBED)
        {
            input.admit(count, 1)?;
            input.seek(rest);
            return Ok(Self(List::passed::<S, Opal, R, F>(input, start, count)));
        }
        input.rarely(move |input| List::unpack_items::<S, _, F>(input, count, framing).map(Self))
    }
}

unpack_as_list!(impl['de] 'de, Opal, AttributesView<'de>, like Attributes);
