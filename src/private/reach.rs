//! Wrappers that apply a conversion to the contents of a container. They borrow the field, and
//! convert as it is written.

use alloc::boxed::Box;
use alloc::vec::Vec;
use core::marker::PhantomData;

use crate::error::{Error, Result};
use crate::impls::arrays::{is_huge, whole};
use crate::raw::kernels;
use crate::traits::list::{
    Elements, FromElements, PackList, Sequence, Spacing, Together, WriteLoop, pack_as_list,
    pack_entries, pack_keys, until_refused,
};
use crate::traits::pack::{Encoder, Pack, framed_begin_run, framed_pack_next};
use crate::traits::unpack::Decoder;
use crate::wire::allocate::Allocate;
use crate::wire::coding::Dialect;
use crate::wire::framing::Framing;
use crate::wire::int::Integer;
use crate::wire::layout::Layout;
use crate::wire::stack::is_large;

/// Returns `convert`. Passing a closure through here lets Rust infer its argument type, and lets
/// its result borrow the argument.
#[inline(always)]
pub fn to_wire<'a, T: 'a, W>(convert: impl Fn(&'a T) -> Result<W>) -> impl Fn(&'a T) -> Result<W> {
    convert
}

/// A part of a field that is not converted. A plain reference would count a level of depth that
/// unpacking does not.
pub struct Kept<'a, T: ?Sized>(pub &'a T);

impl<D: Dialect, T: Pack<D> + ?Sized> Pack<D> for Kept<'_, T> {
    const LAYOUT: Layout = T::LAYOUT;

    #[inline(always)]
    fn pack_into<E: Encoder<D>, F: Framing>(&self, out: &mut E, framing: F) -> Result<()> {
        self.0.pack_into(out, framing)
    }
}

/// The elements of a collection, each sent as a `W`.
pub struct Converted<'a, L: ?Sized, W, C>(&'a L, C, PhantomData<W>);

/// Wraps a collection, so that each element is converted as it is packed.
#[inline(always)]
pub fn converted<'a, L: Elements<'a> + ?Sized, W, C: Fn(L::Element) -> Result<W>>(
    list: &'a L,
    convert: C,
) -> Converted<'a, L, W, C> {
    Converted(list, convert, PhantomData)
}

impl<L: ?Sized, W, C> Sequence for Converted<'_, L, W, C> {
    type Item = W;
    type Count = i32;
    type Spacing = Together;
}

impl<'a, D: Dialect, L: Elements<'a> + ?Sized, W: Pack<D>, C: Fn(L::Element) -> Result<W>>
    PackList<D> for Converted<'a, L, W, C>
{
    const ITEM: Layout = W::LAYOUT;

    #[inline(always)]
    fn item_count(&self) -> usize {
        self.0.element_count()
    }

    #[inline(always)]
    fn pack_items<S: Spacing, E: Encoder<D>, F: Framing>(
        &self,
        out: &mut E,
        framing: F,
    ) -> Result<()> {
        WriteLoop::<W, S, D>::try_stream(
            out,
            self.0.element_count(),
            self.0.in_order().map(&self.1),
            framing,
        )
    }
}

pack_as_list!(impl['a, D: Dialect, L: Elements<'a> + ?Sized, W: Pack<D>, C: Fn(L::Element) -> Result<W>] D, Converted<'a, L, W, C>, W);

/// A set whose keys are converted. `IS_LOSSY` says that the conversion may make two of them equal.
pub struct ConvertedSet<L, const IS_LOSSY: bool>(pub L);

/// A map whose values are converted.
pub struct ConvertedMap<L>(pub L);

macro_rules! converted_keyed {
    ($keyed:ty, [$($part:ident),*] $(const $constant:ident)?, $item:ty, $pack:expr) => {
        impl<'a, L: ?Sized, C, $($part,)* $(const $constant: bool)?> Sequence for $keyed {
            type Item = $item;
            type Count = i32;
            type Spacing = Together;
        }

        impl<'a, D: Dialect, L: Elements<'a> + ?Sized, C: Fn(L::Element) -> Result<$item>, $($part: Pack<D>,)* $(const $constant: bool)?>
            PackList<D> for $keyed
        {
            const ITEM: Layout = <$item as Pack<D>>::LAYOUT;

            #[inline]
            fn item_count(&self) -> usize {
                self.0.0.element_count()
            }

            fn pack_items<S: Spacing, E: Encoder<D>, F: Framing>(&self, out: &mut E, framing: F) -> Result<()> {
                let (Converted(collection, convert, _), mut refusal) = (&self.0, None);
                let items = until_refused(collection.in_order().map(convert), &mut refusal);
                let packed = $pack(out, collection.element_count(), items, framing);
                refusal.map_or(packed, Err)
            }
        }

        pack_as_list!(
            impl['a, D: Dialect, L: Elements<'a> + ?Sized, C: Fn(L::Element) -> Result<$item>, $($part: Pack<D>,)* $(const $constant: bool)?]
            D, $keyed, $item
        );
    };
}
converted_keyed!(ConvertedSet<Converted<'a, L, K, C>, IS_LOSSY>, [K] const IS_LOSSY, K, pack_keys::<K, S, D, IS_LOSSY>);
converted_keyed!(
    ConvertedMap<Converted<'a, L, (K, V), C>>,
    [K, V],
    (K, V),
    pack_entries::<K, V, S, D>
);

/// The elements of an array, each sent as a `W`.
pub struct ConvertedArray<'a, T, W, C, const N: usize>(&'a [T; N], C, PhantomData<W>);

/// Wraps an array, so that each element is converted as it is packed.
#[inline(always)]
pub fn converted_array<'a, T, W, C: Fn(&'a T) -> Result<W>, const N: usize>(
    array: &'a [T; N],
    convert: C,
) -> ConvertedArray<'a, T, W, C, N> {
    ConvertedArray(array, convert, PhantomData)
}

impl<'a, D: Dialect, T, W: Pack<D>, C: Fn(&'a T) -> Result<W>, const N: usize> Pack<D>
    for ConvertedArray<'a, T, W, C, N>
{
    const LAYOUT: Layout = W::LAYOUT.repeated(N);

    #[inline(always)]
    fn pack_into<E: Encoder<D>, F: Framing>(&self, out: &mut E, framing: F) -> Result<()> {
        if const { W::LAYOUT.by_column || N > 16 } {
            return pack_all_with_header(out, N, self.0.iter().map(&self.1), framing);
        }
        // A small array is faster written element by element, like the fields of a struct.
        framed_begin_run::<W, D, E, F>(out, N, framing)?;
        for (index, item) in self.0.iter().enumerate() {
            let packed = self.1(item).and_then(|item| framed_pack_next(out, &item, framing));
            packed.map_err(|error| error.in_element(index))?;
        }
        Ok(())
    }
}

/// Writes `count` converted values as one run, whose header has been written.
#[inline(always)]
pub fn pack_all<W: Pack<D>, D: Dialect>(
    out: &mut impl Encoder<D>,
    count: usize,
    items: impl Iterator<Item = Result<W>>,
    framing: impl Framing,
) -> Result<()> {
    WriteLoop::<W, Together, D>::try_stream(out, count, items, framing)
}

/// Like [`pack_all`], but writes the header first.
#[inline(always)]
pub fn pack_all_with_header<W: Pack<D>, D: Dialect, F: Framing>(
    out: &mut impl Encoder<D>,
    count: usize,
    items: impl Iterator<Item = Result<W>>,
    framing: F,
) -> Result<()> {
    out.put_header(const { W::LAYOUT.id }, count, F::FRAME)?;
    pack_all(out, count, items, framing)
}

/// Whether `collect` keeps the allocation of a vector of `A` for one of `B`. In a debug build, it
/// takes too much stack for large elements.
const fn is_converted_in_place<A, B>() -> bool {
    size_of::<A>() == size_of::<B>() && align_of::<A>() == align_of::<B>() && !is_large::<A>()
}

/// Turns an old vector into one of the wire type, to be refilled.
#[inline(always)]
pub fn recycle_all<T, W>(old: Vec<T>, recycle: impl FnMut(T) -> W) -> Vec<W> {
    if const { is_converted_in_place::<T, W>() } {
        old.into_iter().map(recycle).collect()
    } else {
        Vec::new()
    }
}

/// Stands for an old number, which has no storage to keep.
#[inline(always)]
pub fn zero<W: Integer>() -> W {
    W::wrapping_from(0)
}

/// The reverse of [`converted`].
#[inline(always)]
pub fn convert_all<'de, L: FromElements<T>, T, W, D: Dialect, R: Decoder<'de, D>>(
    input: &mut R,
    list: Vec<W>,
    convert: impl Fn(&mut R, W) -> Result<T>,
) -> Result<L> {
    if const { is_converted_in_place::<W, T>() } {
        input.charge_heap(size_of_val(&*list))?;
        let each = |(index, item)| convert(input, item).map_err(|error| error.in_element(index));
        let items = list
            .into_iter()
            .enumerate()
            .map(each)
            .collect::<Result<_>>()?;
        return L::from_elements(input, items);
    }
    let mut items = input.new_vec(list.len())?;
    let each = |(index, item)| convert(input, item).map_err(|error| error.in_element(index));
    kernels::fill(&mut items, list.into_iter().enumerate(), each)?;
    L::from_elements(input, items)
}

/// The reverse of [`converted_array`].
#[inline(always)]
pub fn convert_array<T, W, const N: usize>(
    array: [W; N],
    mut convert: impl FnMut(W) -> Result<T>,
) -> Result<[T; N]> {
    if const { is_huge::<[T; N]>() } {
        let each = |(index, item)| convert(item).map_err(|error: Error| error.in_element(index));
        let items = Vec::from(array).into_iter().enumerate().map(each);
        return Ok(*whole(items.collect::<Result<_>>()?)?);
    }
    let mut items = [const { None }; N];
    for (index, (place, item)) in items.iter_mut().zip(array).enumerate() {
        *place = Some(convert(item).map_err(|error| error.in_element(index))?);
    }
    Ok(items.map(|item| item.expect("the loop has filled every place")))
}

/// Like [`convert_array`], for a boxed array, which may be too large for the stack.
pub fn convert_boxed<'de, T, W, D: Dialect, R: Decoder<'de, D>, const N: usize>(
    input: &mut R,
    array: Box<[W; N]>,
    convert: impl Fn(&mut R, W) -> Result<T>,
) -> Result<Box<[T; N]>> {
    whole(convert_all(input, <[W]>::into_vec(array), convert)?)
}

/// Counts a converted value that is about to be boxed against the heap limit.
#[inline(always)]
pub fn charge_for<'de, T, D: Dialect>(input: &mut impl Decoder<'de, D>, _: &T) -> Result<()> {
    input.charge_heap(size_of::<T>())
}
