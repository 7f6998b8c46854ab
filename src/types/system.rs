//! C's own number types, which have ids apart from the fixed-width ones.

use core::fmt;

use crate::impls::integers::number;
use crate::macros::named::integer_newtype;
use crate::wire::dialect::Dialect;
use crate::wire::int::{Numeral, Width};

macro_rules! c_numbers {
    ($($(#[$doc:meta])* $name:ident($int:ty) as $wire:ty: ($opal:expr, $pmix:expr), $wire_name:literal, $numeral:expr;)*) => {$(
        integer_newtype! {
            $(#[$doc])*
            pub struct $name($int);
        }

        number!($name as $wire, ($opal, $pmix), $wire_name, $numeral);

        impl fmt::Display for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                self.0.fmt(f)
            }
        }
    )*};
}

c_numbers! {
    /// A raw byte. It differs from `u8` only in its type id.
    Byte(u8) as u8: (1, 2), "byte", Numeral::plain(Width::U8);

    /// C's `size_t`. A DSS peer of another width is read by value.
    Size(u64) as u64: (4, 4), "size", Numeral::size::<D>();

    /// C's `pid_t`, which is signed but travels as unsigned. A peer of another width is read by value.
    Pid(i32) as u32: (5, 5), "pid", Numeral { value: Some(Width::I32), wire: Width::U32, marked: true, marked_in_v3: true };

    /// C's `int`. A DSS peer of another width is read by value.
    Int(i32) as i32: (6, 6), "int", Numeral::system::<D>(Some(Width::I32), Width::I32);

    /// C's `unsigned`, which travels as signed. A DSS peer of another width is read by value.
    Uint(u32) as i32: (11, 11), "uint", Numeral::system::<D>(Some(Width::U32), Width::I32);

    /// C's `time_t`: seconds since the Unix epoch.
    Time(i64) as u64: (19, 19), "time", Numeral { value: Some(Width::I64), wire: D::FAMILY.pick(Width::I64, Width::U64), marked: false, marked_in_v3: false };
}
