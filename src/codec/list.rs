//! Lists: what the count, `each`, `filter` and `global_only` rules work on.

use alloc::vec::Vec;
use core::borrow::Borrow;

use super::pack::{self, Encoder, Pack, pack_all, pack_value};
use super::unpack::{Decoder, Unpack, extend_by_run, reserve, unpack_all, unpack_value};
use super::with_inner_framing;
use crate::error::{Error, Result};
use crate::type_id::TypeId;
use crate::wire::dialect::{COUNT_TAG, Dialect};
use crate::wire::framing::{Call, Frame, Framing};
use crate::wire::int::{Integer, fit, length};
use crate::wire::layout::Layout;
use crate::wire::mode::StaticMode;

/// Whether a list's elements form one run, or are framed one by one.
pub trait Spacing {
    const EACH: bool;
}

pub struct Together;

pub struct Each;

impl Spacing for Together {
    const EACH: bool = false;
}

impl Spacing for Each {
    const EACH: bool = true;
}

/// A list type, with the layout that it has where no rule says otherwise.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a list",
    label = "this rule needs a `Vec`, a slice, a `TextList` or `Attributes`"
)]
pub trait Sequence {
    type Item;
    type Count: Integer;
    type Spacing: Spacing;
}

/// Writes a list's elements. The caller has written the count, and the header of a run.
#[diagnostic::on_unimplemented(message = "the list `{Self}` cannot be packed in the `{D}` dialect")]
pub trait PackList<D: Dialect>: Sequence {
    const ITEM: Layout;

    fn item_count(&self) -> usize;

    fn pack_items<S: Spacing, E: Encoder<D>, F: Framing>(
        &self,
        out: &mut E,
        framing: F,
    ) -> Result<()>;
}

/// A list that can leave out its local elements.
#[diagnostic::on_unimplemented(
    message = "`{Self}` has no local and global elements",
    label = "`global_only` needs `Attributes`; for another list, use `filter`"
)]
pub trait GlobalOnly<D: Dialect>: PackList<D> {
    fn global_count(&self) -> usize;

    fn pack_globals<S: Spacing, E: Encoder<D>, F: Framing>(
        &self,
        out: &mut E,
        framing: F,
    ) -> Result<()>;
}

/// How many elements a list has on the wire.
#[derive(Clone, Copy)]
pub enum Length {
    Counted(usize),
    /// Only for elements that are framed one by one.
    ToTheEnd,
}

impl Length {
    /// How many elements are known to follow.
    #[hot]
    pub(crate) fn known(self) -> usize {
        match self {
            Self::Counted(count) => count,
            Self::ToTheEnd => 0,
        }
    }
}

/// Reads a list's elements. The caller has read the count, and the header of a run.
#[diagnostic::on_unimplemented(
    message = "the list `{Self}` cannot be unpacked in the `{D}` dialect"
)]
pub trait UnpackList<'de, D: Dialect>: Sized {
    const ITEM: Layout;

    fn no_items() -> Self;

    fn unpack_items<S: Spacing, R: Decoder<'de, D>, F: Framing>(
        input: &mut R,
        length: Length,
        framing: F,
    ) -> Result<Self>;
}

/// Writes a list's count as a `C`, then its elements.
#[hot]
pub fn pack_counted<C: Integer + Pack<D>, S: Spacing, L: PackList<D> + ?Sized, D: Dialect>(
    out: &mut impl Encoder<D>,
    list: &L,
    framing: impl Framing,
) -> Result<()> {
    let count = length(list.item_count().to_i128())?;
    pack_value(out, &fit::<C>(count.to_i128())?, framing)?;
    pack_uncounted::<S, L, D, _>(out, list, framing)
}

/// Writes the elements of a list whose count was an earlier field.
#[hot]
pub fn pack_announced<S: Spacing, L: PackList<D> + ?Sized, D: Dialect>(
    out: &mut impl Encoder<D>,
    list: &L,
    announced: impl Integer,
    framing: impl Framing,
) -> Result<()> {
    pack::expect_count(length(announced.to_i128())?, list.item_count())?;
    pack_uncounted::<S, L, D, _>(out, list, framing)
}

/// Writes the elements of a list whose count is elsewhere. An empty one leaves no trace.
#[hot]
pub fn pack_uncounted<S: Spacing, L: PackList<D> + ?Sized, D: Dialect, F: Framing>(
    out: &mut impl Encoder<D>,
    list: &L,
    framing: F,
) -> Result<()> {
    let count = list.item_count();
    if count == 0 {
        return Ok(());
    }
    if !S::EACH {
        out.put_header(const { L::ITEM.id }, count, F::FRAME)?;
    }
    out.deeper(
        #[inline(always)]
        |out| list.pack_items::<S, _, F>(out, framing),
    )
}

/// Writes the front of a call. Values with no id have none of their own, so they get a count.
#[hot]
pub(crate) fn put_call<D: Dialect>(
    out: &mut impl Encoder<D>,
    id: Option<TypeId>,
    count: usize,
) -> Result<()> {
    match id {
        Some(id) => out.put_header(Some(id), count, Frame::Call),
        None => {
            out.put_header(Some(COUNT), 1, Frame::Call)?;
            out.put_length(count)
        }
    }
}

/// The reverse of [`put_call`].
#[hot]
pub(crate) fn take_call<'de, D: Dialect>(
    input: &mut impl Decoder<'de, D>,
    id: Option<TypeId>,
    name: &'static str,
) -> Result<usize> {
    match id {
        Some(id) => input.take_call(id, name),
        None => {
            input.take_header(Some(COUNT), "int32", 1, Frame::Call)?;
            input.take_length()
        }
    }
}

const COUNT: TypeId = TypeId(COUNT_TAG as u16);

/// Writes a list as one whole pack call, whose own count is the list's.
#[hot]
pub fn pack_call<L: PackList<D> + ?Sized, D: Dialect>(
    out: &mut impl Encoder<D>,
    list: &L,
) -> Result<()> {
    put_call(out, const { L::ITEM.id }, list.item_count())?;
    out.deeper(|out| list.pack_items::<Together, _, _>(out, Call))
}

#[hot]
pub fn unpack_call<'de, L: UnpackList<'de, D>, D: Dialect>(
    input: &mut impl Decoder<'de, D>,
) -> Result<L> {
    let count = take_call(input, const { L::ITEM.id }, const { L::ITEM.name })?;
    input.deeper(|input| L::unpack_items::<Together, _, _>(input, Length::Counted(count), Call))
}

/// Reads a count of type `C`, then that many elements.
#[hot]
pub fn unpack_counted<
    'de,
    C: Integer + Unpack<'de, D>,
    S: Spacing,
    L: UnpackList<'de, D>,
    D: Dialect,
>(
    input: &mut impl Decoder<'de, D>,
    framing: impl Framing,
) -> Result<L> {
    let at = input.offset();
    let count = length(unpack_value::<C, D, _, _>(input, framing)?.to_i128())
        .map_err(|error| error.at(at))?;
    unpack_uncounted::<S, L, D, _>(input, count, framing)
}

/// Reads the elements of a list whose count was an earlier field.
#[hot]
pub fn unpack_announced<'de, S: Spacing, L: UnpackList<'de, D>, D: Dialect>(
    input: &mut impl Decoder<'de, D>,
    announced: impl Integer,
    framing: impl Framing,
) -> Result<L> {
    unpack_uncounted::<S, L, D, _>(input, length(announced.to_i128())?, framing)
}

#[hot]
fn unpack_uncounted<'de, S: Spacing, L: UnpackList<'de, D>, D: Dialect, F: Framing>(
    input: &mut impl Decoder<'de, D>,
    count: usize,
    framing: F,
) -> Result<L> {
    if count == 0 {
        return Ok(L::no_items());
    }
    if !S::EACH {
        input.take_header(
            const { L::ITEM.id },
            const { L::ITEM.name },
            count,
            F::FRAME,
        )?;
    }
    input.deeper(
        #[inline(always)]
        |input| L::unpack_items::<S, _, F>(input, Length::Counted(count), framing),
    )
}

/// Reads elements, each framed by itself, until the input ends.
#[hot]
pub fn unpack_rest<'de, L: UnpackList<'de, D>, D: Dialect>(
    input: &mut impl Decoder<'de, D>,
    framing: impl Framing,
) -> Result<L> {
    if input.remaining().is_empty() {
        return Ok(L::no_items());
    }
    input.deeper(|input| L::unpack_items::<Each, _, _>(input, Length::ToTheEnd, framing))
}

/// Calls `read` until the input ends.
pub(crate) fn until_end<'de, D: Dialect, R: Decoder<'de, D>>(
    input: &mut R,
    mut read: impl FnMut(&mut R) -> Result<()>,
) -> Result<usize> {
    let mut count = 0;
    while !input.remaining().is_empty() {
        let at = input.offset();
        input
            .source()
            .admit(1, 1)
            .and_then(|()| read(input))
            .map_err(|error| error.in_element(count))?;
        if input.offset() == at {
            return Err(Error::invalid("an element with no bytes cannot repeat to the end").at(at));
        }
        count += 1;
    }
    Ok(count)
}

/// Writes `count` elements that can be visited only once.
#[hot]
pub(crate) fn stream_items<T: Pack<D>, S: Spacing, D: Dialect, E: Encoder<D>>(
    out: &mut E,
    count: usize,
    items: impl Iterator<Item: Borrow<T>>,
    framing: impl Framing,
) -> Result<()> {
    if const { S::EACH } {
        pack_all(
            out,
            count,
            items,
            #[inline(always)]
            move |out, item: &T| pack_value(out, item, framing),
        )
    } else {
        pack::stream::<T, D, E, _>(out, count, items, framing)
    }
}

impl<T> Sequence for [T] {
    type Item = T;
    type Count = i32;
    type Spacing = Together;
}

impl<D: Dialect, T: Pack<D>> PackList<D> for [T] {
    const ITEM: Layout = T::LAYOUT;

    #[hot]
    fn item_count(&self) -> usize {
        self.len()
    }

    #[inline]
    fn pack_items<S: Spacing, E: Encoder<D>, F: Framing>(
        &self,
        out: &mut E,
        framing: F,
    ) -> Result<()> {
        if const { S::EACH } {
            stream_items::<T, S, D, E>(out, self.len(), self.iter(), framing)
        } else {
            with_inner_framing!(T::LAYOUT, framing, inner => T::pack_run(out, self.len(), self.iter(), inner))
        }
    }
}

/// Makes a pointer to a slice a list like the slice.
macro_rules! like_slices {
    ($($list:ty),*) => {$(
        impl<T> Sequence for $list {
            type Item = T;
            type Count = i32;
            type Spacing = Together;
        }

        impl<D: Dialect, T: Pack<D>> PackList<D> for $list {
            const ITEM: Layout = T::LAYOUT;

            #[hot]
            fn item_count(&self) -> usize {
                self.len()
            }

            #[hot]
            fn pack_items<S: Spacing, E: Encoder<D>, F: Framing>(&self, out: &mut E, framing: F) -> Result<()> {
                self[..].pack_items::<S, E, F>(out, framing)
            }
        }
    )*};
}
like_slices!(Vec<T>, &[T]);

impl<'de, D: Dialect, T: Unpack<'de, D>> UnpackList<'de, D> for Vec<T> {
    const ITEM: Layout = T::LAYOUT;

    #[hot]
    fn no_items() -> Self {
        Self::new()
    }

    #[inline]
    fn unpack_items<S: Spacing, R: Decoder<'de, D>, F: Framing>(
        input: &mut R,
        length: Length,
        framing: F,
    ) -> Result<Self> {
        let mut items = Self::new();
        if const { !S::EACH } {
            extend_by_run(input, length.known(), framing, &mut items)?;
        } else if let Length::Counted(count) = length {
            input.source().admit(
                count,
                const { T::LAYOUT.one(R::Mode::MODE, F::FRAME).least },
            )?;
            reserve(input, count, &mut items)?;
            unpack_all(
                input,
                count,
                &mut items,
                #[inline(always)]
                move |input| unpack_value(input, framing),
            )?;
        } else {
            until_end(input, |input| {
                if items.len() == items.capacity() {
                    reserve(input, items.len().max(4), &mut items)?;
                }
                unpack_value(input, framing).map(|item| items.push(item))
            })?;
        }
        Ok(items)
    }
}

/// Gives a list type its default layout: its count, then its elements.
macro_rules! pack_as_list {
    (impl[$($generics:tt)*] $dialect:ty, $list:ty, $item:ty) => {
        impl<$($generics)*> $crate::codec::pack::Pack<$dialect> for $list {
            const LAYOUT: $crate::wire::layout::Layout = $crate::wire::layout::Layout::at_least(1);
            const SCHEMA: &'static $crate::codec::schema::Schema = {
                use $crate::codec::list::{Sequence, Spacing};
                use $crate::codec::pack::schema_of;
                use $crate::codec::schema::{Count, Field, Schema};
                &Schema::unnamed(&[Field::new("", schema_of::<$item, $dialect>).list(
                    Count::Own(schema_of::<<Self as Sequence>::Count, $dialect>),
                    <<Self as Sequence>::Spacing as Spacing>::EACH,
                )])
            };

            #[hot]
            fn pack_into<E: Encoder<$dialect>, F: Framing>(&self, out: &mut E, framing: F) -> Result<()> {
                use $crate::codec::list::{Sequence, pack_counted};
                pack_counted::<<Self as Sequence>::Count, <Self as Sequence>::Spacing, Self, $dialect>(out, self, framing)
            }
        }
    };
}
pub(crate) use pack_as_list;

/// The reverse of [`pack_as_list`], for a type that reads the layout of `$like`.
macro_rules! unpack_as_list {
    (impl[$($generics:tt)*] $de:lifetime, $dialect:ty, $list:ty, like $like:ty) => {
        impl<$($generics)*> $crate::codec::unpack::Unpack<$de, $dialect> for $list {
            const LAYOUT: $crate::wire::layout::Layout = $crate::wire::layout::Layout::at_least(1);

            #[hot]
            fn unpack_from<R: Decoder<$de, $dialect>, F: Framing>(input: &mut R, framing: F) -> Result<Self> {
                use $crate::codec::list::{Sequence, unpack_counted};
                unpack_counted::<<$like as Sequence>::Count, <$like as Sequence>::Spacing, Self, $dialect>(input, framing)
            }
        }
    };
}
pub(crate) use unpack_as_list;
