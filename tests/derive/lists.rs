//! `count`, `count_from`, `each`, `filter` and `global_only`.

use std::collections::BTreeMap;

use opal_dss::AttributeScope::{Global, Local};
#[cfg(feature = "opal")]
use opal_dss::opal::{AttributeKey, Attributes};
use opal_dss::{Byte, Bytes, ErrorKind, Opal, Pack, Pmix, Size, TextList, Unpack};

use crate::support::*;

#[derive(Debug, Default, PartialEq, Pack, Unpack)]
#[dss(id = 150)]
struct Counted {
    #[dss(count = u8)]
    run: Vec<u8>,
    #[dss(count = Size, each)]
    each: Vec<u8>,
    #[dss(count = call, bits = Byte)]
    call: Vec<u8>,
}

#[test]
fn counts_have_the_chosen_type_and_tags_the_chosen_spacing() {
    pinned(
        &Counted {
            run: vec![1, 2],
            each: vec![3, 4],
            call: vec![5, 6],
        },
        "1x150 t12 02 t12 0102  t4 0f 0000000000000002 t12 03 t12 04  2x1 0506",
        "1x150 02 0102  02 03 04  2x2 0506",
    );
    pinned(
        &Counted::default(),
        "1x150 t12 00 t4 0f 0000000000000000 0x1",
        "1x150 00 00 0x2",
    );
}

#[test]
fn a_list_too_long_for_its_count_is_a_pack_error() {
    survives(&Counted {
        run: vec![0; 255],
        ..Counted::default()
    });
    let error = pack_error(&Counted {
        run: vec![0; 256],
        ..Counted::default()
    });
    assert_eq!(
        error.kind(),
        &ErrorKind::OutOfRange {
            value: 256,
            target: "u8"
        }
    );
    assert_eq!(error.path(), "counted.run");
}

#[derive(Debug, PartialEq, Pack, Unpack)]
struct Announced {
    #[dss(as = i8)]
    n: isize,
    #[dss(count_from = n)]
    run: Vec<u8>,
    #[dss(count_from = n, each)]
    names: TextList,
}

#[test]
fn an_earlier_field_can_count_several_lists() {
    pinned(
        &Announced {
            n: 2,
            run: vec![1, 2],
            names: ["a", ""].into(),
        },
        "1x7 02 2x12 0102 1x3 00000002 6100 1x3 00000001 00",
        "1x7 02 2x12 0102 1x3 04 6100 1x3 02 00",
    );
    pinned_alike(
        &Announced {
            n: 0,
            run: vec![],
            names: TextList::new(),
        },
        "1x7 00",
    );
}

#[test]
fn counts_that_disagree_are_errors_both_ways() {
    let mismatch = &ErrorKind::CountMismatch {
        expected: 2,
        found: 1,
    };
    let error = pack_error(&Announced {
        n: 2,
        run: vec![1, 2],
        names: ["a"].into(),
    });
    assert_eq!(
        (error.kind(), &*error.path()),
        (mismatch, "announced.names")
    );
    assert_eq!(unpack_error::<Announced>("1x7 02 1x12 01").kind(), mismatch);
    assert_eq!(
        unpack_error::<Announced>("1x7 ff").kind(),
        &ErrorKind::BadLength(-1)
    );
}

#[test]
fn a_list_can_run_to_the_end_of_a_buffer() {
    #[derive(Debug, PartialEq, Pack, Unpack)]
    struct Rest(
        #[dss(nested = Bytes, count = rest)] Vec<u8>,
        #[dss(count = rest)] Vec<u8>,
    );

    #[derive(Debug, PartialEq, Pack, Unpack)]
    struct Endless(#[dss(count = rest)] Vec<()>);

    pinned(
        &Rest(vec![], vec![1, 2]),
        "1x20 00000000 1x12 01 1x12 02",
        "1x27 00 1x12 01 1x12 02",
    );
    survives(&Rest((0..40).collect(), vec![]));
    assert!(
        unpack_error::<Endless>("00")
            .to_string()
            .contains("cannot repeat to the end")
    );
}

#[test]
fn list_rules_apply_to_maps_and_inside_options() {
    #[derive(Debug, PartialEq, Pack, Unpack)]
    struct Lists(
        #[dss(count = u8)] BTreeMap<u8, u8>,
        #[dss(count = u8, each)] Option<Vec<u8>>,
    );

    pinned_alike(
        &Lists([(1, 2)].into(), Some(vec![3, 4])),
        "1x12 01 1x12 01 1x12 02  1x7 01 1x12 02 1x12 03 1x12 04",
    );
    pinned_alike(&Lists([].into(), None), "1x12 00 1x7 00");
}

#[test]
fn the_count_follows_a_filter() {
    #[derive(Debug, PartialEq, Pack, Unpack)]
    struct Even(#[dss(count = u8, filter = |n| n % 2 == 0)] Vec<u8>);

    packs_to(Pmix, &Even(vec![1, 2, 3, 4]), "1x12 02 2x12 0204");
    packs_to(Opal, &Even(vec![1, 3]), "1x12 00");
    survives(&Even(vec![2, 4]));
}

#[cfg(feature = "opal")]
#[test]
fn global_only_leaves_out_local_attributes() {
    #[derive(Debug, PartialEq, Pack, Unpack)]
    #[dss(id = 150)]
    struct Tagged {
        #[dss(global_only)]
        attributes: Attributes,
    }

    let mut attributes = Attributes::new();
    attributes.set(AttributeKey(1), 5u8, Local);
    attributes.set(AttributeKey(2), 6u8, Global);
    let mut tagged = Tagged { attributes };
    let wire = "1x150 t101 t9 00000001 t117 t13 0002 t21 t12 0c t12 06";
    packs_to(Opal, &tagged, wire);
    tagged.attributes.remove(AttributeKey(1));
    packs_to(Opal, &tagged, wire);
    survives_in(Opal, &tagged);
}
