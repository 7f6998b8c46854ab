//! The typed, view and dynamic readers agree, on good bytes and on damaged ones.

use fastrand::Rng;
use opal_dss::{Coding, Error, ErrorKind, Limits, Reader};

use super::case::Case;
use super::{Verdict, breach, shown};
use crate::grammar::Choose;
use crate::support::{Form, Read, Value};

const DAMAGED_COPIES: usize = 3;

/// `bytes` are those of a value that arrives.
pub(super) fn check<D: Coding>(case: &Case<D>, bytes: &[u8], rng: &mut Rng) -> Verdict {
    if let Some(repacked) = agree(case, bytes)?.filter(|repacked| repacked != bytes) {
        return breach!(
            "the dynamic value packs to other bytes",
            "typed   {bytes:02x?}\ndynamic {repacked:02x?}"
        );
    }
    for _ in 0..DAMAGED_COPIES {
        agree(case, &damaged(bytes, rng))?;
    }
    Ok(())
}

pub(super) fn damaged(bytes: &[u8], rng: &mut Rng) -> Vec<u8> {
    let (mut bytes, at) = (bytes.to_vec(), rng.below(bytes.len() + 1));
    match rng.below(6) {
        _ if at == bytes.len() => bytes.push(rng.u8(..3)),
        0 => bytes.truncate(at),
        1 => drop(bytes.remove(at)),
        2 => bytes.insert(at, rng.u8(..3)),
        3 => bytes[at] = rng.u8(..),
        _ => bytes[at] ^= rng.u8(1..4),
    }
    bytes
}

/// Gives the bytes that the dynamic value packs to, if one was read.
fn agree<D: Coding>(case: &Case<D>, bytes: &[u8]) -> Verdict<Option<Vec<u8>>> {
    // A damaged count can stand for very many elements of no bytes.
    let mut limits = Limits::default();
    limits.elements = 2_000;
    let reader = case.reader(bytes).with_limits(limits);

    let codec = case.subject.codec;
    if let Some(view) = codec.view {
        view_agrees(case, view, &reader)?;
    }
    // The dynamic reader reads a record as a call of any count, and a message as one value.
    match (codec.dynamic.id(), case.form) {
        (Some(_), _) => dynamic_agrees(case, Form::Slice, &reader),
        (None, Form::Alone) => dynamic_agrees(case, Form::Alone, &reader),
        (None, Form::Slice) => Ok(None),
    }
}

fn view_agrees<D: Coding>(case: &Case<D>, view: Read<D>, start: &Reader<D>) -> Verdict {
    let (mut typed, mut viewing) = (start.clone(), start.clone());
    let owned = (case.subject.codec.unpack)(&mut typed, case.form);
    let viewed = view(&mut viewing, case.form);
    let agrees = match (&owned, &viewed) {
        (Ok(owned), Ok(viewed)) => shows(viewed, owned) && typed.position() == viewing.position(),
        (Err(_), Err(_)) => typed.position() == viewing.position(),
        (Err(error), _) | (_, Err(error)) => is_over_budget(error),
    };
    if agrees {
        return Ok(());
    }
    let (bytes, owned, viewed) = (start.remaining(), shown(&owned), shown(&viewed));
    let (typed, viewing) = (typed.position(), viewing.position());
    breach!(
        "the view disagrees",
        "bytes {bytes:02x?}\ntyped {owned}, up to {typed}\nview  {viewed}, up to {viewing}"
    )
}

/// Equality, except that a view lists a set or a map in the order of the wire.
fn shows(viewed: &Value, owned: &Value) -> bool {
    let (left, right) = (viewed.parts(), owned.parts());
    let hollow = |value: &Value| value.map_parts(|_, _| Value::Absent);
    match (viewed, owned) {
        (Value::List(_), Value::Set(_)) => {
            let is_listed = |entry| left.iter().any(|listed| shows(listed, entry));
            left.len() == right.len() && right.iter().all(is_listed)
        }
        _ => hollow(viewed) == hollow(owned) && left.iter().zip(right).all(|(a, b)| shows(a, b)),
    }
}

fn dynamic_agrees<D: Coding>(
    case: &Case<D>,
    form: Form,
    start: &Reader<D>,
) -> Verdict<Option<Vec<u8>>> {
    let (codec, bytes) = (case.subject.codec, start.remaining());
    let (mut typed, mut dynamic) = (start.clone(), start.clone());
    let owned = (codec.unpack)(&mut typed, form);
    let node = codec.dynamic.unpack(&mut dynamic).map_err(Error::from);
    let (typed, dynamic) = (typed.position(), dynamic.position());
    let (owned, node) = match (owned, node) {
        (Ok(owned), Ok(node)) if typed == dynamic => (owned, node),
        (Err(_), Err(_)) if typed == dynamic => return Ok(None),
        (Err(error), _) | (_, Err(error)) if is_over_budget(&error) => return Ok(None),
        (owned, node) => {
            let (owned, node) = (shown(&owned), shown(&node));
            return breach!(
                "the dynamic reader disagrees",
                "bytes {bytes:02x?}\ntyped {owned}, up to {typed}\ndynamic {node}, up to {dynamic}"
            );
        }
    };

    // The two readers agree if the dynamic value packs to bytes that unpack as the typed value.
    let mut repacked = case.buffer();
    let again = (codec.dynamic.pack(&mut repacked, &node.value))
        .and_then(|()| (codec.unpack)(&mut repacked.reader(), form));
    match again {
        Ok(again) if again == owned => Ok(Some(repacked.as_bytes().into())),
        // Bytes that are left over can make a reader see a `trailing` value that has none itself.
        Err(error) if *error.kind() == ErrorKind::NoBytes && typed < bytes.len() => Ok(None),
        again => breach!(
            "the dynamic value does not pack as it was read",
            "bytes {bytes:02x?}\ntyped {owned}\nagain {}",
            shown(&again)
        ),
    }
}

/// Each reader counts the same input differently against the limits.
fn is_over_budget(error: &Error) -> bool {
    matches!(error.kind(), ErrorKind::LimitExceeded { .. })
}
