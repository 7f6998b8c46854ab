//! Typed pack calls, chosen by the name that a vector gives their type.

use std::fmt::Debug;

use opal_dss::{Buffer, Dialect, Opal, Pack, Pmix, Reader, Result, UnpackOwned};
use serde_json::Value as Json;

use super::model::{FromJson, Transmit, assert_same, build};
use super::types::{opal_types, pmix_types};

/// What can be done with a call of one Rust type.
pub(crate) struct Typed<D: Dialect> {
    /// Builds these values and packs them.
    pub(crate) pack: fn(&mut Buffer<D>, &[Json]) -> Result<()>,
    /// Unpacks a call, and panics unless it holds these values as transmitted.
    pub(crate) expect: fn(&mut Reader<'_, D>, &[Json]) -> Result<()>,
    /// Unpacks a call, and packs it again.
    pub(crate) copy: fn(&mut Reader<'_, D>, &mut Buffer<D>) -> Result<()>,
}

impl<D: Dialect> Typed<D> {
    fn of<T>() -> Self
    where
        T: Pack<D> + UnpackOwned<D> + FromJson + Transmit + Debug + PartialEq,
    {
        fn built<T: FromJson>(values: &[Json]) -> Vec<T> {
            values.iter().map(build).collect()
        }
        Self {
            pack: |buffer, values| buffer.pack_slice(&built::<T>(values)),
            expect: |reader, values| {
                let expected = built::<T>(values).as_transmitted(reader.mode());
                reader
                    .unpack_vec()
                    .map(|found| assert_same(&found, &expected))
            },
            copy: |reader, buffer| buffer.pack_slice(&reader.unpack_vec::<T>()?),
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
