//! The `nullable` rule: an option of a string as C's `char *`, in which `None` is NULL.

use alloc::borrow::Cow;
use alloc::boxed::Box;
use alloc::ffi::CString;
use alloc::rc::Rc;
use alloc::string::String;
use core::ffi::CStr;

use crate::error::Result;
use crate::traits::pack::{Encoder, Pack, schema};
use crate::traits::refill::replace;
use crate::traits::unpack::{Decoder, Run, Unpack};
use crate::traits::view::Viewable;
use crate::wire::coding::Dialect;
use crate::wire::framing::Framing;
use crate::wire::layout::Layout;

/// A type that is sent as a string, and never as NULL.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be `nullable`",
    label = "this rule is for an option of a `String`, a `CString`, a path or the like"
)]
pub trait NeverNull {
    /// Whether it holds only UTF-8.
    const IS_UTF8: bool = false;
}

impl NeverNull for str {
    const IS_UTF8: bool = true;
}
impl NeverNull for String {
    const IS_UTF8: bool = true;
}
impl NeverNull for Cow<'_, str> {
    const IS_UTF8: bool = true;
}
impl NeverNull for CStr {}
impl NeverNull for CString {}
impl<T: NeverNull + ?Sized> NeverNull for &T {
    const IS_UTF8: bool = T::IS_UTF8;
}
impl<T: NeverNull + ?Sized> NeverNull for Box<T> {
    const IS_UTF8: bool = T::IS_UTF8;
}
impl<T: NeverNull + ?Sized> NeverNull for Rc<T> {
    const IS_UTF8: bool = T::IS_UTF8;
}
#[cfg(target_has_atomic = "ptr")]
impl<T: NeverNull + ?Sized> NeverNull for alloc::sync::Arc<T> {
    const IS_UTF8: bool = T::IS_UTF8;
}
#[cfg(feature = "std")]
const _: () = {
    impl NeverNull for std::ffi::OsStr {}
    impl NeverNull for std::ffi::OsString {}
    impl NeverNull for std::path::Path {}
    impl NeverNull for std::path::PathBuf {}
};

/// The wire type of a `nullable` field. `O` is the option or, when packing, a reference to it.
#[derive(Clone, Debug)]
pub struct Nullable<O>(pub O);

impl<O> Nullable<O> {
    /// Wraps the field for packing.
    #[inline(always)]
    pub fn of(option: O) -> Result<Self> {
        Ok(Self(option))
    }

    /// Unwraps the field after unpacking.
    #[inline(always)]
    pub fn into_inner(self) -> Result<O> {
        Ok(self.0)
    }
}

impl Nullable<Option<String>> {
    /// Unwraps a field whose `Cow` cannot borrow from the input.
    #[inline]
    pub fn into_cow(self) -> Result<Option<Cow<'static, str>>> {
        Ok(self.0.map(Cow::Owned))
    }
}

macro_rules! packed {
    ($($option:ty),*) => {$(
        impl<D: Dialect, T: NeverNull + Pack<D>> Pack<D> for Nullable<$option> {
            const LAYOUT: Layout = T::LAYOUT;
            schema!(Schema::new(&T::LAYOUT, Shape::Text(if T::IS_UTF8 { Characters::UTF8 } else { Characters::ANY }.or_null())));

            #[inline(always)]
            fn pack_into<E: Encoder<D>, F: Framing>(&self, out: &mut E, framing: F) -> Result<()> {
                match &self.0 {
                    Some(text) => text.pack_into(out, framing),
                    None => out.put_length(0),
                }
            }
        }
    )*};
}
packed!(Option<T>, &Option<T>);

impl<'de, D: Dialect, T: NeverNull + Unpack<'de, D>> Unpack<'de, D> for Nullable<Option<T>> {
    const LAYOUT: Layout = T::LAYOUT;

    #[inline(always)]
    fn unpack_from<R: Decoder<'de, D>, F: Framing>(input: &mut R, framing: F) -> Result<Self> {
        let start = input.rest();
        if input.take_length()? == 0 {
            return Ok(Self(None));
        }
        input.seek(start);
        T::unpack_from(input, framing).map(|text| Self(Some(text)))
    }

    #[inline(always)]
    fn refill<R: Decoder<'de, D>, F: Framing>(
        &mut self,
        input: &mut R,
        run: &mut Run,
        framing: F,
    ) -> Result<()> {
        let start = input.rest();
        let is_null = input.take_length()? == 0;
        input.seek(start);
        match &mut self.0 {
            Some(text) if !is_null => text.refill(input, run, framing),
            _ => replace(input, self, run, framing),
        }
    }
}

impl<O: Viewable> Viewable for Nullable<O> {
    type View<'a> = Nullable<O::View<'a>>;
}
