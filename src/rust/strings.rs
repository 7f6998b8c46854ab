//! `str`, `String` and paths: C strings that are never NULL.

use alloc::borrow::Cow;
use alloc::string::String;

use crate::codec::pack::{Encoder, Pack};
use crate::codec::schema::{Schema, Shape};
use crate::codec::unpack::{Decoder, Unpack};
use crate::codec::view::Viewable;
use crate::error::{ErrorKind, Result};
use crate::raw::kernels;
use crate::wire::dialect::Dialect;
use crate::wire::framing::Framing;
use crate::wire::layout::Layout;

/// Packs a type as a C string, with `$write` writing `$text` to `$out`.
macro_rules! pack_as_string {
    ($ty:ty, |$text:ident, $out:ident| $write:expr) => {
        impl<D: Dialect> Pack<D> for $ty {
            const LAYOUT: Layout = Layout::prefixed::<D>().named::<D>(Some(3), "string");
            const SCHEMA: &'static Schema = &Schema::new(&<Self as Pack<D>>::LAYOUT, Shape::Text);

            #[hot]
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
    ($ty:ty $(where $a:lifetime)?, |$input:ident| $read:expr) => {
        impl<'de $(: $a, $a)?, D: Dialect> Unpack<'de, D> for $ty {
            const LAYOUT: Layout = <str as Pack<D>>::LAYOUT;

            #[hot]
            fn unpack_from<R: Decoder<'de, D>, F: Framing>($input: &mut R, _: F) -> Result<Self> {
                $read
            }
        }
    };
}
pub(crate) use unpack_as_string;

pack_as_string!(str, |text, out| out.put_text(Some(text.as_bytes())));
pack_as_string!(String, |text, out| out.put_text(Some(text.as_bytes())));
pack_as_string!(Cow<'_, str>, |text, out| out
    .put_text(Some(text.as_bytes())));

unpack_as_string!(&'a str where 'a, |input| take_str(input));
unpack_as_string!(Cow<'a, str> where 'a, |input| take_str(input).map(Cow::Borrowed));
unpack_as_string!(String, |input| {
    let text = take_str(input)?;
    input.source().charge_heap(text.len())?;
    Ok(text.into())
});

#[hot]
fn take_str<'de, D: Dialect>(input: &mut impl Decoder<'de, D>) -> Result<&'de str> {
    let at = input.offset();
    kernels::utf8(input.take_non_null_text()?).ok_or_else(|| ErrorKind::NotUtf8.at(at))
}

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
    use std::path::{Path, PathBuf};

    use super::*;

    pack_as_string!(Path, |path, out| out.put_text(Some(bytes_of(path)?)));
    pack_as_string!(PathBuf, |path, out| out.put_text(Some(bytes_of(path)?)));

    unpack_as_string!(&'a Path where 'a, |input| take_path(input));
    unpack_as_string!(PathBuf, |input| {
        let path = take_path(input)?;
        input.source().charge_heap(path.as_os_str().len())?;
        Ok(path.into())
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
        return input
            .take_non_null_text()
            .map(<std::ffi::OsStr as std::os::unix::ffi::OsStrExt>::from_bytes)
            .map(Path::new);
        #[cfg(not(unix))]
        return take_str(input).map(Path::new);
    }
}
