//! Turns the schema of a Rust type into a document.

use alloc::boxed::Box;
use alloc::format;
use alloc::string::{String, ToString};
use alloc::vec::Vec;
use core::marker::PhantomData;
use core::ptr;
use std::collections::{HashMap, HashSet};

use serde_json::{Value as Json, json};

use super::model::{
    Body, Choice, Constant, Conversion, Converted, Count, Definition, Document, Envelope, Field,
    Id, List, Nested, Optional, Presence, Ty, VERSION, Variant,
};
use super::primitive::{DialectName, Primitive};
use super::tokens::{printable, tidy};
use crate::dynamic::{Value, read_sample};
use crate::raw::decimal::with_text;
use crate::schema::term::IntType;
use crate::schema::{self, Sample, Schema, SchemaRef, Shape, VariantId};
use crate::traits::pack::schema_of;
use crate::wire::blob::Blob;
use crate::wire::coding::Dialect;
use crate::wire::framing::Frame;

pub(super) fn document<D: Dialect>(root: &'static Schema) -> Document {
    let dialect = D::FAMILY.pick(DialectName::Opal, DialectName::Pmix);
    let mut export = Export::<D> {
        dialect,
        found: Vec::new(),
        indices: HashMap::new(),
        labels: Vec::new(),
        of: PhantomData,
    };
    // One type can have its schema at several addresses, and generic types share a name. So all start
    // with one label for each name, and a label is split for as long as its definitions differ.
    export.ty(root);
    loop {
        let (before, mut types) = (export.labels.clone(), Vec::new());
        let (mut labels, mut taken) = (HashMap::new(), HashSet::new());
        let mut after = Vec::new();
        while let Some(&schema) = export.found.get(after.len()) {
            let definition = export.definition(schema);
            let label = labels.entry(format!("{definition:?}")).or_insert_with(|| {
                let name = unique(&definition.name, &mut taken);
                types.push(Definition {
                    name: name.clone(),
                    ..definition
                });
                name
            });
            after.push(label.clone());
        }
        if after == before {
            types.sort_by(|a, b| a.name.cmp(&b.name));
            return Document {
                version: VERSION,
                dialect,
                root: export.ty(root),
                types,
            };
        }
        export.labels = after;
    }
}

/// `name`, or else `name_2` and so on.
fn unique(name: &str, taken: &mut HashSet<String>) -> String {
    let numbered = (2u32..).map(|number| format!("{name}_{number}"));
    let mut candidates = [name.to_string()].into_iter().chain(numbered);
    let is_free = |name: &String| Primitive::named(name).is_none() && taken.insert(name.clone());
    candidates.find(is_free).unwrap_or_default()
}

fn name_of(schema: &Schema) -> String {
    printable(schema.wrapper.map_or(schema.name, |(name, _)| name))
}

struct Export<D> {
    dialect: DialectName,
    /// The schemas that need a definition, in the order that they were met.
    found: Vec<&'static Schema>,
    indices: HashMap<*const Schema, usize>,
    /// What each of them is called so far.
    labels: Vec<String>,
    of: PhantomData<D>,
}

impl<D: Dialect> Export<D> {
    fn ty(&mut self, schema: &'static Schema) -> Ty {
        match (schema.wrapper, schema.shape) {
            (Some(("", only)), _) => return self.layers(only, &[]),
            (Some(_), _) => {}
            (None, Shape::Boxed(inner)) => return Ty::Box(self.ty(inner.get()).into()),
            (None, Shape::Record([only @ schema::Field { name: "", .. }]))
                if schema.name.is_empty() =>
            {
                return self.layers(only, &[]);
            }
            (None, Shape::Record(fields)) if schema.name.is_empty() => {
                return Ty::Tuple(self.fields(fields, false));
            }
            (None, shape) => match (Primitive::of(schema, self.dialect), shape) {
                (Some(primitive), _) => return Ty::Primitive(primitive),
                (None, Shape::Text(characters)) => return Ty::MaxLen(characters.max_len),
                _ => {}
            },
        }
        let index = *self
            .indices
            .entry(ptr::from_ref(schema))
            .or_insert_with(|| {
                self.found.push(schema);
                self.found.len() - 1
            });
        Ty::Named(
            self.labels
                .get(index)
                .cloned()
                .unwrap_or_else(|| name_of(schema)),
        )
    }

    fn definition(&mut self, schema: &'static Schema) -> Definition {
        let (mut id, mut extensible, mut framing) = (schema.id.map(|id| id.0), false, None);
        let body = match (schema.wrapper, schema.shape) {
            (Some((_, only)), _) => {
                id = None;
                Body::Newtype(self.field(only, &[], false))
            }
            (_, Shape::Alias(only)) => Body::Newtype(self.field(only, &[], false)),
            (_, Shape::Record(fields)) => Body::Struct(self.fields(fields, false)),
            (_, Shape::Columns(fields)) => Body::Columns(self.fields(fields, false)),
            (_, Shape::Extensible(frame, fields)) => {
                (extensible, framing) = (true, frame);
                Body::Struct(self.fields(fields, true))
            }
            (_, Shape::Enum(choice)) => {
                (extensible, framing) = (choice.extensible, choice.discriminant.frame);
                Body::Enum(self.choice(choice))
            }
            _ => Body::Special,
        };
        let (name, check, framing) = (
            name_of(schema),
            schema.check.map(tidy),
            framing.map(Frame::into),
        );
        Definition {
            name,
            id,
            check,
            extensible,
            framing,
            body,
        }
    }

    fn choice(&mut self, choice: &schema::Choice) -> Choice {
        let discriminant = self.ty(choice.discriminant.schema.get());
        let variants = choice.variants.iter().map(|variant| Variant {
            name: printable(variant.name),
            id: match variant.id {
                VariantId::Number(number) => Id::Number(number),
                VariantId::Text(text) => Id::Text(text.into()),
                VariantId::Other => Id::Other,
            },
            fields: self.fields(variant.fields, choice.extensible),
        });
        Choice {
            discriminant,
            unknown: choice.unknown.map(printable),
            variants: variants.collect(),
        }
    }

    fn fields(&mut self, fields: &[schema::Field], is_extensible: bool) -> Vec<Field> {
        fields
            .iter()
            .map(|field| self.field(field, fields, is_extensible))
            .collect()
    }

    fn field(
        &mut self,
        field: &schema::Field,
        siblings: &[schema::Field],
        is_extensible: bool,
    ) -> Field {
        Field {
            framing: field
                .frame
                .filter(|frame| !is_extensible || *frame != Frame::Call)
                .map(Frame::into),
            when: field.condition.map(|rule| tidy(rule.text)),
            default: field.default.map(|sample| constant::<D>(field, sample)),
            check: field.check.map(tidy),
            implied: field.is_implied,
            ..Field::plain(field.name.into(), self.layers(field, siblings))
        }
    }

    /// The field's type, in its conversion, list, envelope and option.
    fn layers(&mut self, field: &schema::Field, siblings: &[schema::Field]) -> Ty {
        let mut ty = self.ty(field.schema.get());
        if let Some(conversion) = field.conversion {
            ty = converted(ty, &self::conversion(conversion));
        }
        if let Some((count, each)) = field.list {
            let count = match count {
                schema::Count::Own(count) => Count::Type(self.ty(count.get())),
                schema::Count::Field(index) => Count::Field(siblings[index].name.into()),
                schema::Count::Computed(rule) => Count::Computed(tidy(rule.text)),
                schema::Count::Fixed(len) => Count::Fixed(len),
                schema::Count::Call => Count::Call,
                schema::Count::Rest => Count::Rest,
            };
            let (each, unique) = (each && count != Count::Rest, field.keys.map(Into::into));
            ty = Ty::List(Box::new(List {
                of: ty,
                count,
                each,
                unique,
            }));
        }
        if let Some(blob) = field.envelope {
            let envelope = if blob.id == Blob::buffer::<D>().id {
                Envelope::Buffer
            } else {
                Envelope::ByteObject
            };
            ty = Ty::Nested(Box::new(Nested { of: ty, envelope }));
        }
        let by = match field.presence {
            schema::Presence::Always => return ty,
            schema::Presence::Flag(flag) => Presence::Flag(self.ty(flag.get())),
            schema::Presence::Trailing => Presence::Trailing,
            schema::Presence::Reserved(none) => Presence::None(constant::<D>(field, none)),
            schema::Presence::Conditional => Presence::When,
        };
        Ty::Option(Box::new(Optional { of: ty, by }))
    }
}

fn conversion(conversion: schema::Conversion) -> Conversion {
    match conversion {
        schema::Conversion::As(own) if IntType::named(own).is_some() => Conversion::As(own.into()),
        schema::Conversion::Bits(own) if IntType::named(own).is_some() => {
            Conversion::Bits(own.into())
        }
        schema::Conversion::Bits(own) => Conversion::Code(printable(&format!("the bits of {own}"))),
        schema::Conversion::As(own) => Conversion::Code(printable(&own.replace(' ', ""))),
        schema::Conversion::Code(text) => Conversion::Code(printable(text)),
        schema::Conversion::Mask(mask) => Conversion::Mask(mask()),
    }
}

/// Puts a conversion of numbers inside the containers, where it applies.
fn converted(mut ty: Ty, by: &Conversion) -> Ty {
    let held = match &mut ty {
        _ if matches!(by, Conversion::Code(_)) => None,
        Ty::Box(held) => Some(&mut **held),
        Ty::List(list) => Some(&mut list.of),
        Ty::Option(optional) => Some(&mut optional.of),
        _ => None,
    };
    match held {
        Some(held) => *held = converted(held.clone(), by),
        None => {
            ty = Ty::Converted(Box::new(Converted {
                of: ty,
                by: by.clone(),
            }))
        }
    }
    ty
}

fn constant<D: Dialect>(field: &schema::Field, sample: Sample) -> Constant {
    // A sample has no earlier fields, so it says by itself what they would.
    let mut alone = *field;
    if let schema::Presence::Conditional = alone.presence {
        alone.presence = schema::Presence::Flag(SchemaRef::Derived(schema_of::<i8, D>));
    }
    if let Some((count @ (schema::Count::Field(_) | schema::Count::Computed(_)), _)) =
        &mut alone.list
    {
        *count = schema::Count::Own(SchemaRef::Derived(schema_of::<i32, D>));
    }
    let value = sample().and_then(|bytes| read_sample::<D>(&alone, &bytes));
    value.map_or(Constant::Unknown, |value| Constant::Value(to_json(&value)))
}

/// A float is its text, since JSON lacks some, and readers round others.
fn to_json(value: &Value) -> Json {
    let text = |text: &[u8]| json!(String::from_utf8_lossy(text));
    let hex = |bytes: &[u8]| json!({ "hex": String::from_iter(bytes.iter().map(|byte| format!("{byte:02x}"))) });
    match value {
        Value::Null | Value::Deferred(_) => Json::Null,
        Value::Bool(flag) => json!(flag),
        Value::Int(number) => {
            i64::try_from(*number).map_or(json!(*number as u64), |signed| json!(signed))
        }
        Value::F32(number) => with_text(*number, text),
        Value::F64(number) => with_text(*number, text),
        Value::Text(bytes) => str::from_utf8(bytes.as_bytes())
            .map_or_else(|_| hex(bytes.as_bytes()), |text| json!(text)),
        Value::Bytes(bytes) => hex(bytes),
        Value::List(elements) => elements
            .iter()
            .map(|element| to_json(&element.value))
            .collect(),
        Value::Record(entries) => entries
            .iter()
            .map(|entry| (entry.name.to_string(), to_json(&entry.node.value)))
            .collect(),
        Value::Variant(entry) => json!({ entry.name.to_string(): to_json(&entry.node.value) }),
    }
}
