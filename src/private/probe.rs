//! Questions about a field's type that generated code asks without adding a bound.
//!
//! Each is an inherent function, which Rust takes where its bounds hold, and a function of the same
//! name in a trait, which it takes elsewhere.

use core::marker::PhantomData;

use crate::pack::Pack;
use crate::unpack::Unpack;
use crate::wire::dialect::{Opal, Pmix};

/// Finds, where a type is declared, a field that no dialect can carry.
///
/// An impl for any dialect only says that it applies where its fields do, so the mistake would
/// otherwise show at the first use. The compiler quotes the lines of the bounds below, so their
/// comments reach the user.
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

/// See [`InOpal`].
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

/// Words the error of [`OrInPmix::packs`].
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be packed",
    label = "no dialect has a layout for this type",
    note = "derive `Pack` for it, send it as another type with `#[dss(as = ..)]`, or leave it out with `#[dss(skip)]`"
)]
pub trait Packable {}

#[diagnostic::do_not_recommend]
impl<T: Pack<Pmix> + ?Sized> Packable for T {}

/// Words the error of [`OrInPmix::unpacks`].
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be unpacked",
    label = "no dialect has a layout for this type",
    note = "derive `Unpack` for it, send it as another type with `#[dss(as = ..)]`, or leave it out with `#[dss(skip)]`"
)]
pub trait Unpackable<'de> {}

#[diagnostic::do_not_recommend]
impl<'de, T: Unpack<'de, Pmix>> Unpackable<'de> for T {}

/// What the standard traits tell of a type, if it has them.
pub struct Known<T>(PhantomData<T>);

impl<T: Default> Known<T> {
    /// The default.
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

/// See [`Known`].
pub trait OrUnknown<T> {
    /// There is none.
    fn default_value() -> Option<T> {
        None
    }

    /// They may differ.
    fn are_equal(_: &T, _: Option<T>) -> bool {
        false
    }
}

impl<T> OrUnknown<T> for Known<T> {}
