//! Any file into `dss decode` in every form, and into `dss encode`. Whatever decodes must go
//! through its JSON to a buffer that has the same JSON.

#![no_main]
#![allow(
    dead_code,
    unused_imports,
    reason = "the command has no library, so its modules are included whole"
)]

#[path = "../../../cli/src/buffer/mod.rs"]
mod buffer;
#[path = "../../../cli/src/form/mod.rs"]
mod form;
#[path = "../../../cli/src/json.rs"]
mod json;
#[path = "../../../cli/src/paint.rs"]
mod paint;
#[path = "../../../cli/src/text.rs"]
mod text;
#[path = "../../../cli/src/tree/mod.rs"]
mod tree;

use std::path::Path;
use std::{env, fs};

use buffer::document::Document;
use buffer::{Dialect, Mode, Reading, Speech, diagnosis, listing};
use form::Form;
use opal_dss::{Buffer, Opal, Pmix};

libfuzzer_sys::fuzz_target!(init: write_seeds(), |file: &[u8]| {
    for form in Form::candidates(file) {
        // A `*` line can stand for megabytes, which would only slow the search.
        if let Some(bytes) = form.read(file).ok().filter(|bytes| bytes.len() < 1 << 16) {
            decode(&Buffer::from_bytes(Opal, Mode::Described.into(), bytes.clone()));
            decode(&Buffer::from_bytes(Pmix, Mode::Described.into(), bytes));
        }
    }
    if let Ok(document) = Document::parse(file) {
        let outcome = match document.dialect.unwrap_or_default() {
            Dialect::Opal => document.pack::<Opal>(Mode::Described).map(|buffer| decode(&buffer)),
            Dialect::Pmix => document.pack::<Pmix>(Mode::Described).map(|buffer| decode(&buffer)),
        };
        assert_ne!(outcome, Ok(false), "what was encoded does not decode");
    }
});

/// Shows the buffer in every way, and says whether it decoded.
fn decode<D: Speech>(buffer: &Buffer<D>) -> bool {
    let reading = Reading::of(buffer.reader(), None);
    let mut shown = Vec::new();
    for with_bytes in [false, true] {
        listing::write(
            &mut shown,
            paint::Painter::default(),
            buffer,
            &reading,
            with_bytes,
        )
        .unwrap();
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
        );
        return false;
    }
    let again = Document::parse(&json)
        .unwrap()
        .pack::<D>(Mode::Described)
        .unwrap();
    assert_eq!(
        str::from_utf8(&to_json(&Reading::of(again.reader(), None))),
        str::from_utf8(&json)
    );
    true
}

fn to_json<D: Speech>(reading: &Reading<D>) -> Vec<u8> {
    let mut json = Vec::new();
    json::write_line(&mut json, &Document::of(reading, Mode::Described, None)).unwrap();
    json
}

/// Each described vector, and its JSON.
fn write_seeds() {
    fn write<D: Speech>(corpus: &Path, vectors: &str) {
        for (index, line) in vectors.lines().enumerate() {
            let vector: serde_json::Value = serde_json::from_str(line).unwrap();
            let bytes = form::hex::read_digits(vector["described"].as_str().unwrap()).unwrap();
            let buffer = Buffer::from_bytes(D::default(), Mode::Described.into(), bytes);
            let path = corpus.join(format!("{}-{index}", D::NAME));
            fs::write(&path, buffer.as_bytes()).unwrap();
            fs::write(
                path.with_extension("json"),
                to_json(&Reading::of(buffer.reader(), None)),
            )
            .unwrap();
        }
    }
    if let Some(corpus) = env::var_os("SEED_CORPUS") {
        write::<Opal>(
            corpus.as_ref(),
            include_str!("../../../tests/data/vectors/opal.jsonl"),
        );
        write::<Pmix>(
            corpus.as_ref(),
            include_str!("../../../tests/data/vectors/pmix.jsonl"),
        );
    }
}
