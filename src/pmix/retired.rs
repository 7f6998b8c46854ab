//! The two types that libpmix has only in the [`PmixV3`](crate::PmixV3) coding.

use alloc::vec::Vec;

use bytes::Bytes;
use opal_dss_derive::{Pack, Unpack};

use super::data::Info;
use crate::types::Size;

/// What a process has published, in libpmix 3: the bytes of C's `pmix_modex_data_t`, whose name and
/// rank are not sent.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Pack, Unpack)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[dss(id = 29, dialect = pmix)]
pub struct Modex {
    /// The bytes.
    pub blob: Bytes,
}

/// A list of infos, in libpmix 3: C's `pmix_info_array_t`.
#[derive(Clone, Debug, Default, PartialEq, Pack, Unpack)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[dss(id = 44, dialect = pmix)]
pub struct InfoArray {
    /// The infos.
    #[dss(count = Size)]
    pub array: Vec<Info>,
}
