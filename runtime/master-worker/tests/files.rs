//! Inputs, outputs and their logical names.

mod common;

use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;
use std::os::unix::fs::MetadataExt;
use std::{fs, thread};

use common::*;
use master_worker::{FileName, Master, Output, Remote, Source, UnitId};
use opal_dss::Buffer;

const ESCAPES: [&str; 8] = ["", ".", "..", "../x", "/x", "a/b", "a\\b", "x/"];

#[test]
fn inputs_are_copied_linked_or_moved() {
    let site = Site::new();
    let master = site.open();
    let id = master
        .create(shell("cat a b c >all; echo spoiled >b"))
        .unwrap();
    let [a, b, c] = ["1", "2", "3"].map(|name| site.file(name, name));
    master.add_input(id, "a", Source::Copy(a.clone())).unwrap();
    master.add_input(id, "b", Source::Link(b.clone())).unwrap();
    master.add_input(id, "c", Source::Move(c.clone())).unwrap();
    master.add_output(id, "all", Output::Required).unwrap();
    fs::write(&a, "changed").unwrap();
    assert_eq!(b.metadata().unwrap().nlink(), 2);
    assert!(!c.exists());

    master.submit(id).unwrap();
    assert_eq!(read(outcome(&master, id).output("all").unwrap()), "123");
    master.destroy(id).unwrap();
    assert_eq!(read(b), "2");
}

#[test]
fn binary_files_of_any_size_come_back_unchanged() {
    let site = Site::new();
    let master = site.open();
    for size in [0, 20 << 20] {
        let mut data = vec![0; size];
        fastrand::fill(&mut data);
        let id = master.create(shell("mv in out")).unwrap();
        master
            .add_input(id, "in", Source::Move(site.file("data", &data)))
            .unwrap();
        master.add_output(id, "out", Output::Required).unwrap();
        master.submit(id).unwrap();
        assert!(fs::read(outcome(&master, id).output("out").unwrap()).unwrap() == data);
    }
}

#[test]
fn a_refused_input_changes_nothing() {
    let site = Site::new();
    let master = site.open();
    let id = master.create(checkpointing()).unwrap();
    let file = site.file("file", "data");
    master
        .add_input(id, "in", Source::Copy(file.clone()))
        .unwrap();
    master.add_output(id, "out", Output::Required).unwrap();
    let before = master.unit(id).unwrap();

    let long = "x".repeat(256);
    let escapes = ESCAPES
        .into_iter()
        .chain(["a\0b"])
        .map(|name| (name, "not a plain file name"));
    let taken = ["in", "out", "saved"].map(|name| (name, "already has a file"));
    for (name, cause) in escapes
        .chain(taken)
        .chain([(FileName::LOG, "reserved"), (&long, "255")])
    {
        assert_refused(
            master.add_input(id, name, Source::Move(file.clone())),
            cause,
        );
        assert_refused(master.add_output(id, name, Output::Optional), cause);
    }
    assert_refused(
        master.add_input(id, "x", Source::Copy(site.path("no"))),
        "no: No such file",
    );
    assert_refused(
        master.add_input(id, "x", Source::Move(site.path(""))),
        "not a regular file",
    );
    assert_eq!(
        (master.unit(id).unwrap(), read(file).as_str()),
        (before, "data")
    );
}

#[test]
fn a_name_is_checked_when_it_is_unpacked() {
    let unpack = |name: &str| {
        let mut buffer = Buffer::described();
        buffer.pack(name).unwrap();
        buffer.unpack::<FileName>()
    };
    assert_eq!(unpack("..a").unwrap().as_str(), "..a");
    for name in ESCAPES {
        assert_says(unpack(name).unwrap_err(), "not a plain file name");
    }
}

#[test]
fn a_missing_output_fails_a_unit_only_if_it_is_required_and_the_program_succeeded() {
    let site = Site::new();
    let master = site.open();
    let run = |script, output| {
        let id = master.create(shell(script)).unwrap();
        master.add_output(id, "out", output).unwrap();
        master.submit(id).map(|()| id).unwrap()
    };
    assert_says(
        failure(&master, run("true", Output::Required)),
        "did not write its output out",
    );
    assert_eq!(
        outcome(&master, run("exit 2", Output::Required)).exit_code,
        2
    );
    let result = outcome(&master, run("touch undeclared", Output::Optional));
    assert_eq!(
        ["out", "undeclared", "../unit.dss"].map(|name| result.output(name)),
        [None, None, None]
    );
}

#[test]
fn a_link_does_not_bring_back_a_file_from_outside() {
    let site = Site::new();
    let master = site.open();
    let outside = site.file("outside", "private");
    for name in ["out", "../subresults/part", "../outbox/1"] {
        let id = master
            .create(shell(&format!("ln -s '{}' {name}", outside.display())))
            .unwrap();
        master.add_output(id, "out", Output::Optional).unwrap();
        master.submit(id).unwrap();
        assert_says(failure(&master, id), "not a regular file");
    }
}

/// Submits a unit that prints its one input.
fn cat(master: &Master, source: Source, keep: bool) -> UnitId {
    let id = master.create(shell("cat in; echo spoiled >in")).unwrap();
    let add = if keep {
        Master::add_kept_input
    } else {
        Master::add_input
    };
    add(master, id, "in", source).unwrap();
    master.submit(id).map(|()| id).unwrap()
}

#[test]
fn kept_inputs_are_told_apart_by_content() {
    let site = Site::new();
    let master = site.open();
    for text in ["one", "one", "two", "one"] {
        assert_eq!(
            stdout(
                &master,
                cat(&master, Source::Copy(site.file("f", text)), true)
            ),
            text
        );
    }
}

/// Serves `abc` on loopback: once with 200, and with 404 from then on.
fn serve_once() -> Remote {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("http://{}/abc", listener.local_addr().unwrap());
    thread::spawn(move || {
        for (index, stream) in listener.incoming().enumerate() {
            let mut stream = stream.unwrap();
            BufReader::new(&stream)
                .lines()
                .find(|line| line.as_ref().unwrap().is_empty());
            let status = if index == 0 {
                "200 OK"
            } else {
                "404 Not Found"
            };
            let reply = format!("HTTP/1.1 {status}\r\nContent-Length: 3\r\n\r\nabc");
            stream.write_all(reply.as_bytes()).unwrap();
        }
    });
    Remote::new(url, 0x9001_5098_3cd2_4fb0_d696_3f7d_28e1_7f72, 3)
}

#[test]
fn a_remote_input_is_downloaded_each_time_unless_it_is_kept() {
    let site = Site::new();
    let master = site.open();
    let source = Source::Remote(serve_once());
    assert_eq!(stdout(&master, cat(&master, source.clone(), false)), "abc");
    assert_says(failure(&master, cat(&master, source, false)), "404");

    let source = Source::Remote(serve_once());
    assert_eq!(stdout(&master, cat(&master, source.clone(), true)), "abc");
    assert_eq!(stdout(&master, cat(&master, source, true)), "abc");
}

#[test]
fn a_remote_input_is_checked() {
    let site = Site::new();
    let master = site.open();
    for (remote, cause) in [
        (
            Remote {
                md5: 1,
                ..serve_once()
            },
            "has MD5 900150983cd24fb0d6963f7d28e17f72, not",
        ),
        (
            Remote {
                size: 2,
                ..serve_once()
            },
            "not 2 bytes long",
        ),
        (
            Remote {
                size: 4,
                ..serve_once()
            },
            "not 4 bytes long",
        ),
        (
            Remote {
                size: u64::MAX,
                ..serve_once()
            },
            "longer than",
        ),
        (Remote::new("not a url", 0, 0), "not a url"),
    ] {
        assert_says(
            failure(&master, cat(&master, Source::Remote(remote), false)),
            cause,
        );
    }
}
