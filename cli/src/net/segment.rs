//! The TCP segment inside a captured packet.

use std::fmt::{self, Display, Formatter};
use std::hash::{Hash, Hasher};
use std::net::{IpAddr, SocketAddr};

use etherparse::{
    EtherType, IpNumber, LaxIpPayloadSlice, LaxIpSlice, SingleVlanSlice, TcpSlice, UdpHeaderSlice,
};
use pcap_parser::Linktype;

use super::file::Packet;
use super::moment::Moment;

/// One direction of a TCP connection.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Hop {
    pub from: SocketAddr,
    pub to: SocketAddr,
}

impl Hop {
    pub(crate) fn reversed(self) -> Self {
        Self {
            from: self.to,
            to: self.from,
        }
    }
}

/// Every packet is looked up by its hop, and the derived hash is several times slower.
impl Hash for Hop {
    #[inline]
    fn hash<H: Hasher>(&self, state: &mut H) {
        for end in [&self.from, &self.to] {
            match end.ip() {
                IpAddr::V4(address) => state.write_u32(address.to_bits()),
                IpAddr::V6(address) => state.write_u128(address.to_bits()),
            }
            state.write_u16(end.port());
        }
    }
}

impl Display for Hop {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        write!(f, "{} > {}", self.from, self.to)
    }
}

pub(super) struct Segment<'a> {
    pub time: Moment,
    pub hop: Hop,
    /// The sequence number of the first byte of data, which for a SYN is the one after its own.
    pub sequence: u32,
    pub acknowledged: Option<u32>,
    pub opens: bool,
    pub closes: bool,
    pub resets: bool,
    pub data: &'a [u8],
    /// How many more bytes of data the segment had on the wire.
    pub snapped: usize,
}

/// Why a packet gave no segment.
pub(super) enum Skip {
    /// It carries nothing of any TCP stream, or its headers are broken.
    Irrelevant,
    UnknownLink,
    Fragment,
    /// It carries another packet.
    Tunnel,
}

impl<'a> Segment<'a> {
    #[inline]
    pub(super) fn of(packet: &Packet<'a>, time: Moment) -> Result<Self, Skip> {
        let datagram = strip_link(packet.link, packet.data)?;
        let (ip, _) = LaxIpSlice::from_slice(datagram).map_err(|_| Skip::Irrelevant)?;
        let payload = ip.payload();
        if payload.ip_number != IpNumber::TCP {
            return Err(if is_tunnel(payload) {
                Skip::Tunnel
            } else {
                Skip::Irrelevant
            });
        }
        if payload.fragmented {
            return Err(Skip::Fragment);
        }
        let tcp = TcpSlice::from_slice(payload.payload).map_err(|_| Skip::Irrelevant)?;
        // The IP length is exact, while the packet's length may count padding. The IP length is 0
        // under segmentation offload, where the network card splits the segments later.
        let datagram_len = match &ip {
            LaxIpSlice::Ipv4(v4) => Some(usize::from(v4.header().total_len())).filter(|&n| n > 0),
            LaxIpSlice::Ipv6(v6) => match usize::from(v6.header().payload_length()) {
                0 => None,
                payload_len => Some(etherparse::Ipv6Header::LEN + payload_len),
            },
        };
        Ok(Self {
            time,
            hop: Hop {
                from: SocketAddr::new(ip.source_addr(), tcp.source_port()),
                to: SocketAddr::new(ip.destination_addr(), tcp.destination_port()),
            },
            sequence: tcp.sequence_number().wrapping_add(tcp.syn().into()),
            acknowledged: tcp.ack().then(|| tcp.acknowledgment_number()),
            opens: tcp.syn(),
            closes: tcp.fin(),
            resets: tcp.rst(),
            data: tcp.payload(),
            snapped: datagram_len.map_or(packet.snapped, |len| len.saturating_sub(datagram.len())),
        })
    }
}

fn is_tunnel(payload: &LaxIpPayloadSlice<'_>) -> bool {
    /// VXLAN, Geneve, the VXLAN of Linux, and WireGuard.
    const PORTS: [u16; 4] = [4789, 6081, 8472, 51820];
    match payload.ip_number {
        IpNumber::UDP => UdpHeaderSlice::from_slice(payload.payload)
            .is_ok_and(|udp| PORTS.contains(&udp.destination_port())),
        other => [
            IpNumber::IPV4,
            IpNumber::IPV6,
            IpNumber::GRE,
            IpNumber::ENCAPSULATING_SECURITY_PAYLOAD,
        ]
        .contains(&other),
    }
}

/// The IP datagram under a link header and any VLAN tags.
fn strip_link(link: Linktype, data: &[u8]) -> Result<&[u8], Skip> {
    let (type_offset, header_len) = match link {
        Linktype::ETHERNET => (12, 14),
        Linktype::LINUX_SLL => (14, 16),
        Linktype::LINUX_SLL2 => (0, 20),
        // IP over InfiniBand.
        Linktype(242) => (40, 44),
        // 12 and 14 are raw IP as some systems number it.
        Linktype::RAW | Linktype::IPV4 | Linktype::IPV6 | Linktype(12 | 14) => return Ok(data),
        Linktype::NULL | Linktype::LOOP => return data.get(4..).ok_or(Skip::Irrelevant),
        _ => return Err(Skip::UnknownLink),
    };
    let (header, mut rest) = data.split_at_checked(header_len).ok_or(Skip::Irrelevant)?;
    let mut ether_type = EtherType(u16::from_be_bytes([
        header[type_offset],
        header[type_offset + 1],
    ]));
    loop {
        match ether_type {
            EtherType::IPV4 | EtherType::IPV6 => return Ok(rest),
            EtherType::VLAN_TAGGED_FRAME
            | EtherType::PROVIDER_BRIDGING
            | EtherType::VLAN_DOUBLE_TAGGED_FRAME => {
                let vlan = SingleVlanSlice::from_slice(rest).map_err(|_| Skip::Irrelevant)?;
                (ether_type, rest) = (vlan.ether_type(), vlan.payload_slice());
            }
            // MPLS.
            EtherType(0x8847) => return Err(Skip::Tunnel),
            _ => return Err(Skip::Irrelevant),
        }
    }
}
