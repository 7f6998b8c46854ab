//! Floats, and the numbers that are sent as two integers.

use core::time::Duration;

use crate::error::{ErrorKind, Result};
use crate::pack::{Encoder, Pack, pack_value};
use crate::schema::{Schema, Shape};
use crate::unpack::{Decoder, Unpack, unpack_value};
use crate::view::own_views;
use crate::wire::dialect::Dialect;
use crate::wire::float::{is_rounded, put_float, take_float, widen};
use crate::wire::framing::Framing;
use crate::wire::layout::Layout;

macro_rules! floats {
    ($($float:ty, $id:literal, $name:literal, $shape:ident;)*) => {$(
        impl<D: Dialect> Pack<D> for $float {
            const LAYOUT: Layout = Layout::prefixed::<D>().named($name).with_id::<D>($id, $id);
            const SCHEMA: &'static Schema = &Schema::new(&<Self as Pack<D>>::LAYOUT, Shape::$shape);

            #[inline(always)]
            fn pack_into<E: Encoder<D>, F: Framing>(&self, out: &mut E, _: F) -> Result<()> {
                out.note_loss(|| is_rounded(*self));
                put_float(out, widen(*self, self.is_sign_negative()))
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

/// Sends a type as a pair of numbers.
macro_rules! as_pair {
    ($ty:ty => $pair:ty, $split:expr, $join:expr) => {
        impl<D: Dialect> Pack<D> for $ty {
            const LAYOUT: Layout = <$pair as Pack<D>>::LAYOUT;
            const SCHEMA: &'static Schema = <$pair as Pack<D>>::SCHEMA;

            #[inline(always)]
            fn pack_into<E: Encoder<D>, F: Framing>(&self, out: &mut E, framing: F) -> Result<()> {
                pack_value::<$pair, D, E, F>(out, &$split(*self), framing)
            }
        }

        impl<'de, D: Dialect> Unpack<'de, D> for $ty {
            const LAYOUT: Layout = <$pair as Unpack<'de, D>>::LAYOUT;

            #[inline(always)]
            fn unpack_from<R: Decoder<'de, D>, F: Framing>(
                input: &mut R,
                framing: F,
            ) -> Result<Self> {
                let at = input.offset();
                let joined: Result<Self> = $join(unpack_value::<$pair, D, R, F>(input, framing)?);
                joined.map_err(|error| error.at(at))
            }
        }
    };
}

as_pair!(u128 => (u64, u64), |n| ((n >> 64) as u64, n as u64), |(high, low)| Ok(u128::from(high) << 64 | u128::from(low)));
as_pair!(i128 => (i64, u64), |n| ((n >> 64) as i64, n as u64), |(high, low)| Ok(i128::from(high) << 64 | i128::from(low)));
as_pair!(Duration => (u64, u32), |span: Duration| (span.as_secs(), span.subsec_nanos()), duration);

fn duration((seconds, nanoseconds): (u64, u32)) -> Result<Duration> {
    if nanoseconds >= 1_000_000_000 {
        return Err(ErrorKind::OutOfRange {
            value: nanoseconds.into(),
            target: "the nanoseconds of a Duration",
        }
        .into());
    }
    Ok(Duration::new(seconds, nanoseconds))
}

own_views!(f32, f64, u128, i128, Duration);
