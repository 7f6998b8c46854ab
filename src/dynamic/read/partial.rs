//! Returns the part of a value that was read before an error, together with that error.
//!
//! A debug build inlines none of this, since reading recurses and its stack frames would grow.

use alloc::boxed::Box;

use crate::dynamic::value::{Fault, Node, Value};
use crate::error::Result;

pub(super) type Outcome = Result<Node, Fault>;

/// Changes what was read, whether it is whole or partial.
#[cfg_attr(not(debug_assertions), inline(always))]
pub(super) fn adjust(mut read: Outcome, change: impl FnOnce(&mut Node)) -> Outcome {
    match &mut read {
        Ok(node) => change(node),
        Err(Fault {
            partial: Some(node),
            ..
        }) => change(node),
        Err(_) => {}
    }
    read
}

/// Hands what was read, whole or partial, to its parent.
#[cfg_attr(not(debug_assertions), inline(always))]
pub(super) fn keep(read: Outcome, push: impl FnOnce(Node)) -> Result<()> {
    match read {
        Ok(node) => push(node),
        Err(Fault { error, partial }) => {
            if let Some(node) = partial {
                push(*node);
            }
            return Err(error);
        }
    }
    Ok(())
}

#[inline]
pub(super) fn conclude(value: Value, outcome: Result<()>) -> Outcome {
    match outcome {
        Ok(()) => Ok(value.into()),
        Err(error) => Err(Fault {
            error,
            partial: (!matches!(value, Value::Null)).then(|| Box::new(value.into())),
        }),
    }
}
