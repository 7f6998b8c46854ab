//! All that generated code names. None of it is public API.

pub use alloc::vec::Vec;
pub use core::default::Default;
pub use core::iter::Iterator;
pub use core::option::Option::{self, None, Some};
pub use core::result::Result::{Err, Ok};

pub use crate::codec::blob::{Envelope, disclose, enclose};
pub use crate::codec::list::{
    Each, GlobalOnly, PackList, Sequence, Spacing, Together, UnpackList, pack_announced, pack_call,
    pack_counted, pack_uncounted, unpack_announced, unpack_call, unpack_counted, unpack_rest,
};
pub use crate::codec::pack::{begin_run, pack_next, pack_run, pack_value, schema_of};
pub use crate::codec::schema::{Choice, Condition, Count, Field, Presence, Sent, Shape, Variant};
pub use crate::codec::unpack::{Run, open_run, take_header, unpack_next, unpack_value};
pub use crate::rules::columns::*;
pub use crate::rules::convert::*;
pub use crate::rules::early::*;
pub use crate::rules::fields::*;
pub use crate::rules::lists::*;
pub use crate::rules::unknown::{pack_unknown, unpack_unknown};
pub use crate::wire::blob::Blob;
pub use crate::wire::dialect::Coding;
pub use crate::wire::framing::{Frame, StaticFraming};
pub use crate::wire::input::Read;
pub use crate::wire::layout::{Layout, stretches};
pub use crate::wire::mode::StaticMode;
pub use crate::wire::output::{Output, Write};
