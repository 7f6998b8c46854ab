//! Derived types that between them use every wire rule, and what each should unpack as.

use std::collections::{BTreeMap, BTreeSet, LinkedList, VecDeque};
use std::ffi::CString;
use std::net::{IpAddr, SocketAddr};
use std::num::NonZero;
use std::ops::{Bound, RangeInclusive};
use std::sync::{Arc, LazyLock};
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use arbitrary::{Arbitrary, Unstructured};
use opal_dss::dynamic::Type;
use opal_dss::opal::{Attributes, DaemonCmd, ProcessName};
use opal_dss::{
    Buffer, Byte, Bytes, Dialect, Error, FromView, Mode, Opal, Pack, Pmix, Reader, Result, Size,
    Tail, Text, UnknownVariant, Unpack,
};

use crate::common::model::Transmit;
use crate::subject::{Subject, Typed};
use crate::views::{Viewed, assert_view_agrees};

/// Each type in each dialect that it serves.
pub static SUBJECTS: LazyLock<Vec<Box<dyn Subject>>> = LazyLock::new(|| {
    macro_rules! subjects {
        ($($ty:ty: $($dialect:ident)*,)*) => {
            vec![$($(
                Box::new(Typed::<$ty, $ty, $dialect>::new(stringify!($ty), Type::of::<$ty>()).that_may_refuse()),
            )*)*]
        };
    }
    subjects! {
        Natives: Opal Pmix,
        Standard: Opal Pmix,
        Reaching: Opal Pmix,
        Framed: Opal Pmix,
        Options: Opal Pmix,
        Lists: Opal Pmix,
        Conditions: Opal Pmix,
        Conversions: Opal Pmix,
        Envelopes: Opal Pmix,
        Grown: Opal Pmix,
        Tree<Port>: Opal Pmix,
        Roster: Opal Pmix,
        Point: Opal Pmix,
        Launch: Opal,
    }
});

#[derive(Clone, Debug, PartialEq, Arbitrary, Pack, Unpack)]
struct Natives {
    wide: (u128, i128),
    text: String,
    time: Duration,
    array: [i16; 3],
    maybe: Option<Option<Box<u32>>>,
    set: BTreeSet<i8>,
    map: BTreeMap<u16, Vec<bool>>,
    tail: Tail,
}

impl Transmit for Natives {}

#[derive(Clone, Debug, PartialEq, Arbitrary, Pack, Unpack)]
enum Standard {
    Numbers(usize, isize, char, NonZero<u16>),
    Addresses(IpAddr, SocketAddr),
    Time(#[arbitrary(with = time)] SystemTime),
    Ranges(RangeInclusive<u8>, Bound<i8>, Result<u8, bool>),
    Lists(VecDeque<u8>, LinkedList<u16>, Arc<[usize]>),
    Strings(CString, Box<str>),
}

fn time(noise: &mut Unstructured<'_>) -> arbitrary::Result<SystemTime> {
    let (after, before): (u64, u64) = noise.arbitrary()?;
    Ok(UNIX_EPOCH + Duration::from_nanos(after) - Duration::from_nanos(before))
}

impl Transmit for Standard {}

#[derive(Clone, Debug, PartialEq, Arbitrary, Pack, Unpack)]
#[dss(exact, framing = bare)]
enum Reaching {
    Floats(BTreeMap<u8, Vec<[f32; 2]>>, Option<Box<f64>>),
    Narrowed(#[dss(as = u8)] BTreeSet<i16>),
    Spelled(#[dss(string)] Vec<IpAddr>, #[dss(nullable)] Option<CString>),
    Letters(#[dss(into = u8, try_from = u8)] Vec<char>),
    #[dss(id = DaemonCmd::EXIT)]
    Table {
        rows: u64,
        columns: i8,
        #[dss(count_from = rows * rows / columns)]
        cells: Vec<u8>,
    },
}

impl Transmit for Reaching {}

#[derive(Clone, Debug, PartialEq, Arbitrary, Pack, Unpack)]
#[dss(id(opal = 150, pmix = 500), name = "three_ways")]
struct Framed {
    #[dss(framing = bare)]
    bare: Size,
    tagged: Port,
    #[dss(framing = call)]
    call: i64,
    #[dss(skip, default = -1)]
    home: i32,
}

impl Transmit for Framed {
    fn transmit(&mut self, _: Mode) {
        self.home = -1;
    }
}

#[derive(Clone, Debug, PartialEq, Arbitrary, Pack, Unpack)]
struct Options {
    #[dss(flag = u16)]
    flagged: Option<Text>,
    #[dss(none = -1)]
    reserved: Option<i16>,
    #[dss(trailing)]
    last: Option<u32>,
}

impl Transmit for Options {}

#[derive(Clone, Debug, PartialEq, Arbitrary, Pack, Unpack)]
#[dss(framing = tagged)]
struct Lists {
    len: u8,
    #[dss(count = u8, filter = |rank| *rank < 100)]
    filtered: Vec<u8>,
    #[dss(count_from = len, each)]
    announced: Vec<Point>,
    #[dss(count = call, bits = Byte)]
    call: Vec<u8>,
    #[dss(count = rest)]
    rest: Vec<Port>,
}

impl Transmit for Lists {
    fn transmit(&mut self, _: Mode) {
        self.filtered.retain(|rank| *rank < 100);
    }
}

#[derive(Clone, Debug, PartialEq, Arbitrary, Pack, Unpack)]
#[dss(id = 151)]
struct Conditions {
    #[dss(mask = 0x0f)]
    status: u8,
    #[dss(when = *status != 0)]
    signal: Option<u8>,
    #[dss(mask = 0x04)]
    flag: u16,
    #[dss(when = *flag != 0)]
    ranks: Vec<u32>,
    load: f32,
    #[dss(when = *load > 0.0)]
    host: Text,
}

impl Transmit for Conditions {
    fn transmit(&mut self, mode: Mode) {
        self.status &= 0x0f;
        self.flag &= 0x04;
        self.load.transmit(mode);
    }
}

#[derive(Clone, Debug, PartialEq, Arbitrary, Pack, Unpack)]
#[dss(id = 152, check = Self::is_ordered)]
struct Conversions {
    #[dss(as = u16)]
    first: usize,
    #[dss(as = Size)]
    last: usize,
    #[dss(as = i8)]
    narrowed: Vec<i64>,
    #[dss(bits = u32)]
    nice: Option<i32>,
    #[dss(exact)]
    exact: f64,
    #[dss(as = u32, with = code_point)]
    letter: char,
    #[dss(check = |even: &u8| require(even % 2 == 0))]
    even: u8,
}

impl Conversions {
    fn is_ordered(&self) -> Result<()> {
        require(self.first <= self.last)
    }
}

impl Transmit for Conversions {}

fn require(condition: bool) -> Result<()> {
    condition.then_some(()).ok_or(Error::invalid("refused"))
}

mod code_point {
    use opal_dss::{Error, Result};

    pub(super) fn to_wire(letter: &char) -> Result<u32> {
        Ok(u32::from(*letter))
    }

    pub(super) fn from_wire(number: u32) -> Result<char> {
        char::try_from(number).map_err(Error::invalid)
    }
}

#[derive(Clone, Debug, PartialEq, Arbitrary, Pack, Unpack)]
struct Envelopes {
    #[dss(nested = Bytes, count = rest)]
    ports: Vec<u16>,
    done: bool,
}

impl Transmit for Envelopes {}

#[derive(Clone, Debug, PartialEq, Arbitrary, Pack, Unpack)]
#[dss(extensible, discard_unknown)]
struct Grown {
    orders: Vec<Order>,
    #[dss(default)]
    note: Text,
    #[dss(default = 50)]
    priority: u8,
}

impl Transmit for Grown {}

#[derive(Clone, Debug, PartialEq, Arbitrary, Pack, Unpack)]
#[dss(extensible, discard_unknown, discriminant = u8)]
enum Order {
    #[dss(id = 3, name = "kill")]
    Signal {
        number: i8,
    },
    Exit,
    #[dss(unknown)]
    #[arbitrary(skip)]
    Other(UnknownVariant),
}

#[derive(Clone, Debug, PartialEq, Arbitrary, Pack, Unpack)]
enum Tree<T> {
    Leaf(T),
    Link(Option<Box<Tree<T>>>),
    Branch { children: Vec<Tree<T>> },
}

impl Transmit for Tree<Port> {}

#[derive(Clone, Copy, Debug, PartialEq, Arbitrary, Pack, Unpack)]
#[dss(id = 153)]
struct Port(u16);

#[derive(Clone, Debug, PartialEq, Arbitrary, Pack, Unpack)]
#[dss(id = 154, columns)]
struct Point {
    x: u8,
    #[dss(bits = u32)]
    y: i32,
}

impl Transmit for Point {}

#[derive(Clone, Debug, PartialEq, Arbitrary, Pack, Unpack)]
#[dss(id = 155, view)]
struct Roster {
    hosts: Vec<String>,
    #[dss(each)]
    slots: Vec<(u8, Option<u64>)>,
    #[allow(clippy::box_collection, reason = "the layout of a box is under test")]
    boxed: Box<Vec<i16>>,
}

impl Transmit for Roster {}

pub(crate) fn viewed_roster<D: Dialect>() -> Viewed {
    fn read_through_view<D: Dialect>(reader: &mut Reader<'_, D>) -> Result<Roster> {
        reader.unpack().map(Roster::from_view)
    }
    Viewed {
        name: (D::NAME, "Roster"),
        check: |case| assert_view_agrees::<_, D>(case, |reader| reader.unpack(), read_through_view),
    }
}

#[derive(Clone, Debug, PartialEq, Arbitrary, Pack, Unpack)]
#[dss(dialect = opal)]
struct Launch {
    names: Vec<ProcessName>,
    #[dss(nested = Buffer)]
    options: Options,
    #[dss(global_only)]
    attributes: Attributes,
}

impl Transmit for Launch {
    fn transmit(&mut self, mode: Mode) {
        self.attributes.transmit(mode);
    }
}
