//! A C string, which may be NULL and need not be UTF-8.

use alloc::boxed::Box;
use alloc::string::String;
use alloc::vec::Vec;
use core::cmp::Ordering;
use core::convert::Infallible;
use core::fmt::{self, Write};
use core::hash::{Hash, Hasher};
use core::str::FromStr;

use crate::error::{ErrorKind, Result};
use crate::impls::strings::{pack_as_string, string_layout, unpack_as_string};
use crate::raw::{c_string, kernels, short};
use crate::traits::pack::{Encoder, Pack};
use crate::traits::unpack::{Decoder, Unpack};
use crate::traits::view::viewed_as;
use crate::wire::allocate::Allocate;
use crate::wire::coding::Dialect;
use crate::wire::decoder::Read;
use crate::wire::framing::Framing;
use crate::wire::layout::{Layout, Weight};
use crate::wire::text::{put_nullable_text, put_text, take_nullable_text, take_short_text};

/// A C string: NULL, or bytes that need not be UTF-8. The default is NULL, which differs from `""`.
///
/// Short text needs no allocation. Text with a NUL inside can be held, but not packed.
///
/// ```
/// use opal_dss::Text;
///
/// let host = Text::from("node001");
/// assert_eq!(host, "node001");
/// assert_eq!(Text::from(&b"caf\xe9"[..]).to_str(), None);
/// assert_ne!(Text::NULL, "");
/// ```
#[derive(Clone, Default)]
pub struct Text {
    /// Short text as it is on the wire, then arbitrary bytes. The last byte is the [`form`]. For
    /// other text, the first word is how many bytes at the end of `long` are unused.
    ///
    /// [`form`]: Self::form
    short: InlineText,
    /// Text that is not short. Two plain fields, unlike an enum, move in registers.
    long: Option<Box<[u8]>>,
}

/// 32 bytes, which is enough for most host names, namespaces and keys.
type InlineText = short::Short<4>;

/// A `form` up to this value is the wire length of inline text: 0 for NULL, or the length with its
/// NUL.
const INLINE: u8 = InlineText::CAPACITY as u8 - 1;
/// The `form` of text on the heap: it is long, or has a NUL inside and so cannot be packed.
const LONG: u8 = 0xff;

/// A C string borrowed from the input: the view of [`Text`].
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct TextRef<'a>(pub(crate) Option<&'a [u8]>);

impl Text {
    /// C's NULL.
    pub const NULL: Self = Self {
        short: InlineText::EMPTY,
        long: None,
    };

    /// Returns the bytes, without a final NUL. For NULL the slice is empty.
    pub fn as_bytes(&self) -> &[u8] {
        self.as_text_ref().as_bytes()
    }

    /// Returns the text as a `&str`, or `None` if it is NULL or not UTF-8.
    pub fn to_str(&self) -> Option<&str> {
        self.as_text_ref().to_str()
    }

    /// Returns whether this is C's NULL.
    pub fn is_null(&self) -> bool {
        self.form() == 0
    }

    /// Borrows the text.
    #[inline]
    pub fn as_text_ref(&self) -> TextRef<'_> {
        let short = || {
            self.short
                .bytes()
                .get(..usize::from(self.form()).checked_sub(1)?)
        };
        let unused = self.short.words()[0] as usize;
        TextRef(match &self.long {
            Some(long) => long.get(..long.len().wrapping_sub(unused)),
            None => short(),
        })
    }

    #[inline(always)]
    fn form(&self) -> u8 {
        (self.short.words()[3] >> 56) as u8
    }

    #[inline(always)]
    fn with_form(form: u8, short: InlineText, long: Option<Box<[u8]>>) -> Self {
        let mut words = short.words();
        words[3] = words[3] & u64::MAX >> 8 | u64::from(form) << 56;
        Self {
            short: InlineText::from_words(words),
            long,
        }
    }

    /// Like `from`, but returns `None` if the allocation fails. It is for bytes from the wire.
    pub(crate) fn try_from_bytes(text: &[u8]) -> Option<Self> {
        if text.len() < INLINE.into() {
            return Some(text.into());
        }
        Some(Self::with_form(
            LONG,
            InlineText::EMPTY,
            Some(kernels::try_copy(text)?.into()),
        ))
    }

    /// Checks that the text fits a C array that holds `MAX` bytes and a NUL.
    #[inline(always)]
    pub(crate) fn fits<const MAX: usize>(&self) -> Result<()> {
        match self.form() {
            1..=INLINE if MAX >= INLINE.into() => Ok(()),
            _ => self.as_text_ref().fits(MAX),
        }
    }
}

impl<'a> TextRef<'a> {
    /// C's NULL.
    pub const NULL: Self = Self(None);

    /// Creates a `TextRef` that borrows `text`, which has no final NUL.
    pub fn new(text: &'a (impl AsRef<[u8]> + ?Sized)) -> Self {
        Self(Some(text.as_ref()))
    }

    /// Returns the bytes, without a final NUL. For NULL the slice is empty.
    pub fn as_bytes(self) -> &'a [u8] {
        self.0.unwrap_or_default()
    }

    /// Returns the text as a `&str`, or `None` if it is NULL or not UTF-8.
    pub fn to_str(self) -> Option<&'a str> {
        str::from_utf8(self.0?).ok()
    }

    /// Returns whether this is C's NULL.
    pub fn is_null(self) -> bool {
        self.0.is_none()
    }

    #[inline(always)]
    pub(crate) fn fits(self, max: usize) -> Result<()> {
        match self.0.map(<[u8]>::len) {
            None => Err(ErrorKind::NullString.into()),
            Some(len) if len > max => Err(ErrorKind::TextTooLong { len, max }.into()),
            Some(_) => Ok(()),
        }
    }
}

pack_as_string!(Text, SMALL, ANY_OR_NULL, |text, out| match text.form() {
    len @ ..=INLINE => {
        out.put_int(i32::from(len));
        out.cursor()
            .put_front::<{ InlineText::CAPACITY }>(text.short.to_array(), len.into());
        Ok(())
    }
    _ => out.rarely(move |out| put_text(out, text.as_bytes())),
});

unpack_as_string!(Text, SMALL, |input| take(input), |old| match &old.long {
    None => take(input).map(|text| *old = text),
    Some(_) => input.rarely(|input| refill_long(input, old)),
});

#[inline(always)]
fn take<'de, D: Dialect>(input: &mut impl Read<'de, D>) -> Result<Text> {
    // Both branches give plain words, so that the common one stays in registers.
    let (form, short, long) = match take_short_text(input) {
        Some((len, front)) => (
            len as u8,
            InlineText::front_of(front).unwrap_or_default(),
            None,
        ),
        None => {
            let text = input.rarely(|input| match take_nullable_text(input)? {
                Some(text) => input.allocate(text.len(), || Text::try_from_bytes(text)),
                None => Ok(Text::NULL),
            })?;
            (
                text.form(),
                InlineText::from_words(text.short.words()),
                text.long,
            )
        }
    };
    Ok(Text::with_form(form, short, long))
}

fn refill_long<'de, D: Dialect>(input: &mut impl Read<'de, D>, old: &mut Text) -> Result<()> {
    let start = input.rest();
    if let Some(text) = take_nullable_text(input)?.filter(|text| text.len() >= INLINE.into())
        && let Some(mut long) = old.long.take()
        && input.source_mut().keeps(long.len(), text.len())
    {
        long[..text.len()].copy_from_slice(text);
        let unused = InlineText::from_words([(long.len() - text.len()) as u64, 0, 0, 0]);
        *old = Text::with_form(LONG, unused, Some(long));
        return input.charge_heap(text.len());
    }
    input.seek(start);
    take(input).map(|text| *old = text)
}

pack_as_string!(TextRef<'_>, LARGE, ANY_OR_NULL, |text, out| {
    put_nullable_text(out, text.0)
});
unpack_as_string!(TextRef<'a> where 'a, SMALL, |input| match take_short_text(input) {
    Some((len, front)) => Ok(Self(len.checked_sub(1).map(|len| &front[..len]))),
    None => input.rarely(|input| take_nullable_text(input).map(Self)),
});

impl From<&[u8]> for Text {
    fn from(text: &[u8]) -> Self {
        match InlineText::padded(text) {
            Some(short) if text.len() < INLINE.into() && !c_string::contains(text) => {
                Self::with_form(text.len() as u8 + 1, short, None)
            }
            _ => Self::with_form(LONG, InlineText::EMPTY, Some(text.into())),
        }
    }
}

macro_rules! from_bytes_of {
    ($($ty:ty),*) => {$(
        impl From<$ty> for Text {
            fn from(text: $ty) -> Self {
                Self::from(AsRef::<[u8]>::as_ref(&text))
            }
        }
    )*};
}
from_bytes_of!(&str, String, &String, Vec<u8>);

impl FromStr for Text {
    type Err = Infallible;

    #[inline]
    fn from_str(text: &str) -> Result<Self, Infallible> {
        Ok(text.into())
    }
}

impl From<TextRef<'_>> for Text {
    fn from(text: TextRef<'_>) -> Self {
        text.0.map_or(Self::NULL, Self::from)
    }
}

/// What the owned and the borrowed text have in common.
macro_rules! texts {
    ($($ty:ty),*) => {$(
        impl AsRef<[u8]> for $ty {
            fn as_ref(&self) -> &[u8] {
                self.as_bytes()
            }
        }

        impl PartialEq<str> for $ty {
            fn eq(&self, other: &str) -> bool {
                !self.is_null() && self.as_bytes() == other.as_bytes()
            }
        }

        impl PartialEq<&str> for $ty {
            fn eq(&self, other: &&str) -> bool {
                self == *other
            }
        }

        /// Bytes that are not UTF-8 print as U+FFFD, and NULL prints as nothing.
        impl fmt::Display for $ty {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.pad(&String::from_utf8_lossy(self.as_bytes()))
            }
        }
    )*};
}
texts!(Text, TextRef<'_>);

viewed_as!(ordered TextRef<'a>: Text = Self::from, TextRef<'s> = |text| text);

impl fmt::Debug for TextRef<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Some(bytes) = self.0 else {
            return f.write_str("NULL");
        };
        f.write_char('"')?;
        for chunk in bytes.utf8_chunks() {
            write!(
                f,
                "{}{}",
                chunk.valid().escape_debug(),
                chunk.invalid().escape_ascii()
            )?;
        }
        f.write_char('"')
    }
}

impl fmt::Debug for Text {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.as_text_ref().fmt(f)
    }
}

impl PartialEq for Text {
    fn eq(&self, other: &Self) -> bool {
        self.as_text_ref() == other.as_text_ref()
    }
}

impl Eq for Text {}

impl PartialOrd for Text {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl Ord for Text {
    fn cmp(&self, other: &Self) -> Ordering {
        self.as_text_ref().cmp(&other.as_text_ref())
    }
}

impl Hash for Text {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.as_text_ref().hash(state);
    }
}
