//! Which changes pass, and what is said of the others. `tests/declarations` holds random ones to the truth.

use std::collections::{BTreeMap, BTreeSet, HashMap, VecDeque};

use opal_dss::{Opal, Pmix, Tail, Text, UnknownFields, UnknownVariant, testing};

use crate::schemas::file_of;

/// Declares the modules `old` and `new`, each with a type `M`.
macro_rules! versions {
    ({ $($old:item)* } { $($new:item)* }) => {
        #[allow(unused_imports)]
        mod old { use super::*; $(#[derive(Debug, opal_dss::Pack, opal_dss::Unpack)] $old)* }
        #[allow(unused_imports)]
        mod new { use super::*; $(#[derive(Debug, opal_dss::Pack, opal_dss::Unpack)] $new)* }
    };
}

macro_rules! passes {
    ($($name:ident: $old:tt $new:tt)*) => {$(
        #[allow(unreachable_pub)]
        mod $name {
            use super::*;
            versions!($old $new);

            #[test]
            fn passes() {
                testing::check_upgrade::<old::M, new::M, _>(Opal);
                testing::check_upgrade::<old::M, new::M, _>(Pmix);
            }
        }
    )*};
}

macro_rules! breaks {
    ($($name:ident: $old:tt $new:tt => $expected:literal;)*) => {$(
        #[allow(unreachable_pub)]
        mod $name {
            use super::*;
            versions!($old $new);

            #[test]
            fn breaks() {
                let (old, new) = (file_of::<old::M, _>(Opal), file_of::<new::M, _>(Opal));
                let found = Vec::from_iter(old.compare(&new).breaks.iter().map(ToString::to_string));
                assert_eq!(found.join("\n"), $expected);
                assert!(!new.compare(&old).is_compatible());
            }
        }
    )*};
}

passes! {
    renames:
        { pub struct M { a: u8, #[dss(when = *a > 0)] b: Option<E> } pub enum E { X, Y(u8) } }
        { pub struct M { c: u8, #[dss(when = *c > 0x0)] d: Option<F> } pub enum F { P, Q { n: u8 } } }
    newtypes:
        { pub struct M { a: u8, #[dss(when = *a > 0)] b: Vec<u32>, c: (u8, u8), d: u8 } }
        { pub struct M { a: A, #[dss(when = a.0 > 0)] b: Vec<B>, c: C, d: D }
          pub struct A(u8); pub struct B(u32); pub struct C { x: u8, y: u8 } pub struct D { only: u8 } }
    containers:
        { pub struct M { a: Vec<u8>, b: BTreeMap<u8, String>, c: Option<u16>, d: u16 } }
        { pub struct M { #[dss(count = i32)] a: VecDeque<u8>, b: HashMap<u8, Box<str>>, #[dss(flag = i8)] c: Option<Box<u16>>, #[dss(as = u16)] d: u64 } }
    added_field:
        { #[dss(extensible)] pub struct M { a: u8, #[dss(unknown)] rest: UnknownFields } }
        { #[dss(extensible, discard_unknown)] pub struct M { a: u8, #[dss(default = 3)] b: u8 } }
    added_field_of_a_map_s_value:
        { pub struct M(BTreeMap<u8, K>); #[derive(PartialEq, Eq, PartialOrd, Ord)] #[dss(extensible, discard_unknown)] pub struct K { a: u8 } }
        { pub struct M(BTreeMap<u8, K>); #[derive(PartialEq, Eq, PartialOrd, Ord)] #[dss(extensible, discard_unknown)] pub struct K { a: u8, #[dss(default)] b: u8 } }
    added_variant:
        { #[dss(extensible, discard_unknown)] pub enum M { A, #[dss(unknown)] U(UnknownVariant) } }
        { #[dss(extensible, discard_unknown)] pub enum M { A, B(u8), #[dss(unknown)] U(UnknownVariant) } }
    variant_that_was_other:
        { pub enum M { A, #[dss(unknown)] Other(i32) } }
        { pub enum M { A, B, #[dss(unknown)] Other(i32) } }
    recursive:
        { pub struct M(Vec<M>); }
        { pub struct M { children: VecDeque<Box<M>> } }
    count_by_hand:
        { pub struct M { n: u8, at: u16, #[dss(count_from = n)] list: Vec<u8> } }
        { pub struct M { at: u16, #[dss(count = u8, count_before = at)] list: Vec<u8> } }
}

breaks! {
    swap: { pub struct M { min: u8, max: u8 } } { pub struct M { max: u8, min: u8 } }
        => "m.max (both ways): was field 2, is field 1\nm.min (both ways): was field 1, is field 2";
    none: { pub struct M { #[dss(none = -1)] a: Option<i32> } } { pub struct M { #[dss(none = 0)] a: Option<i32> } }
        => "m.a (both ways): `none` was -1, is 0";
    condition: { pub struct M { a: u8, #[dss(when = *a > 0)] b: u8 } } { pub struct M { a: u8, #[dss(when = *a > 1)] b: u8 } }
        => "m.b (both ways): the condition was `*a > 0`, is `*a > 1`";
    operand: { pub struct M { a: u8, b: u8, #[dss(count_from = a)] c: Vec<u8> } } { pub struct M { a: u8, b: u8, #[dss(count_from = b)] c: Vec<u8> } }
        => "m.c (both ways): the count was `a`, is `b`";
    inserted_variant: { pub enum M { Run, Kill } } { pub enum M { Run, Pause, Kill } }
        => "m.kill (both ways): its id was 1, is 2";
    added_variant_with_no_home: { pub enum M { Run } } { pub enum M { Run, Kill } }
        => "m.kill (new to old): the variant is new, and the other version has no `unknown` variant that can hold it";
    tail_that_takes_too_much:
        { pub struct M(E, u8); pub enum E { #[dss(unknown)] Other(i32, Tail) } }
        { pub struct M(E, u8); pub enum E { A(u8), #[dss(unknown)] Other(i32, Tail) } }
        => "m.0.a (new to old): the variant is new, and the other version has no `unknown` variant that can hold it";
    five_levels_down:
        { pub struct M { a: Vec<A> } pub enum A { B(B) } pub struct B { c: Option<C>, z: u8 } #[dss(id = 150)] pub struct C { d: (u8, u32) } }
        { pub struct M { a: Vec<A> } pub enum A { B(B) } pub struct B { c: Option<C>, z: u8 } #[dss(id = 150)] pub struct C { d: (u8, u64) } }
        => "m.a[].b.c.d.1 (both ways): was uint32, is uint64";
    exact: { pub struct M(#[dss(exact)] f64); } { pub struct M(u64); } => "m (both ways): was exact_double, is uint64";
    type_id: { #[dss(id = 150)] pub struct M(u8); } { #[dss(id = 151)] pub struct M(u8); } => "m (both ways): the type id was 150, is 151";
    framing: { pub struct M(u8, #[dss(framing = bare)] u8); } { pub struct M(u8, u8); } => "m.1 (both ways): the framing was bare, is call";
    extensible: { pub enum M { A(u8) } } { #[dss(extensible, discard_unknown)] pub enum M { A(u8) } }
        => "m (both ways): `extensible` was off, is on";
    no_default: { #[dss(extensible, discard_unknown)] pub struct M { a: u8 } } { #[dss(extensible, discard_unknown)] pub struct M { a: u8, b: u8 } }
        => "m.b (old to new): the field is new, and has no default";
    added_field_of_a_key:
        { pub struct M(BTreeMap<K, u8>); #[derive(PartialEq, Eq, PartialOrd, Ord)] #[dss(extensible, discard_unknown)] pub struct K { a: u8 } }
        { pub struct M(BTreeMap<K, u8>); #[derive(PartialEq, Eq, PartialOrd, Ord)] #[dss(extensible, discard_unknown)] pub struct K { a: u8, #[dss(default)] b: u8 } }
        => "m[].0.b (new to old): the field is new, and two keys that differ only in it would be read as one";
    inside_a_record_s_newtype: { #[dss(id = 150)] pub struct M(Vec<u8>); } { #[dss(id = 150)] pub struct M(Vec<i8>); }
        => "m[] (both ways): was uint8, is int8";
    set: { pub struct M(Vec<u8>); } { pub struct M(BTreeSet<u8>); } => "m (old to new): only one version lets its keys repeat";
    text: { pub struct M(String); } { pub struct M(Text); } => "m (new to old): was string, is c_string_or_null";
    narrower: { pub struct M(u16); } { pub struct M(#[dss(as = u16)] u8); } => "m (both ways): the conversion was none, is from `u8`";
    standard: { pub struct M(u32); } { pub struct M(char); } => "m (both ways): the conversion was none, is from `char`";
    mask: { pub struct M(#[dss(mask = 3)] u8); } { pub struct M(#[dss(mask = 7)] u8); } => "m (both ways): the conversion was the mask 0x3, is the mask 0x7";
    check: { pub struct M(u8); } { pub struct M(#[dss(check = |_| Ok(()))] u8); } => "m (old to new): the check `|_| Ok(())` is new";
    run: { pub struct M(Vec<u8>); } { pub struct M(Vec<N>); pub struct N { only: u8 } }
        => "m (both ways): the layout was one run, is element by element";
    serde: { pub struct M(#[dss(serde)] u8); } { pub struct M(#[dss(serde)] u8); }
        => "m (both ways): it is packed by hand or by serde, so it cannot be compared";
}
