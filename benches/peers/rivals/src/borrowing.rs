//! The peers that can read `&str` fields from the bytes of an owned value, with the same settings.
//!
//! rkyv borrows only its own archived types, so it meets our views instead.

use std::cell::RefCell;
use std::fmt::Debug;
use std::hint::black_box;

use speedy::LittleEndian;

use crate::contest::Entry;
use crate::contest::Operation::Borrow;
use crate::derived::{log, minecraft_savedata};
use crate::peers::Unlimited;

/// A type that has a twin with `&str` for `String`.
pub(crate) trait Lends:
    Debug
    + bincode::Encode
    + bitcode::Encode
    + serde::Serialize
    + speedy::Writable<LittleEndian>
    + wincode::SchemaWrite<Unlimited, Src = Self>
{
    type Twin<'a>: Debug
        + bincode::BorrowDecode<'a, ()>
        + bitcode::Decode<'a>
        + serde::Deserialize<'a>
        + speedy::Readable<'a, LittleEndian>
        + wincode::SchemaRead<'a, Unlimited, Dst = Self::Twin<'a>>;
}

impl Lends for log::Log {
    type Twin<'a> = log::borrowed::Log<'a>;
}

impl Lends for minecraft_savedata::Save {
    type Twin<'a> = minecraft_savedata::borrowed::Save<'a>;
}

pub(crate) fn peers<T: Lends>(value: &T) -> Vec<Entry<'_>> {
    let fixed = bincode::config::standard().with_fixed_int_encoding();
    let scratch = RefCell::new(bitcode::Buffer::new());
    vec![
        enter("speedy", value, value.write_to_vec().unwrap(), |bytes| {
            speedy::Readable::read_from_buffer(bytes).unwrap()
        }),
        enter("bitcode", value, bitcode::encode(value), move |bytes| {
            scratch.borrow_mut().decode(bytes).unwrap()
        }),
        enter(
            "wincode",
            value,
            wincode::config::serialize(value, Unlimited::new()).unwrap(),
            |bytes| wincode::config::deserialize(bytes, Unlimited::new()).unwrap(),
        ),
        enter(
            "bincode",
            value,
            bincode::encode_to_vec(value, fixed).unwrap(),
            move |bytes| bincode::borrow_decode_from_slice(bytes, fixed).unwrap().0,
        ),
        enter(
            "postcard",
            value,
            postcard::to_allocvec(value).unwrap(),
            |bytes| postcard::from_bytes(bytes).unwrap(),
        ),
    ]
}

fn enter<'a, T: Lends>(
    name: &'static str,
    value: &T,
    bytes: Vec<u8>,
    read: impl Fn(&[u8]) -> T::Twin<'_> + 'a,
) -> Entry<'a> {
    let same = format!("{:?}", read(&bytes)) == format!("{value:?}");
    assert!(same, "{name} borrowed another value");
    Entry::reading(name, Borrow, bytes, move |bytes| {
        black_box(&read(bytes));
    })
}
