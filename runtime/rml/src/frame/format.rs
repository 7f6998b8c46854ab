//! What the frames of ORTE (Open MPI 3.1 and 4) and PRRTE (Open MPI 5) have in common.

use std::fmt::{Debug, Display};

use bytes::{Buf, BufMut, Bytes};

use super::header::{Kind, ModuleName, NameOrder, until_nul};
use crate::error::{Error, Result};

/// A kind of frame: [`orte::Frame`](crate::orte::Frame) for Open MPI 3.1 and 4, or
/// [`prrte::Frame`](crate::prrte::Frame) for Open MPI 5. The trait is sealed.
#[allow(private_bounds, reason = "this seals the trait")]
pub trait AnyFrame: Format + Clone + Debug + Send + Sync + 'static {
    /// The type of a process name in these frames.
    type Name: Clone + Debug + Display + PartialEq + Send + Sync;
}

/// The layout of a frame. A header is two names, which differ between ORTE and PRRTE, and then a
/// [`Trailer`].
pub(crate) trait Format: Sized {
    const HEADER_LEN: usize;

    /// The likelier byte order of a whole header.
    fn guess_order(header: &[u8]) -> NameOrder;

    /// Reads a whole header into a frame with no payload yet, and gives the payload's length.
    fn from_header(header: &[u8], order: NameOrder) -> Result<(Self, u32)>;

    fn with_payload(self, payload: Bytes) -> Self;

    fn to_header(&self, order: NameOrder) -> Result<impl AsRef<[u8]>>;

    fn kind(&self) -> Kind;

    fn payload(&self) -> &[u8];

    /// Appends the whole frame to `out`, or nothing.
    fn append_to(&self, order: NameOrder, out: &mut impl BufMut) -> Result<()> {
        let header = self.to_header(order)?;
        let (size, limit) = (Self::HEADER_LEN + self.payload().len(), out.remaining_mut());
        if size > limit {
            return Err(Error::TooLarge {
                what: "the frame",
                size: size as u64,
                limit,
            });
        }
        out.put_slice(header.as_ref());
        out.put_slice(self.payload());
        Ok(())
    }
}

/// The part of a header after the names.
pub(crate) struct Trailer {
    pub tag: u32,
    pub sequence: u32,
    pub payload_len: u32,
    pub kind: Kind,
    pub module: ModuleName,
}

impl Trailer {
    pub(crate) fn get(mut bytes: &[u8], order: NameOrder) -> Result<Self> {
        Ok(Self {
            tag: bytes.get_u32(),
            sequence: order.get(&mut bytes),
            payload_len: bytes.get_u32(),
            kind: Kind::from_byte(bytes.get_u8())?,
            module: ModuleName::new(until_nul(&bytes[..ModuleName::FIELD_LEN]))
                .ok_or_else(|| Error::bad_frame("the routing module's name is not text"))?,
        })
    }

    pub(crate) fn put(&self, mut bytes: &mut [u8], order: NameOrder) {
        bytes.put_u32(self.tag);
        order.put(self.sequence, &mut bytes);
        bytes.put_u32(self.payload_len);
        bytes.put_u8(self.kind as u8);
        bytes.put_slice(self.module.as_str().as_bytes());
    }
}

/// The length of `payload`, if a header can hold it.
pub(crate) fn payload_len(payload: &[u8]) -> Result<u32> {
    u32::try_from(payload.len()).map_err(|_| Error::TooLarge {
        what: "the frame's payload",
        size: payload.len() as u64,
        limit: u32::MAX as usize,
    })
}
