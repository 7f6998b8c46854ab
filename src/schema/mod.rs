//! A type's wire layout as constant data.

mod field;
#[cfg(feature = "schema")]
pub(crate) mod term;
mod text;

use alloc::string::String;

pub(crate) use self::field::Evaluation;
#[cfg(feature = "schema")]
pub(crate) use self::field::Sample;
pub use self::field::{Conversion, Count, Field, Presence, Rule};
use crate::error::{Error, Result};
use crate::type_id::{TypeId, TypeName};
use crate::wire::blob::Blob;
use crate::wire::framing::Frame;
use crate::wire::int::Numeral;
use crate::wire::layout::Layout;
use crate::wire::mode::Mode;
use crate::wire::source::Source;

/// A description of a type's wire layout, which the derive records. `Display` prints it as a table
/// of the fields. Get one from [`Type::schema`](crate::dynamic::Type::schema).
#[derive(Clone, Copy)]
#[cfg_attr(
    not(feature = "schema"),
    allow(dead_code, reason = "some parts are only for files")
)]
pub struct Schema {
    pub(crate) name: &'static str,
    pub(crate) id: Option<TypeId>,
    pub(crate) shape: Shape,
    /// Gives the name of a number, for types such as states and flags.
    pub(crate) label: Option<fn(i128) -> String>,
    /// The text of the type's `check`.
    pub(crate) check: Option<&'static str>,
    /// For a type that has the bytes of its only field: its own name, and that field. The name, id
    /// and shape above are then those of the field's type.
    pub(crate) wrapper: Option<(&'static str, &'static Field)>,
}

/// A schema inside another. It is looked up when it is needed, so schemas can be recursive.
#[derive(Clone, Copy)]
pub enum SchemaRef {
    /// That of a Rust type.
    Derived(fn() -> &'static Schema),
    /// One from a file.
    #[cfg(feature = "schema")]
    Loaded(&'static std::sync::OnceLock<Schema>),
}

impl SchemaRef {
    #[inline]
    pub(crate) fn get(self) -> &'static Schema {
        match self {
            Self::Derived(schema) => schema(),
            #[cfg(feature = "schema")]
            Self::Loaded(slot) => slot.get().expect("loading fills every slot"),
        }
    }
}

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
    Text(Characters),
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

/// Which C strings a type holds.
#[derive(Clone, Copy, PartialEq)]
pub struct Characters {
    pub(crate) may_be_null: bool,
    pub(crate) is_utf8: bool,
    /// The most bytes, without the NUL.
    pub(crate) max_len: usize,
}

impl Characters {
    pub(crate) const ANY_OR_NULL: Self = Self::ANY.or_null();
    pub(crate) const UTF8: Self = Self {
        is_utf8: true,
        ..Self::ANY
    };
    pub(crate) const ANY: Self = Self::at_most(usize::MAX);

    pub(crate) const fn at_most(max_len: usize) -> Self {
        Self {
            may_be_null: false,
            is_utf8: false,
            max_len,
        }
    }

    pub(crate) const fn or_null(self) -> Self {
        Self {
            may_be_null: true,
            ..self
        }
    }
}

/// The variants of an enum.
pub struct Choice {
    /// The number or string that is written in front of a variant's fields.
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
    /// What selects the variant.
    pub id: VariantId<'static>,
    /// The variant's fields, without the skipped ones.
    pub fields: &'static [Field],
}

/// The discriminant of a variant.
#[derive(Clone, Copy, PartialEq)]
pub enum VariantId<'a> {
    /// A number.
    Number(i128),
    /// A string.
    Text(&'a str),
    /// Any that no other variant has. It is the variant's first field.
    Other,
}

impl Choice {
    /// The variant that a reader takes this discriminant for.
    pub(crate) fn selected_by(&self, id: VariantId<'_>) -> Option<&'static Variant> {
        let with = |id| self.variants.iter().find(|variant| variant.id == id);
        with(id).or_else(|| with(VariantId::Other))
    }
}

impl Schema {
    pub(crate) const OPAQUE: Self = Self {
        name: "",
        id: None,
        shape: Shape::Opaque,
        label: None,
        check: None,
        wrapper: None,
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
            ..Self::OPAQUE
        }
    }

    #[doc(hidden)]
    pub const fn wrapped(&self, name: &'static str, only: &'static Field) -> Self {
        Self {
            check: None,
            wrapper: Some((name, only)),
            ..*self
        }
    }

    #[doc(hidden)]
    pub const fn checked(self, text: &'static str) -> Self {
        Self {
            check: Some(text),
            ..self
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
        Error::invalid(match self.name {
            "serde" => "the field is packed by serde, so a schema file cannot describe it",
            _ => "the type is packed by hand, so it has no schema to follow",
        })
    }

    pub(crate) const fn unnamed(fields: &'static [Field]) -> Self {
        Self {
            shape: Shape::Record(fields),
            ..Self::OPAQUE
        }
    }
}
