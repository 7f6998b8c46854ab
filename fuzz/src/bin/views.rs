//! Checks that views agree with owned values.

#![no_main]

use fuzz_checks::case::Case;
use fuzz_checks::seeds;
use fuzz_checks::views::VIEWED;
use opal_dss_fuzz::seed;

libfuzzer_sys::fuzz_target!(
    init: seed(seeds::for_types(VIEWED.iter().map(|viewed| viewed.name))),
    |input: &[u8]| {
        if let Some((viewed, case)) = Case::pick(&VIEWED, input) {
            (viewed.check)(&case);
        }
    }
);
