//! A value that runs to the end of its buffer arrives if it stands last, and is refused elsewhere.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use opal_dss::{Buffer, Bytes, Error, ErrorKind, FromView, Opal, Pack, Reader, Tail, Unpack};

use crate::support::*;

#[derive(Clone, Debug, PartialEq, Pack, Unpack)]
struct Exit {
    code: u8,
    #[dss(trailing)]
    signal: Option<u8>,
}

const CLEAN: Exit = Exit {
    code: 1,
    signal: None,
};
const KILLED: Exit = Exit {
    code: 2,
    signal: Some(3),
};

#[derive(Debug, PartialEq, Pack, Unpack)]
struct Rest {
    #[dss(count = rest)]
    ranks: Vec<u8>,
}

fn rest() -> Rest {
    Rest { ranks: vec![1] }
}

fn tail(text: &'static str) -> Tail {
    Tail(Bytes::from(text))
}

#[track_caller]
fn refused(value: &impl Pack, kind: ErrorKind, path: &str) {
    let error: Error = pack_error(value);
    assert_eq!((error.kind(), error.path().as_str()), (&kind, path));
}

#[test]
fn nothing_may_follow_in_a_container() {
    refused(&vec![CLEAN, KILLED], ErrorKind::NotLast, "[0].signal");
    refused(&[KILLED, CLEAN, CLEAN], ErrorKind::NotLast, "[1].signal");
    refused(&(rest(), 9u8), ErrorKind::NotLast, "0.ranks");
    refused(&(tail("a"), tail("b")), ErrorKind::NotLast, "0");
    refused(
        &(Some(Box::new(CLEAN)), 9u8),
        ErrorKind::NotLast,
        "0.signal",
    );
    let by_rank = BTreeMap::from([(1u8, rest()), (2, rest())]);
    refused(&by_rank, ErrorKind::NotLast, "[0].1.ranks");
}

#[test]
fn nothing_may_follow_in_a_struct_or_a_variant() {
    #[derive(Pack)]
    struct Report {
        exit: Exit,
        #[dss(trailing)]
        node: Option<u8>,
    }

    #[derive(Pack)]
    enum Event {
        Listed { list: Rest, node: u8 },
    }

    let (exit, node) = (CLEAN, Some(9));
    refused(
        &Report { exit, node },
        ErrorKind::NotLast,
        "report.exit.signal",
    );
    let (list, node) = (rest(), 9);
    refused(
        &Event::Listed { list, node },
        ErrorKind::NotLast,
        "event.listed.list.ranks",
    );
}

#[test]
fn it_arrives_where_it_stands_last() {
    pinned(
        &vec![KILLED, CLEAN],
        "1x9 00000002  1x12 02 1x12 03  1x12 01",
        "1x9 04  1x12 02 1x12 03  1x12 01",
    );
    survives(&(KILLED, rest()));
    survives(&(tail("a"), tail("")));
}

#[test]
fn a_key_that_has_to_come_last_is_refused_before_others() {
    #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Pack, Unpack)]
    struct Signal(#[dss(trailing)] Option<u8>);

    #[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
    struct Number(Option<u8>);

    impl From<Number> for Signal {
        fn from(Number(number): Number) -> Self {
            Self(number)
        }
    }

    impl From<Signal> for Number {
        fn from(Signal(number): Signal) -> Self {
            Self(number)
        }
    }

    #[derive(Debug, PartialEq, Pack, Unpack)]
    struct Converted(#[dss(into = Signal, from = Signal)] BTreeSet<Number>);

    let signals = [None, Some(2), Some(9)].map(Signal);
    refused(&BTreeSet::from(signals), ErrorKind::NotLast, "[0]");
    refused(&HashSet::from(signals), ErrorKind::NotLast, "[0]");
    let converted = Converted(signals.map(Number::from).into());
    refused(&converted, ErrorKind::NotLast, "converted[0]");
    let with_units = BTreeMap::from(signals.map(|signal| (signal, ())));
    refused(&with_units, ErrorKind::NotLast, "[0].0");
    survives(&BTreeSet::from([Signal(None)]));

    // Version 0.1 packed such a set.
    let stored = opal_dss::to_vec(&(3i32, 2u8, 9u8)).unwrap();
    assert_eq!(opal_dss::from_slice(&stored), Ok(BTreeSet::from(signals)));

    refused(&signals.to_vec(), ErrorKind::NotLast, "[0]");
    refused(&(BTreeSet::from(signals), 9u8), ErrorKind::NotLast, "0[0]");
    let with_values = BTreeMap::from(signals.map(|signal| (signal, 9u8)));
    refused(&with_values, ErrorKind::NotLast, "[0].0");
}

#[test]
fn a_later_call_is_refused_too() {
    let mut buffer = Buffer::plain();
    buffer.pack(&tail("a")).unwrap();
    let error = buffer.pack(&tail("b")).unwrap_err();
    assert_eq!(
        (error.kind(), buffer.as_bytes()),
        (&ErrorKind::NotLast, &b"a"[..])
    );
}

#[test]
fn a_run_is_one_call() {
    let mut buffer = Buffer::plain();
    let from_slice = buffer.pack_slice(&[CLEAN, KILLED]).unwrap_err();
    assert_eq!(from_slice.path(), "exit[0].signal");
    let from_iterator = buffer.pack_iter([CLEAN, KILLED]).unwrap_err();
    for error in [from_slice, from_iterator] {
        assert_eq!(error.kind(), &ErrorKind::NotLast);
    }
    assert!(buffer.as_bytes().is_empty());
}

#[test]
fn an_envelope_is_an_end_of_its_own() {
    #[derive(Debug, PartialEq, Pack, Unpack)]
    struct Wrapped {
        #[dss(nested = Bytes)]
        list: Rest,
        node: u8,
    }

    survives(&Wrapped {
        list: rest(),
        node: 9,
    });
}

#[test]
fn it_cannot_swallow_a_field_that_was_added_later() {
    #[derive(Debug, PartialEq, Pack, Unpack)]
    #[dss(extensible, discard_unknown)]
    struct Old {
        list: Rest,
    }

    #[derive(Debug, PartialEq, Pack, Unpack)]
    #[dss(extensible, discard_unknown)]
    struct New {
        list: Rest,
        #[dss(default)]
        extra: u8,
    }

    refused(
        &New {
            list: rest(),
            extra: 9,
        },
        ErrorKind::NotLast,
        "new.list.ranks",
    );
    for mode in MODES {
        let loaded: New = recast(Opal, mode, &Old { list: rest() });
        assert_eq!(
            loaded,
            New {
                list: rest(),
                extra: 0
            }
        );
        assert_eq!(recast::<Old, _>(Opal, mode, &loaded), Old { list: rest() });
    }
}

#[test]
fn a_trailing_value_needs_bytes() {
    #[derive(Pack)]
    struct Uncounted(u8, #[dss(trailing, count = rest)] Option<Vec<u8>>);

    #[derive(Pack)]
    struct Raw(u8, #[dss(trailing)] Option<Tail>);

    #[derive(Pack)]
    struct Announced {
        count: u8,
        #[dss(trailing, count_from = count)]
        ranks: Option<Vec<u8>>,
    }

    refused(
        &Uncounted(1, Some(vec![])),
        ErrorKind::NoBytes,
        "uncounted.1",
    );
    refused(&Raw(1, Some(tail(""))), ErrorKind::NoBytes, "raw.1");
    let (count, ranks) = (0, Some(vec![]));
    refused(
        &Announced { count, ranks },
        ErrorKind::NoBytes,
        "announced.ranks",
    );
}

#[test]
fn a_rule_sees_a_trailing_value_of_no_bytes_that_others_follow() {
    #[derive(Debug, PartialEq, Pack, Unpack)]
    struct Marked {
        #[dss(mask = 0x0f)]
        load: u8,
        #[dss(trailing)]
        mark: Option<()>,
    }

    #[derive(Debug, PartialEq, Pack, Unpack)]
    struct Report {
        #[dss(check = |head| head.mark.ok_or_else(|| Error::invalid("unmarked")))]
        head: Marked,
        #[dss(when = head.mark.is_some())]
        code: Option<u8>,
    }

    let report = |load| Report {
        head: Marked {
            load,
            mark: Some(()),
        },
        code: Some(7),
    };
    survives(&report(1));
    assert_eq!(
        recast::<Report, _>(Opal, opal_dss::Mode::Plain, &report(0x10)),
        report(0)
    );
}

#[test]
fn a_view_sees_a_trailing_value_of_no_bytes_that_others_follow() {
    #[derive(Clone, Debug, PartialEq, Pack, Unpack)]
    #[dss(view)]
    struct Ranks {
        count: u8,
        #[dss(count_from = count, trailing)]
        ranks: Option<Vec<u32>>,
    }

    #[derive(Debug, PartialEq, Pack, Unpack)]
    #[dss(view)]
    struct Report {
        listed: Vec<Ranks>,
        boxed: Box<Ranks>,
        code: u8,
    }

    let empty = Ranks {
        count: 0,
        ranks: Some(vec![]),
    };
    let sent = Report {
        listed: vec![empty.clone(), empty.clone()],
        boxed: Box::new(empty),
        code: 7,
    };
    let bytes = opal_dss::to_vec(&sent).unwrap();
    let view: ReportView = opal_dss::from_slice(&bytes).unwrap();
    assert_eq!(Report::from_view(view), sent);
}

#[test]
fn an_element_of_the_rest_needs_bytes() {
    #[derive(Debug, PartialEq, Pack, Unpack)]
    struct Unit;

    #[derive(Debug, PartialEq, Pack, Unpack)]
    struct Units {
        #[dss(count = rest)]
        all: Vec<Unit>,
    }

    refused(
        &Units { all: vec![Unit] },
        ErrorKind::NoBytes,
        "units.all[0]",
    );
    assert_eq!(Reader::plain(&[]).unpack(), Ok(Units { all: vec![] }));
}
