//! Files of several buffers: streams of frames, and journals of sealed buffers.

use opal_dss::{Buffer, Mode, Pmix, seal};

use crate::run::dss_on;

fn buffers() -> [Buffer; 3] {
    ["first", "second", "third"].map(|word| {
        let mut buffer = Buffer::described();
        buffer.pack(word).unwrap();
        buffer
    })
}

fn stream() -> Vec<u8> {
    let mut stream = Vec::new();
    for buffer in buffers() {
        buffer.write_to(&mut stream, 100).unwrap();
    }
    stream
}

fn journal() -> Vec<u8> {
    buffers().iter().flat_map(seal::to_bytes).collect()
}

fn lines() -> String {
    buffers()
        .map(|buffer| seal::to_text(&buffer) + "\n")
        .concat()
}

#[test]
fn each_frame_is_shown_with_its_place() {
    let shown = "\
frame 1, at byte 0: opal buffer, described, 16 bytes
string: \"first\"
frame 2, at byte 20: opal buffer, described, 17 bytes
string: \"second\"
frame 3, at byte 41: opal buffer, described, 16 bytes
string: \"third\"
";
    assert_eq!(dss_on("decode --frames", stream()).ok().text(), shown);
    assert_eq!(
        dss_on("decode --frames", hex::encode(stream())).ok().text(),
        shown
    );
    for arguments in ["decode", "decode --types string"] {
        assert!(dss_on(arguments, stream()).stderr.contains("--frames"));
    }
}

#[test]
fn a_fault_names_its_frame() {
    let cut = dss_on("decode --frames", &stream()[..50]);
    let cut = cut.fails(1, "frame 3, at byte 41: the stream ended inside a frame");
    assert!(cut.text().ends_with("\"second\"\n"));

    let mut damaged = stream();
    damaged[40] = 1;
    dss_on("decode --frames", damaged)
        .fails(1, "in frame 2, at byte 20")
        .fails(1, "no final NUL");
}

#[test]
fn sealed_buffers_need_no_flag() {
    let shown = dss_on("decode", journal()).ok();
    assert!(
        shown
            .text()
            .ends_with("sealed buffer 3: opal buffer, described, 16 bytes\nstring: \"third\"\n")
    );
    let wrapped = lines().replace('\n', "\r\n\r\n").replace("Gg", "G\ng");
    for text in [lines(), wrapped] {
        assert_eq!(dss_on("decode", text), shown);
    }

    let mut pmix = Buffer::new(Pmix, Mode::Described);
    pmix.pack(&7u8).unwrap();
    let shown = dss_on("decode", seal::to_bytes(&pmix).repeat(2)).ok();
    assert!(shown.text().contains("sealed buffer 2: pmix buffer"));
}

#[test]
fn a_torn_journal_is_told_from_a_damaged_one() {
    let torn =
        dss_on("decode", &journal()[..120]).fails(1, "at byte 89, was not written to its end");
    assert!(torn.text().ends_with("\"second\"\n"));
    for (at, cause) in [
        (30, "sealed buffer 1: at byte 0"),
        (80, "sealed buffer 2: at byte 44"),
    ] {
        let mut damaged = journal();
        damaged[at] ^= 1;
        dss_on("decode", damaged)
            .fails(1, cause)
            .fails(1, "have been altered");
    }
}

#[test]
fn the_json_of_several_buffers_encodes_to_the_same_file() {
    for (arguments, file) in [
        ("--frames", stream()),
        ("", journal()),
        ("", lines().into()),
    ] {
        let json = dss_on(&format!("decode --json {arguments}"), &file).ok();
        assert_eq!(dss_on("encode", &json.stdout).ok().stdout, file);
    }
    let bare = dss_on("decode --json", buffers()[0].as_bytes()).ok();
    let refused = dss_on("encode", bare.stdout.repeat(2)).fails(1, "would run together");
    assert!(refused.stdout.is_empty());
}
