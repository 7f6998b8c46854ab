//! Floats, and the numbers that are sent as other integers.

use core::num::NonZero;

use super::stand_in::sent_as;
use crate::error::{Error, Result};
use crate::traits::pack::{Encoder, Pack, schema};
use crate::traits::unpack::{Decoder, Unpack};
use crate::traits::view::own_views;
use crate::wire::coding::Dialect;
use crate::wire::float::{put_float, take_float};
use crate::wire::framing::Framing;
use crate::wire::int::{fit, out_of_range};
use crate::wire::layout::Layout;

macro_rules! floats {
    ($($float:ty, $id:literal, $name:literal, $shape:ident;)*) => {$(
        impl<D: Dialect> Pack<D> for $float {
            const LAYOUT: Layout = Layout::prefixed::<D>().named($name).with_id::<D>($id, $id);
            schema!(Schema::new(&<Self as Pack<D>>::LAYOUT, Shape::$shape));

            #[inline(always)]
            fn pack_into<E: Encoder<D>, F: Framing>(&self, out: &mut E, _: F) -> Result<()> {
                put_float(out, *self)
            }
        }

        impl<'de, D: Dialect> Unpack<'de, D> for $float {
            const LAYOUT: Layout = <Self as Pack<D>>::LAYOUT;

            #[inline(always)]
            fn unpack_from<R: Decoder<'de, D>, F: Framing>(input: &mut R, _: F) -> Result<Self> {
                take_float(input)
            }
        }
    )*};
}

floats! {
    f32, 16, "float", Float;
    f64, 17, "double", Double;
}

sent_as!(u128 => (u64, u64), |n| Ok(((n >> 64) as u64, *n as u64)), |(high, low)| Ok(u128::from(high) << 64 | u128::from(low)));
sent_as!(i128 => (i64, u64), |n| Ok(((n >> 64) as i64, *n as u64)), |(high, low)| Ok(i128::from(high) << 64 | i128::from(low)));
sent_as!(isize => i64, |n| Ok(*n as i64), |n| fit(n.into()));
sent_as!(char => u32, |letter| Ok((*letter).into()), |code| {
    char::from_u32(code).ok_or_else(|| out_of_range(code.into(), "char"))
});

macro_rules! non_zero {
    ($($int:ty $(: $marked:ident)?),*) => {$(
        sent_as!(NonZero<$int> => $int, |n| Ok(n.get()), |n| Self::new(n).ok_or_else(zero) $(, $marked)?);
        own_views!(NonZero<$int>);
    )*};
}
non_zero!(u8, u16, u32, u64, u128, usize: marked, i8, i16, i32, i64, i128, isize);

#[cold]
fn zero() -> Error {
    out_of_range(0, "NonZero")
}

own_views!(f32, f64, u128, i128, usize, isize, char);
