//! One attribute of a job, node, proc or app context.

use alloc::boxed::Box;

use bytes::Bytes;
use opal_dss_derive::{Pack, Unpack};

use super::keys::AttributeKey;
use super::name::{JobId, ProcessName, Vpid};
use super::scalars::DataType;
use super::value::data_union;
use crate::macros::arms::{arm_conversions, string_conversions};
use crate::types::{AttributeScope, Byte, Envar, Int, Pid, Size, Text, Timeval, Uint};

/// A setting or a fact about a job, node, process or app, as a key with typed data: C's
/// `orte_attribute_t`.
#[derive(Clone, Debug, PartialEq, Pack, Unpack)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[dss(id = 117, dialect = opal, view(pack))]
pub struct Attribute {
    /// The key, which says what the data means.
    pub key: AttributeKey,
    /// The data.
    pub data: AttributeData,
    /// Whether the attribute is sent when its job, node, process or app is. An attribute that is
    /// packed by itself is always sent.
    #[dss(skip)]
    pub scope: AttributeScope,
}

impl Attribute {
    /// Creates an attribute from any value that converts to [`AttributeData`].
    pub fn new(key: AttributeKey, data: impl Into<AttributeData>, scope: AttributeScope) -> Self {
        Self {
            key,
            data: data.into(),
            scope,
        }
    }
}

data_union! {
    /// The data of an [`Attribute`]. It is sent as a type id, then a value of that type.
    #[dss(discriminant = DataType, dialect = opal, view(pack))]
    pub enum AttributeData {
        /// A pointer, whose address is not sent. Open MPI writes this variant but cannot read it.
        #[dss(id = 28)]
        Ptr,
        /// A job id.
        #[dss(id = 30, name = "jobid")]
        JobId(JobId),
        /// A rank.
        Vpid(Vpid),
    }
}

arm_conversions!(AttributeData: JobId(JobId), Vpid(Vpid));
