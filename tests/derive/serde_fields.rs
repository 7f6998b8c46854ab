//! Fields that are sent through serde.

use std::collections::BTreeMap;
use std::fmt::Debug;

#[cfg(feature = "dynamic")]
use opal_dss::dynamic::Type;
use opal_dss::{
    Bytes, ErrorKind, Exact, Limit, Mode, Opal, Pack, Pmix, Reader, Unpack, from_slice, to_vec,
};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::support::*;

#[derive(Debug, PartialEq, Pack, Unpack)]
struct Through<T: Serialize + DeserializeOwned>(#[dss(serde)] T);

#[derive(Debug, PartialEq, Serialize, Deserialize)]
enum Shape {
    Point,
    Circle(f64),
    Line(u8, u8),
    Named {
        name: String,
        tags: BTreeMap<char, Option<bool>>,
    },
}

#[track_caller]
fn arrives<T: Serialize + DeserializeOwned + Debug + PartialEq>(value: T) {
    let sent = vec![Through(value)];
    for mode in MODES {
        assert_eq!(recast::<Vec<Through<T>>, _>(Opal, mode, &sent), sent);
        assert_eq!(recast::<Vec<Through<T>>, _>(Pmix, mode, &sent), sent);
    }
}

#[test]
fn each_part_has_the_bytes_of_its_rust_type() {
    let named = || Shape::Named {
        name: "a".into(),
        tags: [('x', Some(true))].into(),
    };
    packs_like(
        &Through(named()),
        &(3, "a", BTreeMap::from([('x', Some(true))])),
    );
    packs_like(
        &Through([Shape::Point, Shape::Circle(1e-9)]),
        &(0, 1, Exact(1e-9)),
    );
    packs_like(
        &Through((Bytes::from("ab"), u128::MAX, ())),
        &(Bytes::from("ab"), u128::MAX),
    );
    arrives((
        named(),
        Shape::Line(1, 2),
        Shape::Circle(1e-9),
        vec![Some(0.1f32), None],
        Bytes::from("ab"),
    ));
}

#[test]
fn the_elements_of_a_sequence_are_framed_one_by_one() {
    packs_to(Opal, &Through(vec![7u8, 8]), "1x9 00000002 1x12 07 1x12 08");
    packs_to(Pmix, &Through(vec![7u8, 8]), "1x9 04 1x12 07 1x12 08");
}

#[test]
fn types_of_other_crates_need_no_feature() {
    arrives(uuid::Uuid::from_u128(0x0123_4567_89ab_cdef));
    arrives(chrono::DateTime::from_timestamp(1_700_000_000, 5).unwrap());
    arrives(smallvec::SmallVec::<[u16; 2]>::from_slice(&[1, 2, 3]));
}

#[test]
fn what_needs_a_self_describing_format_is_refused_when_packed() {
    #[derive(Serialize, Deserialize)]
    #[serde(untagged)]
    enum Untagged {
        Number(u8),
    }

    #[derive(Serialize, Deserialize)]
    #[serde(tag = "kind")]
    enum Tagged {
        Idle,
    }

    #[derive(Serialize, Deserialize)]
    struct Flat {
        #[serde(flatten)]
        rest: BTreeMap<String, u8>,
    }

    #[derive(Serialize, Deserialize)]
    struct Sparse {
        #[serde(skip_serializing_if = "Option::is_none")]
        port: Option<u8>,
    }

    for error in [
        pack_error(&Through(Untagged::Number(1))),
        pack_error(&Through(Tagged::Idle)),
        pack_error(&Through(Flat {
            rest: [("a".into(), 1)].into(),
        })),
        pack_error(&Through(Sparse { port: None })),
        pack_error(&Through(serde_json::json!(1))),
    ] {
        assert!(
            error.to_string().contains("needs a self-describing format"),
            "{error}"
        );
    }
}

#[test]
fn an_error_has_a_path_and_an_offset() {
    let bytes = to_vec(&(1, 3, "a", 1, 0xd800u32)).unwrap();
    let error = from_slice::<Through<Vec<Shape>>>(&bytes).unwrap_err();
    assert_eq!(
        (&*error.path(), error.offset().unwrap()),
        ("through[0].tags[0]", 38)
    );
    let error = from_slice::<Through<Shape>>(&to_vec(&9).unwrap()).unwrap_err();
    assert_eq!(
        error.kind(),
        &ErrorKind::UnknownVariant {
            of: "Shape",
            found: 9
        }
    );
}

#[test]
fn the_limits_apply() {
    #[derive(Debug, Serialize, Deserialize)]
    struct Chain(Option<Box<Chain>>);

    let limit_of = |error: opal_dss::Error| match error.kind() {
        ErrorKind::LimitExceeded { limit, .. } => *limit,
        _ => panic!("{error}"),
    };
    let deep = [0, 0, 0, 1, 1].repeat(100_000);
    assert_eq!(
        limit_of(from_slice::<Through<Chain>>(&deep).unwrap_err()),
        Limit::Depth
    );
    let chain = (0..40).fold(Chain(None), |inner, _| Chain(Some(inner.into())));
    assert_eq!(limit_of(pack_error(&Through(chain))), Limit::Depth);
    let claim = to_vec(&500_000_000).unwrap();
    assert_eq!(
        limit_of(from_slice::<Through<Vec<()>>>(&claim).unwrap_err()),
        Limit::Expansion
    );
    let sparse = to_vec(&vec![None::<u8>; 9000]).unwrap();
    let error = from_slice::<Through<Vec<Option<[[u64; 32]; 4]>>>>(&sparse).unwrap_err();
    assert_eq!(limit_of(error), Limit::Expansion);
}

#[cfg(feature = "dynamic")]
#[test]
fn a_dynamic_value_keeps_the_bytes() {
    let bytes = packed(Opal, Mode::Described, &(Through(Shape::Line(1, 2)), 9u8));
    let ty = Type::of::<(Through<Shape>, u8)>();
    let node = ty.unpack(&mut Reader::described(&bytes)).unwrap();
    assert_eq!(node.field("0").unwrap().range(), 0..bytes.len() - 7);
    let mut again = opal_dss::Buffer::described();
    ty.pack(&mut again, &node.value).unwrap();
    assert_eq!(again.as_bytes(), bytes);
}

#[test]
fn a_value_that_serde_would_misread_is_refused() {
    use std::collections::{BTreeSet, HashMap, HashSet};

    use serde::{Deserialize, Serialize};

    #[derive(Debug, PartialEq, Pack, Unpack)]
    struct Through<T: Serialize + serde::de::DeserializeOwned>(#[dss(serde)] T);

    #[derive(Debug, PartialEq, Serialize, Deserialize)]
    enum Order {
        #[serde(alias = "Begin")]
        Start,
        #[serde(skip)]
        Local,
        Suspend(u8),
        Kill(u8),
    }

    #[derive(Debug, PartialEq, Serialize, Deserialize)]
    struct OneWay {
        #[serde(skip_serializing)]
        first: u8,
        #[serde(skip_deserializing)]
        second: u8,
    }

    #[derive(Debug, PartialEq, Serialize, Deserialize)]
    struct Slot(
        u8,
        #[serde(default, skip_serializing_if = "Option::is_none")] Option<u8>,
    );

    #[derive(Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
    struct Key(u8, #[serde(skip)] u8);

    let slots = || vec![Slot(1, None), Slot(0, Some(0))];
    for refused in [
        opal_dss::to_vec(&Through(Order::Suspend(12))),
        opal_dss::to_vec(&Through(Order::Kill(12))),
        opal_dss::to_vec(&Through(HashMap::from([
            (1, Order::Start),
            (2, Order::Suspend(0)),
        ]))),
        opal_dss::to_vec(&Through(OneWay {
            first: 1,
            second: 2,
        })),
        opal_dss::to_vec(&Through(slots())),
        opal_dss::to_vec(&Through(BTreeSet::from([Key(1, 1), Key(1, 2)]))),
    ] {
        let error = refused.unwrap_err();
        assert!(
            error
                .to_string()
                .contains("would not be read as it was written"),
            "{error}"
        );
    }
    assert!(opal_dss::to_vec(&Through(Order::Local)).is_err());

    // The copy of a hash table has another order.
    let tables =
        HashMap::<u8, HashSet<u8>>::from_iter((0..20).map(|key| (key, (0..key).collect())));
    let sent = Through((Order::Start, Slot(1, Some(2)), tables));
    assert_eq!(
        opal_dss::from_slice(&opal_dss::to_vec(&sent).unwrap()),
        Ok(sent)
    );
}
