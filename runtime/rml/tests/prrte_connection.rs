//! Open MPI 5: URIs, versions, frame headers, and connections on loopback.

use std::net::{TcpListener, TcpStream};
use std::thread;

use opal_dss::pmix::Proc;
use opal_dss::{Bytes, Mode};
use opal_rml::frame::Decoder;
use opal_rml::prrte::message::{Command, Message};
use opal_rml::prrte::{self, Frame, Tag, Uri};
use opal_rml::{Error, Options, Version};

const LATEST: &str = "3.0.14";

fn version(text: &str) -> Version {
    text.parse().unwrap()
}

fn daemon(rank: u32) -> Proc {
    Proc::new("prterun-head-7@0", rank)
}

#[test]
fn uris() {
    let uri: Uri = "a.b-1@0.2;tcp://10.0.0.1,10.0.1.1:5,6:24,8;tcp6://[::1]:7:64\n"
        .parse()
        .unwrap();
    assert_eq!(uri.name(), &Proc::new("a.b-1@0", 2));
    let addresses = Vec::from_iter(uri.addresses().iter().map(ToString::to_string));
    assert_eq!(
        addresses,
        [
            "10.0.0.1:5",
            "10.0.0.1:6",
            "10.0.1.1:5",
            "10.0.1.1:6",
            "[::1]:7"
        ]
    );
    for &address in uri.addresses() {
        let made = Uri::new(daemon(1), address, 24);
        assert_eq!(made.to_string().parse::<Uri>().unwrap(), made);
    }
    for (text, cause) in [
        ("a@0;tcp://10.0.0.1:5:24", "NSPACE.RANK"),
        ("a@0.0;tcp://10.0.0.1:5", "MASKBITS"),
        ("a@0.0;tcp4://10.0.0.1:5", "PMIx listener"),
    ] {
        assert!(
            text.parse::<Uri>().unwrap_err().to_string().contains(cause),
            "{text}"
        );
    }
}

#[test]
fn versions() {
    assert_eq!(version("3.0.2a1").to_string(), "3.0.2a1");
    for bad in [
        "",
        "3.1",
        "v3.1.4",
        "3.1.4 ",
        "3.1.x",
        &format!("3.1.4{}", "a".repeat(60)),
    ] {
        assert!(
            matches!(bad.parse::<Version>(), Err(Error::BadText { .. })),
            "{bad}"
        );
    }
}

#[test]
fn a_name_has_to_fit_its_field() {
    let frame =
        |nspace: String| Frame::message(Proc::new(nspace, 1), daemon(0), Tag::PLM, Bytes::new());
    let mut wire = Vec::new();
    for nspace in ["a".repeat(256), "a\0b".into()] {
        assert!(matches!(
            frame(nspace).encode(&mut wire),
            Err(Error::BadText { .. })
        ));
    }
    frame("a".repeat(255)).encode(&mut wire).unwrap();
    assert_eq!(wire.len(), prrte::Header::LEN);

    wire[255] = b'a';
    let mut decoder = Decoder::<prrte::Frame>::new();
    decoder.push(&wire);
    assert!(matches!(decoder.next_frame(), Err(Error::BadFrame { .. })));
}

/// Connects daemon 1 to a listener that calls itself `name` and speaks `release`, and has it echo a frame.
fn echo(name: Proc, release: &str) -> Result<(), Error> {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let uri = Uri::new(daemon(0), listener.local_addr().unwrap(), 8);
    let theirs = Options::default().with_version(version(release));
    thread::spawn(move || {
        let mut connection = prrte::accept(name, listener.accept()?.0, theirs)?;
        assert_eq!(connection.peer(), daemon(1));
        let frame = connection.receive()?;
        connection.send(&frame)
    });
    let mut connection = prrte::connect(
        daemon(1),
        &uri,
        Options::default().with_version(version(LATEST)),
    )?;
    let order = Message::Command(Command::Exit);
    let frame = order.to_frame(daemon(1), daemon(0), version(LATEST), Mode::Plain)?;
    connection.send(&frame)?;
    assert_eq!(connection.receive()?, frame);
    Ok(())
}

#[test]
fn a_connection_needs_the_right_daemon_and_the_same_version() {
    echo(daemon(0), LATEST).unwrap();
    assert!(matches!(
        echo(daemon(2), LATEST),
        Err(Error::WrongPeer { .. })
    ));
    assert!(matches!(
        echo(daemon(0), "3.0.13"),
        Err(Error::Version { .. })
    ));
}

#[test]
fn no_connection_is_made_to_a_newer_release() {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = listener.local_addr().unwrap();
    let options = Options::default().with_version(version("5.0.0a1"));
    let stream = TcpStream::connect(address).unwrap();
    for outcome in [
        prrte::connect(daemon(1), &Uri::new(daemon(0), address, 8), options),
        prrte::accept(daemon(0), stream, options),
    ] {
        assert!(matches!(outcome, Err(Error::NewerVersion { .. })));
    }
}
