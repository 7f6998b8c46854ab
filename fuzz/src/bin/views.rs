//! Views against owned values.

#![no_main]

use fuzz_checks::seeds;
use fuzz_checks::subject::pick;
use fuzz_checks::views::VIEWED;

libfuzzer_sys::fuzz_target!(
    init: {
        seeds::write_by_type(VIEWED.iter().map(|viewed| viewed.name));
    },
    |input: &[u8]| {
        if let Some((viewed, bytes)) = pick(&VIEWED, input) {
            (viewed.check)(bytes);
        }
    }
);
