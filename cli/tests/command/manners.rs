//! Terminals, pipes and exit statuses.

use std::io::{BufRead, BufReader, Write};
use std::process::{Command, Stdio};

use crate::packets::{self, Style, capture_path, segments_of};
use crate::run::{DSS, dss, dss_on};

const HOSTILE: &[u8; 7] = b"\x1b[\x07\x7f\r\xc2\x9b";

#[track_caller]
fn assert_harmless(output: &str) {
    assert!(
        !output.contains(|c: char| c.is_control() && c != '\n'),
        "{output:?}"
    );
}

#[test]
fn text_in_a_buffer_cannot_drive_the_terminal() {
    let buffer = [b"\x09\0\0\0\x01\x03\0\0\0\x08", &HOSTILE[..], b"\0"].concat();
    for options in ["", "--hex", "--json"] {
        assert_harmless(dss_on(&format!("decode {options}"), &buffer).ok().text());
    }
    let json = dss_on("decode --json", &buffer).stdout;
    assert_eq!(dss_on("encode", json).ok().stdout, buffer);
    assert_harmless(
        &dss_on("encode", r#"{"\u001b[2J": 1}"#)
            .fails(1, "unknown field")
            .stderr,
    );
}

#[test]
fn text_in_a_capture_cannot_drive_the_terminal() {
    let mut segments = segments_of("hostname2.pcap");
    for segment in &mut segments {
        while let Some(at) = segment
            .data
            .windows(7)
            .position(|window| window == b"node001")
        {
            segment.data[at..at + 7].copy_from_slice(HOSTILE);
        }
    }
    for options in ["", "--full", "--json", "--summary", "--summary --json"] {
        let run = dss_on(
            &format!("capture {options}"),
            Style::default().capture(&segments),
        )
        .ok();
        assert!(run.text().contains("1b["), "{options}");
        assert_harmless(run.text());
    }
}

#[test]
fn a_closed_pipe_is_quiet() {
    let capture = capture_path("big-output.pcap");
    for arguments in [
        &["capture", "--full", capture.to_str().unwrap()][..],
        &["route", "--daemons", "4000000000"],
        &["completions", "zsh"],
    ] {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let output = Command::new(DSS)
            .args(arguments)
            .stdout(writer)
            .output()
            .unwrap();
        assert_eq!(
            (output.status.code(), &output.stderr[..]),
            (Some(0), &b""[..]),
            "{arguments:?}"
        );
    }
}

#[cfg(target_os = "linux")]
#[test]
fn a_full_disk_is_an_error() {
    let full = std::fs::File::create("/dev/full").unwrap();
    let output = Command::new(DSS)
        .arg("types")
        .stdout(full)
        .output()
        .unwrap();
    assert_eq!(output.status.code(), Some(1));
    assert!(
        String::from_utf8(output.stderr)
            .unwrap()
            .contains("cannot write the output")
    );
}

#[test]
fn an_unreadable_file_is_named() {
    for command in ["decode", "encode", "capture"] {
        dss(&format!("{command} no-such-file")).fails(1, "cannot read no-such-file");
        dss(&format!("{command} src")).fails(1, "cannot read src");
    }
}

#[test]
fn a_long_capture_shows_progress() {
    let mut file = Vec::new();
    packets::bury(&segments_of("hostname2.pcap"), 130_000_000, 2, &mut file);
    let run = dss_on("capture --json", file);
    assert_eq!(
        (run.status, &*run.stderr, run.json_lines().len()),
        (0, "read 128 MB of 130 (98%)\n", 19)
    );
}

#[test]
fn a_live_capture_is_shown_before_it_ends() {
    let mut child = Command::new(DSS)
        .args(["capture", "--json", "-"])
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()
        .unwrap();
    let mut stdin = child.stdin.take().unwrap();
    stdin
        .write_all(&std::fs::read(capture_path("hostname2.pcap")).unwrap())
        .unwrap();
    let lines = BufReader::new(child.stdout.take().unwrap()).lines();
    assert_eq!(lines.take(19).count(), 19);
    drop(stdin);
    assert!(child.wait().unwrap().success());
}

/// What the command writes to a pseudo-terminal.
#[cfg(target_os = "linux")]
fn on_terminal(arguments: &[&str], environment: &[(&str, &str)], input: &str) -> String {
    use rustix::pty::{OpenptFlags, grantpt, ioctl_tiocgptpeer, openpt, unlockpt};
    use std::io::Read;

    let flags = OpenptFlags::RDWR | OpenptFlags::NOCTTY | OpenptFlags::CLOEXEC;
    let screen = openpt(flags).unwrap();
    grantpt(&screen).and_then(|()| unlockpt(&screen)).unwrap();
    let terminal = ioctl_tiocgptpeer(&screen, flags).unwrap();
    let mut command = Command::new(DSS);
    command
        .args(arguments)
        .env_clear()
        .envs(environment.iter().copied())
        .stdin(Stdio::piped());
    let mut child = command
        .stdout(terminal.try_clone().unwrap())
        .stderr(terminal)
        .spawn()
        .unwrap();
    drop(command);
    child
        .stdin
        .take()
        .unwrap()
        .write_all(input.as_bytes())
        .unwrap();
    let mut shown = Vec::new();
    // Reading ends with an error once the other side is closed.
    std::fs::File::from(screen).read_to_end(&mut shown).ok();
    child.wait().unwrap();
    String::from_utf8(shown).unwrap().replace("\r\n", "\n")
}

#[cfg(target_os = "linux")]
#[test]
fn colour_is_for_terminals_that_want_it() {
    let show =
        |environment| on_terminal(&["decode", "-"], environment, "09 00000001 09 0000002a 09");
    let coloured = show(&[("TERM", "xterm")]);
    assert!(
        coloured.contains("\x1b[36mint32\x1b[0m: 42") && coloured.contains("\x1b[31merror:"),
        "{coloured:?}"
    );
    assert_harmless(&show(&[("TERM", "xterm"), ("NO_COLOR", "1")]));
    assert_harmless(&show(&[("TERM", "dumb")]));
}

#[cfg(target_os = "linux")]
#[test]
fn a_terminal_is_given_hex_for_bytes() {
    let document = r#"{"calls": [{"type": "uint8", "values": [27]}]}"#;
    assert_eq!(
        on_terminal(&["encode", "-"], &[], document),
        "00 00 00 01 1b\n"
    );
}
