//! Connecting to Open MPI 3.1 and 4, whose names can be in either byte order.

use std::net::TcpStream;

use opal_dss::opal::ProcessName;

use super::frame::Frame;
use super::uri::Uri;
use crate::connection::{Connection, Greeting, Options, dial};
use crate::error::{Error, Result};
use crate::frame::{Format, Handshake, NameOrder};

/// Connects to `uri` as the process `name`, trying its addresses in turn until one completes
/// the handshake. The byte order of names is found out from the peer's answer.
///
/// # Errors
///
/// [`Error::NewerVersion`] if `options` has a version after Open MPI 4.1, and
/// [`Error::Connect`] if nothing listens. Otherwise the first failed handshake's error, such as
/// [`Error::Version`], [`Error::WrongPeer`] or [`Error::TimedOut`].
pub fn connect(name: ProcessName, uri: &Uri, options: Options) -> Result<Connection<Frame>> {
    options.version.check_orte()?;
    dial(uri, uri.addresses(), options, |open| {
        let attempt = |order| Connection::greet(open()?, [name, uri.name()], order, options);
        attempt(NameOrder::NATIVE).or_else(|error| match error {
            // The peer uses the other byte order, so it has misread our name too. Connect
            // again.
            Error::WrongPeer { found, .. } if found == swapped(uri.name()).to_string() => {
                attempt(NameOrder::NATIVE.opposite())
            }
            error => Err(error),
        })
    })
}

/// Answers the handshake on a socket that a listener accepted, as the process `name`.
///
/// # Errors
///
/// As for [`connect`]. If the peer sends a [probe](crate::frame::Kind::Probe)
/// instead of a handshake, the probe is answered and the result is [`Error::Closed`].
pub fn accept(name: ProcessName, stream: TcpStream, options: Options) -> Result<Connection<Frame>> {
    options.version.check_orte()?;
    let choose_order = |header: &[u8]| {
        let is_for_us = |&order: &NameOrder| {
            Frame::from_header(header, order)
                .is_ok_and(|(frame, _)| frame.header.destination == name)
        };
        let likelier = Frame::guess_order(header);
        [likelier, likelier.opposite()]
            .into_iter()
            .find(is_for_us)
            .unwrap_or(likelier)
    };
    Connection::answer(stream, name, choose_order, options)
}

impl Greeting for Frame {
    fn hello(from: ProcessName, to: ProcessName, handshake: &Handshake) -> Self {
        Self::handshake(from, to, handshake)
    }

    fn origin(&self) -> ProcessName {
        self.header.origin
    }

    fn returned_by(mut self, name: ProcessName) -> Self {
        (self.header.origin, self.header.destination) = (name, self.header.origin);
        self
    }
}

fn swapped(mut name: ProcessName) -> ProcessName {
    name.jobid.0 = name.jobid.0.swap_bytes();
    name.vpid.0 = name.vpid.0.swap_bytes();
    name
}
