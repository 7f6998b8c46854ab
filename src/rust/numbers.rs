//! Integers, `bool`, floats and `Duration`.

use alloc::vec::Vec;
use core::time::Duration;

use crate::codec::pack::{Encoder, Pack, expect_count, pack_value};
use crate::codec::schema::{Schema, Shape};
use crate::codec::unpack::{Decoder, Unpack, unpack_value};
use crate::codec::view::own_views;
use crate::error::{ErrorKind, Result};
use crate::raw::varint::unzigzag;
use crate::raw::varint_runs;
use crate::wire::dialect::Dialect;
use crate::wire::framing::Framing;
use crate::wire::input::take_float;
use crate::wire::int::{Integer, Numeral, Width, WireInt};
use crate::wire::layout::Layout;

/// Implements the traits for an `Integer` type, from its id, name and [`Numeral`] in the dialect `D`.
macro_rules! numeral {
    ($ty:ty, $id:expr, $name:expr, $numeral:expr) => {
        const _: () = {
            use $crate::codec::pack::{self, Encoder, Pack};
            use $crate::codec::schema::{Schema, Shape};
            use $crate::codec::unpack::{self, Decoder, Run, Unpack};
            use $crate::error::Result;
            use $crate::rust::numbers::{LONG_RUN, pack_varints, unpack_varints};
            use $crate::wire::framing::Framing;
            use $crate::wire::int::Integer;
            use $crate::wire::layout::Layout;

            impl<D: Dialect> Pack<D> for $ty {
                const LAYOUT: Layout = Layout::numeral::<D>($numeral, true).named::<D>(Some($id), $name);
                const SCHEMA: &'static Schema = &Schema::new(&<Self as Pack<D>>::LAYOUT, Shape::Numeral($numeral));

                #[hot]
                fn pack_into<E: Encoder<D>, F: Framing>(&self, out: &mut E, framing: F) -> Result<()> {
                    out.put_mark(const { $numeral });
                    self.pack_next(out, framing)
                }

                #[hot]
                fn begin_run<E: Encoder<D>, F: Framing>(out: &mut E, _: usize, _: F) -> Result<()> {
                    out.put_mark(const { $numeral });
                    Ok(())
                }

                #[hot]
                fn pack_next<E: Encoder<D>, F: Framing>(&self, out: &mut E, _: F) -> Result<()> {
                    with_const_width!($numeral.wire, I => out.put_int(I::wrapping_from(self.to_i128())));
                    Ok(())
                }

                #[inline]
                fn pack_run<'a, E: Encoder<D>, F: Framing>(
                    out: &mut E,
                    count: usize,
                    items: impl Iterator<Item = &'a Self> + Clone,
                    framing: F,
                ) -> Result<()> {
                    if const { $numeral.is_short_varint::<D>() } && count >= LONG_RUN {
                        return with_const_width!($numeral.wire, I => pack_varints::<I, D>(out, count, items.copied()));
                    }
                    pack::elements::<Self, D, E, F>(out, count, items, framing)
                }
            }

            impl<'de, D: Dialect> Unpack<'de, D> for $ty {
                const LAYOUT: Layout = Layout::numeral::<D>($numeral, false).named::<D>(Some($id), $name);

                #[hot]
                fn unpack_from<R: Decoder<'de, D>, F: Framing>(input: &mut R, framing: F) -> Result<Self> {
                    let mut run = Self::open_run(input, 1, framing)?;
                    Self::unpack_next(input, &mut run, framing)
                }

                #[hot]
                fn open_run<R: Decoder<'de, D>, F: Framing>(input: &mut R, count: usize, _: F) -> Result<Run> {
                    Ok(Run { width: input.take_mark(const { $numeral })?, ..Run::new(count) })
                }

                #[hot]
                fn unpack_next<R: Decoder<'de, D>, F: Framing>(input: &mut R, run: &mut Run, _: F) -> Result<Self> {
                    if const { $numeral.marked } && run.width != const { $numeral.wire } {
                        let width = run.width;
                        return input.detached(|input| input.take_numeral($numeral, width)).map(Self::wrapping_from);
                    }
                    let number = with_const_width!($numeral.wire, I => input.take_int::<I>()?.to_i128());
                    Ok(Self::wrapping_from(if const { $numeral.value.is_none() } { (number != 0).into() } else { number }))
                }

                #[inline]
                fn unpack_run<R: Decoder<'de, D>, F: Framing>(
                    input: &mut R,
                    count: usize,
                    framing: F,
                    into: &mut alloc::vec::Vec<Self>,
                ) -> Result<()> {
                    if const { $numeral.is_short_varint::<D>() } && count >= LONG_RUN {
                        return with_const_width!($numeral.wire, I => unpack_varints::<I, Self, D>(input, count, into));
                    }
                    unpack::elements(input, count, framing, into)
                }
            }

            $crate::codec::view::own_views!($ty);
        };
    };
}
pub(crate) use numeral;

/// Like `with_wire_int`, for a constant width: only its own arm is compiled.
macro_rules! with_const_width {
    ($width:expr, $I:ident => $body:expr) => {
        $crate::rust::numbers::with_const_width!(@ $width, $I, $body, I8 i8 I16 i16 I32 i32 I64 i64 U8 u8 U16 u16 U32 u32)
    };
    (@ $width:expr, $I:ident, $body:expr, $($variant:ident $int:ident)*) => {
        $(if const { matches!($width, $crate::wire::int::Width::$variant) } {
            type $I = $int;
            $body
        } else)* {
            type $I = u64;
            $body
        }
    };
}
pub(crate) use with_const_width;

/// From this many varints on, working in blocks pays.
pub(crate) const LONG_RUN: usize = 128;

#[inline(never)]
pub(crate) fn pack_varints<I: WireInt, D: Dialect>(
    out: &mut impl Encoder<D>,
    count: usize,
    items: impl Iterator<Item: Integer>,
) -> Result<()> {
    let numbers = items.map(|item| I::wrapping_from(item.to_i128()).to_varint());
    expect_count(count, varint_runs::put_all(out.sink(), count, numbers))
}

#[inline(never)]
pub(crate) fn unpack_varints<'de, I: WireInt, T: Integer, D: Dialect>(
    input: &mut impl Decoder<'de, D>,
    count: usize,
    into: &mut Vec<T>,
) -> Result<()> {
    let (before, mask) = (into.len(), u64::MAX >> (64 - I::BITS));
    let convert = |number| {
        T::wrapping_from(if I::WIDTH.signed() {
            unzigzag(number).into()
        } else {
            number.into()
        })
    };
    input.source().rest = varint_runs::get_many(input.remaining(), count, mask, into, convert);
    for index in into.len() - before..count {
        let number: I = input.take_int().map_err(|error| error.in_element(index))?;
        into.push(T::wrapping_from(number.to_i128()));
    }
    Ok(())
}

macro_rules! fixed_widths {
    ($($int:ty)*) => {
        $(numeral!($int, <$int>::WIDTH as u16, <$int>::WIDTH.name(), Numeral::plain(<$int>::WIDTH));)*
    };
}
fixed_widths!(i8 i16 i32 i64 u8 u16 u32 u64);

numeral!(
    bool,
    D::FAMILY.pick(2, 1),
    "bool",
    Numeral::system::<D>(None, Width::U8)
);

macro_rules! floats {
    ($($float:ty, $id:literal, $name:literal, $shape:ident;)*) => {$(
        impl<D: Dialect> Pack<D> for $float {
            const LAYOUT: Layout = Layout::prefixed::<D>().named::<D>(Some($id), $name);
            const SCHEMA: &'static Schema = &Schema::new(&<Self as Pack<D>>::LAYOUT, Shape::$shape);

            #[hot]
            fn pack_into<E: Encoder<D>, F: Framing>(&self, out: &mut E, _: F) -> Result<()> {
                out.put_float(widen(*self, self.is_sign_negative()))
            }
        }

        impl<'de, D: Dialect> Unpack<'de, D> for $float {
            const LAYOUT: Layout = <Self as Pack<D>>::LAYOUT;

            #[hot]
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

/// A cast need not keep the sign of a NaN, and C prints that sign.
#[hot]
pub(crate) fn widen(value: impl Into<f64>, negative: bool) -> f64 {
    value.into().copysign(if negative { -1.0 } else { 1.0 })
}

/// Sends a type as a pair of numbers.
macro_rules! as_pair {
    ($ty:ty => $pair:ty, $split:expr, $join:expr) => {
        impl<D: Dialect> Pack<D> for $ty {
            const LAYOUT: Layout = <$pair as Pack<D>>::LAYOUT;
            const SCHEMA: &'static Schema = <$pair as Pack<D>>::SCHEMA;

            #[hot]
            fn pack_into<E: Encoder<D>, F: Framing>(&self, out: &mut E, framing: F) -> Result<()> {
                pack_value::<$pair, D, E, F>(out, &$split(*self), framing)
            }
        }

        impl<'de, D: Dialect> Unpack<'de, D> for $ty {
            const LAYOUT: Layout = <$pair as Unpack<'de, D>>::LAYOUT;

            #[hot]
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
