//! How the messages of one connection are encoded.

use opal_dss::pmix::UntypedArray;
use opal_dss::{Format, Limits, Mode, Pack, Pmix, PmixV3, Reader, Unpack};

use crate::error::{Error, Result};

/// The number in a frame's header. A reply has the same tag as its request.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
pub struct Tag(pub u32);

impl Tag {
    /// The tag of every [`Notice`](super::Notice).
    pub const NOTICE: Self = Self(0);
    /// The lowest tag of a request. Lower tags mark messages that are neither requests nor replies.
    pub const FIRST_REQUEST: Self = Self(101);
}

/// The coding, the buffer mode and the libpmix release of a connection. [`Hello::wire`] gives it.
///
/// [`Hello::wire`]: super::Hello::wire
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Wire {
    pub(crate) encoding: Encoding,
    pub(super) release: Release,
    pub(super) header_len: HeaderLen,
}

impl Wire {
    /// Puts a frame's header in front of a message's body.
    pub fn frame(self, tag: Tag, body: &[u8]) -> Result<Vec<u8>> {
        let mut frame = self.header(tag, body.len())?;
        frame.extend(body);
        Ok(frame)
    }

    pub(crate) fn header(self, tag: Tag, body_len: usize) -> Result<Vec<u8>> {
        let len = u32::try_from(body_len)
            .map_err(|_| Error::Invalid(format!("{body_len} bytes are too many for a frame")))?;
        let words = [0, tag.0, len, 0].map(u32::to_be_bytes);
        Ok(words.as_flattened()[..self.header_len as usize].to_vec())
    }
}

/// A 64-bit libpmix pads its headers, and a 32-bit one does not.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum HeaderLen {
    Packed = 12,
    Padded = 16,
}

impl HeaderLen {
    pub(super) const NATIVE: Self = match usize::BITS {
        64 => Self::Padded,
        _ => Self::Packed,
    };
}

/// A release of libpmix. The layout of some messages depends on the release, and not on the coding.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Release([u16; 3]);

impl Release {
    /// The first release whose group messages list the members.
    pub(super) const GROUP_MEMBERS: Self = Self([4, 2, 4]);
    /// The first release whose group reply has a flag before the context id.
    pub(super) const GROUP_FLAG: Self = Self([6, 0, 0]);
    pub(super) const TAG_ONLY_ARRAYS: Self = Self([6, 1, 0]);

    /// Whether a rank of this release expects a verdict on its credential in the answer, before the index.
    pub(super) fn has_verdict(self) -> bool {
        self < Self([2, 2, 3]) || (Self([3, 0, 0])..Self([3, 1, 3])).contains(&self)
    }

    /// Reads `5.0.8`, or `4.2.2rc2`.
    pub(super) fn parse(version: &str) -> Option<Self> {
        let mut numbers = version.split(|c: char| !c.is_ascii_digit());
        let mut next = || numbers.next()?.parse().ok();
        Some(Self([next()?, next()?, next().unwrap_or(0)]))
    }
}

/// How values are laid out in bytes. Peers with the same encoding can be passed each other's bytes unread.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Pack, Unpack)]
#[dss(dialect = pmix)]
pub(crate) struct Encoding {
    pub(super) is_v3: bool,
    pub(super) is_described: bool,
    pub(super) has_tag_only_arrays: bool,
}

impl Encoding {
    pub(crate) fn pack(self, value: &impl Pack<Pmix>) -> opal_dss::Result<Vec<u8>> {
        match self.is_v3 {
            true => self.v3().to_vec(value),
            false => self.v41().to_vec(value),
        }
    }

    pub(crate) fn unpack<'a, T: Unpack<'a, Pmix>>(self, bytes: &'a [u8]) -> opal_dss::Result<T> {
        match self.is_v3 {
            true => self.v3().from_slice(bytes),
            false => self.v41().from_slice(bytes),
        }
    }

    /// Unpacks the first call, and returns its length too.
    pub(crate) fn unpack_first<'a, T: Unpack<'a, Pmix>>(
        self,
        bytes: &'a [u8],
    ) -> opal_dss::Result<(T, usize)> {
        if self.is_v3 {
            let mut reader = Reader::new(PmixV3, self.mode(), bytes).with_limits(limits());
            Ok((reader.unpack()?, reader.position()))
        } else {
            let reader = Reader::new(Pmix, self.mode(), bytes).with_limits(limits());
            let mut reader = reader.with_untyped_array(self.untyped_array());
            Ok((reader.unpack()?, reader.position()))
        }
    }

    /// The byte that stands for the mode in a hello and in a nested buffer.
    pub(crate) fn mode_byte(self) -> u8 {
        1 + u8::from(self.is_described)
    }

    fn v3(self) -> Format<PmixV3> {
        Format::new(PmixV3, self.mode()).with_limits(limits())
    }

    fn v41(self) -> Format<Pmix> {
        let format = Format::new(Pmix, self.mode()).with_limits(limits());
        format.with_untyped_array(self.untyped_array())
    }

    fn untyped_array(self) -> UntypedArray {
        match self.has_tag_only_arrays {
            true => UntypedArray::TagOnly,
            false => UntypedArray::Sized,
        }
    }

    fn mode(self) -> Mode {
        match self.is_described {
            true => Mode::Described,
            false => Mode::Plain,
        }
    }
}

/// The limits for a client's messages. They are well under the defaults, so that a parcel, which
/// nests a client's values deeper, always packs.
fn limits() -> Limits {
    let mut limits = Limits::default();
    (limits.depth, limits.heap) = (24, 256 << 20);
    limits
}
