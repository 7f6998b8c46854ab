//! Prints a schema as a table of its fields.

use alloc::format;
use alloc::string::String;
use core::fmt::{self, Debug, Display, Formatter};

use super::{Count, Field, Presence, Schema, Shape, VariantId};
use crate::wire::framing::Frame;

impl Debug for Schema {
    #[inline]
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        f.debug_struct("Schema")
            .field("name", &self.name)
            .field("id", &self.id)
            .finish_non_exhaustive()
    }
}

impl Display for Schema {
    #[inline]
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        f.write_str(&spelled(self, 0))?;
        if let Some(id) = self.id {
            write!(f, " (type {id})")?;
        }
        write!(f, ": {}", summary(self))?;
        members(f, self, 1)
    }
}

/// How many levels of types with no id are expanded. It also stops a recursive type.
const DEEPEST: usize = 4;

/// How many nested lists, options and tuples are spelled out. A newtype over one of them has no
/// name to print instead, and may be recursive.
const MOST_LAYERS: usize = 6;

#[inline]
fn summary(schema: &Schema) -> String {
    match schema.shape {
        Shape::Opaque => "written by hand".into(),
        Shape::Numeral(numeral) if numeral.marked => {
            format!(
                "the tag of the writer's width once, then {} each",
                numeral.wire.name()
            )
        }
        Shape::Numeral(numeral) => format!("{} each", numeral.wire.name()),
        Shape::FloatBits(numeral) => format!("a float's bits as a {}", numeral.wire.name()),
        Shape::Text(_) => {
            "an int32 length that counts the NUL, or 0 for NULL; the bytes; NUL".into()
        }
        Shape::Float | Shape::Double => "a string that holds a decimal number".into(),
        Shape::Blob(blob) if blob.length.marked => {
            "the tag of the writer's size type; a length; the bytes".into()
        }
        Shape::Blob(blob) => format!("a length as {}; the bytes", blob.length.wire.name()),
        Shape::UntypedSize => "a size, or nothing from libpmix 6.1".into(),
        Shape::Null => "a zero byte each".into(),
        Shape::Pointer => "the byte 01 once, whatever the count".into(),
        Shape::Delimited { .. } | Shape::Tail => "bytes with no length in front".into(),
        Shape::Unknown => "the fields of later versions, to the end".into(),
        Shape::Serde(_) => "the items that its `Serialize` writes".into(),
        Shape::Boxed(inner) => summary(inner.get()),
        Shape::Alias(field) => format!("sent as {}", described(field, &[], 0)),
        Shape::Record(_) => "these fields, in order".into(),
        Shape::Columns(_) => "these fields, each for all values before the next".into(),
        Shape::Extensible(..) => "these fields inside a byte object, which may hold more".into(),
        Shape::Enum(choice) => format!(
            "a {}, then one of these{}",
            described(&choice.discriminant, &[], 0),
            if choice.extensible {
                " inside a byte object, which may hold more"
            } else {
                ""
            }
        ),
    }
}

#[inline]
fn members(f: &mut Formatter<'_>, schema: &Schema, depth: usize) -> fmt::Result {
    let indent = 2 * depth;
    match schema.shape {
        Shape::Record(fields) | Shape::Columns(fields) | Shape::Extensible(_, fields) => {
            let width = fields
                .iter()
                .map(|field| field.name.len())
                .max()
                .unwrap_or(0);
            fields.iter().try_for_each(|field| {
                write!(
                    f,
                    "\n{:indent$}{:width$}  {}",
                    "",
                    field.name,
                    described(field, fields, 0)
                )?;
                let inner = element(field, 0);
                if inner.id.is_some() || inner.name.is_empty() || depth >= DEEPEST {
                    return Ok(());
                }
                write!(f, ": {}", summary(inner))?;
                members(f, inner, depth + 1)
            })
        }
        Shape::Enum(choice) => choice.variants.iter().try_for_each(|variant| {
            let id = match variant.id {
                VariantId::Number(number) => format!("{number}"),
                VariantId::Text(text) => format!("{text:?}"),
                VariantId::Other => "any other".into(),
            };
            write!(f, "\n{:indent$}{id:>3} {}", "", variant.name)?;
            if variant.fields.is_empty() {
                Ok(())
            } else {
                write!(f, ": {}", in_one_line(variant.fields, 0))
            }
        }),
        _ => Ok(()),
    }
}

/// The schema of a field's type, or of the contents if that is a list or an option.
#[inline]
fn element(field: &Field, layer: usize) -> &'static Schema {
    match field.schema.get() {
        Schema {
            name: "",
            shape: Shape::Record([only]),
            ..
        } if layer < MOST_LAYERS => element(only, layer + 1),
        schema => schema,
    }
}

#[inline]
fn spelled(schema: &Schema, layer: usize) -> String {
    match (schema.name, schema.shape) {
        ("", _) if layer >= MOST_LAYERS => "..".into(),
        ("", Shape::Record(fields @ [_])) => in_one_line(fields, layer + 1),
        ("", Shape::Record(fields)) => format!("({})", in_one_line(fields, layer + 1)),
        ("", Shape::Boxed(inner)) => spelled(inner.get(), layer + 1),
        ("", _) => "bytes".into(),
        (name, Shape::FloatBits(_)) => format!("float as {name}"),
        (name, _) => name.into(),
    }
}

#[inline]
fn in_one_line(fields: &[Field], layer: usize) -> String {
    let entry = |field: &Field| match field.name {
        "" => described(field, fields, layer),
        name => format!("{name}: {}", described(field, fields, layer)),
    };
    fields
        .iter()
        .map(entry)
        .collect::<alloc::vec::Vec<_>>()
        .join("; ")
}

#[inline]
fn described(field: &Field, siblings: &[Field], layer: usize) -> String {
    let mut text = spelled(field.schema.get(), layer);
    if let Some((count, each)) = field.list {
        let items = if each {
            format!("one {text} each")
        } else {
            format!("a run of {text}")
        };
        text = match count {
            Count::Own(count) => format!("{} count, then {items}", count.get().name),
            Count::Field(index) => format!(
                "{items}, counted by {}",
                siblings.get(index).map_or("", |count| count.name)
            ),
            Count::Computed(rule) => format!("({}) times {items}", rule.text),
            Count::Fixed(count) => format!("{count} of {text}"),
            Count::Call => format!("one pack call of {text}"),
            Count::Rest => format!("{text}, repeated to the end"),
        };
    }
    if let Some(envelope) = field.envelope {
        text = format!("{text}, inside a {}", envelope.name);
    }
    text = match field.presence {
        Presence::Always | Presence::Reserved(_) | Presence::Conditional => text,
        Presence::Flag(flag) => format!("{} flag, then {text} unless that is 0", flag.get().name),
        Presence::Trailing => format!("{text}, if bytes remain"),
    };
    if let Some(condition) = field.condition {
        text = format!("{text}, only if {}", condition.text);
    }
    match field.frame {
        Some(Frame::Bare) => text + " (untagged)",
        Some(Frame::Call) => text + " (a whole call)",
        _ => text,
    }
}
