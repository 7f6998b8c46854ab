//! Random values of every type arrive as transmitted, and pack again to the same bytes.

#![no_main]

use fuzz_checks::builtin::SUBJECTS;
use fuzz_checks::seeds;
use fuzz_checks::subject::pick;

libfuzzer_sys::fuzz_target!(
    init: {
        seeds::write_by_type(SUBJECTS.iter().map(|subject| subject.name));
    },
    |input: &[u8]| {
        if let Some((subject, bytes)) = pick(&SUBJECTS, input) {
            (subject.round_trip)(bytes);
        }
    }
);
