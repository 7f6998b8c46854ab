//! The library's calls for one type, behind function pointers. Nothing else of the checks is
//! compiled for each type.

use opal_dss::dynamic::Type;
use opal_dss::schema_file::SchemaError;
use opal_dss::{Buffer, Coding, Pack, Reader, Result, Unpack, UnpackOwned, View, Viewable};

use super::{Build, Describe, Value};

type Of<C> = <C as Coding>::Dialect;

/// Which pair of calls carries a value.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Form {
    /// `pack` and `unpack`.
    Alone,
    /// `pack_slice` and `unpack_slice`. The value is a list.
    Slice,
}

pub(crate) type Read<D> = fn(&mut Reader<'_, D>, Form) -> Result<Value>;

/// One type in one coding.
pub struct Codec<D: Coding> {
    pub(crate) pack: fn(&mut Buffer<D>, Form, &Value) -> Result<()>,
    pub(crate) unpack: Read<D>,
    /// Unpacks one value into the storage of the one given.
    pub(crate) reuse: fn(&mut Reader<'_, D>, &Value) -> Result<Value>,
    pub(crate) view: Option<Read<D>>,
    /// Unpacks one value and packs that again, which keeps an unknown variant whole.
    pub(crate) copy: fn(&mut Reader<'_, D>, &mut Buffer<D>) -> Result<()>,
    pub(crate) dynamic: Type<D>,
    /// The same, by way of its schema file.
    pub(crate) loaded: Result<Type<D>, SchemaError>,
}

impl<D: Coding> Codec<D> {
    /// For a type with no view.
    pub fn of<T: Pack<Of<D>> + UnpackOwned<Of<D>> + Build + Describe>() -> Self {
        Self {
            pack: |buffer, form, value| match form {
                Form::Alone => buffer.pack(&T::build(value)),
                Form::Slice => buffer.pack_slice(&Vec::<T>::build(value)),
            },
            unpack: |reader, form| match form {
                Form::Alone => described(reader.unpack::<T>()),
                Form::Slice => described(reader.unpack_slice::<T>()),
            },
            reuse: |reader, old| described(reader.unpack_reusing(T::build(old))),
            view: None,
            copy: |reader, buffer| match reader.unpack::<T>() {
                Ok(value) => buffer.pack(&value),
                Err(error) => Err(error),
            },
            dynamic: Type::of::<T>(),
            loaded: Type::from_json(&Type::<D>::of::<T>().to_json()),
        }
    }

    /// For a type with a view.
    pub fn with_view<T>() -> Self
    where
        T: Pack<Of<D>> + UnpackOwned<Of<D>> + Build + Describe + Viewable,
        for<'a> View<'a, T>: Unpack<'a, Of<D>> + Describe,
    {
        Self {
            view: Some(|reader, form| match form {
                Form::Alone => described(reader.unpack::<View<'_, T>>()),
                Form::Slice => described(reader.unpack_slice_view::<View<'_, T>>()),
            }),
            ..Self::of::<T>()
        }
    }
}

fn described(read: Result<impl Describe>) -> Result<Value> {
    match read {
        Ok(value) => Ok(value.describe()),
        Err(error) => Err(error),
    }
}
