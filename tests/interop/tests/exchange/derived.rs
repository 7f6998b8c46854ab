//! C knows nothing of these types, and reads and writes them with ordinary calls.

use std::collections::BTreeMap;
use std::fmt::Debug;

use opal_dss::{Buffer, Bytes, Coding, Opal, Pack, Pmix, PmixV3, Text, Timeval, Unpack};
use opal_dss_interop::Peer;

use crate::common::model::FromJson;
use crate::directions::{CALLS, built, seeded};

#[derive(Pack)]
struct Heartbeat {
    host: String,
    ranks: Vec<u32>,
    idle: Vec<u32>,
    note: Option<String>,
    last_error: Option<i32>,
    health: Health,
    limits: BTreeMap<String, u16>,
    #[dss(exact)]
    load: f64,
    #[dss(skip)]
    _scratch: u8,
}

#[derive(Pack)]
enum Health {
    #[dss(id = 2)]
    Draining { seconds: u64 },
}

#[derive(Debug, PartialEq, Unpack)]
struct Sample {
    host: Text,
    counter: u64,
    taken: Timeval,
}

#[derive(Pack)]
#[dss(extensible, discard_unknown)]
struct Worker {
    rank: u32,
    host: String,
    #[dss(default)]
    priority: i16,
}

#[derive(Pack)]
#[dss(extensible, discard_unknown)]
enum Order {
    #[dss(id = 7)]
    Signal { number: i32 },
}

/// Has C make one unpack call, which has to give just these values. Returns how many bytes are left.
#[track_caller]
fn reads<T: FromJson + Debug + PartialEq>(
    peer: &mut Peer<impl Coding>,
    name: &str,
    expected: &[T],
) -> usize {
    let answer = peer.ask(&format!("unpack {name} {}", expected.len()));
    assert_eq!(built::<T>(&answer), expected);
    answer.left()
}

fn byte_object(peer: &mut Peer<impl Coding>) -> Bytes {
    built(&peer.ask("unpack byte_object 1")).remove(0)
}

fn c_reads_a_message(dialect: impl Coding) {
    let heartbeat = Heartbeat {
        host: "node001".into(),
        ranks: vec![0, 300, 70_000],
        idle: vec![],
        note: Some("rebooted".into()),
        last_error: None,
        health: Health::Draining { seconds: u64::MAX },
        limits: [("procs".into(), 64), ("files".into(), 1024)].into(),
        load: 1e-9,
        _scratch: 1,
    };
    for mut c in Peer::in_both_modes(dialect) {
        let mut buffer = c.buffer();
        buffer.pack(&heartbeat).unwrap();
        c.load(buffer.as_bytes());

        reads(&mut c, "string", &[Text::from("node001")]);
        reads(&mut c, "int32", &[3]);
        reads(&mut c, "uint32", &[0, 300, 70_000]);
        reads(&mut c, "int32", &[0]);
        reads(&mut c, "int8", &[1]);
        reads(&mut c, "string", &[Text::from("rebooted")]);
        reads(&mut c, "int8", &[0]);
        reads(&mut c, "int32", &[2]);
        reads(&mut c, "uint64", &[u64::MAX]);
        reads(&mut c, "int32", &[2]);
        for (name, limit) in [("files", 1024), ("procs", 64)] {
            reads(&mut c, "string", &[Text::from(name)]);
            reads(&mut c, "uint16", &[limit]);
        }
        assert_eq!(reads(&mut c, "uint64", &[1e-9f64.to_bits()]), 0);
    }
}

fn c_writes_a_message<D: Coding>(dialect: D) {
    let mut rng = seeded();
    for mut c in Peer::in_both_modes(dialect) {
        for _ in 0..CALLS {
            let calls = ["string", "uint64", "timeval"]
                .map(|name| c.ask(&format!("pack {name} 1 {}", rng.u64(..))));
            let expected = Sample {
                host: built(&calls[0]).remove(0),
                counter: built(&calls[1]).remove(0),
                taken: built(&calls[2]).remove(0),
            };
            let bytes = calls.map(|call| call.bytes("bytes")).concat();
            let mut buffer = Buffer::from_bytes(dialect, c.mode(), bytes);
            assert_eq!(buffer.unpack::<Sample>().unwrap(), expected);
            buffer.finish().unwrap();
        }
    }
}

fn c_reads_extensible_records(dialect: impl Coding) {
    let worker = |rank| Worker {
        rank,
        host: "node001".into(),
        priority: -5,
    };
    for mut c in Peer::in_both_modes(dialect) {
        let mut buffer = c.buffer();
        buffer.pack(&vec![worker(1), worker(2)]).unwrap();
        buffer.pack(&Order::Signal { number: 15 }).unwrap();
        buffer.pack(&true).unwrap();
        c.load(buffer.as_bytes());

        reads(&mut c, "int32", &[2]);
        let workers = [byte_object(&mut c), byte_object(&mut c)];
        reads(&mut c, "int32", &[7]);
        let order = byte_object(&mut c);
        // C has passed every record without knowing any of its fields.
        assert_eq!(reads(&mut c, "bool", &[true]), 0);

        for (fields, rank) in workers.iter().zip(1..) {
            c.load(fields);
            reads(&mut c, "uint32", &[rank]);
            reads(&mut c, "string", &[Text::from("node001")]);
            assert_eq!(reads(&mut c, "int16", &[-5]), 0);
        }
        c.load(&order);
        assert_eq!(reads(&mut c, "int32", &[15]), 0);
    }
}

#[test]
fn c_reads_a_message_in_every_coding() {
    c_reads_a_message(Opal);
    c_reads_a_message(Pmix);
    c_reads_a_message(PmixV3);
}

#[test]
fn c_writes_a_message_in_every_coding() {
    c_writes_a_message(Opal);
    c_writes_a_message(Pmix);
    c_writes_a_message(PmixV3);
}

#[test]
fn c_reads_extensible_records_in_every_coding() {
    c_reads_extensible_records(Opal);
    c_reads_extensible_records(Pmix);
    c_reads_extensible_records(PmixV3);
}
