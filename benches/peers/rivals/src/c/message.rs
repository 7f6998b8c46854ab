//! Rust's side of `c/message.h`.

use std::ffi::{CString, c_char, c_int};
use std::{ptr, slice};

use crate::contest::{Entry, Operation};
use crate::records::Data;

#[repr(C)]
pub(super) struct Head {
    pack: unsafe extern "C" fn(*mut Head) -> c_int,
    unpack: unsafe extern "C" fn(*mut Head) -> c_int,
    bytes: unsafe extern "C" fn(*const Head, &mut usize) -> *const u8,
    release: unsafe extern "C" fn(*mut Head),
}

/// Values in a C library's own records, with a buffer that is reused for them.
pub struct Message(pub(super) *mut Head);

impl Message {
    /// The name of its entries.
    pub const NAME: &str = "C";

    /// Packs the values, and returns a copy of the bytes.
    pub fn to_bytes(&self) -> Vec<u8> {
        self.pack();
        let mut length = 0;
        // SAFETY: the message is live, and after a pack its buffer holds `length` bytes.
        unsafe {
            let start = ((*self.0).bytes)(self.0, &mut length);
            slice::from_raw_parts(start, length).to_vec()
        }
    }

    /// Its entries for packing and unpacking.
    pub fn entries(&self) -> [Entry<'_>; 2] {
        self.pack();
        [
            Entry::writing(Self::NAME, Operation::Pack, self, (), |message, ()| {
                message.pack()
            }),
            Entry::writing(Self::NAME, Operation::Unpack, self, (), |message, ()| {
                message.unpack()
            }),
        ]
    }

    fn pack(&self) {
        // SAFETY: the message is live, and only this thread has it.
        let status = unsafe { ((*self.0).pack)(self.0) };
        assert_eq!(status, 0, "C failed to pack");
    }

    fn unpack(&self) {
        // SAFETY: the message is live, and only this thread has it.
        let status = unsafe { ((*self.0).unpack)(self.0) };
        assert_eq!(status, 0, "C failed to unpack");
    }
}

impl Drop for Message {
    fn drop(&mut self) {
        // SAFETY: the message is live, and is not used again.
        unsafe { ((*self.0).release)(self.0) }
    }
}

#[repr(C)]
enum Kind {
    Bool,
    Int32,
    Uint32,
    String,
}

#[repr(C)]
pub(super) struct Datum {
    kind: Kind,
    bits: u32,
    text: *const c_char,
}

/// Lends `data` in C's form, for as long as `call` runs.
pub(super) fn with_datum<T>(data: &Data, call: impl FnOnce(Datum) -> T) -> T {
    let (kind, bits, text) = match data {
        Data::Bool(flag) => (Kind::Bool, u32::from(*flag), None),
        Data::Int32(number) => (Kind::Int32, number.cast_unsigned(), None),
        Data::Uint32(number) => (Kind::Uint32, *number, None),
        Data::String(text) => (Kind::String, 0, Some(c_string(text))),
    };
    call(Datum {
        kind,
        bits,
        text: or_null(&text),
    })
}

pub(super) fn c_string(text: &str) -> CString {
    CString::new(text).expect("no workload has a NUL in its text")
}

pub(super) fn or_null(text: &Option<CString>) -> *const c_char {
    text.as_ref().map_or(ptr::null(), |text| text.as_ptr())
}

pub(super) fn count<T>(values: &[T]) -> i32 {
    values.len().try_into().expect("the count fits in a call")
}
