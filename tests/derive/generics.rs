//! Parameters, recursion, and the places where a type can be declared.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::marker::PhantomData;

#[cfg(feature = "dynamic")]
use opal_dss::dynamic::Type;
#[cfg(feature = "opal")]
use opal_dss::opal;
#[cfg(feature = "pmix")]
use opal_dss::pmix;
use opal_dss::{BytesRef, Mode, Opal, Pack, Pmix, Reader, Unpack};

use crate::support::*;

#[cfg(feature = "opal")]
#[test]
fn type_and_const_parameters() {
    struct NotPackable;

    #[derive(Debug, PartialEq, Pack, Unpack)]
    struct Block<T: Copy, const N: usize, Unit = ()>
    where
        T: Default,
    {
        cells: [T; N],
        #[dss(count = u8, when = N > 1 && !cells.is_empty())]
        spare: Vec<T>,
        #[dss(skip)]
        unit: PhantomData<Unit>,
    }

    pinned_alike(
        &Block::<u8, 2> {
            cells: [1, 2],
            spare: vec![3],
            unit: PhantomData,
        },
        "2x12 0102 1x12 01 1x12 03",
    );
    let single = Block::<_, 1, NotPackable> {
        cells: [opal::Vpid(1)],
        spare: vec![],
        unit: PhantomData,
    };
    packs_to(Opal, &single, "1x31 t14 00000001");
}

#[test]
fn fields_borrow_from_the_input() {
    #[derive(Debug, PartialEq, Pack, Unpack)]
    struct Borrowed<'a, 'b, T> {
        name: &'a str,
        alias: Cow<'b, str>,
        #[dss(when = !name.is_empty())]
        blob: BytesRef<'a>,
        list: &'b [u8],
        more: Vec<T>,
    }

    let sent = Borrowed {
        name: "a",
        alias: "b".into(),
        blob: BytesRef(b"c"),
        list: b"d",
        more: vec!["e"],
    };
    for mode in MODES {
        let wire = packed(Pmix, mode, &sent);
        let read: Borrowed<'_, '_, &str> = Reader::new(Pmix, mode, &wire).unpack().unwrap();
        assert_eq!(read, sent);
        for part in [
            read.name.as_ptr(),
            read.alias.as_ptr(),
            read.blob.as_ptr(),
            read.list.as_ptr(),
            read.more[0].as_ptr(),
        ] {
            assert!(wire.as_ptr_range().contains(&part));
        }
    }
}

#[cfg(feature = "dynamic")]
#[test]
fn a_type_can_hold_itself() {
    #[derive(Debug, PartialEq, Pack, Unpack)]
    #[dss(discriminant = u8)]
    enum Expression<T> {
        Leaf(T),
        Not(Box<Self>),
        All(#[dss(count = u8)] Vec<Expression<T>>),
    }

    #[derive(Debug, PartialEq, Pack, Unpack)]
    struct Tree(Vec<Tree>);

    let schema = Type::<Opal>::of::<Tree>().schema().to_string();
    assert!(schema.contains("a run of .."), "{schema}");

    let expression = Expression::All(vec![Expression::Not(Box::new(Expression::Leaf(7i8)))]);
    pinned_alike(&expression, "1x12 02 1x12 01 1x12 01 1x12 00 1x7 07");
    pinned(
        &Tree(vec![Tree(vec![])]),
        "1x9 00000001 1x9 00000000",
        "1x9 02 1x9 00",
    );
}

#[test]
fn two_types_can_hold_each_other() {
    #[derive(Debug, PartialEq, Pack, Unpack)]
    #[dss(bound(T))]
    struct Folder<T> {
        entries: Vec<Entry<T>>,
    }

    #[derive(Debug, PartialEq, Pack, Unpack)]
    enum Entry<T> {
        File(T),
        Folder(Folder<T>),
    }

    survives(&Folder {
        entries: vec![Entry::Folder(Folder {
            entries: vec![Entry::File(1u8)],
        })],
    });
}

#[cfg(feature = "pmix")]
#[test]
fn a_similar_name_in_another_module_does_not_confuse_recursion() {
    #[derive(Debug, PartialEq, Pack, Unpack)]
    struct Tim {
        later: BTreeMap<opal_dss::Time, Tim>,
    }

    #[derive(Debug, PartialEq, Pack, Unpack)]
    struct Proc {
        inner: pmix::Proc,
    }

    survives(&Tim {
        later: [(opal_dss::Time(1), Tim { later: [].into() })].into(),
    });
    survives_in(
        Pmix,
        &Proc {
            inner: pmix::Proc::new("job", 1),
        },
    );
}

#[cfg(feature = "pmix")]
#[test]
fn a_dialect_of_its_own_allows_a_wide_id() {
    #[derive(Debug, PartialEq, Pack, Unpack)]
    #[dss(id = 500, dialect = pmix)]
    struct Wide {
        rank: pmix::Rank,
    }

    let wide = Wide {
        rank: pmix::Rank(3),
    };
    assert_eq!(packed(Pmix, Mode::Described, &wide), [9, 2, 0xf4, 3, 3]);
    survives_in(Pmix, &wide);
}

#[test]
fn a_macro_can_declare_a_type_and_pass_its_rules() {
    macro_rules! declare {
        ($name:ident, $id:expr, $count:ident: $int:ty, $list:ty, $option:ty, $when:expr, $(#[$rule:meta])*) => {
            #[derive(Debug, PartialEq, Pack, Unpack)]
            #[dss(id = $id, view)]
            struct $name {
                $count: $int,
                #[dss(count_from = $count, as = $int)]
                list: $list,
                #[dss(flag = $int, when = $when)]
                $(#[$rule])*
                option: $option,
            }
        };
    }
    declare!(Declared, 150, n: u8, Vec<usize>, Option<i8>, *n > 0, #[dss(framing = bare)]);

    pinned_alike(
        &Declared {
            n: 1,
            list: vec![2],
            option: Some(3),
        },
        "1x150 t12 01 t12 02 01 03",
    );
}

mod facade {
    pub(crate) use opal_dss as wire;
}

/// Generated code must not depend on what the usual names mean where it lands.
#[allow(dead_code, reason = "these only stand in the way")]
mod shadowed {
    use opal_dss::{Pack, Unpack};

    struct Result;
    struct Option;
    struct Vec;
    struct Ok;
    struct Err;
    struct Some;
    struct None;
    trait Default {}
    trait Iterator {}

    #[derive(Debug, PartialEq, Pack, Unpack)]
    #[dss(crate = super::facade::wire, extensible, discard_unknown, view, discriminant = u8)]
    pub(super) enum Shadowed {
        Error {
            out: u8,
            #[dss(when = *out > 0, as = u8)]
            input: std::vec::Vec<usize>,
            #[dss(default, flag = u8)]
            framing: std::option::Option<String>,
        },
    }
}

#[test]
fn the_crate_can_go_by_another_path_among_shadowed_names() {
    survives(&shadowed::Shadowed::Error {
        out: 1,
        input: vec![2],
        framing: Some("a".into()),
    });
}
