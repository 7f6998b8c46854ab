//! Values whose type is known only at run time.

use opal_dss::dynamic::{Entry, Node, Type, Value};
use opal_dss::opal::{self, Job, ProcState};
use opal_dss::{
    Buffer, Byte, Bytes, Coding, Decoder, Dialect, Encoder, Error, Framing, Mode, Opal, Pack, Pmix,
    Reader, Result, Text, Unpack, pmix,
};

use crate::api::support::*;

#[derive(Debug, PartialEq, Pack, Unpack)]
#[dss(dialect = opal)]
struct Report {
    host: Text,
    state: ProcState,
    load: f32,
    ranks: Vec<u8>,
    exit: Option<Exit>,
}

#[derive(Debug, PartialEq, Pack, Unpack)]
#[dss(dialect = opal)]
enum Exit {
    Signal { number: i8, core: bool },
    Output(Bytes),
}

fn report() -> Report {
    let exit = Some(Exit::Signal {
        number: 9,
        core: true,
    });
    Report {
        host: "a\x1b[2J\n".into(),
        state: ProcState::RUNNING,
        load: 0.5,
        ranks: vec![1, 2],
        exit,
    }
}

fn read(report: &Report) -> Node {
    Type::of::<Report>()
        .unpack(&mut Reader::plain(&packed(Opal, Mode::Plain, report)))
        .unwrap()
}

fn record<const N: usize>(fields: [(&'static str, Value); N]) -> Value {
    Value::Record(
        fields
            .map(|(name, value)| Entry {
                name: name.into(),
                node: value.into(),
            })
            .into(),
    )
}

/// The sample's fields in reverse, with one of them replaced or, with `None`, left out.
fn edited(name: &'static str, value: Option<Value>) -> Value {
    let Value::Record(mut entries) = read(&report()).value else {
        panic!("a report is a record")
    };
    entries.retain(|entry| entry.name != name);
    entries.extend(value.map(|value| Entry {
        name: name.into(),
        node: value.into(),
    }));
    entries.reverse();
    Value::Record(entries)
}

fn repacked(value: &Value) -> Result<Report> {
    let mut buffer = Buffer::described();
    let packed = Type::of::<Report>().pack(&mut buffer, value);
    assert_eq!(packed.is_err(), buffer.as_bytes().is_empty());
    packed.and_then(|()| buffer.unpack())
}

#[test]
fn a_value_prints_as_a_tree_with_control_characters_escaped() {
    let tree = r#"report
  host: "a\u{1b}[2J\n"
  state: RUNNING (4)
  load: 0.500000
  ranks: uint8[2]
    [0]: 1
    [1]: 2
  exit: signal record
    number: 9
    core: true"#;
    assert_eq!(read(&report()).to_string(), tree);
}

#[test]
fn each_field_has_its_type_label_and_byte_range() {
    let node = read(&report());
    let (state, ranks) = (node.field("state").unwrap(), node.field("ranks").unwrap());
    assert_eq!(
        (state.type_name(), state.label().as_deref(), state.range()),
        ("proc_state", Some("RUNNING"), 15..23)
    );
    assert_eq!(
        (ranks.range(), ranks.elements()[1].range()),
        (40..54, 53..54)
    );
    assert!(node.field("nothing").is_none() && state.elements().is_empty());
}

#[test]
fn the_ranges_of_a_jobs_fields_tile_it() {
    for mode in MODES {
        let wire = packed(Opal, mode, &job());
        let call = Type::of::<Job>()
            .unpack(&mut Reader::new(Opal, mode, &wire))
            .unwrap();
        let [job] = call.elements() else {
            panic!("{call}")
        };
        let Value::Record(fields) = &job.value else {
            panic!("{job}")
        };
        let end = fields.iter().fold(job.range().start, |at, field| {
            assert_eq!(field.node.range().start, at, "{}", field.name);
            field.node.range().end
        });
        assert_eq!((call.range(), end), (0..wire.len(), wire.len()));
    }
}

#[test]
fn a_fault_keeps_what_was_read_before_it() {
    let wire = packed(Opal, Mode::Plain, &report());
    let mut reader = Reader::plain(&wire[..53]);
    let fault = Type::of::<Report>().unpack(&mut reader).unwrap_err();
    assert_eq!(
        (
            &*fault.error.path(),
            fault.error.offset().unwrap(),
            reader.position()
        ),
        ("report.ranks[1]", 53, 0)
    );
    assert!(
        fault
            .partial
            .unwrap()
            .to_string()
            .ends_with("load: 0.500000\n  ranks: uint8[1]\n    [0]: 1")
    );

    let end = Type::of::<Report>()
        .unpack(&mut Reader::plain(&[]))
        .unwrap_err();
    assert!(end.error.is_end() && end.partial.is_none());
}

#[test]
fn values_compare_by_their_data_alone() {
    let described = Type::of::<Report>().unpack(&mut Reader::described(&packed(
        Opal,
        Mode::Described,
        &report(),
    )));
    assert_eq!(described.unwrap(), read(&report()).clone());
    let with_host = |host: &str| {
        read(&Report {
            host: host.into(),
            ..report()
        })
    };
    assert!(with_host("a") < with_host("b"));
    assert!(
        read(&report())
            < read(&Report {
                ranks: vec![1, 3],
                ..report()
            })
    );
    assert_eq!(Value::F64(f64::NAN), Value::F64(f64::NAN));
    assert_ne!(Value::Int(1), Value::Bool(true));
}

#[test]
fn a_value_built_by_hand_packs_leniently() {
    let output = record([("output", Value::Bytes("hi".into()))]);
    for (name, value, expected) in [
        (
            "load",
            Value::Int(2),
            Report {
                load: 2.0,
                ..report()
            },
        ),
        (
            "load",
            Value::Text("-inf".into()),
            Report {
                load: f32::NEG_INFINITY,
                ..report()
            },
        ),
        (
            "host",
            Value::Null,
            Report {
                host: Text::NULL,
                ..report()
            },
        ),
        (
            "host",
            Value::Bytes("b".into()),
            Report {
                host: "b".into(),
                ..report()
            },
        ),
        (
            "ranks",
            Value::Bytes("a".into()),
            Report {
                ranks: vec![97],
                ..report()
            },
        ),
        (
            "exit",
            Value::Null,
            Report {
                exit: None,
                ..report()
            },
        ),
        (
            "exit",
            output,
            Report {
                exit: Some(Exit::Output("hi".into())),
                ..report()
            },
        ),
    ] {
        assert_eq!(repacked(&edited(name, Some(value))), Ok(expected));
    }
}

#[test]
fn a_value_of_the_wrong_shape_is_refused_with_its_path() {
    let signal = record([(
        "signal",
        record([("number", Value::Int(1)), ("core", Value::Int(2))]),
    )]);
    for (name, value, message) in [
        ("load", None, "report.load: the field is missing"),
        (
            "lode",
            Some(Value::Null),
            "report: there is no field \"lode\"",
        ),
        (
            "load",
            Some(Value::F64(1e300)),
            "report.load: expected a decimal number in range, found \"1e300\"",
        ),
        (
            "host",
            Some(Value::Int(1)),
            "report.host: expected a string, found an integer",
        ),
        (
            "host",
            Some(Value::Text("a\0".into())),
            "report.host: the string has a NUL inside it",
        ),
        (
            "ranks",
            Some(Value::List(vec![Value::Int(256).into()])),
            "report.ranks[0]: 256 does not fit in uint8",
        ),
        (
            "exit",
            Some(record([("crash", Value::Null)])),
            "report.exit: exit has no variant \"crash\"",
        ),
        (
            "exit",
            Some(signal),
            "report.exit.signal.core: expected a bool, found an integer",
        ),
    ] {
        assert_eq!(
            repacked(&edited(name, value)).unwrap_err().to_string(),
            format!("{message}, at byte 0")
        );
    }
}

#[test]
fn the_checks_of_the_rust_type_apply() {
    #[derive(Pack, Unpack)]
    #[dss(id = 150, check = |name| name.0.len().lt(&256).then_some(()).ok_or_else(|| opal_dss::Error::invalid("long")))]
    struct Name(String);

    let (ty, long) = (Type::of::<Name>(), "n".repeat(256));
    let mut buffer = Buffer::new(Pmix, Mode::Plain);
    let call = Value::List(vec![Value::Text(long.as_str().into()).into()]);
    assert!(ty.pack(&mut buffer, &call).is_err() && buffer.as_bytes().is_empty());

    buffer.pack(&long).unwrap();
    let mut reader = buffer.reader();
    let fault = ty.unpack(&mut reader).unwrap_err();
    assert_eq!(fault.error.kind().to_string(), "long");
    assert_eq!((fault.partial.unwrap().value, reader.position()), (call, 0));
}

#[test]
fn a_built_in_type_refuses_text_that_is_too_long_as_its_rust_type_does() {
    let ty = opal_dss::dynamic::Registry::pmix()
        .by_name("proc_nspace")
        .unwrap();
    for text in [opal_dss::Text::NULL, "n".repeat(256).into()] {
        let mut buffer = Buffer::new(Pmix, Mode::Plain);
        let call = Value::List(vec![Value::Text(text.clone()).into()]);
        assert!(ty.pack(&mut buffer, &call).is_err() && buffer.as_bytes().is_empty());

        buffer.pack(&text).unwrap();
        let error = buffer.reader().unpack_slice::<pmix::Nspace>().unwrap_err();
        assert_eq!(ty.unpack(&mut buffer.reader()).unwrap_err().error, error);
    }
}

#[test]
fn a_run_of_bytes_is_one_value_even_if_empty() {
    let topology = opal::Topology {
        discovery: vec![1, 2],
        ..Default::default()
    };
    let wire = packed(Opal, Mode::Plain, &topology);
    let call = Type::of::<opal::Topology>()
        .unpack(&mut Reader::plain(&wire))
        .unwrap();
    let field = |name| call.elements()[0].field(name).unwrap().to_string();
    assert_eq!(
        [field("discovery"), field("cpubind")],
        ["2 bytes 0102", "0 bytes"]
    );
}

#[test]
fn a_type_packed_by_hand_says_that_it_has_no_schema() {
    struct ByHand(u8);

    impl Pack for ByHand {
        fn pack_into<E: Encoder<Opal>, F: Framing>(&self, out: &mut E, framing: F) -> Result<()> {
            out.pack(&self.0, framing)
        }
    }

    impl<'de> Unpack<'de> for ByHand {
        fn unpack_from<R: Decoder<'de, Opal>, F: Framing>(
            input: &mut R,
            framing: F,
        ) -> Result<Self> {
            input.unpack(framing).map(Self)
        }
    }

    let (ty, wire) = (Type::of::<ByHand>(), packed(Opal, Mode::Plain, &ByHand(1)));
    let unpacking = Error::from(ty.unpack(&mut Reader::plain(&wire)).unwrap_err());
    for error in [
        unpacking,
        ty.pack(&mut Buffer::plain(), &Value::Null).unwrap_err(),
    ] {
        assert!(error.to_string().contains("no schema"));
    }
}

#[test]
fn values_of_different_kinds_sort_as_they_are_declared() {
    let values = [
        Value::Null,
        Value::Bool(true),
        Value::Int(0),
        Value::F32(0.0),
        Value::F64(0.0),
        Value::Text("".into()),
        Value::Bytes(Default::default()),
        Value::List(vec![]),
        Value::Record(vec![]),
    ];
    assert!(values.is_sorted_by(|a, b| a < b));
}

#[derive(Clone, Pack, Unpack)]
#[dss(id = 150, columns)]
struct Sample {
    flag: Byte,
    name: String,
}

#[derive(Clone, Pack, Unpack)]
struct Survey {
    groups: Vec<Vec<u16>>,
    samples: Vec<Sample>,
    #[dss(nested = Bytes, count = rest)]
    ranks: Vec<Option<u32>>,
}

/// Reads every deferred list, and lists each value's type, place and contents.
fn flatten(node: &Node, lines: &mut Vec<String>, deferred: &mut usize) {
    let place = Some(node.range()).filter(|range| !range.is_empty());
    lines.push(format!("{} {place:?}", node.type_name()));
    match &node.value {
        Value::List(elements) => elements
            .iter()
            .for_each(|node| flatten(node, lines, deferred)),
        Value::Deferred(list) => {
            *deferred += 1;
            assert_eq!(list.elements().count(), list.count());
            list.elements()
                .for_each(|node| flatten(&node.unwrap(), lines, deferred));
        }
        Value::Record(entries) => entries
            .iter()
            .for_each(|entry| flatten(&entry.node, lines, deferred)),
        Value::Variant(entry) => flatten(&entry.node, lines, deferred),
        leaf => lines.push(format!("{leaf:?}")),
    }
}

#[test]
fn a_skimmed_value_is_the_unpacked_one_with_its_long_lists_deferred() {
    fn check<D: Dialect + Coding<Dialect = D>>(dialect: D, mode: Mode) {
        let survey = Survey {
            groups: vec![Vec::from_iter(0..3000); 8],
            samples: Vec::from_iter((0..1500).map(|n| Sample {
                flag: Byte(n as u8),
                name: n.to_string(),
            })),
            ranks: Vec::from_iter((0..1500).map(|n| Some(n).filter(|n| n % 3 > 0))),
        };
        let mut buffer = Buffer::new(dialect, mode);
        buffer.pack(&survey).unwrap();
        let (ty, bytes) = (Type::<D>::of::<Survey>(), buffer.as_bytes());

        for len in (1..=8).map(|eighths| bytes.len() * eighths / 8) {
            let reader = Reader::new(dialect, mode, &bytes[..len]);
            let [whole, skimmed] = [ty.unpack(&mut reader.clone()), ty.skim(&mut reader.clone())]
                .map(|read| {
                    let error = read.as_ref().err().map(ToString::to_string);
                    let (node, mut lines, mut deferred) = (
                        read.unwrap_or_else(|fault| *fault.partial.unwrap()),
                        Vec::new(),
                        0,
                    );
                    flatten(&node, &mut lines, &mut deferred);
                    ((error, lines, node.to_string(), node), deferred)
                });
            assert!(whole.0 == skimmed.0, "{mode} at {len}");
            assert!(whole.1 == 0 && skimmed.1 > 0);
        }
        let mut copy = Buffer::new(dialect, mode);
        ty.pack(&mut copy, &ty.skim(&mut buffer.reader()).unwrap().value)
            .unwrap();
        assert!(copy.as_bytes() == bytes);
    }
    for mode in MODES {
        check(Opal, mode);
        check(Pmix, mode);
    }
}
