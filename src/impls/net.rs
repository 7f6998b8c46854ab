//! IP and socket addresses.

use core::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr, SocketAddrV4, SocketAddrV6};

use opal_dss_derive::__declare;

use super::stand_in::sent_as;
use crate::traits::view::own_views;

sent_as!(Ipv4Addr => u32, |address| Ok(address.to_bits()), |bits| Ok(Self::from_bits(bits)));
sent_as!(Ipv6Addr => [u8; 16], |address| Ok(address.octets()), |octets| Ok(octets.into()));
sent_as!(SocketAddrV4 => (Ipv4Addr, u16), |socket| Ok((*socket.ip(), socket.port())), |(ip, port)| Ok(Self::new(ip, port)));
sent_as!(
    SocketAddrV6 => (Ipv6Addr, u16, u32, u32),
    |socket| Ok((*socket.ip(), socket.port(), socket.flowinfo(), socket.scope_id())),
    |(ip, port, flow, scope)| Ok(Self::new(ip, port, flow, scope))
);

__declare! {
    #[dss(bound())]
    enum IpAddr {
        V4(Ipv4Addr) = 4,
        V6(Ipv6Addr) = 6,
    }

    #[dss(bound())]
    enum SocketAddr {
        V4(SocketAddrV4) = 4,
        V6(SocketAddrV6) = 6,
    }
}

own_views!(
    IpAddr,
    Ipv4Addr,
    Ipv6Addr,
    SocketAddr,
    SocketAddrV4,
    SocketAddrV6
);
