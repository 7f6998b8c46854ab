//! An argv: a list of C strings, kept in one allocation.

use alloc::vec::Vec;
use core::fmt;
use core::iter::FusedIterator;

use byteorder::{BigEndian, ByteOrder};

use super::text::{Text, TextRef};
use crate::error::Result;
use crate::impls::strings::{pack_as_string, string_layout, unpack_as_string};
use crate::raw::c_string;
use crate::traits::list::{
    PackList, Sequence, Spacing, Together, UnpackList, WriteLoop, pack_as_list, unpack_as_list,
};
use crate::traits::pack::{Encoder, Pack};
use crate::traits::unpack::{Decoder, Unpack};
use crate::traits::view::{List, ListIter, viewed_as};
use crate::wire::allocate::Allocate;
use crate::wire::coding::Dialect;
use crate::wire::framing::{Frame, Framing};
use crate::wire::layout::{Extent, Layout, Weight};
use crate::wire::mode::{Mode, StaticMode};
use crate::wire::text::{put_text, take_text};

/// A list of C strings, such as an argv or an environment. No entry is NULL, since C would take
/// that for the end of the list.
///
/// It has the layout of a `Vec<Text>`, and takes one allocation however long it is.
///
/// ```
/// use opal_dss::TextList;
///
/// let mut env = TextList::from(["HOME=/home/user", "LANG=C"]);
/// env.retain(|entry| !entry.as_bytes().starts_with(b"LANG="));
/// env.push("LANG=en_GB");
/// assert!(env.iter().eq(["HOME=/home/user", "LANG=en_GB"]));
/// ```
#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub struct TextList {
    /// The entries as the DSS sends them: a big-endian length, the bytes, NUL.
    wire: Vec<u8>,
    len: usize,
    /// Whether an entry has a NUL inside or is too long, so that packing must check each entry and
    /// fail.
    needs_care: bool,
}

impl TextList {
    /// Creates an empty list.
    pub const fn new() -> Self {
        Self {
            wire: Vec::new(),
            len: 0,
            needs_care: false,
        }
    }

    /// Returns the number of entries.
    pub fn len(&self) -> usize {
        self.len
    }

    /// Returns whether there are no entries.
    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    /// Appends an entry.
    ///
    /// # Panics
    ///
    /// If the entry takes 4 GiB or more. An entry of 2 GiB is already too long to pack.
    pub fn push(&mut self, entry: impl AsRef<[u8]>) {
        let entry = entry.as_ref();
        let len = u32::try_from(entry.len() + 1).expect("an entry is shorter than 4 GiB");
        self.needs_care |= len > i32::MAX as u32 || c_string::contains(entry);
        self.wire.reserve(entry.len() + 5);
        self.wire.extend_from_slice(&len.to_be_bytes());
        self.wire.extend_from_slice(entry);
        self.wire.push(0);
        self.len += 1;
    }

    /// Removes all the entries, and keeps the allocation.
    #[inline]
    pub fn clear(&mut self) {
        self.wire.clear();
        (self.len, self.needs_care) = (0, false);
    }

    /// Keeps the entries that `keep` accepts.
    pub fn retain(&mut self, mut keep: impl FnMut(TextRef<'_>) -> bool) {
        *self = self.iter().filter(|entry| keep(*entry)).collect();
    }

    /// Returns an iterator over the entries, in order.
    pub fn iter(&self) -> TextListIter<'_> {
        TextListIter {
            wire: &self.wire,
            left: self.len,
        }
    }
}

/// An iterator over the entries of a [`TextList`].
#[derive(Clone, Debug)]
pub struct TextListIter<'a> {
    wire: &'a [u8],
    left: usize,
}

impl<'a> Iterator for TextListIter<'a> {
    type Item = TextRef<'a>;

    #[inline]
    fn next(&mut self) -> Option<TextRef<'a>> {
        let (len, rest) = self.wire.split_first_chunk::<4>()?;
        let (entry, rest) = rest.split_at_checked(BigEndian::read_u32(len) as usize)?;
        (self.wire, self.left) = (rest, self.left - 1);
        Some(TextRef(Some(entry.split_last()?.1)))
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        (self.left, Some(self.left))
    }
}

impl ExactSizeIterator for TextListIter<'_> {}

impl FusedIterator for TextListIter<'_> {}

impl<'a> IntoIterator for &'a TextList {
    type Item = TextRef<'a>;
    type IntoIter = TextListIter<'a>;

    fn into_iter(self) -> Self::IntoIter {
        self.iter()
    }
}

impl<T: AsRef<[u8]>> Extend<T> for TextList {
    fn extend<I: IntoIterator<Item = T>>(&mut self, entries: I) {
        entries.into_iter().for_each(|entry| self.push(entry));
    }
}

impl<T: AsRef<[u8]>> FromIterator<T> for TextList {
    fn from_iter<I: IntoIterator<Item = T>>(entries: I) -> Self {
        let mut list = Self::new();
        list.extend(entries);
        list
    }
}

impl<T: AsRef<[u8]>, const N: usize> From<[T; N]> for TextList {
    fn from(entries: [T; N]) -> Self {
        entries.into_iter().collect()
    }
}

impl fmt::Debug for TextList {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self).finish()
    }
}

/// Whether the entries have the same bytes on the wire as in a [`TextList`].
const fn is_stored_form<S: Spacing, D: Dialect>(mode: Mode, frame: Frame) -> bool {
    !D::VARINTS && (!S::EACH || Extent::header::<D>(mode, frame).least == 0)
}

impl Sequence for TextList {
    type Item = NonNullText<'static>;
    type Count = i32;
    type Spacing = Together;
}

impl<D: Dialect> PackList<D> for TextList {
    const ITEM: Layout = <Text as Pack<D>>::LAYOUT;

    #[inline(always)]
    fn item_count(&self) -> usize {
        self.len
    }

    #[inline(always)]
    fn pack_items<S: Spacing, E: Encoder<D>, F: Framing>(
        &self,
        out: &mut E,
        framing: F,
    ) -> Result<()> {
        if const { is_stored_form::<S, D>(E::Mode::MODE, F::FRAME) } && !self.needs_care {
            out.cursor().put(&self.wire);
            return Ok(());
        }
        WriteLoop::<TextRef<'_>, S, D>::stream(out, self.len, self.iter(), framing)
    }
}

impl<'de, D: Dialect> UnpackList<'de, D> for TextList {
    const ITEM: Layout = <Text as Pack<D>>::LAYOUT;

    #[inline(always)]
    fn unpack_items<S: Spacing, R: Decoder<'de, D>, F: Framing>(
        input: &mut R,
        count: usize,
        framing: F,
    ) -> Result<Self> {
        let mut list = Self::new();
        list.refill_items::<S, R, F>(input, count, framing)
            .map(|()| list)
    }

    #[inline(always)]
    fn refill_items<S: Spacing, R: Decoder<'de, D>, F: Framing>(
        &mut self,
        input: &mut R,
        count: usize,
        framing: F,
    ) -> Result<()> {
        let start = input.remaining();
        let TextListView(entries) = TextListView::unpack_items::<S, R, F>(input, count, framing)?;
        let wire = input.since(start);
        self.clear();
        if const { is_stored_form::<S, D>(R::Mode::MODE, F::FRAME) } {
            self.len = entries.len();
            return input.copy_into(&mut self.wire, wire);
        }
        // A length takes at least one byte on the wire, and four here.
        input.refit(&mut self.wire, wire.len() + 3 * entries.len())?;
        self.extend(entries.iter().map(|entry| entry.0));
        Ok(())
    }

    #[inline(always)]
    fn empty(&mut self, input: &mut impl Decoder<'de, D>) -> Result<()> {
        self.clear();
        input.refit(&mut self.wire, 0)
    }
}

pack_as_list!(impl[D: Dialect] D, TextList, NonNullText<'_>);
unpack_as_list!(impl['de, D: Dialect] 'de, D, TextList, like Self);

/// The view of a [`TextList`].
#[derive(Clone, Copy, Default)]
pub struct TextListView<'a>(List<'a, NonNullText<'a>>);

/// A string that is not NULL.
pub struct NonNullText<'a>(&'a [u8]);

pack_as_string!(NonNullText<'_>, LARGE, ANY, |entry, out| put_text(
    out, entry.0
));
unpack_as_string!(NonNullText<'a> where 'a, SMALL, |input| take_text(input).map(NonNullText));

impl<'a> TextListView<'a> {
    /// Returns the number of entries.
    pub fn len(&self) -> usize {
        self.0.len()
    }

    /// Returns whether there are no entries.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Returns an iterator over the entries, in order.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = TextRef<'a>> + Clone + use<'a> {
        self.into_iter()
    }
}

impl fmt::Debug for TextListView<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self.iter()).finish()
    }
}

impl<'a> IntoIterator for TextListView<'a> {
    type Item = TextRef<'a>;
    type IntoIter = TextListViewIter<'a>;

    fn into_iter(self) -> Self::IntoIter {
        TextListViewIter(self.0.iter())
    }
}

impl<'a> IntoIterator for &TextListView<'a> {
    type Item = TextRef<'a>;
    type IntoIter = TextListViewIter<'a>;

    fn into_iter(self) -> Self::IntoIter {
        (*self).into_iter()
    }
}

/// An iterator over the entries of a [`TextListView`].
#[derive(Clone, Debug)]
pub struct TextListViewIter<'a>(ListIter<'a, NonNullText<'a>>);

impl<'a> Iterator for TextListViewIter<'a> {
    type Item = TextRef<'a>;

    #[inline]
    fn next(&mut self) -> Option<TextRef<'a>> {
        self.0.next().map(|entry| TextRef(Some(entry.0)))
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        self.0.size_hint()
    }
}

impl ExactSizeIterator for TextListViewIter<'_> {}

impl FusedIterator for TextListViewIter<'_> {}

viewed_as!(TextListView<'a>: TextList = Self::from_iter);

impl<'de, D: Dialect> UnpackList<'de, D> for TextListView<'de> {
    const ITEM: Layout = <Text as Pack<D>>::LAYOUT;

    #[inline(always)]
    fn unpack_items<S: Spacing, R: Decoder<'de, D>, F: Framing>(
        input: &mut R,
        count: usize,
        framing: F,
    ) -> Result<Self> {
        List::unpack_items::<S, R, F>(input, count, framing).map(Self)
    }
}

unpack_as_list!(impl['de, D: Dialect] 'de, D, TextListView<'de>, like TextList);
