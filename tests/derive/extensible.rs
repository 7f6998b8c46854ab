//! Types that grow while old and new programs run side by side.

#[cfg(feature = "dynamic")]
use opal_dss::dynamic::Type;
use opal_dss::{
    Buffer, Bytes, Dialect, ErrorKind, Mode, Opal, Pack, Pmix, Reader, UnknownVariant, Unpack,
};

use crate::support::*;

#[derive(Debug, PartialEq, Pack, Unpack)]
#[dss(id = 150, extensible, discard_unknown)]
struct Old {
    rank: u8,
}

#[derive(Debug, PartialEq, Pack, Unpack)]
#[dss(id = 150, extensible, discard_unknown)]
struct New {
    rank: u8,
    #[dss(default = 50)]
    priority: u8,
    #[dss(default)]
    hosts: Vec<String>,
}

fn new(rank: u8) -> New {
    New {
        rank,
        priority: 9,
        hosts: vec!["a".repeat(200)],
    }
}

fn upgraded(rank: u8) -> New {
    New {
        rank,
        priority: 50,
        hosts: Vec::new(),
    }
}

#[cfg(feature = "dynamic")]
fn records_cross_versions<D: Dialect>(dialect: D) {
    for mode in MODES {
        let old = (vec![Old { rank: 1 }, Old { rank: 2 }], 7u8);
        assert_eq!(
            recast::<(Vec<Old>, u8), D>(dialect, mode, &(vec![new(1), new(2)], 7u8)),
            old
        );
        assert_eq!(
            recast::<(Vec<New>, u8), D>(dialect, mode, &old),
            (vec![upgraded(1), upgraded(2)], 7)
        );
    }
    let old_wires = MODES.map(|mode| packed(dialect, mode, &Old { rank: 1 }));
    dynamic_agrees(Type::<D>::of::<New>(), old_wires);
    let wire = packed(dialect, Mode::Plain, &new(1));
    let call = Type::of::<Old>()
        .unpack(&mut Reader::new(dialect, Mode::Plain, &wire))
        .unwrap();
    assert_eq!(
        (call.to_string().as_str(), call.range().end),
        ("old[1]\n  [0]: old\n    rank: 1", wire.len())
    );
}

#[cfg(feature = "dynamic")]
#[test]
fn old_and_new_read_each_other_in_the_middle_of_a_list() {
    records_cross_versions(Opal);
    records_cross_versions(Pmix);
    survives(&new(1));
}

#[test]
fn c_sees_a_byte_object_that_holds_ordinary_calls() {
    #[derive(Debug, PartialEq, Pack, Unpack)]
    #[dss(extensible, discard_unknown)]
    struct Message(u8, #[dss(default)] i8);

    #[derive(Debug, PartialEq, Pack, Unpack)]
    #[dss(extensible, discard_unknown)]
    struct First(u8);

    for mode in MODES {
        let inner: Bytes = recast(Opal, mode, &Message(1, 2));
        assert_eq!(inner, bytes::<Opal>(mode, "1x12 01 1x7 02"));
        assert_eq!(recast::<Message, _>(Pmix, mode, &First(1)), Message(1, 0));
    }
    survives(&First(1));
}

#[test]
fn only_whole_fields_with_a_default_may_be_missing() {
    assert_eq!(unpack_error::<New>("1x150 00000000").path(), "new.rank");
    assert_eq!(
        unpack_error::<New>("1x150 00000009 1x12 01 1x12").path(),
        "new.priority"
    );
}

#[test]
fn a_last_field_that_its_condition_left_out_is_not_taken_for_missing() {
    #[derive(Debug, PartialEq, Pack, Unpack)]
    #[dss(id = 150, extensible, discard_unknown)]
    struct Retry {
        rank: u8,
        #[dss(default = 3, when = *rank > 0)]
        tries: u8,
    }

    survives(&Retry { rank: 0, tries: 0 });
    survives(&Retry { rank: 1, tries: 5 });
    assert_eq!(
        recast::<Retry, _>(Opal, Mode::Plain, &Old { rank: 1 }),
        Retry { rank: 1, tries: 3 }
    );
}

#[derive(Debug, PartialEq, Pack, Unpack)]
#[dss(extensible, discard_unknown, discriminant = u8)]
enum OldEvent {
    Start,
    #[dss(unknown)]
    Other(UnknownVariant),
}

#[derive(Debug, PartialEq, Pack, Unpack)]
#[dss(extensible, discard_unknown, discriminant = u8)]
enum NewEvent {
    Start {
        #[dss(default = 1)]
        copies: u8,
    },
    #[dss(unknown)]
    Other(UnknownVariant),
    Stop(String),
}

#[cfg(feature = "dynamic")]
fn variants_cross_versions<D: Dialect>(dialect: D) {
    let stop = || NewEvent::Stop("done".into());
    for mode in MODES {
        let old: Vec<OldEvent> =
            recast(dialect, mode, &vec![stop(), NewEvent::Start { copies: 4 }]);
        let [OldEvent::Other(kept), OldEvent::Start] = &old[..] else {
            panic!("{old:?}")
        };
        assert_eq!(
            (kept.discriminant(), kept.fields().to_vec()),
            (1, packed(dialect, mode, "done"))
        );
        assert_eq!(
            recast::<Vec<NewEvent>, D>(dialect, mode, &old),
            [stop(), NewEvent::Start { copies: 1 }]
        );

        let (ty, wire) = (Type::<D>::of::<OldEvent>(), packed(dialect, mode, &stop()));
        let node = ty.unpack(&mut Reader::new(dialect, mode, &wire)).unwrap();
        let mut again = Buffer::new(dialect, mode);
        ty.pack(&mut again, &node.value).unwrap();
        assert_eq!(again.as_bytes(), wire);
    }
    survives_in(dialect, &stop());
}

#[cfg(feature = "dynamic")]
#[test]
fn an_unknown_variant_is_kept_and_packed_again_unchanged() {
    variants_cross_versions(Opal);
    variants_cross_versions(Pmix);
}

#[cfg(feature = "dynamic")]
#[test]
fn an_unknown_variant_is_refused_where_it_would_be_misread() {
    let wire = packed(Opal, Mode::Plain, &NewEvent::Stop("done".into()));
    let old: OldEvent = Reader::plain(&wire).unpack().unwrap();
    assert_eq!(
        Buffer::described().pack(&old).unwrap_err().kind(),
        &ErrorKind::ModeMismatch
    );
    assert_eq!(
        Buffer::new(Pmix, Mode::Plain)
            .pack(&old)
            .unwrap_err()
            .kind(),
        &ErrorKind::ModeMismatch
    );

    let ty = Type::of::<OldEvent>();
    let node = ty.unpack(&mut Reader::plain(&wire)).unwrap();
    assert_eq!(
        ty.pack(&mut Buffer::described(), &node.value)
            .unwrap_err()
            .kind(),
        &ErrorKind::ModeMismatch
    );

    let OldEvent::Other(kept) = old else {
        panic!("{old:?}")
    };
    assert!(
        pack_error(&NewEvent::Other(kept))
            .to_string()
            .contains("discriminant of a known one")
    );
}
