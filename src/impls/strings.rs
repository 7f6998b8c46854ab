//! `str`, `String`, `CString`, `OsString` and paths: C strings that are never NULL.

use alloc::borrow::Cow;
use alloc::ffi::CString;
use alloc::string::String;
use core::ffi::CStr;

use crate::error::{Error, Result};
use crate::raw::kernels;
use crate::traits::pack::{Encoder, Pack};
use crate::traits::unpack::{Decoder, Unpack};
use crate::traits::view::viewed_as;
use crate::wire::allocate::Allocate;
use crate::wire::coding::Dialect;
use crate::wire::framing::Framing;
use crate::wire::layout::{Layout, Weight};
use crate::wire::text::{put_text, take_str, take_text};

/// The layout of a C string. `weight` is how much code the type's impl takes.
pub(crate) const fn string_layout<D: Dialect>(weight: Weight) -> Layout {
    Layout::prefixed::<D>()
        .named("string")
        .with_id::<D>(3, 3)
        .weighing(weight)
        .lossless()
}

/// Packs a type as a C string, with `$write` writing `$text` to `$out`.
macro_rules! pack_as_string {
    ($ty:ty, $weight:ident, $characters:ident, |$text:ident, $out:ident| $write:expr) => {
        impl<D: Dialect> Pack<D> for $ty {
            const LAYOUT: Layout = string_layout::<D>(Weight::$weight);
            $crate::traits::pack::schema!(Schema::new(
                &<Self as Pack<D>>::LAYOUT,
                Shape::Text(Characters::$characters),
            ));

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
/// `$refill` reads into the `$old` value.
macro_rules! unpack_as_string {
    (@refill $input:ident) => {};
    (@refill $input:ident $old:ident $refill:expr) => {
        #[inline(always)]
        fn refill<R: Decoder<'de, D>, F: Framing>(&mut self, $input: &mut R, _: &mut $crate::traits::unpack::Run, _: F) -> Result<()> {
            let $old = self;
            $refill
        }
    };
    ($ty:ty $(where $a:lifetime)?, $weight:ident, |$input:ident| $read:expr $(, |$old:ident| $refill:expr)?) => {
        impl<'de $(: $a, $a)?, D: Dialect> Unpack<'de, D> for $ty {
            const LAYOUT: Layout = string_layout::<D>(Weight::$weight);

            #[inline(always)]
            fn unpack_from<R: Decoder<'de, D>, F: Framing>($input: &mut R, _: F) -> Result<Self> {
                $read
            }

            unpack_as_string!(@refill $input $($old $refill)?);
        }
    };
}
pub(crate) use unpack_as_string;

pack_as_string!(str, LARGE, UTF8, |text, out| put_text(out, text.as_bytes()));
pack_as_string!(String, SMALL, UTF8, |text, out| put_text(
    out,
    text.as_bytes()
));
pack_as_string!(Cow<'_, str>, LARGE, UTF8, |text, out| put_text(
    out,
    text.as_bytes()
));

unpack_as_string!(&'a str where 'a, SMALL, |input| take_str(input));
unpack_as_string!(Cow<'a, str> where 'a, SMALL, |input| take_str(input).map(Cow::Borrowed));
unpack_as_string!(
    String,
    SMALL,
    |input| {
        let text = take_str(input)?;
        input.allocate(text.len(), || kernels::try_copy_str(text))
    },
    |old| {
        let text = take_str(input)?;
        let is_kept = input.source_mut().keeps(old.capacity(), text.len());
        input.allocate(
            text.len(),
            #[inline(always)]
            || {
                if is_kept {
                    kernels::overwrite_str(old, text);
                } else {
                    *old = kernels::try_copy_str(text)?;
                }
                Some(())
            },
        )
    }
);

viewed_as!(ordered &'a str: String = Self::from, &'s str = |text| text, Cow<'s, str> = Cow::Borrowed);

pack_as_string!(CStr, LARGE, ANY, |text, out| put_text(out, text.to_bytes()));
pack_as_string!(CString, LARGE, ANY, |text, out| put_text(
    out,
    text.to_bytes()
));

unpack_as_string!(&'a CStr where 'a, LARGE, |input| take_c_str(input));
unpack_as_string!(CString, LARGE, |input| {
    let text = take_c_str(input)?.to_bytes_with_nul();
    Self::from_vec_with_nul(input.copy(text)?).map_err(Error::invalid)
});

viewed_as!(ordered &'a CStr: CString = Self::from, &'s CStr = |text| text);

fn take_c_str<'de, D: Dialect>(input: &mut impl Decoder<'de, D>) -> Result<&'de CStr> {
    let start = input.rest();
    let len = take_text(input)?.len() + 1;
    let taken = input.since(start);
    CStr::from_bytes_with_nul(&taken[taken.len() - len..]).map_err(Error::invalid)
}

#[cfg(feature = "std")]
mod paths {
    use std::ffi::{OsStr, OsString};
    use std::path::{Path, PathBuf};

    use super::*;
    use crate::error::ErrorKind;

    pack_as_string!(Path, LARGE, ANY, |path, out| put_text(out, bytes_of(path)?));
    pack_as_string!(PathBuf, LARGE, ANY, |path, out| put_text(
        out,
        bytes_of(path)?
    ));
    pack_as_string!(OsStr, LARGE, ANY, |text, out| put_text(
        out,
        bytes_of(text.as_ref())?
    ));
    pack_as_string!(OsString, LARGE, ANY, |text, out| put_text(
        out,
        bytes_of(text.as_ref())?
    ));

    unpack_as_string!(&'a Path where 'a, LARGE, |input| take_path(input));
    unpack_as_string!(&'a OsStr where 'a, LARGE, |input| take_path(input).map(Path::as_os_str));
    unpack_as_string!(
        PathBuf,
        LARGE,
        |input| take_owned(input).map(Self::from),
        |old| refill_owned(input, old.as_mut_os_string())
    );
    unpack_as_string!(OsString, LARGE, |input| take_owned(input), |old| {
        refill_owned(input, old)
    });

    viewed_as!(ordered &'a Path: PathBuf = Self::from, &'s Path = |path| path);
    viewed_as!(ordered &'a OsStr: OsString = Self::from, &'s OsStr = |text| text);

    fn take_owned<'de, D: Dialect>(input: &mut impl Decoder<'de, D>) -> Result<OsString> {
        let mut owned = OsString::new();
        refill_owned(input, &mut owned).map(|()| owned)
    }

    fn refill_owned<'de, D: Dialect>(
        input: &mut impl Decoder<'de, D>,
        old: &mut OsString,
    ) -> Result<()> {
        let text = take_path(input)?.as_os_str();
        if !input.source_mut().keeps(old.capacity(), text.len()) {
            *old = OsString::new();
        }
        old.clear();
        input.allocate(text.len(), || old.try_reserve_exact(text.len()).ok())?;
        old.push(text);
        Ok(())
    }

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
        return take_text(input)
            .map(<OsStr as std::os::unix::ffi::OsStrExt>::from_bytes)
            .map(Path::new);
        #[cfg(not(unix))]
        return take_str(input).map(Path::new);
    }
}
