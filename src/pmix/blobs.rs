//! Opaque bytes under other type ids.

use bytes::Bytes;
use opal_dss_derive::{Pack, Unpack};

/// Text as libpmix compresses it: its length as a `u32` in the writer's byte order, then zlib.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Pack, Unpack)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[dss(id = 42, dialect = pmix)]
#[cfg_attr(feature = "pmix-views", dss(view(pack)))]
pub struct CompressedString(pub Bytes);

/// Bytes, compressed as a [`CompressedString`] is.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Pack, Unpack)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[dss(id = 59, name = "compressed_byte_object", dialect = pmix)]
#[cfg_attr(feature = "pmix-views", dss(view(pack)))]
pub struct CompressedBytes(pub Bytes);

/// The buffer type that libpmix uses internally: C's `pmix_buffer_t`. For its public
/// `pmix_data_buffer_t`, use [`Buffer`](crate::Buffer).
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Pack, Unpack)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[dss(id = 26, name = "buffer", dialect = pmix)]
#[cfg_attr(feature = "pmix-views", dss(view(pack)))]
pub struct InternalBuffer {
    /// The buffer's mode: 1 for plain, 2 for described, 0 if unset.
    pub mode: u8,
    /// The contents.
    pub bytes: Bytes,
}
