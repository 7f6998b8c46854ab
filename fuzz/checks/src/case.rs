//! An input: a byte that picks a type in a dialect, a byte of choices, and the bytes to check.

use std::fmt::{Debug, Display};

use opal_dss::{Buffer, Coding, Error, ErrorKind, Limit, Limits, Mode, Reader};

use crate::common::model;

/// The dialect's name and the type's.
pub type Name = (&'static str, &'static str);

const DESCRIBED: u8 = 0b0000_0001;
const RUN: u8 = 0b0000_0010;
const CHECK: u8 = 0b0000_1100;
const THOROUGH: u8 = 0b1111_0000;

/// The choices and the bytes of one fuzz input.
pub struct Case<'a> {
    /// Which check to make, from 0 to 3, in a target that has several.
    pub check: u8,
    pub(crate) mode: Mode,
    /// If the type has an id, whether to read a call of any count instead of a single value.
    pub(crate) is_run: bool,
    /// One input in 16 also takes the slow steps: default limits, and printing what was read.
    is_thorough: bool,
    pub(crate) bytes: &'a [u8],
}

impl<'a> Case<'a> {
    /// Splits an input into the entry of the table that it picks, and the case.
    pub fn pick<'t, T>(table: &'t [T], input: &'a [u8]) -> Option<(&'t T, Self)> {
        let &[index, choices, ref bytes @ ..] = input else {
            return None;
        };
        let case = Self {
            check: (choices & CHECK) >> CHECK.trailing_zeros(),
            mode: match choices & DESCRIBED {
                0 => Mode::Plain,
                _ => Mode::Described,
            },
            is_run: choices & RUN != 0,
            is_thorough: choices & THOROUGH == THOROUGH,
            bytes,
        };
        Some((table.get(usize::from(index))?, case))
    }

    /// An input that picks this entry and this mode.
    pub(crate) fn input(index: usize, mode: Mode, is_run: bool, bytes: &[u8]) -> Vec<u8> {
        let index = index.try_into().expect("a byte can pick every entry");
        let choices = u8::from(mode == Mode::Described) * DESCRIBED + u8::from(is_run) * RUN;
        [&[index, choices], bytes].concat()
    }

    pub(crate) fn buffer<D: Coding>(&self) -> Buffer<D> {
        Buffer::new(D::default(), self.mode)
    }

    pub(crate) fn reader<D: Coding>(&self) -> Reader<'a, D> {
        let mut limits = Limits::default();
        if !self.is_thorough {
            // By default, a few bytes can claim 65,536 elements that have no bytes of their own.
            limits.elements = self.bytes.len() + 64;
        }
        Reader::new(D::default(), self.mode, self.bytes).with_limits(limits)
    }

    /// A reader one of whose limits may be as low as the last byte.
    pub(crate) fn tight_reader<D: Coding>(&self) -> Reader<'a, D> {
        let (reader, low) = (
            self.reader(),
            self.bytes.last().copied().unwrap_or(0).into(),
        );
        let mut limits = reader.limits();
        match self.check {
            1 => limits.heap = 8 * low,
            2 => limits.elements = low,
            3 => limits.depth = low % 8,
            _ => {}
        }
        reader.with_limits(limits)
    }

    pub(crate) fn assert_prints(&self, value: &dyn Display) {
        assert!(!self.is_thorough || !value.to_string().is_empty());
    }

    /// An error leaves the reader where it was, and points into the input.
    pub(crate) fn assert_is_clean(&self, error: &Error, position: usize) {
        assert_eq!(position, 0, "{error}: the reader moved");
        assert!(
            error.offset().is_some_and(|at| at <= self.bytes.len()),
            "{error}: past the end"
        );
        self.assert_prints(error);
    }
}

/// Typed values, views and dynamic values count differently against the limits, so one reader may
/// reach a limit when another does not.
pub(crate) fn is_over_budget(error: &Error) -> bool {
    matches!(
        error.kind(),
        ErrorKind::LimitExceeded {
            limit: Limit::Expansion | Limit::Elements,
            ..
        }
    )
}

/// Like `assert_eq!`, but NaN equals itself. Only unequal values are formatted.
#[track_caller]
pub(crate) fn assert_same<T: Debug + PartialEq>(found: &T, expected: &T) {
    if found != expected {
        model::assert_same(found, expected);
    }
}

/// A reader takes the types that a coding lacks, since they may have been stored.
pub(crate) fn is_only_read(error: &Error) -> bool {
    matches!(error.kind(), ErrorKind::NotInCoding(_))
}
