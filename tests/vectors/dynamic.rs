//! The vectors as dynamic values.

use opal_dss::dynamic::{Entry, Node, Registry, Type, Value};
use opal_dss::{Buffer, Coding, Mode, Opal, Pmix, Reader, Text};
use serde_json::Value as Json;

use crate::common::cases::{self, Case, field, hex, list, string};
use crate::common::model::{assert_same, build};
use crate::vectors::{empty, for_each_buffer};

/// Reads one unit, and checks that it packs to C's bytes in either mode.
fn read<C: Coding>(ty: Type<C>, reader: &mut Reader<'_, C>, copies: &mut [Buffer<C>]) -> Node {
    let start = reader.position();
    let node = ty.unpack(reader).unwrap();
    assert_eq!(node.range(), start..reader.position());
    for copy in copies {
        ty.pack(copy, &node.value).unwrap();
    }
    node
}

fn with_copies<C: Coding>(
    empty: impl Fn(&Case, Mode) -> Buffer<C>,
    case: &Case,
    mode: Mode,
    read_all: impl FnOnce(&mut Reader<'_, C>, &mut [Buffer<C>]),
) {
    let written = case.loaded_into(empty(case, mode));
    let mut reader = written.reader();
    let mut copies = crate::vectors::MODES.map(|mode| empty(case, mode));
    read_all(&mut reader, &mut copies);
    reader.finish().unwrap();
    for copy in copies {
        assert_eq!(copy.as_bytes(), case.bytes(copy.mode()));
    }
}

pub(crate) fn match_values_and_bytes<C: Coding>(
    empty: impl Fn(&Case, Mode) -> Buffer<C>,
    registry: &Registry<C>,
    cases: Vec<Case>,
) {
    for_each_buffer(cases, |case, mode| {
        with_copies(&empty, case, mode, |reader, copies| {
            for call in &case.calls {
                let node = read(registry.by_name(&call.type_name).unwrap(), reader, copies);
                assert_spells(&call.values.clone().into(), &node);
            }
        });
    });
}

#[test]
fn opal_vectors_match_their_values_and_bytes() {
    match_values_and_bytes(empty(Opal), &Registry::opal(), cases::opal());
}

#[test]
fn pmix_vectors_match_their_values_and_bytes() {
    match_values_and_bytes(empty(Pmix), &Registry::pmix(), cases::pmix());
}

#[test]
fn prrte_objects_match_their_values_and_bytes() {
    /// The nodes that are pack calls of their own, in order.
    fn leaves<'a>(node: &'a Node, into: &mut Vec<&'a Node>) {
        match &node.value {
            Value::List(elements) => elements.iter().for_each(|element| leaves(element, into)),
            Value::Record(fields) if node.type_name().starts_with("prte_") => {
                fields.iter().for_each(|field| leaves(&field.node, into));
            }
            _ => into.push(node),
        }
    }

    let registry = Registry::pmix();
    for_each_buffer(cases::prrte(), |case, mode| {
        with_copies(empty(Pmix), case, mode, |reader, copies| {
            let object = read(
                registry.by_name(&cases::prrte_type(case)).unwrap(),
                reader,
                copies,
            );
            let mut fields = Vec::new();
            leaves(&object, &mut fields);

            // Each field's range tells which call it is. The other calls are counts and flags.
            let mut by_call = Reader::new(Pmix, mode, case.bytes(mode));
            let mut fields = fields.into_iter().peekable();
            for call in &case.calls {
                let ty = registry.by_name(&call.type_name).unwrap();
                let range = ty.unpack(&mut by_call).unwrap().range();
                match (
                    fields.next_if(|field| field.range() == range),
                    &call.values[0],
                ) {
                    (Some(absent), number) if absent.value == Value::Null && number.is_number() => {
                        assert!(*number == 0 || *number == -1, "{number} is not absent");
                    }
                    (Some(field), value) => assert_spells(value, field),
                    (None, count) => assert!(count.is_u64(), "{count} is in no field"),
                }
            }
            assert_eq!(fields.next(), None);
        });
    });
}

/// Compares a value with its spelling in the vectors, field by field.
fn assert_spells(json: &Json, node: &Node) {
    match &node.value {
        Value::Null => assert!(unwrapped(json).is_null(), "{json} is not null"),
        Value::Bool(truth) => assert_eq!(json, truth),
        Value::Int(number) => assert_eq!(json.to_string(), number.to_string()),
        Value::F32(number) => assert_same(number, &build::<f32>(json)),
        Value::F64(number) => assert_same(number, &build::<f64>(json)),
        Value::Text(text) => assert_eq!(*text, build::<Text>(unwrapped(json))),
        Value::Bytes(bytes) if json.is_array() => assert_eq!(*bytes, build::<Vec<u8>>(json)),
        Value::Bytes(bytes) => assert_eq!(*bytes, hex(json)),
        Value::List(elements) if json.is_null() => assert!(elements.is_empty()),
        Value::List(elements) => {
            assert_eq!(elements.len(), list(json).len(), "{json}");
            for (json, element) in list(json).iter().zip(elements) {
                assert_spells(json, element);
            }
        }
        // The NULL array of libpmix 6.1.
        Value::Variant(arm) if json.is_null() => {
            assert_eq!((&*arm.name, &arm.node.value), ("undef", &Value::Int(0)))
        }
        Value::Variant(arm) => {
            assert_eq!(arm.name, string(&json["type"]));
            let key = match (node.type_name(), &*arm.name) {
                ("data_array", "undef") => "size",
                ("data_array", _) => "array",
                _ => "data",
            };
            assert_spells(field(json, key), &arm.node);
        }
        Value::Record(fields) => assert_spells_record(json, node.type_name(), fields),
        other => panic!("no vector should hold {other:?}"),
    }
}

/// A cpuset is spelled as a struct around its text.
fn unwrapped(json: &Json) -> &Json {
    json.get("bitmap").unwrap_or(json)
}

fn assert_spells_record(json: &Json, type_name: &str, fields: &[Entry]) {
    let mut unseen = json.as_object().unwrap().clone();
    for Entry { name, node } in fields {
        let keys: &[&str] = match (type_name, &**name) {
            ("value" | "attribute", "data") => &["type", "type_id", "data"],
            ("signature", "names") => &["signature"],
            ("buffer", "mode") => &["type"],
            ("buffer", "bytes") => &["base_ptr"],
            ("topo", "xml") => &["topology"],
            ("topo", "support") => &["discovery", "cpubind", "membind"],
            (_, name) => &[name],
        };
        match keys {
            // These travel with the other sign, and a dynamic value has the wire's type.
            [key @ ("idx" | "app_idx" | "app_rank" | "num_nodes")] => {
                let Value::Int(number) = node.value else {
                    panic!("`{key}` is not a number");
                };
                assert_eq!(number as u32, build::<i64>(field(json, key)) as u32);
            }
            ["bookmark"] if json["bookmark"].is_null() => assert_eq!(node.value, Value::Int(-1)),
            [key] => assert_spells(field(json, key), node),
            ["type", ..] => assert_spells(json, node),
            blocks => {
                let joined: String = blocks.iter().map(|key| string(&json[key])).collect();
                assert_spells(&joined.into(), node);
            }
        }
        unseen.retain(|key, _| !keys.contains(&key.as_str()));
    }
    // C keeps a list's length beside it, and a job that does not list its procs has none.
    let lengths = "num_apps sz dims ncoords ninfo nqual ndiskstats nnetstats bytes_used size";
    unseen.retain(|key, _| !lengths.split(' ').any(|length| length == key));
    unseen.retain(|key, value| !(key == "procs" && list(value).is_empty()));
    assert!(unseen.is_empty(), "{type_name} lacks {unseen:?}");
}
