//! The peers on two messages in turn. Only those on serde can unpack into an old value. The others
//! drop it first, so that the allocator has its memory at hand.

use rkyv::rancor::Failure;
use serde::Deserialize;
use speedy::{Readable, Writable};

use crate::contest::Entry;
use crate::derived::{log, minecraft_savedata, mk48};
use crate::peers::Unlimited;

macro_rules! peers {
    ($($name:ident: $ty:ty,)*) => {$(
        /// The entries of all the peers.
        pub fn $name() -> Vec<Entry<'static>> {
            let (pair, mut scratch) = (&$name::pair(), bitcode::Buffer::new());
            let fixed = bincode::config::standard().with_fixed_int_encoding();
            let postcard = |value: &$ty| postcard::to_allocvec(value).unwrap();
            vec![
                Entry::reusing("postcard", pair, postcard, |bytes, old| {
                    let Some(mut old) = old else { return postcard::from_bytes(bytes).unwrap() };
                    <$ty>::deserialize_in_place(&mut postcard::Deserializer::from_bytes(bytes), &mut old).unwrap();
                    old
                }),
                Entry::reusing("bincode", pair, |value| bincode::serde::encode_to_vec(value, fixed).unwrap(), move |bytes, old| {
                    let mut decoder = bincode::serde::BorrowedSerdeDecoder::from_slice(bytes, fixed, ());
                    let Some(mut old) = old else { return <$ty>::deserialize(decoder.as_deserializer()).unwrap() };
                    <$ty>::deserialize_in_place(decoder.as_deserializer(), &mut old).unwrap();
                    old
                }),
                Entry::reusing("bitcode", pair, bitcode::encode, afresh(move |bytes| scratch.decode(bytes).unwrap())),
                Entry::reusing("speedy", pair, |value| value.write_to_vec().unwrap(), afresh(|bytes| <$ty>::read_from_buffer(bytes).unwrap())),
                Entry::reusing(
                    "wincode",
                    pair,
                    |value| wincode::config::serialize(value, Unlimited::new()).unwrap(),
                    afresh(|bytes| wincode::config::deserialize(bytes, Unlimited::new()).unwrap()),
                ),
                Entry::reusing(
                    "rkyv",
                    pair,
                    |value| rkyv::to_bytes::<Failure>(value).unwrap(),
                    afresh(|bytes| rkyv::from_bytes::<$ty, Failure>(bytes).unwrap()),
                ),
            ]
        }
    )*};
}

peers! {
    log: log::Log,
    minecraft_savedata: minecraft_savedata::Save,
    mk48: mk48::Updates,
}

fn afresh<T>(mut read: impl FnMut(&[u8]) -> T) -> impl FnMut(&[u8], Option<T>) -> T {
    move |bytes, old| {
        drop(old);
        read(bytes)
    }
}
