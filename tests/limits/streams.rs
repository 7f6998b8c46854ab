//! What the streams allocate and hold.

use std::io::{self, Read};

use opal_dss::stream::{Error, Stream};
use opal_dss::{Buffer, Bytes, Opal, Pack, Unpack};

use crate::limits::meter::{measure, with_ceiling};

const FRAME: usize = 4 << 20;

#[derive(Debug, Default, PartialEq, Pack, Unpack)]
struct File {
    name: String,
    digest: Bytes,
    contents: Bytes,
}

fn file(len: usize) -> File {
    File {
        name: "data".into(),
        digest: vec![1; 32].into(),
        contents: vec![7; len].into(),
    }
}

fn wire(lens: &[usize]) -> Vec<u8> {
    let mut stream = Stream::<(), File, _>::new(Vec::new(), Opal::PLAIN);
    lens.iter()
        .for_each(|&len| stream.send(&file(len)).unwrap());
    stream.into_parts().0
}

fn receiver(wire: impl Read) -> Stream<File, (), impl Read> {
    Stream::new(wire, Opal::PLAIN)
}

#[test]
fn a_steady_stream_allocates_nothing_in_either_direction() {
    for len in [10, 5000, 20_000, FRAME] {
        let rounds = (20 * 20_000 / len).clamp(6, 2000);
        let (wire, sent) = (wire(&vec![len; 2 * rounds]), file(len));
        let mut sender = Stream::<(), File, _>::new(io::sink(), Opal::PLAIN);
        let (mut stream, mut last) = (receiver(&wire[..]), File::default());
        for is_warm in [false, true] {
            let (_, usage) = measure(|| {
                for _ in 0..rounds {
                    last = stream
                        .recv_reusing(std::mem::take(&mut last))
                        .unwrap()
                        .unwrap();
                    sender.send(&last).unwrap();
                }
            });
            assert!(
                last == sent && (!is_warm || usage.calls == 0),
                "{len}: {usage:?}"
            );
        }
    }
}

#[test]
fn a_stream_holds_about_one_frame() {
    let wire = wire(&[FRAME, 10, FRAME, FRAME - 9, FRAME + 9]);
    let (_, usage) = measure(|| {
        let mut stream = receiver(&wire[..]);
        while stream.recv().unwrap().is_some() {}
    });
    assert!(usage.peak < FRAME + FRAME / 8, "{usage:?}");

    let large = file(FRAME);
    let (_, usage) = measure(|| {
        Stream::<(), _, _>::new(io::sink(), Opal::PLAIN)
            .send(&large)
            .unwrap()
    });
    assert!(usage.peak < 1000, "{usage:?}");
}

#[test]
fn a_stream_gives_back_the_memory_of_a_large_frame() {
    let wire = wire(&[FRAME, 10]);
    let (_kept, usage) = measure(|| {
        let mut stream = receiver(&wire[..]);
        let digests = Vec::from_iter(std::iter::from_fn(|| Some(stream.recv().unwrap()?.digest)));
        let mut sender = Stream::<(), [u8], _>::new(io::sink(), Opal::PLAIN);
        for len in [FRAME, 10, 10] {
            sender.send(&wire[..len]).unwrap();
        }
        (stream, sender, digests)
    });
    assert!(usage.held < 100_000, "{usage:?}");
}

#[test]
fn a_false_size_takes_no_memory() {
    let wire = [&[3, 0, 0, 0][..], &[0; 100_000]].concat();
    let (ended, usage) = measure(|| receiver(&wire[..]).recv());
    assert!(
        matches!(ended, Err(Error::Cut { .. })) && usage.peak < 300_000,
        "{usage:?}"
    );
}

#[test]
fn a_stream_goes_on_after_memory_was_short() {
    let wire = wire(&[FRAME]);
    let mut stream = receiver(&wire[..]);
    let error = with_ceiling(FRAME / 2, || stream.recv()).unwrap_err();
    assert_eq!(io::Error::from(error).kind(), io::ErrorKind::OutOfMemory);
    assert!(stream.recv().unwrap() == Some(file(FRAME)));
}

#[test]
fn a_buffer_holds_one_frame_and_shares_it() {
    let wire = wire(&[FRAME, FRAME]);
    let (mut stream, mut buffer) = (&wire[..], Buffer::plain());
    let (_, usage) = measure(|| while buffer.read_from(&mut stream, 2 * FRAME).unwrap() {});
    assert!(usage.held < FRAME as isize + 1000, "{usage:?}");

    let (read, usage) = measure(|| buffer.unpack::<File>().unwrap());
    assert!(read == file(FRAME) && usage.peak < 1000, "{usage:?}");
    assert!(
        !buffer
            .as_bytes()
            .as_ptr_range()
            .contains(&read.digest.as_ptr())
    );
}
