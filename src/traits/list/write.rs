//! The loops that write a list's elements.

use alloc::vec::Vec;
use core::borrow::Borrow;
use core::marker::PhantomData;
use core::ptr;

use super::Spacing;
use crate::error::{Error, ErrorKind, Result, expect_count};
use crate::raw::kernels;
use crate::traits::pack::{Encoder, Pack, pack_inline};
use crate::wire::coding::Dialect;
use crate::wire::framing::{Framing, with_inner_framing};
use crate::wire::mode::StaticMode;

/// Writes elements of type `T` with the spacing `S`. Their layout chooses the loop.
pub(crate) struct WriteLoop<T: ?Sized, S, D>(PhantomData<(S, D, T)>);

impl<T: Pack<D> + ?Sized, S: Spacing, D: Dialect> WriteLoop<T, S, D> {
    /// Writes `count` elements that can be visited only once, whatever their layout.
    #[inline(always)]
    pub(crate) fn stream(
        out: &mut impl Encoder<D>,
        count: usize,
        items: impl Iterator<Item: Borrow<T>>,
        framing: impl Framing,
    ) -> Result<()> {
        if const { S::EACH } {
            return Self::rows(out, count, items, framing);
        }
        with_inner_framing!(T::LAYOUT, framing, inner => if const { T::LAYOUT.by_column } {
            let items: Vec<_> = items.collect();
            expect_count(count, items.len())?;
            T::pack_run(out, count, items.iter().map(Borrow::borrow), inner)
        } else {
            Self::rows(out, count, items, inner)
        })
    }

    /// Like `stream`, for an iterator that can fail.
    #[inline(always)]
    pub(crate) fn try_stream(
        out: &mut impl Encoder<D>,
        count: usize,
        items: impl Iterator<Item = Result<impl Borrow<T>>>,
        framing: impl Framing,
    ) -> Result<()> {
        let mut refusal = None;
        let packed = Self::stream(out, count, until_refused(items, &mut refusal), framing);
        refusal.map_or(packed, Err)
    }

    /// Writes `count` elements one after another. In a run, `framing` is that of their fields.
    #[inline(always)]
    pub(crate) fn rows<E: Encoder<D>, F: Framing>(
        out: &mut E,
        count: usize,
        items: impl IntoIterator<Item: Borrow<T>>,
        framing: F,
    ) -> Result<()> {
        if const { !S::EACH } {
            T::begin_run(out, count, framing)?;
        }
        if const { !S::EACH && T::LAYOUT.stride(E::Mode::MODE, F::FRAME).is_some() } {
            let written = out.put_each(
                count,
                #[inline(always)]
                || const { T::LAYOUT.each(E::Mode::MODE, F::FRAME).least },
                items,
                #[inline(always)]
                move |out, item| {
                    Self::prefetch::<_, F>(out, item.borrow());
                    item.borrow().pack_next(out, framing)
                },
            )?;
            expect_count(count, written)
        } else if const { T::LAYOUT.is_dense(E::Mode::MODE, F::FRAME) } {
            out.widely(
                count,
                items,
                #[inline(always)]
                move |out, items| Self::varying(out, count, items, framing),
            )
        } else {
            Self::varying(out, count, items, framing)
        }
    }

    /// The loop for elements whose width varies.
    #[inline(always)]
    fn varying<E: Encoder<D>, F: Framing>(
        out: &mut E,
        count: usize,
        items: impl IntoIterator<Item: Borrow<T>>,
        framing: F,
    ) -> Result<()> {
        let mut index = 0;
        for item in items {
            let (item, start): (&T, _) = (item.borrow(), out.position());
            Self::prefetch::<E, F>(out, item);
            out.cursor().forget_room();
            if const { T::LAYOUT.is_dense(E::Mode::MODE, F::FRAME) } {
                out.cursor().make_room(1);
            }
            let written = if const { S::EACH } {
                pack_inline(out, item, framing)
            } else {
                item.pack_next(out, framing)
            };
            if let Err(error) = written {
                return Err(error.in_element(index));
            }
            if const { S::TO_THE_END } && out.position() == start {
                return Err(Error::from(ErrorKind::NoBytes).in_element(index));
            }
            index += 1;
        }
        expect_count(count, index)
    }

    #[inline(always)]
    fn prefetch<E: Encoder<D>, F: Framing>(out: &mut E, item: &T) {
        kernels::prefetch(
            ptr::from_ref(item).cast(),
            size_of_val(item),
            out.cursor().address(),
            const { T::LAYOUT.each(E::Mode::MODE, F::FRAME).least },
        );
    }
}

/// The items up to the first error, which goes into `refusal`.
#[inline(always)]
pub(crate) fn until_refused<T>(
    items: impl Iterator<Item = Result<T>>,
    refusal: &mut Option<Error>,
) -> impl Iterator<Item = T> {
    items.enumerate().map_while(|(index, item)| {
        item.map_err(|error| *refusal = Some(error.in_element(index)))
            .ok()
    })
}
