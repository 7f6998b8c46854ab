//! One form for the values of all types, so that the checks are compiled once.

use std::fmt;

use super::with_commas;

/// A value of a generated type, or of its view.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Value {
    /// An integer or a `bool`.
    Int(i128),
    /// The bits of an `f64`, which tell -0 from 0 and make NaN equal to itself.
    Float(u64),
    /// A string or a byte object.
    Bytes(Vec<u8>),
    /// `None`, or a NULL string.
    Absent,
    /// `Some`.
    Present(Box<Value>),
    /// A list or an array, or the view of a set or a map.
    List(Vec<Value>),
    /// The keys of a set or the pairs of a map, in order.
    Set(Vec<Value>),
    /// The index of a variant, and its fields. A struct or a tuple is variant 0.
    Record(usize, Vec<Value>),
    /// The discriminant and the bytes of an `UnknownVariant`.
    Unknown(i128, Vec<u8>),
}

impl Value {
    pub(crate) fn float(number: f64) -> Self {
        Self::Float(number.to_bits())
    }

    pub(crate) fn present(value: Self) -> Self {
        Self::Present(Box::new(value))
    }

    pub(crate) fn set(mut entries: Vec<Self>) -> Self {
        entries.sort();
        Self::Set(entries)
    }

    /// The elements, the fields, or what an option holds.
    pub(crate) fn parts(&self) -> &[Self] {
        match self {
            Self::Present(held) => std::slice::from_ref(held),
            Self::List(parts) | Self::Set(parts) | Self::Record(_, parts) => parts,
            _ => &[],
        }
    }

    /// The element or the field at this index.
    pub fn part(&self, index: usize) -> &Self {
        &self.parts()[index]
    }

    /// The index of a record's variant.
    pub fn variant(&self) -> usize {
        match self {
            Self::Record(variant, _) => *variant,
            _ => panic!("{self} is no record"),
        }
    }

    /// The same kind of value, with each part replaced.
    pub(crate) fn map_parts(&self, mut change: impl FnMut(usize, &Self) -> Self) -> Self {
        let parts = self.parts().iter().enumerate();
        let mut parts: Vec<_> = parts.map(|(index, part)| change(index, part)).collect();
        match self {
            Self::Present(_) => Self::present(parts.remove(0)),
            Self::List(_) => Self::List(parts),
            Self::Set(_) => Self::set(parts),
            Self::Record(variant, _) => Self::Record(*variant, parts),
            scalar => scalar.clone(),
        }
    }
}

impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let parts = with_commas(self.parts());
        match self {
            Self::Int(number) => write!(f, "{number}"),
            Self::Float(bits) => match f64::from_bits(*bits) {
                nan if nan.is_nan() && nan.is_sign_negative() => write!(f, "-NaN"),
                number => write!(f, "{number:?}"),
            },
            Self::Bytes(bytes) => write!(f, "\"{}\"", bytes.escape_ascii()),
            Self::Absent => write!(f, "None"),
            Self::Present(_) => write!(f, "Some({parts})"),
            Self::List(_) => write!(f, "[{parts}]"),
            Self::Set(_) => write!(f, "{{{parts}}}"),
            Self::Record(0, _) => write!(f, "({parts})"),
            Self::Record(variant, _) => write!(f, "V{variant}({parts})"),
            Self::Unknown(discriminant, bytes) => write!(f, "Unknown({discriminant}, {bytes:?})"),
        }
    }
}
