//! The items that the derive's generated code uses. None of them is public API.

mod added;
mod columns;
mod convert;
mod discriminant;
mod field;
mod lists;
mod newtype;
mod nullable;
mod option;
mod probe;
mod reach;
mod read_back;
mod views;

pub use alloc::boxed::Box;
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
pub use self::newtype::*;
pub use self::nullable::*;
pub use self::option::*;
pub use self::probe::*;
pub use self::reach::*;
pub use self::read_back::*;
pub use self::views::*;
pub use crate::schema::{
    Choice, Count, Field, Portion, Presence, Rule, Sent, Shape, Span, Variant,
};
#[cfg(feature = "serde")]
pub use crate::serde::field::{Serde, Serializing};
pub use crate::traits::list::{
    Each, Elements, FromElements, PackList, Sequence, Spacing, Together, UnpackList,
    pack_announced, pack_call, pack_counted, pack_rest, unpack_announced, unpack_call,
    unpack_counted, unpack_rest,
};
pub use crate::traits::pack::{begin_run, pack_field, pack_next, pack_run, pack_value, schema_of};
pub use crate::traits::unpack::{
    Run, open_run, take_header, unpack_field, unpack_next, unpack_value,
};
pub use crate::types::unknown::{pack_unknown, unpack_unknown};
pub use crate::wire::blob::Envelope;
pub use crate::wire::framing::Frame;
pub use crate::wire::layout::Layout;

/// The fallback traits of `probe` and `read_back`, which generated code needs in scope.
pub mod fallbacks {
    pub use super::{OrInPmix as _, OrNoOption as _, OrUnknown as _, OrUnreadable as _};
}
