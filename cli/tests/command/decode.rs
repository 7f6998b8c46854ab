//! What `dss decode` shows, and how it explains a fault.

use insta::assert_snapshot;
use opal_dss::{Buffer, Mode, Pmix, seal};
use serde_json::json;

use crate::packets::capture_path;
use crate::run::{dss_fed, dss_on};
use crate::vectors::Vector;

#[test]
fn every_opal_type() {
    assert_snapshot!(
        Vector::named("opal", "mixed_every_type")
            .decode("plain", "")
            .ok()
            .text()
    );
}

#[test]
fn a_pmix_message() {
    assert_snapshot!(
        Vector::named("pmix", "mixed_message")
            .decode("described", "")
            .ok()
            .text()
    );
}

#[test]
fn a_prrte_job_as_one_object() {
    let bytes = Vector::named("prrte", "job").bytes("plain");
    assert_snapshot!(
        dss_on("decode --dialect pmix --types prte_job", &bytes)
            .ok()
            .text()
    );
    let json = dss_on("decode --dialect pmix --types prte_job --json", &bytes)
        .ok()
        .stdout;
    assert_eq!(dss_on("encode", json).ok().stdout, bytes);
}

#[test]
fn fields_beside_their_bytes() {
    assert_snapshot!(
        Vector::named("opal", "node_count1")
            .decode("described", "--hex")
            .ok()
            .text()
    );
}

#[test]
fn json_keeps_what_json_tends_to_lose() {
    let buffer = "09 00000001 0f ffffffffffffffff  09 00000001 0a 8000000000000001
        09 00000003 03 00000000 0000000100 00000002e900
        09 00000002 11 000000052d6e616e00 0000000a2d302e30303030303000";
    let run = dss_on("decode --json", buffer).ok();
    let calls = json!([
        {"type": "uint64", "values": [u64::MAX]},
        {"type": "int64", "values": [i64::MIN + 1]},
        {"type": "string", "values": [null, "", {"hex": "e9"}]},
        {"type": "double", "values": ["-nan", -0.0]},
    ]);
    assert_eq!(
        run.json(),
        json!({"dialect": "opal", "mode": "described", "calls": calls})
    );
    assert_eq!(
        dss_on("encode", run.stdout).ok().stdout,
        crate::run::unhex(buffer)
    );
}

#[test]
fn an_unusual_spelling_is_warned_of() {
    let german = "09 00000001 11 00000009 312c353030303030 00";
    let run = dss_on("decode --json", german).fails(0, "usual spelling");
    assert_eq!(run.json()["calls"][0]["values"], json!([1.5]));
}

#[test]
fn a_cut_job_shows_what_came_before() {
    let bytes = Vector::named("opal", "job_one_app").bytes("plain");
    assert_snapshot!(dss_on("decode --types job", &bytes[..100]).transcript());
}

#[test]
fn partial_json_says_so_and_is_not_encoded() {
    let run =
        dss_on("decode --json", "09 00000001 09 0000002a 09 00000001 09 00").fails(1, "cut short");
    assert_eq!(run.json()["calls"][0]["values"], json!([42]));
    assert!(
        dss_on("encode", run.stdout)
            .fails(1, "before a fault")
            .stdout
            .is_empty()
    );
}

#[test]
fn each_fault_has_its_likely_cause() {
    let described = "09 00000001 09 0000002a";
    let plain = "00000001 0000002a";
    for (options, buffer, cause) in [
        (
            "--types int32 --mode plain",
            described,
            "try --mode described",
        ),
        ("--types int32 --mode described", plain, "try --mode plain"),
        (
            "--types uint32",
            described,
            "expected uint32 (type 14), found int32",
        ),
        ("--types int16", plain, "2 bytes are left over"),
        ("--types=", described, "fewer calls"),
        ("--types int32,int32", plain, "more calls"),
        ("--types int32", "", "more calls"),
        ("", "09 00000001 96 00", "a type of its own"),
        ("", "09 02 09 d8 04", "try --dialect pmix"),
        ("--dialect pmix", described, "try --dialect opal"),
        ("--dialect pmix --types int32", plain, "try --dialect opal"),
        ("", "78 9c 4b 04 00 00 62 00 62", "zlib"),
        (
            "--types string",
            "00000001 7fffffff 00",
            "a length in it is damaged",
        ),
    ] {
        dss_on(&format!("decode {options}"), buffer)
            .fails(1, cause)
            .fails(1, "offset:")
            .fails(1, "bytes:");
    }
    dss_on("decode", std::fs::read(capture_path("abort.pcap")).unwrap())
        .fails(1, "try `dss capture`");
}

#[test]
fn a_plain_buffer_needs_types_that_exist() {
    dss_on("decode", "00000001 0000002a").fails(2, "--types");
    dss_on("decode --types strng", "00000000").fails(2, "did you mean string?");
    dss_on("decode --types OPAL_INT32", "00000001 0000002a").ok();
}

#[test]
fn sealed_buffers_say_their_own_dialect_and_mode() {
    let mut buffer = Buffer::new(Pmix, Mode::Described);
    buffer.pack("saved state").unwrap();
    let bare = dss_on("decode --dialect pmix", buffer.as_bytes()).ok();
    let (binary, line) = (seal::to_bytes(&buffer), seal::to_text(&buffer));
    let dumped: String = binary.iter().map(|byte| format!("{byte:02x} ")).collect();
    let wrapped = format!("\u{feff}{}\r\n{}\r\n", &line[..20], &line[20..]);
    for sealed in [
        &binary,
        line.as_bytes(),
        dumped.as_bytes(),
        wrapped.as_bytes(),
    ] {
        assert_eq!(dss_fed("decode -", sealed), bare);
    }
    dss_on("decode --dialect opal", &binary).fails(1, "in the pmix dialect");
    dss_on("decode --mode plain", &binary).fails(1, "is described, not plain");
}

#[test]
fn a_damaged_seal_is_refused_with_the_cause() {
    let mut buffer = Buffer::plain();
    buffer.pack("saved state").unwrap();
    let (mut binary, line) = (seal::to_bytes(&buffer), seal::to_text(&buffer));
    assert!(
        dss_on("decode --types string", &binary)
            .ok()
            .text()
            .contains("saved state")
    );
    dss_on("decode --types string", &binary[..30]).fails(1, "cut short");
    dss_on("decode --types string", &line[..45]).fails(1, "cut short");
    binary[35] ^= 1;
    dss_on("decode --types string", &binary).fails(1, "altered");
}
