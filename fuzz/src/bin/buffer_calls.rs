//! Sequences of buffer calls against a model: a vector of bytes, a position and a mode.
//!
//! The model packs into a new buffer and unpacks with a new reader each time, so it has no state
//! that can go wrong.

#![no_main]

use arbitrary::{Arbitrary, Unstructured};
use opal_dss::{Buffer, Bytes, Dialect, Mode, Opal, Pmix, Reader, Result, Text};

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let mut input = Unstructured::new(input);
    let (is_pmix, mode) = input.arbitrary().unwrap();
    let next = || (!input.is_empty()).then(|| input.arbitrary().unwrap());
    let calls: Vec<Call> = std::iter::from_fn(next).take(40).collect();
    if is_pmix {
        run(Pmix, mode, &calls);
    } else {
        run(Opal, mode, &calls);
    }
});

/// Packing a buffer into itself doubles it, so that stops at this size.
const LARGEST: usize = 1 << 12;

#[derive(Debug, Arbitrary)]
enum Call {
    Pack(Item),
    PackItself,
    Unpack(Kind),
    UnpackBoth(Kind, Kind),
    UnpackInto {
        room: u8,
    },
    UnpackExtend,
    Peek,
    Rewind,
    Clear,
    Reserve(u16),
    Load(Vec<u8>),
    Unload,
    Clone,
    CopyPayload {
        from: Mode,
        item: Item,
        is_read: bool,
    },
    Send {
        max_size: u8,
        lost: u8,
    },
}

#[derive(Debug, Arbitrary)]
enum Item {
    Number(u32),
    Numbers(Vec<u32>),
    /// An iterator whose claim about its length may be false.
    Claimed(Vec<u32>, u8),
    /// These can have a NUL inside, which fails a call part way.
    Texts(Vec<String>),
    Blob(Vec<u8>),
}

#[derive(Clone, Copy, Debug, Arbitrary)]
enum Kind {
    Number,
    Numbers,
    Texts,
    Blob,
    Nested,
}

#[derive(Debug, PartialEq)]
enum Found {
    Numbers(Vec<u32>),
    Texts(Vec<Text>),
    Blob(Bytes),
}

struct Claiming<'a>(std::slice::Iter<'a, u32>, usize);

impl Iterator for Claiming<'_> {
    type Item = u32;

    fn next(&mut self) -> Option<u32> {
        self.0.next().copied()
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        (self.1, Some(self.1))
    }
}

impl Item {
    fn pack<D: Dialect>(&self, buffer: &mut Buffer<D>) -> Result<()> {
        match self {
            Self::Number(number) => buffer.pack(number),
            Self::Numbers(numbers) => buffer.pack_slice(numbers),
            Self::Claimed(numbers, len) => {
                buffer.pack_iter(Claiming(numbers.iter(), (*len).into()))
            }
            Self::Texts(texts) => buffer.pack_slice(texts),
            Self::Blob(bytes) => buffer.pack(&Bytes::from(bytes.clone())),
        }
    }

    fn is_packable(&self) -> bool {
        match self {
            Self::Claimed(numbers, len) => numbers.len() == usize::from(*len),
            Self::Texts(texts) => !texts.iter().any(|text| text.contains('\0')),
            _ => true,
        }
    }
}

/// A macro, because `Buffer` and `Reader` have the same methods but share no trait.
macro_rules! unpack {
    ($from:expr, $kind:expr) => {
        match $kind {
            Kind::Number => $from.unpack().map(|number| Found::Numbers(vec![number])),
            Kind::Numbers => $from.unpack_slice().map(Found::Numbers),
            Kind::Texts => $from.unpack_slice().map(Found::Texts),
            Kind::Blob => $from.unpack().map(Found::Blob),
            Kind::Nested => $from
                .unpack::<Buffer<D>>()
                .map(|nested| Found::Blob(nested.into_remaining())),
        }
    };
}

#[derive(Default)]
struct Model {
    bytes: Vec<u8>,
    position: usize,
    mode: Mode,
    /// What the buffer has handed out, which may share its storage, and a copy of each.
    lent: Vec<(Bytes, Vec<u8>)>,
}

impl Model {
    fn unread(&self) -> &[u8] {
        &self.bytes[self.position..]
    }

    fn load(&mut self, bytes: Vec<u8>) {
        (self.bytes, self.position) = (bytes, 0);
    }

    fn pack<D: Dialect>(&mut self, pack: impl FnOnce(&mut Buffer<D>) -> Result<()>) {
        let mut aside = Buffer::new(D::default(), self.mode);
        pack(&mut aside).unwrap();
        self.bytes.extend(aside.as_bytes());
    }

    fn read<D: Dialect, T>(&mut self, read: impl FnOnce(&mut Reader<D>) -> Result<T>) -> Option<T> {
        let mut reader = Reader::new(D::default(), self.mode, self.unread());
        let value = read(&mut reader).ok()?;
        self.position += reader.position();
        Some(value)
    }
}

fn run<D: Dialect>(dialect: D, mode: Mode, calls: &[Call]) {
    let mut buffer = Buffer::new(dialect, mode);
    let mut model = Model {
        mode,
        ..Model::default()
    };
    for call in calls {
        apply(call, &mut buffer, &mut model);
        assert_eq!(buffer.as_bytes(), model.bytes, "after {call:?}");
        assert_eq!(buffer.position(), model.position, "after {call:?}");
        assert_eq!(buffer.remaining(), model.unread(), "after {call:?}");
        assert_eq!(buffer.mode(), model.mode, "after {call:?}");
        assert_eq!(buffer.is_at_end(), model.unread().is_empty());
        assert_eq!(buffer.finish().is_ok(), model.unread().is_empty());
    }
    for (lent, copy) in model.lent {
        assert_eq!(lent, copy);
    }
}

fn apply<D: Dialect>(call: &Call, buffer: &mut Buffer<D>, model: &mut Model) {
    match call {
        Call::Pack(item) => {
            assert_eq!(item.pack(buffer).is_ok(), item.is_packable());
            if item.is_packable() {
                model.pack::<D>(|aside| item.pack(aside));
            }
        }
        Call::PackItself if model.bytes.len() > LARGEST => {}
        Call::PackItself => {
            let size = buffer.packed_size(buffer).unwrap();
            buffer.pack(&buffer.clone()).unwrap();
            let whole = Buffer::from_bytes(D::default(), model.mode, model.bytes.clone());
            model.pack::<D>(|aside| aside.pack(&whole));
            assert_eq!(size, model.bytes.len() - whole.as_bytes().len());
        }
        Call::Unpack(kind) => {
            let was_at_end = model.unread().is_empty();
            let found = unpack!(buffer, kind);
            assert_eq!(
                found.as_ref().is_err_and(|error| error.is_end()),
                was_at_end
            );
            if let Ok(Found::Blob(bytes)) = &found {
                model.lent.push((bytes.clone(), bytes.to_vec()));
            }
            assert_eq!(
                found.ok(),
                model.read::<D, _>(|reader| unpack!(reader, kind))
            );
        }
        Call::UnpackBoth(first, second) => {
            let both =
                |reader: &mut Reader<D>| Ok((unpack!(reader, first)?, unpack!(reader, second)?));
            assert_eq!(buffer.read(both).ok(), model.read(both));
        }
        Call::UnpackInto { room } => {
            let (mut storage, mut expected) = (vec![7u32; (*room).into()], vec![7; (*room).into()]);
            let count = model.read::<D, _>(|reader| {
                let numbers: Vec<u32> = reader.unpack_slice()?;
                let front = expected.get_mut(..numbers.len());
                front
                    .ok_or(opal_dss::Error::invalid("no room"))?
                    .copy_from_slice(&numbers);
                Ok(numbers.len())
            });
            assert_eq!(buffer.unpack_slice_into(&mut storage).ok(), count);
            assert_eq!(storage, expected);
        }
        Call::UnpackExtend => {
            let mut texts = vec![Text::NULL];
            let more = model.read::<D, Vec<Text>>(|reader| reader.unpack_slice());
            assert_eq!(
                buffer.unpack_slice_extend(&mut texts).ok(),
                more.as_ref().map(Vec::len)
            );
            assert_eq!(texts, [vec![Text::NULL], more.unwrap_or_default()].concat());
        }
        Call::Peek => assert_eq!(
            buffer.peek().ok(),
            model.read::<D, _>(|reader| reader.peek())
        ),
        Call::Rewind => {
            buffer.rewind();
            model.position = 0;
        }
        Call::Clear => {
            buffer.clear();
            model.load(Vec::new());
        }
        Call::Reserve(additional) => buffer.reserve((*additional).into()),
        Call::Load(bytes) => {
            buffer.load(bytes.clone());
            model.load(bytes.clone());
        }
        Call::Unload => {
            model.lent.push((buffer.unload(), model.unread().to_vec()));
            model.load(Vec::new());
        }
        Call::Clone => {
            let original = std::mem::replace(buffer, buffer.clone());
            model
                .lent
                .push((original.into_remaining(), model.unread().to_vec()));
        }
        Call::CopyPayload {
            from,
            item,
            is_read,
        } => {
            let mut other = Buffer::new(D::default(), *from);
            other.pack(&7u32).unwrap();
            assert_eq!(item.pack(&mut other).is_ok(), item.is_packable());
            if *is_read {
                other.unpack::<u32>().unwrap();
            }
            let is_allowed = model.bytes.is_empty() || model.mode == *from;
            assert_eq!(buffer.copy_payload(&other).is_ok(), is_allowed);
            if is_allowed {
                model.bytes.extend(other.remaining());
                model.mode = *from;
            }
        }
        Call::Send { max_size, lost } => {
            let (mut stream, unread) = (Vec::new(), model.unread().to_vec());
            buffer.write_to(&mut stream, usize::MAX).unwrap();
            assert_eq!(
                stream,
                [&(unread.len() as u32).to_be_bytes(), &*unread].concat()
            );
            let arrived = &stream[..stream.len().saturating_sub((*lost).into())];
            let fits = *lost == 0 && unread.len() <= usize::from(*max_size);
            let expected = if arrived.is_empty() {
                Some(false)
            } else {
                fits.then_some(true)
            };
            assert_eq!(buffer.read_from(arrived, (*max_size).into()).ok(), expected);
            if fits {
                model.load(unread);
            }
        }
    }
}
