//! The C type that holds each type of a document.

use alloc::format;
use alloc::string::{String, ToString};
use alloc::vec::Vec;
use core::ptr;
use std::collections::HashMap;

use super::code::{Place, declaration};
use super::names::Scope;
use crate::schema_file::built_in;
use crate::schema_file::model::{Body, Choice, Count, Definition, Document, Field, Presence, Ty};
use crate::schema_file::primitive::{DialectName, Primitive};
use crate::schema_file::validate::types_in;

/// The built-in types of PMIx that `PMIx_Data_pack` takes as plain data: name, constant and C type.
const PMIX_TYPES: &[(&str, &str, &str)] = &[
    ("status", "STATUS", "pmix_status_t"),
    ("proc", "PROC", "pmix_proc_t"),
    ("proc_rank", "PROC_RANK", "pmix_rank_t"),
    ("persist", "PERSIST", "pmix_persistence_t"),
    ("scope", "SCOPE", "pmix_scope_t"),
    ("data_range", "DATA_RANGE", "pmix_data_range_t"),
    (
        "info_directives",
        "INFO_DIRECTIVES",
        "pmix_info_directives_t",
    ),
    ("data_type", "DATA_TYPE", "pmix_data_type_t"),
    ("proc_state", "PROC_STATE", "pmix_proc_state_t"),
    (
        "alloc_directive",
        "ALLOC_DIRECTIVE",
        "pmix_alloc_directive_t",
    ),
    ("iof_channel", "IOF_CHANNEL", "pmix_iof_channel_t"),
    ("job_state", "JOB_STATE", "pmix_job_state_t"),
    ("link_state", "LINK_STATE", "pmix_link_state_t"),
    ("timeval", "TIMEVAL", "struct timeval"),
];

/// A type that the C library knows.
#[derive(Clone, Copy)]
pub(super) struct Native {
    pub(super) constant: &'static str,
    pub(super) ty: &'static str,
}

/// A list, an array, an option or a tuple, which C needs a struct for.
pub(super) struct Container<'a> {
    pub(super) name: String,
    pub(super) ty: &'a Ty,
}

/// The names of an enum's constants, and of the members of its union. Its unknown variant is the last.
pub(super) struct Kinds {
    pub(super) ty: String,
    pub(super) constants: Vec<String>,
    pub(super) members: Vec<String>,
}

pub(super) struct Storage<'a> {
    pub(super) document: &'a Document,
    pub(super) prefix: String,
    /// The definitions that C needs, by their index.
    pub(super) used: Vec<usize>,
    pub(super) containers: Vec<Container<'a>>,
    stems: Vec<String>,
    natives: Vec<Option<Native>>,
    kinds: HashMap<&'a str, Kinds>,
    /// The index of each container, by its address in the document.
    indices: HashMap<*const Ty, usize>,
}

impl<'a> Storage<'a> {
    pub(super) fn new(document: &'a Document, prefix: String) -> Self {
        let mut scope = Scope::default();
        for own in ["bytes", "unknown"] {
            scope.add(own);
        }
        let native = |schema: &crate::schema::Schema| {
            let (_, constant, ty) = PMIX_TYPES
                .iter()
                .find(|(name, ..)| *name == schema.name && schema.id.is_some())?;
            (document.dialect == DialectName::Pmix).then_some(Native { constant, ty })
        };
        let mut storage = Self {
            document,
            prefix,
            used: Vec::new(),
            containers: Vec::new(),
            stems: document
                .types
                .iter()
                .map(|definition| scope.add(&definition.name))
                .collect(),
            natives: built_in::schemas(document)
                .into_iter()
                .map(|schema| native(schema?))
                .collect(),
            kinds: HashMap::new(),
            indices: HashMap::new(),
        };
        let (mut layouts, mut constants, mut next) = (HashMap::new(), Scope::default(), 0);
        constants.add("H");
        storage.meet(&document.root, &mut scope, &mut layouts);
        while let Some(definition) = storage.used.get(next).map(|index| &document.types[*index]) {
            next += 1;
            if storage.native(definition).is_none() {
                types_in(definition).for_each(|ty| storage.meet(ty, &mut scope, &mut layouts));
            }
            if let Body::Enum(choice) = &definition.body {
                let kinds = storage.name_kinds(definition, choice, &mut scope, &mut constants);
                storage.kinds.insert(&definition.name, kinds);
            }
        }
        storage.used.sort_unstable();
        storage
    }

    /// Names the containers in `ty`. Two that C cannot tell apart share a name.
    fn meet(&mut self, ty: &'a Ty, scope: &mut Scope, layouts: &mut HashMap<Vec<String>, usize>) {
        ty.parts()
            .into_iter()
            .for_each(|part| self.meet(part, scope, layouts));
        let stem = match self.stored(ty) {
            Ty::Named(name) => {
                let index = self
                    .document
                    .index_of(name)
                    .filter(|index| !self.used.contains(index));
                return self.used.extend(index);
            }
            other if !ptr::eq(other, ty) || self.is_nullable_pointer(ty) => return,
            Ty::List(list) => match list.count {
                Count::Fixed(len) => format!("{}_array_{len}", self.stem(&list.of)),
                _ => format!("{}_list", self.stem(&list.of)),
            },
            Ty::Option(optional) => format!("{}_option", self.stem(&optional.of)),
            Ty::Tuple(fields) => {
                String::from_iter(fields.iter().map(|field| self.stem(&field.ty) + "_")) + "tuple"
            }
            _ => return,
        };
        let next = self.containers.len();
        let index = *layouts.entry(self.members_of_container(ty)).or_insert(next);
        if index == next {
            let name = scope.add(stem[stem.len().saturating_sub(64)..].trim_start_matches('_'));
            self.containers.push(Container { name, ty });
        }
        self.indices.insert(ty, index);
    }

    fn name_kinds(
        &self,
        definition: &Definition,
        choice: &Choice,
        scope: &mut Scope,
        constants: &mut Scope,
    ) -> Kinds {
        let (stem, mut members) = (self.own_stem(definition), Scope::default());
        let names = choice
            .variants
            .iter()
            .map(|variant| &variant.name)
            .chain(&choice.unknown);
        let constant = |name| {
            format!(
                "{}_{}",
                self.prefix,
                constants.add(&format!("{stem}_{name}").to_ascii_uppercase())
            )
        };
        Kinds {
            ty: format!("{}_{}_t", self.prefix, scope.add(&format!("{stem}_kind"))),
            constants: names
                .clone()
                .map(constant)
                .map(|name| name.to_ascii_uppercase())
                .collect(),
            members: names.map(|name| members.member(name)).collect(),
        }
    }

    pub(super) fn definitions(&self) -> impl Iterator<Item = &'a Definition> + Clone {
        self.used.iter().map(|index| &self.document.types[*index])
    }

    fn index(&self, definition: &Definition) -> usize {
        self.document.index_of(&definition.name).unwrap_or_default()
    }

    pub(super) fn own_stem(&self, definition: &Definition) -> &str {
        &self.stems[self.index(definition)]
    }

    /// `wire_plan`, which starts the names of the type and its functions.
    pub(super) fn public_name(&self, definition: &Definition) -> String {
        format!("{}_{}", self.prefix, self.own_stem(definition))
    }

    pub(super) fn native(&self, definition: &Definition) -> Option<Native> {
        self.natives[self.index(definition)]
    }

    pub(super) fn kinds(&self, definition: &Definition) -> &Kinds {
        &self.kinds[&*definition.name]
    }

    pub(super) fn is_pmix(&self) -> bool {
        self.document.dialect == DialectName::Pmix
    }

    /// `OPAL_NAME` or `PMIX_NAME`.
    pub(super) fn constant(&self, name: &str) -> String {
        format!(
            "{}_{name}",
            self.document.dialect.name().to_ascii_uppercase()
        )
    }

    pub(super) fn buffer_type(&self) -> &'static str {
        if self.is_pmix() {
            "pmix_data_buffer_t"
        } else {
            "opal_buffer_t"
        }
    }

    /// Whether it is one number, string or blob, or a type of the C library's.
    pub(super) fn is_leaf(&self, ty: &Ty) -> bool {
        match self.document.innermost(ty) {
            Ty::Named(name) => self.native(self.document.definition(name)).is_some(),
            innermost => matches!(innermost, Ty::Primitive(_) | Ty::MaxLen(_)),
        }
    }

    /// Without the layers that C has no storage for.
    pub(super) fn stored<'t>(&self, ty: &'t Ty) -> &'t Ty {
        match ty {
            Ty::Converted(converted) => self.stored(&converted.of),
            Ty::Nested(nested) => self.stored(&nested.of),
            Ty::Option(optional) if matches!(optional.by, Presence::None(_)) => {
                self.stored(&optional.of)
            }
            Ty::Box(inner) if self.is_leaf(inner) => self.stored(inner),
            _ => ty,
        }
    }

    /// Whether it is an option of a box, which is NULL if it is absent.
    pub(super) fn is_nullable_pointer(&self, ty: &Ty) -> bool {
        matches!(ty, Ty::Option(optional) if matches!(self.stored(&optional.of), Ty::Box(_)))
    }

    /// The test of whether an option has a value, and the place of that value.
    pub(super) fn option(&self, ty: &Ty, place: &Place) -> (String, Place) {
        match self.is_nullable_pointer(ty) {
            true => (format!("(NULL != {place})"), place.clone()),
            false => (place.member("present").to_string(), place.member("value")),
        }
    }

    fn stem(&self, ty: &Ty) -> String {
        match self.stored(ty) {
            Ty::Named(name) => self.own_stem(self.document.definition(name)).into(),
            Ty::Box(inner) => self.stem(inner) + "_pointer",
            Ty::Option(optional) if self.is_nullable_pointer(self.stored(ty)) => {
                self.stem(&optional.of)
            }
            leaf @ (Ty::Primitive(_) | Ty::MaxLen(_)) => match &*self.type_of(leaf) {
                "char *" => "string".into(),
                ty => ty
                    .trim_start_matches(&format!("{}_", self.prefix))
                    .trim_end_matches("_t")
                    .into(),
            },
            container => self.containers[self.indices[&ptr::from_ref(container)]]
                .name
                .clone(),
        }
    }

    pub(super) fn type_of(&self, ty: &Ty) -> String {
        use Primitive::*;

        match self.stored(ty) {
            text if text.characters().is_some() => "char *".into(),
            Ty::Primitive(primitive) => match primitive {
                Bool | Int | Float | Double => primitive.name().into(),
                Byte => "uint8_t".into(),
                Uint => "unsigned".into(),
                ExactFloat => "float".into(),
                ExactDouble => "double".into(),
                ByteObject | Buffer | Tail => format!("{}_bytes_t", self.prefix),
                UnknownFields => format!("{}_unknown_t", self.prefix),
                _ => format!("{}_t", primitive.name()),
            },
            Ty::Box(inner) => declaration(&self.type_of(inner), "*"),
            option @ Ty::Option(optional) if self.is_nullable_pointer(option) => {
                self.type_of(&optional.of)
            }
            other => format!("{}_{}_t", self.prefix, self.stem(other)),
        }
    }

    /// The declarations in the struct of a container.
    pub(super) fn members_of_container(&self, ty: &Ty) -> Vec<String> {
        let declared = |ty, name: &str| declaration(&self.type_of(ty), name);
        match ty {
            Ty::List(list) => match list.count {
                Count::Fixed(len) => [declared(&list.of, &format!("items[{len}]"))].into(),
                _ => ["size_t count".into(), declared(&list.of, "*items")].into(),
            },
            Ty::Option(optional) => ["bool present".into(), declared(&optional.of, "value")].into(),
            Ty::Tuple(fields) => fields
                .iter()
                .zip(members(fields))
                .map(|(field, name)| declared(&field.ty, &name))
                .collect(),
            _ => Vec::new(),
        }
    }

    /// The fields of a variant, each with its place in the enum at `place`.
    pub(super) fn places_in_variant(
        &self,
        definition: &Definition,
        index: usize,
        fields: &[Field],
        place: &Place,
    ) -> Vec<Place> {
        let variant = place
            .member("as")
            .member(&self.kinds(definition).members[index]);
        match fields {
            [only] if only.name.is_empty() => [variant].into(),
            _ => places(fields, &variant),
        }
    }
}

/// The name of each field in its struct.
pub(super) fn members(fields: &[Field]) -> Vec<String> {
    let mut scope = Scope::default();
    fields
        .iter()
        .map(|field| scope.member(&field.name))
        .collect()
}

pub(super) fn places(fields: &[Field], record: &Place) -> Vec<Place> {
    members(fields)
        .iter()
        .map(|name| record.member(name))
        .collect()
}
