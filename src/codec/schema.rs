//! A type's wire layout as constant data.

use alloc::string::String;
use core::ops::Range;

use crate::error::{Error, Result};
use crate::raw::source::Source;
use crate::type_id::TypeId;
use crate::wire::blob::Blob;
use crate::wire::framing::Frame;
use crate::wire::int::Numeral;
use crate::wire::layout::Layout;
use crate::wire::mode::Mode;

/// The wire layout of a type, as the derive recorded it. It prints as a table of the fields.
#[derive(Clone, Copy)]
pub struct Schema {
    pub(crate) name: &'static str,
    pub(crate) id: Option<TypeId>,
    pub(crate) shape: Shape,
    /// Names a number, for states, tags, keys and flags.
    pub(crate) label: Option<fn(i128) -> String>,
}

pub(crate) type SchemaRef = fn() -> &'static Schema;

#[derive(Clone, Copy)]
pub enum Shape {
    /// A hand-written impl.
    Opaque,
    Numeral(Numeral),
    Text,
    Float,
    Double,
    Blob(Blob),
    /// One byte for each value, which means nothing.
    Null,
    /// One byte for the whole run, which means nothing.
    Pointer,
    /// Bytes with no length in front, which `measure` finds the end of. Text keeps a final NUL.
    Delimited {
        measure: fn(&Source<'_>) -> Result<usize>,
        text: bool,
    },
    Boxed(SchemaRef),
    /// A newtype with an id: a run of it is one run of the field.
    Alias(&'static Field),
    Record(&'static [Field]),
    Columns(&'static [Field]),
    /// Fields inside a byte object, with this framing unless it is inherited.
    Extensible(Option<Frame>, &'static [Field]),
    Enum(&'static Choice),
}

pub struct Choice {
    pub discriminant: Field,
    pub variants: &'static [Variant],
    /// Whether each variant's fields are inside a byte object, framed as the discriminant is.
    pub extensible: bool,
    /// The variant that keeps those of other discriminants.
    pub unknown: Option<&'static str>,
}

pub struct Variant {
    pub name: &'static str,
    pub discriminant: i128,
    pub fields: &'static [Field],
}

#[derive(Clone, Copy)]
pub struct Field {
    /// Empty for the only field of a newtype, which stands for the whole.
    pub(crate) name: &'static str,
    pub(crate) schema: SchemaRef,
    pub(crate) frame: Option<Frame>,
    pub(crate) presence: Presence,
    /// The count, and whether each element is framed by itself.
    pub(crate) list: Option<(Count, bool)>,
    pub(crate) envelope: Option<Blob>,
    pub(crate) condition: Option<Condition>,
    /// Whether an older extensible record may end before this field.
    pub(crate) defaulted: bool,
}

#[derive(Clone, Copy)]
pub enum Presence {
    Always,
    Flag(SchemaRef),
    Trailing,
}

#[derive(Clone, Copy)]
pub enum Count {
    Own(SchemaRef),
    /// The value of the field with this index.
    Field(usize),
    Fixed(usize),
    Call,
    Rest,
}

#[derive(Clone, Copy)]
pub struct Condition {
    pub text: &'static str,
    pub number: usize,
    pub holds: fn(usize, Sent<'_>, Mode, Frame) -> Result<bool>,
}

/// The earlier fields of a record, as they are on the wire.
#[derive(Clone, Copy)]
pub struct Sent<'x> {
    pub bytes: &'x [u8],
    /// Where in `bytes` each field lies.
    pub fields: &'x [Range<usize>],
}

impl Schema {
    pub(crate) const OPAQUE: Self = Self {
        name: "",
        id: None,
        shape: Shape::Opaque,
        label: None,
    };

    /// The type's name. Rust's lists, options and tuples have an empty one.
    pub fn name(&self) -> &'static str {
        self.name
    }

    /// The type's id, unless it is a message.
    pub fn id(&self) -> Option<TypeId> {
        self.id
    }

    #[doc(hidden)]
    pub const fn new(layout: &Layout, shape: Shape) -> Self {
        Self {
            name: layout.name,
            id: layout.id,
            shape,
            label: None,
        }
    }

    #[doc(hidden)]
    pub const fn labelled(self, label: fn(i128) -> String) -> Self {
        Self {
            label: Some(label),
            ..self
        }
    }

    /// The framing of the type's fields, if it has `frame` itself.
    pub(crate) fn inner_frame(&self, frame: Frame) -> Frame {
        if self.id.is_some() {
            Frame::Tagged
        } else {
            frame
        }
    }

    pub(crate) fn is_byte(&self) -> bool {
        self.name == "byte"
    }

    /// The error for a type that a schema cannot be followed into.
    pub(crate) fn missing(&self) -> Error {
        Error::invalid("the type is packed by hand, so it has no schema to follow")
    }

    pub(crate) const fn unnamed(fields: &'static [Field]) -> Self {
        Self {
            shape: Shape::Record(fields),
            ..Self::OPAQUE
        }
    }
}

impl Field {
    pub const fn new(name: &'static str, schema: SchemaRef) -> Self {
        Self {
            name,
            schema,
            frame: None,
            presence: Presence::Always,
            list: None,
            envelope: None,
            condition: None,
            defaulted: false,
        }
    }

    /// Whether the field is on the wire, in a record of this framing whose earlier fields are `sent`.
    pub(crate) fn applies(&self, sent: Sent<'_>, mode: Mode, frame: Frame) -> Result<bool> {
        self.condition.map_or(Ok(true), |condition| {
            (condition.holds)(condition.number, sent, mode, frame)
        })
    }

    pub const fn framed(self, frame: Option<Frame>) -> Self {
        Self { frame, ..self }
    }

    pub const fn present(self, presence: Presence) -> Self {
        Self { presence, ..self }
    }

    pub const fn list(self, count: Count, each: bool) -> Self {
        Self {
            list: Some((count, each)),
            ..self
        }
    }

    pub const fn nested(self, envelope: Blob) -> Self {
        Self {
            envelope: Some(envelope),
            ..self
        }
    }

    pub const fn when(self, condition: Condition) -> Self {
        Self {
            condition: Some(condition),
            ..self
        }
    }

    pub const fn defaulted(self) -> Self {
        Self {
            defaulted: true,
            ..self
        }
    }
}
