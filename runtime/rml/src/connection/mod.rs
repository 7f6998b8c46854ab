//! A blocking connection over TCP.

mod halves;
mod handshake;
mod options;
mod socket;

use std::marker::PhantomData;
use std::net::{SocketAddr, TcpStream};
use std::sync::Arc;

pub use self::halves::{Receiver, Sender};
pub(crate) use self::handshake::{Greeting, dial};
pub use self::options::Options;
pub(crate) use self::socket::Deadline;
use crate::error::Result;
use crate::frame::{AnyFrame, Decoder, NameOrder};

/// A blocking TCP connection to mpirun or a daemon, whose handshake is complete.
///
/// The protocol has no authentication: [`peer`](Self::peer) is only what the other side claims.
/// A connection sends any frame it is given, including those that end an mpirun.
///
/// Open one with `connect` or `accept` of [`orte`](crate::orte) or [`prrte`](crate::prrte).
#[derive(Debug)]
pub struct Connection<F: AnyFrame> {
    name: F::Name,
    peer: F::Name,
    sender: Sender<F>,
    receiver: Receiver<F>,
}

impl<F: AnyFrame> Connection<F> {
    /// Returns the process name that we gave in the handshake.
    pub fn name(&self) -> F::Name {
        self.name.clone()
    }

    /// Returns the process name that the peer gave in the handshake.
    pub fn peer(&self) -> F::Name {
        self.peer.clone()
    }

    /// Returns the local address of the socket. Its IP address is one that the peer can reach, so a
    /// daemon can listen there.
    ///
    /// # Errors
    ///
    /// [`Error::Io`](crate::Error::Io) if the system cannot tell.
    pub fn local_addr(&self) -> Result<SocketAddr> {
        Ok(self.sender.stream.local_addr()?)
    }

    /// Sends a frame.
    ///
    /// # Errors
    ///
    /// See [`Sender::send`].
    pub fn send(&mut self, frame: &F) -> Result<()> {
        self.sender.send(frame)
    }

    /// Waits for the next frame.
    ///
    /// # Errors
    ///
    /// See [`Receiver::receive`].
    pub fn receive(&mut self) -> Result<F> {
        self.receiver.receive()
    }

    /// Splits the connection, so that one thread can wait for frames while another sends.
    pub fn split(self) -> (Sender<F>, Receiver<F>) {
        (self.sender, self.receiver)
    }

    fn new(stream: TcpStream, name: F::Name, options: Options) -> Result<Self> {
        stream.set_nonblocking(false)?;
        stream.set_nodelay(true)?;
        let (stream, timeout) = (Arc::new(stream), options.timeout);
        Ok(Self {
            peer: name.clone(),
            name,
            sender: Sender {
                stream: Arc::clone(&stream),
                order: NameOrder::NATIVE,
                timeout,
                frame: PhantomData,
            },
            receiver: Receiver {
                stream,
                decoder: Decoder::new().with_limits(options.limits),
                timeout,
            },
        })
    }
}
