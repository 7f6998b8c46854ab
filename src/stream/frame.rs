//! A packed message on its way out.

use std::io::IoSlice;

use bytes::Buf;

use super::{Error, PREFIX, worth_keeping};
use crate::format::Format;
use crate::raw::store::{Gathered, Store};
use crate::traits::pack::Pack;
use crate::wire::coding::Coding;

/// A message with its size in front, from [`Codec::frame`](super::Codec::frame). It shares each
/// `Bytes` of 16 KiB or more with the message, so a vectored write sends that with no copy.
#[derive(Debug, Default)]
pub struct Frame(Gathered);

impl Frame {
    /// Replaces the contents with a message. After an error or a panic there are none.
    pub(super) fn pack<T: Pack<C::Dialect> + ?Sized, C: Coding>(
        &mut self,
        format: Format<C>,
        message: &T,
        max_size: usize,
    ) -> Result<(), Error> {
        let mut store = core::mem::take(&mut self.0);
        store.reset(worth_keeping(store.len()));
        store
            .as_vec()
            .into_iter()
            .for_each(|own| own.extend([0; PREFIX]));
        format
            .append(message, &mut store)
            .map_err(|error| error.without_offset().at(0))?;
        let prefix = prefix(store.unsent_len() - PREFIX, max_size)?;
        store.patch(0, &prefix);
        self.0 = store;
        Ok(())
    }
}

/// What goes in front of a frame of this size, if that is allowed.
pub(super) fn prefix(size: usize, max_size: usize) -> Result<[u8; PREFIX], Error> {
    match u32::try_from(size) {
        Ok(prefix) if size <= max_size => Ok(prefix.to_be_bytes()),
        _ => Err(Error::TooLarge { size, max_size }),
    }
}

impl Buf for Frame {
    fn remaining(&self) -> usize {
        self.0.unsent_len()
    }

    fn chunk(&self) -> &[u8] {
        self.0.unsent().next().unwrap_or_default()
    }

    fn chunks_vectored<'a>(&'a self, slices: &mut [IoSlice<'a>]) -> usize {
        let filled = slices.iter_mut().zip(self.0.unsent());
        filled
            .map(|(slice, piece)| *slice = IoSlice::new(piece))
            .count()
    }

    fn advance(&mut self, count: usize) {
        self.0.mark_sent(count);
    }
}
