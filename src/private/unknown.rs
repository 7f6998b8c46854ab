//! A variant of an extensible enum that this program does not know.

use bytes::Bytes;

use crate::error::{Error, ErrorKind, Result};
use crate::pack::Encoder;
use crate::unpack::Decoder;
use crate::view::own_views;
use crate::wire::coding::code_of;
use crate::wire::dialect::Dialect;
use crate::wire::mode::Mode;

/// A variant of an extensible enum that this program does not know, kept so that it can be packed
/// again.
///
/// Its fields are stored as raw bytes, so it can be packed only in the dialect, coding and mode
/// that it was read in. Any other gives [`ErrorKind::ModeMismatch`].
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct UnknownVariant {
    discriminant: i128,
    fields: Bytes,
    wire: (u8, Mode),
}

impl UnknownVariant {
    /// Returns the variant's number.
    pub fn discriminant(&self) -> i128 {
        self.discriminant
    }

    /// Returns the packed bytes of the variant's fields. Each field is a call.
    pub fn fields(&self) -> &Bytes {
        &self.fields
    }
}

own_views!(UnknownVariant);

/// Keeps the bytes that remain as the fields of a variant.
pub fn unpack_unknown<'de, D: Dialect, R: Decoder<'de, D>>(
    input: &mut R,
    discriminant: i128,
) -> Result<UnknownVariant> {
    let fields = input.remaining();
    Ok(UnknownVariant {
        discriminant,
        fields: input.share(fields)?,
        wire: (code_of::<D, R::Mode>(), input.mode()),
    })
}

/// Writes the fields of `variant`, whose discriminant must be none of the `known` ones.
pub fn pack_unknown<D: Dialect, E: Encoder<D>>(
    out: &mut E,
    variant: &UnknownVariant,
    known: &[i128],
) -> Result<()> {
    if known.contains(&variant.discriminant) {
        return Err(Error::invalid(
            "the unknown variant has the discriminant of a known one",
        ));
    }
    if variant.wire != (code_of::<D, E::Mode>(), out.mode()) {
        return Err(ErrorKind::ModeMismatch.into());
    }
    out.cursor().put(&variant.fields);
    Ok(())
}
