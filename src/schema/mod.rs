//! A type's wire layout as constant data.

mod text;

use alloc::string::String;

use crate::error::{Error, Result};
use crate::type_id::{TypeId, TypeName};
use crate::wire::blob::Blob;
use crate::wire::framing::Frame;
use crate::wire::int::Numeral;
use crate::wire::layout::Layout;
use crate::wire::mode::Mode;
use crate::wire::sent::Sent;
use crate::wire::source::Source;

/// A description of a type's wire layout, which the derive records. `Display` prints it as a table
/// of the fields. Get one from [`Type::schema`](crate::dynamic::Type::schema).
#[derive(Clone, Copy)]
pub struct Schema {
    pub(crate) name: &'static str,
    pub(crate) id: Option<TypeId>,
    pub(crate) shape: Shape,
    /// Gives the name of a number, for types such as states and flags.
    pub(crate) label: Option<fn(i128) -> String>,
}

pub(crate) type SchemaRef = fn() -> &'static Schema;

/// A function that finds how many of an input's remaining bytes belong to the next value.
#[derive(Clone, Copy)]
pub struct Measure(pub(crate) fn(&Source<'_>, &[u8]) -> Result<usize>);

/// A function that skips one value of a `serde` field. Its `bool` says whether the coding is
/// `PmixV3`.
#[derive(Clone, Copy)]
pub struct Pass(pub(crate) fn(&mut Source<'_>, bool, Mode, Frame) -> Result<()>);

/// What kind of type a schema describes.
#[derive(Clone, Copy)]
pub enum Shape {
    /// A type with a hand-written impl, whose layout is unknown.
    Opaque,
    /// An integer or a `bool`.
    Numeral(Numeral),
    /// A C string.
    Text {
        /// Whether the string may be NULL.
        nullable: bool,
        /// The most bytes that it may have, without its NUL.
        max_len: usize,
    },
    /// An `f32`, as decimal text.
    Float,
    /// An `f64`, as decimal text.
    Double,
    /// An `f32` or `f64` as its bits, in this integer.
    FloatBits(Numeral),
    /// A length, then that many bytes.
    Blob(Blob),
    /// The DSS's null type: one meaningless byte for each value.
    Null,
    /// PMIx's pointer: one meaningless byte for the whole run.
    Pointer,
    /// The size of an untyped PMIx data array, which a setting can leave out.
    UntypedSize,
    /// Bytes with no length in front, such as a PMIx regex.
    Delimited {
        /// Finds where the bytes end.
        measure: Measure,
        /// Whether they are text, which has a final NUL on the wire.
        text: bool,
    },
    /// All the bytes that remain.
    Tail,
    /// The fields that remain in an extensible record, with the mode and coding that they are in.
    Unknown,
    /// Whatever a type's `Serialize` writes.
    Serde(Pass),
    /// A pointer, which has the bytes of the type that it points to.
    Boxed(SchemaRef),
    /// A newtype with an id: a run of it is one run of the field.
    Alias(&'static Field),
    /// Fields, one after another.
    Record(&'static [Field]),
    /// Fields that a run writes column by column.
    Columns(&'static [Field]),
    /// Fields inside a byte object, with this framing unless it is inherited.
    Extensible(Option<Frame>, &'static [Field]),
    /// A discriminant, then the fields of one variant.
    Enum(&'static Choice),
}

/// The variants of an enum.
pub struct Choice {
    /// The number that is written in front of a variant's fields.
    pub discriminant: Field,
    /// The variants that can be sent, except the `unknown` one.
    pub variants: &'static [Variant],
    /// Whether each variant's fields are inside a byte object, framed as the discriminant is.
    pub extensible: bool,
    /// The name of the `unknown` variant, if there is one.
    pub unknown: Option<&'static str>,
}

/// One variant of an enum.
pub struct Variant {
    /// The variant's name in error paths and dynamic values.
    pub name: &'static str,
    /// The variant's number.
    pub discriminant: i128,
    /// The variant's fields, without the skipped ones.
    pub fields: &'static [Field],
}

/// A field and its rules.
#[derive(Clone, Copy)]
pub struct Field {
    /// Empty for the only field of a newtype.
    pub(crate) name: &'static str,
    pub(crate) schema: SchemaRef,
    pub(crate) frame: Option<Frame>,
    pub(crate) presence: Presence,
    /// The count, and whether each element is framed by itself.
    pub(crate) list: Option<(Count, bool)>,
    pub(crate) envelope: Option<Blob>,
    /// The text of a `when` rule, and the rule.
    pub(crate) condition: Option<(&'static str, Rule)>,
    /// Whether an older extensible record may end before this field.
    pub(crate) defaulted: bool,
}

/// How a reader knows that an option has a value.
#[derive(Clone, Copy)]
pub enum Presence {
    /// The field is not an option, or uses the `none` rule.
    Always,
    /// A flag of this type comes first.
    Flag(SchemaRef),
    /// The value is present if any bytes remain.
    Trailing,
}

/// How a reader learns the length of a list.
#[derive(Clone, Copy)]
pub enum Count {
    /// A count of this type comes first.
    Own(SchemaRef),
    /// The length is the value of the earlier field with this index.
    Field(usize),
    /// The length is computed from earlier fields, by the expression with this text.
    Computed(&'static str, Rule),
    /// The list is an array of this length.
    Fixed(usize),
    /// The list is a single call, whose count is the length.
    Call,
    /// There is no length: the elements go on to the end of the buffer.
    Rest,
}

/// A condition or a count. Those are Rust code, so a schema calls back into the type, with the
/// fields so far.
pub(crate) type Rule = fn(Sent<'_>, Mode, Frame) -> Result<i128>;

impl Shape {
    /// A C string of any length.
    pub(crate) const fn text(nullable: bool) -> Self {
        Self::Text {
            nullable,
            max_len: usize::MAX,
        }
    }
}

impl Schema {
    pub(crate) const OPAQUE: Self = Self {
        name: "",
        id: None,
        shape: Shape::Opaque,
        label: None,
    };

    /// Returns the type's name. It is empty for Rust's lists, options and tuples.
    pub fn name(&self) -> &'static str {
        self.name
    }

    /// Returns the type's id, if it has one.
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

    /// The framing of the type's fields, when the type itself has the framing `frame`.
    pub(crate) fn inner_frame(&self, frame: Frame) -> Frame {
        if self.id.is_some() {
            Frame::Tagged
        } else {
            frame
        }
    }

    pub(crate) fn type_name(&self) -> Option<TypeName> {
        self.id.map(|id| TypeName {
            id,
            name: Some(self.name),
        })
    }

    pub(crate) fn is_byte(&self) -> bool {
        matches!(self.shape, Shape::Numeral(_)) && self.name == "byte"
    }

    /// The error for a hand-written impl, which has no schema.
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
    /// A field with no rules.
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
        self.condition
            .map_or(Ok(true), |(_, rule)| Ok(rule(sent, mode, frame)? != 0))
    }

    /// Adds `framing`.
    pub const fn framed(self, frame: Option<Frame>) -> Self {
        Self { frame, ..self }
    }

    /// Adds `flag` or `trailing`.
    pub const fn present(self, presence: Presence) -> Self {
        Self { presence, ..self }
    }

    /// Makes it a list.
    pub const fn list(self, count: Count, each: bool) -> Self {
        Self {
            list: Some((count, each)),
            ..self
        }
    }

    /// Adds `nested`.
    pub const fn nested(self, envelope: Blob) -> Self {
        Self {
            envelope: Some(envelope),
            ..self
        }
    }

    /// Adds `when`.
    pub const fn when(self, text: &'static str, rule: Rule) -> Self {
        Self {
            condition: Some((text, rule)),
            ..self
        }
    }

    /// Adds `default`.
    pub const fn defaulted(self) -> Self {
        Self {
            defaulted: true,
            ..self
        }
    }
}
