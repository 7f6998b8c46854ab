//! Checks that the dynamic decoder agrees with the typed one.

#![no_main]

use fuzz_checks::builtin::SUBJECTS;
use fuzz_checks::case::Case;
use fuzz_checks::seeds;
use opal_dss_fuzz::seed;

libfuzzer_sys::fuzz_target!(
    init: seed(seeds::for_types(SUBJECTS.iter().map(|subject| subject.name()))),
    |input: &[u8]| {
        if let Some((subject, case)) = Case::pick(&SUBJECTS, input) {
            subject.dynamic(&case);
        }
    }
);
