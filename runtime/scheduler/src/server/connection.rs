//! The server's end of each connection, and the time-outs that close stalled ones.

use std::cmp::Reverse;
use std::io::{self, ErrorKind, Read, Write};
use std::net::Shutdown;
use std::os::unix::net::UnixStream;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, Weak};
use std::time::{Duration, Instant};

use opal_dss::Buffer;

use crate::wire::MAX_REQUEST;

/// How long a client may be silent when the server has no room for new ones.
const CROWDED_TIMEOUT: Duration = Duration::from_millis(250);
/// Replies are written in pieces, so that a slow reader can be told from one that has stopped.
const WRITE_SIZE: usize = 64 << 10;

/// What the server is waiting for a client to do.
#[derive(Clone, Copy, PartialEq)]
enum Wait {
    /// Send its first request, or the rest of a request.
    Request,
    /// Begin another request. A healthy client may take any time over this.
    NextRequest,
    /// Read its reply.
    Reply,
}

pub(super) struct Connection {
    stream: UnixStream,
    /// How long the client may be silent in the middle of a message, or before its first.
    timeout: Duration,
    waiting: Mutex<Option<(Wait, Instant)>>,
}

impl Connection {
    pub(super) fn new(stream: UnixStream, timeout: Duration) -> Self {
        Self {
            stream,
            timeout,
            waiting: Mutex::default(),
        }
    }

    /// The client's requests, until it hangs up. Read no further after an error.
    pub(super) fn requests(&self) -> impl Iterator<Item = io::Result<Buffer>> {
        let mut wait = Wait::Request;
        std::iter::from_fn(move || {
            let request = self.receive(wait).transpose();
            wait = Wait::NextRequest;
            request
        })
    }

    fn receive(&self, wait: Wait) -> io::Result<Option<Buffer>> {
        let (mut first_byte, mut buffer) = ([0], Buffer::plain());
        match self.wait_for(wait, |mut stream| stream.read_exact(&mut first_byte)) {
            Err(error) if error.kind() == ErrorKind::UnexpectedEof => return Ok(None),
            begun => begun?,
        }
        buffer.read_from(first_byte.chain(self), MAX_REQUEST)?;
        Ok(Some(buffer))
    }

    fn wait_for<T>(
        &self,
        wait: Wait,
        transfer: impl FnOnce(&UnixStream) -> io::Result<T>,
    ) -> io::Result<T> {
        match wait {
            Wait::Request => self.stream.set_read_timeout(Some(self.timeout)),
            Wait::NextRequest => self.stream.set_read_timeout(None),
            Wait::Reply => self.stream.set_write_timeout(Some(self.timeout)),
        }?;
        *self.waiting() = Some((wait, Instant::now()));
        let transferred = transfer(&self.stream);
        *self.waiting() = None;
        transferred.map_err(|error| match error.kind() {
            ErrorKind::WouldBlock => ErrorKind::TimedOut.into(),
            _ => error,
        })
    }

    fn waiting(&self) -> MutexGuard<'_, Option<(Wait, Instant)>> {
        self.waiting.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Read for &Connection {
    fn read(&mut self, into: &mut [u8]) -> io::Result<usize> {
        self.wait_for(Wait::Request, |mut stream| stream.read(into))
    }
}

impl Write for &Connection {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let piece = &bytes[..bytes.len().min(WRITE_SIZE)];
        self.wait_for(Wait::Reply, |mut stream| stream.write(piece))
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// Closes the connections of stalled clients, to make room for new ones. Returns how many.
///
/// Clients that are idle between requests may keep half of all connections, and those that have
/// been idle the longest go first. So an orchestrator keeps its connection when others stall.
pub(super) fn close_stalled(connections: &[Weak<Connection>]) -> usize {
    let open: Vec<Arc<Connection>> = connections.iter().filter_map(Weak::upgrade).collect();
    let (mut idle, mut stalled): (Vec<_>, Vec<_>) = open
        .iter()
        .filter_map(|connection| Some((connection, (*connection.waiting())?)))
        .filter(|(_, (_, since))| since.elapsed() > CROWDED_TIMEOUT)
        .partition(|(_, (wait, _))| *wait == Wait::NextRequest);
    idle.sort_by_key(|(_, (_, since))| Reverse(*since));
    stalled.extend(idle.into_iter().skip(open.len().div_ceil(2)));
    for (connection, (wait, _)) in &stalled {
        // If a request has arrived just now, it can still be answered.
        let _ = connection.stream.shutdown(match wait {
            Wait::Request | Wait::NextRequest => Shutdown::Read,
            Wait::Reply => Shutdown::Both,
        });
    }
    stalled.len()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_client_that_stalls_times_out() {
        let stalled_after = |sent: &[u8]| {
            let (mut client, stream) = UnixStream::pair().unwrap();
            client.write_all(sent).unwrap();
            (client, Connection::new(stream, Duration::from_millis(1)))
        };
        for sent in [&[][..], &[0], &[0, 0, 0, 9, 1], &[0, 0, 0, 0, 0]] {
            let (_client, connection) = stalled_after(sent);
            let error = connection.requests().find_map(Result::err).unwrap();
            assert_eq!(error.kind(), ErrorKind::TimedOut, "{sent:?}");
        }
        let (_client, connection) = stalled_after(&[]);
        let unread = io::copy(&mut io::repeat(0), &mut &connection);
        assert_eq!(unread.unwrap_err().kind(), ErrorKind::TimedOut);
    }
}
