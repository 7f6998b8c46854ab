//! The header of a frame, whose names can be in either byte order.

use opal_dss::opal::{JobId, ProcessName, RmlTag, Vpid};

use crate::error::Result;
use crate::frame::{Kind, ModuleName, NameOrder, Trailer};

/// The 64 bytes before a payload in Open MPI 3.1 and 4. The payload's length is not a field: it is
/// passed to [`encode`](Self::encode), and returned by [`decode`](Self::decode).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
pub struct Header {
    /// The process that first sent the frame. Relays do not change it.
    pub origin: ProcessName,
    /// The process that the frame is finally for, which need not be the next hop.
    pub destination: ProcessName,
    /// Which kind of message the payload is; 0 in handshakes.
    pub tag: RmlTag,
    /// A sequence number, which is not used over TCP: `u32::MAX` in messages, and 0 in handshakes.
    pub sequence: u32,
    /// The type of the frame.
    pub kind: Kind,
    /// The routing module that relays should use for the frame.
    pub module: ModuleName,
}

impl Header {
    /// The size of a header on the wire.
    pub const LEN: usize = 64;
    /// The size of each of the two names at its front.
    pub const NAME_LEN: usize = 8;

    /// Reads a header and the length of the payload that follows it.
    ///
    /// # Errors
    ///
    /// [`Error::BadFrame`](crate::Error::BadFrame) if the type or the module name is none that Open MPI could have written.
    pub fn decode(bytes: &[u8; Self::LEN], order: NameOrder) -> Result<(Self, u32)> {
        let mut bytes = &bytes[..];
        let origin = order.get_name(&mut bytes);
        let destination = order.get_name(&mut bytes);
        let trailer = Trailer::get(bytes, order)?;
        let header = Self {
            origin,
            destination,
            tag: RmlTag(trailer.tag),
            sequence: trailer.sequence,
            kind: trailer.kind,
            module: trailer.module,
        };
        Ok((header, trailer.payload_len))
    }

    /// Writes the header of a payload of `payload_len` bytes.
    pub fn encode(&self, payload_len: u32, order: NameOrder) -> [u8; Self::LEN] {
        let mut header = [0; Self::LEN];
        let mut bytes = &mut header[..];
        for name in [self.origin, self.destination] {
            order.put(name.jobid.0, &mut bytes);
            order.put(name.vpid.0, &mut bytes);
        }
        let trailer = Trailer {
            tag: self.tag.0,
            sequence: self.sequence,
            payload_len,
            kind: self.kind,
            module: self.module,
        };
        trailer.put(bytes, order);
        header
    }
}

impl NameOrder {
    /// Guesses the byte order of a header's names: the one that makes their local job numbers and
    /// vpids smaller. The guess is certain for a handshake between daemons, whose local job number
    /// is 0.
    pub fn guess(header: &[u8; Header::LEN]) -> Self {
        let oddness = |order: Self| {
            let mut bytes = &header[..];
            let [a, b] = [order.get_name(&mut bytes), order.get_name(&mut bytes)];
            let local_jobs = u32::from(a.jobid.local()) + u32::from(b.jobid.local());
            (local_jobs, u64::from(a.vpid.0) + u64::from(b.vpid.0))
        };
        let other = Self::NATIVE.opposite();
        if oddness(other) < oddness(Self::NATIVE) {
            other
        } else {
            Self::NATIVE
        }
    }

    fn get_name(self, bytes: &mut &[u8]) -> ProcessName {
        ProcessName {
            jobid: JobId(self.get(bytes)),
            vpid: Vpid(self.get(bytes)),
        }
    }
}
