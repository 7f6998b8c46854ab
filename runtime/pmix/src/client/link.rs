//! A blocking connection to a server.

use std::io::{self, Read, Write};
use std::net::TcpStream;
use std::time::{Duration, Instant};

use opal_dss::pmix::Status;

use crate::error::{Error, Result, Trying};
use crate::message::{Answer, Body, Hello, Inbox, Reply, Request, Tag, Wire, command_name};
use crate::uri::Uri;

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
        };
        link.write(&hello.encode()?)?;
        let deadline = Instant::now().checked_add(timeout);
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
                None => link.read(deadline)?,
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
        self.write(&self.wire.frame(tag, &request.encode(self.wire)?)?)?;
        let deadline = timeout.and_then(|timeout| Instant::now().checked_add(timeout));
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
            Err(Error::Io { cause, .. }) if cause.kind() == io::ErrorKind::TimedOut => Ok(()),
            Err(error) => Err(error),
        }
    }

    fn write(&mut self, bytes: &[u8]) -> Result<()> {
        (self.socket.write_all(bytes)).trying("write to the PMIx server")
    }

    fn read(&mut self, deadline: Option<Instant>) -> Result<()> {
        use io::ErrorKind::{ConnectionReset, Interrupted, TimedOut, WouldBlock};

        const ACTION: &str = "get an answer from the PMIx server";
        let left = deadline.map(|deadline| deadline.saturating_duration_since(Instant::now()));
        if left == Some(Duration::ZERO) {
            return Err(TimedOut).trying(ACTION);
        }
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
