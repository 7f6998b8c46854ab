use std::net::TcpStream;

use opal_dss::pmix::Proc;

use super::frame::Frame;
use super::uri::Uri;
use crate::connection::{Connection, Greeting, Options, dial};
use crate::error::Result;
use crate::frame::{Handshake, NameOrder};

/// Connects to `uri` as the daemon `name`, trying its addresses in turn until one completes the
/// handshake. `options` must have the peer's exact [version](Options::with_version).
///
/// # Errors
///
/// [`Error::NewerVersion`](crate::Error::NewerVersion) if that is after the last PRRTE that is known, and
/// [`Error::Connect`](crate::Error::Connect) if nothing listens. Otherwise the first failed handshake's error, such as
/// [`Error::WrongPeer`](crate::Error::WrongPeer), or [`Error::ClosedInHandshake`](crate::Error::ClosedInHandshake) for another version.
pub fn connect(name: Proc, uri: &Uri, options: Options) -> Result<Connection<Frame>> {
    options.version.check_prrte()?;
    dial(uri, uri.addresses(), options, |open| {
        let names = [name.clone(), uri.name().clone()];
        Connection::greet(open()?, names, NameOrder::NATIVE, options)
    })
}

/// Answers the handshake on a socket that a listener accepted, as the daemon `name`.
///
/// # Errors
///
/// [`Error::Version`](crate::Error::Version), or as for [`connect`]. If the peer sends a
/// [probe](crate::frame::Kind::Probe) instead of a handshake, the probe is answered and the result
/// is [`Error::Closed`](crate::Error::Closed).
pub fn accept(name: Proc, stream: TcpStream, options: Options) -> Result<Connection<Frame>> {
    options.version.check_prrte()?;
    Connection::answer(stream, name, |_| NameOrder::NATIVE, options)
}

impl Greeting for Frame {
    fn hello(from: Proc, to: Proc, handshake: &Handshake) -> Self {
        Self::handshake(from, to, handshake)
    }

    fn origin(&self) -> Proc {
        self.header.origin.clone()
    }

    fn returned_by(mut self, name: Proc) -> Self {
        self.header.destination = std::mem::replace(&mut self.header.origin, name);
        self
    }
}
