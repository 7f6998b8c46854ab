//! Socket calls under a deadline.

use std::io::{self, ErrorKind, IoSlice, Read, Write};
use std::net::TcpStream;
use std::time::{Duration, Instant};

use crate::error::{Error, Result};

/// One time-out for a whole exchange, so that a peer cannot stretch it by dripping bytes.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Deadline {
    action: &'static str,
    start: Instant,
    timeout: Option<Duration>,
}

impl Deadline {
    /// Gives the peer `timeout` from now to do `action`.
    pub(crate) fn new(action: &'static str, timeout: Option<Duration>) -> Self {
        Self {
            action,
            start: Instant::now(),
            timeout,
        }
    }

    fn remaining(self) -> Result<Option<Duration>> {
        let Some(after) = self.timeout else {
            return Ok(None);
        };
        match after.saturating_sub(self.start.elapsed()) {
            Duration::ZERO => Err(Error::TimedOut {
                action: self.action,
                after,
            }),
            remaining => Ok(Some(remaining)),
        }
    }

    /// Repeats a call that was interrupted or woke early. A reset counts as the end of the stream.
    fn run(self, mut call: impl FnMut(Option<Duration>) -> io::Result<usize>) -> Result<usize> {
        use ErrorKind::{BrokenPipe, ConnectionAborted, ConnectionReset};
        use ErrorKind::{Interrupted, TimedOut, WouldBlock};
        loop {
            match call(self.remaining()?) {
                Ok(count) => return Ok(count),
                Err(error) => match error.kind() {
                    Interrupted => {}
                    WouldBlock | TimedOut if self.timeout.is_some() => {}
                    BrokenPipe | ConnectionAborted | ConnectionReset => return Ok(0),
                    _ => return Err(error.into()),
                },
            }
        }
    }
}

/// Reads at least one byte, or none at the end of the stream.
pub(super) fn read(mut stream: &TcpStream, out: &mut [u8], deadline: Deadline) -> Result<usize> {
    deadline.run(|remaining| {
        stream.set_read_timeout(remaining)?;
        stream.read(out)
    })
}

pub(super) fn write_all(
    mut stream: &TcpStream,
    mut parts: &mut [IoSlice<'_>],
    deadline: Deadline,
) -> Result<()> {
    while !parts.is_empty() {
        let written = deadline.run(|remaining| {
            stream.set_write_timeout(remaining)?;
            stream.write_vectored(parts)
        })?;
        if written == 0 {
            return Err(Error::Closed);
        }
        IoSlice::advance_slices(&mut parts, written);
    }
    Ok(())
}
