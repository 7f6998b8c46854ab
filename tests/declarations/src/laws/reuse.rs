//! Unpacking into an old value gives the value or the error of unpacking afresh.

use fastrand::Rng;
use opal_dss::{Coding, Limits};

use super::case::Case;
use super::readers::damaged;
use super::{Verdict, breach, shown};
use crate::grammar::Choose;
use crate::model::draw;
use crate::support::Form;

/// `bytes` are those of a value that arrives.
pub(super) fn check<D: Coding>(case: &Case<D>, bytes: &[u8], rng: &mut Rng) -> Verdict {
    if case.form != Form::Alone {
        return Ok(());
    }
    let (codec, other) = (
        case.subject.codec,
        draw::declared(case.subject.declaration, 0, rng),
    );
    for old in [case.value, &other] {
        for bytes in [bytes, bytes, &damaged(bytes, rng)] {
            let mut limits = Limits::default();
            limits.elements = 2_000;
            match rng.below(6) {
                0 => limits.heap = rng.below(300),
                1 => limits.elements = rng.below(8),
                2 => limits.depth = rng.below(4),
                _ => {}
            }
            let mut afresh = case.reader(bytes).with_limits(limits);
            let mut reusing = afresh.clone();
            let expected = (codec.unpack)(&mut afresh, Form::Alone);
            let found = (codec.reuse)(&mut reusing, old);
            if found != expected || reusing.position() != afresh.position() {
                return breach!(
                    "reusing a value changes the result",
                    "bytes {bytes:02x?}, {limits:?}\nold     {old}\nafresh  {}\nreusing {}",
                    shown(&expected),
                    shown(&found)
                );
            }
        }
    }
    Ok(())
}
