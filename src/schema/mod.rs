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
use crate::wire::source::{Settings, Source};

/// The wire layout of a type, as the derive recorded it. It prints as a table of the fields.
#[derive(Clone, Copy)]
pub struct Schema {
    pub(crate) name: &'static str,
    pub(crate) id: Option<TypeId>,
    pub(crate) shape: Shape,
    /// Names a number, for states, tags, keys and flags.
    pub(crate) label: Option<fn(i128) -> String>,
    pub(crate) check: Option<Rule>,
    /// Whether it is an integer that holds the bits of a float.
    pub(crate) is_float_bits: bool,
}

pub(crate) type SchemaRef = fn() -> &'static Schema;

/// Finds how many of the bytes that remain belong to a value, given the length of a topology's tail.
pub(crate) type Measure = fn(&[u8], u8) -> Result<usize>;

/// Reads past one value of a type that only its own code can read. It is told whether the coding is
/// `PmixV3`.
#[derive(Clone, Copy)]
pub struct Pass(pub(crate) fn(&mut Source<'_>, bool, Mode, Frame) -> Result<()>);

/// What kind of type a schema describes.
#[derive(Clone, Copy)]
#[allow(missing_docs, reason = "the names say it")]
pub enum Shape {
    /// A hand-written impl.
    Opaque,
    Numeral(Numeral),
    Text {
        nullable: bool,
    },
    Float,
    Double,
    Blob(Blob),
    /// One byte for each value, which means nothing.
    Null,
    /// One byte for the whole run, which means nothing.
    Pointer,
    /// The size of an untyped PMIx data array, which a setting can leave out.
    UntypedSize,
    /// Bytes with no length in front, which `measure` finds the end of. Text keeps a final NUL.
    Delimited {
        measure: Measure,
        text: bool,
    },
    /// All the bytes that remain.
    Tail,
    /// Whatever a type's `Serialize` writes.
    Serde(Pass),
    Boxed(SchemaRef),
    /// A newtype with an id: a run of it is one run of the field.
    Alias(&'static Field),
    Record(&'static [Field]),
    Columns(&'static [Field]),
    /// Fields inside a byte object, with this framing unless it is inherited.
    Extensible(Option<Frame>, &'static [Field]),
    Enum(&'static Choice),
}

/// The variants of an enum.
pub struct Choice {
    /// The number that stands in front.
    pub discriminant: Field,
    /// All but the unknown one.
    pub variants: &'static [Variant],
    /// Whether each variant's fields are inside a byte object, framed as the discriminant is.
    pub extensible: bool,
    /// The variant that keeps those of other discriminants.
    pub unknown: Option<&'static str>,
}

/// One variant of an enum.
pub struct Variant {
    /// Its name in paths.
    pub name: &'static str,
    /// Its number.
    pub discriminant: i128,
    /// Those that are sent.
    pub fields: &'static [Field],
}

/// A field and its rules.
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
    /// The text of a `when` rule, and the rule.
    pub(crate) condition: Option<(&'static str, Rule)>,
    pub(crate) check: Option<Rule>,
    /// Whether an older extensible record may end before this field.
    pub(crate) defaulted: bool,
}

/// How a reader knows that an option has a value.
#[derive(Clone, Copy)]
pub enum Presence {
    /// The field is no option, or its `None` is one of its values.
    Always,
    /// A number of this type stands in front.
    Flag(SchemaRef),
    /// Bytes remain.
    Trailing,
}

/// Where a list's count is.
#[derive(Clone, Copy)]
pub enum Count {
    /// In front of it, as a number of this type.
    Own(SchemaRef),
    /// In the field with this index.
    Field(usize),
    /// In an expression of earlier fields, with this text.
    Computed(&'static str, Rule),
    /// In the type.
    Fixed(usize),
    /// In the list's own pack call.
    Call,
    /// Nowhere: the list runs to the end.
    Rest,
}

/// A condition, a count or a check. Those are Rust code, so a schema calls back into the type.
#[derive(Clone, Copy)]
pub struct Rule {
    /// Tells it from the type's other rules.
    pub number: usize,
    /// See `Pack::read_back`.
    pub evaluate: fn(usize, Sent<'_>, Mode, Frame) -> Result<Option<i128>>,
}

impl Rule {
    /// Whether a condition holds. A check either holds or gives an error.
    pub(crate) fn holds(self, sent: Sent<'_>, mode: Mode, frame: Frame) -> Result<bool> {
        Ok((self.evaluate)(self.number, sent, mode, frame)? != Some(0))
    }

    /// What the expression of a count comes to.
    pub(crate) fn count(self, sent: Sent<'_>, mode: Mode, frame: Frame) -> Result<i128> {
        Ok((self.evaluate)(self.number, sent, mode, frame)?.unwrap_or_default())
    }
}

/// The bytes that a rule is evaluated on.
#[derive(Clone, Copy)]
pub struct Sent<'x> {
    pub(crate) bytes: &'x [u8],
    /// Where the fields of a record lie so far. For a check of a whole type, the one span of that.
    pub(crate) spans: &'x [Span],
    /// For a check of a whole type, the count of the run, unless the value stands alone.
    pub(crate) run: Option<usize>,
    pub(crate) settings: Settings,
    /// Whether the coding is `PmixV3`.
    pub(crate) is_v3: bool,
}

/// Where a field lies in the bytes.
#[derive(Clone, Copy)]
pub struct Span {
    pub(crate) start: usize,
    /// Its end, or one byte further if it has to be read as having bytes after it.
    pub(crate) end: usize,
    /// Whether the field arrives as less than it is in memory.
    pub is_lossy: bool,
}

impl Span {
    /// That of a field that no rule reads.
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

    /// The framing of the type's fields, if it has `frame` itself.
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
