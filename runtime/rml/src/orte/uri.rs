use std::fmt;
use std::fs::File;
use std::io::{BufRead, BufReader, Read};
use std::net::SocketAddr;
use std::path::Path;
use std::str::FromStr;

use opal_dss::opal::{JobId, ProcessName, Vpid};

use crate::addresses::{MAX_LEN, bad, parse_parts, split};
use crate::error::{Error, Result};

/// A contact URI: the name of a process, and the addresses where it listens.
///
/// The text is `JOBID.VPID`, then parts such as `;tcp://ADDRESSES:PORTS` and
/// `;tcp6://[ADDRESSES]:PORTS`, where both are comma lists. Parts for other transports are passed
/// over. Addresses are numeric, or `localhost`: parsing looks nothing up.
///
/// ```
/// let uri: opal_rml::orte::Uri = "65536.0;tcp://10.0.0.1,10.0.1.1:5000;tcp6://[::1]:5001".parse()?;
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

fn parse_name(text: &str) -> Option<ProcessName> {
    let (jobid, vpid) = text.split_once('.')?;
    Some(ProcessName {
        jobid: JobId(jobid.parse().ok()?),
        vpid: Vpid(vpid.parse().ok()?),
    })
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
