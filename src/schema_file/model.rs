//! What a schema file holds. These declarations are its JSON, so a change to them is a change of format.

use alloc::boxed::Box;
use alloc::string::String;
use alloc::vec::Vec;

use serde::{Deserialize, Serialize};
use serde_json::Value as Json;

use super::primitive::{DialectName, Primitive};
use crate::schema::Characters;
use crate::schema::term::IntType;
use crate::wire::framing::Frame;
use crate::wire::layout::Keys;

pub(super) const VERSION: u32 = 1;

/// Declares types that are read strictly, and written without the parts that have their defaults.
macro_rules! json {
    ($($(#[$meta:meta])* $kind:ident $name:ident { $($body:tt)* })*) => {$(
        #[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
        #[serde(deny_unknown_fields, rename_all = "snake_case")]
        $(#[$meta])*
        pub(super) $kind $name { $($body)* }
    )*};
}

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

json! {
    struct Document {
        pub version: u32,
        pub dialect: DialectName,
        pub root: Ty,
        /// In the order of their names.
        pub types: Vec<Definition>,
    }

    struct Definition {
        pub name: String,
        #[serde(default, skip_serializing_if = "is_default")]
        pub id: Option<u16>,
        #[serde(default, skip_serializing_if = "is_default")]
        pub check: Option<String>,
        /// Whether the fields, or those of each variant, are in a byte object.
        #[serde(default, skip_serializing_if = "is_default")]
        pub extensible: bool,
        /// The framing of that byte object, and of a discriminant.
        #[serde(default, skip_serializing_if = "is_default")]
        pub framing: Option<Framing>,
        #[serde(rename = "is")]
        pub body: Body,
    }

    enum Body {
        /// With no id, it has the bytes of its field.
        Newtype(Field),
        Struct(Vec<Field>),
        Columns(Vec<Field>),
        Enum(Choice),
        /// A built-in type, or a part of one, whose layout only the library knows.
        Special,
    }

    struct Choice {
        pub discriminant: Ty,
        /// The variant that keeps the unknown ones of an extensible enum.
        #[serde(default, skip_serializing_if = "is_default")]
        pub unknown: Option<String>,
        pub variants: Vec<Variant>,
    }

    struct Variant {
        pub name: String,
        pub id: Id,
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        pub fields: Vec<Field>,
    }

    struct Field {
        #[serde(default, skip_serializing_if = "is_default")]
        pub name: String,
        #[serde(rename = "type")]
        pub ty: Ty,
        /// In a byte object, `call` goes without saying.
        #[serde(default, skip_serializing_if = "is_default")]
        pub framing: Option<Framing>,
        #[serde(default, skip_serializing_if = "is_default")]
        pub when: Option<String>,
        #[serde(default, skip_serializing_if = "is_default")]
        pub default: Option<Constant>,
        #[serde(default, skip_serializing_if = "is_default")]
        pub check: Option<String>,
        /// Whether it is a count that the Rust type has no field for.
        #[serde(default, skip_serializing_if = "is_default")]
        pub implied: bool,
    }

    /// A value that a declaration gives.
    enum Constant {
        /// As `dss decode --json` shows it.
        Value(Json),
        /// It cannot be packed, or holds a type with no schema.
        Unknown,
    }

    #[serde(remote = "Self")]
    enum Ty {
        #[serde(skip)]
        Primitive(Primitive),
        #[serde(skip)]
        Named(String),
        /// A `c_string` of at most this many bytes.
        MaxLen(usize),
        Box(Box<Ty>),
        Tuple(Vec<Field>),
        List(Box<List>),
        Option(Box<Optional>),
        Nested(Box<Nested>),
        Converted(Box<Converted>),
    }

    struct List {
        pub of: Ty,
        #[serde(default, skip_serializing_if = "is_default")]
        pub count: Count,
        #[serde(default, skip_serializing_if = "is_default")]
        pub each: bool,
        #[serde(default, skip_serializing_if = "is_default")]
        pub unique: Option<Unique>,
    }

    enum Count {
        Type(Ty),
        Field(String),
        Computed(String),
        Fixed(usize),
        Call,
        Rest,
    }

    #[derive(Copy)]
    enum Unique {
        Elements,
        Keys,
    }

    struct Optional {
        pub of: Ty,
        #[serde(default, skip_serializing_if = "is_default")]
        pub by: Presence,
    }

    enum Presence {
        Flag(Ty),
        None(Constant),
        Trailing,
        When,
    }

    struct Nested {
        pub of: Ty,
        #[serde(rename = "in")]
        pub envelope: Envelope,
    }

    #[derive(Copy)]
    enum Envelope {
        ByteObject,
        Buffer,
    }

    struct Converted {
        pub of: Ty,
        pub by: Conversion,
    }

    enum Conversion {
        As(String),
        Bits(String),
        Mask(i128),
        Code(String),
    }

    #[derive(Copy)]
    enum Framing {
        Bare,
        Tagged,
        Call,
    }
}

/// What selects a variant. In JSON it is a number, a string or `null`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) enum Id {
    Number(i128),
    Text(String),
    Other,
}

impl Default for Count {
    fn default() -> Self {
        Self::Type(Ty::Primitive(Primitive::Int32))
    }
}

impl Default for Presence {
    fn default() -> Self {
        Self::Flag(Ty::Primitive(Primitive::Int8))
    }
}

/// Declares the conversions between two enums that have no fields.
macro_rules! twins {
    ($($ours:ident and $theirs:ident: $($our:ident = $their:ident),*;)*) => {$(
        impl From<$ours> for $theirs {
            fn from(ours: $ours) -> Self {
                match ours { $($ours::$our => Self::$their),* }
            }
        }

        impl From<$theirs> for $ours {
            fn from(theirs: $theirs) -> Self {
                match theirs { $($theirs::$their => Self::$our),* }
            }
        }
    )*};
}

twins! {
    Framing and Frame: Bare = Bare, Tagged = Tagged, Call = Call;
    Unique and Keys: Elements = Set, Keys = Map;
}

impl Document {
    pub(super) fn index_of(&self, name: &str) -> Option<usize> {
        self.types
            .binary_search_by(|definition| definition.name.as_str().cmp(name))
            .ok()
    }

    /// The definition of a name that validation has found.
    pub(super) fn definition(&self, name: &str) -> &Definition {
        &self.types[self
            .index_of(name)
            .expect("a valid document defines its names")]
    }

    /// The type that gives `ty` its bytes, without the boxes, conversions and newtypes around it.
    pub(super) fn core<'a>(&'a self, mut ty: &'a Ty) -> &'a Ty {
        while let Some(inner) = self.inside(ty) {
            ty = inner;
        }
        ty
    }

    /// What `ty` holds, if that has the same bytes.
    pub(super) fn inside<'a>(&'a self, ty: &'a Ty) -> Option<&'a Ty> {
        match ty {
            Ty::Box(inner) => Some(inner),
            Ty::Converted(converted) => Some(&converted.of),
            Ty::Named(name) => self.definition(name).wrapped().map(|only| &only.ty),
            _ => None,
        }
    }

    /// Like [`core`](Self::core), but it also goes into the newtypes that have an id.
    pub(super) fn innermost<'a>(&'a self, ty: &'a Ty) -> &'a Ty {
        match self.core(ty) {
            Ty::Named(name) => match &self.definition(name).body {
                Body::Newtype(only) => self.innermost(&only.ty),
                _ => self.core(ty),
            },
            core => core,
        }
    }

    /// The values of a type that is sent as one integer.
    pub(super) fn int_type(&self, ty: &Ty) -> Option<IntType> {
        match self.innermost(ty) {
            Ty::Primitive(primitive) => primitive.int_type(),
            _ => None,
        }
    }

    /// Whether a run of the type differs from its values in a row.
    pub(super) fn has_runs(&self, ty: &Ty) -> bool {
        match self.core(ty) {
            Ty::Primitive(primitive) => primitive.has_id(),
            Ty::MaxLen(_) => true,
            Ty::Named(name) => {
                let definition = self.definition(name);
                definition.id.is_some() || matches!(definition.body, Body::Columns(_))
            }
            _ => false,
        }
    }
}

impl Definition {
    /// The field of a newtype with no id.
    pub(super) fn wrapped(&self) -> Option<&Field> {
        match &self.body {
            Body::Newtype(only) if self.id.is_none() => Some(only),
            _ => None,
        }
    }

    /// The fields of the struct, or of each variant with its name.
    pub(super) fn records(&self) -> Vec<(&str, &[Field])> {
        match &self.body {
            Body::Newtype(only) => [("", core::slice::from_ref(only))].into(),
            Body::Struct(fields) | Body::Columns(fields) => [("", &fields[..])].into(),
            Body::Enum(choice) => {
                let variants = choice.variants.iter();
                variants
                    .map(|variant| (&*variant.name, &*variant.fields))
                    .collect()
            }
            Body::Special => Vec::new(),
        }
    }

    /// The framings of its discriminant and byte object, and of its fields, if the type has `outer`.
    pub(super) fn frames(&self, outer: Frame) -> (Frame, Frame) {
        let inner = if self.id.is_some() {
            Frame::Tagged
        } else {
            outer
        };
        let own = self.framing.map_or(inner, Frame::from);
        (own, if self.extensible { Frame::Call } else { inner })
    }
}

impl Field {
    pub(super) fn plain(name: String, ty: Ty) -> Self {
        Self {
            name,
            ty,
            framing: None,
            when: None,
            default: None,
            check: None,
            implied: false,
        }
    }

    pub(super) fn frame(&self, of_record: Frame) -> Frame {
        self.framing.map_or(of_record, Frame::from)
    }

    pub(super) fn is_unknown(&self) -> bool {
        self.ty == Ty::Primitive(Primitive::UnknownFields)
    }

    /// The list that the field is, perhaps in an option and a nested buffer.
    pub(super) fn list(&self) -> Option<&List> {
        let mut ty = &self.ty;
        if let Ty::Option(optional) = ty {
            ty = &optional.of;
        }
        if let Ty::Nested(nested) = ty {
            ty = &nested.of;
        }
        if let Ty::List(list) = ty {
            Some(list)
        } else {
            None
        }
    }
}

impl Count {
    /// Whether earlier fields give it.
    pub(super) fn is_announced(&self) -> bool {
        matches!(self, Self::Field(_) | Self::Computed(_))
    }
}

impl Ty {
    /// The types that it is spelled with.
    pub(super) fn parts(&self) -> Vec<&Self> {
        match self {
            Self::Primitive(_) | Self::Named(_) | Self::MaxLen(_) => Vec::new(),
            Self::Box(inner) => [&**inner].into(),
            Self::Tuple(fields) => fields.iter().map(|field| &field.ty).collect(),
            Self::Nested(nested) => [&nested.of].into(),
            Self::Converted(converted) => [&converted.of].into(),
            Self::List(list) => match &list.count {
                Count::Type(count) => [&list.of, count].into(),
                _ => [&list.of].into(),
            },
            Self::Option(optional) => match &optional.by {
                Presence::Flag(flag) => [&optional.of, flag].into(),
                _ => [&optional.of].into(),
            },
        }
    }

    /// Whether it keeps what it holds on the heap, so that the depth limit counts it.
    pub(super) fn is_indirect(&self) -> bool {
        match self {
            Self::List(list) => !matches!(list.count, Count::Fixed(_)),
            _ => matches!(self, Self::Box(_)),
        }
    }

    pub(super) fn characters(&self) -> Option<Characters> {
        match self {
            Self::Primitive(primitive) => primitive.characters(),
            Self::MaxLen(max_len) => Some(Characters::at_most(*max_len)),
            _ => None,
        }
    }
}

/// `path.name`, unless either is empty.
pub(super) fn joined(path: &str, name: &str) -> String {
    let dot = if path.is_empty() || name.is_empty() {
        ""
    } else {
        "."
    };
    [path, dot, name].concat()
}

impl Envelope {
    pub(super) fn primitive(self) -> Primitive {
        match self {
            Self::ByteObject => Primitive::ByteObject,
            Self::Buffer => Primitive::Buffer,
        }
    }
}
