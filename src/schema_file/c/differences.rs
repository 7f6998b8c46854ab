//! The tests for whether a place holds anything but an expected value.

use alloc::format;
use alloc::string::{String, ToString};
use alloc::vec::Vec;

use serde_json::Value as Json;

use super::code::{Place, float, integer, string};
use super::storage::{Storage, places};
use crate::schema_file::json;
use crate::schema_file::model::{Body, Count, Field, Ty};
use crate::schema_file::primitive::Primitive;

pub(super) struct Differences<'s> {
    pub(super) storage: &'s Storage<'s>,
    /// C expressions, of which one holds if the place differs.
    pub(super) tests: Vec<String>,
    pub(super) steps_left: usize,
}

impl Differences<'_> {
    /// Null stands for zeroed memory. Returns `None` if the value is too large to spell out.
    pub(super) fn value(&mut self, ty: &Ty, place: &Place, expected: &Json) -> Option<()> {
        self.steps_left = self.steps_left.checked_sub(1)?;
        let (storage, ty) = (self.storage, self.storage.stored(ty));
        let is_empty = expected.is_null()
            || expected.as_array().is_some_and(Vec::is_empty)
            || expected["hex"] == "";
        let test = match ty {
            _ if ty.characters().is_some() => {
                let text = if is_empty { "" } else { expected.as_str()? };
                format!("0 != strcmp({}, text_of({place}))", string(text.as_bytes()))
            }
            Ty::Primitive(Primitive::UnknownFields) if is_empty => {
                format!("{}.size > 0", place.member("bytes"))
            }
            Ty::Primitive(primitive) if primitive.is_bytes() && is_empty => {
                format!("{} > 0", place.member("size"))
            }
            Ty::Primitive(_) if is_empty => format!("0 != {place}"),
            Ty::Primitive(primitive) => match (json::integer(expected), primitive) {
                (Some(number), _) => format!("{} != {place}", integer(number)),
                (None, Primitive::Float | Primitive::ExactFloat) => {
                    differs_from(expected.as_str()?.parse::<f32>().ok()?.into(), place)
                }
                (None, _) => differs_from(expected.as_str()?.parse().ok()?, place),
            },
            Ty::Box(_) if is_empty => format!("NULL != {place}"),
            Ty::Option(_) if is_empty => storage.option(ty, place).0,
            Ty::List(list) => match list.count {
                Count::Fixed(len) => {
                    return (0..len).try_for_each(|at| {
                        self.value(&list.of, &place.item(&at.to_string()), &expected[at])
                    });
                }
                _ => is_empty.then(|| format!("{} > 0", place.member("count")))?,
            },
            Ty::Tuple(fields) => return self.fields(fields, &places(fields, place), expected),
            Ty::Named(name) => {
                let definition = storage.document.definition(name);
                return match &definition.body {
                    Body::Newtype(only) => self.value(&only.ty, place, expected),
                    Body::Struct(fields) | Body::Columns(fields) => {
                        self.fields(fields, &places(fields, place), expected)
                    }
                    Body::Enum(choice) if is_empty => {
                        let fields = &choice.variants.first()?.fields;
                        self.tests.push(format!("0 != {}", place.member("kind")));
                        self.fields(
                            fields,
                            &storage.places_in_variant(definition, 0, fields, place),
                            expected,
                        )
                    }
                    _ => None,
                };
            }
            _ => return None,
        };
        self.tests.push(test);
        Some(())
    }

    fn fields(&mut self, fields: &[Field], places: &[Place], record: &Json) -> Option<()> {
        let mut stored = fields
            .iter()
            .zip(places)
            .filter(|(field, _)| !field.implied);
        stored.try_for_each(|(field, place)| {
            self.value(
                &field.ty,
                place,
                if field.name.is_empty() {
                    record
                } else {
                    &record[&field.name]
                },
            )
        })
    }
}

fn differs_from(number: f64, place: &Place) -> String {
    if number.is_nan() {
        format!("!isnan({place})")
    } else {
        format!("{} != {place}", float(number))
    }
}
