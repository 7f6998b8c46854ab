//! The parts of a contact URI that ORTE and PRRTE spell alike.

use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr};
use std::str::FromStr;

use crate::error::{Error, Result};

/// Enough for `MAX_ADDRESSES` addresses, however they are written.
pub(crate) const MAX_LEN: usize = 64 << 10;
/// Every address is paired with every port, so a short text could stand for millions.
const MAX_ADDRESSES: usize = 1024;

/// The name in a URI, and the parts after it.
pub(crate) fn split(text: &str) -> Result<(&str, &str)> {
    if text.len() > MAX_LEN {
        return Err(bad("at most 64 KiB", text));
    }
    let text = text.trim();
    Ok(text.split_once(';').unwrap_or((text, "")))
}

/// The addresses in the TCP parts. `trim` cuts each down to its addresses and ports.
pub(crate) fn parse_parts<'a>(
    parts: &'a str,
    trim: impl Fn(&'a str) -> Result<&'a str>,
) -> Result<Vec<SocketAddr>> {
    let mut addresses = Vec::new();
    for part in parts.split(';') {
        match part.split_once("://") {
            Some(("tcp", rest)) => parse_part(trim(rest)?, Ipv4Addr::LOCALHOST, &mut addresses)?,
            Some(("tcp6", rest)) => parse_part(trim(rest)?, Ipv6Addr::LOCALHOST, &mut addresses)?,
            _ => {}
        }
    }
    match addresses.is_empty() {
        false => Ok(addresses),
        true if parts.contains("tcp4://") => Err(bad(
            "a tcp:// part (tcp4:// is a PMIx listener, another protocol)",
            parts,
        )),
        true => Err(bad("a ;tcp:// or ;tcp6:// part", parts)),
    }
}

fn parse_part<Ip>(text: &str, localhost: Ip, addresses: &mut Vec<SocketAddr>) -> Result<()>
where
    Ip: FromStr + Into<IpAddr> + Copy,
{
    let (hosts, ports) = text
        .rsplit_once(':')
        .ok_or_else(|| bad("ADDRESS:PORT", text))?;
    for host in hosts.split(',') {
        let host = host.trim_start_matches('[').trim_end_matches(']');
        let ip = match host.parse() {
            Ok(ip) => ip,
            Err(_) if host.eq_ignore_ascii_case("localhost") => localhost,
            Err(_) => {
                return Err(bad(
                    "an IPv4 address after tcp://, IPv6 after tcp6://",
                    host,
                ));
            }
        };
        for port in ports.split(',') {
            if addresses.len() == MAX_ADDRESSES {
                return Err(bad("at most 1024 pairs of address and port", text));
            }
            let port = port.parse().map_err(|_| bad("a port number", port))?;
            addresses.push(SocketAddr::new(ip.into(), port));
        }
    }
    Ok(())
}

pub(crate) fn bad(expected: &'static str, found: &str) -> Error {
    Error::bad_text("contact URI", expected, found)
}
