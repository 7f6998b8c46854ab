//! Conditions and counts, as a loaded schema evaluates them. The Rust compiler says what they mean.

use opal_dss::{Buffer, Opal, Pack, Size, Text, Unpack};

use crate::schemas::{file_of, loaded_agrees};

#[derive(Clone, Pack, Unpack)]
struct Rank(u32);

#[derive(Clone, Pack, Unpack)]
struct Header {
    kind: u8,
    rank: Rank,
}

/// Declares a `Case` with the operands and one more field.
macro_rules! declare {
    ($($last:tt)*) => {
        #[derive(Pack, Unpack)]
        struct Case { $($last)* }
    };
}

macro_rules! with_operands {
    ($small:ident $signed:ident $wide:ident $flag:ident $name:ident $text:ident $list:ident $option:ident $reserved:ident
     $masked:ident $cast:ident $load:ident $size:ident $header:ident; $($kind:ident($expression:expr);)*) => {$({
        with_operands!(@$kind $expression; $small: u8, $signed: i16, $wide: u64, $flag: bool, $name: String, $text: Text,
            $list: Vec<u8>, $option: Option<u8>, #[dss(none = -1)] $reserved: Option<i8>, #[dss(mask = 6)] $masked: u8,
            #[dss(bits = u8)] $cast: i8, $load: f32, $size: Size, $header: Header,);
        let mut lengths = std::collections::BTreeSet::new();
        for n in 0..12u8 {
            let case = |len| Case {
                $small: n, $signed: 5 - i16::from(n), $wide: u64::MAX >> (5 * n), $flag: n % 2 == 0, $name: "ab".repeat(n.into()),
                $text: if n % 3 == 0 { Text::NULL } else { "x".into() }, $list: vec![0; usize::from(n % 3)],
                $option: (n % 4 == 1).then_some(0), $reserved: (n > 3).then_some(0), $masked: n, $cast: 3 - n as i8,
                $load: f32::from(n) / 10.0, $size: Size(n.into()), $header: Header { kind: n % 2, rank: Rank(n.into()) },
                last: vec![7; len],
            };
            // A false condition takes only an empty list, and a count only one length.
            let len = (0..200).rev().find(|len| opal_dss::to_vec(&case(*len)).is_ok()).unwrap();
            loaded_agrees(Opal, &case(len));
            lengths.insert(len);
        }
        assert!(lengths.len() > 1, "{} never changes", stringify!($expression));
    })*};
    (@when $expression:expr; $($fields:tt)*) => { declare!($($fields)* #[dss(when = $expression)] last: Vec<u8>) };
    (@count $expression:expr; $($fields:tt)*) => { declare!($($fields)* #[dss(count_from = $expression)] last: Vec<u8>) };
}

#[test]
fn a_loaded_rule_means_what_it_means_in_rust() {
    with_operands! {
        small signed wide flag name text list option reserved masked cast load size header;
        when(*small > 3 && *signed > -4 || *flag);
        when(!*flag);
        when(*small & 0b11 == 1 | 2);
        when(*small & !1 == 0x0a);
        when(!*small == 250u8);
        when(*wide == !0);
        when(*wide as u8 as i8 == -1 && *wide >> 40 != 0);
        when((*small << 6) >= 1 << 7);
        when(*signed % 2 == -1);
        when(-*signed * 2 + 1 > 4);
        when(*small != 0 && 12 / *small == 2);
        when(name.len() == 4 || name == "ab");
        when(name.is_empty() ^ text.is_null());
        when(!list.is_empty());
        when(option.is_some());
        when(reserved.is_none());
        when(*masked == 2);
        when(*cast < 0);
        when(*load <= 0.3);
        when(size.0 > 4);
        when(header.kind == 1 && header.rank.0 > 2);
        count(small * small + 1);
        count(size * 2);
        count((small + 5) % 4 * list.len());
        count(*masked as usize + name.len() / 2);
        count(*small >> 1);
    }
}

#[test]
fn rust_code_is_named_when_it_is_needed() {
    const LIMIT: u8 = 3;

    #[derive(Pack, Unpack)]
    enum Message {
        Plain(u8),
        Constant {
            n: u8,
            #[dss(when = *n > LIMIT)]
            more: Option<u8>,
        },
        Method {
            n: u8,
            #[dss(count_from = n.count_ones())]
            more: Vec<u8>,
        },
        Converted {
            #[dss(string)]
            n: u8,
            #[dss(when = *n > 1)]
            more: Option<u8>,
        },
        Serde {
            #[dss(serde)]
            more: u8,
        },
    }

    loaded_agrees(Opal, &Message::Plain(1));
    let loaded = file_of::<Message, _>(Opal).root::<Opal>().unwrap();
    for (message, expected) in [
        (
            Message::Constant { n: 1, more: None },
            "message.constant.more: `*n > LIMIT` is Rust code",
        ),
        (
            Message::Method { n: 0, more: vec![] },
            "message.method.more: `n.count_ones()` is Rust code",
        ),
        (
            Message::Converted { n: 0, more: None },
            "message.converted.more: `*n > 1` is Rust code",
        ),
        (
            Message::Serde { more: 0 },
            "message.serde.more: the field is packed by serde",
        ),
    ] {
        let mut buffer = Buffer::plain();
        buffer.pack(&message).unwrap();
        let error = loaded.unpack(&mut buffer.reader()).unwrap_err().to_string();
        assert!(error.starts_with(expected), "{error}");
    }
}
