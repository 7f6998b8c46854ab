//! A pack that succeeds packs no value twice, and its work is at most size times depth.

use opal_dss::Coding;

use super::case::Case;
use super::{Verdict, breach};
use crate::support::Value;
use crate::support::counted::work_of;

/// The most rules of one record that can read a field back: those of its six fields, and its own.
const RULES: usize = 3 * 6 + 1;

/// The case is one that packs.
pub(super) fn check<D: Coding>(case: &Case<D>) -> Verdict {
    let (_, work) =
        work_of(|| (case.subject.codec.pack)(&mut case.buffer(), case.form, case.value));
    let (count, again, unpacked) = (work.packed.len(), work.packed_again, work.unpacked);
    if again > 0 {
        return breach!(
            "it packs a value twice",
            "{count} values were packed {again} more times"
        );
    }
    if unpacked > count * depth(case.value) * RULES {
        return breach!(
            "it reads values back too often",
            "{count} values were read {unpacked} times"
        );
    }
    Ok(())
}

fn depth(value: &Value) -> usize {
    1 + value.parts().iter().map(depth).max().unwrap_or(0)
}
