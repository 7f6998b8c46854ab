//! The statements that give a zeroed place the value of a `default` or a `none`.

use alloc::string::String;
use alloc::vec::Vec;

use serde_json::Value as Json;

use super::code::{Code, Place, emit, float, integer, string};
use super::storage::{Storage, places};
use crate::schema_file::json;
use crate::schema_file::model::{Body, Count, Field, Presence, Ty};
use crate::schema_file::primitive::Primitive;

pub(super) struct Assignment<'s> {
    pub(super) storage: &'s Storage<'s>,
    pub(super) code: &'s mut Code,
    /// A type can hold itself with nothing of the value between.
    pub(super) depth_left: usize,
}

impl Assignment<'_> {
    /// Returns `None` if the value is not of the type, or too large to spell out.
    pub(super) fn value(&mut self, ty: &Ty, place: &Place, value: &Json) -> Option<()> {
        self.depth_left = self.depth_left.checked_sub(1)?;
        let (storage, ty) = (self.storage, self.storage.stored(ty));
        match ty {
            _ if ty.characters().is_some() => match value {
                Json::Null => {}
                _ => emit!(
                    self.code,
                    "TRY(copy_text({}, {}));",
                    place.address(),
                    string(&bytes(value)?)
                ),
            },
            Ty::Primitive(primitive) => self.primitive(*primitive, place, value)?,
            Ty::Box(inner) => {
                emit!(self.code, "ALLOCATE({place}, 1);");
                self.value(inner, &place.target(), value)?;
            }
            Ty::Option(_) if value.is_null() => {}
            Ty::Option(optional) => {
                if !storage.is_nullable_pointer(ty) {
                    emit!(self.code, "{} = true;", place.member("present"));
                }
                let is_marked = optional.by != Presence::When || value.get("some").is_some();
                let held = value.get("some").filter(|_| is_marked).unwrap_or(value);
                self.value(&optional.of, &storage.option(ty, place).1, held)?;
            }
            Ty::List(list) => {
                let of_bytes = || Some(bytes(value)?.into_iter().map(Json::from).collect());
                let elements: Vec<_> = value
                    .as_array()
                    .cloned()
                    .or_else(of_bytes)
                    .filter(|all| all.len() <= 256)?;
                match list.count {
                    Count::Fixed(len) => (len == elements.len()).then_some(())?,
                    _ if elements.is_empty() => {}
                    _ => {
                        emit!(
                            self.code,
                            "ALLOCATE({}, {});",
                            place.member("items"),
                            elements.len()
                        );
                        emit!(self.code, "{} = {};", place.member("count"), elements.len());
                    }
                }
                for (index, element) in (0..).zip(&elements) {
                    self.value(&list.of, &place.item(&integer(index)), element)?;
                }
            }
            Ty::Tuple(fields) => self.fields(fields, &places(fields, place), value)?,
            Ty::Named(name) => {
                let definition = storage.document.definition(name);
                match &definition.body {
                    Body::Newtype(only) => self.value(&only.ty, place, value)?,
                    _ if storage.native(definition).is_some() => return None,
                    Body::Struct(fields) | Body::Columns(fields) => {
                        self.fields(fields, &places(fields, place), value)?
                    }
                    Body::Enum(choice) => {
                        let (name, held) = value.as_object()?.iter().next()?;
                        let index = choice
                            .variants
                            .iter()
                            .position(|variant| variant.name == *name)?;
                        let fields = &choice.variants[index].fields;
                        emit!(
                            self.code,
                            "{} = {};",
                            place.member("kind"),
                            storage.kinds(definition).constants[index]
                        );
                        self.fields(
                            fields,
                            &storage.places_in_variant(definition, index, fields, place),
                            held,
                        )?;
                    }
                    Body::Special => return None,
                }
            }
            _ => return None,
        }
        self.depth_left += 1;
        Some(())
    }

    fn primitive(&mut self, primitive: Primitive, place: &Place, value: &Json) -> Option<()> {
        if primitive.is_bytes() {
            return (value.is_null() || bytes(value)?.is_empty()).then_some(());
        }
        let number = match primitive.int_type() {
            Some(ty) => integer(json::integer(value).filter(|number| ty.holds(*number))?),
            None if matches!(primitive, Primitive::Float | Primitive::ExactFloat) => {
                float(value.as_str()?.parse::<f32>().ok()?.into())
            }
            None => float(value.as_str()?.parse().ok()?),
        };
        if number != "0" && number != "0.0" {
            emit!(self.code, "{place} = {number};");
        }
        Some(())
    }

    fn fields(&mut self, fields: &[Field], places: &[Place], record: &Json) -> Option<()> {
        for (field, place) in fields
            .iter()
            .zip(places)
            .filter(|(field, _)| !field.implied)
        {
            if let Some(value) = if field.name.is_empty() {
                Some(record)
            } else {
                record.get(&field.name)
            } {
                self.value(&field.ty, place, value)?;
            }
        }
        Some(())
    }
}

fn bytes(value: &Json) -> Option<Vec<u8>> {
    if let Some(text) = value.as_str() {
        return Some(text.into());
    }
    let digits = Vec::from_iter(value.get("hex")?.as_str()?.chars());
    digits
        .chunks(2)
        .map(|pair| u8::from_str_radix(&String::from_iter(pair), 16).ok())
        .collect()
}
