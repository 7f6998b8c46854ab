//! The handshake, which is the same for ORTE (Open MPI 3.1 and 4) and PRRTE (Open MPI 5).

use std::fmt::Display;
use std::io;
use std::net::{SocketAddr, TcpStream};

use super::{Connection, Deadline, Options};
use crate::error::{Error, Result};
use crate::frame::{AnyFrame, Handshake, Kind, NameOrder};

/// Far longer than any real handshake, yet small enough to accept from an unknown peer.
const MAX_HANDSHAKE_LEN: u32 = 1024;

const ANSWER: &str = "send its handshake, which Open MPI 3.1 and 5 do only for the version text of their own release";

/// What a handshake needs to know of a frame.
pub(crate) trait Greeting: AnyFrame {
    fn hello(from: Self::Name, to: Self::Name, handshake: &Handshake) -> Self;

    fn origin(&self) -> Self::Name;

    /// The same frame, going back to its origin from `name`.
    fn returned_by(self, name: Self::Name) -> Self;
}

/// Tries each address in turn. `greet` is given a way to open sockets to it.
pub(crate) fn dial<C>(
    uri: &impl Display,
    addresses: &[SocketAddr],
    options: Options,
    greet: impl Fn(&dyn Fn() -> Result<TcpStream>) -> Result<C>,
) -> Result<C> {
    let unreachable = |cause| Error::Connect {
        uri: uri.to_string(),
        cause,
    };
    let mut failure = unreachable(io::ErrorKind::AddrNotAvailable.into());
    for address in addresses {
        let open = || match options.timeout {
            Some(timeout) => TcpStream::connect_timeout(address, timeout).map_err(unreachable),
            None => TcpStream::connect(address).map_err(unreachable),
        };
        match greet(&open) {
            Ok(connection) => return Ok(connection),
            Err(error) if matches!(failure, Error::Connect { .. }) => failure = error,
            Err(_) => {}
        }
    }
    Err(failure)
}

#[allow(private_bounds, reason = "nothing in here is public")]
impl<F: Greeting> Connection<F> {
    /// Sends our handshake as `name`, and checks that `peer` answers.
    pub(crate) fn greet(
        stream: TcpStream,
        [name, peer]: [F::Name; 2],
        order: NameOrder,
        options: Options,
    ) -> Result<Self> {
        let mut connection = Self::new(stream, name, options)?;
        (connection.peer, connection.sender.order) = (peer, order);
        connection.say_hello(options)?;
        let answer = connection.first_frame(ANSWER, |_| order)?;
        Handshake::decode(answer.payload())?.check_for(options.version)?;
        match answer.origin() {
            found if found == connection.peer => Ok(connection),
            found => Err(Error::wrong_peer(connection.peer, found)),
        }
    }

    /// Waits for the peer's handshake, and answers as `name`.
    pub(crate) fn answer(
        stream: TcpStream,
        name: F::Name,
        choose_order: impl FnOnce(&[u8]) -> NameOrder,
        options: Options,
    ) -> Result<Self> {
        let mut connection = Self::new(stream, name, options)?;
        let first = connection.first_frame("send its handshake", choose_order)?;
        connection.peer = first.origin();
        if first.kind() == Kind::Probe {
            connection.send(&first.returned_by(connection.name()))?;
            return Err(Error::Closed);
        }
        // Answered before it is checked, so that the peer too learns that the versions differ.
        let answered = connection.say_hello(options);
        Handshake::decode(first.payload())?.check_for(options.version)?;
        answered.map(|()| connection)
    }

    fn say_hello(&mut self, options: Options) -> Result<()> {
        let hello = F::hello(self.name(), self.peer(), &options.version.into());
        self.send(&hello).map_err(in_handshake)
    }

    /// Reads the peer's handshake or probe, and settles the order of names from its header.
    fn first_frame(
        &mut self,
        awaited: &'static str,
        choose_order: impl FnOnce(&[u8]) -> NameOrder,
    ) -> Result<F> {
        let deadline = Deadline::new(awaited, self.receiver.timeout);
        let header = self.receiver.peek_header(deadline).map_err(in_handshake)?;
        let order = choose_order(header);
        let (frame, len) = F::from_header(header, order)?;
        let kind = frame.kind();
        if !matches!(kind, Kind::Ident | Kind::Probe) || len > MAX_HANDSHAKE_LEN {
            let reason = format!("expected a handshake, found a {kind} frame of {len} bytes");
            return Err(Error::bad_frame(reason));
        }
        self.sender.order = order;
        self.receiver.decoder.settle_order(order);
        self.receiver.receive_by(deadline).map_err(in_handshake)
    }
}

fn in_handshake(error: Error) -> Error {
    match error {
        Error::Closed | Error::Truncated { .. } => Error::ClosedInHandshake,
        error => error,
    }
}
