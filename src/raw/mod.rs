//! Bytes in and bytes out, with no notion of dialect or mode.

#[allow(unsafe_code)]
pub(crate) mod cursor;
pub(crate) mod decimal;
#[allow(unsafe_code)]
pub(crate) mod kernels;
pub(crate) mod nul;
pub(crate) mod short;
#[allow(unsafe_code)]
pub(crate) mod sink;
pub(crate) mod source;
pub(crate) mod varint;
pub(crate) mod varint_runs;
