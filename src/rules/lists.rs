//! Lists that are filtered or converted on their way to the wire.

use alloc::vec::Vec;
use core::marker::PhantomData;

use crate::codec::list::{GlobalOnly, PackList, Sequence, Spacing, Together, stream_items};
use crate::codec::pack::{Encoder, Pack};
use crate::codec::unpack::Decoder;
use crate::error::Result;
use crate::raw::kernels;
use crate::wire::dialect::Dialect;
use crate::wire::framing::Framing;
use crate::wire::layout::Layout;

/// The global elements of a list.
pub struct Globals<'a, L>(pub &'a L);

impl<L: Sequence> Sequence for Globals<'_, L> {
    type Item = L::Item;
    type Count = L::Count;
    type Spacing = L::Spacing;
}

impl<D: Dialect, L: GlobalOnly<D>> PackList<D> for Globals<'_, L> {
    const ITEM: Layout = L::ITEM;

    #[hot]
    fn item_count(&self) -> usize {
        self.0.global_count()
    }

    #[hot]
    fn pack_items<S: Spacing, E: Encoder<D>, F: Framing>(
        &self,
        out: &mut E,
        framing: F,
    ) -> Result<()> {
        self.0.pack_globals::<S, E, F>(out, framing)
    }
}

/// The elements of a list that pass a predicate.
pub struct Filtered<'a, T, P>(&'a [T], P);

#[hot]
pub fn filtered<T, P: Fn(&T) -> bool>(list: &[T], keep: P) -> Filtered<'_, T, P> {
    Filtered(list, keep)
}

impl<T, P> Sequence for Filtered<'_, T, P> {
    type Item = T;
    type Count = i32;
    type Spacing = Together;
}

impl<D: Dialect, T: Pack<D>, P: Fn(&T) -> bool> PackList<D> for Filtered<'_, T, P> {
    const ITEM: Layout = T::LAYOUT;

    #[inline]
    fn item_count(&self) -> usize {
        self.0.iter().filter(|item| self.1(item)).count()
    }

    #[inline]
    fn pack_items<S: Spacing, E: Encoder<D>, F: Framing>(
        &self,
        out: &mut E,
        framing: F,
    ) -> Result<()> {
        stream_items::<T, S, D, E>(
            out,
            PackList::<D>::item_count(self),
            self.0.iter().filter(|item| self.1(item)),
            framing,
        )
    }
}

/// The elements of a list, each sent as a `W`.
pub struct Converted<'a, T, W, C>(&'a [T], C, PhantomData<W>);

#[hot]
pub fn converted<T, W, C: Fn(&T) -> Result<W>>(list: &[T], convert: C) -> Converted<'_, T, W, C> {
    Converted(list, convert, PhantomData)
}

impl<T, W, C> Sequence for Converted<'_, T, W, C> {
    type Item = W;
    type Count = i32;
    type Spacing = Together;
}

impl<D: Dialect, T, W: Pack<D>, C: Fn(&T) -> Result<W>> PackList<D> for Converted<'_, T, W, C> {
    const ITEM: Layout = W::LAYOUT;

    #[inline]
    fn item_count(&self) -> usize {
        self.0.len()
    }

    #[inline]
    fn pack_items<S: Spacing, E: Encoder<D>, F: Framing>(
        &self,
        out: &mut E,
        framing: F,
    ) -> Result<()> {
        let mut refusal = None;
        let items = self.0.iter().enumerate().map_while(|(index, item)| {
            self.1(item)
                .map_err(|error| refusal = Some(error.in_element(index)))
                .ok()
        });
        let packed = stream_items::<W, S, D, E>(out, self.0.len(), items, framing);
        refusal.map_or(packed, Err)
    }
}

/// The reverse of [`converted`].
#[inline]
pub fn convert_all<'de, W, T, D: Dialect>(
    input: &mut impl Decoder<'de, D>,
    list: Vec<W>,
    convert: impl Fn(W) -> Result<T>,
) -> Result<Vec<T>> {
    input
        .source()
        .charge_heap(list.len().saturating_mul(size_of::<T>()))?;
    let mut items = Vec::with_capacity(list.len());
    let each = |(index, item)| convert(item).map_err(|error| error.in_element(index));
    kernels::fill(&mut items, list.into_iter().enumerate(), each)?;
    Ok(items)
}
