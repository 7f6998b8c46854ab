//! Any file into `dss decode` in every form, and into `dss encode`. Whatever decodes must go
//! through its JSON to a buffer that has the same JSON.

#![no_main]

use dss_cli::buffer::document::Document;
use dss_cli::buffer::{Dialect, Mode, Reading, Speech, diagnosis, listing};
use dss_cli::form::{self, Form};
use dss_cli::{Env, json, paint, text};
use opal_dss::{Buffer, Opal, Pmix, PmixV3};
use opal_dss_fuzz::seed;

libfuzzer_sys::fuzz_target!(init: seed_with_vectors(), |file: &[u8]| {
    for form in Form::candidates(file) {
        // A `*` line can stand for megabytes, which would only slow the search.
        if let Some(bytes) = form.read(&file.to_vec().into()).ok().filter(|bytes| bytes.len() < 1 << 16) {
            decode(&Buffer::from_bytes(Opal, Mode::Described.into(), bytes.clone()));
            decode(&Buffer::from_bytes(PmixV3, Mode::Described.into(), bytes.clone()));
            decode(&Buffer::from_bytes(Pmix, Mode::Described.into(), bytes));
        }
    }
    for document in Document::parse(file).unwrap_or_default() {
        let outcome = match document.dialect.unwrap_or_default() {
            Dialect::Opal => document.pack::<Opal>(Mode::Described).map(|buffer| decode(&buffer)),
            Dialect::Pmix => document.pack::<Pmix>(Mode::Described).map(|buffer| decode(&buffer)),
            Dialect::PmixV3 => document.pack::<PmixV3>(Mode::Described).map(|buffer| decode(&buffer)),
        };
        assert_ne!(outcome, Ok(false), "what was encoded does not decode");
    }
});

/// Shows the buffer in every way, and says whether it decoded.
fn decode<D: Speech>(buffer: &Buffer<D>) -> bool {
    let reading = Reading::of(buffer.clone(), None);
    let mut shown = Vec::new();
    for with_bytes in [false, true] {
        listing::write(&mut shown, paint::Painter::default(), &reading, with_bytes).unwrap();
    }
    let json = to_json(&reading);
    shown.extend(&json);
    assert!(
        !str::from_utf8(&shown)
            .unwrap()
            .contains(|c| c != '\n' && text::is_unsafe(c))
    );
    if let Some(error) = &reading.fault {
        diagnosis::explain(
            error,
            buffer.as_bytes(),
            &diagnosis::likely_cause(error, buffer, false),
            Env::Shown,
        );
        return false;
    }
    let again = Document::parse(&json).unwrap()[0]
        .pack::<D>(Mode::Described)
        .unwrap();
    assert_eq!(
        str::from_utf8(&to_json(&Reading::of(again, None))),
        str::from_utf8(&json)
    );
    true
}

fn to_json<D: Speech>(reading: &Reading<D>) -> Vec<u8> {
    let mut json = Vec::new();
    json::write_line(&mut json, &Document::of(reading, Default::default(), None)).unwrap();
    json
}

/// Each described vector, and its JSON.
fn seed_with_vectors() {
    fn add<D: Speech>(vectors: &str) {
        seed(vectors.lines().flat_map(|line| {
            let vector: serde_json::Value = serde_json::from_str(line).unwrap();
            let bytes = form::hex::read_digits(vector["described"].as_str().unwrap()).unwrap();
            let buffer = Buffer::from_bytes(D::default(), Mode::Described.into(), bytes.clone());
            [bytes, to_json(&Reading::of(buffer, None))]
        }));
    }
    add::<Opal>(include_str!("../../../tests/data/vectors/opal.jsonl"));
    add::<Pmix>(include_str!("../../../tests/data/vectors/pmix.jsonl"));
    add::<PmixV3>(include_str!(
        "../../../tests/data/vectors/pmix-v3-fixed.jsonl"
    ));
}
