//! The sealed form. The golden files were made from its specification, and never change.

use opal_dss::seal::{self, OpenError};
use opal_dss::{Buffer, Dialect, Mode, Opal, Pmix};

use crate::api::support::*;

fn golden<D: Dialect>(mode: Mode, extension: &str) -> Vec<u8> {
    std::fs::read(format!(
        "{}/tests/data/golden/{}-{mode}.{extension}",
        env!("CARGO_MANIFEST_DIR"),
        D::NAME
    ))
    .unwrap()
}

fn pinned<D: Dialect>(dialect: D, mode: Mode) {
    let mut buffer = Buffer::new(dialect, mode);
    buffer.pack(&("state", 300u32)).unwrap();
    let (binary, text) = (golden::<D>(mode, "dss"), golden::<D>(mode, "txt"));
    assert_eq!(seal::to_bytes(&buffer), binary);
    assert_eq!(seal::to_text(&buffer).as_bytes(), text.trim_ascii_end());
    for sealed in [binary, text] {
        let mut opened = seal::open(dialect, &sealed).unwrap();
        assert!(seal::is_sealed(&sealed) && !seal::is_sealed(buffer.as_bytes()));
        assert_eq!(
            (opened.mode(), opened.unpack()),
            (mode, Ok(("state", 300u32)))
        );
    }
}

#[test]
fn both_forms_match_the_golden_files() {
    for mode in MODES {
        pinned(Opal, mode);
        pinned(Pmix, mode);
    }
}

/// Their lengths end the text form in each of its three ways.
fn samples() -> impl Iterator<Item = Buffer> {
    (0..4).map(|len| Buffer::from_bytes(Opal, Mode::Plain, vec![0xa5; len]))
}

#[test]
fn every_cut_is_reported_as_one() {
    for buffer in samples() {
        let (binary, text) = (seal::to_bytes(&buffer), seal::to_text(&buffer));
        for len in 0..binary.len() {
            let expected = if len < 24 { 24 } else { binary.len() as u64 };
            assert_eq!(
                seal::open(Opal, &binary[..len]),
                Err(OpenError::Cut {
                    expected,
                    found: len as u64
                })
            );
        }
        for len in 0..text.len() {
            assert!(
                matches!(seal::open(Opal, &text[..len]), Err(OpenError::Cut { .. })),
                "{}",
                &text[..len]
            );
        }
    }
}

#[test]
fn every_altered_byte_is_refused_with_the_part_that_it_is_in() {
    let whole = golden::<Opal>(Mode::Plain, "dss");
    for (at, change) in (0..whole.len()).flat_map(|at| (1..=255).map(move |change| (at, change))) {
        let mut altered = whole.clone();
        altered[at] ^= change;
        let cause = match at {
            0..8 => OpenError::NotSealed,
            8..24 => OpenError::AlteredHeader,
            _ => OpenError::AlteredContents,
        };
        assert_eq!(seal::open(Opal, altered), Err(cause));
    }
}

#[test]
fn every_altered_character_is_refused_as_altered() {
    for whole in samples().map(|buffer| seal::to_text(&buffer).into_bytes()) {
        for (at, character) in
            (0..whole.len()).flat_map(|at| (b'!'..=b'~').map(move |character| (at, character)))
        {
            let altered = [&whole[..at], &[character], &whole[at + 1..]].concat();
            let is_right = match seal::open(Opal, &altered) {
                Ok(_) => altered == whole,
                Err(OpenError::NotSealed) => at < 15,
                Err(OpenError::AlteredHeader) => (14..36).contains(&at),
                Err(OpenError::AlteredContents) => at >= 36,
                Err(OpenError::BadText(offset)) => offset + 4 == at,
                Err(_) => false,
            };
            assert!(
                is_right,
                "{}: {:?}",
                altered.escape_ascii(),
                seal::open(Opal, &altered)
            );
        }
    }
}

#[test]
fn only_white_space_may_surround_it() {
    for buffer in samples() {
        let (binary, text) = (seal::to_bytes(&buffer), seal::to_text(&buffer));
        assert_eq!(seal::open(Opal, format!("\u{feff} {text}\r\n")), Ok(buffer));
        assert_eq!(
            seal::open(Opal, [&binary[..], b"\n"].concat()),
            Err(OpenError::TrailingBytes(1))
        );
        for extra in ["A", "AA", "=", "\nA"] {
            let error = seal::open(Opal, format!("{text}{extra}")).unwrap_err();
            assert!(
                matches!(error, OpenError::TrailingBytes(_) | OpenError::BadText(_)),
                "{error}"
            );
        }
    }
}

#[test]
fn another_dialect_or_a_later_format_is_named() {
    let wrong = OpenError::WrongDialect {
        expected: "opal",
        found: "pmix",
    };
    assert_eq!(
        seal::open(Opal, golden::<Pmix>(Mode::Plain, "dss")),
        Err(wrong)
    );

    let with = |at: usize, field: &[u8]| {
        let mut sealed = golden::<Opal>(Mode::Plain, "dss");
        sealed[at..at + field.len()].copy_from_slice(field);
        let checksum = crc32fast::hash(&sealed[..20]);
        sealed[20..24].copy_from_slice(&checksum.to_be_bytes());
        seal::open(Opal, sealed).unwrap_err()
    };
    for (at, what) in [(9, "format version"), (10, "dialect"), (11, "mode")] {
        assert_eq!(with(at, &[9]), OpenError::Unsupported { what, number: 9 });
    }
    assert!(matches!(
        with(12, &[0xff; 8]),
        OpenError::Cut {
            expected: u64::MAX,
            ..
        }
    ));
}

#[test]
fn only_unread_bytes_are_sealed() {
    let mut buffer = Buffer::plain();
    buffer.pack(&(1u8, 2u8)).unwrap();
    buffer.unpack::<u8>().unwrap();
    assert_eq!(
        seal::open(Opal, seal::to_bytes(&buffer))
            .unwrap()
            .as_bytes(),
        hex("00000001 02")
    );
}
