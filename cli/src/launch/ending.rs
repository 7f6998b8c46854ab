//! How a process ended, in words.

use std::fmt::{self, Display, Formatter};

/// How a process ended.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Ending {
    Exit(i32),
    Signal(i32),
}

impl Ending {
    pub(crate) fn of_wait_status(status: i32) -> Self {
        match status & 0x7f {
            0 => Self::Exit(status >> 8 & 0xff),
            signal => Self::Signal(signal),
        }
    }
}

impl Display for Ending {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Exit(126) => f.write_str("exit 126, cannot execute"),
            Self::Exit(127) => f.write_str("exit 127, command not found"),
            Self::Exit(code @ 129..=192) => {
                write!(f, "exit {code}, from {}", Self::Signal(code - 128))
            }
            Self::Exit(code) => write!(f, "exit {code}"),
            // These numbers are the same on every system.
            Self::Signal(6) => f.write_str("SIGABRT"),
            Self::Signal(9) => f.write_str("SIGKILL"),
            Self::Signal(11) => f.write_str("SIGSEGV"),
            Self::Signal(15) => f.write_str("SIGTERM"),
            Self::Signal(signal) => write!(f, "signal {signal}"),
        }
    }
}
