//! The questions that `check`, `filter` and `when` ask.

use super::value::Value;

/// A question about a value of any type. A type and its view get the same answer.
///
/// Each one can change its answer when a part of the value is dropped on the way.
#[derive(Clone, Copy, Debug)]
pub enum Predicate {
    /// Some number in it is not 0, or some list, string or option is not empty.
    NotBlank,
    /// Its weight is even.
    Even,
    /// Its weight does not leave 3 when divided by 4, which is so for most values.
    Usual,
}

impl Predicate {
    pub(crate) const ALL: &[Self] = &[Self::NotBlank, Self::Even, Self::Usual];

    pub(crate) fn accepts(self, value: &Value) -> bool {
        let weight = weight(value);
        match self {
            Self::NotBlank => weight != 0,
            Self::Even => weight.is_multiple_of(2),
            Self::Usual => weight % 4 != 3,
        }
    }
}

/// A sum over the whole value, in which order plays no part.
fn weight(value: &Value) -> u64 {
    let own = match value {
        Value::Int(number) | Value::Unknown(number, _) => *number as u64,
        Value::Float(bits) => u64::from(f64::from_bits(*bits) != 0.0),
        Value::Bytes(bytes) => bytes.len() as u64,
        Value::Record(variant, _) => *variant as u64,
        other => other.parts().len() as u64,
    };
    let parts = value.parts().iter().map(weight);
    parts.fold(own, u64::wrapping_add)
}
