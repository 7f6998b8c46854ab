//! A C string as C has it: maybe NULL, and any bytes.

use alloc::boxed::Box;
use alloc::string::String;
use alloc::vec::Vec;
use core::cmp::Ordering;
use core::fmt::{self, Write};
use core::hash::{Hash, Hasher};

use crate::codec::pack::{Encoder, Pack};
use crate::codec::schema::{Schema, Shape};
use crate::codec::unpack::{Decoder, Unpack};
use crate::codec::view::Viewable;
use crate::error::{ErrorKind, Result};
use crate::raw::nul;
use crate::raw::sink::Sink;
use crate::rust::strings::{pack_as_string, unpack_as_string};
use crate::wire::dialect::Dialect;
use crate::wire::framing::Framing;
use crate::wire::layout::Layout;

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
pub struct Text(Storage);

const INLINE: usize = 22;

#[derive(Clone, Default)]
enum Storage {
    #[default]
    Null,
    /// `len` counts a final NUL, as on the wire. The bytes after it are arbitrary.
    Inline {
        len: u8,
        bytes: [u8; INLINE],
    },
    Heap(Box<[u8]>),
    /// Found when the text is made, so that packing need not search.
    WithNul(Box<[u8]>),
}

/// A C string borrowed from the input: the view of [`Text`].
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct TextRef<'a>(pub(crate) Option<&'a [u8]>);

impl Text {
    /// C's NULL.
    pub const NULL: Self = Self(Storage::Null);

    /// The bytes, without a final NUL. NULL has none.
    pub fn as_bytes(&self) -> &[u8] {
        self.as_text_ref().as_bytes()
    }

    /// The text, unless it is NULL or not UTF-8.
    pub fn to_str(&self) -> Option<&str> {
        self.as_text_ref().to_str()
    }

    /// Whether this is C's NULL.
    pub fn is_null(&self) -> bool {
        matches!(self.0, Storage::Null)
    }

    /// Borrows the text.
    #[inline]
    pub fn as_text_ref(&self) -> TextRef<'_> {
        TextRef(match &self.0 {
            Storage::Null => None,
            Storage::Inline { len, bytes } => Some(&bytes[..usize::from(*len) - 1]),
            Storage::Heap(bytes) | Storage::WithNul(bytes) => Some(bytes),
        })
    }

    /// Checks that the text fits a C array that holds `MAX` bytes and a NUL.
    #[inline(always)]
    pub(crate) fn fits<const MAX: usize>(&self) -> Result<()> {
        match self.0 {
            Storage::Inline { .. } if MAX >= INLINE => Ok(()),
            _ => self.as_text_ref().fits::<MAX>(),
        }
    }
}

impl<'a> TextRef<'a> {
    /// The bytes, without a final NUL. NULL has none.
    pub fn as_bytes(self) -> &'a [u8] {
        self.0.unwrap_or_default()
    }

    /// The text, unless it is NULL or not UTF-8.
    pub fn to_str(self) -> Option<&'a str> {
        str::from_utf8(self.0?).ok()
    }

    /// Whether this is C's NULL.
    pub fn is_null(self) -> bool {
        self.0.is_none()
    }

    #[inline(always)]
    pub(crate) fn fits<const MAX: usize>(self) -> Result<()> {
        match self.0.map(<[u8]>::len) {
            None => Err(ErrorKind::NullString.into()),
            Some(len) if len > MAX => Err(ErrorKind::TextTooLong { len, max: MAX }.into()),
            Some(_) => Ok(()),
        }
    }
}

pack_as_string!(Text, |text, out| match &text.0 {
    Storage::Inline { len, bytes } => {
        out.put_int(i32::from(*len));
        out.sink().put_front(bytes, (*len).into());
        Ok(())
    }
    Storage::Null => out.put_length(0),
    Storage::Heap(bytes) => out.put_clean_text(bytes),
    Storage::WithNul(_) => Err(ErrorKind::InnerNul.into()),
});

unpack_as_string!(Text, |input| {
    let (len, onward) = input.take_text_and_onward()?;
    match (len, onward.first_chunk()) {
        (0, _) => Ok(Self::NULL),
        (..=INLINE, Some(&bytes)) => Ok(Self(Storage::Inline {
            len: len as u8,
            bytes,
        })),
        (..=INLINE, None) => Ok(Self::from(&onward[..len - 1])),
        _ => input
            .source()
            .charge_heap(len)
            .map(|()| Self(Storage::Heap(onward[..len - 1].into()))),
    }
});

pack_as_string!(TextRef<'_>, |text, out| out.put_text(text.0));
unpack_as_string!(TextRef<'a> where 'a, |input| input.take_text().map(TextRef));

impl From<&[u8]> for Text {
    fn from(text: &[u8]) -> Self {
        Self(if nul::contains(text) {
            Storage::WithNul(text.into())
        } else if text.len() < INLINE {
            let mut bytes = [0; INLINE];
            bytes[..text.len()].copy_from_slice(text);
            Storage::Inline {
                len: text.len() as u8 + 1,
                bytes,
            }
        } else {
            Storage::Heap(text.into())
        })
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

impl From<TextRef<'_>> for Text {
    fn from(text: TextRef<'_>) -> Self {
        text.0.map_or(Self::NULL, Self::from)
    }
}

/// What the owned and the borrowed text have in common.
macro_rules! texts {
    ($($ty:ty),*) => {$(
        impl Viewable for $ty {
            type View<'a> = TextRef<'a>;
        }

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
