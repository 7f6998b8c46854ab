use std::fmt;
use std::fs::File;
use std::io::{BufRead, BufReader, Read};
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr};
use std::path::Path;
use std::str::FromStr;

use opal_dss::opal::{JobId, ProcessName, Vpid};

use crate::error::{Error, Result};

/// Enough for `MAX_ADDRESSES` addresses, however they are written.
const MAX_LEN: usize = 64 << 10;
/// Every address is paired with every port, so a short text could stand for millions.
const MAX_ADDRESSES: usize = 1024;

/// A contact URI: the name of a process, and the addresses where it listens.
///
/// The text is `JOBID.VPID`, then parts such as `;tcp://ADDRESSES:PORTS` and
/// `;tcp6://[ADDRESSES]:PORTS`, where both are comma lists. Parts for other transports are passed
/// over. Addresses are numeric, or `localhost`: parsing looks nothing up.
///
/// ```
/// let uri: opal_rml::Uri = "65536.0;tcp://10.0.0.1,10.0.1.1:5000;tcp6://[::1]:5001".parse()?;
/// assert_eq!(uri.name().jobid.0, 65536);
/// assert_eq!(uri.addresses()[2].to_string(), "[::1]:5001");
/// # Ok::<(), opal_rml::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Uri {
    name: ProcessName,
    addresses: Vec<SocketAddr>,
}

impl Uri {
    /// Creates the URI of a process that listens at `address`.
    pub fn new(name: ProcessName, address: SocketAddr) -> Self {
        Self {
            name,
            addresses: vec![address],
        }
    }

    /// Adds another address of the same process.
    #[must_use]
    pub fn with_address(mut self, address: SocketAddr) -> Self {
        self.addresses.push(address);
        self
    }

    /// Reads the first line of a file written by `mpirun --report-uri` or `orte-server -r`.
    ///
    /// # Errors
    ///
    /// [`Error::UriFile`] if it cannot be read, [`Error::BadText`] if it holds no URI.
    pub fn from_file(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        let mut line = String::new();
        File::open(path)
            .and_then(|file| BufReader::new(file.take(MAX_LEN as u64 + 1)).read_line(&mut line))
            .map_err(|cause| Error::UriFile {
                path: path.to_owned(),
                cause,
            })?;
        line.parse()
    }

    /// Returns the name of the process.
    pub fn name(&self) -> ProcessName {
        self.name
    }

    /// Returns the addresses where the process listens, in the order to try. There is at least one.
    pub fn addresses(&self) -> &[SocketAddr] {
        &self.addresses
    }
}

impl FromStr for Uri {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let (name, parts) = split(text)?;
        Ok(Self {
            name: parse_name(name).ok_or_else(|| bad("JOBID.VPID in decimal", name))?,
            addresses: parse_parts(parts, Ok)?,
        })
    }
}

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

fn parse_name(text: &str) -> Option<ProcessName> {
    let (jobid, vpid) = text.split_once('.')?;
    Some(ProcessName {
        jobid: JobId(jobid.parse().ok()?),
        vpid: Vpid(vpid.parse().ok()?),
    })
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

impl fmt::Display for Uri {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}.{}", self.name.jobid.0, self.name.vpid.0)?;
        let same_part =
            |a: &SocketAddr, b: &SocketAddr| a.port() == b.port() && a.is_ipv4() == b.is_ipv4();
        for part in self.addresses.chunk_by(same_part) {
            let hosts: Vec<_> = part
                .iter()
                .map(|address| address.ip().to_string())
                .collect();
            let hosts = hosts.join(",");
            match part[0] {
                SocketAddr::V4(first) => write!(f, ";tcp://{hosts}:{}", first.port())?,
                SocketAddr::V6(first) => write!(f, ";tcp6://[{hosts}]:{}", first.port())?,
            }
        }
        Ok(())
    }
}
