//! Types by id and by name.

use alloc::vec::Vec;

use super::ty::Type;
use crate::error::{Error, ErrorKind, Result};
use crate::reader::Reader;
use crate::traits::pack::Pack;
use crate::traits::unpack::UnpackOwned;
use crate::type_id::TypeId;
use crate::wire::coding::Coding;
use crate::wire::coding::{Dialect, Opal, named};

/// A set of types that can be looked up by id or by name.
///
/// It is needed only for dynamic values: `Buffer::pack` and `unpack` use no registry, and none is
/// global.
#[derive(Clone, Debug)]
pub struct Registry<C: Coding = Opal> {
    /// Ordered by id, with the types that have none last.
    pub(super) types: Vec<Type<C>>,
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
        /// The name of the type that has the id.
        holder: &'static str,
    },
    /// Another type has the name.
    #[error("a type named {0} is registered already")]
    NameTaken(&'static str),
    /// The type has no name: it has a hand-written `Pack`, or is a standard container or a newtype
    /// over one with no `id`.
    #[error(
        "the type has no name of its own; derive `Pack` for it, with an `id` if it is a newtype"
    )]
    Anonymous,
}

impl<C: Coding> Registry<C> {
    /// Creates a registry with no types, not even the built-in ones.
    pub const fn empty() -> Self {
        Self { types: Vec::new() }
    }
}

impl<C: Coding> Default for Registry<C> {
    fn default() -> Self {
        Self::empty()
    }
}

impl<D: Dialect, C: Coding<Dialect = D>> Registry<C> {
    /// Adds a type under the `id` and `name` of its `#[dss(..)]` attribute. A type with no id is
    /// added under its name alone. Open MPI leaves the ids from 150 up free.
    pub fn register<T: Pack<D> + UnpackOwned<D>>(&mut self) -> Result<(), RegisterError> {
        let ty = Type::of::<T>();
        if ty.name().is_empty() {
            return Err(RegisterError::Anonymous);
        }
        if let Some(id) = ty.id()
            && let Some(holder) = self.by_id(id)
        {
            let holder = holder.name();
            return Err(RegisterError::IdTaken { id, holder });
        }
        if self.by_name(ty.name()).is_some() {
            return Err(RegisterError::NameTaken(ty.name()));
        }
        self.insert(ty);
        Ok(())
    }

    /// Adds a type in the place of any that have its id or its name.
    #[cfg(feature = "schema")]
    pub(crate) fn replace(&mut self, ty: Type<C>) {
        let is_other = |other: &Type<C>| {
            other.name() != ty.name() && (ty.id().is_none() || other.id() != ty.id())
        };
        self.types.retain(is_other);
        self.insert(ty);
    }

    pub(super) fn insert(&mut self, ty: Type<C>) {
        let rank = |ty: &Type<C>| (ty.id().is_none(), ty.id());
        self.types.insert(
            self.types.partition_point(|other| rank(other) <= rank(&ty)),
            ty,
        );
    }

    /// Returns the type with this id.
    pub fn by_id(&self, id: TypeId) -> Option<Type<C>> {
        self.iter().find(|ty| ty.id() == Some(id))
    }

    /// Returns the type with this name.
    pub fn by_name(&self, name: &str) -> Option<Type<C>> {
        self.iter().find(|ty| ty.name() == name)
    }

    /// Returns the types in the order of their ids, followed by those that have none.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = Type<C>> + '_ {
        self.types.iter().copied()
    }

    /// Returns the type of the next call in a described buffer, without consuming anything.
    ///
    /// # Errors
    ///
    /// [`ErrorKind::UnknownType`] if the type is not registered, and [`ErrorKind::Invalid`] for a
    /// plain buffer, which has no tags. It also fails as [`Reader::peek`] does.
    pub fn next_type(&self, reader: &Reader<'_, C>) -> Result<Type<C>> {
        let untagged = || Error::invalid("a plain buffer does not say what types it holds");
        let id = reader
            .peek()?
            .id
            .ok_or_else(|| untagged().at(reader.position()))?;
        self.by_id(id)
            .ok_or_else(|| ErrorKind::UnknownType(named::<D>(id)).at(reader.position()))
    }
}
