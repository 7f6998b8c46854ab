//! Tuples and arrays, whose length is in the type and not on the wire.

use alloc::vec::Vec;

use crate::codec::pack::{Encoder, Pack, pack_run, pack_value, schema_of};
use crate::codec::schema::{Count, Field, Schema};
use crate::codec::unpack::{
    Decoder, Unpack, extend_by_run, open_run, take_header, unpack_next, unpack_value,
};
use crate::codec::view::Viewable;
use crate::error::Result;
use crate::wire::dialect::Dialect;
use crate::wire::framing::Framing;
use crate::wire::input::count_mismatch;
use crate::wire::layout::Layout;
use crate::wire::mode::StaticMode;

macro_rules! tuples {
    ($(($($index:tt $T:ident)*))*) => {$(
        #[allow(unused_variables, reason = "the empty tuple uses none")]
        impl<D: Dialect, $($T: Pack<D>),*> Pack<D> for ($($T,)*) {
            const LAYOUT: Layout = Layout::record(&[$(($T::LAYOUT, None)),*]);
            const SCHEMA: &'static Schema = &Schema::unnamed(&[$(Field::new(stringify!($index), schema_of::<$T, D>)),*]);

            #[hot]
            fn pack_into<E: Encoder<D>, F: Framing>(&self, out: &mut E, framing: F) -> Result<()> {
                $(pack_value(out, &self.$index, framing).map_err(|error| error.in_field(stringify!($index)))?;)*
                Ok(())
            }
        }

        #[allow(unused_variables, reason = "the empty tuple uses none")]
        impl<'de, D: Dialect, $($T: Unpack<'de, D>),*> Unpack<'de, D> for ($($T,)*) {
            const LAYOUT: Layout = Layout::record(&[$(($T::LAYOUT, None)),*]);

            #[hot]
            fn unpack_from<R: Decoder<'de, D>, F: Framing>(input: &mut R, framing: F) -> Result<Self> {
                Ok(($(unpack_value::<$T, D, R, F>(input, framing).map_err(|error| error.in_field(stringify!($index)))?,)*))
            }
        }

        impl<$($T: Viewable),*> Viewable for ($($T,)*) {
            type View<'a> = ($($T::View<'a>,)*);
        }
    )*};
}

tuples! {
    ()
    (0 T0)
    (0 T0 1 T1)
    (0 T0 1 T1 2 T2)
    (0 T0 1 T1 2 T2 3 T3)
    (0 T0 1 T1 2 T2 3 T3 4 T4)
    (0 T0 1 T1 2 T2 3 T3 4 T4 5 T5)
    (0 T0 1 T1 2 T2 3 T3 4 T4 5 T5 6 T6)
    (0 T0 1 T1 2 T2 3 T3 4 T4 5 T5 6 T6 7 T7)
}

impl<D: Dialect, T: Pack<D>, const N: usize> Pack<D> for [T; N] {
    const LAYOUT: Layout = T::LAYOUT.repeated(N);
    const SCHEMA: &'static Schema =
        &Schema::unnamed(&[Field::new("", schema_of::<T, D>).list(Count::Fixed(N), false)]);

    #[inline]
    fn pack_into<E: Encoder<D>, F: Framing>(&self, out: &mut E, framing: F) -> Result<()> {
        pack_run(out, N, self.iter(), framing)
    }
}

impl<'de, D: Dialect, T: Unpack<'de, D>, const N: usize> Unpack<'de, D> for [T; N] {
    const LAYOUT: Layout = T::LAYOUT.repeated(N);

    #[inline]
    fn unpack_from<R: Decoder<'de, D>, F: Framing>(input: &mut R, framing: F) -> Result<Self> {
        take_header::<T, D, R, F>(input, N)?;
        if const { T::LAYOUT.by_column && !T::LAYOUT.each(R::Mode::MODE, F::FRAME).exact } {
            let mut items = Vec::new();
            extend_by_run(input, N, framing, &mut items)?;
            return items
                .try_into()
                .map_err(|items: Vec<T>| count_mismatch(N, items.len()));
        }
        let mut run = open_run::<T, D, R, F>(input, N, framing)?;
        let mut items = [const { None }; N];
        for (index, item) in items.iter_mut().enumerate() {
            *item = Some(
                unpack_next(input, &mut run, framing).map_err(|error| error.in_element(index))?,
            );
        }
        Ok(items.map(|item| item.expect("the loop has filled every place")))
    }
}

impl<T: Viewable, const N: usize> Viewable for [T; N] {
    type View<'a> = [T::View<'a>; N];
}
