//! Rust's fastest serializers, each in its own format and at its best.
//!
//! All write into reused buffers, in each way that they offer, and use fixed-width integers where
//! that is a setting. Each has to read back what it wrote before it is timed.

use rkyv::api::high::{HighDeserializer, HighSerializer, HighValidator, to_bytes_in_with_alloc};
use rkyv::rancor::Failure;
use rkyv::ser::allocator::{Arena, ArenaHandle};
use rkyv::util::AlignedVec;
use speedy::LittleEndian;
use wincode::config::{Configuration, PREALLOCATION_SIZE_LIMIT_DISABLED};

use crate::borrowing;
use crate::contest::Entry;
use crate::contest::Operation::{Pack, Unpack, View};
use crate::derived::{log, mesh, minecraft_savedata, mk48, procs};
use crate::protobuf::ToProtobuf;
use crate::records::{Job, Name, Node, Queue, Small};

/// A workload that the peers can send.
pub trait Peers {
    /// The entries of all the peers.
    fn peers(&self) -> Vec<Entry<'_>>;
}

/// Enters the six peers that take any Rust type, and those in brackets.
macro_rules! peers_for {
    ($($record:ty: [$($more:path)?],)*) => {$(
        impl Peers for $record {
            #[inline(never)]
            fn peers(&self) -> Vec<Entry<'_>> {
                let all = [speedy, bitcode, wincode, bincode, postcard, rkyv, $($more)?];
                all.into_iter().flat_map(|enter| enter(self)).collect()
            }
        }
    )*};
}

peers_for! {
    Job: [prost],
    Vec<Node>: [prost],
    Vec<u32>: [prost],
    Vec<Name>: [prost],
    Small: [prost],
    Queue: [prost],
    log::Log: [borrowing::peers],
    mesh::Mesh: [],
    minecraft_savedata::Save: [borrowing::peers],
    mk48::Updates: [],
    procs::Job: [],
}

fn unpacking<'a, T: PartialEq>(
    name: &'static str,
    value: &T,
    bytes: impl AsRef<[u8]> + 'a,
    read: impl Fn(&[u8]) -> T + 'a,
) -> Entry<'a> {
    assert!(
        read(bytes.as_ref()) == *value,
        "{name} read back another value"
    );
    Entry::reading(name, Unpack, bytes, read)
}

fn speedy<T>(value: &T) -> Vec<Entry<'_>>
where
    T: PartialEq + speedy::Writable<LittleEndian> + for<'de> speedy::Readable<'de, LittleEndian>,
{
    let bytes = value.write_to_vec().unwrap();
    vec![
        Entry::writing("speedy", Pack, value, bytes.clone(), |value, out| {
            value.write_to_buffer(out).unwrap();
        }),
        Entry::writing("speedy", Pack, value, bytes.clone(), |value, out| {
            out.clear();
            value.write_to_stream(out).unwrap();
        }),
        unpacking("speedy", value, bytes, |bytes| {
            T::read_from_buffer(bytes).unwrap()
        }),
    ]
}

fn bitcode<T: PartialEq + bitcode::Encode + bitcode::DecodeOwned>(value: &T) -> Vec<Entry<'_>> {
    let scratch = std::cell::RefCell::new(bitcode::Buffer::new());
    vec![
        Entry::writing(
            "bitcode",
            Pack,
            value,
            bitcode::Buffer::new(),
            |value, out| {
                out.encode(value);
            },
        ),
        unpacking("bitcode", value, bitcode::encode(value), move |bytes| {
            scratch.borrow_mut().decode(bytes).unwrap()
        }),
    ]
}

/// By default wincode refuses a list that takes more than 4 MiB.
pub(crate) type Unlimited = Configuration<true, PREALLOCATION_SIZE_LIMIT_DISABLED>;

fn wincode<T>(value: &T) -> Vec<Entry<'_>>
where
    T: PartialEq + wincode::SchemaWrite<Unlimited, Src = T>,
    T: for<'de> wincode::SchemaRead<'de, Unlimited, Dst = T>,
{
    use wincode::config::{deserialize, serialize, serialize_into};

    let bytes = serialize(value, Unlimited::new()).unwrap();
    vec![
        Entry::writing("wincode", Pack, value, bytes.clone(), |value, out| {
            serialize_into(out.as_mut_slice(), value, Unlimited::new()).unwrap();
        }),
        Entry::writing("wincode", Pack, value, bytes.clone(), |value, out| {
            out.clear();
            serialize_into(out, value, Unlimited::new()).unwrap();
        }),
        unpacking("wincode", value, bytes, |bytes| {
            deserialize(bytes, Unlimited::new()).unwrap()
        }),
    ]
}

fn bincode<T: PartialEq + bincode::Encode + bincode::Decode<()>>(value: &T) -> Vec<Entry<'_>> {
    let config = bincode::config::standard().with_fixed_int_encoding();
    let bytes = bincode::encode_to_vec(value, config).unwrap();
    vec![
        Entry::writing("bincode", Pack, value, bytes.clone(), move |value, out| {
            bincode::encode_into_slice(value, out, config).unwrap();
        }),
        Entry::writing("bincode", Pack, value, bytes.clone(), move |value, out| {
            out.clear();
            bincode::encode_into_std_write(value, out, config).unwrap();
        }),
        unpacking("bincode", value, bytes, move |bytes| {
            bincode::decode_from_slice(bytes, config).unwrap().0
        }),
    ]
}

fn postcard<T>(value: &T) -> Vec<Entry<'_>>
where
    T: PartialEq + serde::Serialize + serde::de::DeserializeOwned,
{
    let bytes = postcard::to_allocvec(value).unwrap();
    vec![
        Entry::writing("postcard", Pack, value, bytes.clone(), |value, out| {
            postcard::to_slice(value, out).unwrap();
        }),
        unpacking("postcard", value, bytes, |bytes| {
            postcard::from_bytes(bytes).unwrap()
        }),
    ]
}

/// `Failure` is the cheapest of rkyv's errors that can be handled: it keeps no detail.
fn rkyv<T>(value: &T) -> Vec<Entry<'_>>
where
    T: PartialEq + rkyv::Archive,
    T: for<'a, 'b> rkyv::Serialize<HighSerializer<&'a mut AlignedVec, ArenaHandle<'b>, Failure>>,
    T::Archived: rkyv::Deserialize<T, HighDeserializer<Failure>>,
    T::Archived: for<'a> rkyv::bytecheck::CheckBytes<HighValidator<'a, Failure>>,
{
    let mut arena = Arena::new();
    let mut write = move |value: &T, out: &mut AlignedVec| {
        out.clear();
        to_bytes_in_with_alloc::<_, _, Failure>(value, out, arena.acquire()).unwrap();
    };
    let mut bytes = AlignedVec::new();
    write(value, &mut bytes);
    vec![
        Entry::writing("rkyv", Pack, value, bytes.clone(), write),
        unpacking("rkyv", value, bytes.clone(), |bytes| {
            rkyv::from_bytes::<T, Failure>(bytes).unwrap()
        }),
        Entry::reading("rkyv", View, bytes, |bytes| {
            std::ptr::from_ref(rkyv::access::<T::Archived, Failure>(bytes).unwrap())
        }),
    ]
}

fn prost<T: ToProtobuf>(value: &T) -> Vec<Entry<'_>> {
    use prost::Message;

    let message = value.to_protobuf();
    let bytes = message.encode_to_vec();
    vec![
        unpacking("prost", &message, bytes.clone(), |bytes| {
            Message::decode(bytes).unwrap()
        }),
        Entry::writing(
            "prost",
            Pack,
            &(),
            (message, bytes),
            |(), (message, out)| {
                out.clear();
                message.encode(out).unwrap();
            },
        ),
    ]
}
