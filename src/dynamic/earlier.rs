//! The fields of a record so far, which decide the conditions and counts of the next.

use super::value::Value;
use crate::error::Result;
use crate::schema::{Count, Evaluation, Field, Rule};
use crate::wire::framing::Frame;
use crate::wire::mode::Mode;
use crate::wire::sent::Sent;

pub(super) struct Earlier<'a> {
    /// Their bytes, for the rules of a Rust type.
    pub(super) sent: Sent<'a>,
    /// The value of the field with an index, unless it was left out.
    pub(super) value: &'a dyn Fn(usize) -> Option<&'a Value>,
    pub(super) mode: Mode,
    pub(super) frame: Frame,
}

impl Earlier<'_> {
    /// Returns `None` if the field's condition leaves it out. Otherwise it returns the count that
    /// its list has to have, which matters only if there is a list and it takes its count from here.
    pub(super) fn announce(&self, field: &Field) -> Result<Option<Result<i128>>> {
        if let Some(condition) = field.condition
            && self.evaluate(condition)? == 0
        {
            return Ok(None);
        }
        Ok(Some(match field.list {
            Some((Count::Field(index), _)) => {
                Ok((self.value)(index).and_then(Value::number).unwrap_or(0))
            }
            Some((Count::Computed(rule), _)) => self.evaluate(rule),
            _ => Ok(0),
        }))
    }

    fn evaluate(&self, rule: Rule) -> Result<i128> {
        match rule.evaluation {
            Evaluation::Derived(callback) => callback(self.sent, self.mode, self.frame),
            #[cfg(feature = "schema")]
            Evaluation::Loaded(term) => loaded::evaluate(term, rule.text, self.value),
        }
    }
}

#[cfg(feature = "schema")]
mod loaded {
    use super::{Result, Value};
    use crate::dynamic::write::{double, single};
    use crate::error::Error;
    use crate::schema::term::{Operand, Reading, Scalar, Term};

    pub(super) fn evaluate<'a>(
        term: Option<&Term>,
        text: &str,
        field: &dyn Fn(usize) -> Option<&'a Value>,
    ) -> Result<i128> {
        let term = term.ok_or_else(|| {
            Error::invalid(format_args!(
                "`{text}` is Rust code, which a schema file cannot run"
            ))
        })?;
        term.number(&|operand| read(operand, field(operand.field)))
            .ok_or_else(|| Error::invalid(format_args!("`{text}` overflows or divides by zero")))
    }

    /// A field that was left out is zero or empty.
    fn read<'a>(operand: &Operand, field: Option<&'a Value>) -> Option<Scalar<'a>> {
        let member = |value: &'a Value, name: &_| value.field(name).map(|node| &node.value);
        let mut names = operand.members.iter().map(|(_, name)| name.as_str());
        let value = field.and_then(|field| names.try_fold(field, member));
        Some(match (operand.reading, value.unwrap_or(&Value::Null)) {
            (Reading::IsSent, _) => Scalar::Int(value.is_some().into()),
            (Reading::IsNotNull, value) => Scalar::Int((!matches!(value, Value::Null)).into()),
            (Reading::Number, value) => Scalar::Int(value.number().unwrap_or(0)),
            (Reading::Single | Reading::Double, Value::Null) => Scalar::Float(0.0),
            (Reading::Single, value) => Scalar::Float(single(value).ok()?.into()),
            (Reading::Double, value) => Scalar::Float(double(value).ok()?),
            (Reading::Text, value) => Scalar::Text(bytes_of(value)),
            (Reading::Len, Value::List(elements)) => Scalar::Int(elements.len() as i128),
            (Reading::Len, Value::Deferred(list)) => Scalar::Int(list.count() as i128),
            (Reading::Len, value) => Scalar::Int(bytes_of(value).len() as i128),
        })
    }

    fn bytes_of(value: &Value) -> &[u8] {
        match value {
            Value::Text(text) => text.as_bytes(),
            Value::Bytes(bytes) => bytes,
            _ => &[],
        }
    }
}
