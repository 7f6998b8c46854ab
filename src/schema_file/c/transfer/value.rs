//! One value: a leaf, a named type, a box, an option or a nested buffer.

use alloc::format;
use alloc::string::{String, ToString};
use core::mem;

use super::{Transfers, Way};
use crate::schema_file::c::code::{Place, emit};
use crate::schema_file::c::storage::places;
use crate::schema_file::model::{Body, Definition, Envelope, Optional, Presence, Ty};
use crate::schema_file::primitive::Primitive;
use crate::wire::framing::Frame;

impl<'s> Transfers<'s> {
    /// `announced` is the count that earlier fields give a list.
    pub(super) fn value(
        &mut self,
        ty: &'s Ty,
        place: &Place,
        frame: Frame,
        announced: Option<&str>,
    ) {
        match ty {
            Ty::Primitive(Primitive::ByHand) => self.refuse("it is packed by hand"),
            Ty::Primitive(Primitive::Serde) => self.refuse("it is packed by serde"),
            Ty::Primitive(own @ (Primitive::Tail | Primitive::UnknownFields)) => {
                let ending = if *own == Primitive::Tail {
                    "tail"
                } else {
                    "unknown"
                };
                self.attempt(&format!(
                    "{}_{ending}({}, {})",
                    self.way.pick("put", "take"),
                    self.buffer,
                    place.address()
                ));
            }
            Ty::Primitive(_) | Ty::MaxLen(_) => {
                let step = self.leaves(ty, &place.address(), "1", frame);
                self.attempt(&step);
            }
            Ty::Named(name) => self.named(self.storage.document.definition(name), place, frame),
            Ty::Converted(converted) => self.value(&converted.of, place, frame, None),
            Ty::Box(inner) => {
                let place = self.enter_box(inner, place);
                self.value(inner, &place, frame, None);
            }
            Ty::Tuple(fields) => self.fields(fields, &places(fields, place), frame),
            Ty::List(list) => self.list(list, place, frame, announced),
            Ty::Option(optional) => self.option(ty, optional, place, frame, announced),
            Ty::Nested(nested) => {
                let inner = self.enclosed(
                    nested.envelope,
                    &self.storage.type_of(ty),
                    place,
                    frame,
                    announced,
                    &|this, place, announced| {
                        this.value(&nested.of, place, Frame::Call, announced);
                    },
                );
                inner.inspect(|inner| self.fail_if(&format!("unread({inner}) > 0")));
            }
        }
    }

    /// Returns the place of what a box holds.
    pub(super) fn enter_box(&mut self, inner: &Ty, place: &Place) -> Place {
        match self.way {
            _ if self.storage.is_leaf(inner) => return place.clone(),
            Way::Pack => self.fail_if(&format!("NULL == {place}")),
            Way::Unpack => emit!(self.code, "ALLOCATE({place}, 1);"),
        }
        place.target()
    }

    /// The call for an array of numbers, floats, strings or blobs, or of one of the library's own types.
    pub(super) fn leaves(&mut self, ty: &Ty, array: &str, count: &str, frame: Frame) -> String {
        let storage = self.storage;
        let (ending, last) = match (ty, ty.characters()) {
            (Ty::MaxLen(max_len), _) => ("_texts", max_len.min(&(i32::MAX as usize)).to_string()),
            (_, Some(characters)) => (
                "_texts",
                if characters.may_be_null {
                    "OR_NULL"
                } else {
                    "NOT_NULL"
                }
                .into(),
            ),
            (Ty::Primitive(primitive), _) => {
                let ending = match primitive {
                    Primitive::Float | Primitive::Double => "_floats",
                    _ if primitive.is_bytes() => "_blobs",
                    _ => "",
                };
                (ending, self.type_constant(*primitive))
            }
            (Ty::Named(name), _) => match storage
                .native(storage.document.definition(name))
                .map_or("", |native| native.constant)
            {
                "PROC" if self.way == Way::Unpack => {
                    return self.helper("_procs", frame, &format!("{array}, {count}"));
                }
                constant => ("", storage.constant(constant)),
            },
            _ => ("", String::new()),
        };
        self.helper(ending, frame, &format!("{array}, {count}, {last}"))
    }

    fn type_constant(&self, primitive: Primitive) -> String {
        self.storage.constant(
            &primitive
                .schema(self.storage.document.dialect)
                .name
                .to_ascii_uppercase(),
        )
    }

    pub(super) fn named(&mut self, definition: &'s Definition, place: &Place, frame: Frame) {
        if self.storage.native(definition).is_some() {
            let step = self.leaves(
                &Ty::Named(definition.name.clone()),
                &place.address(),
                "1",
                frame,
            );
            return self.attempt(&step);
        }
        if self.header(definition, "1", frame) {
            self.after_header(definition, place, frame);
        }
    }

    /// Returns whether C can express the type.
    pub(super) fn header(&mut self, definition: &Definition, count: &str, frame: Frame) -> bool {
        let name = &definition.name;
        match (definition.id, &definition.body) {
            (_, Body::Special) => self.refuse(format_args!(
                "only the Rust library knows the layout of {name}"
            )),
            (_, Body::Enum(choice)) if choice.variants.is_empty() && choice.unknown.is_none() => {
                self.refuse(format_args!("{name} has no variants"))
            }
            (Some(_), _) if self.storage.is_pmix() => self.refuse(format_args!(
                "{name} has a type id, and PMIx_Data_pack takes only the plain types of its own"
            )),
            (Some(_), _) if frame == Frame::Bare => return true,
            (Some(id), _) => {
                let step = self.helper("_header", frame, &format!("{count}, {id}"));
                self.attempt(&step);
                return true;
            }
            (None, _) => return true,
        }
        false
    }

    pub(super) fn after_header(&mut self, definition: &'s Definition, place: &Place, frame: Frame) {
        if matches!(&definition.body, Body::Newtype(only) if self.storage.is_leaf(&only.ty)) {
            return self.contents(definition, place, frame);
        }
        let name = self.contents_function(definition, frame);
        self.attempt(&self.call(&name, &self.buffer, place, ""));
    }

    fn option(
        &mut self,
        ty: &Ty,
        optional: &'s Optional,
        place: &Place,
        frame: Frame,
        announced: Option<&str>,
    ) {
        let (mut is_present, held) = self.storage.option(ty, place);
        match (&optional.by, self.way) {
            (Presence::None(_), _) => return self.value(&optional.of, place, frame, None),
            (Presence::When, Way::Pack) => self.fail_if(&format!("!{is_present}")),
            (Presence::When, Way::Unpack) => {}
            (Presence::Flag(flag), Way::Pack) => self.put_number(flag, &is_present, frame),
            (Presence::Flag(flag), Way::Unpack) => {
                is_present = format!("0 != {}", self.take_number(flag, "flag", frame))
            }
            (Presence::Trailing, _) if self.may_be_empty.holds_for(&optional.of) => {
                self.refuse("a value with no bytes would be read as absent")
            }
            (Presence::Trailing, Way::Pack) => {}
            (Presence::Trailing, Way::Unpack) => {
                is_present = format!("unread({}) > 0", self.buffer)
            }
        }
        let is_tested = optional.by != Presence::When;
        if is_tested {
            emit!(
                self.code,
                "if ({}) {{",
                is_present
                    .strip_prefix('(')
                    .and_then(|test| test.strip_suffix(')'))
                    .unwrap_or(&is_present)
            );
        }
        if self.way == Way::Unpack && !self.storage.is_nullable_pointer(ty) {
            emit!(self.code, "{} = true;", place.member("present"));
        }
        self.value(&optional.of, &held, frame, announced);
        if is_tested {
            self.code.add("}");
        }
    }

    /// Packs a count, a flag or a discriminant.
    pub(super) fn put_number(&mut self, ty: &'s Ty, number: &str, frame: Frame) {
        self.value(
            ty,
            &Place::Direct(format!("({}){{{number}}}", self.storage.type_of(ty))),
            frame,
            None,
        );
    }

    /// Unpacks one into a new variable, and returns that.
    pub(super) fn take_number(&mut self, ty: &'s Ty, stem: &str, frame: Frame) -> String {
        let variable = self.code.variable(stem);
        emit!(self.code, "{} {variable} = 0;", self.storage.type_of(ty));
        self.value(ty, &Place::Direct(variable.clone()), frame, None);
        variable
    }

    /// Puts the `contents` of the `ty` at `place` in a buffer of their own. After unpacking, it
    /// returns that buffer.
    pub(super) fn enclosed(
        &mut self,
        envelope: Envelope,
        ty: &str,
        place: &Place,
        frame: Frame,
        announced: Option<&str>,
        contents: &dyn Fn(&mut Self, &Place, Option<&str>),
    ) -> Option<String> {
        let (variable, constant) = (
            self.code.variable("inner"),
            self.type_constant(envelope.primitive()),
        );
        let (buffer_type, inner) = (self.storage.buffer_type(), format!("&{variable}"));
        if self.way == Way::Unpack {
            emit!(self.code, "{buffer_type} {variable};");
            let step = self.helper("_inner", frame, &format!("{inner}, {constant}"));
            self.attempt(&step);
            let outer = mem::replace(&mut self.buffer, inner);
            contents(self, place, announced);
            return Some(mem::replace(&mut self.buffer, outer));
        }
        // The contents have a function of their own, so that no error returns before the buffer is freed.
        let name = self.function_name(&format!("inside_{}", self.path));
        let (parameter, argument) = announced.map_or(("", String::new()), |count| {
            (", int64_t announced", format!(", (int64_t){count}"))
        });
        self.function(&name, ty, parameter, |this, value| {
            contents(this, value, announced.map(|_| "announced"))
        });
        if self.storage.is_pmix() {
            emit!(
                self.code,
                "{buffer_type} {variable} = PMIX_DATA_BUFFER_STATIC_INIT;"
            );
        } else {
            emit!(self.code, "{buffer_type} {variable};");
            emit!(self.code, "start_inner({}, {inner});", self.buffer);
        }
        let step = self.helper(
            "_inner",
            frame,
            &format!(
                "{inner}, {constant}, {}",
                self.call(&name, &inner, place, &argument)
            ),
        );
        self.attempt(&step);
        None
    }
}
