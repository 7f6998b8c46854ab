//! A pointer, of which nothing is sent.

use crate::error::Result;
use crate::traits::pack::{Encoder, Pack, schema};
use crate::traits::unpack::{Decoder, Run, Unpack};
use crate::traits::view::own_views;
use crate::wire::coding::Pmix;
use crate::wire::framing::Framing;
use crate::wire::layout::Layout;

/// A C pointer. Its address is not sent: any number of pointers in one call pack to a single byte.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Pointer;

own_views!(Pointer);

impl Pack<Pmix> for Pointer {
    const LAYOUT: Layout = Layout::at_least(0)
        .named("pointer")
        .with_id::<Pmix>(31, 31)
        .lossless();
    schema!(Schema::new(&<Self as Pack<Pmix>>::LAYOUT, Shape::Pointer));

    fn pack_into<E: Encoder<Pmix>, F: Framing>(&self, out: &mut E, framing: F) -> Result<()> {
        Self::begin_run(out, 1, framing)
    }

    fn begin_run<E: Encoder<Pmix>, F: Framing>(out: &mut E, _: usize, _: F) -> Result<()> {
        out.put_int(1u8);
        Ok(())
    }

    fn pack_next<E: Encoder<Pmix>, F: Framing>(&self, _: &mut E, _: F) -> Result<()> {
        Ok(())
    }
}

impl<'de> Unpack<'de, Pmix> for Pointer {
    const LAYOUT: Layout = <Self as Pack<Pmix>>::LAYOUT;

    fn unpack_from<R: Decoder<'de, Pmix>, F: Framing>(input: &mut R, framing: F) -> Result<Self> {
        Self::open_run(input, 1, framing).map(|_| Self)
    }

    fn open_run<R: Decoder<'de, Pmix>, F: Framing>(
        input: &mut R,
        count: usize,
        _: F,
    ) -> Result<Run> {
        input.take_int::<u8>().map(|_| Run::new(count))
    }

    fn unpack_next<R: Decoder<'de, Pmix>, F: Framing>(
        _: &mut R,
        _: &mut Run,
        _: F,
    ) -> Result<Self> {
        Ok(Self)
    }
}
