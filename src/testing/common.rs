//! Random values of the types that both dialects have.

use arbitrary::Result;
use bytes::Bytes;

use super::edges::{Dice, drawn, newtypes, records};
use crate::buffer::Buffer;
use crate::types::{
    AttributeScope, Byte, Envar, Int, Pid, Size, Tail, Text, TextList, Time, Timeval, Uint,
    UnknownFields,
};
use crate::wire::coding::{Opal, Pmix};
use crate::wire::mode::Mode;

const LONGEST_TEXT: usize = 300;

newtypes!(Byte, Size, Pid, Int, Uint, Time, Tail);

drawn! {
    Text: |dice| if dice.up_to(7)? == 0 { Self::NULL } else { fitting::<LONGEST_TEXT>(dice)? };
    TextList: |dice| dice.list(|dice| dice.c_string(LONGEST_TEXT))?;
    AttributeScope: |dice| if dice.up_to(3)? == 3 { Self::Local } else { Self::Global };
    UnknownFields: |_| Self::NONE;
    Mode: |dice| if dice.draw()? { Self::Described } else { Self::Plain };
    Buffer<Opal>: |dice| Self::from_bytes(Opal, Mode::Plain, dice.draw::<Bytes>()?);
    Buffer<Pmix>: |dice| Self::from_bytes(Pmix, Mode::Plain, dice.draw::<Bytes>()?);
}

records! {
    Timeval { tv_sec, tv_usec }
    Envar { envar, value, separator }
}

/// Text for a C array that holds `MAX` bytes and a NUL.
pub(super) fn fitting<const MAX: usize>(dice: &mut Dice<'_, '_>) -> Result<Text> {
    dice.c_string(MAX).map(Text::from)
}

/// A job's bookmark, for which -1 stands for none.
pub(super) fn bookmark(dice: &mut Dice<'_, '_>) -> Result<Option<i32>> {
    Ok(dice.draw::<Option<i32>>()?.filter(|&index| index != -1))
}

/// Implements `Arbitrary` for the `DiskStats` and `NetStats` that are in scope.
macro_rules! device_statistics {
    () => {
        records! {
            DiskStats {
                disk, num_reads_completed, num_reads_merged, num_sectors_read, milliseconds_reading,
                num_writes_completed, num_writes_merged, num_sectors_written, milliseconds_writing,
                num_ios_in_progress, milliseconds_io, weighted_milliseconds_io,
            }
            NetStats {
                net_interface, num_bytes_recvd, num_packets_recvd, num_recv_errs, num_bytes_sent,
                num_packets_sent, num_send_errs,
            }
        }
    };
}
pub(super) use device_statistics;
