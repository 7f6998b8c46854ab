//! A buffer inside a buffer.

use super::Buffer;
use crate::error::{ErrorKind, Result};
use crate::reader::Reader;
use crate::traits::pack::{Encoder, Pack, schema};
use crate::traits::unpack::{Decoder, Run, Unpack};
use crate::traits::view::{FromView, Viewable};
use crate::wire::allocate::Allocate;
use crate::wire::blob::{Blob, Envelope};
use crate::wire::coding::Coding;
use crate::wire::coding::Dialect;
use crate::wire::framing::Framing;
use crate::wire::layout::Layout;
use crate::wire::mode::StaticMode;
use crate::wire::source::Source;

impl<D: Dialect> Envelope<D> for Buffer<D> {
    const BLOB: Blob = Blob::buffer::<D>();
}

/// Packs all the bytes, even those that have been read, as C does. Its mode and its coding are not
/// sent, so they have to be those of the outer buffer, unless it is empty.
impl<D: Dialect, C: Coding<Dialect = D>> Pack<D> for Buffer<C> {
    const LAYOUT: Layout = Buffer::<D>::BLOB.layout::<D>();
    schema!(Schema::new(
        &<Self as Pack<D>>::LAYOUT,
        Shape::Blob(Buffer::<D>::BLOB)
    ));

    fn pack_into<E: Encoder<D>, F: Framing>(&self, out: &mut E, _: F) -> Result<()> {
        let is_alike = self.mode == out.mode() && C::Plain::IS_V3 == E::Mode::IS_V3;
        if !is_alike && !self.as_bytes().is_empty() {
            return Err(ErrorKind::ModeMismatch.into());
        }
        out.note_loss(|| self.position != 0 || !is_alike);
        match &self.shared {
            Some(shared) => Buffer::<D>::BLOB.put_shared(out, &shared.bytes),
            None => Buffer::<D>::BLOB.put(out, &self.owned),
        }
    }
}

/// The unpacked buffer has the mode and the limits of the outer one.
impl<'de, D: Dialect, C: Coding<Dialect = D>> Unpack<'de, D> for Buffer<C> {
    const LAYOUT: Layout = <Self as Pack<D>>::LAYOUT;

    fn unpack_from<R: Decoder<'de, D>, F: Framing>(input: &mut R, _: F) -> Result<Self> {
        let bytes = Buffer::<D>::BLOB.take(input)?;
        let mut buffer = Self::from_bytes(C::default(), input.mode(), input.share(bytes)?);
        buffer.settings = input.source().settings;
        Ok(buffer)
    }

    fn refill<R: Decoder<'de, D>, F: Framing>(
        &mut self,
        input: &mut R,
        _: &mut Run,
        _: F,
    ) -> Result<()> {
        let (bytes, mut own) = (
            Buffer::<D>::BLOB.take(input)?,
            self.shared.take().map(|old| old.bytes).unwrap_or_default(),
        );
        input.share_into(&mut own, bytes)?;
        *self = Self::from_bytes(C::default(), input.mode(), own);
        self.settings = input.source().settings;
        Ok(())
    }
}

/// The view of a nested buffer is a [`Reader`]. Its contents are validated only as they are read.
impl<C: Coding> Viewable for Buffer<C> {
    type View<'a> = Reader<'a, C>;
}

impl<'a, C: Coding> FromView<'a> for Buffer<C> {
    fn from_view(view: Reader<'a, C>) -> Self {
        let mut buffer = Self::from_bytes(C::default(), view.mode(), view.source.whole.to_vec());
        buffer.settings = view.source.settings;
        buffer
    }
}

impl<'de, D: Dialect, C: Coding<Dialect = D>> Unpack<'de, D> for Reader<'de, C> {
    const LAYOUT: Layout = <Buffer<D> as Pack<D>>::LAYOUT;

    fn unpack_from<R: Decoder<'de, D>, F: Framing>(input: &mut R, _: F) -> Result<Self> {
        let bytes = Buffer::<D>::BLOB.take(input)?;
        Ok(Self::over(
            Source::new(bytes, input.source().settings),
            input.mode(),
        ))
    }
}
