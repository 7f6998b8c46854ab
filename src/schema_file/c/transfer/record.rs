//! Structs and enums: their fields, with conditions, counts and defaults, and their variants.

use alloc::format;
use alloc::string::{String, ToString};
use alloc::vec::Vec;
use core::mem;

use serde_json::Value as Json;

use super::{Transfers, Way};
use crate::schema::term::Term;
use crate::schema_file::c::code::{Place, emit, integer, string};
use crate::schema_file::c::constant::Assignment;
use crate::schema_file::c::differences::Differences;
use crate::schema_file::c::expression::Expression;
use crate::schema_file::c::storage::places;
use crate::schema_file::formula;
use crate::schema_file::model::{
    Body, Choice, Constant, Count, Definition, Document, Envelope, Field, Id, Presence, Ty, joined,
};
use crate::schema_file::primitive::Primitive;
use crate::wire::framing::Frame;

impl<'s> Transfers<'s> {
    /// What follows the type's header.
    pub(super) fn contents(&mut self, definition: &'s Definition, place: &Place, outer: Frame) {
        let (own, frame) = definition.frames(outer);
        match &definition.body {
            Body::Newtype(only) => self.value(&only.ty, place, only.frame(frame), None),
            Body::Struct(fields) | Body::Columns(fields) => {
                self.record(definition, place, own, &|this, place| {
                    this.fields(fields, &places(fields, place), frame)
                });
            }
            Body::Enum(choice) if self.way == Way::Pack => {
                self.pack_variant(definition, choice, place, (own, frame))
            }
            Body::Enum(choice) => self.unpack_variant(definition, choice, place, (own, frame)),
            Body::Special => self.refuse("only the Rust library knows its layout"),
        }
    }

    /// Puts `fields` in a byte object, if the type is extensible.
    fn record(
        &mut self,
        definition: &Definition,
        place: &Place,
        own: Frame,
        fields: &dyn Fn(&mut Self, &Place),
    ) {
        if !definition.extensible {
            return fields(self, place);
        }
        let ty = self.storage.public_name(definition) + "_t";
        self.enclosed(
            Envelope::ByteObject,
            &ty,
            place,
            own,
            None,
            &|this, place, _| fields(this, place),
        );
    }

    pub(super) fn fields(&mut self, fields: &'s [Field], places: &[Place], frame: Frame) {
        let (outer, mut places) = (self.path.clone(), places.to_vec());
        for (index, field) in fields.iter().enumerate() {
            self.path = joined(&outer, &field.name);
            if index + 1 < fields.len() && self.runs_to_the_end.holds_for(&field.ty) {
                self.refuse("it needs the buffer to end after it, and another field follows");
            }
            if field.implied {
                places[index] = self.implied_count(field, fields, &places);
            }
            self.field(&fields[..=index], &places, field.frame(frame));
        }
        self.path = outer;
    }

    /// Declares a variable for a count that is no member of the struct.
    fn implied_count(&mut self, count: &Field, fields: &[Field], places: &[Place]) -> Place {
        let counted = |field: &Field| {
            field
                .list()
                .is_some_and(|list| list.count == Count::Field(count.name.clone()))
        };
        let list = fields.iter().position(|field| {
            counted(field) && matches!(self.storage.stored(&field.ty), Ty::List(_))
        });
        let value = match list.filter(|_| self.way == Way::Pack) {
            Some(list) => self.count_as(&count.ty, &places[list]),
            None => "0".into(),
        };
        let variable = self.code.variable("count");
        emit!(
            self.code,
            "{} {variable} = {value};",
            self.storage.type_of(&count.ty)
        );
        Place::Direct(variable)
    }

    /// The last of these fields.
    fn field(&mut self, so_far: &'s [Field], places: &[Place], frame: Frame) {
        let (earlier, field, place) = (
            &so_far[..so_far.len() - 1],
            &so_far[so_far.len() - 1],
            &places[so_far.len() - 1],
        );
        if let Some(text) = &field.when {
            let holds = self.formula(text, formula::condition, earlier, places, "bool");
            emit!(self.code, "if ({holds}) {{");
        }
        let default = field.default.as_ref().filter(|_| self.way == Way::Unpack);
        if default.is_some() {
            emit!(self.code, "if (unread({}) > 0) {{", self.buffer);
        }
        let announced = field.list().and_then(|list| match &list.count {
            Count::Field(name) => earlier
                .iter()
                .position(|count| count.name == *name)
                .map(|index| places[index].to_string()),
            Count::Computed(text) => {
                Some(self.formula(text, formula::count, earlier, places, "int64_t"))
            }
            _ => None,
        });
        self.value(&field.ty, place, frame, announced.as_deref());
        if let Some(default) = default {
            self.otherwise(|this| this.assign(&field.ty, place, default));
        }
        if field.when.is_some() {
            self.otherwise(|this| this.left_out(&field.ty, place));
        }
    }

    /// Closes an `if`, with an `else` if there is anything to put in it.
    fn otherwise(&mut self, body: impl FnOnce(&mut Self)) {
        let before = self.code.text.len();
        self.code.add("} else {");
        let start = self.code.text.len();
        body(self);
        if self.code.text.len() == start {
            self.code.text.truncate(before);
        }
        self.code.add("}");
    }

    /// What becomes of a field whose condition is false.
    fn left_out(&mut self, ty: &Ty, place: &Place) {
        let none = match ty {
            Ty::Option(optional) => match &optional.by {
                Presence::None(none) => Some(none),
                _ => None,
            },
            _ => None,
        };
        match (self.way, none) {
            (Way::Unpack, Some(none)) => self.assign(ty, place, none),
            (Way::Unpack, None) => {}
            (Way::Pack, None) => self.require(ty, place, &Json::Null),
            (Way::Pack, Some(Constant::Value(none))) => self.require(ty, place, none),
            (Way::Pack, Some(Constant::Unknown)) => {
                self.refuse("the value of its `none` is not known")
            }
        }
    }

    /// Packing drops no value: what is left out has to be zeroed, or else be its `none`.
    fn require(&mut self, ty: &Ty, place: &Place, expected: &Json) {
        let mut differences = Differences {
            storage: self.storage,
            tests: Vec::new(),
            steps_left: 256,
        };
        match differences.value(ty, place, expected) {
            Some(()) => differences.tests.iter().for_each(|test| self.fail_if(test)),
            None => self.refuse("C cannot tell that it is empty when its condition is false"),
        }
    }

    fn assign(&mut self, ty: &Ty, place: &Place, constant: &Constant) {
        let mut assignment = Assignment {
            storage: self.storage,
            code: &mut self.code,
            depth_left: 32,
        };
        if !matches!(constant, Constant::Value(value) if assignment.value(ty, place, value).is_some())
        {
            self.refuse("the value of its `default` or `none` cannot be written in C");
        }
    }

    /// An expression for a condition or a count, whose C type is `ty`.
    fn formula(
        &mut self,
        text: &str,
        parse: fn(&str, &[Field], &Document) -> Option<Term>,
        fields: &[Field],
        places: &[Place],
        ty: &str,
    ) -> String {
        let spelling = Expression {
            storage: self.storage,
            fields,
            places,
        };
        let Some(expression) =
            parse(text, fields, self.storage.document).and_then(|term| spelling.whole(&term))
        else {
            self.refuse(format_args!("`{text}` is Rust code"));
            return "0".into();
        };
        if ty == "bool" && !expression.contains("&overflow)") {
            return expression;
        }
        let variable = self
            .code
            .variable(if ty == "bool" { "holds" } else { "count" });
        emit!(self.code, "{ty} {variable} = {expression};");
        if expression.contains("&overflow)") {
            self.fail_if("overflow");
        }
        variable
    }

    fn variant(
        &mut self,
        definition: &'s Definition,
        choice: &'s Choice,
        index: usize,
        place: &Place,
        (own, frame): (Frame, Frame),
    ) {
        let (storage, variant) = (self.storage, choice.variants.get(index));
        let path = joined(
            &self.path,
            variant.map_or("unknown", |variant| &variant.name),
        );
        let outer = mem::replace(&mut self.path, path);
        self.record(definition, place, own, &|this, place| match variant {
            Some(variant) => this.fields(
                &variant.fields,
                &storage.places_in_variant(definition, index, &variant.fields, place),
                frame,
            ),
            None => this.value(
                &Ty::Primitive(Primitive::UnknownFields),
                &unknown(this, definition, place).member("fields"),
                frame,
                None,
            ),
        });
        self.path = outer;
    }

    /// The variants that have an id, each with that as a C constant.
    fn listed(&mut self, choice: &Choice) -> Vec<(usize, String)> {
        let (range, mut listed) = (
            self.storage.document.int_type(&choice.discriminant),
            Vec::new(),
        );
        for (index, variant) in choice.variants.iter().enumerate() {
            match &variant.id {
                Id::Number(number) if range.is_some_and(|range| range.holds(*number)) => {
                    listed.push((index, integer(*number)))
                }
                Id::Number(_) => self.refuse(format_args!(
                    "the id of {} does not fit in the discriminant",
                    variant.name
                )),
                Id::Text(text) => listed.push((index, string(text.as_bytes()))),
                Id::Other => {}
            }
        }
        listed
    }

    fn pack_variant(
        &mut self,
        definition: &'s Definition,
        choice: &'s Choice,
        place: &Place,
        frames: (Frame, Frame),
    ) {
        let (storage, listed) = (self.storage, self.listed(choice));
        emit!(self.code, "switch ({}) {{", place.member("kind"));
        for (index, constant) in storage.kinds(definition).constants.iter().enumerate() {
            emit!(self.code, "case {constant}: {{");
            if let Some((_, id)) = listed.iter().find(|(listed, _)| *listed == index) {
                self.put_number(&choice.discriminant, id, frames.0);
            } else {
                let held = match choice.variants.get(index) {
                    Some(other) => storage
                        .places_in_variant(definition, index, &other.fields, place)
                        .into_iter()
                        .next(),
                    None => Some(unknown(self, definition, place).member("discriminant")),
                };
                let Some(held) = held else { continue };
                for (_, id) in &listed {
                    self.fail_if(&equal(
                        id,
                        &if id.starts_with('"') {
                            format!("text_of({held})")
                        } else {
                            held.to_string()
                        },
                    ));
                }
                if index == choice.variants.len() {
                    self.value(&choice.discriminant, &held, frames.0, None);
                }
            }
            self.variant(definition, choice, index, place, frames);
            self.code.add("break;");
            self.code.add("}");
        }
        self.code.add("default: return BAD_VALUE;");
        self.code.add("}");
    }

    fn unpack_variant(
        &mut self,
        definition: &'s Definition,
        choice: &'s Choice,
        place: &Place,
        frames: (Frame, Frame),
    ) {
        let (kinds, listed) = (self.storage.kinds(definition), self.listed(choice));
        let other = choice
            .variants
            .iter()
            .position(|variant| variant.id == Id::Other);
        if other.is_some() {
            emit!(self.code, "char *start = buffer->unpack_ptr;");
        }
        let found = if choice.discriminant.characters().is_some() {
            self.code.add("const char *name = NULL;");
            let step = self.helper("_name", frames.0, "&name");
            self.attempt(&step);
            "name".into()
        } else {
            self.take_number(&choice.discriminant, "discriminant", frames.0)
        };
        let chosen = |this: &mut Self, index: usize| {
            emit!(
                this.code,
                "{} = {};",
                place.member("kind"),
                kinds.constants[index]
            );
            this.variant(definition, choice, index, place, frames);
        };
        for (position, (index, id)) in listed.iter().enumerate() {
            emit!(
                self.code,
                "{}if ({}) {{",
                if position > 0 { "} else " } else { "" },
                equal(id, &found)
            );
            chosen(self, *index);
        }
        self.code
            .add(if listed.is_empty() { "{" } else { "} else {" });
        if let Some(other) = other {
            self.code.add("buffer->unpack_ptr = start;");
            chosen(self, other);
        } else if choice.unknown.is_some() {
            emit!(
                self.code,
                "{} = {found};",
                unknown(self, definition, place).member("discriminant")
            );
            chosen(self, choice.variants.len());
        } else {
            self.code.add("return BAD_BYTES;");
        }
        self.code.add("}");
    }
}

/// The place of an extensible enum's unknown variant.
fn unknown(transfers: &Transfers<'_>, definition: &Definition, place: &Place) -> Place {
    place.member("as").member(
        transfers
            .storage
            .kinds(definition)
            .members
            .last()
            .map_or("", String::as_str),
    )
}

fn equal(id: &str, found: &str) -> String {
    if id.starts_with('"') {
        format!("0 == strcmp({id}, {found})")
    } else {
        format!("{id} == {found}")
    }
}
