//! The shapes that recur in messages.

use opal_dss::{Bytes, Pack, Size, Unpack};

/// A `size`, and then one call of that many values.
#[derive(Pack, Unpack)]
pub(crate) struct Counted<T>(#[dss(count = Size)] pub Vec<T>);

/// Calls of one value each, until the buffer ends.
#[derive(Pack, Unpack)]
pub(crate) struct ToEnd<T>(#[dss(count = rest)] pub Vec<T>);

/// A byte object whose bytes are the calls of a `T`.
#[derive(Pack, Unpack)]
pub(crate) struct Blob<T>(#[dss(nested = Bytes)] pub T);

impl<T> ToEnd<Blob<T>> {
    pub(super) fn into_contents(self) -> Vec<T> {
        self.0.into_iter().map(|blob| blob.0).collect()
    }
}
