//! Turns a document into schemas, for the dynamic reader and writer to follow.

use alloc::boxed::Box;
use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;
use core::ptr;
use std::sync::{Mutex, MutexGuard, OnceLock, PoisonError};

use super::model::{self, Body, Definition, Document, Envelope, Id, Ty};
use super::primitive::{DialectName, Primitive};
use super::validate::types_in;
use super::{SchemaError, SchemaFile, built_in, formula, json};
use crate::schema::term::Term;
use crate::schema::{
    Characters, Choice, Count, Evaluation, Field, Presence, Rule, Schema, SchemaRef, Shape,
    Variant, VariantId,
};
use crate::type_id::TypeId;
use crate::wire::blob::Blob;
use crate::wire::coding::{Opal, Pmix};
use crate::wire::framing::Frame;

/// This many types inside each other count as one level of depth, as a box does. That bounds the
/// stack, whatever a file holds.
const TYPES_PER_LEVEL: usize = 6;

pub(super) struct Loaded {
    document: &'static Document,
    pub(super) root: &'static Schema,
    /// Those of the document's types, in its order.
    pub(super) types: Vec<&'static Schema>,
}

/// All that this program has loaded. Values and errors refer to a schema for as long as they like, so
/// none is freed. Instead each document is loaded only once, and their total is bounded.
static SHELF: Mutex<Shelf> = Mutex::new(Shelf::with_room(SchemaFile::MAX_LOADED));

struct Shelf {
    loaded: Vec<&'static Loaded>,
    /// How many more bytes of files may be loaded.
    room: usize,
}

impl Shelf {
    const fn with_room(room: usize) -> Self {
        Self {
            loaded: Vec::new(),
            room,
        }
    }

    fn load(&mut self, document: &Document) -> Option<&'static Loaded> {
        if let Some(known) = self.loaded.iter().find(|known| known.document == document) {
            return Some(known);
        }
        self.room = self.room.checked_sub(json::print(document).len())?;
        let loaded = leak(Loader::new(leak(document.clone())).load());
        self.loaded.push(loaded);
        Some(loaded)
    }
}

fn shelf() -> MutexGuard<'static, Shelf> {
    SHELF.lock().unwrap_or_else(PoisonError::into_inner)
}

fn leak<T>(value: T) -> &'static T {
    Box::leak(Box::new(value))
}

pub(super) fn loaded(document: &Document) -> Result<&'static Loaded, SchemaError> {
    shelf().load(document).ok_or_else(|| {
        SchemaError(format!(
            "a program may load {} MiB of different schema files at most",
            SchemaFile::MAX_LOADED >> 20
        ))
    })
}

/// The document that a schema came from, with that schema as its root.
pub(super) fn document_of(schema: &Schema) -> Option<Document> {
    shelf().loaded.iter().find_map(
        |Loaded {
             document,
             root,
             types,
         }| {
            let root = match types.iter().position(|ty| ptr::eq(*ty, schema)) {
                Some(index) => Ty::Named(document.types[index].name.clone()),
                None => ptr::eq(*root, schema).then(|| document.root.clone())?,
            };
            Some(Document {
                root,
                ..Document::clone(document)
            })
        },
    )
}

struct Loader {
    document: &'static Document,
    slots: &'static [OnceLock<Schema>],
    /// See [`height`](Self::height).
    heights: Vec<OnceLock<usize>>,
    built_in: Vec<Option<&'static Schema>>,
}

impl Loader {
    fn new(document: &'static Document) -> Self {
        let types = document.types.iter();
        Self {
            document,
            slots: Vec::from_iter(types.clone().map(|_| OnceLock::new())).leak(),
            heights: types.map(|_| OnceLock::new()).collect(),
            built_in: built_in::schemas(document),
        }
    }

    fn load(&self) -> Loaded {
        let types = (0..self.slots.len())
            .map(|index| self.defined(index))
            .collect();
        let root = match &self.document.root {
            Ty::Named(name) => self.defined(self.index_of(name)),
            root => leak(renamed(self.schema(root), "root")),
        };
        Loaded {
            document: self.document,
            root,
            types,
        }
    }

    fn index_of(&self, name: &str) -> usize {
        self.document.index_of(name).unwrap_or_default()
    }

    fn defined(&self, index: usize) -> &'static Schema {
        let built_in = self.built_in[index].copied();
        self.slots[index].get_or_init(|| {
            built_in.unwrap_or_else(|| self.definition(&self.document.types[index]))
        })
    }

    fn definition(&self, definition: &'static Definition) -> Schema {
        let frame = definition.framing.map(Frame::from);
        let fields = |fields| self.fields(fields, definition.extensible);
        let shape = match &definition.body {
            Body::Newtype(only) if definition.id.is_none() => {
                return renamed(self.schema(&only.ty), &definition.name);
            }
            Body::Newtype(only) => Shape::Alias(&fields(core::slice::from_ref(only))[0]),
            Body::Struct(own) if definition.extensible => Shape::Extensible(frame, fields(own)),
            Body::Struct(own) => Shape::Record(fields(own)),
            Body::Columns(own) => Shape::Columns(fields(own)),
            Body::Special => Shape::Opaque,
            Body::Enum(choice) => {
                let variants = choice.variants.iter().map(|variant| Variant {
                    name: &variant.name,
                    id: match &variant.id {
                        Id::Number(number) => VariantId::Number(*number),
                        Id::Text(text) => VariantId::Text(text),
                        Id::Other => VariantId::Other,
                    },
                    fields: fields(&variant.fields),
                });
                Shape::Enum(leak(Choice {
                    discriminant: Field::of("", self.reference(&choice.discriminant)).framed(frame),
                    variants: Vec::from_iter(variants).leak(),
                    extensible: definition.extensible,
                    unknown: choice.unknown.as_deref(),
                }))
            }
        };
        Schema {
            name: &definition.name,
            id: definition.id.map(TypeId),
            shape,
            ..Schema::OPAQUE
        }
    }

    /// How many types lie inside each other in `ty` before a level of depth is counted.
    fn height(&self, ty: &Ty) -> usize {
        let of_part = |part| {
            Some(self.height(part))
                .filter(|height| *height < TYPES_PER_LEVEL)
                .unwrap_or(1)
        };
        match ty {
            Ty::Primitive(_) | Ty::MaxLen(_) => 0,
            Ty::Converted(converted) => self.height(&converted.of),
            Ty::Named(name) => {
                let (index, definition) = (self.index_of(name), self.document.definition(name));
                *self.heights[index].get_or_init(|| match definition.wrapped() {
                    _ if self.built_in[index].is_some() => 1,
                    Some(only) => self.height(&only.ty),
                    None => 1 + types_in(definition).map(of_part).max().unwrap_or(0),
                })
            }
            _ if ty.is_indirect() => 1,
            _ => 1 + ty.parts().into_iter().map(of_part).max().unwrap_or(0),
        }
    }

    fn reference(&self, ty: &'static Ty) -> SchemaRef {
        let direct = match ty {
            Ty::Converted(converted) => return self.reference(&converted.of),
            Ty::Named(name) => SchemaRef::Loaded(&self.slots[self.index_of(name)]),
            _ => SchemaRef::Loaded(leak(self.schema(ty).into())),
        };
        if self.height(ty) < TYPES_PER_LEVEL {
            return direct;
        }
        SchemaRef::Loaded(leak(self.boxed(ty, direct).into()))
    }

    /// A box has the name and the id of what it holds, whose schema may not be finished yet.
    fn boxed(&self, ty: &'static Ty, held: SchemaRef) -> Schema {
        let (name, id) = match self.document.core(ty) {
            Ty::Named(name) => (&**name, self.document.definition(name).id.map(TypeId)),
            leaf @ (Ty::Primitive(_) | Ty::MaxLen(_)) => {
                (self.schema(leaf).name, self.schema(leaf).id)
            }
            _ => ("", None),
        };
        Schema {
            name,
            id,
            shape: Shape::Boxed(held),
            ..Schema::OPAQUE
        }
    }

    fn schema(&self, ty: &'static Ty) -> Schema {
        let primitive = |primitive: Primitive| *primitive.schema(self.document.dialect);
        match ty {
            Ty::Primitive(own) => primitive(*own),
            Ty::MaxLen(max_len) => Schema {
                shape: Shape::Text(Characters::at_most(*max_len)),
                ..primitive(Primitive::CString)
            },
            Ty::Named(name) => *self.defined(self.index_of(name)),
            Ty::Converted(converted) => self.schema(&converted.of),
            Ty::Box(held) => self.boxed(held, self.reference(held)),
            Ty::Tuple(fields) => Schema::unnamed(self.fields(fields, false)),
            Ty::List(_) | Ty::Option(_) | Ty::Nested(_) => {
                Schema::unnamed(leak([
                    self.layer(ty, &[], |held| Field::of("", self.reference(held)))
                ]))
            }
        }
    }

    fn fields(&self, fields: &'static [model::Field], is_extensible: bool) -> &'static [Field] {
        let field = |(index, field): (usize, &'static model::Field)| {
            let earlier = &fields[..index];
            Field {
                name: &field.name,
                frame: field
                    .framing
                    .map(Frame::from)
                    .or(is_extensible.then_some(Frame::Call)),
                condition: field
                    .when
                    .as_ref()
                    .map(|text| rule(text, formula::condition(text, earlier, self.document))),
                defaulted: field.default.is_some() || field.is_unknown(),
                ..self.outer_layers(
                    &field.ty,
                    earlier,
                    field.list().is_some_and(|list| list.count.is_announced()),
                )
            }
        };
        Vec::from_iter(fields.iter().enumerate().map(field)).leak()
    }

    /// A field has the layers that need the rest of its record. Any other is a type of its own.
    fn outer_layers(&self, ty: &'static Ty, earlier: &[model::Field], is_announced: bool) -> Field {
        match ty {
            Ty::Option(optional)
                if matches!(
                    optional.by,
                    model::Presence::When | model::Presence::None(_)
                ) =>
            {
                self.outer_layers(&optional.of, earlier, is_announced)
            }
            _ if is_announced => self.layer(ty, earlier, |held| {
                self.outer_layers(held, earlier, !matches!(ty, Ty::List(_)))
            }),
            _ => Field::of("", self.reference(ty)),
        }
    }

    /// Adds a list, an option or an envelope to the field that `inner` makes of what it holds.
    fn layer(
        &self,
        ty: &'static Ty,
        earlier: &[model::Field],
        inner: impl Fn(&'static Ty) -> Field,
    ) -> Field {
        match ty {
            Ty::List(list) => inner(&list.of).list(
                self.count(&list.count, earlier),
                list.each || list.count == model::Count::Rest,
            ),
            Ty::Option(optional) => inner(&optional.of).present(match &optional.by {
                model::Presence::Flag(flag) => Presence::Flag(self.reference(flag)),
                _ => Presence::Trailing,
            }),
            Ty::Nested(nested) => {
                inner(&nested.of).nested(match (nested.envelope, self.document.dialect) {
                    (Envelope::ByteObject, DialectName::Opal) => Blob::byte_object::<Opal>(),
                    (Envelope::ByteObject, DialectName::Pmix) => Blob::byte_object::<Pmix>(),
                    (Envelope::Buffer, DialectName::Opal) => Blob::buffer::<Opal>(),
                    (Envelope::Buffer, DialectName::Pmix) => Blob::buffer::<Pmix>(),
                })
            }
            _ => inner(ty),
        }
    }

    fn count(&self, count: &'static model::Count, earlier: &[model::Field]) -> Count {
        match count {
            model::Count::Type(ty) => Count::Own(self.reference(ty)),
            model::Count::Field(name) => Count::Field(
                earlier
                    .iter()
                    .position(|field| field.name == *name)
                    .unwrap_or_default(),
            ),
            model::Count::Computed(text) => {
                Count::Computed(rule(text, formula::count(text, earlier, self.document)))
            }
            model::Count::Fixed(len) => Count::Fixed(*len),
            model::Count::Call => Count::Call,
            model::Count::Rest => Count::Rest,
        }
    }
}

fn rule(text: &'static String, term: Option<Term>) -> Rule {
    Rule {
        text,
        evaluation: Evaluation::Loaded(term.map(leak)),
    }
}

/// Gives a newtype's name to the schema of its field, unless the old name says how it is read.
fn renamed(schema: Schema, name: &'static str) -> Schema {
    match schema.shape {
        _ if schema.is_byte() => schema,
        Shape::Blob(_) | Shape::Opaque => schema,
        _ => Schema { name, ..schema },
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::dynamic::Type;

    #[test]
    fn a_full_shelf_refuses_a_new_file_and_still_has_the_old_ones() {
        let [old, new] = [Type::<Opal>::of::<u8>(), Type::of::<u16>()].map(SchemaFile::from);
        let mut shelf = Shelf::with_room(old.to_json().len() + new.to_json().len() - 1);
        let first = shelf.load(&old.0).unwrap();
        assert!(shelf.load(&new.0).is_none());
        assert!(ptr::eq(shelf.load(&old.0).unwrap(), first));
    }
}
