//! Sealed buffers one after another, with the end torn off or the middle damaged.

use std::io::BufReader;

use opal_dss::seal::{self, Journal, JournalError, OpenError};
use opal_dss::{Buffer, Mode, Opal, Pmix};

fn entries() -> Vec<Buffer> {
    let contents: [&[u8]; 4] = [b"first", b"", b"ends in zeros\0\0\0", &[7; 70]];
    Vec::from(contents.map(|bytes| Buffer::from_bytes(Opal, Mode::Described, bytes.to_vec())))
}

/// Each entry in each form.
fn forms() -> [Vec<Vec<u8>>; 2] {
    let line = |entry: &Buffer| (seal::to_text(entry) + "\n").into();
    [
        entries().iter().map(seal::to_bytes).collect(),
        entries().iter().map(line).collect(),
    ]
}

fn read(file: &[u8]) -> (Vec<Buffer>, Option<JournalError>) {
    let (mut entries, mut errors) = (Vec::new(), Vec::new());
    for entry in Journal::new(Opal, BufReader::with_capacity(3, file)) {
        entry.map_or_else(|error| errors.push(error), |entry| entries.push(entry));
    }
    assert!(errors.len() <= 1);
    (entries, errors.pop())
}

/// Each byte of the file, with the number and the offset of its entry.
fn places(sealed: &[Vec<u8>]) -> impl Iterator<Item = (usize, usize, u64)> {
    (0..sealed.len()).flat_map(|index| {
        let start = sealed[..index].concat().len();
        (start..start + sealed[index].len()).map(move |at| (at, index, start as u64))
    })
}

#[test]
fn a_file_that_is_cut_at_any_byte_is_torn() {
    for sealed in forms() {
        let file = sealed.concat();
        assert!(matches!(read(&file), (all, None) if all == entries()));
        for (cut, index, start) in places(&sealed) {
            for zeros in [0, 1, 4096] {
                let (whole, error) = read(&[&file[..cut], &vec![0; zeros]].concat());
                assert!(whole.len() >= index && whole == entries()[..whole.len()]);
                match error {
                    // The zeros may happen to complete an entry.
                    Some(JournalError::Torn { offset }) => {
                        assert_eq!(offset as usize, sealed[..whole.len()].concat().len())
                    }
                    // A line is whole without its line end.
                    None if whole.len() > index => {
                        assert!(matches!((file[cut], zeros), (b'\n', 0) | (0, 1)))
                    }
                    None => assert_eq!((cut as u64, zeros), (start, 0)),
                    Some(error) => panic!("cut at {cut}, with {zeros} zeros: {error}"),
                }
            }
        }
    }
}

#[test]
fn an_altered_byte_is_never_taken_for_a_torn_end() {
    for sealed in forms() {
        for (at, index, start) in places(&sealed) {
            let mut file = sealed.concat();
            file[at] ^= 0x10;
            let (whole, error) = read(&file);
            assert_eq!(whole, entries()[..index]);
            assert!(
                matches!(error, Some(JournalError::Refused { offset, .. }) if offset == start),
                "at {at}: {error:?}"
            );
        }
    }
}

#[test]
fn an_entry_after_a_torn_one_is_not_given_up() {
    for sealed in forms() {
        for cut in 1..sealed[3].len() - 1 {
            let (whole, error) = read(&[&sealed[3][..cut], &sealed[1]].concat());
            assert!(
                matches!(error, Some(JournalError::Refused { offset: 0, .. })),
                "cut at {cut}: {whole:?}, {error:?}"
            );
        }
    }
}

#[test]
fn another_dialect_is_named() {
    let error = Journal::new(Pmix, &forms()[0].concat()[..])
        .next()
        .unwrap()
        .unwrap_err();
    assert!(matches!(
        error,
        JournalError::Refused {
            offset: 0,
            cause: OpenError::WrongDialect { found: "opal", .. }
        }
    ));
}
