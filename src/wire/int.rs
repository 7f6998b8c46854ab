//! The eight integer types of the wire, and conversions between integers.

use super::coding::Dialect;
use super::coding::has_varints;
use super::mode::StaticMode;
use crate::error::{Error, ErrorKind, Result};
use crate::raw::store::Borrowed;
use crate::raw::varint::{unzigzag, zigzag};
use crate::raw::write::Cursor;

/// An integer of at most 64 bits, a `bool`, or a newtype over an integer.
///
/// The derive's rules use it for counts, flags and discriminants, and for `as`, `bits` and `mask`.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not an integer",
    note = "to send a field as any other type, use `#[dss(as = .., with = module)]`"
)]
pub trait Integer: Copy {
    /// The width in bits.
    const BITS: u32;

    /// Returns the value as an `i128`.
    fn to_i128(self) -> i128;

    /// Creates a value from the low bits of `number`, as an `as` cast does.
    fn wrapping_from(number: i128) -> Self;
}

macro_rules! integers {
    ($($int:ty)*) => {$(
        impl Integer for $int {
            const BITS: u32 = <$int>::BITS;

            #[inline]
            fn to_i128(self) -> i128 {
                self as i128
            }

            #[inline]
            fn wrapping_from(number: i128) -> Self {
                number as Self
            }
        }
    )*};
}
integers!(i8 i16 i32 i64 isize u8 u16 u32 u64 usize);

impl Integer for bool {
    const BITS: u32 = 1;

    #[inline]
    fn to_i128(self) -> i128 {
        self.into()
    }

    #[inline]
    fn wrapping_from(number: i128) -> Self {
        number & 1 == 1
    }
}

/// `number` as a `T`, if it fits.
#[inline]
pub(crate) fn fit<T: Integer>(number: i128) -> Result<T> {
    let value = T::wrapping_from(number);
    if value.to_i128() == number {
        Ok(value)
    } else {
        Err(out_of_range(number, core::any::type_name::<T>()))
    }
}

#[cold]
#[inline(never)]
pub(crate) fn out_of_range(value: i128, path: &'static str) -> Error {
    ErrorKind::OutOfRange {
        value,
        target: path.rsplit("::").next().unwrap_or(path),
    }
    .into()
}

/// The largest count or length, since C keeps them in an `int32`.
pub(crate) const MAX_LENGTH: usize = i32::MAX as usize;

/// `number` as a count or a length.
#[inline]
pub(crate) fn length(number: i128) -> Result<usize> {
    if number as u128 <= MAX_LENGTH as u128 {
        Ok(number as usize)
    } else {
        Err(bad_length(number))
    }
}

#[cold]
#[inline(never)]
pub(crate) fn bad_length(number: i128) -> Error {
    ErrorKind::BadLength(number).into()
}

/// An integer type of the wire.
pub(crate) trait WireInt: Integer {
    const WIDTH: Width;

    fn put_big_endian<B: Borrowed>(self, cursor: &mut Cursor<B>);

    /// See [`Cursor::put_few`].
    fn put_few_big_endian<B: Borrowed, T: Copy>(
        cursor: &mut Cursor<B>,
        items: &[T],
        to_wire: impl Fn(T) -> Self,
    );

    /// The number at the front of `bytes`, and what follows it.
    fn split_big_endian(bytes: &[u8]) -> Option<(Self, &[u8])>;

    fn to_varint(self) -> u64;

    fn from_varint(number: u64) -> Option<Self>;
}

/// The error for a varint that is too wide for `I`.
#[cold]
#[inline(never)]
pub(crate) fn too_wide<I: WireInt>(varint: u64) -> Error {
    let value = if I::WIDTH.signed() {
        unzigzag(varint).into()
    } else {
        varint.into()
    };
    out_of_range(value, core::any::type_name::<I>())
}

macro_rules! wire_ints {
    ($($int:ident $width:ident $tag:literal $name:literal;)*) => {
        /// One of the eight integer types of the wire. Its discriminant is its type id, in both
        /// dialects.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub(crate) enum Width {
            $($width = $tag,)*
        }

        impl Width {
            #[inline]
            pub(crate) const fn from_tag(tag: u16) -> Option<Self> {
                match tag {
                    $($tag => Some(Self::$width),)*
                    _ => None,
                }
            }

            pub(crate) const fn name(self) -> &'static str {
                match self {
                    $(Self::$width => $name,)*
                }
            }
        }

        $(impl WireInt for $int {
            const WIDTH: Width = Width::$width;

            #[inline(always)]
            fn put_big_endian<B: Borrowed>(self, cursor: &mut Cursor<B>) {
                cursor.put_array(self.to_be_bytes());
            }

            #[inline(always)]
            fn put_few_big_endian<B: Borrowed, T: Copy>(cursor: &mut Cursor<B>, items: &[T], to_wire: impl Fn(T) -> Self) {
                cursor.put_few(items, |item| to_wire(item).to_be_bytes());
            }

            #[inline(always)]
            fn split_big_endian(bytes: &[u8]) -> Option<(Self, &[u8])> {
                let (front, rest) = bytes.split_first_chunk()?;
                Some((Self::from_be_bytes(*front), rest))
            }

            #[inline]
            fn to_varint(self) -> u64 {
                if Self::MIN == 0 { self as u64 } else { zigzag(self as i64) }
            }

            #[inline]
            fn from_varint(number: u64) -> Option<Self> {
                if Self::MIN == 0 { number.try_into().ok() } else { unzigzag(number).try_into().ok() }
            }
        })*
    };
}

wire_ints! {
    i8 I8 7 "int8";
    i16 I16 8 "int16";
    i32 I32 9 "int32";
    i64 I64 10 "int64";
    u8 U8 12 "uint8";
    u16 U16 13 "uint16";
    u32 U32 14 "uint32";
    u64 U64 15 "uint64";
}

/// Evaluates `$body` with the type `$I` standing for the run-time `$width`.
macro_rules! with_wire_int {
    ($width:expr, $I:ident => $body:expr) => {
        with_wire_int!(@ $width, $I, $body, I8 i8 I16 i16 I32 i32 I64 i64 U8 u8 U16 u16 U32 u32 U64 u64)
    };
    (@ $width:expr, $I:ident, $body:expr, $($variant:ident $int:ident)*) => {
        match $width {
            $($crate::wire::int::Width::$variant => {
                type $I = $int;
                $body
            })*
        }
    };
}
pub(crate) use with_wire_int;

impl Width {
    #[inline]
    pub(crate) const fn signed(self) -> bool {
        (self as u8) < Self::U8 as u8
    }

    #[inline]
    pub(crate) const fn bytes(self) -> usize {
        with_wire_int!(self, I => size_of::<I>())
    }
}

/// The wire layout of a C integer type or `bool`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Numeral {
    /// The C type. `None` is `bool`.
    pub(crate) value: Option<Width>,
    /// The integer type that we write. It has the size of `value`, but not always its sign.
    pub(crate) wire: Width,
    /// Whether each run starts with a *mark*: a tag that gives the writer's width, in both modes.
    pub(crate) marked: bool,
    /// Whether each run starts with a mark in the `PmixV3` coding.
    pub(crate) marked_in_v3: bool,
}

impl Numeral {
    pub(crate) const fn plain(width: Width) -> Self {
        Self {
            value: Some(width),
            wire: width,
            marked: false,
            marked_in_v3: false,
        }
    }

    /// A type whose width depends on the machine. It is marked in the DSS and, unless it is `bool`,
    /// in `PmixV3`.
    pub(crate) const fn system<D: Dialect>(value: Option<Width>, wire: Width) -> Self {
        Self {
            value,
            wire,
            marked: D::FAMILY.pick(true, false),
            marked_in_v3: value.is_some(),
        }
    }

    pub(crate) const fn size<D: Dialect>() -> Self {
        Self::system::<D>(Some(Width::U64), Width::U64)
    }

    #[inline(always)]
    pub(crate) const fn is_marked<M: StaticMode>(self) -> bool {
        if M::IS_V3 {
            self.marked_in_v3
        } else {
            self.marked
        }
    }

    /// Whether a run is nothing but varints of at most 32 bits.
    pub(crate) const fn is_short_varint<D: Dialect, M: StaticMode>(self) -> bool {
        has_varints::<D, M>() && !self.marked && matches!(self.wire.bytes(), 2 | 4)
    }

    /// Converts a number that was read at the width `found` to the value of the C type.
    #[inline]
    pub(crate) fn interpret(self, number: i128, found: Width) -> Result<i128> {
        let Some(value) = self.value else {
            return Ok((number != 0).into());
        };
        with_wire_int!(value, I => {
            if found == self.wire { Ok(I::wrapping_from(number).to_i128()) } else { fit::<I>(number).map(I::to_i128) }
        })
    }
}

/// Wraps the `id` of a variant, to convert it to `i128`. Trait methods cannot be called in a
/// constant, so each type that an id can have gets an inherent `number`.
pub struct Constant<T>(pub T);

macro_rules! constants {
    ($($int:ty)*) => {$(
        impl Constant<$int> {
            /// The number.
            pub const fn number(self) -> i128 {
                self.0 as i128
            }
        }
    )*};
}
constants!(i8 i16 i32 i64 isize u8 u16 u32 u64 usize);
