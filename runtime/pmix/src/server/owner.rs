//! Asks the kernel which user owns the other end of a loopback connection.
//!
//! The credential in a hello is only a claim, and TCP has no `SO_PEERCRED`. But both ends are sockets of
//! this kernel, and `sock_diag(7)` finds one by its addresses.

use std::io;
use std::net::{Ipv4Addr, SocketAddr, SocketAddrV4, TcpListener, TcpStream};
use std::os::fd::OwnedFd;

use rustix::net::{self, AddressFamily, RecvFlags, SendFlags, SocketFlags, SocketType, netlink};

const SOCK_DIAG_BY_FAMILY: u16 = 20;
const NLM_F_REQUEST: u16 = 1;
const REQUEST_LEN: u32 = 72;
const AF_INET: u8 = 2;
const IPPROTO_TCP: u8 = 6;
const TCP_ESTABLISHED: u8 = 1;

/// Where the reply has the message's type, the socket's state, its owner and its inode.
const TYPE_AT: usize = 4;
const STATE_AT: usize = 17;
const UID_AT: usize = 80;
const INODE_AT: usize = 84;

#[derive(Clone, Copy, Debug)]
pub(super) struct Owner {
    pub user: u32,
    /// What `/proc` calls the socket among a process's descriptors.
    pub inode: u32,
}

#[derive(Debug)]
pub(super) struct Owners(OwnedFd);

impl Owners {
    pub(super) fn open() -> io::Result<Self> {
        let (family, flags) = (AddressFamily::NETLINK, SocketFlags::CLOEXEC);
        let socket = net::socket_with(family, SocketType::DGRAM, flags, Some(netlink::SOCK_DIAG))?;
        Ok(Self(socket))
    }

    /// The owner of the socket at `from` that is connected to `to`, or `None` if there is none.
    pub(super) fn of(&self, from: SocketAddrV4, to: SocketAddrV4) -> io::Result<Option<Owner>> {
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
        let word = |at: usize| u32::from_ne_bytes([0, 1, 2, 3].map(|byte| reply[at + byte]));
        let (user, inode) = (word(UID_AT), word(INODE_AT));
        Ok(is_found.then_some(Owner { user, inode }))
    }
}

/// Opens the lookup of sockets' owners, and tests it on a connection of our own. A kernel that
/// cannot name the owner would have every rank turned away.
pub(super) fn checked_owners() -> io::Result<Owners> {
    let (owners, listener) = (
        Owners::open()?,
        TcpListener::bind((Ipv4Addr::LOCALHOST, 0))?,
    );
    let probe = TcpStream::connect(listener.local_addr()?)?;
    match owners.of(ipv4(probe.local_addr()?), ipv4(probe.peer_addr()?))? {
        Some(_) => Ok(owners),
        None => Err(io::Error::other("the kernel lacks the module tcp_diag")),
    }
}

pub(super) fn ipv4(address: SocketAddr) -> SocketAddrV4 {
    match address {
        SocketAddr::V4(address) => address,
        SocketAddr::V6(_) => unreachable!("the server has IPv4 sockets only"),
    }
}
