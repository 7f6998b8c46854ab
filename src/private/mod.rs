//! The items that the derive's generated code uses. None of them is public API.

mod added;
mod columns;
mod convert;
mod discriminant;
mod field;
mod identity;
mod lists;
mod max_len;
mod newtype;
mod nullable;
mod option;
mod probe;
mod reach;
mod read_back;
#[cfg(feature = "dynamic")]
mod schema;
mod views;

pub use alloc::boxed::Box;
pub use alloc::collections::BTreeMap;
pub use alloc::string::String;
pub use alloc::vec::Vec;
pub use core::default::Default;
pub use core::iter::Iterator;
pub use core::option::Option::{self, None, Some};
pub use core::result::Result::{Err, Ok};

pub use self::added::*;
pub use self::columns::*;
pub use self::convert::*;
pub use self::discriminant::*;
pub use self::field::*;
pub use self::lists::*;
pub use self::max_len::*;
pub use self::newtype::*;
pub use self::nullable::*;
pub use self::option::*;
pub use self::probe::*;
pub use self::reach::*;
pub use self::read_back::*;
#[cfg(feature = "dynamic")]
pub use self::schema::*;
pub use self::views::*;
pub use crate::__if_dynamic as if_dynamic;
pub use crate::error::{unknown_name, unknown_variant};
pub use crate::impls::pointers::Deeper;
#[cfg(feature = "serde")]
pub use crate::serde::field::{Serde, Serializing};
pub use crate::traits::list::{
    Each, Elements, FromElements, PackList, Sequence, Spacing, Together, UnpackList, count_as,
    pack_announced, pack_call, pack_counted, pack_rest, refill_announced, refill_call,
    refill_counted, refill_rest, unpack_announced, unpack_call, unpack_counted, unpack_rest,
};
pub use crate::traits::pack::{
    framed_begin_run, framed_pack_next, framed_pack_run, pack_field, pack_value,
};
pub use crate::traits::refill::{framed_refill, refilled, replace, replace_variant};
pub use crate::traits::unpack::{
    Run, framed_open_run, framed_unpack_next, take_header, unpack_field, unpack_value,
};
pub use crate::traits::watch::{note_loss, note_skipped, watch, watched, with_sent};
pub use crate::types::unknown::{pack_unknown, pack_unknown_fields, unpack_unknown};
pub use crate::wire::blob::Envelope;
pub use crate::wire::framing::Frame;
pub use crate::wire::int::Constant;
pub use crate::wire::layout::{Keys, Layout};
pub use crate::wire::sent::{Portion, Sent, Span};
pub use crate::wire::stack::apart_if_large;

/// Keeps a derived schema if the library has schemas. The derive cannot tell: cargo builds it once,
/// even for a build script and a program whose features differ.
#[cfg(feature = "dynamic")]
#[doc(hidden)]
#[macro_export]
macro_rules! __if_dynamic {
    ($($item:tt)*) => { $($item)* };
}

#[cfg(not(feature = "dynamic"))]
#[doc(hidden)]
#[macro_export]
macro_rules! __if_dynamic {
    ($($item:tt)*) => {};
}
