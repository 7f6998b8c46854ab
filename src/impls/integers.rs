//! Integers and `bool`.

use alloc::vec::Vec;

use crate::error::{Result, expect_count};
use crate::raw::varint::unzigzag;
use crate::raw::varint_runs::{self, BLOCK, Starts};
use crate::raw::write::few;
use crate::traits::list::{ReadLoop, Together, WriteLoop};
use crate::traits::pack::{Encoder, Pack};
use crate::traits::unpack::{Decoder, Run, Unpack};
use crate::wire::coding::Dialect;
use crate::wire::decoder::Read;
use crate::wire::framing::Framing;
use crate::wire::int::{Integer, Numeral, Width, WireInt};
use crate::wire::mode::StaticMode;

/// A type that travels as one of C's numbers.
pub(crate) trait Number<D: Dialect>: Integer {
    /// The integer that is written.
    type Wire: WireInt;
    const NUMERAL: Numeral;

    #[inline]
    fn to_wire(self) -> Self::Wire {
        Self::Wire::wrapping_from(self.to_i128())
    }

    #[inline]
    fn from_wire(wire: Self::Wire) -> Self {
        let is_bool = const { Self::NUMERAL.value.is_none() };
        Self::wrapping_from(if is_bool {
            (wire.to_i128() != 0).into()
        } else {
            wire.to_i128()
        })
    }
}

/// Implements the traits for a type that is written as a `$wire`, from its ids, its name and its
/// [`Numeral`] in the dialect `D`.
macro_rules! number {
    ($ty:ty as $wire:ty, ($opal:expr, $pmix:expr), $name:expr, $numeral:expr) => {
        const _: () = {
            use $crate::error::Result;
            use $crate::impls::integers::{self, Number};
            use $crate::traits::pack::{Encoder, Pack};
            use $crate::traits::unpack::{Decoder, Run, Unpack};
            use $crate::wire::framing::Framing;
            use $crate::wire::layout::Layout;

            impl<D: Dialect> Number<D> for $ty {
                type Wire = $wire;
                const NUMERAL: Numeral = $numeral;
            }

            impl<D: Dialect> Pack<D> for $ty {
                const LAYOUT: Layout = Layout::numeral::<D>($numeral, true)
                    .named($name)
                    .with_id::<D>($opal, $pmix);
                $crate::traits::pack::schema!(Schema::new(
                    &<Self as Pack<D>>::LAYOUT,
                    Shape::Numeral($numeral)
                ));

                #[inline(always)]
                fn pack_into<E: Encoder<D>, F: Framing>(&self, out: &mut E, _: F) -> Result<()> {
                    integers::pack_one::<Self, D, F>(out, *self);
                    Ok(())
                }

                #[inline(always)]
                fn begin_run<E: Encoder<D>, F: Framing>(out: &mut E, _: usize, _: F) -> Result<()> {
                    integers::put_mark::<Self, D, E>(out);
                    Ok(())
                }

                #[inline(always)]
                fn pack_next<E: Encoder<D>, F: Framing>(&self, out: &mut E, _: F) -> Result<()> {
                    out.put_int(<Self as Number<D>>::to_wire(*self));
                    Ok(())
                }

                #[inline(always)]
                fn pack_run<'a, E: Encoder<D>, F: Framing>(
                    out: &mut E,
                    count: usize,
                    items: impl Iterator<Item = &'a Self> + Clone,
                    framing: F,
                ) -> Result<()> {
                    integers::pack_run(out, count, items, framing)
                }

                #[inline(always)]
                fn pack_slice<E: Encoder<D>, F: Framing>(
                    out: &mut E,
                    items: &[Self],
                    framing: F,
                ) -> Result<()> {
                    integers::pack_slice(out, items, framing)
                }
            }

            impl<'de, D: Dialect> Unpack<'de, D> for $ty {
                const LAYOUT: Layout = Layout::numeral::<D>($numeral, false)
                    .named($name)
                    .with_id::<D>($opal, $pmix);

                #[inline(always)]
                fn unpack_from<R: Decoder<'de, D>, F: Framing>(
                    input: &mut R,
                    _: F,
                ) -> Result<Self> {
                    integers::unpack_one(input)
                }

                #[inline(always)]
                fn open_run<R: Decoder<'de, D>, F: Framing>(
                    input: &mut R,
                    count: usize,
                    _: F,
                ) -> Result<Run> {
                    integers::open_run::<Self, D, R>(input, count)
                }

                #[inline(always)]
                fn unpack_next<R: Decoder<'de, D>, F: Framing>(
                    input: &mut R,
                    run: &mut Run,
                    _: F,
                ) -> Result<Self> {
                    integers::unpack_next(input, run)
                }

                #[inline(always)]
                fn unpack_run<R: Decoder<'de, D>, F: Framing>(
                    input: &mut R,
                    count: usize,
                    framing: F,
                    into: &mut alloc::vec::Vec<Self>,
                ) -> Result<()> {
                    integers::unpack_run(input, count, framing, into)
                }
            }

            $crate::traits::view::own_views!($ty);
        };
    };
}
pub(crate) use number;

macro_rules! fixed_widths {
    ($($int:ty)*) => {$(
        number!($int as $int, (<$int>::WIDTH as u16, <$int>::WIDTH as u16), <$int>::WIDTH.name(), Numeral::plain(<$int>::WIDTH));
    )*};
}
fixed_widths!(i8 i16 i32 i64 u8 u16 u32 u64);

number!(
    bool as u8,
    (2, 1),
    "bool",
    Numeral::system::<D>(None, Width::U8)
);

#[inline(always)]
pub(crate) fn put_mark<T: Number<D>, D: Dialect, E: Encoder<D>>(out: &mut E) {
    if const { T::NUMERAL.is_marked::<E::Mode>() } {
        out.put_mark(T::NUMERAL);
    }
}

#[inline(always)]
pub(crate) fn pack_one<T: Number<D>, D: Dialect, F: Framing>(out: &mut impl Encoder<D>, number: T) {
    if const { F::WRITES_COUNT } {
        return out.put_int(1 << 32 | u64::from(number.to_wire().to_i128() as u32));
    }
    put_mark::<T, D, _>(out);
    out.put_int(number.to_wire());
}

#[inline(always)]
pub(crate) fn unpack_one<'de, T: Number<D>, D: Dialect, R: Decoder<'de, D>>(
    input: &mut R,
) -> Result<T> {
    if const { T::NUMERAL.is_marked::<R::Mode>() } {
        match input.rest() {
            [mark, rest @ ..] if !R::Mode::IS_V3 && *mark == T::NUMERAL.wire as u8 => {
                input.seek(rest)
            }
            _ => {
                return input.rarely(|input| {
                    open_run::<T, D, _>(input, 1).and_then(|run| unpack_next(input, &run))
                });
            }
        }
    }
    Ok(T::from_wire(input.take_int()?))
}

#[inline(always)]
pub(crate) fn open_run<'de, T: Number<D>, D: Dialect, R: Decoder<'de, D>>(
    input: &mut R,
    count: usize,
) -> Result<Run> {
    let mut run = Run::new(count);
    if const { T::NUMERAL.is_marked::<R::Mode>() } {
        run.foreign_width =
            Some(input.take_mark(T::NUMERAL)?).filter(|&width| width != T::NUMERAL.wire);
    }
    Ok(run)
}

#[inline(always)]
pub(crate) fn unpack_next<'de, T: Number<D>, D: Dialect, R: Decoder<'de, D>>(
    input: &mut R,
    run: &Run,
) -> Result<T> {
    // A peer's C type may have another width than ours.
    if const { T::NUMERAL.is_marked::<R::Mode>() }
        && let Some(width) = run.foreign_width
    {
        return input
            .apart(move |input| input.take_numeral(T::NUMERAL, width).map(T::wrapping_from));
    }
    Ok(T::from_wire(input.take_int()?))
}

#[inline(always)]
pub(crate) fn pack_slice<T: Number<D> + Pack<D>, D: Dialect, E: Encoder<D>>(
    out: &mut E,
    items: &[T],
    framing: impl Framing,
) -> Result<()> {
    if const { T::LAYOUT.number_width > 0 } && items.len() <= const { few(T::LAYOUT.number_width) }
    {
        put_mark::<T, D, _>(out);
        T::Wire::put_few_big_endian(out.cursor(), items, T::to_wire);
        return Ok(());
    }
    if const { T::NUMERAL.is_short_varint::<D, E::Mode>() }
        && items.len() >= LONG_RUN
        && let Some(()) = out
            .with_vec(|vec| varint_runs::put(vec, items, |item| item.to_wire().to_varint() as u32))
    {
        return Ok(());
    }
    out.apart(
        #[inline(always)]
        move |out| WriteLoop::<T, Together, D>::rows(out, items.len(), items.iter(), framing),
    )
}

/// The number of varints from which the block-wise code is faster.
const LONG_RUN: usize = 64;

#[inline(always)]
pub(crate) fn pack_run<'a, T: Number<D> + Pack<D> + 'a, D: Dialect, E: Encoder<D>>(
    out: &mut E,
    count: usize,
    items: impl Iterator<Item = &'a T> + Clone,
    framing: impl Framing,
) -> Result<()> {
    if const { T::NUMERAL.is_short_varint::<D, E::Mode>() }
        && count >= LONG_RUN
        && let Some(written) =
            out.with_vec(|vec| pack_blocks(vec, items.clone().map(|item| item.to_wire())))
    {
        return expect_count(count, written);
    }
    WriteLoop::<T, Together, D>::rows(out, count, items, framing)
}

#[inline(never)]
fn pack_blocks(vec: &mut Vec<u8>, mut numbers: impl Iterator<Item: WireInt> + Clone) -> usize {
    let (mut block, mut total) = ([0; BLOCK], 0);
    loop {
        // A copy of the iterator, unlike a borrow of it, lets this loop become vector code.
        let mut filled = 0;
        for (place, number) in block.iter_mut().zip(numbers.clone()) {
            (*place, filled) = (number.to_varint() as u32, filled + 1);
        }
        varint_runs::put(vec, &block[..filled], |varint| varint);
        total += filled;
        if numbers.nth(BLOCK - 1).is_none() {
            return total;
        }
    }
}

#[inline(always)]
pub(crate) fn unpack_run<'de, T: Number<D> + Unpack<'de, D>, D: Dialect, R: Decoder<'de, D>>(
    input: &mut R,
    count: usize,
    framing: impl Framing,
    into: &mut Vec<T>,
) -> Result<()> {
    if const { T::NUMERAL.is_short_varint::<D, R::Mode>() } && count >= LONG_RUN {
        return input.apart(|input| unpack_blocks(input, count, into));
    }
    ReadLoop::<T, Together, D>::rows(input, count, framing, into)
}

fn unpack_blocks<'de, T: Number<D>, D: Dialect, R: Decoder<'de, D>>(
    input: &mut R,
    count: usize,
    into: &mut Vec<T>,
) -> Result<()> {
    let (mut block, mut starts, mut done) = ([0; BLOCK], Starts::new(), 0);
    loop {
        let room = &mut block[..BLOCK.min(count - done)];
        let (found, len) = varint_runs::get(input.rest(), room, &mut starts);
        let varints = block[..found].iter();
        if found == 0
            || T::Wire::BITS < 32 && varints.clone().fold(0, |all, varint| all | varint) >> 16 != 0
        {
            break;
        }
        into.extend(varints.map(|&varint| {
            let is_signed = T::Wire::WIDTH.signed();
            T::wrapping_from(if is_signed {
                unzigzag(varint.into()).into()
            } else {
                varint.into()
            })
        }));
        input.take(len)?;
        done += found;
    }
    // The rest is near the end of the run or the input, or may be malformed: read it one by one.
    for index in done..count {
        into.push(T::from_wire(
            input.take_int().map_err(|error| error.in_element(index))?,
        ));
    }
    Ok(())
}
