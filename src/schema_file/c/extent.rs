//! What is known of a type as a whole, which takes a look at all the types inside it.

use alloc::vec::Vec;

use crate::schema_file::model::{Body, Count, Definition, Document, Field, Presence, Ty};
use crate::schema_file::primitive::Primitive;
use crate::schema_file::validate::types_in;

/// The types that have some property.
pub(super) struct Property<'a> {
    document: &'a Document,
    has: Vec<bool>,
    of_ty: fn(&Self, &Ty) -> bool,
}

impl<'a> Property<'a> {
    /// Starts with no type, and adds those that follow from the others until there are no more.
    fn new(
        document: &'a Document,
        of_definition: fn(&Self, &Definition) -> bool,
        of_ty: fn(&Self, &Ty) -> bool,
    ) -> Self {
        let mut property = Self {
            document,
            has: alloc::vec![false; document.types.len()],
            of_ty,
        };
        let (mut has_grown, mut order) = (true, Vec::from_iter(0..document.types.len()));
        while core::mem::take(&mut has_grown) {
            for &index in &order {
                if !property.has[index] && of_definition(&property, &document.types[index]) {
                    (property.has[index], has_grown) = (true, true);
                }
            }
            order.reverse();
        }
        property
    }

    pub(super) fn holds_for(&self, ty: &Ty) -> bool {
        match ty {
            Ty::Named(name) => self
                .document
                .index_of(name)
                .is_some_and(|index| self.has[index]),
            _ => (self.of_ty)(self, ty),
        }
    }

    fn holds_inside(&self, ty: &Ty) -> bool {
        ty.parts().into_iter().any(|part| self.holds_for(part))
    }

    /// A value can have no bytes, apart from its header.
    pub(super) fn may_be_empty(document: &'a Document) -> Self {
        fn all(property: &Property<'_>, fields: &[Field]) -> bool {
            fields
                .iter()
                .all(|field| field.when.is_some() || property.holds_for(&field.ty))
        }
        let of_definition = |property: &Self, definition: &Definition| {
            let has_bytes = definition.extensible || matches!(definition.body, Body::Enum(_));
            !has_bytes
                && definition
                    .records()
                    .iter()
                    .all(|(_, fields)| all(property, fields))
        };
        Self::new(document, of_definition, |property, ty| match ty {
            Ty::Primitive(primitive) => {
                matches!(primitive, Primitive::Tail | Primitive::UnknownFields)
            }
            Ty::Tuple(fields) => all(property, fields),
            Ty::List(list) => {
                list.count.is_announced()
                    || list.count == Count::Rest
                    || matches!(list.count, Count::Fixed(_)) && property.holds_inside(ty)
            }
            Ty::Option(optional) => {
                optional.by == Presence::Trailing
                    || !matches!(optional.by, Presence::Flag(_)) && property.holds_inside(ty)
            }
            Ty::Nested(_) => false,
            _ => property.holds_inside(ty),
        })
    }

    /// A reader needs the buffer to end after a value.
    pub(super) fn runs_to_the_end(document: &'a Document) -> Self {
        let of_definition = |property: &Self, definition: &Definition| {
            !definition.extensible && types_in(definition).any(|ty| property.holds_for(ty))
        };
        Self::new(document, of_definition, |property, ty| match ty {
            Ty::Primitive(primitive) => *primitive == Primitive::Tail,
            Ty::List(list) if list.count == Count::Rest => true,
            Ty::Option(optional) if optional.by == Presence::Trailing => true,
            Ty::Nested(_) => false,
            _ => property.holds_inside(ty),
        })
    }

    /// It holds no type that holds itself.
    pub(super) fn is_finite(document: &'a Document) -> Self {
        let of_definition = |property: &Self, definition: &Definition| {
            types_in(definition).all(|ty| property.holds_for(ty))
        };
        Self::new(document, of_definition, |property, ty| {
            ty.parts().into_iter().all(|part| property.holds_for(part))
        })
    }

    /// Unpacking it may allocate.
    pub(super) fn owns_memory(document: &'a Document) -> Self {
        let of_definition = |property: &Self, definition: &Definition| {
            matches!(&definition.body, Body::Enum(choice) if choice.unknown.is_some())
                || definition
                    .records()
                    .iter()
                    .any(|(_, fields)| fields.iter().any(|field| property.holds_for(&field.ty)))
        };
        Self::new(document, of_definition, |property, ty| match ty {
            Ty::Primitive(primitive) => ty.characters().is_some() || primitive.is_bytes(),
            _ => ty.characters().is_some() || ty.is_indirect() || property.holds_inside(ty),
        })
    }
}
