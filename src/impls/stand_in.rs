//! Sending a type as another that stands in for it.

use crate::error::Result;

/// Sends `$ty` as a `$wire`. `$to` converts a `&$ty` to a `$wire`, and `$from` converts back; both
/// may fail.
///
/// Add `marked` if a run of `$wire` starts with a width tag.
macro_rules! sent_as {
    ($ty:ty => $wire:ty, $to:expr, $from:expr $(, $marked:ident)?) => {
        const _: () = {
            use $crate::error::Result;
            use $crate::traits::pack::{Encoder, Pack};
            use $crate::traits::unpack::{Decoder, Unpack};
            use $crate::wire::coding::Dialect;
            use $crate::wire::framing::Framing;
            use $crate::wire::layout::Layout;

            impl<D: Dialect> Pack<D> for $ty {
                const LAYOUT: Layout = <$wire as Pack<D>>::LAYOUT;
                $crate::traits::pack::schema!(<$wire as Pack<D>>::SCHEMA.wrapped(
                    "",
                    &Field::new("", schema_of::<$wire, D>).converted(Conversion::As(stringify!($ty)))
                ));

                #[inline(always)]
                fn pack_into<E: Encoder<D>, F: Framing>(&self, out: &mut E, framing: F) -> Result<()> {
                    $crate::impls::stand_in::convert::<&Self, $wire>(self, $to)?.pack_into(out, framing)
                }

                $($crate::impls::stand_in::sent_as!(@pack $marked $wire, $to);)?
            }

            impl<'de, D: Dialect> Unpack<'de, D> for $ty {
                const LAYOUT: Layout = <$wire as Unpack<'de, D>>::LAYOUT;

                #[inline(always)]
                fn unpack_from<R: Decoder<'de, D>, F: Framing>(input: &mut R, framing: F) -> Result<Self> {
                    let at = input.offset();
                    $crate::impls::stand_in::receive(<$wire>::unpack_from(input, framing), at, $from)
                }

                $($crate::impls::stand_in::sent_as!(@unpack $marked $wire, $from);)?
            }
        };
    };
    (@pack marked $wire:ty, $to:expr) => {
        #[inline(always)]
        fn begin_run<E: Encoder<D>, F: Framing>(out: &mut E, count: usize, framing: F) -> Result<()> {
            <$wire>::begin_run(out, count, framing)
        }

        #[inline(always)]
        fn pack_next<E: Encoder<D>, F: Framing>(&self, out: &mut E, framing: F) -> Result<()> {
            $crate::impls::stand_in::convert::<&Self, $wire>(self, $to)?.pack_next(out, framing)
        }
    };
    (@unpack marked $wire:ty, $from:expr) => {
        #[inline(always)]
        fn open_run<R: Decoder<'de, D>, F: Framing>(input: &mut R, count: usize, framing: F) -> Result<$crate::traits::unpack::Run> {
            <$wire>::open_run(input, count, framing)
        }

        #[inline(always)]
        fn unpack_next<R: Decoder<'de, D>, F: Framing>(input: &mut R, run: &mut $crate::traits::unpack::Run, framing: F) -> Result<Self> {
            let at = input.offset();
            $crate::impls::stand_in::receive(<$wire>::unpack_next(input, run, framing), at, $from)
        }
    };
}
pub(crate) use sent_as;

/// Calls `to_wire`. Passing a closure through here lets Rust infer its argument types.
#[inline(always)]
pub(crate) fn convert<T, W>(value: T, to_wire: impl FnOnce(T) -> Result<W>) -> Result<W> {
    to_wire(value)
}

/// Converts a wire value that was read at the offset `at`.
#[inline(always)]
pub(crate) fn receive<W, T>(
    read: Result<W>,
    at: usize,
    from_wire: impl FnOnce(W) -> Result<T>,
) -> Result<T> {
    from_wire(read?).map_err(|error| error.at(at))
}
