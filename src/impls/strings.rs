//! `str`, `String` and paths: C strings that are never NULL.

use alloc::borrow::Cow;
use alloc::string::String;

use crate::error::Result;
use crate::pack::{Encoder, Pack};
use crate::raw::kernels;
use crate::schema::{Schema, Shape};
use crate::unpack::{Decoder, Unpack};
use crate::view::Viewable;
use crate::wire::dialect::Dialect;
use crate::wire::framing::Framing;
use crate::wire::layout::{Layout, Weight};
use crate::wire::text::{put_text, take_str};

/// The layout of a C string, in a type whose impl has this weight.
pub(crate) const fn string_layout<D: Dialect>(weight: Weight) -> Layout {
    Layout::prefixed::<D>()
        .named("string")
        .with_id::<D>(3, 3)
        .weighing(weight)
        .lossless()
}

/// Packs a type as a C string, with `$write` writing `$text` to `$out`.
macro_rules! pack_as_string {
    ($ty:ty, $weight:ident, nullable: $nullable:literal, |$text:ident, $out:ident| $write:expr) => {
        impl<D: Dialect> Pack<D> for $ty {
            const LAYOUT: Layout = string_layout::<D>(Weight::$weight);
            const SCHEMA: &'static Schema = &Schema::new(
                &<Self as Pack<D>>::LAYOUT,
                Shape::Text {
                    nullable: $nullable,
                },
            );

            #[inline(always)]
            fn pack_into<E: Encoder<D>, F: Framing>(&self, $out: &mut E, _: F) -> Result<()> {
                let $text = self;
                $write
            }
        }
    };
}
pub(crate) use pack_as_string;

/// Unpacks a type from a C string, with `$read` reading from `$input`. It may borrow for `'a`.
macro_rules! unpack_as_string {
    ($ty:ty $(where $a:lifetime)?, $weight:ident, |$input:ident| $read:expr) => {
        impl<'de $(: $a, $a)?, D: Dialect> Unpack<'de, D> for $ty {
            const LAYOUT: Layout = string_layout::<D>(Weight::$weight);

            #[inline(always)]
            fn unpack_from<R: Decoder<'de, D>, F: Framing>($input: &mut R, _: F) -> Result<Self> {
                $read
            }
        }
    };
}
pub(crate) use unpack_as_string;

pack_as_string!(str, LARGE, nullable: false, |text, out| put_text(out, text.as_bytes()));
pack_as_string!(String, SMALL, nullable: false, |text, out| put_text(out, text.as_bytes()));
pack_as_string!(Cow<'_, str>, LARGE, nullable: false, |text, out| put_text(out, text.as_bytes()));

unpack_as_string!(&'a str where 'a, SMALL, |input| take_str(input));
unpack_as_string!(Cow<'a, str> where 'a, SMALL, |input| take_str(input).map(Cow::Borrowed));
unpack_as_string!(String, SMALL, |input| {
    let text = take_str(input)?;
    input.allocate(text.len(), || kernels::try_copy_str(text))
});

macro_rules! viewed_as {
    ($view:ty: $($ty:ty),*) => {$(
        impl Viewable for $ty {
            type View<'a> = &'a $view;
        }
    )*};
}
viewed_as!(str: String, &str, Cow<'_, str>);

#[cfg(feature = "std")]
mod paths {
    use std::ffi::OsString;
    use std::path::{Path, PathBuf};

    use super::*;
    use crate::error::ErrorKind;

    pack_as_string!(Path, LARGE, nullable: false, |path, out| put_text(out, bytes_of(path)?));
    pack_as_string!(PathBuf, LARGE, nullable: false, |path, out| put_text(out, bytes_of(path)?));

    unpack_as_string!(&'a Path where 'a, LARGE, |input| take_path(input));
    unpack_as_string!(PathBuf, LARGE, |input| {
        let (path, mut owned) = (take_path(input)?.as_os_str(), OsString::new());
        input.allocate(path.len(), || owned.try_reserve_exact(path.len()).ok())?;
        owned.push(path);
        Ok(owned.into())
    });

    viewed_as!(Path: PathBuf, &Path);

    /// A Unix path is any bytes. Elsewhere only Unicode has a meaning that every peer shares.
    fn bytes_of(path: &Path) -> Result<&[u8]> {
        if cfg!(unix) || path.to_str().is_some() {
            Ok(path.as_os_str().as_encoded_bytes())
        } else {
            Err(ErrorKind::NotUtf8.into())
        }
    }

    fn take_path<'de, D: Dialect>(input: &mut impl Decoder<'de, D>) -> Result<&'de Path> {
        #[cfg(unix)]
        return crate::wire::text::take_text(input)
            .map(<std::ffi::OsStr as std::os::unix::ffi::OsStrExt>::from_bytes)
            .map(Path::new);
        #[cfg(not(unix))]
        return take_str(input).map(Path::new);
    }
}
