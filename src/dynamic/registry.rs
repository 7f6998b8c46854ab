//! Types by id and by name.

use alloc::vec::Vec;

use super::ty::Type;
use crate::error::{Error, ErrorKind, Result};
use crate::pack::Pack;
use crate::reader::Reader;
use crate::type_id::TypeId;
use crate::unpack::UnpackOwned;
use crate::wire::dialect::{Dialect, Opal, named};

/// A set of types, which are looked up by id or by name. Nothing is global, and typed packing never
/// consults one.
#[derive(Clone, Debug, Default)]
pub struct Registry<D: Dialect = Opal> {
    /// Ordered by id, with messages last.
    types: Vec<Type<D>>,
}

/// Why a type could not be registered.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum RegisterError {
    /// Another type has the id.
    #[error("type id {id} belongs to {holder} already")]
    IdTaken {
        /// The id.
        id: TypeId,
        /// The type that has it.
        holder: &'static str,
    },
    /// Another type has the name.
    #[error("a type named {0} is registered already")]
    NameTaken(&'static str),
    /// The type is packed by hand, or is one of Rust's own containers or a newtype over one.
    #[error(
        "the type has no name of its own; derive `Pack` for it, with an `id` if it is a newtype"
    )]
    Anonymous,
}

impl<D: Dialect> Registry<D> {
    /// A registry with no types, not even the built-in ones.
    pub const fn empty() -> Self {
        Self { types: Vec::new() }
    }

    /// Adds a type under the id and name of its `#[dss(..)]` attribute. A message is added under its
    /// name alone. ORTE leaves the ids from 150 up to others.
    pub fn register<T: Pack<D> + UnpackOwned<D>>(&mut self) -> Result<(), RegisterError> {
        let ty = Type::of::<T>();
        if ty.name().is_empty() {
            return Err(RegisterError::Anonymous);
        }
        if let Some((id, holder)) = ty.id().and_then(|id| Some((id, self.by_id(id)?.name()))) {
            return Err(RegisterError::IdTaken { id, holder });
        }
        if self.by_name(ty.name()).is_some() {
            return Err(RegisterError::NameTaken(ty.name()));
        }
        self.insert(ty);
        Ok(())
    }

    pub(super) fn insert(&mut self, ty: Type<D>) {
        let rank = |ty: &Type<D>| (ty.id().is_none(), ty.id());
        self.types.insert(
            self.types.partition_point(|other| rank(other) <= rank(&ty)),
            ty,
        );
    }

    /// The type with this id.
    pub fn by_id(&self, id: TypeId) -> Option<Type<D>> {
        self.iter().find(|ty| ty.id() == Some(id))
    }

    /// The type with this name.
    pub fn by_name(&self, name: &str) -> Option<Type<D>> {
        self.iter().find(|ty| ty.name() == name)
    }

    /// The types in the order of their ids, and then the messages.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = Type<D>> + '_ {
        self.types.iter().copied()
    }

    /// The type of the next call in a described buffer.
    pub fn next_type(&self, reader: &Reader<'_, D>) -> Result<Type<D>> {
        let untagged = || Error::invalid("a plain buffer does not say what types it holds");
        let id = reader
            .peek()?
            .id
            .ok_or_else(|| untagged().at(reader.position()))?;
        self.by_id(id)
            .ok_or_else(|| ErrorKind::UnknownType(named::<D>(id)).at(reader.position()))
    }
}
