//! Helpers for the payloads of both ORTE and PRRTE.

use opal_dss::{Decoder, Dialect, Encoder, Framing, Mode, Pack, Reader, Unpack};

use crate::error::Error;
use crate::limits::Limits;

/// Reads `bytes` in `mode`, or else in the mode that they appear to have.
pub(crate) fn reader<D: Dialect>(
    bytes: &[u8],
    mode: Option<Mode>,
    limits: Limits,
) -> Reader<'_, D> {
    let mode = mode.or_else(|| D::detect_mode(bytes)).unwrap_or_default();
    Reader::new(D::default(), mode, bytes).with_limits(limits.for_unpacking())
}

/// Adds the index of a callback to the path of an error.
pub(crate) fn in_callback(error: Error, index: usize) -> Error {
    match error {
        Error::Payload { cause, inflated } => Error::Payload {
            cause: cause.in_element(index).in_field("callbacks"),
            inflated,
        },
        error => error,
    }
}

/// A report on one process. A list of them has no count, and may be closed by an invalid rank.
pub(crate) trait Listed {
    type Rank: PartialEq;
    const END: Self::Rank;

    fn rank(&self) -> &Self::Rank;
}

pub(crate) fn pack_procs<T, D: Dialect>(
    procs: &[T],
    terminated: bool,
    out: &mut impl Encoder<D>,
    framing: impl Framing,
) -> opal_dss::Result<()>
where
    T: Listed<Rank: Pack<D>> + Pack<D>,
{
    if procs.iter().any(|proc| *proc.rank() == T::END) {
        return Err(
            opal_dss::Error::invalid("an invalid vpid would end the list").in_field("procs"),
        );
    }
    procs.iter().try_for_each(|proc| out.pack(proc, framing))?;
    if terminated {
        out.pack(&T::END, framing)?;
    }
    Ok(())
}

/// Reads the list, and returns whether an invalid rank ended it.
pub(crate) fn unpack_procs<'de, T, D: Dialect>(
    input: &mut impl Decoder<'de, D>,
    framing: impl Framing,
) -> opal_dss::Result<(Vec<T>, bool)>
where
    T: Listed<Rank: Unpack<'de, D>> + Unpack<'de, D>,
{
    let mut procs = Vec::new();
    while !input.remaining().is_empty() {
        if input.peek(framing) == Ok(T::END) {
            input.unpack::<T::Rank>(framing)?;
            return Ok((procs, true));
        }
        let in_place = |error: opal_dss::Error| error.in_element(procs.len()).in_field("procs");
        procs.push(input.unpack(framing).map_err(in_place)?);
    }
    Ok((procs, false))
}

/// Checks the `terminated` flags of the lists in one message.
pub(crate) fn only_the_last_is_open(
    terminated: impl DoubleEndedIterator<Item = bool>,
) -> opal_dss::Result<()> {
    if terminated.rev().skip(1).all(|is_closed| is_closed) {
        return Ok(());
    }
    Err(opal_dss::Error::invalid(
        "only the last job's list can lack its terminator",
    ))
}

/// Sends a `bool` as a `uint8`.
pub(crate) mod flag {
    pub(crate) fn to_wire(value: &bool) -> opal_dss::Result<u8> {
        Ok((*value).into())
    }

    pub(crate) fn from_wire(byte: u8) -> opal_dss::Result<bool> {
        Ok(byte != 0)
    }
}

#[cfg(feature = "serde")]
pub(crate) fn as_bytes<S: serde::Serializer>(data: &[u8], to: S) -> Result<S::Ok, S::Error> {
    to.serialize_bytes(data)
}
