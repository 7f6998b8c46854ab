//! Floats in dynamic values, which hold an `f32` as the `f64` that equals it.

use alloc::format;
use alloc::string::String;

use super::value::{Node, Value};
use crate::error::Result;
use crate::raw::decimal;
use crate::schema::{Schema, Shape};
use crate::wire::float::bad_float;

// A cast need not keep the sign of a NaN, so both of these set it.

#[inline]
pub(super) fn widen(single: f32) -> f64 {
    f64::from(single).copysign(if single.is_sign_negative() { -1.0 } else { 1.0 })
}

/// Rounds to the nearest `f32`, and fails if the number is too large for one.
#[inline]
pub(super) fn narrow(double: f64) -> Result<f32> {
    if double.is_finite() && (double as f32).is_infinite() {
        return Err(bad_float(format!("{double:e}").as_bytes()));
    }
    Ok((double as f32).copysign(if double.is_sign_negative() { -1.0 } else { 1.0 }))
}

impl Node {
    /// Returns the decimal text that a [`Value::Float`] is sent as. It reads back as the same `f32`
    /// or `f64`.
    #[inline]
    pub fn float_text(&self) -> Option<String> {
        let Value::Float(double) = self.value else {
            return None;
        };
        let owned = |text: &[u8]| String::from_utf8_lossy(text).into_owned();
        Some(match (self.leaf_schema().shape, narrow(double)) {
            (Shape::Float, Ok(single)) => decimal::with_text(single, owned),
            _ => decimal::with_text(double, owned),
        })
    }

    /// Returns the float, if this is an integer that holds the bits of an [exact](crate::Exact)
    /// float.
    #[inline]
    pub fn exact_float(&self) -> Option<f64> {
        let schema = self.leaf_schema();
        match (&self.value, schema.shape) {
            (&Value::Int(bits), Shape::Numeral(numeral)) if schema.is_float_bits => {
                Some(match numeral.wire.bytes() {
                    4 => f32::from_bits(bits as u32).into(),
                    _ => f64::from_bits(bits as u64),
                })
            }
            _ => None,
        }
    }

    /// The node's schema, without the newtypes around it.
    #[inline]
    fn leaf_schema(&self) -> &'static Schema {
        let mut schema = self.schema;
        while let Shape::Alias(field) = schema.shape {
            schema = (field.schema)();
        }
        schema
    }
}
