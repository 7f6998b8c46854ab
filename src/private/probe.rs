//! Lets generated code test whether a type implements a trait, without adding a bound.
//!
//! Each test is a function of [`Probe`], which Rust picks if its bounds hold, and a function of the
//! same name in [`Otherwise`], which it picks if they do not. The compiler quotes the lines of some
//! bounds here, so users see their comments.

use core::marker::PhantomData;

use super::identity::Identity;
use super::read_back::{ReadBack, evaluate};
use crate::error::Result;
use crate::traits::pack::{Encoder, Pack};
use crate::traits::unpack::Unpack;
use crate::wire::coding::{Dialect, Family, Opal, Pmix};
use crate::wire::framing::Framing;
use crate::wire::sent::Sent;

/// The tests of the type `T`.
pub struct Probe<T: ?Sized>(PhantomData<T>);

// An impl that is generic over the dialect is only bounded on its fields' types. Without these two, a
// field that has a layout in no dialect would show only at the first use.

impl<T: Pack<Opal> + ?Sized> Probe<T> {
    /// Compiles if the type can be packed.
    pub fn packs() {}
}

impl<'de, T> Probe<T>
where
    T: Unpack<'de, Opal>, // Types that hold each other need `#[dss(bound())]` on one of them.
{
    /// Compiles if the type can be unpacked.
    pub fn unpacks() {}
}

impl<T: Default> Probe<T> {
    /// Returns the type's default.
    #[inline]
    pub fn default_value() -> Option<T> {
        Some(T::default())
    }
}

impl<T: Identity> Probe<T> {
    /// Whether no rule can tell the two apart.
    #[inline]
    pub fn are_same(value: &T, other: Option<T>) -> bool {
        other.is_some_and(|other| value.is_same(&other))
    }
}

#[allow(drop_bounds, reason = "this asks for the type's own impl")]
impl<T: Drop> Probe<T> {
    /// An old value that implements `Drop` is dropped, and not refilled.
    pub const HAS_DROP: bool = true;
}

impl<T> Probe<Option<T>> {
    /// Never compiles, since a type alias has hidden this option from the derive.
    pub fn is_no_option()
    where
        Option<T>: SpelledOut,
    {
    }
}

/// The rule of `T` that has this number, in the dialect `D`.
pub struct RuleOf<T, D, const RULE: usize>(PhantomData<(T, D)>);

impl<'de, T: ReadBack<'de, D, RULE>, D: Dialect, const RULE: usize> Probe<RuleOf<T, D, RULE>> {
    /// Runs a reader's checks on what `E` has written. `Any` is `D`, but generic code cannot know
    /// that.
    #[inline(always)]
    pub fn recheck<E: Encoder<Any>, Any: Dialect>(
        sent: Sent<'de>,
        framing: impl Framing,
    ) -> Result<Option<i128>> {
        evaluate::<T, D, E::Mode, RULE>(sent, framing).map(Some)
    }
}

/// Whether a dialect is the DSS. A probe has to name its dialect.
pub const fn is_opal<D: Dialect>() -> bool {
    matches!(D::FAMILY, Family::Opal)
}

/// What each test of a [`Probe`] does for the other types.
pub trait Otherwise<T: ?Sized> {
    /// The type does not implement `Drop`.
    const HAS_DROP: bool = false;

    /// Compiles if the type can be packed in PMIx's dialect.
    fn packs()
    where
        T: Packable, // Types that hold each other need `#[dss(bound())]` on one of them.
    {
    }

    /// Compiles if the type can be unpacked in PMIx's dialect.
    fn unpacks<'de>()
    where
        T: Unpackable<'de>,
    {
    }

    /// Returns `None`, since the type has no `Default`.
    fn default_value() -> Option<T>
    where
        T: Sized,
    {
        None
    }

    /// Returns `false`, since the values cannot be compared.
    fn are_same(_: &T, _: Option<T>) -> bool
    where
        T: Sized,
    {
        false
    }

    /// Compiles.
    #[inline(always)]
    fn is_no_option() {}

    /// Returns `None`, since the type cannot be unpacked.
    fn recheck<E, Any>(_: Sent<'_>, _: impl Framing) -> Result<Option<i128>> {
        Ok(None)
    }
}

impl<T: ?Sized> Otherwise<T> for Probe<T> {}

/// Provides the compiler's error message for [`Otherwise::packs`].
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be packed",
    label = "no dialect has a layout for this type",
    note = "derive `Pack` for it, send it as another type with `#[dss(as = ..)]`, or leave it out with `#[dss(skip)]`"
)]
pub trait Packable {}

#[diagnostic::do_not_recommend]
impl<T: Pack<Pmix> + ?Sized> Packable for T {}

/// Provides the compiler's error message for [`Otherwise::unpacks`].
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be unpacked",
    label = "no dialect has a layout for this type",
    note = "derive `Unpack` for it, send it as another type with `#[dss(as = ..)]`, or leave it out with `#[dss(skip)]`"
)]
pub trait Unpackable<'de> {}

#[diagnostic::do_not_recommend]
impl<'de, T: Unpack<'de, Pmix>> Unpackable<'de> for T {}

/// Provides the compiler's error message for [`Probe::is_no_option`].
#[diagnostic::on_unimplemented(
    message = "a type alias hides `{Self}` from this field's rule, which would give it other bytes",
    label = "write `Option<..>` here",
    note = "to keep the bytes that are stored with the alias, add `flag = i8` under `when`; under any rule, wrapping the option in a newtype keeps them"
)]
pub trait SpelledOut {}
