//! A compact list of nodes or ranks.

use bytes::Bytes;

use crate::error::{Error, ErrorKind, Result};
use crate::traits::pack::{Encoder, Pack, schema};
use crate::traits::unpack::{Decoder, Unpack};
use crate::traits::view::viewed_as;
use crate::wire::allocate::Allocate;
use crate::wire::coding::Pmix;
use crate::wire::framing::Framing;
use crate::wire::layout::Layout;

/// A compact list of node names or ranks, which PMIx calls a regex. It is in one of three
/// notations: `pmix[..]`, `raw:..`, or a compressed `blob:`. A reader finds its end from the
/// notation, so packing any other text is an error.
///
/// libpmix compresses from 5.0.10 and 6.1 on. Earlier releases never do, and lose their place in a
/// buffer that holds a `blob:`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Regex(Bytes);

const BLOB: &[u8] = b"blob:\0component=zlib:\0size=";

impl Regex {
    /// Creates a regex from its bytes, which have no final NUL. They are checked only when it is
    /// packed.
    pub fn new(text: impl AsRef<[u8]>) -> Self {
        let text = text.as_ref();
        Self(if text.starts_with(BLOB) {
            Bytes::copy_from_slice(text)
        } else {
            [text, b"\0"].concat().into()
        })
    }

    /// Returns the bytes, without a final NUL.
    pub fn as_bytes(&self) -> &[u8] {
        self.0
            .strip_suffix(b"\0")
            .filter(|_| !self.0.starts_with(BLOB))
            .unwrap_or(&self.0)
    }
}

/// The length of the regex at the front of the input.
fn measure(bytes: &[u8]) -> Result<usize> {
    let cut = || {
        Error::from(ErrorKind::Truncated {
            needed: bytes.len() + 1,
            remaining: bytes.len(),
        })
    };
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
    if !bytes.starts_with(BLOB) {
        return Err(Error::invalid(
            "expected a regex that starts with `pmix`, `raw:` or `blob:`",
        ));
    }
    let end = end_of_text(BLOB.len())?;
    let digits = bytes[BLOB.len()..end]
        .strip_suffix(b":")
        .filter(|digits| digits.iter().all(u8::is_ascii_digit));
    let size = digits.and_then(|digits| str::from_utf8(digits).ok()?.parse::<usize>().ok());
    size.map(|size| size.saturating_add(end + 1))
        .ok_or_else(|| Error::invalid("expected the size of a compressed regex"))
}

impl Pack<Pmix> for Regex {
    const LAYOUT: Layout = Layout::at_least(1)
        .named("regex")
        .with_id::<Pmix>(49, 49)
        .lossless();
    schema!(Schema::new(
        &<Self as Pack<Pmix>>::LAYOUT,
        Shape::Delimited {
            measure: Measure(|_, rest| measure(rest)),
            text: true,
        },
    ));

    fn pack_into<E: Encoder<Pmix>, F: Framing>(&self, out: &mut E, _: F) -> Result<()> {
        if measure(&self.0)? != self.0.len() {
            return Err(Error::invalid(
                "a reader would not find the end of this regex",
            ));
        }
        out.cursor().put(&self.0);
        Ok(())
    }
}

impl<'de> Unpack<'de, Pmix> for Regex {
    const LAYOUT: Layout = <Self as Pack<Pmix>>::LAYOUT;

    fn unpack_from<R: Decoder<'de, Pmix>, F: Framing>(input: &mut R, framing: F) -> Result<Self> {
        let RegexView(bytes) = RegexView::unpack_from(input, framing)?;
        input.share(bytes).map(Self)
    }
}

/// The view of a [`Regex`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct RegexView<'a>(&'a [u8]);

impl<'a> RegexView<'a> {
    /// Returns the bytes as they are on the wire, with any final NUL.
    pub fn as_bytes(self) -> &'a [u8] {
        self.0
    }
}

viewed_as!(RegexView<'a>: Regex = |view| Self(Bytes::copy_from_slice(view.0)));

impl<'de> Unpack<'de, Pmix> for RegexView<'de> {
    const LAYOUT: Layout = <Regex as Pack<Pmix>>::LAYOUT;

    fn unpack_from<R: Decoder<'de, Pmix>, F: Framing>(input: &mut R, _: F) -> Result<Self> {
        let len = measure(input.rest()).map_err(|error| error.at(input.at()))?;
        input.take(len).map(Self)
    }
}
