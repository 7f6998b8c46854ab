//! Views of users' types, which read the same bytes as the types do.

use std::collections::BTreeMap;
use std::marker::PhantomData;

#[cfg(feature = "opal")]
use opal_dss::opal::{JobId, ProcessName, Vpid};
use opal_dss::{Bytes, Dialect, Error, Mode, Opal, Pack, Pmix, Reader, Result, Unpack, View};

use crate::support::*;

#[derive(Debug, PartialEq, Pack, Unpack)]
#[dss(id = 150, view)]
struct Roster {
    name: String,
    #[dss(skip)]
    scratch: usize,
    #[dss(as = u8)]
    n: usize,
    #[dss(count_from = n, each)]
    hosts: Vec<Host>,
    #[dss(when = !hosts.is_empty())]
    key: Option<Bytes>,
    ports: BTreeMap<String, u16>,
    #[dss(nested = Bytes)]
    pair: [String; 2],
}

#[derive(Debug, PartialEq, Pack, Unpack)]
#[dss(view, extensible, discard_unknown)]
enum Host {
    Unnamed,
    Named(#[dss(skip)] u8, String),
    Behind { gateway: Box<Host> },
}

fn roster() -> Roster {
    let named = |name: &str| Host::Named(0, name.into());
    Roster {
        name: "rack".into(),
        scratch: 0,
        n: 3,
        hosts: vec![
            Host::Unnamed,
            named("a"),
            Host::Behind {
                gateway: named("b").into(),
            },
        ],
        key: Some(Bytes::from_static(b"key")),
        ports: [("ssh".into(), 22)].into(),
        pair: ["x".into(), "y".into()],
    }
}

fn shows_every_field<D: Dialect>(dialect: D, mode: Mode) {
    let wire = packed(dialect, mode, &roster());
    let mut reader = Reader::new(dialect, mode, &wire);
    let view: RosterView = reader.unpack().unwrap();
    assert!(reader.is_at_end() && wire.as_ptr_range().contains(&view.name.as_ptr()));
    assert_eq!(
        (view.name, view.n, view.key.unwrap().0, view.pair),
        ("rack", 3, &b"key"[..], ["x", "y"])
    );
    assert_eq!(view.ports.iter().collect::<Vec<_>>(), [("ssh", 22)]);
    assert_eq!(
        format!("{:?}", view.hosts),
        r#"[Unnamed, Named("a"), Behind { gateway: Named("b") }]"#
    );
}

fn accepts_what_the_type_accepts<D: Dialect>(dialect: D, mode: Mode) {
    let wire = packed(dialect, mode, &roster());
    let altered = |at: usize, byte| [&wire[..at], &[byte], &wire[at + 1..]].concat();
    for damaged in
        (0..wire.len()).flat_map(|at| [wire[..at].to_vec(), altered(at, 0), altered(at, 0xff)])
    {
        let reader = Reader::new(dialect, mode, &damaged);
        let (owned, view) = (
            reader.clone().unpack::<Roster>(),
            reader.clone().unpack::<RosterView>(),
        );
        assert_eq!(owned.err(), view.err(), "{damaged:02x?}");
    }
}

#[test]
fn a_view_shows_every_field_and_refuses_the_same_bytes() {
    survives(&roster());
    for mode in MODES {
        shows_every_field(Opal, mode);
        shows_every_field(Pmix, mode);
        accepts_what_the_type_accepts(Opal, mode);
        accepts_what_the_type_accepts(Pmix, mode);
    }
}

#[test]
fn generic_and_recursive_types_have_views() {
    struct NoView;

    #[derive(Pack, Unpack)]
    #[dss(view)]
    struct Tree<T, const N: usize> {
        labels: [T; N],
        children: Vec<Tree<T, N>>,
    }

    #[derive(Pack, Unpack)]
    #[dss(view)]
    struct Typed<'a, Unit>(&'a str, #[dss(skip)] PhantomData<Unit>);

    let tree = |label: &str, children| Tree {
        labels: [label.to_owned()],
        children,
    };
    let wire = packed(
        Opal,
        Mode::Plain,
        &(
            tree("root", vec![tree("leaf", vec![])]),
            Typed::<NoView>("m", PhantomData),
        ),
    );
    let mut reader = Reader::plain(&wire);
    let root: View<'_, Tree<String, 1>> = reader.unpack().unwrap();
    assert_eq!(
        (root.labels, root.children.iter().next().unwrap().labels),
        (["root"], ["leaf"])
    );
    assert_eq!(
        reader.unpack::<View<'_, Typed<'_, NoView>>>().unwrap().0,
        "m"
    );
}

#[cfg(feature = "opal")]
#[test]
fn a_view_of_columns_gives_rows() {
    #[derive(Pack, Unpack)]
    #[dss(view)]
    struct Group(Vec<ProcessName>);

    let names: Vec<_> = (0..3)
        .map(|rank| ProcessName::new(JobId(7), Vpid(rank)))
        .collect();
    for mode in MODES {
        let wire = packed(Opal, mode, &(Group(names.clone()), 9u8));
        let (view, after): (GroupView, u8) = Reader::new(Opal, mode, &wire).unpack().unwrap();
        assert_eq!(
            (view.0.iter().collect::<Vec<_>>(), after),
            (names.clone(), 9)
        );
    }
}

#[test]
fn a_view_runs_its_own_check() {
    fn short(name: &str) -> Result<()> {
        if name.len() < 3 {
            Ok(())
        } else {
            Err(Error::invalid("too long"))
        }
    }

    #[derive(Pack, Unpack)]
    #[dss(check = |name| short(&name.0), view(check = |view| short(view.0)))]
    struct Name(String);

    let read = |name: &str| {
        Reader::plain(&packed(Opal, Mode::Plain, name))
            .unpack::<NameView>()
            .map(|view| view.0.len())
    };
    assert_eq!(read("ab"), Ok(2));
    assert!(read("abc").unwrap_err().to_string().contains("too long"));
}

#[test]
fn a_view_refuses_the_keys_that_its_owned_type_does() {
    use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

    #[derive(Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Pack, Unpack)]
    #[dss(view)]
    struct User(String, bool);

    #[track_caller]
    fn agree<T: Sample<Opal> + opal_dss::Viewable>(entries: &impl Pack, is_accepted: bool)
    where
        for<'a> opal_dss::View<'a, T>: Unpack<'a>,
    {
        let bytes = opal_dss::to_vec(entries).unwrap();
        let owned = opal_dss::from_slice::<T>(&bytes).map(drop);
        let viewed = opal_dss::from_slice::<opal_dss::View<T>>(&bytes).map(drop);
        assert_eq!((owned.is_ok(), viewed), (is_accepted, owned));
    }

    for (keys, is_accepted) in [
        ([1u8, 2, 3], true),
        ([2, 3, 1], true),
        ([1, 1, 2], false),
        ([1, 2, 1], false),
    ] {
        let names = keys.map(|key| key.to_string());
        agree::<BTreeSet<u8>>(&keys.to_vec(), is_accepted);
        agree::<HashSet<String>>(&names.to_vec(), is_accepted);
        agree::<HashMap<u8, u8>>(&Vec::from_iter(keys.into_iter().zip(0u8..)), is_accepted);
        let users = names.map(|name| (User(name, true), "quota"));
        agree::<BTreeMap<User, String>>(&Vec::from(users), is_accepted);
    }
    // Both of these are `true`, so the keys are equal although their bytes are not.
    #[derive(Pack)]
    struct Flag(#[dss(framing = call)] u8, #[dss(framing = bare)] u8);
    agree::<BTreeSet<User>>(&vec![("a", Flag(12, 1)), ("a", Flag(12, 2))], false);
}

#[test]
fn exact_leaves_a_view_borrowed() {
    use std::collections::BTreeMap;

    use opal_dss::{Exact, FromView, List};

    #[derive(Clone, Debug, PartialEq, Pack, Unpack)]
    #[dss(exact, view(pack))]
    struct Telemetry<K: Ord> {
        sensors: Vec<(String, f32)>,
        #[dss(count = u8)]
        samples: Option<Vec<[f64; 2]>>,
        peak: (String, Option<f32>),
        by_key: BTreeMap<K, f64>,
        boxed: (Box<(String, f32)>, Box<[f32]>),
        position: [f32; 3],
    }

    let sent = Telemetry {
        sensors: vec![("core0".into(), 4e-7)],
        samples: Some(vec![[0.1, 0.2]]),
        peak: ("core1".into(), Some(1e-9)),
        by_key: [(String::from("fan"), 0.3)].into(),
        boxed: (Box::new(("x".into(), 0.5)), [1.5].into()),
        position: [1.0, 2.0, 3.0],
    };
    let bytes = opal_dss::to_vec(&sent).unwrap();
    let view: TelemetryView<'_, String> = opal_dss::from_slice(&bytes).unwrap();
    let sensors: List<'_, (&str, Exact<f32>)> = view.sensors;
    assert!(sensors.iter().eq([("core0", Exact(4e-7))]));
    assert_eq!(
        (view.peak, view.position),
        (("core1", Some(Exact(1e-9))), sent.position)
    );
    assert_eq!(opal_dss::to_vec(&view), Ok(bytes.clone()));
    assert_eq!(Telemetry::from_view(view), sent);
}
