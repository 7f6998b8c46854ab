//! Typed pack calls, chosen by the name that a vector gives their type.

use std::fmt::Debug;

use opal_dss::{Buffer, Coding, Opal, Pack, Pmix, PmixV3, Reader, Result, UnpackOwned};
use serde_json::Value as Json;

use super::model::{FromJson, Transmit, assert_same, build};
use super::types::{opal_types, pmix_types, pmix_v3_types};

/// What can be done with a call of one Rust type.
pub(crate) struct Typed<C: Coding> {
    /// Builds these values and packs them.
    pub(crate) pack: fn(&mut Buffer<C>, &[Json]) -> Result<()>,
    /// Unpacks a call, and panics unless it holds these values as transmitted.
    pub(crate) expect: fn(&mut Reader<'_, C>, &[Json]) -> Result<()>,
    /// Unpacks a call, and packs it again.
    pub(crate) copy: fn(&mut Reader<'_, C>, &mut Buffer<C>) -> Result<()>,
}

impl<C: Coding> Typed<C> {
    fn of<T>() -> Self
    where
        T: Pack<C::Dialect> + UnpackOwned<C::Dialect> + FromJson + Transmit + Debug + PartialEq,
    {
        fn built<T: FromJson>(values: &[Json]) -> Vec<T> {
            values.iter().map(build).collect()
        }
        Self {
            pack: |buffer, values| {
                buffer.pack_slice(&built::<T>(values).packable_in(C::default(), buffer.mode()))
            },
            expect: |reader, values| {
                let expected = built::<T>(values).as_transmitted(reader.mode());
                reader
                    .unpack_slice()
                    .map(|found| assert_same(&found, &expected))
            },
            copy: |reader, buffer| buffer.pack_slice(&reader.unpack_slice::<T>()?),
        }
    }
}

macro_rules! by_name {
    ($($name:ident: $ty:ty,)*) => {
        |name: &str| match name {
            $(stringify!($name) => Typed::of::<$ty>(),)*
            other => panic!("no type is named `{other}`"),
        }
    };
}

pub(crate) fn opal(type_name: &str) -> Typed<Opal> {
    opal_types!(by_name)(type_name)
}

pub(crate) fn pmix(type_name: &str) -> Typed<Pmix> {
    pmix_types!(by_name)(type_name)
}

pub(crate) fn pmix_v3(type_name: &str) -> Typed<PmixV3> {
    pmix_v3_types!(by_name)(type_name)
}
