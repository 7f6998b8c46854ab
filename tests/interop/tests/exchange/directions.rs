//! The two directions of an exchange, for any type of either dialect.

use std::collections::BTreeSet;
use std::env;
use std::fmt::Debug;

use fastrand::Rng;
use opal_dss::testing::arbitrary::{Arbitrary, Unstructured};
use opal_dss::{Bytes, Coding, Dialect, Mode, Pack, Tail, Text, UnpackOwned};
use opal_dss_interop::{Answer, Peer, is_in_doubt, told};
use serde_json::Value as Json;

use crate::common::cases::as_c_writes;
use crate::common::model::{FromJson, Transmit, assert_same, build};

/// How many calls of each type go each way, in each mode.
pub(crate) const CALLS: usize = 48;

/// A type that can be sent, and built from what C says that it holds.
pub(crate) trait Exchanged<D: Dialect>:
    Pack<D> + UnpackOwned<D> + FromJson + Transmit + Debug + PartialEq
{
}

impl<T, D: Dialect> Exchanged<D> for T where
    T: Pack<D> + UnpackOwned<D> + FromJson + Transmit + Debug + PartialEq
{
}

/// The same numbers in every run, unless `INTEROP_SEED` asks for others.
pub(crate) fn seeded() -> Rng {
    let seed = env::var("INTEROP_SEED").map_or(Ok(0), |seed| seed.parse());
    Rng::with_seed(seed.expect("INTEROP_SEED is a number"))
}

pub(crate) fn random<T: for<'a> Arbitrary<'a>>(rng: &mut Rng) -> T {
    let mut bytes = [0; 4096];
    rng.fill(&mut bytes);
    Unstructured::new(&bytes).arbitrary().unwrap()
}

/// `Bytes` is a foreign type, so only what wraps it is `Arbitrary`.
pub(crate) fn random_bytes(rng: &mut Rng) -> Bytes {
    random::<Tail>(rng).0
}

pub(crate) fn built<T: FromJson>(answer: &Answer) -> Vec<T> {
    answer.list("values").iter().map(build).collect()
}

/// Like [`built`], for values that C has packed.
pub(crate) fn built_as_written<T: FromJson>(answer: &Answer) -> Vec<T> {
    let values = answer.list("values").iter();
    values.map(|value| build(&as_c_writes(value))).collect()
}

/// The count of each call. Small values also come in runs that are long enough for the vector kernels.
fn counts<T>(calls: usize) -> impl Iterator<Item = usize> {
    let longest = if size_of::<T>() <= 16 { 70 } else { 5 };
    [0, 1, 1, 2, 3, longest].into_iter().cycle().take(calls)
}

/// C packs random values. Rust has to pack them to the same bytes, and unpack them from those.
///
/// Returns the values as C spells them.
pub(crate) fn c_to_rust<T: Exchanged<D::Dialect>, D: Coding>(
    dialect: D,
    name: &str,
    calls: usize,
) -> Vec<Json> {
    let (mut rng, mut exchanged) = (seeded(), Vec::new());
    for mut peer in Peer::in_both_modes(dialect) {
        for count in counts::<T>(calls) {
            let answer = peer.ask(&format!("pack {name} {count} {}", rng.u64(..)));
            let values = built_as_written::<T>(&answer).packable_in(dialect, peer.mode());
            assert_eq!(values.len(), count);

            let mut written = peer.written(&answer);
            assert_eq!(peer.expected_bytes(&values), written, "for {values:?}");
            // The default settings read whatever they pack.
            if is_in_doubt(written.reader().unpack_slice::<T>()) {
                assert!(
                    is_in_doubt(peer.buffer().pack_slice(&values)),
                    "for {values:?}"
                );
                written = told(written);
            }
            assert_same(
                &written.unpack_slice().unwrap(),
                &values.as_transmitted(peer.mode()),
            );
            written.finish().unwrap();
            exchanged.extend_from_slice(answer.list("values"));
        }
    }
    exchanged
}

/// Rust packs random values. C has to unpack them, and pack what it got to the same bytes, but for
/// the seventh and later decimals of floats.
///
/// Returns the values as C spells them.
pub(crate) fn rust_to_c<T: Exchanged<D::Dialect>, D: Coding>(
    dialect: D,
    name: &str,
    calls: usize,
    draw: fn(&mut Rng) -> T,
) -> Vec<Json> {
    let (mut rng, mut exchanged) = (seeded(), Vec::new());
    for mut peer in Peer::in_both_modes(dialect) {
        for count in counts::<T>(calls) {
            let values: Vec<T> = (0..count).map(|_| draw(&mut rng)).collect();
            let values = values.packable_in(dialect, peer.mode());
            let answer = deliver(&mut peer, name, &values);
            // The spelling of a nested buffer has no mode, and is built as plain.
            assert_same(&built(&answer), &values.as_transmitted(Mode::Plain));
            let repacked = peer.ask("repack");
            let rounded = built_as_written::<T>(&answer).packable_in(dialect, peer.mode());
            assert_eq!(
                peer.written(&repacked),
                peer.expected_bytes(&rounded),
                "for {values:?}"
            );
            exchanged.extend_from_slice(answer.list("values"));
        }
    }
    exchanged
}

/// Has C unpack one call of these values, and checks that it stops just where the call ends.
#[track_caller]
pub(crate) fn deliver<T: Pack<D::Dialect> + Debug, D: Coding>(
    peer: &mut Peer<D>,
    name: &str,
    values: &[T],
) -> Answer {
    let (answer, following) = offer(peer, name, values);
    let mode = peer.mode();
    assert_eq!(
        (answer.status(), answer.left()),
        (0, following),
        "C's status and unread bytes in {mode} mode, for {values:?}"
    );
    answer
}

/// Has C try to unpack one call of these values, and also gives the length of the call that follows.
/// There is one since libpmix cannot read an empty call of integers that ends a buffer.
pub(crate) fn offer<T: Pack<D::Dialect>, D: Coding>(
    peer: &mut Peer<D>,
    name: &str,
    values: &[T],
) -> (Answer, usize) {
    let mut buffer = peer.expected_bytes(values);
    let following = buffer.packed_size(&0u8).unwrap();
    buffer.pack(&0u8).unwrap();
    peer.load(buffer.as_bytes());
    (
        peer.attempt(&format!("unpack {name} {}", values.len().max(1))),
        following,
    )
}

/// The names of the arms among these values, attributes or filled data arrays.
pub(crate) fn arms(values: &[Json]) -> BTreeSet<&str> {
    let filled = values
        .iter()
        .filter(|value| value["size"] != 0 || value["type"] == "undef");
    filled
        .map(|value| value["type"].as_str().unwrap())
        .collect()
}

/// The kinds of an hwloc topology's objects. hwloc does not export the very XML that it imported.
pub(crate) fn objects(xml: &Text) -> Vec<&str> {
    let tags = xml.to_str().unwrap().split("<object type=\"").skip(1);
    let objects: Vec<_> = tags.map(|tag| tag.split('"').next().unwrap()).collect();
    assert!(objects.contains(&"PU"), "not a topology: {xml:?}");
    objects
}
