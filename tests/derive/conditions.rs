//! `when`, which sees earlier fields as they were sent.

use opal_dss::{ErrorKind, Opal, Pack, Unpack};

use crate::support::*;

#[derive(Debug, Default, PartialEq, Pack, Unpack)]
struct Exit {
    #[dss(mask = 0x0f)]
    status: u8,
    #[dss(when = *status != 0)]
    signal: Option<u8>,
    #[dss(when = signal.is_some_and(|signal| signal > 8), count = u8)]
    trace: Vec<u8>,
    #[dss(when = !trace.is_empty())]
    core: i8,
}

#[test]
fn conditions_chain() {
    pinned_alike(&Exit::default(), "1x12 00");
    pinned_alike(
        &Exit {
            status: 1,
            signal: Some(2),
            ..Exit::default()
        },
        "1x12 01 1x12 02",
    );
    let all = Exit {
        status: 1,
        signal: Some(9),
        trace: vec![7],
        core: 3,
    };
    pinned_alike(&all, "1x12 01 1x12 09 1x12 01 1x12 07 1x7 03");
}

#[test]
fn data_is_never_dropped_or_made_up() {
    for (exit, kind, path) in [
        (
            Exit {
                status: 0x10,
                signal: Some(9),
                ..Exit::default()
            },
            ErrorKind::WouldDrop,
            "exit.signal",
        ),
        (
            Exit {
                trace: vec![1],
                ..Exit::default()
            },
            ErrorKind::WouldDrop,
            "exit.trace",
        ),
        (
            Exit {
                core: 1,
                ..Exit::default()
            },
            ErrorKind::WouldDrop,
            "exit.core",
        ),
        (
            Exit {
                status: 1,
                ..Exit::default()
            },
            ErrorKind::Missing,
            "exit.signal",
        ),
    ] {
        let error = pack_error(&exit);
        assert_eq!((error.kind(), &*error.path()), (&kind, path));
    }
}

#[test]
fn a_condition_sees_masks_and_filters() {
    #[derive(Debug, PartialEq, Pack, Unpack)]
    #[dss(id = 150)]
    struct Load {
        #[dss(mask = 0x0f)]
        load: u8,
        #[dss(filter = |rank| *rank > 0)]
        ranks: Vec<u8>,
        #[dss(when = *load > 0 || !ranks.is_empty(), flag = u8)]
        cause: Option<u8>,
    }

    let faint = Load {
        load: 0x10,
        ranks: vec![0],
        cause: Some(1),
    };
    assert_eq!(pack_error(&faint).kind(), &ErrorKind::WouldDrop);
    survives(&Load {
        load: 5,
        ranks: vec![],
        cause: None,
    });
    survives(&vec![Load {
        load: 0,
        ranks: vec![1],
        cause: Some(1),
    }]);
}

#[test]
fn each_variant_has_its_own_conditions() {
    #[derive(Debug, PartialEq, Pack, Unpack)]
    #[dss(discriminant = u8, framing = bare)]
    enum Event {
        Start {
            n: u8,
            #[dss(when = *n == 1)]
            one: Option<u8>,
        },
        Stop {
            n: u8,
            #[dss(count_from = n)]
            ranks: Vec<u8>,
            #[dss(when = ranks.contains(&0))]
            root: Option<u8>,
        },
    }

    pinned_alike(&Event::Start { n: 1, one: Some(5) }, "00 01 05");
    pinned_alike(
        &Event::Stop {
            n: 1,
            ranks: vec![4],
            root: None,
        },
        "01 01 04",
    );
    pinned_alike(
        &Event::Stop {
            n: 2,
            ranks: vec![4, 0],
            root: Some(5),
        },
        "01 02 0400 05",
    );
}

mod limit {
    pub(super) const SMALL: u8 = 3;
}

fn large(number: u8) -> bool {
    number > self::limit::SMALL
}

#[test]
fn modules_and_functions_are_not_taken_for_fields() {
    #[derive(Debug, PartialEq, Pack, Unpack)]
    struct Sizes {
        size: u8,
        #[dss(when = large(*size))]
        large: Option<u8>,
        #[dss(when = *size == self::limit::SMALL)]
        limit: Option<u8>,
    }

    packs_to(
        Opal,
        &Sizes {
            size: 4,
            large: Some(1),
            limit: None,
        },
        "1x12 04 1x12 01",
    );
    packs_to(
        Opal,
        &Sizes {
            size: 3,
            large: None,
            limit: Some(2),
        },
        "1x12 03 1x12 02",
    );
}
