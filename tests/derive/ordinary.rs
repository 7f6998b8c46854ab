//! Declarations that serde takes, and that mean what they do in Rust.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};

#[cfg(feature = "dynamic")]
use opal_dss::dynamic::{Type, Value};
use opal_dss::{Error, Mode, Opal, Pack, Reader, Unpack, from_slice, to_vec};

use crate::support::*;

#[test]
fn a_discriminant_has_the_type_that_repr_names() {
    const SHIFT: u32 = 3;

    #[derive(Clone, Copy, Debug, PartialEq, Pack, Unpack)]
    #[repr(u8)]
    #[dss(discriminant = u8, framing = bare)]
    enum Command {
        Query = b'Q',
        Next,
        Shifted = 1 << SHIFT,
        Half = !0 >> 1,
        All = !0,
        #[dss(id = b'X')]
        Exit = 0,
    }

    use Command::*;
    for command in [Query, Next, Shifted, Half, All] {
        pinned_alike(&command, &format!("{:02x}", command as u8));
    }
    pinned_alike(&Exit, "58");
}

/// The compile error for `All = !0` alone offers this.
#[test]
fn an_id_keeps_the_number_that_a_wider_type_gives() {
    #[derive(Debug, PartialEq, Pack, Unpack)]
    #[repr(u8)]
    enum Target {
        #[dss(id = !0)]
        All = !0,
    }

    pinned(&Target::All, "1x9 ffffffff", "1x9 01");
}

#[test]
fn the_fields_of_a_packed_struct_are_copied() {
    macro_rules! declare {
        ($name:ident, $repr:meta) => {
            mod $name {
                use super::*;

                #[derive(Clone, Copy, Debug, PartialEq, Pack, Unpack)]
                #[$repr]
                #[dss(view)]
                pub(super) struct Header {
                    kind: u8,
                    #[dss(when = *kind == 1, as = u16)]
                    length: u32,
                    #[dss(skip)]
                    local: u64,
                }

                #[derive(Clone, Copy, Debug, PartialEq, Pack, Unpack)]
                #[$repr]
                #[dss(id = 150, columns)]
                pub(super) struct Point(u8, #[dss(bits = u32)] i32, u64);

                #[derive(Clone, Copy, Debug, PartialEq, Pack, Unpack)]
                #[$repr]
                #[dss(id = 151)]
                pub(super) struct Newtype<T: Copy>(T);

                type Lists = ([Newtype<Point>; 2], [Newtype<usize>; 2]);

                pub(super) fn sample() -> (Header, Lists) {
                    let header = Header {
                        kind: 1,
                        length: 2,
                        local: 0,
                    };
                    (header, ([Newtype(Point(1, -2, 3)); 2], [Newtype(4); 2]))
                }
            }
        };
    }
    declare!(packed, repr(C, packed));
    declare!(aligned, repr(C));

    packs_like(&packed::sample(), &aligned::sample());
    survives(&packed::sample());
    survives_as_view(&packed::sample().0);
}

#[test]
fn a_static_cow_is_unpacked_as_an_owned_one() {
    #[derive(Clone, Debug, PartialEq, Pack, Unpack)]
    #[dss(view)]
    struct Name(Cow<'static, str>);

    #[derive(Debug, PartialEq, Pack, Unpack)]
    #[dss(view)]
    struct Queue {
        name: Name,
        #[dss(none = Cow::Borrowed(""))]
        owner: Option<Cow<'static, str>>,
        #[dss(nullable)]
        folder: Option<std::borrow::Cow<'static, str>>,
        #[dss(count = u8)]
        labels: BTreeMap<Cow<'static, str>, Vec<Cow<'static, str>>>,
    }

    let queue = Queue {
        name: Name("batch".into()),
        owner: None,
        folder: Some("/".into()),
        labels: [("a".into(), vec!["b".into()])].into(),
    };
    packs_like(&queue, &("batch", "", "/", 1u8, "a", vec!["b"]));
    survives(&queue);
    survives_as_view(&queue);
    survives(&vec![Name("a".into()), Name("b".into())]);
}

#[test]
#[deny(warnings)]
fn what_the_type_allows_its_impls_and_its_view_allow() {
    #[deprecated]
    #[derive(Pack, Unpack)]
    #[dss(view)]
    struct Old(u8);

    #[derive(Pack, Unpack)]
    #[dss(view)]
    #[expect(non_camel_case_types, reason = "these are the names in C")]
    enum message_t {
        #[allow(non_snake_case)]
        report {
            Has: u8,
            #[allow(deprecated)]
            #[dss(when = *Has == 1)]
            old: Option<Old>,
        },
    }

    packs_like(&message_t::report { Has: 0, old: None }, &(0, 0u8));
}

#[test]
fn a_cast_in_a_count_never_changes_it() {
    #[derive(Debug, PartialEq, Pack, Unpack)]
    #[dss(framing = bare)]
    struct Packet {
        small: u8,
        signed: i8,
        #[dss(count_from = small as u16 + signed as usize)]
        data: Vec<u8>,
    }

    let packet = |small, signed| Packet {
        small,
        signed,
        data: vec![7; 2],
    };
    pinned_alike(&packet(1, 1), "01 01 0707");
    let is_cast = |error: Error| error.to_string().contains("the type that it is cast to");
    assert!(is_cast(pack_error(&packet(3, -1))));
    assert!(is_cast(unpack_error::<Packet>("03 ff 0707")));
}

#[test]
fn a_mask_of_the_sign_bit_has_one_bit() {
    #[derive(Debug, PartialEq, Pack, Unpack)]
    struct Flag(#[dss(mask = i8::MIN)] i8);

    assert_eq!(recast::<Flag, _>(Opal, Mode::Plain, &1i8), Flag(i8::MIN));
}

#[cfg(feature = "dynamic")]
#[test]
fn a_type_named_byte_is_not_the_built_in_one() {
    #[derive(Pack, Unpack)]
    struct Byte {
        bits: u8,
    }

    let node = Type::of::<Vec<Byte>>().unpack(&mut Reader::plain(&to_vec(&0).unwrap()));
    assert_eq!(node.unwrap().value, Value::List(Vec::new()));
}

#[test]
fn a_recursive_type_with_generic_keys_has_a_view() {
    #[derive(Clone, Debug, PartialEq, Pack, Unpack)]
    #[dss(view)]
    struct Trie<K: Ord> {
        below: BTreeMap<K, Trie<K>>,
        ends: BTreeSet<K>,
    }

    let leaf = Trie {
        below: BTreeMap::new(),
        ends: [1u8].into(),
    };
    let bytes = to_vec(&Trie {
        below: [(2, leaf)].into(),
        ends: BTreeSet::new(),
    })
    .unwrap();
    let view: TrieView<u8> = from_slice(&bytes).unwrap();
    assert_eq!(
        view.below.iter().map(|(key, _)| key).collect::<Vec<_>>(),
        [2]
    );
}
