//! Raw bytes into an old value of any type, which has to give what unpacking afresh does.

#![no_main]

use std::sync::LazyLock;

use fuzz_checks::case::Case;
use fuzz_checks::subject::Subject;
use fuzz_checks::{builtin, derived, seeds};
use opal_dss_fuzz::seed;

static SUBJECTS: LazyLock<Vec<&dyn Subject>> = LazyLock::new(|| {
    let all = derived::SUBJECTS.iter().chain(builtin::SUBJECTS.iter());
    all.map(|subject| &**subject).collect()
});

libfuzzer_sys::fuzz_target!(
    init: seed(seeds::for_types(SUBJECTS.iter().map(|subject| subject.name()))),
    |input: &[u8]| {
        if let Some((subject, case)) = Case::pick(&SUBJECTS, input) {
            subject.reuse(&case);
        }
    }
);
