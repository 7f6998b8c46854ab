//! A buffer reads the same in every form. The files are the real tools' output.

use crate::run::{Run, dss_fed, dss_on};

const TEXT_FORMS: [&str; 11] = [
    "xxd",
    "xxd-upper-bytes",
    "xxd-skip",
    "xxd-plain",
    "xxd-include",
    "hexdump",
    "od",
    "od-text",
    "od-bare",
    "gdb",
    "base64",
];

fn file(form: &str) -> Vec<u8> {
    std::fs::read(format!("{}/tests/forms/{form}", env!("CARGO_MANIFEST_DIR"))).unwrap()
}

fn text(form: &str) -> String {
    String::from_utf8(file(form)).unwrap()
}

fn decode(content: impl AsRef<[u8]>) -> Run {
    dss_on("decode --json", content)
}

#[test]
fn the_output_of_each_tool_however_it_was_saved() {
    let expected = dss_fed("decode --json -", file("binary")).ok();
    for form in TEXT_FORMS {
        let text = text(form);
        let windows = format!("\u{feff}{}", text.replace('\n', "\r\n"));
        let wide: Vec<u8> = windows.encode_utf16().flat_map(u16::to_le_bytes).collect();
        let quoted = format!("\n    {}\n", text.replace('\n', "\n    "));
        let coloured = text.replace('9', "\x1b[1;31m9\x1b[0m");
        for saved in [
            coloured.as_bytes(),
            text.as_bytes(),
            text.trim_end().as_bytes(),
            windows.as_bytes(),
            &wide,
            quoted.as_bytes(),
        ] {
            assert_eq!(decode(saved), expected, "{form}");
        }
    }
}

#[test]
fn the_dumps_and_literals_of_debuggers_tracers_and_languages() {
    let expected =
        decode(b"\x09\0\0\0\x01\x03\0\0\0\x08node001\0\x09\0\0\0\x01\x0f\0\0\0\0\0\0\0*").ok();
    let forms = "gdb-pd gdb-px lldb py-repr rust-dec rust-x strace-dump strace tcpdump-x wireshark-noascii wireshark xxd-i";
    for form in forms.split(' ') {
        let text = text(&format!("short/{form}"));
        for saved in [
            format!("\u{feff}{}", text.replace('\n', "\r\n")),
            format!("\n  {text}\n\n"),
            format!("```\n{text}\n```\n"),
            text,
        ] {
            assert_eq!(decode(saved), expected, "{form}");
        }
    }
}

#[test]
fn the_corners_of_rows_lists_and_strings() {
    let bytes = |typed: &str| {
        let run = dss_on("decode --json --mode plain --types byte", typed).fails(0, "");
        run.json()["calls"][0]["values"]["hex"]
            .as_str()
            .unwrap()
            .to_owned()
    };
    for (typed, expected) in [
        ("0000   00 00 00 01 2a", "2a"),
        (
            "00000000: 0000 0004  ....\n00000004: 6162 6364  abcd",
            "61626364",
        ),
        ("0000  00 00 00 02  ....\n0004  36 31  61", "3631"),
        (
            "0000   00 00 00 05 61 62 63 64  65   ....abcd e",
            "6162636465",
        ),
        ("[0, 0, 0, 1, 5]", "05"),
        ("[0 0 0 2 200 7]", "c807"),
        ("new byte[] {0, 0, 0, 2, -1, 127};", "ff7f"),
        (
            "let b: [u8; 5] = [\n  0, 0, 0, 1, // a count, big-endian\n  200,\n];",
            "c8",
        ),
        (
            "(gdb) p *b@9\n$1 = {0, 0, 0, 5, 7 <repeats 5 times>}",
            "0707070707",
        ),
        (
            r"$2 = {0 '\000', 0 '\000', 0 '\000', 3 '\003', 44 ',', 125 '}', 39 '\''}",
            "2c7d27",
        ),
        (
            r#"$3 = "\000\000\000\f", 'a' <repeats 11 times>, "\"""#,
            "616161616161616161616122",
        ),
        (r#"write(3, "\0\0\0\2\0001", 6) = 6"#, "0031"),
        (r#"b"\0\0\0\x02\01""#, "0031"),
        (r"bytearray(b'\x00\x00\x00\x02\\\'')", "5c27"),
    ] {
        assert_eq!(bytes(typed), expected, "{typed}");
    }
}

#[test]
fn a_list_that_can_be_decimal_or_hex_is_refused_with_both_readings() {
    let list = "[0, 0, 0, 1, 0, 0, 0, 42]";
    for options in ["", "--json", "--hex"] {
        let refusal = dss_on(&format!("decode --types int32 {options}"), list)
            .fails(1, "--form literal gives int32: 42\n")
            .fails(1, "--form hex gives int32: 66\n");
        assert_eq!(refusal.text(), "");
    }
    let decimal = dss_on("decode --types int32 --form literal", list).ok();
    assert!(decimal.text().ends_with("int32: 42\n"));
    // Both readings are true.
    dss_on("decode --types bool", "[0, 0, 0, 1, 7, 10]").ok();
    assert!(
        dss_on("decode --types int32 --form hex", list)
            .ok()
            .text()
            .ends_with("int32: 66\n")
    );
    dss_on("decode --types int32", "[0, 0, 0, 1, 0, 0, 0, 5]").ok();
    dss_on("decode --types int32,int32", list).fails(1, "was read as a literal");
}

#[test]
fn the_names_of_single_tools_are_forms_too() {
    for form in ["xxd", "hexdump", "gdb"] {
        assert_eq!(
            dss_on(&format!("decode --json --form {form}"), file(form)).ok(),
            decode(file("binary"))
        );
    }
}

#[test]
fn hex_and_base64_as_people_type_them() {
    let expected = decode(b"\x09\0\0\0\x01\x0e\xfb\xff\xfe\xab").ok();
    for typed in [
        "09000000010efbfffeab",
        "09 00000001 0E FBFFFEAB\n",
        "0 90 000\t0001\n0efb f ffeab",
        "09:00:00:00:01:0e:fb:ff:fe:ab",
        "0x09000000010efbfffeab",
        "{0x9, 0x0, 0x0, 0x0, 0x1, 0xe, 0xfb, 0xff, 0xfe, 0xab};",
        r#""\x09\x00\x00\x00\x01\x0e\xfb\xff\xfe\xab""#,
        "09 00000001  # one value\n0e fbfffeab  # uint32",
        "CQAAAAEO+//+qw==",
        "CQAAAAEO-__-qw",
    ] {
        assert_eq!(decode(typed), expected, "{typed}");
    }
}

#[test]
fn spaced_hex_is_not_taken_for_a_dump() {
    for typed in ["00000000 09", "00000000 09\n00000000"] {
        let types = if typed.contains('\n') {
            "int,string"
        } else {
            "int"
        };
        let run = dss_on(&format!("decode --types {types}"), typed).fails(0, "");
        assert!(run.text().contains("int: []"), "{typed}");
    }
}

#[test]
fn a_file_in_two_forms_at_once_is_read_as_the_one_that_decodes() {
    // Two empty calls in base64, and a PMIx call of sixteen printable bytes.
    assert!(
        dss_on("decode --types int32,int32,int32", "AAAAAAAAAAAAAAAA")
            .fails(0, "only as base64")
            .text()
            .contains("12 bytes")
    );
    let (options, printable) = ("decode --dialect pmix --types uint8", " 0123456789abcdef");
    let guessed = dss_on(options, printable).fails(0, "only as binary");
    assert_eq!(
        dss_on(&format!("{options} --form binary"), printable)
            .ok()
            .stdout,
        guessed.stdout
    );
    dss_on(&format!("{options} --form hex"), printable).fails(1, "");
}

#[test]
fn a_spoilt_dump_is_refused_with_its_line() {
    let without_line = |form, index| {
        let text = text(form);
        let lines = text.lines().enumerate().filter(|&(at, _)| at != index);
        lines
            .map(|(_, line)| format!("{line}\n"))
            .collect::<String>()
    };
    for (content, cause) in [
        (
            without_line("xxd", 1),
            "line 2: the offset is 0x20 where 0x10 was due",
        ),
        (without_line("hexdump", 1), "line 2: the offset"),
        (without_line("gdb", 2), "line 3: the offset"),
        (
            "09 00000001 09\n000000 2g".into(),
            "line 2: 'g' is not a hex digit",
        ),
        ("09 00000001 09 0000002".into(), "odd number of hex digits"),
        ("0x4010 <buffer>:\t0x00000009\t0x00000901".into(), "x/Nxb"),
        (
            "0000000 0009 0000 0901 0000 2a00\n000000a".into(),
            "hexdump -C",
        ),
        ("00000000  09  |.|\n*\nffffffff".into(), "64 MiB"),
        (
            "[9, 0, 0, 300]".into(),
            "\"300\", at index 3, is not a byte",
        ),
        ("$1 = {9, 0, 0, 0...}".into(), "set print elements"),
        (r#""\t\0\0\0"..."#.into(), "-s in strace"),
        (r#""\t\0\q""#.into(), "escape of byte 2"),
        (r"b'\t\x00".into(), "no closing quote"),
        ("{9, 0 <repeats 4000000000 times>}".into(), "64 MiB"),
        ("CQAAAAEO+//+q".into(), "base64 is cut"),
    ] {
        decode(content).fails(1, cause);
    }
}

#[test]
fn a_file_with_no_bytes_is_refused_unless_its_form_is_named() {
    for file in ["", "\n", "\u{feff}\r\n", "# nothing was printed\n"] {
        assert_eq!(decode(file).fails(1, "").text(), "", "{file:?}");
    }
    decode("").fails(1, "it holds no bytes");
    let empty = dss_on("decode --form binary", "").ok();
    assert_eq!(empty.text(), "opal buffer, plain, 0 bytes\n");
}
