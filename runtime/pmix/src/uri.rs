//! Where a server listens.

use std::fmt;
use std::net::SocketAddr;
use std::str::FromStr;

use opal_dss::pmix::Proc;

use crate::error::Error;

/// A server's name and address, as in `prterun-node000-23@0.0;tcp4://127.0.0.1:50753`.
///
/// A rank finds it in its environment. A tool finds it on the first line of the file
/// `pmix.HOST.tool.PID` in the server's session directory.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Uri {
    pub(crate) server: Proc,
    pub(crate) address: SocketAddr,
}

impl Uri {
    /// Returns the server's own name.
    pub fn server(&self) -> &Proc {
        &self.server
    }

    /// Returns the address that the server listens on.
    pub fn address(&self) -> SocketAddr {
        self.address
    }
}

impl FromStr for Uri {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let parse = || {
            let (name, address) = text.split_once(';')?;
            let (nspace, rank) = name.rsplit_once('.')?;
            let (_, address) = address
                .split_once("://")
                .filter(|(scheme, _)| matches!(*scheme, "tcp4" | "tcp6"))?;
            Some(Self {
                server: Proc::new(nspace, rank.parse::<u32>().ok()?),
                address: address.parse().ok()?,
            })
        };
        parse().ok_or_else(|| {
            Error::Invalid(format!(
                "{text:?} is not a PMIx URI, which has the form NAME.RANK;tcp4://ADDRESS:PORT"
            ))
        })
    }
}

impl fmt::Display for Uri {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Proc { nspace, rank } = &self.server;
        let family = if self.address.is_ipv4() { 4 } else { 6 };
        write!(f, "{nspace}.{};tcp{family}://{}", rank.0, self.address)
    }
}
