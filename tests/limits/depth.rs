//! The default depth is safe on a 2 MiB stack, even in a debug build.

use std::collections::BTreeMap;
use std::fmt::Debug;
use std::sync::Arc;

use opal_dss::dynamic::{Type, Value as Dynamic};
#[cfg(feature = "pmix-views")]
use opal_dss::pmix::ValueView;
use opal_dss::pmix::{App, Info, Query, Value};
use opal_dss::{
    Buffer, Bytes, Decoder, Dialect, Framing, Limit, Mode, Opal, Pack, Pmix, Reader, Result, Tail,
    Unpack, UnpackOwned,
};

use crate::limits::support::*;

/// Packing has a depth limit too, which would refuse the input that these tests need.
fn packed_at_any_depth<D: Dialect>(dialect: D, mode: Mode, value: &impl Pack<D>) -> Vec<u8> {
    let mut buffer =
        Buffer::new(dialect, mode).with_limits(limits(|limits| limits.depth = usize::MAX));
    buffer.pack(value).unwrap();
    buffer.into_remaining().into()
}

/// Finds the deepest value that packs, does everything with it, and checks that one more level is refused.
fn deepest_is_safe<D: Dialect, T>(dialect: D, seed: fn() -> T, wrap: fn(T) -> T)
where
    T: Pack<D> + UnpackOwned<D> + Clone + PartialEq + Debug + 'static,
{
    on_small_stack(move || {
        let nested = |levels| (0..levels).fold(seed(), |inner, _| wrap(inner));
        for mode in MODES {
            let stopped = |levels| stopped_by(Buffer::new(dialect, mode).pack(&nested(levels)));
            let refused = (1..=65)
                .find(|&levels| stopped(levels) == Some(Limit::Depth))
                .unwrap();
            assert!(refused >= 32, "{refused}");

            let (deepest, ty) = (nested(refused - 1), Type::of::<T>());
            let read: T = Reader::new(dialect, mode, &packed(dialect, mode, &deepest))
                .unpack()
                .unwrap();
            assert!(read.clone() == deepest && format!("{read:#?}").lines().count() > refused);

            // For a type with an id, the list of its call is one more level.
            let wire = packed(dialect, mode, &nested(refused - 2));
            let node = ty.unpack(&mut Reader::new(dialect, mode, &wire)).unwrap();
            assert!(node.clone() == node && node.to_string().lines().count() >= refused - 2);
            let mut again = Buffer::new(dialect, mode);
            ty.pack(&mut again, &node.value).unwrap();
            assert_eq!(again.as_bytes(), wire);

            let wire = packed_at_any_depth(dialect, mode, &nested(refused));
            assert_eq!(
                stopped_by(Reader::new(dialect, mode, &wire).unpack::<T>()),
                Some(Limit::Depth)
            );
            assert_eq!(
                stopped_by(ty.unpack(&mut Reader::new(dialect, mode, &wire))),
                Some(Limit::Depth)
            );
        }
    });
}

#[test]
fn pmix_values_in_arrays_of_values() {
    deepest_is_safe(Pmix, Value::default, |inner| vec![inner].into());
}

#[test]
fn pmix_values_in_arrays_of_infos() {
    deepest_is_safe(Pmix, Value::default, |inner| {
        vec![Info::new("key", inner)].into()
    });
}

#[test]
fn pmix_values_in_apps_and_queries() {
    deepest_is_safe(Pmix, Value::default, |inner| {
        vec![App {
            info: vec![Info::new("key", inner)],
            ..App::default()
        }]
        .into()
    });
    deepest_is_safe(Pmix, Value::default, |inner| {
        vec![Query {
            qualifiers: vec![Info::new("key", inner)],
            ..Query::default()
        }]
        .into()
    });
}

#[derive(Clone, Debug, PartialEq, Pack, Unpack)]
#[dss(extensible, discard_unknown, view)]
enum Tree {
    Leaf,
    Boxed {
        name: String,
        inner: Option<Box<Tree>>,
    },
    Listed {
        names: Vec<String>,
        #[dss(nested = Bytes)]
        inner: Vec<Tree>,
    },
    Keyed {
        inner: BTreeMap<u8, Tree>,
    },
}

fn boxed(inner: Tree) -> Tree {
    Tree::Boxed {
        name: String::new(),
        inner: Some(inner.into()),
    }
}

fn users_types<D: Dialect>(dialect: D) {
    deepest_is_safe(dialect, || Tree::Leaf, boxed);
    deepest_is_safe(
        dialect,
        || Tree::Leaf,
        |inner| Tree::Listed {
            names: Vec::new(),
            inner: vec![inner],
        },
    );
    deepest_is_safe(
        dialect,
        || Tree::Leaf,
        |inner| Tree::Keyed {
            inner: [(0, inner)].into(),
        },
    );
}

#[test]
fn users_recursive_types() {
    users_types(Opal);
    users_types(Pmix);
}

#[test]
fn a_recursive_type_with_many_fields() {
    macro_rules! wide {
        ($($field:ident)*) => {
            #[derive(Clone, Debug, Default, PartialEq, Pack, Unpack)]
            #[dss(dialect = pmix)]
            struct Wide {
                $($field: Vec<String>,)*
                inner: Vec<Wide>,
            }
        };
    }
    wide!(a b c d e f g h i j k l m n o p);

    deepest_is_safe(Pmix, Wide::default, |inner| Wide {
        inner: vec![inner],
        ..Wide::default()
    });
}

#[test]
fn a_view_has_the_same_limit() {
    on_small_stack(|| {
        let nested = |levels| {
            packed_at_any_depth(
                Opal,
                Mode::Plain,
                &(0..levels).fold(Tree::Leaf, |inner, _| boxed(inner)),
            )
        };
        let printed = format!(
            "{:?}",
            Reader::plain(&nested(64)).unpack::<TreeView>().unwrap()
        );
        assert_eq!(printed.matches("Boxed").count(), 64);
        assert_eq!(
            stopped_by(Reader::plain(&nested(65)).unpack::<TreeView>()),
            Some(Limit::Depth)
        );
    });
}

#[cfg(feature = "pmix-views")]
#[test]
fn a_million_levels_stop_at_the_limit() {
    on_small_stack(|| {
        // Each level is a value that holds a data array of one value.
        let wire = [&[2][..], &[39, 21, 1].repeat(1_000_000)].concat();
        let mut reader = Reader::new(Pmix, Mode::Plain, &wire);
        assert_eq!(stopped_by(reader.unpack::<Value>()), Some(Limit::Depth));
        assert_eq!(
            stopped_by(Type::of::<Value>().unpack(&mut reader)),
            Some(Limit::Depth)
        );
        assert_eq!(stopped_by(reader.unpack::<ValueView>()), Some(Limit::Depth));
    });
}

#[test]
fn recursion_written_by_hand_is_counted_too() {
    struct Forever;

    impl<'de> Unpack<'de> for Forever {
        fn unpack_from<R: Decoder<'de, Opal>, F: Framing>(
            input: &mut R,
            framing: F,
        ) -> Result<Self> {
            input.unpack(framing)
        }
    }

    on_small_stack(|| {
        assert_eq!(
            stopped_by(Reader::plain(&[0]).unpack::<Forever>()),
            Some(Limit::Depth)
        )
    });
}

#[test]
fn opaque_bytes_in_a_dynamic_value_cannot_get_round_the_limit() {
    #[derive(Pack, Unpack)]
    #[dss(dialect = pmix)]
    struct Misaligned(opal_dss::pmix::SupportFlags, Value, Tail);

    on_small_stack(|| {
        // The flags are longer than a reader expects, so it takes the rest of them for the value.
        let flags = [&[0; 32][..], &[2], &[39, 21, 1].repeat(100_000)].concat();
        let (ty, honest) = (Type::of::<Misaligned>(), [&[0; 32][..], &[2, 0]].concat());
        let mut node = ty
            .unpack(&mut Reader::new(Pmix, Mode::Plain, &honest))
            .unwrap();
        let Dynamic::Record(fields) = &mut node.value else {
            panic!("{node}")
        };
        fields[0].node.value = Dynamic::Bytes(flags.into());
        assert_eq!(
            stopped_by(ty.pack(&mut Buffer::new(Pmix, Mode::Plain), &node.value)),
            Some(Limit::Depth)
        );
    });
}

#[test]
fn an_array_behind_a_pointer_stays_off_the_stack() {
    type Huge = [u64; 1 << 19];

    #[derive(Pack, Unpack)]
    #[dss(view)]
    struct Grid {
        cells: Box<Huge>,
    }

    #[derive(Unpack)]
    struct Field(#[dss(exact)] Box<[f64; 1 << 19]>);

    on_small_stack(|| {
        let cells: Box<Huge> = Vec::from_iter(0..1 << 19).try_into().unwrap();
        let wire = packed(Opal, Mode::Plain, &cells);
        let reader = || Reader::plain(&wire);
        assert!(reader().unpack_last::<Box<Huge>>().unwrap() == cells);
        assert!(*reader().unpack_last::<Arc<Huge>>().unwrap() == *cells);
        assert!(reader().unpack_last::<Grid>().unwrap().cells == cells);
        assert!(reader().unpack_last::<GridView>().is_ok());
        assert_eq!(reader().unpack_last::<Field>().unwrap().0[1].to_bits(), 1);
    });
}
