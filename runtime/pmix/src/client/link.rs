//! A blocking connection to a server.

use std::io::ErrorKind::{ConnectionReset, Interrupted, TimedOut, WouldBlock};
use std::io::{self, Read, Write};
use std::net::{Shutdown, TcpStream};
use std::time::{Duration, Instant};

use opal_dss::pmix::Status;

use crate::error::{Error, Result, Trying};
use crate::message::{Answer, Body, Hello, Inbox, Reply, Request, Tag, Wire, command_name};
use crate::uri::Uri;

const TURNED_AWAY: &str = "the PMIx server turned this rank away, and has told its launcher why";

/// Room for the job data of millions of ranks.
const MAX_FRAME_LEN: usize = 1 << 30;
/// How long to wait for the reply to a finalize. libpmix waits the same time.
const FINALIZE_TIME: Duration = Duration::from_secs(2);

#[derive(Debug)]
pub(super) struct Link {
    socket: TcpStream,
    inbox: Inbox,
    pub wire: Wire,
    next_tag: Tag,
    /// How long the server may leave a request unread, if the call has no timeout.
    patience: Duration,
}

impl Link {
    pub(super) fn open(uri: &Uri, hello: &Hello, timeout: Duration) -> Result<Self> {
        let action = format!("connect to the PMIx server at {}", uri.address);
        let socket = TcpStream::connect_timeout(&uri.address, timeout).trying(&action)?;
        socket.set_nodelay(true).trying(&action)?;
        let mut link = Self {
            socket,
            inbox: Inbox::default(),
            wire: hello.wire()?,
            next_tag: Tag::FIRST_REQUEST,
            patience: timeout,
        };
        let deadline = Instant::now().checked_add(timeout);
        link.write(&hello.encode()?, deadline)?;
        let status = loop {
            match link.inbox.answer(hello) {
                Some((Answer::Rank { .. }, _)) => break Status::SUCCESS,
                Some((
                    Answer::Refused { status }
                    | Answer::Tool {
                        verdict: status, ..
                    },
                    _,
                )) => break status,
                None => link.read(deadline).map_err(|error| match error {
                    Error::Closed if hello.kind == 0 => Error::Protocol(TURNED_AWAY.into()),
                    error => error,
                })?,
            }
        };
        let request = "the hello";
        match status {
            Status::SUCCESS => Ok(link),
            _ => Err(Error::Refused { request, status }),
        }
    }

    /// Sends a request and waits for its reply. Events, and replies that have come too late, are dropped.
    pub(super) fn call(
        &mut self,
        request: &Request,
        timeout: Option<Duration>,
    ) -> Result<Option<Body>> {
        let (tag, command) = (self.next_tag, request.command());
        self.next_tag = tag.0.checked_add(1).map_or(Tag::FIRST_REQUEST, Tag);
        let frame = self.wire.frame(tag, &request.encode(self.wire)?)?;
        let deadline = timeout.and_then(|timeout| Instant::now().checked_add(timeout));
        self.write(&frame, deadline)?;
        let Reply { status, body } = loop {
            match self.inbox.frame(self.wire, MAX_FRAME_LEN)? {
                Some(frame) if frame.tag == tag => {
                    break Reply::decode(self.wire, command, &frame.body)?;
                }
                Some(_) => {}
                None => self.read(deadline)?,
            }
        };
        let request = command_name(command);
        match status {
            Status::SUCCESS => Ok(body),
            _ => Err(Error::Refused { request, status }),
        }
    }

    pub(super) fn finalize(&mut self) -> Result<()> {
        match self.call(&Request::Finalize, Some(FINALIZE_TIME)) {
            // The server of libpmix 3.2 closes the connection and does not reply.
            Ok(_) | Err(Error::Closed) => Ok(()),
            Err(Error::Io { cause, .. }) if cause.kind() == TimedOut => Ok(()),
            Err(error) => Err(error),
        }
    }

    /// A failure ends the connection, or the server would take the next message for the rest of this one.
    fn write(&mut self, bytes: &[u8], deadline: Option<Instant>) -> Result<()> {
        (self.write_all(bytes, deadline))
            .inspect_err(|_| _ = self.socket.shutdown(Shutdown::Both))
            .trying("write to the PMIx server")
    }

    fn write_all(&mut self, mut bytes: &[u8], deadline: Option<Instant>) -> io::Result<()> {
        let mut progress_at = Instant::now();
        while !bytes.is_empty() {
            let deadline = deadline.or(progress_at.checked_add(self.patience));
            self.socket.set_write_timeout(time_left(deadline)?)?;
            match self.socket.write(bytes) {
                Ok(len) => (bytes, progress_at) = (&bytes[len..], Instant::now()),
                Err(error) if matches!(error.kind(), Interrupted | WouldBlock) => {}
                Err(error) => return Err(error),
            }
        }
        Ok(())
    }

    fn read(&mut self, deadline: Option<Instant>) -> Result<()> {
        const ACTION: &str = "get an answer from the PMIx server";
        let left = time_left(deadline).trying(ACTION)?;
        self.socket.set_read_timeout(left).trying(ACTION)?;
        let mut room = [0; 16 << 10];
        match self.socket.read(&mut room) {
            Ok(0) => return Err(Error::Closed),
            Ok(len) => self.inbox.push(&room[..len]),
            Err(error) if error.kind() == ConnectionReset => return Err(Error::Closed),
            Err(error) if matches!(error.kind(), Interrupted | WouldBlock) => {}
            Err(error) => return Err(error).trying(ACTION),
        }
        Ok(())
    }
}

fn time_left(deadline: Option<Instant>) -> io::Result<Option<Duration>> {
    match deadline.map(|deadline| deadline.saturating_duration_since(Instant::now())) {
        Some(Duration::ZERO) => Err(TimedOut.into()),
        left => Ok(left),
    }
}

#[cfg(test)]
mod tests {
    use std::io::ErrorKind::BrokenPipe;
    use std::net::{Ipv4Addr, TcpListener};

    use opal_dss::pmix::{Command, Proc};

    use super::*;

    #[test]
    fn a_write_to_a_server_that_does_not_read_times_out_and_ends_the_connection() {
        let short = Duration::from_millis(50);
        // More than the kernel buffers.
        let request = Request::Other {
            command: Command(200),
            bytes: vec![0; 64 << 20].into(),
        };
        for (patience, timeout) in [(Duration::MAX, Some(short)), (short, None)] {
            let deaf = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).unwrap();
            let mut link = Link {
                socket: TcpStream::connect(deaf.local_addr().unwrap()).unwrap(),
                inbox: Inbox::default(),
                wire: Hello::of_rank(Proc::new("job", 0)).wire().unwrap(),
                next_tag: Tag::FIRST_REQUEST,
                patience,
            };
            let error = link.call(&request, timeout).unwrap_err();
            assert_eq!(
                error.to_string(),
                "cannot write to the PMIx server: timed out"
            );
            let error = link.call(&Request::Finalize, None).unwrap_err();
            assert!(matches!(error, Error::Io { cause, .. } if cause.kind() == BrokenPipe));
        }
    }
}
