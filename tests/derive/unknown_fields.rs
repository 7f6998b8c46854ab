//! An older program keeps the fields of a later one.

#[cfg(feature = "dynamic")]
use opal_dss::dynamic::Type;
use opal_dss::{
    Buffer, Dialect, ErrorKind, Mode, Opal, Pack, Pmix, PmixV3, Reader, UnknownFields, Unpack,
    from_slice, to_vec,
};

use crate::support::*;

#[derive(Debug, PartialEq, Pack, Unpack)]
#[dss(id = 150, extensible, view)]
struct Old {
    host: String,
    #[dss(unknown)]
    rest: UnknownFields,
}

#[derive(Debug, PartialEq, Pack, Unpack)]
#[dss(id = 150, extensible, discard_unknown)]
struct New {
    host: String,
    #[dss(default = 50)]
    priority: u8,
}

fn new(host: &str) -> New {
    New {
        host: host.into(),
        priority: 9,
    }
}

#[cfg(feature = "dynamic")]
fn an_edit_keeps_them_in<D: Dialect>(dialect: D) {
    for mode in MODES {
        let mut old: Vec<Old> = recast(dialect, mode, &vec![new("a"), new("b")]);
        old[1].host = "longer".into();
        assert_eq!(
            recast::<Vec<New>, D>(dialect, mode, &old),
            [new("a"), new("longer")]
        );

        let (wire, ty) = (packed(dialect, mode, &new("a")), Type::<D>::of::<Old>());
        let call = ty.unpack(&mut Reader::new(dialect, mode, &wire)).unwrap();
        let mut again = Buffer::new(dialect, mode);
        ty.pack(&mut again, &call.value).unwrap();
        assert_eq!(again.as_bytes(), wire);
    }
}

#[cfg(feature = "dynamic")]
#[test]
fn an_edit_keeps_them() {
    an_edit_keeps_them_in(Opal);
    an_edit_keeps_them_in(Pmix);
    let old: Old = recast(Opal, Mode::Described, &new("a"));
    assert_eq!(old.rest.as_bytes(), packed(Opal, Mode::Described, &9u8));
    survives_as_view(&old);
}

#[test]
fn the_field_adds_no_bytes() {
    #[derive(Pack)]
    #[dss(id = 150, extensible, discard_unknown)]
    struct Without(&'static str);

    let old = Old {
        host: "a".into(),
        rest: UnknownFields::NONE,
    };
    packs_like(&old, &Without("a"));
    survives_every_store(&old);
}

#[cfg(feature = "dynamic")]
#[test]
fn they_go_into_no_other_mode_or_coding() {
    let old: Old = recast(Pmix, Mode::Plain, &new("a"));
    for refused in [
        Pmix::DESCRIBED.to_vec(&old),
        PmixV3::PLAIN.to_vec(&old),
        to_vec(&old),
    ] {
        let error = refused.unwrap_err();
        assert_eq!(
            (error.kind(), &*error.path()),
            (&ErrorKind::ModeMismatch, "old.rest")
        );
    }

    let (wire, ty) = (to_vec(&new("a")).unwrap(), Type::of::<Old>());
    let call = ty.unpack(&mut Reader::plain(&wire)).unwrap();
    let error = ty.pack(&mut Buffer::described(), &call.value).unwrap_err();
    assert_eq!(error.kind(), &ErrorKind::ModeMismatch);
}

#[test]
fn each_variant_keeps_its_own() {
    #[derive(Debug, PartialEq, Pack, Unpack)]
    #[dss(extensible, discard_unknown)]
    enum Older {
        Kept(#[dss(unknown)] UnknownFields),
        Dropped,
    }

    #[derive(Debug, PartialEq, Pack, Unpack)]
    #[dss(extensible, discard_unknown)]
    enum Newer {
        Kept(#[dss(default)] u8),
        Dropped(#[dss(default)] u8),
    }

    let older: [Older; 2] = recast(Opal, Mode::Plain, &[Newer::Kept(1), Newer::Dropped(2)]);
    let newer: [Newer; 2] = recast(Opal, Mode::Plain, &older);
    assert_eq!(newer, [Newer::Kept(1), Newer::Dropped(0)]);
    survives(&Older::Kept(UnknownFields::NONE));
}

#[test]
fn they_never_take_the_place_of_a_known_field() {
    #[derive(Debug, PartialEq, Pack, Unpack)]
    #[dss(extensible)]
    struct Middle {
        kind: u8,
        #[dss(default, when = *kind == 1)]
        detail: Option<u8>,
        #[dss(unknown)]
        rest: UnknownFields,
    }

    let Old { rest, .. } = recast(Opal, Mode::Plain, &new("a"));
    let error = to_vec(&Middle {
        kind: 1,
        detail: None,
        rest,
    })
    .unwrap_err();
    assert_eq!(
        (error.kind(), &*error.path()),
        (&ErrorKind::Missing, "middle.detail")
    );
}

#[test]
fn a_field_that_was_added_with_no_default_is_not_waited_for() {
    #[derive(Debug, Unpack)]
    #[dss(id = 150, extensible, discard_unknown)]
    struct Careless(#[allow(dead_code)] (String, u8, u32));

    let error = from_slice::<Careless>(&to_vec(&new("a")).unwrap()).unwrap_err();
    assert_eq!(
        error.kind(),
        &ErrorKind::Overrun {
            needed: 4,
            remaining: 0
        }
    );
    assert!(error.to_string().contains("needs `default`"), "{error}");
}
