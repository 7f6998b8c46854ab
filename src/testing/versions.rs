//! Checks one version of a type against another.

use core::fmt::Debug;

use super::drawn::for_drawn;
use crate::buffer::Buffer;
use crate::dynamic::Type;
use crate::error::ErrorKind;
use crate::schema_file::SchemaFile;
use crate::traits::pack::Pack;
use crate::traits::unpack::UnpackOwned;
use crate::wire::coding::Coding;

/// Asserts that `T` and the version in a schema file read each other's bytes with the same meaning,
/// as `dss schema check` does.
///
/// # Panics
///
/// With the path and the direction of each break, or if `json` is no schema file.
#[track_caller]
pub fn assert_compatible<T, C>(_coding: C, json: &str)
where
    T: Pack<C::Dialect> + UnpackOwned<C::Dialect>,
    C: Coding,
{
    match SchemaFile::from_json(json) {
        Ok(older) => assert_no_breaks(&older, Type::<C>::of::<T>()),
        Err(error) => panic!("{error}"),
    }
}

/// Checks two versions that are both at hand. It compares their schemas, and then has each unpack
/// drawn values of the other, which also runs the Rust code that a schema has only as text.
///
/// # Panics
///
/// If the schemas are not compatible, if a value does not unpack as the other version, or if too few
/// values can be drawn, as for [`check`](super::check).
#[track_caller]
pub fn check_upgrade<Old, New, C>(coding: C)
where
    Old: Pack<C::Dialect> + UnpackOwned<C::Dialect> + Debug,
    New: Pack<C::Dialect> + UnpackOwned<C::Dialect> + Debug,
    C: Coding,
{
    assert_no_breaks(&Type::<C>::of::<Old>().into(), Type::<C>::of::<New>());
    send::<Old, New, C>(coding, "old to new");
    send::<New, Old, C>(coding, "new to old");
}

#[track_caller]
fn assert_no_breaks<C: Coding>(older: &SchemaFile, newer: Type<C>) {
    let comparison = older.compare(&newer.into());
    assert!(
        comparison.is_compatible(),
        "the versions are not compatible:\n{comparison}"
    );
}

#[track_caller]
fn send<From, To, C>(coding: C, direction: &str)
where
    From: Pack<C::Dialect> + UnpackOwned<C::Dialect> + Debug,
    To: UnpackOwned<C::Dialect>,
    C: Coding,
{
    for_drawn::<From, C>(coding, |drawn, _| {
        let (value, mut buffer) = (
            drawn.reader().unpack::<From>(),
            Buffer::new(coding, drawn.mode()),
        );
        let arrived = value
            .as_ref()
            .map_err(Clone::clone)
            .and_then(|value| buffer.pack(value))
            .and_then(|()| buffer.unpack_last::<To>());
        if let Err(error) = arrived
            && !matches!(error.kind(), ErrorKind::NotInCoding(_))
        {
            panic!("a value does not arrive, {direction}: {error}\nsent: {value:?}");
        }
    });
}
