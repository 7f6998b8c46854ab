//! Fused fields, options, conditions and discriminants.

use core::ops::Range;

use crate::codec::pack::{Encoder, Pack, pack_value};
use crate::codec::schema::Sent;
use crate::codec::unpack::{Decoder, Unpack, unpack_value};
use crate::error::{Error, ErrorKind, Result};
use crate::raw::sink::Sink;
use crate::raw::source::{Settings, Source};
use crate::wire::dialect::Dialect;
use crate::wire::framing::{Bare, Call, Frame, Framing, Tagged};
use crate::wire::input::Input;
use crate::wire::int::{Integer, fit};
use crate::wire::mode::{Mode, StaticMode, with_static_mode};

/// Says where an error arose: in this field, which starts at this offset.
#[cold]
#[inline(never)]
pub fn locate(error: Error, field: &'static str, at: usize) -> Error {
    error.at(at).in_field(field)
}

/// A field's name, and a way to read it and keep nothing.
pub type Probe<R> = (&'static str, fn(&mut R) -> Result<()>);

pub fn probe<'de, T: Unpack<'de, D>, D: Dialect, R: Decoder<'de, D>, F: Framing>(
    input: &mut R,
) -> Result<()> {
    if const { T::LAYOUT.one(R::Mode::MODE, F::FRAME).exact } {
        unpack_value::<T, D, R, F>(input, F::NEW).map(drop)
    } else {
        Ok(())
    }
}

/// Checks once that a stretch of fixed-width fields is all there. The optimiser then drops the
/// check of each one.
#[hot]
pub fn require<'de, D: Dialect, R: Decoder<'de, D>>(
    input: &R,
    width: usize,
    fields: &[Probe<R>],
) -> Result<()> {
    /// Reads field by field, to name the one that is cut, or is of the wrong type.
    #[cold]
    #[inline(never)]
    fn first_fault<'de, D: Dialect, R: Decoder<'de, D>>(
        mut input: R,
        width: usize,
        fields: &[Probe<R>],
    ) -> Error {
        let cut = input.state().truncated(width);
        let fault = fields
            .iter()
            .find_map(|(name, probe)| probe(&mut input).err().map(|error| error.in_field(name)));
        fault.unwrap_or(cut)
    }

    if input.remaining().len() < width {
        Err(first_fault(input.fork(), width, fields))
    } else {
        Ok(())
    }
}

/// Writes a flag or a discriminant.
#[hot]
pub fn pack_number<C: Integer + Pack<D>, D: Dialect>(
    out: &mut impl Encoder<D>,
    number: i128,
    framing: impl Framing,
) -> Result<()> {
    pack_value(out, &fit::<C>(number)?, framing)
}

#[hot]
pub fn unpack_number<'de, C: Integer + Unpack<'de, D>, D: Dialect>(
    input: &mut impl Decoder<'de, D>,
    framing: impl Framing,
) -> Result<i128> {
    unpack_value::<C, D, _, _>(input, framing).map(C::to_i128)
}

/// The value to send for an option that reserves `none`.
#[hot]
pub fn or_reserved<'a, T: PartialEq>(value: &'a Option<T>, none: &'a T) -> Result<&'a T> {
    match value {
        Some(value) if value == none => Err(ErrorKind::Reserved.into()),
        value => Ok(value.as_ref().unwrap_or(none)),
    }
}

#[hot]
pub fn unless_reserved<T: PartialEq>(value: T, none: T) -> Option<T> {
    (value != none).then_some(value)
}

/// Refuses to leave a field off the wire unless the reader will come to the same value.
#[hot]
pub fn omit(is_empty: bool) -> Result<()> {
    if is_empty {
        Ok(())
    } else {
        Err(ErrorKind::WouldDrop.into())
    }
}

#[hot]
pub fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

#[hot]
pub fn present<T>(value: &Option<T>) -> Result<&T> {
    value.as_ref().ok_or_else(|| ErrorKind::Missing.into())
}

/// Runs a user's check. Going through here gives a closure the type of its argument.
#[hot]
pub fn check<T: ?Sized>(value: &T, check: impl FnOnce(&T) -> Result<()>) -> Result<()> {
    check(value)
}

#[cold]
pub fn unknown_variant(of: &'static str, found: i128, at: usize) -> Error {
    ErrorKind::UnknownVariant { of, found }.at(at)
}

#[hot]
pub fn position<D: Dialect>(out: &mut impl Encoder<D>) -> usize {
    out.sink().position()
}

/// Evaluates a condition of `T` on the fields that have just been written.
#[hot]
pub fn holds<T: Pack<D> + ?Sized, D: Dialect, E: Encoder<D>>(
    out: &mut E,
    number: usize,
    fields: &[Range<usize>],
    framing: impl Framing,
) -> Result<bool> {
    T::condition::<Input<'_, D, E::Mode>, _>(
        number,
        Sent {
            bytes: out.sink().written(),
            fields,
        },
        framing,
    )
}

/// The same for a schema, which learns the mode and the framing at run time.
pub fn condition_of<T: Pack<D> + ?Sized, D: Dialect>(
    number: usize,
    sent: Sent<'_>,
    mode: Mode,
    frame: Frame,
) -> Result<bool> {
    with_static_mode!(mode, M => match frame {
        _ if const { T::LAYOUT.id.is_some() } => T::condition::<Input<'_, D, M>, _>(number, sent, Tagged),
        Frame::Bare => T::condition::<Input<'_, D, M>, _>(number, sent, Bare),
        Frame::Tagged => T::condition::<Input<'_, D, M>, _>(number, sent, Tagged),
        Frame::Call => T::condition::<Input<'_, D, M>, _>(number, sent, Call),
    })
}

/// An input over the field with this index.
#[hot]
pub fn sent_field<'x, D: Dialect, R: Decoder<'x, D>>(sent: Sent<'x>, index: usize) -> R {
    let bytes = sent
        .fields
        .get(index)
        .and_then(|range| sent.bytes.get(range.clone()));
    R::over(Source::trusted(
        bytes.unwrap_or_default(),
        Settings::DEFAULT.topology_tail,
    ))
}

#[hot]
pub fn finish<'de, D: Dialect>(input: &impl Decoder<'de, D>) -> Result<()> {
    input.state().finish()
}

/// Runs a newtype's checks on a whole run, before that is packed as a run of its field.
pub fn check_all<T>(items: impl Iterator<Item = T>, check: impl Fn(T) -> Result<()>) -> Result<()> {
    items
        .enumerate()
        .try_for_each(|(index, item)| check(item).map_err(|error| error.in_element(index)))
}

/// Puts a variant's name in the path of an error in its fields. In a debug build, the closure also
/// keeps the temporaries of all the variants from sharing one huge stack frame.
#[hot]
pub fn in_variant<T>(name: &'static str, fields: impl FnOnce() -> Result<T>) -> Result<T> {
    fields().map_err(|error| error.in_field(name))
}
