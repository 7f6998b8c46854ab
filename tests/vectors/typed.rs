//! The vectors as Rust's own values.

use std::collections::BTreeSet;

use opal_dss::{Buffer, Coding, Mode, Opal, Pmix};

use crate::common::calls::{self, Typed};
use crate::common::cases::{self, Case};
use crate::common::prrte::from_calls;
use crate::common::types::prrte_types;
use crate::vectors::{empty, for_each_buffer};

/// `empty` gives a buffer with the coding and the settings that a case needs.
pub(crate) fn unpack_to_their_values<C: Coding>(
    empty: impl Fn(&Case, Mode) -> Buffer<C>,
    cases: Vec<Case>,
    typed: fn(&str) -> Typed<C>,
) {
    for_each_buffer(cases, |case, mode| {
        let written = case.loaded_into(empty(case, mode));
        let mut reader = written.reader();
        for call in &case.calls {
            (typed(&call.type_name).expect)(&mut reader, &call.values).unwrap();
        }
        assert!(reader.peek().unwrap_err().is_end());
    });
}

pub(crate) fn pack_to_their_bytes<C: Coding>(
    empty: impl Fn(&Case, Mode) -> Buffer<C>,
    cases: Vec<Case>,
    typed: fn(&str) -> Typed<C>,
) {
    for_each_buffer(cases, |case, mode| {
        let (mut built, mut copied) = (empty(case, mode), empty(case, mode));
        let written = case.loaded_into(empty(case, mode));
        let mut reader = written.reader();
        for call in &case.calls {
            let typed = typed(&call.type_name);
            (typed.pack)(&mut built, &call.values).unwrap();
            (typed.copy)(&mut reader, &mut copied).unwrap();
        }
        assert_eq!(built.as_bytes(), case.bytes(mode));
        assert_eq!(copied.as_bytes(), case.bytes(mode));
    });
}

#[test]
fn opal_vectors_unpack_to_their_values() {
    unpack_to_their_values(empty(Opal), cases::opal(), calls::opal);
}

#[test]
fn opal_values_pack_to_their_bytes() {
    pack_to_their_bytes(empty(Opal), cases::opal(), calls::opal);
}

#[test]
fn pmix_vectors_unpack_to_their_values() {
    unpack_to_their_values(
        empty(Pmix),
        [cases::pmix(), cases::prrte()].concat(),
        calls::pmix,
    );
}

#[test]
fn pmix_values_pack_to_their_bytes() {
    pack_to_their_bytes(
        empty(Pmix),
        [cases::pmix(), cases::prrte()].concat(),
        calls::pmix,
    );
}

#[test]
fn prrte_objects_match_their_values_and_bytes() {
    for_each_buffer(cases::prrte(), |case, mode| {
        macro_rules! check {
            ($($name:ident: $ty:ty,)*) => {
                match cases::prrte_type(case).as_str() {
                    $(stringify!($name) => {
                        let object: $ty = from_calls(&case.calls);
                        let mut buffer = Buffer::new(Pmix, mode);
                        buffer.pack(&object).unwrap();
                        assert_eq!(buffer.as_bytes(), case.bytes(mode));
                        assert_eq!(buffer.unpack::<$ty>().unwrap(), object);
                        buffer.finish().unwrap();
                    })*
                    other => panic!("no object is named `{other}`"),
                }
            };
        }
        prrte_types!(check);
    });
}

#[test]
fn the_vectors_hold_every_type() {
    let types = |cases: Vec<Case>| -> BTreeSet<String> {
        let calls = cases.into_iter().flat_map(|case| case.calls);
        calls.map(|call| call.type_name).collect()
    };
    assert_eq!(types(cases::opal()).len(), 47);
    assert_eq!(types([cases::pmix(), cases::pmix_6()].concat()).len(), 71);
}
