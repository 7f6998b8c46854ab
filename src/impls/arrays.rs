//! Arrays: one run, whose length is in the type.

use alloc::boxed::Box;
use alloc::vec::Vec;

use crate::error::{Result, count_mismatch};
use crate::traits::list::{ReadLoop, Together};
use crate::traits::pack::{
    Encoder, Pack, framed_begin_run, framed_pack_next, framed_pack_run, schema,
};
use crate::traits::refill::replace;
use crate::traits::unpack::{
    Decoder, Run, Unpack, framed_open_run, framed_unpack_next, take_header,
};
use crate::traits::view::{FromView, Viewable};
use crate::wire::allocate::Allocate;
use crate::wire::coding::Dialect;
use crate::wire::framing::{Framing, with_inner_framing};
use crate::wire::layout::Layout;
use crate::wire::mode::StaticMode;
use crate::wire::stack::holding;

impl<D: Dialect, T: Pack<D>, const N: usize> Pack<D> for [T; N] {
    const LAYOUT: Layout = T::LAYOUT.repeated(N);
    schema!(Schema::unnamed(&[
        Field::new("", schema_of::<T, D>).list(Count::Fixed(N), false)
    ]));

    #[inline(always)]
    fn pack_into<E: Encoder<D>, F: Framing>(&self, out: &mut E, framing: F) -> Result<()> {
        if const { T::LAYOUT.by_column || !<Self as Pack<D>>::LAYOUT.is_inlined(E::Mode::MODE, F::FRAME) }
        {
            return framed_pack_run(out, N, self.iter(), framing);
        }
        // A small array is faster written element by element, like the fields of a struct.
        framed_begin_run::<T, D, E, F>(out, N, framing)?;
        for (index, item) in self.iter().enumerate() {
            framed_pack_next(out, item, framing).map_err(|error| error.in_element(index))?;
        }
        Ok(())
    }
}

impl<'de, D: Dialect, T: Unpack<'de, D>, const N: usize> Unpack<'de, D> for [T; N] {
    const LAYOUT: Layout = T::LAYOUT.repeated(N);

    #[inline(always)]
    fn unpack_from<R: Decoder<'de, D>, F: Framing>(input: &mut R, framing: F) -> Result<Self> {
        if const { is_huge::<Self>() } {
            let items = Self::unpack_boxed(input, &mut Run::new(1), framing)?;
            // The box is freed here, and the array counts as part of whatever holds it.
            input.source_mut().spent.heap -= size_of::<Self>();
            return Ok(*items);
        }
        take_header::<T, D, R, F>(input, N, framing)?;
        if const { T::LAYOUT.by_column && !T::LAYOUT.each(R::Mode::MODE, F::FRAME).exact } {
            return whole(ReadLoop::<T, Together, D>::collect(input, N, framing)?)
                .map(|items| *items);
        }
        let mut run = framed_open_run::<T, D, R, F>(input, N, framing)?;
        let mut items = [const { None }; N];
        for (index, item) in items.iter_mut().enumerate() {
            *item = Some(
                framed_unpack_next(input, &mut run, framing)
                    .map_err(|error| error.in_element(index))?,
            );
        }
        Ok(items.map(|item| item.expect("the loop has filled every place")))
    }

    #[inline(always)]
    fn refill<R: Decoder<'de, D>, F: Framing>(
        &mut self,
        input: &mut R,
        run: &mut Run,
        framing: F,
    ) -> Result<()> {
        if const { T::LAYOUT.by_column } {
            return replace(input, self, run, framing);
        }
        take_header::<T, D, R, F>(input, N, framing)?;
        if const { is_huge::<Self>() } {
            input.charge_heap(size_of::<Self>())?;
        }
        let run = framed_open_run::<T, D, R, F>(input, N, framing)?;
        holding!(
            T,
            input,
            with_inner_framing!(T::LAYOUT, framing, inner => {
                ReadLoop::<T, Together, D>::overwrite(input, self, run, inner)
            })
        )?;
        if const { is_huge::<Self>() } {
            input.source_mut().spent.heap -= size_of::<Self>();
        }
        Ok(())
    }

    fn unpack_boxed<R: Decoder<'de, D>, F: Framing>(
        input: &mut R,
        _: &mut Run,
        framing: F,
    ) -> Result<Box<Self>> {
        take_header::<T, D, R, F>(input, N, framing)?;
        let mut items = input.new_vec(N)?;
        ReadLoop::<T, Together, D>::append(input, N, framing, &mut items)?;
        whole(items)
    }
}

/// Whether an array is built on the heap even if it does not stay there. Building it in place takes
/// a dozen copies in a debug build.
pub(crate) const fn is_huge<A>() -> bool {
    size_of::<A>() > 8 << 10
}

pub(crate) fn whole<T, const N: usize>(items: Vec<T>) -> Result<Box<[T; N]>> {
    items
        .try_into()
        .map_err(|items: Vec<T>| count_mismatch(N, items.len()))
}

impl<T: Viewable, const N: usize> Viewable for [T; N] {
    type View<'a> = [T::View<'a>; N];
}

impl<'a, T: FromView<'a>, const N: usize> FromView<'a> for [T; N] {
    fn from_view(view: Self::View<'a>) -> Self {
        if const { is_huge::<Self>() } {
            return *Self::from_boxed_view(Box::new(view));
        }
        view.map(T::from_view)
    }

    fn from_boxed_view(view: Box<Self::View<'a>>) -> Box<Self> {
        let items = <[_]>::into_vec(view).into_iter().map(T::from_view);
        whole(items.collect()).expect("each view gives one element")
    }
}
