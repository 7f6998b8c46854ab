//! The types that a schema file names without defining them.

use bytes::Bytes;
use serde::{Deserialize, Serialize};

use crate::buffer::Buffer;
use crate::schema::term::IntType;
use crate::schema::{Characters, Schema, Shape};
use crate::traits::pack::Pack;
use crate::types::{Byte, Exact, Int, Pid, Size, Tail, Text, Time, Uint, UnknownFields};
use crate::wire::coding::{Coding, Family, Opal, Pmix};

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum DialectName {
    Opal,
    Pmix,
}

impl DialectName {
    pub(super) fn family(self) -> Family {
        match self {
            Self::Opal => Family::Opal,
            Self::Pmix => Family::Pmix,
        }
    }

    pub(super) fn name(self) -> &'static str {
        self.family().pick(Opal::NAME, Pmix::NAME)
    }
}

macro_rules! primitives {
    ($($variant:ident $name:literal $ty:ty $(, or $changed:expr)?;)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub(super) enum Primitive {
            $($variant,)*
        }

        impl Primitive {
            const ALL: &[Self] = &[$(Self::$variant),*];

            pub(super) fn name(self) -> &'static str {
                match self {
                    $(Self::$variant => $name,)*
                }
            }

            pub(super) fn schema(self, dialect: DialectName) -> &'static Schema {
                match (self, dialect) {$(
                    (Self::$variant, DialectName::Opal) => primitives!(@ Opal, $ty $(, $changed)?),
                    (Self::$variant, DialectName::Pmix) => primitives!(@ Pmix, $ty $(, $changed)?),
                )*}
            }
        }
    };
    (@ $dialect:ty, $ty:ty $(, $changed:expr)?) => {{
        #[allow(dead_code, reason = "only one of the types depends on it")]
        type D = $dialect;
        const { &$(($changed))?(*<$ty as Pack<$dialect>>::SCHEMA) }
    }};
}

primitives! {
    Bool "bool" bool;
    Byte "byte" Byte;
    Int8 "int8" i8;
    Int16 "int16" i16;
    Int32 "int32" i32;
    Int64 "int64" i64;
    Uint8 "uint8" u8;
    Uint16 "uint16" u16;
    Uint32 "uint32" u32;
    Uint64 "uint64" u64;
    Int "int" Int;
    Uint "uint" Uint;
    Size "size" Size;
    Pid "pid" Pid;
    Time "time" Time;
    Float "float" f32;
    Double "double" f64;
    ExactFloat "exact_float" Exact<f32>;
    ExactDouble "exact_double" Exact<f64>;
    String "string" str;
    NullableString "string_or_null" crate::private::Nullable<Option<&str>>;
    CString "c_string" core::ffi::CStr;
    Text "c_string_or_null" Text;
    ByteObject "byte_object" Bytes;
    Buffer "buffer" Buffer<D>;
    Tail "tail" Tail;
    UnknownFields "unknown_fields" UnknownFields;
    ByHand "by_hand" (), or opaque::<false>;
    Serde "serde" (), or opaque::<true>;
}

const fn opaque<const IS_SERDE: bool>(_: Schema) -> Schema {
    let name = if IS_SERDE { "serde" } else { "" };
    Schema {
        name,
        ..Schema::OPAQUE
    }
}

impl Primitive {
    pub(super) fn named(name: &str) -> Option<Self> {
        Self::ALL
            .iter()
            .copied()
            .find(|primitive| primitive.name() == name)
    }

    /// The primitive that has this schema, if any.
    pub(super) fn of(schema: &Schema, dialect: DialectName) -> Option<Self> {
        let is_alike = |own: &Schema| match (own.shape, schema.shape) {
            (Shape::Text(own), Shape::Text(other)) => own == other,
            (own, other) => core::mem::discriminant(&own) == core::mem::discriminant(&other),
        };
        match schema.shape {
            Shape::Serde(_) => Some(Self::Serde),
            _ => Self::ALL.iter().copied().find(|primitive| {
                let own = primitive.schema(dialect);
                own.id == schema.id && is_alike(own)
            }),
        }
    }

    /// The values of an integer or a `bool`.
    pub(super) fn int_type(self) -> Option<IntType> {
        match self.schema(DialectName::Opal).shape {
            Shape::Numeral(numeral) => Some(numeral.value.map_or(IntType::BOOL, IntType::of)),
            _ => None,
        }
    }

    /// The values of a string.
    pub(super) fn characters(self) -> Option<Characters> {
        match self.schema(DialectName::Opal).shape {
            Shape::Text(characters) => Some(characters),
            _ => None,
        }
    }

    /// Whether it is bytes that the schema does not look into.
    pub(super) fn is_bytes(self) -> bool {
        matches!(
            self,
            Self::ByteObject | Self::Buffer | Self::Tail | Self::UnknownFields
        )
    }

    pub(super) fn has_id(self) -> bool {
        self.schema(DialectName::Opal).id.is_some()
    }
}
