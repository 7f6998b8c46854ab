//! A compile-time check that a field has a layout in some dialect.

use core::marker::PhantomData;

use crate::codec::pack::Pack;
use crate::codec::unpack::Unpack;
use crate::wire::dialect::{Opal, Pmix};

/// Finds, where a type is declared, a field that no dialect can carry.
///
/// An impl for any dialect only says that it applies where its fields do, so the mistake would
/// otherwise show at the first use. The inherent functions are chosen if the type serves the DSS,
/// and those of [`OrInPmix`] if it does not.
pub struct InOpal<T: ?Sized>(PhantomData<T>);

impl<T: Pack<Opal> + ?Sized> InOpal<T> {
    pub fn packs() {}
}

impl<'de, T: Unpack<'de, Opal>> InOpal<T> {
    pub fn unpacks() {}
}

pub trait OrInPmix<T: ?Sized> {
    fn packs()
    where
        T: Packable,
    {
    }

    fn unpacks<'de>()
    where
        T: Unpackable<'de>,
    {
    }
}

impl<T: ?Sized> OrInPmix<T> for InOpal<T> {}

#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be packed",
    label = "no dialect has a layout for this type",
    note = "derive `Pack` for it, send it as another type with `#[dss(as = ..)]`, or leave it out with `#[dss(skip)]`"
)]
pub trait Packable {}

#[diagnostic::do_not_recommend]
impl<T: Pack<Pmix> + ?Sized> Packable for T {}

#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be unpacked",
    label = "no dialect has a layout for this type",
    note = "derive `Unpack` for it, send it as another type with `#[dss(as = ..)]`, or leave it out with `#[dss(skip)]`"
)]
pub trait Unpackable<'de> {}

#[diagnostic::do_not_recommend]
impl<'de, T: Unpack<'de, Pmix>> Unpackable<'de> for T {}
