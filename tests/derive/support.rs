//! Checks a value against bytes that are spelled out, in both dialects and both modes.

use std::fmt::Debug;

use opal_dss::bytes::BytesMut;
#[cfg(feature = "dynamic")]
use opal_dss::dynamic::Type;
use opal_dss::{
    Buffer, Dialect, Error, Format, FromView, Mode, Opal, Pack, Pmix, Reader, Unpack, UnpackOwned,
    View,
};

pub(crate) use crate::basics::{MODES, packed};

pub(crate) trait Sample<D: Dialect>: Pack<D> + UnpackOwned<D> + PartialEq + Debug {}

impl<D: Dialect, T: Pack<D> + UnpackOwned<D> + PartialEq + Debug> Sample<D> for T {}

/// Bytes from words of hex, in which `2x13` opens a call of two values of type 13, and `t13` is the
/// tag of a field.
pub(crate) fn bytes<D: Dialect>(mode: Mode, spelling: &str) -> Vec<u8> {
    let (is_opal, described) = (D::NAME == "opal", mode == Mode::Described);
    let mut bytes = Vec::new();
    for word in spelling.split_whitespace() {
        if let Some((count, id)) = word.split_once('x') {
            let (count, id): (u8, u8) = (count.parse().unwrap(), id.parse().unwrap());
            bytes.extend(described.then_some(9));
            bytes.extend(if is_opal {
                vec![0, 0, 0, count]
            } else {
                vec![2 * count]
            });
            bytes.extend(described.then_some(id));
            bytes.extend((described && !is_opal && id >= 128).then_some(1));
        } else if let Some(id) = word.strip_prefix('t') {
            bytes.extend((described && is_opal).then(|| id.parse::<u8>().unwrap()));
        } else {
            bytes.extend(hex::decode(word).unwrap());
        }
    }
    bytes
}

/// A slice and a `BytesMut` get the same bytes as a buffer, and counting gives their number.
#[track_caller]
fn stores_agree<D: Dialect>(dialect: D, mode: Mode, value: &impl Pack<D>) {
    let (format, expected) = (Format::new(dialect, mode), packed(dialect, mode, value));
    let (mut slice, mut growing) = (vec![0xee; expected.len() + 1], BytesMut::new());
    assert_eq!(format.to_slice(value, &mut slice), Ok(expected.len()));
    assert_eq!(slice, [&expected[..], &[0xee]].concat());
    format.append_to(value, &mut growing).unwrap();
    assert_eq!(growing, expected);
}

/// The value comes back as it was, by way of every store.
#[track_caller]
pub(crate) fn survives_every_store<T: Sample<Opal> + Sample<Pmix>>(value: &T) {
    survives(value);
    for mode in MODES {
        stores_agree(Opal, mode, value);
        stores_agree(Pmix, mode, value);
    }
}

/// The view reads the same bytes, and leads back to the value.
#[track_caller]
pub(crate) fn survives_as_view<T>(value: &T)
where
    T: Sample<Opal> + for<'a> FromView<'a>,
    for<'a> View<'a, T>: Unpack<'a>,
{
    let bytes = packed(Opal, Mode::Described, value);
    assert_eq!(
        &T::from_view(Opal::DESCRIBED.from_slice(&bytes).unwrap()),
        value
    );
}

/// Two types have the same bytes, in every dialect and mode.
#[track_caller]
pub(crate) fn packs_like(
    value: &(impl Pack<Opal> + Pack<Pmix>),
    twin: &(impl Pack<Opal> + Pack<Pmix>),
) {
    for mode in MODES {
        assert_eq!(
            packed(Opal, mode, value),
            packed(Opal, mode, twin),
            "{mode}"
        );
        assert_eq!(
            packed(Pmix, mode, value),
            packed(Pmix, mode, twin),
            "{mode}"
        );
    }
}

/// Packs one type, and unpacks all of that as another.
#[track_caller]
pub(crate) fn recast<T: UnpackOwned<D>, D: Dialect>(
    dialect: D,
    mode: Mode,
    value: &impl Pack<D>,
) -> T {
    let bytes = packed(dialect, mode, value);
    let mut reader = Reader::new(dialect, mode, &bytes);
    let read = reader.unpack().unwrap();
    reader.finish().unwrap();
    read
}

/// The value comes back as it was, and its dynamic form packs to the same bytes in either mode.
#[track_caller]
pub(crate) fn survives_in<D: Dialect, T: Sample<D>>(dialect: D, value: &T) {
    for mode in MODES {
        assert_eq!(
            &recast::<T, D>(dialect, mode, value),
            value,
            "{dialect:?}, {mode}"
        );
    }
    #[cfg(feature = "dynamic")]
    dynamic_agrees(
        Type::<D>::of::<T>(),
        MODES.map(|mode| packed(dialect, mode, value)),
    );
}

#[cfg(feature = "dynamic")]
#[track_caller]
pub(crate) fn dynamic_agrees<D: Dialect>(ty: Type<D>, wires: [Vec<u8>; 2]) {
    for (from, wire) in MODES.into_iter().zip(&wires) {
        let mut reader = Reader::new(D::default(), from, wire);
        let node = ty.unpack(&mut reader).unwrap();
        assert_eq!(
            (reader.position(), node.range()),
            (wire.len(), 0..wire.len())
        );
        for (to, expected) in MODES.into_iter().zip(&wires) {
            let mut buffer = Buffer::new(D::default(), to);
            ty.pack(&mut buffer, &node.value).unwrap();
            assert_eq!(
                buffer.as_bytes(),
                expected,
                "{} from {from} to {to}: {node}",
                D::NAME
            );
        }
    }
}

#[track_caller]
pub(crate) fn survives<T: Sample<Opal> + Sample<Pmix>>(value: &T) {
    survives_in(Opal, value);
    survives_in(Pmix, value);
}

/// The value packs to these bytes, whether or not it comes back the same.
#[track_caller]
pub(crate) fn packs_to<D: Dialect>(dialect: D, value: &(impl Pack<D> + ?Sized), spelling: &str) {
    for mode in MODES {
        assert_eq!(
            packed(dialect, mode, value),
            bytes::<D>(mode, spelling),
            "{dialect:?}, {mode}"
        );
    }
}

#[track_caller]
pub(crate) fn pinned<T: Sample<Opal> + Sample<Pmix>>(value: &T, opal: &str, pmix: &str) {
    packs_to(Opal, value, opal);
    packs_to(Pmix, value, pmix);
    survives(value);
}

/// The same, for a value whose bytes are spelled alike in both dialects.
#[track_caller]
pub(crate) fn pinned_alike<T: Sample<Opal> + Sample<Pmix>>(value: &T, spelling: &str) {
    pinned(value, spelling, spelling);
}

/// Why the value cannot be packed. The buffer has to be left as it was.
#[track_caller]
pub(crate) fn pack_error(value: &impl Pack) -> Error {
    let [plain, described] = MODES.map(|mode| {
        let mut buffer = Buffer::from_bytes(Opal, mode, vec![7]);
        let error = buffer.pack(value).unwrap_err();
        assert_eq!(buffer.as_bytes(), [7]);
        error
    });
    assert_eq!(plain, described);
    plain
}

/// Why these plain bytes cannot be unpacked. The dynamic reader has to give the same cause.
#[track_caller]
pub(crate) fn unpack_error<T: Sample<Opal>>(spelling: &str) -> Error {
    let wire = bytes::<Opal>(Mode::Plain, spelling);
    let mut reader = Reader::plain(&wire);
    let error = reader.unpack::<T>().unwrap_err();
    #[cfg(feature = "dynamic")]
    {
        let fault = Type::of::<T>().unpack(&mut reader).unwrap_err();
        assert_eq!(
            (fault.error.kind(), fault.error.offset()),
            (error.kind(), error.offset())
        );
    }
    assert_eq!(reader.position(), 0);
    error
}

#[track_caller]
pub(crate) fn unpacked<T: Sample<Opal>>(spelling: &str) -> T {
    Reader::plain(&bytes::<Opal>(Mode::Plain, spelling))
        .unpack()
        .unwrap()
}
