//! Lets generated code test whether a field's type implements a trait, without adding a bound.
//!
//! Each test is an inherent function, which Rust picks if its bounds hold, and a trait function of
//! the same name, which it picks otherwise.

use core::marker::PhantomData;

use crate::traits::pack::Pack;
use crate::traits::unpack::Unpack;
use crate::wire::coding::{Opal, Pmix};

/// Reports a field that has no layout in any dialect, at the declaration of its type.
///
/// An impl that is generic over the dialect is only bounded on its fields' types, so the mistake
/// would otherwise show at the first use. The compiler quotes the lines of the bounds below, so the
/// user sees their comments.
pub struct InOpal<T: ?Sized>(PhantomData<T>);

impl<T: Pack<Opal> + ?Sized> InOpal<T> {
    /// Compiles if the type can be packed.
    pub fn packs() {}
}

impl<'de, T> InOpal<T>
where
    T: Unpack<'de, Opal>, // Types that hold each other need `#[dss(bound())]` on one of them.
{
    /// Compiles if the type can be unpacked.
    pub fn unpacks() {}
}

/// The fallback of [`InOpal`], which tries the PMIx dialect.
pub trait OrInPmix<T: ?Sized> {
    /// Compiles if the type can be packed.
    fn packs()
    where
        T: Packable, // Types that hold each other need `#[dss(bound())]` on one of them.
    {
    }

    /// Compiles if the type can be unpacked.
    fn unpacks<'de>()
    where
        T: Unpackable<'de>,
    {
    }
}

impl<T: ?Sized> OrInPmix<T> for InOpal<T> {}

/// Provides the compiler's error message for [`OrInPmix::packs`].
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be packed",
    label = "no dialect has a layout for this type",
    note = "derive `Pack` for it, send it as another type with `#[dss(as = ..)]`, or leave it out with `#[dss(skip)]`"
)]
pub trait Packable {}

#[diagnostic::do_not_recommend]
impl<T: Pack<Pmix> + ?Sized> Packable for T {}

/// Provides the compiler's error message for [`OrInPmix::unpacks`].
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be unpacked",
    label = "no dialect has a layout for this type",
    note = "derive `Unpack` for it, send it as another type with `#[dss(as = ..)]`, or leave it out with `#[dss(skip)]`"
)]
pub trait Unpackable<'de> {}

#[diagnostic::do_not_recommend]
impl<'de, T: Unpack<'de, Pmix>> Unpackable<'de> for T {}

/// Uses a type's `Default` and `PartialEq`, if it implements them.
pub struct Known<T>(PhantomData<T>);

impl<T: Default> Known<T> {
    /// Returns the type's default.
    #[inline]
    pub fn default_value() -> Option<T> {
        Some(T::default())
    }
}

impl<T: PartialEq> Known<T> {
    /// Whether the two are equal.
    #[inline]
    pub fn are_equal(value: &T, other: Option<T>) -> bool {
        other.is_some_and(|other| *value == other)
    }
}

/// The fallback of [`Known`], for a type without those traits.
pub trait OrUnknown<T> {
    /// Returns `None`, since the type has no `Default`.
    fn default_value() -> Option<T> {
        None
    }

    /// Returns `false`, since the values cannot be compared.
    fn are_equal(_: &T, _: Option<T>) -> bool {
        false
    }
}

impl<T> OrUnknown<T> for Known<T> {}

/// Finds an `Option` that a type alias hides from the derive.
pub struct Aliased<T: ?Sized>(PhantomData<T>);

impl<T> Aliased<Option<T>> {
    /// Never compiles.
    pub fn is_no_option()
    where
        Option<T>: SpelledOut,
    {
    }
}

/// The fallback of [`Aliased`], for any other type.
pub trait OrNoOption {
    /// Compiles.
    #[inline(always)]
    fn is_no_option() {}
}

impl<T: ?Sized> OrNoOption for Aliased<T> {}

/// Provides the compiler's error message for [`Aliased::is_no_option`].
#[diagnostic::on_unimplemented(
    message = "a type alias hides `{Self}` from this field's rule, which would give it other bytes",
    label = "write `Option<..>` here",
    note = "to keep the bytes that are stored with the alias, add `flag = i8` under `when`; under any rule, wrapping the option in a newtype keeps them"
)]
pub trait SpelledOut {}
