//! A pack that succeeds packs no value twice, and a reader's work is at most size times depth.

use std::cell::Cell;
use std::collections::{BTreeMap, BTreeSet};

#[cfg(feature = "dynamic")]
use opal_dss::dynamic::Type;
use opal_dss::{
    Decoder, Dialect, Encoder, ErrorKind, Framing, Pack, Reader, Result, Unpack, from_slice, to_vec,
};

const DEPTH: usize = 20;

thread_local! {
    static PACKED: Cell<usize> = const { Cell::new(0) };
    static UNPACKED: Cell<usize> = const { Cell::new(0) };
}

/// A byte that counts its trips. Being written by hand, it also counts as having lost data.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
struct Counted(u8);

impl<D: Dialect> Pack<D> for Counted {
    fn pack_into<E: Encoder<D>, F: Framing>(&self, out: &mut E, framing: F) -> Result<()> {
        PACKED.set(PACKED.get() + 1);
        out.pack(&self.0, framing)
    }
}

impl<'de, D: Dialect> Unpack<'de, D> for Counted {
    fn unpack_from<R: Decoder<'de, D>, F: Framing>(input: &mut R, framing: F) -> Result<Self> {
        UNPACKED.set(UNPACKED.get() + 1);
        input.unpack(framing).map(Self)
    }
}

/// `node` makes a value from a mark and its children. Each level of the tree has a leaf too.
#[track_caller]
fn packs_each_once<T: Pack>(node: impl Fn(Counted, Vec<T>) -> T) {
    let leaf = || node(Counted(0), Vec::new());
    let tree = (0..DEPTH).fold(leaf(), |below, _| node(Counted(1), vec![leaf(), below]));
    PACKED.set(0);
    UNPACKED.set(0);
    to_vec(&tree).unwrap();
    // The two deepest leaves are equal, so a set has only one of them.
    assert!(
        (2 * DEPTH..=2 * DEPTH + 1).contains(&PACKED.get()),
        "{}",
        PACKED.get()
    );
    assert!(
        UNPACKED.get() <= PACKED.get() * (DEPTH + 1),
        "{}",
        UNPACKED.get()
    );
}

#[test]
fn checks_pack_nothing_again() {
    #[derive(Pack, Unpack)]
    #[dss(check = |_| Ok(()))]
    struct Rows((Counted, Vec<Rows>));

    #[derive(Pack, Unpack)]
    #[dss(columns, bound())]
    struct Columns(Counted, Vec<Checked>);

    #[derive(Pack, Unpack)]
    #[dss(id = 150, check = |_| Ok(()))]
    struct Checked(Columns);

    packs_each_once(|mark, below| Rows((mark, below)));
    packs_each_once(|mark, below| Checked(Columns(mark, below)));
}

#[test]
fn keys_are_not_packed_again() {
    #[derive(PartialEq, Eq, PartialOrd, Ord, Pack, Unpack)]
    struct Set(Counted, BTreeSet<Set>);

    #[derive(PartialEq, Eq, PartialOrd, Ord, Pack, Unpack)]
    #[dss(columns)]
    struct Columns(Counted, BTreeSet<Columns>);

    #[derive(PartialEq, Eq, PartialOrd, Ord, Pack, Unpack)]
    struct Map(Counted, #[dss(as = u8)] BTreeMap<Map, u32>);

    packs_each_once(|mark, below| Set(mark, BTreeSet::from_iter(below)));
    packs_each_once(|mark, below| Columns(mark, BTreeSet::from_iter(below)));
    packs_each_once(|mark, below| Map(mark, below.into_iter().map(|key| (key, 0)).collect()));
}

#[test]
fn an_added_field_that_has_no_place_is_refused_at_once() {
    #[derive(Pack, Unpack)]
    struct Head(Counted, #[dss(trailing)] Option<u8>);

    #[derive(Pack, Unpack)]
    #[dss(extensible, discard_unknown)]
    struct Node(Head, #[dss(default)] Vec<Node>);

    let node = |below| Node(Head(Counted(0), None), below);
    let tree = (0..DEPTH).fold(node(Vec::new()), |below, _| node(vec![below]));
    assert_eq!(to_vec(&tree).unwrap_err().kind(), &ErrorKind::NotLast);
    // The second time is for the path of the error.
    assert!(PACKED.get() <= 2 * (DEPTH + 1), "{}", PACKED.get());
}

#[test]
fn a_view_does_not_compare_inner_keys_again() {
    #[derive(Pack, Unpack)]
    #[dss(view)]
    struct Node {
        #[dss(check = |_| Ok(()))]
        mark: Counted,
        below: BTreeMap<u8, Node>,
    }

    // Each map has its keys in the wrong order, which takes a second look.
    let (leaf, level) = ((0u8, 0), (0u8, 2, 9u8, (0u8, 0), 1u8));
    let bytes = [
        to_vec(&level).unwrap().repeat(DEPTH),
        to_vec(&leaf).unwrap(),
    ]
    .concat();
    from_slice::<NodeView>(&bytes).unwrap();
    assert!(
        UNPACKED.get() <= (2 * DEPTH + 1) * (DEPTH + 1),
        "{}",
        UNPACKED.get()
    );
}

#[cfg(feature = "dynamic")]
#[test]
fn the_dynamic_reader_checks_columns_in_one_pass() {
    fn count(_: &String) -> Result<()> {
        UNPACKED.set(UNPACKED.get() + 1);
        Ok(())
    }

    #[derive(Clone, Pack, Unpack)]
    struct Text(#[dss(check = count)] String);

    #[derive(Clone, Pack, Unpack)]
    #[dss(columns)]
    struct Name(u8, Text);

    #[derive(Clone, Pack, Unpack)]
    #[dss(id = 151, check = |_| Ok(()))]
    struct Checked(Name);

    let bytes = to_vec(&vec![Checked(Name(0, Text(String::new()))); 100]).unwrap();
    UNPACKED.take();
    Type::of::<Vec<Checked>>()
        .unpack(&mut Reader::plain(&bytes))
        .unwrap();
    assert!(UNPACKED.get() <= 3 * 100, "{}", UNPACKED.get());
}
