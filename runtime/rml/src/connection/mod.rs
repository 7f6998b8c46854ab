//! A blocking connection over TCP.

mod halves;
mod options;
mod socket;

use std::io;
use std::mem;
use std::net::{SocketAddr, TcpStream};
use std::sync::Arc;

use opal_dss::opal::ProcessName;

pub use self::halves::{Receiver, Sender};
pub use self::options::Options;
pub(crate) use self::socket::Deadline;
use crate::error::{Error, Result};
use crate::frame::{Decoder, Frame, Handshake, Header, Kind, NameOrder};
use crate::uri::Uri;

/// Far more than any version's text, and little enough to take from a stranger.
const MAX_HANDSHAKE_LEN: u32 = 1024;

/// A TCP connection to another process of the runtime, after the handshake.
///
/// The protocol has no authentication: [`peer`](Self::peer) is only what the other side claims.
/// A connection sends any frame it is given, including those that end an mpirun.
#[derive(Debug)]
pub struct Connection {
    name: ProcessName,
    peer: ProcessName,
    sender: Sender,
    receiver: Receiver,
}

impl Connection {
    /// Connects to `uri` as the process `name`, trying its addresses in turn until one completes
    /// the handshake. The byte order of names is found out from the peer's answer.
    ///
    /// # Errors
    ///
    /// [`Error::Connect`] if nothing listens. Otherwise the first failed handshake's error, such as
    /// [`Error::Version`], [`Error::WrongPeer`] or [`Error::TimedOut`].
    pub fn connect(name: ProcessName, uri: &Uri, options: Options) -> Result<Self> {
        let unreachable = |cause| Error::Connect {
            uri: uri.to_string(),
            cause,
        };
        let mut failure = unreachable(io::ErrorKind::AddrNotAvailable.into());
        for address in uri.addresses() {
            let attempt = |order| {
                let stream = match options.timeout {
                    Some(timeout) => TcpStream::connect_timeout(address, timeout),
                    None => TcpStream::connect(address),
                };
                Self::new(stream.map_err(unreachable)?, name, options)?.greet(uri.name(), order)
            };
            let result = attempt(NameOrder::NATIVE).or_else(|error| match error {
                // It took our name for another too, so start afresh.
                Error::WrongPeer { expected, found } if found == swapped(expected) => {
                    attempt(NameOrder::NATIVE.opposite())
                }
                error => Err(error),
            });
            match result {
                Ok(connection) => return Ok(connection),
                Err(error) if matches!(failure, Error::Connect { .. }) => failure = error,
                Err(_) => {}
            }
        }
        Err(failure)
    }

    /// Answers the handshake on a socket that a listener accepted, as the process `name`.
    ///
    /// # Errors
    ///
    /// As for [`connect`](Self::connect). A probe is answered, and ends in [`Error::Closed`].
    pub fn accept(name: ProcessName, stream: TcpStream, options: Options) -> Result<Self> {
        let mut connection = Self::new(stream, name, options)?;
        let first = connection.first_frame(|header| {
            let is_for_us = |&order: &NameOrder| {
                Header::decode(header, order).is_ok_and(|(header, _)| header.destination == name)
            };
            let likelier = NameOrder::guess(header);
            [likelier, likelier.opposite()]
                .into_iter()
                .find(is_for_us)
                .unwrap_or(likelier)
        })?;
        connection.peer = first.header.origin;
        if first.header.kind == Kind::Probe {
            let header = Header {
                origin: name,
                destination: connection.peer,
                ..first.header
            };
            connection.send(&Frame {
                header,
                payload: first.payload,
            })?;
            return Err(Error::Closed);
        }
        // Answered before it is checked, so that the peer too learns that the versions differ.
        let answered = connection.say_hello();
        Handshake::decode(&first.payload)?.check()?;
        answered.map(|()| connection)
    }

    /// The name that we gave.
    pub fn name(&self) -> ProcessName {
        self.name
    }

    /// The name that the other side gave.
    pub fn peer(&self) -> ProcessName {
        self.peer
    }

    /// Our end's address. A daemon that listens on its IP can be reached by the peer.
    ///
    /// # Errors
    ///
    /// [`Error::Io`] if the system cannot tell.
    pub fn local_addr(&self) -> Result<SocketAddr> {
        Ok(self.sender.stream.local_addr()?)
    }

    /// Sends a frame.
    ///
    /// # Errors
    ///
    /// See [`Sender::send`].
    pub fn send(&mut self, frame: &Frame) -> Result<()> {
        self.sender.send(frame)
    }

    /// Waits for the next frame.
    ///
    /// # Errors
    ///
    /// See [`Receiver::receive`].
    pub fn receive(&mut self) -> Result<Frame> {
        self.receiver.receive()
    }

    /// Parts the two directions, so that one thread can wait for frames while another sends.
    pub fn split(self) -> (Sender, Receiver) {
        (self.sender, self.receiver)
    }

    fn new(stream: TcpStream, name: ProcessName, options: Options) -> Result<Self> {
        stream.set_nonblocking(false)?;
        stream.set_nodelay(true)?;
        let (stream, timeout) = (Arc::new(stream), options.timeout);
        let decoder = Decoder::new().with_limits(options.limits);
        Ok(Self {
            name,
            peer: name,
            sender: Sender {
                stream: Arc::clone(&stream),
                order: NameOrder::NATIVE,
                timeout,
            },
            receiver: Receiver {
                stream,
                decoder,
                timeout,
            },
        })
    }

    fn greet(mut self, peer: ProcessName, order: NameOrder) -> Result<Self> {
        self.peer = peer;
        self.sender.order = order;
        self.say_hello()?;
        let answer = self.first_frame(|_| order)?;
        Handshake::decode(&answer.payload)?.check()?;
        match answer.header.origin {
            found if found == peer => Ok(self),
            found => Err(Error::WrongPeer {
                expected: peer,
                found,
            }),
        }
    }

    fn say_hello(&mut self) -> Result<()> {
        let hello = Frame::handshake(self.name, self.peer, &Handshake::current());
        self.send(&hello).map_err(in_handshake)
    }

    /// Reads the peer's handshake or probe, and settles the order of names from its header.
    fn first_frame(
        &mut self,
        choose_order: impl FnOnce(&[u8; Header::LEN]) -> NameOrder,
    ) -> Result<Frame> {
        let deadline = Deadline::new("send its handshake", self.receiver.timeout);
        let bytes = self.receiver.peek_header(deadline).map_err(in_handshake)?;
        let order = choose_order(&bytes);
        let (Header { kind, .. }, len) = Header::decode(&bytes, order)?;
        if !matches!(kind, Kind::Ident | Kind::Probe) || len > MAX_HANDSHAKE_LEN {
            let reason = format!("expected a handshake, found a {kind} frame of {len} bytes");
            return Err(Error::bad_frame(reason));
        }
        self.sender.order = order;
        self.receiver.decoder = mem::take(&mut self.receiver.decoder).with_name_order(order);
        self.receiver.receive_by(deadline).map_err(in_handshake)
    }
}

fn in_handshake(error: Error) -> Error {
    match error {
        Error::Closed | Error::Truncated { .. } => Error::ClosedInHandshake,
        error => error,
    }
}

fn swapped(mut name: ProcessName) -> ProcessName {
    name.jobid.0 = name.jobid.0.swap_bytes();
    name.vpid.0 = name.vpid.0.swap_bytes();
    name
}
