//! A compact list of nodes or ranks.

use bytes::Bytes;

use crate::codec::pack::{Encoder, Pack};
use crate::codec::schema::{Schema, Shape};
use crate::codec::unpack::{Decoder, Unpack};
use crate::error::{Error, ErrorKind, Result};
use crate::raw::sink::Sink;
use crate::raw::source::{Settings, Source};
use crate::wire::dialect::Pmix;
use crate::wire::framing::Framing;
use crate::wire::layout::Layout;

/// A list of nodes or ranks in one of libpmix's three notations: `pmix[..]`, `raw:..`, or a
/// compressed `blob:`. It has no length on the wire, so only these can be packed.
///
/// libpmix compresses from 5.0.10 and 6.1 on. Earlier releases never do, and lose their place in a
/// buffer that holds a `blob:`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Regex(Bytes);

const BLOB: &[u8] = b"blob:\0component=zlib:\0size=";

impl Regex {
    /// A regex from its bytes, without a final NUL.
    pub fn new(text: impl AsRef<[u8]>) -> Self {
        let text = text.as_ref();
        Self(if text.starts_with(BLOB) {
            Bytes::copy_from_slice(text)
        } else {
            [text, b"\0"].concat().into()
        })
    }

    /// The bytes, without a final NUL.
    pub fn as_bytes(&self) -> &[u8] {
        self.0
            .strip_suffix(b"\0")
            .filter(|_| !self.0.starts_with(BLOB))
            .unwrap_or(&self.0)
    }
}

/// The length of the regex at the front of the input.
fn measure(source: &Source<'_>) -> Result<usize> {
    let bytes = source.rest;
    let cut = || source.truncated(bytes.len() + 1);
    let end_of_text = |from: usize| {
        bytes[from..]
            .iter()
            .position(|&byte| byte == 0)
            .map(|len| from + len)
            .ok_or_else(cut)
    };
    if bytes.starts_with(b"pmix") || bytes.starts_with(b"raw:") {
        return end_of_text(0).map(|end| end + 1);
    }
    if [b"pmix", b"raw:", BLOB]
        .iter()
        .any(|prefix| prefix.starts_with(bytes))
    {
        return Err(cut());
    }
    let invalid = |what: &'static str| ErrorKind::Invalid(what.into()).at(source.offset());
    if !bytes.starts_with(BLOB) {
        return Err(invalid(
            "expected a regex that starts with `pmix`, `raw:` or `blob:`",
        ));
    }
    let end = end_of_text(BLOB.len())?;
    let digits = bytes[BLOB.len()..end]
        .strip_suffix(b":")
        .filter(|digits| digits.iter().all(u8::is_ascii_digit));
    let size = digits.and_then(|digits| str::from_utf8(digits).ok()?.parse::<usize>().ok());
    size.map(|size| size.saturating_add(end + 1))
        .ok_or_else(|| invalid("expected the size of a compressed regex"))
}

impl Pack<Pmix> for Regex {
    const LAYOUT: Layout = Layout::at_least(1).named::<Pmix>(Some(49), "regex");
    const SCHEMA: &'static Schema = &Schema::new(
        &<Self as Pack<Pmix>>::LAYOUT,
        Shape::Delimited {
            measure,
            text: true,
        },
    );

    fn pack_into<E: Encoder<Pmix>, F: Framing>(&self, out: &mut E, _: F) -> Result<()> {
        // The offset of a fault in these bytes would mean nothing in the buffer.
        let len = measure(&Source::new(&self.0, Settings::DEFAULT))
            .map_err(|error| Error::from(error.kind().clone()))?;
        if len != self.0.len() {
            return Err(Error::invalid(
                "a reader would not find the end of this regex",
            ));
        }
        out.sink().put(&self.0);
        Ok(())
    }
}

impl<'de> Unpack<'de, Pmix> for Regex {
    const LAYOUT: Layout = <Self as Pack<Pmix>>::LAYOUT;

    fn unpack_from<R: Decoder<'de, Pmix>, F: Framing>(input: &mut R, _: F) -> Result<Self> {
        let source = input.source();
        let bytes = source.take(measure(source)?)?;
        source.share(bytes).map(Self)
    }
}
