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
use crate::wire::settings::Settings;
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
    pub(crate) check: Option<Rule>,
    /// Whether it is an integer that holds the bits of a float.
    pub(crate) is_float_bits: bool,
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
    },
    /// An `f32`, as decimal text.
    Float,
    /// An `f64`, as decimal text.
    Double,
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
    pub(crate) check: Option<Rule>,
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

/// A condition, a count or a check. Those are Rust code, so a schema calls back into the type.
#[derive(Clone, Copy)]
pub struct Rule {
    /// The rule's number among those of its type.
    pub number: usize,
    /// See `Pack::read_back`.
    pub evaluate: fn(usize, Sent<'_>, Mode, Frame) -> Result<Option<i128>>,
}

impl Rule {
    /// Whether a condition holds. A check either holds or gives an error.
    pub(crate) fn holds(self, sent: Sent<'_>, mode: Mode, frame: Frame) -> Result<bool> {
        Ok((self.evaluate)(self.number, sent, mode, frame)? != Some(0))
    }

    /// Evaluates the expression of a `count_from` rule.
    pub(crate) fn count(self, sent: Sent<'_>, mode: Mode, frame: Frame) -> Result<i128> {
        Ok((self.evaluate)(self.number, sent, mode, frame)?.unwrap_or_default())
    }
}

/// The bytes that a rule is evaluated on.
#[derive(Clone, Copy)]
pub struct Sent<'x> {
    pub(crate) bytes: &'x [u8],
    /// The spans of the record's fields so far. For a check on a whole type, the single span of the
    /// value.
    pub(crate) spans: &'x [Span],
    /// For a check on a whole type, what the span holds.
    pub(crate) portion: Portion,
    pub(crate) settings: Settings,
    /// Whether the coding is `PmixV3`.
    pub(crate) is_v3: bool,
}

/// Which values of a type some bytes are.
#[derive(Clone, Copy)]
pub enum Portion {
    /// One value by itself.
    Alone,
    /// One value of a run, without what comes once before them all.
    Element,
    /// A whole run of this many values.
    Run(usize),
}

/// Where a field lies in the bytes.
#[derive(Clone, Copy)]
pub struct Span {
    pub(crate) start: usize,
    /// The field's end, plus one byte if a reader must not see the buffer end there.
    pub(crate) end: usize,
    /// Whether packing the field lost data.
    pub is_lossy: bool,
}

impl Span {
    /// The placeholder for a field that no rule reads.
    pub const NONE: Self = Self::new(0, 0, false);

    pub(crate) const fn new(start: usize, end: usize, is_followed: bool) -> Self {
        Self {
            start,
            end: end + is_followed as usize,
            is_lossy: false,
        }
    }
}

impl Schema {
    pub(crate) const OPAQUE: Self = Self {
        name: "",
        id: None,
        shape: Shape::Opaque,
        label: None,
        check: None,
        is_float_bits: false,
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
            check: None,
            is_float_bits: false,
        }
    }

    #[doc(hidden)]
    pub const fn labelled(self, label: fn(i128) -> String) -> Self {
        Self {
            label: Some(label),
            ..self
        }
    }

    #[doc(hidden)]
    pub const fn checked(self, check: Rule) -> Self {
        Self {
            check: Some(check),
            ..self
        }
    }

    pub(crate) const fn of_float_bits(self) -> Self {
        Self {
            is_float_bits: true,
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
            check: None,
            defaulted: false,
        }
    }

    /// Whether the field is on the wire, in a record of this framing whose earlier fields are `sent`.
    pub(crate) fn applies(&self, sent: Sent<'_>, mode: Mode, frame: Frame) -> Result<bool> {
        self.condition
            .map_or(Ok(true), |(_, rule)| rule.holds(sent, mode, frame))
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

    /// Adds `check`.
    pub const fn checked(self, check: Rule) -> Self {
        Self {
            check: Some(check),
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
