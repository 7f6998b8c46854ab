//! The layouts of ORCM's scheduler and sensors, against what Open MPI 4.1.4 packed with the same calls.

use std::fmt::Debug;

use opal_dss::opal::{Attributes, NodeStats, ProcStats, ProcessName};
use opal_dss::{
    Buffer, Int, Mode, Opal, Pack, Tail, Text, Time, Timeval, Uint, Unpack, UnpackOwned, testing,
};

use crate::common::basics::{MODES, packed};
use crate::schemas::file_of;

macro_rules! layouts {
    ($($item:item)*) => {$(
        #[derive(Debug, PartialEq, Pack, Unpack)]
        #[dss(dialect = opal)]
        $item
    )*};
}

layouts! {
    #[dss(id = 151)]
    struct Allocation {
        id: i64,
        priority: i32,
        account: Text,
        name: Text,
        gid: i32,
        max_nodes: i32,
        max_pes: i32,
        min_nodes: i32,
        min_pes: i32,
        begin: Time,
        walltime: Time,
        exclusive: bool,
        caller: (u32, u32),
        interactive: bool,
        originator: ProcessName,
        hnp: ProcessName,
        hnp_contact: (Text, Text),
        parent_contact: (Text, Text),
        node_file: Text,
        nodes: Text,
        queues: Text,
        batch_file: Text,
        notes: Text,
        #[dss(count = i32, each)]
        constraints: Attributes,
    }

    #[dss(id = 152, name = "orcm_node")]
    struct Node {
        name: Text,
        daemon: ProcessName,
        #[dss(each)]
        parameters: Vec<Text>,
        #[dss(each)]
        env: Vec<Text>,
        port: Text,
        is_aggregator: bool,
        state: i8,
        scheduler_state: i8,
    }

    #[dss(id = 153)]
    struct Rack {
        name: Text,
        controller: Node,
        #[dss(each)]
        nodes: Vec<Node>,
    }

    struct Queue(Text, #[dss(count = Int)] Vec<Allocation>);

    struct Queues(#[dss(count = Int, each)] Vec<Queue>);

    #[dss(discriminant = u8)]
    enum Request {
        #[dss(id = 1)]
        Submit(Box<Allocation>),
        #[dss(id = 9)]
        SetPower(Power),
        #[dss(unknown)]
        Other(u8, Tail),
    }

    struct Power {
        setting: u8,
        #[dss(flag = bool)]
        session: Option<i64>,
        #[dss(when = *setting < 18)]
        number: Option<i32>,
        #[dss(when = *setting == 18)]
        frequency: Option<f32>,
        #[dss(when = *setting == 19)]
        is_strict: Option<bool>,
    }

    #[dss(discriminant = u8)]
    enum Reading {
        #[dss(id = 11)]
        Uint(Uint),
        #[dss(id = 16)]
        Float(f32),
    }

    #[dss(discriminant = String)]
    enum Sample {
        #[dss(id = "coretemp")]
        CoreTemp { host: Text, at: Timeval, #[dss(each)] cores: Vec<(Text, f32)> },
        Freq { host: Text, at: Timeval, #[dss(count_before = at, each)] readings: Vec<(Text, Reading)> },
        #[dss(id = "resusage")]
        Usage { host: Text, at: Timeval, node: Box<NodeStats>, #[dss(count = rest)] procs: Vec<ProcStats> },
        #[dss(unknown)]
        Other(String, Tail),
    }

    struct Enclosed(#[dss(nested = Buffer)] Sample);

    struct Heartbeat(#[dss(count = rest)] Vec<Enclosed>);

    /// Only a plain buffer has this type id. In a described one, ORCM goes by the value's tag.
    #[dss(discriminant = u8)]
    enum Datum {
        #[dss(id = 3)]
        Text(Text),
        #[dss(id = 9)]
        Int(i32),
        #[dss(id = 17)]
        Double(f64),
    }

    struct Data(#[dss(count = rest)] Vec<(Text, Datum)>);
}

/// The Rust type and its schema file both read the vector, and write it back.
#[track_caller]
fn read<T: Pack + UnpackOwned + Debug>(name: &str, mode: Mode) -> T {
    let path = format!(
        "{}/tests/data/vectors/orcm/{name}.{mode}.bin",
        env!("CARGO_MANIFEST_DIR")
    );
    let vector = Buffer::from_bytes(Opal, mode, std::fs::read(path).unwrap());
    let value: T = vector.reader().unpack_last().unwrap();
    assert_eq!(packed(Opal, mode, &value), vector.as_bytes());

    let (loaded, mut copy) = (
        file_of::<T, _>(Opal).root::<Opal>().unwrap(),
        Buffer::new(Opal, mode),
    );
    loaded
        .pack(
            &mut copy,
            &loaded.unpack(&mut vector.reader()).unwrap().value,
        )
        .unwrap();
    assert_eq!(copy, vector);
    value
}

#[test]
fn the_scheduler_s_messages_are_derived() {
    for mode in MODES {
        assert!(matches!(read("submit", mode), Request::Submit(_)));
        assert!(matches!(
            read("power", mode),
            Request::SetPower(Power {
                session: Some(_),
                ..
            })
        ));
        assert!(!read::<Queues>("queues", mode).0.is_empty());
        assert!(!read::<Rack>("rack", mode).nodes.is_empty());
    }
    assert_eq!(read::<Data>("data", Mode::Plain).0.len(), 2);
}

#[test]
fn a_heartbeat_keeps_the_sensor_that_it_does_not_know() {
    for mode in MODES {
        let samples = Vec::from_iter(
            read::<Heartbeat>("bucket", mode)
                .0
                .into_iter()
                .map(|enclosed| enclosed.0),
        );
        let [
            Sample::CoreTemp { .. },
            Sample::Freq { readings, .. },
            Sample::Usage { .. },
            Sample::Other(..),
        ] = &samples[..]
        else {
            panic!("{samples:?}");
        };
        assert!(!readings.is_empty());
    }
}

#[test]
fn the_port_is_tested_and_has_c_code_from_its_schema_alone() {
    testing::check::<(Rack, Heartbeat), _>(Opal);
    testing::check::<Request, _>(Opal);
    assert!(file_of::<Heartbeat, _>(Opal).to_c("orcm").is_ok());
}
