use std::fmt;
use std::net::SocketAddr;
use std::str::FromStr;

use opal_dss::pmix::Proc;

use crate::addresses::{bad, parse_parts, split};
use crate::error::{Error, Result};

/// A contact URI: the name of a daemon, and the addresses where it listens.
///
/// The text is `NSPACE.RANK`, then parts such as `;tcp://ADDRESSES:PORTS:MASKS` and
/// `;tcp6://[ADDRESSES]:PORTS:MASKS`. All three are comma lists, and a mask is a number of bits.
///
/// ```
/// let uri: opal_rml::prrte::Uri = "prterun-head.lab-27@0.3;tcp://10.0.0.1:5000:24".parse()?;
/// assert_eq!(uri.name().to_string(), "[prterun-head.lab-27@0,3]");
/// assert_eq!(uri.addresses()[0].to_string(), "10.0.0.1:5000");
/// # Ok::<(), opal_rml::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Uri {
    name: Proc,
    addresses: Vec<SocketAddr>,
    /// The text after the name, as it was given, with the masks.
    parts: String,
}

impl Uri {
    /// Creates the URI of a daemon that listens at `address`, in a network whose prefix has
    /// `mask_bits` bits. A peer prefers to connect from an interface of its own in that network.
    pub fn new(name: Proc, address: SocketAddr, mask_bits: u8) -> Self {
        let (ip, port) = (address.ip(), address.port());
        Self {
            name,
            addresses: vec![address],
            parts: match address {
                SocketAddr::V4(_) => format!("tcp://{ip}:{port}:{mask_bits}"),
                SocketAddr::V6(_) => format!("tcp6://[{ip}]:{port}:{mask_bits}"),
            },
        }
    }

    /// Returns the name of the daemon.
    pub fn name(&self) -> &Proc {
        &self.name
    }

    /// Returns the addresses where the daemon listens, in the order to try. There is at least one.
    pub fn addresses(&self) -> &[SocketAddr] {
        &self.addresses
    }
}

impl FromStr for Uri {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let (name, parts) = split(text)?;
        Ok(Self {
            name: parse_name(name).ok_or_else(|| bad("NSPACE.RANK", name))?,
            addresses: parse_parts(parts, without_masks)?,
            parts: parts.to_owned(),
        })
    }
}

fn parse_name(text: &str) -> Option<Proc> {
    // A host name in the namespace can have dots of its own.
    let (nspace, rank) = text.rsplit_once('.')?;
    let name = Proc::new(nspace, rank.parse::<u32>().ok()?);
    let is_nspace = (1..=255).contains(&nspace.len()) && !nspace.contains('\0');
    is_nspace.then_some(name)
}

fn without_masks(part: &str) -> Result<&str> {
    let is_mask = |bits: &str| bits.parse::<u8>().is_ok_and(|bits| bits <= 128);
    match part.rsplit_once(':') {
        Some((rest, masks)) if rest.contains(':') && masks.split(',').all(is_mask) => Ok(rest),
        _ => Err(bad("ADDRESS:PORT:MASKBITS", part)),
    }
}

impl fmt::Display for Uri {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "{}.{};{}",
            self.name.nspace, self.name.rank.0, self.parts
        )
    }
}
