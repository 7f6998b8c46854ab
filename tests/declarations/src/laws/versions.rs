//! Two versions of an extensible type read each other. The bytes are those of a value that arrives.

use opal_dss::{Coding, Result};

use super::case::{Case, Subject};
use super::{Verdict, breach, shown};
use crate::model::arrival;
use crate::support::{Form, Value};

/// The other version of a subject.
#[derive(Clone, Copy)]
pub(super) enum Relative<'a, D: Coding> {
    Newer(Subject<'a, D>),
    Older(Subject<'a, D>),
}

pub(super) fn check<D: Coding>(case: &Case<D>, relative: Relative<D>, bytes: &[u8]) -> Verdict {
    match (case.form, relative) {
        (Form::Alone, Relative::Newer(newer)) => loads_and_saves_as_newer(case, newer, bytes),
        (Form::Alone, Relative::Older(older)) => loads_as_older(case, older, bytes),
        (Form::Slice, _) => Ok(()),
    }
}

fn loads_and_saves_as_newer<D: Coding>(case: &Case<D>, newer: Subject<D>, bytes: &[u8]) -> Verdict {
    let expected = arrival::in_newer(newer.declaration, &case.expected());
    let loaded = case.load(newer, bytes);
    if loaded.as_ref() != Ok(&expected) {
        let loaded = shown(&loaded);
        return breach!(
            "an old record does not load as the newer type",
            "expected {expected}\nloaded   {loaded}"
        );
    }
    // The first round trip can change an element so that a filter drops it on the second.
    if arrival::of_declared(newer.declaration, &expected) != expected {
        return Ok(());
    }
    let again = saved(case, newer, bytes).and_then(|saved| case.load(newer, &saved));
    if again.as_ref() != Ok(&expected) {
        let again = shown(&again);
        return breach!(
            "an old record loads, and cannot be saved again",
            "loaded {expected}\nagain  {again}"
        );
    }
    Ok(())
}

fn loads_as_older<D: Coding>(case: &Case<D>, older: Subject<D>, bytes: &[u8]) -> Verdict {
    let expected = arrival::in_older(older.declaration, &case.expected());
    match (expected, case.load(older, bytes)) {
        (Some(expected), Ok(loaded)) if loaded == expected => is_passed_on(case, older, bytes),
        (None, Ok(Value::Unknown(..))) => match saved(case, older, bytes) {
            Ok(saved) if saved == bytes => Ok(()),
            saved => breach!(
                "an unknown variant is not passed on unchanged",
                "{bytes:?} became {saved:?}"
            ),
        },
        (_, loaded) => breach!(
            "a new record does not load as the older type",
            "loaded {}",
            shown(&loaded)
        ),
    }
}

/// If the older type keeps unknown fields, the newer finds them in what that saves.
fn is_passed_on<D: Coding>(case: &Case<D>, older: Subject<D>, bytes: &[u8]) -> Verdict {
    let expected = case.expected();
    // The first round trip can change an element so that a filter drops it on the second.
    let is_settled = arrival::of_declared(case.subject.declaration, &expected) == expected;
    if !is_settled || !older.declaration.records[expected.variant()].keeps_unknown {
        return Ok(());
    }
    match saved(case, older, bytes).and_then(|saved| case.load(case.subject, &saved)) {
        Ok(again) if again == expected => Ok(()),
        again => breach!(
            "unknown fields are not passed on",
            "{expected} became {}",
            shown(&again)
        ),
    }
}

fn saved<D: Coding>(case: &Case<D>, by: Subject<D>, bytes: &[u8]) -> Result<Vec<u8>> {
    let mut buffer = case.buffer();
    (by.codec.copy)(&mut case.reader(bytes), &mut buffer)?;
    Ok(buffer.as_bytes().into())
}
