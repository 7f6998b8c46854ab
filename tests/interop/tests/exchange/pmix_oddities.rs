//! What goes only one way between Rust and libpmix, and what needs a real topology or regex.

use opal_dss::pmix::*;
use opal_dss::{Buffer, Mode, Pack, Pmix, Text};
use opal_dss_interop::Peer;

use crate::common::model::{Transmit, assert_same};
use crate::directions::{CALLS, built, deliver, objects, offer, random, seeded};
use crate::pmix::UNREADABLE_ELEMENTS;

/// What `PMIx_generate_regex` of libpmix 6.1.0 gives for `node,node,..` with 1,000 entries. It packs
/// just these bytes.
const COMPRESSED_REGEX: &[u8] = b"blob:\0component=zlib:\0size=41:\0\
    \x87\x13\0\0\x78\xda\xed\xc4\x21\x01\0\0\x08\x03\xb0\x42\xc4\x02\x7b\xfa\x3b\x52\xe0\x36\xb1\x6c\
    \x4f\x45\x92\x24\x49\x92\x24\x49\xd2\x63\x07\x3f\x0c\x1c\x8e";

/// Whether C fails to unpack this value, or stops anywhere but at its end.
fn is_lost(peer: &mut Peer<Pmix>, name: &str, value: impl Pack<Pmix>) -> bool {
    let (answer, following) = offer(peer, name, &[value]);
    answer.status() != 0 || answer.left() != following
}

/// libpmix writes a data type as unsigned and reads it as signed, so only 0 survives.
#[test]
fn c_misreads_a_data_type_whoever_wrote_it() {
    let zigzag_decoded = |DataType(id)| DataType((id >> 1) ^ (id & 1).wrapping_neg());
    for mut peer in Peer::in_both_modes(Pmix) {
        let own = peer.ask(&format!("pack data_type {CALLS} {}", seeded().u64(..)));
        let sent: Vec<DataType> = built(&own);
        assert_eq!(peer.expected_bytes(&sent), peer.written(&own));

        let found: Vec<DataType> = built(&deliver(&mut peer, "data_type", &sent));
        assert_eq!(found, Vec::from_iter(sent.into_iter().map(zigzag_decoded)));
    }
}

#[test]
fn c_cannot_read_the_arrays_that_are_kept_from_it() {
    let mut rng = seeded();
    for mut peer in Peer::in_both_modes(Pmix) {
        let mut untried = Vec::from(UNREADABLE_ELEMENTS);
        while !untried.is_empty() {
            let answer = peer.ask(&format!("pack data_array 1 {}", rng.u64(..)));
            let spelled = &answer.list("values")[0];
            let is_this = |name: &&str| spelled["type"] == *name && spelled["size"] != 0;
            if let Some(index) = untried.iter().position(is_this) {
                let name = untried.swap_remove(index);
                let array = built::<DataArray>(&answer)
                    .remove(0)
                    .as_transmitted(peer.mode());
                assert!(
                    is_lost(&mut peer, "data_array", array),
                    "C reads an array of {name}"
                );
            }
        }
    }
}

#[test]
fn c_cannot_read_the_statistics_of_a_proc() {
    for mut peer in Peer::in_both_modes(Pmix) {
        assert!(is_lost(&mut peer, "proc_stats", ProcStats::default()));
    }
}

#[test]
fn c_cannot_read_an_empty_call_of_varints_that_ends_a_buffer() {
    for mut peer in Peer::in_both_modes(Pmix) {
        peer.load(peer.expected_bytes::<u32>(&[]).as_bytes());
        assert_ne!(peer.attempt("unpack uint32 1").status(), 0);
    }
}

#[test]
fn c_reads_a_filled_cpuset_but_cannot_write_it() {
    let mut rng = seeded();
    for mut peer in Peer::in_both_modes(Pmix) {
        for _ in 0..CALLS {
            let (first, last, lone) = (rng.u8(..8), rng.u8(8..64), rng.u8(66..));
            let set = [CpuSet(format!("{first}-{last},{lone}").into())];
            assert_eq!(
                built::<CpuSet>(&deliver(&mut peer, "proc_cpuset", &set)),
                set
            );
        }
        assert_ne!(peer.attempt("repack").status(), 0);
    }
}

#[test]
fn c_reads_a_data_buffer_in_a_value() {
    let mut rng = seeded();
    for mut peer in Peer::in_both_modes(Pmix) {
        let sent: Vec<Value> = (0..CALLS)
            .map(|_| random::<Buffer<Pmix>>(&mut rng).into())
            .collect();
        let in_its_mode = sent.as_transmitted(peer.mode());
        let found: Vec<Value> = built(&deliver(&mut peer, "value", &in_its_mode));
        assert_same(&found, &sent.as_transmitted(Mode::Plain));
    }
}

#[test]
fn c_reads_a_topology_with_any_support_flags() {
    let mut rng = seeded();
    for mut peer in Peer::in_both_modes(Pmix) {
        // Random XML would be no topology, so that comes from hwloc.
        let mut sent: Vec<Topology> = built(&peer.ask(&format!("pack topo 6 {}", rng.u64(..))));
        for SupportFlags(flags) in sent.iter_mut().map(|topology| &mut topology.support) {
            *flags = flags.iter().map(|_| rng.u8(..)).collect();
        }
        let alone: Vec<Topology> = built(&deliver(&mut peer, "topo", &sent));
        let values: Vec<Value> = sent.iter().cloned().map(Value::from).collect();
        let values: Vec<Value> = built(&deliver(&mut peer, "value", &values));
        let in_values = values.iter().map(|value| value.get().unwrap()).collect();

        for found in [alone, in_values] {
            assert_eq!(found.len(), sent.len());
            for (found, sent) in found.iter().zip(&sent) {
                assert_eq!(
                    (objects(&found.xml), &found.support),
                    (objects(&sent.xml), &sent.support)
                );
            }
        }
    }
}

#[test]
fn a_null_topology_has_no_support_flags() {
    let null = [Topology {
        xml: Text::NULL,
        support: SupportFlags::default(),
    }];
    let value = null.clone().map(Value::from);
    for mut peer in Peer::in_both_modes(Pmix) {
        let answer = peer.ask("null_topology");
        let mut written = peer.written(&answer);
        assert_eq!(written, peer.expected_bytes(&value));
        assert_eq!(written.unpack_slice::<Value>().unwrap(), value);

        assert_eq!(built::<Topology>(&deliver(&mut peer, "topo", &null)), null);
        assert_eq!(built::<Value>(&deliver(&mut peer, "value", &value)), value);
    }
}

#[test]
fn generated_regexes_go_both_ways() {
    for mut peer in Peer::in_both_modes(Pmix) {
        // The longest list is above the size from which libpmix tries to compress.
        for nodes in [1, 4, 2000] {
            let names: Vec<_> = (0..nodes)
                .map(|node| format!("node{:04}", node * 3 / 2))
                .collect();
            let answer = peer.ask(&format!("regex {}", names.join(",")));
            let regex = [Regex::new(answer.bytes("regex"))];
            let mut written = peer.written(&answer);
            assert_eq!(written, peer.expected_bytes(&regex));
            assert_eq!(written.unpack_slice::<Regex>().unwrap(), regex);

            deliver(&mut peer, "regex", &regex);
            let repacked = peer.ask("repack");
            assert_eq!(peer.written(&repacked), written);
        }
    }
}

#[test]
fn a_compressed_regex_of_a_later_release_is_read_whole() {
    let call = [b"\x02", COMPRESSED_REGEX].concat();
    let mut buffer = Buffer::from_bytes(Pmix, Mode::Plain, call.clone());
    let regex: Regex = buffer.unpack().unwrap();
    buffer.finish().unwrap();
    assert_eq!(regex.as_bytes(), COMPRESSED_REGEX);

    buffer.clear();
    buffer.pack(&regex).unwrap();
    assert_eq!(buffer.as_bytes(), call);
}

/// Releases before 5.0.10 never compress a regex, and take the payload of any to be five bytes long.
#[test]
fn c_loses_its_place_in_a_compressed_regex() {
    for mut peer in Peer::in_both_modes(Pmix) {
        peer.load(
            peer.expected_bytes(&[Regex::new(COMPRESSED_REGEX)])
                .as_bytes(),
        );
        assert_eq!(peer.ask("unpack regex 1").left(), 41 - 5);
    }
}
