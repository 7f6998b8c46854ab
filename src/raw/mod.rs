//! Bytes in and bytes out, with no notion of dialect or mode.

pub(crate) mod c_string;
pub(crate) mod decimal;
#[allow(unsafe_code)]
pub(crate) mod kernels;
pub(crate) mod short;
#[allow(unsafe_code)]
pub(crate) mod store;
pub(crate) mod varint;
pub(crate) mod varint_runs;
#[allow(unsafe_code)]
pub(crate) mod write;
