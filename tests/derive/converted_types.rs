//! Whole types that are sent as others; constants as ids; computed counts; variants that stay behind.

#[cfg(feature = "opal")]
use opal_dss::opal::{DaemonCmd, JobId, ProcessName, Vpid};
use opal_dss::{ErrorKind, Opal, Pack, Unpack};

use crate::support::*;

#[derive(Clone, Debug, PartialEq, Pack, Unpack)]
#[dss(try_from = f64, into = f64, view)]
struct Positive {
    value: f64,
}

impl From<Positive> for f64 {
    fn from(positive: Positive) -> Self {
        positive.value
    }
}

impl TryFrom<f64> for Positive {
    type Error = &'static str;

    fn try_from(value: f64) -> Result<Self, Self::Error> {
        (value > 0.0)
            .then_some(Self { value })
            .ok_or("not positive")
    }
}

#[test]
fn a_converted_type_has_the_bytes_of_its_stand_in() {
    let positive = Positive { value: 1.5 };
    packs_like(&(&positive, vec![&positive; 2]), &(1.5, vec![1.5; 2]));
    survives_every_store(&vec![positive.clone(); 2]);
    survives_as_view(&positive);
}

#[test]
fn what_try_from_would_refuse_is_not_packed() {
    survives(&Positive { value: 1e-9 });
    for value in [-1.0, 0.0] {
        assert_eq!(
            pack_error(&Positive { value }).kind(),
            &ErrorKind::Invalid("not positive".into())
        );
        assert_eq!(
            pack_error(&vec![Positive { value: 1.0 }, Positive { value }]).path(),
            "[1]"
        );
    }
    assert!(
        unpack_error::<Positive>("1x17 00000002 3000")
            .to_string()
            .contains("not positive")
    );
}

#[cfg(feature = "opal")]
#[test]
fn a_stand_in_may_go_by_column() {
    #[derive(Clone, Debug, PartialEq, Pack, Unpack)]
    #[dss(from = ProcessName, into = ProcessName)]
    enum Peer {
        Daemon(u32),
    }

    impl From<Peer> for ProcessName {
        fn from(Peer::Daemon(rank): Peer) -> Self {
            Self::new(JobId(7), Vpid(rank))
        }
    }

    impl From<ProcessName> for Peer {
        fn from(name: ProcessName) -> Self {
            Self::Daemon(name.vpid.0)
        }
    }

    let peers = vec![Peer::Daemon(1), Peer::Daemon(2)];
    packs_to(
        Opal,
        &peers,
        "1x9 00000002 2x29 t14 00000007 00000007 t14 00000001 00000002",
    );
    survives_in(Opal, &peers);
}

#[test]
fn a_type_can_go_as_text_or_through_serde() {
    #[derive(Clone, Debug, PartialEq, Pack, Unpack)]
    #[dss(string)]
    struct Version(u8);

    impl std::fmt::Display for Version {
        fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
            write!(f, "v{}", self.0)
        }
    }

    impl std::str::FromStr for Version {
        type Err = std::num::ParseIntError;

        fn from_str(text: &str) -> Result<Self, Self::Err> {
            text.trim_start_matches('v').parse().map(Self)
        }
    }

    #[derive(Debug, PartialEq, serde::Serialize, serde::Deserialize, Pack, Unpack)]
    #[dss(serde)]
    enum Level {
        Off,
        At(u8),
    }

    packs_like(&(vec![Version(4); 2], Level::Off), &(vec!["v4"; 2], 0));
    survives(&vec![Version(4); 2]);
    assert_eq!(
        recast::<Level, _>(Opal, opal_dss::Mode::Plain, &(1, 7u8)),
        Level::At(7)
    );
}

#[cfg(feature = "opal")]
#[test]
fn a_constant_can_be_an_id() {
    const BASE: u16 = 200;

    #[derive(Debug, PartialEq, Pack, Unpack)]
    #[dss(discriminant = u8, framing = bare)]
    enum Command {
        #[dss(id = DaemonCmd::EXIT)]
        Exit,
        Next,
        #[dss(id = BASE + 1)]
        Own(u8),
        #[dss(id = 1 << 6)]
        Shifted,
    }

    assert_eq!(DaemonCmd::EXIT.0, 7);
    pinned_alike(
        &[
            Command::Exit,
            Command::Next,
            Command::Own(1),
            Command::Shifted,
        ],
        "07 08 c901 40",
    );
}

#[test]
fn a_skipped_variant_keeps_its_number_and_is_never_sent() {
    #[derive(Debug, PartialEq)]
    struct Handle;

    #[derive(Debug, PartialEq, Pack, Unpack)]
    #[dss(discriminant = u8, framing = bare, view)]
    enum Event {
        #[dss(skip)]
        Local(Handle),
        Remote(u8),
    }

    pinned_alike(&Event::Remote(7), "01 07");
    survives_as_view(&Event::Remote(7));
    let error = pack_error(&Event::Local(Handle));
    assert_eq!(
        (error.kind(), &*error.path()),
        (&ErrorKind::NeverSent, "event.local")
    );
    assert_eq!(
        unpack_error::<Event>("00").kind(),
        &ErrorKind::UnknownVariant {
            of: "event",
            found: 0
        }
    );
}

#[test]
fn a_count_can_be_an_expression_of_earlier_fields_as_they_arrive() {
    #[derive(Debug, PartialEq, Pack, Unpack)]
    #[dss(framing = bare, view)]
    struct Table {
        #[dss(mask = 0x0f)]
        rows: u8,
        #[dss(count = u8)]
        columns: Vec<u8>,
        #[dss(count_from = rows * columns.len())]
        cells: Vec<u8>,
    }

    let table = |rows, cells| Table {
        rows,
        columns: vec![8, 9],
        cells: vec![7; cells],
    };
    pinned_alike(&table(2, 4), "02  02 0809  07070707");
    survives_as_view(&table(2, 4));
    packs_like(&table(0x12, 4), &table(2, 4));
    let error = pack_error(&table(2, 3));
    assert_eq!(
        error.to_string(),
        "table.cells: expected 4 values, found 3, at byte 1"
    );
}

#[test]
fn the_arithmetic_of_a_count_cannot_panic() {
    #[derive(Debug, PartialEq, Pack, Unpack)]
    #[dss(framing = bare)]
    struct Volume {
        side: u64,
        parts: u8,
        #[dss(count_from = side * side * side / parts - 1)]
        cells: Vec<u8>,
    }

    for wire in ["ffffffffffffffff 01", "0000000000000002 00"] {
        assert!(
            unpack_error::<Volume>(wire)
                .to_string()
                .contains("overflows, divides by zero")
        );
    }
    assert_eq!(
        unpack_error::<Volume>("0000000000000000 01").kind(),
        &ErrorKind::BadLength(-1)
    );
    survives(&Volume {
        side: 2,
        parts: 4,
        cells: vec![7],
    });
}

#[test]
fn types_that_hold_each_other_lead_back_from_their_views() {
    #[derive(Debug, PartialEq, Pack, Unpack)]
    #[dss(view(pack), bound())]
    struct Folder {
        entries: Vec<Entry>,
        #[dss(skip, default = 9)]
        local: u8,
    }

    #[derive(Debug, PartialEq, Pack, Unpack)]
    #[dss(view)]
    enum Entry {
        File(String),
        Folder(Box<Folder>),
    }

    let folder = |entries| Folder { entries, local: 9 };
    let root = folder(vec![
        Entry::File("a".into()),
        Entry::Folder(folder(vec![]).into()),
    ]);
    survives_as_view(&root);
    let bytes = opal_dss::to_vec(&root).unwrap();
    packs_like(&opal_dss::from_slice::<FolderView>(&bytes).unwrap(), &root);
}
