//! Conversions reach through containers, and leave the bytes of the containers as they are.

use std::collections::{BTreeMap, BTreeSet, HashMap, VecDeque};
use std::net::Ipv4Addr;
use std::sync::Arc;

#[cfg(feature = "dynamic")]
use opal_dss::dynamic::{Type, Value};
use opal_dss::{Buffer, ErrorKind, Exact, Pack, Reader, Text, Unpack, from_slice, to_vec};

use crate::support::*;

const TINY: f64 = 1e-9;

#[test]
fn exact_on_a_type_reaches_every_float() {
    #[derive(Debug, PartialEq, Pack, Unpack)]
    #[dss(exact, view)]
    struct Sample {
        name: String,
        one: f64,
        array: [f32; 2],
        tuple: (String, f64),
        map: HashMap<String, Vec<Option<f64>>>,
        slice: Arc<[f64]>,
        boxed: Box<[f64; 20]>,
        #[dss(count = u8)]
        counted: VecDeque<[f64; 1]>,
    }

    let sample = Sample {
        name: "a".into(),
        one: TINY,
        array: [0.1, -0.0],
        tuple: ("b".into(), TINY),
        map: [("c".into(), vec![Some(TINY), None]), ("d".into(), vec![])].into(),
        slice: [TINY].into(),
        boxed: [TINY; 20].into(),
        counted: [[TINY]].into(),
    };
    let (bits, single) = (TINY.to_bits(), [0.1f32, -0.0].map(f32::to_bits));
    let map = BTreeMap::from([("c", vec![Some(bits), None]), ("d", vec![])]);
    packs_like(
        &sample,
        &(
            "a",
            bits,
            single,
            ("b", bits),
            map,
            vec![bits],
            [bits; 20],
            1u8,
            [bits],
        ),
    );
    survives_every_store(&sample);
    survives_as_view(&sample);
}

#[test]
fn exact_works_in_variants_on_borrowed_slices_and_under_an_alias() {
    type Real = f32;

    #[derive(Debug, PartialEq, Pack, Unpack)]
    #[dss(exact)]
    enum Reading {
        Level(f64),
        Aliased(#[dss(exact)] Vec<Real>),
    }

    #[derive(Pack)]
    struct Borrowed<'a>(#[dss(exact)] &'a [f64]);

    survives(&[Reading::Level(TINY), Reading::Aliased(vec![1e-9])]);
    packs_like(&Borrowed(&[TINY]), &vec![Exact(TINY)]);
}

#[cfg(feature = "dynamic")]
#[test]
fn a_dynamic_value_knows_an_exact_float() {
    #[derive(Pack, Unpack)]
    struct Load(#[dss(exact)] f64);

    let (ty, bytes) = (
        Type::of::<(Load, u64)>(),
        to_vec(&(Load(2.0), 2u64)).unwrap(),
    );
    let mut node = ty.unpack(&mut Reader::plain(&bytes)).unwrap();
    let values = ["0", "1"].map(|name| &node.field(name).unwrap().value);
    assert_eq!(values, [&Value::F64(2.0), &Value::Int(2)]);

    let Value::Record(fields) = &mut node.value else {
        panic!("{node}")
    };
    fields[0].node.value = Value::Int(2);
    let mut buffer = Buffer::plain();
    ty.pack(&mut buffer, &node.value).unwrap();
    assert_eq!(buffer.as_bytes(), bytes);
}

#[test]
fn as_reaches_values_and_not_keys() {
    #[derive(Debug, PartialEq, Pack, Unpack)]
    struct Slots(#[dss(as = u8)] BTreeMap<u16, Vec<(usize, i64)>>);

    let slots = |slots| Slots([(300, vec![(1, 2), (slots, 4)])].into());
    packs_like(
        &slots(3),
        &BTreeMap::from([(300u16, vec![(1u8, 2u8), (3, 4)])]),
    );
    survives(&slots(3));
    let error = pack_error(&slots(256));
    assert_eq!(
        error.to_string(),
        "slots[0].1[1]: 256 does not fit in u8, at byte 1"
    );
}

#[test]
fn converted_elements_of_a_set_have_to_stay_distinct() {
    #[derive(Debug, PartialEq, Pack, Unpack)]
    struct Flags(#[dss(mask = 0x0f)] BTreeSet<u8>);

    survives(&Flags([1, 2].into()));
    assert_eq!(
        pack_error(&Flags([1, 0x11].into())).kind(),
        &ErrorKind::DuplicateKey
    );
    assert_eq!(
        unpack_error::<Flags>("1x9 00000002 2x12 01 11").kind(),
        &ErrorKind::DuplicateKey
    );
}

#[test]
fn string_and_try_from_need_no_module() {
    #[derive(Debug, PartialEq, Pack, Unpack)]
    struct Peers {
        #[dss(string)]
        spelled: Vec<Option<Ipv4Addr>>,
        #[dss(into = u8, try_from = u8)]
        letters: [char; 2],
    }

    let peers = |letter| Peers {
        spelled: vec![Some(Ipv4Addr::LOCALHOST)],
        letters: ['a', letter],
    };
    packs_like(&peers('b'), &(vec![Some("127.0.0.1")], *b"ab"));
    survives_every_store(&peers('b'));
    assert_eq!(pack_error(&peers('€')).path(), "peers.letters[1]");
    let error =
        from_slice::<Peers>(&to_vec(&(vec![Some("nowhere")], *b"ab")).unwrap()).unwrap_err();
    assert_eq!(
        error.to_string(),
        "peers.spelled[0]: invalid IPv4 address syntax, at byte 0"
    );
}

#[test]
fn nullable_is_a_c_string_that_may_be_null() {
    #[derive(Debug, PartialEq, Pack, Unpack)]
    #[dss(view)]
    struct App {
        #[dss(nullable)]
        cwd: Option<String>,
        #[dss(nullable)]
        argv: Vec<Option<Box<str>>>,
    }

    let app = |cwd| App {
        cwd,
        argv: vec![Some("".into()), None],
    };
    packs_like(&app(None), &(Text::NULL, vec![Text::from(""), Text::NULL]));
    survives(&[app(None), app(Some("/".into()))]);
    survives_as_view(&app(Some("/".into())));
    let bytes = to_vec(&app(Some("/".into()))).unwrap();
    assert_eq!(
        from_slice::<AppView>(&bytes).unwrap().cwd,
        Some::<&str>("/")
    );
}
