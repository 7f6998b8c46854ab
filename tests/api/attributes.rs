//! Attribute lists, whose storage and fast paths have to behave as a plain vector does.

use opal_dss::AttributeScope::{Global, Local};
use opal_dss::opal::{
    Attribute, AttributeData, AttributeKey, Attributes, AttributesView, JobId, ProcessName,
    StdCntr, Vpid,
};
use opal_dss::{
    Byte, Bytes, Envar, ErrorKind, Int, Mode, Opal, Pack, Pid, Pmix, Reader, Size, Text, Timeval,
    Uint, Unpack, prrte,
};

use crate::api::support::*;

const A: AttributeKey = AttributeKey(1);
const B: AttributeKey = AttributeKey(2);

#[derive(Pack, Unpack)]
#[dss(id = 150, dialect = opal, view)]
struct Tuned {
    #[dss(global_only)]
    list: Attributes,
}

#[derive(Pack, Unpack)]
#[dss(id = 150, dialect = opal, name = "tuned")]
struct Model {
    #[dss(count = StdCntr, each, filter = |attribute| attribute.scope == Global)]
    list: Vec<Attribute>,
}

fn every_arm() -> Vec<AttributeData> {
    let mut arms: Vec<AttributeData> = vec![
        Byte(1).into(),
        true.into(),
        false.into(),
        Text::NULL.into(),
        Size(u64::MAX).into(),
        Pid(-2).into(),
        Int(-3).into(),
        (-4i8).into(),
        (-5i16).into(),
        (-6i32).into(),
        (-7i64).into(),
        Uint(u32::MAX).into(),
        8u8.into(),
        9u16.into(),
        10u32.into(),
        11u64.into(),
        1.5f32.into(),
        Timeval {
            tv_sec: 1,
            tv_usec: 2,
        }
        .into(),
        Bytes::new().into(),
        Bytes::from_static(b"\0blob").into(),
        ProcessName::new(JobId(1), Vpid(2)).into(),
        Envar {
            envar: "PATH".into(),
            value: Text::NULL,
            separator: b':',
        }
        .into(),
        AttributeData::Ptr,
        JobId(12).into(),
        Vpid(13).into(),
    ];
    // These lie on both sides of the length that is kept inline.
    arms.extend([0, 12, 13, 14, 40].map(|len| "a".repeat(len).into()));
    arms
}

fn lists() -> Vec<Vec<Attribute>> {
    let all: Vec<_> = every_arm()
        .into_iter()
        .map(|data| Attribute::new(A, data, Global))
        .collect();
    let (first, local) = (
        Attribute::new(B, 1u8, Global),
        Attribute::new(B, 2u8, Local),
    );
    let around = |one: &Attribute| {
        [
            vec![one.clone()],
            vec![first.clone(), one.clone()],
            vec![one.clone(), local.clone()],
        ]
    };
    all.iter()
        .flat_map(around)
        .chain([all.clone(), vec![]])
        .collect()
}

/// Both readers and the view agree on these bytes. More follow, since the fast paths look ahead.
fn assert_read_alike(mode: Mode, wire: &[u8]) {
    for padding in [0, 32] {
        let padded = [wire, &vec![0; padding]].concat();
        let [mut model, mut tuned, mut view] = [(); 3].map(|()| Reader::new(Opal, mode, &padded));
        let expected = model.unpack::<Model>().ok();
        let (list, viewed) = (
            tuned.unpack::<Tuned>().ok(),
            view.unpack::<TunedView>().ok(),
        );
        let viewed: Option<AttributesView> = viewed.map(|view| view.list);
        assert_eq!(
            viewed.map(|view| view.len()),
            expected.as_ref().map(|model| model.list.len()),
            "{padded:02x?}"
        );
        assert_eq!(
            list.as_ref()
                .map(|tuned| tuned.list.iter().collect())
                .as_ref(),
            expected.as_ref().map(|model| &model.list),
            "{padded:02x?}"
        );
        assert_eq!([tuned.position(), view.position()], [model.position(); 2]);
        if let Some((list, expected)) = list.zip(expected) {
            for mode in MODES {
                assert_eq!(
                    packed(Opal, mode, &list),
                    packed(Opal, mode, &expected),
                    "{padded:02x?}"
                );
            }
        }
    }
}

#[test]
fn the_list_packs_and_unpacks_as_a_vector_does() {
    for list in lists() {
        let (tuned, model) = (
            Tuned {
                list: list.iter().cloned().collect(),
            },
            Model { list },
        );
        assert_eq!(
            (tuned.list.len(), &tuned.list.iter().collect()),
            (model.list.len(), &model.list)
        );
        for mode in MODES {
            let wire = packed(Opal, mode, &model);
            assert_eq!(packed(Opal, mode, &tuned), wire, "{:?}", model.list);
            assert_read_alike(mode, &wire);
        }
    }
}

#[test]
fn the_list_refuses_and_normalises_what_a_vector_does() {
    for (list, mode) in lists()
        .into_iter()
        .filter(|list| list.len() <= 2)
        .flat_map(|list| MODES.map(|mode| (list.clone(), mode)))
    {
        let wire = packed(Opal, mode, &Model { list });
        for at in 0..wire.len() {
            assert_read_alike(mode, &wire[..at]);
            for byte in [0, 2, 7, 12, 0xff] {
                assert_read_alike(mode, &[&wire[..at], &[byte], &wire[at + 1..]].concat());
            }
        }
    }
}

#[test]
fn get_is_typed() {
    let mut list = Attributes::new();
    list.set(A, "0-3", Global);
    list.set(B, 0.1234567f32, Local);
    assert_eq!(
        (list.get::<String>(A).as_deref(), list.get::<f32>(B)),
        (Some("0-3"), Some(0.1234567))
    );
    assert_eq!(
        (list.get::<bool>(A), list.get::<f32>(AttributeKey(3))),
        (None, None)
    );
    assert_eq!(list.find(B).unwrap().scope, Local);
}

#[test]
fn set_replaces_the_first_in_place_and_remove_takes_all() {
    for scope in [Global, Local] {
        let entry = |key, number: u8| Attribute::new(key, number, scope);
        let mut list: Attributes = [entry(A, 1), entry(B, 2)].into_iter().collect();
        list.push(entry(A, 3));
        list.set(A, 4u8, scope);
        assert_eq!(
            list.iter().collect::<Vec<_>>(),
            [entry(A, 4), entry(B, 2), entry(A, 3)]
        );
        assert_eq!((list.remove(A), list.remove(A)), (Some(entry(A, 4)), None));
        assert_eq!((list.remove(B), list.is_empty()), (Some(entry(B, 2)), true));
    }
}

#[test]
fn text_that_cannot_be_sent_is_kept_and_refused_only_if_global() {
    let mut list = Attributes::new();
    list.set(A, 1u8, Global);
    list.set(B, "a\0b", Local);
    assert_eq!(
        packed(Opal, Mode::Plain, &Tuned { list: list.clone() }),
        hex("00000001 00000001 0001 0c 01")
    );
    list.set(B, "a\0b", Global);
    assert_eq!(list.get::<String>(B).unwrap(), "a\0b");
    let error = pack_error(Opal, &Tuned { list });
    assert_eq!(
        (error.kind(), &*error.path()),
        (&ErrorKind::InnerNul, "tuned.list[1].data.string")
    );
}

#[test]
fn prrte_leaves_out_local_attributes_too() {
    let mut job = prrte::Job::new("job");
    job.attributes.set(1.into(), 5u32, Global);
    job.attributes.set(2.into(), "home", Local);
    let read: prrte::Job = Reader::new(Pmix, Mode::Plain, &packed(Pmix, Mode::Plain, &job))
        .unpack()
        .unwrap();
    assert_eq!(
        (read.attributes.len(), read.attributes.get::<u32>(1.into())),
        (1, Some(5))
    );
    assert!(job.attributes.remove(2.into()).is_some());
    assert_eq!(read, job);
}
