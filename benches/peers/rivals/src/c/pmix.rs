//! libpmix, through `c/pmix.c`.

use std::ffi::{c_char, c_int};

use super::message::{Datum, Head, Message, c_string, count, with_datum};
use crate::records::{PmixInfo, PmixProc};

unsafe extern "C" {
    safe fn libpmix_start() -> c_int;
    safe fn libpmix_stop() -> c_int;
    fn libpmix_u32s(numbers: *const u32, count: i32) -> *mut Head;
    fn libpmix_procs(count: i32) -> *mut Head;
    fn libpmix_set_proc(message: *mut Head, index: usize, nspace: *const c_char, rank: u32);
    fn libpmix_infos(count: i32) -> *mut Head;
    fn libpmix_set_info(
        message: *mut Head,
        index: usize,
        key: *const c_char,
        flags: u32,
        datum: Datum,
    );
}

/// libpmix, for as long as it runs. Its messages fail to pack after that.
pub struct Library(());

impl Library {
    /// Starts it, with no server.
    pub fn start() -> Self {
        assert_eq!(libpmix_start(), 0, "libpmix failed to start");
        Self(())
    }

    /// One call of `uint32`.
    pub fn u32s(&self, numbers: &[u32]) -> Message {
        // SAFETY: C copies that many numbers.
        Message(unsafe { libpmix_u32s(numbers.as_ptr(), count(numbers)) })
    }

    /// One call of procs.
    pub fn procs(&self, procs: &[PmixProc]) -> Message {
        // SAFETY: the message has a proc at each index, and C copies the text.
        unsafe {
            let message = Message(libpmix_procs(count(procs)));
            for (index, proc) in procs.iter().enumerate() {
                libpmix_set_proc(message.0, index, c_string(&proc.nspace).as_ptr(), proc.rank);
            }
            message
        }
    }

    /// One call of infos.
    pub fn infos(&self, infos: &[PmixInfo]) -> Message {
        // SAFETY: the message has an info at each index, and C copies the text.
        unsafe {
            let message = Message(libpmix_infos(count(infos)));
            for (index, info) in infos.iter().enumerate() {
                let key = c_string(&info.key);
                with_datum(&info.value, |datum| {
                    libpmix_set_info(message.0, index, key.as_ptr(), info.flags, datum);
                });
            }
            message
        }
    }
}

impl Drop for Library {
    fn drop(&mut self) {
        libpmix_stop();
    }
}
