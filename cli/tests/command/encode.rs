//! Edited JSON.

use opal_dss::{Buffer, Mode, Pmix, seal};
use serde_json::{Value, json};

use crate::run::{dss_on, unhex};
use crate::vectors::Vector;

fn job() -> Value {
    Vector::named("opal", "job_one_app")
        .decode("plain", "--json")
        .ok()
        .json()
}

#[test]
fn an_edit_reaches_the_library() {
    let mut document = job();
    let app = &mut document["calls"][0]["values"][0]["apps"][0];
    app["argv"].as_array_mut().unwrap().push("--verbose".into());
    app["cwd"] = Value::Null;
    let bytes = dss_on("encode", document.to_string()).ok().stdout;
    let job: opal_dss::opal::Job = opal_dss::Reader::plain(&bytes).unpack().unwrap();
    assert_eq!(
        job.apps[0].argv.iter().last().unwrap().as_bytes(),
        b"--verbose"
    );
    assert!(job.apps[0].cwd.is_null());
}

#[test]
fn json_as_windows_saves_it() {
    let expected = Vector::named("opal", "job_one_app").bytes("plain");
    let text = format!("\u{feff}{:#}\n", job()).replace('\n', "\r\n");
    assert_eq!(dss_on("encode", &text).ok().stdout, expected);
    let wide: Vec<u8> = text.encode_utf16().flat_map(u16::to_le_bytes).collect();
    assert_eq!(dss_on("encode", wide).ok().stdout, expected);
    dss_on(
        "encode",
        b"{\"calls\": [\n{\"type\": \"string\", \"values\": [\"caf\xe9\"]}]}",
    )
    .fails(1, "line 2 is not UTF-8");
}

#[test]
fn flags_override_the_document_and_defaults_fill_in() {
    let document = json!({"calls": [{"type": "int32", "values": [300]}]}).to_string();
    assert_eq!(
        dss_on("encode", &document).ok().stdout,
        unhex("00000001 0000012c")
    );
    assert_eq!(
        dss_on("encode --dialect pmix --mode described", &document)
            .ok()
            .stdout,
        unhex("09 02 09 d804")
    );
}

#[test]
fn a_bad_edit_is_named_and_nothing_is_written() {
    for (call, cause) in [
        (
            r#""type": "uint8", "values": [1, 256]"#,
            "calls[1]: uint8[1]: 256 does not fit",
        ),
        (
            r#""type": "uint64", "values": [18446744073709551616]"#,
            "expected an integer",
        ),
        (
            r#""type": "int32", "values": ["1"]"#,
            "expected an integer, found a string",
        ),
        (r#""type": "string", "values": ["a\u0000b"]"#, "NUL"),
        (
            r#""type": "byte_object", "values": [{"hex": "abc"}]"#,
            "odd number",
        ),
        (
            r#""type": "name", "values": [{"jobid": 1}]"#,
            "vpid: the field is missing",
        ),
        (
            r#""type": "name", "values": [{"jobid": 1, "vpid": 2, "rank": 3}]"#,
            "no field \"rank\"",
        ),
        (
            r#""type": "name", "values": [{"jobid": 1, "vpid": 2, "vpid": 3}]"#,
            "given twice",
        ),
        (r#""type": "info", "values": []"#, "no type \"info\""),
        (r#""type": "int32", "value": [1]"#, "unknown field `value`"),
        (r#""type": "int32", "values": [1,]"#, "line 1 column"),
    ] {
        let document =
            format!(r#"{{"calls": [{{"type": "bool", "values": [true]}}, {{{call}}}]}}"#);
        assert!(dss_on("encode", document).fails(1, cause).stdout.is_empty());
    }
    dss_on("encode", "").fails(1, "bad JSON");
    dss_on(
        "encode",
        format!(
            r#"{{"calls": [{{"type": "int", "values": {}"#,
            "[".repeat(100_000)
        ),
    )
    .fails(1, "nested");
}

#[test]
fn the_deepest_buffer_that_decodes_also_encodes() {
    // A data array of one info, whose value is a data array of one info, and so on.
    let nested = |depth| {
        unhex(&format!(
            "09 02 27 {} 00 00",
            "18 01 046b00 00 27".repeat(depth)
        ))
    };
    let depth = (1..)
        .take_while(|&depth| dss_on("decode --dialect pmix", nested(depth)).status == 0)
        .last()
        .unwrap();
    dss_on("decode --dialect pmix", nested(depth + 1)).fails(1, "depth limit");
    let json = dss_on("decode --dialect pmix --json", nested(depth))
        .ok()
        .stdout;
    assert_eq!(dss_on("encode", json).ok().stdout, nested(depth));
}

#[test]
fn a_sealed_file_comes_back_sealed_in_its_form() {
    let [described, plain] = [Mode::Described, Mode::Plain].map(|mode| {
        let mut buffer = Buffer::new(Pmix, mode);
        buffer.pack("saved state").unwrap();
        buffer
    });
    let as_text: fn(&Buffer<Pmix>) -> Vec<u8> = |buffer| seal::to_text(buffer).into();
    for (form, sealed) in [("text", as_text), ("binary", seal::to_bytes)] {
        let mut document = dss_on("decode --json", sealed(&described)).ok().json();
        let encode = |command, document: &Value| dss_on(command, document.to_string()).ok().stdout;
        assert_eq!(encode("encode", &document), sealed(&described));
        assert_eq!(encode("encode --mode plain", &document), sealed(&plain));
        assert_eq!(
            document.as_object_mut().unwrap().remove("sealed").unwrap(),
            form
        );
        assert_eq!(encode("encode", &document), described.as_bytes());
    }
}

#[test]
fn floats_keep_every_bit() {
    let mut buffer = Buffer::described();
    buffer
        .pack_slice(&[0.1f32, 1e-9, 7.038531e-26, f32::MAX])
        .unwrap();
    buffer.pack_slice(&[0.5, 1e-9, 0.1 + 0.2, 5e-324]).unwrap();
    let document = dss_on("decode --json", buffer.as_bytes()).ok().json();
    assert_eq!(document["calls"][0]["values"][1], json!(1e-9));
    assert_eq!(
        dss_on("encode", document.to_string()).ok().stdout,
        buffer.as_bytes()
    );
    let listing = String::from_utf8(dss_on("decode", buffer.as_bytes()).ok().stdout).unwrap();
    for text in ["0.100000", "0.000000001", "0.30000000000000004"] {
        assert!(listing.contains(text), "{listing}");
    }
}

#[test]
fn a_nested_buffer_is_not_left_in_the_other_mode() {
    let document = |hex| {
        json!({"mode": "plain", "calls": [{"type": "buffer", "values": [{"hex": hex}]}]})
            .to_string()
    };
    dss_on("encode --mode plain", document("000000010000002a")).ok();
    dss_on("encode --mode described", document("")).ok();
    dss_on("encode --mode described", document("000000010000002a")).fails(1, "nested buffer");
}

#[test]
fn json_that_leaves_out_what_release_0_1_assumed() {
    let xml = r#"<info name="hwlocVersion" value="2.13.0"/>"#;
    let document = json!({"dialect": "pmix", "mode": "described", "calls": [
        {"type": "topo", "values": [{"xml": xml, "support": {"hex": "02".repeat(32)}}]},
        {"type": "data_array", "values": [{"undef": 3}]},
    ]});
    let bytes = dss_on("encode", document.to_string()).ok().stdout;
    dss_on("decode --dialect pmix", &bytes).fails(1, "--untyped-array sized");
    let read = dss_on("decode --dialect pmix --untyped-array sized --json", &bytes)
        .ok()
        .json();
    assert_eq!(read["calls"], document["calls"]);
}
