//! Asks the kernel which user owns the other end of a loopback connection.
//!
//! The credential in a hello is only a claim, and TCP has no `SO_PEERCRED`. But both ends are sockets of
//! this kernel, and `sock_diag(7)` finds one by its addresses.

use std::io;
use std::net::SocketAddrV4;
use std::os::fd::OwnedFd;

use rustix::net::{self, AddressFamily, RecvFlags, SendFlags, SocketFlags, SocketType, netlink};

const SOCK_DIAG_BY_FAMILY: u16 = 20;
const NLM_F_REQUEST: u16 = 1;
const REQUEST_LEN: u32 = 72;
const AF_INET: u8 = 2;
const IPPROTO_TCP: u8 = 6;
const TCP_ESTABLISHED: u8 = 1;

/// Where the reply has the message's type, the socket's state and its owner.
const TYPE_AT: usize = 4;
const STATE_AT: usize = 17;
const UID_AT: usize = 80;

#[derive(Debug)]
pub(super) struct Owners(OwnedFd);

impl Owners {
    pub(super) fn open() -> io::Result<Self> {
        let (family, flags) = (AddressFamily::NETLINK, SocketFlags::CLOEXEC);
        let socket = net::socket_with(family, SocketType::DGRAM, flags, Some(netlink::SOCK_DIAG))?;
        Ok(Self(socket))
    }

    /// The user id of the socket at `from` that is connected to `to`, or `None` if there is none.
    pub(super) fn of(&self, from: SocketAddrV4, to: SocketAddrV4) -> io::Result<Option<u32>> {
        let request: [&[u8]; 14] = [
            &REQUEST_LEN.to_ne_bytes(),
            &SOCK_DIAG_BY_FAMILY.to_ne_bytes(),
            &NLM_F_REQUEST.to_ne_bytes(),
            &[0; 8], // sequence number and sender
            &[AF_INET, IPPROTO_TCP, 0, 0],
            &[0xff; 4], // in any state
            &from.port().to_be_bytes(),
            &to.port().to_be_bytes(),
            &from.ip().octets(),
            &[0; 12],
            &to.ip().octets(),
            &[0; 12],
            &[0; 4],    // on any interface
            &[0xff; 8], // with any cookie
        ];
        net::send(&self.0, &request.concat(), SendFlags::empty())?;
        let mut reply = [0; 1024];
        net::recv(&self.0, &mut reply, RecvFlags::DONTWAIT)?;

        // A socket that its process has closed lingers in another state, and then shows root as its owner.
        let is_found = reply[TYPE_AT..].starts_with(&SOCK_DIAG_BY_FAMILY.to_ne_bytes())
            && reply[STATE_AT] == TCP_ESTABLISHED;
        let uid = reply[UID_AT..].first_chunk().filter(|_| is_found);
        Ok(uid.copied().map(u32::from_ne_bytes))
    }
}
