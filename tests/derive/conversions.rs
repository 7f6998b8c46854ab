//! `as`, `bits`, `mask`, `exact`, `with` and `check`.

use std::net::Ipv4Addr;

use opal_dss::{Buffer, Error, ErrorKind, Opal, Pack, Pmix, Result, Unpack};

use crate::support::*;

#[derive(Debug, Default, PartialEq, Pack, Unpack)]
struct Numbers {
    #[dss(as = u8)]
    slots: usize,
    #[dss(bits = u8)]
    nice: i8,
    #[dss(as = i8)]
    ranks: Option<Vec<u64>>,
}

#[test]
fn conversions_reach_into_options_and_vectors() {
    pinned(
        &Numbers {
            slots: 255,
            nice: -1,
            ranks: Some(vec![1, 127]),
        },
        "1x12 ff 1x12 ff 1x7 01 1x9 00000002 2x7 017f",
        "1x12 ff 1x12 ff 1x7 01 1x9 04 2x7 017f",
    );
}

#[test]
fn a_number_that_does_not_fit_is_an_error_both_ways() {
    let error = pack_error(&Numbers {
        slots: 256,
        ..Numbers::default()
    });
    assert_eq!(
        error.kind(),
        &ErrorKind::OutOfRange {
            value: 256,
            target: "u8"
        }
    );
    let error = pack_error(&Numbers {
        ranks: Some(vec![1, 128]),
        ..Numbers::default()
    });
    assert_eq!(error.path(), "numbers.ranks[1]");
    let error = unpack_error::<Numbers>("1x12 00 1x12 00 1x7 01 1x9 00000002 2x7 01ff");
    assert_eq!(
        error.kind(),
        &ErrorKind::OutOfRange {
            value: -1,
            target: "u64"
        }
    );
    assert_eq!(error.path(), "numbers.ranks[1]");
}

#[test]
fn masks_apply_both_ways() {
    #[derive(Debug, PartialEq, Pack, Unpack)]
    struct Flags(
        #[dss(mask = 0x0c)] u8,
        #[dss(mask = 0x04)] u8,
        #[dss(mask = i8::MIN)] i8,
    );

    packs_to(Opal, &Flags(0xff, 0xfb, -1), "1x12 0c 1x12 00 1x7 80");
    assert_eq!(
        unpacked::<Flags>("1x12 f7 1x12 01 1x7 80"),
        Flags(4, 4, i8::MIN)
    );
    survives(&Flags(8, 4, 0));
}

#[derive(Debug, PartialEq, Pack, Unpack)]
struct Exact {
    #[dss(exact)]
    single: f32,
    #[dss(exact)]
    doubles: Vec<f64>,
}

#[test]
fn an_exact_float_is_its_bits_in_an_ordinary_integer() {
    pinned(
        &Exact {
            single: 1.5,
            doubles: vec![f64::from_bits(1)],
        },
        "1x14 3fc00000 1x9 00000001 1x15 0000000000000001",
        "1x14 808080fe03 1x9 02 1x15 01",
    );
}

#[test]
fn an_exact_float_loses_nothing() {
    let nan_with_payload = f64::from_bits(0xfff8_0000_dead_beef);
    let doubles = vec![
        1e-300,
        0.1 + 0.2,
        -0.0,
        f64::MAX,
        f64::NEG_INFINITY,
        nan_with_payload,
    ];
    let sent = Exact {
        single: f32::MIN_POSITIVE,
        doubles,
    };
    let bits = |exact: &Exact| {
        (
            exact.single.to_bits(),
            exact
                .doubles
                .iter()
                .map(|x| x.to_bits())
                .collect::<Vec<_>>(),
        )
    };
    for mode in MODES {
        assert_eq!(bits(&recast(Opal, mode, &sent)), bits(&sent));
        assert_eq!(bits(&recast(Pmix, mode, &sent)), bits(&sent));
    }
}

mod address {
    use super::*;

    pub(super) fn to_wire(address: &Ipv4Addr) -> Result<[u8; 4]> {
        from_wire(address.octets()).map(|address| address.octets())
    }

    pub(super) fn from_wire(octets: [u8; 4]) -> Result<Ipv4Addr> {
        if octets == [0; 4] {
            Err(Error::invalid("no address"))
        } else {
            Ok(octets.into())
        }
    }
}

#[test]
fn with_uses_the_users_functions_and_locates_their_errors() {
    #[derive(Debug, PartialEq, Pack, Unpack)]
    struct Peer {
        port: u8,
        #[dss(as = [u8; 4], with = address)]
        address: Ipv4Addr,
    }

    pinned_alike(
        &Peer {
            port: 1,
            address: Ipv4Addr::LOCALHOST,
        },
        "1x12 01 4x12 7f000001",
    );
    assert_eq!(
        pack_error(&Peer {
            port: 1,
            address: Ipv4Addr::UNSPECIFIED
        })
        .path(),
        "peer.address"
    );
    assert_eq!(
        unpack_error::<Peer>("1x12 01 4x12 00000000").to_string(),
        "peer.address: no address, at byte 5"
    );
}

fn odd(number: &u8) -> Result<()> {
    if number % 2 == 1 {
        Ok(())
    } else {
        Err(Error::invalid("even"))
    }
}

#[test]
fn checks_run_before_packing_and_after_unpacking() {
    #[derive(Debug, PartialEq, Pack, Unpack)]
    #[dss(check = |pair| odd(&(pair.a + pair.b)))]
    struct Pair {
        #[dss(check = odd)]
        a: u8,
        b: u8,
    }

    survives(&Pair { a: 1, b: 2 });
    assert_eq!(pack_error(&Pair { a: 2, b: 1 }).path(), "pair.a");
    assert_eq!(pack_error(&Pair { a: 1, b: 1 }).path(), "pair");
    assert_eq!(unpack_error::<Pair>("1x12 02 1x12 01").path(), "pair.a");
    assert_eq!(unpack_error::<Pair>("1x12 01 1x12 01").path(), "pair");
}

#[test]
fn a_newtypes_check_runs_on_every_value_of_a_run() {
    #[derive(Debug, PartialEq, Pack, Unpack)]
    #[dss(check = |number| odd(&number.0))]
    struct Odd(u8);

    survives(&vec![Odd(1), Odd(3)]);
    assert_eq!(pack_error(&vec![Odd(1), Odd(2)]).path(), "[1]");
    assert_eq!(
        Buffer::plain()
            .pack_iter([Odd(1), Odd(2)])
            .unwrap_err()
            .path(),
        "uint8[1]"
    );
    let error = unpack_error::<Vec<Odd>>("1x9 00000002 2x12 0102");
    assert_eq!(error.to_string(), "[1]: even, at byte 13");
}

#[test]
fn text_with_max_len_fits_its_array() {
    use opal_dss::{Text, from_slice, to_vec};

    const MOST: usize = 3;

    #[derive(Debug, PartialEq, Pack, Unpack)]
    #[dss(view)]
    struct Host {
        #[dss(max_len = MOST)]
        name: Text,
    }

    let fitting = Host { name: "abc".into() };
    packs_like(&fitting, &"abc");
    survives(&fitting);
    survives_as_view(&fitting);
    for (name, kind) in [
        ("abcd".into(), ErrorKind::TextTooLong { len: 4, max: 3 }),
        (Text::NULL, ErrorKind::NullString),
    ] {
        let bytes = to_vec(&name).unwrap();
        for error in [
            pack_error(&Host { name }),
            from_slice::<Host>(&bytes).unwrap_err(),
            from_slice::<HostView>(&bytes).unwrap_err(),
        ] {
            assert_eq!((error.kind(), &*error.path()), (&kind, "host.name"));
        }
    }
}
