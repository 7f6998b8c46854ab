//! Derived types that use every wire rule: as raw bytes, dynamic values or random values.

#![no_main]

use fuzz_checks::case::Case;
use fuzz_checks::derived::SUBJECTS;
use fuzz_checks::seeds;
use opal_dss_fuzz::seed;

libfuzzer_sys::fuzz_target!(
    init: seed(seeds::for_types(SUBJECTS.iter().map(|subject| subject.name()))),
    |input: &[u8]| {
        if let Some((subject, case)) = Case::pick(&SUBJECTS, input) {
            match case.check {
                0 => subject.raw_bytes(&case),
                1 => subject.dynamic(&case),
                _ => subject.round_trip(&case),
            }
        }
    }
);
