//! The helpers that most tests need.
//!
//! A program can include this file alone, so that it does not compile the model of every type.

use opal_dss::{Buffer, Dialect, Mode, Pack};

pub(crate) const MODES: [Mode; 2] = [Mode::Plain, Mode::Described];

/// The bytes of a new buffer that holds this value.
#[track_caller]
pub(crate) fn packed<D: Dialect>(
    dialect: D,
    mode: Mode,
    value: &(impl Pack<D> + ?Sized),
) -> Vec<u8> {
    let mut buffer = Buffer::new(dialect, mode);
    buffer.pack(value).unwrap();
    buffer.as_bytes().to_vec()
}
