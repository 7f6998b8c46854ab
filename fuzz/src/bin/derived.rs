//! Derived types that use every wire rule: as raw bytes, random values, dynamic values and views.

#![no_main]

use fuzz_checks::derived::{SUBJECTS, check_view};
use fuzz_checks::seeds;
use fuzz_checks::subject::pick;
use opal_dss::{Opal, Pmix};

libfuzzer_sys::fuzz_target!(
    init: {
        seeds::write_samples(&SUBJECTS);
    },
    |input: &[u8]| {
        if let Some((subject, bytes)) = pick(&SUBJECTS, input) {
            (subject.raw_bytes)(bytes);
            (subject.round_trip)(bytes);
            (subject.dynamic)(bytes);
            check_view::<Opal>(bytes);
            check_view::<Pmix>(bytes);
        }
    }
);
