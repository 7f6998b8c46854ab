//! A rule judges a value as it will arrive: after rounding, masks and filters.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use opal_dss::pmix::{SupportFlags, Topology};
use opal_dss::{Buffer, Error, ErrorKind, Mode, Opal, Pack, Pmix, Result, Unpack};

use crate::support::*;

fn require(holds: bool, otherwise: &str) -> Result<()> {
    holds.then_some(()).ok_or_else(|| Error::invalid(otherwise))
}

#[test]
fn a_value_that_rounds_to_the_reserved_one_is_refused() {
    #[derive(Debug, PartialEq, Pack, Unpack)]
    struct Load {
        #[dss(none = 0.0)]
        value: Option<f64>,
    }

    let error = pack_error(&Load { value: Some(1e-9) });
    assert_eq!(
        (error.kind(), &*error.path()),
        (&ErrorKind::Reserved, "load.value")
    );
    survives(&Load { value: Some(1e-6) });
    survives(&Load { value: None });
}

#[test]
fn a_reserved_value_has_to_arrive_equal_to_itself() {
    #[derive(Debug, PartialEq, Pack, Unpack)]
    struct Nan(#[dss(none = f64::NAN)] Option<f64>);

    #[derive(Debug, PartialEq, Pack, Unpack)]
    struct Tiny(#[dss(none = f64::MIN_POSITIVE)] Option<f64>);

    for error in [pack_error(&Nan(None)), pack_error(&Tiny(None))] {
        assert!(
            error
                .to_string()
                .contains("does not arrive equal to itself"),
            "{error}"
        );
    }
    survives(&Nan(Some(1.5)));
    survives(&Tiny(Some(1.5)));
}

#[test]
fn a_check_sees_what_rounding_and_filtering_leave() {
    #[derive(Debug, PartialEq, Pack, Unpack)]
    struct Solver {
        #[dss(check = |tolerance| require(*tolerance > 0.0, "not positive"))]
        tolerance: f64,
        #[dss(filter = |rank| *rank < 9, check = |ranks| require(!ranks.is_empty(), "empty"))]
        ranks: Vec<u8>,
    }

    let solver = |tolerance, rank| Solver {
        tolerance,
        ranks: vec![rank],
    };
    assert_eq!(
        pack_error(&solver(1e-9, 1)).to_string(),
        "solver.tolerance: not positive, at byte 1"
    );
    assert_eq!(
        pack_error(&solver(0.5, 10)).to_string(),
        "solver.ranks: empty, at byte 1"
    );
    survives(&solver(0.5, 1));
}

#[test]
fn so_does_the_check_of_a_whole_type() {
    #[derive(Debug, PartialEq, Pack, Unpack)]
    #[dss(check = |span| require(span.from < span.to, "no length"))]
    struct Span {
        from: f64,
        to: f64,
    }

    #[derive(Debug, PartialEq, Pack, Unpack)]
    #[dss(check = |step| require(step.0 > 0.0, "not positive"))]
    struct Step(f64);

    assert_eq!(
        pack_error(&vec![Span {
            from: 0.0,
            to: 1e-9
        }])
        .path(),
        "[0]"
    );
    assert_eq!(pack_error(&vec![Step(1.0), Step(1e-9)]).path(), "[1]");
    survives(&(
        Span {
            from: 0.0,
            to: 1e-6,
        },
        vec![Step(1.0)],
    ));
}

#[test]
fn keys_that_collide_on_the_wire_are_refused() {
    #[derive(Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Pack, Unpack)]
    struct Key {
        id: u8,
        #[dss(skip)]
        local: u8,
    }

    let keys = || [1, 2].map(|local| Key { id: 1, local });
    for error in [
        pack_error(&BTreeSet::from(keys())),
        pack_error(&HashSet::from(keys())),
        pack_error(&BTreeMap::from(keys().map(|key| (key, 0u8)))),
    ] {
        assert_eq!(error.kind(), &ErrorKind::DuplicateKey);
    }
    let distinct = BTreeSet::from([1, 2].map(|id| Key { id, local: 7 }));
    let arrived: BTreeSet<Key> = recast(Opal, Mode::Plain, &distinct);
    assert_eq!(arrived.len(), 2);
}

#[test]
fn conditions_chain_over_two_lists() {
    #[derive(Debug, PartialEq, Pack, Unpack)]
    #[dss(view)]
    struct Chain {
        first: Vec<u8>,
        #[dss(when = !first.is_empty())]
        second: Vec<u8>,
        #[dss(when = !second.is_empty())]
        third: Option<u8>,
    }

    survives(&Chain {
        first: vec![1],
        second: vec![2],
        third: Some(3),
    });
    survives(&Chain {
        first: vec![1],
        second: vec![],
        third: None,
    });
}

#[test]
fn a_condition_reads_a_topology_with_the_buffers_tail() {
    #[derive(Debug, PartialEq, Pack, Unpack)]
    #[dss(dialect = pmix)]
    struct Node {
        topology: Topology,
        load: f64,
        #[dss(when = topology.support.0.len() == 20 && *load > 0.0)]
        slots: Option<u8>,
    }

    let topology = Topology {
        xml: "<topology/>".into(),
        support: SupportFlags(vec![1; 20].into()),
    };
    let node = Node {
        topology,
        load: 1.0000001,
        slots: Some(4),
    };
    let mut buffer = Buffer::new(Pmix, Mode::Plain).with_topology_tail(20);
    buffer.pack(&node).unwrap();
    assert_eq!(buffer.unpack_last(), Ok(Node { load: 1.0, ..node }));
}

#[derive(Debug, PartialEq, Pack, Unpack)]
#[dss(extensible, discard_unknown)]
struct Old {
    kind: u8,
}

#[track_caller]
fn saves_again<New: Sample<Opal>>() {
    for mode in MODES {
        let loaded: New = recast(Opal, mode, &Old { kind: 1 });
        assert_eq!(recast::<New, _>(Opal, mode, &loaded), loaded);
        assert_eq!(
            packed(Opal, mode, &loaded),
            packed(Opal, mode, &Old { kind: 1 })
        );
    }
}

#[test]
fn an_old_record_that_lacks_a_field_is_saved_as_it_came() {
    #[derive(Debug, PartialEq, Pack, Unpack)]
    #[dss(extensible, discard_unknown)]
    struct Detailed {
        kind: u8,
        #[dss(default, when = *kind == 1)]
        detail: Option<u8>,
        #[dss(default = 5)]
        later: u8,
    }

    #[derive(Debug, PartialEq, Pack, Unpack)]
    #[dss(extensible, discard_unknown)]
    struct Listed {
        kind: u8,
        #[dss(default, count_from = kind)]
        list: Vec<u8>,
    }

    saves_again::<Detailed>();
    saves_again::<Listed>();
    let error = pack_error(&Detailed {
        kind: 1,
        detail: None,
        later: 6,
    });
    assert_eq!(
        (error.kind(), &*error.path()),
        (&ErrorKind::Missing, "detailed.detail")
    );
}

#[test]
fn an_alias_of_an_option_keeps_its_flag_under_a_condition() {
    type Maybe = Option<u8>;

    #[derive(Debug, PartialEq, Pack, Unpack)]
    #[dss(framing = bare)]
    struct Both {
        on: u8,
        #[dss(when = *on == 1)]
        spelled: Option<u8>,
        #[dss(when = *on == 1)]
        aliased: Maybe,
    }

    pinned_alike(
        &Both {
            on: 1,
            spelled: Some(7),
            aliased: Some(8),
        },
        "01  07  01 08",
    );
}
