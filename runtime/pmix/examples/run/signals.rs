//! Turns signals into something that `poll` can wait for.

use std::io::{self, Read};
use std::os::unix::net::UnixStream;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use rustix::process::Signal;

pub(crate) const ENDING: [Signal; 4] = [Signal::HUP, Signal::INT, Signal::QUIT, Signal::TERM];
pub(crate) const PASSED_ON: [Signal; 4] = [Signal::USR1, Signal::USR2, Signal::TSTP, Signal::CONT];

pub(crate) struct Signals {
    /// It becomes readable when a signal has come.
    pub bell: UnixStream,
    flags: Vec<(Signal, Arc<AtomicBool>)>,
}

impl Signals {
    pub(crate) fn catch() -> io::Result<Self> {
        let ((bell, clapper), mut flags) = (UnixStream::pair()?, Vec::new());
        bell.set_nonblocking(true)?;
        for signal in ENDING.into_iter().chain(PASSED_ON).chain([Signal::CHILD]) {
            let flag = Arc::<AtomicBool>::default();
            signal_hook::flag::register(signal.as_raw(), flag.clone())?;
            signal_hook::low_level::pipe::register(signal.as_raw(), clapper.try_clone()?)?;
            flags.push((signal, flag));
        }
        Ok(Self { bell, flags })
    }

    pub(crate) fn take(&mut self) -> Vec<Signal> {
        _ = self.bell.read(&mut [0; 256]);
        let raised = (self.flags.iter()).filter(|(_, flag)| flag.swap(false, Ordering::SeqCst));
        raised.map(|&(signal, _)| signal).collect()
    }
}
