//! `Stream` and `Codec`, on input and output that stall or end at every byte.

use std::collections::VecDeque;
use std::io::{self, ErrorKind, IoSlice, Read, Write};

use opal_dss::bytes::Buf;
use opal_dss::stream::{Codec, Error, Stream};
use opal_dss::{Buffer, Bytes, Coding, Format, Opal, Pack, Pmix, PmixV3, Tail, Unpack, View};

const LARGE: usize = 16 << 10;

#[derive(Clone, Debug, PartialEq, Pack, Unpack)]
#[dss(extensible, discard_unknown, view)]
struct File {
    name: String,
    contents: Bytes,
    mode: u16,
}

fn file(len: usize) -> File {
    let contents = (0..len).map(|at| (at % 251) as u8).collect();
    File {
        name: format!("file{len}"),
        contents,
        mode: 0o644,
    }
}

fn files() -> [File; 4] {
    [3, LARGE, 0, 40].map(file)
}

/// What `write_to` writes for the messages.
fn framed<C: Coding>(format: Format<C>, messages: &[impl Pack<C::Dialect>]) -> Vec<u8> {
    let mut wire = Vec::new();
    for message in messages {
        let buffer =
            Buffer::from_bytes(C::default(), format.mode(), format.to_vec(message).unwrap());
        buffer.write_to(&mut wire, usize::MAX).unwrap();
    }
    wire
}

/// Gives its pieces, and an error in place of each empty one.
struct Stalling<'a>(VecDeque<&'a [u8]>, ErrorKind);

impl Read for Stalling<'_> {
    fn read(&mut self, into: &mut [u8]) -> io::Result<usize> {
        let Some(mut piece) = self.0.pop_front() else {
            return Ok(0);
        };
        if piece.is_empty() {
            return Err(self.1.into());
        }
        let count = piece.read(into)?;
        self.0.extend((!piece.is_empty()).then_some(piece));
        self.0.rotate_right((!piece.is_empty()).into());
        Ok(count)
    }
}

/// Where each frame of `files()` starts, and where the last ends.
fn boundaries() -> [usize; 5] {
    [0, 1, 2, 3, 4].map(|count| framed(Opal::PLAIN, &files()[..count]).len())
}

#[test]
fn receiving_goes_on_after_a_stall_at_any_byte() {
    let (files, wire, boundaries) = (files(), framed(Opal::PLAIN, &files()), boundaries());
    for cut in 1..wire.len() {
        let kind = [ErrorKind::WouldBlock, ErrorKind::TimedOut][cut % 2];
        let input = Stalling([&wire[..cut], &[], &wire[cut..]].into(), kind);
        let mut stream = Stream::<File, (), _>::new(input, Opal::PLAIN);
        let (mut received, mut stalls) = (Vec::new(), Vec::new());
        loop {
            match stream.recv_reusing(file(9)) {
                Ok(Some(file)) => received.push(file),
                Ok(None) => break,
                Err(Error::NotReady(error)) => stalls.push((error.kind(), true)),
                Err(Error::Unfinished(error)) => stalls.push((error.kind(), false)),
                Err(error) => panic!("{error}"),
            }
        }
        assert!(received == files);
        assert_eq!(stalls, [(kind, boundaries.contains(&cut))]);
    }
}

#[test]
fn input_that_ends_at_any_byte_is_cut_and_can_go_on() {
    let (files, wire, boundaries) = (files(), framed(Opal::PLAIN, &files()), boundaries());
    for cut in 0..wire.len() {
        let mut stream = Stream::<File, (), _>::new(&wire[..cut], Opal::PLAIN);
        let whole = boundaries.partition_point(|&start| start <= cut) - 1;
        assert!(
            files[..whole]
                .iter()
                .all(|file| stream.recv().unwrap().as_ref() == Some(file))
        );
        let (arrived, len) = (
            cut - boundaries[whole],
            boundaries[whole + 1] - boundaries[whole],
        );
        match stream.recv() {
            Ok(None) => assert_eq!(arrived, 0),
            Err(Error::Cut { expected, found }) => {
                assert_eq!(
                    (expected as usize, found as usize),
                    (if arrived < 4 { 4 } else { len }, arrived)
                )
            }
            other => panic!("{other:?}"),
        }
        *stream.get_mut() = &wire[cut..];
        assert!(stream.recv().unwrap().as_ref() == Some(&files[whole]));
    }
}

#[test]
fn an_interrupted_read_is_repeated() {
    let wire = framed(Pmix::DESCRIBED, &files());
    let pieces = wire.chunks(1).flat_map(|byte| [&[], byte]).collect();
    let mut stream =
        Stream::<File, (), _, _>::new(Stalling(pieces, ErrorKind::Interrupted), Pmix::DESCRIBED);
    assert!(std::iter::from_fn(|| stream.recv().unwrap()).eq(files()));
}

/// Takes `room` bytes, and then blocks.
#[derive(Default)]
struct Pipe {
    bytes: Vec<u8>,
    room: usize,
    addresses: Vec<usize>,
}

impl Write for Pipe {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.write_vectored(&[IoSlice::new(bytes)])
    }

    fn write_vectored(&mut self, pieces: &[IoSlice<'_>]) -> io::Result<usize> {
        let before = self.room;
        for piece in pieces {
            let taken = &piece[..piece.len().min(self.room)];
            self.addresses.push(piece.as_ptr().addr());
            self.bytes.extend_from_slice(taken);
            self.room -= taken.len();
        }
        if before == 0 {
            Err(ErrorKind::WouldBlock.into())
        } else {
            Ok(before - self.room)
        }
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

#[test]
fn sending_goes_on_after_a_stall_at_any_byte() {
    let (files, wire) = (files(), framed(Opal::PLAIN, &files()));
    for room in 0..wire.len() {
        let mut stream = Stream::<(), File, _>::new(
            Pipe {
                room,
                ..Pipe::default()
            },
            Opal::PLAIN,
        );
        let mut stalls = 0;
        for file in &files {
            let Err(error) = stream.send(file) else {
                continue;
            };
            assert!(matches!(error, Error::Unfinished(_)));
            assert!(matches!(stream.send(&files[0]), Err(Error::NotReady(_))));
            assert!(matches!(stream.flush(), Err(Error::Unfinished(_))));
            (stream.get_mut().room, stalls) = (usize::MAX, stalls + 1);
        }
        stream.flush().unwrap();
        assert!(stalls == 1 && stream.get_ref().bytes == wire);
    }
}

#[test]
fn nothing_is_lost_when_a_stream_is_taken_apart() {
    let wire = framed(Opal::PLAIN, &[1u8, 2, 3]);
    let mut reading = Stream::<u8, (), _>::new(&wire[..], Opal::PLAIN);
    assert_eq!(reading.recv().unwrap(), Some(1));
    let mut reading = reading.retyped::<i8, ()>();
    assert_eq!(reading.recv().unwrap(), Some(2));
    assert_eq!(reading.into_parts().1, wire[18..]);

    let mut writing = Stream::<(), u8, _>::new(
        Pipe {
            room: 2,
            ..Pipe::default()
        },
        Opal::PLAIN,
    );
    assert!(writing.send(&1).is_err());
    assert_eq!(writing.into_parts().2, wire[2..9]);
}

#[test]
fn a_wrong_message_is_left_out_in_both_directions() {
    let mut stream = Stream::<(), str, _>::new(Vec::new(), Opal::PLAIN).with_max_size(12);
    assert!(matches!(stream.send("a\0"), Err(Error::Message(_))));
    assert!(matches!(
        stream.send("long"),
        Err(Error::TooLarge {
            size: 13,
            max_size: 12
        })
    ));
    stream.send("fit").unwrap();
    assert_eq!(*stream.get_ref(), framed(Opal::PLAIN, &["fit"]));

    let wire = [
        framed(Opal::PLAIN, &[7u8]),
        framed(Opal::PLAIN, &["fit", "long", "fit"]),
    ]
    .concat();
    let mut stream = Stream::<String, (), _>::new(&wire[..], Opal::PLAIN).with_max_size(12);
    assert!(matches!(stream.recv(), Err(Error::Message(_))));
    assert_eq!(stream.recv().unwrap().unwrap(), "fit");
    for _ in 0..2 {
        assert!(matches!(
            stream.recv(),
            Err(Error::TooLarge {
                size: 13,
                max_size: 12
            })
        ));
    }
}

#[test]
fn a_frame_can_be_read_as_a_view() {
    let wire = framed(Pmix::DESCRIBED, &files());
    let mut stream = Stream::<(), (), _, _>::new(&wire[..], Pmix::DESCRIBED);
    for file in files() {
        let mut buffer = stream.recv_buffer().unwrap().unwrap();
        let view: View<'_, File> = buffer.unpack_last().unwrap();
        assert_eq!((view.name, view.contents.0), (&*file.name, &*file.contents));
    }
}

/// The message has its usual bytes, and this many of its pieces are `payload` itself.
#[track_caller]
fn is_sent_in_place<T: Pack + Pack<Pmix>>(message: &T, payload: &Bytes, times: usize) {
    fn check<C: Coding>(
        format: Format<C>,
        message: &impl Pack<C::Dialect>,
        payload: &Bytes,
    ) -> usize {
        let mut stream = Stream::<(), _, _, _>::new(
            Pipe {
                room: usize::MAX,
                ..Pipe::default()
            },
            format,
        );
        stream.send(message).unwrap();
        let Pipe {
            bytes, addresses, ..
        } = stream.get_ref();
        assert!(bytes[4..] == format.to_vec(message).unwrap());
        assert_eq!(bytes[..4], (bytes.len() as u32 - 4).to_be_bytes());
        addresses
            .iter()
            .filter(|&&at| at == payload.as_ptr().addr())
            .count()
    }
    assert_eq!(check(Opal::DESCRIBED, message, payload), times);
    assert_eq!(check(Pmix::PLAIN, message, payload), times);
    assert_eq!(check(PmixV3::PLAIN, message, payload), times);
}

#[test]
fn a_large_payload_is_sent_where_it_lies() {
    #[derive(Pack)]
    struct Nested(#[dss(nested = Bytes)] (Vec<File>, Tail), u8);

    #[derive(Pack)]
    struct ReadBack {
        before: File,
        #[dss(mask = 0x0f)]
        flags: u8,
        #[dss(when = *flags > 0)]
        after: Option<File>,
    }

    let large = file(LARGE);
    let payload = &large.contents;
    is_sent_in_place(&large, payload, 1);
    is_sent_in_place(
        &Nested((vec![large.clone(); 100], Tail(payload.clone())), 7),
        payload,
        101,
    );
    let ruled = |flags| ReadBack {
        before: large.clone(),
        flags,
        after: Some(large.clone()),
    };
    is_sent_in_place(&ruled(0x01), payload, 2);
    is_sent_in_place(&ruled(0x11), payload, 1);
}

#[test]
fn a_frame_that_fails_leaves_nothing_for_the_next() {
    let mut codec = Codec::<(), (File, String)>::new(Opal::PLAIN);
    assert!(codec.frame(&(file(LARGE), "\0".into())).is_err());
    let message = (file(1), String::new());
    let frame = codec.frame(&message).unwrap();
    assert_eq!(
        frame.copy_to_bytes(frame.remaining()),
        framed(Opal::PLAIN, &[message])
    );
}

#[cfg(feature = "tokio")]
mod tokio {
    use opal_dss::bytes::BytesMut;
    use tokio_util::codec::{Decoder, Encoder};

    use super::*;

    #[test]
    fn the_decoder_takes_input_that_is_cut_at_any_byte() {
        let (files, wire, boundaries) = (files(), framed(Opal::PLAIN, &files()), boundaries());
        for cut in 0..wire.len() {
            let (mut codec, mut input) = (
                Codec::<File, ()>::new(Opal::PLAIN),
                BytesMut::from(&wire[..cut]),
            );
            let mut received =
                Vec::from_iter(std::iter::from_fn(|| codec.decode(&mut input).unwrap()));
            match codec.decode_eof(&mut input) {
                Ok(None) => assert!(boundaries.contains(&cut)),
                ended => {
                    assert!(matches!(ended, Err(Error::Cut { .. })) && !boundaries.contains(&cut))
                }
            }
            input.extend_from_slice(&wire[cut..]);
            codec.reuse(file(9));
            received.extend(std::iter::from_fn(|| codec.decode_eof(&mut input).unwrap()));
            assert!(received == files);
        }
    }

    #[test]
    fn the_codec_bounds_both_directions() {
        let (mut codec, mut wire) = (
            Codec::<String, &str>::new(Opal::PLAIN).with_max_size(12),
            BytesMut::new(),
        );
        codec.encode("fit", &mut wire).unwrap();
        assert!(matches!(
            codec.encode("long", &mut wire),
            Err(Error::TooLarge { size: 13, .. })
        ));
        assert!(matches!(
            codec.encode("\0", &mut wire),
            Err(Error::Message(_))
        ));
        assert_eq!(wire, framed(Opal::PLAIN, &["fit"]));

        wire.extend_from_slice(&[0, 0, 0, 13]);
        assert_eq!(codec.decode(&mut wire).unwrap().unwrap(), "fit");
        assert!(matches!(
            codec.decode(&mut wire),
            Err(Error::TooLarge { size: 13, .. })
        ));
    }
}
