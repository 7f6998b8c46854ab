//! The `serde` rule: a field that is sent through its `Serialize` and `Deserialize`.
//!
//! Each type of serde's data model has the bytes of the matching Rust type, except that floats are
//! exact and each element of a sequence has its own framing.

mod de;
mod digest;
mod ser;

use core::fmt::Display;

use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::error::{Error, ErrorKind, Result};
use crate::traits::pack::{Encoder, Pack, schema};
use crate::traits::unpack::{Decoder, Unpack, unpack_value};
use crate::wire::coding::Dialect;
use crate::wire::decoder::Input;
use crate::wire::framing::{Bare, Call, Frame, Framing, Tagged};
use crate::wire::layout::Layout;
use crate::wire::mode::{Mode, with_any_coding};
use crate::wire::source::Source;

/// The wire type of a field with the `serde` rule.
pub struct Serde<T>(T);

/// Like [`Serde`], but holds a reference, for packing.
pub struct Serializing<'a, T>(&'a T);

impl<T> Serde<T> {
    /// Unwraps the field after unpacking.
    #[inline]
    pub fn into_inner(self) -> Result<T> {
        Ok(self.0)
    }
}

impl<'a, T> Serializing<'a, T> {
    /// Wraps the field for packing.
    #[inline]
    pub fn of(value: &'a T) -> Result<Self> {
        Ok(Self(value))
    }
}

/// What a field under the `serde` rule has to be.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be sent through serde",
    label = "this needs `Serialize`, and a `Deserialize` that does not borrow"
)]
pub trait Sendable: Serialize + DeserializeOwned {}

#[diagnostic::do_not_recommend]
impl<T: Serialize + DeserializeOwned> Sendable for T {}

/// Nothing is known of what a `Serialize` writes or leaves out.
const LAYOUT: Layout = Layout::BY_HAND;

macro_rules! packed {
    ($($ty:ty),*) => {$(
        impl<D: Dialect, T: Sendable> Pack<D> for $ty {
            const LAYOUT: Layout = LAYOUT;
            schema!(Schema::new(&LAYOUT.named("serde"), Shape::Serde(Pass(pass::<T, D>))));

            fn pack_into<E: Encoder<D>, F: Framing>(&self, out: &mut E, framing: F) -> Result<()> {
                let value: &T = &self.0;
                pack(out, value, framing)
            }
        }
    )*};
}
packed!(Serde<T>, Serializing<'_, T>);

impl<'de, D: Dialect, T: Sendable> Unpack<'de, D> for Serde<T> {
    const LAYOUT: Layout = LAYOUT;

    fn unpack_from<R: Decoder<'de, D>, F: Framing>(input: &mut R, framing: F) -> Result<Self> {
        input.apart(|input| de::read(input, framing).map(Self))
    }
}

/// Packs a value, and checks that it unpacks as one that serializes alike. Nothing else shows
/// whether a type's `Serialize` and `Deserialize` agree without the names of fields and variants.
fn pack<T: Sendable, D: Dialect, E: Encoder<D>, F: Framing>(
    out: &mut E,
    value: &T,
    framing: F,
) -> Result<()> {
    let (start, settings) = (out.position(), out.progress().settings);
    let sent = ser::write(out, value, framing)?;
    // If the two impls disagree, this reads garbage, so the limits have to apply.
    let source = &mut Source::new(&out.written()?[start..], settings);
    let read = Input::<D, E::Mode>::run(source.rest, source, |input| {
        unpack_value::<Serde<T>, D, _, F>(input, framing)
    });
    let copy = match &read {
        Ok(Serde(copy)) if source.rest.is_empty() => copy,
        Err(error) if is_own_cause(error) => return Err(error.clone().without_offset()),
        _ => return Err(misread()),
    };
    let checkpoint = out.checkpoint();
    let arrived = ser::write(out, copy, framing);
    out.restore(checkpoint);
    (arrived == Ok(sent)).then_some(()).ok_or_else(misread)
}

/// Whether an error in reading a value back says more than that the bytes were misread.
fn is_own_cause(error: &Error) -> bool {
    matches!(
        error.kind(),
        ErrorKind::Invalid(_) | ErrorKind::LimitExceeded { .. } | ErrorKind::OutOfMemory { .. }
    )
}

#[cold]
fn misread() -> Error {
    Error::invalid(
        "the value would not be read as it was written; look for `skip` on a variant that is not \
         the last, `skip_serializing`, `skip_deserializing` or `skip_serializing_if`",
    )
}

/// Reads one value, and drops it.
#[cfg(feature = "dynamic")]
fn pass<T: Sendable, D: Dialect>(
    source: &mut Source<'_>,
    is_v3: bool,
    mode: Mode,
    frame: Frame,
) -> Result<()> {
    with_any_coding!(D, is_v3, mode, M => Input::<D, M>::run(source.rest, source, |input| match frame {
        Frame::Bare => Serde::<T>::unpack_from(input, Bare),
        Frame::Tagged => Serde::<T>::unpack_from(input, Tagged),
        Frame::Call => Serde::<T>::unpack_from(input, Call),
    }))
    .map(drop)
}

#[cold]
fn needs_description(what: &str) -> Error {
    Error::invalid(format_args!(
        "{what} needs a self-describing format, and the DSS is not one"
    ))
}

impl serde::ser::Error for Error {
    fn custom<T: Display>(message: T) -> Self {
        Self::invalid(message)
    }
}

impl serde::de::Error for Error {
    fn custom<T: Display>(message: T) -> Self {
        Self::invalid(message)
    }
}
