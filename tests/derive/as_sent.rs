//! A rule judges a value as it will arrive: after masks, filters and skipped fields.

use std::collections::{BTreeMap, BTreeSet, HashSet};

#[cfg(feature = "pmix")]
use opal_dss::pmix::{SupportFlags, Topology};
use opal_dss::{Buffer, Error, ErrorKind, Mode, Opal, Pack, Pmix, Result, Unpack};

use crate::support::*;

fn require(holds: bool, otherwise: &str) -> Result<()> {
    holds.then_some(()).ok_or_else(|| Error::invalid(otherwise))
}

/// Loses its high four bits.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Pack, Unpack)]
struct Low(#[dss(mask = 0x0f)] u8);

#[test]
fn a_value_that_becomes_the_reserved_one_is_refused() {
    #[derive(Debug, PartialEq, Pack, Unpack)]
    struct Load {
        #[dss(none = Low(0))]
        value: Option<Low>,
    }

    #[derive(Debug, PartialEq, Pack, Unpack)]
    struct Any<T: Default + PartialEq> {
        #[dss(none = T::default())]
        value: Option<T>,
    }

    let value = Some(Low(0x10));
    for (error, path) in [
        (pack_error(&Load { value }), "load.value"),
        (pack_error(&Any { value }), "any.value"),
    ] {
        assert_eq!((error.kind(), &*error.path()), (&ErrorKind::Reserved, path));
    }
    for value in [Some(Low(1)), None] {
        survives(&(Load { value }, Any { value }));
    }
    packs_like(
        &Any {
            value: Some(Low(0x11)),
        },
        &1u8,
    );
}

#[test]
fn a_skipped_field_is_lost_even_if_it_equals_its_default() {
    /// As in the crates that put floats in order, -0.0 equals 0.0.
    #[derive(Debug, Default, PartialEq)]
    struct Ordered(f64);

    impl Eq for Ordered {}

    #[derive(Debug, PartialEq, Pack, Unpack)]
    struct Drift(u8, #[dss(skip)] Ordered);

    #[derive(Debug, PartialEq, Pack, Unpack)]
    struct Step {
        drift: Drift,
        #[dss(when = drift.1.0.is_sign_negative())]
        back: Option<u8>,
    }

    let step = Step {
        drift: Drift(1, Ordered(-0.0)),
        back: Some(2),
    };
    assert_eq!(pack_error(&step).kind(), &ErrorKind::WouldDrop);
}

#[test]
fn a_reserved_value_has_to_arrive_equal_to_itself() {
    #[derive(Debug, PartialEq, Pack, Unpack)]
    struct Nan(#[dss(none = f64::NAN)] Option<f64>);

    #[derive(Debug, PartialEq, Pack, Unpack)]
    struct Masked(#[dss(none = Low(0x10))] Option<Low>);

    for error in [pack_error(&Nan(None)), pack_error(&Masked(None))] {
        assert!(
            error
                .to_string()
                .contains("does not arrive equal to itself"),
            "{error}"
        );
    }
    survives(&Nan(Some(1.5)));
    survives(&Masked(Some(Low(1))));
}

#[test]
fn a_check_sees_what_a_mask_and_a_filter_leave() {
    #[derive(Debug, PartialEq, Pack, Unpack)]
    struct Solver {
        #[dss(check = |level| require(level.0 > 0, "not positive"))]
        level: Low,
        #[dss(filter = |rank| *rank < 9, check = |ranks| require(!ranks.is_empty(), "empty"))]
        ranks: Vec<u8>,
    }

    let solver = |level, rank| Solver {
        level: Low(level),
        ranks: vec![rank],
    };
    assert_eq!(
        pack_error(&solver(0x10, 1)).to_string(),
        "solver.level: not positive, at byte 1"
    );
    assert_eq!(
        pack_error(&solver(5, 10)).to_string(),
        "solver.ranks: empty, at byte 1"
    );
    survives(&solver(5, 1));
}

#[test]
fn so_does_the_check_of_a_whole_type() {
    #[derive(Debug, PartialEq, Pack, Unpack)]
    #[dss(check = |span| require(span.from < span.to, "no length"))]
    struct Span {
        from: Low,
        to: Low,
    }

    #[derive(Debug, PartialEq, Pack, Unpack)]
    #[dss(id = 150, check = |step| require(step.0 > Low(0), "not positive"))]
    struct Step(Low);

    #[derive(Debug, PartialEq, Pack, Unpack)]
    #[dss(columns)]
    struct Cell(String, Low);

    #[derive(Debug, PartialEq, Pack, Unpack)]
    #[dss(id = 151, check = |used| require(used.0.1 > Low(0), "not positive"))]
    struct Used(Cell);

    let spans = |to| {
        vec![Span {
            from: Low(0),
            to: Low(to),
        }]
    };
    let steps = |last| vec![Step(Low(1)), Step(Low(last))];
    let cells = |last| Vec::from([1, last].map(|low| Used(Cell("a".into(), Low(low)))));
    for refused in [0, 0x10] {
        assert_eq!(pack_error(&spans(refused)).path(), "[0]");
        assert_eq!(pack_error(&steps(refused)).path(), "[1]");
        assert_eq!(pack_error(&cells(refused)).path(), "[1]");
    }
    survives(&(spans(1), steps(1), cells(1)));
    packs_like(&(steps(0x11), cells(0x11)), &(steps(1), cells(1)));
}

#[test]
fn keys_that_are_sent_by_column_are_compared_row_by_row() {
    #[derive(PartialEq, Eq, PartialOrd, Ord, Pack, Unpack)]
    #[dss(columns)]
    struct Inner(#[dss(bits = u8)] i8, String);

    #[derive(PartialEq, Eq, PartialOrd, Ord, Pack, Unpack)]
    #[dss(id = 150, columns)]
    struct Key(Low, Inner, BTreeSet<Low>);

    let keys = |low, number, text: &str, last| {
        let key = |low, number, text: &str, last| {
            Key(Low(low), Inner(number, text.into()), [Low(last)].into())
        };
        BTreeSet::from([key(1, 1, "a", 1), key(low, number, text, last)])
    };
    let error = pack_error(&keys(0x11, 1, "a", 0x11));
    assert_eq!(
        (error.kind(), &*error.path()),
        (&ErrorKind::DuplicateKey, "[1]")
    );
    for (low, number, text, last) in [
        (2, 1, "a", 1),
        (1, 2, "a", 1),
        (1, 1, "b", 1),
        (1, 1, "a", 2),
    ] {
        packs_like(
            &keys(0x10 + low, number, text, last),
            &keys(low, number, text, last),
        );
    }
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

#[cfg(feature = "pmix")]
#[test]
fn a_condition_reads_a_topology_with_the_buffers_tail() {
    #[derive(Debug, PartialEq, Pack, Unpack)]
    #[dss(dialect = pmix)]
    struct Node {
        topology: Topology,
        load: Low,
        #[dss(when = topology.support.0.len() == 20 && load.0 > 0)]
        slots: Option<u8>,
    }

    let topology = Topology {
        xml: "<topology/>".into(),
        support: SupportFlags(vec![1; 20].into()),
    };
    let node = Node {
        topology,
        load: Low(0x11),
        slots: Some(4),
    };
    let mut buffer = Buffer::new(Pmix, Mode::Plain).with_topology_tail(20);
    buffer.pack(&node).unwrap();
    assert_eq!(
        buffer.unpack_last(),
        Ok(Node {
            load: Low(1),
            ..node
        })
    );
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

/// The compile error for an alias of an option offers these in its place.
#[test]
fn a_flag_or_a_newtype_keeps_the_flag_under_a_condition() {
    #[derive(Debug, Default, PartialEq, Pack, Unpack)]
    struct Maybe(Option<u8>);

    #[derive(Debug, PartialEq, Pack, Unpack)]
    #[dss(framing = bare)]
    struct All {
        on: u8,
        #[dss(when = *on == 1)]
        spelled: Option<u8>,
        #[dss(when = *on == 1, flag = i8)]
        flagged: Option<u8>,
        #[dss(when = *on == 1)]
        wrapped: Maybe,
    }

    pinned_alike(
        &All {
            on: 1,
            spelled: Some(7),
            flagged: Some(8),
            wrapped: Maybe(Some(9)),
        },
        "01  07  01 08  01 09",
    );
}
