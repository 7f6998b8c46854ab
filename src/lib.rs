//! Binary serialization in the formats of Open MPI's DSS (Data Serialization Subsystem) and of PMIx.
//! It has the built-in types of both and a derive for your own, and links no C.
//!
//! To *pack* is to serialize, and to *unpack* is to deserialize. Start with [the guide](manual::guide),
//! which defines the other terms that these pages use.
//!
//! ```
//! use opal_dss::{Pack, Unpack};
//!
//! #[derive(Debug, PartialEq, Pack, Unpack)]
//! struct Heartbeat {
//!     host: String,
//!     ranks: Vec<u32>,
//! }
//!
//! let sent = Heartbeat { host: "node001".into(), ranks: vec![0, 1] };
//! let bytes = opal_dss::to_vec(&sent)?;
//! assert_eq!(opal_dss::from_slice::<Heartbeat>(&bytes)?, sent);
//! # Ok::<(), opal_dss::Error>(())
//! ```
//!
//! | To | Use |
//! |---|---|
//! | Pack and unpack one value | [`to_vec`] and [`from_slice`], or a [`Format`] |
//! | Pack and unpack several | [`Buffer`], or [`Reader`] over a `&[u8]` |
//! | Send and receive messages on a socket | [`stream`], and [`from_slice_reusing`] to allocate nothing |
//! | Send floats as bits, which is faster than text | [`Exact`], or [`#[dss(exact)]`](manual::derive#floats) |
//! | Port a serde protocol | [the manual](manual::from_serde) |
//! | Give your own type a layout | [`Pack`](macro@Pack), [`Unpack`](macro@Unpack) and [their rules](manual::derive) |
//! | Talk to Open MPI 3.1 to 4.1 | the [`Opal`] dialect and the types in [`opal`] |
//! | Talk to PMIx, Open MPI 5 or Slurm | the [`Pmix`] dialect and the types in [`pmix`] and [`prrte`] |
//! | Talk to PMIx 3, which Open MPI 4 bundles | the same types, in a buffer of [`PmixV3`] |
//! | Read a few fields of a huge value | a [view](Viewable), such as [`opal::JobView`] |
//! | Handle a type that is known only at run time | [`dynamic`] |
//!
//! The README lists [the Cargo features](manual::readme#features).

#![no_std]
#![cfg_attr(
    not(all(feature = "opal", feature = "pmix", feature = "dynamic")),
    allow(
        dead_code,
        unreachable_pub,
        unused_imports,
        unused_macros,
        reason = "the core has helpers for each of those"
    )
)]

extern crate alloc;
#[cfg(any(feature = "std", test))]
extern crate std;

// The built-in types use the derive, and its generated code refers to `::opal_dss`.
extern crate self as opal_dss;

// Lowest layer first: a module imports only from those before it.
mod limits;

mod type_id;

mod error;

mod raw;

mod wire;

#[cfg(feature = "dynamic")]
mod schema;

mod traits;

mod impls;

mod macros;

mod types;

mod reader;

mod format;

mod buffer;

#[cfg(feature = "std")]
pub mod stream;

#[cfg(feature = "serde")]
mod serde;

mod private;

#[cfg(feature = "seal")]
pub mod seal;

#[cfg(feature = "opal")]
pub mod opal;

#[cfg(feature = "pmix")]
pub mod pmix;

#[cfg(feature = "pmix")]
pub mod prrte;

#[cfg(feature = "dynamic")]
pub mod dynamic;

#[cfg(feature = "schema")]
pub mod schema_file;

#[cfg(feature = "testing")]
pub mod testing;

#[doc(hidden)]
pub mod __private {
    pub use crate::private::*;
}
#[cfg(all(
    any(doc, doctest),
    feature = "opal",
    feature = "pmix",
    feature = "dynamic"
))]
pub mod manual;

pub use bytes::{self, Bytes};
pub use opal_dss_derive::{Pack, Unpack};

pub use crate::buffer::Buffer;
pub use crate::error::{Error, ErrorKind, Hint, Result};
pub use crate::format::{
    Format, append_to, from_slice, from_slice_reusing, packed_size, to_slice, to_vec,
};
pub use crate::impls::BytesRef;
pub use crate::limits::{Limit, Limits};
pub use crate::reader::{Peek, Reader};
#[cfg(feature = "dynamic")]
pub use crate::schema::Schema;
pub use crate::traits::pack::{Encoder, Pack};
pub use crate::traits::unpack::{Decoder, Unpack, UnpackOwned};
pub use crate::traits::view::{Deferred, FromView, List, ListIter, View, Viewable};
pub use crate::type_id::{TypeId, TypeName};
pub use crate::types::{
    AttributeScope, Byte, Envar, EnvarView, Exact, Int, Pid, Size, Tail, TailView, Text, TextList,
    TextListIter, TextListView, TextListViewIter, TextRef, Time, Timeval, Uint, UnknownFields,
    UnknownVariant,
};
pub use crate::wire::coding::{Coding, PmixV3};
pub use crate::wire::coding::{Dialect, Opal, Pmix};
pub use crate::wire::framing::{Bare, Call, Framing, Tagged};
pub use crate::wire::int::Integer;
pub use crate::wire::mode::Mode;
