//! The cursor on every kind of store.

use alloc::boxed::Box;
use alloc::vec;
use alloc::vec::Vec;

use bytes::BytesMut;

use super::super::store::{Counter, Stage, Staged};
use super::*;
use crate::error::ErrorKind;

#[test]
fn every_kind_of_write_survives_growth() {
    for capacity in 0..2 * WINDOW {
        let mut vec = Vec::with_capacity(capacity);
        vec.push(9);
        let mut expected = vec![9];
        let mut cursor = Cursor::new(&mut vec);
        for n in 0..40u8 {
            cursor.put(&[n; 3]);
            cursor.put_front([n; 16], n.into());
            cursor.put_array([0, n]);
            expected.extend([n; 3]);
            expected.extend(&[n; 16][..n.min(16).into()]);
            expected.extend([0, n]);
        }
        assert_eq!(cursor.written().unwrap(), expected);
        cursor.commit();
        assert_eq!(vec, expected);
    }
}

/// Writes more than a stage holds, in small pieces and in long ones.
fn write_every_kind(store: &mut impl Store) {
    let mut cursor = Cursor::new(store);
    for round in 0..12 {
        let start = cursor.position();
        for n in 4..16 {
            cursor.put(&[n; 3]);
            cursor.put_array([0, n]);
            cursor.put_blocks::<4>(&[n; 16][..n.into()]);
            cursor.put_few(&[n; 16][..n.into()], |item| [1, item]);
            cursor.put_front([n; 16], n.into());
        }
        let end = cursor.position();
        match round {
            3 => cursor.put(&[3; 20_000]),
            5 | 6 => cursor.put_shared(&vec![round; LARGE].into()),
            _ => {}
        }
        cursor.put_array([7, 8]);
        let later = cursor.position() - start - 5;
        cursor.patch(later, [round; 4]);
        cursor.with_store(|store| store.move_to_front(start, 2));
        if round % 4 == 2 {
            cursor.truncate(end + 2);
        }
    }
    cursor.put_front([9; 16], 1);
    cursor.commit();
}

fn expected() -> Vec<u8> {
    let mut expected = Vec::new();
    write_every_kind(&mut expected);
    expected
}

#[test]
fn a_counter_counts_every_kind_of_write() {
    let mut counter = Counter::default();
    write_every_kind(&mut counter);
    assert_eq!(counter.len(), expected().len());
}

#[test]
fn a_slice_gets_the_bytes_or_is_outgrown() {
    let expected = expected();
    for room in (0..expected.len()).step_by(499).chain([3 * expected.len()]) {
        let (mut slice, mut stage) = (vec![0xee; room], Stage::new());
        let mut store = Staged::in_slice(&mut slice, &mut stage);
        write_every_kind(&mut store);
        assert_eq!(
            store.flush().as_deref(),
            (room > expected.len()).then_some(&*expected)
        );
    }
}

#[test]
fn a_bytes_mut_of_any_capacity_gets_the_bytes() {
    for capacity in (0..70_000).step_by(499) {
        let (mut bytes, mut stage) = (BytesMut::with_capacity(capacity), Stage::new());
        let mut store = Staged::after(&mut bytes, &mut stage);
        write_every_kind(&mut store);
        store.flush();
        assert_eq!(bytes, expected());
    }
}

#[cfg(feature = "std")]
#[test]
fn a_store_that_borrows_gives_the_bytes_in_any_steps() {
    for step in [1, 7, 1000, LARGE, usize::MAX] {
        let (mut store, mut sent) = (super::super::store::Gathered::default(), Vec::new());
        write_every_kind(&mut store);
        assert_eq!(store.borrowed(), LARGE);
        if step == 7 {
            assert_eq!(store.whole(), Some(&*expected()));
        }
        while store.unsent_len() > 0 {
            let before = sent.len();
            sent.extend(store.unsent().flatten().take(step).copied::<u8>());
            store.mark_sent(sent.len() - before);
        }
        assert!(sent == expected());
    }
}

#[test]
fn a_few_items_of_every_number_and_width_are_written_whole() {
    fn check<const N: usize>() {
        for len in 0..=few(N) as u8 {
            let (items, mut vec): (Box<[u8]>, _) = ((1..=len).collect(), Vec::new());
            let mut cursor = Cursor::new(&mut vec);
            cursor.put_few(&items, |item| [item; N]);
            cursor.commit();
            assert!(vec.into_iter().eq(items.iter().flat_map(|&item| [item; N])));
        }
    }
    check::<1>();
    check::<2>();
    check::<4>();
    check::<8>();
}

#[test]
fn a_wrong_count_or_width_exposes_no_memory() {
    for (items, width) in [(3, 2), (100, 1), (100, 3), (500, 2), (100, 300)] {
        let mut vec = Vec::new();
        let written = Cursor::append_each(&mut vec, &mut (), 100, 2, 0..items, |mut cell, _, _| {
            cell.put(&vec![7; width]);
            Ok(cell)
        });
        assert_eq!(written, Ok(items.min(100)));
        assert_eq!(vec, vec![7; items.min(100) * width]);
    }
}

#[test]
fn a_failed_run_exposes_no_memory() {
    let mut vec = vec![1, 2];
    let failed = Cursor::append_each(&mut vec, &mut (), 4, 2, 0..4, |_, _, _| {
        Err(ErrorKind::End.into())
    });
    assert_eq!(failed.unwrap_err().path(), "[0]");
    assert_eq!(vec, [1, 2]);
}

#[test]
fn writing_goes_on_after_the_bytes_have_been_looked_at() {
    let (mut bytes, mut stage) = (BytesMut::new(), Stage::new());
    let mut store = Staged::after(&mut bytes, &mut stage);
    let written = Cursor::append_each(&mut store, &mut (), 2, 1, 3..5, |mut cell, _, byte| {
        cell.put_array([byte]);
        assert_eq!(cell.written().unwrap().last(), Some(&byte));
        Ok(cell)
    });
    assert_eq!((written, store.whole()), (Ok(2), Some(&[3, 4][..])));
}

#[test]
fn a_lent_vector_may_be_replaced() {
    let mut vec = Vec::new();
    let mut cursor = Cursor::new(&mut vec);
    cursor.put(&[7; 1000]);
    *cursor.lend() = vec![1];
    cursor.resume();
    cursor.put(&[2, 3]);
    cursor.truncate(2);
    cursor.put_array([4]);
    cursor.commit();
    assert_eq!(vec, [1, 2, 4]);
}
