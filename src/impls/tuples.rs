//! Tuples, which are packed as their fields in order.

use crate::error::Result;
use crate::traits::pack::{Encoder, Pack, pack_field, schema};
use crate::traits::refill::refill_value;
use crate::traits::unpack::{Decoder, Run, Unpack, unpack_field};
use crate::traits::view::{FromView, Viewable};
use crate::wire::coding::Dialect;
use crate::wire::framing::Framing;
use crate::wire::layout::Layout;

macro_rules! tuples {
    ($(($($index:tt $T:ident)*))*) => {$(
        #[allow(unused_variables, reason = "the empty tuple uses none")]
        impl<D: Dialect, $($T: Pack<D>),*> Pack<D> for ($($T,)*) {
            const LAYOUT: Layout = Layout::record(&[$((&$T::LAYOUT, None)),*]);
            schema!(Schema::unnamed(&[$(Field::new(stringify!($index), schema_of::<$T, D>)),*]));

            #[inline(always)]
            fn pack_into<E: Encoder<D>, F: Framing>(&self, out: &mut E, framing: F) -> Result<()> {
                $(pack_field(out, &self.$index, framing, stringify!($index))?;)*
                Ok(())
            }
        }

        #[allow(unused_variables, reason = "the empty tuple uses none")]
        impl<'de, D: Dialect, $($T: Unpack<'de, D>),*> Unpack<'de, D> for ($($T,)*) {
            const LAYOUT: Layout = Layout::record(&[$((&$T::LAYOUT, None)),*]);

            #[inline(always)]
            fn unpack_from<R: Decoder<'de, D>, F: Framing>(input: &mut R, framing: F) -> Result<Self> {
                Ok(($(match unpack_field(input, framing, stringify!($index)) {
                    Ok(field) => field,
                    Err(error) => return Err(error),
                },)*))
            }

            #[inline(always)]
            fn refill<R: Decoder<'de, D>, F: Framing>(&mut self, input: &mut R, _: &mut Run, framing: F) -> Result<()> {
                $(refill_value(input, &mut self.$index, framing)?;)*
                Ok(())
            }
        }

        impl<$($T: Viewable),*> Viewable for ($($T,)*) {
            type View<'a> = ($($T::View<'a>,)*);
        }

        #[allow(unused_variables, clippy::unused_unit, reason = "the empty tuple uses none")]
        impl<'a, $($T: FromView<'a>),*> FromView<'a> for ($($T,)*) {
            fn from_view(view: Self::View<'a>) -> Self {
                ($($T::from_view(view.$index),)*)
            }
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
    (0 T0 1 T1 2 T2 3 T3 4 T4 5 T5 6 T6 7 T7 8 T8)
    (0 T0 1 T1 2 T2 3 T3 4 T4 5 T5 6 T6 7 T7 8 T8 9 T9)
    (0 T0 1 T1 2 T2 3 T3 4 T4 5 T5 6 T6 7 T7 8 T8 9 T9 10 T10)
    (0 T0 1 T1 2 T2 3 T3 4 T4 5 T5 6 T6 7 T7 8 T8 9 T9 10 T10 11 T11)
}
