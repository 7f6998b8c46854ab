//! The blocking connection, against scripted peers on loopback.

mod support;

use std::io::{Read, Write};
use std::net::{TcpListener, TcpStream};
use std::thread::{self, JoinHandle};
use std::time::Duration;

use opal_dss::opal::RmlTag;
use opal_rml::frame::{Handshake, Kind, NameOrder};
use opal_rml::orte::Uri;
use opal_rml::orte::{self, Frame, Header};
use opal_rml::{Connection, Error, Limits, Options};
use support::daemon;

const SHORT: Option<Duration> = Some(Duration::from_millis(50));
const HELLO_LEN: usize = Header::LEN + 8;

fn listen() -> (TcpListener, Uri) {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let uri = Uri::new(daemon(0), listener.local_addr().unwrap());
    (listener, uri)
}

fn wire(frame: &Frame, order: NameOrder) -> Vec<u8> {
    let mut wire = Vec::new();
    frame.encode(order, &mut wire).unwrap();
    wire
}

fn answer(from: u32, handshake: &Handshake) -> Vec<u8> {
    wire(
        &Frame::handshake(daemon(from), daemon(1), handshake),
        NameOrder::NATIVE,
    )
}

fn message(len: usize) -> Frame {
    Frame::message(daemon(0), daemon(1), RmlTag(2), vec![7; len].into())
}

/// A peer that reads one handshake, writes `bytes`, and hands its socket back.
fn script(bytes: Vec<u8>) -> (Uri, JoinHandle<TcpStream>) {
    let (listener, uri) = listen();
    let peer = thread::spawn(move || {
        let mut stream = listener.accept().unwrap().0;
        stream.read_exact(&mut [0; HELLO_LEN]).unwrap();
        stream.write_all(&bytes).unwrap();
        stream
    });
    (uri, peer)
}

fn connect(uri: &Uri) -> Result<Connection<Frame>, Error> {
    orte::connect(daemon(1), uri, Options::default())
}

/// An accepted connection and its raw far end. The handshake is there before the clock starts.
fn accepted(first: &[u8], options: Options) -> (Result<Connection<Frame>, Error>, TcpStream) {
    let (listener, uri) = listen();
    let mut far = TcpStream::connect(uri.addresses()).unwrap();
    far.write_all(first).unwrap();
    (
        orte::accept(daemon(1), listener.accept().unwrap().0, options),
        far,
    )
}

fn established(options: Options) -> (Connection<Frame>, TcpStream) {
    let (connection, mut far) = accepted(&answer(0, &Handshake::current()), options);
    far.read_exact(&mut [0; HELLO_LEN]).unwrap();
    (connection.unwrap(), far)
}

#[test]
fn frames_of_any_size_go_both_ways() {
    let (listener, uri) = listen();
    let echo = thread::spawn(move || {
        let stream = listener.accept().unwrap().0;
        let mut connection = orte::accept(daemon(0), stream, Options::default()).unwrap();
        assert_eq!(
            (connection.name(), connection.peer()),
            (daemon(0), daemon(1))
        );
        loop {
            match connection.receive() {
                Ok(frame) => connection.send(&frame).unwrap(),
                Err(error) => return error,
            }
        }
    });
    let mut connection = connect(&uri).unwrap();
    for len in [0, 1, 5 << 20] {
        connection.send(&message(len)).unwrap();
        assert!(connection.receive().unwrap() == message(len));
    }
    drop(connection);
    assert!(matches!(echo.join().unwrap(), Error::Closed));
}

#[test]
fn a_failed_handshake_says_why() {
    let old = Handshake::Hello {
        version: "3.1.4".into(),
    };
    for (bytes, complaint) in [
        (answer(0, &old), "speaks protocol version \"3.1.4\""),
        (answer(0, &Handshake::Decline), "declined"),
        (
            answer(9, &Handshake::current()),
            "is the contact URI stale?",
        ),
        (
            wire(&message(3), NameOrder::NATIVE),
            "expected a handshake, found a message frame",
        ),
        (vec![b'x'; 100], "not Open MPI's control protocol"),
        (Vec::new(), "closed the connection during the handshake"),
        (vec![0; 10], "closed the connection during the handshake"),
    ] {
        let (uri, peer) = script(bytes);
        let hang_up = thread::spawn(|| drop(peer.join().unwrap()));
        let error = connect(&uri).unwrap_err().to_string();
        assert!(error.contains(complaint), "{error}");
        hang_up.join().unwrap();
    }
}

#[test]
fn a_silent_peer_times_the_handshake_out() {
    let (result, _far) = accepted(&[], Options::default().with_timeout(SHORT));
    let error = result.unwrap_err().to_string();
    assert_eq!(
        error,
        "timed out after 50ms waiting for the peer to send its handshake"
    );
}

#[test]
fn later_addresses_are_tried() {
    // The near end of a connection holds a port on which nothing listens.
    let (_listener, held) = listen();
    let held = TcpStream::connect(held.addresses()).unwrap();
    let dead = Uri::new(daemon(0), held.local_addr().unwrap());
    assert!(matches!(connect(&dead), Err(Error::Connect { .. })));

    let (stranger, _peer) = script(answer(9, &Handshake::current()));
    let (live, _peer) = script(answer(0, &Handshake::current()));
    let uri = dead
        .with_address(stranger.addresses()[0])
        .with_address(live.addresses()[0]);
    assert_eq!(connect(&uri).unwrap().peer(), daemon(0));
}

#[test]
fn the_order_of_names_follows_the_peer() {
    for order in [NameOrder::LittleEndian, NameOrder::BigEndian] {
        let hello = |from, to| {
            wire(
                &Frame::handshake(daemon(from), daemon(to), &Handshake::current()),
                order,
            )
        };
        let (listener, uri) = listen();
        let (expected, reply) = (hello(1, 0), hello(0, 1));
        let peer = thread::spawn(move || {
            let mut greeting = [0; HELLO_LEN];
            while greeting[..] != expected {
                let mut stream = listener.accept().unwrap().0;
                stream.read_exact(&mut greeting).unwrap();
                stream
                    .write_all(&[&reply[..], &wire(&message(1), order)].concat())
                    .unwrap();
            }
        });
        assert_eq!(connect(&uri).unwrap().receive().unwrap(), message(1));
        peer.join().unwrap();

        let (connection, mut far) = accepted(&hello(0, 1), Options::default());
        assert_eq!(connection.unwrap().peer(), daemon(0));
        let mut answer = Vec::new();
        far.read_to_end(&mut answer).unwrap();
        assert_eq!(answer, hello(1, 0));
    }
}

#[test]
fn a_probe_is_answered_and_closed() {
    let header = Header {
        kind: Kind::Probe,
        ..message(0).header
    };
    let (result, mut far) = accepted(&header.encode(0, NameOrder::NATIVE), Options::default());
    assert!(matches!(result, Err(Error::Closed)));
    let mut answer = Vec::new();
    far.read_to_end(&mut answer).unwrap();
    let swapped = Header {
        origin: daemon(1),
        destination: daemon(0),
        ..header
    };
    assert_eq!(answer, swapped.encode(0, NameOrder::NATIVE));
}

#[test]
fn a_stall_inside_a_frame_loses_nothing() {
    let (connection, mut far) = established(Options::default());
    let (_sender, mut receiver) = connection.split();
    let bytes = wire(&message(100), NameOrder::NATIVE);
    far.write_all(&bytes[..90]).unwrap();
    receiver.set_timeout(SHORT);
    assert!(matches!(receiver.receive(), Err(Error::TimedOut { .. })));

    far.write_all(&[&bytes[90..], &bytes[..70]].concat())
        .unwrap();
    drop(far);
    receiver.set_timeout(None);
    assert_eq!(receiver.receive().unwrap(), message(100));
    assert!(matches!(
        receiver.receive(),
        Err(Error::Truncated { received: 70, .. })
    ));
}

#[test]
fn dripping_bytes_does_not_stretch_the_time_out() {
    let (connection, mut far) = established(Options::default());
    let drip = thread::spawn(move || {
        far.write_all(&message(0).header.encode(1 << 20, NameOrder::NATIVE))
            .unwrap();
        while far.write_all(&[0]).is_ok() {
            thread::sleep(Duration::from_millis(5));
        }
    });
    let mut receiver = connection.split().1;
    receiver.set_timeout(SHORT);
    assert!(matches!(receiver.receive(), Err(Error::TimedOut { .. })));
    drop(receiver);
    drip.join().unwrap();
}

#[test]
fn a_peer_that_does_not_read_times_out_and_is_closed() {
    let (mut connection, _far) =
        established(Options::default().with_timeout(Some(Duration::from_secs(2))));
    let frame = message(1 << 20);
    let error = std::iter::repeat_with(|| connection.send(&frame))
        .find_map(Result::err)
        .unwrap();
    assert!(
        error
            .to_string()
            .ends_with("waiting for the peer to take a frame"),
        "{error}"
    );
    assert!(matches!(connection.send(&message(0)), Err(Error::Closed)));
}

#[test]
fn the_limit_reaches_the_decoder() {
    let limits = Limits::default().with_max_bytes(99);
    let (mut connection, mut far) = established(Options::default().with_limits(limits));
    far.write_all(&message(0).header.encode(100, NameOrder::NATIVE))
        .unwrap();
    assert!(matches!(
        connection.receive(),
        Err(Error::TooLarge { size: 100, .. })
    ));
}

#[test]
fn closing_the_sender_wakes_the_receiver() {
    let (connection, _far) = established(Options::default().with_timeout(None));
    let (sender, mut receiver) = connection.split();
    let waiting = thread::spawn(move || receiver.receive());
    sender.close();
    assert!(matches!(waiting.join().unwrap(), Err(Error::Closed)));
}

#[test]
fn a_version_is_claimed_and_expected() {
    let options = Options::default().with_version("3.1.4".parse().unwrap());
    let hello = |version: &str| {
        answer(
            1,
            &Handshake::Hello {
                version: version.into(),
            },
        )
    };
    let (connection, mut far) = accepted(&hello("3.1.4"), options);
    let mut ours = [0; HELLO_LEN];
    far.read_exact(&mut ours).unwrap();
    assert!(connection.is_ok() && ours.ends_with(b"3.1.4\0"));

    let error = accepted(&hello("3.1.0"), options).0.unwrap_err();
    assert_eq!(
        error.to_string(),
        r#"the peer speaks protocol version "3.1.0", and we speak "3.1.4""#
    );
}

#[test]
fn an_unanswered_handshake_points_at_the_version() {
    let (_listener, uri) = listen();
    let error = orte::connect(
        daemon(1),
        &uri,
        Options::default().with_timeout(Some(Duration::from_secs(1))),
    );
    let error = error.unwrap_err();
    assert!(
        matches!(error, Error::TimedOut { .. }) && error.to_string().contains("version text"),
        "{error}"
    );
}
