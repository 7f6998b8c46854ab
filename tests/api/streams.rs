//! Length-prefixed buffers on `io::Read` and `io::Write`.

use std::io::{self, ErrorKind, Read, Write};

use opal_dss::{Buffer, Error, Limit, Mode, Opal};

/// Moves one byte at a time, and is interrupted before each.
struct Trickle<T> {
    inner: T,
    interrupted: bool,
}

impl<T> Trickle<T> {
    fn new(inner: T) -> Self {
        Self {
            inner,
            interrupted: false,
        }
    }

    fn turn(&mut self) -> io::Result<&mut T> {
        self.interrupted = !self.interrupted;
        if self.interrupted {
            Err(ErrorKind::Interrupted.into())
        } else {
            Ok(&mut self.inner)
        }
    }
}

impl<T: Read> Read for Trickle<T> {
    fn read(&mut self, into: &mut [u8]) -> io::Result<usize> {
        self.turn()?.take(1).read(into)
    }
}

impl<T: Write> Write for Trickle<T> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.turn()?.write(&bytes[..bytes.len().min(1)])
    }

    fn flush(&mut self) -> io::Result<()> {
        self.inner.flush()
    }
}

fn holding(bytes: &[u8]) -> Buffer {
    Buffer::from_bytes(Opal, Mode::Plain, bytes.to_vec())
}

fn limit_in(error: &io::Error) -> &opal_dss::ErrorKind {
    error
        .get_ref()
        .unwrap()
        .downcast_ref::<Error>()
        .unwrap()
        .kind()
}

#[test]
fn buffers_cross_a_slow_stream_one_by_one() {
    let (messages, mut stream) = ([&b"abc"[..], b"", b"d"], Trickle::new(Vec::new()));
    for message in messages {
        holding(message).write_to(&mut stream, 3).unwrap();
    }
    assert_eq!(stream.inner, b"\0\0\0\x03abc\0\0\0\0\0\0\0\x01d");

    let (mut stream, mut buffer) = (Trickle::new(&stream.inner[..]), holding(b"old"));
    for message in messages {
        assert!(buffer.read_from(&mut stream, 3).unwrap());
        assert_eq!(buffer.remaining(), message);
    }
    assert!(!buffer.read_from(&mut stream, 3).unwrap());
}

#[test]
fn only_unread_bytes_are_written() {
    let (mut buffer, mut stream) = (holding(b"\0\0\0\x01\x07rest"), Vec::new());
    buffer.unpack::<u8>().unwrap();
    buffer.write_to(&mut stream, 4).unwrap();
    assert_eq!(stream, b"\0\0\0\x04rest");
}

#[test]
fn the_size_limit_applies_both_ways() {
    let exceeded = &opal_dss::ErrorKind::LimitExceeded {
        limit: Limit::Size,
        allowed: 2,
    };
    let mut stream = Vec::new();
    let error = holding(b"abc").write_to(&mut stream, 2).unwrap_err();
    assert_eq!(
        (error.kind(), limit_in(&error), stream.len()),
        (ErrorKind::InvalidInput, exceeded, 0)
    );

    let (mut stream, mut buffer) = (&b"\0\0\0\x03abc"[..], holding(b"old"));
    let error = buffer.read_from(&mut stream, 2).unwrap_err();
    assert_eq!(
        (error.kind(), limit_in(&error)),
        (ErrorKind::InvalidData, exceeded)
    );
    assert_eq!((stream, buffer.as_bytes()), (&b"abc"[..], &b"old"[..]));
}

#[test]
fn a_cut_stream_is_an_error_that_keeps_the_contents() {
    let whole = b"\0\0\0\x03abc";
    let mut packed = Buffer::plain();
    packed.pack(&7u8).unwrap();
    for len in 1..whole.len() {
        for before in [holding(b"old"), packed.clone()] {
            let mut buffer = before.clone();
            let error = buffer.read_from(&whole[..len], 9).unwrap_err();
            assert_eq!((error.kind(), buffer), (ErrorKind::UnexpectedEof, before));
            assert!(
                error
                    .to_string()
                    .contains(if len < 4 { "a length" } else { "a buffer" })
            );
        }
    }
}

#[test]
fn a_full_stream_is_an_error() {
    for room in 0..7 {
        assert_eq!(
            holding(b"abc")
                .write_to(&mut [0; 7][..room], 9)
                .unwrap_err()
                .kind(),
            ErrorKind::WriteZero
        );
    }
}
