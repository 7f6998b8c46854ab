//! The parts of a schema in words.

use alloc::format;
use alloc::string::{String, ToString};
use alloc::vec::Vec;

use crate::schema_file::model::{Conversion, Count, Id, Presence, Ty};

pub(super) fn spelled(ty: &Ty) -> String {
    match ty {
        Ty::Primitive(primitive) => primitive.name().into(),
        Ty::Named(name) => name.clone(),
        Ty::MaxLen(max_len) => format!("a c_string of at most {max_len} bytes"),
        Ty::Box(inner) => spelled(inner),
        Ty::Converted(converted) => spelled(&converted.of),
        Ty::Tuple(fields) => format!("a tuple of {}", fields.len()),
        Ty::List(list) => format!("a list of {}", spelled(&list.of)),
        Ty::Option(optional) => format!("an optional {}", spelled(&optional.of)),
        Ty::Nested(nested) => format!(
            "{} in a {}",
            spelled(&nested.of),
            nested.envelope.primitive().name()
        ),
    }
}

pub(super) fn spelled_count(count: &Count) -> String {
    match count {
        Count::Type(ty) => spelled(ty),
        Count::Field(text) | Count::Computed(text) => format!("`{text}`"),
        Count::Fixed(len) => len.to_string(),
        Count::Call => "that of the call".into(),
        Count::Rest => "the rest of the buffer".into(),
    }
}

pub(super) fn spelled_presence(presence: &Presence) -> &'static str {
    match presence {
        Presence::Flag(_) => "a flag",
        Presence::None(_) => "`none`",
        Presence::Trailing => "`trailing`",
        Presence::When => "its condition",
    }
}

pub(super) fn spelled_conversions(conversions: &[&Conversion]) -> String {
    let each = conversions.iter().map(|conversion| match conversion {
        Conversion::As(own) | Conversion::Code(own) => format!("from `{own}`"),
        Conversion::Bits(own) => format!("from the bits of `{own}`"),
        Conversion::Mask(mask) => format!("the mask {mask:#x}"),
    });
    if conversions.is_empty() {
        "none".into()
    } else {
        Vec::from_iter(each).join(" and ")
    }
}

pub(super) fn spelled_id(id: &Id) -> String {
    match id {
        Id::Number(number) => number.to_string(),
        Id::Text(text) => format!("{text:?}"),
        Id::Other => "any other".into(),
    }
}
