//! C's own number types, whose type ids differ from those of the fixed-width integers.

use core::fmt;

use crate::impls::integers::number;
use crate::impls::stand_in::sent_as;
use crate::macros::named::integer_newtype;
use crate::wire::coding::Dialect;
use crate::wire::int::{Numeral, Width, fit};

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

    /// C's `size_t`. If the sender's type has another width, the number is converted, or is an
    /// error if it does not fit.
    Size(u64) as u64: (4, 4), "size", Numeral::size::<D>();

    /// C's `pid_t`, which is signed but is sent as unsigned. Other widths are converted as for
    /// [`Size`].
    Pid(i32) as u32: (5, 5), "pid", Numeral { value: Some(Width::I32), wire: Width::U32, marked: true, marked_in_v3: true };

    /// C's `int`, which has another type id than `i32`. Other widths are converted as for [`Size`].
    Int(i32) as i32: (6, 6), "int", Numeral::system::<D>(Some(Width::I32), Width::I32);

    /// C's `unsigned`, which is sent as signed. Other widths are converted as for [`Size`].
    Uint(u32) as i32: (11, 11), "uint", Numeral::system::<D>(Some(Width::U32), Width::I32);

    /// C's `time_t`: seconds since the Unix epoch.
    Time(i64) as u64: (19, 19), "time", Numeral { value: Some(Width::I64), wire: D::FAMILY.pick(Width::I64, Width::U64), marked: false, marked_in_v3: false };
}

sent_as!(usize => Size, |n| Ok(Size(*n as u64)), |size| fit(size.0.into()), marked);
