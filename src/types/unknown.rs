//! What a later version has added to an extensible type, kept as bytes.

use alloc::boxed::Box;

use bytes::Bytes;

use crate::error::{Error, ErrorKind, Result};
use crate::traits::pack::{Encoder, Pack, schema};
use crate::traits::refill::replace;
use crate::traits::unpack::{Decoder, Run, Unpack};
use crate::traits::view::own_views;
use crate::wire::allocate::Allocate;
use crate::wire::coding::Dialect;
use crate::wire::coding::code_of;
use crate::wire::decoder::Read;
use crate::wire::end::Expectation;
use crate::wire::framing::Framing;
use crate::wire::layout::Layout;
use crate::wire::mode::StaticMode;

/// Fields that are still packed. Their types are unknown, so they cannot be converted to another
/// mode or coding.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
struct Packed {
    bytes: Bytes,
    coding: u8,
    is_described: bool,
}

impl Packed {
    fn take_rest<'de, D: Dialect, R: Decoder<'de, D>>(input: &mut R) -> Result<Self> {
        let bytes = input.take(input.rest().len())?;
        Ok(Self {
            bytes: input.share(bytes)?,
            coding: code_of::<D, R::Mode>(),
            is_described: R::Mode::DESCRIBED,
        })
    }

    fn refill_with_rest<'de, D: Dialect, R: Decoder<'de, D>>(
        &mut self,
        input: &mut R,
    ) -> Result<()> {
        let bytes = input.take(input.rest().len())?;
        (self.coding, self.is_described) = (code_of::<D, R::Mode>(), R::Mode::DESCRIBED);
        input.share_into(&mut self.bytes, bytes)
    }

    fn put<D: Dialect, E: Encoder<D>>(&self, out: &mut E) -> Result<()> {
        if (self.coding, self.is_described) != (code_of::<D, E::Mode>(), E::Mode::DESCRIBED) {
            return Err(ErrorKind::ModeMismatch.into());
        }
        out.cursor().put_shared(&self.bytes);
        Ok(())
    }
}

/// The fields that a later version has added to an extensible struct or variant, kept so that they
/// are packed again. The default is to have none.
///
/// They are stored as raw bytes, so they can be packed only in the dialect, coding and mode that
/// they were read in. Any other gives [`ErrorKind::ModeMismatch`], unless there are none.
///
/// ```
/// use opal_dss::{Pack, UnknownFields, Unpack, from_slice, to_vec};
///
/// #[derive(Pack, Unpack)]
/// #[dss(extensible)]
/// struct Old {
///     rank: u8,
///     #[dss(unknown)]
///     rest: UnknownFields,
/// }
///
/// #[derive(Pack, Unpack)]
/// #[dss(extensible)]
/// struct New {
///     rank: u8,
///     #[dss(default)]
///     priority: u8,
///     #[dss(unknown)]
///     rest: UnknownFields,
/// }
///
/// let saved = to_vec(&New { rank: 1, priority: 9, rest: UnknownFields::NONE })?;
/// let mut old: Old = from_slice(&saved)?;
/// old.rank = 2;
/// let new: New = from_slice(&to_vec(&old)?)?;
/// assert_eq!((new.rank, new.priority), (2, 9));
/// # Ok::<(), opal_dss::Error>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct UnknownFields(Option<Box<Packed>>);

impl UnknownFields {
    /// No fields, as in a value that this program makes itself.
    pub const NONE: Self = Self(None);

    /// Returns whether there are no fields.
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.0.is_none()
    }

    /// Returns the packed bytes of the fields. Each field is a call.
    pub fn as_bytes(&self) -> &[u8] {
        self.0.as_ref().map_or(&[], |packed| &packed.bytes)
    }
}

impl<D: Dialect> Pack<D> for UnknownFields {
    const LAYOUT: Layout = Layout::RULED.lossless();
    schema!(Schema::new(
        &Layout::RULED.named("unknown_fields"),
        Shape::Unknown
    ));

    #[inline(always)]
    fn pack_into<E: Encoder<D>, F: Framing>(&self, out: &mut E, _: F) -> Result<()> {
        pack_unknown_fields(out, self)?;
        out.expect(Expectation::End)
    }
}

/// Writes the `unknown` field of an extensible record, which is known to come last.
#[inline(always)]
pub fn pack_unknown_fields<D: Dialect>(
    out: &mut impl Encoder<D>,
    fields: &UnknownFields,
) -> Result<()> {
    match &fields.0 {
        Some(packed) => out.rarely(|out| packed.put(out)),
        None => Ok(()),
    }
}

impl<'de, D: Dialect> Unpack<'de, D> for UnknownFields {
    const LAYOUT: Layout = <Self as Pack<D>>::LAYOUT;

    #[inline(always)]
    fn unpack_from<R: Decoder<'de, D>, F: Framing>(input: &mut R, _: F) -> Result<Self> {
        if input.rest().is_empty() {
            return Ok(Self::NONE);
        }
        input.rarely(|input| {
            input.charge_heap(size_of::<Packed>())?;
            Packed::take_rest(input).map(|packed| Self(Some(Box::new(packed))))
        })
    }

    #[inline(always)]
    fn refill<R: Decoder<'de, D>, F: Framing>(
        &mut self,
        input: &mut R,
        run: &mut Run,
        framing: F,
    ) -> Result<()> {
        match &mut self.0 {
            Some(packed) if !input.rest().is_empty() => input.rarely(|input| {
                input.charge_heap(size_of::<Packed>())?;
                packed.refill_with_rest(input)
            }),
            _ => replace(input, self, run, framing),
        }
    }
}

/// A variant of an extensible enum that this program does not know, kept so that it can be packed
/// again.
///
/// Its fields are stored as raw bytes, so it can be packed only in the dialect, coding and mode
/// that it was read in. Any other gives [`ErrorKind::ModeMismatch`].
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct UnknownVariant {
    discriminant: i128,
    fields: Packed,
}

impl UnknownVariant {
    /// Returns the variant's number.
    pub fn discriminant(&self) -> i128 {
        self.discriminant
    }

    /// Returns the packed bytes of the variant's fields. Each field is a call.
    pub fn fields(&self) -> &Bytes {
        &self.fields.bytes
    }
}

own_views!(UnknownFields, UnknownVariant);

/// Keeps the bytes that remain as the fields of a variant.
pub fn unpack_unknown<'de, D: Dialect>(
    input: &mut impl Decoder<'de, D>,
    discriminant: i128,
) -> Result<UnknownVariant> {
    Ok(UnknownVariant {
        discriminant,
        fields: Packed::take_rest(input)?,
    })
}

/// Writes the fields of `variant`, whose discriminant must be none of the `known` ones.
pub fn pack_unknown<D: Dialect>(
    out: &mut impl Encoder<D>,
    variant: &UnknownVariant,
    known: &[i128],
) -> Result<()> {
    if known.contains(&variant.discriminant) {
        return Err(Error::invalid(
            "the unknown variant has the discriminant of a known one",
        ));
    }
    variant.fields.put(out)
}
