//! The functions that free what unpacking allocated. They take a value that is only partly filled in,
//! since the rest is zeroed.

use alloc::format;
use alloc::string::{String, ToString};

use super::code::{Code, Place, emit};
use super::extent::Property;
use super::storage::{Storage, places};
use crate::schema_file::model::{Body, Count, Definition, Field, Ty};
use crate::schema_file::primitive::Primitive;

pub(super) fn all(storage: &Storage<'_>) -> String {
    let owns_memory = &Property::owns_memory(storage.document);
    let function = |definition| {
        let mut free = Free {
            storage,
            owns_memory,
            code: Code::body(),
        };
        if storage.native(definition).is_none() {
            free.definition(definition, &Place::Behind("value".into()));
        }
        let (name, body) = (storage.public_name(definition), free.code.text);
        format!(
            "void {name}_free({name}_t *value)\n{{\n{body}    memset(value, 0, sizeof *value);\n}}\n\n"
        )
    };
    storage.definitions().map(function).collect()
}

struct Free<'s> {
    storage: &'s Storage<'s>,
    owns_memory: &'s Property<'s>,
    code: Code,
}

impl Free<'_> {
    fn definition(&mut self, definition: &Definition, place: &Place) {
        match &definition.body {
            Body::Newtype(only) => self.value(&only.ty, place),
            Body::Struct(fields) | Body::Columns(fields) => {
                self.fields(fields, &places(fields, place))
            }
            Body::Enum(choice) => {
                let (kinds, kind) = (self.storage.kinds(definition), place.member("kind"));
                for (index, variant) in choice.variants.iter().enumerate() {
                    if variant
                        .fields
                        .iter()
                        .any(|field| self.owns_memory.holds_for(&field.ty))
                    {
                        emit!(self.code, "if ({} == {kind}) {{", kinds.constants[index]);
                        self.fields(
                            &variant.fields,
                            &self.storage.places_in_variant(
                                definition,
                                index,
                                &variant.fields,
                                place,
                            ),
                        );
                        self.code.add("}");
                    }
                }
                if let Some((constant, member)) = kinds
                    .constants
                    .iter()
                    .zip(&kinds.members)
                    .nth(choice.variants.len())
                {
                    emit!(
                        self.code,
                        "if ({constant} == {kind}) free({}.fields.bytes.data);",
                        place.member("as").member(member)
                    );
                }
            }
            Body::Special => {}
        }
    }

    fn fields(&mut self, fields: &[Field], places: &[Place]) {
        for (field, place) in fields
            .iter()
            .zip(places)
            .filter(|(field, _)| !field.implied)
        {
            self.value(&field.ty, place);
        }
    }

    fn value(&mut self, ty: &Ty, place: &Place) {
        let (storage, ty) = (self.storage, self.storage.stored(ty));
        match ty {
            _ if !self.owns_memory.holds_for(ty) => {}
            Ty::Primitive(Primitive::UnknownFields) => {
                emit!(self.code, "free({}.data);", place.member("bytes"))
            }
            Ty::Primitive(primitive) if primitive.is_bytes() => {
                emit!(self.code, "free({});", place.member("data"))
            }
            Ty::Named(name) => emit!(
                self.code,
                "{}_free({});",
                storage.public_name(storage.document.definition(name)),
                place.address()
            ),
            Ty::Tuple(fields) => self.fields(fields, &places(fields, place)),
            Ty::Option(optional) => self.value(&optional.of, &storage.option(ty, place).1),
            Ty::Box(inner) => {
                emit!(self.code, "if (NULL != {place}) {{");
                self.value(inner, &place.target());
                emit!(self.code, "free({place});");
                self.code.add("}");
            }
            Ty::List(list) => {
                if self.owns_memory.holds_for(storage.stored(&list.of)) {
                    let index = self.code.repeat(&match list.count {
                        Count::Fixed(len) => len.to_string(),
                        _ => place.member("count").to_string(),
                    });
                    self.value(&list.of, &place.item(&index));
                    self.code.add("}");
                }
                if ty.is_indirect() {
                    emit!(self.code, "free({});", place.member("items"));
                }
            }
            _ => emit!(self.code, "free({place});"),
        }
    }
}
